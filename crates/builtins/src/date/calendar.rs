//! Time values and the proleptic Gregorian calendar. <https://tc39.es/ecma262/#sec-overview-of-date-objects-and-definitions-of-abstract-operations>

pub const MS_PER_MINUTE: i64 = 60_000;
pub const MS_PER_DAY: i64 = 86_400_000;
pub const MAX_TIME: f64 = 8.64e15;
/// The calendar, weekdays included, repeats after 400 years.
pub const DAYS_PER_CYCLE: i64 = 146_097;
/// From 0000-03-01 to 1970-01-01. Counting years from March puts the leap day last.
const DAYS_BEFORE_EPOCH: i64 = 719_468;
/// No day of the month can bring a later year back into range without losing precision.
const MAX_YEAR: f64 = 1e9;

/// Positions in [`Fields`], in the order of the `Date` constructor's arguments.
pub const YEAR: usize = 0;
/// January is 0.
pub const MONTH: usize = 1;
pub const DAY: usize = 2;
pub const HOUR: usize = 3;
pub const MINUTE: usize = 4;
pub const SECOND: usize = 5;
pub const MILLISECOND: usize = 6;

pub type Fields<T> = [T; 7];

fn first_day_of(year: i64, month: i64) -> i64 {
    let (year, month) = if month < 2 { (year - 1, month + 10) } else { (year, month - 2) };
    let year_of_cycle = year.rem_euclid(400);
    let day_of_cycle = year_of_cycle * 365 + year_of_cycle / 4 - year_of_cycle / 100 + (153 * month + 2) / 5;
    year.div_euclid(400) * DAYS_PER_CYCLE + day_of_cycle - DAYS_BEFORE_EPOCH
}

#[inline]
pub fn split(time: i64) -> Fields<i32> {
    let (days, ms) = (time.div_euclid(MS_PER_DAY) + DAYS_BEFORE_EPOCH, time.rem_euclid(MS_PER_DAY) as i32);
    let (cycle, day) = (days.div_euclid(DAYS_PER_CYCLE) as i32, days.rem_euclid(DAYS_PER_CYCLE) as i32);
    let year = (day - day / 1460 + day / 36524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let day = day - (153 * month + 2) / 5 + 1;
    let year = cycle * 400 + year + i32::from(month >= 10);
    [year, (month + 2) % 12, day, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000]
}

/// Sunday is 0.
pub fn weekday(time: i64) -> usize {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7) as usize
}

/// MakeDate of MakeDay and MakeTime. Fields may be out of their ranges, and the result is not clipped.
pub fn join(fields: Fields<f64>) -> f64 {
    let [year, month, day, hour, minute, second, millisecond] = fields.map(f64::trunc);
    let year = year + (month / 12.0).floor();
    if !fields.iter().all(|field| field.is_finite()) || year.abs() > MAX_YEAR {
        return f64::NAN;
    }
    let days = first_day_of(year as i64, (month as i64).rem_euclid(12)) as f64 + day - 1.0;
    days * MS_PER_DAY as f64 + (hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + millisecond)
}

/// <https://tc39.es/ecma262/#sec-timeclip>
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
pub fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splitting_and_joining_are_inverses() {
        assert_eq!(split(951_782_400_001), [2000, 1, 29, 0, 0, 0, 1]);
        assert_eq!(split(-1), [1969, 11, 31, 23, 59, 59, 999]);
        for time in (-MAX_TIME as i64..=MAX_TIME as i64).step_by(86_400_000_017) {
            assert_eq!(join(split(time).map(f64::from)), time as f64);
        }
    }
}
