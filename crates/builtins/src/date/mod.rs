//! <https://tc39.es/ecma262/#sec-date-objects>

mod calendar;
mod format;
mod parse;
mod zone;

pub use zone::{set_time_zone, system_time_zone, zone_timestamp};

use crate::support::{define_alias, define_class, this_object};
use calendar::{DAY, HOUR, MILLISECOND, MINUTE, MONTH, MS_PER_MINUTE, SECOND, YEAR, clip};
use glowplug_vm::for_builtins::{
    Call, Completion, Descriptor, Intrinsic, JsString, Kind, Native, Object, PreferredType, Value, Vm, name, symbol,
};

const TIME_VALUE: u32 = 0;

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Local,
    Utc,
}
use Clock::{Local, Utc};

pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTOR, &STATICS, &METHODS];

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Date", 7, construct)];

static STATICS: [Native; 3] = [
    Native::method("now", 0, |_, _| Ok(now().into())),
    Native::method("parse", 1, |vm, call| Ok(time_from_string(vm, call.arg(0))?.into())),
    Native::method("UTC", 7, |vm, call| Ok(time_from_arguments(vm, call, Utc)?.into())),
];

macro_rules! getter {
    ($name:literal, $clock:ident, $field:ident) => {
        Native::method($name, 0, |vm, call| get(vm, call, $clock, |time| calendar::split(time)[$field]))
    };
}

/// It sets up to `count` fields, from `first` on.
macro_rules! setter {
    ($name:literal, $clock:ident, $first:ident, $count:literal) => {
        Native::method($name, $count, |vm, call| set(vm, call, $clock, $first, $count, |number| number))
    };
}

macro_rules! formatter {
    ($name:literal, $format:ident) => {
        Native::method($name, 0, |vm, call| to_text(vm, call, format::$format))
    };
}

static METHODS: [Native; 46] = [
    formatter!("toString", date_and_time),
    formatter!("toDateString", date),
    formatter!("toTimeString", time),
    Native::method("toISOString", 0, to_iso_string),
    formatter!("toUTCString", utc),
    // `Intl` replaces these three.
    formatter!("toLocaleString", date_and_time),
    formatter!("toLocaleDateString", date),
    formatter!("toLocaleTimeString", time),
    Native::method("toJSON", 1, to_json),
    Native::method("[Symbol.toPrimitive]", 1, to_primitive).keyed(symbol::toPrimitive),
    Native::method("valueOf", 0, get_time),
    Native::method("getTime", 0, get_time),
    Native::method("setTime", 1, set_time),
    Native::method("getTimezoneOffset", 0, get_timezone_offset),
    Native::method("getDay", 0, |vm, call| get(vm, call, Local, |time| calendar::weekday(time) as i32)),
    Native::method("getUTCDay", 0, |vm, call| get(vm, call, Utc, |time| calendar::weekday(time) as i32)),
    Native::method("getYear", 0, |vm, call| get(vm, call, Local, |time| calendar::split(time)[YEAR] - 1900)),
    Native::method("setYear", 1, |vm, call| set(vm, call, Local, YEAR, 1, calendar::full_year)),
    getter!("getFullYear", Local, YEAR),
    getter!("getMonth", Local, MONTH),
    getter!("getDate", Local, DAY),
    getter!("getHours", Local, HOUR),
    getter!("getMinutes", Local, MINUTE),
    getter!("getSeconds", Local, SECOND),
    getter!("getMilliseconds", Local, MILLISECOND),
    getter!("getUTCFullYear", Utc, YEAR),
    getter!("getUTCMonth", Utc, MONTH),
    getter!("getUTCDate", Utc, DAY),
    getter!("getUTCHours", Utc, HOUR),
    getter!("getUTCMinutes", Utc, MINUTE),
    getter!("getUTCSeconds", Utc, SECOND),
    getter!("getUTCMilliseconds", Utc, MILLISECOND),
    setter!("setFullYear", Local, YEAR, 3),
    setter!("setMonth", Local, MONTH, 2),
    setter!("setDate", Local, DAY, 1),
    setter!("setHours", Local, HOUR, 4),
    setter!("setMinutes", Local, MINUTE, 3),
    setter!("setSeconds", Local, SECOND, 2),
    setter!("setMilliseconds", Local, MILLISECOND, 1),
    setter!("setUTCFullYear", Utc, YEAR, 3),
    setter!("setUTCMonth", Utc, MONTH, 2),
    setter!("setUTCDate", Utc, DAY, 1),
    setter!("setUTCHours", Utc, HOUR, 4),
    setter!("setUTCMinutes", Utc, MINUTE, 3),
    setter!("setUTCSeconds", Utc, SECOND, 2),
    setter!("setUTCMilliseconds", Utc, MILLISECOND, 1),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    define_class(vm, &CONSTRUCTOR[0], Intrinsic::DatePrototype, &STATICS, &METHODS)?;
    let prototype = vm.intrinsic(Intrinsic::DatePrototype);
    define_alias(vm, prototype, "toGMTString", "toUTCString")?;
    prototype.define_or_throw(vm, symbol::toPrimitive, &Descriptor { writable: Some(false), ..Descriptor::default() })
}

impl Clock {
    /// What this clock shows at an instant.
    fn reading(self, vm: &mut Vm, time: i64) -> i64 {
        if self == Local { time + zone::offset(vm, time) } else { time }
    }

    /// The time value at which this clock shows `reading`.
    fn instant(self, vm: &mut Vm, reading: f64) -> f64 {
        if self == Local { zone::to_utc(vm, reading) } else { clip(reading) }
    }
}

