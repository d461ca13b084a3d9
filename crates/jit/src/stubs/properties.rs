//! Named properties, by the data of sites and of the megamorphic caches.
//!
//! Between these stubs, `T0` holds the receiver, `T1` the object, `T4` its shape, and `T5` any value to store.

use super::{Generator, Stub};
use crate::convention::*;
use crate::emit::Emit;
use glowplug_asm::Cond::{Below, Eq, Lt, Ne};
use glowplug_asm::Width::{W8, W16, W32, W64};
use glowplug_asm::{Label, Mem, Reg, T0, T1, T2, T3, T4, T5, T6};
use glowplug_bytecode::op;
pub(super) use glowplug_vm::for_compilers::ic::SharedCache as Cache;
use glowplug_vm::for_compilers::{
    Entry, JsString, Kind, MoreEntries, Object, Shape, Site, field, ic, string, tag, vm_field,
};
use std::mem::offset_of;

/// The fields of the entry whose address is in `T3`.
const SHAPE: Mem = Mem::at(T3, offset_of!(Entry, shape) as i32);
pub(super) const INFO: Mem = Mem::at(T3, offset_of!(Entry, info) as i32);
pub(super) const HOLDER: Mem = Mem::at(T3, offset_of!(Entry, holder) as i32);
const VALIDITY: Mem = Mem::at(T3, offset_of!(Entry, validity) as i32);

fn operand(position: usize) -> Mem {
    at(T2, 1 + position as u32)
}

