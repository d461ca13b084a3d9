//! <https://tc39.es/ecma262/#sec-additional-properties-of-the-string.prototype-object>

use super::this_string;
use glowplug_vm::for_builtins::{Call, Completion, Native, StringBuilder, Vm};

pub static METHODS: [Native; 13] = [
    Native::method("anchor", 1, |vm, call| wrap(vm, call, "a", Some("name"))),
    Native::method("big", 0, |vm, call| wrap(vm, call, "big", None)),
    Native::method("blink", 0, |vm, call| wrap(vm, call, "blink", None)),
    Native::method("bold", 0, |vm, call| wrap(vm, call, "b", None)),
    Native::method("fixed", 0, |vm, call| wrap(vm, call, "tt", None)),
    Native::method("fontcolor", 1, |vm, call| wrap(vm, call, "font", Some("color"))),
    Native::method("fontsize", 1, |vm, call| wrap(vm, call, "font", Some("size"))),
    Native::method("italics", 0, |vm, call| wrap(vm, call, "i", None)),
    Native::method("link", 1, |vm, call| wrap(vm, call, "a", Some("href"))),
    Native::method("small", 0, |vm, call| wrap(vm, call, "small", None)),
    Native::method("strike", 0, |vm, call| wrap(vm, call, "strike", None)),
    Native::method("sub", 0, |vm, call| wrap(vm, call, "sub", None)),
    Native::method("sup", 0, |vm, call| wrap(vm, call, "sup", None)),
];

/// <https://tc39.es/ecma262/#sec-createhtml>
fn wrap(vm: &mut Vm, call: Call, tag: &str, attribute: Option<&str>) -> Completion {
    let contents = this_string(vm, call)?;
    let mut html = StringBuilder::new();
    html.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_str(&format!(" {attribute}=\""));
        for unit in call.arg(0).to_flat(vm)?.units(vm).iter() {
            if unit == u16::from(b'"') { html.push_str("&quot;") } else { html.push_unit(unit) }
        }
        html.push_byte(b'"');
    }
    html.push_byte(b'>');
    html.push(vm, contents);
    html.push_str(&format!("</{tag}>"));
    Ok(html.finish(vm)?.into())
}
