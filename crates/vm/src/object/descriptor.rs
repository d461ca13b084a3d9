//! Attributes, properties and property descriptors.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::Kind;
use crate::memory::cell::cell;
use crate::object::Object;
use crate::value::{Value, name};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Attributes(pub(crate) u8);

impl Attributes {
    pub const NONE: Attributes = Attributes(0);
    pub const WRITABLE: Attributes = Attributes(1);
    pub const ENUMERABLE: Attributes = Attributes(2);
    pub const CONFIGURABLE: Attributes = Attributes(4);
    /// The value is an [`Accessor`] cell.
    pub const ACCESSOR: Attributes = Attributes(8);
    /// The slot holds a one-slot scope, and that holds the value: for a global that code has cached.
    pub(crate) const IN_CELL: Attributes = Attributes(16);
    /// What assignment gives.
    pub const ALL: Attributes = Attributes(7);
    /// What a built-in method has: all but enumerable.
    pub const HIDDEN: Attributes = Attributes(5);

    #[inline(always)]
    pub const fn has(self, any: Attributes) -> bool {
        self.0 & any.0 != 0
    }

    #[must_use]
    pub const fn with(self, other: Attributes) -> Attributes {
        Attributes(self.0 | other.0)
    }

    #[must_use]
    pub const fn without(self, other: Attributes) -> Attributes {
        Attributes(self.0 & !other.0)
    }

    #[must_use]
    pub const fn with_if(self, other: Attributes, condition: bool) -> Attributes {
        if condition { self.with(other) } else { self.without(other) }
    }

    pub const fn writable(self) -> bool {
        self.has(Attributes::WRITABLE)
    }

    pub const fn enumerable(self) -> bool {
        self.has(Attributes::ENUMERABLE)
    }

    pub const fn configurable(self) -> bool {
        self.has(Attributes::CONFIGURABLE)
    }

    pub const fn is_accessor(self) -> bool {
        self.has(Attributes::ACCESSOR)
    }
}

cell! {
    /// Never changed once made, so properties can share one.
    pub struct Accessor {
        pub getter: Option<Object>,
        pub setter: Option<Object>,
    }
}

impl Accessor {
    pub fn new(vm: &mut Vm, getter: Option<Object>, setter: Option<Object>) -> Accessor {
        let accessor: Accessor = vm.new_cell(Kind::Accessor);
        accessor.set_getter(vm, getter);
        accessor.set_setter(vm, setter);
        accessor
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, receiver: Value) -> Completion {
        self.getter(vm).map_or(Ok(Value::UNDEFINED), |getter| getter.call(vm, receiver, &[]))
    }

    /// False if there is no setter.
    #[inline]
    pub fn set(self, vm: &mut Vm, receiver: Value, value: Value) -> Completion<bool> {
        self.setter(vm).map_or(Ok(false), |setter| setter.call(vm, receiver, &[value]).map(|_| true))
    }
}

/// An own property, complete.
#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub value: Value,
    pub attributes: Attributes,
}

impl Property {
    #[inline(always)]
    pub fn new(value: impl Into<Value>, attributes: Attributes) -> Property {
        Property { value: value.into(), attributes }
    }

    pub fn of_accessor(accessor: Accessor, attributes: Attributes) -> Property {
        Property::new(Value::cell(accessor), attributes.without(Attributes::WRITABLE).with(Attributes::ACCESSOR))
    }

    #[inline(always)]
    pub fn accessor(self) -> Option<Accessor> {
        self.attributes.is_accessor().then(|| self.value.assume())
    }

    /// The value, calling any getter.
    #[inline]
    pub fn get(self, vm: &mut Vm, receiver: Value) -> Completion {
        self.accessor().map_or(Ok(self.value), |accessor| accessor.get(vm, receiver))
    }

    pub fn to_descriptor(self, vm: &Vm) -> Descriptor {
        let Some(accessor) = self.accessor() else { return Descriptor::data(self.value, self.attributes) };
        Descriptor {
            get: Some(accessor.getter(vm)),
            set: Some(accessor.setter(vm)),
            enumerable: Some(self.attributes.enumerable()),
            configurable: Some(self.attributes.configurable()),
            ..Descriptor::default()
        }
    }
}

