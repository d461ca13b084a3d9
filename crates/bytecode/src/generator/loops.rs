//! Loops. `Loop` is unconditional, so a test at the top costs a turn no more than one at the bottom would.

use super::Generator;
use super::HINT;
use super::control::Control;
use super::patterns::Binds;
use crate::emitter::Label;
use crate::{BlockKind, Reg, op};
use glowplug_syntax::{BindingKind, Iteration, Kind, Name, NodeId, ScopeId};

/// A `for…in`, `for…of` or `for await` whose scope is open.
#[derive(Clone, Copy)]
struct ForEach {
    scope: ScopeId,
    target: NodeId,
    /// `None` if the head declares nothing.
    declares: Option<BindingKind>,
    subject: NodeId,
    body: NodeId,
}

impl ForEach {
    fn binds(&self) -> Binds {
        match self.declares {
            None => Binds::Existing,
            Some(BindingKind::Var) => Binds::Vars,
            Some(_) => Binds::New,
        }
    }
}

impl Generator<'_> {
    fn loop_body(&mut self, body: NodeId) {
        let next = self.code.label();
        self.count_node(BlockKind::Body, 0, body);
        self.with_control(Control::Continue(next), |this| this.statement(body));
        self.code.bind(next);
    }

    fn breakable(&mut self, body: impl FnOnce(&mut Self, Label)) {
        let end = self.code.label();
        self.reset_completion();
        self.with_control(Control::Break(end), |this| body(this, end));
        self.code.bind(end);
    }

    /// With `clones_scope`, each turn has its own copy of the innermost scope.
    pub(super) fn loop_statement(
        &mut self,
        node: NodeId,
        test: NodeId,
        update: NodeId,
        body: NodeId,
        clones_scope: bool,
    ) {
        let (start, by_turn) = (self.tree[node].start, self.continuation_by_turn(node));
        self.breakable(|this, end| {
            let head = this.code.loop_head();
            this.stop_at(if test.is_some() { test } else { node });
            if test.is_some() {
                this.branch(test, false, by_turn.map_or(end, |(_, after)| after));
            }
            this.loop_body(body);
            this.increment(by_turn.and_then(|(counter, _)| counter));
            if clones_scope {
                this.clone_scope();
            }
            this.stop_at(update);
            this.effect(update);
            this.code.at(start);
            this.code.repeat(head);
        });
    }

    pub(super) fn do_while(&mut self, body: NodeId, test: NodeId, start: u32) {
        self.breakable(|this, end| {
            let head = this.code.loop_head();
            this.loop_body(body);
            this.stop_at(test);
            this.branch(test, false, end);
            this.code.at(start);
            this.code.repeat(head);
        });
    }

    pub(super) fn for_statement(&mut self, node: NodeId) {
        let Kind::For { scope, head, body, head_has_closure, .. } = self.tree[node].kind else { return };
        let [init, test, update] = self.tree[head] else { return };
        let clones_scope = matches!(self.tree[init].kind, Kind::Declaration { kind: BindingKind::Let, .. });
        let has_scope = self.enter_scope(scope);
        let clones_scope = clones_scope && has_scope;
        self.with_resources(scope, |this| {
            this.plain_statement(init);
            if clones_scope && head_has_closure {
                this.clone_scope();
            }
            this.loop_statement(node, test, update, body, clones_scope);
        });
        if has_scope {
            self.close_scope();
        }
    }

    pub(super) fn for_each(&mut self, node: NodeId) {
        let Kind::ForEach { iteration, scope, head, body, head_has_closure } = self.tree[node].kind else { return };
        let [target, subject] = self.tree[head] else { return };
        let mut each = ForEach { scope, target, declares: None, subject, body };
        if let Kind::Declaration { kind, declarators } = self.tree[target].kind
            && let [declarator] = self.tree[declarators]
            && let Kind::Declarator { target, value } = self.tree[declarator].kind
        {
            (each.target, each.declares) = (target, Some(kind));
            if value.is_some() {
                self.declarator(kind, declarator);
            }
        }
        self.open_scope(scope);
        if head_has_closure {
            self.create_scope();
        }
        self.breakable(|this, end| match iteration {
            Iteration::In => this.for_in(each, end),
            Iteration::Of => this.for_of(each, end),
            Iteration::AwaitOf => this.for_await(each, end),
        });
        self.close_scope();
    }

    /// Where each value should be put: in the loop's variable, if storing to that is no more than writing a register.
    fn register_for_each(&mut self, each: ForEach) -> Reg {
        let own = match self.tree[each.target].kind {
            Kind::Identifier(_) if self.dynamic_count == 0 => {
                let reference = self.target_reference(each.target, each.binds(), 0);
                self.register_of(reference)
            }
            _ => None,
        };
        own.unwrap_or_else(|| self.code.allocate())
    }

    fn turn(&mut self, each: ForEach, value: Reg) {
        self.create_scope();
        self.with_resources(each.scope, |this| {
            if let Some(kind @ (BindingKind::Using | BindingKind::AwaitUsing)) = each.declares {
                this.add_resource(kind, value, each.target);
            }
            this.bind_element(each.target, value, each.binds());
            this.loop_body(each.body);
        });
    }

    /// Evaluates the subject, and gives it to `open` at its position.
    fn open_subject(&mut self, each: ForEach, open: impl FnOnce(&mut Self, Reg)) {
        self.stop_at(each.subject);
        let (top, src) = (self.code.top(), self.value(each.subject));
        self.at_subject(self.tree[each.subject].start, each.subject);
        open(self, src);
        self.code.release(top);
    }

    fn for_in(&mut self, each: ForEach, end: Label) {
        let state = self.code.allocate_many(4);
        self.open_subject(each, |this, src| this.code.emit(op::ForInOpen { state, src }));
        let (dst, head) = (self.register_for_each(each), self.code.loop_head());
        self.stop_at(each.target);
        self.code.branch(end, |done| op::ForInNext { dst, state, done });
        self.turn(each, dst);
        self.code.repeat(head);
    }

    fn for_of(&mut self, each: ForEach, end: Label) {
        let (state, at) = (self.code.allocate_many(2), self.tree[each.target].start);
        self.open_subject(each, |this, src| this.code.emit(op::IteratorOpen { state, src, hint: HINT }));
        let (dst, head) = (self.register_for_each(each), self.code.loop_head());
        self.code.at(at);
        self.stop_at(each.target);
        self.code.branch(end, |done| op::IteratorNext { dst, state, done, hint: HINT });
        let guarded = self.guarded(|this| this.turn(each, dst));
        self.code.repeat(head);
        self.close_on_exits(guarded, |this, quietly| {
            this.code.at(at);
            this.code.emit(op::IteratorClose { state, quietly });
        });
    }

    fn for_await(&mut self, each: ForEach, end: Label) {
        let (iterator, next, result) = (self.code.allocate(), self.code.allocate(), self.code.allocate());
        self.open_subject(each, |this, src| this.open_iterator(iterator, next, src));
        let head = self.code.loop_head();
        self.code.at(self.tree[each.target].start);
        self.stop_at(each.target);
        self.call_iterator(result, next, iterator, &[]);
        self.branch_on_done(result, true, end);
        self.get_named(result, result, Name::VALUE);
        let guarded = self.guarded(|this| this.turn(each, result));
        self.code.repeat(head);
        self.close_on_exits(guarded, |this, quietly| match quietly {
            true => this.with_handler(result, |this| this.close_iterator(iterator), |_| {}),
            false => this.close_iterator(iterator),
        });
    }
}
