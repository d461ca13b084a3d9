use crate::each_tier;
use glowplug::{ErrorKind, Options, Runtime, SharedBytes};
use std::thread::{self, JoinHandle};

/// A runtime whose `cells` are an `Int32Array` on a new shared buffer, and that buffer's memory.
fn sharing(options: Options, buffer: &str) -> (Runtime, SharedBytes) {
    let mut runtime = Runtime::new(options).unwrap();
    let source = format!("var cells = new Int32Array({buffer}); cells.buffer");
    let shared = runtime.with(|cx| cx.eval("share.js", &source).and_then(|buffer| cx.share_bytes(buffer))).unwrap();
    (runtime, shared)
}

fn joining(options: Options, shared: SharedBytes) -> Runtime {
    let mut runtime = Runtime::new(options).unwrap();
    let outcome = runtime.with(|cx| {
        let (view, buffer) =
            (cx.eval("view.js", "(b) => { globalThis.cells = new Int32Array(b) }")?, cx.shared_buffer(shared)?);
        cx.apply::<()>(view, (buffer,))
    });
    outcome.map(|()| runtime).unwrap()
}

fn spawn(options: Options, shared: &SharedBytes, source: &'static str) -> JoinHandle<String> {
    let shared = shared.clone();
    thread::spawn(move || joining(options, shared).eval("worker.js", source).unwrap())
}

#[test]
fn no_atomic_update_is_lost() {
    const COUNT: &str = "
        const wide = new BigInt64Array(cells.buffer), bytes = new Uint8Array(cells.buffer);
        for (let turn = 0; turn < 20000; turn++) {
            Atomics.add(cells, 0, 1); Atomics.sub(wide, 2, 1n); Atomics.add(bytes, 12, 1);
            while (Atomics.compareExchange(cells, 1, 0, 1) !== 0) Atomics.wait(cells, 1, 1);
            cells[2]++;
            Atomics.store(cells, 1, 0); Atomics.notify(cells, 1, 1);
        } ''";
    let (mut runtime, shared) = sharing(Options::default(), "new SharedArrayBuffer(24)");
    each_tier()
        .map(|options| spawn(options, &shared, COUNT))
        .into_iter()
        .for_each(|worker| drop(worker.join().unwrap()));
    let totals: String = runtime.eval("totals.js", "[cells[0], cells[2], cells[3], cells[4]].join()").unwrap();
    assert_eq!(totals, format!("60000,60000,{},-60000", 60000 % 256));
}

#[test]
fn another_thread_ends_an_asynchronous_wait() {
    let (mut runtime, shared) = sharing(Options::default(), "new SharedArrayBuffer(4)");
    let worker = spawn(Options::default(), &shared, "while (Atomics.notify(cells, 0) === 0); ''");
    drop(shared);
    let outcome =
        pollster::block_on(runtime.settle::<String>(|cx| cx.eval("wait.js", "Atomics.waitAsync(cells, 0, 0).value")));
    assert_eq!(outcome.unwrap(), "ok");
    worker.join().unwrap();
    let alone =
        pollster::block_on(runtime.settle::<String>(|cx| cx.eval("wait.js", "Atomics.waitAsync(cells, 0, 0).value")));
    assert_eq!(alone.unwrap_err().kind, ErrorKind::Stalled);
}

#[test]
fn a_waiter_that_has_gone_is_not_counted() {
    let (mut runtime, shared) = sharing(Options::default(), "new SharedArrayBuffer(4)");
    joining(Options::default(), shared.clone())
        .eval::<()>("dropped.js", "void Atomics.waitAsync(cells, 0, 0)")
        .unwrap();
    let mut stopped = joining(Options::default(), shared);
    assert_eq!(stopped.eval::<String>("brief.js", "Atomics.wait(cells, 0, 0, 1)").unwrap(), "timed-out");
    let handle = stopped.interrupt_handle();
    let waiter = thread::spawn(move || (stopped.eval::<()>("stuck.js", "Atomics.wait(cells, 0, 0)"), stopped));
    handle.terminate();
    let (outcome, _still_alive) = waiter.join().unwrap();
    assert_eq!(outcome.unwrap_err().kind, ErrorKind::Interrupted);
    assert_eq!(runtime.eval::<u32>("notify.js", "Atomics.notify(cells, 0)").unwrap(), 0);
}

