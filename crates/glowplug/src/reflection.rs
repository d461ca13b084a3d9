//! The language's operators and the methods of `Reflect`, and properties that only the host can see.

use crate::error::make_room_for;
use crate::{Context, Handle, Result, Value};
use glowplug_vm::for_builtins::{Completion, Descriptor, Kind, Object, PropertyKey, Symbol, Vm};

/// Names a property.
///
/// ```
/// # use glowplug::{Key, Value};
/// # glowplug::Runtime::new(Default::default())?.with(|cx| {
/// let (list, zero) = (cx.array_of_length(1)?, cx.property_key(Value::from(0.0))?);
/// assert!(cx.try_set(list, Key::Index(0), Value::NULL)?);
/// assert_eq!(cx.get_property(list, Key::Value(zero))?, Value::NULL);
/// assert!(cx.has(list, Key::Name("map"))? && !cx.has_own(list, Key::Name("map"))?);
/// assert!(cx.delete(list, Key::Index(0))? && !cx.delete(list, Key::Name("length"))?);
/// assert_eq!(cx.array_length(list), Some(1));
/// # Ok(()) })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Key<'k, 's> {
    Name(&'k str),
    Index(u32),
    /// It is converted as in `object[value]`.
    Value(Value<'s>),
}

impl Key<'_, '_> {
    #[inline]
    fn resolve(self, vm: &mut Vm) -> Completion<PropertyKey> {
        match self {
            Key::Name(name) => make_room_for(vm, name).map(|()| vm.key(name)),
            Key::Index(index) => Ok(PropertyKey::from_position(vm, index.into())),
            Key::Value(value) => value.raw.to_key(vm),
        }
    }
}

/// What a property holds. See [`Context::define_property`] for an example.
#[derive(Clone, Copy, Debug)]
pub enum Contents<'s> {
    Data { value: Value<'s>, is_writable: bool },
    Accessor { get: Option<Value<'s>>, set: Option<Value<'s>> },
}

/// A whole property descriptor. See [`Context::define_property`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct Property<'s> {
    pub contents: Contents<'s>,
    pub is_enumerable: bool,
    pub is_configurable: bool,
}

/// Names a property that no script can see, as `#name` does in a class. Any object can have one, even a frozen one or a proxy.
///
/// ```
/// # glowplug::Runtime::new(Default::default())?.with(|cx| {
/// let (secret, object) = (cx.private_name(), cx.eval("main.js", "Object.freeze({})")?);
/// assert_eq!(cx.get_private(object, &secret), None);
/// cx.set_private(object, &secret, 7.0.into())?;
/// assert_eq!(cx.get_private(object, &secret), Some(7.0.into()));
/// # Ok(()) })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PrivateName {
    key: PropertyKey,
    keeper: Handle,
}

impl PrivateName {
    /// In another runtime it is `None`, or by chance the key of one of that runtime's own names.
    #[inline]
    fn key(&self, vm: &Vm) -> Option<PropertyKey> {
        (self.keeper.holds(vm, self.key.to_stored()) && self.key.is_private(vm)).then_some(self.key)
    }
}

