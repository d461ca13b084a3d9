//! Memories and globals.

use super::stack::Item;
use super::{Compiler, MEMORY_BASE, MEMORY_LENGTH, in_context, refuse_vectors};
use crate::layout::{PAGE_SHIFT, Trap};
use crate::module::Type;
use crate::operators::{Access, Manner, Refusal, memory_of};
use glowplug_asm::Width::{W8, W16, W32, W64};
use glowplug_asm::{Cond, Mem, Reg};
use wasmparser::{MemArg, Operator};

impl Compiler<'_> {
    /// A register with a word of the context: `pinned` for the first memory, and otherwise one that must be freed.
    fn word_of_memory(&mut self, memory: u32, pinned: Reg, word: usize) -> Reg {
        if memory == 0 {
            return pinned;
        }
        let register = self.allocate();
        self.masm.mov(W64, register, in_context(word));
        register
    }

    fn add_constant(&mut self, register: Reg, constant: u64) {
        let mut left = constant;
        while left > 0 {
            let part = left.min(i32::MAX as u64);
            self.masm.add(W64, register, part as i32);
            left -= part;
        }
    }

    /// Where an access of `size` bytes is, and the register with its base, which must be freed. It may change `address`.
    fn locate(&mut self, address: Reg, place: MemArg, size: u32) -> (Mem, Reg) {
        let memory = memory_of(place);
        let displacement = if self.mode.is_guarded {
            i32::try_from(place.offset).unwrap_or_else(|_| {
                self.add_constant(address, place.offset);
                0
            })
        } else {
            let (length, outside) = (
                self.word_of_memory(memory, MEMORY_LENGTH, self.module.memory_length_word(memory)),
                self.trap(Trap::MemoryOutOfBounds),
            );
            self.add_constant(address, place.offset + u64::from(size));
            self.masm.branch(W64, Cond::Above, address, Mem::at(length, 0), outside);
            self.free(length);
            -(size as i32)
        };
        let base = self.word_of_memory(memory, MEMORY_BASE, self.module.memory_base_word(memory));
        (Mem::indexed(base, address, 1, displacement), base)
    }

    pub(super) fn access(&mut self, Access { place, type_, size, manner }: Access) {
        let width = [W8, W16, W32, W64][size.trailing_zeros() as usize];
        let value = (manner == Manner::Store).then(|| self.pop_source(width));
        let address = self.pop_register();
        let (bytes, base) = self.locate(address, place, size);
        match value {
            Some(value) => self.masm.store(width, bytes, value),
            None if manner == Manner::LoadSigned && size < 4 => self.masm.load_signed(width, address, bytes),
            None => self.masm.mov(width, address, bytes),
        }
        if self.mode.is_guarded {
            self.mark_site(None);
        }
        self.free(base);
        if let Some(value) = value {
            self.release_source(value);
            return self.free(address);
        }
        if manner == Manner::LoadSigned && type_ == Type::I64 {
            self.masm.sign_extend32(address, address);
        }
        self.push_register(address);
    }

    /// It may use `scratch` to reach the global.
    fn place_of_global(&mut self, index: u32, scratch: Reg) -> Mem {
        let word = in_context(self.module.global_word(index));
        if !self.module.globals[index as usize].has_object {
            return word;
        }
        self.masm.mov(W64, scratch, word);
        Mem::at(scratch, 0)
    }

    /// False if the instruction is of another group.
    pub(super) fn global_or_size(&mut self, operator: &Operator) -> Result<bool, Refusal> {
        match *operator {
            Operator::GlobalGet { global_index } => {
                let global = &self.module.globals[global_index as usize];
                refuse_vectors([global.type_.content].into_iter())?;
                if let Some(bits) = global.constant() {
                    self.push(Item::Constant(bits as u64));
                    return Ok(true);
                }
                let register = self.allocate();
                let place = self.place_of_global(global_index, register);
                self.masm.mov(if global.type_.content.is_narrow() { W32 } else { W64 }, register, place);
                self.push_register(register);
            }
            Operator::GlobalSet { global_index } => {
                let (value, scratch) = (self.pop(), self.allocate());
                let place = self.place_of_global(global_index, scratch);
                self.store(place, value);
                self.release(value);
                self.free(scratch);
            }
            Operator::MemorySize { mem } => {
                let register = self.allocate();
                self.masm.mov(W64, register, in_context(self.module.memory_length_word(mem)));
                self.masm.mov(W64, register, Mem::at(register, 0));
                self.masm.shr(W64, register, PAGE_SHIFT as i32);
                self.push_register(register);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
