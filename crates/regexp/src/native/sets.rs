//! Testing characters against sets, one at a time and in runs.

use super::{CHARACTER, Compiler, DATA, Deferred, LENGTH, POSITION, TEMP, TEMP2};
use crate::analysis::Next;
use crate::charset::Bitmap;
use crate::program::Word;
use crate::utf16::{LEAD, SURROGATES, TRAIL};
use glowplug_asm::Width::{W8, W32, W64};
use glowplug_asm::{Cond, Label, Mem, Reg};
use rustc_hash::FxHashMap;

/// The constants that follow the code.
#[derive(Default)]
pub(super) struct Data {
    bytes: Vec<u8>,
    /// Eight sets share a table of 256 bytes, each with its own bit.
    tables: FxHashMap<Bitmap, (i32, u8)>,
    newest_table: i32,
    /// Where each set's flips are.
    flips: FxHashMap<u32, i32>,
}

impl Data {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Adds zeroed room, aligned to 8.
    fn allocate(&mut self, len: usize) -> i32 {
        let offset = self.bytes.len();
        self.bytes.resize(offset + len.next_multiple_of(8), 0);
        offset as i32
    }

    fn word(&mut self, value: u64) -> Mem {
        self.bytes.extend(value.to_le_bytes());
        Mem::at(DATA, self.bytes.len() as i32 - 8)
    }

    fn table(&mut self, members: Bitmap) -> (i32, u8) {
        if let Some(&found) = self.tables.get(&members) {
            return found;
        }
        let bit = 1 << (self.tables.len() % 8);
        if bit == 1 {
            self.newest_table = self.allocate(256);
        }
        let table = &mut self.bytes[self.newest_table as usize..];
        members.iter().for_each(|member| table[member as usize] |= bit);
        self.tables.insert(members, (self.newest_table, bit));
        (self.newest_table, bit)
    }

    /// A zero, then the flips.
    fn flips(&mut self, set: u32, flips: &[Word]) -> i32 {
        if let Some(&found) = self.flips.get(&set) {
            return found;
        }
        let offset = self.allocate(4 + size_of_val(flips));
        self.bytes[offset as usize + 4..][..size_of_val(flips)].copy_from_slice(flips.as_flattened());
        self.flips.insert(set, offset);
        offset
    }
}

/// A set, in the terms of [`Next`]. The two differ only for a set with some, not all, of the units above 255.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub possible: Next,
    pub certain: Next,
}

/// The most units that a run is searched for a word at a time.
const MOST_STOPS: u32 = 3;

