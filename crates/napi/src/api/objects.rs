//! Objects and their properties; arrays, dates and promises.

use super::errors::coded_failure;
use super::functions::{Callback, Role, new_function};
use crate::abi::{AUTO_LENGTH, Data, Local, Out, Outcome, Owned, Status, Text, ensure, items, threw};
use crate::env::{Env, EnvPointer};
use glowplug::{Class, Contents, Context, ErrorType, Handle, Key, Property, Value};
use std::ffi::c_uint;

// The bits of `napi_property_attributes`.
const WRITABLE: c_uint = 1;
const ENUMERABLE: c_uint = 1 << 1;
const CONFIGURABLE: c_uint = 1 << 2;
const STATIC: c_uint = 1 << 10;

// `napi_key_collection_mode`, `napi_key_filter` and `napi_key_conversion`.
const WITH_PROTOTYPES: c_uint = 0;
const OWN_ONLY: c_uint = 1;
const ONLY_ENUMERABLE: c_uint = 1 << 1;
const SKIP_SYMBOLS: c_uint = 1 << 4;
const NUMBERS_TO_STRINGS: c_uint = 1;

#[inline]
pub(super) fn to_object<'s>(cx: &mut Context<'s>, value: Local) -> Outcome<'s, Value<'s>> {
    cx.to_object(value.get()?).map_err(threw(Status::ObjectExpected))
}

