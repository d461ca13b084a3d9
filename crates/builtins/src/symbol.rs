//! <https://tc39.es/ecma262/#sec-symbol-objects>

use crate::support::{define_class, define_tag, this_primitive};
use glowplug_vm::for_builtins::{
    Attributes, Call, Cell, Completion, Descriptor, Intrinsic, JsString, Kind, Native, Symbol, Value, Vm, symbol,
};

pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTOR, &STATICS, &METHODS];

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Symbol", 0, construct)];

static STATICS: [Native; 2] = [Native::method("for", 1, registered), Native::method("keyFor", 1, key_for)];

static METHODS: [Native; 4] = [
    Native::method("toString", 0, to_string),
    Native::method("valueOf", 0, value_of),
    Native::getter("description", |vm, call| Ok(description(this_symbol(vm, call)?, vm))),
    Native::method("[Symbol.toPrimitive]", 1, value_of).keyed(symbol::toPrimitive),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    let constructor = define_class(vm, &CONSTRUCTOR[0], Intrinsic::SymbolPrototype, &STATICS, &METHODS)?;
    for &(name, symbol) in symbol::WELL_KNOWN {
        let (key, symbol) = (vm.key(name), symbol.to_value(vm));
        constructor.define(vm, key, symbol, Attributes::NONE)?;
    }
    let prototype = vm.intrinsic(Intrinsic::SymbolPrototype);
    prototype.define_or_throw(
        vm,
        symbol::toPrimitive,
        &Descriptor { writable: Some(false), ..Descriptor::default() },
    )?;
    define_tag(vm, prototype, "Symbol")
}

/// <https://tc39.es/ecma262/#sec-symbol-description>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    if call.new_target().is_some() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = if call.arg(0).is_undefined() { None } else { Some(call.arg(0).to_string(vm)?) };
    Ok(Symbol::new(vm, description, 0).into())
}

/// <https://tc39.es/ecma262/#sec-symbol.for>
fn registered(vm: &mut Vm, call: Call) -> Completion {
    let (key, registry) = (call.arg(0).to_string(vm)?, vm.roots.symbol_registry(vm));
    if let Some(symbol) = registry.get(vm, key.into()) {
        return Ok(symbol);
    }
    let symbol = Symbol::new(vm, Some(key), Symbol::REGISTERED).into();
    registry.set(vm, key.into(), symbol)?;
    Ok(symbol)
}

/// <https://tc39.es/ecma262/#sec-symbol.keyfor>
fn key_for(vm: &mut Vm, call: Call) -> Completion {
    let symbol = call
        .arg(0)
        .as_symbol()
        .ok_or_else(|| vm.type_error(&format!("{} is not a symbol", call.arg(0).display(vm))))?;
    Ok(if symbol.has(vm, Symbol::REGISTERED) { description(symbol, vm) } else { Value::UNDEFINED })
}

fn this_symbol(vm: &mut Vm, call: Call) -> Completion<Symbol> {
    this_primitive(vm, call, Kind::SymbolObject, Value::as_symbol)
}

fn description(symbol: Symbol, vm: &Vm) -> Value {
    symbol.description(vm).map_or(Value::UNDEFINED, Value::from)
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub fn descriptive_string(vm: &mut Vm, symbol: Symbol) -> Completion<JsString> {
    let description = symbol.description(vm).unwrap_or(JsString::EMPTY);
    JsString::new(vm, "Symbol(").concat(vm, description)?.concat(vm, JsString::from_latin1_char(b')'))
}

fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let symbol = this_symbol(vm, call)?;
    Ok(descriptive_string(vm, symbol)?.into())
}

fn value_of(vm: &mut Vm, call: Call) -> Completion {
    Ok(this_symbol(vm, call)?.into())
}
