//! <https://tc39.es/ecma262/#sec-array-objects>
//!
//! Each method has the specification's algorithm for any array-like object, and most have a path that works on the
//! dense store of a plain array. That path is chosen after the arguments are converted, since converting runs scripts.

mod callbacks;
mod copying;
mod generic;
mod iterator;
mod join;
mod mutating;
mod search;
pub(crate) mod sort;

use crate::library::{expose, install_source};
use crate::object::new_dictionary;
use crate::support::{SPECIES, define_class, define_tag};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Intrinsic, IterationKind, Native, Object, Shortcut, Thunk, Value, Vm, symbol,
};
pub(crate) use join::{join_elements, locale_text};

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Array", 1, construct).with_shortcut(Shortcut::Array)];
static FUNCTIONS: [Native; 3] =
    [Native::method("isArray", 1, is_array).with_thunk(Thunk::ArrayIsArray), Native::method("of", 0, of), SPECIES];
static PROTOTYPE: [Native; 26] = [
    Native::method("at", 1, search::at),
    Native::method("concat", 1, copying::concat),
    Native::method("copyWithin", 2, mutating::copy_within),
    Native::method("fill", 1, mutating::fill),
    Native::method("lastIndexOf", 1, search::last_index_of),
    Native::method("pop", 0, mutating::pop).with_thunk(Thunk::ArrayPop),
    Native::method("push", 1, mutating::push).with_thunk(Thunk::ArrayPush),
    Native::method("reverse", 0, mutating::reverse),
    Native::method("shift", 0, mutating::shift),
    Native::method("unshift", 1, mutating::unshift),
    Native::method("slice", 2, copying::slice),
    Native::method("sort", 1, sort::sort),
    Native::method("splice", 2, mutating::splice),
    Native::method("includes", 1, search::includes),
    Native::method("indexOf", 1, search::index_of),
    Native::method("join", 1, join::join),
    Native::method("keys", 0, |vm, call| iterator::open(vm, call, IterationKind::Keys)),
    Native::method("entries", 0, |vm, call| iterator::open(vm, call, IterationKind::Entries)),
    Native::method("values", 0, |vm, call| iterator::open(vm, call, IterationKind::Values)),
    Native::method("flat", 0, copying::flat),
    Native::method("toReversed", 0, copying::to_reversed),
    Native::method("toSorted", 1, sort::to_sorted),
    Native::method("toSpliced", 2, copying::to_spliced),
    Native::method("with", 2, copying::with),
    Native::method("toLocaleString", 0, join::to_locale_string),
    Native::method("toString", 0, join::to_string),
];
pub(crate) static NATIVES: &[&[Native]] =
    &[&CONSTRUCTOR, &FUNCTIONS, &PROTOTYPE, &iterator::METHODS, &callbacks::HELPERS];

const UNSCOPABLES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes \
                           keys toReversed toSorted toSpliced values";

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    let constructor = define_class(vm, &CONSTRUCTOR[0], Intrinsic::ArrayPrototype, &FUNCTIONS, &PROTOTYPE)?;
    let (prototype, values) = (vm.intrinsic(Intrinsic::ArrayPrototype), vm.key("values"));
    let values = prototype.get(vm, values)?;
    vm.realm().set_intrinsic(vm, Intrinsic::Array, constructor);
    vm.realm().set_intrinsic(vm, Intrinsic::ArrayValues, values.assume());
    prototype.define(vm, symbol::iterator, values, Attributes::HIDDEN)?;

    let unscopables = new_dictionary(vm)?;
    for method in UNSCOPABLES.split(' ') {
        let key = vm.key(method);
        unscopables.define(vm, key, true, Attributes::ALL)?;
    }
    prototype.define(vm, symbol::unscopables, unscopables, Attributes::CONFIGURABLE)?;

    let iterators = vm.intrinsic(Intrinsic::ArrayIteratorPrototype);
    iterators.install(vm, &iterator::METHODS)?;
    define_tag(vm, iterators, "Array Iterator")?;

    expose(vm, &callbacks::HELPERS)?;
    install_source(vm, include_str!("callbacks.js"), &[prototype, constructor])
}

/// <https://tc39.es/ecma262/#sec-array>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let new_target = call.new_target().filter(|&new_target| new_target != call.callee().object());
    let prototype =
        new_target.map(|target| target.prototype_from_constructor(vm, Intrinsic::ArrayPrototype)).transpose()?;
    let array = match call.arg(0).as_number().filter(|_| call.args().len() == 1) {
        Some(length) if f64::from(length as u32) == length => Object::array_of_holes(vm, length as u32)?,
        Some(_) => return Err(vm.range_error("Invalid array length")),
        None => Object::array_of(vm, call.args())?,
    };
    if prototype.is_some() {
        array.replace_prototype(vm, prototype)?;
    }
    Ok(array.into())
}

fn is_array(vm: &mut Vm, call: Call) -> Completion {
    call.arg(0).as_object().map_or(Ok(false), |object| object.is_array(vm)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.of>
fn of(vm: &mut Vm, call: Call) -> Completion {
    let Some(constructor) = generic::custom_constructor(vm, call.this()) else {
        return Object::array_of(vm, call.args()).map(Value::from);
    };
    let length = call.args().len() as u64;
    let result = constructor.construct(vm, &[length.into()], constructor)?;
    (0..).zip(call.args()).try_for_each(|(position, &item)| generic::create_at(vm, result, position, item))?;
    generic::set_length(vm, result, length).map(|()| result.into())
}
