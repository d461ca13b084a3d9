//! The interpreter, and the definitions of the instructions that every tier falls back on.
//!
//! `dispatch` has only fast paths. Whatever they do not cover, and anything that allocates, is in `operations`, which
//! compiled code calls too.

mod assist;
mod dispatch;
mod enter;
mod exits;
pub mod hint;
mod operations;
mod services;

pub use assist::Assist;
pub(crate) use enter::{interpret, resume};
pub use exits::{Blueprint, Exit, ExitFrame, ExitReason, Source};
pub use services::Service;
pub(crate) use services::Services;
