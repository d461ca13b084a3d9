//! Making, reading and running things.

use crate::error::make_room_for;
use crate::{Result, Value};
use glowplug_vm::{Cell, Completion, Goal, JsString, Object, PropertyKey, Realm, Script, Values, Vm};
use smallvec::SmallVec;
use std::marker::PhantomData;

type Raw = glowplug_vm::Value;

/// Access to a runtime, in one of its realms. Neither it nor its values can reach another runtime or another thread:
///
/// ```compile_fail
/// # let [mut first, mut second] = [(); 2].map(|()| glowplug::Runtime::new(Default::default()).unwrap());
/// first.with(|cx| {
///     let foreign = cx.object()?;
///     Ok(second.with(|other| other.get(foreign, "x").map(drop)))
/// });
/// ```
///
/// ```compile_fail
/// # let mut runtime = glowplug::Runtime::new(Default::default()).unwrap();
/// runtime.with(|cx| Ok(std::thread::scope(|scope| drop(scope.spawn(|| cx.collect_garbage())))));
/// ```
pub struct Context<'s> {
    pub(crate) vm: &'s mut Vm,
    pub(crate) realm: Realm,
    /// A linked list of all that has been handed out. A context is always on the stack, where the collector sees this.
    roots: Values,
    /// While an array or an object is being converted: how many bytes have been copied out for it.
    pub(crate) copied: Option<usize>,
    /// Invariant, and neither `Send` nor `Sync`: the collector scans the stack of the thread that entered.
    thread: PhantomData<*mut &'s ()>,
}

fn key_of(vm: &mut Vm, name: &str) -> Completion<PropertyKey> {
    make_room_for(vm, name).map(|()| vm.key(name))
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        // Keeps the optimizer from forgetting the list while values that it protects are still in use.
        std::hint::black_box(self.roots.offset());
    }
}

impl<'s> Context<'s> {
    pub(crate) fn new(vm: &'s mut Vm, realm: Realm) -> Context<'s> {
        Context { vm, realm, roots: Values::EMPTY, copied: None, thread: PhantomData }
    }

    pub(crate) fn root(&mut self, value: Raw) -> Value<'s> {
        if value.is_heap() {
            self.roots = Values::of(self.vm, [value, Raw::cell(self.roots)]);
        }
        Value::rooted(value)
    }

