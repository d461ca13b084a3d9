//! <https://tc39.es/ecma262/#sec-arraybuffer-objects> and <https://tc39.es/ecma262/#sec-sharedarraybuffer-objects>

use super::detached;
use crate::arguments::{clamped_end, clamped_index, new_target, option};
use crate::support::{SPECIES, callee_name, define_class, define_tag, this_of_kind};
use glowplug_vm::for_builtins::{Buffer, Call, Cell, Completion, Intrinsic, Kind, Native, Value, Vm};

struct Class {
    name: &'static str,
    kind: Kind,
    constructor: Intrinsic,
    prototype: Intrinsic,
}

const PLAIN: Class = Class {
    name: "ArrayBuffer",
    kind: Kind::ArrayBuffer,
    constructor: Intrinsic::ArrayBuffer,
    prototype: Intrinsic::ArrayBufferPrototype,
};
const SHARED: Class = Class {
    name: "SharedArrayBuffer",
    kind: Kind::SharedArrayBuffer,
    constructor: Intrinsic::SharedArrayBuffer,
    prototype: Intrinsic::SharedArrayBufferPrototype,
};

pub(super) static CONSTRUCTORS: [Native; 2] = [
    Native::constructor(PLAIN.name, 1, |vm, call| PLAIN.construct(vm, call)),
    Native::constructor(SHARED.name, 1, |vm, call| SHARED.construct(vm, call)),
];
pub(super) static FUNCTIONS: [Native; 2] = [Native::method("isView", 1, is_view), SPECIES];
pub(super) static PROTOTYPE: [Native; 8] = [
    Native::getter("byteLength", |vm, call| Ok(PLAIN.this(vm, call)?.len(vm).into())),
    Native::method("slice", 2, |vm, call| PLAIN.slice(vm, call)),
    Native::getter("maxByteLength", |vm, call| Ok(PLAIN.this(vm, call)?.max_length(vm).into())),
    Native::getter("resizable", |vm, call| Ok(PLAIN.this(vm, call)?.is_resizable(vm).into())),
    Native::method("resize", 1, |vm, call| PLAIN.resize(vm, call)),
    Native::method("transfer", 0, |vm, call| transfer(vm, call, true)),
    Native::method("transferToFixedLength", 0, |vm, call| transfer(vm, call, false)),
    Native::getter("detached", |vm, call| Ok(PLAIN.this(vm, call)?.is_detached(vm).into())),
];
pub(super) static SHARED_FUNCTIONS: [Native; 1] = [SPECIES];
pub(super) static SHARED_PROTOTYPE: [Native; 5] = [
    Native::getter("byteLength", |vm, call| Ok(SHARED.this(vm, call)?.len(vm).into())),
    Native::method("slice", 2, |vm, call| SHARED.slice(vm, call)),
    Native::getter("maxByteLength", |vm, call| Ok(SHARED.this(vm, call)?.max_length(vm).into())),
    Native::getter("growable", |vm, call| Ok(SHARED.this(vm, call)?.is_resizable(vm).into())),
    Native::method("grow", 1, |vm, call| SHARED.resize(vm, call)),
];

const INVALID_LENGTH: &str = "Invalid array buffer length";
const INVALID_MAX_LENGTH: &str = "Invalid array buffer max length";

pub(super) fn install(vm: &mut Vm) -> Completion<()> {
    for (class, native, functions, methods) in [
        (PLAIN, &CONSTRUCTORS[0], &FUNCTIONS[..], &PROTOTYPE[..]),
        (SHARED, &CONSTRUCTORS[1], &SHARED_FUNCTIONS, &SHARED_PROTOTYPE),
    ] {
        let constructor = define_class(vm, native, class.prototype, functions, methods)?;
        vm.realm().set_intrinsic(vm, class.constructor, constructor);
        define_tag(vm, vm.intrinsic(class.prototype), class.name)?;
    }
    Ok(())
}

/// A plain buffer of the current realm.
pub(super) fn allocate(vm: &mut Vm, length: u64, max_length: Option<u64>) -> Completion<Buffer> {
    Buffer::new(vm, PLAIN.kind, vm.intrinsic(PLAIN.prototype), length, max_length)
}

fn is_view(vm: &mut Vm, call: Call) -> Completion {
    let kind = call.arg(0).as_object().map(|object| object.kind(vm));
    Ok(kind.is_some_and(|kind| kind == Kind::DataView || kind.is_typed_array()).into())
}

