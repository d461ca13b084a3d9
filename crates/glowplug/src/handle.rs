//! Values that the host keeps from one context to the next.

use crate::host::Host;
use crate::{Context, FromValue, IntoValue, Result, Value};
use glowplug_vm::for_builtins::{Object, Vm};
use std::sync::{Arc, Mutex, PoisonError};

/// The places in `Vm::held` whose handles have been dropped. Its address is also the runtime's identity.
type Dropped = Arc<Mutex<Vec<usize>>>;

#[derive(Default)]
pub(crate) struct Handles {
    dropped: Dropped,
    free: Vec<usize>,
}

#[derive(Debug)]
struct Place {
    index: usize,
    dropped: Dropped,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.dropped.lock().unwrap_or_else(PoisonError::into_inner).push(self.index);
    }
}

/// Keeps a value alive until the last clone is dropped. It may go to any thread and outlive its runtime, but only that
/// runtime opens it. No snapshot has it: see [`Context::stash`].
///
/// ```
/// use glowplug::{Handle, Runtime};
///
/// let mut runtime = Runtime::new(Default::default())?;
/// let double: Handle = runtime.eval("double.js", "(n) => 2 * n")?;
/// let answer: u32 = runtime.with(|cx| cx.apply(&double, (21,)))?;
/// assert_eq!(answer, 42);
///
/// let mut other = Runtime::new(Default::default())?;
/// assert!(other.with(|cx| cx.open(&double).map(drop)).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Handle(Arc<Place>);

impl Handle {
    /// Whether this runtime has that value in the handle's place. It is quicker than `peek`, but another runtime may pass by chance.
    #[inline]
    pub(crate) fn holds(&self, vm: &Vm, value: crate::context::Raw) -> bool {
        vm.held.get(self.0.index) == Some(&value)
    }

    /// `None` in another runtime.
    #[inline]
    fn peek(&self, vm: &mut Vm) -> Option<crate::context::Raw> {
        Arc::ptr_eq(&self.0.dropped, &Host::of(vm).handles.dropped).then(|| vm.held[self.0.index])
    }
}

/// A [`Handle`] that does not keep its object alive.
///
/// ```
/// # glowplug::Runtime::new(Default::default())?.with(|cx| {
/// let watch = |cx: &mut glowplug::Context<'_>| {
///     cx.scope([], |cx, []| cx.object().and_then(|object| cx.keep_weakly(object))).unwrap()
/// };
/// let (lasting, passing) = (cx.keep_weakly(cx.global())?, [(); 100].map(|()| watch(cx)));
/// cx.collect_garbage();
/// assert_eq!(cx.upgrade(&lasting)?, Some(cx.global()));
/// assert!(passing.iter().any(|handle| matches!(cx.upgrade(handle), Ok(None))));
/// # Ok(()) })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct WeakHandle(Handle);

impl<'s> Context<'s> {
    /// Any value but an object or a symbol is a TypeError.
    ///
    /// See [`WeakHandle`] for an example.
    pub fn keep_weakly(&mut self, target: Value<'s>) -> Result<'s, WeakHandle> {
        self.require_identity(target)?;
        let reference = self.run(|vm| Object::new_weak_reference(vm, target.raw))?;
        Ok(WeakHandle(self.keep(Value::rooted(reference.into()))))
    }

    /// `None` once the target has been collected. A handle of another runtime is a TypeError.
    ///
    /// See [`WeakHandle`] for an example.
    pub fn upgrade(&mut self, handle: &WeakHandle) -> Result<'s, Option<Value<'s>>> {
        let target = self.open(&handle.0)?.raw.assume::<Object>().weak_target(self.vm);
        Ok(target.map(|target| self.root(target)))
    }

    /// A handle that outlives this context.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let object = cx.object()?;
    /// let handle = cx.keep(object);
    /// assert_eq!(cx.open(&handle)?, object);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn keep(&mut self, value: Value<'s>) -> Handle {
        release_dropped(self.vm);
        let Handles { dropped, free } = &mut Host::of(self.vm).handles;
        let (dropped, reused) = (Arc::clone(dropped), free.pop());
        let index = reused.unwrap_or(self.vm.held.len());
        match reused {
            Some(_) => self.vm.held[index] = value.raw,
            None => self.vm.held.push(value.raw),
        }
        Handle(Arc::new(Place { index, dropped }))
    }

    /// A handle of another runtime is a TypeError.
    ///
    /// See [`Handle`] for an example.
    pub fn open(&mut self, handle: &Handle) -> Result<'s> {
        let value = handle.peek(self.vm).ok_or_else(|| self.type_error("The handle belongs to another runtime"))?;
        Ok(self.root(value))
    }
}

/// Says whether there were any.
pub(crate) fn release_dropped(vm: &mut Vm) -> bool {
    let Handles { dropped, free } = &mut Host::of(vm).handles;
    let dropped = std::mem::take(&mut *dropped.lock().unwrap_or_else(PoisonError::into_inner));
    free.extend(&dropped);
    dropped.iter().for_each(|&index| vm.held[index] = Value::UNDEFINED.raw);
    !dropped.is_empty()
}

/// Whether the host, or any data of the host's in the heap, has a handle.
pub(crate) fn any_is_held(vm: &mut Vm) -> bool {
    release_dropped(vm);
    vm.held.len() > Host::of(vm).handles.free.len()
}

/// Collects again for as long as the data that a collection drops had handles of its own.
pub(crate) fn collect_with_handles(vm: &mut Vm, collect: fn(&mut Vm)) {
    release_dropped(vm);
    loop {
        collect(vm);
        if !release_dropped(vm) {
            break;
        }
    }
}

impl<'s> FromValue<'s> for Handle {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Handle> {
        Ok(cx.keep(value))
    }
}

impl<'s> IntoValue<'s> for &Handle {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.open(self)
    }
}

impl<'s> IntoValue<'s> for Handle {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.open(&self)
    }
}
