//! The heap: one region addressed by 32-bit offsets, with a non-moving generational collector. It knows nothing of
//! JavaScript: its user says what a cell refers to, and drives each collection.
//!
//! ```text
//! 0            start                                                         the ceiling     4 GiB
//! | immortal   | small cells | small cells | one large cell | free | ...     | reserve       |
//!   cells        `------------- blocks of 32 KiB ------------------'
//! ```
//!
//! The *immortal* cells are a mapped image or a fixed prefix, and are never freed. Every cell starts with eight bytes, of
//! which the heap owns only the one at [`STATE`].
//!
//! **Allocating.** Each size class has a *run* of free cells, through which Rust and compiled code bump a cursor. When a
//! run is used up, the class gets the next gap that fits (`allocate`). A block records where its cells start and end
//! (`block`), so a gap can serve any size, whatever was there before.
//!
//! **Collecting.** Mark bits are in a side table and are *sticky*: a marked cell stays marked, and so is old, until the next
//! full collection. A young collection therefore stops at old cells, and starts from those that the write barrier has
//! seen change (`barrier`). Dead cells are never visited: the marks say where the gaps are (`collect`).
//!
//! **Memory follows what is alive.** `pacing` decides when to collect, and `trim` gives back to the system the pages that
//! will not be needed soon. `bytes` has the memory of buffers, which may lie outside the region.
//!
//! # Trust
//! This crate's functions are not marked `unsafe`, yet a wrong offset or [`ByteSpan`] breaks memory safety. It forms one
//! trusted unit with `vm`, `builtins` and `jit`, and only the `glowplug` crate's API is safe for any caller.

mod allocate;
mod barrier;
mod block;
mod bytes;
mod collect;
mod forerunner;
mod image;
mod mapping;
mod native_stack;
mod pacing;
mod region;
mod size_class;
mod trim;

pub use allocate::Run;
pub use barrier::CARD_SIZE;
pub use bytes::{ByteSpan, BytesMut, OwnedBytes, PinnedBytes, Reservation};
pub use collect::{Generation, Written};
pub use image::{ALIGNMENT as IMAGE_ALIGNMENT, Image, ImageError, ImageSource, ImageWriter, Section};
pub use mapping::{Mapping, address_space_limit, prefault};
pub use native_stack::{stack_position, thread_stack};
pub use pacing::OutsideMemory;
pub use region::{Plain, Region, RemoteWord};
pub use size_class::{CLASS_COUNT, MAX_SMALL, class_of, class_size};

use allocate::Offer;
use block::{BLOCK_SIZE, Block};
use std::collections::{BTreeSet, VecDeque};
use std::io;

/// The offset within a cell of its state byte. Zero means that stores into the cell need no barrier.
pub const STATE: u32 = 5;
/// The cell has survived a collection and has not been written to since.
pub const STATE_OLD: u8 = 1;
/// The cell is immortal and has never been written to.
pub const STATE_PRISTINE: u8 = 2;

/// How a region is divided, in sixteenths of the room for cells. What lies past the ceiling is a reserve for allocations that cannot
/// fail, and the last of that is kept for small cells.
const LIMIT_SHARE: usize = 11;
const CEILING_SHARE: usize = 14;
const LARGE_RESERVE_SHARE: usize = 15;

#[derive(Clone, Copy, Debug)]
pub struct HeapOptions {
    /// Bytes of cells, buffers and machine code.
    pub limit: usize,
    /// Collect after this many allocations, for testing.
    pub stress: Option<u32>,
}

impl HeapOptions {
    pub const MAX_LIMIT: usize = Region::FULL_SIZE / 16 * LIMIT_SHARE;
}

impl Default for HeapOptions {
    fn default() -> Self {
        HeapOptions { limit: HeapOptions::MAX_LIMIT, stress: None }
    }
}

pub struct Heap {
    pub region: Region,
    /// Where each size class is allocating. Compiled code bumps these too.
    pub runs: [Run; CLASS_COUNT],
    limit: usize,
    /// How much of the region cells may take.
    room: usize,
    immortal_bytes: u32,
    /// Where the blocks start. Every cell before that is immortal.
    start: u32,

    blocks: Vec<Block>,
    /// A bit for each block that is free. The words before `first_free_word` are zero.
    free_blocks: Vec<u64>,
    first_free_word: usize,
    blocks_in_use: usize,
    /// The blocks that the last collections left with gaps worth using.
    offers: BTreeSet<Offer>,
    /// The block that all size classes start in, until the first collection.
    shared_block: Option<u32>,
    /// For each stretch the size of a huge page: whether only a part of it has been given back.
    is_holed: Vec<bool>,
    /// The blocks that have been allocated from since the last collection, or in which that left cells young.
    young_blocks: Vec<u32>,
    /// See [`Heap::keep_young`].
    kept_young: Vec<u32>,

