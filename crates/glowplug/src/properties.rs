//! Reading and writing properties, and those of the stash.

use crate::error::make_room_for;
use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::{Completion, Object, PropertyKey, Vm};

fn key_of(vm: &mut Vm, name: &str) -> Completion<PropertyKey> {
    make_room_for(vm, name).map(|()| vm.key(name))
}

impl<'s> Context<'s> {
    /// `object[key]`
    ///
    /// ```
    /// # use glowplug::Value;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let list = cx.eval("list.js", "['a', 'b']")?;
    /// let length = cx.get(list, "length")?;
    /// assert_eq!(length.as_number(), Some(2.0));
    /// let last = cx.get_index(list, 1)?;
    /// assert_eq!(cx.to_string(last)?, "b");
    /// assert_eq!(cx.get_keyed(list, Value::from(1.0))?, last);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn get(&mut self, object: Value<'s>, key: &str) -> Result<'s> {
        self.value(|vm| {
            let key = key_of(vm, key)?;
            object.raw.get(vm, key)
        })
    }

    /// `object[index]`
    ///
    /// See [`Context::get`] for an example.
    pub fn get_index(&mut self, object: Value<'s>, index: u32) -> Result<'s> {
        self.value(|vm| {
            vm.poll()?;
            let key = PropertyKey::from_position(vm, index.into());
            object.raw.get(vm, key)
        })
    }

    /// As `Object.keys` gives them.
    ///
    /// See [`Context::set`] for an example.
    pub fn keys(&mut self, object: Value<'s>) -> Result<'s, Vec<Value<'s>>> {
        let array = self.value(|vm| {
            let object = object.raw.require_object(vm, "The value")?;
            let (keys, names) = (object.own_keys(vm)?, Object::new_array(vm));
            for index in 0..keys.len() {
                vm.poll()?;
                let key = PropertyKey::from_stored(keys.get(vm, index));
                if key.as_symbol().is_none()
                    && object.get_own_property(vm, key)?.is_some_and(|found| found.attributes.enumerable())
                {
                    let name = key.to_value(vm);
                    names.push(vm, name)?;
                }
            }
            Ok(names)
        })?;
        self.convert(array)
    }

    /// `object[key]`, for a key of any type.
    ///
    /// See [`Context::get`] for an example.
    pub fn get_keyed(&mut self, object: Value<'s>, key: Value<'s>) -> Result<'s> {
        self.value(|vm| {
            let key = key.raw.to_key(vm)?;
            object.raw.get(vm, key)
        })
    }

    /// Adds a property as an object literal does, so that no setter runs and `__proto__` is a name like any other.
    ///
    /// See [`Context::set`] for an example.
    pub fn add_property(&mut self, object: Value<'s>, key: &str, value: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let key = key_of(vm, key)?;
            object.raw.require_object(vm, "The target")?.create_data_property(vm, key, value.raw)
        })
    }

    /// Assigns as strict code does.
    ///
    /// ```
    /// # use glowplug::Value;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let object = cx.object()?;
    /// cx.set(object, "shown", Value::NULL)?;
    /// cx.add_property(object, "__proto__", Value::NULL)?;
    /// cx.define(object, "hidden", Value::NULL)?;
    /// let keys = cx.keys(object)?;
    /// let names = keys.into_iter().map(|key| cx.to_string(key)).collect::<Result<Vec<_>, _>>()?;
    /// assert_eq!(names, ["shown", "__proto__"]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set(&mut self, object: Value<'s>, key: &str, value: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let key = key_of(vm, key)?;
            object.raw.put(vm, key, value.raw, true)
        })
    }

    /// Defines a property that is not enumerable, as those of the standard library are.
    ///
    /// See [`Context::set`] for an example.
    pub fn define(&mut self, object: Value<'s>, key: &str, value: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let key = key_of(vm, key)?;
            object.raw.require_object(vm, "The target")?.define(
                vm,
                key,
                value.raw,
                glowplug_vm::for_builtins::Attributes::HIDDEN,
            )
        })
    }

    /// Keeps a value for later contexts of this runtime and of those from its snapshots, out of scripts' sight.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// runtime.with(|cx| cx.stash("version", 3.0.into()))?;
    /// let version = runtime.with(|cx| Ok(cx.stashed("version")?.as_number()))?;
    /// assert_eq!(version, Some(3.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stash(&mut self, name: &str, value: Value<'s>) -> Result<'s, ()> {
        self.set(Value::rooted(self.vm.roots.host(self.vm)), name, value)
    }

    /// `undefined` if nothing was stashed under the name.
    ///
    /// See [`Context::stash`] for an example.
    pub fn stashed(&mut self, name: &str) -> Result<'s> {
        self.get(Value::rooted(self.vm.roots.host(self.vm)), name)
    }
}
