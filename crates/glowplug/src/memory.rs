//! How much memory a runtime uses, and when it is freed.

use crate::{Context, Result, Value};
/// See [`Context::report_outside_memory`] for an example.
pub use glowplug_vm::for_builtins::OutsideMemory;
use glowplug_vm::for_builtins::{Generation, Vm};
/// See [`Context::heap_graph`] for an example.
pub use glowplug_vm::for_builtins::{HeapEdgeLabel, HeapGraph, HeapNode, HeapNodeKind};

/// Sizes in bytes. They include what has died since the last collection.
///
/// See [`Context::report_outside_memory`] for an example.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// What counts against the limit: objects, buffers and machine code.
    pub used: usize,
    /// `used`, with the gaps between objects.
    pub total: usize,
    /// [`Options::heap_limit`](crate::Options::heap_limit), or less where the address space is short.
    pub limit: usize,
    /// The part of `used` that is the contents of buffers.
    pub buffers: usize,
    /// What the host has reported, and the shared buffers that other runtimes have allocated.
    pub outside: usize,
}

type Finalizer = Box<dyn for<'s> FnOnce(&mut Context<'s>) -> Result<'s, ()> + Send>;

impl<'s> Context<'s> {
    /// The bytes that count against the heap's limit, and that limit.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.eval("fill.js", "var all = Array.from({ length: 50 }, () => new ArrayBuffer(1e5))")?;
    /// let (full, limit) = cx.heap_usage();
    /// cx.eval("empty.js", "all.fill(null)")?;
    /// cx.collect_garbage();
    /// assert!(cx.heap_usage().0 < full && full < limit);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn heap_usage(&self) -> (usize, usize) {
        (self.vm.heap.size(), self.vm.heap.limit())
    }

    /// [`Context::heap_usage`], in more detail.
    ///
    /// See [`Context::report_outside_memory`] for an example.
    pub fn memory_usage(&self) -> MemoryUsage {
        let (heap, buffers) = (&self.vm.heap, self.vm.buffer_bytes());
        MemoryUsage {
            used: heap.size(),
            total: heap.footprint(),
            limit: heap.limit(),
            buffers,
            outside: heap.reported_bytes(),
        }
    }

    /// Runs a full collection now, and gives the memory that is free back to the system.
    ///
    /// See [`Context::heap_usage`] for an example.
    pub fn collect_garbage(&mut self) {
        crate::handle::collect_with_handles(self.vm, |vm| vm.collect_garbage(Generation::All));
        self.vm.heap.trim_all();
    }

    /// Runs a full collection, and describes all that is left.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let prototype = cx.eval("main.js", "class Cup {}; var cups = [new Cup(), new Cup()]; Cup.prototype")?;
    /// let graph = cx.heap_graph();
    /// let objects = graph.nodes.iter().filter(|node| node.kind == glowplug::HeapNodeKind::Object);
    /// assert_eq!(objects.filter(|node| graph.names[node.name as usize] == "Cup").count(), 2);
    /// let cups = cx.heirs_of(prototype)?;
    /// assert_eq!(cx.convert::<Vec<glowplug::Value>>(cups)?.len(), 2);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn heap_graph(&mut self) -> HeapGraph {
        self.collect_garbage();
        self.vm.heap_graph()
    }

    /// An array of the live objects that inherit from `prototype`.
    ///
    /// See [`Context::heap_graph`] for an example.
    pub fn heirs_of(&mut self, prototype: Value<'s>) -> Result<'s> {
        self.value(|vm| prototype.raw.require_object(vm, "The prototype").and_then(|prototype| vm.heirs_of(prototype)))
    }

    /// Tells the collector of memory that the host holds for a script's object, so that it comes in time to free that. Keep the
    /// result beside the memory.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// struct Picture(Vec<u8>, glowplug::OutsideMemory);
    ///
    /// for _ in 0..500 {
    ///     cx.scope([], |cx, []| {
    ///         let picture = Picture(vec![0; 1 << 20], cx.report_outside_memory(1 << 20));
    ///         cx.wrap("a picture", picture).map(drop)
    ///     })?;
    /// }
    /// assert!(cx.memory_usage().outside < 100 << 20);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn report_outside_memory(&mut self, bytes: usize) -> OutsideMemory {
        self.vm.report_outside_memory(bytes)
    }

    /// Has [`Context::run_jobs`] call `finalizer`, in that context's realm, once an object or a symbol has been collected. What
    /// it throws, that call throws. If the runtime is dropped first, it is dropped uncalled. No snapshot has it.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.eval("main.js", "var closed = 0")?;
    /// for _ in 0..100 {
    ///     cx.scope([], |cx, []| {
    ///         let file = cx.object()?;
    ///         cx.on_collected(file, |cx| cx.eval("close.js", "closed++").map(drop))
    ///     })?;
    /// }
    /// cx.collect_garbage();
    /// cx.run_jobs()?;
    /// assert!(cx.eval("some.js", "closed")?.as_number() > Some(0.0));
    /// cx.run_all_finalizers()?;
    /// assert_eq!(cx.eval("all.js", "closed")?.as_number(), Some(100.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_collected(
        &mut self,
        target: Value<'s>,
        finalizer: impl for<'c> FnOnce(&mut Context<'c>) -> Result<'c, ()> + Send + 'static,
    ) -> Result<'s, ()> {
        let finalizer: Finalizer = Box::new(finalizer);
        self.require_identity(target)?;
        self.vm.add_finalizer(target.raw, Box::new(finalizer));
        Ok(())
    }

    /// Calls each finalizer now, whether or not its target lives, as suits a runtime that is about to be dropped.
    ///
    /// See [`Context::on_collected`] for an example.
    pub fn run_all_finalizers(&mut self) -> Result<'s, ()> {
        while self.vm.hasten_finalizers() {
            self.run_due_finalizers()?;
        }
        Ok(())
    }

    /// Says whether there were any.
    pub(crate) fn run_due_finalizers(&mut self) -> Result<'s, bool> {
        let mut has_run = false;
        while self.vm.has_due_finalizers() {
            // A finalizer that a termination would stop at once waits for the next call.
            self.run(Vm::poll)?;
            if let Some(finalizer) = self.vm.take_due_finalizer().and_then(|any| any.downcast::<Finalizer>().ok()) {
                self.scope([], |cx, []| finalizer(cx))?;
            }
            has_run = true;
        }
        Ok(has_run)
    }

    pub(crate) fn require_identity(&mut self, value: Value<'s>) -> Result<'s, ()> {
        if value.is_object() || value.raw.as_symbol().is_some() {
            return Ok(());
        }
        Err(self.type_error("Only an object or a symbol can be held weakly"))
    }
}

/// What the scripts held is garbage after they were stopped for it, though a collection has only just found it alive.
pub(crate) fn recover_from_heap_limit(vm: &mut Vm) {
    vm.enter(|vm| vm.collect_garbage(Generation::All));
    vm.take_termination();
}
