//! ECMAScript regular expressions.
#![allow(dead_code)]

mod case;
mod charset;
mod error;
mod flags;
mod parser;
mod property;
mod tree;
mod utf16;

pub use error::Error;
pub use flags::Flags;

/// How deep groups and classes may nest. This bounds the native stack that parsing and compiling take.
pub const MAX_NESTING: u32 = 256;
/// The most capture groups in a pattern.
pub const MAX_CAPTURES: u32 = 32767;
/// The most units in a pattern. When compiling, the members of its properties count too.
pub const MAX_PATTERN_SIZE: usize = 1 << 20;

/// Finds a pattern's syntax errors, without the cost of compiling it.
pub fn validate(pattern: &[u16], flags: Flags) -> Result<(), Error> {
    parser::parse(pattern, flags, parser::Goal::Validate).map(drop)
}
