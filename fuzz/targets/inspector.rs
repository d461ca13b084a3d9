//! Each line of the input is a message from a client. Whatever comes back is JSON.

#![no_main]

use glowplug::{ErrorKind, Options, OwnedSnapshot, Runtime};
use glowplug_fuzz::{limited, start_clock};
use glowplug_inspector::protocol::{connect, disconnect, post};
use std::sync::LazyLock;

const LISTENER: &str = "{
    const parse = JSON.parse;
    var failures = 0, listen = (session, message) => { try { parse(message) } catch { failures++ } };
}";

static SNAPSHOT: LazyLock<OwnedSnapshot> = LazyLock::new(|| {
    let mut runtime = Runtime::new(Options::default()).unwrap();
    runtime.eval::<()>("listener.js", LISTENER).unwrap();
    runtime.snapshot().unwrap()
});

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut runtime = Runtime::from_snapshot(limited(Options::default()), &[], &*SNAPSHOT).unwrap();
    start_clock(&mut runtime);
    let failures = runtime.with(|cx| {
        let listener = cx.get(cx.global(), "listen")?;
        let session = connect(cx, listener, false)?;
        input.lines().for_each(|message| post(cx, session, message));
        _ = cx.run_jobs();
        disconnect(cx, session);
        cx.get(cx.global(), "failures").map(|failures| failures.as_number())
    });
    // A message may evaluate anything, an assignment to `failures` included.
    match failures {
        Ok(failures) => assert!(failures == Some(0.0) || input.contains("failures")),
        Err(error) => assert!(error.kind != ErrorKind::Thrown || input.contains("failures"), "{error}"),
    }
});
