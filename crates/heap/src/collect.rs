//! Marking, and turning the marks into gaps.
//!
//! A collection is `begin_collection`, marking the roots and what the written cells refer to, tracing each cell that
//! `next_to_trace` gives, clearing weak references by `is_marked`, and `finish_collection`.

use crate::allocate::Offer;
use crate::block::{BLOCK_SIZE, Bitmap, Cells, Contents};
use crate::{Heap, Run, STATE, STATE_OLD, native_stack};
use std::cmp::Reverse;
use tuning::heap::{MAX_IDLE_SHARE, MIN_FREE_SHARE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    Young,
    All,
}

/// What is marked already, and yet may refer to cells that are not.
pub struct Written {
    pub cells: Vec<u32>,
    /// The offset at which each starts.
    pub cards: Vec<u32>,
}

/// How a block's free memory is divided.
struct Gaps {
    count: u32,
    /// See [`Offer::gap`].
    typical: u16,
}

impl Gaps {
    fn of(cells: &Cells) -> Gaps {
        let (mut count, mut bytes_by_magnitude) = (0, [0; u16::BITS as usize]);
        for gap in cells.gaps_from(0) {
            count += 1;
            bytes_by_magnitude[(gap.end - gap.start).ilog2() as usize] += gap.end - gap.start;
        }
        let mut bytes = 0;
        let magnitude = bytes_by_magnitude.iter().rposition(|more| {
            bytes += more;
            bytes >= BLOCK_SIZE / MIN_FREE_SHARE / 2
        });
        Gaps { count, typical: 1 << magnitude.unwrap_or(0) }
    }
}

impl Heap {
    pub fn begin_collection(&mut self, generation: Generation) -> Written {
        self.drop_spares();
        for Run { cursor, limit } in std::mem::replace(&mut self.runs, [Run::default(); _]) {
            if cursor < limit
                && let block = self.block_before(limit)
                && let start = self.block_start(block)
                && let Contents::Small(cells) = &mut self.blocks[block as usize].contents
            {
                cells.take_back(cursor - start..limit - start);
            }
        }
        (self.generation, self.shared_block) = (generation, None);
        if generation == Generation::All {
            self.marks = vec![0; self.marks.len()];
        }
        self.take_written(generation)
    }

    /// Immortal cells, and the null offset, count as marked.
    #[inline(always)]
    pub fn is_marked(&self, cell: u32) -> bool {
        cell.checked_sub(self.start)
            .is_none_or(|relative| self.marks[relative as usize / 512] >> (relative / 8 % 64) & 1 != 0)
    }

