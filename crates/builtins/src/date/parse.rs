//! Reading dates: the ISO format of the specification, and the free-form ones that V8 accepts.
//!
//! The ISO reader goes first. Where the text stops being ISO before a `T`, the free-form reader takes over with the
//! numbers read so far. It sorts each token into the date, the time or the zone.

use super::calendar::{self, MS_PER_MINUTE};
use glowplug_vm::for_builtins::{Units, is_whitespace};

pub enum Parsed {
    Utc(f64),
    Local(f64),
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// Its first nine significant digits, and how many digits it has in all.
    Number {
        value: i32,
        digits: usize,
    },
    Sign(i32),
    Colon,
    Dot,
    CloseParenthesis,
    Space,
    Month(i32),
    /// The hours that `AM` or `PM` adds.
    Meridiem(i32),
    /// A zone's name, as hours ahead of UTC.
    Zone(i32),
    Z,
    T,
    Word,
    Other,
    End,
}

fn classify(word: Units) -> Token {
    let mut start = [0; 3];
    for (letter, unit) in start.iter_mut().zip(word.iter()) {
        *letter = u8::try_from(unit).unwrap_or(u8::MAX).to_ascii_lowercase();
    }
    if let Some(month) = super::format::MONTHS.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(&start)) {
        return Token::Month(month as i32 + 1);
    }
    match &start {
        _ if word.len() > 3 => Token::Word,
        b"am\0" => Token::Meridiem(0),
        b"pm\0" => Token::Meridiem(12),
        b"z\0\0" => Token::Z,
        b"t\0\0" => Token::T,
        b"ut\0" | b"utc" | b"gmt" => Token::Zone(0),
        b"edt" => Token::Zone(-4),
        b"est" | b"cdt" => Token::Zone(-5),
        b"cst" | b"mdt" => Token::Zone(-6),
        b"mst" | b"pdt" => Token::Zone(-7),
        b"pst" => Token::Zone(-8),
        _ => Token::Word,
    }
}

/// The milliseconds that a number means after a decimal point.
fn milliseconds(token: Token) -> Option<i32> {
    let Token::Number { value, digits } = token else { return None };
    Some((i64::from(value) * 1000 / 10i64.pow(digits.min(9) as u32)) as i32)
}

/// Up to `N` numbers, in the order in which they were read.
struct Numbers<const N: usize> {
    values: [i32; N],
    len: usize,
}

impl<const N: usize> Numbers<N> {
    fn push(&mut self, value: i32) -> Option<()> {
        *self.values.get_mut(self.len)? = value;
        self.len += 1;
        Some(())
    }
}

struct Offset {
    sign: i32,
    hours: i32,
    /// `None` while a colon has promised them.
    minutes: Option<i32>,
}

impl Offset {
    fn whole_hours(hours: i32) -> Option<Offset> {
        Some(Offset { sign: if hours < 0 { -1 } else { 1 }, hours: hours.abs(), minutes: Some(0) })
    }
}

struct Reader<'a> {
    rest: Units<'a>,
    next: Token,
    date: Numbers<3>,
    month: Option<i32>,
    time: Numbers<4>,
    meridiem: Option<i32>,
    offset: Option<Offset>,
}

