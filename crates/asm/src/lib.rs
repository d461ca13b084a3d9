//! A portable macro-assembler, and the executable memory that its code runs in.
//!
//! [`Masm`] shows no flags, no link register and no fixed registers: each operation takes any registers and changes only its
//! destination. Its code is position-independent within a [`CodeSpace`]. Both encoders build on any host, and [`Masm`] and the
//! register names here are the target's. The operations are documented on [`x64::Masm`]. On any other CPU,
//! [`Masm::is_supported`] is false.

pub mod aarch64;
mod assembler;
mod buffer;
mod code_space;
mod instruction_cache;
mod mapping;
mod operand;
mod perf_map;
pub mod x64;

#[cfg(target_arch = "aarch64")]
use aarch64 as target;
#[cfg(not(target_arch = "aarch64"))]
use x64 as target;

pub use assembler::Assembler;
pub use buffer::Label;
pub use code_space::{CodeOffset, CodeRange, CodeSpace, SavedCode};
pub use instruction_cache::see_code_of_other_threads;
pub use operand::{Cond, EQUAL, FReg, FSrc, GREATER, LESS, Mem, Reg, Src, UNORDERED, Width};
pub use perf_map::PerfMap;
pub use target::Masm;
pub use target::registers::*;
