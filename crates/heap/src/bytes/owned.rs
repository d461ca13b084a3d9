//! Bytes that lie outside the region.

use crate::mapping::{Mapping, address_space_limit, page_size, whole_pages};
use crate::region::HUGE_PAGE;
use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use tuning::heap::{LARGEST_BUFFER_IN_REGION, MAX_UNUSED_BUFFER_ROOM};

/// How much address space that is reserved for a buffer to grow into counts as one byte.
const RESERVED_BYTES_PER_COUNTED: usize = 256;

/// What the reservation of a WebAssembly memory counts as. It is enough to keep dead ones from using up the address space.
const LINEAR_OVERHEAD: usize = 512 << 10;
/// Under `ulimit -v`, a memory gets room to grow to one byte in this many of the address space.
const LINEAR_SHARE: usize = 8;

/// The address space that a WebAssembly memory needs.
#[derive(Clone, Copy, Debug)]
pub struct Reservation {
    pub max_len: usize,
    /// Any access up to [`Reservation::GUARDED_SIZE`] that is past the memory's length faults.
    pub is_guarded: bool,
}

impl Reservation {
    /// All that the sum of a 32-bit address and a 32-bit offset can reach.
    pub const GUARDED_SIZE: usize = (8 << 30) + HUGE_PAGE;

    /// Whether the address space has room for guards.
    pub fn can_guard() -> bool {
        address_space_limit().is_none()
    }
}

/// The contents of an `ArrayBuffer` that no runtime has at present. It can go to any thread, and into any runtime, with no copy.
pub struct OwnedBytes {
    start: *mut u8,
    len: usize,
    /// If the buffer can be resized: its maximum length. The bytes from `len` up to that are zero.
    max_len: Option<usize>,
    owner: Owner,
}

enum Owner {
    Mapping(Mapping),
    /// For a WebAssembly memory, which can grow in place.
    Linear(Mapping, Reservation),
    /// Dropping it frees the bytes.
    Other {
        _owner: Box<dyn Send>,
    },
}

struct OnDrop<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        if let Some(release) = self.0.take() {
            release();
        }
    }
}

// SAFETY: the bytes are this value's alone, and their owner is `Send`.
unsafe impl Send for OwnedBytes {}
// SAFETY: a shared reference gives the bytes to read, and never reaches an owner that is not `Sync`.
unsafe impl Sync for OwnedBytes {}

impl OwnedBytes {
    /// Zeros, for a buffer that is resizable if it has a `max_len`. `None` if that is less than `len`, or if the system has no
    /// room.
    pub fn zeroed(len: usize, max_len: Option<usize>) -> Option<OwnedBytes> {
        let capacity = Some(max_len.unwrap_or(len)).filter(|&capacity| capacity >= len)?;
        let (start, owner) = if OwnedBytes::gets_mapping(len, max_len) {
            let mapping = Mapping::reserve_leaving_room(capacity).ok()?;
            (mapping.start(), Owner::Mapping(mapping))
        } else {
            // Words give the alignment that any typed array needs.
            let mut words = vec![0u64; capacity.div_ceil(size_of::<u64>())];
            (words.as_mut_ptr().cast(), Owner::Other { _owner: Box::new(words) })
        };
        Some(OwnedBytes { start, len, max_len, owner })
    }

    /// Zeros at the start of a reservation. Under `ulimit -v` that may be less than is asked for.
    #[doc(hidden)]
    pub fn linear(len: usize, wanted: Reservation) -> Option<OwnedBytes> {
        let affordable = address_space_limit().map_or(usize::MAX, |limit| (limit / LINEAR_SHARE).max(len));
        let reservation = Reservation { max_len: wanted.max_len.min(affordable), ..wanted };
        let mapping = match reservation {
            Reservation { is_guarded: true, .. } => Mapping::reserve_closed(Reservation::GUARDED_SIZE),
            Reservation { max_len, .. } => Mapping::reserve_leaving_room(max_len.max(1)),
        };
        let mapping = mapping.ok()?;
        // A small memory keeps a small footprint.
        if let Some(rest) = mapping.size().checked_sub(HUGE_PAGE) {
            mapping.advise_huge_pages(HUGE_PAGE, rest, true);
        }
        let bytes =
            OwnedBytes { start: mapping.start(), len, max_len: None, owner: Owner::Linear(mapping, reservation) };
        bytes.commit(len).then_some(bytes)
    }

