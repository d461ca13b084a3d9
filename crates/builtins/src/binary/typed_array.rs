//! Making typed arrays. <https://tc39.es/ecma262/#sec-typedarray-objects>

use super::conversion::{convert_dense, convert_view};
use super::{buffer, detached, encoding, offset_out_of_bounds, typed_callbacks, typed_methods};
use crate::arguments::{callback, new_target};
use crate::support::{SPECIES, define_constructor, new_constructor};
use glowplug_vm::for_builtins::{
    Attributes, Buffer, Call, Cell, Completion, Intrinsic, IteratorRecord, Kind, Native, Object, Protector, Value,
    View, Vm, name, symbol,
};

macro_rules! classes {
    ($($kind:ident: $prototype:ident,)*) => {
        /// In the order of `Kind`.
        const CLASSES: [(Kind, Intrinsic); 12] = [$((Kind::$kind, Intrinsic::$prototype),)*];
        pub(super) static CONSTRUCTORS: [Native; 12] =
            [$(Native::constructor(stringify!($kind), 3, |vm, call| construct(vm, call, Kind::$kind)),)*];
    };
}

classes! {
    Int8Array: Int8ArrayPrototype,
    Uint8Array: Uint8ArrayPrototype,
    Uint8ClampedArray: Uint8ClampedArrayPrototype,
    Int16Array: Int16ArrayPrototype,
    Uint16Array: Uint16ArrayPrototype,
    Int32Array: Int32ArrayPrototype,
    Uint32Array: Uint32ArrayPrototype,
    Float32Array: Float32ArrayPrototype,
    Float64Array: Float64ArrayPrototype,
    Float16Array: Float16ArrayPrototype,
    BigInt64Array: BigInt64ArrayPrototype,
    BigUint64Array: BigUint64ArrayPrototype,
}

pub(super) static BASE: [Native; 1] = [Native::constructor("TypedArray", 0, |vm, _| {
    Err(vm.type_error("Abstract class TypedArray not directly constructable"))
})];
pub(super) static FUNCTIONS: [Native; 3] = [Native::method("of", 0, of), Native::method("from", 1, from), SPECIES];

pub(super) fn install(vm: &mut Vm) -> Completion<()> {
    let base = new_constructor(vm, &BASE[0], Intrinsic::TypedArrayPrototype)?;
    base.install(vm, &FUNCTIONS)?;
    let prototype = vm.intrinsic(Intrinsic::TypedArrayPrototype);
    prototype.install(vm, &typed_methods::METHODS)?;
    prototype.install(vm, &typed_callbacks::METHODS)?;
    let values = vm.key("values");
    for (alias, owner, key) in [
        (symbol::iterator, prototype, values),
        (name::toString, vm.intrinsic(Intrinsic::ArrayPrototype), name::toString),
    ] {
        let method = owner.get(vm, key)?;
        prototype.define(vm, alias, method, Attributes::HIDDEN)?;
    }
    let size_key = vm.key("BYTES_PER_ELEMENT");
    for (native, (kind, prototype)) in CONSTRUCTORS.iter().zip(CLASSES) {
        let (constructor, prototype) = (define_constructor(vm, native, prototype)?, vm.intrinsic(prototype));
        constructor.replace_prototype(vm, Some(base))?;
        for object in [constructor, prototype] {
            object.define(vm, size_key, 1 << kind.element_shift(), Attributes::NONE)?;
        }
        if kind == Kind::Uint8Array {
            constructor.install(vm, &encoding::FUNCTIONS)?;
            prototype.install(vm, &encoding::METHODS)?;
        }
    }
    Ok(())
}

fn class_number(kind: Kind) -> usize {
    kind as usize - Kind::Int8Array as usize
}

pub(super) fn class_name(kind: Kind) -> &'static str {
    CONSTRUCTORS[class_number(kind)].name
}

pub(super) const OWNER: &str = "%TypedArray%.prototype";

#[inline]
pub(super) fn require_typed_array(vm: &mut Vm, value: Value) -> Completion<View> {
    View::typed_array(vm, value).ok_or_else(|| vm.type_error("this is not a typed array."))
}

/// The length of a view that must be within its buffer.
#[inline]
pub(super) fn length_in_bounds(vm: &mut Vm, call: Call, view: View) -> Completion<u64> {
    match view.len(vm) {
        0 => view.checked_len(vm).ok_or_else(|| detached(vm, call, OWNER)),
        length => Ok(length),
    }
}

/// <https://tc39.es/ecma262/#sec-validatetypedarray>, for the receiver, with its length.
#[inline]
pub(super) fn this_with_length(vm: &mut Vm, call: Call) -> Completion<(View, u64)> {
    let view = require_typed_array(vm, call.this())?;
    Ok((view, length_in_bounds(vm, call, view)?))
}

#[cold]
fn invalid_length(vm: &mut Vm, length: Value) -> glowplug_vm::for_builtins::Throw {
    vm.range_error(&format!("Invalid typed array length: {}", length.display(vm)))
}

