//! The macro-assembler for x86-64.

mod control;
mod encode;
mod float;
mod halves;
mod integer;
mod listed;
pub mod registers;
mod saving;

use crate::assembler::{Assembler, Cpu};
use crate::buffer::Buffer;

pub type Masm = Assembler<X64>;

#[derive(Default)]
pub struct X64;

impl Cpu for X64 {
    const REACH: u32 = 1 << 31;
    const IS_TARGET: bool = cfg!(target_arch = "x86_64");

    fn has_instructions() -> bool {
        #[cfg(target_arch = "x86_64")]
        return std::arch::is_x86_feature_detected!("sse4.1");
        #[cfg(not(target_arch = "x86_64"))]
        return false;
    }

    /// Every reference is a 32-bit field, which holds the distance from its own end.
    #[inline]
    fn patch(buffer: &mut Buffer, at: u32, start: u32, target: u32) {
        buffer.patch(at, &target.wrapping_sub(start + at + 4).to_le_bytes());
    }

    fn pad(buffer: &mut Buffer, mut count: usize) {
        const NOPS: [u64; 8] =
            [0x90, 0x9066, 0x001f0f, 0x00401f0f, 0x0000441f0f, 0x0000441f0f66, 0x00000000801f0f, 0x0000000000841f0f];
        while count > 0 {
            let len = count.min(NOPS.len());
            buffer.put(NOPS[len - 1], len);
            count -= len;
        }
    }
}
