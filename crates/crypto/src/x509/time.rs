//! The dates in certificates and revocation lists (RFC 5280, section 4.1.2.5).
//!
//! The `der` crate refuses those before 1970, and Go writes the year 1 for a start that a program leaves out.

use crate::asn1::Reader;
use crate::{Error, Result};
use jiff::civil::{DateTime, date};

const UTC_TIME: u8 = 0x17;
const GENERALIZED_TIME: u8 = 0x18;
/// A year of two digits is in the 1900s from here on.
const FIRST_OLD_YEAR: i8 = 50;

/// In seconds since 1970.
pub(super) fn read_time(fields: &mut Reader) -> Result<i64> {
    let element = fields.next_element()?;
    let digits = element.content.strip_suffix(b"Z").filter(|digits| digits.iter().all(u8::is_ascii_digit));
    let Some((pairs, [])) = digits.map(<[u8]>::as_chunks) else { return Err(Error::damaged()) };
    let numbers: Vec<i8> = pairs.iter().map(|[tens, ones]| ((tens - b'0') * 10 + (ones - b'0')) as i8).collect();
    let (century, rest) = match (element.tag, numbers.as_slice()) {
        (UTC_TIME, all @ [year, ..]) => (if *year < FIRST_OLD_YEAR { 20 } else { 19 }, all),
        (GENERALIZED_TIME, [century, rest @ ..]) => (i16::from(*century), rest),
        _ => return Err(Error::damaged()),
    };
    let &[year, month, day, hour, minute, second] = rest else { return Err(Error::damaged()) };
    let time = DateTime::new(century * 100 + i16::from(year), month, day, hour, minute, second, 0);
    Ok(time.map_err(|_| Error::damaged())?.duration_since(date(1970, 1, 1).into()).as_secs())
}
