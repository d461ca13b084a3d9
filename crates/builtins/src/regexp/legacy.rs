//! `RegExp.$1` and its kin. A match notes only where it began, and reading one of these runs it again.

use glowplug_vm::for_builtins::{Call, Completion, JsString, Native, Pattern, Span, Value, Vm};

#[derive(Clone, Copy)]
enum Part {
    Group(u32),
    LastGroup,
    Before,
    After,
}

macro_rules! part {
    ($name:literal, $part:expr) => {
        Native::getter($name, |vm, _| get_part(vm, $part))
    };
}

pub static STATICS: [Native; 21] = [
    Native::getter("input", get_input),
    Native::setter("input", set_input),
    Native::getter("$_", get_input),
    Native::setter("$_", set_input),
    part!("lastMatch", Part::Group(0)),
    part!("$&", Part::Group(0)),
    part!("lastParen", Part::LastGroup),
    part!("$+", Part::LastGroup),
    part!("leftContext", Part::Before),
    part!("$`", Part::Before),
    part!("rightContext", Part::After),
    part!("$'", Part::After),
    part!("$1", Part::Group(1)),
    part!("$2", Part::Group(2)),
    part!("$3", Part::Group(3)),
    part!("$4", Part::Group(4)),
    part!("$5", Part::Group(5)),
    part!("$6", Part::Group(6)),
    part!("$7", Part::Group(7)),
    part!("$8", Part::Group(8)),
    part!("$9", Part::Group(9)),
];

fn get_input(vm: &mut Vm, _: Call) -> Completion {
    Ok(vm.realm().last_input(vm).unwrap_or(JsString::EMPTY).into())
}

fn set_input(vm: &mut Vm, call: Call) -> Completion {
    let input = call.arg(0).to_string(vm)?;
    vm.realm().set_last_input(vm, Some(input));
    Ok(Value::UNDEFINED)
}

fn get_part(vm: &mut Vm, part: Part) -> Completion {
    let Some((pattern, subject, whole)) = Pattern::repeat_last_match(vm)? else { return Ok(JsString::EMPTY.into()) };
    let last_group = pattern.group_count(vm) - 1;
    let span = match part {
        Part::Group(group) if group <= last_group => vm.capture(group),
        Part::LastGroup if last_group > 0 => vm.capture(last_group),
        Part::Before => Some(Span { start: 0, end: whole.start }),
        Part::After => Some(Span { start: whole.end, end: subject.len(vm) }),
        Part::Group(_) | Part::LastGroup => None,
    };
    Ok(span.map_or(JsString::EMPTY, |span| subject.substring(vm, span.start, span.end)).into())
}
