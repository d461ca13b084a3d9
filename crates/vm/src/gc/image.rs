//! Writing a runtime's heap to an image, and starting a runtime from one. Machine code is left out.

use super::trace::{Tracer, size_of_cell, trace, used_words};
use crate::cell::{HEADER_SIZE, header};
use crate::coroutine::SavedRegisters;
use crate::string::{ATOM, Atoms, INDIRECT, LEFT};
use crate::{
    Buffer, Bytecode, Cell, Code, JsString, Kind, Native, Object, Options, Roots, Shape, Table, TableStore, Value, Vm,
    entry, field, prefix,
};
use glowplug_bytecode::Role;
use glowplug_heap::{Generation, Heap, ImageError, ImageSource, ImageWriter};
use std::hash::{Hash, Hasher};
use std::io::{self, Write};

struct Copier<'a> {
    vm: &'a Vm,
    writer: ImageWriter,
    /// From an address in the cell that is being rewritten to the same in its copy.
    shift: u32,
    atoms: Vec<(JsString, u32)>,
    table_stores: Vec<TableStore>,
    census: Census,
    /// Each cell, as it was reached.
    order: Vec<u32>,
}

/// How many cells of each kind an image has, by the kind's number.
pub type Census = [u32; Kind::ALL.len()];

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
        let (value, heap) = (self.vm.read_value(at), &self.vm.heap);
        let cell = value.payload();
        if value.is_heap() && !heap.is_immortal(cell) && heap.cell_containing(cell) != Some(cell) {
            self.put(at, Value::UNDEFINED.bits());
        } else {
            self.value(at);
        }
    }

    fn store(&mut self, at: u32, store: u32) {
        self.inner(at, store);
    }

    fn takes_weak(&mut self, _: u32, _: Kind) -> bool {
        false
    }
}

/// A run pays for each page that it touches, and more for each that it writes to. So cells lie with others that are used
/// in the same way, the least used last.
fn section(vm: &Vm, cell: u32) -> u8 {
    match Object(cell).kind(vm) {
        Kind::Scope | Kind::Roots | Kind::Realm => 0,
        Kind::Code => 1,
        Kind::Shape | Kind::PrototypeInfo | Kind::Validity => 2,
        Kind::Feedback | Kind::MoreEntries => 3,
        Kind::Bytecode => 4,
        Kind::String if size_of_cell(vm, cell) <= glowplug_heap::CARD_SIZE => 6,
        Kind::String | Kind::Bytes | Kind::ScopeInfo => 7,
        _ => 5,
    }
}

