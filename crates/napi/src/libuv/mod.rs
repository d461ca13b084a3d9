//! The part of [libuv](https://docs.libuv.org/en/v1.x/) that addons use beside Node-API: work on the pool, waking the loop from
//! another thread, timers, polling and locks.
//!
//! An addon allocates libuv's structures itself, so these have their public fields in the same places, and
//! are no larger.

mod handles;
mod threads;
pub(crate) mod watchers;

use crate::abi::Data;
use crate::addons::Addons;
use crate::api::work::{self, Jobs};
use glowplug::Context;
use std::cell::Cell;
use std::ffi::{c_char, c_int};

/// `uv_run_mode`
const RUN_DEFAULT: c_int = 0;
const RUN_NOWAIT: c_int = 2;
/// `UV_WORK`, of `uv_req_type`.
const WORK_REQUEST: c_int = 7;

/// `uv_loop_t`
#[derive(Default)]
#[repr(C)]
pub(crate) struct Loop {
    /// The addon's own.
    data: Cell<usize>,
    addons: Cell<Option<&'static Addons>>,
    watchers: watchers::Watchers,
}

thread_local! {
    /// The loop of the runtime that last loaded an addon on this thread.
    static DEFAULT_LOOP: Cell<*const Loop> = const { Cell::new(std::ptr::null()) };
}

impl Drop for Loop {
    fn drop(&mut self) {
        if std::ptr::eq(DEFAULT_LOOP.get(), self) {
            DEFAULT_LOOP.set(std::ptr::null());
        }
    }
}

impl Loop {
    pub(crate) fn attach(&self, addons: &'static Addons) {
        self.addons.set(Some(addons));
    }

    pub(crate) fn make_default(&self) {
        DEFAULT_LOOP.set(self);
    }
}

/// The body of a function that needs the loop's runtime. It gives zero or a negated error number.
fn on_loop(event_loop: Option<&Loop>, work: impl FnOnce(&mut Context, &'static Addons) -> c_int) -> c_int {
    let Some(addons) = event_loop.and_then(|event_loop| event_loop.addons.get()) else { return -libc::EINVAL };
    // SAFETY: as in `EnvPointer::run`, since libuv too may be called only on the loop's thread.
    unsafe { addons.context.get().as_mut() }.map_or(-libc::EINVAL, |cx| work(cx, addons))
}

#[unsafe(no_mangle)]
extern "C" fn uv_default_loop() -> *const Loop {
    DEFAULT_LOOP.get()
}

/// The words are the system's.
#[unsafe(no_mangle)]
extern "C" fn uv_strerror(error: c_int) -> *const c_char {
    // SAFETY: it takes any number.
    unsafe { libc::strerror(error.wrapping_neg()) }
}

/// It runs only what comes through the mailbox. Watchers belong to the runtime's own loop, which is not entered twice.
#[unsafe(no_mangle)]
extern "C" fn uv_run(event_loop: Option<&Loop>, mode: c_int) -> c_int {
    on_loop(event_loop, |cx, addons| {
        loop {
            if mode != RUN_NOWAIT && addons.holds_loop() {
                addons.mailbox.wait();
            }
            let has_run = addons.call_helper(cx, "runMessages", &[]).is_ok();
            if mode != RUN_DEFAULT || !has_run || !addons.holds_loop() {
                return addons.holds_loop().into();
            }
        }
    })
}

/// `uv_work_t`
#[repr(C)]
struct WorkRequest {
    data: Data,
    kind: c_int,
    job: usize,
    reserved: [usize; 5],
    event_loop: Option<&'static Loop>,
    work: Option<extern "C" fn(Data)>,
    after: Option<extern "C" fn(Data, c_int)>,
}

#[unsafe(no_mangle)]
extern "C" fn uv_queue_work(
    event_loop: Option<&'static Loop>,
    request: Data,
    work: Option<extern "C" fn(Data)>,
    after: Option<extern "C" fn(Data, c_int)>,
) -> c_int {
    let (Some(run), fields) = (work.filter(|_| request != Data::NULL), request.0.cast::<WorkRequest>()) else {
        return -libc::EINVAL;
    };
    on_loop(event_loop, |cx, addons| {
        // SAFETY: the addon has given a `uv_work_t`, and no thread has it yet.
        unsafe {
            ((*fields).kind, (*fields).event_loop, (*fields).work, (*fields).after) =
                (WORK_REQUEST, event_loop, work, after)
        };
        let job = work::submit(
            cx,
            addons,
            move || run(request),
            move |cx, has_run| {
                let status = if has_run { 0 } else { -libc::ECANCELED };
                after.map_or(Ok(()), |after| addons.call_back(cx, || after(request, status)))
            },
        );
        // SAFETY: as above, but that the pool's thread reads only the public fields.
        job.map(|job| unsafe { (*fields).job = job }).map_or(-libc::EAGAIN, |()| 0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn uv_cancel(request: *const WorkRequest) -> c_int {
    // SAFETY: work is the only kind of request that an addon can have made here.
    let (event_loop, job) = unsafe { ((*request).event_loop, (*request).job) };
    on_loop(event_loop, |_, addons| if Jobs::cancel(addons, job) { 0 } else { -libc::EBUSY })
}
