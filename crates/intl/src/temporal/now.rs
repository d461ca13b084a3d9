//! <https://tc39.es/proposal-temporal/#sec-temporal-now-object>

use super::prelude::*;
use super::zones::{system, system_name};
use glowplug_builtins::for_extensions::define_tag;
use glowplug_vm::for_builtins::{Attributes, Object};

pub(crate) static FUNCTIONS: [Native; 6] = [
    Native::method("instant", 0, |vm, _| instant().into_value(vm)),
    Native::method("timeZoneId", 0, |vm, _| system_name(vm).into_value(vm)),
    Native::method("zonedDateTimeISO", 0, |vm, call| zoned(vm, call)?.into_value(vm)),
    Native::method("plainDateTimeISO", 0, |vm, call| zoned(vm, call)?.to_plain_date_time().into_value(vm)),
    Native::method("plainDateISO", 0, |vm, call| zoned(vm, call)?.to_plain_date().into_value(vm)),
    Native::method("plainTimeISO", 0, |vm, call| zoned(vm, call)?.to_plain_time().into_value(vm)),
];

pub(crate) fn define(vm: &mut Vm, temporal: Object) -> Completion<()> {
    let (now, key) = (Object::new(vm), vm.key("Now"));
    now.install(vm, &FUNCTIONS)?;
    define_tag(vm, now, "Temporal.Now")?;
    temporal.define(vm, key, now, Attributes::HIDDEN)
}

fn instant() -> TemporalResult<Instant> {
    Instant::try_new(jiff::Timestamp::now().as_nanosecond())
}

fn zoned(vm: &mut Vm, call: Call) -> Completion<ZonedDateTime> {
    let zone = if call.arg(0).is_undefined() { system(vm) } else { time_zone(vm, call.arg(0))? };
    instant().and_then(|now| now.to_zoned_date_time_iso_with_provider(zone, &zones())).or_throw(vm)
}
