//! The heap: one region addressed by 32-bit offsets, with a non-moving generational collector. Knows nothing of
//! JavaScript: its user says what a cell refers to, and drives each collection.
//!
//! The region starts with immortal cells (a mapped image, or a fixed prefix). The rest is blocks, each holding cells
//! of one size or part of one large cell. Mark bits are in a side table and are sticky: a marked cell is old until the
//! next full collection. Nothing is swept: allocation bumps through the gaps between marks.
//!
//! Every cell starts with eight bytes, of which the heap owns only the one at [`STATE`].

mod allocate;
mod buffers;
mod collect;
mod image;
mod mapping;
mod native_stack;
mod region;

pub use allocate::{CLASS_COUNT, MAX_SMALL, Run, class_of, class_size};
pub use buffers::Buffers;
pub use collect::{CARD_SIZE, Generation};
pub use image::{ALIGNMENT as IMAGE_ALIGNMENT, Image, ImageError, ImageSource, ImageWriter, Section};
pub use mapping::Mapping;
pub use native_stack::{stack_position, thread_stack};
pub use region::{Plain, Region, RemoteWord};

use allocate::{Block, Class};

/// The offset within a cell of its state byte. Zero means that stores into the cell need no barrier.
pub const STATE: u32 = 5;
/// The cell has survived a collection and has not been written to since.
pub const STATE_OLD: u8 = 1;
/// The cell is immortal and has never been written to.
pub const STATE_PRISTINE: u8 = 2;

const BLOCK_SIZE: u32 = 32 << 10;

#[derive(Clone, Copy, Debug)]
pub struct HeapOptions {
    /// Bytes of cells and buffers.
    pub limit: usize,
    /// Collect after this many allocations, for testing.
    pub stress: Option<u32>,
}

impl HeapOptions {
    /// The rest of the region is the reserve for allocations that cannot fail.
    pub const MAX_LIMIT: usize = 2816 << 20;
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
    pub buffers: Buffers,
    options: HeapOptions,
    immortal_bytes: u32,
    /// Where the blocks start. Every cell before that is immortal.
    start: u32,
    classes: [Class; CLASS_COUNT],
    blocks: Vec<Block>,
    /// A bit for each block that is free.
    free_blocks: Vec<u64>,
    first_free_word: usize,
    blocks_in_use: usize,
    /// Blocks allocated from since the last collection.
    young_blocks: Vec<u32>,
    /// A bit for each eight bytes from `start`.
    marks: Vec<u64>,
    /// During a full collection, the marks from before it.
    previous_marks: Option<Vec<u64>>,
    mark_stack: Vec<u32>,
    fetching: std::collections::VecDeque<u32>,
    remembered: Vec<u32>,
    written_immortals: Vec<u32>,
    card_bits: Vec<u64>,
    dirty_cards: Vec<u32>,
    code_bytes: usize,
    young_bytes: usize,
    young_budget: usize,
    old_bytes: usize,
    old_budget: usize,
    /// Free, but in blocks that are not offered for reuse.
    idle_bytes: usize,
    allocations_until_stress: u32,
    collections: u64,
    last_was_full: bool,
}

impl Heap {
    /// A heap whose first `immortal_bytes` are the caller's to fill with immortal cells.
    pub fn new(options: HeapOptions, immortal_bytes: u32) -> std::io::Result<Heap> {
        let immortal_bytes = immortal_bytes.max(1).next_multiple_of(BLOCK_SIZE);
        // Return addresses stay on the stack for long, and would keep alive any cell that they seemed to point into.
        let start = immortal_bytes.max(mapping::end_of_low_executable().next_multiple_of(BLOCK_SIZE));
        Ok(Heap {
            region: Region::reserve(start)?,
            runs: [Run::default(); CLASS_COUNT],
            buffers: Buffers::new(options.limit),
            options,
            immortal_bytes,
            start,
            classes: std::array::from_fn(|_| Class::default()),
            blocks: Vec::new(),
            free_blocks: Vec::new(),
            first_free_word: 0,
            blocks_in_use: 0,
            young_blocks: Vec::new(),
            marks: Vec::new(),
            previous_marks: None,
            mark_stack: Vec::new(),
            fetching: Default::default(),
            remembered: Vec::new(),
            written_immortals: Vec::new(),
            card_bits: Vec::new(),
            dirty_cards: Vec::new(),
            code_bytes: 0,
            young_bytes: 0,
            young_budget: collect::MIN_YOUNG_BUDGET,
            old_bytes: 0,
            old_budget: collect::MIN_OLD_BUDGET,
            idle_bytes: 0,
            allocations_until_stress: options.stress.unwrap_or(0),
            collections: 0,
            last_was_full: false,
        })
    }

    /// The bytes that count against the limit.
    pub fn size(&self) -> usize {
        self.immortal_bytes as usize + self.blocks_in_use * BLOCK_SIZE as usize + self.buffers.size() + self.code_bytes
    }

    /// Counts machine code, which lives elsewhere, against the limit.
    pub fn add_code(&mut self, bytes: u32) {
        self.code_bytes += bytes as usize;
        self.note_external_allocation(bytes as usize);
    }

    pub fn remove_code(&mut self, bytes: u32) {
        self.code_bytes -= bytes as usize;
    }

    /// The offset past the last cell.
    pub fn extent(&self) -> u32 {
        self.block_start(self.blocks.len() as u32)
    }

    /// Whether `more` bytes can be added within the limit.
    pub fn has_room_for(&self, more: usize) -> bool {
        self.size().saturating_add(more) <= self.options.limit
    }

    #[inline]
    pub fn is_immortal(&self, offset: u32) -> bool {
        offset < self.start
    }
}
