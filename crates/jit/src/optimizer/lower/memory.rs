//! Loads, stores and barriers.

use super::registers::Place;
use super::{Emitter, Operands};
use crate::convention::*;
use crate::emit::Emit;
use crate::optimizer::ir::{Field, Op};
use crate::stubs::Stub;
use glowplug_asm::Cond::{AboveEq, Below, BelowEq, Eq, Ne};
use glowplug_asm::Width::{W8, W16, W32, W64};
use glowplug_asm::{F0, Label, Masm, Mem, Reg, Width};
use glowplug_vm::for_compilers::{
    Assist, JsString, Kind, Object, Scope, Shape, buffer_slot, cell, field, function_field, prefix, store_layout,
    string, table, tag, view_slot,
};

fn layout_of(field: Field) -> (Width, u32) {
    match field {
        Field::Property { displacement, .. } => (W64, displacement),
        Field::Variable(index) => (W64, item(index)),
        Field::Slots => (W32, field!(Object.slots)),
        Field::Parent => (W32, field!(Scope.parent)),
        Field::ClosureScope => (W32, function_field::SCOPE.into()),
        Field::InstanceShape => (W32, function_field::INSTANCE_SHAPE.into()),
        Field::Shape => (W32, field!(Object.shape)),
        Field::Prototype => (W32, field!(Shape.prototype)),
        Field::ArrayLength => (W32, Object::internal_position(Object::LENGTH_SLOT)),
        Field::Count | Field::Capacity => (W32, field!(JsString.length)),
        Field::Elements => (W32, field!(Object.elements)),
        Field::ViewLength => (W32, Object::internal_position(view_slot::LENGTH)),
        Field::ViewData => (W64, Object::internal_position(view_slot::DATA)),
        Field::EntryValue => (W64, table::ENTRY_VALUE),
        Field::Saved(position) => (W64, position),
        Field::SavedInt(position) => (W32, position),
    }
}

fn indexed(base: Reg, index: Place, shift: u32, displacement: i32) -> Mem {
    match index {
        Place::Constant(index) => Mem::at(base, displacement + ((index as i32) << shift)),
        _ => Mem::indexed(base, index.reg(), 1 << shift, displacement),
    }
}

