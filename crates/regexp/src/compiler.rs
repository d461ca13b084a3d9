//! Tree to program.
//!
//! Each node is compiled knowing what may come after it. So a choice that the next unit decides leaves nothing on the
//! backtrack stack, and neither does a loop that what follows cannot overlap.

use crate::analysis::{self, Landmark, Next, Opening};
use crate::charset::{Bitmap, CharSet};
use crate::matcher::is_stopped;
use crate::program::{BACKWARD, DECODE, IGNORE_CASE, NEGATED, NO_SET, Op, Program, Search, Set, Shape, Word};
use crate::tree::{Look, Node, Pattern, Repeat, UNBOUNDED};
use crate::{Error, Flags, MAX_PROGRAM_SIZE, utf16};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;

#[derive(Clone, Copy)]
struct Label(u32);

/// Where a node stands in the pattern.
#[derive(Clone, Copy)]
struct Place {
    backward: bool,
    /// Whether every match passes through here, counting from where the captures here were last reset. Such a capture
    /// needs no restoring on failure, since whatever is tried next writes it again.
    mandatory: bool,
}

struct Compiler<'a> {
    pattern: &'a Pattern,
    interrupt: &'a AtomicUsize,
    unicode: bool,
    code: Vec<Word>,
    sets: Vec<Word>,
    set_offsets: FxHashMap<(Bitmap, Vec<u32>, bool), u32>,
    labels: Vec<u32>,
    /// The words that hold a label's number until its position is known.
    label_uses: Vec<usize>,
    register_count: u32,
}

pub fn compile(pattern: &Pattern, flags: Flags, interrupt: &AtomicUsize) -> Result<Vec<u8>, Error> {
    let mut compiler = Compiler {
        pattern,
        interrupt,
        unicode: flags.is_unicode(),
        code: Vec::with_capacity(128),
        sets: Vec::with_capacity(64),
        set_offsets: FxHashMap::default(),
        labels: Vec::new(),
        label_uses: Vec::new(),
        register_count: pattern.group_count * 2,
    };
    let root = &pattern.root;
    compiler.code.resize(Program::CODE_START, Word::default());
    compiler.node(root, Next::ANYTHING, Place { backward: false, mandatory: true });
    if is_stopped(interrupt) {
        return Err(Error::Interrupted);
    }
    compiler.emit(Op::Succeed {});
    let run = analysis::leading_run(root).filter(|set| !pattern.has_references && compiler.decoding(set) == 0);
    let (once, first) =
        (flags.contains(Flags::STICKY) || analysis::is_anchored(root), Opening::of(root).then(Next::ANYTHING));
    let landmark = (!once && !compiler.unicode).then(|| analysis::landmark(root, first)).flatten();
    let (landmark, nearest, farthest) = landmark.map_or((NO_SET, 0, 0), |Landmark { unit, nearest, farthest }| {
        (compiler.set(&CharSet::of([(unit, unit)])), nearest, farthest)
    });
    let search = Search {
        once,
        first: compiler.next_set(first),
        landmark,
        nearest,
        farthest,
        leading_run: run.map_or(NO_SET, |set| compiler.set(set)),
        code_end: compiler.code.len() as u32,
    };
    if compiler.is_too_large() {
        return Err(Error::TooLarge);
    }
    let Compiler { mut code, sets, labels, label_uses, register_count, unicode, .. } = compiler;
    let reach = analysis::reach_from_end(root, unicode).filter(|_| !once).unwrap_or(u32::MAX);
    let min_length = analysis::min_length(root);
    let shape = Shape { group_count: pattern.group_count, register_count, min_length, reach, unicode };
    code[..Shape::WORDS].copy_from_slice(&shape.encode());
    code[Shape::WORDS..Program::CODE_START].copy_from_slice(&search.encode());
    for at in label_uses {
        code[at] = labels[u32::from_le_bytes(code[at]) as usize].to_le_bytes();
    }
    code.extend(sets);
    Ok(code.into_flattened())
}