impl<'a> Reader<'a> {
    fn take_while(&mut self, mut belongs: impl FnMut(u16) -> bool) -> Units<'a> {
        let len = self.rest.iter().position(|unit| !belongs(unit)).unwrap_or(self.rest.len());
        let taken = self.rest.slice(0, len);
        self.rest = self.rest.slice(len, self.rest.len());
        taken
    }

    fn scan(&mut self) -> Token {
        let is_digit = |unit: u16| (0x30..=0x39).contains(&unit);
        let is_letter = |unit: u16| unit >= u16::from(b'A') && !is_whitespace(unit);
        let Some(first) = self.rest.get(0).filter(|&unit| unit != 0) else { return Token::End };
        if is_digit(first) {
            let digits = self.take_while(is_digit);
            let significant = digits.iter().map(|unit| i32::from(unit) - 0x30).skip_while(|&digit| digit == 0).take(9);
            return Token::Number { value: significant.fold(0, |sum, digit| sum * 10 + digit), digits: digits.len() };
        }
        if is_letter(first) {
            return classify(self.take_while(is_letter));
        }
        self.rest = self.rest.slice(1, self.rest.len());
        match u8::try_from(first) {
            Ok(b'+') => Token::Sign(1),
            Ok(b'-') => Token::Sign(-1),
            Ok(b':') => Token::Colon,
            Ok(b'.') => Token::Dot,
            Ok(b')') => Token::CloseParenthesis,
            Ok(b'(') => {
                let mut depth = 1;
                self.take_while(|unit| {
                    let inside = depth > 0 && unit != 0;
                    depth += i32::from(unit == u16::from(b'(')) - i32::from(unit == u16::from(b')'));
                    inside
                });
                Token::Other
            }
            _ if is_whitespace(first) => Token::Space,
            _ => Token::Other,
        }
    }

    fn advance(&mut self) -> Token {
        let following = self.scan();
        std::mem::replace(&mut self.next, following)
    }

    fn eat(&mut self, token: Token) -> bool {
        self.next == token && self.advance() == token
    }

    /// A number of exactly `width` digits, within `range`.
    fn fixed(&mut self, width: usize, range: std::ops::RangeInclusive<i32>) -> Option<i32> {
        let Token::Number { value, digits } = self.next else { return None };
        (digits == width && range.contains(&value)).then(|| self.advance())?;
        Some(value)
    }

    /// Reads as much of an ISO date as there is. `Some(true)` if that is all of one.
    fn iso_date(&mut self) -> Option<bool> {
        let year = match self.next {
            Token::Sign(sign) => {
                self.advance();
                self.fixed(6, 0..=999_999).filter(|&year| year != 0 || sign > 0).map(|year| sign * year)
            }
            _ => self.fixed(4, 0..=9999),
        };
        let Some(year) = year else { return Some(false) };
        self.date.push(year)?;
        for last in [12, 31] {
            if !self.eat(Token::Sign(-1)) {
                break;
            }
            let Some(number) = self.fixed(2, 1..=last) else { return Some(false) };
            self.date.push(number)?;
        }
        Some(matches!(self.next, Token::T | Token::End))
    }

    fn iso_time(&mut self) -> Option<()> {
        let hour = self.fixed(2, 0..=24)?;
        self.eat(Token::Colon).then_some(())?;
        self.time.values = [hour, self.fixed(2, 0..=59)?, 0, 0];
        if self.eat(Token::Colon) {
            self.time.values[2] = self.fixed(2, 0..=59)?;
            if self.eat(Token::Dot) {
                let fraction = self.advance();
                self.time.values[3] = milliseconds(fraction)?;
                (hour < 24 || matches!(fraction, Token::Number { value: 0, .. })).then_some(())?;
            }
        }
        if self.eat(Token::Z) {
            self.offset = Offset::whole_hours(0);
        } else if let Token::Sign(sign) = self.next {
            self.advance();
            let (hours, minutes) = match self.fixed(4, 0..=2359) {
                Some(both) => (both / 100, both % 100),
                None => (self.fixed(2, 0..=23).filter(|_| self.eat(Token::Colon))?, self.fixed(2, 0..=59)?),
            };
            self.offset = Some(Offset { sign, hours, minutes: Some((minutes < 60).then_some(minutes)?) });
        }
        (self.next == Token::End).then_some(())
    }

    fn continues_time(&self, number: i32) -> bool {
        matches!((self.time.len, number), (1 | 2, 0..60) | (3, 0..1000))
    }

    fn end_time(&mut self, number: i32) {
        self.time.push(number);
        self.time.len = self.time.values.len();
    }

    fn free_number(&mut self, number: i32) -> Option<()> {
        if self.eat(Token::Colon) {
            if self.eat(Token::Colon) {
                (self.time.len == 0).then_some(())?;
                self.time.push(number)?;
                return self.time.push(0);
            }
            self.eat(Token::Dot);
            return self.time.push(number);
        }
        if self.eat(Token::Dot) && self.continues_time(number) {
            self.time.push(number)?;
            let fraction = milliseconds(self.advance())?;
            self.end_time(fraction);
        } else if let Some(Offset { minutes: minutes @ None, .. }) = &mut self.offset
            && number < 60
        {
            *minutes = Some(number);
        } else if self.continues_time(number) {
            self.end_time(number);
            matches!(self.next, Token::End | Token::Space | Token::Z | Token::Sign(_)).then_some(())?;
        } else {
            self.date.push(number)?;
            self.eat(Token::Sign(-1));
        }
        Some(())
    }

    fn free_offset(&mut self, sign: i32) -> Option<()> {
        let (value, digits) = match self.next {
            Token::Number { value, digits } => (self.advance(), (value, digits)).1,
            _ => (0, 0),
        };
        let (hours, minutes) = match digits {
            _ if self.next == Token::Colon => (value, None),
            1 | 2 => (value, Some(0)),
            3 | 4 => (value / 100, Some(value % 100)),
            _ => return None,
        };
        self.offset = Some(Offset { sign, hours, minutes });
        Some(())
    }

    fn free_form(&mut self) -> Option<()> {
        // Words and punctuation that mean nothing are skipped, but only before the first number.
        let mut after_number = self.date.len > 0;
        loop {
            let in_utc = matches!(self.offset, Some(Offset { hours: 0, minutes: Some(0), .. }));
            match self.advance() {
                Token::End => return Some(()),
                Token::Number { value, .. } => {
                    after_number = true;
                    self.free_number(value)?;
                }
                Token::Meridiem(hours) if self.time.len > 0 => self.meridiem = Some(hours),
                Token::Month(month) => {
                    self.month = Some(month);
                    self.eat(Token::Sign(-1));
                }
                Token::Zone(hours) if after_number => self.offset = Offset::whole_hours(hours),
                Token::Z if after_number => self.offset = Offset::whole_hours(0),
                Token::Meridiem(_) | Token::Zone(_) | Token::Z | Token::T | Token::Word => {
                    (!after_number && !matches!(self.next, Token::Number { .. })).then_some(())?;
                }
                Token::Sign(sign) if in_utc || self.time.len > 0 => self.free_offset(sign)?,
                Token::Sign(_) | Token::CloseParenthesis if after_number => return None,
                _ => {}
            }
        }
    }

    /// The year, month and day that free-form numbers mean.
    fn free_date(&self) -> Option<[i32; 3]> {
        let [first, second, third] = (self.date.len > 0).then_some(self.date.values)?;
        let (year, month, day) = match (self.month, (1..=31).contains(&first)) {
            (None, false) => (first, second, third),
            (None, true) => (third, first, second),
            (Some(month), false) => (first, month, second),
            (Some(month), true) => (second, month, first),
        };
        let century = match year {
            0..50 => 2000,
            50..100 => 1900,
            _ => 0,
        };
        ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some([century + year, month, day])
    }
}

