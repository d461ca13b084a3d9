//! Regular expressions as the heap holds them. A pattern is checked when it is made, compiled when it first runs, and
//! given machine code once it is warm. All the objects with the same source and flags share one.

mod engine;

pub(crate) use engine::{Patterns, compile_for_image, sweep};
pub use glowplug_regexp::Flags;

use crate::Vm;
use crate::execution::{Completion, Throw};
use crate::memory::cell::cell;
use crate::memory::{Bytes, Cell, Kind, List, Table, Values};
use crate::object::{Attributes, OBJECT_SIZE, Object, Shape};
use crate::value::{Flat, JsString, PropertyKey, Value, name};

/// Where every RegExp object has its `lastIndex`, which is its first property and cannot be removed.
pub const LAST_INDEX_SLOT: u32 = 0;

cell! {
    /// Internal slot 0 of a RegExp object. Its low flags are the expression's.
    pub struct Pattern {
        pub source: Flat,
        program: Option<Bytes>,
        /// Counts the whole match. Like the names, it is known once the pattern has run.
        pub group_count: u32,
        /// For each named group, its key and its number. Groups that share a name are next to each other.
        names: Option<Values>,
        /// How much work the interpreter has done for it.
        heat: u32,
        /// Where [`Patterns`] keeps its machine code, if the entry there names this pattern.
        machine_index: u32,
        /// For each encoding: one more than the offset of its machine code in the image, or zero.
        pub(crate) latin1_image_code: u32,
        pub(crate) utf16_image_code: u32,
        /// The next cached pattern with the same source.
        pub(crate) sibling: Option<Pattern>,
    }
}

/// A range of the subject.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

fn wide_copy(vm: &Vm, text: Flat) -> Vec<u16> {
    text.units(vm).iter().collect()
}

impl crate::realm::Realm {
    pub(crate) fn forget_last_match(self, vm: &mut Vm) {
        self.set_last_pattern(vm, None);
        self.set_last_subject(vm, None);
        self.set_last_input(vm, None);
    }
}

impl Pattern {
    /// It stands in a script's source. The two bits below this say which encodings it has run on.
    pub(crate) const LITERAL: u16 = 0x400;

    /// Throws the SyntaxError for a bad source or bad flags.
    pub fn parse(vm: &mut Vm, source: JsString, flags: JsString) -> Completion<Pattern> {
        Pattern::cached(vm, source, flags, true)
    }

    /// The front end has checked the syntax.
    pub(crate) fn of_literal(vm: &mut Vm, source: JsString, flags: JsString) -> Completion<Pattern> {
        let pattern = Pattern::cached(vm, source, flags, false)?;
        pattern.add_flags(vm, Pattern::LITERAL);
        Ok(pattern)
    }

    fn cached(vm: &mut Vm, source: JsString, letters: JsString, validate: bool) -> Completion<Pattern> {
        let flags = match letters.flatten(vm).units(vm) {
            crate::value::Units::Latin1(bytes) => Flags::parse(bytes),
            crate::value::Units::Utf16(units) => Flags::parse(units),
        };
        let Some(flags) = flags else {
            return Err(
                vm.syntax_error(&format!("Invalid flags supplied to RegExp constructor '{}'", letters.to_rust(vm)))
            );
        };
        let source = source.flatten(vm);
        let first = Pattern::first_cached(vm, source)?;
        if let Some(known) =
            std::iter::successors(first, |known| known.sibling(vm)).find(|known| known.regexp_flags(vm) == flags)
        {
            return Ok(known);
        }
        let pattern: Pattern = vm.new_cell(Kind::Pattern);
        pattern.set_source(vm, source);
        pattern.set_flags(vm, flags.bits().into());
        pattern.set_sibling(vm, first);
        if validate {
            glowplug_regexp::validate(&wide_copy(vm, source), flags, vm.heap.region.interrupt_word())
                .map_err(|error| pattern.refuse(vm, error))?;
        }
        pattern.put_first_in_cache(vm)?;
        Ok(pattern)
    }

    fn first_cached(vm: &mut Vm, source: Flat) -> Completion<Option<Pattern>> {
        let find = |vm: &mut Vm, table: Option<Table>| table?.get(vm, source.into())?.as_cell::<Pattern>();
        if let Some(recent) = find(vm, vm.roots.recent_patterns(vm)) {
            return Ok(Some(recent));
        }
        let older = find(vm, vm.roots.older_patterns(vm));
        older.map_or(Ok(()), |older| older.put_first_in_cache(vm))?;
        Ok(older)
    }

    fn put_first_in_cache(self, vm: &mut Vm) -> Completion<()> {
        let recent = vm.roots.recent_patterns(vm);
        let table = recent.filter(|table| table.len(vm) < tuning::patterns::CACHED_SOURCES).unwrap_or_else(|| {
            let fresh = Table::new(vm, Table::BY_CONTENTS);
            vm.roots.set_older_patterns(vm, recent);
            vm.roots.set_recent_patterns(vm, Some(fresh));
            fresh
        });
        table.set(vm, self.source(vm).into(), Value::cell(self))
    }

