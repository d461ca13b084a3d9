//! The names in a script, leaving out comments, strings, templates' text and regular expressions.
//!
//! Nothing is parsed. The one hard question, whether a slash divides or starts a regular expression, is answered from
//! the token before it, and after a closing bracket from the token before the opening one.

use memchr::memchr2;

/// After these, an expression starts.
const OPERATOR_WORDS: [&str; 14] = [
    "await",
    "case",
    "delete",
    "do",
    "else",
    "in",
    "instanceof",
    "new",
    "of",
    "return",
    "throw",
    "typeof",
    "void",
    "yield",
];

pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    /// The rest of the source.
    pub(super) after: &'a str,
    /// It follows a dot.
    pub(super) is_property: bool,
    /// No parenthesis, brace or template is open.
    pub(super) is_top_level: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Previous<'a> {
    Name(&'a str),
    Dot,
    /// What follows starts an expression.
    Operator,
    /// What follows may start a statement or a body.
    Boundary,
    /// The end of a call or of parameters: a slash divides, and a brace opens a body.
    Parenthesis,
    Value,
}

#[derive(Clone, Copy)]
enum Open {
    /// Whether a statement follows its end, as with a block or the condition of an `if`.
    Bracket {
        precedes_statement: bool,
    },
    Substitution,
}

pub(super) struct Words<'a> {
    rest: &'a str,
    previous: Previous<'a>,
    open: Vec<Open>,
}

impl<'a> Words<'a> {
    pub(super) fn of(source: &'a str) -> Words<'a> {
        let source = source.trim_start_matches('\u{feff}');
        let rest = if source.starts_with("#!") { &source[line_length(source)..] } else { source };
        Words { rest, previous: Previous::Boundary, open: Vec::new() }
    }

    fn slash_starts_pattern(&self) -> bool {
        match self.previous {
            Previous::Name(name) => OPERATOR_WORDS.contains(&name),
            Previous::Operator | Previous::Boundary => true,
            Previous::Dot | Previous::Parenthesis | Previous::Value => false,
        }
    }

    /// The length and the kind of the token at the start of `rest`, which is not a name.
    fn other_token(&mut self) -> (usize, Previous<'a>) {
        match self.rest.as_bytes() {
            [b'"' | b'\'', ..] => (string_length(self.rest), Previous::Value),
            [b'/', ..] if self.slash_starts_pattern() => (pattern_length(self.rest), Previous::Value),
            [b'`', ..] => self.template_text(),
            [b'(', ..] => {
                let precedes_statement = matches!(self.previous, Previous::Name("if" | "for" | "while" | "with"));
                self.open.push(Open::Bracket { precedes_statement });
                (1, Previous::Operator)
            }
            [b'{', ..] => {
                let is_object = matches!(self.previous, Previous::Operator | Previous::Name("return"));
                self.open.push(Open::Bracket { precedes_statement: !is_object });
                (1, Previous::Boundary)
            }
            [closer @ (b')' | b'}'), ..] => match self.open.pop() {
                Some(Open::Substitution) => self.template_text(),
                Some(Open::Bracket { precedes_statement: true }) => (1, Previous::Boundary),
                _ => (1, if *closer == b')' { Previous::Parenthesis } else { Previous::Value }),
            },
            [b'.', b'.', b'.', ..] => (3, Previous::Operator),
            [b'.' | b'#', ..] => (1, Previous::Dot),
            [b'=', b'>', ..] => (2, Previous::Boundary),
            [b';', ..] => (1, Previous::Boundary),
            [b'+', b'+', ..] | [b'-', b'-', ..] => (2, Previous::Value),
            [b']', ..] => (1, Previous::Value),
            _ => (1, Previous::Operator),
        }
    }

    /// From a template's start, or the end of a substitution, to the next substitution or the template's end.
    fn template_text(&mut self) -> (usize, Previous<'a>) {
        let (bytes, mut at) = (self.rest.as_bytes(), 1);
        loop {
            match bytes.get(at..).unwrap_or_default() {
                [] => return (bytes.len(), Previous::Value),
                [b'`', ..] => return (at + 1, Previous::Value),
                [b'$', b'{', ..] => {
                    self.open.push(Open::Substitution);
                    return (at + 2, Previous::Operator);
                }
                [b'\\', ..] => at += 2,
                _ => at += 1,
            }
        }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        loop {
            self.rest = skip_blanks(self.rest);
            if is_name_byte(*self.rest.as_bytes().first()?) {
                let (text, after) = self.rest.split_at(name_length(self.rest));
                let is_property = self.previous == Previous::Dot;
                (self.rest, self.previous) = (after, if is_property { Previous::Value } else { Previous::Name(text) });
                return Some(Word { text, after, is_property, is_top_level: self.open.is_empty() });
            }
            let (length, kind) = self.other_token();
            (self.rest, self.previous) = (&self.rest[length..], kind);
        }
    }
}

/// Numbers count as names here. Outside ASCII, code has only letters and blanks.
pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn is_wide_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

pub(super) fn name_length(text: &str) -> usize {
    let ascii = text.bytes().position(|byte| !byte.is_ascii() || !is_name_byte(byte)).unwrap_or(text.len());
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|next: char| if next.is_ascii() { !is_name_byte(next as u8) } else { is_wide_blank(next) })
        .unwrap_or(text.len())
}

fn line_length(text: &str) -> usize {
    memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

/// Steps over white space and comments.
pub(super) fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        text = match text.as_bytes() {
            [b'/', b'/', ..] => &text[line_length(text)..],
            [b'/', b'*', inside @ ..] => {
                let end = memchr::memchr_iter(b'/', inside).find(|&slash| inside[..slash].ends_with(b"*"));
                end.map_or("", |slash| &text["/*".len() + slash + 1..])
            }
            [0x80..=0xff, ..] if text.starts_with(is_wide_blank) => text.trim_start_matches(is_wide_blank),
            _ => return text,
        };
    }
}

/// With its quotes. One that is not closed ends with its line, so that a wrong guess spoils no more than that.
pub(super) fn string_length(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match bytes.get(at..).unwrap_or_default() {
            [] => return bytes.len(),
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            [last, ..] if *last == bytes[0] || *last == b'\n' => return at + 1,
            _ => at += 1,
        }
    }
}

/// Of a regular expression, without its flags. It too ends with its line at the latest.
fn pattern_length(text: &str) -> usize {
    let (bytes, mut at, mut is_in_class) = (text.as_bytes(), 1, false);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\n' => return at,
            b'/' if !is_in_class => return at + 1,
            b'\\' => at += 1,
            b'[' | b']' => is_in_class = byte == b'[',
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}