impl<'a> Copier<'a> {
    /// Copies all that the roots reach, starting with the cells of `layout` in that order.
    fn copy(vm: &'a Vm, layout: &[u32]) -> io::Result<Copier<'a>> {
        let writer = ImageWriter::new(&vm.heap, prefix::END)?;
        let atoms = prefix::atoms().chain(prefix::descriptions()).map(|atom| (atom, atom.0)).collect();
        let mut copier =
            Copier { vm, writer, shift: 0, atoms, table_stores: Vec::new(), census: [0; _], order: Vec::new() };
        layout.iter().chain([&vm.roots.0]).for_each(|&cell| _ = copier.forward(cell));
        while let Some((cell, copy)) = copier.writer.next_to_rewrite() {
            copier.rewrite(cell, copy);
        }
        Ok(copier)
    }

    fn forward(&mut self, cell: u32) -> u32 {
        self.writer.forward(&self.vm.heap, cell, || size_of_cell(self.vm, cell))
    }

    fn put<T: glowplug_heap::Plain>(&mut self, at: u32, value: T) {
        self.writer.copy.region.write(at.wrapping_add(self.shift), value);
    }

    /// Rewrites an offset that points into `cell`.
    fn inner(&mut self, at: u32, cell: u32) {
        let within = self.writer.copy.region.read::<u32>(at.wrapping_add(self.shift)) - cell;
        let moved = self.forward(cell);
        self.put(at, moved + within);
    }

    /// So that no dead data reaches the image.
    fn clear(&mut self, start: u32, end: u32) {
        self.writer.copy.region.slice_mut::<u8>(start.wrapping_add(self.shift), end - start).fill(0);
    }

    fn rewrite(&mut self, cell: u32, copy: u32) {
        self.shift = copy.wrapping_sub(cell);
        self.order.push(cell);
        let (vm, end) = (self.vm, cell + size_of_cell(self.vm, cell));
        self.census[Object(cell).kind(vm) as usize] += 1;
        match Object(cell).kind(vm) {
            Kind::String => {
                let string = JsString(cell);
                if string.has(vm, ATOM) {
                    self.atoms.push((string, copy));
                }
                if string.as_flat(vm).is_some() {
                    let owner = if string.has(vm, INDIRECT) { vm.heap.region.read_at(cell, LEFT as i16) } else { cell };
                    self.inner(cell + field!(JsString.data), owner);
                }
            }
            Kind::Code if Code(cell).bytecode(vm).is_some() => {
                self.put(cell + field!(Code.entry), entry::INTERPRET);
                self.put(cell + field!(Code.machine), 0u32);
                self.put(cell + field!(Code.compilations), 0u8);
                self.put(
                    cell + field!(Code.budget),
                    if Code(cell).machine(vm).is_some() { 0 } else { Code::BUDGET_IN_IMAGE },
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
            Kind::Roots => self.put(cell + field!(Roots.frozen_atoms), 0u32),
            Kind::TableStore => {
                self.table_stores.push(TableStore(copy));
                self.clear(TableStore(cell).entry(&vm.heap.region, TableStore(cell).used(vm)), end);
            }
            Kind::SavedRegisters => self.clear(SavedRegisters(cell).address(SavedRegisters(cell).live(vm)), end),
            kind if kind.is_object() => {
                self.clear(cell + 8 * used_words(vm, Object(cell).shape(vm)), end);
                if let Some(buffer) = Buffer::from_value(vm, Object(cell).into()) {
                    buffer.write_to_image(vm, &mut self.writer, copy);
                }
            }
            _ => {}
        }
        trace(self, cell);
    }

    /// Tables that hash their keys' offsets must be chained again.
    fn rehash_tables(&mut self) {
        let region = &mut self.writer.copy.region;
        for &store in &self.table_stores {
            if region.read_at::<u16>(store.0, crate::cell::FLAGS as i16) & Table::WEAK_VALUES != 0 {
                for index in 0..region.read(store.0 + field!(TableStore.used)) {
                    let entry = store.entry(region, index);
                    if let Some(child) =
                        Value::from_bits(region.read(entry + crate::table::ENTRY_VALUE)).as_cell::<Shape>()
                    {
                        region.write(entry, Shape::moved_transition_key(region, child.0).bits());
                    }
                }
            }
            store.rehash_moved(region);
        }
    }
}

/// The heap knows natives by number, so an image suits only the same tables in the same order.
fn fingerprint(build: u64, natives: &crate::native::Natives) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    build.hash(&mut hasher);
    natives.rows.iter().for_each(|native| native.name.hash(&mut hasher));
    hasher.finish()
}

impl Vm {
    /// Writes all that the roots reach. No script is running. `build` must differ between builds of the engine.
    pub fn write_image(&mut self, build: u64, out: &mut impl Write) -> io::Result<Census> {
        self.enter(|vm| vm.collect_garbage(Generation::All));
        if let Some(name) = self.host_objects.any_name() {
            return Err(io::Error::other(format!("a {name} is still in use, and cannot be saved")));
        }
        let mut layout = Copier::copy(self, &[])?.order;
        layout.sort_by_key(|&cell| section(self, cell));
        let mut copier = Copier::copy(self, &layout)?;
        let roots = copier.forward(self.roots.0);
        copier.rehash_tables();

        let table = Atoms::freeze(self, &copier.atoms);
        let start: [u8; HEADER_SIZE as usize] = header(table.len() as u32, Kind::Bytes, 0).to_ne_bytes();
        let mut writer = copier.writer;
        let frozen = writer.append(&[&start[..], &table].concat());
        writer.copy.region.write(roots + field!(Roots.frozen_atoms), frozen);
        // The buffers have moved, so each view must find its bytes again.
        writer.copy.region.write(prefix::BUFFER_EPOCH, self.heap.region.read::<u64>(prefix::BUFFER_EPOCH) + 1);
        writer.finish(fingerprint(build, &self.natives), roots, out).map(|()| copier.census)
    }

    /// A runtime whose heap starts as a private mapping of the image.
    pub fn from_image(
        options: Options,
        natives: &[&'static [Native]],
        build: u64,
        source: ImageSource,
    ) -> Result<Box<Vm>, ImageError> {
        let (heap, roots) =
            Heap::from_image(options.heap, source, fingerprint(build, &crate::native::Natives::new(natives)))?;
        let mut vm = Vm::around(heap, options, natives)?;
        vm.roots = Roots(roots);
        vm.atoms.frozen = vm.roots.frozen_atoms(&vm);
        Ok(vm)
    }
}
