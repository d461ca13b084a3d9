//! URLs. A function that gives one's text also writes its `Layout` to a `Uint32Array`.

use glowplug::{Context, Result, Value};
use glowplug_url::{Layout, Part, Url};

/// In the order of `SETTABLE` in `lib/internal/url/url.js`.
const PARTS: [Part; 9] = {
    use Part::*;
    [Protocol, Username, Password, Host, Hostname, Port, Pathname, Search, Hash]
};

glowplug::bindings! {
    pub(super) static TABLE = {
        "parse" => |cx, text: String, base: Option<String>, layout: Value| {
            let parsed = base.map_or_else(|| Url::parse(&text), |base| Url::parse(&base)?.join(&text));
            parsed.map(|url| describe(cx, &url, layout)).transpose()?
        },
        // Gives nothing if the part cannot have the value.
        "update" => |cx, href: String, part: usize, value: String, layout: Value| {
            let updated = Url::parse(&href).and_then(|mut url| url.set(*PARTS.get(part)?, &value).then_some(url));
            updated.map(|url| describe(cx, &url, layout)).transpose()?
        },
        "encodeFormPart" => |cx, text: String| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>(),
        "domainToASCII" => |cx, domain: String| glowplug_url::domain_to_ascii(&domain).unwrap_or_default(),
        "domainToUnicode" => |cx, domain: String| glowplug_url::domain_to_unicode(&domain).unwrap_or_default(),
    };
}

fn describe<'s>(cx: &mut Context<'s>, url: &Url, target: Value<'s>) -> Result<'s> {
    let (text, Layout { scheme_end, username_end, host_start, host_end, path_start, query_start, fragment_start }) =
        url.to_text();
    let offsets = [scheme_end, username_end, host_start, host_end, path_start, query_start, fragment_start];
    for (place, offset) in cx.bytes(target)?.as_chunks_mut().0.iter_mut().zip(offsets) {
        *place = (offset as u32).to_ne_bytes();
    }
    cx.string(&text)
}