#[test]
fn growth_by_another_runtime_is_seen_in_every_tier() {
    for options in each_tier() {
        let (mut runtime, shared) = sharing(options, "new SharedArrayBuffer(4, { maxByteLength: 400 })");
        let mut other = joining(options, shared);
        runtime.eval::<()>("last.js", "function last() { return cells[cells.length - 1] }").unwrap();
        for length in 2..60 {
            other
                .eval::<()>("grow.js", &format!("cells.buffer.grow(4 * {length}); cells[{length} - 1] = {length}"))
                .unwrap();
            assert_eq!(runtime.eval::<u32>("read.js", "last()").unwrap(), length);
        }
        assert!(runtime.eval::<()>("shrink.js", "cells.buffer.grow(8)").is_err());
    }
}

#[test]
fn a_wait_that_nobody_can_notify_any_more_stalls() {
    let (mut runtime, elsewhere) = sharing(Options::default(), "new SharedArrayBuffer(4)");
    let mut elsewhere = Some(elsewhere);
    let mut waiting =
        std::pin::pin!(runtime.settle::<String>(|cx| cx.eval("wait.js", "Atomics.waitAsync(cells, 0, 0).value")));
    let outcome = pollster::block_on(std::future::poll_fn(|waker| {
        let outcome = waiting.as_mut().poll(waker);
        assert_eq!(outcome.is_pending(), elsewhere.take().is_some());
        outcome
    }));
    assert_eq!(outcome.unwrap_err().kind, glowplug::ErrorKind::Stalled);
}

#[test]
fn a_loop_that_waits_for_growth_ends() {
    for options in each_tier() {
        let (mut runtime, shared) = sharing(options, "new SharedArrayBuffer(4, { maxByteLength: 8 })");
        let grower = std::thread::spawn(move || {
            let grow = "while (Atomics.load(cells, 0) === 0) Atomics.wait(cells, 0, 0, 1); cells.buffer.grow(8)";
            joining(Options::default(), shared).eval::<()>("grow.js", grow).unwrap();
        });
        let wait = "for (let turn = 0; cells.length < 2; turn++) cells[0] = turn > 500000; cells.length";
        assert_eq!(runtime.eval::<u32>("wait.js", wait).unwrap(), 2);
        grower.join().unwrap();
    }
}

#[test]
fn methods_give_the_same_results_on_bytes_that_are_shared() {
    const WORK: &str = "
        cells.set(Array.from(cells, (_, index) => (index * 7919) % 2003 - 1000));
        const bytes = new Uint8Array(cells.buffer, 1), view = new DataView(cells.buffer), seen = [];
        cells.copyWithin(3, 0, 2500).fill(-7, 1000, 2100).subarray(50).sort().subarray(9).reverse();
        bytes.copyWithin(0, 6, 900); bytes.setFromHex('c0ffee'); view.setFloat64(21, 1.5);
        seen.push(cells.indexOf(-7), cells.lastIndexOf(-7), cells.includes(5000), view.getFloat64(21), bytes.subarray(0, 30).toHex());
        [seen, cells.slice(1), new Uint8Array(cells.buffer.slice(5, 50))].join()";
    let (mut alone, _) = sharing(Options::default(), "new SharedArrayBuffer(12000)");
    let (mut runtime, _elsewhere) = sharing(Options::default(), "new SharedArrayBuffer(12000)");
    assert_eq!(runtime.eval::<String>("work.js", WORK).unwrap(), alone.eval::<String>("work.js", WORK).unwrap());
    for (runtime, can_lend) in [(&mut alone, true), (&mut runtime, false)] {
        let lent = runtime.with(|cx| cx.eval("cells.js", "cells").map(|cells| cx.bytes(cells).is_ok()));
        assert_eq!(lent.unwrap(), can_lend);
    }
}
