//! Reserving, reading and writing the region.
//!
//! Where the address space allows, all 4 GiB that an offset can name are mapped, so that a wrong offset stays within the
//! region. That limits the harm and no more: cells also hold what the interpreter and machine code trust, such as jump
//! targets. So these accessors rely on their callers' offsets, as the crate's comment says.

use crate::forerunner::Forerunner;
use crate::mapping::{Mapping, address_space_limit, address_space_used, whole_pages};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};

pub(crate) const HUGE_PAGE: usize = 2 << 20;
/// Mapped on both sides, for the control words before the region and for reads that start near its end.
const MARGIN: usize = 64 << 10;
/// Under `ulimit -v`, how many sixteenths of the free address space a region may take. The rest is for the stacks, machine code,
/// large buffers and the host.
const ADDRESS_SPACE_SHARE: usize = 9;
/// Under `ulimit -v`, a region takes no more than this multiple of its heap's limit, so that many can fit.
const SIZE_PER_LIMIT: usize = 4;
/// The least that a region has after its immortal cells.
const LEAST_ROOM: usize = 48 << 20;

/// # Safety
/// Every bit pattern must be a valid value of the type, and it must have no padding and be at most a few words long.
pub unsafe trait Plain: Copy + PartialEq + Default {}

macro_rules! plain {
    ($($number:ty),*) => {$(
        // SAFETY: a primitive number has no padding and no invalid values.
        unsafe impl Plain for $number {}
    )*};
}
plain!(u8, u16, u32, u64, i32, f64);

pub struct Region {
    base: *mut u8,
    size: usize,
    /// Huge pages are asked for only past this offset.
    small_pages: usize,
    mapping: Arc<Mapping>,
    forerunner: Forerunner,
}

// SAFETY: `base` points into `mapping`, which moves with it.
unsafe impl Send for Region {}

/// A region's interrupt word, for another thread. It may outlive the region.
#[derive(Clone)]
pub struct RemoteWord {
    mapping: Weak<Mapping>,
    position: usize,
}

impl RemoteWord {
    /// Makes the word at least `value`.
    pub fn raise(&self, value: usize) {
        if let Some(mapping) = self.mapping.upgrade() {
            // SAFETY: this is the word of `Region::interrupt_word`, and `mapping` keeps it mapped.
            unsafe { AtomicUsize::from_ptr(mapping.start().add(self.position).cast()) }.fetch_max(value, SeqCst);
        }
    }
}

impl Region {
    /// All that an offset can name.
    pub const FULL_SIZE: usize = 1 << 32;
    /// Where [`Region::interrupt_word`] is, from the base.
    pub const INTERRUPT_WORD: i32 = -64;
    /// Where compiled code finds the base within this struct.
    pub const BASE: usize = std::mem::offset_of!(Region, base);

    /// A whole region if the system gives one, and otherwise as much as is fair and useful for a heap with this limit. Nothing is
    /// put between the immortal cells and `start`.
    pub(crate) fn reserve_to_fit(immortal_bytes: u32, start: u32, heap_limit: usize) -> io::Result<Region> {
        let (skipped, least_room) = ((start - immortal_bytes) as usize, 2 * immortal_bytes as usize + LEAST_ROOM);
        let least = (skipped + least_room).min(Region::FULL_SIZE);
        let mut size = address_space_limit().map_or(Region::FULL_SIZE, |allowed| {
            let useful = heap_limit.saturating_mul(SIZE_PER_LIMIT).saturating_add(least);
            let free = allowed.saturating_sub(address_space_used().unwrap_or(0) + skipped);
            useful.min(skipped + free / 16 * ADDRESS_SPACE_SHARE).min(Region::FULL_SIZE)
        });
        while size >= least {
            match Region::reserve(size, start) {
                Ok(region) => return Ok(region),
                Err(_) => size /= 2,
            }
        }
        let needed = (skipped + least_room / ADDRESS_SPACE_SHARE * 16).div_ceil(1 << 20) + 1;
        let message = format!("the heap needs at least {needed} MiB of free address space (see `ulimit -v`)");
        Err(io::Error::new(io::ErrorKind::OutOfMemory, message))
    }

    pub(crate) fn reserve(size: usize, immortal_bytes: u32) -> io::Result<Region> {
        let size = size.next_multiple_of(HUGE_PAGE);
        let mapping = Mapping::reserve(size + HUGE_PAGE + 2 * MARGIN)?;
        let start = mapping.start() as usize;
        let lead = (start + MARGIN).next_multiple_of(HUGE_PAGE) - start;
        // A program that stays within the first small pages keeps a small footprint.
        let small_pages = (immortal_bytes as usize + HUGE_PAGE / 2).next_multiple_of(HUGE_PAGE).min(size);
        mapping.advise_huge_pages(lead + small_pages, size - small_pages, true);
        let base = mapping.start().wrapping_add(lead);
        let region = Region { base, size, small_pages, mapping: Arc::new(mapping), forerunner: Forerunner::default() };
        // A page that is first read takes a second fault when it is written.
        region.interrupt_word().store(0, SeqCst);
        Ok(region)
    }

    /// How many bytes are mapped from the base.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Keeps the region mapped, even after its heap has been dropped.
    pub fn keep_mapped(&self) -> Arc<Mapping> {
        Arc::clone(&self.mapping)
    }

    /// Gives back to the system the whole pages within a range that has no cell.
    pub(crate) fn discard(&mut self, gap: Range<u32>) {
        // SAFETY: `&mut self` shows that no slice is borrowed, and only cells are ever pinned.
        unsafe { self.mapping.discard(whole_pages(self.lead() + gap.start as usize..self.lead() + gap.end as usize)) };
    }

