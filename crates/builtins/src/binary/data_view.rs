//! <https://tc39.es/ecma262/#sec-dataview-objects>

use super::{detached, offset_out_of_bounds};
use crate::arguments::new_target;
use crate::support::{define_class, define_tag, this_of_kind};
use glowplug_vm::for_builtins::{
    Buffer, ByteSpan, Call, Completion, Intrinsic, Kind, Native, Object, Shortcut, Value, View, Vm,
};

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("DataView", 1, construct)];
pub(super) static GETTERS: [Native; 3] = [
    Native::getter("buffer", |vm, call| Ok(this_view(vm, call)?.buffer(vm).0.into())),
    Native::getter("byteLength", |vm, call| Ok(this_in_bounds(vm, call)?.len(vm).into())),
    Native::getter("byteOffset", |vm, call| Ok(this_in_bounds(vm, call)?.byte_offset(vm).into())),
];

macro_rules! methods {
    ($($name:literal: $kind:ident,)*) => {
        [$(
            Native::method(concat!("get", $name), 1, |vm, call| get(vm, call, Kind::$kind))
                .with_shortcut(Shortcut::ViewGet(Kind::$kind)),
            Native::method(concat!("set", $name), 2, |vm, call| set(vm, call, Kind::$kind))
                .with_shortcut(Shortcut::ViewSet(Kind::$kind)),
        )*]
    };
}

pub(super) static METHODS: [Native; 22] = methods! {
    "Int8": Int8Array,
    "Uint8": Uint8Array,
    "Int16": Int16Array,
    "Uint16": Uint16Array,
    "Int32": Int32Array,
    "Uint32": Uint32Array,
    "Float16": Float16Array,
    "Float32": Float32Array,
    "Float64": Float64Array,
    "BigInt64": BigInt64Array,
    "BigUint64": BigUint64Array,
};

const OWNER: &str = "DataView.prototype";
const OUTSIDE: &str = "Offset is outside the bounds of the DataView";

pub(super) fn install(vm: &mut Vm) -> Completion<()> {
    define_class(vm, &CONSTRUCTOR[0], Intrinsic::DataViewPrototype, &[], &GETTERS)?;
    vm.intrinsic(Intrinsic::DataViewPrototype).install(vm, &METHODS)?;
    define_tag(vm, vm.intrinsic(Intrinsic::DataViewPrototype), "DataView")
}

/// <https://tc39.es/ecma262/#sec-dataview-buffer-byteoffset-bytelength>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let new_target = new_target(vm, call)?;
    let Some(buffer) = Buffer::from_value(vm, call.arg(0)) else {
        return Err(vm.type_error("First argument to DataView constructor must be an ArrayBuffer"));
    };
    let offset = call.arg(1).to_index(vm, "Start offset is outside the bounds of the buffer")?;
    let measure_room = |vm: &mut Vm| match buffer.len(vm).checked_sub(offset) {
        _ if buffer.is_detached(vm) => Err(detached(vm, call, OWNER)),
        room => room.ok_or_else(|| offset_out_of_bounds(vm, offset)),
    };
    let check_length = |vm: &mut Vm, length: Option<u64>, room: u64| match length {
        Some(length) if length > room => Err(vm.range_error(&format!("Invalid DataView length {length}"))),
        _ => Ok(()),
    };
    let room = measure_room(vm)?;
    let length = match call.arg(2) {
        Value::UNDEFINED => (!buffer.is_resizable(vm)).then_some(room),
        length => Some(length.to_index(vm, "Invalid DataView length")?),
    };
    check_length(vm, length, room)?;
    // A getter of `prototype` may change the buffer.
    let object = Object::from_constructor(vm, Kind::DataView, new_target, Intrinsic::DataViewPrototype)?;
    let room = measure_room(vm)?;
    check_length(vm, length, room)?;
    Ok(View::attach(vm, object, buffer, offset, length).0.into())
}

#[inline(always)]
fn this_view(vm: &mut Vm, call: Call) -> Completion<View> {
    this_of_kind(vm, call, Kind::DataView, "DataView").map(View)
}

fn this_in_bounds(vm: &mut Vm, call: Call) -> Completion<View> {
    let view = this_view(vm, call)?;
    view.checked_len(vm).map(|_| view).ok_or_else(|| detached(vm, call, OWNER))
}

/// The bytes of one element.
#[inline(always)]
fn element(vm: &mut Vm, call: Call, view: View, position: u64, kind: Kind) -> Completion<ByteSpan> {
    let (all, len) = (view.span(vm), 1 << kind.element_shift());
    if position as usize + len > all.len {
        return Err(this_in_bounds(vm, call).map_or_else(|throw| throw, |_| vm.range_error(OUTSIDE)));
    }
    Ok(ByteSpan { address: all.address.wrapping_add(position), len, ..all })
}

/// Reverses an element's bytes, unless the argument asks for little-endian ones.
#[inline(always)]
fn in_order(vm: &Vm, bits: u64, kind: Kind, little_endian: Value) -> u64 {
    if little_endian.to_boolean(vm) { bits } else { bits.swap_bytes() >> (64 - (8 << kind.element_shift())) }
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
#[inline(always)]
fn get(vm: &mut Vm, call: Call, kind: Kind) -> Completion {
    let (view, position) = (this_view(vm, call)?, call.arg(0).to_index(vm, OUTSIDE)?);
    let element = element(vm, call, view, position, kind)?;
    Ok(kind.decode_element(vm, in_order(vm, vm.heap.region.load_element(element), kind, call.arg(1))))
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
#[inline(always)]
fn set(vm: &mut Vm, call: Call, kind: Kind) -> Completion {
    let (view, position) = (this_view(vm, call)?, call.arg(0).to_index(vm, OUTSIDE)?);
    let bits = kind.encode_element(vm, call.arg(1))?;
    let (bits, element) = (in_order(vm, bits, kind, call.arg(2)), element(vm, call, view, position, kind)?);
    vm.heap.region.store_element(element, bits);
    Ok(Value::UNDEFINED)
}