    #[cold]
    fn refuse(self, vm: &mut Vm, error: glowplug_regexp::Error) -> Throw {
        if error == glowplug_regexp::Error::Interrupted {
            return vm.overflow();
        }
        let (source, flags) = (Value::from(self.source(vm)).display(vm), self.regexp_flags(vm));
        vm.syntax_error(&format!("Invalid regular expression: /{source}/{flags}: {error}"))
    }

    #[cold]
    fn compile(self, vm: &mut Vm) -> Completion<Bytes> {
        let compiled = glowplug_regexp::compile(
            &wide_copy(vm, self.source(vm)),
            self.regexp_flags(vm),
            vm.heap.region.interrupt_word(),
        );
        let compiled = compiled.map_err(|error| self.refuse(vm, error))?;
        if !compiled.group_names.is_empty() {
            let mut names = List::new();
            for named in &compiled.group_names {
                let key = vm.key(&named.name).to_stored();
                named.groups.iter().try_for_each(|&group| names.push(vm, key).and_then(|()| names.push(vm, group)))?;
            }
            let names = names.into_values(vm)?;
            self.set_names(vm, Some(names));
        }
        let program = Bytes::new(vm, &compiled.program)?;
        self.set_group_count(vm, compiled.capture_count);
        self.set_program(vm, Some(program));
        Ok(program)
    }

    /// `regexp` is of the RegExp kind.
    #[inline(always)]
    pub fn of(vm: &Vm, regexp: Object) -> Pattern {
        regexp.internal(vm, 0).assume()
    }

    pub fn attach_to(self, vm: &mut Vm, regexp: Object) {
        regexp.set_internal(vm, 0, Value::cell(self));
    }

    #[inline(always)]
    pub fn regexp_flags(self, vm: &Vm) -> Flags {
        Flags::from_bits(self.flags(vm) as u8)
    }

    #[inline(always)]
    pub fn has_flag(self, vm: &Vm, flag: Flags) -> bool {
        self.regexp_flags(vm).contains(flag)
    }

    #[inline(always)]
    pub fn has_names(self, vm: &Vm) -> bool {
        self.names(vm).is_some()
    }

    /// The key and number of one of the named groups.
    pub fn named_group(self, vm: &Vm, index: u32) -> Option<(PropertyKey, u32)> {
        let names = self.names(vm).filter(|names| 2 * index < names.len(vm))?;
        Some((PropertyKey::from_stored(names.get(vm, 2 * index)), names.get(vm, 2 * index + 1).payload()))
    }

    #[inline(always)]
    fn object_with_shape(self, vm: &mut Vm, shape: Shape) -> Object {
        let regexp = Object::allocate(vm, shape, Kind::RegExp, 0);
        vm.init_value(regexp.0 + OBJECT_SIZE, Value::cell(self));
        vm.init_value(regexp.0 + OBJECT_SIZE + 8, Value::int(0));
        regexp
    }

    /// A new RegExp object, as a literal gives.
    #[inline]
    pub fn instantiate(self, vm: &mut Vm) -> Object {
        self.object_with_shape(vm, vm.realm().regexp_shape(vm))
    }

    pub fn instantiate_with_prototype(self, vm: &mut Vm, prototype: Object) -> Completion<Object> {
        let root = Shape::root(vm, Some(prototype), Kind::RegExp, 1)?;
        let shape = root.with_property(vm, name::lastIndex, Attributes::WRITABLE)?;
        Ok(self.object_with_shape(vm, shape))
    }

    /// The array that `exec` gives for the match just found, with `undefined` for its `groups`.
    #[inline]
    pub fn new_result(self, vm: &mut Vm, subject: Flat) -> Completion<Object> {
        let count = self.group_count(vm);
        let elements = Object::allocate_elements(vm, count)?;
        vm.fill_values(elements, count, Value::UNDEFINED);
        let result = Object::allocate(vm, vm.realm().match_shape(vm), Kind::Array, 0);
        result.set_elements(vm, elements);
        result.write_array_length(vm, count);
        for (word, value) in
            (1..).zip([vm.capture(0).map_or(0, |whole| whole.start).into(), subject.into(), Value::UNDEFINED])
        {
            vm.init_value(result.0 + OBJECT_SIZE + 8 * word, value);
        }
        for group in 0..count {
            if let Some(span) = vm.capture(group) {
                let text = subject.substring(vm, span.start, span.end);
                result.set_dense(vm, group, text.into());
            }
        }
        Ok(result)
    }

    /// Keeps what [`Pattern::repeat_last_match`] needs.
    #[inline(always)]
    pub fn note_match(self, vm: &mut Vm, subject: Flat, start: u32) {
        let realm = vm.realm();
        realm.set_last_pattern(vm, Some(self));
        realm.set_last_subject(vm, Some(subject));
        realm.set_last_input(vm, Some(*subject));
        realm.set_last_match_start(vm, start);
    }

    /// Finds the realm's last successful match again, so that its captures can be read.
    pub fn repeat_last_match(vm: &mut Vm) -> Completion<Option<(Pattern, Flat, Span)>> {
        let realm = vm.realm();
        let Some((pattern, subject)) = realm.last_pattern(vm).zip(realm.last_subject(vm)) else { return Ok(None) };
        Ok(pattern.find(vm, subject, realm.last_match_start(vm).into())?.map(|whole| (pattern, subject, whole)))
    }
}
