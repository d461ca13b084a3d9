//! Marking, write barriers, and deciding when to collect.
//!
//! A collection is `begin_collection`, marking the roots and the written cells, tracing each cell that `next_to_trace`
//! gives, clearing weak references by `is_marked`, and `finish_collection`.

use crate::allocate::Contents;
use crate::{BLOCK_SIZE, Heap, Run, STATE, STATE_OLD, STATE_PRISTINE, class_size, native_stack};

/// Small, so that the young generation keeps to memory that is already touched and cached.
pub(crate) const MIN_YOUNG_BUDGET: usize = 4 << 20;
const MAX_YOUNG_BUDGET: usize = 32 << 20;
pub(crate) const MIN_OLD_BUDGET: usize = 64 << 20;
/// Allocating through gaps smaller than this, on average, costs more than touching fresh memory.
const SMALLEST_USEFUL_GAP: u32 = 256;
/// At most this much is left in such gaps until the next full collection, and less under a small limit.
const MAX_IDLE_BYTES: usize = 16 << 20;
/// Under stress, one collection in this many is a full one.
const STRESS_FULL_PERIOD: u64 = 8;
const FETCH_AHEAD: usize = 12;
pub const CARD_SIZE: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    Young,
    All,
}

fn bit_is_set(bits: &[u64], index: u32) -> bool {
    bits[index as usize / 64] >> (index % 64) & 1 != 0
}

impl Heap {
    /// Must follow each store of a reference into `owner`, before the next allocation.
    #[inline(always)]
    pub fn barrier(&mut self, owner: u32) {
        if self.region.read_at::<u8>(owner, STATE as i16) != 0 {
            self.remember(owner);
        }
    }

    #[inline(never)]
    fn remember(&mut self, owner: u32) {
        if self.region.read::<u8>(owner + STATE) == STATE_PRISTINE {
            self.written_immortals.push(owner);
        }
        self.region.write(owner + STATE, 0u8);
        self.remembered.push(owner);
    }

    /// Stops taking as roots the immortal cells that nothing can reach any more. A full collection has just run.
    pub fn forget_immortals(&mut self, is_dead: impl Fn(u32) -> bool) {
        self.written_immortals.retain(|&cell| !is_dead(cell));
    }

    pub fn written_immortals(&self) -> &[u32] {
        &self.written_immortals
    }

    /// The barrier for a slot of a large store, which is `owner` or belongs to it. Only the slot's card is scanned.
    #[inline]
    pub fn card_barrier(&mut self, owner: u32, slot: u32) {
        match self.region.read::<u8>(owner + STATE) {
            0 => {}
            STATE_PRISTINE => self.remember(owner),
            _ => {
                let card = slot / CARD_SIZE;
                if card as usize / 64 >= self.card_bits.len() {
                    self.card_bits.resize(card as usize / 64 + 1, 0);
                }
                if !bit_is_set(&self.card_bits, card) {
                    self.card_bits[card as usize / 64] |= 1 << (card % 64);
                    self.dirty_cards.push(card * CARD_SIZE);
                }
            }
        }
    }

    /// The collection to run before allocating `size` more bytes, if one is due.
    #[inline]
    pub fn collection_due(&self, size: usize) -> Option<Generation> {
        let is_just_collected = self.last_was_full && self.young_bytes + size <= MIN_YOUNG_BUDGET / 4;
        if !self.has_room_for(size) && !is_just_collected {
            return Some(Generation::All);
        }
        if self.options.stress.is_some() && self.allocations_until_stress == 0 {
            let full = self.collections % STRESS_FULL_PERIOD == STRESS_FULL_PERIOD - 1;
            return Some(if full { Generation::All } else { Generation::Young });
        }
        (self.young_bytes >= self.young_budget).then(|| {
            if self.old_bytes + self.buffers.size() + self.code_bytes > self.old_budget {
                Generation::All
            } else {
                Generation::Young
            }
        })
    }

    /// Gives the old cells to trace again and the starts of the cards to scan.
    pub fn begin_collection(&mut self, generation: Generation) -> (Vec<u32>, Vec<u32>) {
        for class in 0..self.runs.len() {
            let run = std::mem::take::<Run>(&mut self.runs[class]);
            if let Some(block) = self.classes[class].current.take()
                && run.cursor < run.limit
            {
                self.blocks[block as usize].allocated_to = run.cursor - self.block_start(block);
            }
        }
        let (remembered, cards) = (std::mem::take(&mut self.remembered), std::mem::take(&mut self.dirty_cards));
        for &cell in &remembered {
            self.region.write(cell + STATE, STATE_OLD);
        }
        for card in &cards {
            self.card_bits[(card / CARD_SIZE / 64) as usize] = 0;
        }
        if generation == Generation::Young {
            return (remembered, cards);
        }
        let cleared = vec![0; self.marks.len()];
        self.previous_marks = Some(std::mem::replace(&mut self.marks, cleared));
        (self.written_immortals.clone(), Vec::new())
    }

