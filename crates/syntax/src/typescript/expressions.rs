//! Expressions. A chain of operators is read flat, since no tree is wanted.

use super::types::starts_key;
use super::{Eraser, Step};
use crate::token::TokenKind::{self, *};

/// What the code around an expression keeps it from taking.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The head of a `for`, where `in` is no operator.
    pub is_before_in: bool,
    /// The middle of a conditional, or a `case`.
    pub is_before_colon: bool,
}

impl Place {
    pub const ANYWHERE: Place = Place { is_before_in: false, is_before_colon: false };
    pub const BEFORE_IN: Place = Place { is_before_in: true, is_before_colon: false };
    pub const BEFORE_COLON: Place = Place { is_before_in: false, is_before_colon: true };
}

const ANGLE_ASSERTION: &str = "The angle-bracket syntax for type assertions, `<T>expr`, is not supported in type strip \
    mode. Instead, use the 'as' syntax: `expr as T`.";

fn starts_expression(kind: TokenKind) -> bool {
    let is_literal = matches!(kind, Number | BigInt | String | Backquote | True | False | Null | Slash);
    let is_prefix = matches!(kind, Plus | Minus | Not | Tilde | Increment | Decrement | Delete | TypeOf | Void | Less);
    let is_word = matches!(kind, Identifier | PrivateName | This | Super | New | Function | Class | Import);
    is_literal || is_prefix || is_word || matches!(kind, LeftParen | LeftBracket | LeftBrace)
}

