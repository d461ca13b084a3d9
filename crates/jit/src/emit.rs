//! Short sequences that know about values and cells, for stubs and compilers alike.

use crate::convention::*;
use glowplug_asm::Cond::{Above, AboveEq, Below, Eq, Ne};
use glowplug_asm::Width::{W8, W16, W32, W64};
use glowplug_asm::{ARG, Cond, EQUAL, F0, F2, FReg, LESS, Label, Masm, Mem, Reg, T0, T1, T3, UNORDERED};
use glowplug_bytecode::Suspension;
use glowplug_heap::{Run, class_of, class_size};
use glowplug_vm::for_compilers::{
    Cell, Code, CoroutineState, JsString, Kind, Object, Protector, Service, Shape, Table, TableStore, buffer_slot,
    field, function_field, prefix, store_layout, string, table, tag, view_slot, vm_field,
};

/// What `find_entry` gives in place of an entry's offset, which is above both.
pub(crate) const NO_ENTRY: i32 = 0;
pub(crate) const UNSURE_OF_ENTRY: i32 = 1;

pub(crate) trait Emit {
    fn masm(&mut self) -> &mut Masm;

    /// Jumps if the value in memory has a tag for which `cond` holds.
    #[inline]
    fn branch_tag(&mut self, cond: Cond, value: Mem, wanted: u32, label: Label) {
        self.masm().branch(W32, cond, tag_of(value), wanted as i32, label);
    }

    /// `dst` = the tag of the value in `src`.
    #[inline]
    fn tag_to(&mut self, dst: Reg, src: Reg) {
        self.masm().mov(W64, dst, src);
        self.masm().shr(W64, dst, 32);
    }

    /// `dst` = the payload of the value in `src`, which must have the tag. `dst` is not `src`, and on failure it holds the tag.
    #[inline]
    fn unbox(&mut self, dst: Reg, src: Reg, wanted: u32, fail: Label) {
        self.tag_to(dst, src);
        self.masm().branch(W32, Ne, dst, wanted as i32, fail);
        self.masm().mov(W32, dst, src);
    }

    /// `dst` = the payload of the value in memory, which must have the tag.
    #[inline]
    fn load_payload(&mut self, dst: Reg, value: Mem, wanted: u32, fail: Label) {
        self.branch_tag(Ne, value, wanted, fail);
        self.masm().mov(W32, dst, value);
    }

    /// The register's upper half is zero.
    #[inline]
    fn box_int(&mut self, register: Reg) {
        self.masm().or(W64, register, INT_TAG);
    }

    #[inline]
    fn box_cell(&mut self, register: Reg, cell_tag: u32, scratch: Reg) {
        self.masm().mov_imm64(scratch, u64::from(cell_tag) << 32);
        self.masm().or(W64, register, scratch);
    }

    /// Jumps if any of the cell's flags in `mask` is set (`Ne`), or none is (`Eq`).
    #[inline]
    fn branch_flags(&mut self, cond: Cond, cell: Reg, mask: u16, label: Label) {
        // Reading four bytes avoids the slow encoding of a 16-bit immediate.
        match mask.to_le_bytes() {
            [low, 0] => self.masm().branch_test(W8, cond, flags_of(cell), i32::from(low), label),
            [0, high] => self.masm().branch_test(W8, cond, flags_of(cell).plus(1), i32::from(high), label),
            _ => self.masm().branch_test(W32, cond, kind_of(cell), i32::from(mask) << 16, label),
        }
    }

    #[inline]
    fn branch_kind(&mut self, cond: Cond, cell: Reg, kind: Kind, label: Label) {
        self.masm().branch(W8, cond, kind_of(cell), kind as i32, label);
    }

    #[inline]
    fn require_protector(&mut self, protector: Protector, fail: Label) {
        self.masm().branch_test(W8, Ne, in_prefix(prefix::BROKEN_PROTECTORS), protector as i32, fail);
    }

    /// Fails unless no flag of `unusual` is set and the object inherits no elements.
    fn require_plain_holes(&mut self, object: Reg, unusual: u16, scratch: Reg, fail: Label) {
        self.branch_flags(Ne, object, unusual, fail);
        self.masm().mov(W32, scratch, at(object, field!(Object.shape)));
        self.branch_flags(Eq, scratch, Shape::STANDARD_PROTOTYPE, fail);
        self.require_protector(Protector::NoInheritedElements, fail);
    }

