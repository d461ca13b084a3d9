//! <https://tc39.es/ecma262/#sec-regexp-regular-expression-objects>
//!
//! The specification lets a script observe and override each step of `match`, `replace` and the rest. While nothing
//! is overridden, [`direct`] gives the pattern, and those methods run it without making a result object per match.

mod exec;
mod iterator;
mod legacy;
mod replace;
mod source;
mod split;

pub(crate) use exec::{match_in, search_in};
pub(crate) use iterator::match_all_in;
pub(crate) use replace::replace_in;
pub(crate) use split::{split_in, split_limit};

use crate::support::{callee_name, define_class, this_object, this_of_kind};
use glowplug_vm::for_builtins::pattern::LAST_INDEX_SLOT;
use glowplug_vm::for_builtins::{
    Call, Completion, Flags, Intrinsic, JsString, Kind, Native, Object, Pattern, PropertyKey, Protector, StringBuilder,
    Value, Vm, name, symbol,
};

pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTOR, &STATICS, &METHODS, &legacy::STATICS, &iterator::METHODS];

static CONSTRUCTOR: [Native; 1] = [Native::constructor("RegExp", 2, construct)];

static STATICS: [Native; 2] = [
    Native::method("escape", 1, source::escape),
    Native::getter("[Symbol.species]", |_, call| Ok(call.this())).keyed(symbol::species),
];

macro_rules! flag {
    ($name:literal, $flag:ident) => {
        Native::getter($name, |vm, call| {
            Ok(this_pattern(vm, call)?.map_or(Value::UNDEFINED, |pattern| pattern.has_flag(vm, Flags::$flag).into()))
        })
    };
}

macro_rules! operation {
    ($name:literal, $length:literal, $function:path) => {
        Native::method($name, $length, |vm, call| {
            let regexp = this_object(vm, call, "RegExp")?;
            $function(vm, regexp, call.arg(0), call.arg(1))
        })
    };
}

