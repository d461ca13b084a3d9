//! `import` and `export`.

use super::expressions::Place;
use super::statements::Meaning;
use super::{Eraser, Step};
use crate::token::TokenKind::*;

impl Eraser<'_> {
    pub(super) fn import(&mut self) -> Step<Meaning> {
        let start = self.start();
        self.advance();
        // In `import type from "a"`, the word is the name of the default export.
        let is_type_only = self.look_ahead(|this| {
            let may_be_keyword = this.eat_word(b"type") && matches!(this.kind(), Identifier | LeftBrace | Star);
            Ok(may_be_keyword && !(this.eat_word(b"from") && this.kind() == String))
        })?;
        if is_type_only {
            self.advance();
        }
        if self.kind() == Identifier && self.lexer.peek().kind == Assign {
            self.expression()?;
            self.end_statement()?;
            if !is_type_only {
                self.refuse_unless_ambient(
                    start,
                    "TypeScript import equals declaration is not supported in strip-only mode",
                )?;
            }
            return Ok(Meaning::TypeOnly);
        }
        while !self.eat(String) {
            if self.kind() == LeftBrace {
                self.specifiers()?;
            } else if !self.eat(Star) && !self.eat(Comma) {
                self.expect(Identifier)?;
            }
        }
        self.attributes()?;
        self.end_statement().map(|()| if is_type_only { Meaning::TypeOnly } else { Meaning::Runs })
    }

    pub(super) fn export(&mut self) -> Step<Meaning> {
        let start = self.start();
        self.advance();
        if self.eat(Assign) {
            self.expression()?;
            self.refuse_unless_ambient(start, "TypeScript export assignment is not supported in strip-only mode")?;
            return self.end_statement().map(|()| Meaning::TypeOnly);
        } else if self.eat(Default) {
            return self.default_export();
        } else if self.kind() == Import {
            return self.import();
        } else if self.eat_word(b"as") {
            // `export as namespace Name` names a global for the type checker.
            self.expect(Identifier)?;
            self.expect(Identifier)?;
            return self.end_statement().map(|()| Meaning::TypeOnly);
        }
        let is_type_only =
            self.word() == b"type" && matches!(self.lexer.peek().kind, LeftBrace | Star) && self.eat(Identifier);
        if self.kind() == LeftBrace {
            self.specifiers()?;
        } else if !self.eat(Star) {
            return self.declaration()?.map_or_else(|| self.unexpected(), Ok);
        } else if self.eat_word(b"as") {
            self.advance();
        }
        if self.eat_word(b"from") {
            self.expect(String)?;
            self.attributes()?;
        }
        self.end_statement().map(|()| if is_type_only { Meaning::TypeOnly } else { Meaning::Runs })
    }

    fn default_export(&mut self) -> Step<Meaning> {
        if let Some(meaning) = self.declaration()? {
            return Ok(meaning);
        }
        self.assignment(Place::ANYWHERE)?;
        self.end_statement().map(|()| Meaning::Runs)
    }

    fn attributes(&mut self) -> Step {
        if self.eat(With) || (!self.is_on_new_line() && self.eat_word(b"assert")) { self.object_type() } else { Ok(()) }
    }

    /// A specifier is one word, or three with `as`. One more at the front can only be `type`, whatever the others are.
    fn specifiers(&mut self) -> Step {
        self.advance();
        while !self.eat(RightBrace) {
            let (start, starts_with_type, mut words) = (self.start(), self.word() == b"type", 0);
            while self.kind().is_word() || self.kind() == String {
                self.advance();
                words += 1;
            }
            if self.kind() != RightBrace {
                self.expect(Comma)?;
            }
            if starts_with_type && words % 2 == 0 {
                self.erase_from(start);
            }
        }
        Ok(())
    }
}
