//! What the targets share.

use glowplug::{ErrorKind, Handle, Options, Runtime};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// A runtime with these limits answers any input quickly.
pub fn limited(options: Options) -> Options {
    Options { heap_limit: 64 << 20, ..options }
}

pub fn start_clock(runtime: &mut Runtime) {
    runtime.set_deadline(Some(Instant::now() + Duration::from_millis(100))).unwrap();
}

/// A JavaScript function from a string to a string, which throws if it finds a fault.
pub struct Checker(Mutex<(Runtime, Handle)>);

impl Checker {
    pub fn new(options: Options, source: &str) -> Checker {
        let mut runtime = Runtime::new(limited(options)).unwrap();
        let function = runtime.eval("check.js", source).unwrap();
        Checker(Mutex::new((runtime, function)))
    }

    /// `None` if it has met a limit.
    pub fn check_in_time(&self, input: &str) -> Option<String> {
        start_clock(&mut self.0.lock().unwrap().0);
        self.check(input)
    }

    /// For work that no input makes long, since a deadline costs a thread.
    pub fn check(&self, input: &str) -> Option<String> {
        let (runtime, function) = &mut *self.0.lock().unwrap();
        let outcome = runtime.with(|cx| cx.apply(&*function, (input,)));
        outcome.inspect_err(|error| assert_ne!(error.kind, ErrorKind::Thrown, "{error}")).ok()
    }
}
