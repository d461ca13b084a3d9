//! Spreading into arrays and calls. Where the elements are known, as those of an inlined function's rest parameter are, no array
//! is filled and the call is an ordinary one.

use super::Builder;
use super::calls::Invocation;
use super::frames::Effects;
use crate::optimizer::ir::{Allocation, Node, Op, Type};
use crate::stubs::Stub;
use glowplug_bytecode::{Reg, op};
use glowplug_vm::for_compilers::Protector;

impl Builder<'_> {
    /// What iterating the value would give, if that is known.
    fn known_items(&mut self, iterable: Node) -> Option<Vec<Node>> {
        let is_array = matches!(self.graph[iterable].op, Op::Allocate(Allocation::Array(_)));
        self.untouched_elements(iterable).filter(|_| is_array && self.assumes_protector(Protector::Iteration))
    }

    pub(super) fn spread_alone(&mut self, op: op::SpreadAlone) {
        let iterable = self.get(op.iterable);
        match self.known_items(iterable) {
            Some(_) => self.set(op.dst, iterable),
            None => self.stub_into(op.dst, Type::OBJECT, Stub::SpreadAlone, &[op.iterable], Effects::Any),
        }
    }

    /// No script has seen the array, so a longer one can take its place.
    fn extend_literal(&mut self, array: Reg, more: Option<Vec<Node>>) {
        let all = self.untouched_elements(self.get(array)).zip(more).map(|(first, more)| [first, more].concat());
        match all.filter(|all| all.len() <= tuning::optimizer::MAX_ALLOCATED_VALUES) {
            Some(all) => {
                let longer = self.new_array(&all);
                self.set(array, longer);
            }
            None => _ = self.operation(),
        }
    }

    pub(super) fn append(&mut self, op: op::Append) {
        let more = (!self.has_elision(op.first, op.count)).then(|| self.registers(op.first, op.count));
        self.extend_literal(op.array, more);
    }

    pub(super) fn append_spread(&mut self, op: op::AppendSpread) {
        let items = self.known_items(self.get(op.iterable));
        self.extend_literal(op.array, items);
    }

    pub(super) fn call_spread(&mut self, dst: Reg, window: Reg, constructs: bool) {
        let operands = [0, 1, 2].map(|index| window.plus(index));
        let [callee, this, list] = operands.map(|register| self.get(register));
        match self.untouched_elements(list) {
            Some(arguments) => {
                self.invoke(&Invocation { dst: Some(dst), window: Some(window), callee, this, arguments, constructs })
            }
            None if constructs => self.stub_into(dst, Type::OBJECT, Stub::ConstructSpread, &operands, Effects::Any),
            None => self.stub_into(dst, Type::ANY, Stub::CallSpread, &operands, Effects::Any),
        }
    }
}
