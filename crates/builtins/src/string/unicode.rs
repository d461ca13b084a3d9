//! The methods of strings that need to know Unicode: case, normal forms, collation and surrogates.

use super::this_flat;
use encoding_rs::mem::{convert_utf16_to_str, decode_latin1, utf16_valid_up_to};
use glowplug_vm::for_builtins::{Call, Completion, Flat, JsString, Native, StringBuilder, Units, Value, Vm};
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use smallvec::SmallVec;
use std::borrow::Cow;

pub static METHODS: [Native; 8] = [
    Native::method("isWellFormed", 0, |vm, call| Ok(is_well_formed(this_flat(vm, call)?.units(vm)).into())),
    Native::method("localeCompare", 1, locale_compare),
    Native::method("normalize", 0, normalize),
    Native::method("toLocaleLowerCase", 0, change_case::<false>),
    Native::method("toLocaleUpperCase", 0, change_case::<true>),
    Native::method("toLowerCase", 0, change_case::<false>),
    Native::method("toUpperCase", 0, change_case::<true>),
    Native::method("toWellFormed", 0, to_well_formed),
];

/// How many units come before the first lone surrogate.
fn well_formed_length(units: &[u16]) -> usize {
    const BLOCK: usize = 64;
    // With no early exit within a block, the compiler tests many units at once.
    let is_plain = |block: &&[u16; BLOCK]| !block.iter().fold(false, |found, unit| found | (unit & 0xf800 == 0xd800));
    let plain = BLOCK * units.as_chunks().0.iter().take_while(is_plain).count();
    plain + utf16_valid_up_to(&units[plain..])
}

fn is_well_formed(units: Units) -> bool {
    !matches!(units, Units::Utf16(wide) if well_formed_length(wide) < wide.len())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.towellformed>
fn to_well_formed(vm: &mut Vm, call: Call) -> Completion {
    let string = this_flat(vm, call)?;
    Ok(if is_well_formed(string.units(vm)) { *string } else { JsString::from_text(vm, &string.to_rust(vm))? }.into())
}

/// Transforms the text between lone surrogates, which stay as they are.
pub fn transform_text(vm: &mut Vm, string: Flat, change: impl Fn(&str) -> String) -> Completion {
    const MOST_BYTES_PER_UNIT: usize = 3;
    let mut rest = match string.units(vm) {
        Units::Utf16(units) => units,
        Units::Latin1(bytes) => {
            let changed = change(&decode_latin1(bytes));
            return Ok(JsString::from_text(vm, &changed)?.into());
        }
    };
    let (mut result, mut text) =
        (StringBuilder::with_capacity(rest.len()), "\0".repeat(MOST_BYTES_PER_UNIT * rest.len()));
    loop {
        let (run, after) = rest.split_at(well_formed_length(rest));
        let length = convert_utf16_to_str(run, &mut text);
        result.push_str(&change(&text[..length]));
        let Some((&lone, after)) = after.split_first() else { break };
        result.push_unit(lone);
        rest = after;
    }
    Ok(result.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.tolowercase>
fn change_case<const UPPER: bool>(vm: &mut Vm, call: Call) -> Completion {
    let string = this_flat(vm, call)?;
    let is_changed = if UPPER { u8::is_ascii_lowercase } else { u8::is_ascii_uppercase };
    let mut changed: SmallVec<[u8; 64]> = match string.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() && !bytes.iter().any(is_changed) => return Ok(string.into()),
        Units::Latin1(bytes) if bytes.is_ascii() => SmallVec::from_slice(bytes),
        // A slice of wide text.
        Units::Utf16(units) if units.iter().all(|&unit| unit < 0x80) => units.iter().map(|&unit| unit as u8).collect(),
        _ => return transform_text(vm, string, if UPPER { str::to_uppercase } else { str::to_lowercase }),
    };
    if UPPER {
        changed.make_ascii_uppercase()
    } else {
        changed.make_ascii_lowercase()
    }
    Ok(JsString::from_units(vm, Units::Latin1(&changed))?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
fn normalize(vm: &mut Vm, call: Call) -> Completion {
    let string = this_flat(vm, call)?;
    let form = if call.arg(0).is_undefined() { "NFC".into() } else { call.arg(0).to_string(vm)?.to_rust(vm) };
    let change: fn(&[u16]) -> Cow<[u16]> = match &*form {
        "NFC" => |text| ComposingNormalizerBorrowed::new_nfc().normalize_utf16(text),
        "NFKC" => |text| ComposingNormalizerBorrowed::new_nfkc().normalize_utf16(text),
        "NFD" => |text| DecomposingNormalizerBorrowed::new_nfd().normalize_utf16(text),
        "NFKD" => |text| DecomposingNormalizerBorrowed::new_nfkd().normalize_utf16(text),
        _ => return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    };
    let wide: Cow<[u16]> = match string.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() => return Ok(string.into()),
        Units::Latin1(bytes) => bytes.iter().copied().map(u16::from).collect(),
        Units::Utf16(units) => units.into(),
    };
    // The library would replace a lone surrogate.
    let (mut result, mut rest) = (StringBuilder::new(), &*wide);
    loop {
        let (run, after) = rest.split_at(well_formed_length(rest));
        result.push_units(Units::Utf16(&change(run)));
        let Some((&lone, after)) = after.split_first() else { break };
        result.push_unit(lone);
        rest = after;
    }
    Ok(result.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>, where there is no `Intl`: by code points, once decomposed.
fn locale_compare(vm: &mut Vm, call: Call) -> Completion {
    let (left, right) = (this_flat(vm, call)?, call.arg(0).to_flat(vm)?);
    let [left, right] = [left, right].map(|string| string.to_rust(vm));
    let decomposer = DecomposingNormalizerBorrowed::new_nfd();
    Ok(Value::int(decomposer.normalize(&left).cmp(&decomposer.normalize(&right)) as i32))
}
