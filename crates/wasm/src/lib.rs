//! WebAssembly, compiled lazily.
//!
//! Tools ship large modules and run a small part of them. So compiling a module only decodes its sections, and each function is
//! compiled on its first call.
//!
//! ```text
//!            first call                  its budget runs out
//! body ---------------------> baseline ----------------------> Cranelift, on another thread
//!   |       one pass            code          a long loop moves over too      |
//!   |                                                                         v
//!   `---- it has vectors or atomics: Cranelift, at once ---------------> optimized code
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `module` | A decoded module, which threads share |
//! | `layout`, `operators` | What both compilers agree on: calls, an instance's *context*, and what is left to Rust |
//! | `baseline`, `optimizer` | The two compilers. Their code is position-independent, and reaches all else through the context |
//! | `engine` | One runtime's machine code, the stubs between it and JavaScript, and unwinding |
//! | `services` | What machine code leaves to Rust |
//! | `objects` | Modules, instances, memories and the rest as objects, with the JavaScript API |
//!
//! All state that a program can see is in the heap, or is saved with its object. What machine code reads, such as contexts and
//! tables of addresses, is derived from that when it is first needed. So a snapshot needs no work when it is restored.
//!
//! A reference is an ordinary value, which the collector finds on the native stack. A throw or a trap walks the frame pointers to a
//! handler or to the way in, and jumps there. No Rust frame is ever in between, so calls need no checks.

#![deny(unsafe_code)]

mod baseline;
mod engine;
mod layout;
mod module;
mod objects;
mod operators;
mod optimizer;
mod services;

pub use objects::{IS_SUPPORTED, NATIVES, install, portable};
