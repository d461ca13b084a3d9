//! Running a pattern: the memory that runs share, and the steps before and after either engine.

use crate::program::{Program, Shape};
use crate::{NativeCode, interpreter, utf16};
use std::sync::atomic::AtomicUsize;

/// The text to search, in place.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    Latin1,
    Utf16,
}

impl Input<'_> {
    #[inline]
    pub fn encoding(self) -> Encoding {
        match self {
            Input::Latin1(_) => Encoding::Latin1,
            Input::Utf16(_) => Encoding::Utf16,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum Outcome {
    NoMatch,
    Match,
    /// The backtrack stack reached its limit, or the input is longer than `i32::MAX`.
    Overflow,
    /// The interrupt word held [`STOP`].
    Interrupted,
}

/// The value of the interrupt word that ends a run.
pub const STOP: usize = usize::MAX;

#[inline(always)]
pub(crate) fn is_stopped(interrupt: &AtomicUsize) -> bool {
    interrupt.load(std::sync::atomic::Ordering::Relaxed) == STOP
}

/// An entry of the backtrack stack. Native code gives the same 16 bytes a meaning of its own.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(crate) enum Entry {
    Resume {
        pc: u32,
        position: u32,
    },
    Restore {
        pair: u32,
        values: [i32; 2],
    },
    /// A span, whose instruction ends at `pc`, that can give back what lies between `floor` and `position`.
    Retreat {
        pc: u32,
        position: u32,
        floor: u32,
    },
}

/// The working memory for matching. Keep one per runtime: once it has grown, a match allocates nothing.
pub struct Matcher {
    pub(crate) stack: Vec<Entry>,
    pub(crate) registers: Vec<i32>,
    entry_limit: usize,
}

impl Default for Matcher {
    fn default() -> Matcher {
        Matcher::with_stack_limit(Matcher::DEFAULT_STACK_LIMIT)
    }
}

impl Matcher {
    pub const DEFAULT_STACK_LIMIT: usize = 256 << 20;
    const FIRST_ENTRIES: usize = 1 << 10;
    /// A larger stack is given back after the match that needed it.
    const KEPT_ENTRIES: usize = 1 << 18;

    /// Allocates nothing until it is used.
    pub fn new() -> Matcher {
        Matcher::default()
    }

    /// `bytes` is brought within 16 KiB to 1 GiB.
    pub fn with_stack_limit(bytes: usize) -> Matcher {
        let entry_limit = (bytes.min(1 << 30) / size_of::<Entry>()).max(Matcher::FIRST_ENTRIES);
        Matcher { stack: Vec::new(), registers: Vec::new(), entry_limit }
    }

    /// Finds the first match at or after `start` (only at `start`, for a sticky pattern), by interpreting `program`.
    ///
    /// After a match, [`capture`](Matcher::capture) gives its groups. With `u` or `v`, a `start` inside a surrogate pair moves back to the pair's start.
    ///
    /// # Panics
    /// If `program` did not come from [`compile`](crate::compile).
    pub fn interpret(&mut self, program: &[u8], input: Input<'_>, start: usize, interrupt: &AtomicUsize) -> Outcome {
        let program = Program::new(program);
        self.run(program.shape, input, start, |matcher, start| match input {
            Input::Latin1(text) => interpreter::search(matcher, &program, text, start, interrupt),
            Input::Utf16(text) => interpreter::search(matcher, &program, text, start, interrupt),
        })
    }

    /// Does what [`interpret`](Matcher::interpret) does, by running native code.
    ///
    /// # Panics
    /// If the code was compiled for the other encoding.
    #[inline]
    pub fn execute(
        &mut self,
        code: NativeCode<'_>,
        input: Input<'_>,
        start: usize,
        interrupt: &AtomicUsize,
    ) -> Outcome {
        self.run(code.shape(), input, start, |matcher, start| code.search(matcher, input, start, interrupt))
    }

    /// The start and end of a group of the match just found; `None` if it took no part.
    ///
    /// # Panics
    /// May, if the pattern has no such group.
    #[inline(always)]
    pub fn capture(&self, group: u32) -> Option<[u32; 2]> {
        // They were just stored one by one, so a single load of both would wait for the stores to finish.
        let position = |index: u32| u32::try_from(self.registers[index as usize]).ok();
        Some([position(2 * group)?, position(2 * group + 1)?])
    }

    #[inline(always)]
    fn run(
        &mut self,
        shape: Shape,
        input: Input<'_>,
        start: usize,
        search: impl FnOnce(&mut Matcher, usize) -> Outcome,
    ) -> Outcome {
        let first_within_reach = |length: usize| start.max(length.saturating_sub(shape.reach as usize));
        let (length, start) = match input {
            Input::Latin1(text) => (text.len(), first_within_reach(text.len())),
            Input::Utf16(text) => {
                let start = first_within_reach(text.len());
                (text.len(), start - usize::from(shape.unicode && utf16::splits_pair(text, start)))
            }
        };
        if start.saturating_add(shape.min_length as usize) > length {
            return Outcome::NoMatch;
        }
        if i32::try_from(length).is_err() {
            return Outcome::Overflow;
        }
        if self.registers.len() < shape.register_count as usize {
            self.registers.resize(shape.register_count as usize, 0);
        }
        let outcome = search(self, start);
        if self.stack.capacity() > Matcher::KEPT_ENTRIES {
            self.stack = Vec::new();
        }
        outcome
    }

    /// Makes the stack's capacity larger, unless it is at its limit or memory has run out.
    #[cold]
    pub(crate) fn grow_stack(&mut self) -> bool {
        let capacity = self.stack.capacity();
        let wanted = (capacity * 8).clamp(Matcher::FIRST_ENTRIES, self.entry_limit);
        wanted > capacity && self.stack.try_reserve_exact(wanted - self.stack.len()).is_ok()
    }
}
