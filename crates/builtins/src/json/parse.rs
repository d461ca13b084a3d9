//! Reading JSON, without recursion, so that any depth fits.

use super::complaint::{self, TRAILING_TEXT};
use super::revive::Records;
use glowplug_vm::for_builtins::{
    Cell, Completion, Flat, Intrinsic, JsString, Kind, List, Object, PropertyKey, Shape, StringBuilder, Throw, Units,
    Value, Vm, number,
};

/// An object with more members than this keeps the rest out of line.
const MAX_INLINE_MEMBERS: usize = 32;
const FOLLOWERS: usize = 64;

pub trait Unit: Copy + Into<u16> {
    fn units(text: &[Self]) -> Units<'_>;

    /// How many units at the start need no escape in a string, surrogates aside.
    fn plain_prefix(text: &[Self]) -> usize;

    /// Whether the text starts with the string.
    #[inline(always)]
    fn starts_with(vm: &Vm, text: &[Self], start: Flat) -> bool {
        text.get(..start.len(vm) as usize).is_some_and(|head| Self::units(head) == start.units(vm))
    }
}

/// Sets the top bit of the first byte that needs an escape, and of none before it.
#[inline(always)]
pub fn first_special(word: u64) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    // Subtracting borrows first in the lowest byte that is below the subtrahend, and sets its top bit.
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
    (below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1)) & (ONES * 0x80)
}

fn is_plain(unit: u16) -> bool {
    unit >= 0x20 && unit != 0x22 && unit != 0x5c
}

impl Unit for u8 {
    fn units(text: &[u8]) -> Units<'_> {
        Units::Latin1(text)
    }

    #[inline]
    fn plain_prefix(text: &[u8]) -> usize {
        let (words, tail) = text.as_chunks::<8>();
        for (index, &word) in words.iter().enumerate() {
            let special = first_special(u64::from_le_bytes(word));
            if special != 0 {
                return 8 * index + special.trailing_zeros() as usize / 8;
            }
        }
        8 * words.len() + tail.iter().take_while(|&&byte| is_plain(byte.into())).count()
    }

    #[inline(always)]
    fn starts_with(vm: &Vm, text: &[u8], start: Flat) -> bool {
        let Some((&head, (units, len))) = text.first_chunk().zip(start.short_latin1(vm)) else {
            return matches!(start.units(vm), Units::Latin1(units) if text.starts_with(units));
        };
        (u128::from_le_bytes(head) ^ u128::from_le_bytes(units)).trailing_zeros() as usize >= 8 * len
    }
}

impl Unit for u16 {
    fn units(text: &[u16]) -> Units<'_> {
        Units::Utf16(text)
    }

    #[inline]
    fn plain_prefix(text: &[u16]) -> usize {
        text.iter().take_while(|&&unit| is_plain(unit)).count()
    }
}

/// An array or object whose end is yet to come.
#[derive(Clone, Copy)]
struct Open {
    is_object: bool,
    /// Where its members start in `pending`.
    first_member: u32,
    first_record: u32,
}

struct Parser<'a, U> {
    text: &'a [U],
    position: usize,
    /// The members of all that is open: values, each after its key in an object.
    pending: List,
    unescaped: StringBuilder,
    /// The shape of the last object with each number of members. The next such object usually has it too.
    recent_shapes: [Option<Shape>; MAX_INLINE_MEMBERS + 1],
    /// By a hash of a key, the one that last came after it in the text. None of them needs an escape.
    followers: [Option<JsString>; FOLLOWERS],
    /// The hash of the latest key.
    latest: usize,
}

