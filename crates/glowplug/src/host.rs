//! Functions that the host writes in Rust. They sit in a table of the runtime, and the heap knows each by its index.

use crate::{Context, Result, Value};
use glowplug_vm::{Attributes, Completion, Function, JsString, Native, Vm, name};
use std::sync::Arc;

type HostFunction = Arc<dyn for<'s> Fn(&mut Context<'s>, Call<'s>) -> Result<'s> + Send + Sync>;

pub(crate) static NATIVES: [Native; 1] = [Native::method("", 0, dispatch)];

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

fn table(vm: &mut Vm) -> &mut Vec<HostFunction> {
    let host = vm.host.get_or_insert_with(|| Box::new(Vec::<HostFunction>::new()));
    host.downcast_mut().expect("only this crate sets the host's data")
}

fn dispatch(vm: &mut Vm, call: glowplug_vm::Call) -> Completion {
    let (index, realm) = (call.callee().captured(vm, 0).payload(), vm.realm());
    let function = Arc::clone(&table(vm)[index as usize]);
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
            let index = table(vm).len();
            table(vm).push(Arc::new(body));
            let (function, name) = (Function::native(vm, &NATIVES[0], &[index.into()]), JsString::new(vm, name));
            function.object().define(vm, name::name, name, Attributes::CONFIGURABLE).map(|()| function)
        })
    }
}
