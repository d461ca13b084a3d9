//! Namespaces whose properties are made on first use, so that a large one costs a new realm almost nothing.
//!
//! Such an object starts with a shape that is marked [`Shape::LAZY`], as a new function does. Whatever needs its properties calls
//! [`Object::materialize`] first. From then on it behaves as an ordinary object.

use crate::Vm;
use crate::execution::{Completion, Native};
use crate::memory::Kind;
use crate::object::{Function, Object, Shape};
use crate::realm::Intrinsic;

const FILLER_SLOT: u32 = 0;

impl Object {
    /// An object whose properties `filler` defines, on its `this`. The filler must run no script.
    pub fn lazy(vm: &mut Vm, filler: &'static Native) -> Completion<Object> {
        let shape = Shape::lazy_root(vm, Some(vm.intrinsic(Intrinsic::ObjectPrototype)), Kind::Lazy)?;
        let (object, filler) = (Object::with_shape(vm, shape), Function::native(vm, filler, &[]));
        object.set_internal(vm, FILLER_SLOT, filler);
        Ok(object)
    }

    #[cold]
    pub(super) fn fill(self, vm: &mut Vm) -> Completion<()> {
        let lazy = self.shape(vm);
        let empty = Shape::root(vm, lazy.prototype(vm), Kind::Lazy, 0)?;
        self.set_shape(vm, empty);
        let filler: Object = self.internal(vm, FILLER_SLOT).assume();
        // If the stack is full or the script is stopped, the next use tries again.
        filler.call(vm, self.into(), &[]).map(drop).inspect_err(|_| self.set_shape(vm, lazy))
    }
}
