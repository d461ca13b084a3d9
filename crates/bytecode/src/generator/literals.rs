//! Array, object and template literals.

use super::closures::Naming;
use super::scopes::HomeScope;
use super::{Argument, Generator, SITE};
use crate::{Constant, MAX_LITERAL_KEYS, Reg, Runtime, op};
use glowplug_syntax::{Kind, List, Name, NodeId, PropertyKind, Uses};

/// How many registers are filled before they are joined or appended.
const BATCH: usize = 64;

impl Generator<'_> {
    pub(super) fn array(&mut self, elements: &[NodeId], dst: Reg) {
        let (tree, top) = (self.tree, self.code.top());
        let batch_size = |elements: &[NodeId]| {
            elements.iter().take(BATCH).take_while(|&&element| !matches!(tree[element].kind, Kind::Spread(_))).count()
        };
        let (batch, mut rest) = elements.split_at(batch_size(elements));
        let array = if rest.is_empty() { dst } else { self.code.scratch(dst) };
        let first = self.elements(batch);
        self.code.emit(op::CreateArray {
            dst: array,
            first: if batch.is_empty() { array } else { first },
            count: batch.len() as u16,
        });
        while let Some(&next) = rest.first() {
            self.code.release(first);
            if let Kind::Spread(operand) = tree[next].kind {
                let iterable = self.value(operand);
                self.at_subject(tree[operand].start, operand);
                self.code.emit(op::AppendSpread { array, iterable });
                rest = &rest[1..];
            } else {
                let batch;
                (batch, rest) = rest.split_at(batch_size(rest));
                self.elements(batch);
                self.code.emit(op::Append { array, first, count: batch.len() as u16 });
            }
        }
        self.code.copy(dst, array);
        self.code.release(top);
    }

    fn elements(&mut self, elements: &[NodeId]) -> Reg {
        let first = self.code.top();
        for &element in elements {
            let dst = self.code.allocate();
            if element.is_some() { self.compute(element, dst) } else { self.code.emit(op::LoadHole { dst }) }
        }
        first
    }

    /// Whether a property is a method or an accessor that may use `super`.
    pub(super) fn needs_home(&self, property: NodeId) -> bool {
        use PropertyKind::{Getter, Method, Setter};
        let Kind::Property { kind: Method | Getter | Setter, value, .. } = self.tree[property].kind else {
            return false;
        };
        matches!(self.tree[value].kind, Kind::Function(function) if self.tree[function].uses.contains(Uses::HOME))
    }

    /// The keys of the leading properties that one `CreateObject` can make.
    fn leading_keys(&self, properties: &[NodeId]) -> Vec<Name> {
        let mut keys = Vec::with_capacity(properties.len().min(MAX_LITERAL_KEYS));
        for &property in properties.iter().take(MAX_LITERAL_KEYS) {
            let Kind::Property { kind: PropertyKind::Value | PropertyKind::Method, key, .. } = self.tree[property].kind
            else {
                break;
            };
            match self.named_key(key) {
                Some(name) if !keys.contains(&name) => keys.push(name),
                _ => break,
            }
        }
        keys
    }

    pub(super) fn object(&mut self, properties: &[NodeId], dst: Reg) {
        let keys = self.leading_keys(properties);
        let spread = properties.first().and_then(|&first| match self.tree[first].kind {
            Kind::Spread(source) => Some(source),
            _ => None,
        });
        let (leading, rest) = properties.split_at(if spread.is_some() { 1 } else { keys.len() });
        let mut home = properties.iter().any(|&property| self.needs_home(property)).then(|| self.create_home_scope());
        let object = if rest.is_empty() { dst } else { self.code.scratch(dst) };
        let top = self.code.top();
        if let Some(source) = spread {
            let src = self.value(source);
            self.code.at(self.tree[source].start);
            self.runtime(object, Runtime::CloneObject, &[src.into()]);
        } else {
            self.create_object(object, leading, keys, home.as_mut());
        }
        if let Some(home) = home {
            self.code.emit(op::StoreSlot { scope: home.register, slot: HomeScope::HOME_SLOT, src: object });
        }
        for &property in rest {
            self.code.release(top);
            self.add_property(object, property, home.as_mut());
        }
        self.code.copy(dst, object);
    }

    fn create_object(&mut self, dst: Reg, properties: &[NodeId], keys: Vec<Name>, mut home: Option<&mut HomeScope>) {
        let (first, count) = (if keys.is_empty() { dst } else { self.code.top() }, keys.len() as u16);
        for (&property, &name) in properties.iter().zip(&keys) {
            let value = self.code.allocate();
            self.property_value(property, Naming::Static(name), home.as_deref_mut(), value);
        }
        let keys = self.code.constant(Constant::Keys(keys.into_iter().map(|name| self.text(name)).collect()));
        self.code.emit(op::CreateObject { dst, first, count, keys, site: SITE });
    }

    pub(super) fn property_value(&mut self, property: NodeId, naming: Naming, home: Option<&mut HomeScope>, dst: Reg) {
        if let Kind::Property { value, computed, .. } = self.tree[property].kind {
            let home = home.filter(|_| self.needs_home(property));
            self.in_home_scope(home, |this| this.compute_named(value, naming, dst));
            if computed
                && matches!(self.tree[value].kind, Kind::Function(function) if self.tree[function].name == Name::EMPTY)
                && let Some(Constant::Function(template)) = self.code.function.constants.last_mut()
            {
                template.appearance.has_computed_name = true;
            }
        }
    }

    /// Evaluates a key into a new register, and says how it names a function.
    pub(super) fn property_key(&mut self, key: NodeId) -> (Reg, Naming) {
        let dst = self.temporary(key);
        if !self.is_primitive(key) {
            self.code.at(self.tree[key].start);
            self.code.emit(op::ToKey { dst, src: dst });
        }
        (dst, if let Kind::String(name) = self.tree[key].kind { Naming::Static(name) } else { Naming::Dynamic(dst) })
    }

    fn add_property(&mut self, object: Reg, property: NodeId, home: Option<&mut HomeScope>) {
        let (kind, key, value) = match self.tree[property].kind {
            Kind::Property { kind, key, value, .. } => (kind, key, value),
            Kind::Spread(operand) => {
                let source = self.value(operand);
                self.code.at(self.tree[property].start);
                return self.runtime_effect(Runtime::CopyProperties, &[object.into(), source.into()]);
            }
            _ => return,
        };
        if kind == PropertyKind::Prototype {
            let prototype = self.value(value);
            return self.runtime_effect(Runtime::SetLiteralPrototype, &[object.into(), prototype.into()]);
        }
        if let (Some(name), PropertyKind::Value | PropertyKind::Method) = (self.named_key(key), kind) {
            let src = self.code.allocate();
            self.property_value(property, Naming::Static(name), home, src);
            return self.define_named(object, name, src);
        }
        let ((key, naming), src) = (self.property_key(key), self.code.allocate());
        self.property_value(property, naming, home, src);
        let accessor = [object.into(), key.into(), src.into(), Argument::Bool(true)];
        match kind {
            PropertyKind::Getter => self.runtime_effect(Runtime::DefineGetter, &accessor),
            PropertyKind::Setter => self.runtime_effect(Runtime::DefineSetter, &accessor),
            _ => self.code.emit(op::DefineKeyed { object, key, src }),
        }
    }

    pub(super) fn define_named(&mut self, object: Reg, name: Name, src: Reg) {
        let key = self.string(name);
        self.code.emit(op::DefineNamed { object, src, key, site: SITE });
    }

    pub(super) fn template(&mut self, parts: List, dst: Reg) {
        let parts = &self.tree[parts];
        match *parts {
            [] => return self.load_string(dst, Name::EMPTY),
            [only] => return self.template_part(only, dst),
            _ => {}
        }
        let (first, mut count) = (self.code.top(), 0);
        for &part in parts {
            if usize::from(count) == BATCH {
                self.code.emit(op::Concat { dst: first, first, count });
                self.code.release(first.plus(1));
                count = 1;
            }
            let dst = self.code.allocate();
            self.template_part(part, dst);
            count += 1;
        }
        self.code.emit(op::Concat { dst, first, count });
    }

    fn template_part(&mut self, part: NodeId, dst: Reg) {
        if let Kind::String(text) = self.tree[part].kind {
            return self.load_string(dst, text);
        }
        let (top, src) = (self.code.top(), self.value(part));
        self.code.at(self.tree[part].start);
        self.code.emit(op::ToString { dst, src });
        self.code.release(top);
    }

    pub(super) fn template_object(&mut self, strings: List, dst: Reg) {
        let strings = self.tree[strings].iter().map(|&string| match self.tree[string].kind {
            Kind::String(text) => Some(Constant::String(self.text(text))),
            _ => None,
        });
        let list = Constant::List([None].into_iter().chain(strings).collect());
        let list = Argument::Constant(self.code.constant(list));
        self.runtime(dst, Runtime::TemplateObject, &[list]);
    }
}
