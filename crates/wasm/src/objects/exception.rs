//! `WebAssembly.Tag` and `WebAssembly.Exception`.
//!
//! An `exnref` is the value that was thrown, which may be any of JavaScript's. A thrown `null` is a hole, since `null` is the null
//! reference.

use super::trap;
use super::values::{Api, as_reference, member, to_bits, to_value};
use crate::engine::Engine;
use crate::layout::{Trap, transfer};
use crate::module::{Bits, Type};
use glowplug_vm::for_builtins::{
    Call, Completion, Intrinsic, IteratorRecord, Kind, Native, Object, Throw, Value, Values, Vm, name,
};
use glowplug_vm::for_foreign::Bytes;

pub(super) static CONSTRUCTORS: [Native; 2] =
    [Native::constructor("Tag", 1, construct_tag), Native::constructor("Exception", 1, construct)];
pub(super) static PROTOTYPE: [Native; 3] = [
    Native::method("getArg", 2, get_argument),
    Native::method("is", 1, |vm, call| {
        open(vm, call, Api("Exception.is")).map(|(exception, tag)| exception.has(vm, tag).into())
    }),
    Native::getter("stack", |vm, call| {
        let trace = Api("Exception.stack").receiver(vm, call, Kind::WasmException)?.internal(vm, TRACE);
        trace.as_object().map_or(Ok(trace), |error| error.get(vm, name::stack))
    }),
];

const TAG: u32 = 0;
/// Each value takes `PARTS` of these. A reference is the first, and a number is cut into integers.
const PAYLOAD: u32 = 1;
/// An error with the stack trace, if that was asked for.
const TRACE: u32 = 2;
const PARTS: u32 = Bits::BITS / u32::BITS;

/// Its slot has a byte for each type.
#[derive(Clone, Copy)]
pub(super) struct Tag(pub(super) Object);

impl Tag {
    pub(super) fn new(vm: &mut Vm, types: &[Type]) -> Completion<Tag> {
        let object = Object::of_kind(vm, Kind::WasmTag, Intrinsic::WasmTagPrototype)?;
        Tag(object).initialize(vm, types)
    }

    fn initialize(self, vm: &mut Vm, types: &[Type]) -> Completion<Tag> {
        let bytes = Bytes::new(vm, &Vec::from_iter(types.iter().map(|&type_| type_ as u8)))?;
        self.0.set_internal(vm, 0, Value::cell(bytes));
        Ok(self)
    }

    pub(super) fn types(self, vm: &Vm) -> Vec<Type> {
        self.0.internal(vm, 0).assume::<Bytes>().get(vm).iter().map(|&byte| Type::ALL[usize::from(byte)]).collect()
    }
}

/// Whether it is the tag that all of JavaScript's own exceptions have.
fn is_js_tag(vm: &Vm, tag: Object) -> bool {
    tag == vm.intrinsic(Intrinsic::WasmJsTag)
}

#[derive(Clone, Copy)]
pub(crate) struct Exception(Object);

impl Exception {
    /// `bits` gives each value of the payload in turn.
    fn initialize(
        self,
        vm: &mut Vm,
        tag: Object,
        types: &[Type],
        mut bits: impl FnMut(&mut Vm, usize) -> Completion<Bits>,
    ) -> Completion {
        let payload = Values::filled(vm, PARTS * types.len() as u32, Value::UNDEFINED)?;
        for (index, type_) in types.iter().enumerate() {
            let (bits, first) = (bits(vm, index)?, PARTS * index as u32);
            if type_.is_reference() {
                payload.set(vm, first, as_reference(bits));
            } else {
                (0..PARTS)
                    .for_each(|part| payload.set(vm, first + part, Value::int((bits >> (part * u32::BITS)) as i32)));
            }
        }
        self.0.set_internal(vm, TAG, tag);
        self.0.set_internal(vm, PAYLOAD, Value::cell(payload));
        Ok(self.0.into())
    }

    fn has(self, vm: &Vm, tag: Object) -> bool {
        self.0.internal(vm, TAG) == tag.into()
    }

    fn payload(self, vm: &Vm) -> impl Iterator<Item = Bits> {
        let payload: Values = self.0.internal(vm, PAYLOAD).assume();
        (0..payload.len(vm)).step_by(PARTS as usize).map(move |first| {
            let parts = (first..first + PARTS).map(|index| payload.get(vm, index));
            let number =
                parts.rev().try_fold(0, |bits, part| Some(bits << u32::BITS | Bits::from(part.as_int()? as u32)));
            number.unwrap_or(payload.get(vm, first).bits().into())
        })
    }

