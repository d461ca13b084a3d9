//! Reading ahead in source, to see whether it has a given form.

use super::words::{is_name_byte, name_length, skip_blanks, string_length};

/// A place in the source. Reading gives a new cursor, so trying another form needs no undoing.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    pub(super) fn new(rest: &'a str) -> Cursor<'a> {
        Cursor(rest)
    }

    /// A form is tokens with spaces between them, where the source may have blanks and comments. A token stands for
    /// itself, but for these: `NAME` and `STRING` are any, `EXPORTS` is `exports` or `module.exports`, `'text'` may
    /// have either kind of quote, and a token that ends with `?` may be left out.
    pub(super) fn read(self, form: &str) -> Option<Cursor<'a>> {
        form.split_ascii_whitespace().try_fold(self, |at, token| match token.strip_suffix('?') {
            Some(optional) => at.token(optional).or(Some(at)),
            None => at.token(token),
        })
    }

    /// Reads the form if it is there.
    pub(super) fn skip(self, form: &str) -> Cursor<'a> {
        self.read(form).unwrap_or(self)
    }

    fn token(self, token: &str) -> Option<Cursor<'a>> {
        match token {
            "NAME" => Some(self.name()?.1),
            "STRING" => Some(self.string()?.1),
            "EXPORTS" => self.skip("module .").token("exports"),
            _ if token.starts_with('\'') => {
                self.string().filter(|(text, _)| text == token.trim_matches('\'')).map(|(_, at)| at)
            }
            _ if token.bytes().all(is_name_byte) => self.name().filter(|&(name, _)| name == token).map(|(_, at)| at),
            _ => skip_blanks(self.0).strip_prefix(token).map(Cursor),
        }
    }

    pub(super) fn name(self) -> Option<(&'a str, Cursor<'a>)> {
        let rest = skip_blanks(self.0);
        let (name, rest) = rest.split_at(name_length(rest));
        name.starts_with(|first: char| !first.is_ascii_digit()).then_some((name, Cursor(rest)))
    }

    /// The value of a string literal.
    pub(super) fn string(self) -> Option<(String, Cursor<'a>)> {
        let rest = Some(skip_blanks(self.0)).filter(|rest| rest.starts_with(['"', '\'']))?;
        let (literal, rest) = rest.split_at(string_length(rest));
        let (quote, inside) = literal.split_at(1);
        Some((unescape(inside.strip_suffix(quote)?)?, Cursor(rest)))
    }
}

/// `None` if an escape is malformed, or leaves half of a surrogate pair, which no export's name may have.
fn unescape(mut text: &str) -> Option<String> {
    let mut units: Vec<u16> = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        units.extend(plain.encode_utf16());
        let mut after = escape.chars();
        let (letter, rest) = (after.next()?, after.as_str());
        let hexadecimal = |(digits, rest)| Some((u32::from_str_radix(digits, 16).ok()?, rest));
        let code;
        (code, text) = match letter {
            'x' => hexadecimal(rest.split_at_checked(2)?)?,
            'u' if rest.starts_with('{') => hexadecimal(rest[1..].split_once('}')?)?,
            'u' => hexadecimal(rest.split_at_checked(4)?)?,
            _ => ("0btnvfr".find(letter).map_or(letter.into(), |index| b"\0\x08\t\n\x0b\x0c\r"[index].into()), rest),
        };
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
    }
    Some(String::from_utf16(&units).ok()? + text)
}
