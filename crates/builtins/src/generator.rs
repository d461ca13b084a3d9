//! <https://tc39.es/ecma262/#sec-generator-objects> and <https://tc39.es/ecma262/#sec-asyncgenerator-objects>

use crate::support::{define_tag, this_of_kind};
use glowplug_vm::for_builtins::{
    Call, Completion, Coroutine, CoroutineState, Intrinsic, Kind, Native, Object, Promise, Resumption, Shortcut, Thunk,
    Value, Vm,
};

static GENERATOR: [Native; 3] = [
    Native::method("next", 1, |vm, call| resume(vm, call, Resumption::Next))
        .with_shortcut(Shortcut::Step(Kind::Generator, step))
        .with_thunk(Thunk::GeneratorNext),
    Native::method("return", 1, |vm, call| resume(vm, call, Resumption::Return)),
    Native::method("throw", 1, |vm, call| resume(vm, call, Resumption::Throw)),
];
static ASYNC_GENERATOR: [Native; 3] = [
    Native::method("next", 1, |vm, call| request(vm, call, Resumption::Next)),
    Native::method("return", 1, |vm, call| request(vm, call, Resumption::Return)),
    Native::method("throw", 1, |vm, call| request(vm, call, Resumption::Throw)),
];
pub(crate) static NATIVES: &[&[Native]] = &[&GENERATOR, &ASYNC_GENERATOR];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    for (prototype, methods, tag) in [
        (Intrinsic::GeneratorPrototype, &GENERATOR, "Generator"),
        (Intrinsic::AsyncGeneratorPrototype, &ASYNC_GENERATOR, "AsyncGenerator"),
    ] {
        vm.intrinsic(prototype).install(vm, methods)?;
        define_tag(vm, vm.intrinsic(prototype), tag)?;
    }
    Ok(())
}

#[inline]
fn resume(vm: &mut Vm, call: Call, resumption: Resumption) -> Completion {
    let generator = Coroutine(this_of_kind(vm, call, Kind::Generator, "[Generator]")?);
    Ok(match generator.resume_generator(vm, resumption, call.arg(0))? {
        (result, CoroutineState::AtYieldResult) => result,
        (value, state) => Object::result_of(vm, value, state == CoroutineState::Done).into(),
    })
}

fn step(vm: &mut Vm, generator: Object) -> Completion<Option<Value>> {
    match Coroutine(generator).resume_generator(vm, Resumption::Next, Value::UNDEFINED)? {
        (result, CoroutineState::AtYieldResult) => result.unpack_iterator_result(vm),
        (value, state) => Ok((state != CoroutineState::Done).then_some(value)),
    }
}

fn request(vm: &mut Vm, call: Call, resumption: Resumption) -> Completion {
    let promise = match vm.attempt(|vm| this_of_kind(vm, call, Kind::AsyncGenerator, "[AsyncGenerator]"))? {
        Ok(generator) => Coroutine(generator).request(vm, resumption, call.arg(0))?,
        Err(error) => {
            let promise = Promise::new(vm);
            promise.reject(vm, error).map(|()| promise)?
        }
    };
    Ok(promise.0.into())
}
