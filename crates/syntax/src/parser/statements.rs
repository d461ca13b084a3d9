//! Statements and declarations.

use super::{Label, Parsed, Parser};
use crate::token::TokenKind;
use crate::*;

/// Where a statement stands, which decides what it may be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    List,
    /// After labels in a list: a sloppy function declaration is allowed.
    Labelled,
    /// The body of another statement.
    Body,
}

impl Parser<'_> {
    /// Reads statements up to a closing token, and lists them after the items pushed since there were `before`.
    pub(super) fn statements_from(&mut self, before: usize) -> Parsed<List> {
        while !matches!(self.kind(), TokenKind::RightBrace | TokenKind::End | TokenKind::Case | TokenKind::Default) {
            let (nodes, lists) = (self.nodes.len(), self.lists.len());
            let statement = self.statement_list_item()?;
            if self.context.skimming {
                self.nodes.truncate(nodes);
                self.lists.truncate(lists);
            } else {
                self.items.push(statement);
            }
        }
        Ok(self.list(before))
    }

    #[inline]
    pub(super) fn statement_list_item(&mut self) -> Parsed {
        self.statement(Place::List)
    }

    fn statement(&mut self, place: Place) -> Parsed {
        self.check_stack()?;
        let start = self.start();
        let kind = match self.kind() {
            TokenKind::LeftBrace => return self.block(ScopeKind::Block),
            TokenKind::If => return self.if_statement(),
            TokenKind::Var => return self.declaration_statement(BindingKind::Var),
            TokenKind::Const if place == Place::List => return self.declaration_statement(BindingKind::Const),
            TokenKind::Class if place == Place::List => return self.class_declaration(false),
            TokenKind::Function if place == Place::List => return self.function_declaration(false),
            TokenKind::Function => return self.function_as_statement(place == Place::Labelled),
            TokenKind::Class => return Err(self.unexpected()),
            TokenKind::Return => self.return_statement()?,
            TokenKind::For => self.for_statement()?,
            TokenKind::While => self.while_statement()?,
            TokenKind::Do => self.do_statement()?,
            TokenKind::Switch => self.switch_statement()?,
            TokenKind::Break | TokenKind::Continue => self.jump_statement()?,
            TokenKind::Throw => self.throw_statement()?,
            TokenKind::Try => self.try_statement()?,
            TokenKind::With => self.with_statement()?,
            TokenKind::Semicolon => return Ok(self.leaf(Kind::Empty)),
            TokenKind::Debugger => {
                self.advance();
                self.semicolon()?;
                Kind::Debugger
            }
            TokenKind::Identifier => {
                if (self.token().name.is_special() || self.token().name == Name::USING)
                    && let Some(declaration) = self.contextual_declaration(place)?
                {
                    return Ok(declaration);
                }
                if self.is_label() {
                    return self.labelled_statement(place);
                }
                self.expression_statement()?
            }
            _ => self.expression_statement()?,
        };
        Ok(self.node(kind, start))
    }

    /// Whether a colon follows the current identifier. Most statements are settled by the very next character.
    #[inline]
    fn is_label(&mut self) -> bool {
        !self.lexer.is_followed_by_operator() && self.lexer.peek().kind == TokenKind::Colon
    }

    #[inline]
    fn expression_statement(&mut self) -> Parsed<Kind> {
        let value = self.expression()?;
        self.semicolon()?;
        Ok(Kind::Expression(value))
    }

    /// A declaration that starts with `let`, `async`, `using` or `await`, if this is one.
    fn contextual_declaration(&mut self, place: Place) -> Parsed<Option<NodeId>> {
        const NOT_IN_LIST: &str = "Lexical declaration cannot appear in a single-statement context";
        if self.is_async_function() {
            if place != Place::List {
                return Err(self.fail("Async functions can only be declared at the top level or inside a block."));
            }
            return self.function_declaration(false).map(Some);
        }
        let Some(kind) = self.lexical_keyword(false) else { return Ok(None) };
        if place != Place::List {
            let next = self.lexer.peek();
            let is_variable = kind == BindingKind::Let && next.after_newline && next.kind != TokenKind::LeftBracket;
            return if is_variable { Ok(None) } else { Err(self.fail(NOT_IN_LIST)) };
        }
        let is_script_top =
            self.scope == ScopeId(1) && !self.context.allows_return && !self.allows(Surroundings::MODULE);
        if kind != BindingKind::Let && (is_script_top || self.current_scope().kind == ScopeKind::Switch) {
            return Err(
                self.fail("Using declarations are not allowed at the top level of a script or directly in a case")
            );
        }
        self.declaration_statement(kind).map(Some)
    }

    pub(super) fn is_async_function(&mut self) -> bool {
        self.token().is(Name::ASYNC) && {
            let next = self.lexer.peek();
            next.kind == TokenKind::Function && !next.after_newline
        }
    }

    /// The kind of declaration that `let`, `using` or `await using` starts here, if any.
    fn lexical_keyword(&mut self, in_for_head: bool) -> Option<BindingKind> {
        use TokenKind::*;
        if self.token().is(Name::LET) {
            return matches!(self.lexer.peek().kind, Identifier | LeftBracket | LeftBrace | EscapedKeyword | Enum)
                .then_some(BindingKind::Let);
        }
        let is_await = self.context.is_async && self.token().is(Name::AWAIT);
        if !is_await && !self.token().is(Name::USING) {
            return None;
        }
        let saved = (self.lexer.token, self.lexer.previous_end);
        if is_await {
            self.advance();
        }
        let mut is_declaration = self.token().is(Name::USING) && !(is_await && self.token().after_newline);
        if is_declaration {
            self.advance();
            is_declaration = self.kind() == Identifier && !self.token().after_newline;
        }
        if is_declaration && in_for_head && !is_await && self.token().is(Name::OF) {
            is_declaration = self.lexer.peek().kind == Assign;
        }
        (self.lexer.token, self.lexer.previous_end) = saved;
        is_declaration.then_some(if is_await { BindingKind::AwaitUsing } else { BindingKind::Using })
    }

    pub(super) fn block(&mut self, kind: ScopeKind) -> Parsed {
        let (start, scope) = (self.start(), self.open_scope(kind));
        self.expect(TokenKind::LeftBrace)?;
        let body = self.statements_from(self.items.len())?;
        self.expect(TokenKind::RightBrace)?;
        self.close_scope();
        Ok(self.node(Kind::Block { scope, body }, start))
    }

    pub(super) fn declaration_statement(&mut self, kind: BindingKind) -> Parsed {
        let declaration = self.declaration(kind)?;
        self.semicolon()?;
        self.nodes[declaration.0 as usize].end = self.lexer.previous_end;
        Ok(declaration)
    }

    /// Reads from the keyword. In the head of a `for`, a declarator before `in` or `of` needs no value.
    fn declaration(&mut self, kind: BindingKind) -> Parsed {
        let (start, before) = (self.start(), self.items.len());
        let is_using = matches!(kind, BindingKind::Using | BindingKind::AwaitUsing);
        if kind == BindingKind::AwaitUsing {
            self.note_await()?;
            self.current_scope().has_await_using = true;
            self.advance();
        }
        self.current_scope().has_using |= is_using;
        self.advance();
        loop {
            let (start, name, first_binding) = (self.start(), self.token().name, self.bindings.len());
            let is_name = is_using || self.kind() == TokenKind::Identifier;
            let target = if is_name { self.binding_identifier(kind)? } else { self.binding_target(kind)? };
            let declared = first_binding..self.bindings.len();
            let value = if self.eat(TokenKind::Assign) { self.assignment()? } else { NodeId::NONE };
            let is_iterated = self.context.forbids_in && (self.kind() == TokenKind::In || self.token().is(Name::OF));
            if !value.is_some() && !is_iterated && (!is_name || kind.is_constant()) {
                let what = if !is_name {
                    "destructuring"
                } else if is_using {
                    "using"
                } else {
                    "const"
                };
                return Err(self.fail_at(target, &format!("Missing initializer in {what} declaration")));
            }
            if kind != BindingKind::Var {
                self.mark_ready(declared);
            } else if is_name && (value.is_some() || is_iterated) {
                self.note_var_initializer(name, is_iterated);
            }
            let declarator = self.node(Kind::Declarator { target, value }, start);
            self.items.push(declarator);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        let declarators = self.list(before);
        Ok(self.node(Kind::Declaration { kind, declarators }, start))
    }

    /// A function declaration where the grammar has a statement, which Annex B allows after a label or an `if`.
    fn function_as_statement(&mut self, is_allowed: bool) -> Parsed {
        let message = if self.is_strict() {
            "In strict mode code, functions can only be declared at top level or inside a block."
        } else if !is_allowed {
            "In non-strict mode code, functions can only be declared at top level, inside a block, or as the body of an if statement."
        } else if self.lexer.peek().kind == TokenKind::Star {
            "Generators can only be declared at the top level or inside a block."
        } else {
            return self.function_declaration(false);
        };
        Err(self.fail(message))
    }

    /// Consumes a keyword, then reads `(expression)`.
    fn condition(&mut self) -> Parsed {
        self.advance();
        self.expect(TokenKind::LeftParen)?;
        let test = self.expression()?;
        self.expect(TokenKind::RightParen)?;
        Ok(test)
    }

    fn if_statement(&mut self) -> Parsed {
        let (first, mut previous) = (self.items.len(), NodeId::NONE);
        let last = loop {
            let start = self.start();
            let (test, then) = (self.condition()?, self.if_arm()?);
            let node = self.node(Kind::If { test, then, otherwise: NodeId::NONE }, start);
            self.set_else(previous, node);
            self.items.push(node);
            previous = node;
            if !self.eat(TokenKind::Else) {
                break NodeId::NONE;
            }
            if self.kind() != TokenKind::If {
                break self.if_arm()?;
            }
        };
        self.set_else(previous, last);
        let outermost = self.items[first];
        for node in self.items.drain(first..) {
            self.nodes[node.0 as usize].end = self.lexer.previous_end;
        }
        Ok(outermost)
    }

    fn set_else(&mut self, statement: NodeId, arm: NodeId) {
        if let Kind::If { otherwise, .. } = &mut self.nodes[statement.0 as usize].kind {
            *otherwise = arm;
        }
    }

    #[inline]
    fn if_arm(&mut self) -> Parsed {
        if self.kind() != TokenKind::Function {
            return self.statement(Place::Body);
        }
        let (start, scope) = (self.start(), self.open_scope(ScopeKind::Block));
        let declaration = self.function_as_statement(true)?;
        self.close_scope();
        let body = self.list_of(&[declaration]);
        Ok(self.node(Kind::Block { scope, body }, start))
    }

    /// Makes the labels of the statement at `start` targets for `continue`.
    fn label_loop(&mut self, start: u32) {
        self.labels
            .iter_mut()
            .rev()
            .take_while(|label| label.body_start == start)
            .for_each(|label| label.is_loop = true);
    }

    fn loop_body(&mut self) -> Parsed {
        let outer = (self.context.in_loop, self.context.in_breakable);
        (self.context.in_loop, self.context.in_breakable) = (true, true);
        let body = self.statement(Place::Body)?;
        (self.context.in_loop, self.context.in_breakable) = outer;
        Ok(body)
    }

    fn while_statement(&mut self) -> Parsed<Kind> {
        self.label_loop(self.start());
        Ok(Kind::While { test: self.condition()?, body: self.loop_body()? })
    }

    fn do_statement(&mut self) -> Parsed<Kind> {
        self.label_loop(self.start());
        self.advance();
        let body = self.loop_body()?;
        if self.kind() != TokenKind::While {
            return Err(self.unexpected());
        }
        let test = self.condition()?;
        self.eat(TokenKind::Semicolon);
        Ok(Kind::DoWhile { body, test })
    }

    fn for_statement(&mut self) -> Parsed<Kind> {
        self.label_loop(self.start());
        self.advance();
        let is_await = self.context.is_async && self.token().is(Name::AWAIT);
        if is_await {
            self.note_await()?;
            self.advance();
        }
        self.expect(TokenKind::LeftParen)?;
        let (scope, first_binding, closures) =
            (self.open_scope(ScopeKind::Block), self.bindings.len(), self.closure_count);
        let first = *self.token();
        let declared = match first.kind {
            TokenKind::Var => Some(BindingKind::Var),
            TokenKind::Const => Some(BindingKind::Const),
            _ => self.lexical_keyword(true),
        };
        self.context.forbids_in = true;
        let mut init = match declared {
            Some(kind) => self.declaration(kind)?,
            None if first.kind == TokenKind::Semicolon => NodeId::NONE,
            None => self.assignment_or_pattern()?,
        };
        if self.kind() == TokenKind::In || self.token().is(Name::OF) {
            self.context.forbids_in = false;
            let iteration = match (self.kind(), is_await) {
                (TokenKind::In, true) => return Err(self.unexpected()),
                (TokenKind::In, false) => Iteration::In,
                (_, true) => Iteration::AwaitOf,
                (_, false) => Iteration::Of,
            };
            if declared.is_none() && iteration != Iteration::In {
                if first.is(Name::LET) {
                    return Err(self.fail_at(init, "The left-hand side of a for-of loop may not be 'let'."));
                }
                if first.is(Name::ASYNC) && !is_await && first.end == self.lexer.previous_end {
                    return Err(self.fail_at(init, "The left-hand side of a for-of loop may not be 'async'."));
                }
            }
            return self.for_each(iteration, scope, init, first_binding..self.bindings.len());
        }
        if is_await {
            return Err(self.unexpected());
        }
        self.check_literal_error()?;
        if declared.is_none() && init.is_some() {
            let value = if self.kind() == TokenKind::Comma { self.sequence(init, first.start)? } else { init };
            init = self.node(Kind::Expression(value), first.start);
        }
        self.context.forbids_in = false;
        let (head_has_closure, before_rest) = (self.closure_count != closures, (self.closure_count, self.eval_count));
        self.expect(TokenKind::Semicolon)?;
        let test = if self.kind() == TokenKind::Semicolon { NodeId::NONE } else { self.expression()? };
        self.expect(TokenKind::Semicolon)?;
        let update = if self.kind() == TokenKind::RightParen { NodeId::NONE } else { self.expression()? };
        self.expect(TokenKind::RightParen)?;
        let body = self.loop_body()?;
        self.close_scope();
        let rest_has_closure = (self.closure_count, self.eval_count) != before_rest;
        Ok(Kind::For { scope, head: self.list_of(&[init, test, update]), body, head_has_closure, rest_has_closure })
    }

    fn for_each(
        &mut self,
        iteration: Iteration,
        scope: ScopeId,
        target: NodeId,
        declared: std::ops::Range<usize>,
    ) -> Parsed<Kind> {
        let statement = if iteration == Iteration::In { "for-in" } else { "for-of" };
        if let Kind::Declaration { kind, declarators } = self.get(target).kind {
            let &[declarator] = declarators.items(&self.lists) else {
                return Err(self.fail_at(
                    target,
                    &format!("Invalid left-hand side in {statement} loop: Must have a single binding."),
                ));
            };
            if iteration == Iteration::In && matches!(kind, BindingKind::Using | BindingKind::AwaitUsing) {
                return Err(self.fail_at(target, "Invalid 'using' in for-in loop"));
            }
            if let Kind::Declarator { target, value } = self.get(declarator).kind
                && value.is_some()
            {
                let is_plain_var = kind == BindingKind::Var && matches!(self.get(target).kind, Kind::Identifier(_));
                if !is_plain_var || iteration != Iteration::In || self.is_strict() {
                    return Err(self.fail_at(
                        target,
                        &format!("{statement} loop variable declaration may not have an initializer."),
                    ));
                }
            }
        } else {
            self.assignment_target(target, "Invalid left-hand side in for-loop")?;
            self.check_literal_error()?;
        }
        self.advance();
        let closures = self.closure_count;
        let subject = if iteration == Iteration::In { self.expression()? } else { self.assignment()? };
        let head_has_closure = self.closure_count != closures;
        self.mark_ready(declared);
        self.expect(TokenKind::RightParen)?;
        let body = self.loop_body()?;
        self.close_scope();
        Ok(Kind::ForEach { iteration, scope, head: self.list_of(&[target, subject]), body, head_has_closure })
    }

    fn switch_statement(&mut self) -> Parsed<Kind> {
        let subject = self.condition()?;
        let (scope, before) = (self.open_scope(ScopeKind::Switch), self.items.len());
        self.expect(TokenKind::LeftBrace)?;
        let was_in_breakable = std::mem::replace(&mut self.context.in_breakable, true);
        let mut has_default = false;
        while !self.eat(TokenKind::RightBrace) {
            let start = self.start();
            let test = if self.kind() == TokenKind::Default {
                if std::mem::replace(&mut has_default, true) {
                    return Err(self.fail("More than one default clause in switch statement"));
                }
                self.advance();
                NodeId::NONE
            } else {
                self.expect(TokenKind::Case)?;
                self.expression()?
            };
            self.expect(TokenKind::Colon)?;
            let body = self.statements_from(self.items.len())?;
            let case = self.node(Kind::Case { test, body }, start);
            self.items.push(case);
        }
        self.context.in_breakable = was_in_breakable;
        self.close_scope();
        Ok(Kind::Switch { subject, scope, cases: self.list(before) })
    }

    fn find_label(&self, name: Name) -> Option<&Label> {
        self.labels[self.context.labels_before as usize..].iter().find(|label| label.name == name)
    }

    fn labelled_statement(&mut self, place: Place) -> Parsed {
        let (label, start) = (self.token().name, self.start());
        self.check_name(label, start)?;
        if self.find_label(label).is_some() {
            return Err(self.fail_naming(label, start, "Label '{}' has already been declared"));
        }
        self.advance();
        self.advance();
        let body_start = self.start();
        for outer in self.labels.iter_mut().rev().take_while(|outer| outer.body_start == start) {
            outer.body_start = body_start;
        }
        self.labels.push(Label { name: label, is_loop: false, body_start });
        let body = self.statement(if place == Place::Body { Place::Body } else { Place::Labelled })?;
        self.labels.pop();
        Ok(self.node(Kind::Labelled { label, body }, start))
    }

    fn jump_statement(&mut self) -> Parsed<Kind> {
        let (start, is_break) = (self.start(), self.kind() == TokenKind::Break);
        self.advance();
        let mut label = Name::EMPTY;
        if self.kind() == TokenKind::Identifier && !self.token().after_newline {
            label = self.token().name;
            let problem = match self.find_label(label) {
                None => Some("Undefined label '{}'"),
                Some(found) if !is_break && !found.is_loop => {
                    Some("Illegal continue statement: '{}' does not denote an iteration statement")
                }
                Some(_) => None,
            };
            if let Some(message) = problem {
                return Err(self.fail_naming(label, self.start(), message));
            }
            self.advance();
        } else if is_break && !self.context.in_breakable {
            return Err(self.fail_from(start, "Illegal break statement"));
        } else if !is_break && !self.context.in_loop {
            return Err(self.fail_from(start, "Illegal continue statement: no surrounding iteration statement"));
        }
        self.semicolon()?;
        Ok(if is_break { Kind::Break(label) } else { Kind::Continue(label) })
    }

    fn return_statement(&mut self) -> Parsed<Kind> {
        if !self.context.allows_return {
            return Err(self.fail("Illegal return statement"));
        }
        self.advance();
        let value = if self.at_statement_end() { NodeId::NONE } else { self.expression()? };
        self.semicolon()?;
        Ok(Kind::Return(value))
    }

    fn throw_statement(&mut self) -> Parsed<Kind> {
        let start = self.start();
        self.advance();
        if self.token().after_newline {
            return Err(self.fail_from(start, "Illegal newline after throw"));
        }
        let value = self.expression()?;
        self.semicolon()?;
        Ok(Kind::Throw(value))
    }

    fn try_statement(&mut self) -> Parsed<Kind> {
        self.advance();
        let block = self.block(ScopeKind::Block)?;
        let handler = if self.kind() == TokenKind::Catch { self.catch_clause()? } else { NodeId::NONE };
        let finalizer = if self.eat(TokenKind::Finally) { self.block(ScopeKind::Block)? } else { NodeId::NONE };
        if !handler.is_some() && !finalizer.is_some() {
            return Err(self.fail("Missing catch or finally after try"));
        }
        Ok(Kind::Try { block, handler, finalizer })
    }

    fn catch_clause(&mut self) -> Parsed {
        let (start, scope) = (self.start(), self.open_scope(ScopeKind::Block));
        self.advance();
        let mut parameter = NodeId::NONE;
        if self.eat(TokenKind::LeftParen) {
            let first_binding = self.bindings.len();
            if self.kind() == TokenKind::Identifier {
                parameter = self.binding_identifier(BindingKind::CatchParameter)?;
            } else {
                parameter = self.binding_target(BindingKind::Let)?;
                self.mark_ready(first_binding..self.bindings.len());
            }
            self.expect(TokenKind::RightParen)?;
        }
        let body = self.block(ScopeKind::CatchBody)?;
        self.close_scope();
        Ok(self.node(Kind::Catch { scope, parameter, body }, start))
    }

    fn with_statement(&mut self) -> Parsed<Kind> {
        if self.is_strict() {
            return Err(self.fail("Strict mode code may not include a with statement"));
        }
        let (object, scope) = (self.condition()?, self.open_scope(ScopeKind::With));
        self.bind(Name::WITH_OBJECT, BindingKind::Hidden, 0).flags |= BindingFlags::USED | BindingFlags::CAPTURED;
        let body = self.statement(Place::Body)?;
        self.close_scope();
        Ok(Kind::With { object, scope, body })
    }
}
