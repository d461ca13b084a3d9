//! Declarations: JavaScript's, and TypeScript's own.

use super::expressions::Place;
use super::statements::Meaning;
use super::{Eraser, Step};
use crate::token::TokenKind::*;

impl Eraser<'_> {
    /// Reads a declaration, if one starts here.
    pub(super) fn declaration(&mut self) -> Step<Option<Meaning>> {
        self.check_stack()?;
        let start = self.start();
        if self.kind() == Enum || (self.kind() == Const && self.lexer.peek().kind == Enum) {
            self.enumeration()?;
            self.refuse_unless_ambient(start, "TypeScript enum is not supported in strip-only mode")?;
            return Ok(Some(Meaning::TypeOnly));
        }
        if self.starts_variables()? {
            self.variables(Place::ANYWHERE)?;
            return self.end_statement().map(|()| Some(Meaning::Runs));
        }
        let is_contextual = matches!(
            self.word(),
            b"async" | b"abstract" | b"type" | b"interface" | b"namespace" | b"module" | b"global" | b"declare"
        );
        let next = if is_contextual { self.next_on_line() } else { None };
        match (self.word(), next) {
            (b"async", Some(Function)) => self.advance(),
            (b"abstract", Some(Class)) => self.erase_token(),
            (b"type", Some(Identifier)) => return self.type_alias(),
            (b"interface", Some(Identifier)) => return self.interface().map(Some),
            (b"namespace", Some(Identifier)) | (b"module", Some(Identifier | String)) => return self.namespace(),
            (b"global", Some(LeftBrace)) if self.is_ambient => return self.namespace(),
            (b"declare", Some(Identifier | Var | Const | Function | Class | Enum)) => return self.ambient(),
            _ => {}
        }
        match self.kind() {
            Class => self.class().map(|()| Some(Meaning::Runs)),
            Function => self.function_declaration().map(Some),
            _ => Ok(None),
        }
    }

    fn function_declaration(&mut self) -> Step<Meaning> {
        if self.function()? { Ok(Meaning::Runs) } else { self.end_statement().map(|()| Meaning::TypeOnly) }
    }

    /// In `type as T`, the first word is a variable.
    fn is_operand_of_assertion(&mut self) -> Step<bool> {
        self.look_ahead(|this| {
            this.advance();
            Ok((this.eat_word(b"as") || this.eat_word(b"satisfies")) && !matches!(this.kind(), Assign | Less))
        })
    }

    fn type_alias(&mut self) -> Step<Option<Meaning>> {
        if self.is_operand_of_assertion()? {
            return Ok(None);
        }
        self.advance();
        self.advance();
        self.type_parameters()?;
        self.expect(Assign)?;
        self.skip_type()?;
        self.end_statement().map(|()| Some(Meaning::TypeOnly))
    }

    fn interface(&mut self) -> Step<Meaning> {
        self.advance();
        self.advance();
        self.type_parameters()?;
        if self.eat(Extends) {
            self.heritage()?;
        }
        self.object_type().map(|()| Meaning::TypeOnly)
    }

    fn enumeration(&mut self) -> Step {
        self.eat(Const);
        self.advance();
        self.expect(Identifier)?;
        self.expect(LeftBrace)?;
        self.list(RightBrace, |this| this.property_key().and_then(|()| this.initializer(Place::ANYWHERE)))
    }

    fn namespace(&mut self) -> Step<Option<Meaning>> {
        if self.is_operand_of_assertion()? {
            return Ok(None);
        }
        let (start, is_old_spelling) = (self.start(), self.word() == b"module");
        self.advance();
        if self.eat(String) {
            if self.kind() != LeftBrace {
                return self.end_statement().map(|()| Some(Meaning::TypeOnly));
            }
        } else if is_old_spelling {
            return Err(self.refusal(start, "`module` keyword is not supported. Use `namespace` instead."));
        }
        while self.eat(Identifier) && self.eat(Dot) {}
        self.expect(LeftBrace)?;
        if self.statements_until(RightBrace)? == Meaning::Runs {
            self.refuse_unless_ambient(start, "TypeScript namespace declaration is not supported in strip-only mode")?;
        }
        Ok(Some(Meaning::TypeOnly))
    }

    /// From `declare` on.
    fn ambient(&mut self) -> Step<Option<Meaning>> {
        if self.is_operand_of_assertion()? {
            return Ok(None);
        }
        self.advance();
        let outer = std::mem::replace(&mut self.is_ambient, true);
        let declared = self.declaration();
        self.is_ambient = outer;
        if declared?.is_some() { Ok(Some(Meaning::TypeOnly)) } else { self.unexpected() }
    }
}
