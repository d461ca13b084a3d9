//! The compiled form of a pattern: 32-bit words with no pointers. A header, then instructions, then sets.
//!
//! The machine has a position, 32-bit registers and a backtrack stack. Registers come in pairs: a capture's start and
//! end, then one pair for each loop or lookaround that needs it. To *fail* is to pop the stack, restoring the pairs
//! saved there, until an entry offers another way on.

use crate::charset::Bitmap;

pub type Word = [u8; 4];

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident),* },)*) => {
        /// Sets and targets are word offsets; a target is always the last operand.
        #[derive(Clone, Copy, Debug)]
        pub enum Op {
            $($(#[$doc])* $name { $($field: u32),* },)*
        }

        #[allow(non_upper_case_globals)]
        mod opcode {
            enum Order { $($name,)* }
            $(pub const $name: u32 = Order::$name as u32;)*
        }

        impl Op {
            #[inline]
            pub fn encode(self, out: &mut Vec<Word>) {
                match self {
                    $(Op::$name { $($field),* } => out.extend([opcode::$name, $($field),*].map(u32::to_le_bytes)),)*
                }
            }

            /// Reads the instruction at `pc`, and moves past it.
            #[inline(always)]
            pub fn decode(words: &[Word], pc: &mut usize) -> Op {
                let mut next = || {
                    *pc += 1;
                    u32::from_le_bytes(words[*pc - 1])
                };
                match next() {
                    $(opcode::$name => Op::$name { $($field: next()),* },)*
                    _ => unreachable!("not a compiled pattern"),
                }
            }
        }
    };
}

instructions! {
    /// Consumes this unit, going forward.
    Unit { unit },
    /// Consumes a member of the set. `mode` may have `BACKWARD` and `DECODE`.
    Set { mode, set },
    /// Tests the next unit without consuming it. `mode` may have `BACKWARD` and `NEGATED`.
    Peek { mode, set },
    /// Consumes as many members as it can, from `min` to `max`. If `follow` is not `NO_SET`, one stack entry gives
    /// them back on failure, stopping only before a unit in `follow`. With `DECODE` in `mode`, there are no bounds.
    Span { mode, set, min, max, follow },
    Start {},
    End {},
    /// `mode` may have `NEGATED`.
    WordBoundary { mode, set },
    /// Consumes a copy of a capture. `mode` may have `BACKWARD`, `DECODE` and `IGNORE_CASE`.
    Reference { mode, pair },
    /// Jumps unless what comes next is in the set.
    Guard { set, target },
    /// Leaves `target` as the way on from here, should what follows fail.
    Push { target },
    /// The only instruction that may go backward.
    Jump { target },
    Fail {},
    Succeed {},
    /// Puts the position in a register.
    Save { register },
    /// Saves a pair on the stack, to be restored on failure.
    Preserve { pair },
    /// Preserves a pair, then sets both halves to -1.
    Reset { pair },
    /// Counts a turn of a loop. The register holds one less than the number of turns begun.
    Count { register },
    JumpIfFewer { register, turns, target },
    JumpIfReached { register, turns, target },
    /// Fails if the position is the one in the register.
    RequireProgress { register },
    /// Notes the stack's depth and the position in a pair.
    Mark { pair },
    /// Returns to the marked depth and position, dropping the entries made since.
    Cut { pair },
}

pub const BACKWARD: u32 = 1;
/// Read surrogate pairs as one character.
pub const DECODE: u32 = 2;
pub const NEGATED: u32 = 4;
pub const IGNORE_CASE: u32 = 8;
/// No set starts at offset 0.
pub const NO_SET: u32 = 0;

/// What every run needs to know, whichever engine does it.
#[derive(Clone, Copy)]
pub struct Shape {
    pub group_count: u32,
    pub register_count: u32,
    /// No match is shorter than this many units.
    pub min_length: u32,
    /// No match starts more than this many units before the input's end.
    pub reach: u32,
    pub unicode: bool,
}

impl Shape {
    pub const WORDS: usize = 5;

    pub fn encode(self) -> [Word; Shape::WORDS] {
        [self.group_count, self.register_count, self.min_length, self.reach, self.unicode.into()].map(u32::to_le_bytes)
    }

    #[inline]
    pub fn decode(words: &[Word]) -> Shape {
        let [group_count, register_count, min_length, reach, unicode] = fields(words);
        Shape { group_count, register_count, min_length, reach, unicode: unicode != 0 }
    }
}

/// How to look for the start of a match.
#[derive(Clone, Copy)]
pub struct Search {
    /// Whether only the given start is tried.
    pub once: bool,
    /// The set of what can come next where a match starts.
    pub first: u32,
    /// A set, or `NO_SET`. If an attempt fails, so will those that start in or just after a run of its members.
    pub leading_run: u32,
    /// `NO_SET`, or a set of one unit that every match has, from `nearest` to `farthest` units after its start.
    pub landmark: u32,
    pub nearest: u32,
    pub farthest: u32,
    /// Where the instructions end. Set offsets count from the word before this.
    pub code_end: u32,
}

impl Search {
    const WORDS: usize = 7;

    pub fn encode(self) -> [Word; Search::WORDS] {
        [self.once.into(), self.first, self.leading_run, self.landmark, self.nearest, self.farthest, self.code_end]
            .map(u32::to_le_bytes)
    }
}

#[inline]
fn fields<const N: usize>(words: &[Word]) -> [u32; N] {
    let words = &words[..N];
    std::array::from_fn(|index| u32::from_le_bytes(words[index]))
}

#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub words: &'a [Word],
    pub shape: Shape,
    pub search: Search,
}

