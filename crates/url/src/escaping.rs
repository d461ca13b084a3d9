//! What each part of a URL percent-encodes, besides all that is not ASCII.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

const fn with(base: &AsciiSet, mut others: &[u8]) -> AsciiSet {
    let mut set = base.add(0);
    while let [byte, rest @ ..] = others {
        (set, others) = (set.add(*byte), rest);
    }
    set
}

pub(crate) const OPAQUE: &AsciiSet = CONTROLS;
pub(crate) const FRAGMENT: &AsciiSet = &with(CONTROLS, b" \"<>`");
pub(crate) const QUERY: &AsciiSet = &with(CONTROLS, b" \"#<>");
pub(crate) const SPECIAL_QUERY: &AsciiSet = &with(QUERY, b"'");
pub(crate) const PATH: &AsciiSet = &with(QUERY, b"?^`{}");
pub(crate) const CREDENTIALS: &AsciiSet = &with(PATH, b"/:;=@[\\]|");
const FILE_PATH: &AsciiSet = &with(PATH, b"%[\\]|~");

pub(crate) fn escaped(text: &str, set: &'static AsciiSet) -> String {
    utf8_percent_encode(text, set).collect()
}

/// As Node's `pathToFileURL` does. A module's URL is its identity, so there must be one spelling of it.
pub fn escape_file_path(path: &str) -> String {
    escaped(path, FILE_PATH)
}
