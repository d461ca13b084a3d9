//! What all handles share, and `uv_async_t`. The other kinds are in [`watchers`].

use super::{Loop, on_loop, watchers};
use crate::abi::Data;
use crate::mailbox::Mailbox;
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Those of `uv_handle_type` that are here.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub(super) enum Kind {
    Async = 1,
    Check = 2,
    Idle = 6,
    Poll = 8,
    Timer = 13,
}

pub(super) const NO_DESCRIPTOR: c_int = -1;

pub(super) type Callback = extern "C" fn(Data);

/// What a message can still look at after the handle has been freed.
struct Signal {
    mailbox: Arc<Mailbox>,
    is_pending: AtomicBool,
    is_closing: AtomicBool,
}

#[repr(C)]
struct Fields {
    data: Data,
    event_loop: Option<&'static Loop>,
    kind: Kind,
    /// Only for a poll handle.
    descriptor: c_int,
    /// Only for an async handle.
    callback: Option<Callback>,
    /// `None` once it is closed.
    signal: Option<Arc<Signal>>,
    is_referenced: bool,
}

/// A pointer to any kind of handle, which the addon has initialized or is initializing.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Handle(pub(super) Data);

impl Handle {
    fn fields(self) -> *mut Fields {
        self.0.0.cast()
    }

    pub(super) fn initialize(
        self,
        event_loop: Option<&'static Loop>,
        kind: Kind,
        descriptor: c_int,
        callback: Option<Callback>,
    ) -> c_int {
        on_loop(event_loop, |cx, addons| {
            let signal =
                Signal { mailbox: Arc::clone(&addons.mailbox), is_pending: false.into(), is_closing: false.into() };
            // SAFETY: the addon has given room for libuv's structure, of which only the first field is its own.
            unsafe {
                let (data, signal) = ((*self.fields()).data, Some(Arc::new(signal)));
                self.fields().write(Fields {
                    data,
                    event_loop,
                    kind,
                    descriptor,
                    callback,
                    signal,
                    is_referenced: true,
                });
            }
            // The other kinds are not active until they are started.
            if kind == Kind::Async {
                addons.hold_loop(cx, true);
            }
            0
        })
    }

    fn signal(self) -> Option<Arc<Signal>> {
        // SAFETY: the handle is initialized, and libuv's rules keep other threads from using it once it is being closed.
        unsafe { (*self.fields()).signal.clone() }
    }

    pub(super) fn kind(self) -> Kind {
        // SAFETY: as above.
        unsafe { (*self.fields()).kind }
    }

    pub(super) fn descriptor(self) -> c_int {
        // SAFETY: as above.
        unsafe { (*self.fields()).descriptor }
    }

    pub(super) fn is_referenced(self) -> bool {
        // SAFETY: as above.
        unsafe { (*self.fields()).is_referenced }
    }

    pub(super) fn event_loop(self) -> Option<&'static Loop> {
        // SAFETY: as above.
        unsafe { (*self.fields()).event_loop }
    }

    pub(super) fn is_open(self) -> bool {
        self.signal().is_some_and(|signal| !signal.is_closing.load(SeqCst))
    }

    fn set_referenced(self, is_referenced: bool) {
        // SAFETY: as above, and only the loop's thread uses this field.
        let was_referenced = unsafe { (&raw mut (*self.fields()).is_referenced).replace(is_referenced) };
        if self.is_open() && was_referenced != is_referenced {
            on_loop(self.event_loop(), |cx, addons| {
                match self.kind() {
                    Kind::Async => addons.hold_loop(cx, is_referenced),
                    Kind::Check | Kind::Idle | Kind::Poll | Kind::Timer => watchers::tell_reference(cx, addons, self),
                }
                0
            });
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn uv_async_init(event_loop: Option<&'static Loop>, handle: Handle, callback: Option<Callback>) -> c_int {
    handle.initialize(event_loop, Kind::Async, NO_DESCRIPTOR, callback)
}

/// As in libuv, an unknown kind has the largest size.
#[unsafe(no_mangle)]
extern "C" fn uv_handle_size(kind: c_int) -> usize {
    let is_known =
        [Kind::Async, Kind::Check, Kind::Idle, Kind::Poll, Kind::Timer].iter().any(|&known| known as c_int == kind);
    if is_known { size_of::<Fields>() } else { usize::MAX }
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
    watchers::stop(handle);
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
    handle.is_referenced().into()
}

#[unsafe(no_mangle)]
extern "C" fn uv_is_active(handle: Handle) -> c_int {
    (handle.is_open() && (handle.kind() == Kind::Async || watchers::is_started(handle))).into()
}

#[unsafe(no_mangle)]
extern "C" fn uv_is_closing(handle: Handle) -> c_int {
    (!handle.is_open()).into()
}
