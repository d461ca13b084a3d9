use super::{INVALID_TOKEN, Lexer, Unit, byte_at, code_point_at, is_word_start};
use crate::token::{Legacy, TokenKind};

type Scanned = Result<(TokenKind, usize), &'static str>;

impl Lexer<'_> {
    #[inline]
    pub(super) fn number<U: Unit>(&mut self, text: &[U], start: usize) {
        self.token.legacy = None;
        let (mut at, mut value) = (start, 0_u32);
        while at - start < 9 && byte_at(text, at).is_ascii_digit() {
            value = value * 10 + u32::from(byte_at(text, at) - b'0');
            at += 1;
        }
        let is_finished = matches!(byte_at(text, at), b' ' | b',' | b';' | b')' | b']' | b'}' | b':' | b'\n');
        if is_finished && (at == start + 1 || byte_at(text, start) != b'0') {
            self.token.number = value.into();
            return self.finish(TokenKind::Number, at);
        }
        match self.any_number(text, start) {
            Ok((kind, end)) => {
                let after = code_point_at(text, end).0;
                if is_word_start(after) || matches!(byte_at(text, end), b'0'..=b'9' | b'\\') {
                    return self.invalid(INVALID_TOKEN, end);
                }
                self.finish(kind, end);
            }
            Err(problem) => self.invalid(problem, start + 1),
        }
    }

    #[inline(never)]
    fn any_number<U: Unit>(&mut self, text: &[U], start: usize) -> Scanned {
        let mut at = start;
        if byte_at(text, start) == b'0' {
            match byte_at(text, start + 1) {
                b'x' | b'X' => return self.prefixed_number(text, start + 2, 16),
                b'o' | b'O' => return self.prefixed_number(text, start + 2, 8),
                b'b' | b'B' => return self.prefixed_number(text, start + 2, 2),
                b'_' => return Err("Numeric separator can not be used after leading 0"),
                b'0'..=b'9' => {
                    while byte_at(text, at).is_ascii_digit() {
                        at += 1;
                    }
                    if (start..at).all(|index| byte_at(text, index) < b'8') {
                        self.token.legacy = Some(Legacy::OctalLiteral);
                        self.token.number = binary_value(&text[start..at], 8);
                        return Ok((TokenKind::Number, at));
                    }
                    self.token.legacy = Some(Legacy::LeadingZero);
                }
                _ => {}
            }
        }
        if at == start && byte_at(text, at) != b'.' {
            at = digits_end(text, at, 10)?;
            if byte_at(text, at) == b'n' {
                return Ok((TokenKind::BigInt, at + 1));
            }
        }
        if byte_at(text, at) == b'.' {
            at += 1;
            if byte_at(text, at).is_ascii_digit() {
                at = digits_end(text, at, 10)?;
            }
        }
        if matches!(byte_at(text, at), b'e' | b'E') {
            at = digits_end(text, at + 1 + usize::from(matches!(byte_at(text, at + 1), b'+' | b'-')), 10)?;
        }
        let digits: String = (start..at).map(|index| char::from(byte_at(text, index))).filter(|&c| c != '_').collect();
        self.token.number = digits.parse().map_err(|_| INVALID_TOKEN)?;
        Ok((TokenKind::Number, at))
    }

    fn prefixed_number<U: Unit>(&mut self, text: &[U], start: usize, radix: u32) -> Scanned {
        let end = digits_end(text, start, radix)?;
        if byte_at(text, end) == b'n' {
            return Ok((TokenKind::BigInt, end + 1));
        }
        self.token.number = binary_value(&text[start..end], radix);
        Ok((TokenKind::Number, end))
    }
}

/// The end of one or more digits, with single separators between them.
fn digits_end<U: Unit>(text: &[U], mut at: usize, radix: u32) -> Result<usize, &'static str> {
    let is_digit = |at: usize| char::from(byte_at(text, at)).is_digit(radix);
    if !is_digit(at) {
        return Err(INVALID_TOKEN);
    }
    loop {
        at += 1;
        match byte_at(text, at) {
            b'_' if is_digit(at + 1) => {}
            b'_' if byte_at(text, at + 1) == b'_' => return Err("Only one underscore is allowed as numeric separator"),
            b'_' => return Err("Numeric separators are not allowed at the end of numeric literals"),
            _ if is_digit(at) => {}
            _ => return Ok(at),
        }
    }
}

/// The correctly rounded value of digits whose radix is a power of two.
fn binary_value<U: Unit>(digits: &[U], radix: u32) -> f64 {
    let (mut mantissa, mut scale) = (0_u64, 1.0);
    for digit in (0..digits.len()).filter_map(|index| char::from(byte_at(digits, index)).to_digit(radix)) {
        if mantissa >> 60 == 0 {
            mantissa = mantissa * u64::from(radix) + u64::from(digit);
        } else {
            // Past 60 bits, a digit can only break a tie.
            mantissa |= u64::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    mantissa as f64 * scale
}
