//! Looking inside objects without running any script, as a console or a debugger does.

use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::{Cell, Kind, Object, Promise, PropertyKey};

macro_rules! classes {
    ($($class:ident $(= $kinds:pat)?,)*) => {
        /// What the engine made an object as, whatever its prototype says. See [`Context::class_of`] for an example.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Class { Ordinary, TypedArray, $($class,)* }

        #[inline]
        fn classify(kind: Kind) -> Class {
            match kind {
                $(Kind::$class $(| $kinds)? => Class::$class,)*
                _ if kind.is_typed_array() => Class::TypedArray,
                _ => Class::Ordinary,
            }
        }
    };
}

classes! {
    Array, Arguments = Kind::MappedArguments, Function = Kind::BoundFunction, Proxy, Namespace, Error, Date, RegExp,
    BooleanObject, NumberObject, StringObject, SymbolObject, BigIntObject, Map, Set, MapIterator, SetIterator, WeakMap,
    WeakSet, Promise, ArrayBuffer, SharedArrayBuffer, DataView, WeakRef, Generator = Kind::AsyncGenerator,
}

/// Whether a promise has settled, and with what.
///
/// See [`Context::promise_state`] for an example.
#[derive(Clone, Copy, Debug)]
pub enum PromiseState<'s> {
    Pending,
    Fulfilled(Value<'s>),
    Rejected(Value<'s>),
}

impl<'s> Context<'s> {
    /// `None` for a primitive.
    ///
    /// ```
    /// # use glowplug::Class;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let disguised = cx.eval("map.js", "Object.setPrototypeOf(new Map(), Array.prototype)")?;
    /// assert_eq!(cx.class_of(disguised), Some(Class::Map));
    /// let symbol = cx.eval("symbol.js", "Symbol('id')")?;
    /// assert_eq!(cx.class_of(symbol), None);
    /// assert_eq!([cx.type_of(symbol), cx.display(symbol)], ["symbol", "Symbol(id)"]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn class_of(&self, value: Value<'s>) -> Option<Class> {
        value.raw.as_object().map(|object| classify(object.kind(self.vm)))
    }

    /// What `typeof` gives.
    ///
    /// See [`Context::class_of`] for an example.
    pub fn type_of(&mut self, value: Value<'s>) -> String {
        value.raw.type_of(self.vm).to_rust(self.vm)
    }

    /// A short description, as in the engine's messages.
    ///
    /// See [`Context::class_of`] for an example.
    pub fn display(&mut self, value: Value<'s>) -> String {
        value.raw.display(self.vm)
    }

    /// `None` if the value is not a promise.
    ///
    /// ```
    /// # use glowplug::PromiseState;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let promise = cx.eval("main.js", "Promise.resolve(20).then((n) => n + 1)")?;
    /// assert!(matches!(cx.promise_state(promise), Some(PromiseState::Pending)));
    /// cx.run_jobs()?;
    /// assert!(matches!(cx.promise_state(promise), Some(PromiseState::Fulfilled(n)) if n.as_number() == Some(21.0)));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn promise_state(&mut self, value: Value<'s>) -> Option<PromiseState<'s>> {
        Some(match Promise::from_value(self.vm, value.raw)?.state(self.vm) {
            glowplug_vm::for_builtins::PromiseState::Pending => PromiseState::Pending,
            glowplug_vm::for_builtins::PromiseState::Fulfilled(value) => PromiseState::Fulfilled(self.root(value)),
            glowplug_vm::for_builtins::PromiseState::Rejected(reason) => PromiseState::Rejected(self.root(reason)),
        })
    }

    /// A proxy's target and handler. `None` if the value is not a proxy, or is a revoked one.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let proxy = cx.eval("proxy.js", "new Proxy(globalThis, {})")?;
    /// assert_eq!(cx.proxy_parts(proxy).map(|(target, _)| target), Some(cx.global()));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn proxy_parts(&mut self, value: Value<'s>) -> Option<(Value<'s>, Value<'s>)> {
        let proxy = value.raw.as_kind(self.vm, Kind::Proxy)?;
        let parts = self.run(|vm| proxy.live_proxy_parts(vm, "get")).ok()?;
        Some((self.root(parts.0.into()), self.root(parts.1.into())))
    }

    /// An array of what a map's or set's iterator has left, and whether those are entries. `None` for any other value.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let iterator = cx.eval("set.js", "const values = new Set([1, 2, 3]).values(); values.next(); values")?;
    /// let (left, are_entries) = cx.preview_iterator(iterator)?.unwrap();
    /// assert_eq!((cx.convert::<Vec<u8>>(left)?, are_entries), (vec![2, 3], false));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn preview_iterator(&mut self, value: Value<'s>) -> Result<'s, Option<(Value<'s>, bool)>> {
        let Some(object) = value.raw.as_object() else { return Ok(None) };
        let preview = self.run(|vm| glowplug_builtins::preview_iterator(vm, object))?;
        Ok(preview.map(|(items, are_entries)| (self.root(items.into()), are_entries)))
    }

    /// An array of a weak set's items, or of a weak map's keys and values in turn. `None` for any other value.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let set = cx.eval("set.js", "new WeakSet([globalThis])")?;
    /// let items = cx.preview_weak_collection(set)?.unwrap();
    /// assert_eq!(cx.convert::<Vec<glowplug::Value>>(items)?, [cx.global()]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn preview_weak_collection(&mut self, value: Value<'s>) -> Result<'s, Option<Value<'s>>> {
        let Some(object) = value.raw.as_object() else { return Ok(None) };
        let items = self.run(|vm| glowplug_builtins::preview_weak_collection(vm, object))?;
        Ok(items.map(|items| self.root(items.into())))
    }

    /// An array of an object's own keys that are not indices. The time it takes does not grow with the elements.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let object = cx.eval("object.js", "({ 0: 'first', name: 'list' })")?;
    /// let keys = cx.named_keys(object)?;
    /// assert_eq!(cx.convert::<Vec<String>>(keys)?, ["name"]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn named_keys(&mut self, object: Value<'s>) -> Result<'s> {
        self.value(|vm| {
            let (object, keys) = (object.raw.require_object(vm, "The target")?, Object::new_array(vm));
            object.materialize(vm)?;
            let mut named: Vec<PropertyKey> = object.shape(vm).properties(vm).into_iter().map(|(key, _)| key).collect();
            named.retain(|key| !key.is_private(vm));
            named.sort_by_key(|key| key.as_symbol().is_some());
            named.into_iter().try_for_each(|key| keys.push(vm, key.to_stored())).map(|()| keys)
        })
    }
}
