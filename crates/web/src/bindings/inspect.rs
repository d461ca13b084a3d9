//! What `util.inspect` needs and no script can see.

use glowplug::{PromiseState, Value};
use unicode_width::UnicodeWidthStr;

glowplug::bindings! {
    pub(super) static TABLE = {
        "kindOf" => |cx, value: Value| cx.class_of(value).map(|class| format!("{class:?}")).unwrap_or_default(),
        // It is the same for all values of one kind, and quicker to get than the name.
        "kindNumber" => |cx, value: Value| cx.class_of(value).map_or(0, |class| class as u32 + 1),
        "namedKeys" => |cx, object: Value| cx.named_keys(object)?,
        "weakContents" => |cx, collection: Value| cx.preview_weak_collection(collection)?,
        "widthOf" => |cx, text: String| text.width(),
        // A promise's state and result; what a collection's iterator has left, and whether those are entries;
        // or a proxy's target and handler, which are `null` once it is revoked.
        "contents" => |cx, object: Value| match cx.promise_state(object) {
            Some(PromiseState::Pending) => vec![cx.string("pending")?],
            Some(PromiseState::Fulfilled(value)) => vec![cx.string("fulfilled")?, value],
            Some(PromiseState::Rejected(reason)) => vec![cx.string("rejected")?, reason],
            None => match cx.preview_iterator(object)? {
                Some((items, are_entries)) => vec![items, are_entries.into()],
                None => cx.proxy_parts(object).map_or(vec![Value::NULL; 2], |(target, handler)| vec![target, handler]),
            },
        },
    };
}
