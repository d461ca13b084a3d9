//! <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>

use super::exec::{advance, captured_text, for_each_match, groups_object, observable_exec, step_past};
use super::{direct, observe_flags};
use crate::string::substitution::{self, Piece, Replacement, Splice};
use glowplug_vm::for_builtins::{Completion, Flags, Flat, JsString, List, Object, Pattern, Span, Value, Vm, name};
use smallvec::SmallVec;

/// The most captures that one `replace` keeps while it waits to call a function with them.
const MAX_PENDING_CAPTURES: usize = 1 << 26;

pub fn replace_in(vm: &mut Vm, regexp: Object, string: Value, replacement: Value) -> Completion {
    let subject = string.to_flat(vm)?;
    let replacement = Replacement::from_value(vm, replacement)?;
    match (direct(vm, regexp), replacement) {
        (Some(pattern), Replacement::Template(template)) => {
            replace_with_template(vm, regexp, pattern, subject, template)
        }
        (Some(pattern), Replacement::Function(function)) => {
            replace_with_function(vm, regexp, pattern, subject, function)
        }
        (None, _) => replace_observably(vm, regexp, subject, replacement),
    }
}

/// Visits the one match that is to be replaced, or all of them.
#[inline(always)]
fn for_each_target(
    vm: &mut Vm,
    regexp: Object,
    subject: Flat,
    mut visit: impl FnMut(&mut Vm, Span) -> Completion<()>,
) -> Completion<bool> {
    if Pattern::of(vm, regexp).has_flag(vm, Flags::GLOBAL) {
        return for_each_match(vm, regexp, subject, visit);
    }
    let whole = advance(vm, regexp, subject)?.and_then(|_| vm.capture(0));
    whole.map_or(Ok(false), |whole| visit(vm, whole).map(|()| true))
}

/// What a `$1` or `$<name>` captured in the match just found.
fn resolve(vm: &Vm, pattern: Pattern, template: Flat, piece: Piece) -> Option<Span> {
    match piece {
        Piece::Group(group) => vm.capture(group),
        Piece::Named(start, end) => {
            let name = template.units(vm).slice(start as usize, end as usize);
            let groups = (0..).map_while(|index| pattern.named_group(vm, index));
            let named = groups.filter(|(key, _)| key.atom().as_flat(vm).is_some_and(|key| key.units(vm) == name));
            named.filter_map(|(_, group)| vm.capture(group)).next()
        }
        _ => None,
    }
}

fn replace_with_template(vm: &mut Vm, regexp: Object, pattern: Pattern, subject: Flat, template: Flat) -> Completion {
    let is_literal = substitution::is_literal(template.units(vm));
    if is_literal && !pattern.has_flag(vm, Flags::GLOBAL) {
        return match advance(vm, regexp, subject)?.and_then(|_| vm.capture(0)) {
            Some(whole) => substitution::replace_range(vm, subject, whole.start, whole.end, *template),
            None => Ok(subject.into()),
        };
    }
    let (mut splice, mut pieces) = (None, Vec::new());
    for_each_target(vm, regexp, subject, |vm, whole| {
        let splice = splice.get_or_insert_with(|| Splice::new(vm, subject));
        splice.cut(vm, whole.start, whole.end)?;
        if is_literal {
            splice.push_range(vm, template, 0, template.len(vm));
            return Ok(());
        }
        if pieces.is_empty() {
            pieces = substitution::parse(template.units(vm), pattern.group_count(vm), pattern.has_names(vm));
        }
        splice.expand(vm, template, &pieces, whole.start, |vm, splice, piece| {
            if let Some(span) = resolve(vm, pattern, template, piece) {
                splice.push_range(vm, subject, span.start, span.end);
            }
            Ok(())
        })
    })?;
    splice.map_or(Ok(subject.into()), |splice| splice.finish(vm))
}

