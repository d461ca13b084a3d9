//! What the macro-assemblers of all CPUs share: labels, data, and finishing a piece of code.

use crate::buffer::Buffer;
use crate::{CodeOffset, Label};

/// One CPU's part of an [`Assembler`]. Its operations are methods of the same names on each.
pub trait Cpu: Default {
    /// How far a direct call reaches, in bytes.
    const REACH: u32;

    /// Whether the program is being built for this kind of CPU.
    const IS_TARGET: bool;

    /// Whether this machine's CPU, which is of that kind, has all of the instructions that the encoder uses.
    fn has_instructions() -> bool;

    /// Makes the reference at `at` lead to `target`. The code starts at `start`, and `target` is counted as that is.
    fn patch(buffer: &mut Buffer, at: u32, start: u32, target: u32);

    /// Appends this many bytes that do nothing.
    fn pad(buffer: &mut Buffer, count: usize);

    /// Takes the references that this CPU has listed apart.
    fn take_label_uses(&mut self) -> impl Iterator<Item = (u32, Label)> {
        std::iter::empty()
    }
}

/// Assembles one piece of code at a time. Keep one and [`clear`](Assembler::clear) it, to reuse its memory.
#[derive(Default)]
pub struct Assembler<C> {
    pub(crate) buffer: Buffer,
    /// The positions of references to labels.
    pub(crate) label_uses: Vec<(u32, Label)>,
    /// The same, for other code in the code space.
    pub(crate) code_uses: Vec<(u32, CodeOffset)>,
    pub(crate) cpu: C,
}

impl<C: Cpu> Assembler<C> {
    pub const REACH: u32 = C::REACH;

    pub fn new() -> Self {
        Assembler::default()
    }

    /// [`Assembler::is_supported`], but for a CPU that is too old. Asking the CPU takes long in a virtual machine.
    pub const IS_FOR_TARGET: bool = C::IS_TARGET;

    /// Whether this machine can run the code.
    pub fn is_supported() -> bool {
        C::IS_TARGET && C::has_instructions()
    }

    /// Forgets all code and labels.
    pub fn clear(&mut self) {
        self.buffer.clear();
        self.label_uses.clear();
        self.code_uses.clear();
        self.cpu.take_label_uses().for_each(drop);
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

    /// # Panics
    /// If the label is not bound, which is a bug in the compiler that made it.
    #[inline]
    pub fn label_position(&self, label: Label) -> u32 {
        self.buffer.bound(label).expect("a label is used but never bound")
    }

    /// Pads with instructions that do nothing, to a multiple of `bytes`. Installed code is aligned to 16.
    pub fn align(&mut self, bytes: u32) {
        let missing = self.position().next_multiple_of(bytes) - self.position();
        C::pad(&mut self.buffer, missing as usize);
    }

    /// Appends constant data, to be reached with `lea_label` and never run. Code after it must be aligned again, and
    /// may follow only a few kilobytes.
    pub fn data(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.buffer.put(u64::from_le_bytes(word), chunk.len());
        }
    }

    /// The finished code, as it must read when placed at `start`.
    ///
    /// # Panics
    /// If a label was used and not bound.
    pub fn link(&mut self, start: CodeOffset) -> &[u8] {
        self.label_uses.extend(self.cpu.take_label_uses());
        for &(at, label) in &self.label_uses {
            let target = start.0 + self.label_position(label);
            C::patch(&mut self.buffer, at, start.0, target);
        }
        self.code_uses.iter().for_each(|&(at, target)| C::patch(&mut self.buffer, at, start.0, target.0));
        self.buffer.bytes()
    }
}
