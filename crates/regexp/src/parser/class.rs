//! Character classes, and the set notation of the `v` flag.
//!
//! Where case is ignored, each operand takes in its other cases as it is read. Complements, intersections and
//! differences of such sets need nothing more.

use super::{Parsed, Parser};
use crate::charset::CharSet;
use crate::tree::Node;
use crate::{Error, Flags};
use std::cmp::Reverse;
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Members {
    pub characters: CharSet,
    /// The members whose length is not one.
    pub strings: BTreeSet<Vec<u32>>,
    /// Decided by syntax alone, so it may be true when `strings` is empty.
    pub may_have_strings: bool,
}

impl From<CharSet> for Members {
    fn from(characters: CharSet) -> Members {
        Members { characters, ..Members::default() }
    }
}

enum Operand {
    Character(u32),
    Set(Members),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Union,
    Intersection,
    Difference,
}

impl Members {
    fn apply(&mut self, operator: Operator, other: Members) {
        match operator {
            Operator::Union => {
                self.characters.unite(&other.characters);
                self.strings.extend(other.strings);
                self.may_have_strings |= other.may_have_strings;
            }
            Operator::Intersection => {
                self.characters.intersect(&other.characters);
                self.strings.retain(|string| other.strings.contains(string));
                self.may_have_strings &= other.may_have_strings;
            }
            Operator::Difference => {
                self.characters.subtract(&other.characters);
                for string in &other.strings {
                    self.strings.remove(string);
                }
            }
        }
    }
}

