//! The columns of the table of operations, and what follows from them.

use super::{Memory, Op, Rep, Test, Type};

/// What the passes may do with a node.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Nature {
    /// It is in no block, and is made again at each use.
    Floating,
    /// It may be replaced by an earlier node with the same inputs and memory, moved out of a loop, or removed if it is unused.
    Pure,
    /// `Pure`, but for a tagged input. It then stands for a conversion that could run a script, and so is a `Check`.
    Conversion,
    /// It may be replaced or moved as a `Pure` node may, but it stays even if it is unused.
    Check,
    /// No other node has the same result. It may be removed if it is unused.
    Unique,
    /// It stays where it is.
    Effect,
    /// It ends its block.
    Control,
}

/// Whether a node can leave the code, and so has a state.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Exits {
    Never,
    Always,
    /// It depends on its input, or on whether a frame has a handler.
    Maybe,
}

/// A set of representations.
#[derive(Clone, Copy)]
pub(crate) struct Reps(u8);

impl Reps {
    pub(super) const fn of(rep: Rep) -> Reps {
        Reps(1 << rep as u8)
    }

    pub(super) const fn or(self, other: Reps) -> Reps {
        Reps(self.0 | other.0)
    }

    pub(crate) fn has(self, rep: Rep) -> bool {
        self.0 & Reps::of(rep).0 != 0
    }
}

/// Where an instruction can take an input from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Register,
    /// A register, or an int32 in the instruction.
    Immediate,
    /// A register, or an int32 that is small enough to be scaled into a displacement.
    Index,
    /// A register, or a slot of the frame.
    RegisterOrSlot,
    /// A register, a slot of the frame, or any constant.
    Flexible,
    /// `Flexible`, or a spill slot.
    Anywhere,
    /// The register in which stubs take the input with this one's number.
    Fixed,
}

#[derive(Clone, Copy)]
pub(crate) struct Input(pub(crate) Reps, pub(crate) Use);

/// The inputs that an operation always has, and what any further ones are.
#[derive(Clone, Copy)]
pub(crate) struct Signature {
    pub(crate) first: &'static [Input],
    pub(crate) rest: Option<Input>,
}

impl Signature {
    pub(crate) fn get(self, index: usize) -> Option<Input> {
        self.first.get(index).copied().or(self.rest)
    }
}

/// When an instruction writes its result's register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Definition {
    /// After it has read its inputs for the last time, so it may share a register with one.
    Late,
    /// While it still needs its inputs.
    Early,
    /// The result starts as the first input.
    InPlace,
    /// The result is in the first register of its class, and no register survives.
    OfCall,
}

pub(crate) struct Row {
    pub(crate) nature: Nature,
    pub(crate) inputs: Signature,
    pub(crate) rep: Rep,
    /// What a tagged result can be.
    pub(crate) ty: Type,
    /// What its result depends on, besides its inputs.
    pub(crate) reads: Memory,
    pub(crate) writes: Memory,
    pub(crate) exits: Exits,
    pub(crate) definition: Definition,
    /// How many more registers its instructions need.
    pub(crate) temporaries: usize,
}

impl Op {
    pub(crate) fn nature(self) -> Nature {
        self.row().nature
    }

    pub(crate) fn floats(self) -> bool {
        self.nature() == Nature::Floating
    }

    pub(crate) fn ends_block(self) -> bool {
        self.nature() == Nature::Control
    }

    /// Whether doing it again, with the same inputs and memory, gives the same result and changes nothing.
    pub(crate) fn is_repeatable(self) -> bool {
        matches!(self.nature(), Nature::Pure | Nature::Conversion | Nature::Check)
    }

    pub(crate) fn rep(self) -> Rep {
        self.row().rep
    }

    /// The row's `reads`, narrowed for a test of shapes to just those shapes. `shape_sets` are the graph's.
    pub(crate) fn reads(self, shape_sets: &[Vec<u32>]) -> Memory {
        if let Op::Guard(Test::Shape(set), _) | Op::Branch(Test::Shape(set)) = self {
            return shape_sets[set as usize].iter().fold(Memory::NONE, |all, &shape| all.or(Memory::of_shape(shape)));
        }
        self.row().reads
    }

    pub(crate) fn writes(self) -> Memory {
        self.row().writes
    }
}
