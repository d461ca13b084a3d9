//! <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>

use super::exec::{captured_text, observable_exec};
use super::{direct, observe_flags};
use crate::string::next_position;
use glowplug_vm::for_builtins::{Completion, Flags, Flat, Intrinsic, JsString, Object, Pattern, Span, Value, Vm, name};

pub fn split_limit(vm: &mut Vm, limit: Value) -> Completion<u32> {
    if limit.is_undefined() { Ok(u32::MAX) } else { limit.to_uint32(vm) }
}

/// A way to find separators, and to read the captures of the last one.
trait Splitter {
    /// The first at or after `position`.
    fn find(&mut self, vm: &mut Vm, subject: Flat, position: u32) -> Completion<Option<Span>>;
    fn group_count(&self, vm: &mut Vm) -> Completion<u64>;
    fn group(&self, vm: &mut Vm, subject: Flat, group: u64) -> Completion;
}

impl Splitter for Pattern {
    fn find(&mut self, vm: &mut Vm, subject: Flat, position: u32) -> Completion<Option<Span>> {
        let found = Pattern::find(*self, vm, subject, position.into())?;
        Ok(found
            .filter(|whole| whole.start < subject.len(vm).max(1))
            .inspect(|whole| self.note_match(vm, subject, whole.start)))
    }

    fn group_count(&self, vm: &mut Vm) -> Completion<u64> {
        Ok(Pattern::group_count(*self, vm).into())
    }

    fn group(&self, vm: &mut Vm, subject: Flat, group: u64) -> Completion {
        Ok(captured_text(vm, subject, vm.capture(group as u32)))
    }
}

/// A sticky regular expression of a script's making, which is tried at each position in turn.
struct Observed {
    regexp: Object,
    by_code_point: bool,
    result: Object,
}

impl Splitter for Observed {
    fn find(&mut self, vm: &mut Vm, subject: Flat, mut position: u32) -> Completion<Option<Span>> {
        let len = subject.len(vm);
        if len == 0 {
            return Ok(observable_exec(vm, self.regexp, subject)?.map(|_| Span { start: 0, end: 0 }));
        }
        while position < len {
            self.regexp.set(vm, name::lastIndex, position)?;
            if let Some(result) = observable_exec(vm, self.regexp, subject)? {
                self.result = result;
                let end = self.regexp.get(vm, name::lastIndex)?.to_length(vm)?.min(len.into());
                return Ok(Some(Span { start: position, end: end as u32 }));
            }
            position = next_position(vm, subject, position.into(), self.by_code_point) as u32;
            vm.poll()?;
        }
        Ok(None)
    }

    fn group_count(&self, vm: &mut Vm) -> Completion<u64> {
        self.result.length(vm)
    }

    fn group(&self, vm: &mut Vm, _: Flat, group: u64) -> Completion {
        self.result.get_at(vm, group)
    }
}

fn split(vm: &mut Vm, mut splitter: impl Splitter, flags: Flags, subject: Flat, limit: Value) -> Completion {
    let (limit, parts, len) = (split_limit(vm, limit)?, Object::new_array(vm), subject.len(vm));
    if limit == 0 || (len == 0 && splitter.find(vm, subject, 0)?.is_some()) {
        return Ok(parts.into());
    }
    let is_full_after = |vm: &mut Vm, part: Value| {
        parts.push(vm, part).and_then(|()| vm.poll()).map(|()| parts.array_length(vm) == limit)
    };
    let (mut start, mut position) = (0, 0);
    while position < len {
        let Some(separator) = splitter.find(vm, subject, position)? else { break };
        if separator.end == start {
            position = next_position(vm, subject, separator.start.into(), flags.is_unicode()) as u32;
            continue;
        }
        let part = subject.substring(vm, start, separator.start.max(start));
        if is_full_after(vm, part.into())? {
            return Ok(parts.into());
        }
        for group in 1..splitter.group_count(vm)? {
            let capture = splitter.group(vm, subject, group)?;
            if is_full_after(vm, capture)? {
                return Ok(parts.into());
            }
        }
        (start, position) = (separator.end, separator.end);
    }
    let rest = subject.substring(vm, start, len);
    parts.push(vm, rest)?;
    Ok(parts.into())
}

pub fn split_in(vm: &mut Vm, regexp: Object, string: Value, limit: Value) -> Completion {
    let subject = string.to_flat(vm)?;
    if let Some(pattern) =
        direct(vm, regexp).filter(|pattern| !limit.is_object() && !pattern.has_flag(vm, Flags::STICKY))
    {
        return split(vm, pattern, pattern.regexp_flags(vm), subject, limit);
    }
    let constructor = regexp.species_constructor(vm, Intrinsic::RegExp)?;
    let (mut text, flags) = observe_flags(vm, regexp)?;
    if !flags.contains(Flags::STICKY) {
        text = text.concat(vm, JsString::from_latin1_char(b'y'))?;
    }
    let regexp = constructor.construct(vm, &[regexp.into(), text.into()], constructor)?;
    split(vm, Observed { regexp, by_code_point: flags.is_unicode(), result: regexp }, flags, subject, limit)
}
