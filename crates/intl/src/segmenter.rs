//! <https://tc39.es/ecma402/#segmenter-objects>
//!
//! `segment` finds all of a string's boundaries at once and keeps them in the heap, where its iterators share them.

use crate::class::{self, Class};
use crate::data::required;
use crate::locale::{Resolution, requested, supported_locales_of};
use crate::options::Options;
use crate::parts::put;
use crate::service::{self, Service};
use crate::settings::Settings;
use glowplug_builtins::for_extensions::{callee_name, define_tag, incompatible_receiver};
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Kind, Native, Object, Value, Values, Vm, name, symbol};
use icu_segmenter::options::SentenceBreakOptions;
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};

// The slots of segments and of their iterators.
const TEXT_SLOT: u32 = 1;
const ENDS_SLOT: u32 = 2;
const NEXT_SLOT: u32 = 3;

/// A segment is stored as its end, shifted left over these two bits.
const FLAG_BITS: u32 = 2;
const OF_WORDS: u32 = 1;
const WORD_LIKE: u32 = 2;

pub(crate) static CLASS: Class = Class::service(Intrinsic::SegmenterPrototype, &NATIVES);

static NATIVES: [Native; 4] = [
    Native::constructor("Segmenter", 0, service::construct::<Segmenter>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<Segmenter>),
    Native::method("segment", 1, segment),
];

pub(crate) static SEGMENTS_METHODS: [Native; 2] = [
    Native::method("containing", 1, containing),
    Native::method("[Symbol.iterator]", 0, iterate).keyed(symbol::iterator),
];

pub(crate) static ITERATOR_METHODS: [Native; 1] = [Native::method("next", 0, next)];

pub(crate) fn define_prototypes(vm: &mut Vm) -> Completion<()> {
    let (segments, iterator) = (Object::new(vm), Object::of_kind(vm, Kind::Ordinary, Intrinsic::IteratorPrototype)?);
    vm.realm().set_intrinsic(vm, Intrinsic::SegmentsPrototype, segments);
    vm.realm().set_intrinsic(vm, Intrinsic::SegmentIteratorPrototype, iterator);
    segments.install(vm, &SEGMENTS_METHODS)?;
    iterator.install(vm, &ITERATOR_METHODS)?;
    define_tag(vm, iterator, "Segmenter String Iterator")
}

enum Segmenter {
    Graphemes,
    Words,
    Sentences(Box<SentenceSegmenter>),
}

impl Service for Segmenter {
    const RESOLVED: &'static str = "locale granularity";

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        let (requested, options) = (requested(vm, locales)?, Options::new(vm, options)?.of(&CLASS));
        options.locale_matcher(vm)?;
        let mut settings = Settings::default();
        settings.text("locale", Resolution::new(vm, requested)?.locale);
        settings.text("granularity", options.choice_or_first(vm, "granularity", &["grapheme", "word", "sentence"])?);
        Ok(settings)
    }

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<Segmenter> {
        Ok(match settings.get("granularity") {
            Some("word") => Segmenter::Words,
            Some("sentence") => {
                let (locale, mut options) = (settings.locale(), SentenceBreakOptions::default());
                options.content_locale = Some(&locale.id);
                Segmenter::Sentences(Box::new(required(vm, "sentences", SentenceSegmenter::try_new(options).ok())?))
            }
            _ => Segmenter::Graphemes,
        })
    }
}

impl Segmenter {
    fn ends(&self, text: &[u16]) -> Vec<u32> {
        let plain = |end: usize| (end as u32) << FLAG_BITS;
        // The first boundary is the start of the text.
        match self {
            Segmenter::Graphemes => GraphemeClusterSegmenter::new().segment_utf16(text).skip(1).map(plain).collect(),
            Segmenter::Sentences(rules) => rules.as_borrowed().segment_utf16(text).skip(1).map(plain).collect(),
            Segmenter::Words => {
                let words = WordSegmenter::new_auto(Default::default()).segment_utf16(text).iter_with_word_type();
                let flags = |is_word_like| if is_word_like { OF_WORDS | WORD_LIKE } else { OF_WORDS };
                words.skip(1).map(|(end, kind)| plain(end) | flags(kind.is_word_like())).collect()
            }
        }
    }
}

