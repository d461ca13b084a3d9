//! Primary expressions.

use super::functions::Head;
use super::{Parsed, Parser};
use crate::token::TokenKind;
use crate::*;

/// A property's or a class member's modifiers and key.
#[derive(Clone, Copy)]
pub(super) struct PropertyHead {
    pub start: u32,
    /// `Value` if there are no modifiers, although a method's parameters may still follow.
    pub kind: PropertyKind,
    pub flags: FunctionFlags,
    pub key: NodeId,
    pub computed: bool,
    /// The key is a word that could also be a variable.
    pub is_identifier: bool,
}

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed {
        let kind = match self.kind() {
            TokenKind::Identifier => return self.special_identifier(),
            TokenKind::Number => {
                self.check_legacy_literal()?;
                Kind::Number(self.token().number)
            }
            TokenKind::String => {
                self.check_legacy_literal()?;
                Kind::String(if self.context.skimming { Name::EMPTY } else { self.lexer.string_value() })
            }
            TokenKind::BigInt => Kind::BigInt(self.lexer.intern(self.start(), self.token().end - 1)),
            TokenKind::This => {
                self.context.uses |= Uses::THIS;
                Kind::This
            }
            TokenKind::True => Kind::Bool(true),
            TokenKind::False => Kind::Bool(false),
            TokenKind::Null => Kind::Null,
            TokenKind::LeftParen => return self.parenthesized(),
            TokenKind::LeftBracket => return self.allowing_in(Self::array_literal),
            TokenKind::LeftBrace => return self.allowing_in(Self::object_literal),
            TokenKind::Function => return self.function_expression(),
            TokenKind::Class => return self.class_expression(),
            TokenKind::New => return self.new_expression(),
            TokenKind::Backquote => return self.template(),
            TokenKind::Slash => return self.regular_expression(),
            TokenKind::CompoundAssign if self.token().operator == TokenKind::Slash => return self.regular_expression(),
            TokenKind::Super => return self.super_keyword(),
            TokenKind::Import => return self.import_expression(),
            _ => return Err(self.unexpected()),
        };
        Ok(self.leaf(kind))
    }

    #[inline]
    pub(super) fn check_legacy_literal(&mut self) -> Parsed<()> {
        match self.token().legacy {
            Some(legacy) if self.is_strict() => Err(self.fail(legacy.message())),
            _ => Ok(()),
        }
    }

    fn special_identifier(&mut self) -> Parsed {
        if self.token().is(Name::ASYNC) {
            let next = self.lexer.peek();
            if next.kind == TokenKind::Function && !next.after_newline {
                return self.function_expression();
            }
            if next.kind == TokenKind::Identifier && !next.after_newline && self.is_async_arrow_with_one_parameter() {
                self.advance();
                return Ok(self.leaf(Kind::Empty));
            }
        }
        self.check_reference_name(self.token().name, self.start())?;
        Ok(self.identifier_reference())
    }

    pub(super) fn is_async_arrow_with_one_parameter(&mut self) -> bool {
        let saved = (self.lexer.token, self.lexer.previous_end);
        self.advance();
        let is_arrow = self.lexer.peek().kind == TokenKind::Arrow;
        (self.lexer.token, self.lexer.previous_end) = saved;
        is_arrow
    }

    /// What only an arrow's parameters can be gives an empty node, which is dropped when they are read again.
    fn parenthesized(&mut self) -> Parsed {
        self.advance();
        let (start, before, outer_error) = (self.start(), self.items.len(), self.literal_error.take());
        self.eager_at = start;
        let forbade_in = std::mem::replace(&mut self.context.forbids_in, false);
        let mut only_parameters = None;
        loop {
            if matches!(self.kind(), TokenKind::RightParen | TokenKind::Ellipsis) {
                only_parameters.get_or_insert(*self.token());
            }
            if self.kind() == TokenKind::RightParen {
                break;
            }
            let item = self.element()?;
            self.items.push(item);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        let node = if self.items.len() == before + 1 {
            self.items.pop().unwrap_or(NodeId::NONE)
        } else {
            let list = self.list(before);
            self.node(Kind::Sequence(list), start)
        };
        self.expect(TokenKind::RightParen)?;
        if self.kind() != TokenKind::Arrow {
            if let Some(token) = only_parameters {
                self.lexer.token = token;
                return Err(self.unexpected());
            }
            self.check_literal_error()?;
        }
        (self.literal_error, self.context.forbids_in) = (outer_error, forbade_in);
        self.nodes[node.0 as usize].parenthesized = true;
        Ok(node)
    }

    fn array_literal(&mut self) -> Parsed {
        let (start, before) = (self.start(), self.items.len());
        self.advance();
        while self.kind() != TokenKind::RightBracket {
            let element = if self.kind() == TokenKind::Comma { NodeId::NONE } else { self.element()? };
            self.items.push(element);
            if self.kind() != TokenKind::RightBracket {
                self.note_comma_after(element);
                self.expect(TokenKind::Comma)?;
            }
        }
        self.advance();
        let list = self.list(before);
        Ok(self.node(Kind::Array(list), start))
    }

    /// A pattern's rest element may not be followed by a comma. Such a spread is marked as parentheses would.
    #[inline]
    fn note_comma_after(&mut self, element: NodeId) {
        let node = &mut self.nodes[element.0 as usize];
        node.parenthesized |= matches!(node.kind, Kind::Spread(_));
    }

    fn object_literal(&mut self) -> Parsed {
        let (start, before) = (self.start(), self.items.len());
        self.advance();
        let mut has_prototype = false;
        while self.kind() != TokenKind::RightBrace {
            let property =
                if self.kind() == TokenKind::Ellipsis { self.element()? } else { self.property(&mut has_prototype)? };
            self.items.push(property);
            if self.kind() != TokenKind::RightBrace {
                self.note_comma_after(property);
                self.expect(TokenKind::Comma)?;
            }
        }
        self.advance();
        let list = self.list(before);
        Ok(self.node(Kind::Object(list), start))
    }

    fn property(&mut self, has_prototype: &mut bool) -> Parsed {
        let head = self.property_head(false)?;
        let PropertyHead { start, mut kind, key, computed, .. } = head;
        let value = if kind != PropertyKind::Value || self.kind() == TokenKind::LeftParen {
            let function;
            (kind, function) = self.method(&head)?;
            function
        } else if self.eat(TokenKind::Colon) {
            if !computed && matches!(self.get(key).kind, Kind::String(Name::PROTO)) {
                kind = PropertyKind::Prototype;
                if std::mem::replace(has_prototype, true) {
                    self.literal_error
                        .get_or_insert((start, "Duplicate __proto__ fields are not allowed in object literals"));
                }
            }
            self.assignment_or_pattern()?
        } else {
            self.shorthand_value(&head)?
        };
        Ok(self.node(Kind::Property { kind, computed, is_static: false, key, value }, start))
    }

    fn shorthand_value(&mut self, head: &PropertyHead) -> Parsed {
        let (Kind::String(name), true) = (self.get(head.key).kind, head.is_identifier) else {
            return Err(self.unexpected());
        };
        self.check_reference_name(name, head.start)?;
        self.refer(name, BindingFlags::USED, head.start);
        let target = self.node(Kind::Identifier(name), head.start);
        if self.kind() != TokenKind::Assign {
            return Ok(target);
        }
        let at = self.start();
        self.literal_error.get_or_insert((at, "Invalid shorthand property initializer"));
        self.simple_target(target, false, "Invalid destructuring assignment target")?;
        self.advance();
        let value = self.assignment()?;
        Ok(self.node(Kind::Assign { target, value, at }, head.start))
    }

    pub(super) fn method(&mut self, head: &PropertyHead) -> Parsed<(PropertyKind, NodeId)> {
        let (kind, form) = match head.kind {
            PropertyKind::Getter => (head.kind, FunctionForm::Getter),
            PropertyKind::Setter => (head.kind, FunctionForm::Setter),
            _ => (PropertyKind::Method, FunctionForm::Method),
        };
        let function = self.function(Head::new(form, head.flags, head.start))?;
        Ok((kind, self.node(Kind::Function(function), head.start)))
    }

    /// Whether the current word is a modifier rather than the key itself.
    pub(super) fn is_modifier(&mut self, word: Name) -> bool {
        use TokenKind::*;
        if !self.token().is(word) {
            return false;
        }
        let next = self.lexer.peek();
        let starts_key =
            next.kind.is_word() || matches!(next.kind, String | Number | BigInt | LeftBracket | PrivateName);
        match word {
            Name::ASYNC => (starts_key || next.kind == Star) && !next.after_newline,
            Name::STATIC => starts_key || matches!(next.kind, Star | LeftBrace),
            _ => starts_key,
        }
    }

    pub(super) fn property_head(&mut self, in_class: bool) -> Parsed<PropertyHead> {
        let (start, mut kind, mut flags) = (self.start(), PropertyKind::Value, FunctionFlags::empty());
        if self.is_modifier(Name::GET) {
            kind = PropertyKind::Getter;
            self.advance();
        } else if self.is_modifier(Name::SET) {
            kind = PropertyKind::Setter;
            self.advance();
        } else {
            flags.set(FunctionFlags::ASYNC, self.is_modifier(Name::ASYNC) && self.eat(TokenKind::Identifier));
            flags.set(FunctionFlags::GENERATOR, self.eat(TokenKind::Star));
            if !flags.is_empty() {
                kind = PropertyKind::Method;
            }
        }
        let (computed, is_identifier) = (self.kind() == TokenKind::LeftBracket, self.kind() == TokenKind::Identifier);
        let key = if in_class && self.kind() == TokenKind::PrivateName {
            self.leaf(Kind::PrivateName(self.token().name))
        } else {
            self.property_key()?
        };
        Ok(PropertyHead { start, kind, flags, key, computed, is_identifier })
    }

    #[inline]
    pub(super) fn property_key(&mut self) -> Parsed {
        match self.kind() {
            kind if kind.is_word() => Ok(self.leaf(Kind::String(self.token().name))),
            TokenKind::String => {
                self.check_legacy_literal()?;
                let name = self.lexer.string_value();
                Ok(self.leaf(Kind::String(name)))
            }
            TokenKind::Number | TokenKind::BigInt => self.primary(),
            _ => {
                self.expect(TokenKind::LeftBracket)?;
                self.context.has_parameter_expressions |= self.context.in_parameters;
                let key = self.allowing_in(Self::assignment)?;
                self.expect(TokenKind::RightBracket)?;
                Ok(key)
            }
        }
    }

    fn new_expression(&mut self) -> Parsed {
        self.check_stack()?;
        let start = self.start();
        self.advance();
        if self.eat(TokenKind::Dot) {
            self.expect_word(Name::TARGET)?;
            if !self.allows(Surroundings::NEW_TARGET) {
                return Err(self.fail_from(start, "new.target expression is not allowed here"));
            }
            self.context.uses |= Uses::NEW_TARGET;
            return Ok(self.node(Kind::NewTarget, start));
        }
        let callee_start = self.start();
        let first = self.primary()?;
        match *self.get(first) {
            Node { kind: Kind::Import { .. }, parenthesized: false, .. } => {
                return Err(self.fail_at(first, "Cannot use new with import"));
            }
            Node { kind: Kind::Super, .. } if self.kind() == TokenKind::LeftParen => {
                return Err(self.fail_at(first, "'super' keyword unexpected here"));
            }
            _ => {}
        }
        let callee = self.subscripts(first, callee_start, false)?;
        let arguments = if self.kind() == TokenKind::LeftParen { self.arguments()? } else { List::EMPTY };
        Ok(self.node(Kind::New { callee, arguments }, start))
    }

    fn super_keyword(&mut self) -> Parsed {
        let node = self.leaf(Kind::Super);
        self.context.uses |= match self.kind() {
            TokenKind::LeftParen if self.allows(Surroundings::SUPER_CALL) => {
                Uses::THIS | Uses::NEW_TARGET | Uses::SUPER_CALL
            }
            TokenKind::Dot | TokenKind::LeftBracket if self.allows(Surroundings::SUPER_PROPERTY) => {
                Uses::THIS | Uses::HOME
            }
            _ => return Err(self.fail_at(node, "'super' keyword unexpected here")),
        };
        Ok(node)
    }

    fn import_expression(&mut self) -> Parsed {
        let start = self.start();
        self.advance();
        if self.eat(TokenKind::Dot) {
            self.expect_word(Name::META)?;
            if !self.allows(Surroundings::MODULE) {
                return Err(self.fail_from(start, "Cannot use 'import.meta' outside a module"));
            }
            return Ok(self.node(Kind::ImportMeta, start));
        }
        if self.kind() != TokenKind::LeftParen && !self.allows(Surroundings::MODULE) {
            return Err(self.fail_from(start, "Cannot use import statement outside a module"));
        }
        self.expect(TokenKind::LeftParen)?;
        let (specifier, mut options) = (self.allowing_in(Self::assignment)?, NodeId::NONE);
        if self.eat(TokenKind::Comma) && self.kind() != TokenKind::RightParen {
            options = self.allowing_in(Self::assignment)?;
            self.eat(TokenKind::Comma);
        }
        self.expect(TokenKind::RightParen)?;
        Ok(self.node(Kind::Import { specifier, options }, start))
    }

    fn regular_expression(&mut self) -> Parsed {
        let start = self.start();
        let Some((flags_start, end)) = self.lexer.regular_expression() else {
            return Err(self.fail("Invalid regular expression: missing /"));
        };
        if self.replay.is_none() {
            self.validate_regular_expression(start, flags_start, end)?;
        }
        let (pattern, flags) = match self.context.skimming {
            true => (Name::EMPTY, Name::EMPTY),
            false => (self.lexer.intern(start + 1, flags_start - 1), self.lexer.intern(flags_start, end)),
        };
        self.lexer.seek(end);
        Ok(self.node(Kind::RegExp { pattern, flags }, start))
    }

    fn validate_regular_expression(&mut self, start: u32, flags_start: u32, end: u32) -> Parsed<()> {
        let source = self.lexer.source;
        let Some(flags) = glowplug_regexp::Flags::parse(&source.units(flags_start, end)) else {
            return Err(self.fail_in(flags_start, end, "Invalid regular expression flags"));
        };
        let interrupt = self.options.stack_limit.interrupt;
        let outcome = glowplug_regexp::validate(&source.units(start + 1, flags_start - 1), flags, interrupt);
        self.check_stack()?;
        outcome.map_err(|error| {
            self.fail_in(start, end, &format!("Invalid regular expression: {}: {error}", source.display(start, end)))
        })
    }

    /// Reads a template, calling `add_text` with the range of each part and any problem with its escapes.
    fn template_parts(
        &mut self,
        mut add_text: impl FnMut(&mut Self, u32, u32, Option<&str>) -> Parsed<()>,
    ) -> Parsed<()> {
        loop {
            let Some(part) = self.lexer.template_part() else {
                return Err(self.fail("Unterminated template literal"));
            };
            add_text(self, part.start, part.end, part.problem)?;
            if part.is_last {
                return Ok(());
            }
            let value = self.allowing_in(Self::expression)?;
            self.items.push(value);
            if self.kind() != TokenKind::RightBrace {
                return Err(self.fail_at(value, "Missing } in template expression"));
            }
        }
    }

    fn template(&mut self) -> Parsed {
        let (start, before) = (self.start(), self.items.len());
        self.template_parts(|parser, start, end, problem| {
            if let Some(problem) = problem {
                return Err(parser.fail_in(start, end, problem));
            }
            if start < end && !parser.context.skimming {
                let text = parser.lexer.decode(start, end, true);
                let node = parser.node(Kind::String(text), start);
                parser.items.push(node);
            }
            Ok(())
        })?;
        let list = self.list(before);
        Ok(self.node(Kind::Template(list), start))
    }

    /// The arguments for the tag.
    pub(super) fn tagged_template(&mut self) -> Parsed<List> {
        let (start, before) = (self.start(), self.items.len());
        self.items.push(NodeId::NONE);
        let mut strings = Vec::new();
        self.template_parts(|parser, start, end, problem| {
            if !parser.context.skimming {
                let cooked =
                    problem.map_or_else(|| Kind::String(parser.lexer.decode(start, end, true)), |_| Kind::Undefined);
                let raw = Kind::String(parser.lexer.decode(start, end, false));
                strings.extend([parser.node(cooked, start), parser.node(raw, start)]);
            }
            Ok(())
        })?;
        let strings = self.list_of(&strings);
        self.items[before] = self.node(Kind::TemplateObject(strings), start);
        Ok(self.list(before))
    }
}
