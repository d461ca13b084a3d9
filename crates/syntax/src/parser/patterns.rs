//! Names, binding patterns and assignment targets.

use super::{Parsed, Parser};
use crate::token::TokenKind;
use crate::*;

const INVALID_ELEMENT: &str = "Invalid destructuring assignment target";
const REST_NOT_LAST: &str = "Rest element must be last element";

impl Parser<'_> {
    /// The rules for any identifier: a reference, a binding or a label.
    #[inline]
    pub(super) fn check_name(&mut self, name: Name, start: u32) -> Parsed<()> {
        if !name.is_special() {
            return Ok(());
        }
        let message = match name {
            Name::AWAIT if self.context.reserves_await || self.allows(Surroundings::MODULE) => {
                "Unexpected reserved word"
            }
            _ if self.is_strict() && name.is_reserved_in_strict_code() => "Unexpected strict mode reserved word",
            Name::YIELD if self.context.is_generator => "Unexpected identifier 'yield'",
            _ => return Ok(()),
        };
        Err(self.fail_naming(name, start, message))
    }

    pub(super) fn check_reference_name(&mut self, name: Name, start: u32) -> Parsed<()> {
        if name == Name::ARGUMENTS {
            self.context.arguments_escapes += 1;
            if self.allows(Surroundings::INITIALIZER) {
                let message = "'arguments' is not allowed in class field initializer or static initialization block";
                return Err(self.fail_naming(name, start, message));
            }
        }
        self.check_name(name, start)
    }

    #[inline]
    pub(super) fn check_binding_name(&mut self, name: Name, start: u32) -> Parsed<()> {
        if name.is_special() && self.is_strict() {
            self.check_strict_binding_name(name, start)?;
        }
        self.check_name(name, start)
    }

    pub(super) fn check_strict_binding_name(&mut self, name: Name, start: u32) -> Parsed<()> {
        if name.is_eval_or_arguments() {
            return Err(self.fail_naming(name, start, "Unexpected eval or arguments in strict mode"));
        }
        if name.is_reserved_in_strict_code() {
            return Err(self.fail_naming(name, start, "Unexpected strict mode reserved word"));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn declare_name(&mut self, name: Name, kind: BindingKind, start: u32) -> Parsed<()> {
        if name == Name::LET && (kind == BindingKind::Let || kind.is_constant()) && !self.is_strict() {
            return Err(self.fail_naming(name, start, "let is disallowed as a lexically bound name"));
        }
        self.check_binding_name(name, start)?;
        self.declare(name, kind, start)
    }

    #[inline]
    pub(super) fn binding_identifier(&mut self, kind: BindingKind) -> Parsed {
        if self.kind() != TokenKind::Identifier {
            return Err(self.unexpected());
        }
        let name = self.token().name;
        self.declare_name(name, kind, self.start())?;
        Ok(self.leaf(Kind::Identifier(name)))
    }

    #[inline]
    pub(super) fn binding_target(&mut self, kind: BindingKind) -> Parsed {
        match self.kind() {
            TokenKind::LeftBracket => self.allowing_in(|parser| parser.array_binding(kind)),
            TokenKind::LeftBrace => self.allowing_in(|parser| parser.object_binding(kind)),
            _ => {
                if kind == BindingKind::Var {
                    let name = self.token().name;
                    let node = self.binding_identifier(kind)?;
                    self.note_var_initializer(name, true);
                    return Ok(node);
                }
                self.binding_identifier(kind)
            }
        }
    }

    #[inline]
    pub(super) fn binding_element(&mut self, kind: BindingKind) -> Parsed {
        let start = self.start();
        let target = self.binding_target(kind)?;
        self.with_default(target, start)
    }

    #[inline]
    fn with_default(&mut self, target: NodeId, start: u32) -> Parsed {
        let at = self.start();
        if !self.eat(TokenKind::Assign) {
            return Ok(target);
        }
        self.context.has_parameter_expressions |= self.context.in_parameters;
        let value = self.assignment()?;
        Ok(self.node(Kind::Assign { target, value, at }, start))
    }

    pub(super) fn binding_rest(&mut self, kind: BindingKind) -> Parsed {
        let start = self.start();
        self.advance();
        let target = self.binding_target(kind)?;
        Ok(self.node(Kind::Spread(target), start))
    }

    /// The comma after an element of a binding pattern, unless the pattern ends.
    fn binding_separator(&mut self, element: NodeId, closer: TokenKind) -> Parsed<()> {
        self.items.push(element);
        match self.get(element).kind {
            _ if self.kind() == closer => Ok(()),
            Kind::Spread(_) => Err(self.fail_at(element, REST_NOT_LAST)),
            _ => self.expect(TokenKind::Comma),
        }
    }

    fn array_binding(&mut self, kind: BindingKind) -> Parsed {
        self.check_stack()?;
        let (start, before) = (self.start(), self.items.len());
        self.advance();
        while !self.eat(TokenKind::RightBracket) {
            let element = match self.kind() {
                TokenKind::Comma => NodeId::NONE,
                TokenKind::Ellipsis => self.binding_rest(kind)?,
                _ => self.binding_element(kind)?,
            };
            self.binding_separator(element, TokenKind::RightBracket)?;
        }
        let list = self.list(before);
        Ok(self.node(Kind::Array(list), start))
    }

    fn object_binding(&mut self, kind: BindingKind) -> Parsed {
        self.check_stack()?;
        let (start, before) = (self.start(), self.items.len());
        self.advance();
        while !self.eat(TokenKind::RightBrace) {
            let property = if self.kind() != TokenKind::Ellipsis {
                self.binding_property(kind)?
            } else if self.lexer.peek().kind == TokenKind::Identifier {
                self.binding_rest(kind)?
            } else {
                return Err(self.fail("`...` must be followed by an identifier in declaration contexts"));
            };
            self.binding_separator(property, TokenKind::RightBrace)?;
        }
        let list = self.list(before);
        Ok(self.node(Kind::Object(list), start))
    }

    fn binding_property(&mut self, kind: BindingKind) -> Parsed {
        let first = *self.token();
        let key = self.property_key()?;
        let value = if first.kind == TokenKind::Identifier && self.kind() != TokenKind::Colon {
            self.declare_name(first.name, kind, first.start)?;
            if kind == BindingKind::Var {
                self.note_var_initializer(first.name, true);
            }
            let target = self.node(Kind::Identifier(first.name), first.start);
            self.with_default(target, first.start)?
        } else {
            self.expect(TokenKind::Colon)?;
            self.binding_element(kind)?
        };
        let computed = first.kind == TokenKind::LeftBracket;
        Ok(self.node(Kind::Property { kind: PropertyKind::Value, computed, is_static: false, key, value }, first.start))
    }

    /// Checks a variable or a member that is assigned to. Sloppy code may assign to a call, which fails when it runs.
    pub(super) fn simple_target(&mut self, target: NodeId, allows_call: bool, message: &str) -> Parsed<()> {
        match self.get(target).kind {
            Kind::Identifier(name) if name.is_eval_or_arguments() && self.is_strict() => {
                return Err(self.fail_at(target, "Unexpected eval or arguments in strict mode"));
            }
            Kind::Identifier(name) => self.note_assignment(name),
            Kind::Member { .. } | Kind::Index { .. } => self.note_member_is_not_only_read(target),
            Kind::PrivateMember { .. } => {}
            Kind::Call { arguments, .. } if allows_call && !self.is_strict() && !self.is_template_call(arguments) => {}
            _ => return Err(self.fail_at(target, message)),
        }
        Ok(())
    }

    fn is_template_call(&self, arguments: List) -> bool {
        arguments
            .items(&self.lists)
            .first()
            .is_some_and(|&first| matches!(self.get(first).kind, Kind::TemplateObject(_)))
    }

    fn is_literal(&self, node: NodeId) -> bool {
        matches!(self.get(node), Node { kind: Kind::Array(_) | Kind::Object(_), parenthesized: false, .. })
    }

    /// Checks an expression that turns out to be the left side of `=`, `in` or `of`.
    #[inline]
    pub(super) fn assignment_target(&mut self, target: NodeId, message: &str) -> Parsed<()> {
        if !self.is_literal(target) {
            return self.simple_target(target, true, message);
        }
        self.assignment_pattern(target)?;
        let start = self.get(target).start;
        self.literal_error.take_if(|(position, _)| *position >= start);
        Ok(())
    }

    fn assignment_pattern(&mut self, pattern: NodeId) -> Parsed<()> {
        self.check_stack()?;
        let (Kind::Array(list) | Kind::Object(list), true) = (self.get(pattern).kind, self.is_literal(pattern)) else {
            return self.simple_target(pattern, false, INVALID_ELEMENT);
        };
        for index in 0..list.items(&self.lists).len() {
            let mut element = list.items(&self.lists)[index];
            if let Kind::Property { value, .. } = self.get(element).kind {
                element = value;
            }
            let Node { kind, parenthesized, .. } = *self.get(element);
            match kind {
                _ if !element.is_some() => {}
                Kind::Spread(_) if parenthesized => return Err(self.fail_at(element, REST_NOT_LAST)),
                Kind::Spread(target) if matches!(self.get(pattern).kind, Kind::Object(_)) => {
                    self.simple_target(
                        target,
                        false,
                        "`...` must be followed by an assignable reference in assignment contexts",
                    )?;
                }
                Kind::Spread(target) => self.assignment_pattern(target)?,
                // Its target was checked when its `=` was read.
                Kind::Assign { target, .. }
                    if !parenthesized && !matches!(self.get(target).kind, Kind::Call { .. }) => {}
                _ => self.assignment_pattern(element)?,
            }
        }
        Ok(())
    }
}
