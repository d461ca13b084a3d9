//! <https://tc39.es/ecma262/#sec-string-objects>

mod html;
mod iterator;
mod matching;
pub(crate) mod search;
pub(crate) mod substitution;
mod unicode;

pub use unicode::transform_text;

use crate::support::{callee_name, define_alias, define_class};
use glowplug_vm::for_builtins::{
    Call, Completion, Flat, Intrinsic, JsString, Kind, Native, Object, Shortcut, StringBuilder, Throw, Thunk, Units,
    Value, Vm, is_whitespace, name, symbol,
};

pub(crate) static NATIVES: &[&[Native]] =
    &[&CONSTRUCTOR, &STATICS, &METHODS, &matching::METHODS, &unicode::METHODS, &html::METHODS, &iterator::METHODS];

static CONSTRUCTOR: [Native; 1] = [Native::constructor("String", 1, construct).with_shortcut(Shortcut::KeepsString)];

static STATICS: [Native; 3] = [
    Native::method("fromCharCode", 1, from_char_code).with_thunk(Thunk::StringFromCharCode),
    Native::method("fromCodePoint", 1, from_code_point),
    Native::method("raw", 1, raw),
];

static METHODS: [Native; 22] = [
    Native::method("at", 1, at),
    Native::method("charAt", 1, char_at).with_thunk(Thunk::StringCharAt),
    Native::method("charCodeAt", 1, char_code_at).with_thunk(Thunk::StringCharCodeAt),
    Native::method("codePointAt", 1, code_point_at).with_thunk(Thunk::StringCodePointAt),
    Native::method("concat", 1, concat),
    Native::method("endsWith", 1, ends_with),
    Native::method("includes", 1, includes),
    Native::method("indexOf", 1, index_of),
    Native::method("lastIndexOf", 1, last_index_of),
    Native::method("padEnd", 1, |vm, call| pad(vm, call, Side::End)),
    Native::method("padStart", 1, |vm, call| pad(vm, call, Side::Start)),
    Native::method("repeat", 1, repeat),
    Native::method("slice", 2, slice),
    Native::method("startsWith", 1, starts_with),
    Native::method("substr", 2, substr),
    Native::method("substring", 2, substring),
    Native::method("toString", 0, value_of),
    Native::method("trim", 0, |vm, call| trim(vm, call, None)),
    Native::method("trimEnd", 0, |vm, call| trim(vm, call, Some(Side::End))),
    Native::method("trimStart", 0, |vm, call| trim(vm, call, Some(Side::Start))),
    Native::method("valueOf", 0, value_of),
    Native::method("[Symbol.iterator]", 0, iterator::create).keyed(symbol::iterator),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    define_class(vm, &CONSTRUCTOR[0], Intrinsic::StringPrototype, &STATICS, &METHODS)?;
    let prototype = vm.intrinsic(Intrinsic::StringPrototype);
    for table in [&matching::METHODS[..], &unicode::METHODS, &html::METHODS] {
        prototype.install(vm, table)?;
    }
    define_alias(vm, prototype, "trimLeft", "trimStart")?;
    define_alias(vm, prototype, "trimRight", "trimEnd")?;
    iterator::install(vm)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Start,
    End,
}

#[cold]
fn nullish_receiver(vm: &mut Vm, call: Call) -> Throw {
    vm.type_error(&format!("String.prototype.{} called on null or undefined", callee_name(vm, call)))
}

#[inline(always)]
fn coercible_this(vm: &mut Vm, call: Call) -> Completion {
    if call.this().is_nullish() { Err(nullish_receiver(vm, call)) } else { Ok(call.this()) }
}

/// `this` as a string, which may be a rope.
#[inline(always)]
fn this_string(vm: &mut Vm, call: Call) -> Completion<JsString> {
    call.this().as_string().map_or_else(|| coercible_this(vm, call)?.to_string(vm), Ok)
}

#[inline(always)]
pub fn this_flat(vm: &mut Vm, call: Call) -> Completion<Flat> {
    Ok(this_string(vm, call)?.flatten(vm))
}

