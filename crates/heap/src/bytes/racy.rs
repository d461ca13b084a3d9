//! Memory that other threads may be changing. Rust allows no ordinary access to it, so each one here is atomic.
//!
//! JavaScript lets two threads race with accesses of different sizes, which Rust's memory model leaves undefined. Like other
//! engines, this relies on the CPU's: such a race mixes bytes, and does nothing worse.

use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// Evaluates `$body` with the atomic of `$size` bytes at `$pointer`, and with `$word` as its plain type.
macro_rules! with_atomic {
    ($pointer:expr, $size:expr, |$atomic:ident: $word:ident| $body:expr) => {
        with_atomic!(@sizes $pointer, $size, $atomic, $word, $body, 1 => AtomicU8 u8, 2 => AtomicU16 u16, 4 => AtomicU32 u32, _ => AtomicU64 u64)
    };
    (@sizes $pointer:expr, $size:expr, $atomic:ident, $word:ident, $body:expr, $($bytes:pat => $type:ident $plain:ty),*) => {
        match $size {
            $($bytes => {
                #[allow(dead_code)]
                type $word = $plain;
                // SAFETY: each caller is promised a pointer that is valid and aligned for the size.
                let $atomic = unsafe { $type::from_ptr($pointer.cast()) };
                $body
            })*
        }
    };
}

fn widen(word: impl Into<u64>) -> u64 {
    word.into()
}

/// # Safety
/// `size` is 1, 2, 4 or 8, and that many bytes at `pointer` are valid and aligned to their size.
#[inline(always)]
pub(super) unsafe fn load(pointer: *mut u8, size: usize, ordering: Ordering) -> u64 {
    with_atomic!(pointer, size, |atomic: Word| widen(atomic.load(ordering)))
}

/// # Safety
/// As for [`load`].
#[inline(always)]
pub(super) unsafe fn store(pointer: *mut u8, size: usize, bits: u64) {
    with_atomic!(pointer, size, |atomic: Word| atomic.store(bits as Word, Relaxed))
}

/// Replaces the bits with what `change` makes of them, in one sequentially consistent step, and gives the old ones.
///
/// # Safety
/// As for [`load`].
pub(super) unsafe fn update(pointer: *mut u8, size: usize, change: impl Fn(u64) -> Option<u64>) -> u64 {
    with_atomic!(pointer, size, |atomic: Word| {
        let (Ok(old) | Err(old)) = atomic.fetch_update(SeqCst, SeqCst, |old| change(widen(old)).map(|new| new as Word));
        widen(old)
    })
}

/// Copies as `memmove` does, in the widest pieces that are aligned on both sides, so that no element is torn.
///
/// # Safety
/// `len` bytes are valid at both pointers.
pub(super) unsafe fn copy(from: *mut u8, to: *mut u8, len: usize) {
    // The widest piece that is aligned on both sides at `position`, of at most `most` bytes.
    let piece = |position: usize, most: usize| {
        let misalignment = (from as usize + position) | (to as usize + position) | size_of::<u64>();
        1 << misalignment.trailing_zeros().min(most.ilog2())
    };
    // SAFETY: each piece is within the `len` bytes, and aligned to its size.
    let copy_piece =
        |position: usize, size| unsafe { store(to.add(position), size, load(from.add(position), size, Relaxed)) };
    let mut left = len;
    while left > 0 {
        let (position, size) = if to <= from {
            (len - left, piece(len - left, left))
        } else {
            (left - piece(left, left), piece(left, left))
        };
        copy_piece(position, size);
        left -= size;
    }
}
