//! What each part of a URL percent-encodes.

use percent_encoding::percent_encode_byte;

/// For each byte, whether it stays as it is. The sets of `percent_encoding` cannot be asked that.
pub(crate) struct Plain([bool; 256]);

impl Plain {
    const fn printable() -> Plain {
        let (mut table, mut byte) = ([false; 256], b' ');
        while byte <= b'~' {
            table[byte as usize] = true;
            byte += 1;
        }
        Plain(table)
    }

    const fn without(&self, mut others: &[u8]) -> Plain {
        let mut table = self.0;
        while let [byte, rest @ ..] = others {
            table[*byte as usize] = false;
            others = rest;
        }
        Plain(table)
    }

    /// How many bytes come before the first that needs an escape.
    pub(crate) fn count_leading(&self, bytes: &[u8]) -> usize {
        const STEP: usize = 8;
        let is_plain = |byte: &u8| self.0[usize::from(*byte)];
        let are_plain = |step: &&[u8; STEP]| step.iter().fold(true, |all, byte| all & is_plain(byte));
        let skipped = STEP * bytes.as_chunks::<STEP>().0.iter().take_while(are_plain).count();
        skipped + bytes[skipped..].iter().take_while(|byte| is_plain(byte)).count()
    }
}

pub(crate) static OPAQUE: Plain = Plain::printable();
pub(crate) static FRAGMENT: Plain = OPAQUE.without(b" \"<>`");
pub(crate) static QUERY: Plain = OPAQUE.without(b" \"#<>");
pub(crate) static SPECIAL_QUERY: Plain = QUERY.without(b"'");
pub(crate) static PATH: Plain = QUERY.without(b"?^`{}");
pub(crate) static CREDENTIALS: Plain = PATH.without(b"/:;=@[\\]|");
static FILE_PATH: Plain = PATH.without(b"%[\\]|~");

pub(crate) fn push_escaped(out: &mut String, mut text: &str, plain: &Plain) {
    loop {
        let (kept, rest) = text.split_at(plain.count_leading(text.as_bytes()));
        out.push_str(kept);
        let Some(character) = rest.chars().next() else { return };
        let (escaped, after) = rest.split_at(character.len_utf8());
        out.extend(escaped.bytes().map(percent_encode_byte));
        text = after;
    }
}

pub(crate) fn escaped(text: &str, plain: &Plain) -> String {
    let mut out = String::with_capacity(text.len());
    push_escaped(&mut out, text, plain);
    out
}

/// As Node's `pathToFileURL` does. A module's URL is its identity, so there must be one spelling of it.
pub fn escape_file_path(path: &str) -> String {
    escaped(path, &FILE_PATH)
}
