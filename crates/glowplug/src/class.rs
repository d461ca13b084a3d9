//! Objects that own Rust data, and classes of them.

use crate::host::{self, Binding, Call};
use crate::{Context, IntoValue, Result, Value};
use glowplug_vm::for_builtins::{Attributes, Descriptor, HostData, Object, name};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The state of a class's objects. It is dropped when its object is collected, or with the runtime.
///
/// As a result of a host function, or through [`Context::to_value`], one becomes a new object of the class.
///
/// ```
/// use glowplug::{HostClass, Runtime};
///
/// struct Note(String);
///
/// impl HostClass for Note {
///     const NAME: &str = "Note";
///
///     fn save(&self) -> Option<Vec<u8>> {
///         Some(self.0.clone().into())
///     }
///
///     fn restore(saved: &[u8]) -> Option<Note> {
///         String::from_utf8(saved.into()).ok().map(Note)
///     }
/// }
///
/// glowplug::class! {
///     static NOTE: Note = {
///         new => |_cx, text: String| Note(text),
///     };
/// }
///
/// let mut builder = Runtime::with_bindings(Default::default(), &[NOTE])?;
/// builder.with(|cx| {
///     cx.class::<Note>(NOTE)?;
///     let note = cx.to_value(Note("kept".into()))?;
///     cx.stash("note", note)
/// })?;
/// let text = Runtime::from_snapshot(Default::default(), &[NOTE], &builder.snapshot()?)?.with(|cx| {
///     let note = cx.stashed("note")?;
///     cx.with_instance(note, |_, note: &mut Note| Ok(note.0.clone()))
/// })?;
/// assert_eq!(text, "kept");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait HostClass: Any + Send + Sized {
    /// No two of a runtime's classes have the same one.
    const NAME: &'static str;

    /// What a snapshot keeps of it. With `None`, no snapshot can be written while the object lives.
    ///
    /// See [`HostClass`] for an example.
    fn save(&self) -> Option<Vec<u8>> {
        None
    }

    /// Runs when a runtime that started from a snapshot first uses the object. `None` makes that use a TypeError.
    ///
    /// See [`HostClass`] for an example.
    fn restore(_saved: &[u8]) -> Option<Self> {
        None
    }
}

/// Declares the table of a class: its constructor, then its methods, each of which gets the object's state after the context.
/// A name that starts with `get ` or `set ` makes an accessor. Arguments and results are converted as in [`bindings!`](crate::bindings).
///
/// ```
/// struct Counter(u32);
///
/// impl glowplug::HostClass for Counter {
///     const NAME: &str = "Counter";
/// }
///
/// glowplug::class! {
///     static COUNTER: Counter = {
///         new => |_cx, start: u32| Counter(start),
///         "add" => |_cx, counter, amount: u32| counter.0 = counter.0.saturating_add(amount),
///         "get value" => |_cx, counter| counter.0,
///     };
/// }
///
/// let mut runtime = glowplug::Runtime::with_bindings(Default::default(), &[COUNTER])?;
/// runtime.with(|cx| {
///     let class = cx.class::<Counter>(COUNTER)?;
///     cx.set(cx.global(), "Counter", class)
/// })?;
/// assert_eq!(runtime.eval::<u32>("main.js", "const c = new Counter(40); c.add(2); c.value")?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[macro_export]
macro_rules! class {
    ($visibility:vis static $table:ident: $class:ty = {
        new => |$new_cx:ident $(, $parameter:ident: $parameter_type:ty)*| $new:expr,
        $($name:literal => |$cx:ident, $state:ident $(, $argument:ident: $type:ty)*| $body:expr,)*
    };) => {
        $visibility static $table: &[$crate::Binding] = &[
            $crate::Binding::new(<$class as $crate::HostClass>::NAME, |$new_cx, call| {
                $crate::convert_arguments!($new_cx, call $(, $parameter: $parameter_type)*);
                let state: $class = $new;
                $new_cx.construct_instance(call, state)
            }),
            $($crate::Binding::new($name, |$cx, call| {
                $crate::convert_arguments!($cx, call $(, $argument: $type)*);
                $cx.with_instance(call.this(), |$cx, $state: &mut $class| {
                    let result = $body;
                    $cx.to_value(result)
                })
            }),)*
        ];
    };
}

fn data_of<T: HostClass>(state: T) -> HostData {
    HostData { name: T::NAME, data: Some(Box::new(state)), save: |state| state.downcast_ref::<T>()?.save() }
}

/// Its key in the stash.
fn prototype_key<T: HostClass>() -> String {
    format!("prototype of {}", T::NAME)
}

