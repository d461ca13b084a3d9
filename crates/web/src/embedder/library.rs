//! The files of `lib/`.

glowplug::bindings! {
    pub(super) static TABLE = {
        "ids" => |cx| super::LAYER.ids(),
        "compile" => |cx, id: String| super::LAYER.compile(cx, &id)?,
    };
}
