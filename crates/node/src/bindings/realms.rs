//! Contexts for `node:vm`. A realm is named by any function that was made in it.

use glowplug::Value;

glowplug::bindings! {
    pub(super) static TABLE = {
        // Gives the new realm's global object.
        "create" => |cx| cx.in_new_realm(|cx| Ok(cx.global()))?,
        "replaceGlobal" => |cx, realm: Value, global: Value| cx.in_realm_of(realm, |cx| cx.replace_global(global))?,
        "compileScript" => |cx, realm: Value, name: String, source: Value| cx.in_realm_of(realm, |cx| cx.compile_script_from(&name, source))?,
        "compileFunction" => |cx, realm: Value, name: String, parameters: Vec<String>, body: Value| {
            let parameters: Vec<_> = parameters.iter().map(String::as_str).collect();
            cx.in_realm_of(realm, |cx| cx.compile_function_from(&name, &parameters, body))?
        },
    };
}
