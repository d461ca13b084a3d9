//! Named properties: a site's entries, written into the instructions.

use super::Compiler;
use super::operands::Fact;
use crate::convention::*;
use crate::emit::Emit;
use crate::stubs::Stub;
use glowplug_asm::Cond::{Eq, Lt, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Label, Mem, T0, T1, T3, T5};
use glowplug_bytecode::{Reg, op};
use glowplug_vm::for_compilers::{Cell, Entry, JsString, Kind, Object, Shape, Site, field, hint, ic, name, tag};

impl Compiler<'_> {
    /// The entries to write out, those that differ only in their shape side by side, and a string's first.
    fn inline_entries(&self, site: Site, unwanted: u32) -> Vec<Entry> {
        let most = match (self.vm.options.inlines_shapes, self.is_hot()) {
            (false, _) => 0,
            (true, false) => tuning::baseline::COLD_ENTRIES,
            (true, true) => usize::MAX,
        };
        let mut entries: Vec<Entry> = site.entries(self.vm).filter(|entry| !entry.has(unwanted)).take(most).collect();
        if entries.len() > 1 {
            let order = entries.clone();
            let first_alike = |entry: &Entry| order.iter().position(|other| are_alike(entry, other));
            entries.sort_by_key(|entry| (entry.shape != Entry::STRING_SHAPE, first_alike(entry)));
        }
        entries
    }

    /// Runs `access` for the entry that has the shape of the object in `T0`. Each but the last then goes to `join`.
    fn by_shape(&mut self, entries: &[Entry], slow: Label, join: Label, mut access: impl FnMut(&mut Self, Entry)) {
        let mut shape = at(T0, field!(Object.shape)).into();
        if entries.len() > 1 {
            self.masm.mov(W32, T3, shape);
            shape = glowplug_asm::Src::from(T3);
        }
        let mut groups = entries.chunk_by(are_alike).peekable();
        while let Some(group) = groups.next() {
            let ([hit, next], is_last) = (self.new_labels(), groups.peek().is_none());
            for (index, entry) in group.iter().enumerate() {
                let (cond, label) =
                    if index + 1 < group.len() { (Eq, hit) } else { (Ne, if is_last { slow } else { next }) };
                let wanted = self.keep(entry.shape);
                self.masm.branch_listed(cond, shape, wanted, label);
            }
            self.masm.bind(hit);
            self.require_valid(group[0], slow);
            access(self, group[0]);
            if !is_last {
                self.masm.jump(join);
                self.masm.bind(next);
            }
        }
    }

    fn require_valid(&mut self, entry: Entry, fail: Label) {
        if entry.validity != 0 {
            let validity = self.keep(entry.validity);
            let valid = self.masm.listed_mem(HEAP, validity);
            self.masm.branch(W32, Eq, valid, 0, fail);
        }
    }

    /// The address of the entry's slot, for the object in `T0`. It may change `T3`.
    fn slot_of(&mut self, entry: Entry) -> Mem {
        let owner = match entry.has(Entry::INHERITED) {
            true => {
                let holder = self.keep(entry.holder);
                self.masm.listed_mem(HEAP, holder)
            }
            false => at(T0, 0u32),
        };
        if !entry.has(Entry::OUTLINE) {
            return owner.plus(entry.displacement() as i32);
        }
        self.masm.mov(W32, T3, owner.plus(field!(Object.slots) as i32));
        at(T3, entry.displacement())
    }

    fn load_by(&mut self, entry: Entry, receiver: Reg) {
        if entry.is_absence() {
            return self.masm.mov(W64, T0, UNDEFINED);
        }
        let contents = self.slot_of(entry);
        if entry.has(Entry::ACCESSOR) {
            self.masm.mov(W32, T1, contents);
            self.call_stub(Stub::CallGetter, &[receiver]);
        } else {
            self.masm.mov(W64, T0, contents);
        }
    }

    fn count_miss(&mut self, site: Site) {
        let feedback = self.code.bytecode(self.vm).and_then(|bytecode| bytecode.feedback(self.vm));
        if let Some((counts, feedback)) = self.request.miss_counts.zip(feedback) {
            let (counts, index) = (self.keep(counts.offset()), (site.0 - feedback.offset()) / Site::SIZE);
            let count = self.masm.listed_mem(HEAP, counts).plus(item(index) as i32);
            self.masm.add_to_memory(W64, count, 1);
        }
    }

    pub(super) fn get_named(&mut self, dst: Reg, object: Reg, key: u32, site: Site, stub: Stub) {
        if site.is_megamorphic(self.vm) && stub == Stub::GetNamed {
            self.count_miss(site);
            self.masm.mov_listed(T3, key);
            return self.stub_into(dst, Stub::GetMegamorphic, &[object]);
        }
        let entries = self.inline_entries(site, 0);
        let Some((&first, others)) = entries.split_first() else { return self.stub_into(dst, stub, &[]) };
        let (slow, join) = self.slow(stub, &[]);
        let mut of_objects = &entries[..];
        if first.shape == Entry::STRING_SHAPE {
            let [not_string] = self.new_labels();
            of_objects = others;
            self.facts.forget_t0();
            self.masm.branch_tag(Ne, slot(object), tag::STRING, if others.is_empty() { slow } else { not_string });
            self.require_valid(first, slow);
            self.load_by(first, object);
            if !others.is_empty() {
                self.masm.jump(join);
            }
            self.masm.bind(not_string);
        }
        if !of_objects.is_empty() {
            self.load_object(T0, object, slow);
            self.by_shape(of_objects, slow, join, |compiler, entry| compiler.load_by(entry, object));
        }
        self.masm.bind(join);
        self.store(dst, Fact::None);
    }

    pub(super) fn get_length(&mut self, op: op::GetLength) {
        if op.hint.0 == hint::OTHER {
            return self.get_named(op.dst, op.object, name::length.offset(), Site(op.site.0), Stub::GetLength);
        }
        let (slow, join) = self.slow(self.stub_or_learn(Stub::GetLength, op.hint), &[]);
        if op.hint.0 == hint::STRING {
            self.masm.branch_tag(Ne, slot(op.object), tag::STRING, slow);
            self.load_payload(T0, op.object);
            self.masm.mov(W32, T0, at(T0, field!(JsString.length)));
        } else {
            self.load_object(T0, op.object, slow);
            self.masm.branch_kind(Ne, T0, Kind::Array, slow);
            self.masm.mov(W32, T0, length_of(T0));
            self.masm.branch(W32, Lt, T0, 0, slow);
        }
        self.masm.box_int(T0);
        self.masm.bind(join);
        self.store(op.dst, Fact::None);
    }

    pub(super) fn set_named(&mut self, object: Reg, src: Reg, key: u32, site: Site, stub: Stub) {
        if site.is_megamorphic(self.vm) {
            self.count_miss(site);
            self.load(T5, src);
            self.masm.mov_listed(T3, key + if stub == Stub::DefineNamed { ic::DEFINING } else { 0 });
            return self.call_stub(Stub::SetMegamorphic, &[object]);
        }
        let entries = self.inline_entries(site, Entry::ACCESSOR | Entry::GROWS);
        if entries.is_empty() {
            return self.call_stub(stub, &[]);
        }
        let ((slow, join), [stored]) = (self.slow(stub, &[]), self.new_labels());
        self.load(T1, src);
        self.load_object(T0, object, slow);
        self.by_shape(&entries, slow, stored, |compiler, entry| {
            let contents = compiler.slot_of(entry);
            compiler.masm.store(W64, contents, T1);
            if entry.has(Entry::ADDS) {
                let shape = compiler.keep(entry.holder);
                compiler.masm.store_listed(at(T0, field!(Object.shape)), shape);
            }
        });
        self.masm.bind(stored);
        if entries.iter().any(|entry| entry.has(Entry::ADDS)) {
            self.barrier(Stub::Barrier, join);
        } else {
            self.barrier_for(src, Stub::Barrier, join);
        }
    }

    /// `Runtime::PrototypeOf`, which each `super` call uses.
    pub(super) fn prototype_of(&mut self, dst: Reg, object: Reg) {
        let (slow, join) = self.slow(Stub::Operation, &[]);
        self.load_payload(T0, object);
        self.masm.mov(W32, T0, at(T0, field!(Object.shape)));
        self.masm.mov(W32, T0, at(T0, field!(Shape.prototype)));
        self.masm.branch(W32, Eq, T0, 0, slow);
        self.masm.box_cell(T0, tag::OBJECT, T1);
        self.masm.bind(join);
        self.store(dst, Fact::None);
    }
}

fn are_alike(left: &Entry, right: &Entry) -> bool {
    Entry { shape: 0, ..*left } == Entry { shape: 0, ..*right }
}
