//! The calendars, and each one's tables in ICU4X.

use crate::data::Data;
use crate::locale::likely_region;
use icu_calendar::AnyCalendarKind as Kind;
use icu_datetime::provider::Baked;
use icu_datetime::provider::names::*;
use icu_datetime::provider::packed_pattern::PackedPatterns;
use icu_datetime::provider::semantic_skeletons::*;
use icu_locale::Locale;
use icu_provider::DataPayload;
use icu_provider::marker::ErasedMarker;

/// In the order of their names. A `Temporal` object keeps its calendar as a place in this list.
pub(crate) const CALENDARS: [(&str, Kind); 16] = [
    ("buddhist", Kind::Buddhist),
    ("chinese", Kind::Chinese),
    ("coptic", Kind::Coptic),
    ("dangi", Kind::Dangi),
    ("ethioaa", Kind::EthiopianAmeteAlem),
    ("ethiopic", Kind::Ethiopian),
    ("gregory", Kind::Gregorian),
    ("hebrew", Kind::Hebrew),
    ("indian", Kind::Indian),
    ("islamic-civil", Kind::HijriTabularTypeIIFriday),
    ("islamic-tbla", Kind::HijriTabularTypeIIThursday),
    ("islamic-umalqura", Kind::HijriUmmAlQura),
    ("iso8601", Kind::Iso),
    ("japanese", Kind::Japanese),
    ("persian", Kind::Persian),
    ("roc", Kind::Roc),
];

pub(crate) fn by_name(name: &str) -> Option<Kind> {
    CALENDARS.iter().find(|(known, _)| *known == name).map(|&(_, kind)| kind)
}

/// The default comes first.
pub(crate) fn preferred(locale: &Locale) -> &'static [&'static str] {
    match likely_region(locale).as_ref().map_or("", |region| region.as_str()) {
        "TH" => &["buddhist", "gregory"],
        "AF" | "IR" => &["persian", "gregory", "islamic-civil", "islamic-tbla"],
        "CN" | "HK" | "MO" | "SG" => &["gregory", "chinese"],
        "TW" => &["gregory", "roc", "chinese"],
        "JP" => &["gregory", "japanese"],
        "KR" => &["gregory", "dangi"],
        "IN" => &["gregory", "indian"],
        "ET" => &["gregory", "ethiopic"],
        "EG" => &["gregory", "coptic", "islamic-civil", "islamic-tbla"],
        "IL" => &["gregory", "hebrew", "islamic-civil", "islamic-tbla"],
        "AE" | "BH" | "KW" | "QA" | "SA" => &["gregory", "islamic-umalqura", "islamic-civil", "islamic-tbla"],
        _ => &["gregory"],
    }
}

pub(super) fn is_gregorian(calendar: Kind) -> bool {
    matches!(calendar, Kind::Gregorian | Kind::Iso)
}

/// A function that loads from the table that the calendar has.
macro_rules! loader {
    ($function:ident -> $data:ty { $($calendars:pat => $table:ident,)* }) => {
        pub(super) fn $function(data: &Data, calendar: Kind, attributes: &str) -> Option<DataPayload<ErasedMarker<$data>>> {
            use Kind::*;
            match calendar {
                $($calendars => data.load::<$table>(&Baked, attributes).map(DataPayload::cast),)*
            }
        }
    };
}

loader!(patterns -> PackedPatterns<'static> {
    Buddhist => DatetimePatternsDateBuddhistV1,
    Chinese => DatetimePatternsDateChineseV1,
    Coptic => DatetimePatternsDateCopticV1,
    Dangi => DatetimePatternsDateDangiV1,
    Ethiopian | EthiopianAmeteAlem => DatetimePatternsDateEthiopianV1,
    Hebrew => DatetimePatternsDateHebrewV1,
    Indian => DatetimePatternsDateIndianV1,
    HijriTabularTypeIIFriday | HijriTabularTypeIIThursday | HijriUmmAlQura => DatetimePatternsDateHijriV1,
    Japanese => DatetimePatternsDateJapaneseV1,
    Persian => DatetimePatternsDatePersianV1,
    Roc => DatetimePatternsDateRocV1,
    _ => DatetimePatternsDateGregorianV1,
});

loader!(year_names -> YearNames<'static> {
    Buddhist => DatetimeNamesYearBuddhistV1,
    Chinese => DatetimeNamesYearChineseV1,
    Coptic => DatetimeNamesYearCopticV1,
    Dangi => DatetimeNamesYearDangiV1,
    Ethiopian | EthiopianAmeteAlem => DatetimeNamesYearEthiopianV1,
    Hebrew => DatetimeNamesYearHebrewV1,
    Indian => DatetimeNamesYearIndianV1,
    HijriTabularTypeIIFriday | HijriTabularTypeIIThursday | HijriUmmAlQura => DatetimeNamesYearHijriV1,
    Japanese => DatetimeNamesYearJapaneseV1,
    Persian => DatetimeNamesYearPersianV1,
    Roc => DatetimeNamesYearRocV1,
    _ => DatetimeNamesYearGregorianV1,
});

// The Buddhist, Japanese and Minguo calendars have the Gregorian months.
loader!(month_names -> MonthNames<'static> {
    Chinese => DatetimeNamesMonthChineseV1,
    Coptic => DatetimeNamesMonthCopticV1,
    Dangi => DatetimeNamesMonthDangiV1,
    Ethiopian | EthiopianAmeteAlem => DatetimeNamesMonthEthiopianV1,
    Hebrew => DatetimeNamesMonthHebrewV1,
    Indian => DatetimeNamesMonthIndianV1,
    HijriTabularTypeIIFriday | HijriTabularTypeIIThursday | HijriUmmAlQura => DatetimeNamesMonthHijriV1,
    Persian => DatetimeNamesMonthPersianV1,
    _ => DatetimeNamesMonthGregorianV1,
});
