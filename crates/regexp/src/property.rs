//! The sets behind `\p{…}`.

use crate::charset::{CharSet, MAX_CODE_POINT};
use icu_properties::props::{BasicEmoji, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, EmojiSetData, PropertyParser};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// Categories are common in real patterns, and this list is far quicker to filter than ICU's trie is to walk.
static CATEGORY_RUNS: &[u32] = &include!(concat!(env!("OUT_DIR"), "/categories.rs"));
static EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

/// A property whose name is known to be good. Finding its members is a separate, slower step.
#[derive(Clone, Copy)]
pub enum Property {
    Through(u32),
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
    /// One kind of emoji, or all. These have strings among their members.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EmojiKind {
    Basic,
    Keycap,
    Modifier,
    Flag,
    Tag,
    Joined,
}

impl EmojiKind {
    fn of(sequence: &[u32]) -> EmojiKind {
        match sequence {
            _ if sequence.contains(&0x200d) => EmojiKind::Joined,
            [.., 0x20e3] => EmojiKind::Keycap,
            [.., 0xe007f] => EmojiKind::Tag,
            [_, 0x1f3fb..=0x1f3ff] => EmojiKind::Modifier,
            [0x1f1e6..=0x1f1ff, _] => EmojiKind::Flag,
            _ => EmojiKind::Basic,
        }
    }
}

fn category(name: &str) -> Option<Property> {
    PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Property::Category)
}

fn script(name: &str) -> Option<Script> {
    // ICU also names scripts that Unicode has not encoded.
    let encoded = |&script: &Script| CodePointMapData::<Script>::new().iter_ranges_for_value(script).next().is_some();
    PropertyParser::<Script>::new().get_strict(name).filter(encoded)
}

fn collect(ranges: impl Iterator<Item = RangeInclusive<u32>>) -> CharSet {
    CharSet::of(ranges.map(RangeInclusive::into_inner))
}

fn category_members(group: GeneralCategoryGroup) -> CharSet {
    let (mut set, mut first) = (CharSet::default(), 0);
    for run in CATEGORY_RUNS {
        let (last, category) = (run >> 8, run & 0xff);
        if u32::from(group) >> category & 1 != 0 {
            set.add_range(first, last);
        }
        first = last + 1;
    }
    set
}

impl Property {
    /// `text` is what stands between the braces.
    pub fn named(text: &str) -> Option<Property> {
        if let Some((name, value)) = text.split_once('=') {
            return match name {
                "General_Category" | "gc" => category(value),
                "Script" | "sc" => script(value).map(Property::Script),
                "Script_Extensions" | "scx" => script(value).map(Property::ScriptExtensions),
                _ => None,
            };
        }
        Some(match text {
            "Any" => Property::Through(MAX_CODE_POINT),
            "ASCII" => Property::Through(0x7f),
            "Assigned" => Property::Category(GeneralCategoryGroup::Unassigned.complement()),
            "space" => return Property::named("White_Space"),
            "RGI_Emoji" => Property::Emoji(None),
            "Basic_Emoji" => Property::Emoji(Some(EmojiKind::Basic)),
            "Emoji_Keycap_Sequence" => Property::Emoji(Some(EmojiKind::Keycap)),
            "RGI_Emoji_Modifier_Sequence" => Property::Emoji(Some(EmojiKind::Modifier)),
            "RGI_Emoji_Flag_Sequence" => Property::Emoji(Some(EmojiKind::Flag)),
            "RGI_Emoji_Tag_Sequence" => Property::Emoji(Some(EmojiKind::Tag)),
            "RGI_Emoji_ZWJ_Sequence" => Property::Emoji(Some(EmojiKind::Joined)),
            _ => {
                return category(text)
                    .or_else(|| CodePointSetData::new_for_ecma262(text.as_bytes()).map(Property::Binary));
            }
        })
    }

    pub fn has_strings(self) -> bool {
        matches!(self, Property::Emoji(_))
    }

    /// The members that are one character.
    pub fn characters(self) -> CharSet {
        match self {
            Property::Through(last) => CharSet::of([(0, last)]),
            Property::Binary(set) => collect(set.iter_ranges()),
            Property::Category(group) => category_members(group),
            Property::Script(script) => collect(CodePointMapData::<Script>::new().iter_ranges_for_value(script)),
            Property::ScriptExtensions(script) => {
                collect(ScriptWithExtensions::new().get_script_extensions_ranges(script))
            }
            Property::Emoji(None | Some(EmojiKind::Basic)) => {
                let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
                collect(basic.to_code_point_inversion_list_string_list().code_points().iter_ranges())
            }
            Property::Emoji(_) => CharSet::default(),
        }
    }

    /// The members that are longer.
    pub fn strings(self) -> BTreeSet<Vec<u32>> {
        let Property::Emoji(kind) = self else { return BTreeSet::new() };
        let sequences = EMOJI.lines().map(|line| line.chars().map(u32::from).collect::<Vec<u32>>());
        sequences
            .filter(|sequence| sequence.len() > 1 && kind.is_none_or(|kind| kind == EmojiKind::of(sequence)))
            .collect()
    }
}
