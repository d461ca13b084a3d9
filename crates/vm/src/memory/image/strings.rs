//! Finding out whether an image would hold a given string, or something that was made from it.
//!
//! A *marked* string is a copy of a text that has sixteen bits to each unit, though eight would do. No script can tell, and joining
//! strings keeps the wider form. So the folder that a program asked for can be told from the same folder in its own file's name,
//! even after a path has been made of it.

use super::ImageContents;
use super::survey::{Survey, as_slice};
use crate::Vm;
use crate::buffer::Buffer;
use crate::code::Script;
use crate::execution::Completion;
use crate::memory::{Bytes, Cell, Kind};
use crate::object::Object;
use crate::value::{JsString, Units};
use memchr::memmem;
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// A shorter text is in other wide strings by chance.
const SHORTEST_FOLLOWED: usize = 4;
/// A shorter text is in other data by chance.
const SHORTEST_RECOGNIZED: usize = 8;
/// The same, for a text that has both letters and digits.
const SHORTEST_MIXTURE: usize = 6;
/// Unrelated paths share fewer folders than this.
const TELLING_FOLDERS: usize = 2;
const SLASH: u16 = b'/' as u16;

/// What is known of a marked string. It does not keep the string alive.
#[derive(Clone)]
pub struct StringMark {
    cell: u32,
    text: Vec<u16>,
}

/// How much of a marked string an image would hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Remains {
    Nothing,
    /// Its text, or a telling part of that, is in another string or a buffer.
    Text,
    /// The string itself, or a slice of it.
    Itself,
}

/// A text as each form of string, and a buffer, would have it.
struct Forms {
    latin1: Option<Vec<u8>>,
    utf16: Vec<u8>,
    utf8: Vec<u8>,
}

impl Forms {
    fn of(text: &[u16]) -> Forms {
        let units = Units::Utf16(text);
        Forms {
            latin1: units.iter().map(|unit| u8::try_from(unit).ok()).collect(),
            utf16: units.iter().flat_map(u16::to_ne_bytes).collect(),
            utf8: units.to_rust().into_bytes(),
        }
    }

    fn is_in(&self, vm: &Vm, string: JsString) -> bool {
        let needle = if string.is_wide(vm) { Some(&self.utf16) } else { self.latin1.as_ref() };
        needle.zip(string.as_flat(vm)).is_some_and(|(needle, flat)| {
            memmem::find(vm.heap.region.slice(flat.data(vm), flat.units(vm).byte_len() as u32), needle).is_some()
        })
    }

    fn is_in_any(&self, vm: &Vm, strings: &[JsString]) -> bool {
        strings.iter().any(|&string| self.is_in(vm, string))
    }
}

impl Vm {
    /// A string with the same text, for [`Vm::find_remains`]. All strings of one character are the same, and are not marked.
    pub fn marked_copy(&mut self, string: JsString) -> Completion<(JsString, StringMark)> {
        let text: Vec<u16> = string.flatten(self).units(self).iter().collect();
        let copy = JsString::from_units(self, Units::Utf16(&text))?;
        Ok((copy, StringMark { cell: copy.0, text }))
    }

    /// Collects as writing an image does, so no script may be running. Scripts that have died explain a text only if they are kept.
    pub fn find_remains(&mut self, marks: &[StringMark]) -> Vec<Remains> {
        self.with_image_collected(ImageContents::Warm, |vm| vm.marks_found(marks))
    }

    fn marks_found(&self, marks: &[StringMark]) -> Vec<Remains> {
        let texts = Texts::of(self);
        let remains = |mark: &StringMark| match mark {
            _ if texts.has_cell(JsString(mark.cell), &mark.text) => Remains::Itself,
            _ if texts.has_derived(&mark.text) || texts.has_copy(&mark.text) || texts.has_part(&mark.text) => {
                Remains::Text
            }
            _ => Remains::Nothing,
        };
        marks.iter().map(remains).collect()
    }
}

/// The strings and buffers that an image would hold.
struct Texts<'a> {
    vm: &'a Vm,
    /// The strings that have units of their own, which slices share.
    owners: FxHashSet<JsString>,
    /// Without those of the image that the runtime started from, which are older than any mark.
    strings: Vec<JsString>,
    /// Those that are wider than they need to be, as one is that was made from a marked string.
    derived: Vec<JsString>,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The names and sources of the program's scripts. A text that is in one of them may have come from there.
    written: Vec<JsString>,
}

fn is_ascii(unit: u16, test: fn(&u8) -> bool) -> bool {
    u8::try_from(unit).is_ok_and(|byte| test(&byte))
}

/// Words and numbers turn up by chance far more often than a mixture does.
fn has_letter_and_digit(text: &[u16]) -> bool {
    let has = |test: fn(&u8) -> bool| text.iter().any(|&unit| is_ascii(unit, test));
    has(u8::is_ascii_alphabetic) && has(u8::is_ascii_digit)
}

