//! Lexer, parser, early errors and scope analysis. Knows nothing of the heap.
//!
//! One parser does three jobs. It *builds* the tree of code that is compiled now. It *skims* a function that will be
//! compiled later: the same code finds its early errors and free variables, then drops its nodes and keeps a record.
//! And it *replays* that function on its first call, building the tree with the analysis read from the record.

#![forbid(unsafe_code)]

mod lexer;
mod names;
mod parser;
mod record;
mod scope;
mod token;
mod tree;
mod typescript;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use names::{Name, Names, Spelling};
pub use parser::{parse, parse_function};
use scope::BindingId;
pub use scope::{Binding, BindingFlags, BindingKind, Scope, ScopeId, ScopeKind};
pub use tree::*;
pub use typescript::{StripError, StripProblem, Stripped, strip_types};

/// Declares an enum that is saved as one byte, its index in `ALL`.
macro_rules! byte_enum {
    (pub enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const ALL: &'static [$name] = &[$($name::$variant,)*];
        }
    };
}
use byte_enum;

/// Source text as the engine stores strings. Positions everywhere are offsets in code units.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Source<'a> {
    fn len(self) -> usize {
        match self {
            Source::Latin1(text) => text.len(),
            Source::Utf16(text) => text.len(),
        }
    }

    /// As much of the range as exists.
    fn slice(self, start: u32, end: u32) -> Source<'a> {
        let end = (end as usize).min(self.len());
        let range = (start as usize).min(end)..end;
        match self {
            Source::Latin1(text) => Source::Latin1(&text[range]),
            Source::Utf16(text) => Source::Utf16(&text[range]),
        }
    }

    fn units(self, start: u32, end: u32) -> std::borrow::Cow<'a, [u16]> {
        match self.slice(start, end) {
            Source::Latin1(text) => text.iter().copied().map(u16::from).collect(),
            Source::Utf16(text) => text.into(),
        }
    }

    pub fn get(self, position: u32) -> Option<u16> {
        match self {
            Source::Latin1(text) => text.get(position as usize).map(|&byte| byte.into()),
            Source::Utf16(text) => text.get(position as usize).copied(),
        }
    }

    /// Where the first token from `position` on starts. The source is known to be well formed.
    pub fn next_token(self, mut position: u32) -> u32 {
        let at = |position: u32| self.get(position).and_then(|unit| char::from_u32(unit.into()));
        let first = |from: u32, is_wanted: &dyn Fn(u32) -> bool| {
            (from..self.len() as u32).find(|&at| is_wanted(at)).unwrap_or(self.len() as u32)
        };
        loop {
            position = match (at(position), at(position + 1)) {
                (Some('/'), Some('*')) => {
                    first(position + 2, &|star| at(star) == Some('*') && at(star + 1) == Some('/')) + 2
                }
                (Some('/'), Some('/')) => {
                    first(position + 2, &|end| matches!(at(end), Some('\n' | '\r' | '\u{2028}' | '\u{2029}')))
                }
                (Some(space), _) if space.is_whitespace() || space == '\u{feff}' => position + 1,
                _ => return position,
            };
        }
    }

    /// The text of a range, for messages.
    pub fn display(self, start: u32, end: u32) -> String {
        match self.slice(start, end) {
            Source::Latin1(text) => text.iter().copied().map(char::from).collect(),
            Source::Utf16(text) => String::from_utf16_lossy(text),
        }
    }
}

/// What the whole source is.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    Script,
    IndirectEval,
    DirectEval,
    Module,
    FunctionBody {
        parameters: &'a [&'a str],
    },
    /// One function expression whose name binds nothing, and whose `)` is at `parameters_end` or starts the next line.
    DynamicFunction {
        parameters_end: u32,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ParseOptions<'a> {
    pub stack_limit: StackLimit<'a>,
    /// Builds the tree of every inner function.
    pub eager: bool,
    pub surroundings: Surroundings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    pub message: String,
    pub start: u32,
    pub end: u32,
    /// The source nests too deeply for the stack: a RangeError, where all others are SyntaxErrors.
    pub too_deep: bool,
}

impl CompileError {
    pub fn too_deep(position: u32) -> CompileError {
        CompileError {
            message: "Maximum call stack size exceeded".into(),
            start: position,
            end: position,
            too_deep: true,
        }
    }
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CompileError {}

/// Where recursion must stop.
#[derive(Clone, Copy, Debug)]
pub struct StackLimit<'a> {
    /// The lowest address that the native stack may reach.
    pub lowest: usize,
    /// Another thread stops the work by storing `usize::MAX` here.
    pub interrupt: &'a AtomicUsize,
}

impl Default for StackLimit<'_> {
    fn default() -> Self {
        static NEVER: AtomicUsize = AtomicUsize::new(0);
        StackLimit { lowest: 0, interrupt: &NEVER }
    }
}

impl StackLimit<'_> {
    #[inline(always)]
    pub fn is_reached(self) -> bool {
        let marker = std::mem::MaybeUninit::<u8>::uninit();
        (marker.as_ptr() as usize) < self.lowest || self.interrupt.load(Ordering::Relaxed) == usize::MAX
    }
}