/// In milliseconds from 1970.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn time_from_string(vm: &mut Vm, text: Value) -> Completion<f64> {
    Ok(match parse::parse(text.to_flat(vm)?.units(vm)) {
        Some(parse::Parsed::Utc(time)) => Utc.instant(vm, time),
        Some(parse::Parsed::Local(time)) => Local.instant(vm, time),
        None => f64::NAN,
    })
}

fn time_from_arguments(vm: &mut Vm, call: Call, clock: Clock) -> Completion<f64> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(call.args()) {
        *field = argument.to_number(vm)?;
    }
    fields[YEAR] = calendar::full_year(fields[YEAR]);
    Ok(clock.instant(vm, calendar::join(fields)))
}

/// <https://tc39.es/ecma262/#sec-date>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let Some(new_target) = call.new_target() else {
        let text = format::date_and_time(vm, now())?;
        return Ok(JsString::new(vm, &text).into());
    };
    let time: Value = match (call.args().len(), call.arg(0).as_kind(vm, Kind::Date)) {
        (0, _) => now().into(),
        (1, Some(date)) => date.internal(vm, TIME_VALUE),
        (1, None) => match call.arg(0).to_primitive(vm, PreferredType::Default)? {
            text if text.is_string() => time_from_string(vm, text)?.into(),
            other => clip(other.to_number(vm)?).into(),
        },
        _ => time_from_arguments(vm, call, Local)?.into(),
    };
    let date = Object::from_constructor(vm, Kind::Date, new_target, Intrinsic::DatePrototype)?;
    date.set_internal(vm, TIME_VALUE, time);
    Ok(date.into())
}

/// `new Date(time)`
pub fn new_date(vm: &mut Vm, time: f64) -> Completion<Object> {
    let date = Object::of_kind(vm, Kind::Date, Intrinsic::DatePrototype)?;
    date.set_internal(vm, TIME_VALUE, clip(time));
    Ok(date)
}

/// In milliseconds from 1970, if the value is a date that is valid.
pub fn time_of(vm: &Vm, value: Value) -> Option<i64> {
    let time = value.as_kind(vm, Kind::Date)?.internal(vm, TIME_VALUE).as_number();
    time.filter(|time| !time.is_nan()).map(|time| time as i64)
}

/// The date, and its time value unless that is NaN.
pub fn this_date(vm: &mut Vm, call: Call) -> Completion<(Object, Option<i64>)> {
    let date = call.this().as_kind(vm, Kind::Date).ok_or_else(|| vm.type_error("this is not a Date object."))?;
    Ok((date, date.internal(vm, TIME_VALUE).as_number().filter(|time| !time.is_nan()).map(|time| time as i64)))
}

fn store(vm: &mut Vm, date: Object, time: f64) -> Completion {
    date.set_internal(vm, TIME_VALUE, time);
    Ok(time.into())
}

fn get_time(vm: &mut Vm, call: Call) -> Completion {
    Ok(this_date(vm, call)?.0.internal(vm, TIME_VALUE))
}

fn set_time(vm: &mut Vm, call: Call) -> Completion {
    let ((date, _), time) = (this_date(vm, call)?, call.arg(0).to_number(vm)?);
    store(vm, date, clip(time))
}

fn get(vm: &mut Vm, call: Call, clock: Clock, field: fn(i64) -> i32) -> Completion {
    Ok(this_date(vm, call)?.1.map_or(Value::NAN, |time| field(clock.reading(vm, time)).into()))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.sethours>, and the other setters of fields.
fn set(vm: &mut Vm, call: Call, clock: Clock, first: usize, count: usize, adjust: fn(f64) -> f64) -> Completion {
    let (date, time) = this_date(vm, call)?;
    let mut fields = calendar::split(time.map_or(0, |time| clock.reading(vm, time))).map(f64::from);
    for index in 0..call.args().len().clamp(1, count) {
        fields[first + index] = adjust(call.arg(index).to_number(vm)?);
    }
    if time.is_none() && first != YEAR {
        return Ok(Value::NAN);
    }
    let time = clock.instant(vm, calendar::join(fields));
    store(vm, date, time)
}

/// <https://tc39.es/ecma262/#sec-date.prototype.gettimezoneoffset>
fn get_timezone_offset(vm: &mut Vm, call: Call) -> Completion {
    Ok(this_date(vm, call)?.1.map_or(Value::NAN, |time| (-zone::offset(vm, time) as f64 / MS_PER_MINUTE as f64).into()))
}

fn to_text(vm: &mut Vm, call: Call, format: fn(&mut Vm, i64) -> Completion<String>) -> Completion {
    let text = this_date(vm, call)?.1.map_or_else(|| Ok("Invalid Date".into()), |time| format(vm, time))?;
    Ok(JsString::new(vm, &text).into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.toisostring>
fn to_iso_string(vm: &mut Vm, call: Call) -> Completion {
    this_date(vm, call)?.1.ok_or_else(|| vm.range_error("Invalid time value"))?;
    to_text(vm, call, format::iso)
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tojson>
fn to_json(vm: &mut Vm, call: Call) -> Completion {
    let object = call.this().to_object(vm)?;
    if object.to_primitive(vm, PreferredType::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    Value::from(object).invoke(vm, name::toISOString, &[])
}

/// <https://tc39.es/ecma262/#sec-date.prototype-%symbol.toprimitive%>
fn to_primitive(vm: &mut Vm, call: Call) -> Completion {
    let object = this_object(vm, call, "Date")?;
    match call.arg(0).as_string().map(|hint| hint.to_key(vm)) {
        Some(name::string | name::default) => object.ordinary_to_primitive(vm, PreferredType::String),
        Some(name::number) => object.ordinary_to_primitive(vm, PreferredType::Number),
        _ => Err(vm.type_error(&format!("Invalid hint: {}", call.arg(0).display(vm)))),
    }
}
