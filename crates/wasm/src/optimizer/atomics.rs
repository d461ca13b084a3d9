//! The instructions of the threads proposal.

use super::memory::Located;
use super::translator::Translator;
use crate::layout::{Request, Service, Trap};
use crate::module::Type;
use crate::operators::memory_of;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, Value};
use wasmparser::{MemArg, Operator};

#[derive(Clone, Copy)]
enum Action {
    Load,
    Store,
    CompareExchange,
    Update(AtomicRmwOp),
}

/// Gives what an instruction does, where, and the type of its operands.
fn as_atomic(operator: &Operator) -> Option<(Action, MemArg, ir::Type)> {
    macro_rules! table {
        ($($action:expr => [$($narrow:ident)*] [$($wide:ident)*],)*) => {
            match *operator {
                $($(Operator::$narrow { memarg })|* => Some(($action, memarg, I32)),)*
                $($(Operator::$wide { memarg })|* => Some(($action, memarg, I64)),)*
                _ => None,
            }
        };
    }
    table! {
        Action::Load =>
            [I32AtomicLoad I32AtomicLoad8U I32AtomicLoad16U]
            [I64AtomicLoad I64AtomicLoad8U I64AtomicLoad16U I64AtomicLoad32U],
        Action::Store =>
            [I32AtomicStore I32AtomicStore8 I32AtomicStore16]
            [I64AtomicStore I64AtomicStore8 I64AtomicStore16 I64AtomicStore32],
        Action::CompareExchange =>
            [I32AtomicRmwCmpxchg I32AtomicRmw8CmpxchgU I32AtomicRmw16CmpxchgU]
            [I64AtomicRmwCmpxchg I64AtomicRmw8CmpxchgU I64AtomicRmw16CmpxchgU I64AtomicRmw32CmpxchgU],
        Action::Update(AtomicRmwOp::Add) =>
            [I32AtomicRmwAdd I32AtomicRmw8AddU I32AtomicRmw16AddU]
            [I64AtomicRmwAdd I64AtomicRmw8AddU I64AtomicRmw16AddU I64AtomicRmw32AddU],
        Action::Update(AtomicRmwOp::Sub) =>
            [I32AtomicRmwSub I32AtomicRmw8SubU I32AtomicRmw16SubU]
            [I64AtomicRmwSub I64AtomicRmw8SubU I64AtomicRmw16SubU I64AtomicRmw32SubU],
        Action::Update(AtomicRmwOp::And) =>
            [I32AtomicRmwAnd I32AtomicRmw8AndU I32AtomicRmw16AndU]
            [I64AtomicRmwAnd I64AtomicRmw8AndU I64AtomicRmw16AndU I64AtomicRmw32AndU],
        Action::Update(AtomicRmwOp::Or) =>
            [I32AtomicRmwOr I32AtomicRmw8OrU I32AtomicRmw16OrU]
            [I64AtomicRmwOr I64AtomicRmw8OrU I64AtomicRmw16OrU I64AtomicRmw32OrU],
        Action::Update(AtomicRmwOp::Xor) =>
            [I32AtomicRmwXor I32AtomicRmw8XorU I32AtomicRmw16XorU]
            [I64AtomicRmwXor I64AtomicRmw8XorU I64AtomicRmw16XorU I64AtomicRmw32XorU],
        Action::Update(AtomicRmwOp::Xchg) =>
            [I32AtomicRmwXchg I32AtomicRmw8XchgU I32AtomicRmw16XchgU]
            [I64AtomicRmwXchg I64AtomicRmw8XchgU I64AtomicRmw16XchgU I64AtomicRmw32XchgU],
    }
}

impl Translator<'_> {
    /// Gives the sum of the offset and the address at the top of the stack, which must be a multiple of the access's size.
    fn aligned_position(&mut self, place: MemArg) -> Value {
        let index = self.widen(self.stack[self.stack.len() - 1]);
        let position = self.ins().iadd_imm_u(index, place.offset as i64);
        if place.max_align > 0 {
            let excess = self.ins().band_imm_u(position, (1 << place.max_align) - 1);
            self.trap_if(excess, Trap::UnalignedAccess);
        }
        position
    }

    fn update(&mut self, action: Action, place: MemArg, whole: ir::Type) {
        let part = [I8, I16, I32, I64][usize::from(place.max_align)];
        let operand_count = match action {
            Action::Load => 0,
            Action::Store | Action::Update(_) => 1,
            Action::CompareExchange => 2,
        };
        let mut operands = self.stack.split_off(self.stack.len() - operand_count);
        if part != whole {
            operands.iter_mut().for_each(|operand| *operand = self.ins().ireduce(part, *operand));
        }
        self.aligned_position(place);
        let Located { flags, address, displacement } = self.locate(place, part.bytes());
        let address = self.ins().iadd_imm_u(address, i64::from(displacement));
        let old = match action {
            Action::Load => self.ins().atomic_load(part, flags, address),
            Action::Store => {
                self.ins().atomic_store(flags, operands[0], address);
                return;
            }
            Action::CompareExchange => self.ins().atomic_cas(flags, address, operands[0], operands[1]),
            Action::Update(operation) => self.ins().atomic_rmw(part, flags, operation, address, operands[0]),
        };
        let old = if part == whole { old } else { self.ins().uextend(whole, old) };
        self.stack.push(old);
    }

    /// `count` operands follow the address.
    fn wait_or_notify(&mut self, service: Service, place: MemArg, count: usize) {
        let operands = self.stack.split_off(self.stack.len() - count);
        let position = self.aligned_position(place);
        self.pop();
        self.stack.extend([position].into_iter().chain(operands));
        self.serve(Request(service, memory_of(place), 0), 1 + count, Some(Type::I32));
    }

    /// False if the instruction is of another group.
    pub(super) fn atomic(&mut self, operator: &Operator) -> bool {
        match *operator {
            Operator::AtomicFence { .. } => _ = self.ins().fence(),
            Operator::MemoryAtomicNotify { memarg } => self.wait_or_notify(Service::Notify, memarg, 1),
            Operator::MemoryAtomicWait32 { memarg } => self.wait_or_notify(Service::Wait32, memarg, 2),
            Operator::MemoryAtomicWait64 { memarg } => self.wait_or_notify(Service::Wait64, memarg, 2),
            _ => return as_atomic(operator).map(|(action, place, whole)| self.update(action, place, whole)).is_some(),
        }
        true
    }
}
