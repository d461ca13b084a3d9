//! Calls: finding what they call, inlining it, and returning.

use super::flow::Flow;
use super::intrinsics::collection_of;
use super::paths::{Knowledge, Path, Register};
use super::{Activation, Builder, mix};
use crate::optimizer::ir::{Allocation, Field, Node, Op, Test, Type};
use crate::prologue::{Arguments, Layout, is_coroutine};
use glowplug_asm::Cond;
use glowplug_bytecode::{Opcode, Reg};
use glowplug_vm::for_compilers::{
    ArgumentCount, CallTarget, Cell, Code, ExitReason, Function, FunctionKind, Kind, Object, Thunk, Value,
};
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Invocation {
    pub(super) dst: Option<Reg>,
    /// `None` for an accessor, whose frame lies past the registers.
    pub(super) window: Option<Reg>,
    pub(super) callee: Node,
    /// For a construction, `new.target`.
    pub(super) this: Node,
    pub(super) arguments: Vec<Node>,
    pub(super) constructs: bool,
}

impl Builder<'_> {
    fn known_function(&self, node: Node) -> Option<Function> {
        self.known_object(node)?.as_function(self.vm)
    }

    fn known_code(&self, callee: Node) -> Option<Code> {
        match self.graph[callee].op {
            Op::Allocate(Allocation::Closure { code, .. }) => Some(Code::at(code)),
            _ => Some(self.known_function(callee)?.code(self.vm)),
        }
    }

    /// Goes on where the callee is this function.
    fn with_callee(&mut self, call: &Invocation, function: Function) {
        let callee = self.constant(function.into());
        let this = if call.this == call.callee { callee } else { call.this };
        self.invoke(&Invocation { callee, this, ..call.clone() });
    }

    pub(super) fn call(&mut self, dst: Reg, window: Reg, count: u16, this: Node, constructs: bool) {
        let (vm, callee) = (self.vm, self.get(window));
        let call = Invocation {
            dst: Some(dst),
            window: Some(window),
            callee,
            this,
            arguments: self.registers(window.plus(2), count),
            constructs,
        };
        if self.known_code(callee).is_some() || self.known_object(callee).is_some() {
            return self.invoke(&call);
        }
        match self
            .frame
            .bytecode
            .calls(vm)
            .map_or(CallTarget::Unknown, |calls| calls.call_site(self.step().calls_before).call_target(vm))
        {
            CallTarget::Closure(function) if self.speculates(mix(1, function.offset())) => {
                self.keep(function.offset());
                self.guard(Test::Is(function.into()), &[callee], true);
                self.with_callee(&call, function);
            }
            CallTarget::Code(code) if self.speculates(mix(1, code.offset())) => {
                self.require_kind(callee, Kind::Function);
                let code_test = Test::Code(self.keep(code.offset()));
                self.guard(code_test, &[callee], true);
                self.invoke_code(code, &call);
            }
            _ => self.call_any_of(&self.alternatives(callee), &call),
        }
    }

    /// The functions that a polymorphic load of a method has given, if those are all that the callee can be.
    fn alternatives(&self, callee: Node) -> Vec<Function> {
        let data = &self.graph[callee];
        let is_complete = matches!(data.op, Op::Phi(_)) && data.ty == Type::OBJECT;
        let all: Option<Vec<Function>> = data.inputs.iter().map(|&input| self.known_function(input)).collect();
        let mut functions = all.filter(|_| is_complete).unwrap_or_default();
        let mut seen = Vec::new();
        functions.retain(|&function| {
            !seen.contains(&function) && {
                seen.push(function);
                true
            }
        });
        functions.truncate(if functions.len() > tuning::inlining::MAX_TARGETS {
            0
        } else {
            tuning::inlining::MAX_TARGETS
        });
        functions
    }

    fn call_any_of(&mut self, functions: &[Function], call: &Invocation) {
        match *functions {
            [] => self.call_out(None, call),
            [last] => self.with_callee(call, last),
            [first, ref rest @ ..] => self.either(
                Test::Is(first.into()),
                &[call.callee],
                |builder| builder.with_callee(call, first),
                |builder| builder.call_any_of(rest, call),
            ),
        }
    }

    pub(super) fn invoke(&mut self, call: &Invocation) {
        let call = &self.unbound(call).unwrap_or_else(|| call.clone());
        match self.known_code(call.callee) {
            Some(code) => self.invoke_code(code, call),
            None => self.call_out(None, call),
        }
    }

    /// The call that a constant bound function passes on.
    fn unbound(&mut self, call: &Invocation) -> Option<Invocation> {
        let vm = self.vm;
        let bound =
            self.known_object(call.callee).filter(|callee| callee.is(vm, Kind::BoundFunction) && !call.constructs)?;
        let (target, this, leading) = Function::at(bound.offset()).bound_parts(vm);
        (leading.len(vm) as usize <= tuning::optimizer::MAX_ALLOCATED_VALUES).then_some(())?;
        let leading = Vec::from_iter((0..leading.len(vm)).map(|index| leading.get(vm, index)));
        // A bound `call` or `apply` could lead on to any number of others.
        let is_native = target.as_function(vm)?.code(vm).native(vm).is_some();
        if is_native && leading.iter().chain([&this]).any(|value| value.as_kind(vm, Kind::BoundFunction).is_some()) {
            return None;
        }
        let mut arguments = Vec::from_iter(leading.into_iter().map(|value| self.constant(value)));
        arguments.extend(&call.arguments);
        Some(Invocation { callee: self.constant(target.into()), this: self.constant(this), arguments, ..*call })
    }

    fn invoke_code(&mut self, code: Code, call: &Invocation) {
        if call.constructs && code.closure_flags(self.vm) & Object::CONSTRUCTOR == 0 {
            self.call_out(None, call);
        } else if !self.intrinsic(code, call) && !self.inline(code, call) {
            self.call_out(Some(code), call);
        }
    }

    /// The elements of an array or `arguments`, if none is a hole and nothing can have changed them since the code made it.
    pub(super) fn untouched_elements(&self, list: Node) -> Option<Vec<Node>> {
        let (Op::Allocate(cell), true) = (self.graph[list].op, self.path.known.untouched_lists.contains(&list)) else {
            return None;
        };
        Some(self.graph[list].inputs[cell.first_element()?..].to_vec())
    }

    pub(super) fn call_out(&mut self, code: Option<Code>, call: &Invocation) {
        let Some((dst, register)) = call.dst.zip(call.window) else { return };
        let (window, link) = (self.frame.base + register.0, self.constant(Value::tagged(0, self.pc())));
        self.link_frames();
        for (slot, &value) in (window - 1..).zip([link, call.callee, call.this].iter().chain(&call.arguments)) {
            self.store_slot(slot, value);
        }
        let thunk = code.and_then(|code| code.native(self.vm)?.thunk);
        let op = Op::Call {
            window,
            count: ArgumentCount::new(call.arguments.len() as u32, call.constructs).0,
            code: code.map(|code| self.keep(code.offset())),
            runs_scripts: !thunk.is_some_and(|thunk| thunk == Thunk::ArrayIsArray || collection_of(thunk).is_some()),
        };
        let mut result = self.add_throwing(op, &[call.callee]);
        if call.constructs {
            let this = self.add(Op::LoadFrame(window + 1), &[]);
            result = self.add(Op::ObjectOr, &[result, this]);
        }
        self.forget_frame_from(register.0);
        self.set(dst, result);
    }

    fn flow_for_inlining(&mut self, code: Code, call: &Invocation) -> Option<Rc<Flow>> {
        let (vm, bytecode) = (self.vm, code.bytecode(self.vm)?);
        let (size, is_in_loop) = (bytecode.bytes(vm).len(), self.frame.is_in_loop || self.step().is_in_loop);
        let most = if size <= tuning::inlining::SMALL_FUNCTION || is_in_loop {
            tuning::inlining::TOTAL_SIZE_WHERE_IT_PAYS
        } else {
            tuning::inlining::TOTAL_SIZE
        };
        let slots =
            usize::from(self.frame.base + self.frame.code.register_count(vm)) + usize::from(code.register_count(vm));
        let repeats = self.callers.iter().chain([&self.frame]).filter(|frame| frame.code == code).count();
        let fits = size <= tuning::inlining::LARGEST_FUNCTION
            && self.inlined_size + size <= most
            && self.callers.len() < tuning::inlining::MAX_DEPTH
            && slots < tuning::inlining::MAX_SLOTS;
        let is_plain = !is_coroutine(vm, code);
        let is_ready = bytecode.feedback(vm).is_some()
            && !code.has(vm, Code::WANTS_COUNTERS)
            && code.realm(vm) == self.frame.code.realm(vm);
        (fits
            && is_plain
            && is_ready
            && repeats <= usize::from(size <= tuning::inlining::LARGEST_RECURSIVE_FUNCTION)
            && call.arguments.len() <= tuning::optimizer::MAX_ALLOCATED_VALUES)
            .then_some(())?;
        let flow =
            self.flows.entry(bytecode).or_insert_with(|| Flow::of(vm, bytecode, code.register_count(vm)).map(Rc::new));
        flow.clone().filter(|flow| {
            flow.steps.iter().all(|step| !matches!(step.opcode, Opcode::Suspend | Opcode::CreateCoroutine))
        })
    }

    /// What a base constructor starts with, if `new.target` is a constant that has settled on its objects' shape.
    fn new_this(&mut self, new_target: Node) -> Option<Node> {
        let shape = self.known_function(new_target)?.instance_shape(self.vm)?;
        self.speculates(mix(2, shape.offset())).then_some(())?;
        let shapes = [self.add(Op::Load(Field::InstanceShape), &[new_target]), self.offset(shape.offset())];
        self.guard(Test::Int(Cond::Eq), &shapes, true);
        Some(self.allocate(Allocation::Object(Layout::of(self.vm, shape)), &[]))
    }

    /// What a callee's prologue would leave in its registers.
    fn first_registers(&mut self, code: Code, call: &Invocation, this: Node) -> Vec<Register> {
        let (vm, undefined) = (self.vm, self.constant(Value::UNDEFINED));
        let (parameters, prologue) = (
            usize::from(code.parameter_count(vm)),
            code.bytecode(vm).map(|bytecode| bytecode.prologue(vm)).unwrap_or_default(),
        );
        let mut values = vec![call.callee, this];
        values.extend(call.arguments.iter().take(parameters));
        values.resize(code.register_count(vm).into(), undefined);
        if let Some(register) = prologue.new_target.filter(|_| call.constructs) {
            values[usize::from(register.0)] = call.this;
        }
        if let Some(register) = prologue.rest {
            values[usize::from(register.0)] = self.new_array(call.arguments.get(parameters..).unwrap_or_default());
        }
        if let Some(register) = prologue.arguments {
            let start = Arguments::of(vm, code, prologue.arguments_has_callee);
            let length = self.constant(Value::int(call.arguments.len() as i32));
            values[usize::from(register.0)] = self.new_arguments(start, call.callee, length, &call.arguments);
        }
        values.into_iter().map(|value| Register { value, is_in_frame: false }).collect()
    }

    /// Says whether it has.
    pub(super) fn inline(&mut self, code: Code, call: &Invocation) -> bool {
        let Some((flow, bytecode)) = self.flow_for_inlining(code, call).zip(code.bytecode(self.vm)) else {
            return false;
        };
        let makes_this = call.constructs && code.function_kind(self.vm) != FunctionKind::DerivedConstructor;
        let Some(this) = (if makes_this { self.new_this(call.this) } else { Some(call.this) }) else { return false };
        // Starting coverage discards the code, so that the callee counts from its next call.
        self.check_assumptions();
        self.inlined_size += bytecode.bytes(self.vm).len();
        self.keep(bytecode.offset());
        self.keep(code.offset());

        let distance = call.window.map_or(self.frame.code.register_count(self.vm) + 2, |window| window.0);
        let (base, pc) = (self.frame.base + distance, Value::tagged(0, self.pc()));
        let mut links = match call.window {
            Some(_) => vec![(base - 1, self.constant(pc))],
            None => vec![
                (base - 2, self.constant(pc)),
                (base - 1, self.constant(Value::tagged(2 * u32::from(distance), 0))),
            ],
        };
        let own = (self.frame.base..).zip(&self.path.registers[..Reg::FIRST_PARAMETER.0.into()]);
        links.extend(own.filter(|(_, register)| !register.is_in_frame).map(|(slot, register)| (slot, register.value)));
        let callee = Activation {
            base,
            caller: Some(self.state_during(Some(distance))),
            links,
            is_construction: call.constructs,
            is_guarded: self.has_handler(),
            is_in_loop: self.frame.is_in_loop || self.step().is_in_loop,
            ..Activation::new(code, bytecode, flow)
        };
        let extent = &mut self.graph.entry.prologue.extent;
        *extent = (*extent).max(base + code.register_count(self.vm));

        let registers = self.first_registers(code, call, this);
        self.forget_frame_from(distance);
        let outer_registers = std::mem::replace(&mut self.path.registers, registers);
        self.callers.push(std::mem::replace(&mut self.frame, callee));
        self.body();
        let returns =
            self.callers.pop().map(|caller| std::mem::replace(&mut self.frame, caller).returns).unwrap_or_default();
        for (block, known, value) in returns {
            let known = Knowledge { linked: known.linked.min(self.callers.len()), ..known };
            self.follow(Path { block, registers: outer_registers.clone(), known });
            if let Some(dst) = call.dst {
                self.set(dst, value);
            }
            self.go_to_next();
        }
        true
    }

    pub(super) fn return_value(&mut self, mut value: Node) {
        if self.request.is_profiled {
            self.add_exiting(ExitReason::Poll, Op::Poll, &[]);
        }
        self.is_reachable = false;
        if self.callers.is_empty() {
            if self.frame.code.function_kind(self.vm) == FunctionKind::DerivedConstructor {
                self.flush(Reg::THIS.0);
            }
            self.add(Op::Return, &[value]);
            return;
        }
        if self.frame.is_construction {
            value = match self.graph.decide(Test::Type(Type::OBJECT), &[value]) {
                Some(true) => value,
                Some(false) => self.get(Reg::THIS),
                None => self.add(Op::ObjectOr, &[value, self.get(Reg::THIS)]),
            };
        }
        self.frame.returns.push((self.path.block, self.path.known.clone(), value));
    }
}
