//! A parsed pattern. Flags are already applied: a letter under `i` is a set, and `^` under `m` is a `LineStart`.

use crate::charset::CharSet;
use std::ops::Range;

/// A `max` with no bound. Larger counts mean the same, since no input is so long.
pub const UNBOUNDED: u32 = i32::MAX as u32;

pub enum Node {
    Char(u32),
    Set(CharSet),
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
    Capture(u32, Box<Node>),
    Repeat(Box<Repeat>),
    Look(Box<Look>),
    Start,
    End,
    LineStart,
    LineEnd,
    WordBoundary { word: CharSet, negated: bool },
    Reference { group: u32, ignore_case: bool },
    NamedReference { name: String, ignore_case: bool },
}

pub struct Repeat {
    pub body: Node,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The capture groups within the body.
    pub groups: Range<u32>,
}

pub struct Look {
    pub body: Node,
    pub behind: bool,
    pub negated: bool,
    pub groups: Range<u32>,
}

impl Node {
    pub fn one_of(set: CharSet) -> Node {
        set.as_single().map_or(Node::Set(set), Node::Char)
    }

    pub fn sequence(nodes: Vec<Node>) -> Node {
        <[Node; 1]>::try_from(nodes).map_or_else(Node::Sequence, |[only]| only)
    }

    pub fn alternation(mut nodes: Vec<Node>) -> Node {
        // Neighbours of one character each are a set, which leaves nothing to backtrack to.
        nodes.dedup_by(|next, kept| {
            if let (Node::Char(character), Node::Char(_) | Node::Set(_)) = (&*kept, &*next) {
                *kept = Node::Set(CharSet::of([(*character, *character)]));
            }
            match (kept, next) {
                (Node::Set(set), Node::Char(character)) => set.add(*character),
                (Node::Set(set), Node::Set(other)) => set.unite(other),
                _ => return false,
            }
            true
        });
        <[Node; 1]>::try_from(nodes).map_or_else(Node::Alternation, |[only]| only)
    }
}

pub struct Pattern {
    pub root: Node,
    /// Counts the whole match, as group 0.
    pub group_count: u32,
    /// Each name's groups, in order.
    pub names: std::collections::BTreeMap<String, Vec<u32>>,
    pub has_references: bool,
}
