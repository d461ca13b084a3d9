//! <https://tc39.es/ecma402/#relativetimeformat-objects>

use crate::class::Class;
use crate::data::{Data, plural_template, required};
use crate::locale::{Resolution, requested, supported_locales_of};
use crate::number::{Number, NumberFormat, symbols};
use crate::options::Options;
use crate::parts::{LITERAL, Parts};
use crate::service::{self, Service};
use crate::settings::Settings;
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, Value, Vm};
use icu_experimental::provider::Baked;
use icu_experimental::relativetime::provider::*;
use icu_provider::DataPayload;
use icu_provider::marker::ErasedMarker;

pub(crate) static CLASS: Class = Class::service(Intrinsic::RelativeTimeFormatPrototype, &NATIVES);

static NATIVES: [Native; 5] = [
    Native::constructor("RelativeTimeFormat", 0, service::construct::<RelativeTimeFormat>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<RelativeTimeFormat>),
    Native::method("format", 2, |vm, call| format(vm, call, false)),
    Native::method("formatToParts", 2, |vm, call| format(vm, call, true)),
];

type Phrases = DataPayload<ErasedMarker<RelativeTimePatternData<'static>>>;

struct RelativeTimeFormat {
    numbers: NumberFormat,
    units: Vec<(&'static str, Phrases)>,
    /// Whether it says "yesterday" rather than "1 day ago".
    uses_words: bool,
}

fn load_units(data: &Data, style: &str) -> Option<Vec<(&'static str, Phrases)>> {
    macro_rules! units {
        ($($unit:literal: $long:ident $short:ident $narrow:ident,)*) => {
            vec![$(($unit, match style {
                "long" => data.load::<$long>(&Baked, "")?.cast(),
                "short" => data.load::<$short>(&Baked, "")?.cast(),
                _ => data.load::<$narrow>(&Baked, "")?.cast(),
            }),)*]
        };
    }
    Some(units! {
        "second": LongSecondRelativeV1 ShortSecondRelativeV1 NarrowSecondRelativeV1,
        "minute": LongMinuteRelativeV1 ShortMinuteRelativeV1 NarrowMinuteRelativeV1,
        "hour": LongHourRelativeV1 ShortHourRelativeV1 NarrowHourRelativeV1,
        "day": LongDayRelativeV1 ShortDayRelativeV1 NarrowDayRelativeV1,
        "week": LongWeekRelativeV1 ShortWeekRelativeV1 NarrowWeekRelativeV1,
        "month": LongMonthRelativeV1 ShortMonthRelativeV1 NarrowMonthRelativeV1,
        "quarter": LongQuarterRelativeV1 ShortQuarterRelativeV1 NarrowQuarterRelativeV1,
        "year": LongYearRelativeV1 ShortYearRelativeV1 NarrowYearRelativeV1,
    })
}

impl Service for RelativeTimeFormat {
    const RESOLVED: &'static str = "locale style numeric numberingSystem";

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        let (requested, options) = (requested(vm, locales)?, Options::coerced(vm, options)?.of(&CLASS));
        options.locale_matcher(vm)?;
        let system = options.keyword(vm, "numberingSystem")?;
        let mut settings = symbols::resolve_system(Resolution::new(vm, requested)?, system);
        settings.text("style", options.choice_or_first(vm, "style", &["long", "short", "narrow"])?);
        settings.text("numeric", options.choice_or_first(vm, "numeric", &["always", "auto"])?);
        Ok(settings)
    }

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<RelativeTimeFormat> {
        let units = load_units(&Data::new(&settings.locale()), settings.get("style").unwrap_or_default());
        Ok(RelativeTimeFormat {
            numbers: NumberFormat::build(vm, &settings.for_numbers())?,
            units: required(vm, "relative times", units)?,
            uses_words: settings.is("numeric", "auto"),
        })
    }
}

/// <https://tc39.es/ecma402/#sec-PartitionRelativeTimePattern>
fn format(vm: &mut Vm, call: Call, as_parts: bool) -> Completion {
    let formatter = service::this::<RelativeTimeFormat>(vm, call)?;
    let (amount, asked) = (call.arg(0).to_number(vm)?, call.arg(1).to_string(vm)?.to_rust(vm));
    if !amount.is_finite() {
        return Err(vm.range_error("The value of a relative time must be finite"));
    }
    let singular = asked.strip_suffix('s').unwrap_or(&asked);
    let Some((unit, phrases)) = formatter.units.iter().find(|(unit, _)| *unit == singular) else {
        return Err(vm.range_error(&format!("Invalid unit argument for format() '{asked}'")));
    };
    let (phrases, numbers, mut out) = (phrases.get(), &formatter.numbers, Parts::new(as_parts));
    let small = Some(amount as i8).filter(|&small| formatter.uses_words && f64::from(small) == amount);
    if let Some(word) = small.and_then(|small| phrases.relatives.get(&small)) {
        out.push(LITERAL, word);
    } else {
        let rounded = numbers.round(Number::from_f64(amount.abs()));
        let forms = if amount.is_sign_negative() { &phrases.past } else { &phrases.future };
        out.fill(
            &plural_template(&forms.elements, numbers.count(&rounded), &numbers.plurals),
            LITERAL,
            &mut |out, _| {
                out.tag = Some(unit);
                numbers.write_rounded(&rounded, out);
                out.tag = None;
            },
        );
    }
    out.finish(vm, "unit")
}
