//! Percent-encoding. <https://tc39.es/ecma262/#sec-uri-handling-functions>

use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, StringBuilder, Throw, Units, Vm};

pub(crate) static NATIVES: &[&[Native]] = &[&FUNCTIONS];

const RESERVED: &[u8] = b";/?:@&=+$,#";

static FUNCTIONS: [Native; 6] = [
    Native::method("decodeURI", 1, |vm, call| decode(vm, call, RESERVED)),
    Native::method("decodeURIComponent", 1, |vm, call| decode(vm, call, b"")),
    Native::method("encodeURI", 1, |vm, call| encode(vm, call, RESERVED)),
    Native::method("encodeURIComponent", 1, |vm, call| encode(vm, call, b"")),
    Native::method("escape", 1, escape),
    Native::method("unescape", 1, unescape),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    vm.realm().global(vm).install(vm, &FUNCTIONS)
}

fn malformed(vm: &mut Vm) -> Throw {
    vm.throw_error(Intrinsic::UriErrorPrototype, "URI malformed")
}

fn push_hex(text: &mut StringBuilder, prefix: &[u8], value: u16, digits: u32) {
    text.push_units(Units::Latin1(prefix));
    (0..digits).rev().for_each(|digit| text.push_byte(b"0123456789ABCDEF"[usize::from(value >> (4 * digit) & 15)]));
}

/// The number that `prefix` and then exactly `digits` hexadecimal digits spell at `start`.
fn hex_at(text: Units, start: usize, prefix: &[u8], digits: usize) -> Option<u16> {
    let (first, end) = (start + prefix.len(), start + prefix.len() + digits);
    (end <= text.len() && text.slice(start, first) == Units::Latin1(prefix)).then_some(())?;
    text.slice(first, end)
        .iter()
        .try_fold(0, |sum, unit| Some(sum << 4 | char::from_u32(unit.into())?.to_digit(16)? as u16))
}

/// Rewrites the first argument. `step` is given a position, pushes what belongs there, and says how many units that
/// took, or `None` if they are malformed.
#[inline(always)]
fn rewrite(vm: &mut Vm, call: Call, step: impl Fn(Units, usize, &mut StringBuilder) -> Option<usize>) -> Completion {
    let string = call.arg(0).to_flat(vm)?;
    let (mut result, mut position) = (StringBuilder::with_capacity(string.len(vm) as usize), 0);
    while position < string.len(vm) as usize {
        position += step(string.units(vm), position, &mut result).ok_or_else(|| malformed(vm))?;
        result.check_length(vm)?;
        vm.poll()?;
    }
    Ok(result.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(vm: &mut Vm, call: Call, kept: &[u8]) -> Completion {
    rewrite(vm, call, |text, position, result| {
        let character = char::from_u32(text.code_point_at(position))?;
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            let is_mark = matches!(byte, b'-' | b'_' | b'.' | b'!' | b'~' | b'*' | b'\'' | b'(' | b')');
            let is_kept = byte.is_ascii_alphanumeric() || is_mark || kept.contains(&byte);
            if is_kept { result.push_byte(byte) } else { push_hex(result, b"%", byte.into(), 2) }
        }
        Some(character.len_utf16())
    })
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(vm: &mut Vm, call: Call, kept: &[u8]) -> Completion {
    rewrite(vm, call, |text, position, result| {
        let byte = |index: usize| hex_at(text, position + 3 * index, b"%", 2).map(|byte| byte as u8);
        if text.at(position) != u16::from(b'%') || kept.contains(&byte(0)?) {
            result.push_unit(text.at(position));
            return Some(1);
        }
        let mut buffer = [0; 4];
        let bytes = buffer.get_mut(..byte(0)?.leading_ones().max(1) as usize)?;
        for (index, slot) in bytes.iter_mut().enumerate() {
            *slot = byte(index)?;
        }
        result.push_code_point(std::str::from_utf8(bytes).ok()?.chars().next()?.into());
        Some(3 * bytes.len())
    })
}

/// <https://tc39.es/ecma262/#sec-escape-string>
fn escape(vm: &mut Vm, call: Call) -> Completion {
    rewrite(vm, call, |text, position, result| {
        match u8::try_from(text.at(position)) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => result.push_byte(byte),
            Ok(byte) => push_hex(result, b"%", byte.into(), 2),
            Err(_) => push_hex(result, b"%u", text.at(position), 4),
        }
        Some(1)
    })
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
fn unescape(vm: &mut Vm, call: Call) -> Completion {
    rewrite(vm, call, |text, position, result| {
        let escape = |prefix: &[u8], digits| Some((hex_at(text, position, prefix, digits)?, prefix.len() + digits));
        let (unit, len) = escape(b"%", 2).or_else(|| escape(b"%u", 4)).unwrap_or((text.at(position), 1));
        result.push_unit(unit);
        Some(len)
    })
}
