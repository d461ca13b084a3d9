//! <https://url.spec.whatwg.org/#host-parsing>

use crate::escaping::{OPAQUE, escaped};
use idna::AsciiDenyList;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::net::{Ipv4Addr, Ipv6Addr};

const FORBIDDEN: &str = "\0\t\n\r #/:<>?@[\\]^|";

pub(crate) fn parse(text: &str, is_special: bool) -> Option<String> {
    if let Some(rest) = text.strip_prefix('[') {
        return rest.strip_suffix(']')?.parse().ok().map(show_ipv6);
    }
    if !is_special {
        return (!text.contains(|character| FORBIDDEN.contains(character))).then(|| escaped(text, &OPAQUE));
    }
    if is_canonical(text.as_bytes()) {
        return Some(text.into());
    }
    let bytes = Cow::from(percent_decode_str(text));
    let domain = idna::domain_to_ascii_cow(&bytes, AsciiDenyList::URL).ok().filter(|domain| !domain.is_empty())?;
    // UTS 46 forbids a label that still looks encoded when it is decoded. The `idna` crate lets that pass.
    if domain.contains("xn--xn--")
        && idna::domain_to_unicode(&domain).0.split('.').any(|label| label.starts_with("xn--"))
    {
        return None;
    }
    let labels = domain.strip_suffix('.').unwrap_or(&domain);
    let last = labels.rsplit('.').next().unwrap_or_default();
    let ends_in_number =
        (!last.is_empty() && last.bytes().all(|byte| byte.is_ascii_digit())) || parse_number(last).is_some();
    if ends_in_number { parse_ipv4(labels).map(|address| address.to_string()) } else { Some(domain.into_owned()) }
}

/// Most hosts are a name in lower-case ASCII or an address of four plain numbers, and parsing would not change those.
pub(crate) fn is_canonical(text: &[u8]) -> bool {
    let is_plain_label = |label: &[u8]| {
        !label.starts_with(b"xn--") && label.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    let mut labels = text.rsplit(|&byte| byte == b'.').peekable();
    // A last label that starts with a letter cannot be a number.
    match labels.peek().and_then(|last| last.first()) {
        Some(b'a'..=b'z') => labels.all(is_plain_label),
        _ => str::from_utf8(text).is_ok_and(|text| text.parse::<Ipv4Addr>().is_ok()),
    }
}

/// The host as a URL with a special scheme has it.
pub fn domain_to_ascii(domain: &str) -> Option<String> {
    let mut url = crate::Url { scheme: "ws".into(), host: Some(String::new()), ..Default::default() };
    url.set(crate::Part::Hostname, domain);
    url.host.filter(|host| !host.is_empty())
}

pub fn domain_to_unicode(domain: &str) -> Option<String> {
    domain_to_ascii(domain).map(|ascii| idna::domain_to_unicode(&ascii).0)
}

/// The standard has no dotted form for an address that maps one of IPv4.
fn show_ipv6(address: Ipv6Addr) -> String {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] => format!("[::ffff:{high:x}:{low:x}]"),
        _ => format!("[{address}]"),
    }
}

/// In decimal, octal or hexadecimal, as in C. One that is too large for any address stays so.
fn parse_number(text: &str) -> Option<u64> {
    let (digits, radix) = match text.as_bytes() {
        [] => return None,
        [b'0', b'x', ..] => (&text[2..], 16),
        [b'0', ..] => (&text[1..], 8),
        _ => (text, 10),
    };
    digits.chars().try_fold(0_u64, |total, digit| {
        Some(total.saturating_mul(radix.into()).saturating_add(digit.to_digit(radix)?.into()))
    })
}

/// The last number fills all the bytes that the others leave, so `127.1` is `127.0.0.1`.
fn parse_ipv4(text: &str) -> Option<Ipv4Addr> {
    let numbers: Vec<u64> = text.split('.').map(parse_number).collect::<Option<_>>()?;
    let (&last, leading) = numbers.split_last().filter(|_| numbers.len() <= 4)?;
    let mut bytes = u32::try_from(last).ok()?.to_be_bytes();
    for (byte, &number) in bytes.iter_mut().zip(leading) {
        *byte = u8::try_from(number).ok().filter(|_| *byte == 0)?;
    }
    Some(bytes.into())
}
