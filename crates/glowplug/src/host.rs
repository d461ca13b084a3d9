//! Functions that the host writes in Rust. They sit in a table of the runtime, and the heap knows each by its index.

use crate::{Context, Result, Value};
use glowplug_vm::{Attributes, Completion, Function, JsString, Kind, Native, Object, Vm, name};
use std::any::Any;
use std::sync::Arc;

type HostFunction = Arc<dyn for<'s> Fn(&mut Context<'s>, Call<'s>) -> Result<'s> + Send + Sync>;

static NATIVES: [Native; 2] = [Native::method("", 0, call_closure), Native::method("", 0, call_binding).hidden()];

pub(crate) fn natives() -> Vec<&'static [Native]> {
    let mut tables = glowplug_builtins::natives();
    tables.push(&NATIVES);
    tables
}

/// A host function that captures nothing, and so can be in a snapshot. Stack traces leave it out. See [`bindings!`](crate::bindings).
pub struct Binding {
    pub name: &'static str,
    pub function: for<'s> fn(&mut Context<'s>, Call<'s>) -> Result<'s>,
}

/// Declares a table of [`Binding`]s whose arguments and results are converted. Each body may use `?`.
///
/// ```
/// glowplug::bindings! {
///     static TEXT = {
///         "repeat" => |_cx, text: String, count: usize| text.repeat(count.min(100)),
///     };
/// }
/// let mut runtime = glowplug::Runtime::with_bindings(Default::default(), &[TEXT])?;
/// let result = runtime.with(|cx| {
///     let functions = cx.bind(TEXT)?;
///     cx.set(cx.global(), "text", functions)?;
///     let result = cx.eval("example.js", "text.repeat('ab', 2)")?;
///     cx.to_string(result)
/// })?;
/// assert_eq!(result, "abab");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[macro_export]
macro_rules! bindings {
    ($visibility:vis static $table:ident = {
        $($name:literal => |$cx:ident $(, $argument:ident: $type:ty)*| $body:expr,)*
    };) => {
        $visibility static $table: &[$crate::Binding] = &[$($crate::Binding {
            name: $name,
            function: |$cx, _call| {
                let mut _arguments = _call.args();
                $(let $argument: $type = $cx.convert(_arguments.next().unwrap_or($crate::Value::UNDEFINED))?;)*
                let result = $body;
                $cx.to_value(result)
            },
        },)*];
    };
}

/// What this crate keeps in the VM.
pub(crate) struct Host {
    pub(crate) closures: Vec<HostFunction>,
    bindings: Vec<&'static Binding>,
    states: Vec<Box<dyn Any + Send>>,
    pub(crate) build_id: u64,
}

impl Host {
    pub(crate) fn new(tables: &[&'static [Binding]], build_id: u64) -> Host {
        Host {
            closures: Vec::new(),
            bindings: tables.iter().copied().flatten().collect(),
            states: Vec::new(),
            build_id,
        }
    }

    pub(crate) fn of(vm: &mut Vm) -> &mut Host {
        vm.host.as_mut().and_then(|host| host.downcast_mut()).expect("only this crate sets the host's data")
    }
}

/// The receiver and arguments of a host function.
#[derive(Clone, Copy)]
pub struct Call<'s> {
    raw: glowplug_vm::Call,
    this: Value<'s>,
}

impl<'s> Call<'s> {
    pub fn this(self) -> Value<'s> {
        self.this
    }

    /// `undefined` if it is missing.
    pub fn arg(self, index: usize) -> Value<'s> {
        Value::rooted(self.raw.arg(index))
    }

    pub fn args(self) -> impl ExactSizeIterator<Item = Value<'s>> {
        (0..self.raw.args().len()).map(move |index| self.arg(index))
    }
}

fn call_closure(vm: &mut Vm, call: glowplug_vm::Call) -> Completion {
    let index = call.callee().captured(vm, 0).payload();
    let function = Arc::clone(&Host::of(vm).closures[index as usize]);
    dispatch(vm, call, &*function)
}

