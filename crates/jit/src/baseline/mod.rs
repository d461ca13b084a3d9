//! The baseline compiler: one pass over the bytecode, with a template for each instruction.
//!
//! It shares the interpreter's frame and never speculates. A template has inline only what the feedback has seen, with
//! shapes as immediates. Anything else takes a slow path, placed after the function's body, which calls a stub and
//! comes back. An instruction with a result leaves it in `T0` as well as in the frame, on both paths.

mod allocation;
mod arithmetic;
mod branches;
mod calls;
mod coroutines;
mod debugging;
mod elements;
mod operands;
mod properties;
mod slow_paths;
mod variables;

use crate::convention::*;
use crate::stubs::{Stub, Stubs};
use glowplug_asm::{Label, Masm};
use glowplug_bytecode::{Instruction, Opcode, Operands, Reg, Runtime, Target, instructions, op};
use glowplug_vm::for_compilers::{Arithmetic, Code, CompileRequest, Site, Value, Vm, prefix, tag};
use operands::{Fact, Facts, Operand};
use slow_paths::SlowPath;

pub(crate) struct Output {
    pub(crate) references: Vec<u32>,
    /// Positions in the bytecode, with offsets from the start of the code.
    pub(crate) entries: Vec<[u32; 2]>,
}

struct Compiler<'a> {
    vm: &'a Vm,
    request: &'a CompileRequest,
    stubs: &'a Stubs,
    masm: &'a mut Masm,
    code: Code,
    bytes: &'a [u8],
    /// The heap offset of the first instruction.
    first: u32,
    /// By position.
    labels: Vec<Option<Label>>,
    /// The ranges of the loops, by their start.
    loops: Vec<(u32, u32)>,
    /// Of the instruction that is being compiled.
    position: u32,
    /// The end of the last outermost loop that has begun.
    loop_end: u32,
    calls_before: u32,
    facts: Facts,
    slow_paths: Vec<SlowPath<'a>>,
    /// Returns `T0`.
    exit: Label,
    references: Vec<u32>,
    entries: Vec<u32>,
}

pub(crate) fn compile(vm: &Vm, request: &CompileRequest, stubs: &Stubs, masm: &mut Masm) -> Option<Output> {
    let code = request.code;
    let bytecode = code.bytecode(vm)?;
    let bytes = Some(bytecode.bytes(vm)).filter(|bytes| bytes.len() <= tuning::baseline::MAX_BYTECODE_SIZE)?;
    let mut compiler = Compiler {
        vm,
        request,
        stubs,
        exit: masm.label(),
        masm,
        code,
        bytes,
        first: bytecode.first_instruction(),
        labels: vec![None; bytes.len() + 1],
        loops: Vec::new(),
        position: 0,
        loop_end: 0,
        calls_before: 0,
        facts: Facts::new(code.register_count(vm)),
        slow_paths: Vec::with_capacity(bytes.len() / 12),
        references: Vec::new(),
        entries: Vec::new(),
    };
    compiler.find_entries();
    compiler.prologue(bytecode.prologue(vm));
    compiler.body();
    compiler.masm.bind(compiler.exit);
    compiler.leave();
    compiler.emit_slow_paths();
    Some(compiler.finish())
}

