//! Array buffers, their views, and Node's `Buffer`s.

use super::errors::coded_failure;
use crate::abi::{Data, Local, Out, Outcome, Status, ensure, given};
use crate::env::{Env, EnvPointer};
use crate::finalizers::{Finalize, Finalizer};
use glowplug::{Class, Context, ErrorType, OwnedBytes, Value, ViewKind, ViewLayout};
use std::ffi::c_uint;
use std::ptr::NonNull;
use std::sync::Arc;

/// In the order of `napi_typedarray_type`, with each one's name and the size of its elements.
const TYPED_ARRAYS: [(ViewKind, &str, usize); 12] = [
    (ViewKind::Int8Array, "Int8Array", 1),
    (ViewKind::Uint8Array, "Uint8Array", 1),
    (ViewKind::Uint8ClampedArray, "Uint8ClampedArray", 1),
    (ViewKind::Int16Array, "Int16Array", 2),
    (ViewKind::Uint16Array, "Uint16Array", 2),
    (ViewKind::Int32Array, "Int32Array", 4),
    (ViewKind::Uint32Array, "Uint32Array", 4),
    (ViewKind::Float32Array, "Float32Array", 4),
    (ViewKind::Float64Array, "Float64Array", 8),
    (ViewKind::BigInt64Array, "BigInt64Array", 8),
    (ViewKind::BigUint64Array, "BigUint64Array", 8),
    (ViewKind::Float16Array, "Float16Array", 2),
];

const ANY_BUFFER: &[Class] = &[Class::ArrayBuffer, Class::SharedArrayBuffer];
const ANY_VIEW: &[Class] = &[Class::TypedArray, Class::DataView];

#[inline]
fn of_class<'s>(cx: &Context<'s>, value: Local, classes: &[Class]) -> Result<Value<'s>, Status> {
    given(value.optional().filter(|&value| cx.class_of(value).is_some_and(|class| classes.contains(&class))))
}

macro_rules! tests {
    ($($name:ident: $classes:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(env: EnvPointer, value: Local, result: Out<bool>) -> Status {
            env.run(|_, cx| {
                value.get()?;
                result.set(of_class(cx, value, $classes).is_ok())
            })
        }
    )*};
}

tests! {
    napi_is_arraybuffer: &[Class::ArrayBuffer];
    node_api_is_sharedarraybuffer: &[Class::SharedArrayBuffer];
    napi_is_typedarray: &[Class::TypedArray];
    napi_is_dataview: &[Class::DataView];
    napi_is_buffer: ANY_VIEW;
}

/// Tells where a buffer's or a view's bytes are, and gives how many.
#[inline]
fn locate<'s>(cx: &mut Context<'s>, value: Value<'s>, data: &Out<Data>) -> Outcome<'s, usize> {
    let bytes = cx.locate_bytes(value)?;
    data.offer(Data(bytes.cast()));
    Ok(bytes.len())
}

fn construct<'s>(env: &Env, cx: &mut Context<'s>, class: &str, arguments: &[Value<'s>]) -> Outcome<'s, Value<'s>> {
    let class = env.addons.helper(cx, class)?;
    Ok(cx.construct(class, arguments)?)
}

fn size<'s>(count: usize) -> Value<'s> {
    Value::from(count as f64)
}

fn create_zeroed<'s>(
    env: &Env,
    cx: &mut Context<'s>,
    class: &str,
    length: usize,
    data: &Out<Data>,
) -> Outcome<'s, Value<'s>> {
    let buffer = construct(env, cx, class, &[size(length)])?;
    locate(cx, buffer, data).map(|_| buffer)
}

macro_rules! makers {
    ($($name:ident: $class:literal;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(env: EnvPointer, length: usize, data: Out<Data>, result: Out<Local>) -> Status {
            env.make(result, |env, cx| create_zeroed(env, cx, $class, length, &data))
        }
    )*};
}

