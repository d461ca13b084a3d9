//! Finding room for cells: runs in the gaps of blocks, and whole blocks.

use crate::block::{BITMAP_LEN, BLOCK_SIZE, Block, Cells, Contents};
use crate::size_class::{MAX_SMALL, class_of, class_size};
use crate::{CEILING_SHARE, Heap, LARGE_RESERVE_SHARE};
use std::cmp::Reverse;

/// Free cells in a row.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    pub cursor: u32,
    pub limit: u32,
}

impl Run {
    /// Where compiled code finds the limit, after the cursor.
    pub const LIMIT: i32 = std::mem::offset_of!(Run, limit) as i32;
}

/// A block with gaps. The order puts first, for each class, the block with the largest gaps and the lowest offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Offer {
    /// See [`Cells::class`].
    pub(crate) class: Option<u8>,
    /// A power of two. Gaps of at least this size make up a good part of the block.
    pub(crate) gap: Reverse<u16>,
    pub(crate) block: u32,
}

impl Heap {
    /// The quick way to get `size` uninitialized bytes. If it fails, consider collecting, then call `allocate`.
    #[inline(always)]
    pub fn bump(&mut self, size: u32) -> Option<u32> {
        if size > MAX_SMALL {
            return None;
        }
        let class = class_of(size);
        let run = &mut self.runs[class];
        let (cell, end) = (run.cursor, run.cursor + class_size(class));
        if end > run.limit {
            return None;
        }
        run.cursor = end;
        Some(cell)
    }

    /// Allocates without collecting. The limit is the caller's to check: this fails only if no gap fits and the blocks have
    /// reached their ceiling, which bounds what fragmentation can add to the limit.
    pub fn allocate(&mut self, size: u32) -> Option<u32> {
        self.allocate_below(size, (self.limit + self.limit / 2).min(self.room / 16 * CEILING_SHARE))
    }

    /// `allocate`, with no regard to the ceiling.
    pub fn allocate_from_reserve(&mut self, size: u32) -> Option<u32> {
        let ceiling = if size > MAX_SMALL { self.room / 16 * LARGE_RESERVE_SHARE } else { usize::MAX };
        self.allocate_below(size, ceiling)
    }

    fn allocate_below(&mut self, size: u32, ceiling: usize) -> Option<u32> {
        self.pacing.count_allocation();
        if size > MAX_SMALL {
            return self.allocate_large(size, ceiling);
        }
        self.bump(size).or_else(|| {
            self.refill(class_of(size), ceiling)?;
            self.bump(size)
        })
    }

    /// The block that a run lies in, given its limit.
    pub(crate) fn block_before(&self, limit: u32) -> u32 {
        (limit - 1 - self.start) / BLOCK_SIZE
    }

    /// Gives the class its next run: further on in the same block, or else in another.
    fn refill(&mut self, class: usize, ceiling: usize) -> Option<()> {
        let mut place = match self.runs[class].limit {
            0 => self.shared_block.map(|block| (block, 0)),
            limit => Some(self.block_before(limit)).map(|block| (block, limit - self.block_start(block))),
        };
        while place.and_then(|(block, from)| self.start_run(class, block, from)).is_none() {
            let block = self.block_for(class, ceiling)?;
            self.young_blocks.push(block);
            if !self.pacing.has_collected() {
                self.shared_block.get_or_insert(block);
            }
            place = Some((block, 0));
        }
        Some(())
    }

    /// Makes a run of the block's first gap, from position `from` on, that the class's cells fit.
    fn start_run(&mut self, class: usize, block: u32, from: u32) -> Option<()> {
        let (size, block_start) = (class_size(class), self.block_start(block));
        let longest = match self.shared_block {
            // Each allocation must then come here, to be counted.
            _ if self.pacing.is_stressed() => size,
            Some(shared) if shared == block => size.max(tuning::heap::FIRST_RUN),
            _ => BLOCK_SIZE,
        };
        let Block { contents: Contents::Small(cells), is_trimmed, .. } = &mut self.blocks[block as usize] else {
            return None;
        };
        let gap = cells.gaps_from(from).find(|gap| gap.end - gap.start >= size)?;
        let end = gap.start + (gap.end - gap.start).min(longest) / size * size;
        cells.hand_out(gap.start..end, class);
        *is_trimmed = false;
        self.new_bytes += (end - gap.start) as usize;
        self.runs[class] = Run { cursor: block_start + gap.start, limit: block_start + end };
        Some(())
    }

