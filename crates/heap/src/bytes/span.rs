//! Reading and writing a buffer's bytes, wherever they are.
//!
//! Bytes that one thread has are lent as slices. Shared bytes are never a Rust reference: they are copied out, and what has
//! changed is copied back. The same serves for a host's bytes that are not aligned for their elements.

use super::{OwnedBytes, racy};
use crate::{Plain, Region};
use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, Range, RangeBounds};
use std::sync::atomic::Ordering::Relaxed;

/// Some bytes of a buffer. It is good only until a script runs or garbage is collected.
#[derive(Clone, Copy, Debug)]
pub struct ByteSpan {
    /// From the region's base, wrapping. So for bytes in a cell it is their offset.
    pub address: u64,
    pub len: usize,
    /// Other threads may be using the bytes.
    pub is_shared: bool,
}

impl ByteSpan {
    /// As much of the range as lies within the span.
    #[inline(always)]
    pub fn part(self, range: impl RangeBounds<usize>) -> ByteSpan {
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1).min(self.len),
            Bound::Excluded(&end) => end.min(self.len),
            Bound::Unbounded => self.len,
        };
        let start = match range.start_bound() {
            Bound::Included(&start) => start.min(end),
            Bound::Excluded(&before) => before.saturating_add(1).min(end),
            Bound::Unbounded => 0,
        };
        ByteSpan { address: self.address.wrapping_add(start as u64), len: end - start, ..self }
    }

    /// [`ByteSpan::part`], for a range of elements of type `T`.
    #[inline(always)]
    pub fn elements<T>(self, range: Range<usize>) -> ByteSpan {
        self.part(range.start.saturating_mul(size_of::<T>())..range.end.saturating_mul(size_of::<T>()))
    }

    /// The region's base is aligned to far more than any element.
    #[inline(always)]
    fn is_aligned_to(self, size: usize) -> bool {
        self.address.is_multiple_of(size as u64)
    }
}

/// A buffer's elements, to change. If other threads share them, this is a copy, and dropping it writes back those that have
/// changed.
pub struct BytesMut<'a, T: Plain = u8>(Access<'a, T>);

enum Access<'a, T> {
    InPlace(&'a mut [T]),
    Copied { home: *mut u8, original: Vec<T>, edited: Vec<T>, borrow: PhantomData<&'a mut [T]> },
}

impl<'a, T: Plain> BytesMut<'a, T> {
    /// The elements themselves, unless this is a copy.
    pub fn into_slice(mut self) -> Option<&'a mut [T]> {
        match &mut self.0 {
            Access::InPlace(elements) => Some(std::mem::take(elements)),
            Access::Copied { .. } => None,
        }
    }
}

impl<T: Plain> Deref for BytesMut<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Access::InPlace(elements) => elements,
            Access::Copied { edited, .. } => edited,
        }
    }
}

impl<T: Plain> DerefMut for BytesMut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Access::InPlace(elements) => elements,
            Access::Copied { edited, .. } => edited,
        }
    }
}

impl<T: Plain> Drop for BytesMut<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Access::Copied { home, original, edited, .. } = &mut self.0 {
            write_back(*home, original, edited);
        }
    }
}

/// Leaves alone the elements that have not changed, since another thread may have written to those.
#[cold]
fn write_back<T: Plain>(home: *mut u8, original: &[T], edited: &mut [T]) {
    let mut next = 0;
    while let Some(start) = (next..edited.len()).find(|&index| edited[index] != original[index]) {
        next = (start..edited.len()).find(|&index| edited[index] == original[index]).unwrap_or(edited.len());
        let changed = &mut edited[start..next];
        // SAFETY: the copy is as long as its home, which stays valid while the region is borrowed.
        unsafe { racy::copy(changed.as_mut_ptr().cast(), home.add(start * size_of::<T>()), size_of_val(changed)) };
    }
}

impl Region {
    #[inline(always)]
    pub(super) fn pointer(&self, span: ByteSpan) -> *mut u8 {
        // The bytes may belong to another allocation than the region.
        std::ptr::with_exposed_provenance_mut(self.base().expose_provenance().wrapping_add(span.address as usize))
    }

    /// What a [`ByteSpan`] of these bytes has as its address.
    pub fn address_of(&self, bytes: &OwnedBytes) -> u64 {
        bytes.start().expose_provenance().wrapping_sub(self.base() as usize) as u64
    }

