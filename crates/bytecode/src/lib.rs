//! The opcode table, and the translation of source text to bytecode as plain data. Knows nothing of the heap.

mod encoding;
mod opcodes;
mod operands;
mod runtime;
mod unit;

pub use encoding::{Operands, instructions};
pub use glowplug_syntax::Source;
pub use opcodes::{Instruction, Opcode, op};
pub use operands::*;
pub use runtime::Runtime;
pub use unit::*;
