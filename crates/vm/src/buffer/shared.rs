//! The bytes of a `SharedArrayBuffer`, once something beyond its runtime has them.

use super::Buffer;
use super::buffer_slot::LENGTH;
use super::store::Store;
use super::waiting::Waiters;
use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind};
use crate::object::Protector;
use crate::realm::Intrinsic;
use glowplug_heap::OwnedBytes;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

/// The memory of a `SharedArrayBuffer`. Each clone stands for the same bytes, and may go to any thread and any runtime.
pub struct SharedBytes(
    Arc<Shared>,
    /// The length of the buffer that gave this, if that is fixed. A WebAssembly memory may since have outgrown it.
    Option<usize>,
);

struct Shared {
    bytes: Arc<OwnedBytes>,
    /// It only grows.
    len: AtomicUsize,
    /// Held while a WebAssembly memory grows.
    growing: Mutex<()>,
    waiters: Arc<Waiters>,
    /// How many `SharedBytes` there are.
    users: AtomicUsize,
}

impl Clone for SharedBytes {
    fn clone(&self) -> SharedBytes {
        self.0.users.fetch_add(1, SeqCst);
        SharedBytes(Arc::clone(&self.0), self.1)
    }
}

impl From<OwnedBytes> for SharedBytes {
    fn from(bytes: OwnedBytes) -> SharedBytes {
        let (len, users) = (AtomicUsize::new(bytes.len()), AtomicUsize::new(1));
        SharedBytes(
            Arc::new(Shared { bytes: Arc::new(bytes), len, growing: Mutex::default(), waiters: Arc::default(), users }),
            None,
        )
    }
}

impl Drop for SharedBytes {
    fn drop(&mut self) {
        // A host that is waiting for a notification must learn that none can come.
        if self.0.users.fetch_sub(1, SeqCst) == 2 {
            self.0.waiters.wake_hosts();
        }
    }
}

impl SharedBytes {
    /// The present length. Another thread may add to it, if the buffer is growable.
    pub fn len(&self) -> usize {
        self.0.len.load(SeqCst)
    }

    /// Whether the length is zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// False if it is longer already.
    pub(super) fn grow_to(&self, len: usize) -> bool {
        self.0.len.fetch_max(len, SeqCst) <= len
    }

    /// For a WebAssembly memory: gives the earlier length, or `None` if there is no room.
    pub(super) fn grow_linear(&self, added: usize) -> Option<usize> {
        let _growing = self.0.growing.lock();
        self.0.bytes.commit(self.len() + added).then(|| self.0.len.fetch_add(added, SeqCst))
    }

    pub(super) fn address_of_len(&self) -> usize {
        self.0.len.as_ptr().expose_provenance()
    }

    pub(super) fn showing_all(mut self) -> SharedBytes {
        self.1 = None;
        self
    }

    /// If there is none, only this clone's owner can make one, and it sees all that earlier ones wrote.
    pub(super) fn has_other_users(&self) -> bool {
        self.0.users.load(SeqCst) > 1
    }
}

/// Two are equal if they are the same memory.
impl PartialEq for SharedBytes {
    fn eq(&self, other: &SharedBytes) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedBytes {}

impl std::fmt::Debug for SharedBytes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("SharedBytes").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl Buffer {
    /// A `SharedArrayBuffer` of the current realm, on bytes that another buffer has too.
    pub fn from_shared(vm: &mut Vm, shared: SharedBytes) -> Completion<Buffer> {
        let (prototype, bytes) = (vm.intrinsic(Intrinsic::SharedArrayBufferPrototype), Arc::clone(&shared.0.bytes));
        let buffer = Buffer::empty(vm, Kind::SharedArrayBuffer, prototype, bytes.max_len().map(|max| max as u64))?;
        buffer.0.set_word(vm, LENGTH, shared.1.unwrap_or(shared.len()) as u64);
        vm.break_protector(Protector::OwnBytes);
        if buffer.is_resizable(vm) {
            vm.break_protector(Protector::OwnLengths);
        }
        let reported = vm.report_outside_memory(shared.len());
        buffer.give_outside_store(
            vm,
            Store { bytes, shared: Some(shared), counted: 0, overhead: 0, _reported: Some(reported) },
        );
        Ok(buffer)
    }

    /// For a `SharedArrayBuffer`: its bytes, which other runtimes can then have too.
    pub fn share(self, vm: &mut Vm) -> Completion<SharedBytes> {
        if let Some(shared) = self.shared_store(vm) {
            let mut shared = shared.clone();
            shared.1 = (!self.is_resizable(vm)).then(|| self.len(vm) as usize);
            return Ok(shared);
        }
        self.move_out_of_region(vm)?;
        vm.break_protector(Protector::OwnBytes);
        // A view that tracks the length must stop relying on what it has cached.
        if self.is_resizable(vm) {
            vm.break_protector(Protector::OwnLengths);
            self.start_new_version(vm);
        }
        let len = AtomicUsize::new(self.len(vm) as usize);
        let store = self.outside_store_mut(vm).expect("the bytes have just been moved there");
        let (bytes, users) = (Arc::clone(&store.bytes), AtomicUsize::new(1));
        let shared = SharedBytes(
            Arc::new(Shared { bytes, len, growing: Mutex::default(), waiters: Arc::default(), users }),
            None,
        );
        store.shared = Some(shared.clone());
        if vm.heap.is_immortal(self.0.offset()) {
            vm.enlist_restored_waits(self, &shared.0.waiters);
        }
        Ok(shared)
    }

    /// For a `SharedArrayBuffer`: its queue. Holding that makes no user of the bytes.
    pub(super) fn waiters(self, vm: &mut Vm) -> Completion<Arc<Waiters>> {
        match self.shared_store(vm) {
            Some(shared) => Ok(Arc::clone(&shared.0.waiters)),
            None => Ok(Arc::clone(&self.share(vm)?.0.waiters)),
        }
    }

    #[inline]
    pub(super) fn shared_store(self, vm: &Vm) -> Option<&SharedBytes> {
        if self.0.is(vm, Kind::SharedArrayBuffer) { self.outside_store(vm)?.shared.as_ref() } else { None }
    }

    /// Whether the two are one buffer, or share their bytes.
    pub fn has_same_bytes(self, vm: &Vm, other: Buffer) -> bool {
        self == other || self.shared_store(vm).is_some_and(|shared| Some(shared) == other.shared_store(vm))
    }

    /// Whether another thread may be using the bytes.
    #[inline]
    pub(super) fn has_other_users(self, vm: &Vm) -> bool {
        self.shared_store(vm).is_some_and(SharedBytes::has_other_users)
    }
}
