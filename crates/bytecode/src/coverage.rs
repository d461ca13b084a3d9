//! What `Count` instructions count.

use borsh::{BorshDeserialize, BorshSerialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counting {
    #[default]
    Nothing,
    /// The blocks that V8 counts.
    Blocks,
    /// Each statement too, and the branches that V8 leaves out.
    Everything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize)]
pub enum BlockKind {
    /// The calls. It is a function's first block.
    Function,
    /// Of a loop, `catch` or `finally`.
    Body,
    /// One of the ways that an `if`, a `switch` or an operator can go.
    Arm,
    /// The code after something that may not complete. It has only a start.
    Continuation,
    /// An absent `else`, which is empty, a default value, or the right side of a logical assignment.
    ExtraArm,
    Statement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize)]
pub struct Block {
    pub start: u32,
    pub end: u32,
    pub kind: BlockKind,
    /// Of an arm: where the choice is made. The arms of one choice share it.
    pub choice: u32,
}

/// How a function appears in coverage and profiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Appearance {
    /// Its own text, which for a constructor is not the whole class. It is empty for code that no source stands for.
    pub start: u32,
    pub end: u32,
    /// For one with no name: one more than where the target starts that it is assigned to, or zero.
    pub assigned_to: u32,
    /// Its name is that of a computed key, and so does not show.
    pub has_computed_name: bool,
    pub is_instance_initializer: bool,
    pub is_static_initializer: bool,
    /// No closure of it can ever be made.
    pub is_unreachable: bool,
}
