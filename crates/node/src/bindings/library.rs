//! The files of this crate's `lib/`, and of the `web` crate's.

glowplug::bindings! {
    pub(super) static TABLE = {
        "ids" => |cx| crate::LAYER.ids(),
        "compile" => |cx, id: String| crate::LAYER.compile(cx, &id)?,
    };
}