fn require_attached(vm: &mut Vm, call: Call, buffer: Buffer) -> Completion<Buffer> {
    if buffer.is_detached(vm) { Err(detached(vm, call, "ArrayBuffer.prototype")) } else { Ok(buffer) }
}

/// Copies as many of `count` bytes as the source has from `start`.
fn copy_to_start(vm: &mut Vm, target: Buffer, source: Buffer, start: u64, count: u64) {
    let (from, to) = (source.span(vm).part(start as usize..(start + count) as usize), target.span(vm));
    vm.heap.region.copy_span(from, to);
}

impl Class {
    fn this(&self, vm: &mut Vm, call: Call) -> Completion<Buffer> {
        this_of_kind(vm, call, self.kind, self.name).map(Buffer)
    }

    /// <https://tc39.es/ecma262/#sec-arraybuffer-length>
    fn construct(&self, vm: &mut Vm, call: Call) -> Completion {
        let (new_target, length) = (new_target(vm, call)?, call.arg(0).to_index(vm, INVALID_LENGTH)?);
        let max_length = match option(vm, call.arg(1).as_object(), "maxByteLength")? {
            Value::UNDEFINED => None,
            value => Some(value.to_index(vm, INVALID_MAX_LENGTH)?),
        };
        if max_length.is_some_and(|max_length| max_length < length) {
            return Err(vm.range_error(INVALID_MAX_LENGTH));
        }
        let prototype = new_target.prototype_from_constructor(vm, self.prototype)?;
        Ok(Buffer::new(vm, self.kind, prototype, length, max_length)?.0.into())
    }

    /// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
    fn slice(&self, vm: &mut Vm, call: Call) -> Completion {
        let source = self.this(vm, call)?;
        let length = require_attached(vm, call, source)?.len(vm);
        let (start, end) = (clamped_index(vm, call.arg(0), length)?, clamped_end(vm, call.arg(1), length)?);
        let (count, species) = (end.saturating_sub(start), source.0.species_constructor(vm, self.constructor)?);
        let target = Buffer(species.construct(vm, &[count.into()], species)?);
        let complaint = match target {
            _ if !target.0.is(vm, self.kind) => "returned an object of another kind",
            _ if require_attached(vm, call, target)?.has_same_bytes(vm, source) => "returned this",
            _ if target.len(vm) < count => "returned a buffer that is too short",
            _ => {
                require_attached(vm, call, source)?;
                copy_to_start(vm, target, source, start, count);
                return Ok(target.0.into());
            }
        };
        Err(vm.type_error(&format!("{} subclass {complaint} from species constructor", self.name)))
    }

    /// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.resize>, and `grow`.
    fn resize(&self, vm: &mut Vm, call: Call) -> Completion {
        let (buffer, method) = (self.this(vm, call)?, callee_name(vm, call));
        if !buffer.is_resizable(vm) {
            return Err(crate::support::incompatible_receiver(
                vm,
                &format!("{}.prototype.{method}", self.name),
                call.this(),
            ));
        }
        let length = call.arg(0).to_index(vm, INVALID_LENGTH)?;
        require_attached(vm, call, buffer)?;
        if length > buffer.max_length(vm) || !buffer.resize(vm, length)? {
            return Err(vm.range_error(&format!("{}.prototype.{method}: Invalid length parameter", self.name)));
        }
        Ok(Value::UNDEFINED)
    }
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer(vm: &mut Vm, call: Call, stays_resizable: bool) -> Completion {
    let source = PLAIN.this(vm, call)?;
    let length = if call.arg(0).is_undefined() { source.len(vm) } else { call.arg(0).to_index(vm, INVALID_LENGTH)? };
    require_attached(vm, call, source)?;
    source.require_detachable(vm)?;
    let max_length = (stays_resizable && source.is_resizable(vm)).then(|| source.max_length(vm));
    if max_length.is_some_and(|max_length| max_length < length) {
        return Err(vm.range_error(INVALID_LENGTH));
    }
    if max_length.is_some() == source.is_resizable(vm) && max_length.unwrap_or(length) == source.max_length(vm) {
        if length != source.len(vm) {
            source.resize(vm, length)?;
        }
        return Ok(source.transfer(vm)?.0.into());
    }
    let target = allocate(vm, length, max_length)?;
    copy_to_start(vm, target, source, 0, length);
    source.detach(vm);
    Ok(target.0.into())
}