fn call_binding(vm: &mut Vm, call: glowplug_vm::Call) -> Completion {
    let index = call.callee().captured(vm, 0).payload();
    let function = Host::of(vm).bindings[index as usize].function;
    dispatch(vm, call, function)
}

#[inline]
fn dispatch(
    vm: &mut Vm,
    call: glowplug_vm::Call,
    function: impl for<'s> Fn(&mut Context<'s>, Call<'s>) -> Result<'s>,
) -> Completion {
    // A script that is being terminated must have no further effect.
    vm.poll()?;
    let realm = vm.realm();
    let mut context = Context::new(vm, realm);
    let result = function(&mut context, Call { raw: call, this: Value::rooted(call.this()) });
    // A termination goes on, even if the host has ignored it.
    context.vm.poll()?;
    result.map(|value| value.raw).map_err(|exception| match exception.place {
        Some(_) => context.vm.rethrow(exception.value().raw),
        None => context.vm.throw(exception.value().raw),
    })
}

impl<'s> Context<'s> {
    /// A function that scripts can call. `body` is kept for as long as the runtime is.
    pub fn function(
        &mut self,
        name: &str,
        body: impl for<'c> Fn(&mut Context<'c>, Call<'c>) -> Result<'c> + Send + Sync + 'static,
    ) -> Result<'s> {
        self.value(|vm| {
            let closures = &mut Host::of(vm).closures;
            closures.push(Arc::new(body));
            let index = closures.len() - 1;
            named_function(vm, &NATIVES[0], index, name)
        })
    }

    /// An object with a function for each row of a table that the runtime was made with.
    pub fn bind(&mut self, table: &'static [Binding]) -> Result<'s> {
        self.value(|vm| {
            let functions = Object::create(vm, Kind::Ordinary, None)?;
            for binding in table {
                let index = Host::of(vm).bindings.iter().position(|&known| std::ptr::eq(known, binding));
                let index =
                    index.ok_or_else(|| vm.type_error("The runtime was not made with this table of bindings"))?;
                let (function, key) = (named_function(vm, &NATIVES[1], index, binding.name)?, vm.key(binding.name));
                functions.create_data_property(vm, key, function)?;
            }
            Ok(functions)
        })
    }

    /// The runtime's one value of this type, which is made on first use. It is not saved in a snapshot.
    pub fn state<T: Any + Default + Send>(&mut self) -> &mut T {
        let states = &mut Host::of(self.vm).states;
        if !states.iter().any(|state| state.is::<T>()) {
            states.push(Box::new(T::default()));
        }
        states.iter_mut().find_map(|state| state.downcast_mut()).expect("it has just been added")
    }

    /// An object that owns `data`, and drops it when it is collected. No snapshot can be written while it lives,
    /// and the error calls it by `name`, such as "a database".
    pub fn wrap<T: Any + Send>(&mut self, name: &'static str, data: T) -> Result<'s> {
        self.value(|vm| vm.new_host_object(Box::new(data), name))
    }

    /// Lends the data of an object from [`Context::wrap`]. Any other value, or one that is already lent, is a TypeError.
    pub fn with_wrapped<T: Any, R>(
        &mut self,
        object: Value<'s>,
        work: impl FnOnce(&mut Context<'s>, &mut T) -> Result<'s, R>,
    ) -> Result<'s, R> {
        let Some(mut data) = self.vm.host_data(object.raw).and_then(Option::take) else {
            return Err(self.type_error("The value is not a host object that can be used now"));
        };
        let result = match data.downcast_mut() {
            Some(data) => work(self, data),
            None => Err(self.type_error("The host object is of another type")),
        };
        if let Some(place) = self.vm.host_data(object.raw) {
            *place = Some(data);
        }
        result
    }
}

fn named_function(vm: &mut Vm, native: &'static Native, index: usize, name: &str) -> Completion<Function> {
    let (function, name) = (Function::native(vm, native, &[index.into()]), JsString::new(vm, name));
    function.object().define(vm, name::name, name, Attributes::CONFIGURABLE).map(|()| function)
}
