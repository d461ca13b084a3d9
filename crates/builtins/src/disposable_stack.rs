//! <https://tc39.es/ecma262/#sec-disposablestack-objects> and its asynchronous twin. Internal slot 0 holds the
//! resources, or `undefined` once they have been disposed of or moved.

use crate::arguments::{callback, new_target};
use crate::support::{callee_name, define_class, define_tag, this_of_kind};
use glowplug_vm::for_builtins::runtime::suppress;
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Function, Intrinsic, Kind, Native, Object, Promise, Resources, Value, Values, Vm,
    symbol,
};

struct Class {
    name: &'static str,
    kind: Kind,
    prototype: Intrinsic,
}

const SYNC: Class =
    Class { name: "DisposableStack", kind: Kind::DisposableStack, prototype: Intrinsic::DisposableStackPrototype };
const ASYNC: Class = Class {
    name: "AsyncDisposableStack",
    kind: Kind::AsyncDisposableStack,
    prototype: Intrinsic::AsyncDisposableStackPrototype,
};

macro_rules! methods {
    ($class:ident, $dispose:expr) => {
        [
            $dispose,
            Native::method("use", 1, |vm, call| $class.add(vm, call)),
            Native::method("adopt", 2, |vm, call| $class.adopt(vm, call)),
            Native::method("defer", 1, |vm, call| $class.defer(vm, call)),
            Native::method("move", 0, |vm, call| $class.hand_over(vm, call)),
            Native::getter("disposed", |vm, call| Ok($class.this(vm, call)?.internal(vm, 0).is_undefined().into())),
        ]
    };
}

static CONSTRUCTORS: [Native; 2] = [
    Native::constructor(SYNC.name, 0, |vm, call| SYNC.construct(vm, call)),
    Native::constructor(ASYNC.name, 0, |vm, call| ASYNC.construct(vm, call)),
];
static SYNC_PROTOTYPE: [Native; 6] = methods!(SYNC, Native::method("dispose", 0, dispose));
static ASYNC_PROTOTYPE: [Native; 6] = methods!(ASYNC, Native::method("disposeAsync", 0, dispose_asynchronously));
/// It captures `adopt`'s callback and value.
static RELEASE: [Native; 1] = [Native::method("", 0, |vm, call| {
    call.callee().captured(vm, 0).call(vm, Value::UNDEFINED, &[call.callee().captured(vm, 1)])
})];
/// These capture a `Disposal`.
static AFTER_AWAIT: [Native; 2] = [
    Native::method("", 1, |vm, call| Disposal(call.callee().captured(vm, 0).assume()).proceed(vm, None)),
    Native::method("", 1, |vm, call| Disposal(call.callee().captured(vm, 0).assume()).proceed(vm, Some(call.arg(0)))),
];
pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTORS, &SYNC_PROTOTYPE, &ASYNC_PROTOTYPE, &RELEASE, &AFTER_AWAIT];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    for (class, constructor, methods, alias) in [
        (SYNC, &CONSTRUCTORS[0], &SYNC_PROTOTYPE, symbol::dispose),
        (ASYNC, &CONSTRUCTORS[1], &ASYNC_PROTOTYPE, symbol::asyncDispose),
    ] {
        define_class(vm, constructor, class.prototype, &[], methods)?;
        let (prototype, key) = (vm.intrinsic(class.prototype), vm.key(methods[0].name));
        let dispose = prototype.get(vm, key)?;
        prototype.define(vm, alias, dispose, Attributes::HIDDEN)?;
        define_tag(vm, prototype, class.name)?;
    }
    Ok(())
}

impl Class {
    fn construct(&self, vm: &mut Vm, call: Call) -> Completion {
        let new_target = new_target(vm, call)?;
        let (stack, resources) =
            (Object::from_constructor(vm, self.kind, new_target, self.prototype)?, Resources::new(vm));
        stack.set_internal(vm, 0, resources);
        Ok(stack.into())
    }

    fn this(&self, vm: &mut Vm, call: Call) -> Completion<Object> {
        this_of_kind(vm, call, self.kind, self.name)
    }

    fn resources(&self, vm: &mut Vm, call: Call) -> Completion<Resources> {
        match self.this(vm, call)?.internal(vm, 0) {
            Value::UNDEFINED => {
                let (class, method) = (self.name, callee_name(vm, call));
                Err(vm.reference_error(&format!(
                    "Cannot call {class}.prototype.{method} on an already-disposed DisposableStack"
                )))
            }
            resources => Ok(resources.into()),
        }
    }

