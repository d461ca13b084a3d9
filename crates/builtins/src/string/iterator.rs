//! <https://tc39.es/ecma262/#sec-string-iterator-objects>

use crate::support::{define_tag, this_of_kind};
use glowplug_vm::for_builtins::string_iterator_slot::{POSITION, STRING};
use glowplug_vm::for_builtins::{Call, Completion, Flat, Intrinsic, Kind, Native, Object, Shortcut, Thunk, Value, Vm};

pub static METHODS: [Native; 1] = [Native::method("next", 0, next)
    .with_shortcut(Shortcut::Step(Kind::StringIterator, step))
    .with_thunk(Thunk::StringIteratorNext)];

pub fn install(vm: &mut Vm) -> Completion<()> {
    let prototype = vm.intrinsic(Intrinsic::StringIteratorPrototype);
    prototype.install(vm, &METHODS)?;
    define_tag(vm, prototype, "String Iterator")
}

pub fn create(vm: &mut Vm, call: Call) -> Completion {
    let string = super::this_flat(vm, call)?;
    let iterator = Object::of_kind(vm, Kind::StringIterator, Intrinsic::StringIteratorPrototype)?;
    iterator.set_internal(vm, STRING, string);
    iterator.set_word(vm, POSITION, 0);
    Ok(iterator.into())
}

fn step(vm: &mut Vm, iterator: Object) -> Completion<Option<Value>> {
    let (string, start) = (iterator.internal(vm, STRING).assume::<Flat>(), iterator.word(vm, POSITION) as u32);
    if start == string.len(vm) {
        return Ok(None);
    }
    let end = super::next_position(vm, string, start.into(), true);
    iterator.set_word(vm, POSITION, end);
    Ok(Some(string.substring(vm, start, end as u32).into()))
}

fn next(vm: &mut Vm, call: Call) -> Completion {
    let iterator = this_of_kind(vm, call, Kind::StringIterator, "String Iterator")?;
    let value = step(vm, iterator)?;
    Ok(Object::iterator_result(vm, value).into())
}
