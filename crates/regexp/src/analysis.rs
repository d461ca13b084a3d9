//! What can be known of a pattern without running it. Each answer errs toward "may match".

use crate::charset::{Bitmap, CharSet};
use crate::tree::{Node, UNBOUNDED};
use std::ops::{BitAnd, BitOr, Not};

/// A set of things that may come next in the input. All units above 255 count as one thing.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Next {
    pub low: Bitmap,
    pub high: bool,
    pub end: bool,
}

impl Next {
    pub const NOTHING: Next = Next { low: Bitmap::EMPTY, high: false, end: false };
    pub const ANYTHING: Next = Next { low: Bitmap::FULL, high: true, end: true };
    pub const END: Next = Next { end: true, ..Next::NOTHING };

    pub fn of(set: &CharSet) -> Next {
        Next { low: set.low, high: !set.high.is_empty(), end: false }
    }

    pub fn overlaps(self, other: Next) -> bool {
        self & other != Next::NOTHING
    }

    pub fn is_within(self, other: Next) -> bool {
        !self.overlaps(!other)
    }
}

impl BitOr for Next {
    type Output = Next;

    fn bitor(self, other: Next) -> Next {
        Next { low: self.low | other.low, high: self.high | other.high, end: self.end | other.end }
    }
}

impl BitAnd for Next {
    type Output = Next;

    fn bitand(self, other: Next) -> Next {
        Next { low: self.low & other.low, high: self.high & other.high, end: self.end & other.end }
    }
}

impl Not for Next {
    type Output = Next;

    fn not(self) -> Next {
        Next { low: !self.low, high: !self.high, end: !self.end }
    }
}

/// What must come next for a node to match, going forward.
#[derive(Clone, Copy)]
pub struct Opening {
    /// If it consumes something.
    pub consuming: Next,
    /// If it consumes nothing.
    pub empty: Next,
}

impl Opening {
    pub fn of(node: &Node) -> Opening {
        let consuming = |consuming: Next| Opening { consuming, empty: Next::NOTHING };
        let empty = |empty: Next| Opening { consuming: Next::NOTHING, empty };
        match node {
            &Node::Char(character) => {
                consuming(Next { low: Bitmap::range(character, character), high: character > 255, end: false })
            }
            Node::Set(set) => consuming(Next::of(set)),
            Node::Sequence(nodes) => {
                let mut all = empty(Next::ANYTHING);
                for node in nodes {
                    let next = Opening::of(node);
                    all = Opening { consuming: all.then(next.consuming), empty: all.empty & next.empty };
                    if !all.may_be_empty() {
                        break;
                    }
                }
                all
            }
            Node::Alternation(nodes) => nodes.iter().map(Opening::of).fold(empty(Next::NOTHING), |all, one| Opening {
                consuming: all.consuming | one.consuming,
                empty: all.empty | one.empty,
            }),
            Node::Capture(_, body) => Opening::of(body),
            Node::Repeat(repeat) if repeat.min == 0 => Opening { empty: Next::ANYTHING, ..Opening::of(&repeat.body) },
            Node::Repeat(repeat) => Opening::of(&repeat.body),
            Node::Look(look) => empty(match &look.body {
                _ if look.behind => Next::ANYTHING,
                body if !look.negated => Opening::of(body).then(Next::ANYTHING),
                body @ (Node::Char(_) | Node::Set(_)) => Next { high: true, ..!Opening::of(body).consuming },
                _ => Next::ANYTHING,
            }),
            Node::End => empty(Next::END),
            Node::LineEnd => empty(Next { low: Bitmap([1 << b'\n' | 1 << b'\r', 0, 0, 0]), high: true, end: true }),
            Node::Start | Node::LineStart | Node::WordBoundary { .. } => empty(Next::ANYTHING),
            Node::Reference { .. } | Node::NamedReference { .. } => {
                Opening { consuming: !Next::END, empty: Next::ANYTHING }
            }
        }
    }

    /// What must come next for the node to match and for `follow` to come after it.
    pub fn then(self, follow: Next) -> Next {
        self.consuming | self.empty & follow
    }

    pub fn may_be_empty(self) -> bool {
        self.empty != Next::NOTHING
    }
}

/// In units, and at most `UNBOUNDED`.
pub fn min_length(node: &Node) -> u32 {
    let length = match node {
        Node::Char(_) | Node::Set(_) => 1,
        Node::Sequence(nodes) => nodes.iter().map(min_length).fold(0, u32::saturating_add),
        Node::Alternation(nodes) => nodes.iter().map(min_length).min().unwrap_or(0),
        Node::Capture(_, body) => min_length(body),
        Node::Repeat(repeat) if repeat.min > 0 => min_length(&repeat.body).saturating_mul(repeat.min),
        _ => 0,
    };
    length.min(UNBOUNDED)
}

