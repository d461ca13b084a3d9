//! Statements, other than loops and `switch`.

use super::Generator;
use super::control::{Control, Exit};
use super::patterns::Binds;
use super::variables::Readiness;
use crate::emitter::Label;
use crate::{BlockKind, Counting, Reg, Runtime, StopKind, op};
use glowplug_syntax::{BindingKind, FunctionFlags, Kind, List, Name, NodeId, ScopeId, ScopeKind};

impl Generator<'_> {
    #[inline]
    pub(super) fn statement(&mut self, node: NodeId) {
        if self.counts() { self.counted_statement(node) } else { self.plain_statement(node) }
    }

    pub(super) fn plain_statement(&mut self, node: NodeId) {
        if self.is_too_deep(node) {
            return;
        }
        let (top, start) = (self.code.top(), self.tree[node].start);
        if self.maps && self.starts_with_stop(node) {
            self.stop_at(node);
        }
        match self.tree[node].kind {
            Kind::Expression(value) => match self.function.completion {
                Some(completion) => self.compute(value, completion),
                None => self.effect(value),
            },
            Kind::Declaration { kind, declarators } => {
                self.tree[declarators].iter().for_each(|&declarator| self.declarator(kind, declarator));
            }
            Kind::FunctionDeclaration(id) if self.tree[id].flags.contains(FunctionFlags::ALSO_VAR) => {
                self.copy_block_function(self.tree[id].name);
            }
            Kind::Block { scope, body } => self.block(scope, body),
            Kind::If { .. } => self.if_statement(node),
            Kind::While { test, body } => self.loop_statement(node, test, NodeId::NONE, body, false),
            Kind::DoWhile { body, test } => self.do_while(body, test, start),
            Kind::For { .. } => self.for_statement(node),
            Kind::ForEach { .. } => self.for_each(node),
            Kind::Switch { subject, scope, cases } => self.switch(subject, scope, &self.tree[cases]),
            Kind::Labelled { label, body } => {
                let end = self.code.label();
                self.with_control(Control::Labelled(label, end), |this| this.statement(body));
                self.code.bind(end);
            }
            Kind::Break(_) | Kind::Continue(_) => {
                if let Some((index, label)) = self.jump_target(node) {
                    let first_step = self.first_step_of(Exit::Jump(index, label), Reg::CALLEE).unwrap_or(label);
                    self.jumping(node, first_step, |this| this.code.jump(first_step));
                }
            }
            Kind::Return(value) => {
                let outer = std::mem::replace(&mut self.function.return_position, self.tree[node].end);
                self.return_statement(value);
                self.function.return_position = outer;
            }
            Kind::Debugger => {
                let dst = self.code.allocate();
                self.code.at(start);
                self.runtime(dst, Runtime::Debugger, &[]);
                // The stop needs an instruction that nothing else leads to.
                self.stop(StopKind::Debugger, start);
                self.code.emit(op::LoadUndefined { dst });
            }
            Kind::Throw(value) => {
                let src = self.value(value);
                self.code.at(start);
                self.code.emit(op::Throw { src });
            }
            Kind::Try { block, handler, finalizer } => self.try_statement(block, handler, finalizer),
            Kind::With { object, scope, body } => {
                let src = self.temporary(object);
                self.code.at(start);
                self.runtime(src, Runtime::ToObject, &[src.into()]);
                self.reset_completion();
                self.enter_scope(scope);
                self.initialize(Name::WITH_OBJECT, src);
                self.statement(body);
                self.close_scope();
            }
            _ => {}
        }
        self.drop_empty_stops(node);
        self.code.release(top);
    }

    /// Other statements have their stops at their parts, if they have any.
    fn starts_with_stop(&self, statement: NodeId) -> bool {
        use Kind::*;
        matches!(self.tree[statement].kind, Expression(_) | Switch { .. } | Return(_) | Throw(_) | With { .. })
    }

    /// A compound statement's value is `undefined` unless something inside it has one.
    pub(super) fn reset_completion(&mut self) {
        if let Some(dst) = self.function.completion {
            self.code.emit(op::LoadUndefined { dst });
        }
    }

    fn block(&mut self, scope: ScopeId, body: List) {
        let has_scope = self.enter_scope(scope);
        let is_function_body = self.tree[scope].kind == ScopeKind::Body;
        if is_function_body && has_scope {
            self.copy_parameters_to_vars(scope);
        }
        self.statements(scope, body, is_function_body);
        if has_scope {
            self.close_scope();
        }
    }

    /// The statements of an open scope. Those of a function's own body always run in order, up to its end.
    pub(super) fn statements(&mut self, scope: ScopeId, body: List, is_function_body: bool) {
        let outer_last = self.counts().then(|| self.note_last_statement(&self.tree[body], is_function_body));
        self.with_resources(scope, |this| {
            for &statement in &this.tree[body] {
                this.statement(statement);
                if is_function_body
                    && this.is_super_call(statement)
                    && let scope = this.function.first_scope
                    && let Some(receiver) =
                        this.declared(Name::THIS).filter(|receiver| receiver.scope as usize == scope)
                {
                    receiver.readiness = Readiness::Ready;
                }
            }
        });
        self.function.last_statement = outer_last.unwrap_or(NodeId::NONE);
    }

    fn is_super_call(&self, statement: NodeId) -> bool {
        let Kind::Expression(value) = self.tree[statement].kind else { return false };
        matches!(self.tree[value].kind, Kind::Call { callee, .. } if matches!(self.tree[callee].kind, Kind::Super))
    }

    pub(super) fn declarator(&mut self, kind: BindingKind, declarator: NodeId) {
        let Kind::Declarator { target, value } = self.tree[declarator].kind else { return };
        self.stop_at(if value.is_some() { value } else { target });
        let (top, binds) = (self.code.top(), if kind == BindingKind::Var { Binds::Vars } else { Binds::New });
        if self.is_pattern(target) {
            let src = self.pattern_source(value, target, binds);
            self.destructure(target, src, value, binds);
        } else if matches!(kind, BindingKind::Using | BindingKind::AwaitUsing) {
            let src = self.code.allocate();
            self.compute_named(value, self.naming_for(target), src);
            self.add_resource(kind, src, target);
            self.bind_element(target, src, binds);
        } else if value.is_some() || binds == Binds::New {
            let reference = self.target_reference(target, binds, 0);
            let (naming, at) = (self.naming_for(target), self.tree[target].start);
            self.assigning_to(target, |this| this.assign(reference, value, naming, None, at));
        }
        self.drop_empty_stops(declarator);
        self.code.release(top);
    }

    /// The statement in a block that has just one, or else the node itself.
    fn unwrapped(&self, node: NodeId) -> NodeId {
        match self.tree[node].kind {
            Kind::Block { body, .. } if self.tree[body].len() == 1 => self.tree[body][0],
            _ => node,
        }
    }

    /// Where a statement goes that is only `break` or `continue`, perhaps in a block.
    fn jump_target(&self, node: NodeId) -> Option<(usize, Label)> {
        match self.tree[self.unwrapped(node)].kind {
            Kind::Break(label) => self.find_exit(label, true),
            Kind::Continue(label) => self.find_exit(label, false),
            _ => None,
        }
    }

    fn if_statement(&mut self, mut node: NodeId) {
        let end = self.code.label();
        self.reset_completion();
        while let Kind::If { test, then, otherwise } = self.tree[node].kind {
            self.stop_at(node);
            match self.jump_target(then) {
                Some((index, label)) if !self.is_guarded(index) && !self.counts() => {
                    self.jumping(self.unwrapped(then), label, |this| this.branch(test, true, label))
                }
                _ => {
                    let (next, choice, middle) = (self.code.label(), self.tree[node].start, self.tree[then].end);
                    self.branch(test, false, next);
                    self.count_node(BlockKind::Arm, choice, then);
                    self.without_continuation(then, |this| this.statement(then));
                    if otherwise.is_some() || self.counting == Counting::Everything {
                        self.code.jump(end);
                    }
                    self.code.bind(next);
                    let kind = if otherwise.is_some() { BlockKind::Arm } else { BlockKind::ExtraArm };
                    self.count(kind, choice, middle, self.tree[node].end);
                }
            }
            node = otherwise;
            if matches!(self.tree[node].kind, Kind::If { .. }) {
                self.count_node(BlockKind::Statement, 0, node);
            }
        }
        self.statement(node);
        self.code.bind(end);
    }

    fn return_statement(&mut self, value: NodeId) {
        if self.is_too_deep(value) {
            return;
        }
        let top = self.code.top();
        let awaits = self.function.is_async && self.function.is_generator && value.is_some();
        match self.kind_of(value) {
            Kind::Empty | Kind::Undefined if !awaits && !self.is_guarded(0) => self.return_undefined(),
            Kind::Conditional { test, then, otherwise } if !awaits => {
                self.choose(test, then, otherwise, Self::return_statement)
            }
            _ if awaits => {
                let src = self.temporary(value);
                self.await_value(src, src);
                self.leave(Exit::Return, src);
            }
            _ => {
                let src = self.value(value);
                self.leave(Exit::Return, src);
            }
        }
        self.code.release(top);
    }

    fn try_statement(&mut self, block: NodeId, handler: NodeId, finalizer: NodeId) {
        self.reset_completion();
        if !finalizer.is_some() {
            return self.try_catch(block, handler);
        }
        self.with_finalizer(
            |this| {
                this.try_catch(block, handler);
                if handler.is_some() {
                    this.count(BlockKind::Continuation, 0, this.tree[handler].end, this.tree[handler].end);
                }
            },
            |this, _, _| {
                this.count_after(
                    BlockKind::Body,
                    if handler.is_some() { handler } else { block },
                    this.tree[finalizer].end,
                );
                let Some(completion) = this.function.completion else { return this.statement(finalizer) };
                let saved = this.code.allocate();
                this.code.copy(saved, completion);
                this.reset_completion();
                this.statement(finalizer);
                this.code.copy(completion, saved);
            },
        );
    }

    fn try_catch(&mut self, block: NodeId, handler: NodeId) {
        let guarded = |this: &mut Self| this.without_continuation(block, |this| this.statement(block));
        let Kind::Catch { scope, parameter, body } = self.tree[handler].kind else { return guarded(self) };
        let exception = self.code.allocate();
        let handler = |this: &mut Self| {
            this.count_node(BlockKind::Body, 0, handler);
            this.reset_completion();
            let has_scope = this.enter_scope(scope);
            if parameter.is_some() {
                this.bind_element(parameter, exception, Binds::New);
            }
            this.without_continuation(body, |this| this.statement(body));
            if has_scope {
                this.close_scope();
            }
        };
        let start = self.code.size();
        let caught = |this: &mut Self| {
            guarded(this);
            this.note_caught(start);
        };
        self.with_handler(exception, caught, handler);
        self.code.release(exception);
    }
}