    /// Immortal cells, and the null offset, count as marked.
    #[inline(always)]
    pub fn is_marked(&self, cell: u32) -> bool {
        cell < self.start || bit_is_set(&self.marks, (cell - self.start) / 8)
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

    /// The mortal cell that `offset` points into, if it survived the last collection or was allocated since.
    pub fn cell_containing(&self, offset: u32) -> Option<u32> {
        let relative = offset.checked_sub(self.start)?;
        let mut index = relative / BLOCK_SIZE;
        let within = match self.blocks.get(index as usize)?.contents {
            Contents::Free => return None,
            Contents::Small { class } => relative % BLOCK_SIZE - relative % BLOCK_SIZE % class_size(class.into()),
            Contents::Large { .. } => 0,
            Contents::LargeTail { head } => {
                index = head;
                0
            }
        };
        let cell = index * BLOCK_SIZE + within;
        let survivors = self.previous_marks.as_ref().unwrap_or(&self.marks);
        (within < self.blocks[index as usize].allocated_to || bit_is_set(survivors, cell / 8))
            .then(|| self.start + cell)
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
        while self.fetching.len() < FETCH_AHEAD
            && let Some(cell) = self.mark_stack.pop()
        {
            self.region.prefetch(cell);
            self.fetching.push_back(cell);
        }
        let cell = self.fetching.pop_front()?;
        self.region.write_at(cell, STATE as u16, STATE_OLD);
        Some(cell)
    }

    pub fn finish_collection(&mut self) {
        let old_bytes_before = self.old_bytes;
        let young_blocks = std::mem::take(&mut self.young_blocks);
        self.last_was_full = self.previous_marks.take().is_some();
        if self.last_was_full {
            self.classes.iter_mut().for_each(|class| class.reusable.clear());
            self.idle_bytes = 0;
            (0..self.blocks.len() as u32).rev().for_each(|block| self.take_stock(block));
            self.old_budget = MIN_OLD_BUDGET.max(2 * (self.old_bytes + self.buffers.size() + self.code_bytes));
        } else {
            young_blocks.into_iter().rev().for_each(|block| self.take_stock(block));
            // When much survives, waiting longer gives more of it time to die.
            let survived = self.old_bytes.saturating_sub(old_bytes_before);
            if survived > self.young_budget / 4 {
                self.young_budget = MAX_YOUNG_BUDGET.min(2 * self.young_budget);
            } else if survived < self.young_budget / 32 {
                self.young_budget = MIN_YOUNG_BUDGET.max(self.young_budget / 2);
            }
        }
        self.young_bytes = 0;
        self.collections += 1;
        self.allocations_until_stress = self.options.stress.unwrap_or(0);
    }

    /// Frees the block, or offers it for reuse, according to its marks.
    fn take_stock(&mut self, index: u32) {
        const WORDS: usize = BLOCK_SIZE as usize / 512;
        let marks = &self.marks[index as usize * WORDS..][..WORDS];
        let block = &mut self.blocks[index as usize];
        let (live_bytes, count) = match block.contents {
            Contents::Free | Contents::LargeTail { .. } => return,
            Contents::Large { blocks } => (if marks[0] == 0 { 0 } else { blocks * BLOCK_SIZE }, blocks),
            Contents::Small { class } => {
                let live_bytes = marks.iter().map(|word| word.count_ones()).sum::<u32>() * class_size(class.into());
                if (1..BLOCK_SIZE * 3 / 4).contains(&live_bytes) {
                    let (free, step) = (BLOCK_SIZE - live_bytes, class_size(class.into()) / 8);
                    // A marked cell that has no marked cell straight after it starts a gap.
                    let gaps: u32 = marks.iter().map(|word| (word & !word.unbounded_shr(step)).count_ones()).sum();
                    let may_idle = !self.last_was_full && self.idle_bytes < MAX_IDLE_BYTES.min(self.options.limit / 64);
                    if may_idle && free < gaps * SMALLEST_USEFUL_GAP {
                        self.idle_bytes += free as usize;
                    } else {
                        self.classes[usize::from(class)].reusable.push(index);
                    }
                }
                (live_bytes, 1)
            }
        };
        self.old_bytes = self.old_bytes - block.live_bytes as usize + live_bytes as usize;
        block.live_bytes = live_bytes;
        block.allocated_to = 0;
        if live_bytes == 0 {
            self.free_blocks(index, count);
        }
    }
}
