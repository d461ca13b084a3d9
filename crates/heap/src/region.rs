//! Reading and writing the region.
//!
//! All 4 GiB that an offset can name are mapped, so these accessors stay within the region for any offset. That alone does
//! not make a wrong offset harmless: cells also hold what the interpreter and machine code trust, such as jump targets.

use crate::Mapping;
use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};

const SIZE: usize = 1 << 32;
const HUGE_PAGE: usize = 2 << 20;
/// Mapped on both sides, for the control words before the region and for reads that start near its end.
const MARGIN: usize = 64 << 10;

/// # Safety
/// Every bit pattern must be a valid value of the type, and it must have no padding and be at most a few words long.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($number:ty),*) => {$(
        // SAFETY: a primitive number has no padding and no invalid values.
        unsafe impl Plain for $number {}
    )*};
}
plain!(u8, u16, u32, u64, i32, f64);

pub struct Region {
    base: *mut u8,
    mapping: Arc<Mapping>,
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
    /// Where [`Region::interrupt_word`] is, from the base.
    pub const INTERRUPT_WORD: i32 = -64;
    /// Where compiled code finds the base within this struct.
    pub const BASE: usize = std::mem::offset_of!(Region, base);

    pub(crate) fn reserve(immortal_bytes: u32) -> io::Result<Region> {
        let mapping = Mapping::reserve(SIZE + HUGE_PAGE + 2 * MARGIN)?;
        let start = mapping.start() as usize;
        let lead = (start + MARGIN).next_multiple_of(HUGE_PAGE) - start;
        // A program that stays within the first small pages keeps a small footprint.
        let small_pages = (immortal_bytes as usize + HUGE_PAGE / 2).next_multiple_of(HUGE_PAGE).min(SIZE);
        mapping.prefer_huge_pages(lead + small_pages, SIZE - small_pages);
        let region = Region { base: mapping.start().wrapping_add(lead), mapping: Arc::new(mapping) };
        // A page that is first read takes a second fault when it is written.
        region.interrupt_word().store(0, SeqCst);
        Ok(region)
    }

    pub(crate) fn overlay(&mut self, len: usize, file: &File, position: u64) -> io::Result<()> {
        let lead = self.lead();
        Arc::get_mut(&mut self.mapping).ok_or(io::ErrorKind::ResourceBusy)?.overlay(lead, len, file, position)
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
        // SAFETY: any offset, give or take a margin, is mapped, other threads write none of it, and any bits make a `T`.
        unsafe { self.base.add(cell as usize).offset(field.into()).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub fn write_at<T: Plain>(&mut self, cell: u32, field: u16, value: T) {
        let at = cell as usize + usize::from(field.min(i16::MAX as u16));
        // SAFETY: any offset, plus less than a margin, is mapped; `&mut self` shows that no slice is borrowed.
        unsafe { self.base.add(at).cast::<T>().write_unaligned(value) }
    }

    #[inline(always)]
    fn span<T>(&self, offset: u32, len: u32) -> *mut T {
        assert!(
            offset as usize + len as usize * size_of::<T>() <= SIZE
                && (offset as usize).is_multiple_of(align_of::<T>())
        );
        self.base.wrapping_add(offset as usize).cast()
    }

    #[inline(always)]
    pub fn slice<T: Plain>(&self, offset: u32, len: u32) -> &[T] {
        // SAFETY: `span` checked the bounds and alignment, and writing needs `&mut self`.
        unsafe { std::slice::from_raw_parts(self.span(offset, len), len as usize) }
    }

    #[inline(always)]
    pub fn slice_mut<T: Plain>(&mut self, offset: u32, len: u32) -> &mut [T] {
        // SAFETY: `span` checked the bounds and alignment, and `&mut self` makes this the only borrow.
        unsafe { std::slice::from_raw_parts_mut(self.span(offset, len), len as usize) }
    }

    /// Copies `len` bytes. The ranges may overlap.
    #[inline]
    pub fn copy(&mut self, from: u32, to: u32, len: u32) {
        // SAFETY: `span` checked both ranges, and `&mut self` shows that neither is borrowed.
        unsafe { std::ptr::copy(self.span::<u8>(from, len), self.span(to, len), len as usize) }
    }

    /// Copies `len` bytes into as many 16-bit units.
    pub fn widen(&mut self, from: u32, to: u32, len: u32) {
        let (start, end) = (from as usize, to as usize);
        assert!(start + len as usize <= end || end + 2 * len as usize <= start);
        // SAFETY: `span` checked both ranges, they are apart, and `&mut self` shows that neither is borrowed.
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