fn to_element_count(vm: &mut Vm, value: Value) -> Completion<u64> {
    let count = value.to_integer_or_infinity(vm)?;
    if (0.0..=crate::arguments::MAX_SAFE_INTEGER as f64).contains(&count) {
        Ok(count as u64)
    } else {
        Err(invalid_length(vm, value))
    }
}

/// A view of a new buffer.
fn allocate_with(vm: &mut Vm, kind: Kind, prototype: Object, length: u64) -> Completion<View> {
    if length > Buffer::MAX_LENGTH {
        return Err(invalid_length(vm, length.into()));
    }
    let buffer = buffer::allocate(vm, length << kind.element_shift(), None)?;
    let object = Object::create(vm, kind, Some(prototype))?;
    Ok(View::attach(vm, object, buffer, 0, Some(length)))
}

pub(super) fn allocate(vm: &mut Vm, kind: Kind, length: u64) -> Completion<View> {
    allocate_with(vm, kind, vm.intrinsic(CLASSES[class_number(kind)].1), length)
}

/// <https://tc39.es/ecma262/#sec-typedarray>
fn construct(vm: &mut Vm, call: Call, kind: Kind) -> Completion {
    let (new_target, fallback) = (new_target(vm, call)?, CLASSES[class_number(kind)].1);
    let Some(mut source) = call.arg(0).as_object() else {
        let length = to_element_count(vm, call.arg(0))?;
        let prototype = new_target.prototype_from_constructor(vm, fallback)?;
        return Ok(allocate_with(vm, kind, prototype, length)?.0.into());
    };
    let prototype = new_target.prototype_from_constructor(vm, fallback)?;
    if let Some(buffer) = Buffer::from_value(vm, source.into()) {
        return view_of_buffer(vm, call, kind, prototype, buffer, [call.arg(1), call.arg(2)]);
    }
    if let Some(source) = View::typed_array(vm, source.into()) {
        let length = length_in_bounds(vm, call, source)?;
        let target = allocate_with(vm, kind, prototype, length)?;
        return copy_view(vm, target, 0, source).map(|()| target.0.into());
    }
    source = gather(vm, source.into())?;
    let length = source.length(vm)?;
    let target = allocate_with(vm, kind, prototype, length)?;
    copy_array_like(vm, target, 0, source, length).map(|()| target.0.into())
}

/// <https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer>
fn view_of_buffer(
    vm: &mut Vm,
    call: Call,
    kind: Kind,
    prototype: Object,
    buffer: Buffer,
    [offset, length]: [Value; 2],
) -> Completion {
    let shift = kind.element_shift();
    let require_aligned = |vm: &mut Vm, bytes: u64, what: &str| match bytes.trailing_zeros() {
        zeros if zeros >= shift => Ok(()),
        _ => Err(vm.range_error(&format!("{what} of {} should be a multiple of {}", class_name(kind), 1 << shift))),
    };
    let offset = offset.to_index(vm, "Start offset is outside the bounds of the buffer")?;
    require_aligned(vm, offset, "start offset")?;
    let mut length = (!length.is_undefined()).then(|| to_element_count(vm, length)).transpose()?;
    if buffer.is_detached(vm) {
        return Err(detached(vm, call, OWNER));
    }
    let room = buffer.len(vm).checked_sub(offset).map(|bytes| bytes >> shift);
    match length {
        Some(length) if room.is_none_or(|room| length > room) => return Err(invalid_length(vm, length.into())),
        None if !buffer.is_resizable(vm) => {
            require_aligned(vm, buffer.len(vm), "byte length")?;
            length = room;
        }
        _ => {}
    }
    room.ok_or_else(|| offset_out_of_bounds(vm, offset))?;
    let object = Object::create(vm, kind, Some(prototype))?;
    Ok(View::attach(vm, object, buffer, offset, length).0.into())
}

/// An array of all that the source yields, or if it is not iterable, the source as an object.
fn gather(vm: &mut Vm, source: Value) -> Completion<Object> {
    if source.as_object().is_some_and(|array| array.is_pristine_array(vm, Protector::Iteration)) {
        let copy = Object::new_array(vm);
        return copy.append_all(vm, source).map(|()| copy);
    }
    let Some(method) = source.get_method(vm, symbol::iterator)? else { return source.to_object(vm) };
    let values = IteratorRecord::from_method(vm, source, method)?.into_list(vm)?;
    Object::array_from_list(vm, &values)
}

pub(super) fn copy_array_like(vm: &mut Vm, target: View, start: u64, source: Object, length: u64) -> Completion<()> {
    for index in convert_dense(vm, target, start, source, length)..length {
        vm.poll()?;
        let value = source.get_at(vm, index)?;
        target.set(vm, start + index, value)?;
    }
    Ok(())
}

pub(super) fn is_integer(kind: Kind) -> bool {
    !matches!(kind, Kind::Float16Array | Kind::Float32Array | Kind::Float64Array)
}

