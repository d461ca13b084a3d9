//! <https://tc39.es/ecma262/#sec-operations-on-objects>

use crate::Vm;
use crate::execution::ic::Store;
use crate::execution::{Completion, Throw};
use crate::memory::{Cell, Kind, List};
use crate::object::{Attributes, Descriptor, InterestingKey, Object, Origin};
use crate::realm::Intrinsic;
use crate::value::{PropertyKey, Value, name, symbol};

impl Object {
    #[inline]
    pub fn get(self, vm: &mut Vm, key: PropertyKey) -> Completion {
        match key.as_index() {
            Some(index) => self.get_element(vm, index),
            None => crate::execution::ic::load(vm, self, key, self.into()),
        }
    }

    /// `get_with_receiver`, through the cache.
    #[inline]
    pub fn get_for(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> Completion {
        match key.as_index() {
            Some(index) => self.dense(vm, index).map_or_else(|| self.get_with_receiver(vm, key, receiver), Ok),
            None => crate::execution::ic::load(vm, self, key, receiver),
        }
    }

    #[inline(always)]
    fn get_element(self, vm: &mut Vm, index: u32) -> Completion {
        match self.dense(vm, index) {
            Some(value) => Ok(value),
            None if self.holes_are_absent(vm) => Ok(Value::UNDEFINED),
            None => self.get_with_receiver(vm, PropertyKey::index(index), self.into()),
        }
    }

    /// `get` at any position of an array-like object.
    #[inline]
    pub fn get_at(self, vm: &mut Vm, position: u64) -> Completion {
        let key = PropertyKey::from_position(vm, position);
        self.get(vm, key)
    }

    /// Assigns, and says whether that was allowed.
    #[inline]
    pub fn try_set(self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<bool> {
        let Some(index) = key.as_index() else {
            return crate::execution::ic::store(vm, self, key, value, Store::Assign, Origin::Keyed);
        };
        if self.try_set_dense(vm, index, value) {
            return Ok(true);
        }
        if !self.has(vm, Object::ADDING_IS_UNUSUAL) && self.inherits_no_elements(vm) {
            self.store_element(vm, index, crate::object::Property::new(value, Attributes::ALL))?;
            self.cover_with_length(vm, index);
            return Ok(true);
        }
        self.set_with_receiver(vm, key, value, self.into())
    }

    /// Assigns as strict code does.
    #[inline]
    pub fn set(self, vm: &mut Vm, key: PropertyKey, value: impl Into<Value>) -> Completion<()> {
        if self.try_set(vm, key, value.into())? { Ok(()) } else { Err(Value::from(self).refused_assignment(vm, key)) }
    }

    /// <https://tc39.es/ecma262/#sec-createdataproperty>
    #[inline]
    pub fn try_create_data_property(self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<bool> {
        let Some(index) = key.as_index() else {
            return crate::execution::ic::store(vm, self, key, value, Store::Define, Origin::Keyed);
        };
        if self.has(vm, Object::ADDING_IS_UNUSUAL) {
            return self.define_own_property(vm, key, &Descriptor::data(value, Attributes::ALL));
        }
        if index < self.capacity(vm) {
            self.set_dense(vm, index, value);
        } else {
            self.store_element(vm, index, crate::object::Property::new(value, Attributes::ALL))?;
        }
        self.cover_with_length(vm, index);
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    #[inline]
    pub fn create_data_property(self, vm: &mut Vm, key: PropertyKey, value: impl Into<Value>) -> Completion<()> {
        if self.try_create_data_property(vm, key, value.into())? {
            Ok(())
        } else {
            Err(self.refused_definition(vm, key))
        }
    }

    pub fn define_or_throw(self, vm: &mut Vm, key: PropertyKey, descriptor: &Descriptor) -> Completion<()> {
        if self.define_own_property(vm, key, descriptor)? { Ok(()) } else { Err(self.refused_definition(vm, key)) }
    }

    /// Defines a data property, or throws.
    pub fn define(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        value: impl Into<Value>,
        attributes: Attributes,
    ) -> Completion<()> {
        self.define_or_throw(vm, key, &Descriptor::data(value, attributes))
    }

    pub fn delete_or_throw(self, vm: &mut Vm, key: PropertyKey) -> Completion<()> {
        if self.delete(vm, key)? {
            return Ok(());
        }
        Err(vm.type_error(&format!(
            "Cannot delete property '{}' of {}",
            key.display(vm),
            Value::from(self).display(vm)
        )))
    }

    #[cold]
    pub(crate) fn refused_definition(self, vm: &mut Vm, key: PropertyKey) -> Throw {
        let name = key.display(vm);
        let message = if self.is(vm, Kind::Proxy) {
            format!("'defineProperty' on proxy: trap returned falsish for property '{name}'")
        } else if self.has(vm, Object::NOT_EXTENSIBLE) && matches!(self.has_own_property(vm, key), Ok(false)) {
            format!("Cannot define property {name}, object is not extensible")
        } else {
            format!("Cannot redefine property: {name}")
        };
        vm.type_error(&message)
    }

    /// <https://tc39.es/ecma262/#sec-lengthofarraylike>
    #[inline]
    pub fn length(self, vm: &mut Vm) -> Completion<u64> {
        if self.is(vm, Kind::Array) {
            return Ok(self.array_length(vm).into());
        }
        self.get(vm, name::length)?.to_length(vm)
    }

    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>, for a call's arguments.
    pub fn to_list(self, vm: &mut Vm) -> Completion<List> {
        let length = self.length(vm)?;
        let length = vm.check_argument_count(length)?;
        let mut list = List::with_capacity(vm, length)?;
        for index in 0..length {
            let value = self.get_element(vm, index)?;
            list.push(vm, value)?;
        }
        Ok(list)
    }

    /// <https://tc39.es/ecma262/#sec-isarray>
    #[inline]
    pub fn is_array(self, vm: &mut Vm) -> Completion<bool> {
        let mut object = self;
        while object.is(vm, Kind::Proxy) {
            object = object.live_proxy_parts(vm, "IsArray")?.0;
        }
        Ok(object.is(vm, Kind::Array))
    }

    /// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>
    pub fn prototype_from_constructor(self, vm: &mut Vm, fallback: Intrinsic) -> Completion<Object> {
        match self.get(vm, name::prototype)?.as_object() {
            Some(prototype) => Ok(prototype),
            None => Ok(self.function_realm(vm)?.intrinsic(vm, fallback)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-speciesconstructor>
    pub fn species_constructor(self, vm: &mut Vm, default: Intrinsic) -> Completion<Object> {
        Ok(self.species(vm)?.unwrap_or_else(|| vm.intrinsic(default)))
    }

    /// `species_constructor`, with `None` for the default.
    pub fn species(self, vm: &mut Vm) -> Completion<Option<Object>> {
        let species = match self.get(vm, name::constructor)? {
            Value::UNDEFINED => Value::UNDEFINED,
            constructor => constructor.require_object(vm, "The .constructor property")?.get(vm, symbol::species)?,
        };
        if species.is_nullish() {
            return Ok(None);
        }
        species
            .as_constructor(vm)
            .map(Some)
            .ok_or_else(|| vm.type_error("object.constructor[Symbol.species] is not a constructor"))
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
    #[inline]
    pub fn ordinary_has_instance(self, vm: &mut Vm, value: Value) -> Completion<bool> {
        if !self.is_callable(vm) {
            return Ok(false);
        }
        if self.is(vm, Kind::BoundFunction) {
            vm.check_stack()?;
            return value.instance_of(vm, crate::object::Function(self.0).captured(vm, 0));
        }
        let Some(mut object) = value.as_object() else { return Ok(false) };
        let prototype = self.get(vm, name::prototype)?;
        if !prototype.is_object() {
            let message = format!("Function has non-object prototype '{}' in instanceof check", prototype.display(vm));
            return Err(vm.type_error(&message));
        }
        while let Some(above) = object.get_prototype_of(vm)? {
            if Value::from(above) == prototype {
                return Ok(true);
            }
            object = above;
        }
        Ok(false)
    }
}

impl Value {
    /// The object in which a primitive's properties are looked up. `None` for `undefined` and `null`.
    #[inline]
    pub fn lookup_start(self, vm: &Vm) -> Option<Object> {
        use crate::value::Unpacked;
        Some(vm.intrinsic(match self.unpack() {
            Unpacked::Object(object) => return Some(object),
            Unpacked::Undefined | Unpacked::Null => return None,
            Unpacked::Boolean(_) => Intrinsic::BooleanPrototype,
            Unpacked::Number(_) => Intrinsic::NumberPrototype,
            Unpacked::String(_) => Intrinsic::StringPrototype,
            Unpacked::Symbol(_) => Intrinsic::SymbolPrototype,
            Unpacked::BigInt(_) => Intrinsic::BigIntPrototype,
        }))
    }

    /// <https://tc39.es/ecma262/#sec-getv>, with no wrapper made.
    #[inline]
    pub fn get(self, vm: &mut Vm, key: PropertyKey) -> Completion {
        match self.as_object() {
            Some(object) => object.get(vm, key),
            None => self.get_of_primitive(vm, key),
        }
    }

    fn get_of_primitive(self, vm: &mut Vm, key: PropertyKey) -> Completion {
        if let Some(property) = self.as_string().and_then(|string| string.own_property(vm, key)) {
            return Ok(property.value);
        }
        match self.lookup_start(vm) {
            Some(prototype) => prototype.get_for(vm, key, self),
            None => {
                let message = format!("Cannot read properties of {} (reading '{}')", self.display(vm), key.display(vm));
                Err(vm.type_error(&message))
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-putvalue> for a property of any value.
    #[inline]
    pub fn put(self, vm: &mut Vm, key: PropertyKey, value: Value, strict: bool) -> Completion<()> {
        let done = match (self.as_object(), self.lookup_start(vm)) {
            (Some(object), _) => object.try_set(vm, key, value)?,
            (None, Some(prototype)) => {
                self.as_string().and_then(|string| string.own_property(vm, key)).is_none()
                    && prototype.set_with_receiver(vm, key, value, self)?
            }
            (None, None) => {
                let message = format!("Cannot set properties of {} (setting '{}')", self.display(vm), key.display(vm));
                return Err(vm.type_error(&message));
            }
        };
        if done || !strict { Ok(()) } else { Err(self.refused_assignment(vm, key)) }
    }

    /// Says why an assignment was refused, running no script.
    #[cold]
    pub fn refused_assignment(self, vm: &mut Vm, key: PropertyKey) -> Throw {
        let (name, target, type_name) = (key.display(vm), self.display(vm), self.type_of(vm).to_rust(vm));
        let mut found = self.as_string().and_then(|string| string.own_property(vm, key));
        let mut next = self.lookup_start(vm);
        while let (None, Some(object)) = (found, next) {
            if object.is(vm, Kind::Proxy) {
                return vm.type_error(&format!("'set' on proxy: trap returned falsish for property '{name}'"));
            }
            found = object.get_own_property(vm, key).ok().flatten();
            next = object.shape(vm).prototype(vm);
        }
        vm.type_error(&match found.map(|property| property.attributes) {
            Some(attributes) if attributes.is_accessor() => {
                format!("Cannot set property {name} of {target} which has only a getter")
            }
            Some(attributes) if !attributes.writable() => {
                format!("Cannot assign to read only property '{name}' of {type_name} '{target}'")
            }
            _ if self.is_object() => format!("Cannot add property {name}, object is not extensible"),
            _ => format!("Cannot create property '{name}' on {type_name} '{target}'"),
        })
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    #[inline]
    pub fn get_method(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Object>> {
        self.get(vm, key)?.as_method(vm)
    }

    #[inline]
    pub(crate) fn as_method(self, vm: &mut Vm) -> Completion<Option<Object>> {
        if self.is_nullish() { Ok(None) } else { self.require_callable(vm).map(Some) }
    }

    /// <https://tc39.es/ecma262/#sec-invoke>
    pub fn invoke(self, vm: &mut Vm, key: PropertyKey, arguments: &[Value]) -> Completion {
        self.get(vm, key)?.call(vm, self, arguments)
    }

    /// <https://tc39.es/ecma262/#sec-instanceofoperator>
    #[inline]
    pub fn instance_of(self, vm: &mut Vm, target: Value) -> Completion<bool> {
        let Some(target) = target.as_object() else {
            return Err(vm.type_error("Right-hand side of 'instanceof' is not an object"));
        };
        // `Function.prototype`'s own method sets no bit. For a callable target, it and no method come to the same.
        if target.is_callable(vm) && !target.may_have(vm, InterestingKey::HasInstance) {
            return target.ordinary_has_instance(vm, self);
        }
        match Value::from(target).get_method(vm, symbol::hasInstance)? {
            Some(method) => Ok(method.call(vm, target.into(), &[self])?.to_boolean(vm)),
            None if target.is_callable(vm) => target.ordinary_has_instance(vm, self),
            None => Err(vm.type_error("Right-hand side of 'instanceof' is not callable")),
        }
    }

    #[inline]
    pub fn require_callable(self, vm: &mut Vm) -> Completion<Object> {
        self.as_callable(vm).ok_or_else(|| vm.type_error(&format!("{} is not a function", self.describe(vm))))
    }

    /// `what` begins the message.
    #[inline]
    pub fn require_object(self, vm: &mut Vm, what: &str) -> Completion<Object> {
        self.as_object().ok_or_else(|| vm.type_error(&format!("{what} is not an object")))
    }
}
