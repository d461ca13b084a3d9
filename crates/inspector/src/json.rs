//! JSON as JavaScript writes it.

use serde::de::DeserializeOwned;

/// The UTF-16 unit that starts the text, if it is written as `\uXXXX`.
fn escaped_unit(text: &[u8]) -> Option<u16> {
    u16::from_str_radix(str::from_utf8(text.strip_prefix(br"\u")?.get(..4)?).ok()?, 16).ok()
}

/// Half of a surrogate pair, which no Rust string can hold, becomes U+FFFD.
pub(crate) fn parse<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<T> {
    let (mut text, mut at) = (text.to_vec(), 0);
    while at < text.len() {
        at += match (text[at], escaped_unit(&text[at..])) {
            (_, Some(0xd800..0xdc00)) if matches!(escaped_unit(&text[at + 6..]), Some(0xdc00..0xe000)) => 12,
            (_, Some(0xd800..0xe000)) => {
                text[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            (b'\\', _) => 2,
            _ => 1,
        };
    }
    serde_json::from_slice(&text)
}