    /// For a program that is known to need more than a few pages. No cell has been allocated.
    pub(crate) fn use_huge_pages_from(&mut self, start: usize) {
        self.mapping.advise_huge_pages(self.lead() + start, self.small_pages.saturating_sub(start), true);
        self.small_pages = self.small_pages.min(start);
    }

    /// The heap's blocks now take up these offsets, and it will probably want more.
    pub(crate) fn note_growth(&mut self, blocks: Range<usize>) {
        if let Some(stretch) = self.forerunner.next_stretch(blocks, self.size) {
            let lead = self.lead();
            self.forerunner.prepare(Arc::downgrade(&self.mapping), lead + stretch.start..lead + stretch.end);
        }
    }

    /// Says whether the system may make one huge page of the stretch with this number.
    pub(crate) fn allow_huge_page(&self, number: usize, is_allowed: bool) {
        if number * HUGE_PAGE >= self.small_pages {
            self.mapping.advise_huge_pages(self.lead() + number * HUGE_PAGE, HUGE_PAGE, is_allowed);
        }
    }

    pub(crate) fn overlay(&mut self, start: usize, len: usize, file: &File, position: u64) -> io::Result<()> {
        let lead = self.lead();
        Arc::get_mut(&mut self.mapping).ok_or(io::ErrorKind::ResourceBusy)?.overlay(lead + start, len, file, position)
    }

    fn lead(&self) -> usize {
        self.base as usize - self.mapping.start() as usize
    }

    pub fn remote_word(&self) -> RemoteWord {
        RemoteWord {
            mapping: Arc::downgrade(&self.mapping),
            position: self.lead() - Self::INTERRUPT_WORD.unsigned_abs() as usize,
        }
    }

    /// The address of offset zero. The eight bytes before it are always zero.
    #[inline(always)]
    pub fn base(&self) -> *mut u8 {
        self.base
    }

    /// A word that other threads may set and that compiled code can reach from the base.
    #[inline(always)]
    pub fn interrupt_word(&self) -> &AtomicUsize {
        // SAFETY: it is aligned, within the margin, and further back than `read_at` reaches.
        unsafe { AtomicUsize::from_ptr(self.base.offset(Self::INTERRUPT_WORD as isize).cast()) }
    }

    #[inline(always)]
    pub fn read<T: Plain>(&self, offset: u32) -> T {
        self.read_at(offset, 0)
    }

    #[inline(always)]
    pub fn write<T: Plain>(&mut self, offset: u32, value: T) {
        self.write_at(offset, 0, value);
    }

    /// Reads a field of a cell. Keeping the two apart lets the CPU's addressing do the sum.
    #[inline(always)]
    pub fn read_at<T: Plain>(&self, cell: u32, field: i16) -> T {
        let field = field.max(Self::INTERRUPT_WORD as i16 + size_of::<usize>() as i16);
        // SAFETY: a cell's offset, give or take a margin, is mapped. Other threads write to no field, and any bits make a `T`.
        unsafe { self.base.add(cell as usize).offset(field.into()).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub fn write_at<T: Plain>(&mut self, cell: u32, field: u16, value: T) {
        let at = cell as usize + usize::from(field.min(i16::MAX as u16));
        // SAFETY: a cell's offset, plus less than a margin, is mapped; `&mut self` shows that no slice is borrowed.
        unsafe { self.base.add(at).cast::<T>().write_unaligned(value) }
    }

    #[inline(always)]
    fn span<T>(&self, offset: u32, len: u32) -> *mut T {
        assert!(
            offset as usize + len as usize * size_of::<T>() <= self.size
                && (offset as usize).is_multiple_of(align_of::<T>())
        );
        self.base.wrapping_add(offset as usize).cast()
    }

    #[inline(always)]
    pub fn slice<T: Plain>(&self, offset: u32, len: u32) -> &[T] {
        // SAFETY: the range is a cell's, `span` checked its alignment, and writing needs `&mut self`.
        unsafe { std::slice::from_raw_parts(self.span(offset, len), len as usize) }
    }

    #[inline(always)]
    pub fn slice_mut<T: Plain>(&mut self, offset: u32, len: u32) -> &mut [T] {
        // SAFETY: the range is a cell's, `span` checked its alignment, and `&mut self` makes this the only borrow.
        unsafe { std::slice::from_raw_parts_mut(self.span(offset, len), len as usize) }
    }

    /// Copies `len` bytes. The ranges may overlap.
    #[inline]
    pub fn copy(&mut self, from: u32, to: u32, len: u32) {
        // SAFETY: both ranges are cells', and `&mut self` shows that neither is borrowed.
        unsafe { std::ptr::copy(self.span::<u8>(from, len), self.span(to, len), len as usize) }
    }

    /// Copies `len` bytes into as many 16-bit units.
    pub fn widen(&mut self, from: u32, to: u32, len: u32) {
        let (start, end) = (from as usize, to as usize);
        assert!(start + len as usize <= end || end + 2 * len as usize <= start);
        // SAFETY: both ranges are cells', they are apart, and `&mut self` shows that neither is borrowed.
        let (bytes, units) = unsafe {
            (
                std::slice::from_raw_parts(self.span::<u8>(from, len), len as usize),
                std::slice::from_raw_parts_mut(self.span::<u16>(to, len), len as usize),
            )
        };
        for (unit, &byte) in units.iter_mut().zip(bytes) {
            *unit = byte.into();
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, _offset: u32) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch has no effect but on the cache, and SSE is part of x86-64.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch(self.base.wrapping_add(_offset as usize).cast(), _MM_HINT_T0);
        }
    }
}
