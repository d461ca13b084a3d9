//! URLs. A function that gives one's text also writes its `Layout` to a `Uint32Array`.

use glowplug::{Context, Result, Units, Value};
use glowplug_url::{Layout, Part, Url};

/// In the order of `SETTABLE` in `lib/internal/url/url.js`.
const PARTS: [Part; 9] = {
    use Part::*;
    [Protocol, Username, Password, Host, Hostname, Port, Pathname, Search, Hash]
};

glowplug::bindings! {
    pub(super) static TABLE = {
        "parse" => |cx, text: Value, base: Option<Value>, layout: Value| parse(cx, text, base, layout)?,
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

/// A program resolves many references against one base, so the latest is kept with its text.
#[derive(Default)]
struct LatestBase(Option<(String, Url)>);

fn parse<'s>(
    cx: &mut Context<'s>,
    text: Value<'s>,
    base: Option<Value<'s>>,
    target: Value<'s>,
) -> Result<'s, Option<Value<'s>>> {
    let parsed = match base {
        Some(base) => {
            let (text, base) = (cx.to_string(text)?, cx.to_string(base)?);
            let LatestBase(latest) = cx.state();
            if latest.as_ref().is_none_or(|(known, _)| *known != base) {
                *latest = Url::parse(&base).map(|url| (base, url));
            }
            latest.as_ref().and_then(|(_, base)| base.join(&text))
        }
        None => {
            if let Units::Latin1(units) = cx.units(text)?
                && let Some(layout) = Layout::of_canonical(units)
            {
                return write_layout(cx, layout, target).map(|()| Some(text));
            }
            Url::parse(&cx.to_string(text)?)
        }
    };
    parsed.map(|url| describe(cx, &url, target)).transpose()
}

fn describe<'s>(cx: &mut Context<'s>, url: &Url, target: Value<'s>) -> Result<'s> {
    let (text, layout) = url.to_text();
    write_layout(cx, layout, target)?;
    cx.string_from_units(Units::Latin1(text.as_bytes()))
}

fn write_layout<'s>(cx: &mut Context<'s>, layout: Layout, target: Value<'s>) -> Result<'s, ()> {
    let Layout { scheme_end, username_end, host_start, host_end, path_start, query_start, fragment_start } = layout;
    let offsets = [scheme_end, username_end, host_start, host_end, path_start, query_start, fragment_start];
    for (place, offset) in cx.bytes(target)?.as_chunks_mut().0.iter_mut().zip(offsets) {
        *place = (offset as u32).to_ne_bytes();
    }
    Ok(())
}
