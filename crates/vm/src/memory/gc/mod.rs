//! Collecting garbage. The `heap` crate has the allocator and the marks; this says what is a root, what each cell refers to, and
//! what is weak.
//!
//! ```text
//! roots                                             then                             at the end
//! exact     `Roots`, the host's handles, pins       `trace` each marked cell         clear weak references
//! guessed   the native stack, the value stack  -->  until none is left, and the -->  sweep the tables outside the heap
//! noted     old cells and cards written to          values of live weak keys         have the heap turn marks into gaps
//! ```
//!
//! **Cells never move, and stacks are scanned conservatively:** any word that looks like an offset keeps its cell (`candidates`).
//! So Rust code holds values in plain locals, with no handles, and compiled code needs no stack maps. A Rust `Vec` is invisible to
//! that scan: use a `List`.
//!
//! **Most collections are young.** Marks are sticky, so tracing stops at each cell that has survived before. That would miss a
//! young cell which only an old one refers to, so each store of a reference runs the *write barrier*, which notes the old cell.
//! A store into an object's slots or elements notes the object. The setters that `cell!` makes run the barrier, and `verify`
//! finds one that is missing. The few cells that only the stacks lead to do not grow old.
//!
//! **Only a full collection clears weak references.** A young one takes them as strong. Tables outside the heap, such as the
//! atoms and the buffers' stores, are swept by both.
//!
//! **An allocation of a bounded size cannot fail.** Past the limit it draws on a reserve and terminates the script, so that most
//! code has no error to handle.

pub(super) mod candidates;
mod collect;
pub(super) mod graph;
pub(super) mod trace;
mod verify;

use crate::Vm;
use crate::execution::{Completion, Termination};
use glowplug_heap::{Generation, OutsideMemory};

impl Vm {
    /// Collects if it is time to, and says whether `bytes` more then fit within the limit.
    pub fn make_room(&mut self, bytes: usize) -> bool {
        if let Some(generation) = self.heap.collection_due(bytes) {
            self.collect_garbage(generation);
        }
        self.heap.has_room_for(bytes)
    }

    /// Before allocating, or building outside the heap, something whose size a script chose.
    pub fn ensure_room(&mut self, bytes: usize) -> Completion<()> {
        if self.make_room(bytes) { Ok(()) } else { Err(self.out_of_memory(bytes)) }
    }

    /// A large request may be refused in a way that scripts can catch. A small one shows that the heap is full.
    #[cold]
    fn out_of_memory(&mut self, bytes: usize) -> crate::execution::Throw {
        if bytes > glowplug_heap::MAX_SMALL as usize && self.heap.has_room_for(1 << 20) {
            return self.reach_limit(Termination::HeapLimit, "Out of memory");
        }
        self.terminate_here(Termination::HeapLimit)
    }

    /// Counts `bytes` against the heap's limit, for as long as the result lives.
    pub fn charge_outside_memory(&mut self, bytes: usize) -> Completion<OutsideMemory> {
        self.ensure_room(bytes).map(|()| self.heap.charge_outside_memory(bytes))
    }

    /// Has collections come sooner for as long as the result lives, as if the heap had `bytes` more in it.
    pub fn report_outside_memory(&mut self, bytes: usize) -> OutsideMemory {
        let memory = self.heap.report_outside_memory(bytes);
        self.make_room(0);
        memory
    }

    /// Within the limit, garbage can still leave no gap that is large enough.
    fn allocate_or_collect(&mut self, size: u32) -> Option<u32> {
        self.heap.allocate(size).or_else(|| {
            if !self.heap.has_just_collected(size as usize) {
                self.collect_garbage(Generation::All);
            }
            self.heap.allocate(size)
        })
    }

    /// Past the limit it asks for termination. Only a large cell can fail to fit in the reserve.
    #[inline(never)]
    pub(crate) fn allocate_from_reserve(&mut self, size: u32) -> Option<u32> {
        let within_limit = self.make_room(size as usize).then(|| self.allocate_or_collect(size));
        within_limit.flatten().or_else(|| {
            self.terminate(Termination::HeapLimit);
            self.heap.allocate_from_reserve(size)
        })
    }

    #[inline(never)]
    pub(crate) fn allocate_slowly(&mut self, size: u32) -> u32 {
        let cell = self.allocate_from_reserve(size);
        cell.expect("the heap's limit leaves a reserve that no script can use up before it is terminated")
    }

    #[inline(never)]
    pub(crate) fn try_allocate_slowly(&mut self, size: u64) -> Completion<u32> {
        if size <= glowplug_heap::MAX_SMALL.into() {
            return Ok(self.allocate_slowly(size as u32));
        }
        self.ensure_room(size as usize)?;
        u32::try_from(size)
            .ok()
            .and_then(|size| self.allocate_or_collect(size))
            .ok_or_else(|| self.out_of_memory(size as usize))
    }
}
