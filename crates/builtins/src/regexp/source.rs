//! Patterns as text: `source`, `toString` and `RegExp.escape`.

use super::this_pattern;
use crate::support::this_object;
use glowplug_vm::for_builtins::{Call, Completion, JsString, StringBuilder, Vm, is_whitespace, name};

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub fn get_source(vm: &mut Vm, call: Call) -> Completion {
    let Some(source) = this_pattern(vm, call)?.map(|pattern| pattern.source(vm)).filter(|source| !source.is_empty(vm))
    else {
        return Ok(JsString::new(vm, "(?:)").into());
    };
    if !source.units(vm).iter().any(|unit| matches!(unit, 0x2f | 0x0a | 0x0d | 0x2028 | 0x2029)) {
        return Ok(source.into());
    }
    let (mut text, mut in_class, mut escaped) =
        (StringBuilder::with_capacity(source.len(vm) as usize + 8), false, false);
    for unit in source.units(vm).iter() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let escape = match character {
            '/' if !in_class => Some("/"),
            '\n' => Some("n"),
            '\r' => Some("r"),
            '\u{2028}' => Some("u2028"),
            '\u{2029}' => Some("u2029"),
            _ => None,
        };
        if escape.is_some() && !escaped {
            text.push_byte(b'\\');
        }
        match escape {
            Some(escape) => text.push_str(escape),
            None => text.push_unit(unit),
        }
        if !escaped && matches!(character, '[' | ']') {
            in_class = character == '[';
        }
        escaped = !escaped && character == '\\';
    }
    Ok(text.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.tostring>
pub fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let (regexp, mut text) = (this_object(vm, call, "RegExp")?, StringBuilder::new());
    for key in [name::source, name::flags] {
        let part = regexp.get(vm, key)?.to_string(vm)?;
        text.push_byte(b'/');
        text.push(vm, part);
    }
    Ok(text.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub fn escape(vm: &mut Vm, call: Call) -> Completion {
    let string = call.arg(0).as_string().ok_or_else(|| vm.type_error("input argument must be a string"))?.flatten(vm);
    let mut text = StringBuilder::with_capacity(string.len(vm) as usize + 8);
    for character in char::decode_utf16(string.units(vm).iter()) {
        match character {
            Ok(control @ '\t'..='\r') => text.push_str(["\\t", "\\n", "\\v", "\\f", "\\r"][control as usize - 9]),
            Ok(syntax) if "^$\\.*+?()[]{}|/".contains(syntax) => text.push_str(&format!("\\{syntax}")),
            Ok(other) => {
                let needs_code = (text.is_empty() && other.is_ascii_alphanumeric())
                    || ",-=<>#&!%:;@~'`\"".contains(other)
                    || u16::try_from(other).is_ok_and(is_whitespace);
                match u32::from(other) {
                    code if !needs_code => text.push_code_point(code),
                    code @ ..=0xff => text.push_str(&format!("\\x{code:02x}")),
                    code => text.push_str(&format!("\\u{code:04x}")),
                }
            }
            Err(lone) => text.push_str(&format!("\\u{:04x}", lone.unpaired_surrogate())),
        }
    }
    Ok(text.finish(vm)?.into())
}
