//! Classes and their members.

use super::expressions::Place;
use super::types::starts_key;
use super::{Eraser, Step};
use crate::token::TokenKind::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Member {
    /// It has no meaning at run time.
    TypeOnly,
    /// A field that only the end of its line ends, so that what follows could be taken for a part of it.
    OpenField,
    Closed,
}

impl Eraser<'_> {
    /// From `class` on.
    pub(super) fn class(&mut self) -> Step {
        self.expect(Class)?;
        if self.word() != b"implements" {
            self.eat(Identifier);
        }
        self.erase_type_parameters()?;
        if self.eat(Extends) {
            self.chain()?;
            if matches!(self.kind(), Less | Shl) {
                self.erase(|this| this.type_arguments_unclosed().and_then(|()| this.close_angle()))?;
            }
        }
        self.erase(|this| if this.eat_word(b"implements") { this.heritage() } else { Ok(()) })?;
        self.expect(LeftBrace)?;
        let mut previous = Member::Closed;
        while !self.eat(RightBrace) {
            let (start, starts_with_modifier) = (self.start(), self.is_at_modifier() && self.word() != b"static");
            let member = self.member()?;
            if member == Member::TypeOnly {
                self.erase_from(start);
            }
            if previous == Member::OpenField && (member == Member::TypeOnly || starts_with_modifier) {
                self.write(start, b';');
            }
            previous = member;
        }
        Ok(())
    }

    /// The types after `implements`, or after the `extends` of an interface.
    pub(super) fn heritage(&mut self) -> Step {
        self.type_reference()?;
        while self.eat(Comma) {
            self.type_reference()?;
        }
        Ok(())
    }

    fn is_at_modifier(&mut self) -> bool {
        let next = match self.word() {
            b"static" => Some(self.lexer.peek().kind),
            b"public" | b"private" | b"protected" | b"readonly" | b"override" | b"declare" | b"abstract" => {
                self.next_on_line()
            }
            _ => None,
        };
        next.is_some_and(|next| starts_key(next) || matches!(next, Star | LeftBrace))
    }

    fn member(&mut self) -> Step<Member> {
        if self.eat(Semicolon) {
            return Ok(Member::Closed);
        }
        let mut is_type_only = false;
        while self.is_at_modifier() {
            is_type_only |= matches!(self.word(), b"declare" | b"abstract");
            if !self.eat_word(b"static") {
                self.erase_token();
            }
        }
        if self.kind() == LeftBrace {
            return self.block().map(|()| Member::Closed);
        }
        if self.word() == b"accessor" && self.next_on_line().is_some_and(starts_key) {
            self.advance();
        }
        self.method_prefix();
        let could_be_prefix = matches!(self.word(), b"get" | b"set" | b"static");
        if self.starts_index_signature()? {
            is_type_only = true;
            self.index_signature()?;
        } else {
            self.property_key()?;
        }
        let after_key = self.start();
        if self.kind() == Question || (self.kind() == Not && !self.is_on_new_line()) {
            self.erase_token();
        }
        if matches!(self.kind(), LeftParen | Less) {
            return if self.signature_and_body()? {
                Ok(Member::Closed)
            } else {
                self.end_statement().map(|()| Member::TypeOnly)
            };
        }
        self.erase_annotation()?;
        if could_be_prefix && after_key < self.start() && !matches!(self.kind(), Assign | Semicolon) {
            self.write(after_key, b';');
        }
        self.initializer(Place::ANYWHERE)?;
        let field = if self.kind() == Semicolon { Member::Closed } else { Member::OpenField };
        self.end_statement()?;
        Ok(if is_type_only { Member::TypeOnly } else { field })
    }
}
