//! Turns source text into tokens, one at a time. The parser asks for regular expressions and template parts, since
//! only it knows where they may be.

mod numbers;
mod strings;

use crate::token::{Token, TokenKind};
use crate::{Name, Names, Source};

/// A code unit of either width. Scanning is compiled once for each; the parser is not.
pub(crate) trait Unit: Copy + Eq + From<u8> + Into<u16> + Into<u32> {
    fn intern(text: &[Self], start: usize, end: usize, names: &mut Names) -> Name;
}

impl Unit for u8 {
    #[inline(always)]
    fn intern(text: &[u8], start: usize, end: usize, names: &mut Names) -> Name {
        names.intern_range(text, start, end)
    }
}

impl Unit for u16 {
    #[inline]
    fn intern(text: &[u16], start: usize, end: usize, names: &mut Names) -> Name {
        names.intern_units(&text[start..end])
    }
}

/// Runs `$body` with `$text` bound to the source's code units.
macro_rules! with_text {
    ($source:expr, $text:ident => $body:expr) => {
        match $source {
            $crate::Source::Latin1($text) => $body,
            $crate::Source::Utf16($text) => $body,
        }
    };
}
use with_text;

const END: u32 = u32::MAX;
const INVALID_TOKEN: &str = "Invalid or unexpected token";

#[inline(always)]
fn unit_at<U: Unit>(text: &[U], at: usize) -> u32 {
    text.get(at).map_or(END, |&unit| unit.into())
}

/// The unit as a byte to match on. Whatever is not ASCII, the end included, is 0x80 or more.
#[inline(always)]
fn byte_at<U: Unit>(text: &[U], at: usize) -> u8 {
    unit_at(text, at).min(255) as u8
}

/// The code point at `at`, and the position after it.
fn code_point_at<U: Unit>(text: &[U], at: usize) -> (u32, usize) {
    match (unit_at(text, at), unit_at(text, at + 1)) {
        (high @ 0xd800..=0xdbff, low @ 0xdc00..=0xdfff) => (0x10000 + ((high - 0xd800) << 10) + low - 0xdc00, at + 2),
        (unit, _) => (unit, at + 1),
    }
}

fn push_code_point(units: &mut Vec<u16>, code: u32) {
    match char::from_u32(code) {
        Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
        None => units.push(code as u16),
    }
}

static IS_ASCII_WORD_PART: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'$' || byte == b'_';
        byte += 1;
    }
    table
};

fn is_word_start(code: u32) -> bool {
    char::from_u32(code).is_some_and(|code| code == '$' || code == '_' || unicode_id_start::is_id_start(code))
}

fn is_word_part(code: u32) -> bool {
    char::from_u32(code)
        .is_some_and(|code| matches!(code, '$' | '\u{200c}' | '\u{200d}') || unicode_id_start::is_id_continue(code))
}

#[inline(always)]
fn is_line_end(code: u32) -> bool {
    matches!(code, 0x0a | 0x0d | 0x2028 | 0x2029)
}

fn is_rare_space(code: u32) -> bool {
    matches!(code, 0x0b | 0x0c | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x202f | 0x205f | 0x3000 | 0xfeff)
}

/// The position of the first unit from `from` on that `stops`, or of the end. Whole chunks are tested with no early
/// exit, which compiles to vector instructions.
#[inline(always)]
fn find<U: Unit>(text: &[U], from: usize, stops: impl Fn(U) -> bool) -> usize {
    const CHUNK: usize = 16;
    let chunks = text[from..].as_chunks::<CHUNK>().0;
    let clear = chunks.iter().take_while(|chunk| !chunk.iter().fold(false, |any, &unit| any | stops(unit))).count();
    let at = from + clear * CHUNK;
    text[at..].iter().position(|&unit| stops(unit)).map_or(text.len(), |length| at + length)
}

#[inline(never)]
fn line_end<U: Unit>(text: &[U], from: usize) -> usize {
    find(text, from, |unit| (unit == b'\n'.into()) | (unit == b'\r'.into()) | (Into::<u16>::into(unit) | 1 == 0x2029))
}

