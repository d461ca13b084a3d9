//! `WebAssembly.Global`

use super::values::{Api, as_reference, member, to_bits, to_bits_or_default, to_value};
use crate::module::{Bits, GlobalType, Type};
use glowplug_vm::for_builtins::{Call, Cell, Completion, Intrinsic, Kind, Native, Object, Value, Vm};
use glowplug_vm::for_foreign::{Bytes, HEADER_SIZE};

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("Global", 1, construct)];
pub(super) static PROTOTYPE: [Native; 3] =
    [Native::getter("value", get), Native::setter("value", set), Native::method("valueOf", 0, get)];

const TYPE: u32 = 0;
const IS_MUTABLE: u32 = 1;
/// A reference, or a cell with a number's bytes.
const CONTENT: u32 = 2;

#[derive(Clone, Copy)]
pub(crate) struct Global(pub(crate) Object);

impl Global {
    pub(super) fn new(vm: &mut Vm, type_: GlobalType, bits: Bits) -> Completion<Global> {
        let object = Object::of_kind(vm, Kind::WasmGlobal, Intrinsic::WasmGlobalPrototype)?;
        Global(object).initialize(vm, type_, bits)
    }

    fn initialize(self, vm: &mut Vm, GlobalType { content, is_mutable }: GlobalType, bits: Bits) -> Completion<Global> {
        let held =
            if content.is_reference() { as_reference(bits) } else { Value::cell(Bytes::new(vm, &bits.to_le_bytes())?) };
        self.0.set_internal(vm, TYPE, content as u32);
        self.0.set_internal(vm, IS_MUTABLE, is_mutable);
        self.0.set_internal(vm, CONTENT, held);
        Ok(self)
    }

    pub(super) fn type_(self, vm: &Vm) -> GlobalType {
        let content = Type::ALL[self.0.internal(vm, TYPE).payload() as usize];
        GlobalType { content, is_mutable: self.0.internal(vm, IS_MUTABLE) == Value::TRUE }
    }

    /// For a number: where its bytes are in the heap.
    fn place(self, vm: &Vm) -> Option<u32> {
        self.0.internal(vm, CONTENT).as_cell::<Bytes>().map(|bytes| bytes.offset() + HEADER_SIZE)
    }

    /// For a context. Machine code leaves references to Rust.
    pub(super) fn address(self, vm: &Vm) -> usize {
        self.place(vm).map_or(0, |place| vm.heap.region.base().expose_provenance() + place as usize)
    }

    pub(crate) fn get(self, vm: &Vm) -> Bits {
        let Some(place) = self.place(vm) else { return self.0.internal(vm, CONTENT).bits().into() };
        vm.heap.region.slice::<u64>(place, 2).iter().rev().fold(0, |bits, &word| bits << u64::BITS | Bits::from(word))
    }

    pub(crate) fn set(self, vm: &mut Vm, bits: Bits) {
        match self.place(vm) {
            Some(place) => vm.heap.region.slice_mut(place, Bits::BITS / 8).copy_from_slice(&bits.to_le_bytes()),
            None => self.0.set_internal(vm, CONTENT, as_reference(bits)),
        }
    }
}

fn construct(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Global");
    let (new_target, descriptor) = (api.new_target(vm, call)?, api.descriptor(vm, call)?);
    let (is_mutable, name) = (member(vm, descriptor, "mutable")?.to_boolean(vm), member(vm, descriptor, "value")?);
    let content = api.value_type(vm, name)?;
    let bits = to_bits_or_default(vm, content, Some(call.arg(1)).filter(|value| !value.is_undefined()))?;
    let object = Object::from_constructor(vm, Kind::WasmGlobal, new_target, Intrinsic::WasmGlobalPrototype)?;
    Global(object).initialize(vm, GlobalType { content, is_mutable }, bits).map(|_| object.into())
}

fn get(vm: &mut Vm, call: Call) -> Completion {
    let global = Global(Api("Global.value").receiver(vm, call, Kind::WasmGlobal)?);
    to_value(vm, global.type_(vm).content, global.get(vm))
}

fn set(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Global.value");
    let global = Global(api.receiver(vm, call, Kind::WasmGlobal)?);
    let GlobalType { content, is_mutable: true } = global.type_(vm) else {
        return Err(api.type_error(vm, "Can't set the value of an immutable global."));
    };
    let bits = to_bits(vm, content, call.arg(0))?;
    global.set(vm, bits);
    Ok(Value::UNDEFINED)
}
