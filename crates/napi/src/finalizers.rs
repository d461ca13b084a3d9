//! What addons want called when a value has gone. Each finalizer runs once: after its value, or else at the shutdown.

use crate::abi::Data;
use crate::addons::Addons;
use crate::env::{Env, EnvPointer};
use glowplug::{Context, Result, Value};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// `napi_finalize`, of the data and a hint.
pub(crate) type Finalize = extern "C" fn(EnvPointer, Data, Data);

pub(crate) struct Finalizer {
    pub(crate) env: &'static Env,
    pub(crate) function: Finalize,
    pub(crate) data: Data,
    pub(crate) hint: Data,
}

impl Finalizer {
    pub(crate) fn run<'s>(self, cx: &mut Context<'s>) -> Result<'s, ()> {
        self.env.call_addon(cx, || (self.function)(self.env.pointer(), self.data, self.hint))
    }

    /// Gives the number by which it is run or cancelled.
    pub(crate) fn register(self) -> usize {
        let (addons, id) = (self.env.addons, self.env.addons.new_id());
        addons.finalizers.0.borrow_mut().insert(id, self);
        id
    }

    /// Registers it to run when the object has been collected.
    pub(crate) fn attach<'s>(self, cx: &mut Context<'s>, object: Value<'s>) -> Result<'s, usize> {
        let id = self.register();
        cx.on_collected(object, move |cx| Addons::of(cx).map_or(Ok(()), |addons| addons.finalizers.run(cx, id)))?;
        Ok(id)
    }
}

#[derive(Default)]
pub(crate) struct Finalizers(RefCell<BTreeMap<usize, Finalizer>>);

impl Finalizers {
    /// `None` if it has already run, or been taken.
    pub(crate) fn take(&self, id: usize) -> Option<Finalizer> {
        self.0.borrow_mut().remove(&id)
    }

    pub(crate) fn run<'s>(&self, cx: &mut Context<'s>, id: usize) -> Result<'s, ()> {
        self.take(id).map_or(Ok(()), |finalizer| finalizer.run(cx))
    }

    /// The shutdown starts with the newest, since what was made later may depend on what was made before.
    pub(crate) fn take_newest(&self) -> Option<Finalizer> {
        self.0.borrow_mut().pop_last().map(|(_, finalizer)| finalizer)
    }
}
