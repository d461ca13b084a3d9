//! Rust state that belongs to one runtime.

#![allow(unsafe_code)]

use glowplug_vm::for_builtins::{Completion, HostData, Object, Vm};
use std::rc::Rc;

/// Only a runtime holds one, and the references that it gives are used only by that runtime's own state and calls.
pub(crate) struct Local<T>(Rc<T>);

// SAFETY: all of the references move to another thread together, with their runtime, and at a time when it is not running.
unsafe impl<T> Send for Local<T> {}

impl<T: 'static> Local<T> {
    pub(super) fn new(state: Rc<T>) -> Local<T> {
        Local(state)
    }

    pub(super) fn get(&self) -> Rc<T> {
        Rc::clone(&self.0)
    }

    /// `None` if the object has come from an image, and has had no state since.
    pub(crate) fn of(vm: &mut Vm, owner: Object) -> Option<Rc<T>> {
        let index = vm.host_data_index(owner.into())?;
        vm.host_data(index)?.data.as_ref()?.downcast_ref().map(Local::<T>::get)
    }
}

/// The state of an object.
pub(crate) trait State: Sized + 'static {
    const NAME: &str;

    /// What an image keeps of it.
    fn save(&self) -> Vec<u8>;

    fn attach(self, vm: &mut Vm, owner: Object) -> Completion<Rc<Self>> {
        let state = Rc::new(self);
        let save = |data: &dyn std::any::Any| data.downcast_ref::<Local<Self>>().map(|local| local.0.save());
        let data = HostData { name: Self::NAME, data: Some(Box::new(Local(Rc::clone(&state)))), save };
        vm.attach_host_data(owner, data).map(|_| state)
    }
}
