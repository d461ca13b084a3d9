//! The contents of buffers: reading and writing them in place, and passing them to other threads and to I/O.

use crate::{Context, Result, Value};
/// See [`Context::edit_bytes`] for an example.
pub use glowplug_vm::for_builtins::BytesMut;
/// See [`Context::take_bytes`] for an example.
pub use glowplug_vm::for_builtins::OwnedBytes;
/// See [`Context::pin_bytes`] for an example.
pub use glowplug_vm::for_builtins::PinnedBytes;
/// See [`Context::share_bytes`] for an example.
pub use glowplug_vm::for_builtins::SharedBytes;
use glowplug_vm::for_builtins::{Buffer, ByteSpan, Cell, Intrinsic, Kind, Object, View, Vm};
use std::borrow::Cow;
use std::ops::RangeBounds;

macro_rules! view_kinds {
    ($($kind:ident)*) => {
        /// The class of a typed array or a data view. See [`Context::view_layout`] for an example.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum ViewKind { $($kind,)* }

        fn view_kind(kind: Kind) -> Option<ViewKind> {
            match kind {
                $(Kind::$kind => Some(ViewKind::$kind),)*
                _ => None,
            }
        }
    };
}

view_kinds! {
    DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float16Array Float32Array
    Float64Array BigInt64Array BigUint64Array
}

/// What a view shows of its buffer. See [`Context::view_layout`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct ViewLayout<'s> {
    pub kind: ViewKind,
    pub buffer: Value<'s>,
    pub byte_offset: usize,
    /// In elements.
    pub length: usize,
}

/// A buffer, or a view of one.
#[derive(Clone, Copy)]
struct Binary {
    buffer: Buffer,
    view: Option<View>,
}

impl Binary {
    fn span(self, vm: &mut Vm) -> ByteSpan {
        match self.view {
            Some(view) => view.span(vm),
            None => self.buffer.span(vm),
        }
    }
}

/// Whether sharing or growing the buffer could move its bytes.
#[inline]
fn may_move(vm: &Vm, buffer: Buffer) -> bool {
    buffer.0.is(vm, Kind::SharedArrayBuffer) || buffer.is_resizable(vm)
}