    /// Jumps to `found` if a shape on the chain of the object in `cell` has an interesting key's bit. It changes `cell`.
    fn branch_may_have(&mut self, cell: Reg, bit: u16, found: Label) {
        let [next, climb, absent] = std::array::from_fn(|_| self.masm().label());
        self.masm().bind(next);
        self.masm().mov(W32, cell, at(cell, field!(Object.shape)));
        self.branch_flags(Ne, cell, bit, found);
        self.branch_flags(Eq, cell, Shape::STANDARD_PROTOTYPE, climb);
        let masm = self.masm();
        masm.branch_test(W8, Eq, in_prefix(prefix::BROKEN_PROTECTORS), Protector::NoInheritedInterest as i32, absent);
        masm.bind(climb);
        masm.mov(W32, cell, at(cell, field!(Shape.prototype)));
        masm.branch(W32, Ne, cell, 0, next);
        masm.bind(absent);
    }

    /// `dst` = the offset of a new cell, which must be filled in before anything else can fail.
    #[inline]
    fn allocate(&mut self, dst: Reg, size: u32, scratch: Reg, fail: Label) {
        let (class, masm) = (class_of(size), self.masm());
        let run = in_vm(vm_field::RUNS + class * size_of::<Run>());
        masm.mov(W32, dst, run);
        masm.lea(W32, scratch, Mem::at(dst, class_size(class) as i32));
        masm.branch(W32, Above, scratch, run.plus(Run::LIMIT), fail);
        masm.store(W32, run, scratch);
    }

    /// Writes a header whose first field is a constant that is not an offset.
    #[inline]
    fn write_header(&mut self, cell: Reg, first: u32, kind: Kind, flags: u16, scratch: Reg) {
        self.masm().mov_imm64(scratch, glowplug_vm::for_compilers::cell::header(first, kind, flags));
        self.masm().store(W64, at(cell, 0u32), scratch);
    }

    /// `dst` = the offset of a new store of elements, which the caller fills.
    fn allocate_elements(&mut self, dst: Reg, capacity: u32, scratch: Reg, fail: Label) {
        self.allocate(dst, store_layout::size(capacity) as u32, scratch, fail);
        for (position, word) in start_of_store(capacity) {
            self.masm().mov_imm64(scratch, word);
            self.masm().store(W64, at(dst, position), scratch);
        }
    }

    /// `dst` = the offset of the key's entry in a `Map` or `Set`. `dst` is not `key`.
    fn find_entry(&mut self, dst: Reg, collection: Reg, key: Reg, [hash, store]: [Reg; 2]) {
        let masm = self.masm();
        let [text, hashed, own_hash, next, absent, unsure, done] = std::array::from_fn(|_| masm.label());
        masm.mov(W32, store, collection);
        masm.mov(W32, store, internal(store, Object::TABLE_SLOT));
        masm.mov(W32, store, at(store, field!(Table.store)));
        masm.branch(W32, Eq, store, 0, absent);
        masm.branch(W64, Ne, at(store, field!(TableStore.seed)), 0, unsure);
        masm.tag_to(dst, key);
        masm.branch(W32, Eq, dst, tag::STRING as i32, text);
        masm.branch(W32, Below, dst, tag::INT as i32, unsure);
        masm.branch(W32, Eq, dst, tag::BIGINT as i32, unsure);
        masm.xor(W64, dst, key);
        masm.mov_imm64(hash, table::HASH_MULTIPLIER);
        masm.mul(W64, hash, dst);
        masm.shr(W64, hash, 32);
        masm.jump(hashed);
        masm.bind(absent);
        masm.mov(W32, dst, NO_ENTRY);
        masm.jump(done);
        masm.bind(text);
        masm.mov(W32, dst, key);
        masm.branch_flags(Eq, dst, string::FORWARDED, own_hash);
        masm.mov(W32, dst, at(dst, field!(JsString.hash_or_atom)));
        masm.bind(own_hash);
        masm.mov(W32, hash, at(dst, field!(JsString.hash_or_atom)));
        masm.branch(W32, Eq, hash, 0, unsure);
        masm.bind(hashed);
        masm.mov(W32, dst, at(store, field!(TableStore.capacity)));
        masm.sub(W32, dst, 1);
        masm.and(W32, dst, hash);
        masm.lea(W32, dst, Mem::indexed(store, dst, 4, TableStore::SIZE as i32 - table::ENTRY_NEXT as i32));
        masm.bind(next);
        masm.mov(W32, dst, at(dst, table::ENTRY_NEXT));
        masm.branch(W32, Eq, dst, NO_ENTRY, done);
        masm.add(W32, dst, store);
        masm.branch(W64, Eq, key, at(dst, 0u32), done);
        masm.branch(W32, Ne, hash, at(dst, table::ENTRY_HASH), next);
        masm.bind(unsure);
        masm.mov(W32, dst, UNSURE_OF_ENTRY);
        masm.bind(done);
    }

