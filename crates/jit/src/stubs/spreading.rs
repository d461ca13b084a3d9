//! Calls whose arguments are spread from an array.

use super::Generator;
use crate::convention::*;
use crate::emit::Emit;
use glowplug_asm::Cond::{Above, Below, Eq, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Mem, Reg, T0, T1, T2, T3, T4, T5, T6};
use glowplug_vm::for_compilers::{
    ArgumentCount, Code, Frame, Object, Protector, Realm, field, function_field, store_layout, tag,
};

/// A longer list is left to the operation, which checks the stack and may poll.
const MOST_ARGUMENTS: i32 = Frame::MAX_UNCHECKED_SLOTS as i32 / 2;

impl Generator<'_> {
    /// Replaces the offset of an array with the address of its elements, if `count` is few and the dense store has that many.
    fn load_short_list(&mut self, list: Reg, count: Reg) {
        let operation = self.operation;
        self.mov(W32, count, length_of(list));
        self.branch(W32, Above, count, MOST_ARGUMENTS, operation);
        self.mov(W32, list, at(list, field!(Object.elements)));
        self.add(W64, list, HEAP);
        self.branch(W32, Above, count, Mem::at(list, store_layout::CAPACITY.into()), operation);
    }

    /// Gives back an array that iterates as specified and has no hole.
    pub(super) fn spread_alone(&mut self) {
        let (operation, [next, packed]) = (self.operation, self.labels());
        let (list, shape, left) = (T1, T3, T4);
        self.unbox(list, T0, tag::OBJECT, operation);
        self.mov(W32, shape, slot_at(0));
        for link in [function_field::CODE.into(), field!(Code.realm), field!(Realm.array_shape)] {
            self.mov(W32, shape, at(shape, link));
        }
        self.branch(W32, Ne, shape, at(list, field!(Object.shape)), operation);
        self.require_protector(Protector::Iteration, operation);
        self.load_short_list(list, left);
        self.bind(next);
        self.branch(W32, Eq, left, 0, packed);
        self.sub(W32, left, 1);
        self.branch(W64, Ne, Mem::indexed(list, left, 8, 0), HOLE, next);
        self.jump(operation);
        self.bind(packed);
        self.ret();
    }

    pub(super) fn call_spread(&mut self) {
        self.call_with_list(false);
    }

    pub(super) fn construct_spread(&mut self) {
        self.call_with_list(true);
    }

    /// The list is an array with no hole, which the instructions before have made or checked.
    fn call_with_list(&mut self, constructs: bool) {
        let (operation, [copy, copied, done]) = (self.operation, self.labels());
        let (callee, this, list, count, index) = (T0, T1, T5, T4, T3);
        self.unbox(T6, callee, tag::OBJECT, operation);
        self.branch_flags(Eq, T6, if constructs { Object::CONSTRUCTOR } else { Object::CALLABLE }, operation);
        self.mov(W32, list, list);
        self.load_short_list(list, count);
        self.open_frame_above(constructs);
        self.store(W64, slot_at(0), callee);
        self.store(W64, slot_at(1), this);
        self.mov(W32, index, 0);
        self.branch(W32, Eq, count, 0, copied);
        self.bind(copy);
        self.mov(W64, T6, Mem::indexed(list, index, 8, 0));
        self.store(W64, indexed_slot(index, 2), T6);
        self.add(W32, index, 1);
        self.branch(W32, Below, index, count, copy);
        self.bind(copied);
        self.mov(W32, T2, count);
        if constructs {
            self.or(W32, T2, ArgumentCount::CONSTRUCTING as i32);
        }
        self.mov(W32, T0, callee);
        let entry = self.load_entry();
        self.call_reg(entry);
        if constructs {
            self.branch(W64, Eq, T0, EXCEPTION, done);
            self.tag_to(T1, T0);
            self.move_if(W32, Ne, T1, tag::OBJECT as i32, T0, slot_at(1));
        }
        self.bind(done);
        self.close_frame_above();
        self.ret();
    }
}
