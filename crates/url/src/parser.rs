//! <https://url.spec.whatwg.org/#concept-basic-url-parser>
//!
//! The standard steps through the text in some twenty states. But in each of them `#` starts the fragment, and before that `?`
//! starts the query. So this cuts those two off first, and then splits what is left at its own delimiters.

use crate::escaping::{self, escaped, push_escaped};
use crate::{Url, default_port, host};
use std::borrow::Cow;

pub(crate) fn without_line_breaks(text: &str) -> Cow<'_, str> {
    let has_any = text.bytes().fold(false, |found, byte| found | matches!(byte, b'\t' | b'\n' | b'\r'));
    if has_any { text.replace(['\t', '\n', '\r'], "").into() } else { text.into() }
}

fn cut(text: &str, delimiter: char) -> (&str, Option<&str>) {
    text.split_once(delimiter).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// The scheme in lower case, and what follows its colon.
pub(crate) fn split_scheme(text: &str) -> Option<(String, &str)> {
    let end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(&byte))?;
    let rest = text[end..].strip_prefix(':').filter(|_| text.as_bytes()[0].is_ascii_alphabetic())?;
    Some((text[..end].to_ascii_lowercase(), rest))
}

/// A colon inside brackets belongs to an IPv6 address.
pub(crate) fn split_port(text: &str) -> (&str, Option<&str>) {
    let mut is_in_brackets = false;
    let colon = text.bytes().position(|byte| {
        is_in_brackets = byte == b'[' || (is_in_brackets && byte != b']');
        byte == b':' && !is_in_brackets
    });
    colon.map_or((text, None), |colon| (&text[..colon], Some(&text[colon + 1..])))
}

fn is_drive(segment: &str) -> bool {
    matches!(segment.as_bytes(), [letter, b':' | b'|'] if letter.is_ascii_alphabetic())
}

fn starts_with_drive(path: &str) -> bool {
    path.split(['/', '\\']).next().is_some_and(is_drive)
}

/// The drive that a parsed path starts with, and its slash.
fn drive_of(path: &str) -> Option<&str> {
    path.get(..3).filter(|drive| drive.ends_with(':') && starts_with_drive(&path[1..]))
}

/// How many dots a segment has, if it has nothing else.
pub(crate) fn count_dots(segment: &[u8]) -> Option<usize> {
    let (mut rest, mut count) = (segment, 0);
    while let [b'.', after @ ..] | [b'%', b'2', b'e' | b'E', after @ ..] = rest {
        (rest, count) = (after, count + 1);
    }
    rest.is_empty().then_some(count)
}

pub(crate) fn parse(text: &str, base: Option<&Url>) -> Option<Url> {
    let text = without_line_breaks(text.trim_matches(|character| character <= ' '));
    let (rest, fragment) = cut(&text, '#');
    let (rest, query) = cut(rest, '?');
    let mut url = Url::default();
    match split_scheme(rest) {
        Some((scheme, rest)) => {
            url.scheme = scheme;
            let base = base.filter(|base| base.scheme == url.scheme && base.is_special());
            url.read_after_scheme(rest, base)?;
        }
        None => {
            let is_only_fragment = text.starts_with('#');
            let base = base.filter(|base| is_only_fragment || !base.has_opaque_path())?;
            url.scheme.clone_from(&base.scheme);
            url.read_after_scheme(rest, Some(base))?;
        }
    }
    // If the query or the fragment were removed later, a space would be left at the end, where parsing drops it.
    if url.path.ends_with(' ') {
        url.path.replace_range(url.path.len() - 1.., "%20");
    }
    if let Some(query) = query {
        url.read_query(query);
    }
    url.fragment = fragment.map(|fragment| escaped(fragment, &escaping::FRAGMENT));
    Some(url)
}

impl Url {
    pub(crate) fn slash_test(&self) -> impl Fn(char) -> bool + Copy + use<> {
        let is_special = self.is_special();
        move |character| character == '/' || (is_special && character == '\\')
    }