    /// The address of a dense element, which may be a hole. `elements` gets the address of element zero.
    #[inline]
    fn element(&mut self, elements: Reg, object: Reg, index: Reg, fail: Label) -> Mem {
        let masm = self.masm();
        masm.mov(W32, elements, at(object, field!(Object.elements)));
        masm.add(W64, elements, HEAP);
        masm.branch(W32, AboveEq, index, Mem::at(elements, store_layout::CAPACITY.into()), fail);
        Mem::indexed(elements, index, 8, 0)
    }

    /// The address of an element of a typed array of this kind. `index` is sign-extended, and `data` is not `view`.
    fn typed_element(&mut self, data: Reg, view: Reg, index: Reg, kind: Kind, fail: Label) -> Mem {
        self.require_current_view(view, data, fail);
        let masm = self.masm();
        masm.branch(W64, AboveEq, index, internal(view, view_slot::LENGTH), fail);
        masm.mov(W64, data, internal(view, view_slot::DATA));
        masm.add(W64, data, HEAP);
        Mem::indexed(data, index, 1 << kind.element_shift(), 0)
    }

    fn require_current_view(&mut self, view: Reg, scratch: Reg, fail: Label) {
        self.masm().mov(W32, scratch, internal(view, view_slot::BUFFER));
        self.masm().mov(W64, scratch, internal(scratch, buffer_slot::VERSION));
        self.masm().branch(W64, Ne, scratch, internal(view, view_slot::VERSION), fail);
    }

    /// `dst` = the value of an element of a kind for which `has_typed_path` is true. It changes `F0`.
    fn load_typed(&mut self, dst: Reg, element: Mem, kind: Kind) {
        let masm = self.masm();
        match kind {
            Kind::Int8Array => masm.load_signed(W8, dst, element),
            Kind::Int16Array => masm.load_signed(W16, dst, element),
            Kind::Uint16Array => masm.mov(W16, dst, element),
            Kind::Int32Array => masm.mov(W32, dst, element),
            Kind::Uint32Array => {
                masm.mov(W32, dst, element);
                return self.box_uint32(dst);
            }
            Kind::Float32Array | Kind::Float64Array => {
                if kind == Kind::Float32Array {
                    masm.load_f32(F0, element)
                } else {
                    masm.load_f64(F0, element)
                }
                let done = masm.label();
                masm.f64_to_bits(dst, F0);
                masm.branch_f64(!UNORDERED & 15, F0, F0, done);
                masm.mov_imm64(dst, f64::NAN.to_bits());
                return masm.bind(done);
            }
            _ => masm.mov(W8, dst, element),
        }
        self.box_int(dst);
    }

    /// The register's upper half is zero. It changes `F0`.
    fn box_uint32(&mut self, register: Reg) {
        let masm = self.masm();
        let [large, done] = [masm.label(), masm.label()];
        masm.branch(W32, Cond::Lt, register, 0, large);
        masm.or(W64, register, INT_TAG);
        masm.jump(done);
        masm.bind(large);
        masm.int64_to_f64(F0, register);
        masm.f64_to_bits(register, F0);
        masm.bind(done);
    }

    /// Stores a number in an element of such a kind. It changes `F0`.
    fn store_typed(&mut self, element: Mem, value: Reg, kind: Kind, scratch: Reg, fail: Label) {
        match kind {
            Kind::Float32Array | Kind::Float64Array => {
                self.number_to_f64(F0, value, scratch, fail);
                if kind == Kind::Float32Array {
                    self.masm().store_f32(element, F0)
                } else {
                    self.masm().store_f64(element, F0)
                }
            }
            Kind::Uint8ClampedArray => {
                self.unbox(scratch, value, tag::INT, fail);
                self.masm().move_if(W32, Cond::Gt, scratch, 255, scratch, 255);
                self.masm().move_if(W32, Cond::Lt, scratch, 0, scratch, 0);
                self.masm().store(W8, element, scratch);
            }
            _ => {
                self.number_to_int32(scratch, value, fail);
                self.masm().store([W8, W16, W32][kind.element_shift() as usize], element, scratch);
            }
        }
    }

    fn number_to_f64(&mut self, dst: FReg, value: Reg, scratch: Reg, fail: Label) {
        let done = self.masm().label();
        self.masm().bits_to_f64(dst, value);
        self.masm().branch(W64, Cond::Below, value, INT_TAG, done);
        self.unbox(scratch, value, tag::INT, fail);
        self.masm().int32_to_f64(dst, scratch);
        self.masm().bind(done);
    }

