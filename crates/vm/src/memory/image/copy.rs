//! Copying the cells to their places in an image, and rewriting their references.

use super::slices::{Stretch, stretches};
use super::survey::Survey;
use crate::code::{Bytecode, Code};
use crate::execution::coroutine::SavedRegisters;
use crate::memory::cell::header;
use crate::memory::gc::trace::{Tracer, size_of_cell, trace, used_words};
use crate::memory::{Cell, Kind, Table, TableStore, prefix};
use crate::object::{Object, Shape};
use crate::pattern::Pattern;
use crate::realm::Roots;
use crate::value::string::{ATOM, Atoms, CHARACTERS, FORWARDED, INDIRECT, LEFT};
use crate::value::{JsString, Value};
use crate::{Vm, field};
use glowplug_bytecode::Role;
use glowplug_heap::ImageWriter;
use rustc_hash::FxHashMap;
use std::io;

struct Copier<'a> {
    vm: &'a Vm,
    writer: ImageWriter,
    /// From an address in the cell that is being rewritten to the same in its copy.
    shift: u32,
    /// See [`Survey::fixed_end`].
    fixed_end: u32,
    atoms: Vec<(JsString, u32)>,
    table_stores: Vec<TableStore>,
    /// For each slice of a string that is left behind: the flat string in the image that has its units, and where.
    new_owners: FxHashMap<JsString, (u32, u32)>,
}

impl Tracer for Copier<'_> {
    fn vm(&self) -> &Vm {
        self.vm
    }

    fn reference(&mut self, at: u32) {
        // What `rewrite` has cleared in the copy stays behind.
        let cell = self.writer.copy.region.read(at.wrapping_add(self.shift));
        self.inner(at, cell);
    }

    fn value(&mut self, at: u32) {
        if self.vm.read_value(at).is_heap() {
            self.reference(at);
        }
    }

    fn possible_value(&mut self, at: u32) {
        if super::is_stale(self.vm, at) { self.put(at, Value::UNDEFINED.bits()) } else { self.value(at) }
    }

    fn store(&mut self, at: u32, store: u32) {
        self.inner(at, store);
    }

    fn takes_weak(&mut self, _: u32, _: Kind) -> bool {
        false
    }
}

/// An image of what the survey found, in the order of `layout`, with no machine code.
pub(super) fn copy(vm: &Vm, survey: &Survey, layout: &[u32]) -> io::Result<ImageWriter> {
    let writer = ImageWriter::new(&vm.heap, survey.fixed_end)?;
    let atoms: Vec<JsString> = match survey.fixed_end {
        prefix::END => prefix::atoms().chain(prefix::descriptions()).collect(),
        _ => Atoms::all(vm).filter(|atom| atom.0 < survey.fixed_end).collect(),
    };
    let atoms = atoms.into_iter().map(|atom| (atom, atom.0)).collect();
    let mut copier = Copier {
        vm,
        writer,
        shift: 0,
        fixed_end: survey.fixed_end,
        atoms,
        table_stores: Vec::new(),
        new_owners: FxHashMap::default(),
    };
    copier.place(layout, &stretches(vm, survey))?;
    layout.iter().for_each(|&cell| copier.rewrite(cell));
    for &cell in &survey.changed {
        copier.writer.keep(cell);
        copier.rewrite(cell);
    }
    copier.rehash_tables();

    let (table, mut writer) = (Atoms::freeze(vm, &copier.atoms), copier.writer);
    let frozen = writer.append(&[&header(table.len() as u32, Kind::Bytes, 0).to_ne_bytes()[..], &table].concat())?;
    let roots = writer.forwarded(vm.roots.0);
    writer.copy.region.write(roots + field!(Roots.frozen_atoms), frozen);
    Ok(writer)
}

