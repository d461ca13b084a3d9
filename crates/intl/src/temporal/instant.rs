//! <https://tc39.es/proposal-temporal/#sec-temporal-instant-objects>

use super::prelude::*;
use glowplug_builtins::for_extensions::this_date;

type This = Instant;

pub(crate) static CLASS: Class = Class::temporal(
    Intrinsic::InstantPrototype,
    4,
    natives! {
        "Instant", 1,
        statics: [
            compare!(),
            Native::method("fromEpochMilliseconds", 1, |vm, call| call.arg(0).to_number(vm).and_then(|time| from_time(vm, time))),
            Native::method("fromEpochNanoseconds", 1, |vm, call| construct(vm, call)?.into_value(vm)),
        ],
        getters: [epoch],
        method!("add", 1, |vm, call, this| this.add(&Duration::argument(vm, call, 0)?)),
        method!("subtract", 1, |vm, call, this| this.subtract(&Duration::argument(vm, call, 0)?)),
        difference!("until", until),
        difference!("since", since),
        equals!(),
        method!("round", 1, |vm, call, this| this.round(round_to(vm, call.arg(0))?)),
        method!("toZonedDateTimeISO", 1, |vm, call, this| {
            this.to_zoned_date_time_iso_with_provider(time_zone(vm, call.arg(0))?, &zones())
        }),
        method!("toString", 0, |vm, call, this| {
            let options = Options::new(vm, call.arg(0))?;
            let rounding = text_options(vm, options)?;
            let zone = options.get(vm, "timeZone")?.map(|zone| time_zone(vm, zone)).transpose()?;
            this.to_ixdtf_string_with_provider(zone, rounding, &zones())
        }),
        method!("toJSON", 0, |vm, _, this| this.to_ixdtf_string_with_provider(None, Default::default(), &zones())),
        to_locale_string!(),
    },
);

fn construct(vm: &mut Vm, call: Call) -> Completion<This> {
    epoch_nanoseconds(vm, call.arg(0))
}

fn from_time(vm: &mut Vm, milliseconds: f64) -> Completion {
    if milliseconds.fract() != 0.0 {
        return Err(vm.range_error("Temporal error: Expected a whole number of milliseconds."));
    }
    This::from_epoch_milliseconds(milliseconds as i64).into_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-date.prototype.totemporalinstant>
pub(crate) fn from_date(vm: &mut Vm, call: Call) -> Completion {
    let time = this_date(vm, call)?.1;
    from_time(vm, time.map_or(f64::NAN, |time| time as f64))
}

impl Storable for This {
    fn class() -> &'static Class {
        &CLASS
    }

    fn store(&self) -> Stored {
        Stored::plain(self.as_i128(), &Calendar::ISO)
    }

    fn load(stored: Stored) -> TemporalResult<This> {
        This::try_new(stored.nanoseconds)
    }

    fn from_item(vm: &mut Vm, item: Value, _: Value) -> Completion<This> {
        match This::recognize(vm, item)?.or(ZonedDateTime::recognize(vm, item)?.map(|zoned| zoned.to_instant())) {
            Some(instant) => Ok(instant),
            None => This::from_utf8(primitive_string(vm, item, "instant")?.as_bytes()).or_throw(vm),
        }
    }
}
