use crate::stressed;
use glowplug::{ErrorKind, Runtime};
use pollster::block_on;
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};

/// `later(n)` is done after it has been polled `n` times, each woken from another thread. `never()` never is.
fn with_futures() -> Runtime {
    let mut runtime = stressed();
    let made = runtime.with(|cx| {
        let later = cx.function("later", |cx, call| {
            let (polls, mut left): (u32, u32) = (cx.convert(call.arg(0))?, cx.convert(call.arg(0))?);
            cx.promise(std::future::poll_fn(move |task| {
                let Some(fewer) = left.checked_sub(1) else { return Poll::Ready(polls) };
                let waker = task.waker().clone();
                std::thread::spawn(move || waker.wake());
                left = fewer;
                Poll::Pending
            }))
        })?;
        let never = cx.function("never", |cx, _| cx.promise(std::future::pending::<()>()))?;
        cx.set(cx.global(), "later", later)?;
        cx.set(cx.global(), "never", never)
    });
    made.unwrap();
    runtime
}

#[test]
fn futures_run_together_on_any_thread() {
    let mut runtime = with_futures();
    let work =
        runtime.settle::<Vec<u32>>(|cx| cx.eval("all.js", "never(); Promise.all([5, 0, 2].map((n) => later(n)))"));
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| block_on(work)).join().unwrap()).unwrap(), [5, 0, 2]);
    assert_eq!(runtime.snapshot().unwrap_err().to_string(), "a future is still pending, and cannot be saved");
}

#[test]
fn each_way_of_failing_is_told_apart() {
    for (source, kind, message) in [
        (
            "later(1).then(function fail() { throw new Error('bad') })",
            ErrorKind::Thrown,
            "Error: bad\n    at fail (case.js:1:39)",
        ),
        ("Promise.reject('lost'); later(1)", ErrorKind::UnhandledRejection, "lost"),
        ("later(1); new Promise(() => {})", ErrorKind::Stalled, "the promise is pending"),
    ] {
        let error = block_on(with_futures().settle::<()>(|cx| cx.eval("case.js", source))).unwrap_err();
        assert!(error.kind == kind && error.message.starts_with(message), "{error:?}");
    }
}

#[test]
fn a_hook_hears_only_of_rejections_that_stay_unhandled() {
    let (mut runtime, (sender, reports)) = (with_futures(), mpsc::channel());
    runtime.on_unhandled_rejection(move |error| sender.send(error.message.clone()).unwrap());
    let source = "const soon = Promise.reject('soon'); Promise.resolve().then(() => soon.catch(String));
        later(2).then(() => { throw 'late' })";
    runtime.eval::<()>("reject.js", source).unwrap();
    block_on(runtime.finish()).unwrap();
    assert_eq!(Vec::from_iter(reports.try_iter()), ["late"]);
}

#[test]
fn a_script_that_waits_or_never_waits_can_be_stopped() {
    for source in ["never()", "(async () => { for (;;) await later(0) })()"] {
        let mut runtime = with_futures();
        let handle = runtime.interrupt_handle();
        let mut work = std::pin::pin!(runtime.settle::<()>(|cx| cx.eval("wait.js", source)));
        assert!(work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        std::thread::spawn(move || handle.terminate());
        assert_eq!(block_on(work).unwrap_err().kind, ErrorKind::Interrupted);
    }
}

#[test]
fn an_interrupt_does_not_lose_a_result() {
    let mut runtime = stressed();
    let handle = runtime.interrupt_handle();
    let promise = runtime
        .with(|cx| cx.promise(async move { (handle.terminate(), 7).1 }).map(|promise| cx.keep(promise)))
        .unwrap();
    let mut wait = || block_on(runtime.settle::<u32>(|cx| cx.open(&promise)));
    assert_eq!((wait().unwrap_err().kind, wait().unwrap()), (ErrorKind::Interrupted, 7));
}

#[test]
fn an_interrupt_does_not_lose_a_result_whose_conversion_polls() {
    struct Polling;
    impl<'s> glowplug::IntoValue<'s> for Polling {
        fn into_value(self, cx: &mut glowplug::Context<'s>) -> glowplug::Result<'s> {
            cx.eval("convert.js", "7")
        }
    }
    let mut runtime = stressed();
    let handle = runtime.interrupt_handle();
    let promise = runtime
        .with(|cx| cx.promise(async move { (handle.terminate(), Polling).1 }).map(|promise| cx.keep(promise)))
        .unwrap();
    let mut wait = || block_on(runtime.settle::<u32>(|cx| cx.open(&promise)));
    assert_eq!((wait().unwrap_err().kind, wait().unwrap()), (ErrorKind::Interrupted, 7));
}

#[test]
fn a_script_cannot_catch_an_output_that_passes_the_heap_limit() {
    let mut runtime = Runtime::new(glowplug::Options { heap_limit: 8 << 20, ..Default::default() }).unwrap();
    let work = runtime.settle::<()>(|cx| {
        let promise = cx.promise(async { "x".repeat(9 << 20) })?;
        let wait = cx.eval("wait.js", "var caught = false; (promise) => promise.catch(() => caught = true)")?;
        cx.apply(wait, (promise,))
    });
    assert_eq!(block_on(work).unwrap_err().kind, ErrorKind::HeapLimit);
    block_on(runtime.finish()).unwrap();
    assert!(!runtime.eval::<bool>("after.js", "caught").unwrap());
}

#[test]
fn an_interrupt_does_not_lose_a_rejection() {
    let (mut runtime, (sender, reports)) = (stressed(), mpsc::channel());
    runtime.on_unhandled_rejection(move |error| sender.send(error.message.clone()).unwrap());
    runtime.eval::<()>("reject.js", "Promise.reject('lost')").unwrap();
    runtime.interrupt_handle().terminate();
    assert_eq!(runtime.with(|cx| cx.run_jobs()).unwrap_err().kind, ErrorKind::Interrupted);
    runtime.with(|cx| cx.run_jobs()).unwrap();
    assert_eq!(Vec::from_iter(reports.try_iter()), ["lost"]);
}

#[test]
fn a_new_deadline_does_not_cancel_an_interrupt() {
    let mut runtime = with_futures();
    let time_out = |runtime: &mut Runtime| {
        runtime.set_deadline(Some(std::time::Instant::now() + std::time::Duration::from_millis(20))).unwrap();
        assert_eq!(runtime.eval::<()>("late.js", "for (;;);").unwrap_err().kind, ErrorKind::TimedOut);
    };
    time_out(&mut runtime);
    runtime.interrupt_handle().terminate();
    runtime.set_deadline(None).unwrap();
    assert_eq!(runtime.eval::<u32>("next.js", "1").unwrap_err().kind, ErrorKind::Interrupted);
    time_out(&mut runtime);
    runtime.set_deadline(None).unwrap();
    assert_eq!(runtime.eval::<u32>("next.js", "1").unwrap(), 1);
}

#[test]
fn a_script_s_timer_is_waited_for() {
    let wait = "Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20).value";
    let outcome = pollster::block_on(stressed().settle::<String>(|cx| cx.eval("wait.js", wait)));
    assert_eq!(outcome.unwrap(), "timed-out");

    let mut runtime = stressed();
    let woken = "var cell = new Int32Array(new SharedArrayBuffer(4)); Atomics.waitAsync(cell, 0, 0, 1e9); Atomics.notify(cell, 0)";
    assert_eq!(runtime.eval::<u32>("woken.js", woken).unwrap(), 1);
    pollster::block_on(runtime.finish()).unwrap();
}