/// Whether a match can only start where the input does.
pub fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Start => true,
        Node::Sequence(nodes) => nodes.first().is_some_and(is_anchored),
        Node::Alternation(nodes) => nodes.iter().all(is_anchored),
        Node::Capture(_, body) => is_anchored(body),
        Node::Repeat(repeat) => repeat.min > 0 && is_anchored(&repeat.body),
        _ => false,
    }
}

/// Whether a match can only end where the input does.
fn ends_with_input(node: &Node) -> bool {
    match node {
        Node::End => true,
        Node::Sequence(nodes) => nodes.last().is_some_and(ends_with_input),
        Node::Alternation(nodes) => nodes.iter().all(ends_with_input),
        Node::Capture(_, body) => ends_with_input(body),
        Node::Repeat(repeat) => repeat.min > 0 && ends_with_input(&repeat.body),
        _ => false,
    }
}

/// How many units before the input's end a match can start, if there is a limit.
pub fn reach_from_end(root: &Node, decodes_pairs: bool) -> Option<u32> {
    let length = ends_with_input(root).then(|| max_length(root)).filter(|&length| length < UNBOUNDED)?;
    length.checked_mul(if decodes_pairs { 2 } else { 1 })
}

/// The set whose unbounded repetition every match starts with. An attempt tries the rest of the pattern all along a
/// run of its members, which leaves nothing new for attempts that start later in the run.
pub fn leading_run(node: &Node) -> Option<&CharSet> {
    match node {
        Node::Sequence(nodes) => leading_run(nodes.first()?),
        Node::Capture(_, body) => leading_run(body),
        Node::Repeat(repeat) => match &repeat.body {
            Node::Set(set) if repeat.max == UNBOUNDED => Some(set),
            _ => None,
        },
        _ => None,
    }
}

/// In units, for a pattern that does not decode pairs. At most `UNBOUNDED`.
fn max_length(node: &Node) -> u32 {
    let length = match node {
        Node::Char(_) | Node::Set(_) => 1,
        Node::Sequence(nodes) => nodes.iter().map(max_length).fold(0, u32::saturating_add),
        Node::Alternation(nodes) => nodes.iter().map(max_length).max().unwrap_or(0),
        Node::Capture(_, body) => max_length(body),
        Node::Repeat(repeat) => max_length(&repeat.body).saturating_mul(repeat.max),
        Node::Reference { .. } | Node::NamedReference { .. } => UNBOUNDED,
        Node::Look(_) | Node::Start | Node::End | Node::LineStart | Node::LineEnd | Node::WordBoundary { .. } => 0,
    };
    length.min(UNBOUNDED)
}

/// An ASCII character that every match has, from `nearest` to `farthest` units after its start.
pub struct Landmark {
    pub unit: u32,
    pub nearest: u32,
    pub farthest: u32,
}

/// A rough guess at how often a unit occurs, per thousand, in a mix of prose, code and data.
fn frequency(unit: u32) -> u32 {
    match unit as u8 {
        b' ' => 150,
        b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 50,
        b'a'..=b'z' | b'\n' | b'"' | b',' | b'.' | b':' => 16,
        b'0'..=b'9' | b'(' | b')' | b';' | b'=' | b'/' | b'\'' | b'-' | b'_' => 10,
        b'!'..=b'~' | b'\t' => 3,
        _ => 1,
    }
}

/// A landmark that is quicker to look for than `first`, which is what a match may start with.
pub fn landmark(root: &Node, first: Next) -> Option<Landmark> {
    /// Each failed attempt may scan this far again.
    const MAX_DISTANCE: u32 = 16;

    /// `here` holds the distances at which `node` starts.
    fn walk(node: &Node, here: &mut Landmark, rarest: &mut Option<Landmark>) {
        match node {
            _ if here.farthest > MAX_DISTANCE => {}
            Node::Sequence(nodes) => nodes.iter().for_each(|node| walk(node, here, rarest)),
            Node::Capture(_, body) => walk(body, here, rarest),
            _ => {
                if let &Node::Char(unit @ ..0x80) = node
                    && rarest.as_ref().is_none_or(|known| frequency(unit) < frequency(known.unit))
                {
                    *rarest = Some(Landmark { unit, ..*here });
                }
                here.nearest += min_length(node);
                here.farthest += max_length(node);
            }
        }
    }

    let mut rarest = None;
    walk(root, &mut Landmark { unit: 0, nearest: 0, farthest: 0 }, &mut rarest);
    rarest.filter(|landmark| 2 * frequency(landmark.unit) < first.low.iter().map(frequency).sum())
}
