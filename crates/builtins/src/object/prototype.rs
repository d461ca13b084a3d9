//! <https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object>

use super::{prototype_of, set_prototype_or_throw};
use crate::arguments::called_on_nullish;
use crate::support::callee_name;
use glowplug_vm::for_builtins::{
    Accessor, Attributes, Call, Cell, Completion, Descriptor, Function, InterestingKey, Intrinsic, JsString, Kind,
    Native, Object, StringBuilder, Thunk, Unpacked, Value, Values, Vm, name, symbol,
};

pub(super) static TO_STRING: [Native; 1] = [Native::method("toString", 0, to_string).with_thunk(Thunk::ObjectToString)];
pub(super) static METHODS: [Native; 11] = [
    Native::method("__defineGetter__", 2, |vm, call| define_accessor(vm, call, |wanted| &mut wanted.get)),
    Native::method("__defineSetter__", 2, |vm, call| define_accessor(vm, call, |wanted| &mut wanted.set)),
    Native::method("hasOwnProperty", 1, has_own_property).with_thunk(Thunk::ObjectHasOwnProperty),
    Native::method("__lookupGetter__", 1, |vm, call| look_up_accessor(vm, call, Accessor::getter)),
    Native::method("__lookupSetter__", 1, |vm, call| look_up_accessor(vm, call, Accessor::setter)),
    Native::method("isPrototypeOf", 1, is_prototype_of),
    Native::method("propertyIsEnumerable", 1, property_is_enumerable),
    Native::method("valueOf", 0, |vm, call| Ok(call.this().to_object(vm)?.into())),
    Native::getter("__proto__", |vm, call| prototype_of(vm, call.this())),
    Native::setter("__proto__", set_proto),
    Native::method("toLocaleString", 0, |vm, call| call.this().invoke(vm, name::toString, &[])),
];

/// `toString` captures a cache of this many pairs of a tag and its text, placed by the tag's offset.
const CACHED_TAGS: u32 = 32;
const LONGEST_CACHED_TAG: u32 = 64;

pub(super) fn install_to_string(vm: &mut Vm) -> Completion<()> {
    let cache = Values::filled(vm, 2 * CACHED_TAGS, Value::UNDEFINED)?;
    let function = Function::native(vm, &TO_STRING[0], &[Value::cell(cache)]);
    vm.intrinsic(Intrinsic::ObjectPrototype).define(vm, name::toString, function, Attributes::HIDDEN)
}

fn to_string(vm: &mut Vm, call: Call) -> Completion {
    class_text(vm, call.this(), Some(call.callee().captured(vm, 0).assume()))
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
#[inline]
pub(crate) fn class_text(vm: &mut Vm, value: Value, cache: Option<Values>) -> Completion {
    let untagged = match value.unpack() {
        Unpacked::Undefined => name::object_Undefined,
        Unpacked::Null => name::object_Null,
        Unpacked::Boolean(_) => name::object_Boolean,
        Unpacked::Number(_) => name::object_Number,
        Unpacked::String(_) => name::object_String,
        Unpacked::Symbol(_) | Unpacked::BigInt(_) => name::object_Object,
        Unpacked::Object(object) => match object.kind(vm) {
            Kind::Proxy if object.is_array(vm)? => name::object_Array,
            Kind::Proxy if object.is_callable(vm) => name::object_Function,
            kind => kind.untagged_description(),
        },
    };
    if let Some(start) = value.lookup_start(vm).filter(|start| start.may_have(vm, InterestingKey::ToStringTag))
        && let Some(tag) = read_tag(vm, value, start)?.as_string()
    {
        return tagged_text(vm, tag, cache);
    }
    Ok(untagged.atom().into())
}

/// A getter must see a primitive's wrapper, but a data property of its prototype can be read with none.
#[inline]
fn read_tag(vm: &mut Vm, value: Value, start: Object) -> Completion {
    if !value.is_object()
        && let Some(tag) = start.peek(vm, symbol::toStringTag)
    {
        return Ok(tag);
    }
    value.to_object(vm)?.get(vm, symbol::toStringTag)
}

#[inline]
fn tagged_text(vm: &mut Vm, tag: JsString, cache: Option<Values>) -> Completion {
    let pair = 2 * (tag.offset().wrapping_mul(0x9e37_79b9) >> (32 - CACHED_TAGS.ilog2()));
    if let Some(cache) = cache.filter(|cache| cache.get(vm, pair) == tag.into()) {
        return Ok(cache.get(vm, pair + 1));
    }
    let mut builder = StringBuilder::new();
    builder.push_str("[object ");
    builder.push(vm, tag);
    builder.push_byte(b']');
    let mut text = builder.finish(vm)?;
    if let Some(cache) = cache.filter(|_| tag.len(vm) <= LONGEST_CACHED_TAG) {
        // Callers compare it with literals, which are atoms.
        text = text.intern(vm);
        cache.set(vm, pair, tag.into());
        cache.set(vm, pair + 1, text.into());
    }
    Ok(text.into())
}

fn has_own_property(vm: &mut Vm, call: Call) -> Completion {
    let key = call.arg(0).to_key(vm)?;
    call.this().to_object(vm)?.has_own_property(vm, key).map(Value::from)
}

fn property_is_enumerable(vm: &mut Vm, call: Call) -> Completion {
    let key = call.arg(0).to_key(vm)?;
    let property = call.this().to_object(vm)?.get_own_property(vm, key)?;
    Ok(property.is_some_and(|property| property.attributes.enumerable()).into())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.isprototypeof>
fn is_prototype_of(vm: &mut Vm, call: Call) -> Completion {
    let Some(mut object) = call.arg(0).as_object() else { return Ok(Value::FALSE) };
    let prototype = call.this().to_object(vm)?;
    while let Some(above) = object.get_prototype_of(vm)? {
        if above == prototype {
            return Ok(Value::TRUE);
        }
        object = above;
    }
    Ok(Value::FALSE)
}

/// <https://tc39.es/ecma262/#sec-set-object.prototype.__proto__>
fn set_proto(vm: &mut Vm, call: Call) -> Completion {
    let prototype = call.arg(0);
    if call.this().is_nullish() {
        return Err(called_on_nullish(vm, "set Object.prototype.__proto__"));
    }
    if let Some(object) = call.this().as_object().filter(|_| prototype.is_object() || prototype.is_null()) {
        set_prototype_or_throw(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineGetter__>
fn define_accessor(vm: &mut Vm, call: Call, half: fn(&mut Descriptor) -> &mut Option<Option<Object>>) -> Completion {
    let object = call.this().to_object(vm)?;
    let Some(function) = call.arg(1).as_callable(vm) else {
        return Err(vm.type_error(&format!("Object.prototype.{}: Expecting function", callee_name(vm, call))));
    };
    let mut descriptor = Descriptor { enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    *half(&mut descriptor) = Some(Some(function));
    let key = call.arg(0).to_key(vm)?;
    object.define_or_throw(vm, key, &descriptor).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupGetter__>
fn look_up_accessor(vm: &mut Vm, call: Call, half: fn(Accessor, &Vm) -> Option<Object>) -> Completion {
    let (mut next, key) = (Some(call.this().to_object(vm)?), call.arg(0).to_key(vm)?);
    while let Some(object) = next {
        if let Some(property) = object.get_own_property(vm, key)? {
            return Ok(property
                .accessor()
                .and_then(|accessor| half(accessor, vm))
                .map_or(Value::UNDEFINED, Value::from));
        }
        next = object.get_prototype_of(vm)?;
    }
    Ok(Value::UNDEFINED)
}