impl<'s> Context<'s> {
    fn binary(&mut self, value: Value<'s>) -> Result<'s, Binary> {
        let view = View::from_value(self.vm, value.raw);
        let buffer = view.map(|view| view.buffer(self.vm)).or_else(|| Buffer::from_value(self.vm, value.raw));
        let binary = buffer.map(|buffer| Binary { buffer, view });
        binary.ok_or_else(|| self.type_error("The value is not an ArrayBuffer or a view of one"))
    }

    fn span(&mut self, value: Value<'s>) -> Result<'s, ByteSpan> {
        Ok(self.binary(value)?.span(self.vm))
    }

    fn detachable(&mut self, value: Value<'s>) -> Result<'s, Buffer> {
        let buffer = value.raw.as_kind(self.vm, Kind::ArrayBuffer).map(Buffer);
        let buffer = buffer.ok_or_else(|| self.type_error("Only an ArrayBuffer can be detached"))?;
        self.run(|vm| buffer.require_detachable(vm)).map(|()| buffer)
    }

    /// Has every later attempt to detach or transfer an `ArrayBuffer` fail with a TypeError.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let pool = cx.eval("pool.js", "var pool = new ArrayBuffer(8); pool")?;
    /// cx.forbid_detaching(pool)?;
    /// assert!(cx.eval("main.js", "pool.transfer()").is_err() && cx.detach_buffer(pool).is_err());
    /// assert!(!cx.is_detachable(pool));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn forbid_detaching(&mut self, buffer: Value<'s>) -> Result<'s, ()> {
        self.detachable(buffer)?.0.add_flags(self.vm, Object::KEEPS_BYTES);
        Ok(())
    }

    /// Whether it is an `ArrayBuffer` that may be detached. That of a `WebAssembly.Memory` may not.
    ///
    /// See [`Context::forbid_detaching`] for an example.
    pub fn is_detachable(&self, value: Value<'s>) -> bool {
        value.raw.as_kind(self.vm, Kind::ArrayBuffer).is_some_and(|buffer| !buffer.has(self.vm, Object::KEEPS_BYTES))
    }

    /// Whether it is a view that was made with no length on a buffer that can be resized, and so follows that buffer's.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let view = cx.eval("view.js", "new Uint8Array(new ArrayBuffer(2, { maxByteLength: 8 }))")?;
    /// assert!(cx.tracks_length(view));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tracks_length(&self, view: Value<'s>) -> bool {
        View::from_value(self.vm, view.raw).is_some_and(|view| view.tracks_length(self.vm))
    }

    /// The bytes of a buffer, or those that a typed array or a data view shows. A detached buffer has none.
    ///
    /// Bytes that another thread may be using cannot be lent, and are a TypeError. That is so while any clone of what
    /// [`Context::share_bytes`] gave lives elsewhere. [`Context::read_bytes`] and [`Context::edit_bytes`] take those too.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let buffer = cx.array_buffer(&[1, 2, 3])?;
    /// let tail = cx.eval("tail.js", "(buffer) => new Uint8Array(buffer, 1)")?;
    /// let view = cx.apply(tail, (buffer,))?;
    /// cx.bytes(view)?.fill(9);
    /// assert_eq!(cx.bytes(buffer)?, [1, 9, 9]);
    /// cx.detach_buffer(buffer)?;
    /// assert!(cx.bytes(view)?.is_empty());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bytes(&mut self, value: Value<'s>) -> Result<'s, &mut [u8]> {
        let span = self.span(value)?;
        if span.is_shared {
            return Err(self.type_error("The bytes are shared with another thread, and cannot be lent"));
        }
        Ok(self.vm.heap.region.edit_span(span).into_slice().unwrap_or_default())
    }

    /// How many bytes a buffer has, or a view shows.
    ///
    /// See [`Context::edit_bytes`] for an example.
    pub fn byte_length(&mut self, value: Value<'s>) -> Result<'s, usize> {
        Ok(self.span(value)?.len)
    }

    /// As much of a range of a buffer's or a view's bytes as there is. It is a copy only if another thread may be using them.
    ///
    /// See [`Context::edit_bytes`] for an example.
    pub fn read_bytes(&mut self, value: Value<'s>, range: impl RangeBounds<usize>) -> Result<'s, Cow<'_, [u8]>> {
        let span = self.span(value)?.part(range);
        Ok(self.vm.heap.region.read_span(span))
    }

    /// [`Context::read_bytes`], to change them.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let buffer = cx.eval("shared.js", "new SharedArrayBuffer(4)")?;
    /// let _for_another_thread = cx.share_bytes(buffer)?;
    /// cx.edit_bytes(buffer, 2..100)?.fill(7);
    /// assert_eq!(*cx.read_bytes(buffer, 1..)?, [0, 7, 7]);
    /// assert_eq!(cx.byte_length(buffer)?, 4);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn edit_bytes(&mut self, value: Value<'s>, range: impl RangeBounds<usize>) -> Result<'s, BytesMut<'_>> {
        let span = self.span(value)?.part(range);
        Ok(self.vm.heap.region.edit_span(span))
    }

