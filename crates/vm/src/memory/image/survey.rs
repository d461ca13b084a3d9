//! Finding what goes into an image, and in what order.

use crate::code::{Bytecode, Code};
use crate::memory::gc::trace::{Tracer, size_of_cell, trace};
use crate::memory::{Cell, Kind, Table, prefix};
use crate::object::Object;
use crate::realm::Roots;
use crate::value::JsString;
use crate::value::string::{FORWARDED, INDIRECT};
use crate::{Vm, field};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// All that the roots reach, except through a slice to the string that has its units.
pub(super) struct Survey<'a> {
    vm: &'a Vm,
    /// A bit for each eight bytes.
    seen: Vec<u64>,
    pending: Vec<u32>,
    /// The cells below this keep their places, and the survey does not pass through them.
    pub(super) fixed_end: u32,
    /// Those of them that may have been made to refer to later cells.
    pub(super) changed: BTreeSet<u32>,
    /// As they were reached.
    pub(super) cells: Vec<u32>,
    /// Those that are values in their own right, and not only parts of others.
    pub(super) ropes: Vec<JsString>,
}

impl Tracer for Survey<'_> {
    fn vm(&self) -> &Vm {
        self.vm
    }

    fn reference(&mut self, at: u32) {
        // An image gets a table of atoms of its own.
        if at != self.vm.roots.0 + field!(Roots.frozen_atoms) {
            self.reach(self.vm.heap.region.read(at));
        }
    }

    fn value(&mut self, at: u32) {
        let value = self.vm.read_value(at);
        if value.is_heap() {
            self.ropes.extend(value.as_string().filter(|string| string.as_flat(self.vm).is_none()));
            self.reach(value.payload());
        }
    }

    fn possible_value(&mut self, at: u32) {
        if !super::is_stale(self.vm, at) {
            self.value(at);
        }
    }

    fn store(&mut self, _: u32, store: u32) {
        // A write to an object's store is noted on the object.
        if (prefix::END..self.fixed_end).contains(&store) && self.changed.insert(store) {
            self.pending.push(store);
        }
        self.reach(store);
    }

    fn takes_weak(&mut self, _: u32, _: Kind) -> bool {
        false
    }
}

pub(super) fn as_slice(vm: &Vm, cell: u32) -> Option<JsString> {
    let string = JsString(cell);
    (string.kind(vm) == Kind::String && string.has(vm, INDIRECT) && string.as_flat(vm).is_some()).then_some(string)
}

/// A run pays for each page that it touches, and more for each that it writes to. So cells lie with others that are used
/// in the same way, the least used last.
fn section(vm: &Vm, cell: u32) -> usize {
    match Object(cell).kind(vm) {
        Kind::Scope | Kind::Roots | Kind::Realm => 0,
        // A call writes to the code of a script's function, but not to a native one's.
        Kind::Code if Code(cell).script(vm).is_none() => 8,
        Kind::Code if Code(cell).heat(vm) > 0 => 1,
        Kind::Code if Code(cell).has_feedback(vm) => 2,
        Kind::Code => 3,
        Kind::Shape | Kind::PrototypeInfo | Kind::Validity | Kind::Pattern => 4,
        Kind::Feedback | Kind::MoreEntries => 5,
        Kind::Bytecode if Bytecode(cell).feedback(vm).is_some() => 6,
        Kind::Bytecode => 7,
        Kind::String if size_of_cell(vm, cell) <= glowplug_heap::CARD_SIZE => 9,
        Kind::String | Kind::Bytes | Kind::BufferBytes | Kind::ScopeInfo => 10,
        _ => 8,
    }
}

const SECTIONS: usize = 11;

