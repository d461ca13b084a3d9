//! A function's feedback: a site for each instruction that has one.

use super::Entry;
use crate::Vm;
use crate::code::{Bytecode, Code};
use crate::execution::{Completion, Scope};
use crate::memory::cell::{HEADER_SIZE, cell, header};
use crate::memory::{Cell, Kind};
use glowplug_bytecode::Role;

cell! {
    /// Followed by the sites.
    pub struct Feedback {
        pub(crate) count: u32,
    }
}

cell! {
    /// Followed by room for all of a site's further entries.
    pub struct MoreEntries {
        pub(crate) count: u32,
    }
}

impl MoreEntries {
    pub const FULL_SIZE: u32 = MoreEntries::position_of(tuning::caches::MORE_ENTRIES);

    pub const fn position_of(index: u32) -> u32 {
        HEADER_SIZE + Entry::SIZE * index
    }
}

impl Feedback {
    pub(crate) fn new(vm: &mut Vm, count: u32) -> Completion<Feedback> {
        let size = u64::from(HEADER_SIZE) + u64::from(Site::SIZE) * u64::from(count);
        let feedback = Feedback(vm.try_allocate(size, header(count, Kind::Feedback, 0))?);
        vm.heap.region.slice_mut::<u64>(feedback.0 + HEADER_SIZE, count * Site::SIZE / 8).fill(0);
        Ok(feedback)
    }

    /// Makes the sites, and writes their offsets into the instructions.
    pub(crate) fn attach(vm: &mut Vm, bytecode: Bytecode) -> Completion<()> {
        let first = bytecode.first_instruction();
        // Few instructions with a site are shorter than this, so the list seldom has to grow.
        const TYPICAL_SIZE: usize = 12;
        let mut operands = Vec::with_capacity(bytecode.len(vm) as usize / TYPICAL_SIZE);
        Bytecode::operands(bytecode.bytes(vm), Role::Site).for_each(|operand| operands.push(operand));
        let feedback = Feedback::new(vm, operands.len() as u32)?;
        for (index, (position, opcode)) in (0..).zip(operands) {
            let site = feedback.0 + HEADER_SIZE + Site::SIZE * index;
            vm.heap.region.write(first + position, site);
            let instruction = first + position - opcode.position_of(Role::Site).unwrap_or(0) as u32;
            let key = opcode.position_of(Role::Const).map(|at| vm.heap.region.read(instruction + at as u32));
            vm.heap.region.write(site + Site::KEY, key.unwrap_or(crate::value::name::length.offset()));
        }
        bytecode.set_feedback(vm, Some(feedback));
        Ok(())
    }

    pub(crate) fn detach(vm: &mut Vm, bytecode: Bytecode) {
        for (position, _) in Bytecode::operands(bytecode.bytes(vm), Role::Site).collect::<Vec<_>>() {
            vm.heap.region.write(bytecode.first_instruction() + position, 0u32);
        }
        bytecode.set_feedback(vm, None);
        bytecode.set_calls(vm, None);
    }

    fn has_site(self, vm: &Vm, site: Site) -> bool {
        (self.0..self.0 + HEADER_SIZE + Site::SIZE * self.count(vm)).contains(&site.0)
    }

    pub(crate) fn sites(self, vm: &Vm) -> impl Iterator<Item = Site> + use<> {
        (0..self.count(vm)).map(move |index| Site(self.0 + HEADER_SIZE + Site::SIZE * index))
    }
}

/// The heap offset of an entry, a [`MoreEntries`] and a key. The site at zero belongs to all functions that have no
/// feedback yet: it matches nothing and learns nothing. A global's site keeps the binding's cell as its holder.
#[derive(Clone, Copy)]
pub struct Site(pub u32);

impl Site {
    pub const MORE: u32 = Entry::SIZE;
    pub const KEY: u32 = Site::MORE + size_of::<u32>() as u32;
    pub const SIZE: u32 = Site::KEY + size_of::<u32>() as u32;
    /// In the place of the further entries, once there have been too many.
    pub const MEGAMORPHIC: u32 = 1;

    #[inline(always)]
    fn more(self, vm: &Vm) -> u32 {
        vm.heap.region.read_at(self.0, Site::MORE as i16)
    }

    #[inline(always)]
    pub fn is_megamorphic(self, vm: &Vm) -> bool {
        self.more(vm) == Site::MEGAMORPHIC
    }