impl<'a, U: Unit> Parser<'a, U> {
    /// Zero at the end, and 0xff for any unit beyond it.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.position).map_or(0, |&unit| unit.into().min(0xff) as u8)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        // Adding `usize::from(found)` instead is miscompiled once inlined: https://github.com/rust-lang/rust/issues/158206
        if found {
            self.position += 1;
        }
        found
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        while matches!(self.peek(), b' ' | b'\n' | b'\r' | b'\t') {
            self.position += 1;
        }
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.skip_space();
        self.eat(byte)
    }

    #[cold]
    fn fail(&self, vm: &mut Vm, problem: &str) -> Throw {
        vm.syntax_error(&complaint::message(U::units(self.text), self.position, problem))
    }

    fn word(&mut self, vm: &mut Vm, word: &[u8], value: Value) -> Completion {
        if word.iter().all(|&letter| self.eat(letter)) { Ok(value) } else { Err(self.fail(vm, "")) }
    }

    /// One or more. Gives their value, if there are few.
    #[inline(always)]
    fn digits(&mut self, vm: &mut Vm, problem: &str) -> Completion<u32> {
        let (start, mut sum) = (self.position, 0u32);
        while let digit @ b'0'..=b'9' = self.peek() {
            sum = sum.wrapping_mul(10).wrapping_add(u32::from(digit - b'0'));
            self.position += 1;
        }
        if self.position == start { Err(self.fail(vm, problem)) } else { Ok(sum) }
    }

    fn number(&mut self, vm: &mut Vm) -> Completion {
        let (start, negative) = (self.position, self.eat(b'-'));
        let whole = if self.eat(b'0') { 0 } else { self.digits(vm, "No number after minus sign")? };
        match self.peek() {
            b'0'..=b'9' => return Err(self.fail(vm, "")),
            b'.' | b'e' | b'E' => {}
            _ if self.position - start > 9 || (negative && whole == 0) => {}
            _ => return Ok(Value::int(if negative { -(whole as i32) } else { whole as i32 })),
        }
        if self.eat(b'.') {
            self.digits(vm, "Unterminated fractional number")?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            self.position += usize::from(matches!(self.peek(), b'+' | b'-'));
            self.digits(vm, "Exponent part is missing a number")?;
        }
        Ok(Value::number(number::from_units(U::units(&self.text[start..self.position]))))
    }

    fn escape(&mut self, vm: &mut Vm) -> Completion<u16> {
        let unit = match self.peek() {
            literal @ (b'"' | b'\\' | b'/') => literal.into(),
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => 0x0a,
            b'r' => 0x0d,
            b't' => 0x09,
            b'u' => (0..4).try_fold(0, |sum, _| {
                self.position += 1;
                let digit = char::from(self.peek()).to_digit(16).ok_or_else(|| self.fail(vm, "Bad Unicode escape"))?;
                Ok(sum << 4 | digit as u16)
            })?,
            _ if self.text.get(self.position).is_none_or(|&unit| unit.into() > 0xff) => return Err(self.fail(vm, "")),
            _ => return Err(self.fail(vm, "Bad escaped character")),
        };
        self.position += 1;
        Ok(unit)
    }

    #[inline(always)]
    fn plain_run(&mut self) -> Units<'a> {
        let rest = &self.text[self.position..];
        let len = U::plain_prefix(rest);
        self.position += len;
        U::units(&rest[..len])
    }

    /// The contents of a string whose opening quote has been read.
    #[inline(always)]
    fn string(&mut self, vm: &mut Vm) -> Completion<Units<'_>> {
        let run = self.plain_run();
        // Wide text goes through the builder, which makes it narrow if it can.
        if size_of::<U>() == 1 && self.eat(b'"') { Ok(run) } else { self.rest_of_string(vm, run) }
    }

    fn rest_of_string(&mut self, vm: &mut Vm, mut run: Units<'a>) -> Completion<Units<'_>> {
        self.unescaped.clear();
        loop {
            self.unescaped.push_units(run);
            if self.eat(b'"') {
                return Ok(self.unescaped.units());
            }
            if !self.eat(b'\\') {
                let at_end = self.position == self.text.len();
                return Err(self
                    .fail(vm, if at_end { "Unterminated string" } else { "Bad control character in string literal" }));
            }
            let unit = self.escape(vm)?;
            self.unescaped.push_unit(unit);
            run = self.plain_run();
        }
    }

    /// Takes the rest of a key, if it is the one that came here before. That saves hashing it.
    #[inline(always)]
    fn expected_key(&mut self, vm: &Vm) -> Option<PropertyKey> {
        let expected = self.followers[self.latest]?;
        let (name, rest) = (expected.as_flat(vm)?, &self.text[self.position..]);
        let len = name.len(vm) as usize;
        ((*rest.get(len)?).into() == u16::from(b'"') && U::starts_with(vm, rest, name)).then_some(())?;
        self.position += len + 1;
        Some(PropertyKey::from_stored(expected.into()))
    }

    fn any_key(&mut self, vm: &mut Vm) -> Completion<PropertyKey> {
        let start = self.position;
        let units = self.string(vm)?;
        let (length, key) = (units.len(), vm.key_from_units(units));
        self.followers[self.latest] = key.as_atom().filter(|_| start + length + 1 == self.position);
        Ok(key)
    }

    /// A member's key and colon.
    #[inline]
    fn key(&mut self, vm: &mut Vm, problem: &str) -> Completion<()> {
        if !self.eat_token(b'"') {
            return Err(self.fail(vm, problem));
        }
        let key = self.expected_key(vm).map_or_else(|| self.any_key(vm), Ok)?;
        self.latest = (key.offset().wrapping_mul(0x9e37_79b9) >> (u32::BITS - FOLLOWERS.ilog2())) as usize;
        if !self.eat_token(b':') {
            return Err(self.fail(vm, "Expected ':' after property name"));
        }
        self.pending.push(vm, key.to_stored())
    }

    fn array(&self, vm: &mut Vm, first: u32) -> Completion<Object> {
        Object::array_from_list_tail(vm, &self.pending, first)
    }

    fn object(&mut self, vm: &mut Vm, first: u32) -> Completion<Object> {
        let (members, count) = (&self.pending, (self.pending.len() - first) / 2);
        let capacity = (count as usize).min(MAX_INLINE_MEMBERS);
        let (key, value) = (
            |vm: &Vm, index| members.get(vm, first + 2 * index),
            |vm: &Vm, index| members.get(vm, first + 2 * index + 1),
        );
        if let Some(shape) = self.recent_shapes[capacity].filter(|shape| shape.count(vm) == count) {
            let names = shape.enumerable_names(vm)?;
            if (0..count).all(|index| names.get(vm, index) == key(vm, index)) {
                return Ok(Object::with_slots(vm, shape, value));
            }
        }
        let root = Shape::root(vm, Some(vm.intrinsic(Intrinsic::ObjectPrototype)), Kind::Ordinary, capacity as u8)?;
        let object = Object::with_shape(vm, root);
        for index in 0..count {
            object.create_data_property(vm, PropertyKey::from_stored(key(vm, index)), value(vm, index))?;
        }
        self.recent_shapes[capacity] = Some(object.shape(vm)).filter(|shape| !shape.has(vm, Shape::OWNED));
        Ok(object)
    }

    /// Reads a primitive or an empty array or object. For any other, reads up to its first value and gives `None`.
    #[inline(always)]
    fn begin_value(&mut self, vm: &mut Vm) -> Completion<Option<Value>> {
        Ok(Some(match self.peek() {
            b'-' | b'0'..=b'9' => self.number(vm)?,
            b't' => self.word(vm, b"true", Value::TRUE)?,
            b'f' => self.word(vm, b"false", Value::FALSE)?,
            b'n' => self.word(vm, b"null", Value::NULL)?,
            _ if self.eat(b'"') => {
                let units = self.string(vm)?;
                JsString::from_units(vm, units)?.into()
            }
            _ if self.eat(b'[') => return Ok(self.eat_token(b']').then(|| Object::new_array(vm).into())),
            _ if !self.eat(b'{') => return Err(self.fail(vm, "")),
            _ if self.eat_token(b'}') => Object::new(vm).into(),
            _ => return self.key(vm, "Expected property name or '}'").map(|()| None),
        }))
    }

    /// After a member: reads up to the next value and gives `None`, or closes the array or object.
    #[inline(always)]
    fn continue_container(&mut self, vm: &mut Vm, open: Open) -> Completion<Option<Object>> {
        if self.eat_token(b',') {
            return if open.is_object {
                self.key(vm, "Expected double-quoted property name").map(|()| None)
            } else {
                Ok(None)
            };
        }
        let closed = match open.is_object {
            true if self.eat(b'}') => self.object(vm, open.first_member)?,
            true => return Err(self.fail(vm, "Expected ',' or '}' after property value")),
            false if self.eat(b']') => self.array(vm, open.first_member)?,
            false => return Err(self.fail(vm, "Expected ',' or ']' after array element")),
        };
        self.pending.truncate(open.first_member);
        Ok(Some(closed))
    }

    fn document(&mut self, vm: &mut Vm, mut records: Option<&mut Records>) -> Completion {
        let mut stack = smallvec::SmallVec::<[Open; 16]>::new();
        loop {
            vm.poll()?;
            self.skip_space();
            let (start, first_record) = (self.position as u32, records.as_ref().map_or(0, |records| records.len()));
            let mut current = Open { is_object: self.peek() == b'{', first_member: self.pending.len(), first_record };
            let Some(mut value) = self.begin_value(vm)? else {
                stack.push(current);
                continue;
            };
            loop {
                if let Some(records) = &mut records {
                    let key = stack
                        .last()
                        .filter(|open| open.is_object)
                        .map(|_| self.pending.get(vm, self.pending.len() - 1));
                    records.add(vm, key, value, current.first_record, start..self.position as u32)?;
                }
                let Some(&open) = stack.last() else {
                    self.skip_space();
                    return if self.position == self.text.len() {
                        Ok(value)
                    } else {
                        Err(self.fail(vm, TRAILING_TEXT))
                    };
                };
                self.pending.push(vm, value)?;
                let Some(closed) = self.continue_container(vm, open)? else { break };
                (value, current) = (closed.into(), open);
                stack.pop();
            }
        }
    }
}

fn parse_units<U: Unit>(vm: &mut Vm, text: &[U], records: Option<&mut Records>) -> Completion {
    let (pending, unescaped) = (List::new(), StringBuilder::new());
    Parser { text, position: 0, pending, unescaped, recent_shapes: [None; _], followers: [None; _], latest: 0 }
        .document(vm, records)
}

pub fn parse(vm: &mut Vm, text: Flat, records: Option<&mut Records>) -> Completion {
    // The text is copied, since the heap cannot be borrowed while the parser allocates.
    match text.units(vm) {
        Units::Latin1(bytes) => {
            let copy = bytes.to_vec();
            parse_units(vm, &copy, records)
        }
        Units::Utf16(units) => {
            let copy = units.to_vec();
            parse_units(vm, &copy, records)
        }
    }
}
