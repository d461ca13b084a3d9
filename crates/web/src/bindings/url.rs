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
        "parse" => |cx, text: Value, base: Option<Value>, layout: Value| match base {
            None => parse(cx, text, layout)?,
            Some(base) => {
                let mut resolver: Resolver = std::mem::take(cx.state());
                resolver.set_base(cx, base)?;
                let href = resolver.resolve(cx, text, layout)?;
                *cx.state() = resolver;
                href
            }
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

struct Base {
    /// As the program wrote it, in Latin-1. It is empty if that was not possible.
    given: Vec<u8>,
    url: Url,
    text: String,
    layout: Layout,
}

/// A program resolves many references against one base, so the latest is kept. So is room for a result.
#[derive(Default)]
struct Resolver {
    base: Option<Box<Base>>,
    joined: Vec<u8>,
}

fn parse<'s>(cx: &mut Context<'s>, text: Value<'s>, target: Value<'s>) -> Result<'s, Option<Value<'s>>> {
    if let Units::Latin1(units) = cx.units(text)?
        && let Some(layout) = Layout::of_canonical(units)
    {
        return write_layout(cx, layout, target).map(|()| Some(text));
    }
    Url::parse(&cx.to_string(text)?).map(|url| describe(cx, &url, target)).transpose()
}

impl Resolver {
    /// Room for a longer result is not kept.
    const MOST_ROOM: usize = 4096;

    fn set_base<'s>(&mut self, cx: &mut Context<'s>, base: Value<'s>) -> Result<'s, ()> {
        let given = match cx.units(base)? {
            Units::Latin1(units) => units,
            Units::Utf16(_) => &[],
        };
        if given.is_empty() || self.base.as_ref().is_none_or(|known| known.given != given) {
            let given = given.to_vec();
            self.base = Url::parse(&cx.to_string(base)?).map(|url| {
                let (text, layout) = url.to_text();
                Box::new(Base { given, url, text, layout })
            });
        }
        Ok(())
    }

    fn resolve<'s>(
        &mut self,
        cx: &mut Context<'s>,
        text: Value<'s>,
        target: Value<'s>,
    ) -> Result<'s, Option<Value<'s>>> {
        let Some(base) = &self.base else { return Ok(None) };
        if let Units::Latin1(units) = cx.units(text)?
            && units.len() + base.text.len() <= Self::MOST_ROOM
            && let Some(layout) = base.layout.join_simply(base.text.as_bytes(), units, &mut self.joined)
        {
            write_layout(cx, layout, target)?;
            return cx.string_from_units(Units::Latin1(&self.joined)).map(Some);
        }
        base.url.join(&cx.to_string(text)?).map(|url| describe(cx, &url, target)).transpose()
    }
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