pub fn parse(text: Units) -> Option<Parsed> {
    let (date, time) = (Numbers { values: [1; 3], len: 0 }, Numbers { values: [0; 4], len: 0 });
    let mut reader = Reader { rest: text, next: Token::End, date, month: None, time, meridiem: None, offset: None };
    reader.advance();
    let [year, month, day] = if reader.iso_date()? {
        if reader.eat(Token::T) {
            reader.iso_time()?;
        } else {
            reader.offset = Offset::whole_hours(0);
        }
        reader.date.values
    } else {
        reader.free_form()?;
        reader.free_date()?
    };
    let [mut hour, minute, second, millisecond] = reader.time.values;
    if let Some(added) = reader.meridiem {
        hour = (hour <= 12).then_some(hour % 12 + added)?;
    }
    matches!([hour, minute, second, millisecond], [0..24, 0..60, 0..60, 0..1000] | [24, 0, 0, 0]).then_some(())?;
    let time = calendar::join([year, month - 1, day, hour, minute, second, millisecond].map(f64::from));
    Some(match reader.offset {
        Some(Offset { sign, hours, minutes }) => {
            let minutes = i64::from(sign) * (i64::from(hours) * 60 + i64::from(minutes.unwrap_or(0)));
            Parsed::Utc(time - (minutes * MS_PER_MINUTE) as f64)
        }
        None => Parsed::Local(time),
    })
}
