//! The operand stack as the compiler sees it, and the registers that hold parts of it.

use super::{Compiler, local_slot};
use glowplug_asm::Width::{self, W64};
use glowplug_asm::{Mem, Reg, Src, T0, T1, T2, T3, T4, T5, T6};

const REGISTERS: [Reg; 7] = [T0, T1, T2, T3, T4, T5, T6];
const ALL_FREE: u8 = (1 << REGISTERS.len()) - 1;
/// Only this many items at the top can be anywhere but in their slots, which bounds each search.
const MOST_UNSPILLED: usize = 16;

/// Where a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item {
    Constant(u64),
    /// The local has not been written to since.
    Local(u32),
    Register(Reg),
    /// In the slot for its height on the stack.
    Spilled,
}

/// An item that has been popped. Its register, or its slot, holds it until it is released or something is pushed.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Constant(u64),
    Memory(Mem),
    Register(Reg),
}

pub(super) struct Stack {
    items: Vec<Item>,
    /// All below this height are spilled.
    spilled: usize,
    greatest_height: usize,
    local_count: u32,
    /// A bit for each of `REGISTERS`.
    free: u8,
}

impl Stack {
    pub(super) fn new(local_count: u32) -> Stack {
        Stack { items: Vec::new(), spilled: 0, greatest_height: 0, local_count, free: ALL_FREE }
    }

    pub(super) fn height(&self) -> usize {
        self.items.len()
    }

    /// For the locals and the operands.
    pub(super) fn slot_count(&self) -> u32 {
        self.local_count + self.greatest_height as u32
    }

    pub(super) fn slot(&self, height: usize) -> Mem {
        local_slot(self.local_count + height as u32)
    }

    /// The item at a height, which stays on the stack.
    pub(super) fn peek(&self, height: usize) -> Operand {
        match self.items[height] {
            Item::Constant(bits) => Operand::Constant(bits),
            Item::Local(local) => Operand::Memory(local_slot(local)),
            Item::Register(register) => Operand::Register(register),
            Item::Spilled => Operand::Memory(self.slot(height)),
        }
    }

    fn bit_of(register: Reg) -> u8 {
        REGISTERS.iter().position(|&known| known == register).map_or(0, |index| 1 << index)
    }
}

impl Compiler<'_> {
    #[inline]
    pub(super) fn push(&mut self, item: Item) {
        self.stack.items.push(item);
        self.stack.greatest_height = self.stack.greatest_height.max(self.stack.height());
        if self.stack.height() - self.stack.spilled > MOST_UNSPILLED {
            self.spill(self.stack.spilled);
            self.stack.spilled += 1;
        }
    }

    #[inline]
    pub(super) fn push_register(&mut self, register: Reg) {
        self.push(Item::Register(register));
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Operand {
        let operand = self.stack.peek(self.stack.height() - 1);
        self.stack.items.pop();
        self.stack.spilled = self.stack.spilled.min(self.stack.height());
        operand
    }

    pub(super) fn truncate(&mut self, height: usize) {
        while self.stack.height() > height {
            let operand = self.pop();
            self.release(operand);
        }
    }

    /// Where control flow meets: the stack is as it was up to `base`, and then has `count` values in their slots.
    pub(super) fn reset_stack(&mut self, base: usize, count: usize) {
        self.truncate(base);
        self.stack.items.resize(base + count, Item::Spilled);
        self.stack.greatest_height = self.stack.greatest_height.max(base + count);
        self.stack.spilled = base + count;
    }

    /// A register that the caller must push or free.
    #[inline]
    pub(super) fn allocate(&mut self) -> Reg {
        while self.stack.free == 0 {
            self.spill(self.stack.spilled);
            self.stack.spilled += 1;
        }
        let index = self.stack.free.trailing_zeros();
        self.stack.free &= !(1 << index);
        REGISTERS[index as usize]
    }

    /// Takes a register that is free.
    pub(super) fn claim(&mut self, register: Reg) {
        self.stack.free &= !Stack::bit_of(register);
    }

    #[inline]
    pub(super) fn free(&mut self, register: Reg) {
        self.stack.free |= Stack::bit_of(register);
    }

    #[inline]
    pub(super) fn release(&mut self, operand: Operand) {
        if let Operand::Register(register) = operand {
            self.free(register);
        }
    }

    pub(super) fn load(&mut self, register: Reg, operand: Operand) {
        match operand {
            Operand::Constant(bits) => self.masm.mov_imm64(register, bits),
            Operand::Memory(place) => self.masm.mov(W64, register, place),
            Operand::Register(other) => self.masm.mov(W64, register, other),
        }
    }

    /// It needs no register.
    pub(super) fn store(&mut self, place: Mem, operand: Operand) {
        match operand {
            Operand::Constant(bits) => self.masm.store_imm64(place, bits),
            Operand::Memory(from) if from == place => {}
            Operand::Memory(from) => self.masm.store(W64, place, from),
            Operand::Register(register) => self.masm.store(W64, place, register),
        }
    }

    #[inline]
    pub(super) fn in_register(&mut self, operand: Operand) -> Reg {
        if let Operand::Register(register) = operand {
            return register;
        }
        let register = self.allocate();
        self.load(register, operand);
        register
    }

    #[inline]
    pub(super) fn pop_register(&mut self) -> Reg {
        let operand = self.pop();
        self.in_register(operand)
    }

    /// Pops the second operand of an instruction of this width. It must be released with `release_source`.
    #[inline]
    pub(super) fn pop_source(&mut self, width: Width) -> Src {
        match self.pop() {
            Operand::Constant(bits) if width != W64 || i64::from(bits as i32) as u64 == bits => Src::Imm(bits as i32),
            Operand::Memory(place) => Src::Mem(place),
            other => Src::Reg(self.in_register(other)),
        }
    }

    #[inline]
    pub(super) fn release_source(&mut self, source: Src) {
        if let Src::Reg(register) = source {
            self.free(register);
        }
    }

    fn spill(&mut self, height: usize) {
        let operand = self.stack.peek(height);
        self.store(self.stack.slot(height), operand);
        self.release(operand);
        self.stack.items[height] = Item::Spilled;
    }

    pub(super) fn spill_all(&mut self) {
        (self.stack.spilled..self.stack.height()).for_each(|height| self.spill(height));
        self.stack.spilled = self.stack.height();
    }

    fn spill_where(&mut self, is_chosen: impl Fn(Item) -> bool) {
        for height in self.stack.spilled..self.stack.height() {
            if is_chosen(self.stack.items[height]) {
                self.spill(height);
            }
        }
    }

    /// For a call, which may change any of them.
    pub(super) fn spill_registers(&mut self) {
        self.spill_where(|item| matches!(item, Item::Register(_)));
    }

    pub(super) fn set_local(&mut self, local: u32, keeps_value: bool) {
        let operand = self.pop();
        self.spill_where(|item| item == Item::Local(local));
        self.store(local_slot(local), operand);
        match operand {
            _ if !keeps_value => self.release(operand),
            Operand::Register(register) => self.push_register(register),
            Operand::Constant(bits) => self.push(Item::Constant(bits)),
            Operand::Memory(_) => self.push(Item::Local(local)),
        }
    }
}
