//! The interpreter, and the definitions of the instructions that every tier falls back on.
//!
//! `dispatch` has only fast paths. Whatever they do not cover, and anything that allocates, is in `operations`, which
//! compiled code calls too.

mod dispatch;
mod enter;
pub mod hint;
mod operations;
mod services;

pub(crate) use enter::{interpret, resume};
pub use services::Service;
pub(crate) use services::Services;
