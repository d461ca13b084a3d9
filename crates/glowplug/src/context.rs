//! Access to a runtime, and the values that it keeps alive.

use crate::{Result, Value};
use glowplug_vm::for_builtins::{Cell, Completion, JsString, Object, Realm, Values, Vm};
use std::marker::PhantomData;

pub(crate) type Raw = glowplug_vm::for_builtins::Value;

/// Access to a runtime, in one of its realms. See [`Runtime::with`](crate::Runtime::with) for an example.
///
/// Neither it nor its values can reach another runtime or another thread:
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
    pub(crate) roots: Values,
    /// While an array or an object is being converted: how many bytes have been copied out for it.
    pub(crate) copied: Option<usize>,
    /// Invariant, and neither `Send` nor `Sync`: the collector scans the stack of the thread that entered.
    thread: PhantomData<*mut &'s ()>,
}

impl Drop for Context<'_> {
    #[inline]
    fn drop(&mut self) {
        // Keeps the optimizer from forgetting the list while values that it protects are still in use.
        std::hint::black_box(self.roots.offset());
    }
}

impl<'s> Context<'s> {
    #[inline]
    pub(crate) fn new(vm: &'s mut Vm, realm: Realm) -> Context<'s> {
        Context { vm, realm, roots: Values::EMPTY, copied: None, thread: PhantomData }
    }

    #[inline]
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
    ///     (0..1000).try_for_each(|_| cx.scope([make], |cx, [make]| cx.apply::<()>(make, ())))?;
    ///     assert!(cx.heap_usage().0 < 16 << 20);
    ///     Ok(())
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
    ///
    /// See [`Context::array`] for an example.
    #[inline]
    pub fn global(&self) -> Value<'s> {
        Value::rooted(self.realm.global(self.vm).into())
    }

    /// A new string.
    ///
    /// See [`Context::array`] for an example.
    pub fn string(&mut self, text: &str) -> Result<'s> {
        self.value(|vm| JsString::from_text(vm, text))
    }

    /// `{}`
    ///
    /// See [`Context::array`] for an example.
    pub fn object(&mut self) -> Result<'s> {
        self.value(|vm| Ok(Object::new(vm)))
    }

    /// A new array.
    ///
    /// ```
    /// # use glowplug::Value;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let items = [cx.string("a")?, cx.object()?, Value::from(1.5)];
    /// let array = cx.array(&items)?;
    /// cx.set(cx.global(), "items", array)?;
    /// let json = cx.eval("show.js", "JSON.stringify(items)")?;
    /// assert_eq!(cx.to_string(json)?, r#"["a",{},1.5]"#);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn array(&mut self, items: &[Value<'s>]) -> Result<'s> {
        self.value(|vm| {
            let array = Object::new_array(vm);
            array.reserve_dense(vm, u32::try_from(items.len()).unwrap_or(u32::MAX))?;
            items.iter().try_for_each(|item| array.push(vm, item.raw)).map(|()| array)
        })
    }

    /// Converts as a template literal does. Lone surrogates become U+FFFD.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let array = cx.eval("array.js", "[42]")?;
    /// assert_eq!((cx.to_string(array)?, cx.to_number(array)?), ("42".into(), 42.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_string(&mut self, value: Value<'s>) -> Result<'s, String> {
        self.run(|vm| Ok(value.raw.to_string(vm)?.to_rust(vm)))
    }

    /// Converts as unary `+` does.
    ///
    /// See [`Context::to_string`] for an example.
    pub fn to_number(&mut self, value: Value<'s>) -> Result<'s, f64> {
        self.run(|vm| value.raw.to_number(vm))
    }

    /// Makes `Date` use a zone that is named as in `TZ`, or with `None` the system's. An unknown one is UTC.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.set_time_zone(Some("JST-9"));
    /// assert_eq!(cx.eval("hour.js", "new Date(0).getHours()")?.as_number(), Some(9.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_time_zone(&mut self, name: Option<&str>) {
        glowplug_builtins::set_time_zone(self.vm, name);
    }
}