impl<'s> Context<'s> {
    #[inline]
    fn on_property<T>(
        &mut self,
        object: Value<'s>,
        key: Key<'_, 's>,
        work: impl FnOnce(&mut Vm, Object, PropertyKey) -> Completion<T>,
    ) -> Result<'s, T> {
        self.run(|vm| {
            let (object, key) = (object.raw.require_object(vm, "The target")?, key.resolve(vm)?);
            work(vm, object, key)
        })
    }

    /// `Reflect.get`. See [`Key`] for an example.
    #[inline]
    pub fn get_property(&mut self, object: Value<'s>, key: Key<'_, 's>) -> Result<'s> {
        let value = self.on_property(object, key, |vm, object, key| object.get(vm, key))?;
        Ok(self.root(value))
    }

    /// `Reflect.set`. See [`Key`] for an example.
    #[inline]
    pub fn try_set(&mut self, object: Value<'s>, key: Key<'_, 's>, value: Value<'s>) -> Result<'s, bool> {
        self.on_property(object, key, |vm, object, key| object.try_set(vm, key, value.raw))
    }

    /// `Reflect.has`. See [`Key`] for an example.
    pub fn has(&mut self, object: Value<'s>, key: Key<'_, 's>) -> Result<'s, bool> {
        self.on_property(object, key, |vm, object, key| object.has_property(vm, key))
    }

    /// `Object.hasOwn`. See [`Key`] for an example.
    pub fn has_own(&mut self, object: Value<'s>, key: Key<'_, 's>) -> Result<'s, bool> {
        self.on_property(object, key, |vm, object, key| Ok(object.get_own_property(vm, key)?.is_some()))
    }

    /// `Reflect.deleteProperty`. See [`Key`] for an example.
    pub fn delete(&mut self, object: Value<'s>, key: Key<'_, 's>) -> Result<'s, bool> {
        self.on_property(object, key, |vm, object, key| object.delete(vm, key))
    }

    /// `Reflect.defineProperty`
    ///
    /// ```
    /// # use glowplug::{Contents, Key, Property, Value};
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let contents = Contents::Data { value: Value::NULL, is_writable: false };
    /// let fixed = Property { contents, is_enumerable: true, is_configurable: false };
    /// assert!(cx.define_property(cx.global(), Key::Name("fixed"), fixed)?);
    /// assert!(!cx.try_set(cx.global(), Key::Name("fixed"), true.into())?);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define_property(&mut self, object: Value<'s>, key: Key<'_, 's>, property: Property<'s>) -> Result<'s, bool> {
        self.on_property(object, key, |vm, object, key| {
            let (enumerable, configurable) = (Some(property.is_enumerable), Some(property.is_configurable));
            let mut descriptor = Descriptor { enumerable, configurable, ..Descriptor::default() };
            match property.contents {
                Contents::Data { value, is_writable } => {
                    (descriptor.value, descriptor.writable) = (Some(value.raw), Some(is_writable));
                }
                Contents::Accessor { get, set } => {
                    descriptor.get = Some(get.map(|get| get.raw.require_callable(vm)).transpose()?);
                    descriptor.set = Some(set.map(|set| set.raw.require_callable(vm)).transpose()?);
                }
            }
            object.define_own_property(vm, key, &descriptor)
        })
    }

    /// The string or symbol that a value names a property by, in the form that is quickest to use as a key again.
    ///
    /// See [`Key`] for an example.
    pub fn property_key(&mut self, value: Value<'s>) -> Result<'s> {
        self.value(|vm| Ok(value.raw.to_key(vm)?.to_value(vm)))
    }

    /// `new Array(length)`. See [`Key`] for an example.
    pub fn array_of_length(&mut self, length: u32) -> Result<'s> {
        self.value(|vm| Object::array_of_holes(vm, length))
    }

    /// `None` for anything but an array, and for a proxy of one. See [`Key`] for an example.
    #[inline]
    pub fn array_length(&self, value: Value<'s>) -> Option<u32> {
        value.raw.as_kind(self.vm, Kind::Array).map(|array| array.array_length(self.vm))
    }

    /// `value instanceof class`
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let (class, boxed) = (cx.eval("class.js", "Number")?, cx.to_object(0.0.into())?);
    /// assert!(cx.is_callable(class) && cx.instance_of(boxed, class)? && cx.to_boolean(boxed));
    /// let (text, zero) = (cx.to_string_value(boxed)?, cx.string("0")?);
    /// assert!(cx.strict_equals(text, zero));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn instance_of(&mut self, value: Value<'s>, class: Value<'s>) -> Result<'s, bool> {
        self.run(|vm| value.raw.instance_of(vm, class.raw))
    }

    /// `left === right`. See [`Context::instance_of`] for an example.
    pub fn strict_equals(&mut self, left: Value<'s>, right: Value<'s>) -> bool {
        left.raw.strict_equals(self.vm, right.raw)
    }

    /// `typeof value === "function"`. See [`Context::instance_of`] for an example.
    #[inline]
    pub fn is_callable(&self, value: Value<'s>) -> bool {
        value.raw.as_callable(self.vm).is_some()
    }

    /// `!!value`. See [`Context::instance_of`] for an example.
    pub fn to_boolean(&self, value: Value<'s>) -> bool {
        value.raw.to_boolean(self.vm)
    }

    /// Boxes a primitive. `null` and `undefined` are a TypeError. See [`Context::instance_of`] for an example.
    #[inline]
    pub fn to_object(&mut self, value: Value<'s>) -> Result<'s> {
        if value.is_object() { Ok(value) } else { self.value(|vm| value.raw.to_object(vm)) }
    }

    /// [`Context::to_string`], with the result left in the heap. See [`Context::instance_of`] for an example.
    pub fn to_string_value(&mut self, value: Value<'s>) -> Result<'s> {
        self.value(|vm| value.raw.to_string(vm))
    }

    /// One that is like no other. See [`PrivateName`] for an example.
    pub fn private_name(&mut self) -> PrivateName {
        let symbol = Symbol::new(self.vm, None, Symbol::PRIVATE);
        PrivateName { key: symbol.into(), keeper: self.keep(Value::rooted(symbol.into())) }
    }

    /// `None` unless the value is an object that has the property. See [`PrivateName`] for an example.
    #[inline]
    pub fn get_private(&mut self, object: Value<'s>, name: &PrivateName) -> Option<Value<'s>> {
        let (object, key) = (object.raw.as_object()?, name.key(self.vm)?);
        object.get_private(self.vm, key).map(|value| self.root(value))
    }

    /// A primitive, or a name of another runtime, is a TypeError. See [`PrivateName`] for an example.
    pub fn set_private(&mut self, object: Value<'s>, name: &PrivateName, value: Value<'s>) -> Result<'s, ()> {
        self.open(&name.keeper)?;
        self.run(|vm| {
            let object = object.raw.require_object(vm, "The target")?;
            object.materialize(vm)?;
            object.set_private(vm, name.key, value.raw)
        })
    }
}