impl<'a> Survey<'a> {
    fn empty(vm: &'a Vm) -> Survey<'a> {
        let seen = vec![0; vm.heap.extent() as usize / 512];
        let (fixed_end, changed) = (prefix::END, BTreeSet::new());
        Survey { vm, seen, pending: Vec::new(), fixed_end, changed, cells: Vec::new(), ropes: Vec::new() }
    }

    pub(super) fn of(vm: &'a Vm) -> Survey<'a> {
        let mut survey = Survey::empty(vm);
        survey.reach(vm.roots.0);
        survey.completed()
    }

    /// What has been added to the image that the runtime started from, whose cells end at `fixed_end`.
    pub(super) fn beyond(vm: &'a Vm, fixed_end: u32) -> Survey<'a> {
        let pending = vm.heap.written_immortals().to_vec();
        Survey { fixed_end, changed: pending.iter().copied().collect(), pending, ..Survey::empty(vm) }.completed()
    }

    fn completed(mut self) -> Survey<'a> {
        while let Some(cell) = self.pending.pop() {
            match as_slice(self.vm, cell) {
                Some(slice) if slice.has(self.vm, FORWARDED) => self.reference(cell + field!(JsString.hash_or_atom)),
                Some(_) => {}
                None => trace(&mut self, cell),
            }
        }
        self
    }

    pub(super) fn has_reached(&self, cell: u32) -> bool {
        cell < self.fixed_end || self.seen[cell as usize / 512] >> (cell / 8 % 64) & 1 != 0
    }

    fn reach(&mut self, cell: u32) {
        if !self.has_reached(cell) {
            self.seen[cell as usize / 512] |= 1 << (cell / 8 % 64);
            self.pending.push(cell);
            self.cells.push(cell);
        }
    }

    pub(super) fn of_kind<C: Cell>(&self, kind: Kind) -> Vec<C> {
        self.cells.iter().filter(|&&cell| Object(cell).kind(self.vm) == kind).map(|&cell| C::at(cell)).collect()
    }

    /// What has been hung directly on the cells that this runtime started from: mostly their new stores, tables and shapes.
    fn attachments(&self) -> Survey<'a> {
        let mut near = Survey::empty(self.vm);
        let written = self.vm.heap.written_immortals().iter().filter(|&&cell| self.has_reached(cell));
        written.for_each(|&cell| trace(&mut near, cell));
        near.of_kind::<Table>(Kind::Table).into_iter().for_each(|table| trace(&mut near, table.0));
        near
    }

    /// The cells in the order that the image has them. What this runtime started from stays as it was laid out, with its
    /// attachments next, since every start uses those, however much the program has added.
    pub(super) fn layout(&self) -> Vec<u32> {
        let (mut groups, attachments) = (vec![Vec::new(); 2 + SECTIONS], self.attachments());
        for &cell in &self.cells {
            let group = match self.vm.heap.is_immortal(cell) {
                true => 0,
                false
                    if attachments.has_reached(cell)
                        && size_of_cell(self.vm, cell) <= tuning::heap::LARGEST_ATTACHMENT =>
                {
                    1
                }
                false => 2 + section(self.vm, cell),
            };
            groups[group].push(cell);
        }
        // Of a cell that is listed twice, the earlier rank stays.
        let ranks: FxHashMap<u32, usize> =
            self.vm.rehearsed.iter().copied().zip(0..self.vm.rehearsed.len()).rev().collect();
        groups[0].sort_by_cached_key(|cell| (ranks.get(cell).copied().unwrap_or(usize::MAX), *cell));
        groups.concat()
    }
}

impl Vm {
    /// Has images start with the cells that are different in `rehearsal`, which started from the same image as this runtime.
    pub fn lay_out_for(&mut self, rehearsal: &Vm) {
        let has_changed = |&cell: &u32| {
            let size = size_of_cell(self, cell);
            size <= tuning::heap::LARGEST_REHEARSED
                && [&*self, rehearsal].iter().all(|vm| vm.heap.is_immortal(cell + size - 1))
                && self.heap.region.slice::<u8>(cell, size) != rehearsal.heap.region.slice::<u8>(cell, size)
        };
        let changed: Vec<u32> = Survey::of(self).cells.into_iter().filter(has_changed).collect();
        self.rehearsed.extend(changed);
    }
}