    /// A `base` has the same scheme.
    fn read_after_scheme(&mut self, text: &str, base: Option<&Url>) -> Option<()> {
        let is_slash = self.slash_test();
        let after_slash = text.strip_prefix(is_slash);
        match (after_slash.and_then(|rest| rest.strip_prefix(is_slash)), base) {
            (Some(rest), _) if self.is_file() => self.read_file_host_and_path(rest)?,
            (None, None) if self.is_file() => {
                self.read_file_host_and_path(&["/", after_slash.unwrap_or(text)].concat())?
            }
            (None, Some(base)) => self.read_relative_path(text, base),
            _ if self.is_special() => self.read_authority_and_path(text.trim_start_matches(is_slash))?,
            (Some(rest), _) => self.read_authority_and_path(rest)?,
            (None, None) => match after_slash {
                Some(segments) => self.push_segments(segments),
                None => self.path = escaped(text, &escaping::OPAQUE),
            },
        }
        Some(())
    }

    fn read_relative_path(&mut self, text: &str, base: &Url) {
        (self.username, self.password) = (base.username.clone(), base.password.clone());
        (self.host, self.port) = (base.host.clone(), base.port);
        self.path.reserve(base.path.len() + text.len() + 1);
        self.path.push_str(&base.path);
        self.query = base.query.as_ref().filter(|_| text.is_empty()).cloned();
        if let Some(segments) = text.strip_prefix(self.slash_test()) {
            let drive = drive_of(&base.path).filter(|_| base.is_file() && !starts_with_drive(segments));
            self.path.truncate(drive.map_or(0, str::len));
            self.push_segments(segments);
        } else if self.is_file() && starts_with_drive(text) {
            self.path.clear();
            self.push_segments(text);
        } else if !text.is_empty() {
            self.pop_segment();
            self.push_segments(text);
        }
    }

    fn read_file_host_and_path(&mut self, text: &str) -> Option<()> {
        let host_length = if starts_with_drive(text) { 0 } else { text.find(self.slash_test()).unwrap_or(text.len()) };
        self.read_file_host(&text[..host_length])?;
        self.read_path(&text[host_length..]);
        Some(())
    }

    pub(crate) fn read_file_host(&mut self, text: &str) -> Option<()> {
        let host = if text.is_empty() { String::new() } else { host::parse(text, true)? };
        self.host = Some(if host == "localhost" { String::new() } else { host });
        Some(())
    }

    fn read_authority_and_path(&mut self, text: &str) -> Option<()> {
        let (authority, path) = text.split_at(text.find(self.slash_test()).unwrap_or(text.len()));
        let (credentials, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (username, password) = cut(credentials, ':');
        let (host, port) = split_port(address);
        if host.is_empty() && !authority.is_empty() {
            return None;
        }
        self.username = escaped(username, &escaping::CREDENTIALS);
        self.password = escaped(password.unwrap_or_default(), &escaping::CREDENTIALS);
        self.host = Some(host::parse(host, self.is_special())?);
        if let Some(digits) = port.filter(|port| !port.is_empty()) {
            self.read_port(digits)?;
        }
        self.read_path(path);
        Some(())
    }

    pub(crate) fn read_port(&mut self, digits: &str) -> Option<()> {
        let port = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
        self.port = Some(port).filter(|&port| Some(port) != default_port(self.scheme.as_bytes()));
        Some(())
    }

    pub(crate) fn read_path(&mut self, text: &str) {
        self.path.clear();
        if !text.is_empty() || self.is_special() || self.host.is_none() {
            self.push_segments(text.strip_prefix(self.slash_test()).unwrap_or(text));
        }
    }

    pub(crate) fn read_query(&mut self, text: &str) {
        self.query = Some(escaped(text, if self.is_special() { &escaping::SPECIAL_QUERY } else { &escaping::QUERY }));
    }

    fn pop_segment(&mut self) {
        if !(self.is_file() && drive_of(&self.path) == Some(&self.path)) {
            self.path.truncate(self.path.rfind('/').unwrap_or(0));
        }
    }

    fn push_segments(&mut self, text: &str) {
        self.path.reserve(text.len() + 1);
        let mut segments = text.split(self.slash_test()).peekable();
        while let Some(segment) = segments.next() {
            match count_dots(segment.as_bytes()) {
                Some(dots @ (1 | 2)) => {
                    if dots == 2 {
                        self.pop_segment();
                    }
                    if segments.peek().is_none() {
                        self.path.push('/');
                    }
                }
                _ if self.path.is_empty() && is_drive(segment) && self.is_file() => {
                    self.path.extend(["/", &segment[..1], ":"]);
                }
                _ => {
                    self.path.push('/');
                    push_escaped(&mut self.path, segment, &escaping::PATH);
                }
            }
        }
    }
}
