//! <https://tc39.es/ecma262/#sec-json-object>

mod complaint;
mod parse;
mod revive;
mod stringify;

use crate::support::define_namespace;
use glowplug_vm::for_builtins::{Call, Completion, Integrity, JsString, Kind, Native, Object, PropertyKey, Values, Vm};

pub(crate) static NATIVES: &[&[Native]] = &[&FUNCTIONS];

static FUNCTIONS: [Native; 4] = [
    Native::method("parse", 2, parse),
    Native::method("stringify", 3, stringify::stringify),
    Native::method("rawJSON", 1, raw_json),
    Native::method("isRawJSON", 1, |vm, call| Ok(call.arg(0).as_kind(vm, Kind::RawJson).is_some().into())),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    define_namespace(vm, "JSON", &FUNCTIONS).map(drop)
}

/// `JSON.parse` with no reviver.
pub fn parse_json(vm: &mut Vm, text: JsString) -> Completion {
    let text = text.flatten(vm);
    parse::parse(vm, text, None)
}

/// <https://tc39.es/ecma262/#sec-json.parse>
fn parse(vm: &mut Vm, call: Call) -> Completion {
    let text = call.arg(0).to_flat(vm)?;
    let Some(reviver) = call.arg(1).as_callable(vm) else { return parse::parse(vm, text, None) };
    let mut records = revive::Records::default();
    let value = parse::parse(vm, text, Some(&mut records))?;
    revive::revive(vm, value, text, &records, reviver)
}

/// <https://tc39.es/ecma262/#sec-json.rawjson>
fn raw_json(vm: &mut Vm, call: Call) -> Completion {
    let text = call.arg(0).to_flat(vm)?;
    let units = text.units(vm);
    if units.is_empty() || units.trim().len() != units.len() || parse::parse(vm, text, None)?.is_object() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let (raw, key) = (Object::create(vm, Kind::RawJson, None)?, vm.key("rawJSON"));
    raw.set_internal(vm, 0, text);
    raw.create_data_property(vm, key, text)?;
    raw.set_integrity(vm, Integrity::Frozen)?;
    Ok(raw.into())
}

/// The keys of an object's own enumerable properties that are not symbols, in their stored form.
pub(crate) fn enumerable_keys(vm: &mut Vm, object: Object) -> Completion<Values> {
    if object.is(vm, Kind::Ordinary) && object.has_no_elements(vm) {
        return object.shape(vm).enumerable_names(vm);
    }
    let (mut keys, mut kept) = (object.own_keys(vm)?, 0);
    for index in 0..keys.len() {
        let key = PropertyKey::from_stored(keys.get(vm, index));
        if key.as_symbol().is_none() && object.get_own_property(vm, key)?.is_some_and(|own| own.attributes.enumerable())
        {
            keys.set(vm, kept, key.to_stored());
            kept += 1;
        }
    }
    keys.truncate(kept);
    keys.into_values(vm)
}
