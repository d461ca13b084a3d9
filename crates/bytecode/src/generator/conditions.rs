//! Conditions as jumps, and the logical operators.

use super::variables::{Place, Readiness};
use super::{Generator, HINT};
use crate::emitter::Label;
use crate::{Reg, Relation, TypeName, op};
use glowplug_syntax::{BinaryOperator, Kind, LogicalOperator, NodeId, UnaryOperator};

fn is_literal(kind: Kind) -> bool {
    matches!(kind, Kind::Undefined | Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::String(_))
}

/// The operator that gives the same result with its operands exchanged.
fn mirrored(operator: BinaryOperator) -> BinaryOperator {
    match operator {
        BinaryOperator::Less => BinaryOperator::Greater,
        BinaryOperator::Greater => BinaryOperator::Less,
        BinaryOperator::LessOrEqual => BinaryOperator::GreaterOrEqual,
        BinaryOperator::GreaterOrEqual => BinaryOperator::LessOrEqual,
        equality => equality,
    }
}

impl Generator<'_> {
    /// Jumps to `label` if the value's truth is `expect`, and otherwise goes on.
    pub(super) fn branch(&mut self, node: NodeId, expect: bool, label: Label) {
        if self.is_too_deep(node) {
            return;
        }
        let top = self.code.top();
        match self.kind_of(node) {
            Kind::Undefined | Kind::Null => self.branch_on_constant(false, expect, label),
            Kind::Bool(value) => self.branch_on_constant(value, expect, label),
            Kind::Number(number) => self.branch_on_constant(number != 0.0 && !number.is_nan(), expect, label),
            Kind::Unary { operator: UnaryOperator::Not, operand } => self.branch(operand, !expect, label),
            Kind::Binary { operator, left, right, at } if operator.is_comparison() => {
                self.comparison(operator, left, right, at, expect, label);
            }
            Kind::Logical { operator: operator @ (LogicalOperator::And | LogicalOperator::Or), .. } => {
                let (settles, end) = (operator == LogicalOperator::Or, self.code.label());
                let settled = if settles == expect { label } else { end };
                let last =
                    self.for_each_but_last(operator, node, |this, operand| this.branch(operand, settles, settled));
                self.branch(last, expect, label);
                self.code.bind(end);
            }
            Kind::Conditional { test, then, otherwise } => {
                self.choose(test, then, otherwise, |this, arm| this.branch(arm, expect, label));
            }
            Kind::Sequence(items) => {
                let last = self.all_but_last(&self.tree[items]);
                self.branch(last, expect, label);
            }
            Kind::OptionalChain(inner) => self.optional_chain(
                |this| this.branch(inner, expect, label),
                |this| this.branch_on_constant(false, expect, label),
            ),
            _ => {
                let src = self.value(node);
                self.code.branch(label, |target| op::JumpIfTruthy { src, expect, target, hint: HINT });
            }
        }
        self.code.release(top);
    }

    fn branch_on_constant(&mut self, truth: bool, expect: bool, label: Label) {
        if truth == expect {
            self.code.jump(label);
        }
    }

    /// Compiles the arms of `test ? then : otherwise`, and in a loop those of any conditionals that follow the colon.
    pub(super) fn choose(
        &mut self,
        mut test: NodeId,
        mut then: NodeId,
        mut otherwise: NodeId,
        mut arm: impl FnMut(&mut Self, NodeId),
    ) {
        let (end, top) = (self.code.label(), self.code.top());
        loop {
            let second = self.code.label();
            self.branch(test, false, second);
            self.count_operand(test, test, then);
            arm(self, then);
            self.code.jump(end);
            self.code.bind(second);
            self.count_operand(test, then, otherwise);
            let Kind::Conditional { test: a, then: b, otherwise: c } = self.tree[otherwise].kind else { break };
            (test, then, otherwise) = (a, b, c);
            self.code.release(top);
        }
        arm(self, otherwise);
        self.code.bind(end);
    }

    /// Visits the operands of a chain of one logical operator, in a loop, and gives the last.
    fn for_each_but_last(
        &mut self,
        operator: LogicalOperator,
        node: NodeId,
        mut visit: impl FnMut(&mut Self, NodeId),
    ) -> NodeId {
        let (base, mut operand) = (self.spine.len(), node);
        while let Kind::Logical { operator: inner, left, right, .. } = self.tree[operand].kind
            && inner == operator
        {
            self.spine.push(right);
            operand = left;
        }
        while self.spine.len() > base
            && let Some(next) = self.spine.pop()
        {
            visit(self, operand);
            self.count_operand(operand, operand, next);
            operand = next;
        }
        operand
    }

    /// Jumps if `src`, as the left operand, is the operator's result.
    pub(super) fn short_circuit(&mut self, operator: LogicalOperator, src: Reg, label: Label) {
        let expect = operator == LogicalOperator::Or;
        match operator {
            LogicalOperator::Coalesce => self.code.branch(label, |target| op::JumpIfNullish { src, expect, target }),
            _ => self.code.branch(label, |target| op::JumpIfTruthy { src, expect, target, hint: HINT }),
        }
    }

    fn is_boolean(&self, node: NodeId) -> bool {
        match self.tree[node].kind {
            Kind::Binary { operator, .. } => operator.is_comparison(),
            kind => matches!(kind, Kind::Unary { operator: UnaryOperator::Not, .. }),
        }
    }

    fn is_variable_in(&self, node: NodeId, register: Reg) -> bool {
        let Kind::Identifier(name) = self.tree[node].kind else { return false };
        self.code.variable_in(register) == Some(name) && {
            let variable = self.find(name);
            variable.place == Place::Register(register)
                && variable.readiness == Readiness::Ready
                && !self.is_dynamic(variable)
        }
    }

    pub(super) fn logical(&mut self, operator: LogicalOperator, node: NodeId, dst: Reg) {
        let (steps, settles) = (self.code.scratch(dst), operator == LogicalOperator::Or);
        let (in_steps, is_boolean, end) = (self.code.label(), self.code.label(), self.code.label());
        let last = self.for_each_but_last(operator, node, |this, operand| {
            if operator != LogicalOperator::Coalesce && this.is_boolean(operand) {
                this.branch(operand, settles, is_boolean);
            } else if this.is_variable_in(operand, dst) {
                this.short_circuit(operator, dst, end);
            } else {
                this.compute(operand, steps);
                this.short_circuit(operator, steps, if steps == dst { end } else { in_steps });
            }
        });
        self.compute(last, dst);
        self.code.jump(end);
        self.code.bind(in_steps);
        self.code.copy(dst, steps);
        self.code.jump(end);
        self.code.bind(is_boolean);
        self.code.emit(op::LoadBool { dst, value: settles });
        self.code.bind(end);
    }

    /// The value of a comparison or of `!`.
    pub(super) fn boolean(&mut self, node: NodeId, dst: Reg) {
        let holds = self.code.label();
        if self.code.variable_in(dst).is_some() {
            self.branch(node, true, holds);
            return self.load_outcome(dst, holds);
        }
        self.code.emit(op::LoadBool { dst, value: true });
        self.branch(node, true, holds);
        self.code.emit(op::LoadBool { dst, value: false });
        self.code.bind(holds);
    }

    /// Gives `dst` whether control came through `holds`.
    pub(super) fn load_outcome(&mut self, dst: Reg, holds: Label) {
        let end = self.code.label();
        self.code.emit(op::LoadBool { dst, value: false });
        self.code.jump(end);
        self.code.bind(holds);
        self.code.emit(op::LoadBool { dst, value: true });
        self.code.bind(end);
    }

    fn type_name(&self, node: NodeId) -> Option<TypeName> {
        let Kind::String(name) = self.tree[node].kind else { return None };
        let spelling = self.tree.names.spelling(name);
        Some(match spelling.bytes {
            _ if spelling.wide => return None,
            b"undefined" => TypeName::Undefined,
            b"boolean" => TypeName::Boolean,
            b"number" => TypeName::Number,
            b"string" => TypeName::String,
            b"symbol" => TypeName::Symbol,
            b"bigint" => TypeName::BigInt,
            b"object" => TypeName::Object,
            b"function" => TypeName::Function,
            _ => return None,
        })
    }

    fn comparison(
        &mut self,
        operator: BinaryOperator,
        left: NodeId,
        right: NodeId,
        at: u32,
        expect: bool,
        label: Label,
    ) {
        use BinaryOperator::*;
        let (operator, left, right) =
            if is_literal(self.kind_of(left)) { (mirrored(operator), right, left) } else { (operator, left, right) };
        if let Kind::Unary { operator: UnaryOperator::TypeOf, operand } = self.tree[left].kind
            && matches!(operator, Equal | NotEqual | StrictEqual | StrictNotEqual)
            && let Some(name) = self.type_name(right)
        {
            let (src, expect) = (self.typeof_operand(operand), expect == matches!(operator, Equal | StrictEqual));
            return self.code.branch(label, |target| op::JumpIfType { src, name, expect, target });
        }
        let until = if is_literal(self.tree[right].kind) { 0 } else { self.tree[right].end };
        let lhs = self.stable_value(left, until);
        self.compare(operator, lhs, right, at, expect, label);
    }

    /// Evaluates the right operand of a comparison, and jumps if the outcome is `expect`.
    pub(super) fn compare(
        &mut self,
        operator: BinaryOperator,
        lhs: Reg,
        right: NodeId,
        at: u32,
        expect: bool,
        label: Label,
    ) {
        use BinaryOperator::*;
        let relation = match operator {
            StrictEqual | StrictNotEqual => {
                return self.strict_equality(lhs, right, expect == (operator == StrictEqual), label);
            }
            Equal | NotEqual => return self.loose_equality(lhs, right, at, expect == (operator == Equal), label),
            Less => Relation::LESS,
            Greater => Relation::GREATER,
            LessOrEqual => Relation::LESS_OR_EQUAL,
            _ => Relation::GREATER_OR_EQUAL,
        };
        let relation = if expect { relation } else { relation.negated() };
        if let Some(rhs) = self.int_literal(right) {
            self.code.at(at);
            return self.code.branch(label, |target| op::JumpIfCompareInt { lhs, rhs, relation, target, hint: HINT });
        }
        let rhs = self.value(right);
        self.code.at(at);
        self.code.branch(label, |target| op::JumpIfCompare { lhs, rhs, relation, target, hint: HINT });
    }

    pub(super) fn strict_equality(&mut self, lhs: Reg, right: NodeId, expect: bool, label: Label) {
        if let Some(rhs) = self.int_literal(right) {
            return self.code.branch(label, |target| op::JumpIfStrictEqInt { lhs, rhs, expect, target });
        }
        match self.kind_of(right) {
            Kind::Undefined => self.code.branch(label, |target| op::JumpIfUndefined { src: lhs, expect, target }),
            Kind::Null => self.code.branch(label, |target| op::JumpIfNull { src: lhs, expect, target }),
            Kind::Bool(rhs) => self.code.branch(label, |target| op::JumpIfStrictEqBool { lhs, rhs, expect, target }),
            Kind::String(name) => {
                let rhs = self.string(name);
                self.code.branch(label, |target| op::JumpIfStrictEqString { lhs, rhs, expect, target });
            }
            _ => {
                let rhs = self.value(right);
                self.code.branch(label, |target| op::JumpIfStrictEq { lhs, rhs, expect, target, hint: HINT });
            }
        }
    }

    fn loose_equality(&mut self, lhs: Reg, right: NodeId, at: u32, expect: bool, label: Label) {
        if matches!(self.kind_of(right), Kind::Undefined | Kind::Null) {
            return self.code.branch(label, |target| op::JumpIfNullish { src: lhs, expect, target });
        }
        let rhs = self.value(right);
        self.code.at(at);
        self.code.branch(label, |target| op::JumpIfLooseEq { lhs, rhs, expect, target, hint: HINT });
    }
}
