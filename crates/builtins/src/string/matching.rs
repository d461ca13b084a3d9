//! The methods of strings that take a regular expression, or a string in its place.

use super::substitution::{self, Replacement, Splice};
use super::{coercible_this, search};
use crate::regexp;
use glowplug_vm::for_builtins::{
    Call, Completion, Flat, JsString, Native, Object, PropertyKey, Value, Vm, name, symbol,
};

pub static METHODS: [Native; 6] = [
    Native::method("match", 1, |vm, call| delegate(vm, call, symbol::r#match, regexp::match_in)),
    Native::method("matchAll", 1, match_all),
    Native::method("replace", 2, |vm, call| replace(vm, call, false)),
    Native::method("replaceAll", 2, |vm, call| replace(vm, call, true)),
    Native::method("search", 1, |vm, call| delegate(vm, call, symbol::search, regexp::search_in)),
    Native::method("split", 2, split),
];

/// What a method of `RegExp.prototype` does, given its receiver, the string and any further argument.
type Operation = fn(&mut Vm, Object, Value, Value) -> Completion;

/// Calls the first argument's method for `key`, if it has one. An untouched regular expression's is `standard`.
#[inline(always)]
fn call_hook(
    vm: &mut Vm,
    call: Call,
    key: PropertyKey,
    standard: Operation,
    count: usize,
) -> Completion<Option<Value>> {
    let this = coercible_this(vm, call)?;
    let Some(object) = call.arg(0).as_object() else { return Ok(None) };
    if regexp::is_pristine(vm, object) {
        return standard(vm, object, this, call.arg(1)).map(Some);
    }
    let method = call.arg(0).get_method(vm, key)?;
    method.map(|method| method.call(vm, object.into(), &[this, call.arg(1)][..count])).transpose()
}

/// <https://tc39.es/ecma262/#sec-string.prototype.match>, and likewise `search` and `matchAll`.
#[inline(always)]
fn delegate(vm: &mut Vm, call: Call, key: PropertyKey, standard: Operation) -> Completion {
    if let Some(result) = call_hook(vm, call, key, standard, 1)? {
        return Ok(result);
    }
    let string = call.this().to_string(vm)?;
    let flags = if key == symbol::matchAll { JsString::from_latin1_char(b'g') } else { JsString::EMPTY };
    Value::from(regexp::create(vm, call.arg(0), flags.into())?).invoke(vm, key, &[string.into()])
}

fn require_global(vm: &mut Vm, call: Call) -> Completion<()> {
    coercible_this(vm, call)?;
    if !regexp::is_regexp(vm, call.arg(0))? {
        return Ok(());
    }
    let flags = call.arg(0).get(vm, name::flags)?;
    if flags.is_nullish() || !flags.to_flat(vm)?.units(vm).iter().any(|unit| unit == u16::from(b'g')) {
        let method = crate::support::callee_name(vm, call);
        return Err(vm.type_error(&format!("String.prototype.{method} called with a non-global RegExp argument")));
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.matchall>
fn match_all(vm: &mut Vm, call: Call) -> Completion {
    require_global(vm, call)?;
    delegate(vm, call, symbol::matchAll, regexp::match_all_in)
}

#[inline]
fn find(vm: &Vm, string: Flat, sought: Flat, from: u32) -> Option<u32> {
    search::find(string.units(vm), sought.units(vm), from as usize).map(|position| position as u32)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replace>, or with `all`, `replaceAll`.
#[inline(always)]
fn replace(vm: &mut Vm, call: Call, all: bool) -> Completion {
    if all {
        require_global(vm, call)?;
    }
    match call_hook(vm, call, symbol::replace, regexp::replace_in, 2)? {
        Some(result) => Ok(result),
        None => replace_text(vm, call, all),
    }
}

fn replace_text(vm: &mut Vm, call: Call, all: bool) -> Completion {
    let (string, sought) = (call.this().to_flat(vm)?, call.arg(0).to_flat(vm)?);
    let replacement = Replacement::from_value(vm, call.arg(1))?;
    let Some(first) = find(vm, string, sought, 0) else { return Ok(string.into()) };
    let len = sought.len(vm);
    let pieces = match replacement {
        Replacement::Template(text) if !all && substitution::is_literal(text.units(vm)) => {
            return substitution::replace_range(vm, string, first, first + len, *text);
        }
        Replacement::Template(text) => substitution::parse(text.units(vm), 1, false),
        Replacement::Function(_) => Vec::new(),
    };
    let (mut splice, mut next) = (Splice::new(vm, string), Some(first));
    while let Some(start) = next {
        splice.cut(vm, start, start + len)?;
        match replacement {
            Replacement::Template(text) => splice.expand(vm, text, &pieces, start, |vm, splice, _| {
                splice.text.push(vm, *sought);
                Ok(())
            })?,
            Replacement::Function(function) => {
                let text = function
                    .call(vm, Value::UNDEFINED, &[sought.into(), start.into(), string.into()])?
                    .to_string(vm)?;
                splice.text.push(vm, text);
            }
        }
        next = if all { find(vm, string, sought, start + len.max(1)) } else { None };
    }
    splice.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
fn split(vm: &mut Vm, call: Call) -> Completion {
    if let Some(result) = call_hook(vm, call, symbol::split, regexp::split_in, 2)? {
        return Ok(result);
    }
    let (string, limit) = (call.this().to_flat(vm)?, regexp::split_limit(vm, call.arg(1))?);
    let separator = call.arg(0).to_flat(vm)?;
    let parts = Object::new_array(vm);
    if separator.is_empty(vm) {
        let count = string.len(vm).min(limit);
        parts.reserve_dense(vm, count)?;
        for index in 0..count {
            let character = JsString::from_unit(vm, string.unit(vm, index));
            parts.push(vm, character)?;
            vm.poll()?;
        }
        return Ok(parts.into());
    }
    let mut start = 0;
    while parts.array_length(vm) < limit {
        let end = if call.arg(0).is_undefined() { None } else { find(vm, string, separator, start) };
        let part = string.substring(vm, start, end.unwrap_or(string.len(vm)));
        parts.push(vm, part)?;
        let Some(end) = end else { break };
        start = end + separator.len(vm);
        vm.poll()?;
    }
    Ok(parts.into())
}
