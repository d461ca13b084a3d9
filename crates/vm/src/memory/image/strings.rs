//! Finding out whether an image would hold a given string, or something that was made from it.
//!
//! A *marked* string is a copy of a text that has sixteen bits to each unit, though eight would do. No script can tell, and joining
//! strings keeps the wider form. So the folder that a program asked for can be told from the same folder in its own file's name,
//! even after a path has been made of it.

use super::ImageContents;
use super::survey::{Survey, as_slice};
use crate::Vm;
use crate::code::Script;
use crate::execution::Completion;
use crate::memory::{Bytes, Cell, Kind};
use crate::value::{JsString, Units};
use memchr::memmem;
use rustc_hash::FxHashSet;

/// A shorter text is in other wide strings by chance.
const SHORTEST_FOLLOWED: usize = 4;
/// A shorter text is in other data by chance.
const SHORTEST_RECOGNIZED: usize = 8;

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
    /// Its text is in another string or a buffer.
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
    fn of(units: Units) -> Forms {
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
        let survey = Survey::of(self);
        let strings: Vec<JsString> = survey.of_kind(Kind::String);
        let owner = |string: JsString| as_slice(self, string.0).map_or(string, |slice| slice.left(self));
        let reached: FxHashSet<JsString> = strings.iter().map(|&string| owner(string)).collect();
        let is_marked = |string: &JsString| {
            let units = owner(*string).as_flat(self).map(|flat| flat.units(self));
            matches!(units, Some(Units::Utf16(units)) if units.iter().all(|&unit| unit <= u8::MAX.into()))
        };
        let derived: Vec<JsString> = strings.iter().copied().filter(is_marked).collect();
        let mut scripts: Vec<Script> = survey.of_kind(Kind::Script);
        let kept = self.coverage.kept_aside.into_iter().flat_map(|table| table.entries(self));
        scripts.extend(kept.map(|(script, _)| script.assume::<Script>()));
        // The source of an `eval` may itself have been made of the text.
        scripts.retain(|script| !script.has(self, Script::EVAL));
        let written = || scripts.iter().flat_map(|script| [script.name(self), *script.source(self)]);
        let buffers: Vec<Bytes> = survey.of_kind(Kind::BufferBytes);

        let has_text = |units: Units| {
            let forms = Forms::of(units);
            if units.len() >= SHORTEST_FOLLOWED && derived.iter().any(|&string| forms.is_in(self, string)) {
                return true;
            }
            // A text that is in a script's name or source may have come from there.
            units.len() >= SHORTEST_RECOGNIZED
                && !written().any(|string| forms.is_in(self, string))
                && (strings.iter().any(|&string| forms.is_in(self, string))
                    || buffers.iter().any(|bytes| memmem::find(bytes.get(self), &forms.utf8).is_some()))
        };
        // The cell's place may have gone to another string.
        let is_itself = |mark: &StringMark| {
            let flat = Some(JsString(mark.cell)).filter(|string| reached.contains(string) && string.is_wide(self));
            flat.and_then(|string| string.as_flat(self))
                .is_some_and(|flat| flat.units(self) == Units::Utf16(&mark.text))
        };
        let remains = |mark: &StringMark| match mark {
            _ if is_itself(mark) => Remains::Itself,
            _ if has_text(Units::Utf16(&mark.text)) => Remains::Text,
            _ => Remains::Nothing,
        };
        marks.iter().map(remains).collect()
    }
}
