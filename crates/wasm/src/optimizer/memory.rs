//! Memories and globals.

use super::translator::{Region, Translator, machine_type};
use crate::layout::{PAGE_SHIFT, Trap, context, offset};
use crate::operators::{Access, Manner, memory_of};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Endianness, InstBuilder, MemFlagsData, TrapCode, Value};
use wasmparser::{MemArg, Operator};

/// It marks the accesses that may reach a guard page.
pub(super) const FAULT: TrapCode = TrapCode::HEAP_OUT_OF_BOUNDS;

/// An access that has been checked, or that faults if it is out of bounds.
#[derive(Clone, Copy)]
pub(super) struct Located {
    pub(super) flags: MemFlagsData,
    pub(super) address: Value,
    pub(super) displacement: i32,
}

impl Translator<'_> {
    fn length_of(&mut self, memory: u32) -> Value {
        let (address, flags) = (self.in_context(self.module.memory_length_word(memory)), self.flags(Region::Runtime));
        self.ins().load(I64, flags, address, 0)
    }

    fn require_within(&mut self, memory: u32, end: Value) {
        let length = self.length_of(memory);
        let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThan, end, length);
        self.trap_if(is_outside, Trap::MemoryOutOfBounds);
    }

    fn address_in(&mut self, memory: u32, index: Value) -> Value {
        let base = self.in_context(self.module.memory_base_word(memory));
        self.ins().iadd(base, index)
    }

    /// Pops the address of an access of `size` bytes.
    pub(super) fn locate(&mut self, place: MemArg, size: u32) -> Located {
        let (index, memory) = (self.pop(), memory_of(place));
        let (index, mut flags) = (self.widen(index), self.flags(Region::Memories).with_endianness(Endianness::Little));
        if self.mode.is_guarded {
            flags = flags.with_trap_code(Some(FAULT));
        } else {
            let end = self.ins().iadd_imm_u(index, place.offset as i64 + i64::from(size));
            self.require_within(memory, end);
        }
        let address = self.address_in(memory, index);
        match i32::try_from(place.offset) {
            Ok(displacement) => Located { flags, address, displacement },
            Err(_) => Located { flags, address: self.ins().iadd_imm_u(address, place.offset as i64), displacement: 0 },
        }
    }

    pub(super) fn load(&mut self, type_: ir::Type, place: MemArg) -> Value {
        let Located { flags, address, displacement } = self.locate(place, type_.bytes());
        self.ins().load(type_, flags, address, displacement)
    }

    pub(super) fn store(&mut self, value: Value, place: MemArg) {
        let size = self.type_of(value).bytes();
        let Located { flags, address, displacement } = self.locate(place, size);
        self.ins().store(flags, value, address, displacement);
    }

    pub(super) fn access(&mut self, Access { place, type_, size, manner }: Access) {
        let whole = machine_type(type_);
        let part = ir::Type::int_with_byte_size(size as u16).filter(|_| size < whole.bytes());
        if manner == Manner::Store {
            let value = self.pop();
            let stored = part.map_or(value, |part| self.ins().ireduce(part, value));
            return self.store(stored, place);
        }
        let loaded = self.load(part.unwrap_or(whole), place);
        let value = match (part, manner) {
            (None, _) => loaded,
            (Some(_), Manner::LoadSigned) => self.ins().sextend(whole, loaded),
            (Some(_), _) => self.ins().uextend(whole, loaded),
        };
        self.stack.push(value);
    }

    fn checked_range(&mut self, memory: u32, start: Value, length: Value) -> Value {
        let start = self.widen(start);
        let end = self.ins().iadd(start, length);
        self.require_within(memory, end);
        self.address_in(memory, start)
    }

    /// Copying and filling go straight to the C library. False if the instruction is neither.
    pub(super) fn bulk(&mut self, operator: &Operator) -> bool {
        let (routine, memory, source_memory) = match *operator {
            Operator::MemoryCopy { dst_mem, src_mem } => (context::COPY, dst_mem, Some(src_mem)),
            Operator::MemoryFill { mem } => (context::FILL, mem, None),
            _ => return false,
        };
        let [start, source, length] = self.pop_some();
        let length = self.widen(length);
        let target = self.checked_range(memory, start, length);
        let source = match source_memory {
            Some(memory) => self.checked_range(memory, source, length),
            None => self.widen(source),
        };
        let signature =
            ir::Signature { params: vec![AbiParam::new(I64); 3], ..ir::Signature::new(self.native_convention) };
        let (signature, routine) = (self.import(signature), self.stub(routine));
        self.ins().call_indirect(signature, routine, &[target, source, length]);
        true
    }

    fn place_of_global(&mut self, index: u32) -> Located {
        let (word, flags) = (self.module.global_word(index), self.flags(Region::Globals));
        if self.module.globals[index as usize].has_object {
            Located { flags, address: self.in_context(word), displacement: 0 }
        } else {
            Located { flags, address: self.context, displacement: offset(word) }
        }
    }

    /// False if the instruction is of another group.
    pub(super) fn global_or_size(&mut self, operator: &Operator) -> bool {
        let value = match *operator {
            Operator::GlobalGet { global_index } => {
                let global = &self.module.globals[global_index as usize];
                global.constant().map(|bits| self.constant(global.type_.content, bits)).unwrap_or_else(|| {
                    let Located { flags, address, displacement } = self.place_of_global(global_index);
                    self.ins().load(machine_type(global.type_.content), flags, address, displacement)
                })
            }
            Operator::GlobalSet { global_index } => {
                let (value, Located { flags, address, displacement }) =
                    (self.pop(), self.place_of_global(global_index));
                self.ins().store(flags, value, address, displacement);
                return true;
            }
            Operator::MemorySize { mem } => {
                // Another thread may grow a shared memory at any time.
                let address = self.in_context(self.module.memory_length_word(mem));
                let length = self.ins().atomic_load(I64, MemFlagsData::trusted(), address);
                let pages = self.ins().ushr_imm_u(length, i64::from(PAGE_SHIFT));
                self.ins().ireduce(I32, pages)
            }
            _ => return false,
        };
        self.stack.push(value);
        true
    }
}
