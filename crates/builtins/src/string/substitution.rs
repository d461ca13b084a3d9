//! Replacement templates: `$&`, `$1` and their kin. <https://tc39.es/ecma262/#sec-getsubstitution>

use super::search;
use glowplug_vm::for_builtins::{Completion, Flat, JsString, Object, StringBuilder, Units, Value, Vm};

#[derive(Clone, Copy)]
pub enum Piece {
    /// A range of the template.
    Text(u32, u32),
    /// Zero is the whole match.
    Group(u32),
    /// The range of the template that holds a group's name.
    Named(u32, u32),
    Before,
    After,
}

/// What the `$` at `dollar` stands for, and where the template goes on.
fn reference(template: Units, dollar: usize, group_count: u32, names_end: Option<usize>) -> Option<(Piece, usize)> {
    let digit = |offset| char::from_u32(template.get(dollar + offset)?.into())?.to_digit(10);
    let piece = match u8::try_from(template.get(dollar + 1)?).ok()? {
        b'$' => Piece::Text(dollar as u32, dollar as u32 + 1),
        b'&' => Piece::Group(0),
        b'`' => Piece::Before,
        b'\'' => Piece::After,
        b'<' if names_end? > dollar => {
            let close = search::find(template, Units::Latin1(b">"), dollar)?;
            return Some((Piece::Named(dollar as u32 + 2, close as u32), close + 1));
        }
        _ => {
            let first = digit(1)?;
            let both = digit(2).map(|second| first * 10 + second).filter(|&group| group < group_count);
            let (group, end) = both.map_or((first, dollar + 2), |group| (group, dollar + 3));
            return (1..group_count).contains(&group).then_some((Piece::Group(group), end));
        }
    };
    Some((piece, dollar + 2))
}

#[inline]
pub fn is_literal(template: Units) -> bool {
    search::find(template, Units::Latin1(b"$"), 0).is_none()
}

/// `group_count` counts the whole match.
pub fn parse(template: Units, group_count: u32, has_names: bool) -> Vec<Piece> {
    let names_end = has_names.then(|| search::find_last(template, Units::Latin1(b">"), template.len())).flatten();
    let (mut pieces, mut text_start, mut from) = (Vec::new(), 0, 0);
    while let Some(dollar) = search::find(template, Units::Latin1(b"$"), from) {
        from = dollar + 1;
        if let Some((piece, end)) = reference(template, dollar, group_count, names_end) {
            pieces.extend((text_start < dollar).then_some(Piece::Text(text_start as u32, dollar as u32)));
            pieces.push(piece);
            (text_start, from) = (end, end);
        }
    }
    pieces.extend((text_start < template.len()).then_some(Piece::Text(text_start as u32, template.len() as u32)));
    pieces
}

/// An unchanged start or end of this many units is shared, so that a loop that eats a string by `replace` is linear.
const MIN_SHARED: u32 = 256;

/// Builds a copy of a string in which some ranges, taken in order, are replaced.
pub struct Splice {
    pub text: StringBuilder,
    subject: Flat,
    /// How much of the subject comes before `text`.
    shared_start: u32,
    /// All of the subject before this is dealt with.
    pub done: u32,
}

impl Splice {
    pub fn new(vm: &Vm, subject: Flat) -> Splice {
        Splice {
            text: StringBuilder::with_capacity(subject.len(vm).min(1 << 16) as usize + 16),
            subject,
            shared_start: 0,
            done: 0,
        }
    }

    #[inline]
    pub fn push_range(&mut self, vm: &Vm, source: Flat, start: u32, end: u32) {
        if start < end {
            self.text.push_units(source.units(vm).slice(start as usize, end as usize));
        }
    }

    /// Copies the subject up to `start` and skips it up to `end`. The caller then pushes the replacement.
    #[inline]
    pub fn cut(&mut self, vm: &mut Vm, start: u32, end: u32) -> Completion<()> {
        if start >= MIN_SHARED && self.done == 0 && self.text.is_empty() {
            self.shared_start = start;
        } else {
            self.push_range(vm, self.subject, self.done, start);
        }
        self.done = end;
        self.text.check_length(vm)?;
        vm.poll()
    }

    /// Pushes a template for the range that was last cut, which began at `start`. `push_group` deals with groups.
    #[inline]
    pub fn expand(
        &mut self,
        vm: &mut Vm,
        template: Flat,
        pieces: &[Piece],
        start: u32,
        mut push_group: impl FnMut(&mut Vm, &mut Splice, Piece) -> Completion<()>,
    ) -> Completion<()> {
        for &piece in pieces {
            match piece {
                Piece::Text(start, end) => self.push_range(vm, template, start, end),
                Piece::Before => self.push_range(vm, self.subject, 0, start),
                Piece::After => self.push_range(vm, self.subject, self.done, self.subject.len(vm)),
                Piece::Group(_) | Piece::Named(..) => push_group(vm, self, piece)?,
            }
            self.text.check_length(vm)?;
        }
        Ok(())
    }

    pub fn finish(mut self, vm: &mut Vm) -> Completion {
        let len = self.subject.len(vm);
        if len.saturating_sub(self.done) < MIN_SHARED {
            self.push_range(vm, self.subject, self.done, len);
            self.done = len;
        }
        let middle = self.text.finish(vm)?;
        replace_range(vm, self.subject, self.shared_start, self.done, middle)
    }
}

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub enum Replacement {
    Function(Object),
    Template(Flat),
}

impl Replacement {
    #[inline]
    pub fn from_value(vm: &mut Vm, value: Value) -> Completion<Replacement> {
        match value.as_callable(vm) {
            Some(function) => Ok(Replacement::Function(function)),
            None => value.to_flat(vm).map(Replacement::Template),
        }
    }
}

/// `subject` with one range replaced. The result shares the rest of a long subject.
pub fn replace_range(vm: &mut Vm, subject: Flat, start: u32, end: u32, with: JsString) -> Completion {
    let (before, after) = (subject.substring(vm, 0, start), subject.substring(vm, end, subject.len(vm)));
    Ok(before.concat(vm, with)?.concat(vm, after)?.into())
}
