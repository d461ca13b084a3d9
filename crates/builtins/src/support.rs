//! What the parts share for setting themselves up.

use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Function, Intrinsic, JsString, Kind, Native, Object, Throw, Value, Vm, name, symbol,
};

pub fn define_global(vm: &mut Vm, global_name: &str, value: impl Into<Value>) -> Completion<()> {
    let key = vm.key(global_name);
    vm.realm().global(vm).define(vm, key, value, Attributes::HIDDEN)
}

/// Makes a constructor, and ties it and its prototype together.
pub fn new_constructor(vm: &mut Vm, native: &'static Native, prototype: Intrinsic) -> Completion<Object> {
    let (constructor, prototype) = (Function::native(vm, native, &[]).object(), vm.intrinsic(prototype));
    constructor.define(vm, name::prototype, prototype, Attributes::NONE)?;
    prototype.define(vm, name::constructor, constructor, Attributes::HIDDEN)?;
    Ok(constructor)
}

/// `new_constructor`, as a global.
pub(crate) fn define_constructor(vm: &mut Vm, native: &'static Native, prototype: Intrinsic) -> Completion<Object> {
    let constructor = new_constructor(vm, native, prototype)?;
    define_global(vm, native.name, constructor).map(|()| constructor)
}

/// `method` is like "Map.prototype.get".
#[cold]
pub fn incompatible_receiver(vm: &mut Vm, method: &str, receiver: Value) -> Throw {
    vm.type_error(&format!("Method {method} called on incompatible receiver {}", receiver.display(vm)))
}

/// `define_constructor`, with its own functions and those of its prototype.
pub(crate) fn define_class(
    vm: &mut Vm,
    native: &'static Native,
    prototype: Intrinsic,
    statics: &'static [Native],
    methods: &'static [Native],
) -> Completion<Object> {
    let constructor = define_constructor(vm, native, prototype)?;
    constructor.install(vm, statics)?;
    vm.intrinsic(prototype).install(vm, methods).map(|()| constructor)
}

/// A global that only holds functions, such as `Math`.
pub fn define_namespace(vm: &mut Vm, global_name: &str, functions: &'static [Native]) -> Completion<Object> {
    let namespace = Object::new(vm);
    namespace.install(vm, functions)?;
    define_tag(vm, namespace, global_name)?;
    define_global(vm, global_name, namespace).map(|()| namespace)
}

/// Gives the object its `@@toStringTag`.
pub fn define_tag(vm: &mut Vm, object: Object, tag: &str) -> Completion<()> {
    let tag = JsString::new(vm, tag);
    object.define(vm, symbol::toStringTag, tag, Attributes::CONFIGURABLE)
}

/// Gives one of the object's methods a second name.
pub(crate) fn define_alias(vm: &mut Vm, object: Object, alias: &str, original: &str) -> Completion<()> {
    let (alias, original) = (vm.key(alias), vm.key(original));
    let method = object.get(vm, original)?;
    object.define(vm, alias, method, Attributes::HIDDEN)
}

/// The name in the running native function's row.
pub fn callee_name(vm: &Vm, call: Call) -> &'static str {
    call.callee().code(vm).native(vm).map_or("", |native| native.name)
}

#[cold]
fn refuse_receiver(vm: &mut Vm, call: Call, class: &str) -> Throw {
    incompatible_receiver(vm, &format!("{class}.prototype.{}", callee_name(vm, call)), call.this())
}

/// For a method of `class` that takes any object.
#[inline(always)]
pub(crate) fn this_object(vm: &mut Vm, call: Call, class: &str) -> Completion<Object> {
    call.this().as_object().ok_or_else(|| refuse_receiver(vm, call, class))
}

#[inline(always)]
pub(crate) fn this_of_kind(vm: &mut Vm, call: Call, kind: Kind, class: &str) -> Completion<Object> {
    call.this().as_kind(vm, kind).ok_or_else(|| refuse_receiver(vm, call, class))
}

/// The primitive that `this` is, or that it wraps if it is of the kind `wrapper`.
#[inline(always)]
pub(crate) fn this_primitive<T>(
    vm: &mut Vm,
    call: Call,
    wrapper: Kind,
    as_primitive: impl Fn(Value) -> Option<T>,
) -> Completion<T> {
    #[cold]
    fn refuse(vm: &mut Vm, call: Call, wrapper: Kind) -> Throw {
        let class = format!("{wrapper:?}").replace("Object", "");
        vm.type_error(&format!("{class}.prototype.{} requires that 'this' be a {class}", callee_name(vm, call)))
    }
    let value = call.this().as_kind(vm, wrapper).map_or(call.this(), |wrapper| wrapper.internal(vm, 0));
    as_primitive(value).ok_or_else(|| refuse(vm, call, wrapper))
}

/// The row that each constructor with a species has.
pub(crate) const SPECIES: Native = Native::getter("[Symbol.species]", |_, call| Ok(call.this())).keyed(symbol::species);
