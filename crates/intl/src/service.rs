//! What the formatting classes of `Intl` share: how an object comes by its settings, and its settings by a formatter.

use crate::cache::{Cache, Route, memoize};
use crate::class::Class;
use crate::settings::Settings;
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Descriptor, Function, Intrinsic, JsString, Native, Object, PropertyKey, Value, Vm,
};
use std::any::Any;
use std::sync::Arc;

pub(crate) const SETTINGS_SLOT: u32 = 1;
const BOUND_FUNCTION_SLOT: u32 = 2;

pub(crate) trait Service: Any + Send + Sync + Sized {
    /// The properties of `resolvedOptions()`, in order and separated by spaces.
    const RESOLVED: &'static str;
    /// Whether calling the constructor on an existing object makes that stand for the new one, as ECMA-402's first edition did.
    const IS_LEGACY: bool = false;

    fn class() -> &'static Class;

    /// Reads and checks the constructor's arguments.
    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings>;

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<Self>;

    /// Adds the resolved options that only the formatter knows.
    fn describe(&self, _settings: &mut Settings) {}
}

pub(crate) fn for_settings<S: Service>(vm: &mut Vm, settings: &Settings) -> Completion<Arc<S>> {
    memoize(vm, Route::Settings, settings.0.as_bytes(), |vm| S::build(vm, settings))
}

pub(crate) fn settings_of(vm: &Vm, object: Object) -> Settings {
    Settings(object.internal(vm, SETTINGS_SLOT).as_string().map(|text| text.to_rust(vm)).unwrap_or_default())
}

pub(crate) fn of_object<S: Service>(vm: &mut Vm, object: Object) -> Completion<Arc<S>> {
    let key = object.internal(vm, SETTINGS_SLOT).to_flat(vm)?;
    match Cache::find(vm, Route::Settings, key) {
        Some(formatter) => Ok(formatter),
        None => for_settings(vm, &settings_of(vm, object)),
    }
}

pub(crate) fn this<S: Service>(vm: &mut Vm, call: Call) -> Completion<Arc<S>> {
    let object = S::class().this(vm, call)?;
    of_object(vm, object)
}

/// For a `toLocale…` method. With no options and at most one locale, reading the arguments has no effect that a script could see,
/// so it is done only once. `method` tells apart the methods whose `read` differs.
pub(crate) fn for_method<S: Service>(
    vm: &mut Vm,
    method: u8,
    [locales, options]: [Value; 2],
    read: impl FnOnce(&mut Vm, Value, Value) -> Completion<Settings>,
) -> Completion<Arc<S>> {
    let tag = if locales.is_undefined() {
        Some(JsString::EMPTY)
    } else {
        locales.as_string().filter(|tag| !tag.is_empty(vm))
    };
    let key = tag.filter(|_| options.is_undefined()).map(|tag| Value::from(tag).to_flat(vm)).transpose()?;
    if let Some(formatter) = key.and_then(|key| Cache::find(vm, Route::Method(method), key)) {
        return Ok(formatter);
    }
    let settings = read(vm, locales, options)?;
    let formatter = for_settings(vm, &settings)?;
    if let Some(key) = key.map(|key| key.to_rust(vm)) {
        Cache::of(vm).insert(Route::Method(method), key.as_bytes(), &formatter);
    }
    Ok(formatter)
}

/// For a constructor that needs `new`.
pub(crate) fn construct<S: Service>(vm: &mut Vm, call: Call) -> Completion {
    S::class().require_new(vm, call)?;
    call_or_construct::<S>(vm, call)
}

pub(crate) fn call_or_construct<S: Service>(vm: &mut Vm, call: Call) -> Completion {
    let object = S::class().instantiate(vm, call.new_target())?;
    let settings = S::read(vm, call.arg(0), call.arg(1))?;
    // What there is no data for is refused now, rather than on first use.
    for_settings::<S>(vm, &settings)?;
    let text = JsString::from_text(vm, &settings.0)?;
    object.set_internal(vm, SETTINGS_SLOT, text);
    object.set_internal(vm, BOUND_FUNCTION_SLOT, Value::UNDEFINED);
    if S::IS_LEGACY
        && call.new_target().is_none()
        && let Some(heir) = heir_of(vm, S::class(), call.this())?
    {
        let key = fallback_key(vm)?;
        return heir.define_or_throw(vm, key, &Descriptor::data(object, Attributes::NONE)).map(|()| heir.into());
    }
    Ok(object.into())
}

fn fallback_key(vm: &mut Vm) -> Completion<PropertyKey> {
    vm.intrinsic(Intrinsic::IntlFallbackSymbol).internal(vm, 0).to_key(vm)
}

/// The value, if it inherits from the class's prototype.
fn heir_of(vm: &mut Vm, class: &Class, value: Value) -> Completion<Option<Object>> {
    let (prototype, mut link) = (class.prototype_in(vm, vm.realm())?, value.as_object());
    while let Some(object) = link {
        vm.poll()?;
        link = object.get_prototype_of(vm)?;
        if link == Some(prototype) {
            return Ok(value.as_object());
        }
    }
    Ok(None)
}

/// <https://tc39.es/ecma402/#sec-unwrapnumberformat>
fn unwrap<S: Service>(vm: &mut Vm, call: Call) -> Completion<Object> {
    let (class, mut value) = (S::class(), call.this());
    if S::IS_LEGACY
        && class.recognize(vm, value).is_none()
        && let Some(heir) = heir_of(vm, class, value)?
    {
        let key = fallback_key(vm)?;
        value = heir.get(vm, key)?;
    }
    class.recognize(vm, value).ok_or_else(|| class.refuse_receiver(vm, call))
}

pub(crate) fn resolved_options<S: Service>(vm: &mut Vm, call: Call) -> Completion {
    let object = unwrap::<S>(vm, call)?;
    let mut settings = settings_of(vm, object);
    of_object::<S>(vm, object)?.describe(&mut settings);
    settings.to_object(vm, S::RESOLVED)
}

/// For the getters `format` and `compare`, which give a function that knows its object.
pub(crate) fn bind<S: Service>(vm: &mut Vm, call: Call, native: &'static Native) -> Completion {
    let object = unwrap::<S>(vm, call)?;
    if object.internal(vm, BOUND_FUNCTION_SLOT).is_undefined() {
        let function = Function::native(vm, native, &[object.into()]);
        object.set_internal(vm, BOUND_FUNCTION_SLOT, function);
    }
    Ok(object.internal(vm, BOUND_FUNCTION_SLOT))
}

/// For a function that `bind` made.
pub(crate) fn of_callee<S: Service>(vm: &mut Vm, call: Call) -> Completion<Arc<S>> {
    of_object(vm, call.callee().captured(vm, 0).assume())
}
