//! The optimizer: it speculates on feedback, and leaves for the interpreter when a check fails.
//!
//! `build` turns bytecode into a graph, on the runtime's thread. From then on all is plain data, and `worker` runs the
//! `passes` and `lower` on a thread of its own.

mod build;
mod ir;
mod lower;
mod passes;
mod worker;

pub(crate) use build::live_registers;
pub(crate) use worker::Worker;
