//! Strings and templates. Scanning only checks them; their values are worked out for code that is compiled.

use super::{END, INVALID_TOKEN, Lexer, Unit, byte_at, find, is_line_end, push_code_point, unit_at, with_text};
use crate::Name;
use crate::token::{Legacy, TokenKind};

/// The text of a template between its delimiters.
pub(crate) struct TemplatePart {
    pub start: u32,
    pub end: u32,
    pub is_last: bool,
    /// A malformed escape, which only a tagged template may have.
    pub problem: Option<&'static str>,
}

struct Escape {
    /// `None` for a line continuation.
    code: Option<u32>,
    end: usize,
    legacy: Option<Legacy>,
}

fn hex_digit<U: Unit>(text: &[U], at: usize) -> Option<u32> {
    char::from(byte_at(text, at)).to_digit(16)
}

fn hex_digits<U: Unit>(text: &[U], at: usize, count: usize) -> Option<(u32, usize)> {
    let value = (at..at + count).try_fold(0, |value, at| Some(value * 16 + hex_digit(text, at)?))?;
    Some((value, at + count))
}

/// Reads what follows `\u`.
pub(super) fn unicode_escape<U: Unit>(text: &[U], start: usize) -> Result<(u32, usize), &'static str> {
    const INVALID: &str = "Invalid Unicode escape sequence";
    if byte_at(text, start) != b'{' {
        return hex_digits(text, start, 4).ok_or(INVALID);
    }
    let (mut at, mut value) = (start + 1, 0);
    while let Some(digit) = hex_digit(text, at) {
        value = value * 16 + digit;
        if value > 0x10ffff {
            return Err("Undefined Unicode code-point");
        }
        at += 1;
    }
    if at > start + 1 && byte_at(text, at) == b'}' { Ok((value, at + 1)) } else { Err(INVALID) }
}

/// Reads what follows a backslash.
fn escape<U: Unit>(text: &[U], at: usize) -> Result<Escape, &'static str> {
    let mut legacy = None;
    let (code, end) = match byte_at(text, at) {
        b'b' => (8, at + 1),
        b't' => (9, at + 1),
        b'n' => (10, at + 1),
        b'v' => (11, at + 1),
        b'f' => (12, at + 1),
        b'r' => (13, at + 1),
        b'x' => hex_digits(text, at + 1, 2).ok_or("Invalid hexadecimal escape sequence")?,
        b'u' => unicode_escape(text, at + 1)?,
        b'0' if !byte_at(text, at + 1).is_ascii_digit() => (0, at + 1),
        first @ b'0'..=b'7' => {
            legacy = Some(Legacy::OctalEscape);
            let (mut value, mut end) = (0, at);
            while end < at + if first < b'4' { 3 } else { 2 } && matches!(byte_at(text, end), b'0'..=b'7') {
                value = value * 8 + u32::from(byte_at(text, end) - b'0');
                end += 1;
            }
            (value, end)
        }
        digit @ (b'8' | b'9') => {
            legacy = Some(Legacy::DecimalEscape);
            (digit.into(), at + 1)
        }
        b'\r' if byte_at(text, at + 1) == b'\n' => return Ok(Escape { code: None, end: at + 2, legacy }),
        _ => match unit_at(text, at) {
            END => return Err(INVALID_TOKEN),
            code if is_line_end(code) => return Ok(Escape { code: None, end: at + 1, legacy }),
            code => (code, at + 1),
        },
    };
    Ok(Escape { code: Some(code), end, legacy })
}

impl Lexer<'_> {
    #[inline(never)]
    pub(super) fn string<U: Unit>(&mut self, text: &[U], start: usize) {
        let quote = text[start];
        (self.token.escaped, self.token.legacy) = (false, None);
        let mut at = start + 1;
        loop {
            at = find(text, at, |unit| {
                [b'\n', b'\r', b'\\'].iter().fold(unit == quote, |any, &stop| any | (unit == stop.into()))
            });
            match byte_at(text, at) {
                b'"' | b'\'' => return self.finish(TokenKind::String, at + 1),
                b'\\' => match escape(text, at + 1) {
                    Ok(escape) => {
                        self.token.escaped = true;
                        self.token.legacy = self.token.legacy.or(escape.legacy);
                        at = escape.end;
                    }
                    Err(problem) => return self.invalid(problem, at + 1),
                },
                _ => return self.invalid(INVALID_TOKEN, at),
            }
        }
    }

    /// The value of the current string token.
    pub fn string_value(&mut self) -> Name {
        let (start, end) = (self.token.start + 1, self.token.end - 1);
        if self.token.escaped { self.decode(start, end, true) } else { self.intern(start, end) }
    }

    /// Reads on from the current `` ` `` or `}`, and then the token after the part. `None` if it does not end.
    pub fn template_part(&mut self) -> Option<TemplatePart> {
        let start = self.token.end;
        let (mut at, mut problem) = (start as usize, None);
        let is_last = with_text!(self.source, text => loop {
            match byte_at(text, at) {
                b'`' => break true,
                b'$' if byte_at(text, at + 1) == b'{' => break false,
                b'\\' => {
                    problem = problem.or(match escape(text, at + 1).map(|escape| escape.legacy) {
                        Ok(None) => None,
                        Ok(Some(Legacy::DecimalEscape)) => Some("\\8 and \\9 are not allowed in template strings"),
                        Ok(Some(_)) => Some("Octal escape sequences are not allowed in template strings"),
                        Err(problem) => Some(problem),
                    });
                    at += 2;
                }
                _ if at >= text.len() => return None,
                _ => at += 1,
            }
        });
        self.seek(at as u32 + if is_last { 1 } else { 2 });
        Some(TemplatePart { start, end: at as u32, is_last, problem })
    }

    /// Scanned text with its line ends made uniform and, if `cooked`, its escapes replaced.
    pub fn decode(&mut self, start: u32, end: u32, cooked: bool) -> Name {
        let units = with_text!(self.source, text => decode(&text[start as usize..end as usize], cooked));
        self.names.intern_units(&units)
    }
}

fn decode<U: Unit>(text: &[U], cooked: bool) -> Vec<u16> {
    let (mut units, mut at) = (Vec::with_capacity(text.len()), 0);
    while at < text.len() {
        let stop = find(text, at, |unit| (unit == b'\\'.into()) | (unit == b'\r'.into()));
        units.extend(text[at..stop].iter().map(|&unit| Into::<u16>::into(unit)));
        at = stop + 1;
        match byte_at(text, stop) {
            b'\\' => match escape(text, at) {
                Ok(escape) if cooked => {
                    escape.code.inspect(|&code| push_code_point(&mut units, code));
                    at = escape.end;
                }
                _ => units.push(b'\\'.into()),
            },
            b'\r' => {
                units.push(b'\n'.into());
                at += usize::from(byte_at(text, at) == b'\n');
            }
            _ => {}
        }
    }
    units
}
