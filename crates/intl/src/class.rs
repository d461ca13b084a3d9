//! The classes of both namespaces: making them, making their instances, and knowing those again.

use glowplug_builtins::for_extensions::{callee_name, define_tag, incompatible_receiver, new_constructor};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Intrinsic, Kind, Native, Object, Realm, Throw, Value, Vm, name,
};

/// Classes that share a kind are told apart by this slot, which has the number of their prototype's intrinsic.
const CLASS_SLOT: u32 = 0;

pub(crate) struct Class {
    pub namespace: Intrinsic,
    pub prototype: Intrinsic,
    pub kind: Kind,
    /// The constructor, then its own functions, then those of the prototype.
    pub natives: &'static [Native],
    pub static_count: usize,
}

impl Class {
    /// A class of `Intl` whose only static function is `supportedLocalesOf`.
    pub const fn service(prototype: Intrinsic, natives: &'static [Native]) -> Class {
        Class { namespace: Intrinsic::Intl, prototype, kind: Kind::IntlObject, natives, static_count: 1 }
    }

    pub const fn temporal(prototype: Intrinsic, static_count: usize, natives: &'static [Native]) -> Class {
        Class { namespace: Intrinsic::Temporal, prototype, kind: Kind::TemporalValue, natives, static_count }
    }

    /// As in "Intl.Collator".
    pub fn full_name(&self) -> String {
        let namespace = if self.namespace == Intrinsic::Intl { "Intl" } else { "Temporal" };
        format!("{namespace}.{}", self.natives[0].name)
    }

    pub fn define(&self, vm: &mut Vm) -> Completion<()> {
        let (statics, methods) = self.natives[1..].split_at(self.static_count);
        let prototype = Object::new(vm);
        vm.realm().set_intrinsic(vm, self.prototype, prototype);
        let constructor = new_constructor(vm, &self.natives[0], self.prototype)?;
        constructor.install(vm, statics)?;
        prototype.install(vm, methods)?;
        define_tag(vm, prototype, &self.full_name())?;
        let key = vm.key(self.natives[0].name);
        vm.intrinsic(self.namespace).define(vm, key, constructor, Attributes::HIDDEN)
    }

    pub fn prototype_in(&self, vm: &mut Vm, realm: Realm) -> Completion<Object> {
        realm.intrinsic(vm, self.namespace).materialize(vm)?;
        Ok(realm.intrinsic(vm, self.prototype))
    }

    /// <https://tc39.es/ecma262/#sec-ordinarycreatefromconstructor>, for a realm that may not have made the class yet.
    pub fn instantiate(&self, vm: &mut Vm, new_target: Option<Object>) -> Completion<Object> {
        let prototype = match new_target {
            None => self.prototype_in(vm, vm.realm())?,
            Some(target) => match target.get(vm, name::prototype)?.as_object() {
                Some(prototype) => prototype,
                None => {
                    let realm = target.function_realm(vm)?;
                    self.prototype_in(vm, realm)?
                }
            },
        };
        let object = Object::create(vm, self.kind, Some(prototype))?;
        mark(vm, object, self.prototype);
        Ok(object)
    }

    pub fn require_new(&self, vm: &mut Vm, call: Call) -> Completion<Object> {
        call.new_target().ok_or_else(|| vm.type_error(&format!("Constructor {} requires 'new'", self.full_name())))
    }

    pub fn recognize(&self, vm: &Vm, value: Value) -> Option<Object> {
        // A duration has its kind to itself, and needs all of its slots.
        let object = value.as_kind(vm, self.kind)?;
        (self.kind == Kind::TemporalDuration || is_marked(vm, object, self.prototype)).then_some(object)
    }

    pub fn this(&self, vm: &mut Vm, call: Call) -> Completion<Object> {
        self.recognize(vm, call.this()).ok_or_else(|| self.refuse_receiver(vm, call))
    }

    #[cold]
    pub fn refuse_receiver(&self, vm: &mut Vm, call: Call) -> Throw {
        incompatible_receiver(vm, &format!("{}.prototype.{}", self.full_name(), callee_name(vm, call)), call.this())
    }
}

pub(crate) fn mark(vm: &mut Vm, object: Object, prototype: Intrinsic) {
    object.set_internal(vm, CLASS_SLOT, Value::int(prototype as i32));
}

pub(crate) fn is_marked(vm: &Vm, object: Object, prototype: Intrinsic) -> bool {
    object.internal(vm, CLASS_SLOT) == Value::int(prototype as i32)
}
