//! The macro-assembler for x86-64.

mod control;
mod encode;
mod float;
mod halves;
mod integer;
mod listed;
pub(crate) mod registers;

use crate::buffer::Buffer;
use crate::{CodeOffset, Label};

/// Assembles one piece of code at a time. Keep one and [`clear`](Masm::clear) it, to reuse its memory.
#[derive(Default)]
pub struct Masm {
    buffer: Buffer,
    /// 32-bit fields that will hold the distance from their own end to a label.
    label_uses: Vec<(u32, Label)>,
    /// The same, for other code in the code space.
    code_uses: Vec<(u32, CodeOffset)>,
    listed: Vec<u32>,
}

impl Masm {
    pub fn new() -> Masm {
        Masm::default()
    }

    /// Whether this CPU can run the code that `Masm` makes.
    pub fn is_supported() -> bool {
        #[cfg(target_arch = "x86_64")]
        return std::arch::is_x86_feature_detected!("sse4.1");
        #[cfg(not(target_arch = "x86_64"))]
        return false;
    }

    /// Forgets all code and labels.
    pub fn clear(&mut self) {
        self.buffer.clear();
        self.label_uses.clear();
        self.code_uses.clear();
        self.listed.clear();
    }

    /// The number of bytes so far.
    #[inline]
    pub fn position(&self) -> u32 {
        self.buffer.position()
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.buffer.label()
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.buffer.bind(label);
    }

    #[inline]
    pub fn is_bound(&self, label: Label) -> bool {
        self.buffer.bound(label).is_some()
    }

    /// # Panics
    /// If the label is not bound, which is a bug in the compiler that made it.
    #[inline]
    pub fn label_position(&self, label: Label) -> u32 {
        self.buffer.bound(label).expect("a label is used but never bound")
    }

    /// Pads with instructions that do nothing, to a multiple of `bytes`. Installed code is aligned to 16.
    pub fn align(&mut self, bytes: u32) {
        const NOPS: [u64; 8] =
            [0x90, 0x9066, 0x001f0f, 0x00401f0f, 0x0000441f0f, 0x0000441f0f66, 0x00000000801f0f, 0x0000000000841f0f];
        let mut missing = (self.position().next_multiple_of(bytes) - self.position()) as usize;
        while missing > 0 {
            let count = missing.min(NOPS.len());
            self.buffer.put(NOPS[count - 1], count);
            missing -= count;
        }
    }

    /// Appends constant data, to be reached with [`lea_label`](Masm::lea_label) and never run.
    pub fn data(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.buffer.put(u64::from_le_bytes(word), chunk.len());
        }
    }

    /// Resolves labels and returns the code. References to other code are resolved when it is installed.
    ///
    /// # Panics
    /// If a label was used and not bound.
    pub fn finish(&mut self) -> &[u8] {
        for index in 0..self.label_uses.len() {
            let (field, label) = self.label_uses[index];
            let distance = self.label_position(label).wrapping_sub(field + 4);
            self.buffer.patch(field, &distance.to_le_bytes());
        }
        self.label_uses.clear();
        self.buffer.bytes()
    }

    /// The finished code, as it must read when placed at `start`.
    pub(crate) fn link(&mut self, start: CodeOffset) -> &[u8] {
        for &(field, target) in &self.code_uses {
            self.buffer.patch(field, &target.0.wrapping_sub(start.0 + field + 4).to_le_bytes());
        }
        self.finish()
    }
}