impl Compiler<'_> {
    pub(super) fn outline(&self, set: u32) -> Outline {
        let set = self.program.set(set);
        let possible = Next { low: set.low(), high: self.wide && !set.high.is_empty(), end: set.end };
        Outline { possible, certain: Next { high: !self.wide || set.high == [256u32.to_le_bytes()], ..possible } }
    }

    fn branch_on_range(&mut self, (first, last): (u32, u32), inside: bool, label: Label) {
        let (cond, value, bound) = if first == last {
            (Cond::Eq, CHARACTER, first)
        } else if first == 0 {
            (Cond::BelowEq, CHARACTER, last)
        } else {
            self.masm.lea(W32, TEMP, Mem::at(CHARACTER, -(first as i32)));
            (Cond::BelowEq, TEMP, last - first)
        };
        self.masm.branch(W32, if inside { cond } else { cond.invert() }, value, bound as i32, label);
    }

    /// Jumps if `CHARACTER`'s membership is `member`. Changes both temporaries.
    pub(super) fn branch_on_set(&mut self, set: u32, member: bool, label: Label) {
        let Outline { possible, certain } = self.outline(set);
        let low = possible.low;
        if !possible.high
            && let Some(range) = low.as_range()
        {
            return self.branch_on_range(range, member, label);
        }
        if certain.high
            && let Some(range) = (!low).as_range()
        {
            return self.branch_on_range(range, !member, label);
        }
        let past = self.masm.label();
        if self.wide {
            let (inside, outside) = if member { (label, past) } else { (past, label) };
            let high = if certain.high {
                inside
            } else if possible.high {
                let start = self.masm.label();
                self.deferred.push(Deferred::SearchHigh { start, set, member: inside, other: outside });
                start
            } else {
                outside
            };
            self.masm.branch(W32, Cond::Above, CHARACTER, 255, high);
        }
        if low == Bitmap::EMPTY || low == Bitmap::FULL {
            if member == (low == Bitmap::FULL) {
                self.masm.jump(label);
            }
        } else {
            let (table, bit) = self.data.table(low);
            let cond = if member { Cond::Ne } else { Cond::Eq };
            self.masm.branch_test(W8, cond, Mem::indexed(DATA, CHARACTER, 1, table), i32::from(bit), label);
        }
        self.masm.bind(past);
    }

    /// A binary search without branches, for the last flip that is not above `CHARACTER`.
    pub(super) fn search_high(&mut self, set: u32, member: Label, other: Label) {
        let flips = self.program.set(set).high;
        self.masm.lea(W64, TEMP, Mem::at(DATA, self.data.flips(set, flips)));
        let mut candidates = flips.len() as i32 + 1;
        while candidates > 1 {
            let middle = Mem::at(TEMP, candidates / 2 * 4);
            self.masm.lea(W64, TEMP2, middle);
            self.masm.move_if(W32, Cond::AboveEq, CHARACTER, middle, TEMP, TEMP2);
            candidates -= candidates / 2;
        }
        // The list is aligned to 8, so this bit of the address says that the index is odd.
        self.masm.branch_test(W32, Cond::Ne, TEMP, 4, member);
        self.masm.jump(other);
    }

    /// Jumps unless what comes next is in the set, given that it is in `known`. Returns what is known after.
    pub(super) fn guard(&mut self, set: u32, known: Next, otherwise: Label) -> Next {
        let Outline { possible, certain } = self.outline(set);
        let tests_unit = !(known & !Next::END).is_within(certain);
        let past = self.masm.label();
        if known.end && (tests_unit || !possible.end) {
            self.masm.branch(W32, Cond::Eq, POSITION, LENGTH, if possible.end { past } else { otherwise });
        }
        if tests_unit {
            self.load_unit(0);
            self.branch_on_set(set, false, otherwise);
        }
        self.masm.bind(past);
        known & possible
    }

    /// Advances, no further than `limit`, while the next unit's membership is `member`.
    pub(super) fn skip_while(&mut self, set: u32, member: bool, limit: Reg) {
        let Outline { possible, certain } = self.outline(set);
        let stops = if member { !certain } else { possible };
        let stops = Next { high: stops.high && self.wide, ..stops };
        if stops.low == Bitmap::FULL && (!self.wide || if member { !possible.high } else { certain.high }) {
            return;
        }
        if stops.low == Bitmap::EMPTY && !stops.high {
            return self.masm.mov(W32, POSITION, limit);
        }
        let [advance, test, done] = std::array::from_fn(|_| self.masm.label());
        if !stops.high && stops.low.len() <= MOST_STOPS && stops.low.iter().all(|stop| stop < 0x80) {
            self.skip_words(stops.low, limit, test, done);
        } else {
            self.masm.jump(test);
        }
        self.masm.bind(advance);
        self.masm.add(W32, POSITION, 1);
        self.masm.bind(test);
        self.masm.branch(W32, Cond::Eq, POSITION, limit, done);
        self.load_unit(0);
        self.branch_on_set(set, member, advance);
        self.masm.bind(done);
    }

    /// Looks for a few ASCII units in 8 bytes at a time. Goes to `found` at one, or to `near_limit` when less than a
    /// word is left.
    fn skip_words(&mut self, stops: Bitmap, limit: Reg, near_limit: Label, found: Label) {
        let lane_bits = 8 * u32::from(self.unit_bytes());
        let (lanes, ones) = (64 / lane_bits as i32, u64::MAX / ((1 << lane_bits) - 1));
        let (low_bits, high_bits) = (self.data.word(ones), self.data.word(ones << (lane_bits - 1)));
        let again = self.masm.label();
        self.masm.bind(again);
        self.masm.lea(W32, TEMP, Mem::at(POSITION, lanes));
        self.masm.branch(W32, Cond::Above, TEMP, limit, near_limit);
        self.masm.mov(W64, CHARACTER, self.unit_at(POSITION, 0));
        self.masm.add(W32, POSITION, lanes);
        // A lane that equals a stop becomes zero, then borrows, which sets a top bit that the unit did not have.
        for (index, stop) in stops.iter().enumerate() {
            let borrows = if index == 0 { TEMP2 } else { TEMP };
            self.masm.mov_imm64(borrows, ones * u64::from(stop));
            self.masm.xor(W64, borrows, CHARACTER);
            self.masm.sub(W64, borrows, low_bits);
            if index > 0 {
                self.masm.or(W64, TEMP2, TEMP);
            }
        }
        self.masm.not(W64, CHARACTER);
        self.masm.and(W64, CHARACTER, high_bits);
        self.masm.and(W64, CHARACTER, TEMP2);
        self.masm.branch(W64, Cond::Eq, CHARACTER, 0, again);
        self.masm.count_trailing_zeros64(CHARACTER, CHARACTER);
        self.masm.shr(W32, CHARACTER, lane_bits.trailing_zeros() as i32);
        self.masm.lea(W32, POSITION, Mem::indexed(POSITION, CHARACTER, 1, -lanes));
        self.masm.jump(found);
    }

    /// Leaves the unit's offset from `first` in `dst`, and jumps if that makes it a surrogate of that kind or not.
    fn branch_on_surrogate(&mut self, dst: Reg, ahead: i32, first: u32, cond: Cond, label: Label) {
        self.masm.mov(self.unit_width(), dst, self.unit_at(POSITION, ahead));
        self.masm.sub(W32, dst, first as i32);
        self.masm.branch(W32, cond, dst, SURROGATES as i32, label);
    }

    /// Jumps if the position, which is not the end, is between the halves of a pair. Their offsets among the
    /// surrogates are then in `TEMP` and `TEMP2`.
    pub(super) fn branch_if_within_pair(&mut self, label: Label) {
        let outside = self.masm.label();
        self.branch_on_surrogate(TEMP2, 0, TRAIL, Cond::AboveEq, outside);
        self.masm.branch(W32, Cond::Eq, POSITION, 0, outside);
        self.branch_on_surrogate(TEMP, -1, LEAD, Cond::Below, label);
        self.masm.bind(outside);
    }

    /// Moves past the next character and leaves it in `CHARACTER`, or jumps if there is none.
    pub(super) fn read_character(&mut self, backward: bool, decode: bool, at_edge: Label) {
        let step = if backward { -1 } else { 1 };
        self.branch_at_edge(backward, at_edge);
        self.load_unit(step.min(0));
        self.masm.add(W32, POSITION, step);
        if !decode {
            return;
        }
        let [pair, done] = std::array::from_fn(|_| self.masm.label());
        self.masm.branch(W32, Cond::Below, CHARACTER, LEAD as i32, done);
        self.branch_at_edge(backward, done);
        self.branch_if_within_pair(pair);
        self.masm.jump(done);
        self.masm.bind(pair);
        self.masm.shl(W32, TEMP, SURROGATES.trailing_zeros() as i32);
        self.masm.lea(W32, CHARACTER, Mem::indexed(TEMP, TEMP2, 1, 0x10000));
        self.masm.add(W32, POSITION, step);
        self.masm.bind(done);
    }

    pub(super) fn branch_at_edge(&mut self, backward: bool, label: Label) {
        if backward {
            self.masm.branch(W32, Cond::Eq, POSITION, 0, label);
        } else {
            self.masm.branch(W32, Cond::Eq, POSITION, LENGTH, label);
        }
    }
}
