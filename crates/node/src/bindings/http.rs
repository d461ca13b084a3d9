//! The parts of an HTTP/1 message that have a grammar. Each function gives `undefined` if it needs more bytes, a string
//! if they are wrong, and otherwise an array that starts with how many it used. Text is Latin-1, as in Node.

use glowplug::{Context, IntoValue, Result, Value};
use httparse::{EMPTY_HEADER, Header, Status};

glowplug::bindings! {
    pub(super) static TABLE = {
        // Then the minor version, the names and values, the method and the target.
        "parseRequest" => |cx, buffer: Value| {
            let bytes = &*cx.read_bytes(buffer, ..)?;
            let mut fields = room_for_fields(bytes);
            let mut head = httparse::Request::new(&mut fields);
            Parsed(strictly(head.parse(bytes), bytes).map(|used| used.map(|used| {
                let [method, target] = [head.method, head.path].map(|text| latin1(text.unwrap_or_default().as_bytes()));
                (used, head.version, flatten(head.headers), method, target)
            })))
        },
        // Then the minor version, the names and values, the status and its text.
        "parseResponse" => |cx, buffer: Value| {
            let bytes = &*cx.read_bytes(buffer, ..)?;
            let mut fields = room_for_fields(bytes);
            let mut head = httparse::Response::new(&mut fields);
            Parsed(strictly(head.parse(bytes), bytes).map(|used| used.map(|used| {
                (used, head.version, flatten(head.headers), head.code, head.reason.map(str::to_owned))
            })))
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
    vec![EMPTY_HEADER; bytes.iter().filter(|&&byte| byte == b'\n').count()]
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

fn flatten(fields: &[Header]) -> Vec<String> {
    fields.iter().flat_map(|field| [field.name.to_owned(), latin1(field.value)]).collect()
}
