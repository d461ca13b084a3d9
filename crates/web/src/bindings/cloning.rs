//! Structured cloning within a runtime, and values as bytes to store. See `lib/internal/clone`.

use glowplug::{CloneMark, Cloning, Context, HostObjects, OutsideMemory, Result, Serialized, Value};
use std::sync::Arc;

glowplug::bindings! {
    pub(super) static TABLE = {
        "markAsHost" => |cx, object: Value| cx.mark_for_cloning(object, CloneMark::Host)?,
        "markAsPlain" => |cx, object: Value| cx.mark_for_cloning(object, CloneMark::Plain)?,
        "isDetachable" => |cx, buffer: Value| cx.is_detachable(buffer),
        // Gives `otherwise` unless the value is plain data.
        "copyPlain" => |cx, value: Value, otherwise: Value| cx.copy_plain(value)?.unwrap_or(otherwise),
        // `seal` is called between the two halves. It gives the buffers that take the place of the transferred ones.
        "clone" => |cx, value: Value, writing: Writing, seal: Option<Value>, revive: Value| {
            let serialized = cx.serialize(value, &writing.0)?;
            let transferred = seal.map(|seal| cx.call(seal, Value::UNDEFINED, &[])).transpose()?;
            cx.deserialize(&serialized, &Cloning { host_objects: HostObjects::Described(revive), transferred, ..writing.0 })?
        },

        "version" => |cx| Serialized::VERSION,
        // Gives an `ArrayBuffer` that starts with the bytes of `lead`.
        "encode" => |cx, value: Value, lead: Value, stream: Stream| {
            let mut bytes = cx.serialize(value, &stream.0)?.bytes;
            bytes.splice(..0, cx.read_bytes(lead, ..)?.iter().copied());
            cx.array_buffer(&bytes)?
        },
        // Copies a view's bytes for `decode`, so that no hook can change them while they are read.
        "hold" => |cx, view: Value| {
            let bytes = cx.read_bytes(view, ..)?.into_owned();
            let reported = cx.report_outside_memory(bytes.len());
            cx.wrap("a Deserializer", (Arc::new(Serialized { bytes, shared: Vec::new() }), reported))?
        },
        // Gives the value, and the position after it.
        "decode" => |cx, held: Value, start: usize, version: u32, stream: Stream| {
            let serialized = cx.with_wrapped(held, |_, held: &mut (Arc<Serialized>, OutsideMemory)| Ok(Arc::clone(&held.0)))?;
            cx.deserialize_from(&serialized, start, version, &stream.0)?
        },
    };
}

fn item<'s, T: glowplug::FromValue<'s>>(cx: &mut Context<'s>, array: Value<'s>, index: u32) -> Result<'s, T> {
    cx.get_index(array, index).and_then(|value| cx.convert(value))
}

/// An array of the function that describes host objects, the one that makes errors, and any buffers to transfer.
pub struct Writing<'s>(pub Cloning<'s>);

impl<'s> glowplug::FromValue<'s> for Writing<'s> {
    fn from_value(cx: &mut Context<'s>, parts: Value<'s>) -> Result<'s, Writing<'s>> {
        let host_objects = HostObjects::Described(item(cx, parts, 0)?);
        Ok(Writing(Cloning {
            host_objects,
            make_error: item(cx, parts, 1)?,
            transferred: item(cx, parts, 2)?,
            numbered: None,
            has_short_forms: true,
        }))
    }
}

/// An array of the hook for host objects, whether it takes views, and the last three fields of [`Cloning`].
struct Stream<'s>(Cloning<'s>);

impl<'s> glowplug::FromValue<'s> for Stream<'s> {
    fn from_value(cx: &mut Context<'s>, parts: Value<'s>) -> Result<'s, Stream<'s>> {
        let (hook, takes_views, transferred, numbered, make_error) = cx.convert(parts)?;
        Ok(Stream(Cloning {
            host_objects: HostObjects::Encoded { hook, takes_views },
            transferred,
            numbered,
            make_error,
            has_short_forms: false,
        }))
    }
}