/// Whether the program may have made up the source, and so put any text in it.
fn is_made_up(vm: &Vm, script: Script) -> bool {
    let is_file = || ["/", "file:"].iter().any(|start| script.name(vm).to_rust(vm).starts_with(start));
    // The host's own loader gives a script no importer.
    script.has(vm, Script::EVAL) || (script.importer(vm).is_some() && !is_file())
}

impl<'a> Texts<'a> {
    fn of(vm: &'a Vm) -> Texts<'a> {
        let survey = Survey::of(vm);
        let mut strings: Vec<JsString> = survey.of_kind(Kind::String);
        strings.retain(|string| !vm.heap.is_immortal(string.0));
        let owner = |string: JsString| as_slice(vm, string.0).map_or(string, |slice| slice.left(vm));
        let is_marked = |string: &JsString| {
            let units = owner(*string).as_flat(vm).map(|flat| flat.units(vm));
            matches!(units, Some(Units::Utf16(units)) if units.iter().all(|&unit| unit <= u8::MAX.into()))
        };

        let mut scripts: Vec<Script> = survey.of_kind(Kind::Script);
        let kept = vm.coverage.kept_aside.into_iter().flat_map(|table| table.entries(vm));
        scripts.extend(kept.map(|(script, _)| script.assume::<Script>()));
        scripts.retain(|&script| !is_made_up(vm, script));

        let stores: Vec<Bytes> = survey.of_kind(Kind::BufferBytes);
        let objects = survey.cells.iter().map(|&cell| Object::at(cell)).filter(|object| object.kind(vm).is_binary());
        let outside = objects
            .filter_map(|object| Buffer::from_value(vm, object.into()))
            .filter(|buffer| buffer.has_outside_store(vm))
            .map(|buffer| vm.heap.region.read_span::<u8>(buffer.span(vm)));
        Texts {
            vm,
            owners: strings.iter().map(|&string| owner(string)).collect(),
            derived: strings.iter().copied().filter(is_marked).collect(),
            buffers: stores.iter().map(|bytes| Cow::Borrowed(bytes.get(vm))).chain(outside).collect(),
            written: scripts.iter().flat_map(|script| [script.name(vm), *script.source(vm)]).collect(),
            strings,
        }
    }

    /// The cell's place may have gone to another string.
    fn has_cell(&self, string: JsString, text: &[u16]) -> bool {
        self.owners.contains(&string)
            && string.is_wide(self.vm)
            && string.as_flat(self.vm).is_some_and(|flat| flat.units(self.vm) == Units::Utf16(text))
    }

    /// A string that kept the mark has the text. For a path, its first folders are enough, since `..` drops the others.
    fn has_derived(&self, text: &[u16]) -> bool {
        let is_in_derived = |text: &[u16]| Forms::of(text).is_in_any(self.vm, &self.derived);
        let first_folders = text.strip_prefix(&[SLASH]).and_then(|path| {
            let mut slashes = (0..path.len()).filter(|&index| path[index] == SLASH);
            slashes.nth(TELLING_FOLDERS - 1).map(|end| &path[..end])
        });
        [Some(text), first_folders]
            .into_iter()
            .flatten()
            .any(|text| text.len() >= SHORTEST_FOLLOWED && is_in_derived(text))
    }

    /// The whole text is in a string or a buffer. One that is short counts only as a whole string.
    fn has_copy(&self, text: &[u16]) -> bool {
        let (vm, forms) = (self.vm, Forms::of(text));
        let shortest = if has_letter_and_digit(text) { SHORTEST_MIXTURE } else { SHORTEST_RECOGNIZED };
        let is_found = if text.len() >= shortest {
            forms.is_in_any(vm, &self.strings)
                || self.buffers.iter().any(|bytes| memmem::find(bytes, &forms.utf8).is_some())
        } else {
            let is_equal = |&string: &JsString| string.len(vm) as usize == text.len() && forms.is_in(vm, string);
            text.len() >= SHORTEST_FOLLOWED && self.strings.iter().any(is_equal)
        };
        is_found && !forms.is_in_any(vm, &self.written)
    }

    /// A string is a stretch of the text, or there is a copy of one of its words that looks like a key.
    fn has_part(&self, text: &[u16]) -> bool {
        let vm = self.vm;
        let is_stretch = |string: &JsString| {
            let fits = (SHORTEST_RECOGNIZED..text.len()).contains(&(string.len(vm) as usize));
            let Some(flat) = string.as_flat(vm).filter(|_| fits) else { return false };
            let part: Vec<u16> = flat.units(vm).iter().collect();
            // A list of folders often has those that the loader has searched.
            part.first() != Some(&SLASH)
                && text.windows(part.len()).any(|window| window == part)
                && !Forms::of(&part).is_in_any(vm, &self.written)
        };
        let mut words = text.split(|&unit| !is_ascii(unit, u8::is_ascii_alphanumeric));
        self.strings.iter().any(is_stretch)
            || words.any(|word| word.len() >= SHORTEST_RECOGNIZED && has_letter_and_digit(word) && self.has_copy(word))
    }
}