impl<'s> Context<'s> {
    /// Makes the constructor of a table from [`class!`](crate::class), which the runtime was made with. Scripts may extend it.
    ///
    /// See [`class!`](crate::class) for an example.
    pub fn class<T: HostClass>(&mut self, table: &'static [Binding]) -> Result<'s> {
        let Some((first, members)) = table.split_first().filter(|(first, _)| first.name == T::NAME) else {
            return Err(self.type_error(&format!("The table is not that of the class {}", T::NAME)));
        };
        let prototype = self.object()?;
        let constructor = self.value(|vm| {
            let (constructor, prototype): (_, Object) = (host::constructor_of(vm, first)?, prototype.raw.assume());
            constructor.define(vm, name::prototype, prototype, Attributes::NONE)?;
            prototype.define(vm, name::constructor, constructor, Attributes::HIDDEN)?;
            for member in members {
                let function = host::function_of(vm, member)?;
                let accessor =
                    Descriptor { enumerable: Some(false), configurable: Some(true), ..Descriptor::default() };
                let (key, descriptor) = match member.name.split_once(' ') {
                    Some(("get", key)) => (key, Descriptor { get: Some(Some(function)), ..accessor }),
                    Some(("set", key)) => (key, Descriptor { set: Some(Some(function)), ..accessor }),
                    _ => (member.name, Descriptor::data(function, Attributes::HIDDEN)),
                };
                let key = vm.key(key);
                prototype.define_or_throw(vm, key, &descriptor)?;
            }
            Ok(constructor)
        })?;
        self.stash(&prototype_key::<T>(), prototype).map(|()| constructor)
    }

    fn new_instance<T: HostClass>(&mut self, prototype: Value<'s>, state: T) -> Result<'s> {
        let prototype = if prototype.is_object() { prototype } else { self.stashed(&prototype_key::<T>())? };
        let Some(prototype) = prototype.raw.as_object() else {
            return Err(self.type_error(&format!("The class {} has not been made in this runtime", T::NAME)));
        };
        self.value(|vm| Ok(vm.new_host_object(Some(prototype), data_of(state))?.0))
    }

    /// For a class's constructor, whose receiver is `new.target`.
    #[doc(hidden)]
    pub fn construct_instance<T: HostClass>(&mut self, call: Call<'s>, state: T) -> Result<'s> {
        let prototype = self.get(call.this(), "prototype")?;
        self.new_instance(prototype, state)
    }

    /// Lends the state of an object of the class. Any other value, or one whose state is already lent, is a TypeError.
    ///
    /// See [`HostClass`] for an example.
    pub fn with_instance<T: HostClass, R>(
        &mut self,
        object: Value<'s>,
        work: impl FnOnce(&mut Context<'s>, &mut T) -> Result<'s, R>,
    ) -> Result<'s, R> {
        let saved = self.vm.saved_host_data(object.raw).filter(|&(name, _)| name == T::NAME.as_bytes());
        if let Some(restored) = saved.map(|(_, bytes)| T::restore(bytes)) {
            let state = restored.ok_or_else(|| self.type_error(&format!("The {} cannot be restored", T::NAME)))?;
            self.run(|vm| vm.attach_host_data(object.raw.assume(), data_of(state)))?;
        }
        self.lend(object, T::NAME, work)
    }

    /// An object with no prototype that owns `data`, and drops it when it is collected. No snapshot can be written while it
    /// lives, and the error calls it by `name`, such as "a database".
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let queue = cx.wrap("a queue", vec![1_u8, 2])?;
    /// assert_eq!(cx.with_wrapped(queue, |_, queue: &mut Vec<u8>| Ok(queue.pop()))?, Some(2));
    /// assert!(cx.with_wrapped(queue, |_, _: &mut String| Ok(())).is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn wrap<T: Any + Send>(&mut self, name: &'static str, data: T) -> Result<'s> {
        self.value(|vm| Ok(vm.new_host_object(None, HostData { name, data: Some(Box::new(data)), save: |_| None })?.0))
    }

    /// [`Context::with_instance`], for an object from [`Context::wrap`].
    pub fn with_wrapped<T: Any + Send, R>(
        &mut self,
        object: Value<'s>,
        work: impl FnOnce(&mut Context<'s>, &mut T) -> Result<'s, R>,
    ) -> Result<'s, R> {
        self.lend(object, "host object of the right type", work)
    }

    fn lend<T: Any + Send, R>(
        &mut self,
        object: Value<'s>,
        expected: &str,
        work: impl FnOnce(&mut Context<'s>, &mut T) -> Result<'s, R>,
    ) -> Result<'s, R> {
        let index = self.vm.host_data_index(object.raw);
        let place = index.and_then(|index| self.vm.host_data(index));
        let is_lent = place.as_ref().is_some_and(|place| place.data.is_none());
        let taken = place.and_then(|place| place.data.take_if(|data| data.is::<T>())?.downcast::<T>().ok());
        let Some((index, mut data)) = index.zip(taken) else {
            let message =
                if is_lent { "The object is in use".into() } else { format!("The value is not a {expected}") };
            return Err(self.type_error(&message));
        };
        let result = catch_unwind(AssertUnwindSafe(|| work(self, &mut data)));
        if let Some(place) = self.vm.host_data(index) {
            place.data = Some(data);
        }
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl<'s, T: HostClass> IntoValue<'s> for T {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.new_instance(Value::UNDEFINED, self)
    }
}
