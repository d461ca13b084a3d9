//! Destructuring.

use super::references::Reference;
use super::{Argument, Generator, HINT, SITE};
use crate::{Constant, Reg, Runtime, op};
use glowplug_syntax::{Kind, NodeId};

/// What the names in a pattern are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binds {
    /// Parameters and lexical declarations, which it initializes.
    New,
    /// `var`s, whose declarations the tree does not list as assignments.
    Vars,
    Existing,
}

/// A target whose reference is evaluated, and which waits for its value.
pub(super) struct Element {
    target: NodeId,
    /// `None` for a pattern.
    reference: Option<Reference>,
    default: NodeId,
    /// Where its value should be put.
    pub register: Reg,
}

impl Generator<'_> {
    pub(super) fn is_pattern(&self, node: NodeId) -> bool {
        matches!(self.tree[node].kind, Kind::Array(_) | Kind::Object(_))
    }

    /// Evaluates what a pattern takes apart, into a register that the pattern does not assign to.
    pub(super) fn pattern_source(&mut self, value: NodeId, pattern: NodeId, binds: Binds) -> Reg {
        if binds == Binds::Vars {
            return self.temporary(value);
        }
        let src = self.value(value);
        self.preserve(src, self.tree[pattern].start..self.tree[pattern].end)
    }

    pub(super) fn target_reference(&mut self, target: NodeId, binds: Binds, until: u32) -> Reference {
        match self.tree[target].kind {
            Kind::Identifier(name) if binds == Binds::New => Reference::Declared(name),
            _ => self.reference(target, until),
        }
    }

    /// Evaluates the target of `node`, which may have a default. `arrives_in` is a temporary that has the value.
    pub(super) fn prepare_element(&mut self, node: NodeId, binds: Binds, arrives_in: Option<Reg>) -> Element {
        let (target, default) = match self.tree[node].kind {
            Kind::Assign { target, value, .. } => (target, value),
            Kind::Spread(target) => (target, NodeId::NONE),
            _ => (node, NodeId::NONE),
        };
        let reference = (!self.is_pattern(target)).then(|| self.target_reference(target, binds, self.tree[node].end));
        let own = reference.and_then(|reference| self.register_of(reference));
        let is_one_step = !default.is_some() && !matches!(self.tree[node].kind, Kind::Spread(_));
        let own = own.filter(|&register| is_one_step || self.code.variable_in(register).is_none());
        Element { target, reference, default, register: arrives_in.or(own).unwrap_or_else(|| self.code.allocate()) }
    }

    /// Applies the default to the value in the element's register, and stores it.
    pub(super) fn finish_element(&mut self, element: Element, binds: Binds) {
        let Element { target: node, reference, default, register: src } = element;
        if default.is_some() {
            let is_defined = self.code.label();
            self.code.branch(is_defined, |target| op::JumpIfUndefined { src, expect: false, target });
            self.count_node(crate::BlockKind::ExtraArm, self.tree[default].start, default);
            self.compute_named(default, self.naming_for(node), src);
            self.code.bind(is_defined);
        }
        match reference {
            Some(reference) => self.store(reference, src, self.tree[node].start),
            None => self.destructure(node, src, NodeId::NONE, binds),
        }
    }

    /// Gives a target, pattern or parameter the value in the temporary `src`.
    pub(super) fn bind_element(&mut self, node: NodeId, src: Reg, binds: Binds) {
        let top = self.code.top();
        let element = self.prepare_element(node, binds, Some(src));
        self.finish_element(element, binds);
        self.code.release(top);
    }

    /// `subject` is the expression that gave `src`, if any.
    pub(super) fn destructure(&mut self, pattern: NodeId, src: Reg, subject: NodeId, binds: Binds) {
        if self.is_too_deep(pattern) {
            return;
        }
        let top = self.code.top();
        match self.tree[pattern].kind {
            Kind::Object(properties) => {
                let properties = &self.tree[properties];
                self.at_subject(self.tree[*properties.first().unwrap_or(&pattern)].start, subject);
                self.object_pattern(properties, src, binds);
            }
            Kind::Array(elements) => {
                self.at_subject(self.tree[if subject.is_some() { subject } else { pattern }].start, subject);
                self.array_pattern(&self.tree[elements], src, binds);
            }
            _ => {}
        }
        self.code.release(top);
    }

    fn object_pattern(&mut self, properties: &[NodeId], object: Reg, binds: Binds) {
        let tree = self.tree;
        let is_coercible = self.code.label();
        self.code.branch(is_coercible, |target| op::JumpIfNullish { src: object, expect: false, target });
        let first_name = match properties.first().map(|&property| tree[property].kind) {
            Some(Kind::Property { key, computed: false, .. }) => self.named_key(key),
            _ => None,
        };
        let first_name = first_name.map_or(Argument::Undefined, |name| self.name_argument(name));
        self.throw_new(Runtime::NewDestructuringError, &[object.into(), first_name]);
        self.code.bind(is_coercible);

        // A rest element needs the keys before it, which stay in registers after two for its other arguments.
        let has_rest = properties.last().is_some_and(|&last| matches!(tree[last].kind, Kind::Spread(_)));
        let first = self.code.allocate_many(if has_rest { 2 } else { 0 });
        for &property in properties {
            let Kind::Property { key, value, .. } = tree[property].kind else {
                return self.object_rest(property, object, first, binds);
            };
            let (top, name) = (self.code.top(), self.named_key(key));
            let key_register = if has_rest || name.is_none() { self.property_key(key).0 } else { top };
            let element = self.prepare_element(value, binds, None);
            self.code.at(tree[property].start);
            match name {
                Some(name) => self.get_named(element.register, object, name),
                None => self.code.emit(op::GetKeyed { dst: element.register, object, key: key_register, hint: HINT }),
            }
            self.finish_element(element, binds);
            self.code.release(top);
            if has_rest {
                self.code.allocate();
            }
        }
    }

    fn object_rest(&mut self, rest: NodeId, source: Reg, first: Reg, binds: Binds) {
        let count = self.code.top().0 - first.0;
        let element = self.prepare_element(rest, binds, Some(first));
        let keys = self.code.constant(Constant::Keys(Vec::new()));
        self.code.emit(op::CreateObject { dst: first, first, count: 0, keys, site: SITE });
        self.code.copy(first.plus(1), source);
        self.code.at(self.tree[rest].start);
        self.code.emit(op::CallRuntime { dst: first.plus(1), function: Runtime::CopyProperties, first, count });
        self.finish_element(element, binds);
    }

    /// Whether storing to the element can neither throw nor run code.
    fn is_plain_element(&self, element: NodeId, binds: Binds) -> bool {
        match self.tree[element].kind {
            Kind::Identifier(_) if binds == Binds::New => true,
            Kind::Identifier(name) => self.dynamic_count == 0 && self.find(name).writable_register().is_some(),
            _ => !element.is_some(),
        }
    }

    fn array_pattern(&mut self, elements: &[NodeId], src: Reg, binds: Binds) {
        let state = self.code.allocate_many(2);
        self.code.emit(op::IteratorOpen { state, src, hint: HINT });
        if elements.iter().all(|&element| self.is_plain_element(element, binds)) {
            return self.plain_array_pattern(elements, state, binds);
        }
        let is_done = self.code.allocate();
        self.code.emit(op::LoadBool { dst: is_done, value: false });
        let close = |this: &mut Self, quietly: bool| {
            let closed = this.code.label();
            this.code.branch(closed, |target| op::JumpIfStrictEqBool { lhs: is_done, rhs: true, expect: true, target });
            this.code.emit(op::IteratorClose { state, quietly });
            this.code.bind(closed);
        };
        let body = |this: &mut Self| {
            for &element in elements {
                let top = this.code.top();
                this.array_element(element, state, is_done, binds);
                this.code.release(top);
            }
        };
        self.with_closing(body, close);
        close(self, false);
    }

    /// With no way to throw but from the iterator itself, this needs no handler and no flag.
    fn plain_array_pattern(&mut self, elements: &[NodeId], state: Reg, binds: Binds) {
        let (top, end) = (self.code.top(), self.code.label());
        let exhausted: Vec<_> = elements.iter().map(|_| self.code.label()).collect();
        for has_values in [true, false] {
            for (&node, &label) in elements.iter().zip(&exhausted) {
                let element = node.is_some().then(|| self.prepare_element(node, binds, None));
                let dst = element.as_ref().map_or_else(|| self.code.allocate(), |element| element.register);
                if has_values {
                    self.code.branch(label, |done| op::IteratorNext { dst, state, done, hint: HINT });
                } else {
                    self.code.bind(label);
                    self.code.emit(op::LoadUndefined { dst });
                }
                if let Some(element) = element {
                    self.finish_element(element, binds);
                }
                self.code.release(top);
            }
            if has_values {
                self.code.emit(op::IteratorClose { state, quietly: false });
                self.code.jump(end);
            }
        }
        self.code.bind(end);
    }

    /// `is_done` is set while the iterator runs, since one that throws is not closed.
    fn array_element(&mut self, node: NodeId, state: Reg, is_done: Reg, binds: Binds) {
        let element = node.is_some().then(|| self.prepare_element(node, binds, None));
        let dst = element.as_ref().map_or_else(|| self.code.allocate(), |element| element.register);
        let (exhausted, is_rest) = (self.code.label(), matches!(self.tree[node].kind, Kind::Spread(_)));
        if is_rest {
            self.code.emit(op::CreateArray { dst, first: dst, count: 0 });
        }
        self.code.branch(exhausted, |target| op::JumpIfStrictEqBool { lhs: is_done, rhs: true, expect: true, target });
        self.code.emit(op::LoadBool { dst: is_done, value: true });
        if is_rest {
            let (next, head) = (self.code.allocate(), self.code.loop_head());
            self.code.branch(exhausted, |done| op::IteratorNext { dst: next, state, done, hint: HINT });
            self.code.emit(op::Append { array: dst, first: next, count: 1 });
            self.code.repeat(head);
            self.code.bind(exhausted);
        } else {
            let has_value = self.code.label();
            self.code.branch(exhausted, |done| op::IteratorNext { dst, state, done, hint: HINT });
            self.code.emit(op::LoadBool { dst: is_done, value: false });
            self.code.jump(has_value);
            self.code.bind(exhausted);
            self.code.emit(op::LoadUndefined { dst });
            self.code.bind(has_value);
        }
        if let Some(element) = element {
            self.finish_element(element, binds);
        }
    }
}
