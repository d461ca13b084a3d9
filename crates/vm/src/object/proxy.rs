//! <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>
//!
//! A proxy is laid out as a function that has captured its target and handler, so that calling one is not special.

use super::Behavior;
use crate::Vm;
use crate::execution::ic::sandbox::{self, Variable};
use crate::execution::{Call, Completion, Native, Scope, Throw};
use crate::memory::{Cell, Kind, List, Table};
use crate::object::{Descriptor, Function, Object, Property, Shape};
use crate::value::{PropertyKey, Value, name};

pub(crate) static NATIVES: [Native; 1] = [Native::method("", 0, call_or_construct)];

impl Object {
    pub fn new_proxy(vm: &mut Vm, target: Object, handler: Object) -> Completion<Object> {
        let (shape, code) = (Shape::root(vm, None, Kind::Proxy, 0)?, vm.native_code(&NATIVES[0]));
        let parts = Scope::of(vm, &[target.into(), handler.into()]);
        let flags = target.flags(vm) & (Object::CALLABLE | Object::CONSTRUCTOR) | Object::EXOTIC_ELEMENTS;
        Ok(Function::allocate(vm, shape, Kind::Proxy, flags, code, Some(parts)).object())
    }

    pub fn revoke_proxy(self, vm: &mut Vm) {
        (0..2).for_each(|part| Function(self.0).set_captured(vm, part, Value::NULL));
    }

    /// A proxy's target and handler, unless it has been revoked.
    pub fn proxy_parts(self, vm: &Vm) -> Option<(Object, Object)> {
        Function(self.0).captured(vm, 0).as_object().zip(Function(self.0).captured(vm, 1).as_object())
    }

    pub fn live_proxy_parts(self, vm: &mut Vm, operation: &str) -> Completion<(Object, Object)> {
        self.proxy_parts(vm)
            .ok_or_else(|| vm.type_error(&format!("Cannot perform '{operation}' on a proxy that has been revoked")))
    }
}

struct Trap {
    name: PropertyKey,
    target: Object,
    handler: Object,
    function: Option<Object>,
}

impl Trap {
    fn find(vm: &mut Vm, proxy: Object, name: PropertyKey) -> Completion<Trap> {
        vm.check_stack()?;
        let (target, handler) =
            proxy.proxy_parts(vm).map_or_else(|| proxy.live_proxy_parts(vm, &name.display(vm)), Ok)?;
        Ok(Trap { name, target, handler, function: Value::from(handler).get_method(vm, name)? })
    }

    /// Calls the trap with the target, any key, and `more`. `None` if the handler has no such trap.
    fn call(&self, vm: &mut Vm, key: Option<PropertyKey>, more: &[Value]) -> Completion<Option<Value>> {
        let Some(function) = self.function else { return Ok(None) };
        let mut arguments = [self.target.into(); 4];
        let start = 1 + usize::from(key.is_some());
        if let Some(key) = key {
            arguments[1] = key.to_value(vm);
        }
        arguments[start..start + more.len()].copy_from_slice(more);
        function.call(vm, self.handler.into(), &arguments[..start + more.len()]).map(Some)
    }

    fn ask(&self, vm: &mut Vm, key: Option<PropertyKey>, more: &[Value]) -> Completion<Option<bool>> {
        Ok(self.call(vm, key, more)?.map(|answer| answer.to_boolean(vm)))
    }

    #[cold]
    fn violation(&self, vm: &mut Vm, key: Option<PropertyKey>, complaint: &str) -> Throw {
        let about = key.map_or(String::new(), |key| format!(" for property '{}'", key.display(vm)));
        vm.type_error(&format!("'{}' on proxy: trap result{about} {complaint}", self.name.display(vm)))
    }

    /// The trap has said that the target's property is absent.
    fn check_may_hide(&self, vm: &mut Vm, key: PropertyKey) -> Completion<()> {
        match self.target.get_own_property(vm, key)? {
            Some(property) if !property.attributes.configurable() || !self.target.is_extensible(vm)? => {
                Err(self.violation(vm, Some(key), "hides a property that the proxy target cannot lose"))
            }
            _ => Ok(()),
        }
    }

    /// The trap has said that the property is as `descriptor` has it, where the target's is `current`.
    fn check_descriptor(
        &self,
        vm: &mut Vm,
        key: PropertyKey,
        descriptor: &Descriptor,
        current: Option<Property>,
        extensible: bool,
    ) -> Completion<()> {
        let valid = match current {
            None => extensible && descriptor.configurable != Some(false),
            Some(current) if current.attributes.configurable() => descriptor.configurable != Some(false),
            Some(current) => {
                descriptor.is_compatible_with(vm, current)
                    && !(current.attributes.writable() && descriptor.writable == Some(false))
            }
        };
        if valid { Ok(()) } else { Err(self.violation(vm, Some(key), "is incompatible with the proxy target")) }
    }

