//! Which files of the library are running. A limit stops scripts without running their `catch` blocks, so only Rust can tell.

use glowplug::Value;

#[derive(Default)]
struct Running(Vec<String>);

glowplug::bindings! {
    pub(super) static TABLE = {
        "run" => |cx, id: String, file: Value, arguments: Vec<Value>| {
            cx.state::<Running>().0.push(id);
            let outcome = cx.call(file, Value::UNDEFINED, &arguments);
            cx.state::<Running>().0.pop();
            outcome?
        },
        "isRunning" => |cx, id: String| cx.state::<Running>().0.contains(&id),
    };
}
