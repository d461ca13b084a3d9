//! A portable macro-assembler, and the executable memory that its code runs in.
//!
//! [`Masm`] shows no flags and no fixed registers: each operation takes any registers and changes only its
//! destination. Its code is position-independent within a [`CodeSpace`]. The one encoder so far is for x86-64; on other
//! CPUs the crate builds and [`Masm::is_supported`] is false.

mod buffer;
mod code_space;
mod mapping;
mod operand;
mod perf_map;
mod x64;

pub use buffer::Label;
pub use code_space::{CodeOffset, CodeRange, CodeSpace, SavedCode};
pub use operand::{Cond, EQUAL, FReg, FSrc, GREATER, LESS, Mem, Reg, Src, UNORDERED, Width};
pub use perf_map::PerfMap;
pub use x64::Masm;
pub use x64::registers::{
    ARG, F0, F1, F2, FLOATS, FP, RESULT, S0, S1, S2, S3, S4, SP, T0, T1, T2, T3, T4, T5, T6, TEMPORARIES,
};