    #[inline(always)]
    pub fn mark(&mut self, cell: u32) {
        let Some(relative) = cell.checked_sub(self.start) else { return };
        let (word, bit) = (&mut self.marks[relative as usize / 512], 1 << (relative / 8 % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.mark_stack.push(cell);
        }
    }

    /// The mortal cell that `offset` points into, if it survived the last collection or was handed out since.
    #[inline]
    pub fn cell_containing(&self, offset: u32) -> Option<u32> {
        let relative = offset.checked_sub(self.start)?;
        let (block, position) = (relative / BLOCK_SIZE, relative % BLOCK_SIZE);
        match &self.blocks.get(block as usize)?.contents {
            Contents::Free => None,
            Contents::Small(cells) => Some(self.block_start(block) + cells.cell_containing(position)?),
            Contents::Large { .. } => Some(self.block_start(block)),
            &Contents::LargeTail { head } => Some(self.block_start(head)),
        }
    }

    /// Visits each offset that the registers and the native stack below `stack_base` may hold.
    pub fn visit_native_stack(&mut self, stack_base: usize, mut visit: impl FnMut(&mut Heap, u32)) {
        let base = self.region.base() as usize;
        native_stack::for_each_word(stack_base, |word| {
            let address = u32::try_from(word.wrapping_sub(base)).unwrap_or(0);
            for offset in [word as u32, (word >> 32) as u32, address] {
                visit(self, offset);
                // A pointer just past a cell keeps it too.
                visit(self, offset.wrapping_sub(1));
            }
        });
    }

    /// A marked cell whose references have yet to be marked.
    #[inline(always)]
    pub fn next_to_trace(&mut self) -> Option<u32> {
        // A cell waits in the queue while its memory is fetched.
        while self.fetching.len() < tuning::heap::FETCH_AHEAD
            && let Some(cell) = self.mark_stack.pop()
        {
            self.region.prefetch(cell);
            self.fetching.push_back(cell);
        }
        let cell = self.fetching.pop_front()?;
        self.region.write_at(cell, STATE as u16, STATE_OLD);
        Some(cell)
    }

    /// Has a small cell that a young collection has traced stay young. No cell that grows old may refer to it.
    pub fn keep_young(&mut self, cell: u32) {
        self.region.write_at(cell, STATE as u16, 0u8);
        self.kept_young.push(cell);
    }

    /// Frees each cell that is not marked.
    pub fn finish_collection(&mut self) {
        let (old_bytes_before, mut young_blocks) = (self.old_bytes, std::mem::take(&mut self.young_blocks));
        match self.generation {
            Generation::Young => {
                young_blocks.sort_unstable();
                young_blocks.dedup();
                young_blocks.into_iter().for_each(|block| self.take_stock(block));
                self.unmark_kept_young();
            }
            Generation::All => {
                self.offers.clear();
                self.idle_bytes = 0;
                (0..self.blocks.len() as u32).for_each(|block| self.take_stock(block));
            }
        }
        self.plan_next_collection(old_bytes_before);
        self.new_bytes = 0;
        if self.generation == Generation::All {
            let needed = self.bytes_until_full_collection();
            self.trim(needed + needed / tuning::heap::TRIM_MARGIN);
        }
    }

    fn unmark_kept_young(&mut self) {
        for relative in self.kept_young.drain(..).map(|cell| cell - self.start) {
            self.marks[relative as usize / 512] &= !(1 << (relative / 8 % 64));
            self.young_blocks.push(relative / BLOCK_SIZE);
        }
    }

    /// Frees the block, or offers its gaps, according to its marks.
    fn take_stock(&mut self, index: u32) {
        let marks: &Bitmap = &self.marks.as_chunks().0[index as usize];
        let block = &mut self.blocks[index as usize];
        if let Some(offer) = block.offer.take() {
            self.offers.remove(&offer);
        }
        let (live_bytes, count) = match &mut block.contents {
            Contents::Free | Contents::LargeTail { .. } => return,
            &mut Contents::Large { blocks } => (if marks[0] == 0 { 0 } else { blocks * BLOCK_SIZE }, blocks),
            Contents::Small(_) if marks.iter().fold(0, |any, word| any | word) == 0 => (0, 1),
            Contents::Small(cells) => (cells.keep_marked(marks), 1),
        };
        self.old_bytes = self.old_bytes - block.live_bytes as usize + live_bytes as usize;
        block.is_trimmed &= live_bytes == block.live_bytes;
        block.live_bytes = live_bytes;
        if live_bytes == 0 {
            self.release_blocks(index, count);
        } else if live_bytes < BLOCK_SIZE - BLOCK_SIZE / MIN_FREE_SHARE {
            self.offer(index, BLOCK_SIZE - live_bytes);
        }
    }

    fn offer(&mut self, block: u32, free_bytes: u32) {
        let Contents::Small(cells) = &self.blocks[block as usize].contents else { return };
        let gaps = Gaps::of(cells);
        let most_idle = self.pacing.most_idle_bytes().min(self.limit / MAX_IDLE_SHARE);
        let may_idle = self.generation == Generation::Young && self.idle_bytes < most_idle;
        if may_idle && free_bytes < gaps.count * self.pacing.smallest_useful_gap() {
            self.idle_bytes += free_bytes as usize;
        } else {
            let offer = Offer { class: cells.class, gap: Reverse(gaps.typical), block };
            self.offers.insert(offer);
            self.blocks[block as usize].offer = Some(offer);
        }
    }
}
