//! The second region, for the bytes of array buffers. Like the first, it is addressed by offsets and can be mapped.

use crate::Mapping;
use std::fs::File;
use std::io;

/// The address space for each byte of the heap's limit. Each size of piece keeps its own, up to twice the limit.
const SPACE_PER_BYTE: usize = 64;
const SPACES: std::ops::Range<usize> = 1 << 30..64 << 30;
const SMALLEST: usize = 16;
/// From this size, a freed piece goes back to the system. It is a multiple of every page size.
const RELEASED: usize = 256 << 10;

/// Pieces are powers of two, which wastes only address space: pages are committed as they are touched.
#[derive(Default)]
pub struct Buffers {
    /// The mapping's address, for compiled code.
    base: usize,
    mapping: Option<Mapping>,
    capacity: usize,
    /// Pieces before this offset came from an image, and are never reused.
    immortal_end: usize,
    end: usize,
    /// By the logarithm of their size.
    free: Vec<Vec<usize>>,
    size: usize,
}

impl Buffers {
    /// Where compiled code finds the address of offset zero within this struct.
    pub const BASE: usize = std::mem::offset_of!(Buffers, base);

    pub(crate) fn new(heap_limit: usize) -> Buffers {
        let capacity = heap_limit.saturating_mul(SPACE_PER_BYTE).clamp(SPACES.start, SPACES.end);
        Buffers { capacity, ..Buffers::default() }
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    fn mapping(&mut self) -> io::Result<&mut Mapping> {
        let mapping = self.mapping.take().map_or_else(|| Mapping::reserve(self.capacity), Ok)?;
        self.base = mapping.start() as usize;
        Ok(self.mapping.insert(mapping))
    }

    pub(crate) fn overlay(&mut self, len: usize, file: &File, position: u64) -> io::Result<()> {
        self.capacity += len;
        self.mapping()?.overlay(0, len, file, position)?;
        (self.immortal_end, self.end, self.size) = (len, len, len);
        Ok(())
    }

    /// `overlay`, by copying.
    pub(crate) fn start_with(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.capacity += bytes.len();
        self.mapping()?;
        (self.immortal_end, self.end, self.size) = (bytes.len(), bytes.len(), bytes.len());
        self.bytes_mut(0, bytes.len()).copy_from_slice(bytes);
        Ok(())
    }

    /// The offset of `len` zeroed bytes, aligned to 16.
    pub fn allocate(&mut self, len: usize) -> Option<usize> {
        let piece = len.max(SMALLEST).checked_next_power_of_two()?;
        self.mapping().ok()?;
        let offset = if let Some(offset) = self.free.get_mut(piece.ilog2() as usize).and_then(Vec::pop) {
            if piece < RELEASED {
                self.bytes_mut(offset, len).fill(0);
            }
            offset
        } else {
            let offset = self.end.next_multiple_of(piece.min(RELEASED));
            self.end = offset.checked_add(piece).filter(|&end| end <= self.capacity)?;
            offset
        };
        self.size += len;
        Some(offset)
    }

    /// `len` is as it was allocated.
    pub fn free(&mut self, offset: usize, len: usize) {
        if offset < self.immortal_end {
            return;
        }
        self.size -= len;
        let piece = len.max(SMALLEST).next_power_of_two();
        if piece >= RELEASED && self.mapping().and_then(|mapping| mapping.release(offset, piece)).is_err() {
            // It may no longer be mapped, so it is never used again.
            return;
        }
        let class = piece.ilog2() as usize;
        if self.free.len() <= class {
            self.free.resize(class + 1, Vec::new());
        }
        self.free[class].push(offset);
    }

    #[inline]
    fn span(&self, offset: usize, len: usize) -> *mut u8 {
        assert!(offset <= self.end && len <= self.end - offset);
        self.mapping.as_ref().map_or(std::ptr::dangling_mut(), |mapping| mapping.start().wrapping_add(offset))
    }

    #[inline]
    pub fn bytes(&self, offset: usize, len: usize) -> &[u8] {
        // SAFETY: `span` checked that the range is mapped or empty, and writing needs `&mut self`.
        unsafe { std::slice::from_raw_parts(self.span(offset, len), len) }
    }

    #[inline]
    pub fn bytes_mut(&mut self, offset: usize, len: usize) -> &mut [u8] {
        // SAFETY: `span` checked that the range is mapped or empty, and `&mut self` makes this the only borrow.
        unsafe { std::slice::from_raw_parts_mut(self.span(offset, len), len) }
    }

    /// Copies `len` bytes. The ranges may overlap.
    pub fn copy(&mut self, from: usize, to: usize, len: usize) {
        // SAFETY: `span` checked both ranges, and `&mut self` shows that neither is borrowed.
        unsafe { std::ptr::copy(self.span(from, len), self.span(to, len), len) }
    }
}
