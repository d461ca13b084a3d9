//! Bytes that are lent to I/O.

use super::ByteSpan;
use crate::Region;
use std::sync::Arc;

/// Keeps some of a buffer's bytes where they are, for a system call or for foreign code. They stay there until this is dropped,
/// even if the buffer is detached or collected, or its runtime is dropped.
///
/// Scripts can go on reading and writing them meanwhile. So it gives only a pointer, whose user answers for any race.
#[derive(Clone)]
pub struct PinnedBytes {
    start: *mut u8,
    len: usize,
    _keeper: Arc<dyn Send + Sync>,
}

// SAFETY: it never follows the pointer itself, and the keeper may be on any thread.
unsafe impl Send for PinnedBytes {}
// SAFETY: as above.
unsafe impl Sync for PinnedBytes {}

impl PinnedBytes {
    /// Where the bytes are, and how many.
    pub fn as_ptr(&self) -> *mut [u8] {
        std::ptr::slice_from_raw_parts_mut(self.start, self.len)
    }
}

impl std::fmt::Debug for PinnedBytes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("PinnedBytes").field(&self.as_ptr()).finish()
    }
}

impl Region {
    /// The span's bytes are not freed while `keeper` lives.
    pub fn pin(&self, span: ByteSpan, keeper: Arc<dyn Send + Sync>) -> PinnedBytes {
        PinnedBytes { start: self.pointer(span), len: span.len, _keeper: keeper }
    }
}