    /// The class's own gaps come first, since they fit exactly. Then comes memory that has been touched: free blocks, and the
    /// gaps that other classes have left. The heap grows only when there is neither.
    fn block_for(&mut self, class: usize, ceiling: usize) -> Option<u32> {
        let size = class_size(class);
        let own = self.first_offer_from(Some(class as u8));
        let own = own.filter(|offer| offer.class == Some(class as u8) && 2 * u32::from(offer.gap.0) > size);
        let lowest_free = self.find_free_blocks(1);
        let can_reuse_block = self.has_blocks_below(1, ceiling)
            && self.blocks.get(lowest_free as usize).is_some_and(|block| !block.is_trimmed);
        let Some(offer) = own.or_else(|| (!can_reuse_block).then(|| self.offer_of_any_class(size))?) else {
            self.take_blocks(lowest_free, 1, ceiling)?;
            self.blocks[lowest_free as usize].contents = Contents::Small(Cells::empty());
            return Some(lowest_free);
        };
        self.offers.remove(&offer);
        self.blocks[offer.block as usize].offer = None;
        if let Contents::Small(cells) = &mut self.blocks[offer.block as usize].contents {
            // If no gap turns out to fit, the block is not offered to this class as its own again.
            cells.class = None;
        }
        Some(offer.block)
    }

    /// The best offer of this class, or else of the next class that has one.
    fn first_offer_from(&self, class: Option<u8>) -> Option<Offer> {
        self.offers.range(Offer { class, gap: Reverse(u16::MAX), block: 0 }..).next().copied()
    }

    fn offer_of_any_class(&self, size: u32) -> Option<Offer> {
        let next_class = |offer: &Offer| self.first_offer_from(Some(offer.class.map_or(0, |class| class + 1)));
        let best_of_each_class = std::iter::successors(self.first_offer_from(None), next_class);
        best_of_each_class.min_by_key(|offer| offer.gap).filter(|offer| u32::from(offer.gap.0) >= size)
    }

    fn allocate_large(&mut self, size: u32, ceiling: usize) -> Option<u32> {
        let count = size.div_ceil(BLOCK_SIZE);
        let head = self.find_free_blocks(count);
        self.take_blocks(head, count, ceiling)?;
        for block in &mut self.blocks[head as usize..][..count as usize] {
            (block.contents, block.is_trimmed) = (Contents::LargeTail { head }, false);
        }
        self.blocks[head as usize].contents = Contents::Large { blocks: count };
        self.young_blocks.push(head);
        self.new_bytes += count as usize * BLOCK_SIZE as usize;
        Some(self.block_start(head))
    }

    /// The lowest `count` free blocks in a row, since low blocks are the likeliest to have been touched. They may reach past
    /// the blocks that the heap has so far.
    fn find_free_blocks(&mut self, count: u32) -> u32 {
        while self.free_blocks.get(self.first_free_word) == Some(&0) {
            self.first_free_word += 1;
        }
        let known = self.blocks.len() as u32;
        let mut first = (self.first_free_word as u32 * 64).min(known);
        let mut next = first;
        while next < known && next - first < count {
            let free = self.free_blocks[next as usize / 64] >> (next % 64);
            if free & 1 == 0 {
                next = (next + free.trailing_zeros().min(64 - next % 64)).min(known);
                first = next;
            } else {
                next += 1;
            }
        }
        first
    }

    fn has_blocks_below(&self, count: u32, ceiling: usize) -> bool {
        self.immortal_bytes as usize + (self.blocks_in_use + count as usize) * BLOCK_SIZE as usize <= ceiling
    }

    fn take_blocks(&mut self, first: u32, count: u32, ceiling: usize) -> Option<()> {
        let end = (first + count) as usize;
        // The region's last block stays unused, so that no cursor wraps.
        let region_blocks = (self.region.size() - self.start as usize) / BLOCK_SIZE as usize;
        if end >= region_blocks || !self.has_blocks_below(count, ceiling) {
            return None;
        }
        if end > self.blocks.len() {
            self.blocks.resize_with(end, || Block::UNTOUCHED);
            self.free_blocks.resize(end.div_ceil(64), 0);
            self.marks.resize(end * BITMAP_LEN, 0);
            self.region.note_growth(self.start as usize..self.start as usize + end * BLOCK_SIZE as usize);
        }
        (first as usize..end).for_each(|block| self.free_blocks[block / 64] &= !(1 << (block % 64)));
        self.blocks_in_use += count as usize;
        Some(())
    }

    pub(crate) fn release_blocks(&mut self, first: u32, count: u32) {
        for block in first as usize..(first + count) as usize {
            self.blocks[block] = Block { is_trimmed: false, ..Block::UNTOUCHED };
            self.free_blocks[block / 64] |= 1 << (block % 64);
        }
        self.first_free_word = self.first_free_word.min(first as usize / 64);
        self.blocks_in_use -= count as usize;
    }
}