fn starts_with<U: Unit>(text: &[U], at: usize, prefix: &[u8]) -> bool {
    prefix.iter().enumerate().all(|(index, &byte)| byte_at(text, at + index) == byte)
}

pub(crate) struct Lexer<'a> {
    pub source: Source<'a>,
    pub names: Names,
    /// The next token to be consumed. Scanning goes on from its end.
    pub token: Token,
    /// Where the last consumed token ended.
    pub previous_end: u32,
    /// Why the token is `Invalid`.
    pub problem: &'static str,
    pub allows_html_comments: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(source: Source<'a>) -> Lexer<'a> {
        let token = Token {
            kind: TokenKind::End,
            after_newline: false,
            escaped: false,
            operator: TokenKind::End,
            start: 0,
            end: 0,
            name: Name::EMPTY,
            number: 0.0,
            legacy: None,
        };
        Lexer { source, names: Names::new(), token, previous_end: 0, problem: "", allows_html_comments: true }
    }

    /// Reads the first token, after any hashbang line.
    pub fn start(&mut self, allows_byte_order_mark: bool) {
        let first = usize::from(matches!(self.source, Source::Utf16([0xfeff, ..])) && allows_byte_order_mark);
        let from =
            with_text!(self.source, text => if starts_with(text, first, b"#!") { line_end(text, first) } else { 0 });
        self.seek(from as u32);
    }

    /// Goes on as if a token that ends at `position` had just been consumed.
    pub fn seek(&mut self, position: u32) {
        self.token.end = position;
        self.advance();
    }

    #[inline]
    pub fn advance(&mut self) {
        with_text!(self.source, text => self.scan(text))
    }

    /// The token after the current one.
    pub fn peek(&mut self) -> Token {
        let saved = (self.token, self.previous_end);
        self.advance();
        let next = self.token;
        (self.token, self.previous_end) = saved;
        next
    }

    /// A quick test that, when it holds, shows that the next token is not a colon.
    #[inline]
    pub fn is_followed_by_operator(&self) -> bool {
        let end = self.token.end as usize;
        let next = with_text!(self.source, text => byte_at(text, end + usize::from(byte_at(text, end) == b' ')));
        matches!(next, b'.' | b'(' | b'[' | b'=' | b'+' | b'|' | b'&' | b'?')
    }

    /// Consumes a `.` and the plain ASCII word right after it without interning it, if that is what comes next.
    #[inline]
    pub fn skip_member_name(&mut self) -> bool {
        let start = self.token.end as usize;
        let (first, end, after) = with_text!(self.source, text => {
            let end = ascii_word_end(text, start);
            (byte_at(text, start), end, byte_at(text, end))
        });
        let is_plain = end > start && !first.is_ascii_digit() && after != b'\\' && after < 0x80;
        if is_plain {
            self.seek(end as u32);
        }
        is_plain
    }

    #[inline(always)]
    fn finish(&mut self, kind: TokenKind, end: usize) {
        self.token.kind = kind;
        self.token.end = end as u32;
    }

    #[cold]
    fn invalid(&mut self, problem: &'static str, end: usize) {
        self.problem = problem;
        self.finish(TokenKind::Invalid, end.min(self.source.len()));
    }

    /// An operator that ends at `end`, unless `=` follows.
    #[inline(always)]
    fn operator<U: Unit>(&mut self, text: &[U], kind: TokenKind, end: usize) {
        if byte_at(text, end) == b'=' {
            self.token.operator = kind;
            self.finish(TokenKind::CompoundAssign, end + 1);
        } else {
            self.finish(kind, end);
        }
    }

    #[inline(never)]
    fn scan<U: Unit>(&mut self, text: &[U]) {
        use TokenKind::*;
        self.previous_end = self.token.end;
        self.token.after_newline = false;
        let mut at = self.token.end as usize;
        loop {
            at += usize::from(byte_at(text, at) == b' ');
            self.token.start = at as u32;
            let byte = byte_at(text, at);
            let next = |distance: usize| byte_at(text, at + distance);
            let (kind, length) = match byte {
                b'a'..=b'z' | b'A'..=b'Z' | b'$' | b'_' => return self.word(text, at, at + 1),
                b' ' | b'\t' => {
                    at += 1;
                    continue;
                }
                b'\n' | b'\r' => {
                    self.token.after_newline = true;
                    at += 1;
                    while matches!(byte_at(text, at), b' ' | b'\t') {
                        at += 1;
                    }
                    continue;
                }
                b'(' => (LeftParen, 1),
                b')' => (RightParen, 1),
                b'[' => (LeftBracket, 1),
                b']' => (RightBracket, 1),
                b'{' => (LeftBrace, 1),
                b'}' => (RightBrace, 1),
                b';' => (Semicolon, 1),
                b',' => (Comma, 1),
                b':' => (Colon, 1),
                b'~' => (Tilde, 1),
                b'`' => (Backquote, 1),
                b'0'..=b'9' => return self.number(text, at),
                b'"' | b'\'' => return self.string(text, at),
                b'.' => match next(1) {
                    b'0'..=b'9' => return self.number(text, at),
                    b'.' if next(2) == b'.' => (Ellipsis, 3),
                    _ => (Dot, 1),
                },
                b'=' => match next(1) {
                    b'=' if next(2) == b'=' => (StrictEqual, 3),
                    b'=' => (Equal, 2),
                    b'>' => (Arrow, 2),
                    _ => (Assign, 1),
                },
                b'!' => match next(1) {
                    b'=' if next(2) == b'=' => (StrictNotEqual, 3),
                    b'=' => (NotEqual, 2),
                    _ => (Not, 1),
                },
                b'?' => match next(1) {
                    b'?' => return self.operator(text, Coalesce, at + 2),
                    b'.' if !next(2).is_ascii_digit() => (QuestionDot, 2),
                    _ => (Question, 1),
                },
                b'<' => match next(1) {
                    b'<' => return self.operator(text, Shl, at + 2),
                    b'=' => (LessOrEqual, 2),
                    b'!' if self.allows_html_comments && starts_with(text, at, b"<!--") => {
                        at = line_end(text, at);
                        continue;
                    }
                    _ => (Less, 1),
                },
                b'>' => match next(1) {
                    b'>' if next(2) == b'>' => return self.operator(text, Shr, at + 3),
                    b'>' => return self.operator(text, Sar, at + 2),
                    b'=' => (GreaterOrEqual, 2),
                    _ => (Greater, 1),
                },
                b'+' if next(1) == b'+' => (Increment, 2),
                b'+' => return self.operator(text, Plus, at + 1),
                b'-' if next(1) == b'-' => {
                    let starts_line = self.token.after_newline || self.previous_end == 0;
                    if next(2) == b'>' && starts_line && self.allows_html_comments {
                        at = line_end(text, at);
                        continue;
                    }
                    (Decrement, 2)
                }
                b'-' => return self.operator(text, Minus, at + 1),
                b'*' if next(1) == b'*' => return self.operator(text, StarStar, at + 2),
                b'*' => return self.operator(text, Star, at + 1),
                b'&' if next(1) == b'&' => return self.operator(text, And, at + 2),
                b'&' => return self.operator(text, BitAnd, at + 1),
                b'|' if next(1) == b'|' => return self.operator(text, Or, at + 2),
                b'|' => return self.operator(text, BitOr, at + 1),
                b'^' => return self.operator(text, BitXor, at + 1),
                b'%' => return self.operator(text, Percent, at + 1),
                b'/' => {
                    at = match next(1) {
                        b'/' => line_end(text, at),
                        b'*' => match self.block_comment_end(text, at + 2) {
                            Some(end) => end,
                            None => return self.invalid(INVALID_TOKEN, text.len()),
                        },
                        _ => return self.operator(text, Slash, at + 1),
                    };
                    continue;
                }
                b'#' => return self.rare_word(text, at),
                _ => match unit_at(text, at) {
                    END => (End, 0),
                    code if is_line_end(code) || is_rare_space(code) => {
                        self.token.after_newline |= is_line_end(code);
                        at += 1;
                        continue;
                    }
                    _ => return self.rare_word(text, at),
                },
            };
            return self.finish(kind, at + length);
        }
    }

    #[inline(never)]
    fn block_comment_end<U: Unit>(&mut self, text: &[U], start: usize) -> Option<usize> {
        let mut slash = start;
        while slash < text.len() {
            slash = find(text, slash + 1, |unit| unit == b'/'.into());
            if byte_at(text, slash - 1) == b'*' && slash < text.len() {
                self.token.after_newline = self.token.after_newline || line_end(&text[..slash], start) < slash;
                return Some(slash + 1);
            }
        }
        None
    }

    #[inline(always)]
    fn word<U: Unit>(&mut self, text: &[U], start: usize, from: usize) {
        let end = ascii_word_end(text, from);
        let after = unit_at(text, end);
        if after == u32::from(b'\\') || (0x80..END).contains(&after) {
            return self.rare_word(text, start);
        }
        let name = U::intern(text, start, end, &mut self.names);
        self.token.name = name;
        self.token.escaped = false;
        self.finish(name.token_kind(), end);
    }

    /// A private name, or a word with escapes or characters beyond ASCII.
    #[inline(never)]
    fn rare_word<U: Unit>(&mut self, text: &[U], start: usize) {
        let is_private = byte_at(text, start) == b'#';
        let mut units: Vec<u16> = if is_private { vec![b'#'.into()] } else { Vec::new() };
        let first = start + units.len();
        let (mut at, mut escaped) = (first, false);
        loop {
            let fits = if at == first { is_word_start } else { is_word_part };
            let (mut code, mut end) = code_point_at(text, at);
            if code == u32::from(b'\\') {
                let escape = (byte_at(text, end) == b'u').then(|| strings::unicode_escape(text, end + 1));
                match escape {
                    Some(Ok(escape)) if fits(escape.0) => (code, end) = escape,
                    _ => return self.invalid("Invalid Unicode escape sequence", end),
                }
                escaped = true;
            } else if !fits(code) {
                break;
            }
            push_code_point(&mut units, code);
            at = end;
        }
        if at == first {
            return self.invalid(INVALID_TOKEN, start + 1);
        }
        self.token.name = self.names.intern_units(&units);
        self.token.escaped = escaped;
        let kind = match self.token.name.token_kind() {
            _ if is_private => TokenKind::PrivateName,
            kind if escaped && kind != TokenKind::Identifier => TokenKind::EscapedKeyword,
            kind => kind,
        };
        self.finish(kind, at);
    }

    /// Reads again from the current `/` as a regular expression, giving where its flags start and end.
    pub fn regular_expression(&mut self) -> Option<(u32, u32)> {
        with_text!(self.source, text => {
            let (mut at, mut in_class) = (self.token.start as usize + 1, false);
            loop {
                let byte = byte_at(text, at);
                at += usize::from(byte == b'\\');
                if at >= text.len() || is_line_end(unit_at(text, at)) {
                    return None;
                }
                at += 1;
                match byte {
                    b'[' => in_class = true,
                    b']' => in_class = false,
                    b'/' if !in_class => break,
                    _ => {}
                }
            }
            let mut end = at;
            while is_word_part(unit_at(text, end)) {
                end += 1;
            }
            Some((at as u32, end as u32))
        })
    }

    /// The source text from `start` to `end` as it stands.
    pub fn intern(&mut self, start: u32, end: u32) -> Name {
        with_text!(self.source, text => Unit::intern(text, start as usize, end as usize, &mut self.names))
    }
}

#[inline(always)]
fn ascii_word_end<U: Unit>(text: &[U], mut at: usize) -> usize {
    while IS_ASCII_WORD_PART[usize::from(byte_at(text, at))] {
        at += 1;
    }
    at
}
