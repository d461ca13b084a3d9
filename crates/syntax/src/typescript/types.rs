//! Steps over types. Only the functions named `erase_…` blank anything: the others leave that to their callers.

use super::{Eraser, Step};
use crate::token::TokenKind::{self, *};

/// These take no type arguments, so `x as number < 2` is a comparison.
fn is_keyword_type(word: &[u8]) -> bool {
    matches!(word, b"any" | b"unknown" | b"never" | b"undefined" | b"object")
        || matches!(word, b"number" | b"string" | b"boolean" | b"bigint" | b"symbol")
}

impl Eraser<'_> {
    /// `: Type`, if it is there.
    pub(super) fn erase_annotation(&mut self) -> Step {
        self.erase(Self::annotation)
    }

    pub(super) fn erase_return_type(&mut self) -> Step {
        self.erase(|this| if this.eat(Colon) { this.return_type() } else { Ok(()) })
    }

    pub(super) fn erase_type_parameters(&mut self) -> Step {
        self.erase(Self::type_parameters)
    }

    fn annotation(&mut self) -> Step {
        if self.eat(Colon) { self.skip_type() } else { Ok(()) }
    }

    pub(super) fn skip_type(&mut self) -> Step {
        self.type_with(true)
    }

    /// After the `extends` of a conditional type, a further `extends` and `?` belong to the outer type.
    fn type_with(&mut self, allows_conditional: bool) -> Step {
        self.check_stack()?;
        if self.starts_function_type()? {
            return self.function_type();
        }
        self.union_type(allows_conditional)?;
        if allows_conditional && !self.is_on_new_line() && self.eat(Extends) {
            self.type_with(false)?;
            self.expect(Question)?;
            self.skip_type()?;
            self.expect(Colon)?;
            self.skip_type()?;
        }
        Ok(())
    }

    fn starts_function_type(&mut self) -> Step<bool> {
        Ok(match self.kind() {
            Less | New => true,
            Identifier => self.word() == b"abstract" && self.lexer.peek().kind == New,
            LeftParen => self.look_ahead(Self::starts_with_parameter)?,
            _ => false,
        })
    }

    /// Tells `(a) => B` from `(A)`, by reading no further than the first name or pattern.
    fn starts_with_parameter(&mut self) -> Step<bool> {
        self.advance();
        if matches!(self.kind(), RightParen | Ellipsis) {
            return Ok(true);
        }
        if !self.eat(This) {
            self.binding()?;
        }
        Ok(matches!(self.kind(), Colon | Comma | Question | Assign) || (self.eat(RightParen) && self.kind() == Arrow))
    }

    fn function_type(&mut self) -> Step {
        self.eat_word(b"abstract");
        self.eat(New);
        self.type_parameters()?;
        self.parameters()?;
        self.expect(Arrow)?;
        self.return_type()
    }

    /// It may also be a predicate, such as `asserts value is T`.
    fn return_type(&mut self) -> Step {
        if matches!(self.kind(), Identifier | This) {
            let next = self.lexer.peek();
            let is_subject_next = !next.after_newline && matches!(next.kind, Identifier | This);
            if is_subject_next && self.word_of(next) == b"is" {
                self.advance();
                self.advance();
            } else if is_subject_next && self.eat_word(b"asserts") {
                self.advance();
                if self.is_on_new_line() || !self.eat_word(b"is") {
                    return Ok(());
                }
            }
        }
        self.skip_type()
    }

    /// Unions and intersections are stepped over alike.
    fn union_type(&mut self, allows_conditional: bool) -> Step {
        loop {
            while self.eat(BitOr) || self.eat(BitAnd) {}
            if self.starts_function_type()? {
                return self.function_type();
            }
            self.operand_type(allows_conditional)?;
            if !matches!(self.kind(), BitOr | BitAnd) {
                return Ok(());
            }
        }
    }

    fn operand_type(&mut self, allows_conditional: bool) -> Step {
        while matches!(self.word(), b"keyof" | b"unique" | b"readonly") && starts_type(self.lexer.peek().kind) {
            self.advance();
        }
        if self.word() == b"infer" && self.lexer.peek().kind == Identifier {
            self.advance();
            self.advance();
            return self.attempt(|this| this.constraint_of_infer(allows_conditional)).map(drop);
        }
        self.primary_type()?;
        while !self.is_on_new_line() && self.eat(LeftBracket) {
            if self.kind() != RightBracket {
                self.skip_type()?;
            }
            self.expect(RightBracket)?;
        }
        Ok(())
    }

    fn constraint_of_infer(&mut self, allows_conditional: bool) -> Step {
        self.expect(Extends)?;
        self.type_with(false)?;
        if allows_conditional && self.kind() == Question { self.unexpected() } else { Ok(()) }
    }

    fn primary_type(&mut self) -> Step {
        match self.kind() {
            String | Number | BigInt | True | False | Null | Void | This | Const => self.expect(self.kind()),
            Minus => {
                self.advance();
                if self.eat(BigInt) { Ok(()) } else { self.expect(Number) }
            }
            Backquote => self.template(Self::skip_type),
            LeftParen => {
                self.advance();
                self.skip_type()?;
                self.expect(RightParen)
            }
            LeftBracket => {
                self.advance();
                self.list(RightBracket, Self::tuple_element)
            }
            LeftBrace => self.object_type(),
            TypeOf => {
                self.advance();
                self.type_reference()
            }
            Identifier if is_keyword_type(self.word()) && self.lexer.peek().kind != Dot => self.expect(Identifier),
            Identifier | Import => self.type_reference(),
            _ => self.unexpected(),
        }
    }

    /// Such as `a.B<C>` or `import("a").B`.
    pub(super) fn type_reference(&mut self) -> Step {
        if self.eat(Import) {
            self.expect(LeftParen)?;
            self.list(RightParen, Self::skip_type)?;
        } else {
            self.expect_name()?;
        }
        while self.eat(Dot) {
            if !self.eat(PrivateName) {
                self.expect_name()?;
            }
        }
        if matches!(self.kind(), Less | Shl) && !self.is_on_new_line() {
            self.type_arguments_unclosed()?;
            self.close_angle()?;
        }
        Ok(())
    }

    fn tuple_element(&mut self) -> Step {
        self.eat(Ellipsis);
        if self.kind().is_word() && matches!(self.lexer.peek().kind, Colon | Question) {
            self.advance();
            self.eat(Question);
            if !self.eat(Colon) {
                return Ok(());
            }
            self.eat(Ellipsis);
        }
        self.skip_type()?;
        self.eat(Question);
        Ok(())
    }

    /// Also the body of an interface, and a mapped type.
    pub(super) fn object_type(&mut self) -> Step {
        self.expect(LeftBrace)?;
        while !self.eat(RightBrace) {
            self.type_member()?;
            if !self.eat(Comma) {
                self.end_statement()?;
            }
        }
        Ok(())
    }

    fn type_member(&mut self) -> Step {
        let eat_sign = |this: &mut Self| this.eat(Plus) || this.eat(Minus);
        eat_sign(self);
        while matches!(self.word(), b"readonly" | b"get" | b"set") && self.next_on_line().is_some_and(starts_key) {
            self.advance();
        }
        if self.starts_index_signature()? {
            self.index_signature()?;
        } else if !matches!(self.kind(), LeftParen | Less) {
            self.property_key()?;
        }
        eat_sign(self);
        self.eat(Question);
        if !matches!(self.kind(), LeftParen | Less) {
            return self.annotation();
        }
        self.signature()
    }

    /// `[key: K]`, or the `[K in T]` of a mapped type.
    pub(super) fn starts_index_signature(&mut self) -> Step<bool> {
        self.look_ahead(|this| Ok(this.eat(LeftBracket) && this.eat(Identifier) && matches!(this.kind(), Colon | In)))
    }

    pub(super) fn index_signature(&mut self) -> Step {
        // The bracket, the name, and `:` or `in`.
        for _ in 0..3 {
            self.advance();
        }
        self.skip_type()?;
        if self.eat_word(b"as") {
            self.skip_type()?;
        }
        self.eat(Comma);
        self.expect(RightBracket)
    }

    /// `<T extends U = V>`, if it is there.
    pub(super) fn type_parameters(&mut self) -> Step {
        if !self.eat(Less) {
            return Ok(());
        }
        loop {
            while matches!(self.kind(), Const | In) || (self.word() == b"out" && self.lexer.peek().kind == Identifier) {
                self.advance();
            }
            self.expect(Identifier)?;
            for introducer in [Extends, Assign] {
                if self.eat(introducer) {
                    self.skip_type()?;
                }
            }
            if !self.eat(Comma) || self.is_at_closing_angle() {
                return self.close_angle();
            }
        }
    }

    /// Reads from a `<` up to its `>`, which may be the start of a longer token.
    pub(super) fn type_arguments_unclosed(&mut self) -> Step {
        self.take_one_character();
        loop {
            self.skip_type()?;
            if !self.eat(Comma) || self.is_at_closing_angle() {
                return Ok(());
            }
        }
    }

    fn is_at_closing_angle(&self) -> bool {
        self.lexer.source.get(self.start()) == Some(b'>'.into())
    }

    pub(super) fn close_angle(&mut self) -> Step {
        if !self.is_at_closing_angle() {
            return self.unexpected();
        }
        self.take_one_character();
        Ok(())
    }

    /// The lexer reads `<<` and `>>=` as one token each, but in a type they are several.
    fn take_one_character(&mut self) {
        self.lexer.seek(self.start() + 1);
    }
}

fn starts_type(kind: TokenKind) -> bool {
    (kind.is_word() && !matches!(kind, Extends | In))
        || matches!(kind, String | Number | BigInt | Backquote | LeftParen | LeftBracket | LeftBrace | Minus)
}

pub(super) fn starts_key(kind: TokenKind) -> bool {
    kind.is_word() || matches!(kind, String | Number | BigInt | PrivateName | LeftBracket)
}