    #[cold]
    fn copy_out<T: Plain>(&self, span: ByteSpan) -> Vec<T> {
        let mut copy = vec![T::default(); span.len / size_of::<T>()];
        // SAFETY: a span's bytes are valid, the copy is no longer, and any bits make a `T`.
        unsafe { racy::copy(self.pointer(span), copy.as_mut_ptr().cast(), size_of_val(&copy[..])) };
        copy
    }

    /// The span's whole elements.
    #[inline(always)]
    pub fn read_span<T: Plain>(&self, span: ByteSpan) -> Cow<'_, [T]> {
        if span.is_shared || !span.is_aligned_to(align_of::<T>()) {
            return Cow::Owned(self.copy_out(span));
        }
        // SAFETY: a span's bytes are valid, these are aligned and this thread's, and writing needs `&mut self`.
        Cow::Borrowed(unsafe { std::slice::from_raw_parts(self.pointer(span).cast(), span.len / size_of::<T>()) })
    }

    /// The span's whole elements, to change.
    #[inline(always)]
    pub fn edit_span<T: Plain>(&mut self, span: ByteSpan) -> BytesMut<'_, T> {
        let home = self.pointer(span);
        if span.is_shared || !span.is_aligned_to(align_of::<T>()) {
            let original = self.copy_out(span);
            return BytesMut(Access::Copied { home, edited: original.clone(), original, borrow: PhantomData });
        }
        // SAFETY: a span's bytes are valid, these are aligned and this thread's, and `&mut self` makes this the only borrow.
        BytesMut(Access::InPlace(unsafe { std::slice::from_raw_parts_mut(home.cast(), span.len / size_of::<T>()) }))
    }

    /// Copies as many bytes as both spans have. They may overlap.
    #[inline]
    pub fn copy_span(&mut self, from: ByteSpan, to: ByteSpan) {
        let (source, target, len) = (self.pointer(from), self.pointer(to), from.len.min(to.len));
        // SAFETY: a span's bytes are valid, and `&mut self` shows that none is borrowed.
        unsafe {
            if from.is_shared || to.is_shared {
                racy::copy(source, target, len)
            } else {
                std::ptr::copy(source, target, len)
            }
        }
    }

    /// The bits of one element, which is all of a span of 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub fn load_element(&self, element: ByteSpan) -> u64 {
        assert!(matches!(element.len, 1 | 2 | 4 | 8));
        let (pointer, mut bytes) = (self.pointer(element), [0; size_of::<u64>()]);
        // SAFETY: a span's bytes are valid, and they fit in `bytes`.
        unsafe {
            match element {
                _ if element.is_aligned_to(element.len) => return racy::load(pointer, element.len, Relaxed),
                ByteSpan { is_shared: true, .. } => racy::copy(pointer, bytes.as_mut_ptr(), element.len),
                _ => pointer.copy_to_nonoverlapping(bytes.as_mut_ptr(), element.len),
            }
        }
        u64::from_le_bytes(bytes)
    }

    /// Writes the low bits to one element, which is all of a span of 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub fn store_element(&mut self, element: ByteSpan, bits: u64) {
        assert!(matches!(element.len, 1 | 2 | 4 | 8));
        let (pointer, mut bytes) = (self.pointer(element), bits.to_le_bytes());
        // SAFETY: a span's bytes are valid, `bytes` has as many, and `&mut self` shows that none is borrowed.
        unsafe {
            match element {
                _ if element.is_aligned_to(element.len) => racy::store(pointer, element.len, bits),
                ByteSpan { is_shared: true, .. } => racy::copy(bytes.as_mut_ptr(), pointer, element.len),
                _ => pointer.copy_from_nonoverlapping(bytes.as_ptr(), element.len),
            }
        }
    }

    /// Gives an element's bits, and replaces them if `change` gives others, in one sequentially consistent step.
    pub fn update_element(&mut self, element: ByteSpan, change: impl Fn(u64) -> Option<u64>) -> u64 {
        if element.is_shared {
            assert!(matches!(element.len, 1 | 2 | 4 | 8) && element.is_aligned_to(element.len));
            // SAFETY: a span's bytes are valid, and their size and alignment have just been checked.
            return unsafe { racy::update(self.pointer(element), element.len, change) };
        }
        let old = self.load_element(element);
        if let Some(new) = change(old) {
            self.store_element(element, new);
        }
        old
    }

    /// Zeroes part of the bytes of a buffer that is not shared, and gives their whole pages back to the system.
    pub fn clear_owned(&mut self, bytes: &OwnedBytes, range: Range<usize>) {
        // SAFETY: while a buffer has the bytes they are borrowed only through the region, and `&mut self` shows that none is.
        unsafe { bytes.clear(range) };
    }
}