    /// An `ArrayBuffer` that holds a copy.
    ///
    /// See [`Context::bytes`] for an example.
    pub fn array_buffer(&mut self, bytes: &[u8]) -> Result<'s> {
        self.value(|vm| {
            let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
            let buffer = Buffer::new(vm, Kind::ArrayBuffer, prototype, bytes.len() as u64, None)?;
            let span = buffer.span(vm);
            vm.heap.region.edit_span(span).copy_from_slice(bytes);
            Ok(buffer.0)
        })
    }

    /// An `ArrayBuffer` that takes the bytes over, with no copy. They count against the heap's limit, and are dropped when the
    /// buffer is collected or detached.
    ///
    /// See [`Context::take_bytes`] for an example.
    pub fn external_buffer(&mut self, bytes: impl Into<OwnedBytes>) -> Result<'s> {
        self.value(|vm| Ok(Buffer::from_owned(vm, bytes.into())?.0))
    }

    /// Empties an `ArrayBuffer` for good, as a transfer does.
    ///
    /// See [`Context::bytes`] for an example.
    pub fn detach_buffer(&mut self, buffer: Value<'s>) -> Result<'s, ()> {
        self.detachable(buffer)?.detach(self.vm);
        Ok(())
    }

    /// Detaches an `ArrayBuffer` and gives its bytes. Only a pinned buffer, one from a snapshot, or one of up to 256 KiB that
    /// a script has made, is copied.
    ///
    /// ```
    /// use glowplug::Runtime;
    ///
    /// let bytes = Runtime::new(Default::default())?.with(|cx| {
    ///     let buffer = cx.external_buffer(vec![1, 2, 3])?;
    ///     cx.take_bytes(buffer)
    /// })?;
    /// let worker = std::thread::spawn(move || {
    ///     Runtime::new(Default::default()).unwrap().with(|cx| {
    ///         let (buffer, join) = (cx.external_buffer(bytes)?, cx.eval("join.js", "(b) => new Uint8Array(b).join()")?);
    ///         cx.apply::<String>(join, (buffer,))
    ///     })
    /// });
    /// assert_eq!(worker.join().unwrap()?, "1,2,3");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn take_bytes(&mut self, buffer: Value<'s>) -> Result<'s, OwnedBytes> {
        let buffer = self.detachable(buffer)?;
        if buffer.is_detached(self.vm) {
            return Err(self.type_error("The ArrayBuffer is already detached"));
        }
        self.run(|vm| buffer.into_owned(vm))
    }

    /// The memory of a `SharedArrayBuffer`, for other runtimes to have too. No snapshot can be written while they do.
    ///
    /// ```
    /// use glowplug::Runtime;
    ///
    /// let mut main = Runtime::new(Default::default())?;
    /// let shared = main.with(|cx| {
    ///     let buffer = cx.eval("main.js", "var flag = new Int32Array(new SharedArrayBuffer(4)); flag.buffer")?;
    ///     cx.share_bytes(buffer)
    /// })?;
    /// let worker = std::thread::spawn(move || {
    ///     Runtime::new(Default::default()).unwrap().with(|cx| {
    ///         let raise = "(b) => { const flag = new Int32Array(b); Atomics.store(flag, 0, 7); Atomics.notify(flag, 0) }";
    ///         let (raise, buffer) = (cx.eval("worker.js", raise)?, cx.shared_buffer(shared)?);
    ///         cx.apply::<()>(raise, (buffer,))
    ///     })
    /// });
    /// assert_eq!(main.eval::<u32>("wait.js", "Atomics.wait(flag, 0, 0); Atomics.load(flag, 0)")?, 7);
    /// worker.join().unwrap()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn share_bytes(&mut self, buffer: Value<'s>) -> Result<'s, SharedBytes> {
        let buffer = buffer.raw.as_kind(self.vm, Kind::SharedArrayBuffer).map(Buffer);
        let buffer = buffer.ok_or_else(|| self.type_error("Only a SharedArrayBuffer can be shared"))?;
        self.run(|vm| buffer.share(vm))
    }

    /// A `SharedArrayBuffer` on this memory. It counts against the limit of the heap that allocated it, not of this one.
    ///
    /// See [`Context::share_bytes`] for an example.
    pub fn shared_buffer(&mut self, bytes: SharedBytes) -> Result<'s> {
        self.value(|vm| Ok(Buffer::from_shared(vm, bytes)?.0))
    }

    /// `None` for anything but a typed array or a data view. One that is out of bounds has no offset and no length.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let view = cx.eval("view.js", "new Int32Array(4).subarray(1)")?;
    /// let layout = cx.view_layout(view).unwrap();
    /// assert_eq!((layout.kind, layout.byte_offset, layout.length), (glowplug::ViewKind::Int32Array, 4, 3));
    /// assert_eq!(cx.locate_bytes(view)?.addr(), cx.locate_bytes(layout.buffer)?.addr() + 4);
    /// cx.detach_buffer(layout.buffer)?;
    /// assert!(cx.is_detached(layout.buffer) && cx.locate_bytes(view)?.is_null());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn view_layout(&mut self, value: Value<'s>) -> Option<ViewLayout<'s>> {
        let view = View::from_value(self.vm, value.raw)?;
        let (offset, length) = view.checked_len(self.vm).map_or((0, 0), |length| (view.byte_offset(self.vm), length));
        // The view keeps its buffer alive.
        let buffer = Value::rooted(view.buffer(self.vm).0.into());
        let kind = view_kind(view.0.kind(self.vm))?;
        Some(ViewLayout { kind, buffer, byte_offset: offset as usize, length: length as usize })
    }

    /// Whether it is an `ArrayBuffer` that has been detached.
    ///
    /// See [`Context::view_layout`] for an example.
    pub fn is_detached(&self, value: Value<'s>) -> bool {
        Buffer::from_value(self.vm, value.raw).is_some_and(|buffer| buffer.is_detached(self.vm))
    }

    /// Where a buffer's or a view's bytes are. They stay there until the buffer is detached or collected, which
    /// [`Context::pin_bytes`] would outlast. It is null if the buffer has no bytes.
    ///
    /// See [`Context::view_layout`] for an example.
    #[inline]
    pub fn locate_bytes(&mut self, value: Value<'s>) -> Result<'s, *mut [u8]> {
        if let Some(view) = View::typed_array(self.vm, value.raw)
            && !may_move(self.vm, view.buffer(self.vm))
            && let span @ ByteSpan { len: 1.., .. } = view.span(self.vm)
        {
            return Ok(self.vm.heap.region.edit_span(span).into_slice().unwrap_or_default());
        }
        self.locate_any_bytes(value)
    }

    fn locate_any_bytes(&mut self, value: Value<'s>) -> Result<'s, *mut [u8]> {
        let Binary { buffer, view } = self.binary(value)?;
        let whole: *mut [u8] = if may_move(self.vm, buffer) {
            // The first pin moves such bytes to where they will stay.
            self.run(|vm| buffer.pin(vm, |vm| buffer.span(vm)))?.as_ptr()
        } else {
            let span = buffer.span(self.vm);
            self.vm.heap.region.edit_span(span).into_slice().unwrap_or_default()
        };
        if whole.is_empty() {
            return Ok(std::ptr::slice_from_raw_parts_mut(std::ptr::null_mut(), 0));
        }
        let Some(view) = view else { return Ok(whole) };
        let start = whole.cast::<u8>().wrapping_add(view.byte_offset(self.vm) as usize);
        Ok(std::ptr::slice_from_raw_parts_mut(start, view.span(self.vm).len))
    }

    /// Keeps a buffer's or a view's bytes where they are, while I/O or foreign code uses them. Following the pointer is sound
    /// while no slice from [`Context::bytes`] or its kin covers the same bytes.
    ///
    /// ```
    /// let pinned = glowplug::Runtime::new(Default::default())?.with(|cx| {
    ///     let view = cx.eval("view.js", "Uint8Array.of(1, 2, 3).subarray(1)")?;
    ///     cx.pin_bytes(view)
    /// })?;
    /// // SAFETY: the runtime is gone, so nothing else uses the bytes.
    /// assert_eq!(unsafe { &*pinned.as_ptr() }, [2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pin_bytes(&mut self, value: Value<'s>) -> Result<'s, PinnedBytes> {
        let binary = self.binary(value)?;
        self.run(|vm| binary.buffer.pin(vm, |vm| binary.span(vm)))
    }
}
