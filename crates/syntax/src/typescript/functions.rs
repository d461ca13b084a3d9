//! Functions, arrow functions, their parameters and patterns.

use super::expressions::Place;
use super::{Eraser, Step};
use crate::token::TokenKind::*;

impl Eraser<'_> {
    /// From `function` on. Says whether it has a body, which an overload lacks.
    pub(super) fn function(&mut self) -> Step<bool> {
        self.expect(Function)?;
        self.eat(Star);
        self.eat(Identifier);
        self.signature_and_body()
    }

    pub(super) fn signature_and_body(&mut self) -> Step<bool> {
        self.signature()?;
        let has_body = self.kind() == LeftBrace;
        if has_body {
            self.block()?;
        }
        Ok(has_body)
    }

    pub(super) fn signature(&mut self) -> Step {
        self.erase_type_parameters()?;
        self.parameters()?;
        self.erase_return_type()
    }

    pub(super) fn parameters(&mut self) -> Step {
        self.expect(LeftParen)?;
        if self.kind() == This {
            self.erase(|this| {
                this.advance();
                this.erase_annotation()?;
                if this.kind() == RightParen { Ok(()) } else { this.expect(Comma) }
            })?;
        }
        self.list(RightParen, Self::parameter)
    }

    fn parameter(&mut self) -> Step {
        let start = self.start();
        while matches!(self.word(), b"public" | b"private" | b"protected" | b"readonly" | b"override") {
            let next = self.lexer.peek();
            // `(readonly as T)` is an expression.
            if !matches!(next.kind, Identifier | LeftBrace) || matches!(self.word_of(next), b"as" | b"satisfies") {
                break;
            }
            self.advance();
            self.refuse_unless_ambient(start, "TypeScript parameter property is not supported in strip-only mode")?;
        }
        self.eat(Ellipsis);
        self.binding()?;
        if self.kind() == Question {
            self.erase_token();
        }
        self.erase_annotation()?;
        self.initializer(Place::ANYWHERE)
    }

    /// `= value`, if it is there.
    pub(super) fn initializer(&mut self, place: Place) -> Step {
        if self.eat(Assign) { self.assignment(place) } else { Ok(()) }
    }

    /// A name or a pattern.
    pub(super) fn binding(&mut self) -> Step {
        self.check_stack()?;
        let element = |this: &mut Self| {
            this.binding()?;
            this.initializer(Place::ANYWHERE)
        };
        if self.eat(LeftBracket) {
            self.list(RightBracket, |this| {
                this.eat(Ellipsis);
                if this.kind() == Comma { Ok(()) } else { element(this) }
            })
        } else if self.eat(LeftBrace) {
            self.list(RightBrace, |this| {
                this.eat(Ellipsis);
                this.property_key()?;
                if this.eat(Colon) { element(this) } else { this.initializer(Place::ANYWHERE) }
            })
        } else {
            self.expect(Identifier)
        }
    }

    /// Reads an arrow function, if one starts here.
    pub(super) fn arrow_function(&mut self, place: Place) -> Step<bool> {
        let start = self.start();
        let may_start = match self.kind() {
            LeftParen | Less => true,
            Identifier => self.word() == b"async" && matches!(self.next_on_line(), Some(LeftParen | Less | Identifier)),
            _ => false,
        };
        if !may_start || self.dead_ends.contains(&start) {
            return Ok(false);
        }
        let has_read_body = self.attempt(|this| {
            let has_return_type = this.arrow_head()?;
            // In `a ? (b) : c => d` the colon is the conditional's, since no other one follows.
            let is_doubtful = has_return_type && place.is_before_colon;
            if is_doubtful {
                this.arrow_body(place)?;
            }
            if is_doubtful && this.kind() != Colon { this.unexpected() } else { Ok(is_doubtful) }
        })?;
        match has_read_body {
            None => _ = self.dead_ends.insert(start),
            Some(false) => self.arrow_body(place)?,
            Some(true) => {}
        }
        Ok(has_read_body.is_some())
    }

    /// Up to and with the `=>`. Says whether it has a return type.
    fn arrow_head(&mut self) -> Step<bool> {
        if self.eat_word(b"async") && self.eat(Identifier) {
            return self.expect(Arrow).map(|()| false);
        }
        let start = self.start();
        let previous = self.lexer.previous_end.checked_sub(1).and_then(|at| self.lexer.source.get(at));
        let follows_keyword = previous.is_some_and(|unit| (u16::from(b'a')..=u16::from(b'z')).contains(&unit));
        self.erase_type_parameters()?;
        let open = self.start();
        self.parameters()?;
        // No line may end after `async` or `return`, or before `=>`. So the parentheses move out over the types.
        if follows_keyword && self.has_line_end(start, open) {
            self.write(start, b'(');
            self.write(open, b' ');
        }
        let (close, has_return_type) = (self.lexer.previous_end - 1, self.kind() == Colon);
        self.erase_return_type()?;
        if self.has_line_end(close, self.lexer.previous_end) {
            self.write(close, b' ');
            self.write(self.lexer.previous_end - 1, b')');
        }
        self.expect(Arrow).map(|()| has_return_type)
    }

    pub(super) fn arrow_body(&mut self, place: Place) -> Step {
        if self.kind() == LeftBrace { self.block() } else { self.assignment(place) }
    }
}