fn replace_with_function(vm: &mut Vm, regexp: Object, pattern: Pattern, subject: Flat, function: Object) -> Completion {
    // All the matches come before the first call, which may itself run patterns.
    let mut pending = SmallVec::<[Option<Span>; 16]>::new();
    let found = for_each_target(vm, regexp, subject, |vm, _| {
        (0..pattern.group_count(vm)).for_each(|group| pending.push(vm.capture(group)));
        if pending.len() > MAX_PENDING_CAPTURES { Err(vm.range_error("Too many matches to replace")) } else { Ok(()) }
    })?;
    if !found {
        return Ok(subject.into());
    }
    let group_count = pattern.group_count(vm);
    let (mut splice, mut arguments) = (Splice::new(vm, subject), List::with_capacity(vm, group_count + 3)?);
    for captures in pending.chunks_exact(group_count as usize) {
        arguments.truncate(0);
        for &capture in captures {
            let text = captured_text(vm, subject, capture);
            arguments.push(vm, text)?;
        }
        let groups = groups_object(vm, pattern, |vm, group| arguments.get(vm, group))?;
        let Some(Span { start, end }) = captures[0] else { continue };
        let text = call_replacer(vm, function, &mut arguments, start, subject, groups)?;
        splice.cut(vm, start, end)?;
        splice.text.push(vm, text);
    }
    splice.finish(vm)
}

/// `arguments` holds the match and its captures.
#[inline]
fn call_replacer(
    vm: &mut Vm,
    function: Object,
    arguments: &mut List,
    position: u32,
    subject: Flat,
    groups: Value,
) -> Completion<JsString> {
    arguments.push(vm, position)?;
    arguments.push(vm, subject)?;
    if !groups.is_undefined() {
        arguments.push(vm, groups)?;
    }
    function.call_with_list(vm, Value::UNDEFINED, arguments, false)?.to_string(vm)
}

fn observe_results(vm: &mut Vm, regexp: Object, subject: Flat) -> Completion<List> {
    let ((_, flags), mut results) = (observe_flags(vm, regexp)?, List::new());
    if flags.contains(Flags::GLOBAL) {
        regexp.set(vm, name::lastIndex, 0)?;
    }
    while let Some(result) = observable_exec(vm, regexp, subject)? {
        results.push(vm, result)?;
        if !flags.contains(Flags::GLOBAL) {
            break;
        }
        step_past(vm, regexp, subject, result, flags)?;
    }
    Ok(results)
}

fn replace_observably(vm: &mut Vm, regexp: Object, subject: Flat, replacement: Replacement) -> Completion {
    let (results, len) = (observe_results(vm, regexp, subject)?, subject.len(vm));
    let mut splice = Splice::new(vm, subject);
    for index in 0..results.len() {
        let result: Object = results.get(vm, index).assume();
        let (count, matched) = (result.length(vm)?, result.get_at(vm, 0)?.to_string(vm)?);
        let start = (result.get(vm, name::index)?.to_integer_or_infinity(vm)? as u32).min(len);
        let mut captures = List::new();
        captures.push(vm, matched)?;
        for group in 1..count {
            let capture = result.get_at(vm, group)?;
            let capture = if capture.is_undefined() { capture } else { capture.to_string(vm)?.into() };
            captures.push(vm, capture)?;
            vm.poll()?;
        }
        let groups = result.get(vm, name::groups)?;
        // A result that goes backwards is worked out all the same, and then dropped.
        let (before, kept) = (splice.done, splice.text.len());
        splice.cut(vm, start, start + matched.len(vm))?;
        match replacement {
            Replacement::Function(function) => {
                let text = call_replacer(vm, function, &mut captures, start, subject, groups)?;
                splice.text.push(vm, text);
            }
            Replacement::Template(template) => expand_observably(vm, &mut splice, template, start, &captures, groups)?,
        }
        if start < before {
            splice.text.truncate(kept);
            splice.done = before;
        }
    }
    splice.finish(vm)
}

fn expand_observably(
    vm: &mut Vm,
    splice: &mut Splice,
    template: Flat,
    start: u32,
    captures: &List,
    groups: Value,
) -> Completion<()> {
    let groups = if groups.is_undefined() { None } else { Some(groups.to_object(vm)?) };
    let pieces = substitution::parse(template.units(vm), captures.len(), groups.is_some());
    splice.expand(vm, template, &pieces, start, |vm, splice, piece| {
        let capture = match (piece, groups) {
            (Piece::Group(group), _) => captures.get(vm, group),
            (Piece::Named(start, end), Some(groups)) => {
                let key = template.substring(vm, start, end).to_key(vm);
                groups.get(vm, key)?
            }
            _ => Value::UNDEFINED,
        };
        if !capture.is_undefined() {
            let text = capture.to_string(vm)?;
            splice.text.push(vm, text);
        }
        Ok(())
    })
}