makers! {
    napi_create_arraybuffer: "ArrayBuffer";
    node_api_create_sharedarraybuffer: "SharedArrayBuffer";
    napi_create_buffer: "Buffer";
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_buffer_copy(
    env: EnvPointer,
    length: usize,
    source: Data,
    data: Out<Data>,
    result: Out<Local>,
) -> Status {
    env.make(result, |env, cx| {
        ensure(source != Data::NULL || length == 0, Status::InvalidArgument)?;
        let buffer = create_zeroed(env, cx, "Buffer", length, &data)?;
        // SAFETY: the addon has said that the source has so many bytes, and the buffer is new and as long.
        unsafe { cx.bytes(buffer)?.as_mut_ptr().copy_from_nonoverlapping(source.0.cast(), length) };
        Ok(buffer)
    })
}

/// `release` is called on any thread, and perhaps inside a collection.
fn borrow_bytes(data: Data, length: usize, release: impl FnOnce() + Send + 'static) -> Result<OwnedBytes, Status> {
    let start = given(NonNull::new(data.0.cast()).or((length == 0).then(NonNull::dangling)))?;
    // SAFETY: the addon keeps the bytes until its finalizer is called.
    Ok(unsafe { OwnedBytes::from_raw_parts(start, length, release) })
}

fn external_buffer<'s>(
    env: &'static Env,
    cx: &mut Context<'s>,
    (data, length): (Data, usize),
    (finalize, hint): (Option<Finalize>, Data),
) -> Outcome<'s, Value<'s>> {
    ensure(data != Data::NULL || length == 0, Status::InvalidArgument)?;
    let id = finalize.map(|function| Finalizer { env, function, data, hint }.register());
    let mailbox = Arc::clone(&env.addons.mailbox);
    let release = move || id.into_iter().for_each(|id| mailbox.post(move |cx, addons| addons.finalizers.run(cx, id)));
    let buffer = cx.external_buffer(borrow_bytes(data, length, release)?);
    // The bytes are freed when this runtime ends, so they must not go to another.
    let buffer =
        buffer.and_then(|buffer| env.addons.call_helper(cx, "markAsUntransferable", &[buffer]).and(Ok(buffer)));
    // After a failure they are still the addon's to free.
    Ok(buffer.inspect_err(|_| _ = id.and_then(|id| env.addons.finalizers.take(id)))?)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external_arraybuffer(
    env: EnvPointer,
    data: Data,
    length: usize,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Local>,
) -> Status {
    env.make(result, |env, cx| external_buffer(env, cx, (data, length), (finalize, hint)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external_buffer(
    env: EnvPointer,
    length: usize,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Local>,
) -> Status {
    env.make(result, |env, cx| {
        let buffer = external_buffer(env, cx, (data, length), (finalize, hint))?;
        construct(env, cx, "Buffer", &[buffer])
    })
}

/// The finalizer gets no `Env`, since the last runtime to have the bytes may be another.
#[unsafe(no_mangle)]
extern "C" fn node_api_create_external_sharedarraybuffer(
    env: EnvPointer,
    data: Data,
    length: usize,
    finalize: Option<extern "C" fn(Data, Data)>,
    hint: Data,
    result: Out<Local>,
) -> Status {
    env.make(result, |_, cx| {
        let bytes = borrow_bytes(data, length, move || finalize.into_iter().for_each(|finalize| finalize(data, hint)))?;
        Ok(cx.shared_buffer(bytes.into())?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_arraybuffer_info(env: EnvPointer, buffer: Local, data: Out<Data>, length: Out<usize>) -> Status {
    env.run(|_, cx| locate(cx, of_class(cx, buffer, ANY_BUFFER)?, &data).map(|count| length.offer(count)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_buffer_info(env: EnvPointer, view: Local, data: Out<Data>, length: Out<usize>) -> Status {
    env.run(|_, cx| locate(cx, of_class(cx, view, ANY_VIEW)?, &data).map(|count| length.offer(count)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_detach_arraybuffer(env: EnvPointer, buffer: Local) -> Status {
    env.run(|_, cx| {
        ensure(cx.class_of(buffer.get()?) == Some(Class::ArrayBuffer), Status::ArrayBufferExpected)?;
        Ok(cx.detach_buffer(buffer.get()?).or(Err(Status::DetachableArrayBufferExpected))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_detached_arraybuffer(env: EnvPointer, value: Local, result: Out<bool>) -> Status {
    env.run(|_, cx| result.set(cx.is_detached(value.get()?)))
}

fn fits<'s>(cx: &mut Context<'s>, buffer: Value<'s>, offset: usize, byte_length: usize) -> Outcome<'s, bool> {
    Ok(offset.saturating_add(byte_length) <= cx.byte_length(buffer)?)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_typedarray(
    env: EnvPointer,
    kind: c_uint,
    length: usize,
    buffer: Local,
    offset: usize,
    result: Out<Local>,
) -> Status {
    env.run_scripts(|env, cx| {
        result.require()?;
        let (buffer, &(_, name, element_size)) =
            (of_class(cx, buffer, ANY_BUFFER)?, given(TYPED_ARRAYS.get(kind as usize))?);
        let (code, message) = if !offset.is_multiple_of(element_size) {
            (
                "ERR_NAPI_INVALID_TYPEDARRAY_ALIGNMENT",
                format!("start offset of {name} should be a multiple of {element_size}"),
            )
        } else if !fits(cx, buffer, offset, length.saturating_mul(element_size))? {
            ("ERR_NAPI_INVALID_TYPEDARRAY_LENGTH", "Invalid typed array length".into())
        } else {
            return result.set(construct(env, cx, name, &[buffer, size(offset), size(length)])?);
        };
        Err(coded_failure(cx, ErrorType::RangeError, code, &message, Status::GenericFailure))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_dataview(
    env: EnvPointer,
    length: usize,
    buffer: Local,
    offset: usize,
    result: Out<Local>,
) -> Status {
    env.make(result, |env, cx| {
        let buffer = of_class(cx, buffer, ANY_BUFFER)?;
        if !fits(cx, buffer, offset, length)? {
            let message =
                "byte_offset + byte_length should be less than or equal to the size in bytes of the array passed in";
            return Err(coded_failure(
                cx,
                ErrorType::RangeError,
                "ERR_NAPI_INVALID_DATAVIEW_ARGS",
                message,
                Status::PendingException,
            ));
        }
        construct(env, cx, "DataView", &[buffer, size(offset), size(length)])
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_buffer_from_arraybuffer(
    env: EnvPointer,
    buffer: Local,
    offset: usize,
    length: usize,
    result: Out<Local>,
) -> Status {
    env.make(result, |env, cx| {
        let buffer = of_class(cx, buffer, &[Class::ArrayBuffer])?;
        if !fits(cx, buffer, offset, length)? {
            let message = "The byte offset + length is out of range";
            return Err(coded_failure(cx, ErrorType::RangeError, "ERR_OUT_OF_RANGE", message, Status::Ok));
        }
        construct(env, cx, "Buffer", &[buffer, size(offset), size(length)])
    })
}

/// Where the addon wants what it is told of any view.
struct ViewPlaces {
    length: Out<usize>,
    data: Out<Data>,
    buffer: Out<Local>,
    offset: Out<usize>,
}

fn describe_view<'s>(cx: &mut Context<'s>, view: Local, class: Class, places: ViewPlaces) -> Outcome<'s, ViewKind> {
    let view = of_class(cx, view, &[class])?;
    let ViewLayout { kind, buffer, byte_offset, length } = given(cx.view_layout(view))?;
    locate(cx, view, &places.data)?;
    places.length.offer(length);
    places.buffer.offer(buffer);
    places.offset.offer(byte_offset);
    Ok(kind)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_typedarray_info(
    env: EnvPointer,
    view: Local,
    kind: Out<c_uint>,
    length: Out<usize>,
    data: Out<Data>,
    buffer: Out<Local>,
    offset: Out<usize>,
) -> Status {
    env.run(|_, cx| {
        let found = describe_view(cx, view, Class::TypedArray, ViewPlaces { length, data, buffer, offset })?;
        kind.offer(given(TYPED_ARRAYS.iter().position(|&(known, ..)| known == found))? as c_uint);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_dataview_info(
    env: EnvPointer,
    view: Local,
    length: Out<usize>,
    data: Out<Data>,
    buffer: Out<Local>,
    offset: Out<usize>,
) -> Status {
    env.run(|_, cx| describe_view(cx, view, Class::DataView, ViewPlaces { length, data, buffer, offset }).map(drop))
}