pub(super) fn require_same_content(vm: &mut Vm, one: View, other: View) -> Completion<()> {
    if one.0.kind(vm).holds_bigints() == other.0.kind(vm).holds_bigints() {
        return Ok(());
    }
    Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"))
}

/// Whether converting an element from one kind to the other leaves its bits as they are.
fn keeps_bits(from: Kind, to: Kind) -> bool {
    let clamps = (from, to) == (Kind::Int8Array, Kind::Uint8ClampedArray);
    from == to || (from.element_shift() == to.element_shift() && is_integer(from) && is_integer(to) && !clamps)
}

/// Copies all of `source`, for which the target has room.
pub(super) fn copy_view(vm: &mut Vm, target: View, start: u64, mut source: View) -> Completion<()> {
    require_same_content(vm, target, source)?;
    let (kind, length) = (source.0.kind(vm), source.len(vm));
    if keeps_bits(kind, target.0.kind(vm)) {
        let (from, to) = (source.span(vm), target.span(vm).part((start << kind.element_shift()) as usize..));
        // Another thread may have made the source longer since it was measured.
        vm.heap.region.copy_span(from.part(..(length << kind.element_shift()) as usize), to);
        return Ok(());
    }
    if source.buffer(vm).has_same_bytes(vm, target.buffer(vm)) {
        source = duplicate(vm, source)?;
    }
    convert_view(vm, target, start as usize, source, length as usize)
}

pub(super) fn duplicate(vm: &mut Vm, source: View) -> Completion<View> {
    let length = source.len(vm);
    let copy = allocate(vm, source.0.kind(vm), length)?;
    copy_view(vm, copy, 0, source).map(|()| copy)
}

/// `undefined` if the index is out of range.
#[inline]
pub(super) fn element(vm: &mut Vm, view: View, index: u64) -> Value {
    view.get(vm, index).unwrap_or(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-typedarraycreatefromctor>
fn construct_view(vm: &mut Vm, call: Call, constructor: Object, arguments: &[Value]) -> Completion<View> {
    let result = constructor.construct(vm, arguments, constructor)?;
    let view = require_typed_array(vm, result.into())?;
    let length = length_in_bounds(vm, call, view)?;
    if matches!(arguments, [wanted] if wanted.as_number() > Some(length as f64)) {
        return Err(vm.type_error("Derived TypedArray constructor created an array which was too small"));
    }
    Ok(view)
}

/// <https://tc39.es/ecma262/#typedarray-species-create>. The arguments are a length, or a buffer and a range.
pub(super) fn create_species(vm: &mut Vm, call: Call, original: View, arguments: &[Value]) -> Completion<View> {
    let kind = original.0.kind(vm);
    let is_standard = |vm: &Vm, species: Object| {
        species.is_native(vm, &CONSTRUCTORS[class_number(kind)])
            && species.as_function(vm).is_some_and(|function| function.code(vm).realm(vm) == vm.realm())
    };
    if let Some(species) = original.0.species(vm)?.filter(|&species| !is_standard(vm, species)) {
        let view = construct_view(vm, call, species, arguments)?;
        return require_same_content(vm, view, original).map(|()| view);
    }
    let argument = |index: usize| arguments.get(index).copied().unwrap_or(Value::UNDEFINED);
    match Buffer::from_value(vm, argument(0)) {
        Some(buffer) => {
            let prototype = vm.intrinsic(CLASSES[class_number(kind)].1);
            Ok(View(view_of_buffer(vm, call, kind, prototype, buffer, [argument(1), argument(2)])?.assume()))
        }
        None => argument(0).to_length(vm).and_then(|length| allocate(vm, kind, length)),
    }
}

fn this_constructor(vm: &mut Vm, call: Call) -> Completion<Object> {
    call.this()
        .as_constructor(vm)
        .ok_or_else(|| vm.type_error(&format!("{} is not a constructor", call.this().display(vm))))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.of>
fn of(vm: &mut Vm, call: Call) -> Completion {
    let constructor = this_constructor(vm, call)?;
    let result = construct_view(vm, call, constructor, &[call.args().len().into()])?;
    (0..).zip(call.args()).try_for_each(|(index, &value)| result.set(vm, index, value))?;
    Ok(result.0.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.from>
fn from(vm: &mut Vm, call: Call) -> Completion {
    let constructor = this_constructor(vm, call)?;
    let map = (!call.arg(1).is_undefined()).then(|| callback(vm, call.arg(1))).transpose()?;
    let source = gather(vm, call.arg(0))?;
    let length = source.length(vm)?;
    let result = construct_view(vm, call, constructor, &[length.into()])?;
    let Some(map) = map else { return copy_array_like(vm, result, 0, source, length).map(|()| result.0.into()) };
    for index in 0..length {
        let value = source.get_at(vm, index)?;
        let value = map.call(vm, call.arg(2), &[value, index.into()])?;
        result.set(vm, index, value)?;
    }
    Ok(result.0.into())
}