impl Compiler<'_> {
    /// Labels the places that code can reach other than by a forward jump.
    fn find_entries(&mut self) {
        for (position, opcode) in instructions(self.bytes) {
            let here = position as u32;
            match opcode {
                Opcode::Loop => {
                    let start = here.wrapping_add_signed(op::Loop::decode(&self.bytes[position..]).target.0);
                    self.loops.push((start, here));
                    self.entries.push(start);
                }
                Opcode::Suspend => self.entries.push(here + op::Suspend::SIZE as u32),
                Opcode::Catch => _ = self.label_at(here),
                _ => {}
            }
        }
        self.loops.sort_unstable_by(|left, right| right.cmp(left));
        self.entries.sort_unstable();
        self.entries.dedup();
        (0..self.entries.len()).for_each(|index| _ = self.label_at(self.entries[index]));
    }

    fn body(&mut self) {
        let (mut is_reachable, mut may_be_watched) = (true, self.request.is_debugged);
        for (position, opcode) in instructions(self.bytes) {
            self.position = position as u32;
            if let Some(label) = self.labels[position] {
                while let Some((_, end)) = self.loops.pop_if(|&mut (start, _)| start == self.position) {
                    self.loop_end = self.loop_end.max(end);
                }
                self.masm.bind(label);
                self.facts.forget();
                (is_reachable, may_be_watched) = (true, self.request.is_debugged);
            }
            if is_reachable {
                if may_be_watched {
                    self.hand_over_if_watched();
                }
                self.facts.start_instruction();
                let instruction = Instruction::decode(&self.bytes[position..]);
                may_be_watched = self.may_become_watched_in(instruction);
                self.instruction(instruction);
                use Opcode::*;
                is_reachable =
                    !matches!(opcode, Jump | Loop | JumpTable | Return | ReturnUndefined | Throw | Rethrow | Suspend);
            }
            self.calls_before += u32::from(opcode.is_call());
        }
    }

    fn finish(mut self) -> Output {
        self.references.sort_unstable();
        self.references.dedup();
        let offset = |&position: &u32| Some([position, self.masm.label_position(self.labels[position as usize]?)]);
        Output { entries: self.entries.iter().filter_map(offset).collect(), references: self.references }
    }

    fn label_at(&mut self, position: u32) -> Label {
        *self.labels[position as usize].get_or_insert_with(|| self.masm.label())
    }

    fn target(&mut self, target: Target) -> Label {
        self.label_at(self.position.wrapping_add_signed(target.0))
    }

    fn new_labels<const N: usize>(&mut self) -> [Label; N] {
        std::array::from_fn(|_| self.masm.label())
    }

    /// The instruction's heap offset.
    fn pc(&self) -> u32 {
        self.first + self.position
    }

    /// Whether more code is worth it for more speed here.
    fn is_hot(&self) -> bool {
        self.request.version > 0 || self.position < self.loop_end
    }

    /// For a cell whose offset goes in the code, and which the bytecode does not already keep alive.
    fn keep(&mut self, cell: u32) -> u32 {
        if cell >= prefix::END {
            self.references.push(cell);
        }
        cell
    }

    fn instruction(&mut self, instruction: Instruction) {
        use Arithmetic as A;
        use Instruction as I;
        macro_rules! binary {
            ($operator:expr, $op:ident) => {
                self.binary($operator, $op.dst, self.operand($op.lhs), self.operand($op.rhs), $op.hint)
            };
            ($operator:expr, $op:ident, immediate) => {
                self.binary($operator, $op.dst, self.operand($op.lhs), Operand::Int($op.rhs), $op.hint)
            };
        }
        match instruction {
            I::Move(op) => self.copy(op.dst, op.src),
            I::LoadUndefined(op) => self.store_constant(op.dst, UNDEFINED),
            I::LoadNull(op) => self.store_constant(op.dst, NULL),
            I::LoadHole(op) => self.store_constant(op.dst, HOLE),
            I::LoadBool(op) => self.store_constant(op.dst, boolean(op.value)),
            I::LoadInt(op) => self.store_number(op.dst, Value::int(op.value), Fact::Constant(op.value)),
            I::LoadDouble(op) => self.store_number(op.dst, Value::double(op.value), Fact::Double),
            I::LoadString(op) => self.store_cell(op.dst, tag::STRING, op.string.0),
            I::LoadConstant(op) => match self.vm.constant_at(op.constant.0) {
                Value::UNDEFINED => self.store_constant(op.dst, UNDEFINED),
                constant => self.store_cell(op.dst, constant.tag(), constant.payload()),
            },
            I::Clear(op) => (0..op.count).for_each(|index| self.store_constant(op.first.plus(index), UNDEFINED)),
            I::CoerceThis(_) => self.coerce_this(),
            I::CheckInitialized(op) => self.check_initialized(op.src),
            I::Count(op) => self.count(op.counter),

            I::CreateScope(op) => self.create_scope(op),
            I::CloneScope(op) => self.operation_into(op.scope),
            I::LoadSlot(op) => self.load_slot(op),
            I::StoreSlot(op) => self.store_slot(op),
            I::LoadOuter(op) => self.load_outer(op.dst, op.depth, op.slot, false),
            I::LoadOuterChecked(op) => self.load_outer(op.dst, op.depth, op.slot, true),
            I::StoreOuter(op) => self.store_outer(op),
            I::LoadGlobal(op) => self.load_global(op.dst, Site(op.site.0)),
            I::StoreGlobal(op) => self.store_global(op.src, Site(op.site.0)),

            I::Add(op) => binary!(A::Add, op),
            I::Sub(op) => binary!(A::Sub, op),
            I::Mul(op) => binary!(A::Mul, op),
            I::Div(op) => binary!(A::Div, op),
            I::Rem(op) => binary!(A::Rem, op),
            I::Pow(op) => self.operation_into(op.dst),
            I::BitAnd(op) => binary!(A::BitAnd, op),
            I::BitOr(op) => binary!(A::BitOr, op),
            I::BitXor(op) => binary!(A::BitXor, op),
            I::Shl(op) => binary!(A::Shl, op),
            I::Sar(op) => binary!(A::Sar, op),
            I::Shr(op) => binary!(A::Shr, op),
            I::AddInt(op) => binary!(A::Add, op, immediate),
            I::SubInt(op) => binary!(A::Sub, op, immediate),
            I::BitAndInt(op) => binary!(A::BitAnd, op, immediate),
            I::BitOrInt(op) => binary!(A::BitOr, op, immediate),
            I::ShlInt(op) => binary!(A::Shl, op, immediate),
            I::SarInt(op) => binary!(A::Sar, op, immediate),
            I::ShrInt(op) => binary!(A::Shr, op, immediate),
            I::Increment(op) => self.unary(A::Add, op.dst, op.src, op.delta, op.hint),
            I::Negate(op) => self.unary(A::Mul, op.dst, op.src, -1, op.hint),
            I::BitNot(op) => self.unary(A::BitXor, op.dst, op.src, -1, op.hint),
            I::ToNumber(op) => self.convert(op.dst, op.src, glowplug_asm::Cond::Above, tag::INT),
            I::ToNumeric(op) => self.convert(op.dst, op.src, glowplug_asm::Cond::Above, tag::INT),
            I::ToString(op) => self.convert(op.dst, op.src, glowplug_asm::Cond::Ne, tag::STRING),
            I::ToKey(op) => self.convert(op.dst, op.src, glowplug_asm::Cond::Eq, tag::OBJECT),
            I::Concat(op) => self.operation_into(op.dst),
            I::TypeOf(op) => self.stub_into(op.dst, Stub::TypeOf, &[op.src]),
            I::InstanceOf(op) => self.stub_into(op.dst, Stub::InstanceOf, &[op.value, op.constructor]),
            I::In(op) => self.stub_into(op.dst, Stub::In, &[op.key, op.object]),

            I::Jump(op) => self.jump(op.target),
            I::Loop(op) => self.loop_back(op.target),
            I::JumpIfTruthy(op) => self.jump_if_truthy(op),
            I::JumpIfUndefined(op) => self.jump_if_constant(op.src, UNDEFINED, op.expect, op.target),
            I::JumpIfNull(op) => self.jump_if_constant(op.src, NULL, op.expect, op.target),
            I::JumpIfNullish(op) => self.jump_if_either(op.src, UNDEFINED, op.expect, op.target),
            I::JumpIfHole(op) => self.jump_if_constant(op.src, HOLE, op.expect, op.target),
            I::JumpIfObject(op) => self.jump_if_tag(op.src, glowplug_asm::Cond::Eq, tag::OBJECT, op.expect, op.target),
            I::JumpIfType(op) => self.jump_if_type(op),
            I::JumpIfStrictEq(op) => self.jump_if_strict_eq(op),
            I::JumpIfStrictEqInt(op) => self.jump_if_int(op),
            I::JumpIfStrictEqBool(op) => self.jump_if_constant(op.lhs, boolean(op.rhs), op.expect, op.target),
            I::JumpIfStrictEqString(op) => self.jump_if_string(op),
            I::JumpIfLooseEq(op) => self.jump_if_loose_eq(op),
            I::JumpIfCompare(op) => {
                self.compare(self.operand(op.lhs), self.operand(op.rhs), op.relation, op.target, op.hint)
            }
            I::JumpIfCompareInt(op) => {
                self.compare(self.operand(op.lhs), Operand::Int(op.rhs), op.relation, op.target, op.hint)
            }
            I::JumpTable(op) => self.jump_table(op),

            I::GetNamed(op) => self.get_named(op.dst, op.object, op.key.0, Site(op.site.0), Stub::GetNamed),
            I::GetLength(op) => self.get_length(op),
            I::SetNamed(op) => self.set_named(op.object, op.src, op.key.0, Site(op.site.0), Stub::SetNamed),
            I::DefineNamed(op) => self.set_named(op.object, op.src, op.key.0, Site(op.site.0), Stub::DefineNamed),
            I::GetKeyed(op) => self.get_keyed(op),
            I::SetKeyed(op) => self.set_keyed(op),
            I::Delete(op) => self.operation_into(op.dst),
            I::GetPrivate(op) => self.stub_into(op.dst, Stub::GetPrivate, &[op.object, op.key]),
            I::SetPrivate(op) => self.call_stub(Stub::SetPrivate, &[op.object, op.key, op.src]),
            I::DefinePrivate(op) => self.call_stub(Stub::DefinePrivate, &[op.object, op.key, op.src]),

            I::CreateObject(op) => self.create_object(op),
            I::CreateArray(op) => self.create_array(op),
            I::CreateClosure(op) => self.create_closure(op),
            I::CreateRegExp(op) => self.operation_into(op.dst),

            I::Call(op) => self.call(op.dst, op.window, op.count, false),
            I::CallPlain(op) => {
                self.store_constant(op.window.plus(1), UNDEFINED);
                self.call(op.dst, op.window, op.count, false);
            }
            I::Construct(op) => self.call(op.dst, op.window, op.count, true),
            I::SpreadAlone(op) => self.stub_into(op.dst, Stub::SpreadAlone, &[op.iterable]),
            I::CallSpread(op) => self.call_spread(op.dst, op.window, Stub::CallSpread),
            I::ConstructSpread(op) => self.call_spread(op.dst, op.window, Stub::ConstructSpread),
            I::CallRuntime(op) if op.function == Runtime::PrototypeOf => self.prototype_of(op.dst, op.first),
            I::CallRuntime(op) if op.function == Runtime::GetSuper => {
                self.stub_into(op.dst, Stub::GetSuper, &[op.first.plus(2), op.first.plus(1), op.first]);
            }
            I::CallRuntime(op) => self.operation_into(op.dst),
            I::Return(op) => self.return_value(Some(op.src)),
            I::ReturnUndefined(_) => self.return_value(None),
            I::Catch(op) => self.operation_into(op.dst),

            I::ForInNext(op) => self.for_in_next(op),
            I::IteratorOpen(op) => self.iterator_open(op),
            I::IteratorNext(op) => self.iterator_next(op),
            I::IteratorClose(op) => self.iterator_close(op.state),
            I::CreateCoroutine(op) => self.operation_into(op.dst),
            I::Suspend(op) => self.suspend(op),
            I::ForInOpen(op) => {
                self.call_stub(Stub::Operation, &[]);
                (0..4).for_each(|index| self.facts.set(op.state.plus(index), Fact::None));
            }
            I::DefineKeyed(op) => self.call_stub(Stub::DefineKeyed, &[op.object, op.key, op.src]),
            I::Append(_) | I::AppendSpread(_) | I::Throw(_) | I::Rethrow(_) => {
                self.call_stub(Stub::Operation, &[]);
            }
        }
    }

    fn stub_into(&mut self, dst: Reg, stub: Stub, inputs: &[Reg]) {
        self.call_stub(stub, inputs);
        self.store(dst, Fact::None);
    }

    fn operation_into(&mut self, dst: Reg) {
        self.stub_into(dst, Stub::Operation, &[]);
    }
}