/// ToIntegerOrInfinity, saturated far beyond any string's length.
#[inline(always)]
fn integer(vm: &mut Vm, value: Value, default: u32) -> Completion<i64> {
    match value.as_int() {
        Some(integer) => Ok(integer.into()),
        None if value.is_undefined() => Ok(default.into()),
        None => Ok((value.to_number(vm)? as i32).into()),
    }
}

/// A position within `0..=len`.
#[inline(always)]
fn clamped(vm: &mut Vm, value: Value, default: u32, len: u32) -> Completion<u32> {
    Ok(integer(vm, value, default)?.max(0).min(len.into()) as u32)
}

/// `clamped`, but a negative position counts from the end.
#[inline(always)]
fn relative(vm: &mut Vm, value: Value, default: u32, len: u32) -> Completion<u32> {
    let position = integer(vm, value, default)?;
    Ok(if position < 0 { (position + i64::from(len)).max(0) } else { position.min(len.into()) } as u32)
}

#[inline(always)]
fn position_value(position: Option<usize>) -> Value {
    Value::int(position.map_or(-1, |position| position as i32))
}

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let string = match (call.args().first(), call.arg(0).as_symbol()) {
        (None, _) => JsString::EMPTY,
        (_, Some(symbol)) if call.new_target().is_none() => crate::symbol::descriptive_string(vm, symbol)?,
        (Some(value), _) => value.to_string(vm)?,
    };
    let Some(new_target) = call.new_target() else { return Ok(string.into()) };
    let wrapper = Object::from_constructor(vm, Kind::StringObject, new_target, Intrinsic::StringPrototype)?;
    wrapper.set_internal(vm, 0, string);
    Ok(wrapper.into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
fn from_char_code(vm: &mut Vm, call: Call) -> Completion {
    if let [code] = call.args() {
        let unit = code.to_int32(vm)? as u16;
        return Ok(JsString::from_unit(vm, unit).into());
    }
    let mut text = StringBuilder::with_capacity(call.args().len());
    for code in call.args() {
        text.push_unit(code.to_int32(vm)? as u16);
    }
    Ok(text.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
fn from_code_point(vm: &mut Vm, call: Call) -> Completion {
    let mut text = StringBuilder::new();
    for value in call.args() {
        let number = value.to_number(vm)?;
        let code_point = number as u32;
        if f64::from(code_point) != number || code_point > char::MAX.into() {
            return Err(vm.range_error(&format!("Invalid code point {}", value.display(vm))));
        }
        if let (Ok(unit), 1) = (u16::try_from(code_point), call.args().len()) {
            return Ok(JsString::from_unit(vm, unit).into());
        }
        text.push_code_point(code_point);
    }
    Ok(text.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.raw>
fn raw(vm: &mut Vm, call: Call) -> Completion {
    let literals = call.arg(0).to_object(vm)?.get(vm, name::raw)?.to_object(vm)?;
    let mut text = StringBuilder::new();
    for index in 0..literals.length(vm)? {
        if let Some(substitution) = call.args().get(index as usize).filter(|_| index > 0) {
            let substitution = substitution.to_string(vm)?;
            text.push(vm, substitution);
        }
        let literal = literals.get_at(vm, index)?.to_string(vm)?;
        text.push(vm, literal);
        text.check_length(vm)?;
        vm.poll()?;
    }
    Ok(text.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-thisstringvalue>
fn value_of(vm: &mut Vm, call: Call) -> Completion {
    crate::support::this_primitive(vm, call, Kind::StringObject, Value::as_string).map(Value::from)
}

/// `this`, and the first argument if it is a position in it.
#[inline(always)]
fn this_and_index(vm: &mut Vm, call: Call) -> Completion<(Flat, Option<u32>)> {
    let string = this_flat(vm, call)?;
    let index = u32::try_from(integer(vm, call.arg(0), 0)?).ok();
    Ok((string, index.filter(|&index| index < string.len(vm))))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
fn at(vm: &mut Vm, call: Call) -> Completion {
    let string = this_flat(vm, call)?;
    let (len, index) = (i64::from(string.len(vm)), integer(vm, call.arg(0), 0)?);
    let index = Some(if index < 0 { index + len } else { index }).filter(|index| (0..len).contains(index));
    Ok(index.map_or(Value::UNDEFINED, |index| JsString::from_unit(vm, string.unit(vm, index as u32)).into()))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charat>
fn char_at(vm: &mut Vm, call: Call) -> Completion {
    let (string, index) = this_and_index(vm, call)?;
    Ok(index.map_or(JsString::EMPTY, |index| JsString::from_unit(vm, string.unit(vm, index))).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charcodeat>
fn char_code_at(vm: &mut Vm, call: Call) -> Completion {
    let (string, index) = this_and_index(vm, call)?;
    Ok(index.map_or(Value::NAN, |index| string.unit(vm, index).into()))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.codepointat>
fn code_point_at(vm: &mut Vm, call: Call) -> Completion {
    let (string, index) = this_and_index(vm, call)?;
    Ok(index.map_or(Value::UNDEFINED, |index| string.units(vm).code_point_at(index as usize).into()))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
fn concat(vm: &mut Vm, call: Call) -> Completion {
    let mut joined = this_string(vm, call)?;
    for part in call.args() {
        let part = part.to_string(vm)?;
        joined = joined.concat(vm, part)?;
    }
    Ok(joined.into())
}

/// `this`, and the first argument as a string that is not a regular expression.
#[inline(always)]
fn this_and_sought(vm: &mut Vm, call: Call) -> Completion<(Flat, Flat)> {
    let string = this_flat(vm, call)?;
    if crate::regexp::is_regexp(vm, call.arg(0))? {
        let method = callee_name(vm, call);
        return Err(
            vm.type_error(&format!("First argument to String.prototype.{method} must not be a regular expression"))
        );
    }
    Ok((string, call.arg(0).to_flat(vm)?))
}

#[inline(always)]
fn occurs_at(text: Units, sought: Units, start: usize) -> bool {
    let end = start + sought.len();
    end <= text.len() && sought.get(0).is_none_or(|first| text.at(start) == first) && text.slice(start, end) == sought
}

/// <https://tc39.es/ecma262/#sec-string.prototype.startswith>
fn starts_with(vm: &mut Vm, call: Call) -> Completion {
    let (string, sought) = this_and_sought(vm, call)?;
    let start = clamped(vm, call.arg(1), 0, string.len(vm))?;
    Ok(occurs_at(string.units(vm), sought.units(vm), start as usize).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.endswith>
fn ends_with(vm: &mut Vm, call: Call) -> Completion {
    let (string, sought) = this_and_sought(vm, call)?;
    let start = clamped(vm, call.arg(1), string.len(vm), string.len(vm))?.checked_sub(sought.len(vm));
    Ok(start.is_some_and(|start| occurs_at(string.units(vm), sought.units(vm), start as usize)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.includes>
fn includes(vm: &mut Vm, call: Call) -> Completion {
    let (string, sought) = this_and_sought(vm, call)?;
    let start = clamped(vm, call.arg(1), 0, string.len(vm))?;
    Ok(search::find(string.units(vm), sought.units(vm), start as usize).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.indexof>
fn index_of(vm: &mut Vm, call: Call) -> Completion {
    let (string, sought) = (this_flat(vm, call)?, call.arg(0).to_flat(vm)?);
    let start = clamped(vm, call.arg(1), 0, string.len(vm))?;
    Ok(position_value(search::find(string.units(vm), sought.units(vm), start as usize)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.lastindexof>
fn last_index_of(vm: &mut Vm, call: Call) -> Completion {
    let (string, sought) = (this_flat(vm, call)?, call.arg(0).to_flat(vm)?);
    // `min` gives the length for NaN.
    let start = call.arg(1).to_number(vm)?.min(string.len(vm).into());
    Ok(position_value(search::find_last(string.units(vm), sought.units(vm), start as usize)))
}

/// `part` again and again, to `len` units. It is a rope of about log(len) cells, so it takes no room until it is read.
fn cycled(vm: &mut Vm, part: JsString, len: u64) -> Completion<JsString> {
    let part_len = u64::from(part.len(vm));
    let (mut count, rest) = (len / part_len, (len % part_len) as u32);
    let mut result = if rest == 0 { JsString::EMPTY } else { part.flatten(vm).substring(vm, 0, rest) };
    let mut power = part;
    while count > 0 {
        if count & 1 != 0 {
            result = power.concat(vm, result)?;
        }
        count >>= 1;
        if count > 0 {
            power = power.concat(vm, power)?;
            // Flattening the result visits every leaf, so leaves should not be tiny.
            if count > 4 && power.len(vm) < 1024 {
                power.flatten(vm);
            }
        }
    }
    Ok(result)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
fn repeat(vm: &mut Vm, call: Call) -> Completion {
    let (string, count) = (this_string(vm, call)?, call.arg(0).to_integer_or_infinity(vm)?);
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(&format!("Invalid count value: {}", call.arg(0).display(vm))));
    }
    let len = u64::from(string.len(vm)) * u64::from(count as u32);
    Ok(if len == 0 { JsString::EMPTY } else { cycled(vm, string, len)? }.into())
}

/// <https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl>
fn pad(vm: &mut Vm, call: Call, side: Side) -> Completion {
    let string = this_string(vm, call)?;
    let missing = call.arg(0).to_length(vm)?.saturating_sub(string.len(vm).into());
    let filler = match call.arg(1) {
        _ if missing == 0 => JsString::EMPTY,
        Value::UNDEFINED => JsString::from_latin1_char(b' '),
        filler => filler.to_string(vm)?,
    };
    if filler.is_empty(vm) {
        return Ok(string.into());
    }
    let padding = cycled(vm, filler, missing)?;
    Ok(if side == Side::Start { padding.concat(vm, string)? } else { string.concat(vm, padding)? }.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
fn slice(vm: &mut Vm, call: Call) -> Completion {
    let string = this_flat(vm, call)?;
    let len = string.len(vm);
    let (start, end) = (relative(vm, call.arg(0), 0, len)?, relative(vm, call.arg(1), len, len)?);
    Ok(string.substring(vm, start, end.max(start)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
fn substring(vm: &mut Vm, call: Call) -> Completion {
    let string = this_flat(vm, call)?;
    let len = string.len(vm);
    let (start, end) = (clamped(vm, call.arg(0), 0, len)?, clamped(vm, call.arg(1), len, len)?);
    Ok(string.substring(vm, start.min(end), end.max(start)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
fn substr(vm: &mut Vm, call: Call) -> Completion {
    let string = this_flat(vm, call)?;
    let len = string.len(vm);
    let start = relative(vm, call.arg(0), 0, len)?;
    let count = clamped(vm, call.arg(1), len, len - start)?;
    Ok(string.substring(vm, start, start + count).into())
}

/// <https://tc39.es/ecma262/#sec-trimstring>, of one side or both.
#[inline(always)]
fn trim(vm: &mut Vm, call: Call, only: Option<Side>) -> Completion {
    let string = this_flat(vm, call)?;
    let units = string.units(vm);
    let (mut start, mut end) = (0, units.len());
    if only != Some(Side::End) {
        start = units.iter().take_while(|&unit| is_whitespace(unit)).count();
    }
    if only != Some(Side::Start) {
        end -= units.slice(start, end).iter().rev().take_while(|&unit| is_whitespace(unit)).count();
    }
    Ok(string.substring(vm, start as u32, end as u32).into())
}

/// <https://tc39.es/ecma262/#sec-advancestringindex>
#[inline]
pub(crate) fn next_position(vm: &Vm, string: Flat, position: u64, by_code_point: bool) -> u64 {
    let is_pair =
        by_code_point && position < string.len(vm).into() && string.units(vm).code_point_at(position as usize) > 0xffff;
    position + 1 + u64::from(is_pair)
}
