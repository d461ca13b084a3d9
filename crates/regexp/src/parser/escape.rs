//! What follows a backslash.

use super::class::Members;
use super::{Goal, Parsed, Parser};
use crate::charset::{CharSet, MAX_CODE_POINT};
use crate::property::Property;
use crate::tree::Node;
use crate::{Error, Flags, utf16};

/// What a property counts for in a pattern's size. Looking one up is slow, so this bounds the time that parsing takes.
const PROPERTY_SIZE: usize = 256;

impl Parser<'_> {
    /// An escape outside any class.
    pub(super) fn atom_escape(&mut self) -> Parsed<Node> {
        let ignore_case = self.flags.contains(Flags::IGNORE_CASE);
        match self.peek() {
            Some(letter @ (b'b' | b'B')) => {
                self.position += 1;
                return Ok(Node::WordBoundary { word: self.word(), negated: letter == b'B' });
            }
            Some(b'1'..=b'9') => {
                let captures = self.census().captures;
                let group = self.attempt(|parser| parser.number(10, usize::MAX).filter(|&group| group <= captures));
                if let Some(group) = group {
                    self.has_references = true;
                    return Ok(Node::Reference { group: group as u32, ignore_case });
                }
                if self.unicode {
                    return Err(Error::InvalidEscape);
                }
            }
            Some(b'k') if self.unicode || self.census().has_names => {
                if !self.eat(b"k<") {
                    return Err(Error::InvalidNamedReference);
                }
                let name = self.group_name()?;
                self.has_references = true;
                self.referenced_names.push(name.clone());
                return Ok(Node::NamedReference { name, ignore_case });
            }
            _ => {}
        }
        match self.set_escape(Error::InvalidPropertyName)? {
            Some(members) => Ok(self.members_to_node(members)),
            None => self.character_escape(false).map(|character| self.literal(character)),
        }
    }

    fn word(&self) -> CharSet {
        CharSet::word(self.unicode && self.flags.contains(Flags::IGNORE_CASE))
    }

    /// Reads `d`, `s`, `w`, `p{…}` or one of their opposites, if that is next. Other cases are included.
    pub(super) fn set_escape(&mut self, bad_property: Error) -> Parsed<Option<Members>> {
        let Some(letter) = self.peek() else { return Err(Error::EscapeAtEnd) };
        let negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            b'd' => CharSet::digits(),
            b's' => CharSet::white_space(),
            b'w' => self.word(),
            b'p' if self.unicode => {
                self.position += 1;
                return self.property(negated, bad_property).map(Some);
            }
            _ => return Ok(None),
        };
        self.position += 1;
        Ok(Some(if negated { set.inverted() } else { set }.into()))
    }

    fn property(&mut self, negated: bool, invalid: Error) -> Parsed<Members> {
        if !self.eat(b"{") {
            return Err(invalid);
        }
        let mut text = String::new();
        while !self.eat(b"}") {
            text.push(self.peek().ok_or(invalid)?.into());
            self.position += 1;
        }
        self.grow(PROPERTY_SIZE)?;
        let sets_mode = self.flags.contains(Flags::UNICODE_SETS);
        let property =
            Property::named(&text).filter(|found| !found.has_strings() || sets_mode && !negated).ok_or(invalid)?;
        let mut members = Members { may_have_strings: property.has_strings(), ..Members::default() };
        if self.goal == Goal::Validate {
            return Ok(members);
        }
        let mut set = property.characters();
        members.strings = property.strings();
        self.grow(members.strings.iter().map(Vec::len).sum())?;
        // With `u` the complement is taken before other cases are added; with `v`, after.
        if negated && !sets_mode {
            set = set.inverted();
        }
        if let Some(cases) = self.cases() {
            cases.close(&mut set);
            members.strings = members.strings.into_iter().map(|string| self.fold(string)).collect();
        }
        members.characters = if negated && sets_mode { set.inverted() } else { set };
        Ok(members)
    }

    /// An escape that stands for one character.
    pub(super) fn character_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let letter = self.peek().ok_or(Error::EscapeAtEnd)?;
        let character = self.next_character(self.unicode).ok_or(Error::EscapeAtEnd)?;
        let unicode = self.unicode;
        let itself_or = |error: Error| if unicode { Err(error) } else { Ok(character) };
        match letter {
            b'b' if in_class => Ok(0x08),
            b't' => Ok(0x09),
            b'n' => Ok(0x0a),
            b'v' => Ok(0x0b),
            b'f' => Ok(0x0c),
            b'r' => Ok(0x0d),
            b'c' => {
                let lenient = in_class && !unicode;
                let control = |byte: &u8| byte.is_ascii_alphabetic() || lenient && matches!(byte, b'0'..=b'9' | b'_');
                if let Some(byte) = self.peek().filter(control) {
                    self.position += 1;
                    return Ok(u32::from(byte % 32));
                }
                // The backslash stands for itself, and the `c` is read again.
                self.position -= 1;
                itself_or(Error::InvalidUnicodeEscape).map(|_| b'\\'.into())
            }
            b'0' if !matches!(self.peek(), Some(b'0'..=b'9')) => Ok(0),
            b'0'..=b'7' if unicode => Err(Error::InvalidDecimalEscape),
            b'0'..=b'7' => {
                self.position -= 1;
                Ok(self.number(8, if letter <= b'3' { 3 } else { 2 }).unwrap_or(0) as u32)
            }
            b'x' => self.hex_digits(2).map_or(itself_or(Error::InvalidEscape), Ok),
            b'u' => self.unicode_escape(unicode).map_or(itself_or(Error::InvalidUnicodeEscape), Ok),
            b'k' if self.census().has_names => Err(Error::InvalidEscape),
            b'-' if in_class => Ok(character),
            _ if b"^$\\.*+?()[]{}|/".contains(&letter) => Ok(character),
            _ => itself_or(Error::InvalidEscape),
        }
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        let end = self.position + count;
        self.attempt(|parser| parser.number(16, count).filter(|_| parser.position == end)).map(|value| value as u32)
    }

    /// Reads what follows `\u`. With `unicode`, that may be in braces, or be the first of two that make a pair.
    pub(super) fn unicode_escape(&mut self, unicode: bool) -> Option<u32> {
        if unicode && self.eat(b"{") {
            let value = self.number(16, usize::MAX).filter(|&value| value <= MAX_CODE_POINT.into())?;
            return self.eat(b"}").then_some(value as u32);
        }
        let unit = self.hex_digits(4)?;
        let trail = self.attempt(|parser| {
            (unicode && utf16::is_lead(unit) && parser.eat(b"\\u")).then_some(())?;
            parser.hex_digits(4).filter(|&trail| utf16::is_trail(trail))
        });
        Some(trail.map_or(unit, |trail| utf16::combine(unit, trail)))
    }
}
