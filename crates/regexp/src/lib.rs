//! ECMAScript regular expressions, with Annex B and the flags `dgimsuvy`.
//!
//! [`compile`] turns a pattern into a program: plain bytes, which may be copied, stored and saved. A [`Matcher`] runs
//! the program in its interpreter, or runs the machine code that [`compile_native`] makes of it. Both work in place on
//! Latin-1 or UTF-16 text, and give the same results.
//!
//! ```
//! use glowplug_regexp::{Flags, Input, Matcher, Outcome, compile};
//!
//! let pattern: Vec<u16> = r"(\d+)px".encode_utf16().collect();
//! let (mut matcher, interrupt) = (Matcher::new(), Default::default());
//! let compiled = compile(&pattern, Flags::NONE, &interrupt)?;
//! assert_eq!(matcher.interpret(&compiled.program, Input::Latin1(b"top: 12px"), 0, &interrupt), Outcome::Match);
//! assert_eq!([matcher.capture(0), matcher.capture(1)], [Some([5, 9]), Some([5, 7])]);
//! # Ok::<(), glowplug_regexp::Error>(())
//! ```

mod analysis;
mod case;
mod charset;
mod compiler;
mod error;
mod flags;
mod interpreter;
mod matcher;
mod native;
mod nesting;
mod parser;
mod program;
mod property;
mod reference;
mod tree;
mod utf16;

pub use error::Error;
pub use flags::Flags;
pub use matcher::{Encoding, Input, Matcher, Outcome, STOP};
pub use native::{NativeCode, compile_native};
use std::sync::atomic::AtomicUsize;

/// How deep groups and classes may nest. Compiling takes time in proportion to depth times length, so a pattern of
/// more than 2^15 units gets less: 256 levels at the greatest size.
pub const MAX_NESTING: u32 = 11_500;
/// The most capture groups in a pattern.
pub const MAX_CAPTURES: u32 = 32767;
/// The most units in a pattern. A property counts as 256 and, when compiling, its strings count too.
pub const MAX_PATTERN_SIZE: usize = 1 << 20;
/// The most bytes in a program.
pub const MAX_PROGRAM_SIZE: usize = 16 << 20;
/// Making machine code does not poll, so a program that would take more than a few milliseconds stays interpreted.
pub const MAX_NATIVE_PROGRAM_SIZE: usize = 1 << 20;

pub struct Compiled {
    /// Position-independent, with no pointers and no need of alignment.
    pub program: Vec<u8>,
    /// Counts the whole match, as group 0.
    pub capture_count: u32,
    /// In the order that they first appear.
    pub group_names: Vec<GroupName>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct GroupName {
    pub name: String,
    /// The groups with this name. At most one of them takes part in any match.
    pub groups: Vec<u32>,
}

/// Finds a pattern's syntax errors, without the cost of compiling it. Like all work here, it ends early once `interrupt`
/// holds [`STOP`].
pub fn validate(pattern: &[u16], flags: Flags, interrupt: &AtomicUsize) -> Result<(), Error> {
    nesting::with_room(pattern.len(), |max_depth| {
        parser::parse(pattern, flags, parser::Goal::Validate, max_depth, interrupt).map(drop)
    })
}

/// The only error that [`validate`] may have missed is [`Error::TooLarge`].
pub fn compile(pattern: &[u16], flags: Flags, interrupt: &AtomicUsize) -> Result<Compiled, Error> {
    nesting::with_room(pattern.len(), |max_depth| compile_within(pattern, flags, max_depth, interrupt))
}

fn compile_within(pattern: &[u16], flags: Flags, max_depth: u32, interrupt: &AtomicUsize) -> Result<Compiled, Error> {
    let pattern = parser::parse(pattern, flags, parser::Goal::Compile, max_depth, interrupt)?;
    let program = compiler::compile(&pattern, flags, interrupt)?;
    let mut group_names: Vec<_> = pattern.names.into_iter().map(|(name, groups)| GroupName { name, groups }).collect();
    group_names.sort_by_key(|named| named.groups[0]);
    Ok(Compiled { program, capture_count: pattern.group_count, group_names })
}