impl Parser<'_> {
    /// Reads what follows a `[`.
    pub(super) fn class(&mut self) -> Parsed<Node> {
        let members = if self.flags.contains(Flags::UNICODE_SETS) { self.set_class()? } else { self.plain_class()? };
        Ok(self.members_to_node(members))
    }

    /// Longer strings are tried first. They are grouped by first character, so that few are tried at all.
    pub(super) fn members_to_node(&self, mut members: Members) -> Node {
        if members.strings.is_empty() {
            return Node::one_of(members.characters);
        }
        let has_empty = members.strings.remove(&Vec::new());
        let mut strings = Vec::from_iter(members.strings);
        strings.sort_by_key(|string| (string[0], Reverse(string.len())));
        let rest = |string: &Vec<u32>| Node::sequence(string[1..].iter().map(|&c| self.literal(c)).collect());
        let branch = |group: &[Vec<u32>]| {
            Node::Sequence(vec![self.literal(group[0][0]), Node::alternation(group.iter().map(rest).collect())])
        };
        let mut alternatives: Vec<Node> = strings.chunk_by(|a, b| a[0] == b[0]).map(branch).collect();
        alternatives.extend((!members.characters.is_empty()).then(|| Node::one_of(members.characters)));
        alternatives.extend(has_empty.then(|| Node::Sequence(Vec::new())));
        Node::alternation(alternatives)
    }

    /// Where case is ignored, spells a string the one way that all of its equals are spelled.
    pub(super) fn fold(&self, mut string: Vec<u32>) -> Vec<u32> {
        if let Some(cases) = self.cases() {
            string.iter_mut().for_each(|character| *character = cases.representative(*character));
        }
        string
    }

    fn add_operand(&self, members: &mut Members, operand: Operand) {
        match operand {
            Operand::Character(character) => self.add_range(&mut members.characters, character, character),
            Operand::Set(other) => members.apply(Operator::Union, other),
        }
    }

    fn add_span(&self, members: &mut Members, first: Operand, last: Operand) -> Parsed<()> {
        match (first, last) {
            (Operand::Character(first), Operand::Character(last)) if first > last => {
                return Err(Error::RangeOutOfOrder);
            }
            (Operand::Character(first), Operand::Character(last)) => {
                self.add_range(&mut members.characters, first, last)
            }
            _ if self.unicode => return Err(Error::InvalidClass),
            (first, last) => {
                self.add_operand(members, first);
                self.add_operand(members, last);
                members.characters.add(b'-'.into());
            }
        }
        Ok(())
    }

    fn plain_class(&mut self) -> Parsed<Members> {
        let negated = self.eat(b"^");
        let mut members = Members::default();
        while !self.eat(b"]") {
            self.poll()?;
            let first = self.plain_operand()?;
            if !self.sees(b"-]") && self.eat(b"-") {
                let last = self.plain_operand()?;
                self.add_span(&mut members, first, last)?;
            } else {
                self.add_operand(&mut members, first);
            }
        }
        Ok(if negated { members.characters.inverted().into() } else { members })
    }

    fn plain_operand(&mut self) -> Parsed<Operand> {
        if !self.eat(b"\\") {
            return self.next_character(self.unicode).map(Operand::Character).ok_or(Error::UnterminatedClass);
        }
        match self.set_escape(Error::InvalidClassPropertyName)? {
            Some(members) => Ok(Operand::Set(members)),
            None => self.character_escape(true).map(Operand::Character),
        }
    }

    fn operator(&self) -> Operator {
        match self.peek() {
            Some(b'&') if self.sees(b"&&") => Operator::Intersection,
            Some(b'-') if self.sees(b"--") => Operator::Difference,
            _ => Operator::Union,
        }
    }

    fn set_class(&mut self) -> Parsed<Members> {
        self.descend()?;
        let negated = self.eat(b"^");
        let mut members = Members::default();
        // A class has one kind of operator, which shows after its first operand.
        let mut chosen = None;
        while !self.eat(b"]") {
            self.poll()?;
            if self.at_end() {
                return Err(Error::UnterminatedClass);
            }
            let operator = self.operator();
            if chosen.is_some_and(|chosen| chosen != operator) {
                return Err(Error::InvalidSetOperation);
            }
            if chosen.is_some() && operator != Operator::Union {
                self.position += 2;
                if operator == Operator::Intersection && self.sees(b"&") {
                    return Err(Error::InvalidClassCharacter);
                }
                let (operand, mut other) = (self.set_operand()?, Members::default());
                self.add_operand(&mut other, operand);
                members.apply(operator, other);
                continue;
            }
            let first = self.set_operand()?;
            if !self.sees(b"--") && self.eat(b"-") {
                let last = self.set_operand()?;
                self.add_span(&mut members, first, last)?;
                chosen = Some(Operator::Union);
            } else {
                self.add_operand(&mut members, first);
                chosen = chosen.or(Some(self.operator()));
            }
        }
        self.depth -= 1;
        match negated {
            true if members.may_have_strings => Err(Error::NegatedStrings),
            true => Ok(members.characters.inverted().into()),
            false => Ok(members),
        }
    }

    fn set_operand(&mut self) -> Parsed<Operand> {
        if self.eat(b"[") {
            return self.set_class().map(Operand::Set);
        }
        if self.eat(b"\\q{") {
            return self.string_disjunction().map(Operand::Set);
        }
        if self.eat(b"\\") {
            if let Some(members) = self.set_escape(Error::InvalidClassPropertyName)? {
                return Ok(Operand::Set(members));
            }
            self.position -= 1;
        }
        self.set_character().map(Operand::Character)
    }

    fn set_character(&mut self) -> Parsed<u32> {
        let byte = self.peek().ok_or(Error::UnterminatedClass)?;
        if self.eat(b"\\") {
            if !self.peek().is_some_and(|next| b"&-!#%,:;<=>@`~".contains(&next)) {
                return self.character_escape(true);
            }
        } else if b"()[]{}/-|".contains(&byte) {
            return Err(Error::InvalidClassCharacter);
        } else if b"&!#$%*+,.:;<=>?@^`~".contains(&byte) && self.peek_at(1) == Some(byte) {
            return Err(Error::InvalidSetOperation);
        }
        self.next_character(true).ok_or(Error::UnterminatedClass)
    }

    /// Reads what follows `\q{`.
    #[inline(never)]
    fn string_disjunction(&mut self) -> Parsed<Members> {
        let mut members = Members::default();
        loop {
            self.poll()?;
            let mut string = Vec::new();
            while !matches!(self.peek(), Some(b'|' | b'}')) {
                string.push(self.set_character()?);
            }
            if let [character] = string[..] {
                self.add_range(&mut members.characters, character, character);
            } else {
                members.strings.insert(self.fold(string));
                members.may_have_strings = true;
            }
            if !self.eat(b"|") {
                self.position += 1;
                return Ok(members);
            }
        }
    }
}
