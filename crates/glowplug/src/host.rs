//! Functions that the host writes in Rust. They sit in a table of the runtime, and the heap knows each by its index.

use crate::handle::Handles;
use crate::interrupt::Watch;
use crate::tasks::Tasks;
use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::{Attributes, Completion, Function, HostData, JsString, Kind, Native, Object, Vm, name};
use std::any::{Any, TypeId};
use std::sync::Arc;

type HostFunction = Arc<dyn for<'s> Fn(&mut Context<'s>, Call<'s>) -> Result<'s> + Send + Sync>;

static NATIVES: [Native; 4] = [
    Native::method("", 0, call_closure),
    Native::method("", 0, call_binding).hidden(),
    Native::constructor("", 0, construct_binding).hidden(),
    Native::constructor("", 0, crate::foreign::call_foreign).hidden(),
];

pub(crate) fn natives() -> Vec<&'static [Native]> {
    let mut tables = glowplug_builtins::natives();
    tables.extend(crate::extensions::natives());
    tables.push(&NATIVES);
    tables
}

/// A host function that captures nothing, and so can be in a snapshot. Stack traces leave it out. See [`bindings!`](crate::bindings).
pub struct Binding {
    pub(crate) name: &'static str,
    pub(crate) name_hash: u32,
    pub(crate) function: for<'s> fn(&mut Context<'s>, Call<'s>) -> Result<'s>,
}

impl Binding {
    /// `name` is its property's. The macros call this.
    pub const fn new(name: &'static str, function: for<'s> fn(&mut Context<'s>, Call<'s>) -> Result<'s>) -> Binding {
        Binding { name, name_hash: glowplug_vm::for_builtins::hash_of_name(name), function }
    }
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
        $visibility static $table: &[$crate::Binding] = &[$($crate::Binding::new($name, |$cx, call| {
            $crate::convert_arguments!($cx, call $(, $argument: $type)*);
            let result = $body;
            $cx.to_value(result)
        }),)*];
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! convert_arguments {
    ($cx:ident, $call:ident $(, $argument:ident: $type:ty)*) => {
        let mut _arguments = $call.args();
        $(let $argument: $type = $cx.convert(_arguments.next().unwrap_or($crate::Value::UNDEFINED))?;)*
    };
}

/// What this crate keeps in the VM.
#[derive(Default)]
pub(crate) struct Host {
    bindings: Vec<&'static Binding>,
    states: Vec<(TypeId, Box<dyn Any + Send>)>,
    pub(crate) build_id: u64,
    pub(crate) handles: Handles,
    pub(crate) watch: Watch,
    pub(crate) tasks: Option<Tasks>,
}

impl Host {
    pub(crate) fn new(tables: &[&'static [Binding]], build_id: u64) -> Host {
        Host { bindings: tables.iter().copied().flatten().collect(), build_id, ..Host::default() }
    }

    pub(crate) fn state<T: Any + Default + Send>(&mut self) -> &mut T {
        let index = self.states.iter().position(|(id, _)| *id == TypeId::of::<T>()).unwrap_or_else(|| {
            self.states.push((TypeId::of::<T>(), Box::new(T::default())));
            self.states.len() - 1
        });
        self.states[index].1.downcast_mut().expect("each state is beside its own type's id")
    }

    #[inline]
    pub(crate) fn of(vm: &mut Vm) -> &mut Host {
        vm.host.as_mut().and_then(|host| host.downcast_mut()).expect("only this crate sets the host's data")
    }
}

/// The receiver and arguments of a host function.
///
/// ```
/// # glowplug::Runtime::new(Default::default())?.with(|cx| {
/// let describe = cx.function("describe", |cx, call| {
///     let (this, first) = (cx.to_string(call.this())?, cx.to_string(call.arg(0))?);
///     cx.to_value(format!("{this} got {first}, the first of {}", call.args().len()))
/// })?;
/// cx.set(cx.global(), "describe", describe)?;
/// let text = cx.eval("main.js", "describe.call('it', 'a', 'b')")?;
/// assert_eq!(cx.to_string(text)?, "it got a, the first of 2");
/// # Ok(()) })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Call<'s> {
    raw: glowplug_vm::for_builtins::Call,
    this: Value<'s>,
}

impl<'s> Call<'s> {
    /// The receiver, as it was passed.
    ///
    /// See [`Call`] for an example.
    #[inline]
    pub fn this(self) -> Value<'s> {
        self.this
    }

    /// `undefined` if it is missing.
    ///
    /// See [`Call`] for an example.
    #[inline]
    pub fn arg(self, index: usize) -> Value<'s> {
        Value::rooted(self.raw.arg(index))
    }

    /// Those that were passed.
    ///
    /// See [`Call`] for an example.
    #[inline]
    pub fn args(self) -> impl ExactSizeIterator<Item = Value<'s>> {
        (0..self.raw.args().len()).map(move |index| self.arg(index))
    }

    /// `new.target`, if the call is a construction.
    ///
    /// See [`Context::foreign_function`] for an example.
    #[inline]
    pub fn new_target(self) -> Option<Value<'s>> {
        self.raw.new_target().map(|target| Value::rooted(target.into()))
    }

    pub(crate) fn with_this(self, this: Value<'s>) -> Call<'s> {
        Call { this, ..self }
    }
}

