//! Parentheses: captures and their names, lookarounds and modifiers.

use super::{Parsed, Parser};
use crate::tree::{Look, Node};
use crate::{Error, Flags, MAX_CAPTURES};
use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

/// What an escape must know of the groups in the whole pattern, later ones included.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    pub captures: u64,
    pub has_names: bool,
}

fn is_name_character(character: char, first: bool) -> bool {
    match character {
        '$' | '_' | 'a'..='z' | 'A'..='Z' => true,
        '0'..='9' | '\u{200c}' | '\u{200d}' => !first,
        _ if first => CodePointSetData::new::<IdStart>().contains(character),
        _ => CodePointSetData::new::<IdContinue>().contains(character),
    }
}

enum Kind {
    Plain,
    Capture,
    Look { behind: bool, negated: bool },
}

impl Parser<'_> {
    /// Reads what follows a `(`.
    pub(super) fn group(&mut self) -> Parsed<Node> {
        let (outer_flags, first_group) = (self.flags, self.group_count);
        self.descend()?;
        let kind = self.group_opening()?;
        let body = self.disjunction()?;
        if !self.eat(b")") {
            return Err(Error::UnterminatedGroup);
        }
        self.depth -= 1;
        self.flags = outer_flags;
        Ok(match kind {
            Kind::Plain => body,
            Kind::Capture => Node::Capture(first_group, Box::new(body)),
            Kind::Look { behind, negated } => {
                Node::Look(Box::new(Look { body, behind, negated, groups: first_group..self.group_count }))
            }
        })
    }

    #[inline(never)]
    fn group_opening(&mut self) -> Parsed<Kind> {
        if self.eat(b"?") {
            let behind = self.eat(b"<");
            let negated = self.eat(b"!");
            if negated || self.eat(b"=") {
                return Ok(Kind::Look { behind, negated });
            }
            if !behind {
                return self.modifiers().map(|()| Kind::Plain);
            }
            self.declare_name()?;
        }
        if self.group_count > MAX_CAPTURES {
            return Err(Error::TooManyCaptures);
        }
        self.group_count += 1;
        Ok(Kind::Capture)
    }

    /// Reads and applies the `ims-ims:` after a `(?`.
    fn modifiers(&mut self) -> Parsed<()> {
        let (mut seen, mut removing) = (Flags::NONE, false);
        loop {
            let letter = self.peek();
            self.position += 1;
            let flag = match letter {
                Some(b'i') => Flags::IGNORE_CASE,
                Some(b'm') => Flags::MULTILINE,
                Some(b's') => Flags::DOT_ALL,
                Some(b'-') if removing => return Err(Error::MultipleFlagDashes),
                Some(b'-') => {
                    removing = true;
                    continue;
                }
                Some(b':') if removing && seen == Flags::NONE => return Err(Error::InvalidFlagGroup),
                Some(b':') => return Ok(()),
                _ => return Err(Error::InvalidGroup),
            };
            if seen.contains(flag) {
                return Err(Error::RepeatedFlag);
            }
            seen = seen | flag;
            self.flags = if removing { self.flags.without(flag) } else { self.flags | flag };
        }
    }

    fn declare_name(&mut self) -> Parsed<()> {
        let name = self.group_name()?;
        let groups = self.names.entry(name).or_default();
        // Groups may share a name only if no match passes through both. The latest one stands for those before it.
        if groups.last().is_some_and(|latest| !self.earlier_alternatives.iter().any(|range| range.contains(latest))) {
            return Err(Error::DuplicateGroupName);
        }
        groups.push(self.group_count);
        Ok(())
    }

    /// Reads a name and its closing `>`.
    pub(super) fn group_name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(b">") {
            let character = if self.eat(b"\\u") {
                Some(self.unicode_escape(true).ok_or(Error::InvalidUnicodeEscape)?)
            } else {
                self.next_character(true)
            };
            let allowed = character.and_then(char::from_u32).filter(|&c| is_name_character(c, name.is_empty()));
            name.push(allowed.ok_or(Error::InvalidGroupName)?);
        }
        Ok(name)
    }

    pub(super) fn census(&mut self) -> Census {
        if let Some(census) = self.census {
            return census;
        }
        let resume = std::mem::take(&mut self.position);
        let (mut census, mut class_depth) = (Census::default(), 0u32);
        while let Some(byte) = self.peek() {
            self.position += 1;
            match byte {
                b'\\' => self.position += 1,
                b'[' if class_depth == 0 || self.flags.contains(Flags::UNICODE_SETS) => class_depth += 1,
                b']' => class_depth = class_depth.saturating_sub(1),
                b'(' if class_depth == 0 => {
                    let named = self.sees(b"?<") && !matches!(self.peek_at(2), Some(b'=' | b'!'));
                    census.has_names |= named;
                    census.captures += u64::from(named || !self.sees(b"?"));
                }
                _ => {}
            }
        }
        self.position = resume;
        *self.census.insert(census)
    }
}
