//! `uv_async_t`, which is the only kind of handle here.

use super::{Loop, on_loop};
use crate::abi::Data;
use crate::mailbox::Mailbox;
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// `UV_ASYNC`, of `uv_handle_type`.
const ASYNC_HANDLE: c_int = 1;

type Callback = extern "C" fn(Data);

/// What a message can still look at after the handle has been freed.
struct Signal {
    mailbox: Arc<Mailbox>,
    is_pending: AtomicBool,
    is_closing: AtomicBool,
}

#[repr(C)]
struct Async {
    data: Data,
    event_loop: Option<&'static Loop>,
    kind: c_int,
    callback: Option<Callback>,
    /// `None` once it is closed.
    signal: Option<Arc<Signal>>,
    is_referenced: bool,
}

/// A `uv_handle_t*` or a `uv_async_t*`, which the addon has initialized.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Handle(Data);

impl Handle {
    fn fields(self) -> *mut Async {
        self.0.0.cast()
    }

    fn signal(self) -> Option<Arc<Signal>> {
        // SAFETY: the handle is initialized, and libuv's rules keep other threads from using it once it is being closed.
        unsafe { (*self.fields()).signal.clone() }
    }

    fn event_loop(self) -> Option<&'static Loop> {
        // SAFETY: as above.
        unsafe { (*self.fields()).event_loop }
    }

    fn is_open(self) -> bool {
        self.signal().is_some_and(|signal| !signal.is_closing.load(SeqCst))
    }

    fn set_referenced(self, is_referenced: bool) {
        // SAFETY: as above, and only the loop's thread uses this field.
        let was_referenced = unsafe { (&raw mut (*self.fields()).is_referenced).replace(is_referenced) };
        if self.is_open() && was_referenced != is_referenced {
            on_loop(self.event_loop(), |cx, addons| {
                addons.hold_loop(cx, is_referenced);
                0
            });
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn uv_async_init(event_loop: Option<&'static Loop>, handle: Handle, callback: Option<Callback>) -> c_int {
    on_loop(event_loop, |cx, addons| {
        let signal =
            Signal { mailbox: Arc::clone(&addons.mailbox), is_pending: false.into(), is_closing: false.into() };
        // SAFETY: the addon has given room for a `uv_async_t`, of which only the first field is its own.
        unsafe {
            let (data, signal) = ((*handle.fields()).data, Some(Arc::new(signal)));
            handle.fields().write(Async {
                data,
                event_loop,
                kind: ASYNC_HANDLE,
                callback,
                signal,
                is_referenced: true,
            });
        }
        addons.hold_loop(cx, true);
        0
    })
}

/// Any thread may call it. Calls that come before the callback has started cause only one.
#[unsafe(no_mangle)]
extern "C" fn uv_async_send(handle: Handle) -> c_int {
    // SAFETY: the handle is initialized, and this field never changes.
    let callback = unsafe { (*handle.fields()).callback };
    if let Some((signal, callback)) =
        handle.signal().zip(callback).filter(|(signal, _)| !signal.is_pending.swap(true, SeqCst))
    {
        Arc::clone(&signal.mailbox).post(move |cx, addons| {
            signal.is_pending.store(false, SeqCst);
            if signal.is_closing.load(SeqCst) { Ok(()) } else { addons.call_back(cx, || callback(handle.0)) }
        });
    }
    0
}

#[unsafe(no_mangle)]
extern "C" fn uv_close(handle: Handle, on_closed: Option<Callback>) {
    let Some(signal) = handle.signal().filter(|_| handle.is_open()) else { return };
    handle.set_referenced(false);
    signal.is_closing.store(true, SeqCst);
    on_loop(handle.event_loop(), |cx, addons| {
        addons.await_message(cx, true);
        addons.mailbox.post(move |cx, addons| {
            addons.await_message(cx, false);
            // SAFETY: the addon keeps the handle until it has been called back.
            unsafe { (*handle.fields()).signal = None };
            on_closed.map_or(Ok(()), |on_closed| addons.call_back(cx, || on_closed(handle.0)))
        });
        0
    });
}

#[unsafe(no_mangle)]
extern "C" fn uv_ref(handle: Handle) {
    handle.set_referenced(true);
}

#[unsafe(no_mangle)]
extern "C" fn uv_unref(handle: Handle) {
    handle.set_referenced(false);
}

#[unsafe(no_mangle)]
extern "C" fn uv_has_ref(handle: Handle) -> c_int {
    // SAFETY: the handle is initialized.
    unsafe { (*handle.fields()).is_referenced }.into()
}

#[unsafe(no_mangle)]
extern "C" fn uv_is_active(handle: Handle) -> c_int {
    handle.is_open().into()
}

#[unsafe(no_mangle)]
extern "C" fn uv_is_closing(handle: Handle) -> c_int {
    (!handle.is_open()).into()
}
