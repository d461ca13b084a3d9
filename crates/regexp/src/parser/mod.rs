//! Pattern text to tree: <https://tc39.es/ecma262/#sec-patterns>, with Annex B.

mod class;
mod escape;
mod group;

use crate::case::CaseTable;
use crate::charset::CharSet;
use crate::matcher::is_stopped;
use crate::tree::{Node, Pattern, Repeat, UNBOUNDED};
use crate::{Error, Flags, MAX_PATTERN_SIZE, utf16};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;

type Parsed<T> = Result<T, Error>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Finds errors only: properties and other cases are not looked up, so the tree's sets are incomplete.
    Validate,
    Compile,
}

struct Parser<'a> {
    text: &'a [u16],
    interrupt: &'a AtomicUsize,
    position: usize,
    goal: Goal,
    /// As changed by the enclosing modifier groups.
    flags: Flags,
    unicode: bool,
    depth: u32,
    max_depth: u32,
    /// The length of the text, plus the size of what its properties expand to.
    size: usize,
    group_count: u32,
    names: BTreeMap<String, Vec<u32>>,
    /// For each open disjunction, the groups in the alternatives before the current one.
    earlier_alternatives: Vec<Range<u32>>,
    referenced_names: Vec<String>,
    has_references: bool,
    census: Option<group::Census>,
}

pub fn parse(text: &[u16], flags: Flags, goal: Goal, max_depth: u32, interrupt: &AtomicUsize) -> Parsed<Pattern> {
    let mut parser = Parser {
        text,
        interrupt,
        position: 0,
        goal,
        flags,
        unicode: flags.is_unicode(),
        depth: 0,
        max_depth,
        size: 0,
        group_count: 1,
        names: BTreeMap::new(),
        earlier_alternatives: Vec::new(),
        referenced_names: Vec::new(),
        has_references: false,
        census: None,
    };
    parser.grow(text.len())?;
    let root = parser.disjunction()?;
    if !parser.at_end() {
        return Err(Error::UnmatchedParenthesis);
    }
    if !parser.referenced_names.iter().all(|name| parser.names.contains_key(name)) {
        return Err(Error::UnknownGroupName);
    }
    Ok(Pattern { root, group_count: parser.group_count, names: parser.names, has_references: parser.has_references })
}

