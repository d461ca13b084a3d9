//! What a locale calls a time zone.

use super::components::LONG_ZONE;
use crate::cache::{Route, memoize};
use crate::data::{Data, required};
use crate::locale::default_locale;
use crate::parts::text;
use crate::temporal::zones;
use glowplug_builtins::for_extensions::{system_time_zone, zone_timestamp};
use glowplug_vm::for_builtins::{Call, Completion, Vm};
use icu_datetime::NoCalendarFormatter;
use icu_datetime::fieldsets::enums::ZoneFieldSet as Style;
use icu_datetime::fieldsets::zone;
use icu_locale::Locale;
use icu_time::TimeZone;
use icu_time::zone::{IanaParser, UtcOffset, ZoneNameTimestamp};

pub(super) struct ZoneNames {
    formatter: NoCalendarFormatter<Style>,
    zone: TimeZone,
    minus: Option<&'static str>,
}

impl ZoneNames {
    /// `width` is that of the component. A zone that is only an offset is named by that.
    pub fn new(locale: &Locale, zone: &str, width: u8) -> Option<ZoneNames> {
        let styles = [
            Style::SpecificShort(zone::SpecificShort),
            Style::SpecificLong(zone::SpecificLong),
            Style::LocalizedOffsetShort(zone::LocalizedOffsetShort),
            Style::LocalizedOffsetLong(zone::LocalizedOffsetLong),
            Style::GenericShort(zone::GenericShort),
            Style::GenericLong(zone::GenericLong),
        ];
        let formatter =
            NoCalendarFormatter::try_new(locale.into(), *styles.get(usize::from(width).checked_sub(1)?)?).ok()?;
        let zone = IanaParser::new().parse(if zone == "+00:00" { "Etc/GMT" } else { zone });
        Some(ZoneNames { formatter, zone, minus: Data::new(locale).supplement().get("offset-minus") })
    }

    /// `time` is in milliseconds, and `offset` in seconds.
    pub fn at(&self, time: i64, offset: i32) -> String {
        let zone = self.zone.with_offset(Some(UtcOffset::from_seconds_unchecked(offset)));
        let timestamp = ZoneNameTimestamp::from_epoch_seconds(time.div_euclid(1000));
        let name = self.formatter.format(&zone.with_zone_name_timestamp(timestamp)).to_string();
        // ICU4X gives an offset the sign of a number, which may have a mark of direction and is not always the sign of a zone.
        let name = name.replace('\u{61c}', "");
        match self.minus.filter(|_| name.ends_with(char::is_numeric)) {
            Some(minus) => name.replace('-', minus),
            None => name,
        }
    }
}

/// For `Date.prototype.toString`, which names the system's zone in the default locale.
pub(crate) fn name_system_zone(vm: &mut Vm, call: Call) -> Completion {
    let names = memoize(vm, Route::Settings, &[], |vm| {
        let names = ZoneNames::new(&default_locale(vm), &zones::system_name(vm), LONG_ZONE);
        required(vm, "time zones", names)
    })?;
    let time = call.arg(0).to_number(vm)? as i64;
    let offset = system_time_zone(vm).to_offset(zone_timestamp(time)).seconds();
    text(vm, &names.at(time, offset))
}
