//! Watching code run, for coverage and for profiles.

pub(crate) mod coverage;
mod profiler;

pub use coverage::{FunctionCounts, Reading};
pub(crate) use profiler::Recording;
pub use profiler::{Activity, Sample};
