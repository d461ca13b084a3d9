//! Calls, `new`, `super(…)` and direct `eval`.

use super::references::Reference;
use super::variables::Readiness;
use super::{Argument, Generator, HINT};
use crate::emitter::Label;
use crate::{Constant, Reg, Runtime, StopKind, op};
use glowplug_syntax::{Kind, Name, NodeId, Surroundings};

/// More arguments than this are passed as an array, to keep the frame small.
const MAX_WINDOW_ARGUMENTS: usize = 1024;

impl Generator<'_> {
    /// Reserves the link and the callee, and gives the latter. The link is `dst` if that is the newest temporary.
    fn open_window(&mut self, dst: Reg) -> Reg {
        if dst.plus(1) != self.code.top() || self.code.variable_in(dst).is_some() {
            self.code.allocate();
        }
        self.code.allocate()
    }

    /// Fills the rest of the window. Gives the count, or `None` if the window has one array of them.
    fn arguments(&mut self, arguments: &[NodeId]) -> Option<u16> {
        let is_spread = |&argument: &NodeId| matches!(self.tree[argument].kind, Kind::Spread(_));
        if let [only] = *arguments
            && let Kind::Spread(operand) = self.tree[only].kind
        {
            let dst = self.temporary(operand);
            self.at_subject(self.tree[operand].start, operand);
            self.code.emit(op::SpreadAlone { dst, iterable: dst });
            return None;
        }
        if arguments.len() > MAX_WINDOW_ARGUMENTS || arguments.iter().any(is_spread) {
            self.argument_array(arguments);
            return None;
        }
        arguments.iter().for_each(|&argument| _ = self.temporary(argument));
        Some(arguments.len() as u16)
    }

    fn argument_array(&mut self, arguments: &[NodeId]) -> Reg {
        let array = self.code.allocate();
        self.array(arguments, array);
        array
    }

    /// Puts the callee in the window and reserves `this`. Says whether it wrote that too.
    fn callee(&mut self, callee: NodeId, window: Reg) -> bool {
        match self.tree[callee].kind {
            Kind::Member { object, at, .. }
            | Kind::Index { object, at, .. }
            | Kind::PrivateMember { object, at, .. } => {
                let this = self.code.allocate();
                if matches!(self.tree[object].kind, Kind::Super) {
                    let first = self.super_operands(callee);
                    self.code.at(at);
                    self.code.emit(op::CallRuntime { dst: window, function: Runtime::GetSuper, first, count: 3 });
                    self.code.copy(this, first.plus(2));
                } else {
                    self.compute(object, this);
                    let reference = self.member_of(this, callee, 0);
                    self.load(window, reference, at);
                }
            }
            Kind::OptionalChain(inner) if !matches!(self.tree[inner].kind, Kind::Call { .. }) => {
                self.optional_chain(
                    |this| _ = this.callee(inner, window),
                    |this| this.code.emit(op::Clear { first: window, count: 2 }),
                );
            }
            Kind::Identifier(name) if self.dynamic_count != 0 && self.is_dynamic(self.find(name)) => {
                let (variable, this) = (self.find(name), self.code.allocate());
                self.code.at(self.tree[callee].start);
                let object = self.find_object(variable, Some(this));
                self.load(window, Reference::Dynamic { object, variable }, self.tree[callee].start);
            }
            _ => {
                self.compute(callee, window);
                self.code.allocate();
                return false;
            }
        }
        self.code.release(window.plus(1));
        self.code.allocate();
        true
    }

    /// After a `?.`, `link_end` is where the call ends.
    pub(super) fn call(&mut self, callee: NodeId, mut arguments: &[NodeId], link_end: Option<u32>, at: u32, dst: Reg) {
        let (kind, mut subject) = (self.tree[callee].kind, callee);
        if matches!(kind, Kind::Super) {
            return self.super_call(callee, Some(arguments), at, dst);
        }
        let window = self.open_window(dst);
        let has_this = match (kind, arguments) {
            (Kind::Identifier(Name::DIRECT_CALL), [function, this, rest @ ..])
                if self.function.surroundings.contains(Surroundings::BUILTIN) =>
            {
                self.compute(*function, window);
                self.temporary(*this);
                (subject, arguments) = (*function, rest);
                true
            }
            _ => self.callee(callee, window),
        };
        if let Some(end) = link_end {
            self.optional_link(window, callee, end);
        }
        let is_eval = matches!(kind, Kind::Identifier(Name::EVAL)) && link_end.is_none();
        let end = is_eval.then(|| self.code.label());
        let count = match end {
            Some(end) => {
                let (array, ordinary) = (self.argument_array(arguments), self.code.label());
                self.runtime_test(Runtime::IsEval, window, ordinary);
                let site = Constant::Scope(Some(self.describe_call_site(at)));
                let site = Argument::Constant(self.code.constant(site));
                self.code.at(at);
                self.runtime(dst, Runtime::DirectEval, &[array.into(), self.scope_register().into(), site]);
                self.code.jump(end);
                self.code.bind(ordinary);
                None
            }
            None => self.arguments(arguments),
        };
        self.at_subject(at, subject);
        self.stop(StopKind::Call, at);
        match count {
            Some(count) if has_this => self.code.emit(op::Call { dst, window, count }),
            Some(count) => self.code.emit(op::CallPlain { dst, window, count }),
            None => {
                if !has_this {
                    self.code.emit(op::LoadUndefined { dst: window.plus(1) });
                }
                self.code.emit(op::CallSpread { dst, window });
            }
        }
        end.inspect(|&end| self.code.bind(end));
    }

    /// Jumps unless `function` holds for `operand`.
    fn runtime_test(&mut self, function: Runtime, operand: Reg, otherwise: Label) {
        let src = self.code.allocate();
        self.runtime(src, function, &[operand.into()]);
        self.code.branch(otherwise, |target| op::JumpIfTruthy { src, expect: false, target, hint: HINT });
        self.code.release(src);
    }

    /// A call whose operands are in registers.
    pub(super) fn call_method(&mut self, dst: Reg, function: Reg, this: Reg, arguments: &[Reg]) {
        let link = self.code.allocate();
        for &src in [function, this].iter().chain(arguments) {
            let next = self.code.allocate();
            self.code.copy(next, src);
        }
        self.code.emit(op::Call { dst, window: link.plus(1), count: arguments.len() as u16 });
        self.code.release(link);
    }

    pub(super) fn construct(&mut self, callee: NodeId, arguments: &[NodeId], at: u32, dst: Reg) {
        let window = self.open_window(dst);
        self.compute(callee, window);
        let new_target = self.code.allocate();
        self.code.copy(new_target, window);
        let count = self.arguments(arguments);
        self.at_subject(at, callee);
        self.stop(StopKind::Call, at);
        self.finish_construct(dst, window, count);
    }

    fn finish_construct(&mut self, dst: Reg, window: Reg, count: Option<u16>) {
        match count {
            Some(count) => self.code.emit(op::Construct { dst, window, count }),
            None => self.code.emit(op::ConstructSpread { dst, window }),
        }
    }

    /// With no `arguments`, the call of a default constructor, which passes on its own.
    pub(super) fn super_call(&mut self, callee: NodeId, arguments: Option<&[NodeId]>, at: u32, dst: Reg) {
        let result = self.code.scratch(dst);
        let window = self.open_window(result);
        let new_target = self.code.allocate();
        let count = if let Some(arguments) = arguments {
            let constructor = self.variable_value(self.find(Name::CALLEE), at);
            self.runtime(window, Runtime::PrototypeOf, &[constructor.into()]);
            self.code.release(new_target.plus(1));
            self.load_place(new_target, self.find(Name::NEW_TARGET));
            self.arguments(arguments)
        } else {
            let (prologue, array) = (self.code.function.prologue, self.code.allocate());
            self.runtime(window, Runtime::PrototypeOf, &[Reg::CALLEE.into()]);
            prologue.new_target.inspect(|&src| self.code.copy(new_target, src));
            prologue.rest.inspect(|&src| self.code.copy(array, src));
            None
        };
        self.at_subject(at, callee);
        self.finish_construct(result, window, count);
        self.code.release(window);
        if arguments.is_some() {
            self.bind_this(result);
        }
        self.initialize_fields(result);
        self.code.copy(dst, result);
    }

    fn bind_this(&mut self, value: Reg) {
        let (top, is_first, this) = (self.code.top(), self.code.label(), self.find(Name::THIS));
        let src = self.unchecked_this();
        self.code.branch(is_first, |target| op::JumpIfHole { src, expect: true, target });
        self.throw_message(Runtime::NewReferenceError, "Super constructor may only be called once");
        self.code.bind(is_first);
        self.store_place(this, value);
        self.code.release(top);
    }

    /// `this`, or the hole before `super(…)`.
    pub(super) fn unchecked_this(&mut self) -> Reg {
        let mut this = self.find(Name::THIS);
        this.readiness = Readiness::Ready;
        self.variable_value(this, 0)
    }

    /// Gives a new instance its class's fields and private methods.
    pub(super) fn initialize_fields(&mut self, this: Reg) {
        if self.function.surroundings.contains(Surroundings::FIELDS) {
            let link = self.code.allocate_many(3);
            self.load_place(link.plus(1), self.find(Name::FIELDS));
            self.code.copy(link.plus(2), this);
            self.code.emit(op::Call { dst: link, window: link.plus(1), count: 0 });
            self.code.release(link);
        }
    }
}
