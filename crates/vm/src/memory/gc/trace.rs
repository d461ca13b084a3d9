//! What each kind of cell refers to, and how large it is.

use crate::code::{Bytecode, Code, ScopeInfo, Script};
use crate::execution::Scope;
use crate::execution::coroutine::SavedRegisters;
use crate::execution::ic::{Entry, Feedback, MoreEntries, Site};
use crate::memory::cell::HEADER_SIZE;
use crate::memory::table::ENTRY_VALUE;
use crate::memory::{Cell, Holds, Kind, Table, TableStore};
use crate::object::{
    Accessor, Described, Function, OBJECT_SIZE, Object, PrototypeInfo, Shape, Validity, function_field,
};
use crate::pattern::Pattern;
use crate::realm::module::Module;
use crate::realm::promise::Job;
use crate::realm::{Realm, Roots};
use crate::tiers::MachineCode;
use crate::value::string::{CHARACTERS, FORWARDED, INDIRECT, INDIRECT_SIZE, LEFT, RIGHT, WIDE};
use crate::value::{JsString, Symbol};
use crate::{Vm, field};

/// Is told the address of each field that may refer to a cell.
pub(in crate::memory) trait Tracer {
    fn vm(&self) -> &Vm;
    /// Offsets that are too low to be a mortal cell's are left alone, so small numbers can share such a field.
    fn reference(&mut self, at: u32);
    fn value(&mut self, at: u32);
    /// A value that may be stale.
    fn possible_value(&mut self, at: u32);
    /// An object's pointer into one of its stores, which is the `Values` cell `store`.
    fn store(&mut self, at: u32, store: u32);
    /// `store`, for the pointer to the elements.
    #[inline(always)]
    fn elements(&mut self, at: u32, elements: u32) {
        self.store(at, Object::store_at(&self.vm().heap.region, elements));
    }
    /// True if the tracer will see to the weak fields of this cell itself. Otherwise they count as strong.
    fn takes_weak(&mut self, cell: u32, kind: Kind) -> bool;
    /// The cell holds this many bytes of a buffer.
    fn buffer_bytes(&mut self, _count: u32) {}
}

#[inline(always)]
fn fields<C: Cell>(tracer: &mut impl Tracer, cell: u32) {
    C::fields(
        #[inline(always)]
        |position, holds| match holds {
            Holds::Data => {}
            Holds::Reference => tracer.reference(cell + position),
            Holds::Value => tracer.value(cell + position),
        },
    );
}

#[inline(always)]
pub(in crate::memory) fn values(tracer: &mut impl Tracer, first: u32, count: u32) {
    (0..count).for_each(|index| tracer.value(first + 8 * index));
}

fn entry(tracer: &mut impl Tracer, at: u32) {
    Entry::REFERENCES.into_iter().for_each(|field| tracer.reference(at + field as u32));
}

/// Calls a macro with the kinds that are nothing but their fixed fields.
macro_rules! with_records {
    ($then:ident) => {
        $then!(
            Symbol,
            PrototypeInfo,
            Accessor,
            Described,
            Table,
            Script,
            ScopeInfo,
            Code,
            Job,
            Pattern,
            Module,
            Realm,
            Roots
        )
    };
}

#[inline(always)]
pub(in crate::memory) fn trace(tracer: &mut impl Tracer, cell: u32) {
    let vm = tracer.vm();
    let (first, kind, flags) = (vm.heap.region.read::<u32>(cell), Object(cell).kind(vm), Object(cell).flags(vm));
    if kind.is_object() {
        return trace_object(tracer, Object(cell), kind);
    }
    macro_rules! trace_kind {
        ($($record:ident),*) => {
            match kind {
                $(Kind::$record => {
                    if kind == Kind::Table && flags & (Table::WEAK_KEYS | Table::WEAK_VALUES) != 0 {
                        tracer.takes_weak(cell, kind);
                    }
                    fields::<$record>(tracer, cell);
                })*
                Kind::String => {
                    if flags & FORWARDED != 0 {
                        tracer.reference(cell + field!(JsString.hash_or_atom));
                    }
                    if flags & INDIRECT != 0 {
                        [LEFT, RIGHT].into_iter().for_each(|part| tracer.reference(cell + u32::from(part)));
                    }
                }
                Kind::Values => values(tracer, cell + HEADER_SIZE, first),
                Kind::Scope => {
                    tracer.reference(cell);
                    values(tracer, cell + HEADER_SIZE, Scope::size_from_flags(flags));
                }
                Kind::Bytes | Kind::BigInt => {}
                Kind::BufferBytes => tracer.buffer_bytes(first),
                _ => trace_rare(tracer, cell, kind, first),
            }
        };
    }
    with_records!(trace_kind)
}

