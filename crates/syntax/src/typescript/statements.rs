//! JavaScript's statements.

use super::expressions::Place;
use super::{Edit, Eraser, Step};
use crate::token::TokenKind::{self, *};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Runs,
    /// The whole statement is to be erased.
    TypeOnly,
}

impl Eraser<'_> {
    /// Reads `close` too. The result is `TypeOnly` if that of each statement is.
    pub(super) fn statements_until(&mut self, close: TokenKind) -> Step<Meaning> {
        let mut meaning = Meaning::TypeOnly;
        while !self.eat(close) {
            if !self.eat(Semicolon) && self.listed_statement()? == Meaning::Runs {
                meaning = Meaning::Runs;
            }
        }
        Ok(meaning)
    }

    pub(super) fn block(&mut self) -> Step {
        self.expect(LeftBrace)?;
        self.statements_until(RightBrace).map(drop)
    }

    fn listed_statement(&mut self) -> Step<Meaning> {
        let (start, follows_open_statement) = (self.start(), self.follows_open_statement());
        let meaning = self.statement()?;
        if meaning == Meaning::TypeOnly {
            self.erase_from(start);
            let could_continue = matches!(
                self.kind(),
                LeftParen | LeftBracket | Backquote | Plus | Minus | Slash | Less | CompoundAssign
            );
            if follows_open_statement && could_continue {
                self.write(start, b';');
            }
        }
        Ok(meaning)
    }

    /// Whether the last statement that stays may lack its semicolon.
    fn follows_open_statement(&self) -> bool {
        let previous_end = self.lexer.previous_end;
        let is_erased = matches!(self.edits.last(), Some(&Edit::Blank { end, .. }) if end == previous_end);
        previous_end > 0 && (is_erased || self.lexer.source.get(previous_end - 1) != Some(b';'.into()))
    }

    /// The body of an `if`, a loop or a label, which cannot be left with nothing.
    fn substatement(&mut self) -> Step {
        let start = self.start();
        if self.statement()? == Meaning::TypeOnly {
            self.erase_from(start);
            self.write(start, b';');
        }
        Ok(())
    }

    pub(super) fn statement(&mut self) -> Step<Meaning> {
        self.check_stack()?;
        if let Some(meaning) = self.declaration()? {
            return Ok(meaning);
        }
        let kind = self.kind();
        if kind == Import && !matches!(self.lexer.peek().kind, LeftParen | Dot) {
            return self.import();
        } else if kind == Export {
            return self.export();
        } else if kind == LeftBrace {
            self.block()?;
        } else if kind == Identifier && self.lexer.peek().kind == Colon {
            self.advance();
            self.advance();
            self.substatement()?;
        } else if matches!(
            kind,
            If | For | While | With | Do | Switch | Try | Return | Throw | Break | Continue | Debugger | Semicolon
        ) {
            self.advance();
            self.statement_after(kind)?;
        } else {
            self.expression()?;
            self.end_statement()?;
        }
        Ok(Meaning::Runs)
    }

    fn statement_after(&mut self, keyword: TokenKind) -> Step {
        match keyword {
            If => self.if_statement(),
            For => self.for_head().and_then(|()| self.substatement()),
            While | With => self.condition().and_then(|()| self.substatement()),
            Do => {
                self.substatement()?;
                self.expect(While)?;
                self.condition()?;
                self.eat(Semicolon);
                Ok(())
            }
            Switch => self.switch_statement(),
            Try => self.try_statement(),
            Semicolon => Ok(()),
            _ => {
                if !self.can_end_statement() {
                    self.expression()?;
                }
                self.end_statement()
            }
        }
    }

    fn condition(&mut self) -> Step {
        self.expect(LeftParen)?;
        self.expression()?;
        self.expect(RightParen)
    }

    /// A chain of `else if` is a loop, so that it may be of any length.
    fn if_statement(&mut self) -> Step {
        loop {
            self.condition()?;
            self.substatement()?;
            if !self.eat(Else) {
                return Ok(());
            } else if !self.eat(If) {
                return self.substatement();
            }
        }
    }

    fn for_head(&mut self) -> Step {
        self.eat_word(b"await");
        self.expect(LeftParen)?;
        if self.starts_variables()? {
            self.variables(Place::BEFORE_IN)?;
        } else if self.kind() != Semicolon {
            self.expression_in(Place::BEFORE_IN)?;
        }
        while self.eat(Semicolon) || self.eat(In) || self.eat_word(b"of") {
            if !matches!(self.kind(), Semicolon | RightParen) {
                self.expression()?;
            }
        }
        self.expect(RightParen)
    }

    fn switch_statement(&mut self) -> Step {
        self.condition()?;
        self.expect(LeftBrace)?;
        while !self.eat(RightBrace) {
            if self.eat(Case) {
                self.expression_in(Place::BEFORE_COLON)?;
                self.expect(Colon)?;
            } else if self.eat(Default) {
                self.expect(Colon)?;
            } else {
                self.listed_statement()?;
            }
        }
        Ok(())
    }

    fn try_statement(&mut self) -> Step {
        self.block()?;
        if self.eat(Catch) {
            if self.kind() == LeftParen {
                self.parameters()?;
            }
            self.block()?;
        }
        if self.eat(Finally) { self.block() } else { Ok(()) }
    }

    pub(super) fn starts_variables(&mut self) -> Step<bool> {
        let is_using = |this: &mut Self| {
            let next = this.lexer.peek();
            let is_name = next.kind == Identifier && !matches!(this.word_of(next), b"of" | b"as" | b"satisfies");
            this.word() == b"using" && is_name && !next.after_newline
        };
        Ok(match self.word() {
            b"let" => matches!(self.lexer.peek().kind, Identifier | LeftBracket | LeftBrace),
            b"using" => is_using(self),
            b"await" => self.look_ahead(|this| Ok(this.eat(Identifier) && is_using(this)))?,
            _ => matches!(self.kind(), Var | Const),
        })
    }

    pub(super) fn variables(&mut self, place: Place) -> Step {
        self.eat_word(b"await");
        self.advance();
        loop {
            self.binding()?;
            if self.kind() == Not && !self.is_on_new_line() {
                self.erase_token();
            }
            self.erase_annotation()?;
            self.initializer(place)?;
            if !self.eat(Comma) {
                return Ok(());
            }
        }
    }
}