    pub(crate) fn run<T>(&mut self, work: impl FnOnce(&mut Vm) -> Completion<T>) -> Result<'s, T> {
        self.vm.in_realm(self.realm, work).map_err(|throw| self.caught(throw))
    }

    pub(crate) fn value<T: Into<Raw>>(&mut self, work: impl FnOnce(&mut Vm) -> Completion<T>) -> Result<'s> {
        let value = self.run(work)?.into();
        Ok(self.root(value))
    }

    /// Runs `work` with values of its own, which are let go when it ends. A long loop needs this, since a context keeps all that
    /// it has handed out. `inputs` are passed in; for any other value, use a [`Handle`](crate::Handle).
    ///
    /// ```
    /// let mut runtime = glowplug::Runtime::new(glowplug::Options { heap_limit: 16 << 20, ..Default::default() })?;
    /// runtime.with(|cx| {
    ///     let make = cx.eval("make.js", "() => new Array(10000).fill(0)")?;
    ///     (0..1000).try_for_each(|_| cx.scope([make], |cx, [make]| cx.apply(make, ())))
    /// })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scope<T, const N: usize>(
        &mut self,
        inputs: [Value<'s>; N],
        work: impl for<'i> FnOnce(&mut Context<'i>, [Value<'i>; N]) -> Result<'i, T>,
    ) -> Result<'s, T> {
        let mut inner = Context::new(self.vm, self.realm);
        let result = work(&mut inner, inputs.map(|input| Value::rooted(input.raw)));
        let result = result.map_err(|exception| (exception.value().raw, exception.place));
        drop(inner);
        result.map_err(|(value, place)| self.exception(value, place))
    }

    /// The realm's global object.
    pub fn global(&self) -> Value<'s> {
        Value::rooted(self.realm.global(self.vm).into())
    }

    /// A new string.
    pub fn string(&mut self, text: &str) -> Result<'s> {
        self.value(|vm| JsString::from_text(vm, text))
    }

    /// `{}`
    pub fn object(&mut self) -> Result<'s> {
        self.value(|vm| Ok(Object::new(vm)))
    }

    /// A new array.
    pub fn array(&mut self, items: &[Value<'s>]) -> Result<'s> {
        self.value(|vm| {
            let array = Object::new_array(vm);
            items.iter().try_for_each(|item| array.push(vm, item.raw)).map(|()| array)
        })
    }

    /// Converts as a template literal does. Lone surrogates become U+FFFD.
    pub fn to_string(&mut self, value: Value<'s>) -> Result<'s, String> {
        self.run(|vm| Ok(value.raw.to_string(vm)?.to_rust(vm)))
    }

    /// Converts as unary `+` does.
    pub fn to_number(&mut self, value: Value<'s>) -> Result<'s, f64> {
        self.run(|vm| value.raw.to_number(vm))
    }

    /// `object[key]`
    pub fn get(&mut self, object: Value<'s>, key: &str) -> Result<'s> {
        self.value(|vm| {
            let key = key_of(vm, key)?;
            object.raw.get(vm, key)
        })
    }

    /// `object[index]`
    pub fn get_index(&mut self, object: Value<'s>, index: u32) -> Result<'s> {
        self.value(|vm| {
            vm.poll()?;
            let key = PropertyKey::from_position(vm, index.into());
            object.raw.get(vm, key)
        })
    }

    /// As `Object.keys` gives them.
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
    pub fn get_keyed(&mut self, object: Value<'s>, key: Value<'s>) -> Result<'s> {
        self.value(|vm| {
            let key = key.raw.to_key(vm)?;
            object.raw.get(vm, key)
        })
    }

    /// Adds a property as an object literal does, so that no setter runs and `__proto__` is a name like any other.
    pub fn add_property(&mut self, object: Value<'s>, key: &str, value: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let key = key_of(vm, key)?;
            object.raw.require_object(vm, "The target")?.create_data_property(vm, key, value.raw)
        })
    }

    /// Assigns as strict code does.
    pub fn set(&mut self, object: Value<'s>, key: &str, value: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let key = key_of(vm, key)?;
            object.raw.put(vm, key, value.raw, true)
        })
    }

    /// Defines a property that is not enumerable, as those of the standard library are.
    pub fn define(&mut self, object: Value<'s>, key: &str, value: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let key = key_of(vm, key)?;
            object.raw.require_object(vm, "The target")?.define(vm, key, value.raw, glowplug_vm::Attributes::HIDDEN)
        })
    }

    /// Keeps a value for later contexts of this runtime and of those from its snapshots, out of scripts' sight.
    pub fn stash(&mut self, name: &str, value: Value<'s>) -> Result<'s, ()> {
        self.set(Value::rooted(self.vm.roots.host(self.vm)), name, value)
    }

    /// `undefined` if nothing was stashed under the name.
    pub fn stashed(&mut self, name: &str) -> Result<'s> {
        self.get(Value::rooted(self.vm.roots.host(self.vm)), name)
    }

    /// Calls a function. See [`Context::apply`] for Rust's own types.
    pub fn call(&mut self, function: Value<'s>, this: Value<'s>, arguments: &[Value<'s>]) -> Result<'s> {
        let arguments: SmallVec<[Raw; 8]> = arguments.iter().map(|argument| argument.raw).collect();
        self.value(|vm| {
            vm.check_argument_count(arguments.len() as u64)?;
            function.raw.call(vm, this.raw, &arguments)
        })
    }

    fn compile(&mut self, name: &str, source: Value<'s>, goal: Goal, flags: u16) -> Result<'s> {
        self.value(|vm| {
            let (source, name) = (source.raw.to_string(vm)?, JsString::from_text(vm, name)?);
            Script::new(vm, source, name, flags).compile(vm, goal)
        })
    }

    /// Finds a script's syntax errors, and gives a function that runs it when called with the global object as `this`.
    pub fn compile_script(&mut self, name: &str, source: &str) -> Result<'s> {
        let source = self.string(source)?;
        self.compile_script_from(name, source)
    }

    /// `compile_script`, for a source that is already a JavaScript string.
    pub fn compile_script_from(&mut self, name: &str, source: Value<'s>) -> Result<'s> {
        self.compile(name, source, Goal::Script, 0)
    }

    /// A function with this body, which is how a CommonJS file runs.
    pub fn compile_function(&mut self, name: &str, parameters: &[&str], body: &str) -> Result<'s> {
        let body = self.string(body)?;
        self.compile_function_from(name, parameters, body)
    }

    /// `compile_function`, for a body that is already a JavaScript string.
    pub fn compile_function_from(&mut self, name: &str, parameters: &[&str], body: Value<'s>) -> Result<'s> {
        self.compile(name, body, Goal::FunctionBody { parameters }, 0)
    }

    /// `compile_function`, for the host's own code. Coverage, the compile cache and the list of scripts leave it out.
    pub fn compile_internal_function(&mut self, name: &str, parameters: &[&str], body: &str) -> Result<'s> {
        let body = self.string(body)?;
        self.compile(name, body, Goal::FunctionBody { parameters }, Script::INTERNAL)
    }

    /// Runs a script, and gives the value of its last statement.
    pub fn eval(&mut self, name: &str, source: &str) -> Result<'s> {
        let script = self.compile_script(name, source)?;
        self.call(script, self.global(), &[])
    }

    /// `new constructor(...arguments)`
    pub fn construct(&mut self, constructor: Value<'s>, arguments: &[Value<'s>]) -> Result<'s> {
        let arguments: Vec<Raw> = arguments.iter().map(|argument| argument.raw).collect();
        self.value(|vm| {
            vm.check_argument_count(arguments.len() as u64)?;
            let constructor = constructor.raw.require_object(vm, "The constructor")?;
            constructor.construct(vm, &arguments, constructor)
        })
    }

    /// The bytes that count against the heap's limit, and that limit.
    pub fn heap_usage(&self) -> (usize, usize) {
        (self.vm.heap.size(), self.vm.options.heap.limit)
    }

    /// Makes `Date` use a zone that is named as in `TZ`, or with `None` the system's. An unknown one is UTC.
    pub fn set_time_zone(&mut self, name: Option<&str>) {
        glowplug_builtins::set_time_zone(self.vm, name);
    }

    /// Runs a full collection now.
    pub fn collect_garbage(&mut self) {
        crate::handle::collect_with_handles(self.vm);
    }

    /// Empties an `ArrayBuffer` for good, as a transfer does.
    pub fn detach_buffer(&mut self, buffer: Value<'s>) -> Result<'s, ()> {
        let buffer = buffer.raw.as_kind(self.vm, glowplug_vm::Kind::ArrayBuffer);
        let buffer = buffer.and_then(|buffer| glowplug_vm::Buffer::from_value(self.vm, buffer.into()));
        buffer
            .map(|buffer| buffer.detach(self.vm))
            .ok_or_else(|| self.type_error("Only an ArrayBuffer can be detached"))
    }
}