fn new_cursor(vm: &mut Vm, prototype: Intrinsic, text: Value, ends: Value) -> Completion {
    let object = Object::of_kind(vm, Kind::IntlObject, prototype)?;
    class::mark(vm, object, prototype);
    object.set_internal(vm, TEXT_SLOT, text);
    object.set_internal(vm, ENDS_SLOT, ends);
    object.set_internal(vm, NEXT_SLOT, Value::int(0));
    Ok(object.into())
}

fn this_cursor(vm: &mut Vm, call: Call, prototype: Intrinsic) -> Completion<(Object, Values)> {
    match call.this().as_kind(vm, Kind::IntlObject).filter(|&object| class::is_marked(vm, object, prototype)) {
        Some(object) => Ok((object, object.internal(vm, ENDS_SLOT).assume())),
        None => Err(incompatible_receiver(vm, &format!("%{prototype:?}%.{}", callee_name(vm, call)), call.this())),
    }
}

fn segment(vm: &mut Vm, call: Call) -> Completion {
    let (segmenter, text) = (service::this::<Segmenter>(vm, call)?, call.arg(0).to_flat(vm)?);
    let found = segmenter.ends(&text.units(vm).iter().collect::<Vec<_>>());
    let ends = Values::filled(vm, found.len() as u32, Value::int(0))?;
    for (index, end) in (0..).zip(found) {
        ends.set(vm, index, Value::int(end as i32));
    }
    new_cursor(vm, Intrinsic::SegmentsPrototype, text.into(), Value::cell(ends))
}

fn entry(vm: &Vm, ends: Values, index: u32) -> u32 {
    ends.get(vm, index).as_int().unwrap_or(0) as u32
}

/// <https://tc39.es/ecma402/#sec-createsegmentdataobject>, if there is such a segment.
fn describe(vm: &mut Vm, cursor: Object, ends: Values, index: u32) -> Completion<Option<Value>> {
    if index >= ends.len(vm) {
        return Ok(None);
    }
    let (text, own) = (cursor.internal(vm, TEXT_SLOT).to_flat(vm)?, entry(vm, ends, index));
    let start = index.checked_sub(1).map_or(0, |before| entry(vm, ends, before) >> FLAG_BITS);
    let (data, segment) = (Object::new(vm), text.substring(vm, start, own >> FLAG_BITS));
    put(vm, data, "segment", segment.into())?;
    data.create_data_property(vm, name::index, start)?;
    data.create_data_property(vm, name::input, text)?;
    if own & OF_WORDS != 0 {
        put(vm, data, "isWordLike", (own & WORD_LIKE != 0).into())?;
    }
    Ok(Some(data.into()))
}

fn containing(vm: &mut Vm, call: Call) -> Completion {
    let (segments, ends) = this_cursor(vm, call, Intrinsic::SegmentsPrototype)?;
    let position = call.arg(0).to_integer_or_infinity(vm)?;
    if position < 0.0 {
        return Ok(Value::UNDEFINED);
    }
    let (mut low, mut high) = (0, ends.len(vm));
    while low < high {
        let middle = low.midpoint(high);
        if f64::from(entry(vm, ends, middle) >> FLAG_BITS) <= position { low = middle + 1 } else { high = middle }
    }
    Ok(describe(vm, segments, ends, low)?.unwrap_or(Value::UNDEFINED))
}

fn iterate(vm: &mut Vm, call: Call) -> Completion {
    let (segments, ends) = this_cursor(vm, call, Intrinsic::SegmentsPrototype)?;
    new_cursor(vm, Intrinsic::SegmentIteratorPrototype, segments.internal(vm, TEXT_SLOT), Value::cell(ends))
}

fn next(vm: &mut Vm, call: Call) -> Completion {
    let (iterator, ends) = this_cursor(vm, call, Intrinsic::SegmentIteratorPrototype)?;
    let index = iterator.internal(vm, NEXT_SLOT).as_int().unwrap_or(0);
    let data = describe(vm, iterator, ends, index as u32)?;
    iterator.set_internal(vm, NEXT_SLOT, Value::int(index + i32::from(data.is_some())));
    Ok(Object::iterator_result(vm, data).into())
}
