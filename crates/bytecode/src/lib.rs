//! The opcode table, and the translation of source text to bytecode as plain data. Knows nothing of the heap.

#![forbid(unsafe_code)]

mod compile;
mod coverage;
mod debug_map;
mod description;
mod disassemble;
mod emitter;
mod encoding;
mod generator;
mod module;
mod opcodes;
mod operands;
mod positions;
mod runtime;
mod unit;

pub use compile::{Goal, Options, compile, compile_lazy, compile_module};
pub use coverage::{Appearance, Block, BlockKind, Counting};
pub use debug_map::*;
pub use disassemble::{disassemble, disassemble_function};
pub use encoding::{Operands, RegisterUse, instructions};
pub use glowplug_syntax::{CompileError, Source, StackLimit};
pub use module::*;
pub use opcodes::{Instruction, Opcode, op};
pub use operands::*;
pub use positions::{SourcePosition, source_position};
pub use runtime::{GlobalKind, Runtime};
pub use unit::*;