impl Emitter<'_> {
    /// For the next operation.
    pub(super) fn field(&mut self, cell: Place, displacement: impl Into<u32>) -> Mem {
        match cell {
            Place::Constant(bits) => self.masm.listed_mem(HEAP, bits as u32),
            _ => self.masm.low_half_mem(HEAP, cell.src()),
        }
        .plus(displacement.into() as i32)
    }

    fn load(&mut self, dst: Reg, cell: Place, field: Field) {
        let (width, displacement) = layout_of(field);
        let address = if field == Field::Capacity {
            Mem::at(cell.reg(), store_layout::CAPACITY.into())
        } else {
            self.field(cell, displacement)
        };
        self.masm.mov(width, dst, address);
        if matches!(field, Field::Elements | Field::ViewData) {
            self.masm.add(W64, dst, HEAP);
        }
    }

    fn barrier(&mut self, request: Assist, arguments: &[Place], next: Label) {
        let (slow, state) =
            (self.assisting_path(request, arguments, next), self.field(arguments[0], glowplug_heap::STATE));
        self.masm.branch(W8, Ne, state, 0, slow);
    }

    fn put_element(&mut self, operands: &Operands) {
        let (object, index, elements, exit) =
            (operands.inputs[0], operands.reg(1), operands.temporaries[0], operands.exit);
        let [retry, done] = self.new_labels();
        let grow = self.out_of_line(move |emitter| {
            let has_room =
                emitter.assist_through(Stub::AssistGrowth, [Assist::Grow as u8, 0], &[object, Place::Reg(index)]);
            emitter.masm.branch(W64, Eq, has_room, TRUE, retry);
            emitter.masm.jump(exit);
        });
        self.masm.bind(retry);
        self.load(elements, object, Field::Elements);
        self.masm.branch(W32, AboveEq, index, Mem::at(elements, store_layout::CAPACITY.into()), grow);
        self.store(Mem::indexed(elements, index, 8, 0), operands.inputs[2]);
        let header = self.field(object, 0u32);
        self.masm.branch(W8, Ne, header.plus(cell::KIND.into()), Kind::Array as i32, done);
        let length = header.plus(Object::internal_position(Object::LENGTH_SLOT) as i32);
        self.masm.branch(W32, Below, index, length, done);
        self.masm.lea(W32, elements, Mem::at(index, 1));
        self.masm.store(W32, length, elements);
        self.masm.bind(done);
    }

    fn load_unit(&mut self, operands: &Operands, next: Label) {
        let (dst, text, index, exit, [retry]) =
            (operands.dst(), operands.inputs[0], operands.reg(1), operands.exit, self.new_labels());
        let flatten = self.out_of_line(move |emitter| {
            let is_flat = emitter.assist(Assist::Flatten, &[text]);
            emitter.masm.branch(W64, Eq, is_flat, TRUE, retry);
            emitter.masm.jump(exit);
        });
        let wide = self.out_of_line(move |emitter| {
            emitter.masm.mov(W16, dst, Mem::indexed(dst, index, 2, 0));
            emitter.masm.jump(next);
        });
        self.masm.bind(retry);
        let header = self.field(text, 0u32);
        self.masm.mov(W32, dst, header.plus(field!(JsString.data) as i32));
        self.masm.branch(W32, Eq, dst, 0, flatten);
        self.masm.add(W64, dst, HEAP);
        self.masm.branch_test(W8, Ne, header.plus(cell::FLAGS.into()), i32::from(string::WIDE), wide);
        self.masm.mov(W8, dst, Mem::indexed(dst, index, 1, 0));
    }

    fn refresh_view(&mut self, operands: &Operands, next: Label) {
        let (view, version) = (operands.inputs[0], operands.temporaries[0]);
        let stale = self.assisting_path(Assist::RefreshView, &[view], next);
        let buffer = self.field(view, Object::internal_position(view_slot::BUFFER));
        self.masm.mov(W32, version, buffer);
        self.masm.mov(W64, version, internal(version, buffer_slot::VERSION));
        let cached = self.field(view, Object::internal_position(view_slot::VERSION));
        self.masm.branch(W64, Ne, version, cached, stale);
    }

    fn access_typed(&mut self, kind: Kind, displacement: i32, operands: &Operands) {
        let element = indexed(operands.reg(0), operands.inputs[1], kind.element_shift(), displacement);
        let width = [W8, W16, W32, W64][kind.element_shift() as usize];
        match (kind, operands.inputs.get(3)) {
            (Kind::Float32Array, Some(number)) => self.masm.store_f32(element, number.float()),
            (Kind::Float64Array, Some(number)) => self.masm.store_f64(element, number.float()),
            (_, Some(number)) => self.masm.store(width, element, number.src()),
            (Kind::Float32Array, None) => self.masm.load_f32(operands.float_dst(), element),
            (Kind::Float64Array, None) => self.masm.load_f64(operands.float_dst(), element),
            (Kind::Int8Array | Kind::Int16Array, None) => self.masm.load_signed(width, operands.dst(), element),
            (_, None) => self.masm.mov(width, operands.dst(), element),
        }
    }

    /// The element's bytes go through a register, where they can be reversed.
    fn access_bytes(&mut self, kind: Kind, is_reversed: bool, operands: &Operands) {
        let (element, bits) = (indexed(operands.reg(0), operands.inputs[1], 0, 0), operands.temporaries[0]);
        let width = [W8, W16, W32, W64][kind.element_shift() as usize];
        let reorder = |masm: &mut Masm| match width {
            W32 | W64 if is_reversed => masm.reverse_bytes(width, bits),
            W16 if is_reversed => {
                masm.reverse_bytes(W32, bits);
                masm.shr(W32, bits, 16);
            }
            _ => {}
        };
        if let Some(&number) = operands.inputs.get(3) {
            match kind {
                Kind::Float32Array => {
                    self.masm.move_f64(F0, number.float());
                    self.masm.f64_to_single_bits(bits, F0);
                }
                Kind::Float64Array => self.masm.f64_to_bits(bits, number.float()),
                _ => self.masm.mov(W64, bits, number.reg()),
            }
            reorder(&mut self.masm);
            return self.masm.store(width, element, bits);
        }
        self.masm.mov(width, bits, element);
        reorder(&mut self.masm);
        match kind {
            Kind::Float32Array => self.masm.single_bits_to_f64(operands.float_dst(), bits),
            Kind::Float64Array => self.masm.bits_to_f64(operands.float_dst(), bits),
            Kind::Int8Array | Kind::Int16Array => {
                let unused = 32 - (8 << kind.element_shift());
                self.masm.shl(W32, bits, unused);
                self.masm.sar(W32, bits, unused);
                self.masm.mov(W32, operands.dst(), bits);
            }
            _ => self.masm.mov(W64, operands.dst(), bits),
        }
    }

    fn inherits(&mut self, operands: &Operands, next: Label) {
        let (dst, prototype, last, [step, no]) =
            (operands.dst(), operands.reg(1), operands.temporaries[0], self.new_labels());
        let yes = self.out_of_line(move |emitter| {
            emitter.masm.mov(W64, dst, TRUE);
            emitter.masm.jump(next);
        });
        self.masm.branch_high_half(Ne, operands.reg(0), tag::OBJECT, no);
        self.masm.mov(W32, dst, operands.reg(0));
        self.masm.bind(step);
        self.masm.mov(W32, last, dst);
        self.masm.mov(W32, dst, at(dst, field!(Object.shape)));
        self.masm.mov(W32, dst, at(dst, field!(Shape.prototype)));
        self.masm.branch(W32, Eq, dst, prototype, yes);
        self.masm.branch(W32, Ne, dst, 0, step);
        // A proxy's shape has no prototype, so a proxy can only be the last.
        self.masm.branch_kind(Eq, last, Kind::Proxy, operands.exit);
        self.masm.bind(no);
        self.masm.mov(W64, dst, FALSE);
    }

    /// `next` is bound just after it.
    pub(super) fn memory_operation(&mut self, op: Op, operands: &Operands, next: Label) {
        let inputs = &operands.inputs[..];
        match op {
            Op::Address(0) => self.masm.mov(W64, operands.dst(), HEAP),
            Op::Address(from_base) => {
                self.masm.mov_imm64(operands.dst(), from_base);
                self.masm.add(W64, operands.dst(), HEAP);
            }
            Op::Argument(slot) | Op::LoadFrame(slot) => self.masm.mov(W64, operands.dst(), slot_at(slot.into())),
            Op::StoreFrame(slot) => self.store(slot_at(slot.into()), inputs[0]),
            Op::Load(field) => self.load(operands.dst(), inputs[0], field),
            Op::Store(field) => {
                let (width, displacement) = layout_of(field);
                let address = self.field(inputs[0], displacement);
                if width == W64 {
                    self.store(address, inputs[1])
                } else {
                    self.masm.store(width, address, inputs[1].src())
                }
            }
            Op::Transition { to, .. } => {
                let shape = self.field(inputs[0], field!(Object.shape));
                self.masm.store_listed(shape, to);
            }
            Op::Barrier => self.barrier(Assist::Barrier, inputs, next),
            Op::ElementBarrier => {
                // A large array stays old however often it is written, so numbers must not reach the barrier.
                if !matches!(inputs[2], Place::Constant(_)) {
                    self.branch_tag(BelowEq, inputs[2], tag::INT, next);
                }
                self.barrier(Assist::ElementBarrier, &inputs[..2], next);
            }
            Op::LoadItem => {
                self.masm.lea(W32, operands.dst(), Mem::indexed(operands.reg(0), operands.reg(1), 8, item(0) as i32));
                self.masm.mov(W64, operands.dst(), at(operands.dst(), 0u32));
            }
            Op::LoadElement => self.masm.mov(W64, operands.dst(), indexed(operands.reg(0), inputs[1], 3, 0)),
            Op::Choose => {
                for (position, &value) in (0..).zip(&inputs[1..]) {
                    self.copy(value, Place::Reg(operands.dst()));
                    self.masm.branch(W32, Eq, operands.reg(0), position, next);
                }
            }
            Op::StoreElement => self.store(indexed(operands.reg(0), inputs[1], 3, 0), inputs[2]),
            Op::PutElement => self.put_element(operands),
            Op::RefreshView => self.refresh_view(operands, next),
            Op::LoadTyped(kind, displacement)
            | Op::LoadShared(kind, displacement)
            | Op::StoreTyped(kind, displacement) => self.access_typed(kind, displacement, operands),
            Op::LoadBytes(kind, is_reversed) | Op::StoreBytes(kind, is_reversed) => {
                self.access_bytes(kind, is_reversed, operands)
            }
            Op::LoadUnit => self.load_unit(operands, next),
            Op::Character => {
                self.masm.mov(W32, operands.dst(), operands.reg(0));
                self.masm.mul(W32, operands.dst(), prefix::CHARACTER_SIZE as i32);
                self.masm.add(W32, operands.dst(), prefix::CHARACTERS as i32);
                self.masm.set_high_half(operands.dst(), tag::STRING);
            }
            Op::Inherits => self.inherits(operands, next),
            Op::FindEntry => {
                let scratch = [operands.temporaries[0], operands.temporaries[1]];
                self.masm.find_entry(operands.dst(), operands.reg(0), operands.reg(1), scratch);
            }
            Op::BuiltinTag => {
                let (kind, address) = (operands.temporaries[0], self.field(inputs[0], cell::KIND));
                self.masm.mov(W8, kind, address);
                self.masm.mov(
                    W32,
                    operands.dst(),
                    Mem::indexed(CODE, kind, 4, self.stubs.offset(Stub::BuiltinTags).0 as i32),
                );
                self.masm.set_high_half(operands.dst(), tag::STRING);
            }
            Op::ObjectOr => {
                self.masm.mov(W64, operands.dst(), operands.reg(0));
                self.masm.branch_high_half(Eq, operands.reg(0), tag::OBJECT, next);
                self.masm.mov(W64, operands.dst(), operands.reg(1));
            }
            Op::Count(address) => {
                let counter = self.masm.listed_mem(HEAP, address);
                self.masm.add_to_memory(W64, counter, 1);
            }
            _ => unreachable!("the passes leave no {op:?} in a block"),
        }
    }
}
