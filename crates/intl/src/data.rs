//! Looking things up for a locale: in the data that ICU4X compiles in, and in `supplement.txt`.

use glowplug_vm::for_builtins::{Completion, Vm};
use icu_locale::{Locale, LocaleFallbacker};
use icu_pattern::SinglePlaceholderPattern;
use icu_plurals::provider::PluralElementsPackedULE;
use icu_plurals::{PluralOperands, PluralRules};
use icu_provider::prelude::*;

const SUPPLEMENT: &str = include_str!("supplement.txt");

pub(crate) struct Data {
    /// The locale and then its ancestors, down to the root.
    lineage: Vec<DataLocale>,
}

impl Data {
    pub fn new(locale: &Locale) -> Data {
        let fallbacker = LocaleFallbacker::new().for_config(Default::default());
        let mut ancestors = fallbacker.fallback_for(DataLocale::from(&locale.id));
        let mut lineage = vec![*ancestors.get()];
        while !ancestors.get().is_unknown() {
            ancestors.step();
            lineage.push(*ancestors.get());
        }
        Data { lineage }
    }

    /// Also says how many generations up it was found.
    pub fn load_with_distance<M: DataMarker>(
        &self,
        provider: &impl DataProvider<M>,
        attributes: &str,
    ) -> Option<(DataPayload<M>, usize)> {
        let attributes = DataMarkerAttributes::try_from_str(attributes).ok()?;
        let id = DataIdentifierBorrowed::for_marker_attributes_and_locale(attributes, &self.lineage[0]);
        // Absence is an answer here, which a debug build of ICU4X would otherwise report.
        let mut metadata = DataRequestMetadata::default();
        metadata.silent = true;
        let response = provider.load(DataRequest { id, metadata }).ok()?;
        let found = response.metadata.locale.unwrap_or(self.lineage[0]);
        Some((response.payload, self.lineage.iter().position(|&locale| locale == found).unwrap_or(0)))
    }

    pub fn load<M: DataMarker>(&self, provider: &impl DataProvider<M>, attributes: &str) -> Option<DataPayload<M>> {
        self.load_with_distance(provider, attributes).map(|(payload, _)| payload)
    }

    pub fn is_root(&self, distance: usize) -> bool {
        distance + 1 == self.lineage.len()
    }

    pub fn language(&self) -> &str {
        self.lineage[0].language.as_str()
    }

    /// The sections of the supplement that apply, the nearest first.
    pub fn supplement(&self) -> Supplement {
        let section = |locale: &DataLocale| {
            let (_, rest) = SUPPLEMENT.split_once(&format!("\n[{locale}]\n"))?;
            rest.split("\n\n").next()
        };
        Supplement(self.lineage.iter().filter_map(section).collect())
    }
}

pub(crate) struct Supplement(Vec<&'static str>);

impl Supplement {
    pub fn get(&self, key: &str) -> Option<&'static str> {
        let mut lines = self.0.iter().flat_map(|section| section.lines());
        lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(" = ")).filter(|&value| value != "none")
    }
}

/// For what every locale has, if only from the root.
pub(crate) fn required<T>(vm: &mut Vm, what: &str, found: Option<T>) -> Completion<T> {
    found.ok_or_else(|| vm.range_error(&format!("There is no locale data for {what}")))
}

pub(crate) fn template(pattern: &SinglePlaceholderPattern) -> String {
    pattern.interpolate_to_string(["{0}"])
}

pub(crate) fn plural_template(
    patterns: &PluralElementsPackedULE<SinglePlaceholderPattern>,
    count: PluralOperands,
    rules: &PluralRules,
) -> String {
    template(patterns.get(count, rules).1)
}