    /// The payload is in the transfer area.
    pub(crate) fn throw(vm: &mut Vm, engine: &Engine, tag: Object, types: &[Type]) -> Throw {
        let made = engine.with_transferred(types.len(), |words| {
            let bits = |index| {
                Bits::from(words[transfer::value(index)]) | Bits::from(words[transfer::value(index) + 1]) << u64::BITS
            };
            if is_js_tag(vm, tag) {
                return Ok(as_reference(bits(0)));
            }
            let object = Object::of_kind(vm, Kind::WasmException, Intrinsic::WasmExceptionPrototype)?;
            Exception(object).initialize(vm, tag, types, |_, index| Ok(bits(index)))
        });
        made.map_or_else(|throw| throw, |exception| vm.throw(exception))
    }

    /// The reference to the pending exception.
    pub(crate) fn catch(vm: &mut Vm) -> Value {
        Some(vm.take_exception()).filter(|thrown| !thrown.is_null()).unwrap_or(Value::HOLE)
    }

    pub(crate) fn throw_again(vm: &mut Vm, reference: Value) -> Throw {
        if reference.is_null() {
            trap(vm, Trap::NullException)
        } else {
            vm.rethrow(reference.present().unwrap_or(Value::NULL))
        }
    }

    /// If the exception has the tag, this puts its payload in the transfer area.
    pub(crate) fn unpack(vm: &Vm, engine: &Engine, reference: Value, tag: Object) -> bool {
        let put = |(index, bits)| engine.transfer.set_bits(transfer::value(index), bits);
        match reference.as_kind(vm, Kind::WasmException).map(Exception) {
            Some(exception) if exception.has(vm, tag) => exception.payload(vm).enumerate().for_each(put),
            None if is_js_tag(vm, tag) => put((0, reference.present().unwrap_or(Value::NULL).bits().into())),
            _ => return false,
        }
        true
    }
}

fn construct_tag(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Tag");
    let (new_target, descriptor, mut types) = (api.new_target(vm, call)?, api.descriptor(vm, call)?, Vec::new());
    let names = member(vm, descriptor, "parameters")?.require_object(vm, "Property 'parameters'")?;
    IteratorRecord::open(vm, names.into())?.for_each(vm, |vm, name| {
        types.push(api.value_type(vm, name)?);
        if types.len() > transfer::MOST_VALUES {
            Err(api.type_error(vm, "Argument 0 contains too many parameters"))
        } else {
            Ok(())
        }
    })?;
    let object = Object::from_constructor(vm, Kind::WasmTag, new_target, Intrinsic::WasmTagPrototype)?;
    Tag(object).initialize(vm, &types).map(|_| object.into())
}

fn construct(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Exception");
    let (new_target, tag) = (api.new_target(vm, call)?, api.of_kind(vm, "Argument 0", call.arg(0), Kind::WasmTag)?);
    if is_js_tag(vm, tag) {
        return Err(api.type_error(vm, "Argument 0 cannot be WebAssembly.JSTag"));
    }
    let (types, given) = (Tag(tag).types(vm), call.arg(1).require_object(vm, "Argument 1")?);
    let values = IteratorRecord::open(vm, given.into())?.into_list(vm)?;
    if values.len() as usize != types.len() {
        return Err(api.type_error(vm, "Number of exception values arguments doesn't match signature of tag"));
    }
    let options = (!call.arg(2).is_nullish()).then(|| call.arg(2).require_object(vm, "Argument 2")).transpose()?;
    let is_traced =
        options.map(|options| member(vm, options, "traceStack")).transpose()?.is_some_and(|flag| flag.to_boolean(vm));
    let object = Object::from_constructor(vm, Kind::WasmException, new_target, Intrinsic::WasmExceptionPrototype)?;
    if is_traced {
        let error = vm.new_error(Intrinsic::ErrorPrototype, "")?;
        object.set_internal(vm, TRACE, error);
    }
    Exception(object).initialize(vm, tag, &types, |vm, index| to_bits(vm, types[index], values.get(vm, index as u32)))
}

/// A method's receiver, and the tag that is its first argument.
fn open(vm: &mut Vm, call: Call, api: Api) -> Completion<(Exception, Object)> {
    Ok((
        Exception(api.receiver(vm, call, Kind::WasmException)?),
        api.of_kind(vm, "Argument 0", call.arg(0), Kind::WasmTag)?,
    ))
}

fn get_argument(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Exception.getArg");
    let ((exception, tag), index) = (open(vm, call, api)?, api.count(vm, "Index", call.arg(1))? as usize);
    if !exception.has(vm, tag) {
        return Err(api.type_error(vm, "First argument does not match exception tag"));
    }
    let found = Tag(tag).types(vm).into_iter().zip(exception.payload(vm)).nth(index);
    let (type_, bits) = found.ok_or_else(|| api.range_error(vm, "invalid index argument"))?;
    to_value(vm, type_, bits)
}
