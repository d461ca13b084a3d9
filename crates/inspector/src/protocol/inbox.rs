//! How other threads get a runtime's thread to act: a socket's reader, a worker, or a worker's parent.

use super::{debugger, inspector};
use glowplug::{Context, InterruptHandle};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

/// While it waits for a client, the host gets a turn this often, to act on a signal.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

type Errand = Box<dyn FnOnce(&mut Context) + Send>;

/// Reaches a runtime's inspector from any thread.
#[derive(Clone)]
pub(super) struct Address {
    errands: Sender<Errand>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Address {
    /// A running script is interrupted for it. False if the runtime has gone.
    pub(super) fn send(&self, errand: impl FnOnce(&mut Context) + Send + 'static) -> bool {
        self.errands.send(Box::new(errand)).map(|()| (self.wake)()).is_ok()
    }
}

#[derive(Default)]
pub(super) struct Inbox {
    interrupt: Option<InterruptHandle>,
    channel: Option<(Address, Receiver<Errand>)>,
    /// An errand is running. Those after it wait their turn, even if it runs a script that is interrupted.
    is_busy: bool,
}

pub(super) fn interrupt_handle(cx: &mut Context) -> InterruptHandle {
    let handle = inspector(cx).inbox.interrupt.take().unwrap_or_else(|| {
        cx.on_interrupt(|cx| {
            debugger::announce_scripts(cx);
            serve_pending(cx);
        })
    });
    inspector(cx).inbox.interrupt.insert(handle).clone()
}

/// `wake` must get an idle host to call a function, which is where interrupt handlers run.
pub(super) fn open(cx: &mut Context, wake: impl Fn() + Send + Sync + 'static) -> Address {
    let interrupt = interrupt_handle(cx);
    let (address, _) = inspector(cx).inbox.channel.get_or_insert_with(|| {
        let (errands, receiver) = mpsc::channel();
        let wake = Arc::new(move || {
            interrupt.request();
            wake();
        });
        (Address { errands, wake }, receiver)
    });
    address.clone()
}

pub(super) fn own_address(cx: &mut Context) -> Option<Address> {
    inspector(cx).inbox.channel.as_ref().map(|(address, _)| address.clone())
}

fn run(cx: &mut Context, errand: Errand) {
    let was_busy = std::mem::replace(&mut inspector(cx).inbox.is_busy, true);
    _ = cx.scope([], |cx, []| {
        errand(cx);
        Ok(())
    });
    inspector(cx).inbox.is_busy = was_busy;
}

pub(super) fn serve_pending(cx: &mut Context) {
    if inspector(cx).inbox.is_busy {
        return;
    }
    while let Some(errand) = inspector(cx).inbox.channel.as_ref().and_then(|(_, errands)| errands.try_recv().ok()) {
        run(cx, errand);
    }
}

/// Keeps the program waiting, unless it is terminated.
pub(super) fn serve_while(cx: &mut Context, goes_on: impl Fn(&mut Context) -> bool) {
    let next =
        |cx: &mut Context| inspector(cx).inbox.channel.as_ref().map(|(_, errands)| errands.recv_timeout(LONGEST_WAIT));
    while goes_on(cx) && cx.check_termination().is_ok() {
        match cx.idle(next) {
            Some(Ok(errand)) => run(cx, errand),
            Some(Err(RecvTimeoutError::Timeout)) => cx.run_interrupt_handlers(),
            _ => break,
        }
    }
    // The interruption for an errand that came during the last one may have been spent.
    own_address(cx).inspect(|address| (address.wake)());
}