    /// The trap has read or written `value`.
    fn check_value(&self, vm: &mut Vm, key: PropertyKey, value: Value, reading: bool) -> Completion<()> {
        // Every property of a regular object is configurable.
        if self.target.regular_shape(vm).is_some() {
            return Ok(());
        }
        let fixed = self.target.get_own_property(vm, key)?.filter(|property| !property.attributes.configurable());
        let valid = fixed.is_none_or(|property| match property.accessor() {
            Some(accessor) if reading => accessor.getter(vm).is_some() || value.is_undefined(),
            Some(accessor) => accessor.setter(vm).is_some(),
            None => property.attributes.writable() || value.same_value(vm, property.value),
        });
        if valid {
            Ok(())
        } else {
            Err(self.violation(vm, Some(key), "disagrees with a non-configurable property of the proxy target"))
        }
    }

    fn check_prototype(&self, vm: &mut Vm, prototype: Option<Object>) -> Completion<()> {
        if self.target.is_extensible(vm)? || self.target.get_prototype_of(vm)? == prototype {
            return Ok(());
        }
        Err(self.violation(vm, None, "is not the prototype of the non-extensible proxy target"))
    }
}

pub(super) fn get_prototype_of(vm: &mut Vm, proxy: Object) -> Completion<Option<Object>> {
    let trap = Trap::find(vm, proxy, name::getPrototypeOf)?;
    let Some(result) = trap.call(vm, None, &[])? else { return trap.target.get_prototype_of(vm) };
    if !result.is_object() && !result.is_null() {
        return Err(trap.violation(vm, None, "is neither an object nor null"));
    }
    trap.check_prototype(vm, result.as_object()).map(|()| result.as_object())
}

pub(super) fn set_prototype_of(vm: &mut Vm, proxy: Object, prototype: Option<Object>) -> Completion<bool> {
    let trap = Trap::find(vm, proxy, name::setPrototypeOf)?;
    match trap.ask(vm, None, &[prototype.map_or(Value::NULL, Value::from)])? {
        None => trap.target.set_prototype_of(vm, prototype),
        Some(done) => Ok(done && trap.check_prototype(vm, prototype).map(|()| true)?),
    }
}

pub(super) fn is_extensible(vm: &mut Vm, proxy: Object) -> Completion<bool> {
    let trap = Trap::find(vm, proxy, name::isExtensible)?;
    let (answer, truth) = (trap.ask(vm, None, &[])?, trap.target.is_extensible(vm)?);
    if answer == Some(!truth) {
        Err(trap.violation(vm, None, "does not reflect extensibility of proxy target"))
    } else {
        Ok(truth)
    }
}

pub(super) fn prevent_extensions(vm: &mut Vm, proxy: Object) -> Completion<bool> {
    let trap = Trap::find(vm, proxy, name::preventExtensions)?;
    match trap.ask(vm, None, &[])? {
        None => trap.target.prevent_extensions(vm),
        Some(true) if trap.target.is_extensible(vm)? => {
            Err(trap.violation(vm, None, "is true but the proxy target is extensible"))
        }
        Some(done) => Ok(done),
    }
}

/// A proxy has no realm of its own, although its code does.
fn call_or_construct(vm: &mut Vm, call: Call) -> Completion {
    match vm.frame.caller(vm).map(|caller| caller.frame.callee().code(vm).realm(vm)) {
        Some(realm) if realm != vm.realm() => vm.in_realm(realm, |vm| run_call_trap(vm, call)),
        _ => run_call_trap(vm, call),
    }
}

fn run_call_trap(vm: &mut Vm, call: Call) -> Completion {
    let new_target = call.new_target();
    let trap =
        Trap::find(vm, call.callee().object(), if new_target.is_some() { name::construct } else { name::apply })?;
    if trap.function.is_none() {
        return match new_target {
            Some(new_target) => trap.target.construct(vm, call.args(), new_target).map(Value::from),
            None => trap.target.call(vm, call.this(), call.args()),
        };
    }
    let arguments = Object::array_of(vm, call.args())?.into();
    let Some(new_target) = new_target else {
        return Ok(trap.call(vm, None, &[call.this(), arguments])?.unwrap_or(Value::UNDEFINED));
    };
    let result = trap.call(vm, None, &[arguments, new_target.into()])?.filter(|result| result.is_object());
    result.ok_or_else(|| trap.violation(vm, None, "is not an object"))
}

pub(crate) struct Proxy;

