//! Expressions: the four ways to compile one, and the operators.

use super::closures::Naming;
use super::references::Reference;
use super::variables::Place;
use super::{Argument, Generator, HINT};
use crate::{Constant, Reg, Runtime, op};
use glowplug_syntax::{BinaryOperator, Kind, LogicalOperator, Name, NodeId, UnaryOperator};
use std::ops::Range;

pub(super) fn as_int(number: f64) -> Option<i32> {
    let int = number as i32;
    (f64::from(int).to_bits() == number.to_bits()).then_some(int)
}

impl Generator<'_> {
    /// A node's kind, with the global constants as literals.
    #[inline]
    pub(super) fn kind_of(&self, node: NodeId) -> Kind {
        match self.tree[node].kind {
            Kind::Identifier(name @ (Name::UNDEFINED | Name::NAN | Name::INFINITY)) => self.global_constant(name),
            kind => kind,
        }
    }

    fn global_constant(&self, name: Name) -> Kind {
        let variable = self.find(name);
        match name {
            _ if variable.place != Place::Global || self.is_dynamic(variable) => Kind::Identifier(name),
            Name::NAN => Kind::Number(f64::NAN),
            Name::INFINITY => Kind::Number(f64::INFINITY),
            _ => Kind::Undefined,
        }
    }

    pub(super) fn int_literal(&self, node: NodeId) -> Option<i32> {
        match self.tree[node].kind {
            Kind::Number(number) => as_int(number),
            _ => None,
        }
    }

    /// Gives a register with the value. It may be a variable's own, or a new one that the caller releases.
    pub(super) fn value(&mut self, node: NodeId) -> Reg {
        let name = match self.kind_of(node) {
            Kind::Identifier(name) => name,
            Kind::This => Name::THIS,
            Kind::Assign { .. } | Kind::CompoundAssign { .. } | Kind::LogicalAssign { .. } | Kind::Update { .. }
                if !self.is_too_deep(node) =>
            {
                return self.assignment(node, None);
            }
            _ => return self.temporary(node),
        };
        let variable = self.find(name);
        if name != Name::THIS && self.is_dynamic(variable) {
            return self.temporary(node);
        }
        self.variable_value(variable, self.tree[node].start)
    }

    /// Gives a new register with the value.
    #[inline]
    pub(super) fn temporary(&mut self, node: NodeId) -> Reg {
        let dst = self.code.allocate();
        self.compute(node, dst);
        dst
    }

    /// As `value`, in a register that keeps it through the source code up to `until`.
    #[inline]
    pub(super) fn stable_value(&mut self, node: NodeId, until: u32) -> Reg {
        let src = self.value(node);
        self.preserve(src, self.tree[node].end..until)
    }

    /// Copies a variable's register if the code in `range` may assign to it.
    #[inline]
    pub(super) fn preserve(&mut self, src: Reg, range: Range<u32>) -> Reg {
        match self.code.variable_in(src) {
            Some(name) if src > Reg::THIS && !range.is_empty() && self.tree.may_assign(name, range) => {
                let dst = self.code.allocate();
                self.code.copy(dst, src);
                dst
            }
            _ => src,
        }
    }

    pub(super) fn effect(&mut self, node: NodeId) {
        if self.is_too_deep(node) {
            return;
        }
        let top = self.code.top();
        match self.kind_of(node) {
            Kind::Empty | Kind::Undefined | Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => {}
            Kind::Update { .. } => _ = self.update(node, None, false),
            Kind::Sequence(items) => {
                let last = self.all_but_last(&self.tree[items]);
                self.effect(last);
            }
            Kind::Unary { operator: UnaryOperator::Void | UnaryOperator::Not, operand } => self.effect(operand),
            Kind::Logical { operator, left, right, .. } => {
                let end = self.code.label();
                match operator {
                    LogicalOperator::Coalesce => {
                        let src = self.value(left);
                        self.short_circuit(operator, src, end);
                    }
                    _ => self.branch(left, operator == LogicalOperator::Or, end),
                }
                self.count_operand(left, left, right);
                self.effect(right);
                self.code.bind(end);
            }
            Kind::Conditional { test, then, otherwise } => self.choose(test, then, otherwise, Self::effect),
            Kind::OptionalChain(inner) => self.optional_chain(|this| this.effect(inner), |_| {}),
            _ => _ = self.value(node),
        }
        self.code.release(top);
    }

    pub(super) fn compute(&mut self, node: NodeId, dst: Reg) {
        if self.is_too_deep(node) {
            return;
        }
        let (top, start) = (self.code.top(), self.tree[node].start);
        match self.kind_of(node) {
            Kind::Null => self.code.emit(op::LoadNull { dst }),
            Kind::Bool(value) => self.code.emit(op::LoadBool { dst, value }),
            Kind::Number(number) => self.load_number(dst, number),
            Kind::String(name) => self.load_string(dst, name),
            Kind::BigInt(digits) => self.load_bigint(dst, digits),
            Kind::RegExp { pattern, flags } => {
                let pattern =
                    self.code.constant(Constant::RegExp { pattern: self.text(pattern), flags: self.text(flags) });
                self.code.at(start);
                self.code.emit(op::CreateRegExp { dst, pattern });
            }
            Kind::Template(parts) => self.template(parts, dst),
            Kind::TemplateObject(strings) => self.template_object(strings, dst),
            Kind::Identifier(_) => {
                let reference = self.reference(node, start);
                self.load(dst, reference, start);
            }
            Kind::This => self.load_variable(dst, self.find(Name::THIS), start),
            Kind::NewTarget => self.load_place(dst, self.find(Name::NEW_TARGET)),
            Kind::ImportMeta => {
                let module = self.code.allocate();
                self.load_place(module, self.find(Name::MODULE));
                self.runtime(dst, Runtime::ImportMeta, &[module.into()]);
            }
            Kind::Array(elements) => self.array(&self.tree[elements], dst),
            Kind::Object(properties) => self.object(&self.tree[properties], dst),
            Kind::Function(function) => self.closure(dst, function, Naming::None),
            Kind::Class(class) => self.class(class, node, Naming::None, dst),
            Kind::Unary { operator, operand } => self.unary(operator, operand, node, dst),
            Kind::Binary { .. } => self.binary(node, dst),
            Kind::Logical { operator, .. } => self.logical(operator, node, dst),
            Kind::Assign { .. } | Kind::CompoundAssign { .. } | Kind::LogicalAssign { .. } | Kind::Update { .. } => {
                let src = self.assignment(node, self.code.variable_in(dst).is_none().then_some(dst));
                self.code.copy(dst, src);
            }
            Kind::Conditional { test, then, otherwise } => {
                self.choose(test, then, otherwise, |this, arm| this.compute(arm, dst))
            }
            Kind::Sequence(items) => {
                let last = self.all_but_last(&self.tree[items]);
                self.compute(last, dst);
            }
            Kind::Member { object, at, .. }
            | Kind::Index { object, at, .. }
            | Kind::PrivateMember { object, at, .. } => {
                self.member(node, object, at, dst);
            }
            Kind::Call { callee, arguments, optional, at } => {
                let link_end = optional.then_some(self.tree[node].end);
                self.assigning_to(NodeId::NONE, |this| this.call(callee, &this.tree[arguments], link_end, at, dst));
            }
            Kind::New { callee, arguments } => {
                self.assigning_to(NodeId::NONE, |this| this.construct(callee, &this.tree[arguments], start, dst));
            }
            Kind::OptionalChain(inner) => {
                self.optional_chain(|this| this.compute(inner, dst), |this| this.code.emit(op::LoadUndefined { dst }));
            }
            Kind::Import { specifier, options } => {
                let (specifier, options) = (self.temporary(specifier), self.temporary(options));
                self.code.at(start);
                self.runtime(dst, Runtime::Import, &[specifier.into(), options.into(), Reg::CALLEE.into()]);
            }
            Kind::Yield { argument, delegates: false } => {
                self.suspension(node, |this| this.yield_value(argument, start, dst))
            }
            Kind::Yield { argument, delegates: true } => {
                self.suspension(node, |this| this.yield_all(argument, start, dst))
            }
            Kind::Await(operand) => self.suspension(node, |this| {
                let src = this.value(operand);
                this.code.at(start);
                this.await_value(dst, src);
            }),
            _ => self.code.emit(op::LoadUndefined { dst }),
        }
        self.code.release(top);
    }

    /// Evaluates all items of a comma expression but the last, which it gives.
    pub(super) fn all_but_last(&mut self, items: &[NodeId]) -> NodeId {
        let Some((&last, others)) = items.split_last() else { return NodeId::NONE };
        for (&item, &next) in others.iter().zip(&items[1..]) {
            self.effect(item);
            self.drop_empty_stops(item);
            self.stop_at(next);
        }
        last
    }

    pub(super) fn load_number(&mut self, dst: Reg, number: f64) {
        match as_int(number) {
            Some(value) => self.code.emit(op::LoadInt { dst, value }),
            None => self.code.emit(op::LoadDouble { dst, value: if number.is_nan() { f64::NAN } else { number } }),
        }
    }

    pub(super) fn load_string(&mut self, dst: Reg, name: Name) {
        let string = self.string(name);
        self.code.emit(op::LoadString { dst, string });
    }

    fn load_bigint(&mut self, dst: Reg, literal: Name) {
        let text = self.tree.names.display(literal).replace('_', "").to_ascii_lowercase();
        let (digits, radix) = match text.split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0o", digits)) => (digits, 8),
            Some(("0b", digits)) => (digits, 2),
            _ => (&text[..], 10),
        };
        let constant = self.code.constant(Constant::BigInt { digits: digits.into(), radix });
        self.code.emit(op::LoadConstant { dst, constant });
    }

    fn member(&mut self, node: NodeId, object: NodeId, at: u32, dst: Reg) {
        if matches!(self.tree[object].kind, Kind::Super) {
            let first = self.super_operands(node);
            self.code.at(at);
            return self.code.emit(op::CallRuntime { dst, function: Runtime::GetSuper, first, count: 3 });
        }
        let until = if matches!(self.tree[node].kind, Kind::Index { .. }) { self.tree[node].end } else { 0 };
        let object = self.stable_value(object, until);
        let reference = self.member_of(object, node, 0);
        self.load(dst, reference, at);
    }

    /// Compiles a chain with `?.` in it, and then what happens when it is cut short.
    pub(super) fn optional_chain(&mut self, chain: impl FnOnce(&mut Self), cut_short: impl FnOnce(&mut Self)) {
        let (skipped, end) = (self.code.label(), self.code.label());
        let outer = self.function.chain_end.replace(skipped);
        chain(self);
        self.function.chain_end = outer;
        self.code.jump(end);
        self.code.bind(skipped);
        cut_short(self);
        self.code.bind(end);
    }

    fn unary(&mut self, operator: UnaryOperator, operand: NodeId, node: NodeId, dst: Reg) {
        let src = match operator {
            UnaryOperator::Not => return self.boolean(node, dst),
            UnaryOperator::Delete => return self.delete(operand, dst),
            UnaryOperator::Void => {
                self.effect(operand);
                return self.code.emit(op::LoadUndefined { dst });
            }
            UnaryOperator::TypeOf => {
                let src = self.typeof_operand(operand);
                return self.code.emit(op::TypeOf { dst, src });
            }
            _ => self.value(operand),
        };
        self.code.at(self.tree[node].start);
        match operator {
            UnaryOperator::Plus => self.code.emit(op::ToNumber { dst, src }),
            UnaryOperator::Minus => self.code.emit(op::Negate { dst, src, hint: HINT }),
            _ => self.code.emit(op::BitNot { dst, src, hint: HINT }),
        }
    }

    /// As `value`, except that a missing global is `undefined`.
    pub(super) fn typeof_operand(&mut self, operand: NodeId) -> Reg {
        let Kind::Identifier(name) = self.kind_of(operand) else { return self.value(operand) };
        if self.find(name).place != Place::Global {
            return self.value(operand);
        }
        let (dst, start) = (self.code.allocate(), self.tree[operand].start);
        self.code.at(start);
        match self.reference(operand, start) {
            Reference::Dynamic { object, .. } => self.with_found(
                object,
                |this, object, name| {
                    this.runtime(dst, Runtime::GetBinding, &[object, name, Argument::Bool(this.is_strict())])
                },
                |this| this.load_global(dst, name, true),
            ),
            _ => self.load_global(dst, name, true),
        }
        dst
    }

    /// A chain of binary operators that nests to the left, as a loop.
    fn binary(&mut self, node: NodeId, dst: Reg) {
        let (base, mut first) = (self.spine.len(), node);
        while let Kind::Binary { operator, left, .. } = self.tree[first].kind {
            let is_last = !matches!(self.tree[left].kind, Kind::Binary { .. });
            if is_last && operator.is_comparison() {
                break;
            }
            self.spine.push(first);
            first = left;
        }
        let Some(&innermost) = self.spine[base..].last() else { return self.boolean(node, dst) };
        let steps = if innermost == node { dst } else { self.code.scratch(dst) };
        let top = self.code.top();
        let mut lhs = match self.tree[first].kind {
            Kind::PrivateName(name) => self.variable_value(self.find(name), 0),
            _ => self.stable_value(first, self.tree[innermost].end),
        };
        while self.spine.len() > base
            && let Some(step) = self.spine.pop()
            && let Kind::Binary { operator, left, right, at } = self.tree[step].kind
        {
            let result = if step == node { dst } else { steps };
            if matches!(self.tree[left].kind, Kind::PrivateName(_)) {
                let object = self.value(right);
                self.code.at(at);
                self.runtime(result, Runtime::HasPrivate, &[lhs.into(), object.into()]);
            } else {
                self.operate(operator, result, lhs, right, at);
            }
            self.code.release(top);
            lhs = result;
        }
    }

    /// Evaluates the right operand and applies the operator.
    pub(super) fn operate(&mut self, operator: BinaryOperator, dst: Reg, lhs: Reg, right: NodeId, at: u32) {
        use BinaryOperator::*;
        if operator.is_comparison() {
            let holds = self.code.label();
            self.compare(operator, lhs, right, at, true, holds);
            return self.load_outcome(dst, holds);
        }
        let hint = HINT;
        if let (Some(rhs), Add | Sub | BitAnd | BitOr | Shl | Sar | Shr) = (self.int_literal(right), operator) {
            self.code.at(at);
            return match operator {
                Add => self.code.emit(op::AddInt { dst, lhs, rhs, hint }),
                Sub => self.code.emit(op::SubInt { dst, lhs, rhs, hint }),
                BitAnd => self.code.emit(op::BitAndInt { dst, lhs, rhs, hint }),
                BitOr => self.code.emit(op::BitOrInt { dst, lhs, rhs, hint }),
                Shl => self.code.emit(op::ShlInt { dst, lhs, rhs: rhs & 31, hint }),
                Sar => self.code.emit(op::SarInt { dst, lhs, rhs: rhs & 31, hint }),
                _ => self.code.emit(op::ShrInt { dst, lhs, rhs: rhs & 31, hint }),
            };
        }
        let rhs = self.value(right);
        self.code.at(at);
        match operator {
            Add => self.code.emit(op::Add { dst, lhs, rhs, hint }),
            Sub => self.code.emit(op::Sub { dst, lhs, rhs, hint }),
            Mul => self.code.emit(op::Mul { dst, lhs, rhs, hint }),
            Div => self.code.emit(op::Div { dst, lhs, rhs, hint }),
            Rem => self.code.emit(op::Rem { dst, lhs, rhs, hint }),
            Pow => self.code.emit(op::Pow { dst, lhs, rhs, hint }),
            BitAnd => self.code.emit(op::BitAnd { dst, lhs, rhs, hint }),
            BitOr => self.code.emit(op::BitOr { dst, lhs, rhs, hint }),
            BitXor => self.code.emit(op::BitXor { dst, lhs, rhs, hint }),
            Shl => self.code.emit(op::Shl { dst, lhs, rhs, hint }),
            Sar => self.code.emit(op::Sar { dst, lhs, rhs, hint }),
            Shr => self.code.emit(op::Shr { dst, lhs, rhs, hint }),
            In => self.code.emit(op::In { dst, key: lhs, object: rhs }),
            _ => self.code.emit(op::InstanceOf { dst, value: lhs, constructor: rhs }),
        }
    }
}