    /// For bytes that `linear` gave: makes this many usable, if the reservation has room.
    #[doc(hidden)]
    pub fn commit(&self, len: usize) -> bool {
        let Owner::Linear(mapping, Reservation { max_len, is_guarded }) = &self.owner else { return false };
        len <= *max_len && (!is_guarded || mapping.open(len))
    }

    /// `None` unless `linear` gave them.
    #[doc(hidden)]
    pub fn is_guarded(&self) -> Option<bool> {
        if let Owner::Linear(_, reservation) = self.owner { Some(reservation.is_guarded) } else { None }
    }

    /// Whether `zeroed` gives such bytes a mapping of their own, whose pages cost nothing until they are used.
    #[doc(hidden)]
    pub fn gets_mapping(len: usize, max_len: Option<usize>) -> bool {
        len > LARGEST_BUFFER_IN_REGION
            || max_len.is_some_and(|max_len| max_len.saturating_sub(len) > MAX_UNUSED_BUFFER_ROOM)
    }

    /// What they cost besides their length. Counting it against a heap's limit bounds its mappings, and the address space of those.
    #[doc(hidden)]
    pub fn overhead(&self) -> usize {
        let room = self.max_len.map_or(0, |max_len| max_len - self.len);
        match self.owner {
            Owner::Mapping(_) => page_size() + room / RESERVED_BYTES_PER_COUNTED,
            Owner::Linear(..) => LINEAR_OVERHEAD,
            Owner::Other { .. } => room,
        }
    }

    /// Bytes that the host has allocated. `release` is called once, on any thread, when nothing uses them any more.
    ///
    /// # Safety
    /// The `len` bytes from `start` are initialized, and can be read and written from any thread until `release` is called.
    /// Until then the host touches them only on the thread of the runtime that has them, and not while they are borrowed.
    pub unsafe fn from_raw_parts(
        start: NonNull<u8>,
        len: usize,
        release: impl FnOnce() + Send + 'static,
    ) -> OwnedBytes {
        OwnedBytes {
            start: start.as_ptr(),
            len,
            max_len: None,
            owner: Owner::Other { _owner: Box::new(OnDrop(Some(release))) },
        }
    }

    /// The maximum length, if the buffer can be resized.
    pub fn max_len(&self) -> Option<usize> {
        self.max_len
    }

    /// The size of its mapping, if it has one and is not resizable.
    pub(super) fn mapped_len(&self) -> Option<usize> {
        match &self.owner {
            Owner::Mapping(mapping) if self.max_len.is_none() => Some(mapping.size()),
            _ => None,
        }
    }

    pub(super) fn resize_within_mapping(&mut self, len: usize) {
        assert!(Some(len) <= self.mapped_len());
        self.len = len;
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.start
    }

    /// For the engine, which keeps the length elsewhere while a buffer has the bytes.
    #[doc(hidden)]
    pub fn record_len(&mut self, len: usize) {
        self.len = len.min(self.max_len.unwrap_or(self.len));
    }

    /// Zeroes a range within the maximum length, giving its whole pages back to the system.
    ///
    /// # Safety
    /// Nothing borrows the range.
    pub(super) unsafe fn clear(&self, range: Range<usize>) {
        assert!(range.start <= range.end && range.end <= self.max_len.unwrap_or(self.len));
        let discarded = match (&self.owner, whole_pages(range.clone())) {
            // SAFETY: the caller's promise.
            (Owner::Mapping(mapping), pages) if unsafe { mapping.discard(pages.clone()) } => pages,
            _ => range.end..range.end,
        };
        for edge in [range.start..discarded.start, discarded.end..range.end] {
            // SAFETY: it is within the allocation, and the caller promises that nothing borrows it.
            unsafe { self.start.add(edge.start).write_bytes(0, edge.len()) };
        }
    }
}

impl From<Vec<u8>> for OwnedBytes {
    fn from(mut bytes: Vec<u8>) -> OwnedBytes {
        // Only the length counts against a heap's limit.
        bytes.shrink_to_fit();
        OwnedBytes {
            start: bytes.as_mut_ptr(),
            len: bytes.len(),
            max_len: None,
            owner: Owner::Other { _owner: Box::new(bytes) },
        }
    }
}

impl Deref for OwnedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are initialized and this value's. The engine does not call this while a buffer has them.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl DerefMut for OwnedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above, and `&mut self` makes this the only borrow.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl std::fmt::Debug for OwnedBytes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("OwnedBytes").field("len", &self.len).field("max_len", &self.max_len).finish_non_exhaustive()
    }
}
