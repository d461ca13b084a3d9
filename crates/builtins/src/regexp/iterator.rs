//! <https://tc39.es/ecma262/#sec-regexp-string-iterator-objects>

use super::exec::{observable_exec, step_past};
use super::{direct, observe_flags};
use crate::support::{define_tag, this_of_kind};
use glowplug_vm::for_builtins::{Call, Completion, Flags, Intrinsic, Kind, Native, Object, Shortcut, Value, Vm, name};

/// `undefined` once the iterator is done.
const REGEXP: u32 = 0;
const SUBJECT: u32 = 1;
const FLAGS: u32 = 2;

pub static METHODS: [Native; 1] =
    [Native::method("next", 0, next).with_shortcut(Shortcut::Step(Kind::RegExpStringIterator, step))];

pub fn install(vm: &mut Vm) -> Completion<()> {
    let prototype = vm.intrinsic(Intrinsic::RegExpStringIteratorPrototype);
    prototype.install(vm, &METHODS)?;
    define_tag(vm, prototype, "RegExp String Iterator")
}

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
pub fn match_all_in(vm: &mut Vm, regexp: Object, string: Value, _: Value) -> Completion {
    let subject = string.to_flat(vm)?;
    let (matcher, flags) = match direct(vm, regexp) {
        Some(pattern) => (pattern.instantiate(vm), pattern.regexp_flags(vm)),
        None => {
            let constructor = regexp.species_constructor(vm, Intrinsic::RegExp)?;
            let (text, flags) = observe_flags(vm, regexp)?;
            (constructor.construct(vm, &[regexp.into(), text.into()], constructor)?, flags)
        }
    };
    let last_index = regexp.get(vm, name::lastIndex)?.to_length(vm)?;
    matcher.set(vm, name::lastIndex, last_index)?;
    let iterator = Object::of_kind(vm, Kind::RegExpStringIterator, Intrinsic::RegExpStringIteratorPrototype)?;
    iterator.set_internal(vm, REGEXP, matcher);
    iterator.set_internal(vm, SUBJECT, subject);
    iterator.set_word(vm, FLAGS, flags.bits().into());
    Ok(iterator.into())
}

/// <https://tc39.es/ecma262/#sec-%regexpstringiteratorprototype%.next>
fn step(vm: &mut Vm, iterator: Object) -> Completion<Option<Value>> {
    let Some(regexp) = iterator.internal(vm, REGEXP).as_object() else { return Ok(None) };
    let (subject, flags) = (iterator.internal(vm, SUBJECT).assume(), Flags::from_bits(iterator.word(vm, FLAGS) as u8));
    let result = observable_exec(vm, regexp, subject)?;
    match result.filter(|_| flags.contains(Flags::GLOBAL)) {
        Some(result) => drop(step_past(vm, regexp, subject, result, flags)?),
        None => iterator.set_internal(vm, REGEXP, Value::UNDEFINED),
    }
    Ok(result.map(Value::from))
}

fn next(vm: &mut Vm, call: Call) -> Completion {
    let iterator = this_of_kind(vm, call, Kind::RegExpStringIterator, "RegExp String Iterator")?;
    let value = step(vm, iterator)?;
    Ok(Object::iterator_result(vm, value).into())
}
