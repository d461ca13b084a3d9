//! Percent-encoding. <https://tc39.es/ecma262/#sec-uri-handling-functions>

use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, StringBuilder, Throw, Units, Vm};

pub(crate) static NATIVES: &[&[Native]] = &[&FUNCTIONS];

const RESERVED: &[u8] = b";/?:@&=+$,#";
const MARKS: &[u8] = b"-_.!~*'()";
static KEPT_IN_URI: Members = alphanumeric_or(&[MARKS, RESERVED]);
static KEPT_IN_COMPONENT: Members = alphanumeric_or(&[MARKS]);
static KEPT_BY_ESCAPE: Members = alphanumeric_or(&[b"@*_+-./"]);

static FUNCTIONS: [Native; 6] = [
    Native::method("decodeURI", 1, |vm, call| decode(vm, call, RESERVED)),
    Native::method("decodeURIComponent", 1, |vm, call| decode(vm, call, b"")),
    Native::method("encodeURI", 1, |vm, call| encode(vm, call, &KEPT_IN_URI)),
    Native::method("encodeURIComponent", 1, |vm, call| encode(vm, call, &KEPT_IN_COMPONENT)),
    Native::method("escape", 1, escape),
    Native::method("unescape", 1, unescape),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    vm.realm().global(vm).install(vm, &FUNCTIONS)
}

fn malformed(vm: &mut Vm) -> Throw {
    vm.throw_error(Intrinsic::UriErrorPrototype, "URI malformed")
}

#[inline(always)]
fn push_hex(text: &mut StringBuilder, prefix: &[u8], value: u16, digits: u32) {
    prefix.iter().for_each(|&byte| text.push_byte(byte));
    (0..digits).rev().for_each(|digit| text.push_byte(b"0123456789ABCDEF"[usize::from(value >> (4 * digit) & 15)]));
}

/// The number that `prefix` and then exactly `digits` hexadecimal digits spell at `start`.
#[inline(always)]
fn hex_at(text: Units, start: usize, prefix: &[u8], digits: usize) -> Option<u16> {
    prefix.iter().zip(start..).all(|(&byte, at)| text.get(at) == Some(byte.into())).then_some(())?;
    let digit = |at: usize| char::from_u32(text.get(at)?.into())?.to_digit(16);
    (start + prefix.len()..).take(digits).try_fold(0, |sum, at| Some(sum << 4 | digit(at)? as u16))
}

/// A set of Latin-1 units.
type Members = [bool; 256];

/// The letters and digits of ASCII, and these.
const fn alphanumeric_or(marks: &[&[u8]]) -> Members {
    let (mut members, mut unit) = ([false; 256], 0);
    while unit < members.len() {
        members[unit] = (unit as u8).is_ascii_alphanumeric();
        unit += 1;
    }
    let mut lists = marks;
    while let &[mut list, ref others @ ..] = lists {
        while let &[mark, ref rest @ ..] = list {
            (members[mark as usize], list) = (true, rest);
        }
        lists = others;
    }
    members
}

fn is_member(members: &Members, unit: u16) -> bool {
    members.get(usize::from(unit)).is_some_and(|&is_member| is_member)
}

fn is_no_escape(unit: u16) -> bool {
    unit != u16::from(b'%')
}

/// Rewrites the first argument, but for the units that `stays` holds of. `step` is given the position of any other, pushes what
/// belongs there, and says how many units that took, or `None` if they are malformed.
#[inline(always)]
fn rewrite(
    vm: &mut Vm,
    call: Call,
    stays: impl Fn(u16) -> bool,
    step: impl Fn(Units, usize, &mut StringBuilder) -> Option<usize>,
) -> Completion {
    let string = call.arg(0).to_flat(vm)?;
    let length = string.len(vm) as usize;
    let run_from = |text: Units, start: usize| match text.slice(start, length) {
        Units::Latin1(rest) => rest.iter().take_while(|&&unit| stays(unit.into())).count(),
        Units::Utf16(rest) => rest.iter().take_while(|&&unit| stays(unit)).count(),
    };
    let (mut run, mut position) = (run_from(string.units(vm), 0), 0);
    if run == length {
        return Ok(string.into());
    }
    let mut result = StringBuilder::with_capacity(length + length / 2);
    loop {
        result.push_units(string.units(vm).slice(position, position + run));
        position += run;
        if position == length {
            return Ok(result.finish(vm)?.into());
        }
        position += step(string.units(vm), position, &mut result).ok_or_else(|| malformed(vm))?;
        result.check_length(vm)?;
        vm.poll()?;
        run = run_from(string.units(vm), position);
    }
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(vm: &mut Vm, call: Call, kept: &Members) -> Completion {
    let stays = |unit| is_member(kept, unit);
    rewrite(vm, call, stays, |text, position, result| {
        let character = char::from_u32(text.code_point_at(position))?;
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            push_hex(result, b"%", byte.into(), 2);
        }
        Some(character.len_utf16())
    })
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(vm: &mut Vm, call: Call, kept: &[u8]) -> Completion {
    rewrite(vm, call, is_no_escape, |text, position, result| {
        let byte = |index: usize| hex_at(text, position + 3 * index, b"%", 2).map(|byte| byte as u8);
        let first = byte(0)?;
        if kept.contains(&first) {
            result.push_byte(b'%');
            return Some(1);
        }
        if first.is_ascii() {
            result.push_byte(first);
            return Some(3);
        }
        let mut buffer = [0; 4];
        let bytes = buffer.get_mut(..first.leading_ones() as usize)?;
        for (index, slot) in bytes.iter_mut().enumerate() {
            *slot = byte(index)?;
        }
        result.push_code_point(std::str::from_utf8(bytes).ok()?.chars().next()?.into());
        Some(3 * bytes.len())
    })
}

/// <https://tc39.es/ecma262/#sec-escape-string>
fn escape(vm: &mut Vm, call: Call) -> Completion {
    let stays = |unit| is_member(&KEPT_BY_ESCAPE, unit);
    rewrite(vm, call, stays, |text, position, result| {
        match u8::try_from(text.at(position)) {
            Ok(byte) => push_hex(result, b"%", byte.into(), 2),
            Err(_) => push_hex(result, b"%u", text.at(position), 4),
        }
        Some(1)
    })
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
fn unescape(vm: &mut Vm, call: Call) -> Completion {
    rewrite(vm, call, is_no_escape, |text, position, result| {
        let escape = |prefix: &[u8], digits| Some((hex_at(text, position, prefix, digits)?, prefix.len() + digits));
        let (unit, len) = escape(b"%", 2).or_else(|| escape(b"%u", 4)).unwrap_or((text.at(position), 1));
        result.push_unit(unit);
        Some(len)
    })
}