impl<'a> Program<'a> {
    pub const CODE_START: usize = Shape::WORDS + Search::WORDS;

    #[inline]
    pub fn new(bytes: &'a [u8]) -> Program<'a> {
        let words = bytes.as_chunks().0;
        let [once, first, leading_run, landmark, nearest, farthest, code_end] = fields(&words[Shape::WORDS..]);
        Program {
            words,
            shape: Shape::decode(words),
            search: Search { once: once != 0, first, leading_run, landmark, nearest, farthest, code_end },
        }
    }

    #[inline]
    pub fn set(&self, offset: u32) -> Set<'a> {
        let (head, rest) = self.words[(self.search.code_end + offset - 1) as usize..].split_at(9);
        let tail = u32::from_le_bytes(head[8]);
        Set { low: head[..8].as_flattened(), high: &rest[..tail as usize / 2], end: tail % 2 == 1 }
    }
}

/// A set in a program: 256 bits, then a word with the count of flips and the `end` bit, then the flips.
#[derive(Clone, Copy)]
pub struct Set<'a> {
    low: &'a [u8],
    /// As in [`CharSet`](crate::charset::CharSet).
    pub high: &'a [Word],
    /// For a set of what may come next: whether that includes the end of the input.
    pub end: bool,
}

impl Set<'_> {
    pub fn encode(low: Bitmap, high: &[u32], end: bool, out: &mut Vec<Word>) {
        out.extend(low.0.into_iter().flat_map(|word| [word as u32, (word >> 32) as u32]).map(u32::to_le_bytes));
        out.push((high.len() as u32 * 2 + u32::from(end)).to_le_bytes());
        out.extend(high.iter().map(|flip| flip.to_le_bytes()));
    }

    pub fn low(&self) -> Bitmap {
        let words = self.low.as_chunks().0;
        Bitmap(std::array::from_fn(|index| u64::from_le_bytes(words[index])))
    }

    #[inline(always)]
    pub fn contains(&self, character: u32) -> bool {
        if character < 256 {
            return self.low[character as usize / 8] >> (character % 8) & 1 != 0;
        }
        self.high.partition_point(|&flip| u32::from_le_bytes(flip) <= character) % 2 == 1
    }

    /// Whether what comes next at `position` is in the set.
    #[inline(always)]
    pub fn admits<U: Copy + Into<u32>>(&self, text: &[U], position: usize) -> bool {
        text.get(position).map_or(self.end, |&unit| self.contains(unit.into()))
    }
}
