//! Classes. Field initializers and static blocks make up two functions, which are compiled with the class.

use super::functions::Head;
use super::literals::PropertyHead;
use super::{Parsed, Parser};
use crate::token::TokenKind;
use crate::*;

#[derive(Default)]
struct Initializer {
    members: Vec<NodeId>,
    uses: Uses,
    captures: Uses,
    range: Option<(u32, u32)>,
}

impl Initializer {
    fn extend_range(&mut self, start: u32, end: u32) {
        self.range.get_or_insert((start, end)).1 = end;
    }
}

#[derive(Default)]
struct ClassBody {
    is_derived: bool,
    constructor: Option<FunctionId>,
    /// For instances, then for the class itself.
    initializers: [Initializer; 2],
    computed_field_count: u32,
}

const ALWAYS_IN_SCOPE: BindingFlags = BindingFlags::USED.union(BindingFlags::CAPTURED);

impl Parser<'_> {
    pub(super) fn class_expression(&mut self) -> Parsed {
        self.class(true)
    }

    /// Gives the `let` declaration that it amounts to.
    pub(super) fn class_declaration(&mut self, is_default_export: bool) -> Parsed {
        let (start, name_token) = (self.start(), self.lexer.peek());
        let value = self.class(is_default_export)?;
        let name = if name_token.kind == TokenKind::Identifier { name_token.name } else { Name::DEFAULT_EXPORT };
        self.declaration_of(name, name_token.start, value, start)
    }

    /// Declares `name` as `let name = value` would.
    pub(super) fn declaration_of(&mut self, name: Name, name_start: u32, value: NodeId, start: u32) -> Parsed {
        self.declare(name, BindingKind::Let, name_start)?;
        self.mark_ready(self.bindings.len() - 1..self.bindings.len());
        let target = self.node(Kind::Identifier(name), name_start);
        let declarator = self.node(Kind::Declarator { target, value }, start);
        let declarators = self.list_of(&[declarator]);
        Ok(self.node(Kind::Declaration { kind: BindingKind::Let, declarators }, start))
    }

    fn class(&mut self, may_be_anonymous: bool) -> Parsed {
        self.check_stack()?;
        let (start, surroundings, literal_error) = (self.start(), self.context.surroundings, self.literal_error.take());
        self.context.surroundings |= Surroundings::STRICT;
        self.advance();
        let (name_scope, first_binding) = (self.open_scope(ScopeKind::Block), self.bindings.len());
        let mut name = Name::EMPTY;
        if self.kind() == TokenKind::Identifier || !may_be_anonymous {
            name = self.token().name;
            self.binding_identifier(BindingKind::Const)?;
        }
        let declared = first_binding..self.bindings.len();
        let mut heritage = NodeId::NONE;
        if self.eat(TokenKind::Extends) {
            let (start, first) = (self.start(), self.primary()?);
            heritage = self.subscripts(first, start, true)?;
            self.check_literal_error()?;
        }
        let (body_scope, before) = (self.open_scope(ScopeKind::Block), self.items.len());
        self.expect(TokenKind::LeftBrace)?;
        let mut body = ClassBody { is_derived: heritage.is_some(), ..ClassBody::default() };
        while self.kind() != TokenKind::RightBrace {
            if !self.eat(TokenKind::Semicolon) {
                self.class_member(&mut body)?;
            }
        }
        (self.context.surroundings, self.literal_error) = (surroundings, literal_error);
        self.advance();
        let members = self.list(before);
        let [instance_initializer, static_initializer] =
            body.initializers.each_ref().map(|initializer| self.initializer_function(initializer, start));
        self.close_scope();
        self.mark_ready(declared);
        self.close_scope();
        let constructor = body.constructor.unwrap_or_else(|| {
            let form = if body.is_derived { FunctionForm::DerivedConstructor } else { FunctionForm::BaseConstructor };
            self.synthetic_function(form, Uses::empty(), start, FunctionBody::DefaultConstructor)
        });
        let class = Class {
            name,
            heritage,
            name_scope,
            body_scope,
            constructor,
            members,
            instance_initializer,
            static_initializer,
            initializer_ranges: body.initializers.each_ref().map(|initializer| initializer.range.unwrap_or_default()),
        };
        self.classes.push(class);
        Ok(self.node(Kind::Class(ClassId(self.classes.len() as u32 - 1)), start))
    }

    fn synthetic_function(&mut self, form: FunctionForm, uses: Uses, start: u32, body: FunctionBody) -> FunctionId {
        let (flags, end) = (FunctionFlags::STRICT, self.lexer.previous_end);
        self.add_function(Function { form, flags, uses, name: Name::EMPTY, length: 0, start, end, body })
    }

    fn initializer_function(&mut self, initializer: &Initializer, start: u32) -> Option<FunctionId> {
        if initializer.members.is_empty() || self.context.skimming {
            return None;
        }
        let scope = self.open_scope(ScopeKind::Function);
        self.close_scope();
        self.bind_receiver(scope, FunctionForm::Initializer, initializer.uses, initializer.captures);
        let body =
            FunctionBody::Parsed { scope, parameters: List::EMPTY, statements: self.list_of(&initializer.members) };
        Some(self.synthetic_function(FunctionForm::Initializer, initializer.uses, start, body))
    }

    /// Parses a field's value or a static block as one more piece of `initializer`.
    fn in_initializer(&mut self, initializer: &mut Initializer, is_block: bool) -> Parsed {
        let outer = self.enter_function(FunctionForm::Initializer, FunctionFlags::empty(), self.context.skimming);
        (self.context.allows_return, self.context.reserves_await) = (false, is_block);
        self.open_scope(ScopeKind::Function);
        let node = if is_block { self.block(ScopeKind::Body)? } else { self.assignment()? };
        self.close_function_scope(false, Name::EMPTY);
        initializer.uses |= self.context.uses;
        initializer.captures |= self.context.captures;
        self.context = outer;
        Ok(node)
    }

    fn class_member(&mut self, body: &mut ClassBody) -> Parsed<()> {
        let start = self.start();
        let is_static = self.is_modifier(Name::STATIC) && self.eat(TokenKind::Identifier);
        if is_static && self.kind() == TokenKind::LeftBrace {
            let block = self.in_initializer(&mut body.initializers[1], true)?;
            body.initializers[1].members.push(block);
            body.initializers[1].extend_range(start, self.lexer.previous_end);
            return Ok(());
        }
        let head = self.property_head(true)?;
        let key = if head.computed { Kind::Empty } else { self.get(head.key).kind };
        let is_field = head.kind == PropertyKind::Value && self.kind() != TokenKind::LeftParen;
        let problem = match key {
            Kind::String(Name::PROTOTYPE) if is_static => "Classes may not have a static property named 'prototype'",
            Kind::String(Name::CONSTRUCTOR) if is_field => "Classes may not have a field named 'constructor'",
            Kind::PrivateName(Name::PRIVATE_CONSTRUCTOR) => "Classes may not have a field named '#constructor'",
            Kind::String(Name::CONSTRUCTOR) if !is_static => return self.constructor(&head, body),
            _ => "",
        };
        if !problem.is_empty() {
            return Err(self.fail_at(head.key, problem));
        }
        if let Kind::PrivateName(name) = key {
            self.declare_private(name, &head, is_field, is_static)?;
        }
        let member = if is_field {
            self.field(&head, start, is_static, body)?
        } else {
            let (kind, value) = self.method(&head)?;
            self.node(Kind::Property { kind, computed: head.computed, is_static, key: head.key, value }, head.start)
        };
        if is_field || matches!(key, Kind::PrivateName(_)) {
            body.initializers[usize::from(is_static)].members.push(member);
        }
        self.items.push(member);
        Ok(())
    }

    fn constructor(&mut self, head: &PropertyHead, body: &mut ClassBody) -> Parsed<()> {
        let problem = match head.kind {
            PropertyKind::Value if body.constructor.is_some() => "A class may only have one constructor",
            PropertyKind::Value => {
                let form =
                    if body.is_derived { FunctionForm::DerivedConstructor } else { FunctionForm::BaseConstructor };
                body.constructor = Some(self.function(Head::new(form, FunctionFlags::empty(), head.start))?);
                return Ok(());
            }
            PropertyKind::Getter | PropertyKind::Setter => "Class constructor may not be an accessor",
            _ if head.flags.contains(FunctionFlags::GENERATOR) => "Class constructor may not be a generator",
            _ => "Class constructor may not be an async method",
        };
        Err(self.fail_at(head.key, problem))
    }

    fn field(&mut self, head: &PropertyHead, start: u32, is_static: bool, body: &mut ClassBody) -> Parsed {
        let mut saved_key = Name::EMPTY;
        if head.computed {
            saved_key = self.lexer.names.intern_str(&format!("%key{}", body.computed_field_count));
            body.computed_field_count += 1;
            self.bind(saved_key, BindingKind::Hidden, head.start).flags |= ALWAYS_IN_SCOPE;
        }
        let initializer = &mut body.initializers[usize::from(is_static)];
        let value = if self.eat(TokenKind::Assign) { self.in_initializer(initializer, false)? } else { NodeId::NONE };
        initializer.extend_range(start, self.lexer.previous_end);
        self.semicolon()?;
        Ok(self.node(Kind::Field { is_static, key: head.key, value, saved_key }, head.start))
    }

    fn declare_private(&mut self, name: Name, head: &PropertyHead, is_field: bool, is_static: bool) -> Parsed<()> {
        use BindingKind::*;
        let kind = match head.kind {
            _ if is_field => PrivateField,
            PropertyKind::Getter => PrivateGetter,
            PropertyKind::Setter => PrivateSetter,
            _ => PrivateMethod,
        };
        let (scope, position) = (self.scope, self.get(head.key).start);
        let found = self.innermost(name);
        if found.scope != scope {
            let binding = self.bind(name, kind, position);
            binding.flags |= ALWAYS_IN_SCOPE;
            binding.flags.set(BindingFlags::STATIC, is_static);
            return Ok(());
        }
        let completes_pair =
            matches!((found.kind, kind), (PrivateGetter, PrivateSetter) | (PrivateSetter, PrivateGetter));
        if !completes_pair || found.flags.contains(BindingFlags::STATIC) != is_static {
            return Err(self.redeclared(name, position));
        }
        found.kind = PrivateAccessors;
        Ok(())
    }
}