    #[inline(always)]
    pub(super) fn is_learning(self, vm: &Vm) -> bool {
        self.0 != 0 && !self.is_megamorphic(vm)
    }

    #[inline(always)]
    pub(crate) fn addresses(self, vm: &Vm) -> impl Iterator<Item = u32> + use<> {
        let more = self.more(vm);
        let count = if more > Site::MEGAMORPHIC { MoreEntries(more).count(vm) } else { 0 };
        std::iter::once(self.0).chain((0..count).map(move |index| more + MoreEntries::position_of(index)))
    }

    /// Whether its instruction has run since it got the site.
    pub fn was_used(self, vm: &Vm) -> bool {
        Entry::read(vm, self.0) != Entry::default() || self.more(vm) != 0
    }

    /// Leaves a mark that matches no shape, in case what the instruction now does cannot be cached.
    #[inline(always)]
    pub(crate) fn used(self, vm: &mut Vm) -> Site {
        if !self.was_used(vm) {
            Entry { info: Entry::OUTLINE, ..Entry::default() }.write(vm, self.0);
        }
        self
    }

    /// The entries that can still match.
    pub fn entries(self, vm: &Vm) -> impl Iterator<Item = Entry> {
        self.addresses(vm).map(|address| Entry::read(vm, address)).filter(|entry| entry.is_live(vm))
    }

    #[inline(always)]
    pub(super) fn find(self, vm: &Vm, shape: u32) -> Option<Entry> {
        let address = self.addresses(vm).find(|&address| vm.heap.region.read::<u32>(address) == shape)?;
        Some(Entry::read(vm, address)).filter(|entry| entry.is_valid(vm))
    }

    /// The site is the running function's.
    pub(super) fn record(self, vm: &mut Vm, entry: Entry) {
        if entry.shape == 0 || !self.is_learning(vm) {
            return;
        }
        debug_assert!(vm.running_feedback().is_some_and(|feedback| feedback.has_site(vm, self)));
        let same = self.addresses(vm).find(|&address| Entry::read(vm, address).shape == entry.shape);
        let unused = same.or_else(|| self.addresses(vm).find(|&address| !Entry::read(vm, address).is_live(vm)));
        match unused.or_else(|| self.extend(vm)) {
            Some(address) => entry.write(vm, address),
            None => vm.heap.region.write(self.0 + Site::MORE, Site::MEGAMORPHIC),
        }
        if self.more(vm) > Site::MEGAMORPHIC {
            vm.heap.barrier(self.more(vm));
        }
        vm.note_feedback_change();
    }

    /// The address of one more entry, which the caller writes at once.
    fn extend(self, vm: &mut Vm) -> Option<u32> {
        if self.more(vm) == 0 {
            let more = vm.allocate(MoreEntries::FULL_SIZE, header(0, Kind::MoreEntries, 0));
            vm.heap.region.slice_mut::<u8>(more + HEADER_SIZE, MoreEntries::FULL_SIZE - HEADER_SIZE).fill(0);
            vm.heap.region.write(self.0 + Site::MORE, more);
        }
        let more = MoreEntries(self.more(vm));
        let index = Some(more.count(vm)).filter(|&count| count < tuning::caches::MORE_ENTRIES)?;
        more.set_count(vm, index + 1);
        Some(more.0 + MoreEntries::position_of(index))
    }

    /// A global's cell. It holds the hole while the binding is uninitialized, and once it has left the cell.
    #[inline(always)]
    pub fn global_cell(self, vm: &Vm) -> Option<Scope> {
        Some(Scope(Entry::read(vm, self.0).holder)).filter(|cell| cell.0 != 0)
    }

    pub(super) fn record_global(self, vm: &mut Vm, cell: Scope) {
        if self.0 != 0 && self.global_cell(vm) != Some(cell) {
            Entry { holder: cell.0, ..Entry::default() }.write(vm, self.0);
            vm.note_feedback_change();
        }
    }
}

impl Vm {
    /// Follows each change to the running function's sites or hints.
    pub(crate) fn note_feedback_change(&mut self) {
        self.frame.callee().code(self).add_flags(self, Code::CHANGED);
        if let Some(feedback) = self.running_feedback() {
            self.heap.barrier(feedback.0);
        }
    }

    fn running_feedback(&self) -> Option<Feedback> {
        self.frame.callee().code(self).bytecode_with(self, self.pc)?.feedback(self)
    }
}
