//! What a block holds, and where its cells and gaps are.
//!
//! A block of small cells has two bitmaps, each with a bit for every word of eight bytes. Here it has cells of three, two and
//! four words, of which the middle one then dies:
//!
//! ```text
//!           a a a b b c c c c . . .
//! used      1 1 1 1 1 1 1 1 1 0 0 0     the words that belong to a cell
//! ends      0 0 1 0 1 0 0 0 1 0 0 0     the last word of each cell
//! marks     1 0 0 0 0 1 0 0 0 0 0 0     after a collection: the first word of each survivor
//! used      1 1 1 0 0 1 1 1 1 0 0 0     from each mark up to the next end
//! ```
//!
//! So any offset leads to its cell, as scanning a stack needs, and cells of all sizes can lie side by side.

use crate::allocate::Offer;
use crate::size_class::{CLASS_COUNT, class_size};
use std::ops::Range;

pub(crate) const BLOCK_SIZE: u32 = 32 << 10;
pub(crate) const WORD_SIZE: u32 = 8;
const BLOCK_WORDS: u32 = BLOCK_SIZE / WORD_SIZE;
const BITS: u32 = u64::BITS;
pub(crate) const BITMAP_LEN: usize = (BLOCK_WORDS / BITS) as usize;

pub(crate) type Bitmap = [u64; BITMAP_LEN];

pub(crate) enum Contents {
    Free,
    Small(Box<Cells>),
    /// The start of one cell that takes this many blocks.
    Large {
        blocks: u32,
    },
    LargeTail {
        head: u32,
    },
}

pub(crate) struct Block {
    pub(crate) contents: Contents,
    /// As of the last collection.
    pub(crate) live_bytes: u32,
    /// The system has all of the block's free pages, so using one costs a fault.
    pub(crate) is_trimmed: bool,
    /// How the last collection offered its gaps, if it did.
    pub(crate) offer: Option<Offer>,
}

impl Block {
    pub(crate) const UNTOUCHED: Block =
        Block { contents: Contents::Free, live_bytes: 0, is_trimmed: true, offer: None };
}

/// The cells of one block. Positions are in bytes from the block's start.
pub(crate) struct Cells {
    used: Bitmap,
    ends: Bitmap,
    /// The size class that last allocated here, whose cells are likely to fit the gaps exactly.
    pub(crate) class: Option<u8>,
}

/// For each size class: a bit at each multiple of its size in words.
const STRIDES: [u64; CLASS_COUNT] = {
    let (mut strides, mut class) = ([0; CLASS_COUNT], 0);
    while class < CLASS_COUNT {
        let mut bit = 0;
        while bit < BITS {
            strides[class] |= 1 << bit;
            bit += class_size(class) / WORD_SIZE;
        }
        class += 1;
    }
    strides
};

/// The elements of a bitmap that cover these bytes, each with the bits that do. The range is not empty.
#[inline(always)]
fn masks(bytes: Range<u32>) -> impl Iterator<Item = (usize, u64)> {
    let (first, last) = (bytes.start / WORD_SIZE, bytes.end / WORD_SIZE - 1);
    (first / BITS..last / BITS + 1).map(move |index| {
        let from_first = if index == first / BITS { u64::MAX << (first % BITS) } else { u64::MAX };
        let to_last = if index == last / BITS { u64::MAX >> (BITS - 1 - last % BITS) } else { u64::MAX };
        (index as usize % BITMAP_LEN, from_first & to_last)
    })
}

impl Cells {
    pub(crate) fn empty() -> Box<Cells> {
        Box::new(Cells { used: [0; BITMAP_LEN], ends: [0; BITMAP_LEN], class: None })
    }

    /// The position of the first word from `from` on that is used, or that is not. If there is none, the block's end.
    #[inline(always)]
    fn next_word(&self, from: u32, is_used: bool) -> u32 {
        let (word, flip) = (from / WORD_SIZE, if is_used { 0 } else { u64::MAX });
        let mut wanted = u64::MAX << (word % BITS);
        for index in (word / BITS) as usize..BITMAP_LEN {
            let found = (self.used[index] ^ flip) & wanted;
            if found != 0 {
                return (index as u32 * BITS + found.trailing_zeros()) * WORD_SIZE;
            }
            wanted = u64::MAX;
        }
        BLOCK_SIZE
    }

    #[inline(always)]
    pub(crate) fn gaps_from(&self, mut from: u32) -> impl Iterator<Item = Range<u32>> {
        std::iter::from_fn(move || {
            let start = Some(self.next_word(from, false)).filter(|&start| start < BLOCK_SIZE)?;
            from = self.next_word(start, true);
            Some(start..from)
        })
    }

    /// Divides part of a gap into cells of one class.
    #[inline(always)]
    pub(crate) fn hand_out(&mut self, run: Range<u32>, class: usize) {
        let words = class_size(class) / WORD_SIZE;
        // Where the first end is within an element of the bitmap, and how far that shifts from one element to the next.
        let (mut phase, shift) = ((run.start / WORD_SIZE % BITS + words - 1) % words, words - BITS % words);
        let mut next_ends = || {
            let ends = STRIDES[class].unbounded_shl(phase);
            phase = (phase + shift).min((phase + shift).wrapping_sub(words));
            ends
        };
        if run.start == 0 && run.end + class_size(class) > BLOCK_SIZE && self.next_word(run.end, true) == BLOCK_SIZE {
            // Most runs are whole blocks, which need no masks.
            self.used.fill(u64::MAX);
            self.ends.fill_with(next_ends);
            if run.end < BLOCK_SIZE {
                self.take_back(run.end..BLOCK_SIZE);
            }
        } else {
            for (index, mask) in masks(run) {
                self.used[index] |= mask;
                self.ends[index] |= next_ends() & mask;
            }
        }
        self.class = Some(class as u8);
    }

    /// Makes a gap again of what was handed out but not allocated.
    pub(crate) fn take_back(&mut self, run: Range<u32>) {
        for (index, mask) in masks(run) {
            self.used[index] &= !mask;
            self.ends[index] &= !mask;
        }
    }

    /// The start of the cell that has this position in it.
    #[inline]
    pub(crate) fn cell_containing(&self, position: u32) -> Option<u32> {
        let (mut index, bit) = ((position / WORD_SIZE / BITS) as usize, position / WORD_SIZE % BITS);
        if self.used[index] >> bit & 1 == 0 {
            return None;
        }
        // A cell starts just after the end of another, or of a gap.
        let boundaries = |index: usize| self.ends[index] | !self.used[index];
        let mut before = boundaries(index) & !(u64::MAX << bit);
        while before == 0 && index > 0 {
            index -= 1;
            before = boundaries(index);
        }
        Some((index as u32 * BITS + BITS - before.leading_zeros()) * WORD_SIZE)
    }

    /// Frees the cells that are not marked, and gives the bytes of those that are.
    pub(crate) fn keep_marked(&mut self, marks: &Bitmap) -> u32 {
        let mut carry = false;
        for ((used, ends), &marks) in self.used.iter_mut().zip(&mut self.ends).zip(marks) {
            // Adding a mark to the inverted ends carries up to the cell's end, and flips each bit on the way.
            let sum;
            (sum, carry) = (!*ends).carrying_add(marks, carry);
            *used = sum ^ !*ends;
            *ends &= *used;
        }
        self.used.iter().map(|used| used.count_ones()).sum::<u32>() * WORD_SIZE
    }
}
