//! Counters for coverage. The blocks and their ranges are V8's, since tools expect them exactly.

use super::Generator;
use crate::emitter::Label;
use crate::{Block, BlockKind, Counting, op};
use glowplug_syntax::{BindingKind, Kind, NodeId};

/// The continuation that follows the statement being compiled. Of those at one position, only the outermost counts.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    position: u32,
    statement: NodeId,
    counter: Option<u32>,
    /// Just past its `Count`.
    after: Label,
}

impl Generator<'_> {
    #[inline(always)]
    pub(super) fn counts(&self) -> bool {
        self.counting != Counting::Nothing
    }

    fn add_block(&mut self, kind: BlockKind, choice: u32, start: u32, end: u32) -> Option<u32> {
        let is_extra = matches!(kind, BlockKind::ExtraArm | BlockKind::Statement);
        let is_wanted =
            if is_extra { self.counting == Counting::Everything } else { self.counts() && !self.function.is_dead };
        is_wanted.then(|| {
            self.code.function.blocks.push(Block { start, end, kind, choice });
            self.code.function.blocks.len() as u32 - 1
        })
    }

    pub(super) fn increment(&mut self, counter: Option<u32>) {
        if let Some(counter) = counter {
            self.code.emit(op::Count { counter });
        }
    }

    #[inline(always)]
    pub(super) fn count(&mut self, kind: BlockKind, choice: u32, start: u32, end: u32) {
        if self.counts() {
            let counter = self.add_block(kind, choice, start, end);
            self.increment(counter);
        }
    }

    #[inline(always)]
    pub(super) fn count_node(&mut self, kind: BlockKind, choice: u32, node: NodeId) {
        if self.counts() {
            self.count(kind, choice, self.tree[node].start, self.tree[node].end);
        }
    }

    fn is_at(&self, position: u32, character: u8) -> bool {
        self.tree.source.get(position) == Some(character.into())
    }

    /// The first token after a node and any parentheses around it.
    pub(super) fn token_after(&self, node: NodeId) -> u32 {
        let mut position = self.tree.source.next_token(self.tree[node].end);
        while self.is_at(position, b')') {
            position = self.tree.source.next_token(position + 1);
        }
        position
    }

    /// Counts an operand, from the operator after `previous` to the end of its own parentheses.
    #[inline(always)]
    pub(super) fn count_operand(&mut self, choice: NodeId, previous: NodeId, operand: NodeId) {
        if self.counts() {
            let start = self.token_after(previous);
            self.count(BlockKind::Arm, self.token_after(choice), start, self.end_with_parentheses(start, operand));
        }
    }

    fn end_with_parentheses(&self, operator: u32, operand: NodeId) -> u32 {
        let source = self.tree.source;
        let is_doubled = !self.is_at(operator, b':') && source.get(operator) == source.get(operator + 1);
        let (mut position, mut end) = (source.next_token(operator + 1 + u32::from(is_doubled)), self.tree[operand].end);
        while position < self.tree[operand].start && self.is_at(position, b'(') {
            (position, end) = (source.next_token(position + 1), source.next_token(end) + 1);
        }
        end
    }

    /// Counts from the token after `previous`, such as a `?.` or a `finally`, up to `end`.
    #[inline(always)]
    pub(super) fn count_after(&mut self, kind: BlockKind, previous: NodeId, end: u32) {
        if self.counts() {
            let start = self.token_after(previous);
            self.count(kind, start, start, end);
        }
    }

    /// Compiles a `yield` or an `await`, whose continuation starts past any semicolon.
    pub(super) fn suspension(&mut self, node: NodeId, work: impl FnOnce(&mut Self)) {
        if !self.counts() {
            return work(self);
        }
        let (end, next) = (self.tree[node].end, self.tree.source.next_token(self.tree[node].end));
        let position = if self.is_at(next, b';') { next + 1 } else { end };
        self.claiming(position, work);
        if self.function.claim.is_none_or(|claim| claim.position != position) {
            self.count(BlockKind::Continuation, 0, position, position);
        }
    }

    /// The last of a list, leaving out those that do nothing where they stand.
    pub(super) fn note_last_statement(&mut self, statements: &[NodeId], is_function_body: bool) -> NodeId {
        let is_hoisted = is_function_body || self.is_strict();
        let does_something = |&&statement: &&NodeId| match self.tree[statement].kind {
            Kind::Empty => false,
            Kind::FunctionDeclaration(_) => !is_hoisted,
            _ => true,
        };
        let last = statements.iter().rev().find(does_something).copied().unwrap_or(NodeId::NONE);
        std::mem::replace(&mut self.function.last_statement, last)
    }

    /// V8 puts a block of its own around a statement that declares variables, so that it is never the last of a list.
    fn has_own_scope(&self, statement: NodeId) -> bool {
        match self.tree[statement].kind {
            Kind::For { head, .. } | Kind::ForEach { head, .. } => {
                matches!(self.tree[self.tree[head][0]].kind, Kind::Declaration { kind, .. } if kind != BindingKind::Var)
            }
            Kind::Switch { scope, .. } => self.tree.bindings(scope).next().is_some(),
            _ => false,
        }
    }

    fn claim_for(&mut self, node: NodeId) -> Option<Claim> {
        let mut statement = node;
        while let Kind::Labelled { body, .. } = self.tree[statement].kind {
            statement = body;
        }
        let position = match self.tree[statement].kind {
            Kind::DoWhile { body, .. } => self.tree[body].end,
            Kind::Block { .. } | Kind::While { .. } | Kind::For { .. } | Kind::ForEach { .. } | Kind::Switch { .. } => {
                self.tree[node].end
            }
            Kind::Try { .. } if statement != node => return None,
            Kind::If { .. }
            | Kind::Try { .. }
            | Kind::Return(_)
            | Kind::Break(_)
            | Kind::Continue(_)
            | Kind::Throw(_) => self.tree[node].end,
            _ => return None,
        };
        if self.function.claim.is_some_and(|claim| claim.position == position) {
            return None;
        }
        let is_last = node == self.function.last_statement && !self.has_own_scope(statement);
        let counter = (!is_last).then(|| self.add_block(BlockKind::Continuation, 0, position, position)).flatten();
        Some(Claim { position, statement, counter, after: self.code.label() })
    }

    /// Compiles `work`, in which no continuation that starts where `node` ends is counted.
    pub(super) fn without_continuation(&mut self, node: NodeId, work: impl FnOnce(&mut Self)) {
        if self.counts() { self.claiming(self.tree[node].end, work) } else { work(self) }
    }

    fn claiming(&mut self, position: u32, work: impl FnOnce(&mut Self)) {
        let claim = Claim { position, statement: NodeId::NONE, counter: None, after: self.code.label() };
        let outer = self.function.claim.replace(claim);
        work(self);
        self.function.claim = outer;
    }

    #[inline(never)]
    pub(super) fn counted_statement(&mut self, node: NodeId) {
        let (outer, was_dead) = (self.function.claim, self.function.is_dead);
        self.function.is_dead |= !self.code.is_reachable();
        if !matches!(
            self.tree[node].kind,
            Kind::Empty | Kind::Block { .. } | Kind::FunctionDeclaration(_) | Kind::Labelled { .. }
        ) {
            self.count_node(BlockKind::Statement, 0, node);
        }
        let claim = self.claim_for(node);
        self.function.claim = claim.or(outer);
        self.plain_statement(node);
        if let Some(claim) = claim {
            self.increment(claim.counter);
            self.code.bind(claim.after);
        }
        (self.function.claim, self.function.is_dead) = (outer, was_dead);
    }

    /// V8 runs each turn of a `for (let …;;)` that makes closures as a loop of its own, and so counts its continuation
    /// after each turn and on a `break`, but not when its test fails. This gives that counter and where the test goes.
    pub(super) fn continuation_by_turn(&self, statement: NodeId) -> Option<(Option<u32>, Label)> {
        let Kind::For { head, rest_has_closure: true, .. } = self.tree[statement].kind else { return None };
        let is_lexical = matches!(
            self.tree[self.tree[head][0]].kind,
            Kind::Declaration { kind: BindingKind::Let | BindingKind::Const, .. }
        );
        let claim = self.function.claim.filter(|claim| is_lexical && claim.statement == statement)?;
        Some((claim.counter, claim.after))
    }
}
