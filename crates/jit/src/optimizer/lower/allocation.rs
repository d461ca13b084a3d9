//! Making cells.

use super::registers::Place;
use super::{Emitter, Operands};
use crate::convention::*;
use crate::emit::{Emit, start_of_store};
use crate::optimizer::ir::Allocation;
use glowplug_asm::Reg;
use glowplug_asm::Width::{W32, W64};
use glowplug_vm::for_compilers::cell::header;
use glowplug_vm::for_compilers::object::OBJECT_SIZE;
use glowplug_vm::for_compilers::{Assist, Kind, Object, Scope, field, function_field, store_layout, tag};

impl Emitter<'_> {
    /// `cell` = the offset of a new cell with this header.
    pub(super) fn allocate_cell(&mut self, cell: Reg, size: u32, header: u64, scratch: Reg) {
        let [allocated] = self.new_labels();
        let slow = self.out_of_line(move |emitter| {
            let result = emitter.assist(Assist::Allocate, &[Place::Constant(size.into())]);
            emitter.masm.mov(W32, cell, result);
            emitter.masm.jump(allocated);
        });
        self.masm.allocate(cell, size, scratch, slow);
        self.masm.bind(allocated);
        self.masm.store_imm64(at(cell, 0u32), header);
    }

    fn fill(&mut self, cell: Reg, start: u32, values: &[Place]) {
        (0..).zip(values).for_each(|(index, &value)| self.store(at(cell, start + 8 * index), value));
    }

    pub(super) fn allocate(&mut self, cell: Allocation, operands: &Operands) {
        let (dst, scratch, values) = (operands.dst(), operands.temporaries[0], &operands.inputs[..]);
        let (slots, elements) = values.split_at(cell.first_element().unwrap_or(values.len()));
        let count = elements.len() as u32;
        let store = operands.temporaries.get(1).copied().filter(|_| count > 0);
        if let Some(store) = store {
            let [(_, store_header), (position, bounds)] = start_of_store(count);
            self.allocate_cell(store, store_layout::size(count) as u32, store_header, scratch);
            self.masm.store_imm64(at(store, position), bounds);
            self.fill(store, store_layout::START, elements);
        }
        match cell {
            Allocation::Scope => {
                let size = values.len() as u32 - 1;
                self.allocate_cell(dst, item(size), header(0, Kind::Scope, size as u16), scratch);
                self.masm.store(W32, at(dst, field!(Scope.parent)), values[0].src());
                self.fill(dst, item(0), &values[1..]);
                return self.masm.set_high_half(dst, tag::CELL);
            }
            Allocation::Closure { code, shape, flags } => {
                self.allocate_cell(dst, function_field::SIZE, header(shape, Kind::Function, flags), scratch);
                self.masm.store_listed(at(dst, function_field::CODE), code);
                self.masm.store(W32, at(dst, function_field::SCOPE), values[0].src());
                self.masm.store(W64, at(dst, function_field::INSTANCE_SHAPE), 0);
            }
            Allocation::Object(layout) | Allocation::Array(layout) | Allocation::Arguments(layout) => {
                self.allocate_cell(dst, layout.size, header(layout.shape, layout.kind, 0), scratch);
                self.fill(dst, OBJECT_SIZE, slots);
            }
        }
        if let Allocation::Array(_) = cell {
            self.masm.store(W64, length_of(dst), count as i32);
        }
        self.masm.store(W64, at(dst, field!(Object.slots)), 0);
        if let Some(store) = store {
            self.masm.add(W32, store, store_layout::START as i32);
            self.masm.store(W32, at(dst, field!(Object.elements)), store);
        }
        self.masm.set_high_half(dst, tag::OBJECT);
    }
}
