//! Watching code run, for coverage, profiles and debuggers.

pub(crate) mod coverage;
pub(crate) mod debugger;
mod profiler;

pub use coverage::{FunctionCounts, Reading};
pub(crate) use profiler::Recording;
pub use profiler::{Activity, Sample};