    /// A bit for each eight bytes from `start`, set at the start of each old cell.
    marks: Vec<u64>,
    mark_stack: Vec<u32>,
    fetching: VecDeque<u32>,
    /// Of the collection that is running, or else of the last.
    generation: Generation,
    barriers: barrier::Barriers,

    /// Of the cells that survived the last collection.
    old_bytes: usize,
    /// Of the runs and large cells that have been handed out since.
    new_bytes: usize,
    /// Free, but in gaps that are too small to be offered.
    idle_bytes: usize,
    /// Of the machine code and the buffers that cells own outside the region.
    owned_bytes: usize,
    spares: bytes::Spares,
    pacing: pacing::Pacing,
}

impl Heap {
    /// A heap whose first `immortal_bytes` are the caller's to fill with immortal cells. Where address space is short, its
    /// limit is lower than was asked for.
    pub fn new(options: HeapOptions, immortal_bytes: u32) -> io::Result<Heap> {
        let immortal_bytes = immortal_bytes.max(1).next_multiple_of(BLOCK_SIZE);
        // Return addresses stay on the stack for long, and would keep alive any cell that they seemed to point into.
        let start = immortal_bytes.max(mapping::end_of_low_executable().next_multiple_of(BLOCK_SIZE));
        let region = Region::reserve_to_fit(immortal_bytes, start, options.limit)?;
        Ok(Heap::in_region(region, options, immortal_bytes, start))
    }

    /// Has allocation start in a huge page, which takes less time than the faults of fifty small ones. No cell has been allocated.
    pub(crate) fn expect_growth(&mut self) {
        let start = self.start.next_multiple_of(region::HUGE_PAGE as u32);
        self.room -= (start - self.start) as usize;
        self.start = start;
        self.region.use_huge_pages_from(start as usize);
    }

    fn in_region(region: Region, options: HeapOptions, immortal_bytes: u32, start: u32) -> Heap {
        let room = region.size() - (start - immortal_bytes) as usize;
        // A whole region has reserve enough to spare what is skipped at its start.
        let most = if region.size() == Region::FULL_SIZE { HeapOptions::MAX_LIMIT } else { room / 16 * LIMIT_SHARE };
        Heap {
            runs: [Run::default(); CLASS_COUNT],
            limit: options.limit.min(most),
            room,
            region,
            immortal_bytes,
            start,
            blocks: Vec::new(),
            free_blocks: Vec::new(),
            first_free_word: 0,
            blocks_in_use: 0,
            offers: BTreeSet::new(),
            shared_block: None,
            is_holed: Vec::new(),
            young_blocks: Vec::new(),
            kept_young: Vec::new(),
            marks: Vec::new(),
            mark_stack: Vec::new(),
            fetching: VecDeque::new(),
            generation: Generation::Young,
            barriers: Default::default(),
            old_bytes: 0,
            new_bytes: 0,
            idle_bytes: 0,
            owned_bytes: 0,
            spares: Default::default(),
            pacing: pacing::Pacing::new(options.stress),
        }
    }

    /// The most that [`Heap::size`] may be.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The bytes that count against the limit. They include the cells that have died since the last collection.
    pub fn size(&self) -> usize {
        self.immortal_bytes as usize + self.old_bytes + self.new_bytes + self.owned_bytes + self.charged_bytes()
    }

    /// [`Heap::size`], with the gaps between cells.
    pub fn footprint(&self) -> usize {
        self.immortal_bytes as usize
            + self.blocks_in_use * BLOCK_SIZE as usize
            + self.owned_bytes
            + self.charged_bytes()
    }

    /// Counts against the limit memory that a cell owns outside the region.
    pub fn add_owned(&mut self, bytes: usize) {
        self.owned_bytes += bytes;
        self.hasten_collection(bytes);
    }

    pub fn remove_owned(&mut self, bytes: usize) {
        self.owned_bytes -= bytes;
    }

    /// The offset past the last cell.
    pub fn extent(&self) -> u32 {
        self.block_start(self.blocks.len() as u32)
    }

    /// Whether `more` bytes can be added within the limit.
    pub fn has_room_for(&self, more: usize) -> bool {
        self.size().saturating_add(more) <= self.limit
    }

    #[inline]
    pub fn is_immortal(&self, offset: u32) -> bool {
        offset < self.start
    }

    fn block_start(&self, block: u32) -> u32 {
        self.start + block * BLOCK_SIZE
    }
}