impl Behavior for Proxy {
    fn claims(&self, _: &Vm, _: PropertyKey) -> bool {
        true
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<Option<Property>> {
        let trap = Trap::find(vm, proxy, name::getOwnPropertyDescriptor)?;
        let Some(result) = trap.call(vm, Some(key), &[])? else { return trap.target.get_own_property(vm, key) };
        if result.is_undefined() {
            return trap.check_may_hide(vm, key).map(|()| None);
        }
        if !result.is_object() {
            return Err(trap.violation(vm, Some(key), "is neither an object nor undefined"));
        }
        let (current, extensible) = (trap.target.get_own_property(vm, key)?, trap.target.is_extensible(vm)?);
        let property = Descriptor::from_value(vm, result)?.applied_to(vm, None);
        trap.check_descriptor(vm, key, &property.to_descriptor(vm), current, extensible).map(|()| Some(property))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        proxy: Object,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, name::defineProperty)?;
        if trap.function.is_none() {
            return trap.target.define_own_property(vm, key, descriptor);
        }
        let described = descriptor.to_object(vm)?;
        if trap.ask(vm, Some(key), &[described.into()])? != Some(true) {
            return Ok(false);
        }
        let (current, extensible) = (trap.target.get_own_property(vm, key)?, trap.target.is_extensible(vm)?);
        trap.check_descriptor(vm, key, descriptor, current, extensible).map(|()| true)
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<bool> {
        let trap = Trap::find(vm, proxy, name::deleteProperty)?;
        match trap.ask(vm, Some(key), &[])? {
            None => trap.target.delete(vm, key),
            Some(done) => Ok(done && trap.check_may_hide(vm, key).map(|()| true)?),
        }
    }

    fn has_property(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> Completion<Option<bool>> {
        let trap = Trap::find(vm, proxy, name::has)?;
        Ok(Some(match trap.ask(vm, Some(key), &[])? {
            None => trap.target.has_property(vm, key)?,
            Some(found) => found || trap.check_may_hide(vm, key).map(|()| false)?,
        }))
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, receiver: Value) -> Completion<Option<Value>> {
        if let Variable::Found(value) = sandbox::load(vm, proxy, key)? {
            return Ok(Some(value));
        }
        let trap = Trap::find(vm, proxy, name::get)?;
        match trap.call(vm, Some(key), &[receiver])? {
            None => trap.target.get_with_receiver(vm, key, receiver).map(Some),
            Some(value) => trap.check_value(vm, key, value, true).map(|()| Some(value)),
        }
    }

    fn set(
        &self,
        vm: &mut Vm,
        proxy: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> Completion<Option<bool>> {
        let trap = Trap::find(vm, proxy, name::set)?;
        Ok(Some(match trap.ask(vm, Some(key), &[value, receiver])? {
            None => trap.target.set_with_receiver(vm, key, value, receiver)?,
            Some(done) => done && trap.check_value(vm, key, value, false).map(|()| true)?,
        }))
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> Completion<List> {
        let trap = Trap::find(vm, proxy, name::ownKeys)?;
        let Some(result) = trap.call(vm, None, &[])? else { return trap.target.own_keys(vm) };
        let result = result.require_object(vm, "The result of an 'ownKeys' trap")?;
        let (mut keys, unseen) = (List::new(), Table::new(vm, 0));
        for position in 0..result.length(vm)? {
            let value = result.get_at(vm, position)?;
            if !value.is_string() && value.as_symbol().is_none() {
                return Err(vm.type_error(&format!("{} is not a valid property name", value.display(vm))));
            }
            let key = value.to_key(vm)?;
            keys.push(vm, key.0)?;
            unseen.set(vm, key.0, Value::TRUE)?;
        }
        if unseen.len(vm) != keys.len() {
            return Err(trap.violation(vm, None, "has duplicate entries"));
        }
        let (extensible, target_keys) = (trap.target.is_extensible(vm)?, trap.target.own_keys(vm)?);
        let mut missing = None;
        for index in 0..target_keys.len() {
            let key = PropertyKey(target_keys.get(vm, index));
            let fixed =
                trap.target.get_own_property(vm, key)?.is_some_and(|property| !property.attributes.configurable());
            if !unseen.remove(vm, key.0) && (fixed || !extensible) {
                missing = missing.or(Some(key));
            }
        }
        match missing {
            Some(key) => Err(trap.violation(vm, None, &format!("did not include '{}'", key.display(vm)))),
            None if !extensible && unseen.len(vm) > 0 => {
                Err(trap.violation(vm, None, "has extra keys but proxy target is non-extensible"))
            }
            None => Ok(keys),
        }
    }
}
