//! Rows of the tables of native functions. Each module names its type of value `This`.

/// A row whose function gives the value of `$result`, or throws if that is an error.
macro_rules! method {
    ($name:literal, $length:literal, |$vm:ident, $call:pat_param, $this:pat_param| $result:expr) => {
        Native::method($name, $length, |$vm, call| {
            let ($call, $this) = (call, This::this($vm, call)?);
            let result = $result;
            result.into_value($vm)
        })
    };
}

macro_rules! getter {
    ($name:literal, $method:ident) => {
        getter!($name, |this| this.$method())
    };
    ($name:literal, |$this:ident| $result:expr) => {
        Native::getter($name, |vm, call| {
            let $this = This::this(vm, call)?;
            let result = $result;
            result.into_value(vm)
        })
    };
}

/// The table of a class, with the constructor, `from`, the given static functions, `valueOf`, and the given rows. In between come
/// the getters that several classes have, by the names of their groups.
macro_rules! natives {
    ($name:literal, $length:literal, statics: [$($statics:tt)*], getters: [$($group:ident)*], $($rows:tt)*) => {
        natives!(@add [
            Native::constructor($name, $length, |vm, call| {
                let new_target = CLASS.require_new(vm, call)?;
                construct(vm, call)?.create(vm, Some(new_target))
            }),
            Native::method("from", 1, |vm, call| This::convert(vm, call.arg(0), call.arg(1))?.into_value(vm)),
            $($statics)*
            Native::method("valueOf", 0, |vm, _| {
                Err(vm.type_error(concat!("Do not use Temporal.", $name, ".prototype.valueOf; use compare or equals instead")))
            }),
            $($rows)*
        ] $($group)*)
    };
    // A row is known by its address, which only a static's rows keep.
    (@add [$($row:expr,)*]) => {{
        static TABLE: [Native; 0 $(+ natives!(@one $row))*] = [$($row,)*];
        &TABLE
    }};
    (@one $row:expr) => { 1 };
    (@add [$($rows:tt)*] calendar $($rest:ident)*) => {
        natives!(@add [$($rows)*
            getter!("calendarId", |this| this.calendar().identifier()),
            getter!("monthCode", |this| this.month_code().as_str().to_owned()),
        ] $($rest)*)
    };
    (@add [$($rows:tt)*] month $($rest:ident)*) => {
        natives!(@add [$($rows)*
            getter!("era", |this| this.era().map(|era| era.to_string())),
            getter!("eraYear", era_year),
            getter!("year", year),
            getter!("month", month),
            getter!("daysInMonth", days_in_month),
            getter!("daysInYear", days_in_year),
            getter!("monthsInYear", months_in_year),
            getter!("inLeapYear", in_leap_year),
        ] $($rest)*)
    };
    (@add [$($rows:tt)*] day $($rest:ident)*) => {
        natives!(@add [$($rows)*
            getter!("day", day),
            getter!("dayOfWeek", day_of_week),
            getter!("dayOfYear", day_of_year),
            getter!("weekOfYear", week_of_year),
            getter!("yearOfWeek", year_of_week),
            getter!("daysInWeek", days_in_week),
        ] $($rest)*)
    };
    (@add [$($rows:tt)*] time $($rest:ident)*) => {
        natives!(@add [$($rows)*
            getter!("hour", hour),
            getter!("minute", minute),
            getter!("second", second),
            getter!("millisecond", millisecond),
            getter!("microsecond", microsecond),
            getter!("nanosecond", nanosecond),
        ] $($rest)*)
    };
    (@add [$($rows:tt)*] epoch $($rest:ident)*) => {
        natives!(@add [$($rows)*
            getter!("epochMilliseconds", epoch_milliseconds),
            getter!("epochNanoseconds", |this| this.epoch_nanoseconds().0),
        ] $($rest)*)
    };
}

/// Values are ordered as they are stored, whatever their calendars.
macro_rules! compare {
    () => {
        Native::method("compare", 2, |vm, call| {
            let (first, second) = (This::argument(vm, call, 0)?, This::argument(vm, call, 1)?);
            Ok(Value::int(first.store().nanoseconds.cmp(&second.store().nanoseconds) as i32))
        })
    };
}

/// For the types that have no time zone.
macro_rules! equals {
    () => {
        method!("equals", 1, |vm, call, this| this.store() == This::argument(vm, call, 0)?.store())
    };
}

macro_rules! to_locale_string {
    () => {
        method!("toLocaleString", 0, |vm, call, _| crate::date_time::temporal_to_locale_string(vm, call, None)?)
    };
}

/// `until` or `since`.
macro_rules! difference {
    ($name:literal, $method:ident $(, $zones:expr)?) => {
        method!($name, 1, |vm, call, this| {
            let other = This::argument(vm, call, 0)?;
            require_same_calendar(vm, &this, &other)?;
            this.$method(&other, difference_settings(vm, call.arg(1))? $(, $zones)?)
        })
    };
}

/// `add` or `subtract`, with options.
macro_rules! shift {
    ($name:literal, $method:ident $(, $zones:expr)?) => {
        method!($name, 1, |vm, call, this| {
            let duration = Duration::argument(vm, call, 0)?;
            this.$method(&duration, overflow(vm, call.arg(1))?.into() $(, $zones)?)
        })
    };
}