impl Generator<'_> {
    fn load_register_operand(&mut self, dst: Reg, position: usize) {
        self.mov(W16, dst, operand(position));
        self.mov(W64, dst, indexed_slot(dst, 0));
    }

    fn load_object_and_shape(&mut self, fail: Label) {
        self.unbox(T1, T0, tag::OBJECT, fail);
        self.mov(W32, T4, at(T1, field!(Object.shape)));
    }

    /// Given a key's offset in `T3`, leaves there the address of its entry for the shape in `T4`. It changes `T6`.
    pub(super) fn probe(&mut self, cache: Cache, miss: Label) {
        let start = cache as usize * ic::STORE_CACHE_START;
        self.mov(W32, T6, T3);
        self.shl(W32, T3, ic::CACHE_KEY_SHIFT as i32);
        self.xor(W32, T3, T4);
        self.mul(W32, T3, ic::CACHE_HASH_MULTIPLIER as i32);
        self.shr(W32, T3, (u32::BITS - ic::CACHE_BITS) as i32);
        self.and(W32, T3, in_vm(vm_field::CACHE_MASKS + cache as usize * size_of::<u32>()));
        self.mul(W32, T3, Site::SIZE as i32);
        if start != 0 {
            self.add(W32, T3, start as i32);
        }
        self.add(W64, T3, in_vm(vm_field::CACHES));
        self.branch(W32, Ne, T4, SHAPE, miss);
        self.branch(W32, Ne, T6, Mem::at(T3, Site::KEY as i32), miss);
    }

    /// Given a site's offset in `T3`, jumps to `hit` with the address of its entry there. If the site is megamorphic,
    /// it goes on with the key's offset instead.
    fn search_site(&mut self, hit: Label) {
        let (operation, [megamorphic]) = (self.operation, self.labels());
        self.add(W64, T3, HEAP);
        self.branch(W32, Eq, T4, SHAPE, hit);
        self.mov(W32, T6, Mem::at(T3, Site::MORE as i32));
        self.branch(W32, Below, T6, Site::MEGAMORPHIC as i32, operation);
        self.branch(W32, Eq, T6, Site::MEGAMORPHIC as i32, megamorphic);
        for index in 0..tuning::caches::MORE_ENTRIES {
            self.lea(W64, T3, at(T6, MoreEntries::position_of(index)));
            self.branch(W32, Eq, T4, SHAPE, hit);
        }
        self.jump(operation);
        self.bind(megamorphic);
        self.mov(W32, T3, Mem::at(T3, Site::KEY as i32));
    }

    pub(super) fn require_valid_entry(&mut self, fail: Label) {
        self.mov(W32, T6, VALIDITY);
        self.branch(W32, Eq, at(T6, 0u32), 0, fail);
    }

    /// The address of the slot that the entry names, for the object in `T1`. It changes `T4` and `T6`.
    pub(super) fn slot_of_entry(&mut self) -> Mem {
        let [own, inline] = self.labels();
        self.mov(W32, T4, INFO);
        self.mov(W32, T6, T1);
        self.branch_test(W32, Eq, T4, Entry::INHERITED as i32, own);
        self.mov(W32, T6, HOLDER);
        self.bind(own);
        self.branch_test(W32, Eq, T4, Entry::OUTLINE as i32, inline);
        self.mov(W32, T6, at(T6, field!(Object.slots)));
        self.bind(inline);
        self.shr(W32, T4, Entry::POSITION_SHIFT as i32);
        self.add(W64, T6, HEAP);
        Mem::indexed(T6, T4, 8, 0)
    }

    /// Ends a load, given the entry's address in `T3`.
    pub(super) fn load_by_entry(&mut self) {
        let (operation, [indirect, getter]) = (self.operation, self.labels());
        self.mov(W32, T4, INFO);
        self.branch_test(W32, Ne, T4, (1 << Entry::POSITION_SHIFT) - 1, indirect);
        // With no flags below it, the position shifts straight from words to bytes.
        self.shr(W32, T4, (Entry::POSITION_SHIFT - size_of::<glowplug_vm::for_compilers::Value>().ilog2()) as i32);
        self.add(W32, T4, T1);
        self.mov(W64, T0, at(T4, 0u32));
        self.ret();
        self.bind(indirect);
        self.require_valid_entry(operation);
        let slot = self.slot_of_entry();
        self.branch_test(W8, Ne, INFO, Entry::ACCESSOR as i32, getter);
        self.mov(W64, T0, slot);
        self.ret();
        self.bind(getter);
        self.mov(W32, T1, slot);
        self.jump_to(Stub::CallGetter);
    }

    /// Loads from the object in `T1`, with the key's offset in `T3`.
    pub(super) fn load_through_cache(&mut self) {
        let operation = self.operation;
        self.mov(W32, T4, at(T1, field!(Object.shape)));
        self.probe(Cache::Loads, operation);
        self.load_by_entry();
    }

    pub(super) fn get_megamorphic(&mut self) {
        let operation = self.operation;
        self.unbox(T1, T0, tag::OBJECT, operation);
        self.load_through_cache();
    }

    /// Takes the receiver in `T0` and the site in `T3`.
    pub(super) fn load_from_site(&mut self) {
        let (operation, hit, [search, primitive]) = (self.operation, self.stub(Stub::LoadByEntry), self.labels());
        self.load_object_and_shape(primitive);
        self.bind(search);
        self.search_site(hit);
        self.probe(Cache::Loads, operation);
        self.jump(hit);
        self.bind(primitive);
        self.unbox(T1, T0, tag::STRING, operation);
        self.mov(W32, T4, Entry::STRING_SHAPE as i32);
        self.jump(search);
    }

    pub(super) fn load_global(&mut self) {
        let operation = self.operation;
        self.mov(W32, T3, operand(offset_of!(op::LoadGlobal, site)));
        self.mov(W32, T3, at(T3, offset_of!(Entry, holder) as u32));
        self.branch(W32, Eq, T3, 0, operation);
        self.mov(W64, T0, at(T3, item(0)));
        self.branch(W64, Eq, T0, HOLE, operation);
        self.ret();
    }

    pub(super) fn get_named(&mut self) {
        self.load_register_operand(T0, offset_of!(op::GetNamed, object));
        self.mov(W32, T3, operand(offset_of!(op::GetNamed, site)));
        self.jump_to(Stub::LoadFromSite);
    }

    pub(super) fn get_length(&mut self) {
        let (operation, [primitive, other]) = (self.operation, self.labels());
        self.load_register_operand(T0, offset_of!(op::GetLength, object));
        self.unbox(T1, T0, tag::OBJECT, primitive);
        self.branch_kind(Ne, T1, Kind::Array, other);
        self.mov(W32, T0, length_of(T1));
        self.branch(W32, Lt, T0, 0, operation);
        self.return_int();
        self.bind(primitive);
        self.unbox(T1, T0, tag::STRING, operation);
        self.mov(W32, T0, at(T1, field!(JsString.length)));
        self.return_int();
        self.bind(other);
        self.mov(W32, T3, operand(offset_of!(op::GetLength, site)));
        self.jump_to(Stub::LoadFromSite);
    }

    /// Runs the barrier on the object in `T1`, and returns.
    fn finish_store(&mut self) {
        let barrier = self.stub(Stub::Barrier);
        self.mov(W32, T0, T1);
        self.branch(W8, Ne, state_of(T0), 0, barrier);
        self.ret();
    }

    /// Ends a store, given the entry's address in `T3`.
    pub(super) fn store_by_entry(&mut self) {
        const FIRST_SLOTS: u32 = 3;
        let (operation, [write, written, unusual, setter]) = (self.operation, self.labels());
        self.require_valid_entry(operation);
        self.branch_test(W8, Ne, INFO, (Entry::ACCESSOR | Entry::GROWS) as i32, unusual);
        self.bind(write);
        let slot = self.slot_of_entry();
        self.store(W64, slot, T5);
        self.branch_test(W8, Eq, INFO, Entry::ADDS as i32, written);
        self.mov(W32, T4, HOLDER);
        self.store(W32, at(T1, field!(Object.shape)), T4);
        self.bind(written);
        self.finish_store();

        self.bind(unusual);
        self.branch_test(W8, Ne, INFO, Entry::ACCESSOR as i32, setter);
        self.branch(W32, Ne, at(T1, field!(Object.slots)), 0, operation);
        self.allocate(T4, item(FIRST_SLOTS), T6, operation);
        self.write_header(T4, FIRST_SLOTS, Kind::Values, 0, T6);
        (1..FIRST_SLOTS).for_each(|index| self.store(W64, at(T4, item(index)), UNDEFINED));
        self.store(W32, at(T1, field!(Object.slots)), T4);
        self.jump(write);

        self.bind(setter);
        let slot = self.slot_of_entry();
        self.mov(W32, T1, slot);
        self.jump_to(Stub::CallSetter);
    }

    fn store_at_site(&mut self, [object, src, site]: [usize; 3], key_flag: u32) {
        let (operation, hit) = (self.operation, self.stub(Stub::StoreByEntry));
        self.load_register_operand(T0, object);
        self.load_register_operand(T5, src);
        self.mov(W32, T3, operand(site));
        self.load_object_and_shape(operation);
        self.search_site(hit);
        self.add(W32, T3, key_flag as i32);
        self.probe(Cache::Stores, operation);
        self.jump(hit);
    }

    pub(super) fn set_named(&mut self) {
        use op::SetNamed as Op;
        self.store_at_site([offset_of!(Op, object), offset_of!(Op, src), offset_of!(Op, site)], 0);
    }

    pub(super) fn define_named(&mut self) {
        use op::DefineNamed as Op;
        self.store_at_site([offset_of!(Op, object), offset_of!(Op, src), offset_of!(Op, site)], ic::DEFINING);
    }

    pub(super) fn set_megamorphic(&mut self) {
        let operation = self.operation;
        self.load_object_and_shape(operation);
        self.probe(Cache::Stores, operation);
        self.store_by_entry();
    }

    pub(super) fn get_private(&mut self) {
        self.mov(W32, T3, T1);
        self.get_megamorphic();
    }

    /// Its inputs are `this`, the key and the home object.
    pub(super) fn get_super(&mut self) {
        let operation = self.operation;
        self.load_key(T1, operation);
        self.mov(W32, T1, T5);
        self.mov(W32, T1, at(T1, field!(Object.shape)));
        self.mov(W32, T1, at(T1, field!(Shape.prototype)));
        self.branch(W32, Eq, T1, 0, operation);
        self.load_through_cache();
    }

    pub(super) fn set_private(&mut self) {
        let operation = self.operation;
        self.mov(W32, T3, T1);
        self.load_object_and_shape(operation);
        self.probe(Cache::Loads, operation);
        let slot = self.slot_of_entry();
        self.store(W64, slot, T5);
        self.finish_store();
    }

    pub(super) fn define_private(&mut self) {
        self.mov(W32, T3, T1);
        self.jump_to(Stub::SetMegamorphic);
    }

    /// `T3` = the offset of the atom or symbol for the value in `key`. An atom that spells an index is in no cache.
    pub(super) fn load_key(&mut self, key: Reg, fail: Label) {
        let [done] = self.labels();
        self.mov(W32, T3, key);
        self.tag_to(T6, key);
        self.branch(W32, Eq, T6, tag::SYMBOL as i32, done);
        self.branch(W32, Ne, T6, tag::STRING as i32, fail);
        self.branch_flags(Ne, T3, string::ATOM, done);
        self.branch_flags(Eq, T3, string::FORWARDED, fail);
        self.mov(W32, T3, at(T3, field!(JsString.hash_or_atom)));
        self.bind(done);
    }
}
