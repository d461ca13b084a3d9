//! Operators, calls and members.

use super::{Parsed, Parser};
use crate::token::{Infix, TokenKind};
use crate::*;

const EXPONENT_NEEDS_PARENTHESES: &str = "Unary operator used immediately before exponentiation expression. \
    Parenthesis must be used to disambiguate operator precedence";

impl Parser<'_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Parsed {
        let start = self.start();
        let first = self.assignment()?;
        if self.kind() == TokenKind::Comma { self.sequence(first, start) } else { Ok(first) }
    }

    pub(super) fn sequence(&mut self, first: NodeId, start: u32) -> Parsed {
        let before = self.items.len();
        self.items.push(first);
        while self.eat(TokenKind::Comma) {
            let next = self.assignment()?;
            self.items.push(next);
        }
        let list = self.list(before);
        Ok(self.node(Kind::Sequence(list), start))
    }

    /// An AssignmentExpression that nothing around it can turn into a pattern.
    #[inline]
    pub(super) fn assignment(&mut self) -> Parsed {
        let outer = self.literal_error.take();
        let node = self.assignment_or_pattern()?;
        self.check_literal_error()?;
        self.literal_error = outer;
        Ok(node)
    }

    #[inline]
    pub(super) fn check_literal_error(&mut self) -> Parsed<()> {
        match self.literal_error {
            Some((position, message)) => Err(self.fail_in(position, position + 1, message)),
            None => Ok(()),
        }
    }

    /// Leaves any `literal_error` for the caller.
    pub(super) fn assignment_or_pattern(&mut self) -> Parsed {
        self.check_stack()?;
        let start = self.start();
        match self.kind() {
            TokenKind::LeftParen => return self.assignment_or_arrow(),
            TokenKind::Identifier => {
                if self.token().name.is_special() {
                    if self.context.is_generator && self.token().is(Name::YIELD) {
                        return self.yield_expression();
                    }
                    if self.token().is(Name::ASYNC) {
                        return self.assignment_or_arrow();
                    }
                }
                if self.replay.as_ref().is_some_and(|replay| replay.next_arrow == start) {
                    return self.arrow_function();
                }
            }
            _ => {}
        }
        let left = self.conditional()?;
        match self.kind() {
            TokenKind::Assign | TokenKind::CompoundAssign => self.assignment_to(left, start),
            TokenKind::Arrow if matches!(self.get(left).kind, Kind::Identifier(_)) => {
                self.lexer.seek(start);
                self.arrow_function()
            }
            TokenKind::Arrow => Err(self.fail_from(start, "Malformed arrow function parameter list")),
            _ => Ok(left),
        }
    }

    /// Reads an expression that starts as an arrow's parameters might. If `=>` follows, reads it again as those.
    #[inline(never)]
    fn assignment_or_arrow(&mut self) -> Parsed {
        let start = self.start();
        let is_known = match &self.replay {
            Some(replay) => replay.next_arrow == start,
            None => !self.known_arrows.is_empty() && self.known_arrows.contains(&start),
        };
        if is_known {
            return self.arrow_function();
        }
        let (mark, references, records) = (self.mark(), self.references.len(), self.records.len());
        let (closures, evals, eager_at, literal_error) =
            (self.closure_count, self.eval_count, self.eager_at, self.literal_error);
        let var_scope = self.current_scope().var_scope.0 as usize;
        let (had_eval_variables, uses, captures) =
            (self.scopes[var_scope].has_eval_variables, self.context.uses, self.context.captures);
        let left = self.conditional()?;
        match self.kind() {
            TokenKind::Assign | TokenKind::CompoundAssign => return self.assignment_to(left, start),
            TokenKind::Arrow => {}
            _ => return Ok(left),
        }
        if self.closure_count != closures {
            self.known_arrows.insert(start);
            self.records.to_mut().truncate(records);
        }
        self.truncate(mark);
        self.references.truncate(references);
        (self.eval_count, self.eager_at, self.literal_error) = (evals, eager_at, literal_error);
        (self.scopes[var_scope].has_eval_variables, self.context.uses, self.context.captures) =
            (had_eval_variables, uses, captures);
        self.lexer.seek(start);
        self.arrow_function()
    }

    fn assignment_to(&mut self, target: NodeId, start: u32) -> Parsed {
        const INVALID: &str = "Invalid left-hand side in assignment";
        let (at, operator) = (self.start(), self.token().operator);
        if self.kind() == TokenKind::Assign {
            self.assignment_target(target, INVALID)?;
            self.advance();
            let value = self.assignment()?;
            return Ok(self.node(Kind::Assign { target, value, at }, start));
        }
        let infix = operator.infix();
        self.simple_target(target, matches!(infix, Infix::Binary(_)), INVALID)?;
        self.advance();
        let value = self.assignment()?;
        let kind = match infix {
            Infix::Binary(operator) => Kind::CompoundAssign { operator, target, value, at },
            Infix::Logical(operator) => Kind::LogicalAssign { operator, target, value, at },
        };
        Ok(self.node(kind, start))
    }

    fn yield_expression(&mut self) -> Parsed {
        use TokenKind::*;
        let start = self.start();
        if self.context.in_parameters {
            return Err(self.fail("Yield expression not allowed in formal parameter"));
        }
        self.advance();
        let delegates = !self.token().after_newline && self.eat(Star);
        let is_bare = self.at_statement_end() || matches!(self.kind(), RightParen | RightBracket | Comma | Colon | In);
        let argument = if is_bare && !delegates { NodeId::NONE } else { self.assignment()? };
        Ok(self.node(Kind::Yield { argument, delegates }, start))
    }

    #[inline(always)]
    fn conditional(&mut self) -> Parsed {
        let start = self.start();
        let is_last_arm = self.last_arm_at == start;
        let mut test = self.unary()?;
        if self.kind().precedence() != 0 {
            test = self.binary(test, start, 0)?;
        }
        match self.kind() {
            TokenKind::Question if is_last_arm => self.chain_goes_on = true,
            TokenKind::Question => return self.conditional_arms(test, start),
            _ => {}
        }
        Ok(test)
    }

    /// A chain of conditionals is a loop: one that follows a colon gives back its test, and its arms are read here.
    fn conditional_arms(&mut self, mut test: NodeId, mut start: u32) -> Parsed {
        let mut earlier = Vec::new();
        loop {
            self.advance();
            let then = self.allowing_in(Self::assignment)?;
            self.expect(TokenKind::Colon)?;
            let arm_start = self.start();
            self.last_arm_at = arm_start;
            let otherwise = self.assignment()?;
            if !std::mem::take(&mut self.chain_goes_on) {
                let last = self.node(Kind::Conditional { test, then, otherwise }, start);
                return Ok(earlier.into_iter().rfold(last, |otherwise, (test, then, start)| {
                    self.node(Kind::Conditional { test, then, otherwise }, start)
                }));
            }
            earlier.push((test, then, start));
            (test, start) = (otherwise, arm_start);
        }
    }

    /// Applies to `left` the operators that bind tighter than `floor`.
    fn binary(&mut self, mut left: NodeId, start: u32, floor: u8) -> Parsed {
        loop {
            let (token, at) = (self.kind(), self.start());
            let precedence = token.precedence();
            if precedence <= floor || (token == TokenKind::In && self.context.forbids_in) {
                return Ok(left);
            }
            self.advance();
            let right_start = self.start();
            let mut right = self.unary()?;
            let right_floor = precedence - u8::from(token == TokenKind::StarStar);
            if self.kind().precedence() > right_floor {
                self.check_stack()?;
                right = self.binary(right, right_start, right_floor)?;
            }
            if matches!(self.get(right).kind, Kind::PrivateName(_)) {
                return Err(self.fail_at(right, "Unexpected private name"));
            }
            let kind = match token.infix() {
                Infix::Binary(operator) => {
                    self.fold_binary(operator, left, right).unwrap_or(Kind::Binary { operator, left, right, at })
                }
                Infix::Logical(operator) => {
                    if operator == LogicalOperator::Coalesce
                        && (self.is_bare_and_or(left) || self.is_bare_and_or(right))
                    {
                        return Err(self.fail_in(at, at + 2, "Unexpected token '??'"));
                    }
                    Kind::Logical { operator, left, right, at }
                }
            };
            left = self.node(kind, start);
        }
    }

    fn is_bare_and_or(&self, node: NodeId) -> bool {
        let node = self.get(node);
        !node.parenthesized
            && matches!(node.kind, Kind::Logical { operator, .. } if operator != LogicalOperator::Coalesce)
    }

    #[inline(always)]
    fn unary(&mut self) -> Parsed {
        let start = self.start();
        let operand = if self.kind() == TokenKind::Identifier && !self.token().name.is_special() {
            self.identifier_reference()
        } else {
            match self.prefixed()? {
                Some(node) => return Ok(node),
                None => self.primary()?,
            }
        };
        use TokenKind::*;
        match self.kind() {
            Dot | LeftParen | LeftBracket | QuestionDot | Backquote | Increment | Decrement => {
                self.postfix(operand, start)
            }
            _ => Ok(operand),
        }
    }

    fn postfix(&mut self, operand: NodeId, start: u32) -> Parsed {
        // In `[{ a = 1 }.b] = c`, the inner literal stays one.
        if self.literal_error.is_some_and(|(position, _)| position >= start) {
            self.check_literal_error()?;
        }
        let target = self.subscripts(operand, start, true)?;
        if !matches!(self.kind(), TokenKind::Increment | TokenKind::Decrement) || self.token().after_newline {
            return Ok(target);
        }
        self.simple_target(target, true, "Invalid left-hand side expression in postfix operation")?;
        let delta = if self.kind() == TokenKind::Increment { 1 } else { -1 };
        self.advance();
        Ok(self.node(Kind::Update { delta, prefix: false, target }, start))
    }

    /// An expression that starts with an operator, if one does.
    #[inline(always)]
    fn prefixed(&mut self) -> Parsed<Option<NodeId>> {
        let operator = match self.kind() {
            TokenKind::Not => UnaryOperator::Not,
            TokenKind::Minus => UnaryOperator::Minus,
            TokenKind::Plus => UnaryOperator::Plus,
            TokenKind::Tilde => UnaryOperator::BitNot,
            TokenKind::TypeOf => UnaryOperator::TypeOf,
            TokenKind::Void => UnaryOperator::Void,
            TokenKind::Delete => UnaryOperator::Delete,
            TokenKind::Increment | TokenKind::Decrement => return self.prefix_update().map(Some),
            TokenKind::PrivateName => return self.private_name_before_in().map(Some),
            TokenKind::Identifier if self.context.is_async && self.token().is(Name::AWAIT) => {
                return self.await_expression().map(Some);
            }
            _ => return Ok(None),
        };
        self.unary_operation(operator).map(Some)
    }

    /// Consumes a prefix operator and reads its operand.
    fn operand(&mut self) -> Parsed {
        self.check_stack()?;
        let is_not = self.kind() == TokenKind::Not;
        self.advance();
        if self.kind() == TokenKind::PrivateName {
            return Err(self.unexpected());
        }
        if is_not {
            self.eager_at = self.start();
        }
        self.unary()
    }

    fn unary_operation(&mut self, operator: UnaryOperator) -> Parsed {
        let start = self.start();
        let operand = self.operand()?;
        if self.kind() == TokenKind::StarStar {
            return Err(self.fail_from(start, EXPONENT_NEEDS_PARENTHESES));
        }
        if operator == UnaryOperator::Delete {
            let deleted = match self.get(operand).kind {
                Kind::OptionalChain(inner) => inner,
                _ => operand,
            };
            match self.get(deleted).kind {
                Kind::Identifier(_) if self.is_strict() => {
                    return Err(self.fail_at(operand, "Delete of an unqualified identifier in strict mode."));
                }
                Kind::PrivateMember { .. } => return Err(self.fail_at(operand, "Private fields can not be deleted")),
                _ => self.note_member_is_not_only_read(deleted),
            }
        }
        let kind = self.fold_unary(operator, operand).unwrap_or(Kind::Unary { operator, operand });
        Ok(self.node(kind, start))
    }

    fn prefix_update(&mut self) -> Parsed {
        let (start, delta) = (self.start(), if self.kind() == TokenKind::Increment { 1 } else { -1 });
        let target = self.operand()?;
        self.simple_target(target, true, "Invalid left-hand side expression in prefix operation")?;
        Ok(self.node(Kind::Update { delta, prefix: true, target }, start))
    }

    pub(super) fn note_await(&mut self) -> Parsed<()> {
        if self.context.in_parameters {
            return Err(self.fail("Illegal await-expression in formal parameters of an async function"));
        }
        self.context.has_awaited = true;
        Ok(())
    }

    fn await_expression(&mut self) -> Parsed {
        let start = self.start();
        self.note_await()?;
        let operand = self.operand()?;
        if self.kind() == TokenKind::StarStar {
            return Err(self.fail_from(start, EXPONENT_NEEDS_PARENTHESES));
        }
        Ok(self.node(Kind::Await(operand), start))
    }

    fn private_name_before_in(&mut self) -> Parsed {
        if self.context.forbids_in || self.lexer.peek().kind != TokenKind::In {
            return Err(self.unexpected());
        }
        let name = self.private_reference();
        Ok(self.leaf(Kind::PrivateName(name)))
    }

    fn private_reference(&mut self) -> Name {
        let name = self.token().name;
        self.refer(name, BindingFlags::USED | BindingFlags::PRIVATE, self.start());
        name
    }

    #[inline(always)]
    pub(super) fn identifier_reference(&mut self) -> NodeId {
        let (name, start) = (self.token().name, self.start());
        let node = self.leaf(Kind::Identifier(name));
        if self.kind() != TokenKind::Arrow {
            self.refer(name, BindingFlags::USED, start);
        }
        node
    }

    #[inline]
    fn is_arguments(&self, node: NodeId) -> bool {
        matches!(self.get(node).kind, Kind::Identifier(Name::ARGUMENTS))
    }

    /// Takes back the credit that `subscripts` gave to `arguments.length` or `arguments[…]`.
    #[inline]
    pub(super) fn note_member_is_not_only_read(&mut self, node: NodeId) {
        if let Kind::Member { object, .. } | Kind::Index { object, .. } = self.get(node).kind
            && self.is_arguments(object)
        {
            self.context.arguments_escapes += 1;
        }
    }

    /// The members, calls and templates after `object`.
    pub(super) fn subscripts(&mut self, mut object: NodeId, start: u32, allows_calls: bool) -> Parsed {
        let mut is_optional_chain = false;
        loop {
            let optional = self.kind() == TokenKind::QuestionDot;
            if optional {
                if !allows_calls {
                    return Err(self.fail("Invalid optional chain from new expression"));
                }
                is_optional_chain = true;
                self.advance();
            }
            let at = self.start();
            let kind = match self.kind() {
                TokenKind::Dot if !optional => {
                    if self.context.skimming && !self.is_arguments(object) && self.lexer.skip_member_name() {
                        Kind::Member { object, name: Name::EMPTY, optional, at }
                    } else {
                        self.advance();
                        self.member(object, optional)?
                    }
                }
                TokenKind::LeftParen if allows_calls => self.call(object, optional)?,
                TokenKind::LeftBracket => {
                    self.advance();
                    let key = self.allowing_in(Self::expression)?;
                    self.expect(TokenKind::RightBracket)?;
                    self.context.arguments_escapes -= i32::from(self.is_arguments(object));
                    Kind::Index { object, key, optional, at }
                }
                TokenKind::Backquote if is_optional_chain => {
                    return Err(self.fail("Invalid tagged template on optional chain"));
                }
                TokenKind::Backquote => {
                    self.note_member_is_not_only_read(object);
                    Kind::Call { callee: object, arguments: self.tagged_template()?, optional: false, at }
                }
                _ if optional => self.member(object, optional)?,
                _ if is_optional_chain => {
                    self.note_member_is_not_only_read(object);
                    return Ok(self.node(Kind::OptionalChain(object), start));
                }
                _ => return Ok(object),
            };
            object = self.node(kind, start);
        }
    }

    #[inline]
    fn member(&mut self, object: NodeId, optional: bool) -> Parsed<Kind> {
        let (name, at) = (self.token().name, self.start());
        let kind = if self.kind().is_word() {
            self.context.arguments_escapes -= i32::from(name == Name::LENGTH && self.is_arguments(object));
            Kind::Member { object, name, optional, at }
        } else if self.kind() == TokenKind::PrivateName && !matches!(self.get(object).kind, Kind::Super) {
            Kind::PrivateMember { object, name: self.private_reference(), optional, at }
        } else {
            return Err(self.unexpected());
        };
        self.advance();
        Ok(kind)
    }

    #[inline]
    fn call(&mut self, callee: NodeId, optional: bool) -> Parsed<Kind> {
        let Node { kind, start, parenthesized, .. } = *self.get(callee);
        let at = match kind {
            _ if parenthesized || optional => self.start(),
            Kind::Identifier(_) | Kind::Super => start,
            Kind::Member { at, .. } | Kind::PrivateMember { at, .. } => at,
            _ => self.start(),
        };
        match kind {
            Kind::Identifier(Name::EVAL) if !optional => self.note_direct_eval(),
            _ => self.note_member_is_not_only_read(callee),
        }
        Ok(Kind::Call { callee, arguments: self.arguments()?, optional, at })
    }

    pub(super) fn arguments(&mut self) -> Parsed<List> {
        self.advance();
        let (before, outer_error) = (self.items.len(), self.literal_error.take());
        let forbade_in = std::mem::replace(&mut self.context.forbids_in, false);
        while self.kind() != TokenKind::RightParen {
            let argument = self.element()?;
            self.items.push(argument);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        if self.kind() != TokenKind::RightParen {
            let is_lexical = self.kind() == TokenKind::Invalid;
            let last = self.items.last().copied().unwrap_or(NodeId::NONE);
            return Err(if is_lexical {
                self.unexpected()
            } else {
                self.fail_at(last, "missing ) after argument list")
            });
        }
        self.advance();
        if self.kind() != TokenKind::Arrow {
            self.check_literal_error()?;
        }
        (self.literal_error, self.context.forbids_in) = (outer_error, forbade_in);
        Ok(self.list(before))
    }

    /// An argument or an array's element: an expression, perhaps spread, and perhaps a pattern after all.
    #[inline]
    pub(super) fn element(&mut self) -> Parsed {
        if self.kind() != TokenKind::Ellipsis {
            return self.assignment_or_pattern();
        }
        let start = self.start();
        self.advance();
        let operand = self.assignment_or_pattern()?;
        Ok(self.node(Kind::Spread(operand), start))
    }
}
