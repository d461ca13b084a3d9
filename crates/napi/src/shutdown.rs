//! The end of a runtime's addons, and of a process that has loaded any.

use crate::addons::Addons;
use crate::api::threadsafe;
use crate::api::work::Jobs;
use crate::loading;
use glowplug::{Context, Result};

/// What the work throws has nobody to go to.
fn quietly(cx: &mut Context, work: impl for<'i> FnOnce(&mut Context<'i>) -> Result<'i, ()>) {
    _ = cx.scope([], |cx, []| work(cx));
}

/// Delivers the messages that are here, and those that are sure to come.
fn finish_messages(cx: &mut Context, addons: &'static Addons) {
    // The count keeps a thread that never stops posting from holding this up.
    let mut left = addons.mailbox.answer_bell();
    while left > 0 || addons.awaited_count.get() > 0 {
        if left == 0 {
            addons.mailbox.wait();
        }
        left = left.saturating_sub(1);
        if let Some(message) = addons.mailbox.take() {
            quietly(cx, |cx| message(cx, addons));
        }
    }
}

/// The first step of [`shut_down`]: cancels the async work that has not started, and waits for the rest. No finalizer of a living
/// value has run after it, so the host can then finish its own uses of the addons' bytes.
pub fn finish_work(cx: &mut Context) {
    let Some(addons) = Addons::of(cx).filter(|addons| !addons.is_shutting_down.replace(true)) else { return };
    Jobs::cancel_all(addons);
    finish_messages(cx, addons);
}

/// After [`finish_work`], runs the cleanup hooks, closes the thread-safe functions and runs the finalizers. It runs no script, so it
/// works after a termination. It does nothing if no addon was loaded.
pub fn shut_down(cx: &mut Context) {
    finish_work(cx);
    let Some(addons) = Addons::of(cx) else { return };
    // Each step may leave more to do for an earlier one.
    let mut has_more = true;
    while has_more {
        finish_messages(cx, addons);
        has_more = false;
        while let Some(hook) = addons.clean_ups.take_newest() {
            quietly(cx, |cx| hook.run(cx));
            has_more = true;
        }
        while let Some(id) = addons.receivers.newest() {
            quietly(cx, |cx| threadsafe::close(cx, addons, id));
            has_more = true;
        }
        while !has_more && let Some(finalizer) = addons.finalizers.take_newest() {
            quietly(cx, |cx| finalizer.run(cx));
            has_more = addons.awaited_count.get() > 0;
        }
    }
    finish_messages(cx, addons);
}

/// For a process that is about to end without the C library's `exit`. If addons are loaded, their output is flushed. Their exit
/// handlers and static destructors are run too, and the process ends here, unless another thread may be running their code.
pub fn end_process(cx: &mut Context, status: i32) {
    if !loading::has_loaded_any() {
        return;
    }
    // SAFETY: null stands for all streams.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    match Addons::of(cx) {
        _ if loading::has_other_users(cx) => {}
        Some(addons) if addons.awaited_count.get() > 0 => {}
        Some(addons) => {
            addons.is_shutting_down.set(true);
            addons.enter(cx, || std::process::exit(status))
        }
        None => std::process::exit(status),
    }
}
