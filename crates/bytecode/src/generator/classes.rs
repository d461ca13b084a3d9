//! Class definitions, and the functions that initialize their fields.

use super::closures::Naming;
use super::scopes::HomeScope;
use super::{Argument, Generator};
use crate::{Appearance, FunctionTemplate, Reg, Runtime, op};
use glowplug_syntax::{
    BindingFlags, BindingKind, Class, ClassId, FunctionId, Kind, Name, NodeId, PropertyKind, Surroundings, Uses,
};

/// The prototype with the members that belong to instances, or the constructor with the static ones.
struct Side {
    object: Reg,
    home: Option<HomeScope>,
}

impl Generator<'_> {
    pub(super) fn class(&mut self, id: ClassId, node: NodeId, naming: Naming, dst: Reg) {
        let (class, surroundings) = (self.tree[id], self.function.surroundings);
        let naming = if class.name == Name::EMPTY { naming } else { Naming::Static(class.name) };
        self.function.surroundings |= Surroundings::STRICT;
        let (top, constructor) = (self.code.top(), self.code.allocate());
        let (heritage, prototype) = (self.code.allocate(), self.code.allocate());
        let has_name = self.enter_scope(class.name_scope);
        if class.heritage.is_some() {
            self.compute(class.heritage, heritage);
        } else {
            self.code.emit(op::LoadHole { dst: heritage });
        }
        let has_body_scope = self.enter_scope(class.body_scope);
        self.create_private_names(&class);
        let mut sides = [self.side(&class, prototype, false), self.side(&class, constructor, true)];

        self.function.surroundings.set(Surroundings::FIELDS, class.instance_initializer.is_some());
        self.in_home_scope(sides[0].home.as_mut(), |this| {
            this.constructor(constructor, class.constructor, naming, node)
        });
        self.function.surroundings = surroundings | Surroundings::STRICT;
        self.code.at(self.tree[if class.heritage.is_some() { class.heritage } else { node }].start);
        self.runtime(prototype, Runtime::CreateClass, &[constructor.into(), heritage.into()]);
        self.name_dynamically(constructor, naming, "");
        for side in &sides {
            if let Some(home) = side.home {
                self.code.emit(op::StoreSlot { scope: home.register, slot: HomeScope::HOME_SLOT, src: side.object });
            }
        }
        self.assigning_to(NodeId::NONE, |this| this.define_members(&this.tree[class.members], &mut sides));

        let [instance, statics] = &mut sides;
        if let Some((initializer, home)) = class.instance_initializer.zip(instance.home) {
            let src = self.initializer_closure(&class, initializer, instance);
            self.code.emit(op::StoreSlot { scope: home.register, slot: HomeScope::FIELDS_SLOT, src });
        }
        if self.tree.bindings(class.name_scope).any(|binding| binding.flags.contains(BindingFlags::USED)) {
            self.initialize(class.name, constructor);
        }
        if let Some(initializer) = class.static_initializer {
            let function = self.initializer_closure(&class, initializer, statics);
            self.code.at(self.tree[node].start);
            self.call_method(function, function, constructor, &[]);
        }
        for _ in 0..u8::from(has_name) + u8::from(has_body_scope) {
            self.close_scope();
        }
        self.code.copy(dst, constructor);
        self.code.release(top);
        self.function.surroundings = surroundings;
    }

    fn side(&mut self, class: &Class, object: Reg, is_static: bool) -> Side {
        let uses_home = |function: FunctionId| self.tree[function].uses.contains(Uses::HOME);
        let is_needed = match is_static {
            true => class.static_initializer.is_some_and(uses_home),
            false => class.instance_initializer.is_some() || uses_home(class.constructor),
        };
        let has_user = self.tree[class.members].iter().any(|&member| {
            self.needs_home(member)
                && matches!(self.tree[member].kind, Kind::Property { is_static: own, .. } if own == is_static)
        });
        Side { object, home: (is_needed || has_user).then(|| self.create_home_scope()) }
    }

    fn initializer_closure(&mut self, class: &Class, initializer: FunctionId, side: &mut Side) -> Reg {
        let (dst, is_static) = (self.code.allocate(), class.static_initializer == Some(initializer));
        let (start, end) = class.initializer_ranges[usize::from(is_static)];
        self.in_home_scope(side.home.as_mut(), |this| {
            let template = this.template_of(initializer, Naming::None, Some(this.tree[initializer].start));
            let appearance = Appearance {
                start,
                end,
                is_instance_initializer: !is_static,
                is_static_initializer: is_static,
                ..template.appearance
            };
            this.create_closure(dst, FunctionTemplate { appearance, ..template });
        });
        dst
    }

    /// Makes a name for each private field, and one brand for the private methods of each side.
    fn create_private_names(&mut self, class: &Class) {
        let (tree, top) = (self.tree, self.code.top());
        let (field, mut brands) = (self.code.allocate(), [None; 2]);
        for binding in tree.bindings(class.body_scope).filter(|binding| binding.kind != BindingKind::Hidden) {
            let brand = &mut brands[usize::from(binding.flags.contains(BindingFlags::STATIC))];
            let src = if binding.kind == BindingKind::PrivateField {
                let description = self.name_argument(binding.name);
                self.runtime(field, Runtime::NewPrivateName, &[description]);
                field
            } else {
                *brand.get_or_insert_with(|| {
                    let (dst, description) = (self.code.allocate(), self.name_argument(class.name));
                    self.runtime(dst, Runtime::NewBrand, &[description]);
                    dst
                })
            };
            self.initialize(binding.name, src);
        }
        self.code.release(top);
    }

    fn define_members(&mut self, members: &[NodeId], sides: &mut [Side; 2]) {
        // The object stays in the register before the key, as the first argument of one definition after another.
        let (object, mut held) = (self.code.allocate(), None);
        for &member in members {
            match self.tree[member].kind {
                Kind::Field { key, saved_key, .. } if saved_key != Name::EMPTY => {
                    let (key, _) = self.property_key(key);
                    self.initialize(saved_key, key);
                }
                Kind::Property { kind, is_static, key, .. } => {
                    let side = &mut sides[usize::from(is_static)];
                    if let Kind::PrivateName(name) = self.tree[key].kind {
                        let src = self.code.allocate();
                        self.property_value(member, Naming::Static(name), side.home.as_mut(), src);
                        self.store_place(self.find(name).part(if kind == PropertyKind::Setter { 2 } else { 1 }), src);
                    } else {
                        if held.replace(is_static) != Some(is_static) {
                            self.code.copy(object, side.object);
                        }
                        self.define_method(object, member, kind, key, side);
                    }
                }
                _ => {}
            }
            self.code.release(object.plus(1));
        }
        self.code.release(object);
    }

    fn define_method(&mut self, object: Reg, member: NodeId, kind: PropertyKind, key: NodeId, side: &mut Side) {
        let ((key, naming), function) = (self.property_key(key), self.code.allocate());
        self.property_value(member, naming, side.home.as_mut(), function);
        let arguments = [object.into(), key.into(), function.into(), Argument::Bool(false)];
        match kind {
            PropertyKind::Getter => self.runtime(function, Runtime::DefineGetter, &arguments),
            PropertyKind::Setter => self.runtime(function, Runtime::DefineSetter, &arguments),
            _ => self.runtime(function, Runtime::DefineMethod, &arguments[..3]),
        }
    }

    /// The body of an initializer: the brand for the private methods, then the fields and static blocks in order.
    pub(super) fn initialize_members(&mut self, members: &[NodeId]) {
        let (tree, top) = (self.tree, self.code.top());
        let private_method = members.iter().find_map(|&member| match tree[member].kind {
            Kind::Property { key, .. } => Some(tree[key]),
            _ => None,
        });
        if let Some(method) = private_method
            && let Kind::PrivateName(name) = method.kind
        {
            let key = self.variable_value(self.find(name), method.start);
            self.code.at(method.start);
            self.code.emit(op::DefinePrivate { object: Reg::THIS, key, src: key });
        }
        for &member in members {
            self.code.release(top);
            match tree[member].kind {
                Kind::Field { key, value, saved_key, .. } => {
                    self.count_node(crate::BlockKind::Statement, 0, member);
                    self.stop_at(value);
                    self.define_field(key, value, saved_key, tree[member].start)
                }
                Kind::Block { .. } => self.without_continuation(member, |this| this.statement(member)),
                _ => {}
            }
        }
        self.code.release(top);
    }

    fn define_field(&mut self, key: NodeId, value: NodeId, saved_key: Name, at: u32) {
        let object = Reg::THIS;
        if let Some(name) = self.named_key(key) {
            let src = self.named_value(value, Naming::Static(name));
            self.code.at(at);
            return self.define_named(object, name, src);
        }
        if let Kind::PrivateName(name) = self.tree[key].kind {
            let (src, key) = (self.named_value(value, Naming::Static(name)), self.variable_value(self.find(name), at));
            self.code.at(at);
            return self.code.emit(op::DefinePrivate { object, key, src });
        }
        let key =
            if saved_key == Name::EMPTY { self.temporary(key) } else { self.variable_value(self.find(saved_key), at) };
        let src = self.named_value(value, Naming::Dynamic(key));
        self.code.at(at);
        self.code.emit(op::DefineKeyed { object, key, src });
    }
}