impl Copier<'_> {
    fn place(&mut self, layout: &[u32], stretches: &[Stretch]) -> io::Result<()> {
        let (vm, (single, shared)): (_, (Vec<_>, Vec<_>)) =
            (self.vm, stretches.iter().partition(|stretch| stretch.slices.len() == 1));
        let single: FxHashMap<u32, &Stretch> =
            single.into_iter().map(|stretch| (stretch.slices[0].0, stretch)).collect();
        for &cell in layout {
            match (Object(cell).kind(vm) == Kind::String).then(|| single.get(&cell)).flatten() {
                Some(stretch) => {
                    let flat = self.writer.place(cell, &stretch.as_cell(vm))?;
                    self.adopt(stretch, flat);
                }
                None => _ = self.writer.place(cell, vm.heap.region.slice(cell, size_of_cell(vm, cell)))?,
            }
        }
        for stretch in shared {
            let flat = self.writer.append(&stretch.as_cell(vm))?;
            self.adopt(stretch, flat);
        }
        Ok(())
    }

    fn adopt(&mut self, stretch: &Stretch, flat: u32) {
        self.writer.copy.region.write(flat + field!(JsString.data), flat + CHARACTERS);
        let place = |slice: JsString| (flat, flat + CHARACTERS + (slice.data(self.vm) - stretch.bytes.start));
        self.new_owners.extend(stretch.slices.iter().map(|&slice| (slice, place(slice))));
    }

    fn put<T: glowplug_heap::Plain>(&mut self, at: u32, value: T) {
        self.writer.copy.region.write(at.wrapping_add(self.shift), value);
    }

    /// Rewrites an offset that points into `cell`.
    fn inner(&mut self, at: u32, cell: u32) {
        let within = self.writer.copy.region.read::<u32>(at.wrapping_add(self.shift)) - cell;
        self.put(at, self.writer.forwarded(cell) + within);
    }

    /// So that no dead data reaches the image.
    fn clear(&mut self, start: u32, end: u32) {
        self.writer.copy.region.slice_mut::<u8>(start.wrapping_add(self.shift), end - start).fill(0);
    }

    fn rewrite_string(&mut self, string: JsString, copy: u32) {
        let (vm, cell) = (self.vm, string.0);
        let Some(flat) = string.as_flat(vm) else { return trace(self, cell) };
        // One that keeps its place is listed already.
        if string.has(vm, ATOM) && cell >= self.fixed_end {
            self.atoms.push((string, copy));
        }
        if string.has(vm, FORWARDED) {
            self.reference(cell + field!(JsString.hash_or_atom));
        } else if string.hash_or_atom(vm) == 0 && string.len(vm) <= tuning::strings::LONGEST_HASHED_IN_IMAGE {
            self.put(cell + field!(JsString.hash_or_atom), flat.units(vm).hash());
        }
        if !string.has(vm, INDIRECT) {
            return self.inner(cell + field!(JsString.data), cell);
        }
        match self.new_owners.get(&string) {
            Some(&(owner, _)) if owner == copy => {}
            Some(&(owner, data)) => {
                self.put(cell + u32::from(LEFT), owner);
                self.put(cell + field!(JsString.data), data);
            }
            None => {
                [field!(JsString.data), LEFT.into()].into_iter().for_each(|at| self.inner(cell + at, string.left(vm).0))
            }
        }
    }

    fn rewrite(&mut self, cell: u32) {
        let (vm, copy, end) = (self.vm, self.writer.forwarded(cell), cell + size_of_cell(self.vm, cell));
        self.shift = copy.wrapping_sub(cell);
        match Object(cell).kind(vm) {
            Kind::String => return self.rewrite_string(JsString(cell), copy),
            Kind::Code if Code(cell).bytecode(vm).is_some() => {
                // Marking a first call would copy a page, and an embedder that compiles everything has no use for the mark.
                let flags = Code(cell).flags(vm) | if vm.options.eager_bytecode { Code::HAS_RUN } else { 0 };
                self.put(
                    cell + u32::from(crate::memory::cell::FLAGS),
                    flags & !(Code::SCOPES_ASSUMED | Code::WANTS_COUNTERS),
                );
                self.put(
                    cell + field!(Code.budget),
                    if flags & Code::HAS_RUN != 0 { tuning::tiers::BUDGET_IN_IMAGE } else { 0 },
                );
            }
            Kind::Bytecode => {
                let bytecode = Bytecode(cell);
                let positions = |role| {
                    Bytecode::operands(bytecode.bytes(vm), role).map(|(at, _)| bytecode.first_instruction() + at)
                };
                positions(Role::Const).for_each(|at| self.reference(at));
                if let Some(feedback) = bytecode.feedback(vm) {
                    positions(Role::Site).for_each(|at| self.inner(at, feedback.0));
                }
            }
            Kind::Pattern => {
                [field!(Pattern.latin1_image_code), field!(Pattern.utf16_image_code)]
                    .into_iter()
                    .for_each(|at| self.put(cell + at, 0u32));
            }
            Kind::Roots => self.put(cell + field!(Roots.frozen_atoms), 0u32),
            Kind::TableStore => {
                self.table_stores.push(TableStore(copy));
                self.clear(TableStore(cell).entry(&vm.heap.region, TableStore(cell).used(vm)), end);
            }
            Kind::SavedRegisters => self.clear(SavedRegisters(cell).address(SavedRegisters(cell).live(vm)), end),
            kind if kind.is_object() => {
                self.clear(cell + 8 * used_words(vm, Object(cell).shape(vm)), end);
            }
            _ => {}
        }
        trace(self, cell);
    }

    /// Tables that hash their keys' offsets must be chained again.
    fn rehash_tables(&mut self) {
        let region = &mut self.writer.copy.region;
        for &store in &self.table_stores {
            if region.read_at::<u16>(store.0, crate::memory::cell::FLAGS as i16) & Table::WEAK_VALUES != 0 {
                for index in 0..region.read(store.0 + field!(TableStore.used)) {
                    let entry = store.entry(region, index);
                    if let Some(child) =
                        Value::from_bits(region.read(entry + crate::memory::table::ENTRY_VALUE)).as_cell::<Shape>()
                    {
                        region.write(entry, Shape::moved_transition_key(region, child.0).bits());
                    }
                }
            }
            store.rehash_moved(region);
        }
    }
}
