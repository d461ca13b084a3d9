//! <https://tc39.es/proposal-temporal/#sec-temporal-duration-objects>

use super::prelude::*;
use super::{plain_date, zoned_date_time};
use crate::duration_format::DurationFormat;
use crate::service::{self, Service};
use glowplug_vm::for_builtins::{Kind, Object};
use temporal_rs::options::RelativeTo;

type This = Duration;

/// An object has a slot for each.
pub(crate) const FIELDS: [&str; 10] =
    ["years", "months", "weeks", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"];

/// Places in `FIELDS`, in the order of their names.
const ALPHABETICAL: [usize; 10] = [3, 4, 8, 7, 5, 1, 9, 6, 2, 0];

macro_rules! field {
    ($index:literal) => {
        Native::getter(FIELDS[$index], |vm, call| Ok(CLASS.this(vm, call)?.internal(vm, $index)))
    };
}

pub(crate) static CLASS: Class = Class {
    kind: Kind::TemporalDuration,
    ..Class::temporal(
        Intrinsic::DurationPrototype,
        2,
        natives! {
            "Duration", 0, statics: [Native::method("compare", 2, compare),], getters: [],
            field!(0), field!(1), field!(2), field!(3), field!(4), field!(5), field!(6), field!(7), field!(8), field!(9),
            getter!("sign", |this| this.sign() as i32),
            getter!("blank", is_zero),
            method!("with", 1, |vm, call, this| from_fields(read_fields(vm, call.arg(0), fields_of(&this))?)),
            method!("negated", 0, |vm, _, this| this.negated()),
            method!("abs", 0, |vm, _, this| this.abs()),
            method!("add", 1, |vm, call, this| this.add(&This::argument(vm, call, 0)?)),
            method!("subtract", 1, |vm, call, this| this.subtract(&This::argument(vm, call, 0)?)),
            method!("round", 1, |vm, call, this| round(vm, &this, call.arg(0))?),
            method!("total", 1, |vm, call, this| total(vm, &this, call.arg(0))?),
            method!("toString", 0, |vm, call, this| {
                let options = Options::new(vm, call.arg(0))?;
                this.as_temporal_string(text_options(vm, options)?)
            }),
            method!("toJSON", 0, |vm, _, this| this.as_temporal_string(Default::default())),
            method!("toLocaleString", 0, |vm, call, this| {
                service::for_method::<DurationFormat>(vm, 0, [call.arg(0), call.arg(1)], DurationFormat::read)?.format(vm, &this, false)?
            }),
        },
    )
};

pub(crate) fn fields_of(duration: &This) -> [i128; 10] {
    let getters = [
        This::years,
        This::months,
        This::weeks,
        This::days,
        This::hours,
        This::minutes,
        This::seconds,
        This::milliseconds,
    ];
    let [years, months, weeks, days, hours, minutes, seconds, milliseconds] = getters.map(|get| get(duration).into());
    [years, months, weeks, days, hours, minutes, seconds, milliseconds, duration.microseconds(), duration.nanoseconds()]
}

fn from_fields(fields: [i128; 10]) -> TemporalResult<This> {
    let [large @ .., microseconds, nanoseconds] = fields;
    // A value that is clamped is still too large for a duration.
    let [years, months, weeks, days, hours, minutes, seconds, milliseconds] =
        large.map(|field| field.clamp((-i64::MAX).into(), i64::MAX.into()) as i64);
    This::new(years, months, weeks, days, hours, minutes, seconds, milliseconds, microseconds, nanoseconds)
}

/// <https://tc39.es/proposal-temporal/#sec-tointegerifintegral>
fn whole(vm: &mut Vm, value: Value) -> Completion<i128> {
    /// Beyond any duration, yet safe to add and to scale to nanoseconds.
    const HUGE: f64 = 1e30;
    match value.to_number(vm)? {
        number if number.fract() == 0.0 => Ok(number.clamp(-HUGE, HUGE) as i128),
        _ => Err(vm.range_error("Temporal error: Expected a finite integer.")),
    }
}

fn construct(vm: &mut Vm, call: Call) -> Completion<This> {
    let mut fields = [0; FIELDS.len()];
    for (field, &value) in fields.iter_mut().zip(call.args()).filter(|(_, value)| !value.is_undefined()) {
        *field = whole(vm, value)?;
    }
    from_fields(fields).or_throw(vm)
}

/// Replaces those of `fields` that the object has, which must be at least one.
fn read_fields(vm: &mut Vm, item: Value, mut fields: [i128; 10]) -> Completion<[i128; 10]> {
    let (object, mut is_empty) = (Options::new(vm, item)?, true);
    for index in ALPHABETICAL {
        if let Some(value) = object.get(vm, FIELDS[index])? {
            (fields[index], is_empty) = (whole(vm, value)?, false);
        }
    }
    if is_empty { Err(vm.type_error("Temporal error: A duration must have at least one field.")) } else { Ok(fields) }
}

impl Temporal for This {
    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &Vm, object: Object) -> TemporalResult<This> {
        from_fields(std::array::from_fn(|index| {
            let field = object.internal(vm, index as u32);
            field.as_int().map_or_else(|| field.as_number().unwrap_or_default() as i128, i128::from)
        }))
    }

    fn write(&self, vm: &mut Vm, object: Object) {
        for (index, field) in (0..).zip(fields_of(self)) {
            object.set_internal(
                vm,
                index,
                i32::try_from(field).map_or_else(|_| Value::number(field as f64), Value::int),
            );
        }
    }

    fn convert(vm: &mut Vm, item: Value, _: Value) -> Completion<This> {
        match This::recognize(vm, item)? {
            Some(own) => Ok(own),
            None if item.is_object() => from_fields(read_fields(vm, item, [0; FIELDS.len()])?).or_throw(vm),
            None => This::from_utf8(string(vm, item, "duration")?.as_bytes()).or_throw(vm),
        }
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalrelativetooption>
fn relative_to(vm: &mut Vm, options: Options) -> Completion<Option<RelativeTo>> {
    let Some(item) = options.get(vm, "relativeTo")? else { return Ok(None) };
    Ok(Some(if let Some(zoned) = ZonedDateTime::recognize(vm, item)? {
        zoned.into()
    } else if let Some(date) = plain_date::own_date(vm, item)? {
        date.into()
    } else if !item.is_object() {
        RelativeTo::try_from_str_with_provider(&string(vm, item, "starting point")?, &zones()).or_throw(vm)?
    } else {
        match Fields::read_with_calendar(vm, item, Wanted::WithZone)? {
            fields if fields.zone.is_some() => zoned_date_time::from_fields(vm, fields, Value::UNDEFINED)?.into(),
            fields => PlainDate::from_partial(fields.partial_date(), None).or_throw(vm)?.into(),
        }
    }))
}

fn compare(vm: &mut Vm, call: Call) -> Completion {
    let (first, second, options) =
        (This::argument(vm, call, 0)?, This::argument(vm, call, 1)?, Options::new(vm, call.arg(2))?);
    first.compare_with_provider(&second, relative_to(vm, options)?, &zones()).map(|order| order as i32).into_value(vm)
}

fn round(vm: &mut Vm, this: &This, argument: Value) -> Completion<This> {
    let (options, shorthand) = options_or_shorthand(vm, argument, "smallestUnit")?;
    let (largest_unit, start) = (options.parsed(vm, "largestUnit")?, relative_to(vm, options)?);
    let mut rounding = rounding_options(vm, options, shorthand)?;
    rounding.largest_unit = largest_unit;
    this.round_with_provider(rounding, start, &zones()).or_throw(vm)
}

fn total(vm: &mut Vm, this: &This, argument: Value) -> Completion<f64> {
    let (options, shorthand) = options_or_shorthand(vm, argument, "unit")?;
    let start = relative_to(vm, options)?;
    let unit = options.parsed(vm, "unit")?.or(shorthand).ok_or_else(|| options.refuse(vm, "unit", "undefined"))?;
    Ok(this.total_with_provider(unit, start, &zones()).or_throw(vm)?.as_inner())
}
