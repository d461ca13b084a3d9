//! Assignments and updates. Each gives the register that has its value, which is `hint` if that saves a move.

use super::closures::Naming;
use super::patterns::Binds;
use super::references::Reference;
use super::{Generator, HINT};
use crate::{BlockKind, Reg, op};
use glowplug_syntax::{BinaryOperator, Kind, LogicalOperator, NodeId};

impl Generator<'_> {
    /// `hint` is a temporary.
    pub(super) fn assignment(&mut self, node: NodeId, hint: Option<Reg>) -> Reg {
        let end = self.tree[node].end;
        match self.tree[node].kind {
            Kind::Assign { target, value, .. } if self.is_pattern(target) => {
                let src = self.pattern_source(value, target, Binds::Existing);
                self.destructure(target, src, value, Binds::Existing);
                src
            }
            Kind::Assign { target, value, at } => {
                let reference = self.reference(target, end);
                self.assigning_to(target, |this| this.assign(reference, value, this.naming_for(target), hint, at))
            }
            Kind::CompoundAssign { operator, target, value, at } => {
                self.compound(operator, target, value, hint, at, end)
            }
            Kind::LogicalAssign { operator, target, value, at } => {
                self.logical_assign(operator, target, value, at, end)
            }
            _ => self.update(node, hint, true),
        }
    }

    /// The name that an anonymous function gets by being assigned to `target`.
    pub(super) fn naming_for(&self, target: NodeId) -> Naming {
        match self.tree[target].kind {
            Kind::Identifier(name) if !self.tree[target].parenthesized => Naming::Static(name),
            _ => Naming::None,
        }
    }

    pub(super) fn assign(
        &mut self,
        reference: Reference,
        value: NodeId,
        naming: Naming,
        hint: Option<Reg>,
        at: u32,
    ) -> Reg {
        let src = match self.register_of(reference).or(hint) {
            Some(dst) => {
                self.compute_named(value, naming, dst);
                dst
            }
            None => self.named_value(value, naming),
        };
        self.store(reference, src, at);
        src
    }

    /// The value of a reference, in a register that keeps it through the source code up to `until`.
    fn current_value(&mut self, reference: Reference, target: NodeId, until: u32) -> Reg {
        let position = self.position_of(target);
        if let Reference::Variable(variable) = reference {
            let src = self.variable_value(variable, position);
            return self.preserve(src, self.tree[target].end..until);
        }
        let dst = self.code.allocate();
        self.load(dst, reference, position);
        dst
    }

    fn compound(
        &mut self,
        operator: BinaryOperator,
        target: NodeId,
        value: NodeId,
        hint: Option<Reg>,
        at: u32,
        end: u32,
    ) -> Reg {
        let reference = self.reference_to_update(target, end);
        let lhs = self.current_value(reference, target, end);
        let dst = self.register_of(reference).or(hint).unwrap_or_else(|| self.code.scratch(lhs));
        self.operate(operator, dst, lhs, value, at);
        self.store_again(reference, dst, at);
        dst
    }

    fn logical_assign(&mut self, operator: LogicalOperator, target: NodeId, value: NodeId, at: u32, end: u32) -> Reg {
        let (reference, done) = (self.reference_to_update(target, end), self.code.label());
        let dst = self.register_of(reference).unwrap_or_else(|| self.code.allocate());
        self.load(dst, reference, self.position_of(target));
        self.short_circuit(operator, dst, done);
        self.count(BlockKind::ExtraArm, at, at, end);
        self.compute_named(value, self.naming_for(target), dst);
        self.store_again(reference, dst, at);
        self.code.bind(done);
        dst
    }

    pub(super) fn update(&mut self, node: NodeId, hint: Option<Reg>, needs_value: bool) -> Reg {
        let Kind::Update { delta, prefix, target } = self.tree[node].kind else { return self.value(node) };
        let (at, end) = (self.tree[node].start, self.tree[target].end);
        let reference = self.reference_to_update(target, end);
        let src = self.current_value(reference, target, end);
        let own = self.register_of(reference);
        self.code.at(at);
        if prefix || !needs_value {
            let dst = own.or(hint).unwrap_or_else(|| self.code.scratch(src));
            self.code.emit(op::Increment { dst, src, delta: delta.into(), hint: HINT });
            self.store_again(reference, dst, at);
            return dst;
        }
        let old = hint.unwrap_or_else(|| self.code.scratch(src));
        let dst = own.unwrap_or_else(|| self.code.allocate());
        self.code.emit(op::ToNumeric { dst: old, src });
        self.code.emit(op::Increment { dst, src: old, delta: delta.into(), hint: HINT });
        self.store_again(reference, dst, at);
        old
    }
}
