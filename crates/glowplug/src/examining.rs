//! The parts of objects that a debugger shows. Nothing here runs a script, unless it is given a proxy.

use crate::scripts::place;
use crate::{Contents, Context, Place, Property, Result, Value};
use glowplug_vm::for_builtins::{self as vm, Cell, JsString, Kind, Object, Pattern, Symbol, Table, Values};

impl<'s> Context<'s> {
    /// `Reflect.ownKeys`, but for an array's indices, which come as numbers.
    ///
    /// ```
    /// # use glowplug::Contents;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let object = cx.eval("main.js", "new (class { #secret = 7; get = 1 })")?;
    /// let key = cx.own_keys(object)?[0];
    /// assert!(matches!(cx.own_property(object, key)?.unwrap().contents, Contents::Data { is_writable: true, .. }));
    /// assert_eq!(cx.private_fields(object), [("#secret".into(), 7.0.into())]);
    /// assert!(cx.prototype_of(object)?.is_object());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn own_keys(&mut self, object: Value<'s>) -> Result<'s, Vec<Value<'s>>> {
        let keys = self.run(|vm| object.raw.require_object(vm, "The target")?.own_keys(vm)?.into_values(vm))?;
        Ok(self.items_of(keys))
    }

    fn items_of(&mut self, list: Values) -> Vec<Value<'s>> {
        self.root(vm::Value::cell(list));
        (0..list.len(self.vm)).map(|index| Value::rooted(list.get(self.vm, index))).collect()
    }

    /// `Reflect.getOwnPropertyDescriptor`. See [`Context::own_keys`] for an example.
    pub fn own_property(&mut self, object: Value<'s>, key: Value<'s>) -> Result<'s, Option<Property<'s>>> {
        let found = self.run(|vm| {
            let (object, key) = (object.raw.require_object(vm, "The target")?, key.raw.to_key(vm)?);
            object.get_own_property(vm, key)
        })?;
        Ok(found.map(|found| {
            let (value, attributes) = (self.root(found.value), found.attributes);
            let contents = match found.accessor() {
                Some(accessor) => {
                    let [get, set] = [accessor.getter(self.vm), accessor.setter(self.vm)]
                        .map(|half| half.map(|half| self.root(half.into())));
                    Contents::Accessor { get, set }
                }
                None => Contents::Data { value, is_writable: attributes.writable() },
            };
            Property { contents, is_enumerable: attributes.enumerable(), is_configurable: attributes.configurable() }
        }))
    }

    /// `Reflect.getPrototypeOf`. See [`Context::own_keys`] for an example.
    pub fn prototype_of(&mut self, object: Value<'s>) -> Result<'s> {
        self.value(|vm| {
            Ok(object.raw.require_object(vm, "The target")?.get_prototype_of(vm)?.map_or(vm::Value::NULL, Into::into))
        })
    }

    /// Those that a class has given it, each with its `#`. See [`Context::own_keys`] for an example.
    pub fn private_fields(&mut self, value: Value<'s>) -> Vec<(String, Value<'s>)> {
        let Some(object) = value.raw.as_object() else { return Vec::new() };
        let field = |(key, slot): (vm::PropertyKey, _)| {
            let symbol =
                key.as_symbol().filter(|symbol| key.is_private(self.vm) && !symbol.has(self.vm, Symbol::BRAND))?;
            // The engine's own names are in the heap's fixed prefix.
            if symbol.offset() < glowplug_vm::for_compilers::prefix::END {
                return None;
            }
            Some(key.display(self.vm))
                .filter(|name| name.starts_with('#'))
                .zip(Some(object.property_at(self.vm, slot).value))
        };
        let fields: Vec<_> = object.shape(self.vm).properties(self.vm).into_iter().filter_map(field).collect();
        fields.into_iter().map(|(name, value)| (name, self.root(value))).collect()
    }

    /// The target of a proxy that the host has marked to be cloned as a plain object. Any other value is given back.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let unmarked = cx.eval("main.js", "new Proxy({}, {})")?;
    /// assert_eq!(cx.undisguised(unmarked), unmarked);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn undisguised(&mut self, value: Value<'s>) -> Value<'s> {
        let proxy = value.raw.as_kind(self.vm, Kind::Proxy);
        let is_plain =
            proxy.and_then(|proxy| proxy.get_private(self.vm, vm::symbol::clone_mark)) == Some(vm::Value::FALSE);
        self.proxy_parts(value).filter(|_| is_plain).map_or(value, |(target, _)| target)
    }

    /// What a wrapper, a bound function or a `WeakRef` holds, by the names that debuggers use.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let boxed = cx.eval("main.js", "Object(7)")?;
    /// assert_eq!(cx.internal_slots(boxed)?, [("PrimitiveValue", 7.0.into())]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn internal_slots(&mut self, value: Value<'s>) -> Result<'s, Vec<(&'static str, Value<'s>)>> {
        use Kind::{BigIntObject, BooleanObject, NumberObject, StringObject, SymbolObject};
        let Some(object) = value.raw.as_object() else { return Ok(Vec::new()) };
        Ok(match (object.kind(self.vm), object.as_function(self.vm)) {
            (BooleanObject | NumberObject | StringObject | SymbolObject | BigIntObject, _) => {
                vec![("PrimitiveValue", self.root(object.internal(self.vm, 0)))]
            }
            (Kind::WeakRef, _) => {
                vec![("WeakRefTarget", self.root(object.weak_target(self.vm).unwrap_or(vm::Value::UNDEFINED)))]
            }
            (Kind::BoundFunction, Some(function)) => {
                let (target, this, arguments) = function.bound_parts(self.vm);
                let arguments = self.items_of(arguments);
                vec![
                    ("TargetFunction", self.root(target.into())),
                    ("BoundThis", self.root(this)),
                    ("BoundArgs", self.array(&arguments)?),
                ]
            }
            _ => Vec::new(),
        })
    }

    /// How many entries a map or a set has, and the first `limit` of them. A set's are its values, twice.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let map = cx.eval("main.js", "new Map([[1, 2], [3, 4]])")?;
    /// assert_eq!(cx.collection_entries(map, 1), Some((2, vec![(1.0.into(), 2.0.into())])));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn collection_entries(&mut self, value: Value<'s>, limit: usize) -> Option<(u32, Vec<(Value<'s>, Value<'s>)>)> {
        let object: Object = value.raw.as_kind(self.vm, Kind::Map).or(value.raw.as_kind(self.vm, Kind::Set))?;
        let (table, is_map): (Table, _) = (object.internal(self.vm, 0).assume(), object.is(self.vm, Kind::Map));
        let entries: Vec<_> = table.entries(self.vm).take(limit).collect();
        let entries = entries
            .into_iter()
            .map(|(key, value)| (self.root(key), self.root(if is_map { value } else { key })))
            .collect();
        Some((table.len(self.vm), entries))
    }

    /// Where a function's parameters start, and its source text. A built-in's place has no script.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let function = cx.eval("main.js", "\n(function named() {})")?;
    /// assert_eq!(cx.function_place(function).map(|place| (place.function, place.line)), Some(("named".into(), 2)));
    /// assert_eq!(cx.function_source(function).as_deref(), Some("function named() {}"));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn function_place(&mut self, function: Value<'s>) -> Option<Place> {
        let code = function.raw.as_object()?.as_function(self.vm)?.code(self.vm);
        let found = self.vm.in_realm(self.realm, |vm| place(vm, code, code.debug_position(vm)));
        Some(Place { script: found.script.filter(|_| code.is_debuggable(self.vm)), ..found })
    }

    /// See [`Context::function_place`].
    pub fn function_source(&mut self, function: Value<'s>) -> Option<String> {
        let code = function.raw.as_object()?.as_function(self.vm)?.code(self.vm);
        self.run(|vm| Ok(code.source_text(vm).to_rust(vm))).ok()
    }

    /// Whether a regular expression matches somewhere in the text. A program cannot change how, nor notice it.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// assert!(cx.pattern_matches(r"main\.js$", "/app/main.js")? && cx.pattern_matches("(", "").is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pattern_matches(&mut self, pattern: &str, text: &str) -> Result<'s, bool> {
        self.run(|vm| {
            let (source, text) = (JsString::from_text(vm, pattern)?, JsString::from_text(vm, text)?.flatten(vm));
            Ok(Pattern::parse(vm, source, JsString::EMPTY)?.find(vm, text, 0)?.is_some())
        })
    }
}