fn to_name<'s>(value: Local) -> Result<Value<'s>, Status> {
    Some(value.get()?).filter(|name| name.is_string() || name.is_symbol()).ok_or(Status::NameExpected)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_object(env: EnvPointer, result: Out<Local>) -> Status {
    env.run(|_, cx| result.set(cx.object()?))
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_object_with_properties(
    env: EnvPointer,
    prototype: Local,
    names: *const Local,
    values: *const Local,
    count: usize,
    result: Out<Local>,
) -> Status {
    env.run(|env, cx| {
        result.require()?;
        // SAFETY: the count is that of both arrays.
        let (names, values) = unsafe { (items(names, count)?, items(values, count)?) };
        let object = env.addons.call_helper(cx, "create", &[prototype.optional().unwrap_or(Value::NULL)])?;
        for (&name, value) in names.iter().zip(values) {
            let contents = Contents::Data { value: value.get()?, is_writable: true };
            cx.define_property(
                object,
                Key::Value(to_name(name)?),
                Property { contents, is_enumerable: true, is_configurable: true },
            )?;
        }
        result.set(object)
    })
}

/// Declares how a property is set, got and tested for, by one kind of key.
macro_rules! accessors {
    ($($key:ident: $type:ty => $resolve:expr, $set:ident, $get:ident, $has:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $set(env: EnvPointer, object: Local, $key: $type, value: Local) -> Status {
            env.run_scripts(|_, cx| {
                let (value, object) = (value.get()?, to_object(cx, object)?);
                cx.try_set(object, $resolve, value)?;
                Ok(())
            })
        }

        #[unsafe(no_mangle)]
        extern "C" fn $get(env: EnvPointer, object: Local, $key: $type, result: Out<Local>) -> Status {
            env.run_scripts(|_, cx| {
                result.require()?;
                let object = to_object(cx, object)?;
                result.set(cx.get_property(object, $resolve)?)
            })
        }

        #[unsafe(no_mangle)]
        extern "C" fn $has(env: EnvPointer, object: Local, $key: $type, result: Out<bool>) -> Status {
            env.run_scripts(|_, cx| {
                result.require()?;
                let object = to_object(cx, object)?;
                result.set(cx.has(object, $resolve)?)
            })
        }
    )*};
}

accessors! {
    key: Local => Key::Value(key.get()?), napi_set_property, napi_get_property, napi_has_property;
    name: Text => Key::Name(&name.utf8(AUTO_LENGTH)?), napi_set_named_property, napi_get_named_property, napi_has_named_property;
    index: u32 => Key::Index(index), napi_set_element, napi_get_element, napi_has_element;
}

#[unsafe(no_mangle)]
extern "C" fn napi_has_own_property(env: EnvPointer, object: Local, key: Local, result: Out<bool>) -> Status {
    env.run_scripts(|_, cx| {
        result.require()?;
        let object = to_object(cx, object)?;
        result.set(cx.has_own(object, Key::Value(to_name(key)?))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_delete_property(env: EnvPointer, object: Local, key: Local, result: Out<bool>) -> Status {
    env.run_scripts(|_, cx| {
        let (key, object) = (key.get()?, to_object(cx, object)?);
        result.offer(cx.delete(object, Key::Value(key))?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_delete_element(env: EnvPointer, object: Local, index: u32, result: Out<bool>) -> Status {
    napi_delete_property(env, object, Value::from(f64::from(index)).into(), result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_all_property_names(
    env: EnvPointer,
    object: Local,
    mode: c_uint,
    filter: c_uint,
    conversion: c_uint,
    result: Out<Local>,
) -> Status {
    env.make(result, |env, cx| {
        let object = to_object(cx, object)?;
        ensure(mode <= OWN_ONLY && conversion <= NUMBERS_TO_STRINGS, Status::InvalidArgument)?;
        let choices =
            [object, (mode == OWN_ONLY).into(), f64::from(filter).into(), (conversion != NUMBERS_TO_STRINGS).into()];
        Ok(env.addons.call_helper(cx, "keysOf", &choices)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_property_names(env: EnvPointer, object: Local, result: Out<Local>) -> Status {
    napi_get_all_property_names(
        env,
        object,
        WITH_PROTOTYPES,
        ONLY_ENUMERABLE | SKIP_SYMBOLS,
        NUMBERS_TO_STRINGS,
        result,
    )
}

/// `napi_property_descriptor`
#[repr(C)]
pub(super) struct Descriptor {
    utf8_name: Text,
    name: Local,
    method: Option<Callback>,
    getter: Option<Callback>,
    setter: Option<Callback>,
    value: Local,
    attributes: c_uint,
    data: Data,
}

impl Descriptor {
    pub(super) fn is_static(&self) -> bool {
        self.attributes & STATIC != 0
    }

    /// `role` is that of the function, if this describes a method.
    pub(super) fn define<'s>(
        &self,
        env: &'static Env,
        cx: &mut Context<'s>,
        object: Value<'s>,
        role: Role,
    ) -> Outcome<'s> {
        let key = match self.utf8_name.is_null() {
            true => to_name(self.name).or(Err(Status::NameExpected))?,
            false => super::strings::utf8(cx, self.utf8_name, AUTO_LENGTH)?,
        };
        let (has, unnamed) = (|bit| self.attributes & bit != 0, cx.string("")?);
        let mut function = |callback: Option<Callback>, name, role| {
            callback.map(|callback| new_function(env, cx, name, callback, self.data, role)).transpose()
        };
        let contents = if self.getter.is_some() || self.setter.is_some() {
            Contents::Accessor {
                get: function(self.getter, unnamed, Role::Plain)?,
                set: function(self.setter, unnamed, Role::Plain)?,
            }
        } else {
            let name = if matches!(role, Role::Method(_)) && key.is_string() { key } else { unnamed };
            let value = function(self.method, name, role)?.or(self.value.optional());
            Contents::Data { value: value.unwrap_or(Value::UNDEFINED), is_writable: has(WRITABLE) }
        };
        let property = Property { contents, is_enumerable: has(ENUMERABLE), is_configurable: has(CONFIGURABLE) };
        Ok(ensure(cx.define_property(object, Key::Value(key), property)?, Status::InvalidArgument)?)
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_define_properties(
    env: EnvPointer,
    object: Local,
    count: usize,
    properties: *const Descriptor,
) -> Status {
    env.run_scripts(|env, cx| {
        // SAFETY: the two come together.
        let (properties, object) = (unsafe { items(properties, count) }?, to_object(cx, object)?);
        properties.iter().try_for_each(|property| property.define(env, cx, object, Role::Plain))
    })
}

fn apply_helper(env: EnvPointer, name: &str, object: Local) -> Status {
    env.run_scripts(|env, cx| {
        let object = to_object(cx, object)?;
        Ok(env.addons.call_helper(cx, name, &[object]).map(drop)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_object_freeze(env: EnvPointer, object: Local) -> Status {
    apply_helper(env, "freeze", object)
}

#[unsafe(no_mangle)]
extern "C" fn napi_object_seal(env: EnvPointer, object: Local) -> Status {
    apply_helper(env, "seal", object)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_prototype(env: EnvPointer, object: Local, result: Out<Local>) -> Status {
    env.make(result, |env, cx| {
        let object = to_object(cx, object)?;
        Ok(env.addons.call_helper(cx, "getPrototypeOf", &[object])?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_set_prototype(env: EnvPointer, object: Local, prototype: Local) -> Status {
    env.run_scripts(|env, cx| {
        let (prototype, object) = (prototype.get()?, to_object(cx, object)?);
        env.addons.call_helper(cx, "setPrototypeOf", &[object, prototype]).or(Err(Status::GenericFailure))?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_instanceof(env: EnvPointer, value: Local, class: Local, result: Out<bool>) -> Status {
    env.run_scripts(|_, cx| {
        let value = value.get()?;
        result.set(false)?;
        let class = to_object(cx, class)?;
        if !cx.is_callable(class) {
            let (code, message) = ("ERR_NAPI_CONS_FUNCTION", "Constructor must be a function");
            return Err(coded_failure(cx, ErrorType::TypeError, code, message, Status::FunctionExpected));
        }
        result.set(cx.instance_of(value, class).map_err(threw(Status::GenericFailure))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_array(env: EnvPointer, result: Out<Local>) -> Status {
    napi_create_array_with_length(env, 0, result)
}

/// As in Node, the length is read as an `int`, and a negative one is zero.
#[unsafe(no_mangle)]
extern "C" fn napi_create_array_with_length(env: EnvPointer, length: usize, result: Out<Local>) -> Status {
    env.run(|_, cx| result.set(cx.array_of_length((length as i32).max(0) as u32)?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_array(env: EnvPointer, value: Local, result: Out<bool>) -> Status {
    env.run(|_, cx| result.set(cx.array_length(value.get()?).is_some()))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_array_length(env: EnvPointer, value: Local, result: Out<u32>) -> Status {
    env.run_scripts(|_, cx| {
        result.require()?;
        result.set(cx.array_length(value.get()?).ok_or(Status::ArrayExpected)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_date(env: EnvPointer, time: f64, result: Out<Local>) -> Status {
    env.run_scripts(|env, cx| result.set(env.addons.call_helper(cx, "newDate", &[time.into()])?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_date(env: EnvPointer, value: Local, result: Out<bool>) -> Status {
    env.run(|_, cx| result.set(cx.class_of(value.get()?) == Some(Class::Date)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_date_value(env: EnvPointer, date: Local, result: Out<f64>) -> Status {
    env.run_scripts(|env, cx| {
        result.require()?;
        ensure(cx.class_of(date.get()?) == Some(Class::Date), Status::DateExpected)?;
        let time = env.addons.call_helper(cx, "timeOf", &[date.get()?])?;
        result.set(cx.to_number(time)?)
    })
}

/// `napi_deferred`: what `Promise.withResolvers` gave.
type Deferred = Owned<Handle>;

#[unsafe(no_mangle)]
extern "C" fn napi_create_promise(env: EnvPointer, deferred: Out<Deferred>, promise: Out<Local>) -> Status {
    env.run_scripts(|env, cx| {
        deferred.require()?;
        let resolvers = env.addons.call_helper(cx, "withResolvers", &[])?;
        promise.set(cx.get(resolvers, "promise")?)?;
        deferred.set(Owned::new(cx.keep(resolvers)))
    })
}

fn settle(env: EnvPointer, deferred: Deferred, method: &str, value: Local) -> Status {
    env.run_scripts(|_, cx| {
        let (value, resolvers) = (value.get()?, deferred.take()?);
        Ok(cx.invoke(&*resolvers, method, (value,))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_resolve_deferred(env: EnvPointer, deferred: Deferred, value: Local) -> Status {
    settle(env, deferred, "resolve", value)
}

#[unsafe(no_mangle)]
extern "C" fn napi_reject_deferred(env: EnvPointer, deferred: Deferred, reason: Local) -> Status {
    settle(env, deferred, "reject", reason)
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_promise(env: EnvPointer, value: Local, result: Out<bool>) -> Status {
    env.run(|_, cx| result.set(cx.class_of(value.get()?) == Some(Class::Promise)))
}