impl Eraser<'_> {
    pub(super) fn expression(&mut self) -> Step {
        self.expression_in(Place::ANYWHERE)
    }

    pub(super) fn expression_in(&mut self, place: Place) -> Step {
        self.assignment(place)?;
        while self.eat(Comma) {
            self.assignment(place)?;
        }
        Ok(())
    }

    pub(super) fn assignment(&mut self, place: Place) -> Step {
        self.check_stack()?;
        loop {
            if self.word() == b"yield"
                && self.next_on_line().is_some_and(|next| next == Star || starts_expression(next))
            {
                self.advance();
                self.eat(Star);
            }
            if self.arrow_function(place)? {
                return Ok(());
            }
            self.operators(place)?;
            if self.eat(Arrow) {
                return self.arrow_body(place);
            } else if self.eat(Question) {
                self.assignment(Place::BEFORE_COLON)?;
                self.expect(Colon)?;
            } else if !self.eat(Assign) && !self.eat(CompoundAssign) {
                return Ok(());
            }
        }
    }

    fn operators(&mut self, place: Place) -> Step {
        // The weakest operator in what an `as` here would apply to. `as` itself binds as `<` does.
        let mut weakest = u8::MAX;
        self.unary()?;
        loop {
            if matches!(self.word(), b"as" | b"satisfies") && !self.is_on_new_line() {
                self.assertion(weakest)?;
                continue;
            }
            let precedence = self.kind().precedence();
            if precedence == 0 || (self.kind() == In && place.is_before_in) {
                return Ok(());
            }
            weakest = if precedence < Less.precedence() { u8::MAX } else { weakest.min(precedence) };
            self.advance();
            self.unary()?;
        }
    }

    fn assertion(&mut self, weakest: u8) -> Step {
        let start = self.start();
        self.advance();
        self.skip_type()?;
        self.erase_from(start);
        if matches!(self.kind(), LeftParen | LeftBracket | Backquote) {
            self.write(start, b';');
        }
        // `a + b as T * c` multiplies the sum.
        if self.kind().precedence() > weakest || (self.kind() == StarStar && weakest == StarStar.precedence()) {
            return self
                .invalid("Without its `as` or `satisfies` this operator would bind differently. Add parentheses");
        }
        Ok(())
    }

    fn unary(&mut self) -> Step {
        loop {
            let is_await = self.word() == b"await" && starts_expression(self.lexer.peek().kind);
            if !is_await
                && !matches!(self.kind(), Plus | Minus | Not | Tilde | Increment | Decrement | Delete | TypeOf | Void)
            {
                break;
            }
            self.advance();
        }
        if self.kind() == Less {
            let start = self.start();
            self.type_arguments_unclosed()?;
            self.close_angle()?;
            self.refuse_unless_ambient(start, ANGLE_ASSERTION)?;
        }
        self.chain()?;
        if matches!(self.kind(), Increment | Decrement) && !self.is_on_new_line() {
            self.advance();
        }
        Ok(())
    }

    /// A primary expression with its members and calls.
    pub(super) fn chain(&mut self) -> Step {
        self.primary()?;
        loop {
            match self.kind() {
                Dot | QuestionDot => {
                    self.advance();
                    if self.kind().is_word() || self.kind() == PrivateName {
                        self.advance();
                    }
                }
                LeftBracket => {
                    self.advance();
                    self.expression()?;
                    self.expect(RightBracket)?;
                }
                LeftParen => {
                    self.advance();
                    self.list(RightParen, Self::element)?;
                }
                Backquote => self.template(Self::expression)?,
                Not if !self.is_on_new_line() => self.erase_token(),
                Less | Shl if self.try_type_arguments()? => {}
                _ => return Ok(()),
            }
        }
    }

    fn try_type_arguments(&mut self) -> Step<bool> {
        let start = self.start();
        let is_read = !self.dead_ends.contains(&start) && self.attempt(Self::erase_type_arguments)?.is_some();
        if !is_read {
            self.dead_ends.insert(start);
        }
        Ok(is_read)
    }

    /// It fails where the `<` and the `>` are rather comparisons, by TypeScript's rule.
    fn erase_type_arguments(&mut self) -> Step {
        self.erase(|this| {
            this.type_arguments_unclosed()?;
            this.expect(Greater)
        })?;
        let may_follow = match self.kind() {
            LeftParen | Backquote => true,
            Plus | Minus | Less | Greater => false,
            next => {
                let is_operator = next.precedence() > 0 || matches!(self.word(), b"as" | b"satisfies");
                self.is_on_new_line() || is_operator || !starts_expression(next)
            }
        };
        if may_follow { Ok(()) } else { self.unexpected() }
    }

    /// An argument, or an item of an array.
    fn element(&mut self) -> Step {
        self.eat(Ellipsis);
        self.assignment(Place::ANYWHERE)
    }

    fn primary(&mut self) -> Step {
        self.check_stack()?;
        if self.word() == b"async" && self.next_on_line() == Some(Function) {
            self.advance();
        }
        match self.kind() {
            Identifier | PrivateName | Number | BigInt | String | True | False | Null | This | Super | Import => {
                self.expect(self.kind())
            }
            New => {
                self.advance();
                if self.kind() == Dot { Ok(()) } else { self.primary() }
            }
            Function => self.function().map(drop),
            Class => self.class(),
            Backquote => self.template(Self::expression),
            LeftParen => {
                self.advance();
                self.expression()?;
                self.expect(RightParen)
            }
            LeftBracket => {
                self.advance();
                self.list(RightBracket, |this| if this.kind() == Comma { Ok(()) } else { this.element() })
            }
            LeftBrace => {
                self.advance();
                self.list(RightBrace, Self::property)
            }
            Slash => self.regular_expression(),
            CompoundAssign if self.lexer.token.operator == Slash => self.regular_expression(),
            _ => self.unexpected(),
        }
    }

    fn regular_expression(&mut self) -> Step {
        let Some((_, end)) = self.lexer.regular_expression() else {
            return self.invalid("Invalid regular expression: missing /");
        };
        self.lexer.seek(end);
        Ok(())
    }

    fn property(&mut self) -> Step {
        if self.kind() == Ellipsis {
            return self.element();
        }
        self.method_prefix();
        self.property_key()?;
        if matches!(self.kind(), LeftParen | Less) {
            self.signature()?;
            self.block()
        } else if self.eat(Colon) {
            self.assignment(Place::ANYWHERE)
        } else {
            self.initializer(Place::ANYWHERE)
        }
    }

    /// `get`, `set`, `async` and `*`, where they are not themselves the key.
    pub(super) fn method_prefix(&mut self) {
        let is_prefix = match self.word() {
            b"get" | b"set" => starts_key(self.lexer.peek().kind),
            b"async" => self.next_on_line().is_some_and(|next| next == Star || starts_key(next)),
            _ => false,
        };
        if is_prefix {
            self.advance();
        }
        self.eat(Star);
    }

    pub(super) fn property_key(&mut self) -> Step {
        if self.eat(LeftBracket) {
            self.assignment(Place::ANYWHERE)?;
            self.expect(RightBracket)
        } else if starts_key(self.kind()) {
            self.expect(self.kind())
        } else {
            self.unexpected()
        }
    }
}