fn trace_rare(tracer: &mut impl Tracer, cell: u32, kind: Kind, first: u32) {
    match kind {
        Kind::Shape => {
            fields::<Shape>(tracer, cell);
            if Shape(cell).transition_table(tracer.vm()).is_some() || !tracer.takes_weak(cell, kind) {
                tracer.reference(cell + field!(Shape.transitions));
            }
        }
        Kind::Validity if tracer.takes_weak(cell, kind) => {}
        Kind::Validity => {
            tracer.reference(cell + field!(Validity.first_dependent));
            tracer.reference(cell + field!(Validity.next_sibling));
        }
        Kind::TableStore => {
            fields::<TableStore>(tracer, cell);
            let (store, vm) = (TableStore(cell), tracer.vm());
            let (used, entries) = (store.used(vm), store.entry(&vm.heap.region, 0));
            if !(store.has(vm, Table::WEAK_KEYS | Table::WEAK_VALUES) && tracer.takes_weak(cell, kind)) {
                for entry in (0..used).map(|index| entries + index * crate::memory::table::ENTRY_SIZE) {
                    tracer.value(entry);
                    tracer.value(entry + ENTRY_VALUE);
                }
            }
        }
        Kind::Bytecode => fields::<Bytecode>(tracer, cell),
        Kind::Feedback | Kind::MoreEntries if tracer.takes_weak(cell, kind) => {}
        Kind::Feedback => {
            for site in (0..first).map(|index| cell + Feedback::SIZE + index * Site::SIZE) {
                entry(tracer, site);
                [Site::MORE, Site::KEY].into_iter().for_each(|field| tracer.reference(site + field));
            }
        }
        Kind::MoreEntries => (0..first).for_each(|index| entry(tracer, cell + MoreEntries::position_of(index))),
        Kind::MachineCode => {
            fields::<MachineCode>(tracer, cell);
            let count = MachineCode(cell).reference_count(tracer.vm());
            (0..count).for_each(|index| tracer.reference(cell + MachineCode::SIZE + 4 * index));
        }
        Kind::SavedRegisters => {
            let saved = SavedRegisters(cell);
            (0..saved.live(tracer.vm())).for_each(|index| tracer.possible_value(saved.address(index)));
        }
        _ => unreachable!("{kind:?} has no row in the tracer"),
    }
}

/// The end of the slots that hold something, in words from the object's start.
#[inline(always)]
pub(in crate::memory) fn used_words(vm: &Vm, shape: Shape) -> u32 {
    u32::from(shape.inline_start(vm)) + shape.count(vm).min(shape.inline_capacity(vm).into())
}

#[inline(always)]
fn trace_object(tracer: &mut impl Tracer, object: Object, kind: Kind) {
    let vm = tracer.vm();
    let (end, slots, elements) = (used_words(vm, object.shape(vm)), object.slots(vm), object.elements(vm));
    let mut start = OBJECT_SIZE / 8;
    if elements != 0 {
        tracer.elements(object.0 + field!(Object.elements), elements);
    }
    if let Some(slots) = slots {
        tracer.store(object.0 + field!(Object.slots), slots.0);
    }
    tracer.reference(object.0);
    if kind.has_code() {
        fields::<Function>(tracer, object.0);
        start = function_field::SIZE / 8;
    } else if kind == Kind::WeakRef && tracer.takes_weak(object.0, kind) {
        start += 1;
    } else if kind.is_binary() {
        tracer.value(object.0 + OBJECT_SIZE);
        start += kind.internal_slots();
    }
    values(tracer, object.0 + 8 * start, end - start);
}

pub(in crate::memory) fn size_of_cell(vm: &Vm, cell: u32) -> u32 {
    let (first, kind, flags) = (vm.heap.region.read::<u32>(cell), Object(cell).kind(vm), Object(cell).flags(vm));
    macro_rules! size_of_kind {
        ($($record:ident),*) => {
            match kind {
                $(Kind::$record => $record::SIZE,)*
                Kind::Shape => Shape::SIZE,
                Kind::Validity => Validity::SIZE,
                Kind::Bytes | Kind::BufferBytes => HEADER_SIZE + first,
                Kind::String if flags & INDIRECT != 0 => INDIRECT_SIZE,
                Kind::String => CHARACTERS + (first << (flags & WIDE)),
                Kind::BigInt | Kind::Values => HEADER_SIZE + 8 * first,
                Kind::Scope => HEADER_SIZE + 8 * Scope::size_from_flags(flags),
                Kind::TableStore => TableStore::size(first),
                Kind::Bytecode => Bytecode::SIZE + first,
                Kind::Feedback => Feedback::SIZE + Site::SIZE * first,
                Kind::MoreEntries => MoreEntries::FULL_SIZE,
                Kind::SavedRegisters => SavedRegisters::SIZE + 8 * first,
                Kind::MachineCode => {
                    let code = MachineCode(cell);
                    MachineCode::SIZE + 4 * code.reference_count(vm) + 8 * code.entry_count(vm)
                }
                _ => Object(cell).shape(vm).instance_size(vm),
            }
        };
    }
    with_records!(size_of_kind)
}
