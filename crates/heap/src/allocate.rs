//! Size classes, blocks, and bump allocation through the gaps between marked cells.

use crate::{BLOCK_SIZE, Heap};

const SIZES: [u32; CLASS_COUNT] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 96, 112, 128, 144, 160, 192, 224, 272, 320, 384, 448, 544, 680, 840, 1056,
    1360, 1720, 2184, 2728, 3272, 4096, 4680, 5456, 6552, 8192, 10920, 16384,
];
pub const CLASS_COUNT: usize = 36;
/// Larger cells get blocks of their own.
pub const MAX_SMALL: u32 = SIZES[CLASS_COUNT - 1];

const CLASS_BY_WORDS: [u8; MAX_SMALL as usize / 8 + 1] = {
    let mut table = [0; MAX_SMALL as usize / 8 + 1];
    let (mut words, mut class) = (0, 0);
    while words < table.len() {
        if words as u32 * 8 > SIZES[class] {
            class += 1;
        }
        table[words] = class as u8;
        words += 1;
    }
    table
};

/// The class of cells of `size` bytes, which is at most [`MAX_SMALL`].
#[inline(always)]
pub const fn class_of(size: u32) -> usize {
    CLASS_BY_WORDS[size.div_ceil(8) as usize] as usize
}

#[inline(always)]
pub const fn class_size(class: usize) -> u32 {
    SIZES[class]
}

/// Free cells in a row.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    pub cursor: u32,
    pub limit: u32,
}

#[derive(Default)]
pub(crate) struct Class {
    pub(crate) current: Option<u32>,
    /// Blocks that the last collection left with enough free cells.
    pub(crate) reusable: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    Free,
    Small { class: u8 },
    Large { blocks: u32 },
    LargeTail { head: u32 },
}

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) contents: Contents,
    /// Each cell before this position in the block is marked, or was allocated since the last collection.
    pub(crate) allocated_to: u32,
    /// As of the last collection.
    pub(crate) live_bytes: u32,
}

const FREE: Block = Block { contents: Contents::Free, allocated_to: 0, live_bytes: 0 };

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

    /// Allocates without collecting and without regard to the limit. Fails only when the region is full.
    pub fn allocate(&mut self, size: u32) -> Option<u32> {
        self.allocations_until_stress = self.allocations_until_stress.saturating_sub(1);
        if size > MAX_SMALL {
            return self.allocate_large(size);
        }
        self.bump(size).or_else(|| {
            self.refill(class_of(size))?;
            self.bump(size)
        })
    }

    /// Counts memory outside the region towards the next collection.
    pub fn note_external_allocation(&mut self, bytes: usize) {
        self.young_bytes += bytes;
    }

    pub(crate) fn block_start(&self, block: u32) -> u32 {
        self.start + block * BLOCK_SIZE
    }

    fn refill(&mut self, class: usize) -> Option<()> {
        let size = class_size(class);
        loop {
            if let Some(block) = self.classes[class].current
                && let Some(mut run) = self.next_run(block, size)
            {
                if self.options.stress.is_some() {
                    run.limit = run.cursor + size;
                }
                self.blocks[block as usize].allocated_to = run.limit - self.block_start(block);
                self.young_bytes += (run.limit - run.cursor) as usize;
                self.runs[class] = run;
                return Some(());
            }
            let block = self.classes[class].reusable.pop().or_else(|| self.take_blocks(1))?;
            self.blocks[block as usize].contents = Contents::Small { class: class as u8 };
            self.young_blocks.push(block);
            self.classes[class].current = Some(block);
        }
    }

    fn next_run(&self, block: u32, size: u32) -> Option<Run> {
        let start = self.block_start(block);
        let end = start + BLOCK_SIZE / size * size;
        let mut cursor = start + self.blocks[block as usize].allocated_to;
        while cursor < end {
            let limit = self.next_mark(cursor, end);
            if limit > cursor {
                return Some(Run { cursor, limit });
            }
            cursor += size;
        }
        None
    }

    /// The first marked cell in `from..end`, or `end`.
    #[inline]
    fn next_mark(&self, from: u32, end: u32) -> u32 {
        let bit = ((from - self.start) / 8) as usize;
        let last_word = ((end - 1 - self.start) / 512) as usize;
        let mut word = bit / 64;
        let mut bits = self.marks[word] & (u64::MAX << (bit % 64));
        while bits == 0 {
            if word == last_word {
                return end;
            }
            word += 1;
            bits = self.marks[word];
        }
        self.start + (word as u32 * 64 + bits.trailing_zeros()) * 8
    }

    fn allocate_large(&mut self, size: u32) -> Option<u32> {
        let count = size.div_ceil(BLOCK_SIZE);
        let head = self.take_blocks(count)?;
        self.blocks[head as usize] =
            Block { contents: Contents::Large { blocks: count }, allocated_to: 1, live_bytes: 0 };
        for block in head + 1..head + count {
            self.blocks[block as usize].contents = Contents::LargeTail { head };
        }
        self.young_blocks.push(head);
        self.young_bytes += size as usize;
        Some(self.block_start(head))
    }

    /// The lowest `count` free blocks in a row, since low blocks are the likeliest to have been touched.
    fn take_blocks(&mut self, count: u32) -> Option<u32> {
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
        let end = first + count;
        if end > known {
            // The last block stays unused, so that no cursor wraps.
            if end >= (u32::MAX - self.start) / BLOCK_SIZE {
                return None;
            }
            self.blocks.resize(end as usize, FREE);
            self.free_blocks.resize(end.div_ceil(64) as usize, 0);
            self.marks.resize((end * (BLOCK_SIZE / 512)) as usize, 0);
        }
        for block in first..end {
            self.free_blocks[block as usize / 64] &= !(1 << (block % 64));
        }
        self.blocks_in_use += count as usize;
        Some(first)
    }

    pub(crate) fn free_blocks(&mut self, first: u32, count: u32) {
        for block in first..first + count {
            self.blocks[block as usize] = FREE;
            self.free_blocks[block as usize / 64] |= 1 << (block % 64);
        }
        self.first_free_word = self.first_free_word.min(first as usize / 64);
        self.blocks_in_use -= count as usize;
    }
}