    /// ToInt32 of a number, into the low half of `dst`, which is not `value`. It changes `F0`.
    fn number_to_int32(&mut self, dst: Reg, value: Reg, fail: Label) {
        let [int, done] = [self.masm().label(), self.masm().label()];
        self.masm().branch(W64, AboveEq, value, INT_TAG, int);
        self.masm().bits_to_f64(F0, value);
        self.masm().truncate_f64_to_int64(dst, F0, fail);
        self.masm().jump(done);
        self.masm().bind(int);
        self.unbox(dst, value, tag::INT, fail);
        self.masm().bind(done);
    }

    /// `dst` = the value of a double, as an int32 where it is one.
    fn box_number(&mut self, dst: Reg, number: FReg) {
        let masm = self.masm();
        let [inexact, done] = [masm.label(), masm.label()];
        masm.f64_to_int32_exact(dst, number, inexact);
        masm.or(W64, dst, INT_TAG);
        masm.jump(done);
        masm.bind(inexact);
        masm.f64_to_bits(dst, number);
        masm.bind(done);
    }

    /// `dst` = a code unit of a string that is not a rope. `dst` is neither of the others.
    fn load_unit(&mut self, dst: Reg, text: Reg, index: Reg, fail: Label) {
        let [wide, done] = [self.masm().label(), self.masm().label()];
        self.masm().branch(W32, AboveEq, index, at(text, field!(JsString.length)), fail);
        self.masm().mov(W32, dst, at(text, field!(JsString.data)));
        self.masm().branch(W32, Eq, dst, 0, fail);
        self.masm().add(W64, dst, HEAP);
        self.branch_flags(Ne, text, string::WIDE, wide);
        let masm = self.masm();
        masm.mov(W8, dst, Mem::indexed(dst, index, 1, 0));
        masm.jump(done);
        masm.bind(wide);
        masm.mov(W16, dst, Mem::indexed(dst, index, 2, 0));
        masm.bind(done);
    }

    /// Turns a code unit below 256 into the value of its string.
    fn box_character(&mut self, unit: Reg, scratch: Reg, fail: Label) {
        let masm = self.masm();
        masm.branch(W32, Above, unit, 255, fail);
        masm.mul(W32, unit, prefix::CHARACTER_SIZE as i32);
        masm.mov_imm64(scratch, u64::from(tag::STRING) << 32 | u64::from(prefix::CHARACTERS));
        masm.add(W64, unit, scratch);
    }

    /// The first two arguments of a service that takes the frame. It keeps `T1` and `T2`, which are the next two.
    fn pass_frame(&mut self) {
        self.masm().mov(W64, ARG[0], VM);
        self.masm().lea(W64, ARG[1], slot_at(0));
    }

    /// Has the service return to the caller.
    fn leave_for(&mut self, target: Service) {
        self.pass_frame();
        self.masm().jump_mem(service(target));
    }

    /// Given the callee in `T0`, loads its `Code` into `T1`, and gives the register with the address to call.
    #[inline]
    fn load_entry(&mut self) -> Reg {
        let masm = self.masm();
        masm.mov(W32, T1, at(T0, function_field::CODE));
        masm.mov(W32, T3, at(T1, field!(Code.entry)));
        masm.add(W64, T3, CODE);
        T3
    }
}

impl Emit for Masm {
    #[inline(always)]
    fn masm(&mut self) -> &mut Masm {
        self
    }
}

/// The words of a new store that come before its elements, each with its position.
pub(crate) fn start_of_store(capacity: u32) -> [(u32, u64); 2] {
    let bounds = store_layout::bounds(capacity, store_layout::START).bits();
    [(0, store_layout::header(capacity)), (store_layout::from_start(store_layout::BOUNDS), bounds)]
}

/// Whether compiled code reads and writes the elements of such typed arrays itself.
pub(crate) fn has_typed_path(kind: Kind) -> bool {
    (Kind::Int8Array..=Kind::Float64Array).contains(&kind)
}

/// The state in which a generator is left, where compiled code suspends it by itself.
pub(crate) fn state_after(reason: Suspension) -> Option<CoroutineState> {
    match reason {
        Suspension::Yield => Some(CoroutineState::AtYield),
        Suspension::YieldResult => Some(CoroutineState::AtYieldResult),
        Suspension::Start | Suspension::Await => None,
    }
}

/// `Math.round`: the ceiling, less one if that is more than half away. `dst` is not `src`, and neither is `F2`, which it
/// changes.
pub(crate) fn round_half_up(masm: &mut Masm, dst: FReg, src: FReg) {
    let done = masm.label();
    masm.ceil_f64(dst, src);
    masm.load_imm_f64(F2, (-0.5f64).to_bits());
    masm.add_f64(F2, dst);
    masm.branch_f64(LESS | EQUAL | UNORDERED, F2, src, done);
    masm.load_imm_f64(F2, 1f64.to_bits());
    masm.sub_f64(dst, F2);
    masm.bind(done);
}