    /// Leaves the stack disposed.
    fn take_resources(&self, vm: &mut Vm, call: Call) -> Completion<Option<Resources>> {
        let stack = self.this(vm, call)?;
        let resources = stack.internal(vm, 0);
        stack.set_internal(vm, 0, Value::UNDEFINED);
        Ok((!resources.is_undefined()).then(|| resources.into()))
    }

    fn add(&self, vm: &mut Vm, call: Call) -> Completion {
        self.resources(vm, call)?.add(vm, call.arg(0), self.kind == ASYNC.kind).map(|()| call.arg(0))
    }

    fn adopt(&self, vm: &mut Vm, call: Call) -> Completion {
        let (resources, function) = (self.resources(vm, call)?, callback(vm, call.arg(1))?);
        let release = Function::native(vm, &RELEASE[0], &[function.into(), call.arg(0)]);
        resources.defer(vm, release.object(), self.kind == ASYNC.kind);
        Ok(call.arg(0))
    }

    fn defer(&self, vm: &mut Vm, call: Call) -> Completion {
        let (resources, function) = (self.resources(vm, call)?, callback(vm, call.arg(0))?);
        resources.defer(vm, function, self.kind == ASYNC.kind);
        Ok(Value::UNDEFINED)
    }

    fn hand_over(&self, vm: &mut Vm, call: Call) -> Completion {
        let (resources, heir) = (self.resources(vm, call)?, Object::of_kind(vm, self.kind, self.prototype)?);
        heir.set_internal(vm, 0, resources);
        self.take_resources(vm, call).map(|_| heir.into())
    }
}

fn dispose(vm: &mut Vm, call: Call) -> Completion {
    let Some(resources) = SYNC.take_resources(vm, call)? else { return Ok(Value::UNDEFINED) };
    let mut failure = Value::HOLE;
    while let Err(error) = vm.attempt(|vm| resources.dispose(vm))? {
        failure = suppress(vm, error, failure)?;
    }
    failure.present().map_or(Ok(Value::UNDEFINED), |error| Err(vm.throw(error)))
}

fn dispose_asynchronously(vm: &mut Vm, call: Call) -> Completion {
    let promise = Promise::new(vm);
    match vm.attempt(|vm| ASYNC.take_resources(vm, call))? {
        Ok(Some(resources)) => {
            Disposal(Values::of(vm, [resources.into(), promise.0.into(), Value::HOLE])).proceed(vm, None)?;
        }
        Ok(None) => promise.resolve(vm, Value::UNDEFINED)?,
        Err(error) => promise.reject(vm, error)?,
    }
    Ok(promise.0.into())
}

/// An asynchronous disposal that is under way.
#[derive(Clone, Copy)]
struct Disposal(Values);

impl Disposal {
    const RESOURCES: u32 = 0;
    const PROMISE: u32 = 1;
    /// The hole, until something throws.
    const FAILURE: u32 = 2;

    /// Goes on up to the next await, or to the end. `error` is what the last await threw.
    fn proceed(self, vm: &mut Vm, mut error: Option<Value>) -> Completion {
        let resources = Resources::from(self.0.get(vm, Disposal::RESOURCES));
        let awaited = loop {
            if let Some(error) = error {
                let failure = suppress(vm, error, self.0.get(vm, Disposal::FAILURE))?;
                self.0.set(vm, Disposal::FAILURE, failure);
            }
            let outcome = vm.attempt(|vm| {
                let awaited = resources.dispose(vm)?.present();
                awaited.map(|value| Promise::coerce(vm, vm.intrinsic(Intrinsic::Promise), value)).transpose()
            })?;
            match outcome {
                Ok(awaited) => break awaited,
                Err(thrown) => error = Some(thrown),
            }
        };
        let promise = Promise(self.0.get(vm, Disposal::PROMISE).assume());
        match (awaited, self.0.get(vm, Disposal::FAILURE).present()) {
            (Some(awaited), _) => {
                let [fulfilled, rejected] =
                    AFTER_AWAIT.each_ref().map(|native| Function::native(vm, native, &[Value::cell(self.0)]));
                Promise(awaited).then(vm, fulfilled.into(), rejected.into(), None);
            }
            (None, Some(failure)) => promise.reject(vm, failure)?,
            (None, None) => promise.resolve(vm, Value::UNDEFINED)?,
        }
        Ok(Value::UNDEFINED)
    }
}
