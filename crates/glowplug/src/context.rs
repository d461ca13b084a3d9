//! Making, reading and running things.

use crate::{Result, Value};
use glowplug_vm::{Cell, Completion, Goal, JsString, Object, Realm, Script, Values, Vm};

type Raw = glowplug_vm::Value;

/// Access to a runtime, in one of its realms.
pub struct Context<'s> {
    pub(crate) vm: &'s mut Vm,
    pub(crate) realm: Realm,
    /// A linked list of all that has been handed out. A context is always on the stack, where the collector sees this.
    roots: Values,
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        // Keeps the optimizer from forgetting the list while values that it protects are still in use.
        std::hint::black_box(self.roots.offset());
    }
}

impl<'s> Context<'s> {
    pub(crate) fn new(vm: &'s mut Vm, realm: Realm) -> Context<'s> {
        Context { vm, realm, roots: Values::EMPTY }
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

    pub fn global(&self) -> Value<'s> {
        Value::rooted(self.realm.global(self.vm).into())
    }

    pub fn string(&mut self, text: &str) -> Result<'s> {
        self.value(|vm| JsString::from_text(vm, text))
    }

    /// `{}`
    pub fn object(&mut self) -> Result<'s> {
        self.value(|vm| Ok(Object::new(vm)))
    }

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

    pub fn to_number(&mut self, value: Value<'s>) -> Result<'s, f64> {
        self.run(|vm| value.raw.to_number(vm))
    }

    pub fn get(&mut self, object: Value<'s>, key: &str) -> Result<'s> {
        self.value(|vm| {
            let key = vm.key(key);
            object.raw.get(vm, key)
        })
    }

    /// Assigns as strict code does.
    pub fn set(&mut self, object: Value<'s>, key: &str, value: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let key = vm.key(key);
            object.raw.put(vm, key, value.raw, true)
        })
    }

    /// Defines a property that is not enumerable, as those of the standard library are.
    pub fn define(&mut self, object: Value<'s>, key: &str, value: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let key = vm.key(key);
            object.raw.require_object(vm, "The target")?.define(vm, key, value.raw, glowplug_vm::Attributes::HIDDEN)
        })
    }

    /// Keeps a value for later contexts of this runtime, out of scripts' sight.
    pub fn stash(&mut self, name: &str, value: Value<'s>) -> Result<'s, ()> {
        self.set(Value::rooted(self.vm.roots.host(self.vm)), name, value)
    }

    /// `undefined` if nothing was stashed under the name.
    pub fn stashed(&mut self, name: &str) -> Result<'s> {
        self.get(Value::rooted(self.vm.roots.host(self.vm)), name)
    }

    pub fn call(&mut self, function: Value<'s>, this: Value<'s>, arguments: &[Value<'s>]) -> Result<'s> {
        let arguments: Vec<Raw> = arguments.iter().map(|argument| argument.raw).collect();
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

    pub fn collect_garbage(&mut self) {
        self.vm.collect_garbage(glowplug_vm::Generation::All);
    }

    pub fn detach_buffer(&mut self, buffer: Value<'s>) -> Result<'s, ()> {
        let buffer = buffer.raw.as_kind(self.vm, glowplug_vm::Kind::ArrayBuffer);
        let buffer = buffer.and_then(|buffer| glowplug_vm::Buffer::from_value(self.vm, buffer.into()));
        buffer
            .map(|buffer| buffer.detach(self.vm))
            .ok_or_else(|| self.type_error("Only an ArrayBuffer can be detached"))
    }
}
