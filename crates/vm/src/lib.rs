//! The virtual machine: JavaScript's values and objects, and the interpreter that runs them. It does no I/O, and knows a JIT only
//! as a [`Compiler`](for_compilers::Compiler).
//!
//! | Folder | Job |
//! |---|---|
//! | `memory` | Cells and their kinds, lists and tables, the collector, images |
//! | `value` | Values, strings, numbers and keys, with their conversions and operators |
//! | `object` | Shapes, properties, elements, functions and the exotic objects |
//! | `buffer` | Array buffers, their stores and their views |
//! | `pattern` | Regular expressions as cells, and when they get machine code |
//! | `code` | Scripts and functions, from source to bytecode |
//! | `execution` | Frames, calls, the interpreter and its inline caches |
//! | `tiers` | When a function gets machine code, and what that code relies on |
//! | `realm` | Realms, modules, promises and the job queue |
//! | `observation` | Coverage, profiles and pausing for a debugger |
//!
//! The folders are listed from the bottom up, but they are not strict layers, since the language is circular: converting a value
//! may call a function, and any allocation may run the collector, which must know every kind of cell. They meet in `Vm`.
//!
//! Other crates see only [`for_builtins`], [`for_compilers`] and [`for_foreign`]. None is safe against misuse: this crate, `heap`,
//! `builtins`, `jit` and `wasm` are one trusted unit.

#![warn(unreachable_pub)]

pub mod for_builtins;
pub mod for_compilers;
pub mod for_foreign;

mod buffer;
mod code;
mod execution;
mod memory;
mod object;
mod observation;
mod pattern;
mod realm;
mod tiers;
mod value;
mod vm;

use vm::{Options, Vm, vm_field};