impl Parser<'_> {
    fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    /// A unit ahead, for comparing with syntax: anything outside ASCII reads as 0xff.
    fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.text.get(self.position + ahead).map(|&unit| if unit < 0x80 { unit as u8 } else { 0xff })
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn sees(&self, expected: &[u8]) -> bool {
        expected.iter().enumerate().all(|(ahead, &byte)| self.peek_at(ahead) == Some(byte))
    }

    fn eat(&mut self, expected: &[u8]) -> bool {
        let seen = self.sees(expected);
        if seen {
            self.position += expected.len();
        }
        seen
    }

    fn next_character(&mut self, decode: bool) -> Option<u32> {
        let (character, past) = utf16::step(self.text, self.position, false, decode)?;
        self.position = past;
        Some(character)
    }

    /// Runs `read`, and goes back to where it started if it finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = read(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    /// Reads one to `most` digits. Saturates.
    fn number(&mut self, radix: u32, most: usize) -> Option<u64> {
        let mut value = None;
        for _ in 0..most {
            let Some(digit) = self.peek().and_then(|byte| char::from(byte).to_digit(radix)) else { break };
            value = Some(value.unwrap_or(0u64).saturating_mul(radix.into()).saturating_add(digit.into()));
            self.position += 1;
        }
        value
    }

    fn grow(&mut self, size: usize) -> Parsed<()> {
        self.size += size;
        if self.size > MAX_PATTERN_SIZE { Err(Error::TooLarge) } else { Ok(()) }
    }

    fn poll(&self) -> Parsed<()> {
        if is_stopped(self.interrupt) { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > self.max_depth { Err(Error::TooDeep) } else { Ok(()) }
    }

    /// The table to widen sets by, where case is ignored.
    fn cases(&self) -> Option<CaseTable> {
        (self.flags.contains(Flags::IGNORE_CASE) && self.goal == Goal::Compile).then(|| CaseTable::new(self.unicode))
    }

    fn add_range(&self, set: &mut CharSet, first: u32, last: u32) {
        if self.goal == Goal::Compile {
            set.add_range(first, last);
        }
        if let Some(cases) = self.cases() {
            cases.add_others(set, first, last);
        }
    }

    fn literal(&self, character: u32) -> Node {
        if self.cases().is_none() {
            return Node::Char(character);
        }
        let mut set = CharSet::default();
        self.add_range(&mut set, character, character);
        Node::one_of(set)
    }

    fn disjunction(&mut self) -> Parsed<Node> {
        let first_group = self.group_count;
        let mut alternatives = Vec::new();
        loop {
            self.earlier_alternatives.push(first_group..self.group_count);
            let mut terms = Vec::new();
            while !matches!(self.peek(), None | Some(b'|' | b')')) {
                self.term(&mut terms)?;
                self.poll()?;
            }
            self.earlier_alternatives.pop();
            alternatives.push(Node::sequence(terms));
            if !self.eat(b"|") {
                return Ok(Node::alternation(alternatives));
            }
        }
    }

    fn term(&mut self, terms: &mut Vec<Node>) -> Parsed<()> {
        let first_group = self.group_count;
        let lookbehind = self.sees(b"(?<=") || self.sees(b"(?<!");
        let lookahead = self.sees(b"(?=") || self.sees(b"(?!");
        let assertion = matches!(self.peek(), Some(b'^' | b'$')) || self.sees(b"\\b") || self.sees(b"\\B");
        let body = if self.eat(b"(") { self.group()? } else { self.atom()? };
        let repeatable = !(assertion || lookbehind || lookahead && self.unicode);
        match (if repeatable { self.quantifier()? } else { None }, body) {
            (Some((min, max)), body) => {
                let greedy = !self.eat(b"?");
                terms.push(Node::Repeat(Box::new(Repeat {
                    body,
                    min,
                    max,
                    greedy,
                    groups: first_group..self.group_count,
                })));
            }
            (None, Node::Sequence(nodes)) => terms.extend(nodes),
            (None, body) => terms.push(body),
        }
        Ok(())
    }

    /// Anything but a group. Out of line, to keep the frames of the recursion small.
    #[inline(never)]
    fn atom(&mut self) -> Parsed<Node> {
        let multiline = self.flags.contains(Flags::MULTILINE);
        if self.braced_counts().is_some() {
            return Err(Error::NothingToRepeat);
        }
        let syntax = self.peek();
        let character = self.next_character(self.unicode).ok_or(Error::UnterminatedGroup)?;
        Ok(match syntax {
            Some(b'^') if multiline => Node::LineStart,
            Some(b'^') => Node::Start,
            Some(b'$') if multiline => Node::LineEnd,
            Some(b'$') => Node::End,
            Some(b'.') if self.flags.contains(Flags::DOT_ALL) => Node::Set(CharSet::default().inverted()),
            Some(b'.') => Node::Set(CharSet::within_line()),
            Some(b'[') => self.class()?,
            Some(b'\\') => self.atom_escape()?,
            Some(b'*' | b'+' | b'?') => return Err(Error::NothingToRepeat),
            Some(b'{' | b'}' | b']') if self.unicode => return Err(Error::LoneQuantifierBrackets),
            _ => self.literal(character),
        })
    }

    fn quantifier(&mut self) -> Parsed<Option<(u32, u32)>> {
        let counts = match self.peek() {
            Some(b'*') => (0, UNBOUNDED),
            Some(b'+') => (1, UNBOUNDED),
            Some(b'?') => (0, 1),
            Some(b'{') => {
                let clamp = |count: u64, limit: u32| count.min(limit.into()) as u32;
                return match self.braced_counts() {
                    Some((min, max)) if min > max => Err(Error::QuantifierOutOfOrder),
                    Some((min, max)) => Ok(Some((clamp(min, UNBOUNDED - 1), clamp(max, UNBOUNDED)))),
                    None if self.unicode => Err(Error::IncompleteQuantifier),
                    None => Ok(None),
                };
            }
            _ => return Ok(None),
        };
        self.position += 1;
        Ok(Some(counts))
    }

    fn braced_counts(&mut self) -> Option<(u64, u64)> {
        self.attempt(|parser| {
            parser.eat(b"{").then_some(())?;
            let min = parser.number(10, usize::MAX)?;
            let max = if parser.eat(b",") { parser.number(10, usize::MAX).unwrap_or(u64::MAX) } else { min };
            parser.eat(b"}").then_some((min, max))
        })
    }
}
