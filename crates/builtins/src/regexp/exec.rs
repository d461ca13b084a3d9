//! Running a regular expression once or repeatedly: `exec`, `test`, `@@match` and `@@search`.

use super::{direct, is_pristine, observe_flags};
use crate::string::next_position;
use crate::support::{this_object, this_of_kind};
use glowplug_vm::for_builtins::pattern::LAST_INDEX_SLOT;
use glowplug_vm::for_builtins::{Call, Completion, Flags, Flat, Kind, Object, Pattern, Span, Value, Vm, name};

#[inline(always)]
fn set_last_index(vm: &mut Vm, regexp: Object, index: u32) -> Completion<()> {
    if regexp.shape(vm) != vm.realm().regexp_shape(vm) {
        return regexp.set(vm, name::lastIndex, index);
    }
    regexp.set_slot(vm, LAST_INDEX_SLOT, Value::int(index as i32));
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>, short of making the result. Gives the pattern if it matched.
#[inline(always)]
pub fn advance(vm: &mut Vm, regexp: Object, subject: Flat) -> Completion<Option<Pattern>> {
    let last_index = regexp.slot(vm, LAST_INDEX_SLOT).to_length(vm)?;
    let pattern = Pattern::of(vm, regexp);
    let resumes = pattern.has_flag(vm, Flags::GLOBAL) || pattern.has_flag(vm, Flags::STICKY);
    let found = pattern.find(vm, subject, if resumes { last_index } else { 0 })?;
    if let Some(whole) = found {
        pattern.note_match(vm, subject, whole.start);
    }
    if resumes {
        set_last_index(vm, regexp, found.map_or(0, |whole| whole.end))?;
    }
    Ok(found.map(|_| pattern))
}

/// Calls `visit` for each match from the start, as a global operation finds them, and leaves `lastIndex` at zero.
/// `visit` must run no script. Says whether there was any.
#[inline(always)]
pub fn for_each_match(
    vm: &mut Vm,
    regexp: Object,
    subject: Flat,
    mut visit: impl FnMut(&mut Vm, Span) -> Completion<()>,
) -> Completion<bool> {
    let pattern = Pattern::of(vm, regexp);
    regexp.set_slot(vm, LAST_INDEX_SLOT, Value::int(0));
    let (mut position, mut last) = (0, None);
    while let Some(whole) = pattern.find(vm, subject, position)? {
        visit(vm, whole)?;
        vm.poll()?;
        (position, last) = (whole.end.into(), Some(whole.start));
        if whole.start == whole.end {
            position = next_position(vm, subject, position, pattern.regexp_flags(vm).is_unicode());
        }
    }
    Ok(last.map(|start| pattern.note_match(vm, subject, start)).is_some())
}

#[inline(always)]
pub fn captured_text(vm: &mut Vm, subject: Flat, span: Option<Span>) -> Value {
    span.map_or(Value::UNDEFINED, |span| subject.substring(vm, span.start, span.end).into())
}

/// The `groups` of a result, given each group's value.
pub fn groups_object(vm: &mut Vm, pattern: Pattern, value_of: impl Fn(&Vm, u32) -> Value) -> Completion {
    if !pattern.has_names(vm) {
        return Ok(Value::UNDEFINED);
    }
    let (groups, mut previous) = (Object::create(vm, Kind::Ordinary, None)?, None);
    for index in 0.. {
        let Some((key, group)) = pattern.named_group(vm, index) else { break };
        let value = value_of(vm, group);
        if previous.replace(key) != Some(key) || !value.is_undefined() {
            groups.create_data_property(vm, key, value)?;
        }
    }
    Ok(groups.into())
}

fn groups_of_array(vm: &mut Vm, pattern: Pattern, array: Object) -> Completion {
    groups_object(vm, pattern, |vm, group| array.dense(vm, group).unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-makematchindicesindexpairarray>
fn indices_array(vm: &mut Vm, pattern: Pattern) -> Completion<Object> {
    let indices = Object::new_array(vm);
    for group in 0..pattern.group_count(vm) {
        let pair =
            vm.capture(group).map(|span| Object::array_of(vm, &[span.start.into(), span.end.into()])).transpose()?;
        indices.push(vm, pair.map_or(Value::UNDEFINED, Value::from))?;
    }
    let groups = groups_of_array(vm, pattern, indices)?;
    indices.create_data_property(vm, name::groups, groups)?;
    Ok(indices)
}

/// What `exec` gives for the match just found.
fn result_array(vm: &mut Vm, pattern: Pattern, subject: Flat) -> Completion {
    let result = pattern.new_result(vm, subject)?;
    if pattern.has_names(vm) {
        let groups = groups_of_array(vm, pattern, result)?;
        result.create_data_property(vm, name::groups, groups)?;
    }
    if pattern.has_flag(vm, Flags::HAS_INDICES) {
        let indices = indices_array(vm, pattern)?;
        result.create_data_property(vm, name::indices, indices)?;
    }
    Ok(result.into())
}

fn standard_exec(vm: &mut Vm, regexp: Object, subject: Flat) -> Completion {
    advance(vm, regexp, subject)?.map_or(Ok(Value::NULL), |pattern| result_array(vm, pattern, subject))
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
pub fn observable_exec(vm: &mut Vm, regexp: Object, subject: Flat) -> Completion<Option<Object>> {
    let method = if is_pristine(vm, regexp) { None } else { regexp.get(vm, name::exec)?.as_callable(vm) };
    let result = match method {
        Some(method) => method.call(vm, regexp.into(), &[subject.into()])?,
        None if regexp.is(vm, Kind::RegExp) => standard_exec(vm, regexp, subject)?,
        None => {
            let receiver = Value::from(regexp).display(vm);
            return Err(
                vm.type_error(&format!("Method RegExp.prototype.exec called on incompatible receiver {receiver}"))
            );
        }
    };
    if result.is_null() { Ok(None) } else { result.require_object(vm, "The result of exec").map(Some) }
}

/// The text of a result of `exec`. If that is empty, `lastIndex` moves on, so that a global operation ends.
pub fn step_past(vm: &mut Vm, regexp: Object, subject: Flat, result: Object, flags: Flags) -> Completion {
    let text = result.get_at(vm, 0)?.to_string(vm)?;
    if text.is_empty(vm) {
        let position = regexp.get(vm, name::lastIndex)?.to_length(vm)?;
        regexp.set(vm, name::lastIndex, next_position(vm, subject, position, flags.is_unicode()))?;
    }
    vm.poll()?;
    Ok(text.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
pub fn exec(vm: &mut Vm, call: Call) -> Completion {
    let (regexp, subject) = (this_of_kind(vm, call, Kind::RegExp, "RegExp")?, call.arg(0).to_flat(vm)?);
    standard_exec(vm, regexp, subject)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
pub fn test(vm: &mut Vm, call: Call) -> Completion {
    let (regexp, subject) = (this_object(vm, call, "RegExp")?, call.arg(0).to_flat(vm)?);
    if is_pristine(vm, regexp) {
        return Ok(advance(vm, regexp, subject)?.is_some().into());
    }
    Ok(observable_exec(vm, regexp, subject)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub fn match_in(vm: &mut Vm, regexp: Object, string: Value, _: Value) -> Completion {
    let subject = string.to_flat(vm)?;
    let mut matches = None;
    let mut add = |vm: &mut Vm, text: Value| matches.get_or_insert_with(|| Object::new_array(vm)).push(vm, text);
    if let Some(pattern) = direct(vm, regexp) {
        if !pattern.has_flag(vm, Flags::GLOBAL) {
            return standard_exec(vm, regexp, subject);
        }
        for_each_match(vm, regexp, subject, |vm, whole| {
            let text = captured_text(vm, subject, Some(whole));
            add(vm, text)
        })?;
    } else {
        let (_, flags) = observe_flags(vm, regexp)?;
        if !flags.contains(Flags::GLOBAL) {
            return Ok(observable_exec(vm, regexp, subject)?.map_or(Value::NULL, Value::from));
        }
        regexp.set(vm, name::lastIndex, 0)?;
        while let Some(result) = observable_exec(vm, regexp, subject)? {
            let text = step_past(vm, regexp, subject, result, flags)?;
            add(vm, text)?;
        }
    }
    Ok(matches.map_or(Value::NULL, Value::from))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub fn search_in(vm: &mut Vm, regexp: Object, string: Value, _: Value) -> Completion {
    let subject = string.to_flat(vm)?;
    if let Some(pattern) = direct(vm, regexp) {
        let Some(whole) = pattern.find(vm, subject, 0)? else { return Ok(Value::int(-1)) };
        pattern.note_match(vm, subject, whole.start);
        return Ok(whole.start.into());
    }
    let previous = regexp.get(vm, name::lastIndex)?;
    if !previous.same_value(vm, Value::int(0)) {
        regexp.set(vm, name::lastIndex, 0)?;
    }
    let result = observable_exec(vm, regexp, subject)?;
    if !regexp.get(vm, name::lastIndex)?.same_value(vm, previous) {
        regexp.set(vm, name::lastIndex, previous)?;
    }
    result.map_or(Ok(Value::int(-1)), |result| result.get(vm, name::index))
}
