//! Parsing and compiling recurse once for each level of nesting, and know nothing of their caller's stack.

use crate::{Error, MAX_NESTING};
use std::thread;

/// This many levels take under 128 KiB.
const SHALLOW_NESTING: u32 = 48;
/// Several times what an unoptimized build needs.
const STACK_PER_LEVEL: usize = 16 << 10;
const MAX_DEPTH_TIMES_LENGTH: usize = 1 << 28;

/// Runs `work` with a limit on nesting. The rare pattern that is deep gets a thread, for the sake of its stack.
pub fn with_room<T: Send>(length: usize, work: impl Fn(u32) -> Result<T, Error> + Sync) -> Result<T, Error> {
    match work(SHALLOW_NESTING) {
        Err(Error::TooDeep) => thread::scope(|scope| {
            let depth = (MAX_DEPTH_TIMES_LENGTH / length).min(length).min(MAX_NESTING as usize);
            let (builder, work) = (thread::Builder::new().stack_size(depth * STACK_PER_LEVEL), &work);
            let thread = builder.spawn_scoped(scope, move || work(depth as u32)).map_err(|_| Error::TooDeep)?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        }),
        other => other,
    }
}
