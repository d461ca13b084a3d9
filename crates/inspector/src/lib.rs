//! The DevTools protocol, and reports of coverage and profiles. It uses only the engine's public API.

#![forbid(unsafe_code)]

pub mod coverage_report;
mod formats;
mod heap_snapshot;
mod json;
pub mod profile_report;
pub mod protocol;
mod server;
mod source_maps;

pub use formats::{coverage_file, cpu_profile_file};
pub use heap_snapshot::write_heap_snapshot;
