//! The structured clone algorithm: a graph of values to bytes, and back.
//! <https://html.spec.whatwg.org/multipage/structured-data.html#safe-passing-of-structured-data>
//!
//! The bytes are in version 15 of the format that V8 writes, which programs store. Each value starts with a tag. Objects are
//! numbered in the order in which they start, so that a later mention of one, or a cycle, is only its number.
//!
//! What cannot be in the bytes travels beside them, and the bytes have its place in a list: transferred buffers, and the memory
//! of shared ones. The host's own objects go through a hook. A [`Mark`] on an object or on one of its prototypes says which those
//! are.
//!
//! Bytes that are only passed on, and never stored, may also have the quicker forms of `short_forms.rs`.

mod copy;
mod format;
mod read;
mod short_forms;
mod write;

pub use copy::copy_plain;
pub use format::VERSION;
pub use read::deserialize;
pub use write::serialize;

use glowplug_vm::for_builtins::{Buffer, Completion, Object, SharedBytes, Table, Throw, Value, Vm, symbol};
use std::any::Any;
use std::sync::Arc;

/// A compiled module of WebAssembly.
pub type SharedModule = Arc<dyn Any + Send + Sync>;

/// What travels beside the bytes, and is shared rather than copied.
#[derive(Clone, Debug)]
pub enum Shared {
    /// The memory of a `SharedArrayBuffer`.
    Bytes(SharedBytes),
    /// A `WebAssembly.Module`.
    Module(SharedModule),
}

/// How WebAssembly's objects are taken apart and put together. A memory is its buffer and its greatest count of pages, and has
/// none unless it is shared.
pub struct Portable {
    pub share_module: fn(&mut Vm, Object) -> Completion<SharedModule>,
    pub receive_module: fn(&mut Vm, SharedModule) -> Completion<Object>,
    pub share_memory: fn(&mut Vm, Object) -> Completion<Option<MemoryParts>>,
    pub receive_memory: fn(&mut Vm, Buffer, u64) -> Completion<Object>,
}

type MemoryParts = (Buffer, u64);

/// How an object is cloned, if not by its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The hook for host objects decides.
    Host,
    /// Its properties are copied, even if it is a proxy.
    Plain,
}

impl Mark {
    /// What inherits from the object has the mark too.
    pub fn put_on(self, vm: &mut Vm, object: Object) -> Completion<()> {
        object.set_private(vm, symbol::clone_mark, (self == Mark::Host).into())
    }

    fn of(vm: &mut Vm, mut object: Object) -> Option<Mark> {
        loop {
            if let Some(is_host) = object.get_private(vm, symbol::clone_mark) {
                return Some(if is_host == Value::TRUE { Mark::Host } else { Mark::Plain });
            }
            object = object.shape(vm).prototype(vm)?;
        }
    }
}

/// The hook for the host's objects.
#[derive(Clone, Copy, Default)]
pub enum HostObjects {
    /// There is none, so they cannot be cloned.
    #[default]
    Refused,
    /// For writing, it gives a value that describes the object. For reading, it takes that value and gives the object.
    Described(Object),
    /// For writing, it gives an array of views, whose bytes stand for the object. For reading, it takes the position of those bytes
    /// and gives an array of the object and the position after them. Marks are ignored: the hook gets views, or nothing.
    Encoded { hook: Object, takes_views: bool },
}

/// All of these must be kept alive by the caller.
#[derive(Clone, Copy, Default)]
pub struct Hooks {
    pub host_objects: HostObjects,
    /// An array of the buffers that travel beside the bytes. It may have holes.
    pub transferred: Option<Object>,
    /// A map of the objects that earlier calls on the same stream have numbered. This call adds to it.
    pub numbered: Option<Object>,
    /// Takes a message, and gives the error to throw for a value that cannot be cloned.
    pub make_error: Option<Object>,
    /// `None` where there is no WebAssembly.
    pub portable: Option<&'static Portable>,
    /// Whether the bytes may have forms that V8's format lacks.
    pub has_short_forms: bool,
}

impl Hooks {
    fn table_of_numbered(&self, vm: &Vm) -> Option<Table> {
        self.numbered.map(|map| crate::collections::table_of(vm, map))
    }

    #[cold]
    fn refuse(&self, vm: &mut Vm, message: &str) -> Throw {
        use glowplug_vm::for_builtins::{Intrinsic, JsString};
        let Some(make_error) = self.make_error else { return vm.throw_error(Intrinsic::ErrorPrototype, message) };
        let error =
            JsString::from_text(vm, message).and_then(|text| make_error.call(vm, Value::UNDEFINED, &[text.into()]));
        error.map_or_else(|throw| throw, |error| vm.throw(error))
    }
}