/// <https://tc39.es/ecma262/#sec-property-descriptor-specification-type>
#[derive(Clone, Copy, Default, Debug)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub writable: Option<bool>,
    pub get: Option<Option<Object>>,
    pub set: Option<Option<Object>>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    #[inline]
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Descriptor {
        Descriptor {
            value: Some(value.into()),
            writable: Some(attributes.writable()),
            enumerable: Some(attributes.enumerable()),
            configurable: Some(attributes.configurable()),
            ..Descriptor::default()
        }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Whether this may be applied to an existing property.
    /// <https://tc39.es/ecma262/#sec-validateandapplypropertydescriptor>
    pub fn is_compatible_with(&self, vm: &mut Vm, current: Property) -> bool {
        let attributes = current.attributes;
        if attributes.configurable() {
            return true;
        }
        if self.configurable == Some(true) || self.enumerable.is_some_and(|wanted| wanted != attributes.enumerable()) {
            return false;
        }
        match current.accessor() {
            Some(accessor) => {
                !self.is_data()
                    && self.get.is_none_or(|getter| getter == accessor.getter(vm))
                    && self.set.is_none_or(|setter| setter == accessor.setter(vm))
            }
            None if self.is_accessor() => false,
            None if attributes.writable() => true,
            None => self.writable != Some(true) && self.value.is_none_or(|value| value.same_value(vm, current.value)),
        }
    }

    /// The property that results from applying this to `current`.
    pub fn applied_to(&self, vm: &mut Vm, current: Option<Property>) -> Property {
        let current = current.unwrap_or(Property::new(Value::UNDEFINED, Attributes::NONE));
        let (old, accessor) = (current.attributes, current.accessor());
        let attributes = Attributes::NONE
            .with_if(Attributes::ENUMERABLE, self.enumerable.unwrap_or(old.enumerable()))
            .with_if(Attributes::CONFIGURABLE, self.configurable.unwrap_or(old.configurable()));
        if self.is_accessor() || (accessor.is_some() && !self.is_data()) {
            let getter = self.get.unwrap_or_else(|| accessor?.getter(vm));
            let setter = self.set.unwrap_or_else(|| accessor?.setter(vm));
            return Property::of_accessor(Accessor::new(vm, getter, setter), attributes);
        }
        let value = self.value.unwrap_or(if accessor.is_some() { Value::UNDEFINED } else { current.value });
        Property::new(value, attributes.with_if(Attributes::WRITABLE, self.writable.unwrap_or(old.writable())))
    }

    /// <https://tc39.es/ecma262/#sec-topropertydescriptor>
    pub fn from_value(vm: &mut Vm, value: Value) -> Completion<Descriptor> {
        let Some(object) = value.as_object() else {
            return Err(vm.type_error(&format!("Property description must be an object: {}", value.display(vm))));
        };
        let field = |vm: &mut Vm, key| object.has_key(vm, key)?.then(|| object.get(vm, key)).transpose();
        let flag = |vm: &mut Vm, key| Ok(field(vm, key)?.map(|value| value.to_boolean(vm)));
        let function = |vm: &mut Vm, key, role: &str| match field(vm, key)? {
            Some(value) if !value.is_undefined() && value.as_callable(vm).is_none() => {
                Err(vm.type_error(&format!("{role} must be a function: {}", value.display(vm))))
            }
            value => Ok(value.map(Value::as_object)),
        };
        let descriptor = Descriptor {
            enumerable: flag(vm, name::enumerable)?,
            configurable: flag(vm, name::configurable)?,
            value: field(vm, name::value)?,
            writable: flag(vm, name::writable)?,
            get: function(vm, name::get, "Getter")?,
            set: function(vm, name::set, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            let message =
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute";
            return Err(vm.type_error(message));
        }
        Ok(descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
    pub fn to_object(&self, vm: &mut Vm) -> Completion<Object> {
        let function = |function: Option<Object>| function.map_or(Value::UNDEFINED, Value::from);
        let whole = match (self.value.zip(self.writable), self.get.zip(self.set)) {
            (Some((value, writable)), _) => Some((vm.realm().data_descriptor_shape(vm), value, writable.into())),
            (_, Some((get, set))) => Some((vm.realm().accessor_descriptor_shape(vm), function(get), function(set))),
            _ => None,
        };
        if let Some(((shape, first, second), (enumerable, configurable))) =
            whole.zip(self.enumerable.zip(self.configurable))
        {
            return Ok(Object::with_values(vm, shape, [first, second, enumerable.into(), configurable.into()]));
        }
        let object = Object::new(vm);
        for (key, value) in [
            (name::value, self.value),
            (name::writable, self.writable.map(Value::from)),
            (name::get, self.get.map(function)),
            (name::set, self.set.map(function)),
            (name::enumerable, self.enumerable.map(Value::from)),
            (name::configurable, self.configurable.map(Value::from)),
        ] {
            if let Some(value) = value {
                object.add_property(vm, key, Property::new(value, Attributes::ALL))?;
            }
        }
        Ok(object)
    }
}
