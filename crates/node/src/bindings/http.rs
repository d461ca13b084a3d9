//! The parts of an HTTP/1 message that have a grammar. Each function gives `undefined` if it needs more bytes, a string
//! if they are wrong, and otherwise an array that starts with how many it used. Text is Latin-1, as in Node.

use glowplug::{Context, IntoValue, Result, Units, Value};
use httparse::{EMPTY_HEADER, Header, Status};

glowplug::bindings! {
    pub(super) static TABLE = {
        // Then the minor version, the names and values, the method and the target.
        "parseRequest" => |cx, buffer: Value| {
            let bytes = cx.read_bytes(buffer, ..)?.into_owned();
            let mut fields = room_for_fields(&bytes);
            let mut head = httparse::Request::new(&mut fields);
            let outcome = Parsed(strictly(head.parse(&bytes), &bytes).map(|used| used.map(|used| {
                let [method, target] = [head.method, head.path].map(|text| Latin1(text.unwrap_or_default().as_bytes()));
                (used, head.version, Fields(&*head.headers), method, target)
            })));
            cx.to_value(outcome)?
        },
        // Then the minor version, the names and values, the status and its text.
        "parseResponse" => |cx, buffer: Value| {
            let bytes = cx.read_bytes(buffer, ..)?.into_owned();
            let mut fields = room_for_fields(&bytes);
            let mut head = httparse::Response::new(&mut fields);
            let outcome = Parsed(strictly(head.parse(&bytes), &bytes).map(|used| used.map(|used| {
                (used, head.version, Fields(&*head.headers), head.code, head.reason)
            })));
            cx.to_value(outcome)?
        },
        "parseChunkSize" => |cx, buffer: Value| {
            Parsed(httparse::parse_chunk_size(&cx.read_bytes(buffer, ..)?).map(complete).map_err(|_| "invalid chunk size"))
        },
    };
}

struct Parsed<T, E>(std::result::Result<Option<T>, E>);

impl<'s, T: IntoValue<'s>, E: ToString> IntoValue<'s> for Parsed<T, E> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        match self.0 {
            Ok(found) => cx.to_value(found),
            Err(error) => cx.to_value(error.to_string()),
        }
    }
}

fn complete<T>(status: Status<T>) -> Option<T> {
    if let Status::Complete(found) = status { Some(found) } else { None }
}

/// `httparse` lets a line end without its carriage return.
fn strictly(outcome: httparse::Result<usize>, bytes: &[u8]) -> std::result::Result<Option<usize>, httparse::Error> {
    let used = complete(outcome?);
    let is_bare = |at: usize| !bytes[..at].ends_with(b"\r");
    let has_bare_line_feed = memchr::memchr_iter(b'\n', &bytes[..used.unwrap_or(0)]).any(is_bare);
    if has_bare_line_feed { Err(httparse::Error::NewLine) } else { Ok(used) }
}

/// The caller limits the bytes, and so the number of fields.
fn room_for_fields(bytes: &[u8]) -> Vec<Header<'static>> {
    vec![EMPTY_HEADER; memchr::memchr_iter(b'\n', bytes).count()]
}

struct Latin1<'b>(&'b [u8]);

impl<'s> IntoValue<'s> for Latin1<'_> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.string_from_units(Units::Latin1(self.0))
    }
}

/// It becomes a flat list of names and values.
struct Fields<'b>(&'b [Header<'b>]);

impl<'s> IntoValue<'s> for Fields<'_> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        let mut texts = Vec::with_capacity(2 * self.0.len());
        for field in self.0 {
            texts.push(cx.to_value(Latin1(field.name.as_bytes()))?);
            texts.push(cx.to_value(Latin1(field.value))?);
        }
        cx.array(&texts)
    }
}
