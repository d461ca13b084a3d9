//! For a host that passes values on to code in another language, where lifetimes cannot follow them.

#![allow(unsafe_code)]

use crate::context::Raw;
use crate::host::{self, Call};
use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::{Attributes, Completion, HostData, Intrinsic, Kind, Object, Values, Vm, name};
use std::num::NonZeroU64;

/// What a function from [`Context::foreign_function`] gives its body at each call, such as the addresses of foreign code and data.
pub type ForeignData = [usize; 4];

/// It takes references, since copying what has only just been stored would stall the processor.
type Body = for<'s> fn(&mut Context<'s>, &Call<'s>, &ForeignData) -> Result<'s>;

#[derive(Clone, Copy)]
struct ForeignFunction {
    body: Body,
    data: ForeignData,
}

/// How much a context had handed out at some time. See [`Context::release_since`].
#[derive(Clone, Copy)]
pub struct Mark(Values);

impl Value<'_> {
    /// The value as one machine word. That keeps nothing alive.
    ///
    /// See [`Context::release_since`] for an example.
    #[inline]
    pub fn to_word(self) -> NonZeroU64 {
        // No value has all of its bits set.
        NonZeroU64::new(!self.raw.bits()).unwrap_or(NonZeroU64::MAX)
    }

    /// Undoes [`Value::to_word`].
    ///
    /// # Safety
    /// The word is of a value of the runtime that the result is used with, and that value is kept alive for as long as it is used.
    #[inline]
    pub unsafe fn from_word(word: NonZeroU64) -> Self {
        Value::rooted(Raw::from_bits(!word.get()))
    }
}

impl<'s> Context<'s> {
    /// See [`Context::release_since`].
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.roots)
    }

    /// Lets go of the values that were handed out since the mark was made, but for `survivor`. It is [`Context::scope`] for code that
    /// cannot be put in a closure.
    ///
    /// ```
    /// # use glowplug::Value;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let mark = cx.mark();
    /// let (_passing, kept) = (cx.object()?, cx.string("kept")?.to_word());
    /// // SAFETY: the mark and the word are this context's, and only the survivor is used again.
    /// let kept = unsafe {
    ///     cx.release_since(mark, Value::from_word(kept));
    ///     Value::from_word(kept)
    /// };
    /// cx.collect_garbage();
    /// assert_eq!(cx.to_string(kept)?, "kept");
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Safety
    /// The mark is this context's, no earlier one has been released since it was made, and those values are not used again.
    #[inline]
    pub unsafe fn release_since(&mut self, mark: Mark, survivor: Value<'s>) {
        self.roots = mark.0;
        self.root(survivor.raw);
    }

    /// A function that is like one declared with `function`: it has a `prototype`, and under `new` it gets a new object as its
    /// receiver, which is the result unless `body` gives another object. Stack traces leave it out, and no snapshot can be written
    /// while it lives.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let name = cx.string("Box")?;
    /// let class = cx.foreign_function(name, [7, 0, 0, 0], |cx, call, &[size, ..]| {
    ///     let size = cx.to_value(call.new_target().map(|_| size))?;
    ///     cx.set(call.this(), "size", size).map(|()| size)
    /// })?;
    /// let extend = cx.eval("main.js", "(Box) => new (class extends Box {})().size")?;
    /// assert_eq!(cx.apply::<u32>(extend, (class,))?, 7);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn foreign_function(&mut self, name: Value<'s>, data: ForeignData, body: Body) -> Result<'s> {
        let function = Box::new(ForeignFunction { body, data });
        let data = HostData { name: "a foreign function", data: Some(function), save: |_| None };
        self.value(|vm| {
            let (owner, index) = vm.new_host_object(None, data)?;
            let name = name.raw.to_string(vm)?;
            let (function, prototype) = (host::foreign_function(vm, &[index.into(), owner.into()]), Object::new(vm));
            function.define(vm, name::name, name, Attributes::CONFIGURABLE)?;
            function.define(vm, name::prototype, prototype, Attributes::WRITABLE)?;
            prototype.define(vm, name::constructor, function, Attributes::HIDDEN).map(|()| function)
        })
    }
}

#[inline(always)]
fn function_of(vm: &mut Vm, call: glowplug_vm::for_builtins::Call) -> ForeignFunction {
    let index = call.callee().captured(vm, 0).payload();
    let function = vm.host_data(index).and_then(|row| row.data.as_ref()?.downcast_ref());
    *function.expect("the function keeps the owner of its data")
}

pub(crate) fn call_foreign(vm: &mut Vm, call: glowplug_vm::for_builtins::Call) -> Completion {
    if let Some(new_target) = call.new_target() {
        return construct_foreign(vm, call, new_target);
    }
    host::dispatch(vm, call, |cx, host_call| {
        let ForeignFunction { body, data } = function_of(cx.vm, call);
        body(cx, &host_call, &data)
    })
}

#[inline(never)]
fn construct_foreign(vm: &mut Vm, call: glowplug_vm::for_builtins::Call, new_target: Object) -> Completion {
    let ForeignFunction { body, data } = function_of(vm, call);
    let this = Object::from_constructor(vm, Kind::Ordinary, new_target, Intrinsic::ObjectPrototype)?;
    host::dispatch(vm, call, |cx, call| {
        let this = cx.root(this.into());
        body(cx, &call.with_this(this), &data).map(|result| if result.is_object() { result } else { this })
    })
}