fn call_closure(vm: &mut Vm, call: glowplug_vm::for_builtins::Call) -> Completion {
    let index = call.callee().captured(vm, 0).payload();
    let function = vm.host_data(index).and_then(|row| row.data.as_ref()?.downcast_ref::<HostFunction>()).cloned();
    let function = function.expect("the function keeps the owner of its data, which scripts cannot reach");
    dispatch(vm, call, &*function)
}

fn call_binding(vm: &mut Vm, call: glowplug_vm::for_builtins::Call) -> Completion {
    let index = call.callee().captured(vm, 0).payload();
    let function = Host::of(vm).bindings[index as usize].function;
    dispatch(vm, call, function)
}

fn construct_binding(vm: &mut Vm, call: glowplug_vm::for_builtins::Call) -> Completion {
    if call.new_target().is_none() {
        let name = call.callee().object().get(vm, name::name)?.display(vm);
        return Err(vm.type_error(&format!("Class constructor {name} cannot be invoked without 'new'")));
    }
    call_binding(vm, call)?.require_object(vm, "What a constructor gives").map(Into::into)
}

#[inline]
pub(crate) fn dispatch(
    vm: &mut Vm,
    call: glowplug_vm::for_builtins::Call,
    function: impl for<'s> Fn(&mut Context<'s>, Call<'s>) -> Result<'s>,
) -> Completion {
    // A script that is being terminated must have no further effect.
    vm.poll()?;
    let realm = vm.realm();
    let outcome = vm.call_host(|vm| {
        let mut context = Context::new(vm, realm);
        let result = function(&mut context, Call { raw: call, this: Value::rooted(call.this()) });
        // A termination goes on, even if the host has ignored it.
        context.vm.poll()?;
        result.map(|value| value.raw).map_err(|exception| match exception.place {
            // The engine knows only the last throw's place, which is another's if the host has run scripts since.
            Some(place) if context.vm.thrown_at() == Some(place) => context.vm.rethrow(exception.value().raw),
            _ => context.vm.throw(exception.value().raw),
        })
    });
    outcome?
}

impl<'s> Context<'s> {
    /// A function that scripts can call. `body` is dropped when it is collected. No snapshot can be written until then: see
    /// [`Binding`]. A [`Handle`](crate::Handle) in `body` keeps its value alive even if only that value refers to the function.
    ///
    /// See [`Call`] for an example.
    pub fn function(
        &mut self,
        name: &str,
        body: impl for<'c> Fn(&mut Context<'c>, Call<'c>) -> Result<'c> + Send + Sync + 'static,
    ) -> Result<'s> {
        let body: HostFunction = Arc::new(body);
        let data = HostData { name: "a function from `Context::function`", data: Some(Box::new(body)), save: |_| None };
        self.value(|vm| {
            let (owner, index) = vm.new_host_object(None, data)?;
            named_function(vm, &NATIVES[0], &[index.into(), owner.into()], name)
        })
    }

    /// An object with a function for each row of a table that the runtime was made with.
    ///
    /// See [`bindings!`](crate::bindings) for an example.
    pub fn bind(&mut self, table: &'static [Binding]) -> Result<'s> {
        self.value(|vm| {
            let functions = Object::create(vm, Kind::Ordinary, None)?;
            for binding in table {
                let (function, key) = (function_of(vm, binding)?, vm.key(binding.name));
                functions.create_data_property(vm, key, function)?;
            }
            Ok(functions)
        })
    }

    /// The runtime's one value of this type, which is made on first use. It is not saved in a snapshot.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// #[derive(Default)]
    /// struct Visits(u32);
    ///
    /// runtime.with(|cx| Ok(cx.state::<Visits>().0 += 1))?;
    /// assert_eq!(runtime.with(|cx| Ok(cx.state::<Visits>().0))?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn state<T: Any + Default + Send>(&mut self) -> &mut T {
        Host::of(self.vm).state()
    }
}

fn named_function(
    vm: &mut Vm,
    native: &'static Native,
    captured: &[glowplug_vm::for_builtins::Value],
    name: &str,
) -> Completion<Object> {
    let (function, name) = (Function::native(vm, native, captured).object(), JsString::from_text(vm, name)?);
    function.define(vm, name::name, name, Attributes::CONFIGURABLE).map(|()| function)
}

fn bound(vm: &mut Vm, native: &'static Native, binding: &'static Binding) -> Completion<Object> {
    let index = Host::of(vm).bindings.iter().position(|&known| std::ptr::eq(known, binding));
    let index = index.ok_or_else(|| vm.type_error("The runtime was not made with this table of bindings"))?;
    named_function(vm, native, &[index.into()], binding.name)
}

pub(crate) fn foreign_function(vm: &mut Vm, captured: &[glowplug_vm::for_builtins::Value]) -> Object {
    Function::native(vm, &NATIVES[3], captured).object()
}

pub(crate) fn function_of(vm: &mut Vm, binding: &'static Binding) -> Completion<Object> {
    bound(vm, &NATIVES[1], binding)
}

pub(crate) fn constructor_of(vm: &mut Vm, binding: &'static Binding) -> Completion<Object> {
    bound(vm, &NATIVES[2], binding)
}