static METHODS: [Native; 19] = [
    Native::method("exec", 1, exec::exec),
    flag!("dotAll", DOT_ALL),
    Native::getter("flags", get_flags),
    flag!("global", GLOBAL),
    flag!("hasIndices", HAS_INDICES),
    flag!("ignoreCase", IGNORE_CASE),
    flag!("multiline", MULTILINE),
    Native::getter("source", source::get_source),
    flag!("sticky", STICKY),
    flag!("unicode", UNICODE),
    Native::method("compile", 2, compile),
    Native::method("toString", 0, source::to_string),
    Native::method("test", 1, exec::test),
    flag!("unicodeSets", UNICODE_SETS),
    operation!("[Symbol.match]", 1, match_in).keyed(symbol::r#match),
    operation!("[Symbol.matchAll]", 1, match_all_in).keyed(symbol::matchAll),
    operation!("[Symbol.replace]", 2, replace_in).keyed(symbol::replace),
    operation!("[Symbol.search]", 1, search_in).keyed(symbol::search),
    operation!("[Symbol.split]", 2, split_in).keyed(symbol::split),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    let constructor = define_class(vm, &CONSTRUCTOR[0], Intrinsic::RegExpPrototype, &STATICS, &METHODS)?;
    vm.realm().set_intrinsic(vm, Intrinsic::RegExp, constructor);
    constructor.install(vm, &legacy::STATICS)?;
    iterator::install(vm)
}

/// Whether this is a regular expression with only the standard properties, its own and inherited.
#[inline(always)]
pub(crate) fn is_pristine(vm: &Vm, object: Object) -> bool {
    object.shape(vm) == vm.realm().regexp_shape(vm) && vm.holds(Protector::RegExp)
}

/// The pattern, if no script could observe the steps of an operation on this object.
#[inline(always)]
fn direct(vm: &Vm, regexp: Object) -> Option<Pattern> {
    (is_pristine(vm, regexp) && regexp.slot(vm, LAST_INDEX_SLOT).is_int()).then(|| Pattern::of(vm, regexp))
}

/// <https://tc39.es/ecma262/#sec-isregexp>
#[inline]
pub(crate) fn is_regexp(vm: &mut Vm, value: Value) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = object.get(vm, symbol::r#match)?;
    Ok(if matcher.is_undefined() { object.is(vm, Kind::RegExp) } else { matcher.to_boolean(vm) })
}

/// <https://tc39.es/ecma262/#sec-regexpinitialize>
fn pattern_from(vm: &mut Vm, source: Value, flags: Value) -> Completion<Pattern> {
    let mut text = |value: Value| if value.is_undefined() { Ok(JsString::EMPTY) } else { value.to_string(vm) };
    let (source, flags) = (text(source)?, text(flags)?);
    Pattern::parse(vm, source, flags)
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub(crate) fn create(vm: &mut Vm, source: Value, flags: Value) -> Completion<Object> {
    Ok(pattern_from(vm, source, flags)?.instantiate(vm))
}

fn pattern_in(vm: &Vm, value: Value) -> Option<Pattern> {
    value.as_kind(vm, Kind::RegExp).map(|regexp| Pattern::of(vm, regexp))
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let (model, mut flags) = (call.arg(0), call.arg(1));
    let is_like_regexp = is_regexp(vm, model)?;
    if call.new_target().is_none()
        && is_like_regexp
        && flags.is_undefined()
        && model.get(vm, name::constructor)? == call.callee().into()
    {
        return Ok(model);
    }
    let known = pattern_in(vm, model);
    let mut source = known.map_or(model, |pattern| pattern.source(vm).into());
    if known.is_none() && is_like_regexp {
        source = model.get(vm, name::source)?;
        if flags.is_undefined() {
            flags = model.get(vm, name::flags)?;
        }
    }
    let new_target = call.new_target().unwrap_or(call.callee().object());
    let prototype = new_target.prototype_from_constructor(vm, Intrinsic::RegExpPrototype)?;
    let pattern = known.filter(|_| flags.is_undefined()).map_or_else(|| pattern_from(vm, source, flags), Ok)?;
    Ok(pattern.instantiate_with_prototype(vm, prototype)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile(vm: &mut Vm, call: Call) -> Completion {
    let regexp = this_of_kind(vm, call, Kind::RegExp, "RegExp")?;
    let pattern = match pattern_in(vm, call.arg(0)) {
        Some(pattern) if call.arg(1).is_undefined() => pattern,
        Some(_) => return Err(vm.type_error("Cannot supply flags when constructing one RegExp from another")),
        None => pattern_from(vm, call.arg(0), call.arg(1))?,
    };
    pattern.attach_to(vm, regexp);
    regexp.set(vm, name::lastIndex, 0)?;
    Ok(regexp.into())
}

/// For a getter. `None` for `RegExp.prototype` itself.
fn this_pattern(vm: &mut Vm, call: Call) -> Completion<Option<Pattern>> {
    let pattern = pattern_in(vm, call.this());
    if pattern.is_none() && call.this() != vm.intrinsic(Intrinsic::RegExpPrototype).into() {
        return Err(
            vm.type_error(&format!("RegExp.prototype.{} getter called on non-RegExp object", callee_name(vm, call)))
        );
    }
    Ok(pattern)
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
fn get_flags(vm: &mut Vm, call: Call) -> Completion {
    const PROPERTIES: [(PropertyKey, Flags); 8] = [
        (name::hasIndices, Flags::HAS_INDICES),
        (name::global, Flags::GLOBAL),
        (name::ignoreCase, Flags::IGNORE_CASE),
        (name::multiline, Flags::MULTILINE),
        (name::dotAll, Flags::DOT_ALL),
        (name::unicode, Flags::UNICODE),
        (name::unicodeSets, Flags::UNICODE_SETS),
        (name::sticky, Flags::STICKY),
    ];
    let regexp = this_object(vm, call, "RegExp")?;
    let flags = match direct(vm, regexp) {
        Some(pattern) => pattern.regexp_flags(vm),
        None => PROPERTIES.into_iter().try_fold(Flags::NONE, |flags, (key, flag)| {
            Ok(if regexp.get(vm, key)?.to_boolean(vm) { flags | flag } else { flags })
        })?,
    };
    let mut letters = StringBuilder::new();
    flags.letters().for_each(|letter| letters.push_byte(letter));
    Ok(letters.finish(vm)?.into())
}

/// An object's `flags` property, and the flags that it mentions.
fn observe_flags(vm: &mut Vm, regexp: Object) -> Completion<(JsString, Flags)> {
    let text = regexp.get(vm, name::flags)?.to_flat(vm)?;
    let mentioned = text.units(vm).iter().filter_map(|unit| Flags::parse(&[unit]));
    Ok((*text, mentioned.fold(Flags::NONE, |flags, flag| flags | flag)))
}
