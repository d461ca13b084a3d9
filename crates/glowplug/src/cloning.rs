//! Structured cloning: values as bytes, for storing them or for another runtime.

use crate::{Context, Result, Value};
use glowplug_builtins::structured::{self, Hooks};
pub use glowplug_builtins::structured::{Mark as CloneMark, Shared};
use glowplug_vm::for_builtins::{Completion, Kind, Object, Vm};

/// A value that has left its runtime. It may go to any thread, and be read any number of times.
///
/// ```
/// # use glowplug::{Cloning, Runtime};
/// let [mut first, mut second] = [Runtime::new(Default::default())?, Runtime::new(Default::default())?];
/// let message = first.with(|cx| {
///     let value = cx.eval("send.js", "const map = new Map(); map.set('self', map)")?;
///     cx.serialize(value, &Cloning::default())
/// })?;
/// second.with(|cx| {
///     let copy = cx.deserialize(&message, &Cloning::default())?;
///     cx.set(cx.global(), "copy", copy)
/// })?;
/// assert!(second.eval::<bool>("check.js", "copy.get('self') === copy")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Serialized {
    /// In version [`Serialized::VERSION`] of V8's format, with no header. See also [`Cloning::has_short_forms`].
    pub bytes: Vec<u8>,
    /// The memory of each `SharedArrayBuffer` in the value, and each `WebAssembly.Module`.
    pub shared: Vec<Shared>,
}

impl Serialized {
    /// The version of the format that is written.
    pub const VERSION: u32 = structured::VERSION;
}

/// What becomes of the objects that have [`CloneMark::Host`].
#[derive(Clone, Copy, Debug, Default)]
pub enum HostObjects<'s> {
    /// They cannot be cloned.
    #[default]
    Refused,
    /// For writing, the function gives a value that describes the object. For reading, it takes that value and gives the object.
    Described(Value<'s>),
    /// For bytes that are to be stored, in which there can be no `SharedArrayBuffer`. Marks are ignored.
    Encoded {
        /// For writing, it gives an array of views, whose bytes stand for the object. For reading, it takes the position of those
        /// bytes, and gives an array of the object and the position after them.
        hook: Value<'s>,
        /// Whether typed arrays and data views are written by the hook.
        takes_views: bool,
    },
}

/// The host's part in cloning. See [`Serialized`] for an example.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cloning<'s> {
    /// The hook for the host's own objects.
    pub host_objects: HostObjects<'s>,
    /// An array of the `ArrayBuffer`s that the host moves itself. The bytes have only their indices.
    pub transferred: Option<Value<'s>>,
    /// A `Map`, at first empty, by which several values in one stream share their objects.
    pub numbered: Option<Value<'s>>,
    /// A function from a message to the error for a value that cannot be cloned.
    pub make_error: Option<Value<'s>>,
    /// For bytes that are not stored: allows quicker forms, which only this version of Glowplug reads. Both halves must agree on it.
    pub has_short_forms: bool,
}

fn of_kind(vm: &mut Vm, value: Option<Value>, kind: Kind) -> Completion<Option<Object>> {
    let check =
        |value: Value| value.raw.as_kind(vm, kind).ok_or_else(|| vm.type_error(&format!("Expected a {kind:?}")));
    value.map(check).transpose()
}

impl Cloning<'_> {
    fn to_hooks(self, vm: &mut Vm) -> Completion<Hooks> {
        Ok(Hooks {
            has_short_forms: self.has_short_forms,
            host_objects: match self.host_objects {
                HostObjects::Refused => structured::HostObjects::Refused,
                HostObjects::Described(hook) => structured::HostObjects::Described(hook.raw.require_callable(vm)?),
                HostObjects::Encoded { hook, takes_views } => {
                    structured::HostObjects::Encoded { hook: hook.raw.require_callable(vm)?, takes_views }
                }
            },
            transferred: of_kind(vm, self.transferred, Kind::Array)?,
            numbered: of_kind(vm, self.numbered, Kind::Map)?,
            make_error: self.make_error.map(|function| function.raw.require_callable(vm)).transpose()?,
            portable: crate::extensions::portable(),
        })
    }
}

impl<'s> Context<'s> {
    /// The first half of a structured clone. It runs getters.
    ///
    /// See [`Serialized`] for an example.
    pub fn serialize(&mut self, value: Value<'s>, cloning: &Cloning<'s>) -> Result<'s, Serialized> {
        let (bytes, shared) = self.run(|vm| {
            let hooks = cloning.to_hooks(vm)?;
            structured::serialize(vm, value.raw, &hooks)
        })?;
        Ok(Serialized { bytes, shared })
    }

    /// The second half of a structured clone. Damaged bytes are an `Error`.
    ///
    /// See [`Serialized`] for an example.
    pub fn deserialize(&mut self, serialized: &Serialized, cloning: &Cloning<'s>) -> Result<'s> {
        Ok(self.deserialize_from(serialized, 0, Serialized::VERSION, cloning)?.0)
    }

    /// A quick structured clone of a value that is made only of primitives, plain objects and arrays. `None` for any other, which
    /// [`Context::serialize`] can then be tried on: no script has run.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let (plain, dated) = (cx.eval("plain.js", "[{ a: 1 }]")?, cx.eval("dated.js", "[new Date()]")?);
    /// assert!(cx.copy_plain(plain)?.is_some_and(|copy| copy != plain) && cx.copy_plain(dated)?.is_none());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn copy_plain(&mut self, value: Value<'s>) -> Result<'s, Option<Value<'s>>> {
        Ok(self.run(|vm| structured::copy_plain(vm, value.raw))?.map(|copy| self.root(copy)))
    }

    /// Reads one of several values, in this or an earlier version of the format. It gives the position after the value too.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let stream = glowplug::Serialized { bytes: b"_I\x54T".into(), shared: Vec::new() };
    /// assert_eq!(cx.deserialize_from(&stream, 1, 13, &Default::default())?, (42.0.into(), 3));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn deserialize_from(
        &mut self,
        Serialized { bytes, shared }: &Serialized,
        start: usize,
        version: u32,
        cloning: &Cloning<'s>,
    ) -> Result<'s, (Value<'s>, usize)> {
        let (value, end) = self.run(|vm| {
            let hooks = cloning.to_hooks(vm)?;
            structured::deserialize(vm, (bytes, start), version, shared, &hooks)
        })?;
        Ok((self.root(value), end))
    }

    /// Changes how the object is cloned, and all that inherit from it. No script can see the mark.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let prototype = cx.eval("class.js", "class Socket {}; Socket.prototype")?;
    /// cx.mark_for_cloning(prototype, glowplug::CloneMark::Host)?;
    /// let socket = cx.eval("socket.js", "new Socket()")?;
    /// assert!(cx.serialize(socket, &Default::default()).is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mark_for_cloning(&mut self, object: Value<'s>, mark: CloneMark) -> Result<'s, ()> {
        self.run(|vm| object.raw.require_object(vm, "The target").and_then(|object| mark.put_on(vm, object)))
    }
}