fn bit(condition: bool, bit: u32) -> u32 {
    if condition { bit } else { 0 }
}

/// The characters that a node matches, if it always consumes exactly one.
fn as_set(node: &Node) -> Option<Cow<'_, CharSet>> {
    match node {
        &Node::Char(character) => Some(Cow::Owned(CharSet::of([(character, character)]))),
        Node::Set(set) => Some(Cow::Borrowed(set)),
        _ => None,
    }
}

impl Compiler<'_> {
    fn is_too_large(&self) -> bool {
        (self.code.len() + self.sets.len()) * size_of::<Word>() > MAX_PROGRAM_SIZE
    }

    #[inline]
    fn emit(&mut self, op: Op) {
        op.encode(&mut self.code);
    }

    /// Emits an instruction whose target is a label's number.
    fn emit_branch(&mut self, op: Op) {
        self.emit(op);
        self.label_uses.push(self.code.len() - 1);
    }

    fn jump(&mut self, label: Label) {
        self.emit_branch(Op::Jump { target: label.0 });
    }

    fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.code.len() as u32;
    }

    fn new_pair(&mut self) -> u32 {
        self.register_count += 2;
        self.register_count - 2
    }

    fn intern(&mut self, low: Bitmap, high: &[u32], end: bool) -> u32 {
        *self.set_offsets.entry((low, high.to_vec(), end)).or_insert_with(|| {
            let offset = self.sets.len() as u32 + 1;
            Set::encode(low, high, end, &mut self.sets);
            offset
        })
    }

    fn set(&mut self, set: &CharSet) -> u32 {
        self.intern(set.low, &set.high, false)
    }

    fn next_set(&mut self, next: Next) -> u32 {
        self.intern(next.low, if next.high { &[256] } else { &[] }, next.end)
    }

    fn decoding(&self, set: &CharSet) -> u32 {
        bit(self.unicode && set.involves_surrogates(), DECODE)
    }

    fn guard(&mut self, next: Next, otherwise: Label) {
        if next != Next::ANYTHING {
            let set = self.next_set(next);
            self.emit_branch(Op::Guard { set, target: otherwise.0 });
        }
    }

    /// Goes on to what needs `preferred` next, or else to `label`, which needs `other`.
    fn choose(&mut self, preferred: Next, other: Next, label: Label, place: Place) {
        if place.backward {
            return self.emit_branch(Op::Push { target: label.0 });
        }
        self.guard(preferred, label);
        if preferred.overlaps(other) {
            let decided = self.label();
            if !preferred.is_within(other) {
                self.guard(other, decided);
            }
            self.emit_branch(Op::Push { target: label.0 });
            self.bind(decided);
        }
    }

    /// `follow` is what must come next after the node for the match to succeed. Going backward, it is not used.
    fn node(&mut self, node: &Node, follow: Next, place: Place) {
        match node {
            _ if self.is_too_large() || is_stopped(self.interrupt) => {}
            Node::Sequence(nodes) => self.sequence(nodes, follow, place),
            Node::Alternation(nodes) => self.alternation(nodes, follow, place),
            Node::Capture(group, body) => {
                let (pair, backward) = (group * 2, u32::from(place.backward));
                // A capture counts only when both halves are set, so the half written first needs no restoring.
                self.emit(Op::Save { register: pair + backward });
                self.node(body, follow, place);
                if !place.mandatory || self.pattern.has_references {
                    self.emit(Op::Preserve { pair });
                }
                self.emit(Op::Save { register: pair + 1 - backward });
            }
            Node::Repeat(repeat) if repeat.max == 0 => {}
            Node::Repeat(repeat) => {
                if place.backward || !self.span(repeat, follow) {
                    self.repeat(repeat, follow, place);
                }
            }
            Node::Look(look) => {
                if !self.peek(look) {
                    self.look(look);
                }
            }
            _ => self.leaf(node, bit(place.backward, BACKWARD)),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, node: &Node, direction: u32) {
        let unicode = self.unicode;
        let reference = |group: u32, ignore_case: bool| Op::Reference {
            mode: direction | bit(unicode, DECODE) | bit(ignore_case, IGNORE_CASE),
            pair: group * 2,
        };
        let op = match *node {
            Node::Char(unit) if direction == 0 && !(unicode && (utf16::is_lead(unit) || utf16::is_trail(unit))) => {
                let Some([lead, trail]) = utf16::split(unit) else { return self.emit(Op::Unit { unit }) };
                self.emit(Op::Unit { unit: lead });
                Op::Unit { unit: trail }
            }
            Node::Start => Op::Start {},
            Node::End => Op::End {},
            Node::LineStart => Op::Peek { mode: NEGATED | BACKWARD, set: self.set(&CharSet::within_line()) },
            Node::LineEnd => Op::Peek { mode: NEGATED, set: self.set(&CharSet::within_line()) },
            Node::WordBoundary { ref word, negated } => {
                Op::WordBoundary { mode: bit(negated, NEGATED), set: self.set(word) }
            }
            Node::Reference { group, ignore_case } => reference(group, ignore_case),
            // At most one of the groups is set, and the others match nothing.
            Node::NamedReference { ref name, ignore_case } => {
                return self.pattern.names[name].iter().for_each(|&group| self.emit(reference(group, ignore_case)));
            }
            _ => {
                let Some(set) = as_set(node) else { unreachable!("`node` takes the nodes that have children") };
                Op::Set { mode: direction | self.decoding(&set), set: self.set(&set) }
            }
        };
        self.emit(op);
    }

    #[inline(never)]
    fn sequence(&mut self, nodes: &[Node], follow: Next, place: Place) {
        if place.backward {
            return nodes.iter().rev().for_each(|node| self.node(node, follow, place));
        }
        // Only nodes with choices use what follows them, so a literal costs nothing here.
        let chooses = |node: &Node| {
            matches!(node, Node::Sequence(_) | Node::Alternation(_) | Node::Capture(..) | Node::Repeat(_))
        };
        let mut follows = Vec::new();
        let mut next = follow;
        for node in nodes[nodes.iter().position(chooses).unwrap_or(nodes.len())..].iter().rev() {
            if chooses(node) {
                follows.push(next);
            }
            next = Opening::of(node).then(next);
        }
        for node in nodes {
            let follow = if chooses(node) { follows.pop() } else { None };
            self.node(node, follow.unwrap_or(Next::ANYTHING), place);
        }
    }

    #[inline(never)]
    fn alternation(&mut self, nodes: &[Node], follow: Next, place: Place) {
        // For each alternative, from the last: what it needs next, and what those after it do.
        let mut needs = Vec::with_capacity(nodes.len());
        let mut later = Next::NOTHING;
        for node in nodes.iter().rev() {
            let own = Opening::of(node).then(follow);
            needs.push((own, later));
            later = later | own;
        }
        let (done, place) = (self.label(), Place { mandatory: false, ..place });
        for (node, &(own, later)) in nodes.iter().zip(needs[1..].iter().rev()) {
            let next = self.label();
            self.choose(own, later, next, place);
            self.node(node, follow, place);
            self.jump(done);
            self.bind(next);
        }
        self.node(&nodes[nodes.len() - 1], follow, place);
        self.bind(done);
    }

    /// Compiles a repeated single character as one instruction, if it can.
    #[inline(never)]
    fn span(&mut self, repeat: &Repeat, follow: Next) -> bool {
        let Some(members) = as_set(&repeat.body) else { return false };
        let &Repeat { mut min, max, greedy, .. } = repeat;
        let mode = self.decoding(&members);
        // Otherwise only the longest run can lead to a match, and greedy and lazy are the same.
        let gives_back = min != max && Next::of(&members).overlaps(follow);
        if gives_back && !greedy || mode == DECODE && (min > 1 || max != UNBOUNDED) {
            return false;
        }
        let set = self.set(&members);
        if mode == DECODE && min == 1 {
            self.emit(Op::Set { mode, set });
            min = 0;
        }
        if min == max && min <= 4 {
            (0..min).for_each(|_| self.leaf(&repeat.body, 0));
        } else {
            let follow = if gives_back { self.next_set(follow) } else { NO_SET };
            self.emit(Op::Span { mode, set, min, max, follow });
        }
        true
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-repeatmatcher-abstract-operation>
    #[inline(never)]
    fn repeat(&mut self, repeat: &Repeat, follow: Next, place: Place) {
        let &Repeat { min, max, greedy, .. } = repeat;
        let opening = Opening::of(&repeat.body);
        // Turns that consume nothing are all alike, and only the required ones count.
        if min == 1 && max == 1 || opening.consuming == Next::NOTHING {
            if min > 0 {
                self.node(&repeat.body, follow, place);
            }
            return;
        }
        let checks_progress = opening.may_be_empty() && min != max;
        let counts = min > 1 || min == 1 && checks_progress || max > 1 && max != UNBOUNDED;
        let pair = if counts || checks_progress { self.new_pair() } else { 0 };
        let (counter, turn_start) = (pair, pair + 1);
        let (head, body, exit) = (self.label(), self.label(), self.label());
        if counts {
            self.emit(Op::Reset { pair });
        } else if min == 1 {
            self.jump(body);
        }
        self.bind(head);
        if counts && min > 0 {
            self.emit_branch(Op::JumpIfFewer { register: counter, turns: min, target: body.0 });
        }
        if counts && max != UNBOUNDED && max != min {
            self.emit_branch(Op::JumpIfReached { register: counter, turns: max, target: exit.0 });
        }
        if min == max {
            self.jump(exit);
        } else if greedy {
            self.choose(opening.consuming, follow, exit, place);
        } else {
            self.choose(follow, opening.consuming, body, place);
            self.jump(exit);
        }
        self.bind(body);
        if counts || checks_progress {
            self.emit(Op::Preserve { pair });
        }
        if counts {
            self.emit(Op::Count { register: counter });
        }
        if checks_progress {
            self.emit(Op::Save { register: turn_start });
        }
        if max == 1 {
            self.node(&repeat.body, follow, Place { mandatory: false, ..place });
        } else {
            self.reset_groups(&repeat.groups);
            self.node(&repeat.body, opening.consuming | follow, Place { mandatory: true, ..place });
        }
        if checks_progress {
            let required_turn = self.label();
            if min > 0 {
                self.emit_branch(Op::JumpIfFewer { register: counter, turns: min + 1, target: required_turn.0 });
            }
            self.emit(Op::RequireProgress { register: turn_start });
            self.bind(required_turn);
        }
        if max > 1 {
            self.jump(head);
        }
        self.bind(exit);
    }

    fn reset_groups(&mut self, groups: &Range<u32>) {
        groups.clone().for_each(|group| self.emit(Op::Reset { pair: group * 2 }));
    }

    /// Compiles a look at a single unit as one instruction, if it can.
    #[inline(never)]
    fn peek(&mut self, look: &Look) -> bool {
        let Some(set) = as_set(&look.body).filter(|set| self.decoding(set) == 0) else { return false };
        let set = self.set(&set);
        self.emit(Op::Peek { mode: bit(look.behind, BACKWARD) | bit(look.negated, NEGATED), set });
        true
    }

    #[inline(never)]
    fn look(&mut self, look: &Look) {
        let (pair, absent) = (self.new_pair(), self.label());
        if look.negated && !look.behind {
            self.guard(Opening::of(&look.body).then(Next::ANYTHING), absent);
        }
        // `Cut` drops the entries that would restore the captures within, so they are saved beneath it.
        self.reset_groups(&look.groups);
        self.emit(Op::Mark { pair });
        if look.negated {
            self.emit_branch(Op::Push { target: absent.0 });
        }
        self.node(&look.body, Next::ANYTHING, Place { backward: look.behind, mandatory: !look.negated });
        self.emit(Op::Cut { pair });
        if look.negated {
            self.emit(Op::Fail {});
        }
        self.bind(absent);
    }
}
