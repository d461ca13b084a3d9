//! URLs, exactly as <https://url.spec.whatwg.org/> has them.
//!
//! ```
//! let base = glowplug_url::Url::parse("HTTP://Example.com:80/a/b?c").unwrap();
//! assert_eq!(base.join("../d e").unwrap().to_string(), "http://example.com/d%20e");
//! ```

#![forbid(unsafe_code)]

mod canonical;
mod escaping;
mod host;
mod parser;
mod setters;

pub use escaping::escape_file_path;
pub use host::{domain_to_ascii, domain_to_unicode};
pub use setters::Part;

use std::fmt;

/// Each part is as the URL's text has it, and so all are ASCII.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Url {
    scheme: String,
    username: String,
    password: String,
    host: Option<String>,
    /// It is never the scheme's default.
    port: Option<u16>,
    /// A slash comes before each segment. An *opaque* path, as in `mailto:a@b`, has no segments.
    path: String,
    query: Option<String>,
    fragment: Option<String>,
}

/// Where the parts are in a URL's text. One that is missing is empty.
///
/// ```text
/// https://user:secret@example.com:8080/path?query#fragment
///       |     |       |          |    |    |     `- fragment_start
///       |     |       |          |    |    `- query_start
///       |     |       |          |    `- path_start
///       |     |       host_start host_end
///       |     username_end
///       scheme_end
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Layout {
    pub scheme_end: usize,
    pub username_end: usize,
    pub host_start: usize,
    pub host_end: usize,
    pub path_start: usize,
    pub query_start: usize,
    pub fragment_start: usize,
}

/// More than a URL's punctuation and port take.
const ROOM_FOR_DELIMITERS: usize = 16;

impl Url {
    pub fn parse(text: &str) -> Option<Url> {
        parser::parse(text, None)
    }

    /// Parses `text` with this as its base.
    pub fn join(&self, text: &str) -> Option<Url> {
        parser::parse(text, Some(self))
    }

    /// Gives nothing for a path that is not absolute.
    pub fn from_file_path(path: &str) -> Option<Url> {
        let path = path.starts_with('/').then(|| escape_file_path(path))?;
        Some(Url { scheme: "file".into(), host: Some(String::new()), path, ..Url::default() })
    }

    /// Gives nothing unless it is a `file:` URL with no host.
    pub fn to_file_path(&self) -> Option<std::path::PathBuf> {
        (self.is_file() && self.host().is_empty()).then(|| self.decoded_path().into())
    }

    /// The path with its escapes undone. Bytes that are not UTF-8 become U+FFFD.
    pub fn decoded_path(&self) -> String {
        percent_encoding::percent_decode_str(&self.path).decode_utf8_lossy().into_owned()
    }

    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    /// It is empty if there is none.
    pub fn host(&self) -> &str {
        self.host.as_deref().unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn to_text(&self) -> (String, Layout) {
        let optional = [&self.host, &self.query, &self.fragment].into_iter().flatten();
        let parts = [&self.scheme, &self.username, &self.password, &self.path].into_iter().chain(optional);
        let mut text = String::with_capacity(parts.map(String::len).sum::<usize>() + ROOM_FOR_DELIMITERS);
        let mut add = |lead: &str, part: Option<&str>| {
            if let Some(part) = part {
                text.push_str(lead);
                text.push_str(part);
            }
            text.len()
        };
        let scheme_end = add(&self.scheme, Some(":"));
        let username_end = add("//", self.host.as_ref().map(|_| &*self.username));
        add(":", Some(&*self.password).filter(|password| !password.is_empty()));
        let host_start = add("@", self.has_credentials().then_some(""));
        let host_end = add("", self.host.as_deref());
        add(":", self.port.map(|port| port.to_string()).as_deref());
        // Without this, the path's empty first segment would read as the start of a host.
        let path_start = add("/.", (self.host.is_none() && self.path.starts_with("//")).then_some(""));
        let query_start = add("", Some(&self.path));
        let fragment_start = add("?", self.query.as_deref());
        add("#", self.fragment.as_deref());
        (text, Layout { scheme_end, username_end, host_start, host_end, path_start, query_start, fragment_start })
    }

    fn has_credentials(&self) -> bool {
        !self.username.is_empty() || !self.password.is_empty()
    }

    fn has_opaque_path(&self) -> bool {
        self.host.is_none() && !self.path.starts_with('/')
    }

    fn is_file(&self) -> bool {
        self.scheme == "file"
    }

    fn is_special(&self) -> bool {
        is_special(&self.scheme)
    }
}

impl fmt::Display for Url {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.to_text().0)
    }
}

fn default_port(scheme: &[u8]) -> Option<u16> {
    match scheme {
        b"http" | b"ws" => Some(80),
        b"https" | b"wss" => Some(443),
        b"ftp" => Some(21),
        _ => None,
    }
}

/// Such a URL always has a host, which is a domain or an address, and takes a backslash for a slash.
fn is_special(scheme: &str) -> bool {
    default_port(scheme.as_bytes()).is_some() || scheme == "file"
}
