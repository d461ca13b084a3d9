//! Numbers and BigInts in the en-US format. <https://tc39.es/ecma402/#numberformat-objects>

use super::{Options, unsupported};
use crate::number::digits::round_off_last;
use glowplug_vm::for_builtins::{Call, Completion, JsString, Vm};

/// A code, its symbol and its usual number of places.
const CURRENCIES: [(&str, &str, usize); 10] = [
    ("USD", "$", 2),
    ("EUR", "€", 2),
    ("GBP", "£", 2),
    ("JPY", "¥", 0),
    ("CNY", "CN¥", 2),
    ("INR", "₹", 2),
    ("KRW", "₩", 0),
    ("CAD", "CA$", 2),
    ("AUD", "A$", 2),
    ("BRL", "R$", 2),
];

const FIXED_OPTIONS: [(&str, &str); 9] = [
    ("numberingSystem", "latn"),
    ("notation", "standard"),
    ("currencyDisplay", "symbol"),
    ("currencySign", "standard"),
    ("signDisplay", "auto"),
    ("roundingMode", "halfExpand"),
    ("roundingPriority", "auto"),
    ("roundingIncrement", "1"),
    ("trailingZeroDisplay", "auto"),
];

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Decimal,
    Percent,
    Currency,
}

struct Format {
    symbol: &'static str,
    is_percent: bool,
    least_whole_digits: usize,
    /// Whether `least` and `most` count significant digits, or else places.
    counts_significant: bool,
    least: usize,
    most: usize,
    /// A whole part with fewer digits has no commas.
    grouped_from: usize,
}

fn currency(vm: &mut Vm, options: Options) -> Completion<(&'static str, usize)> {
    let code = options.text(vm, "currency")?;
    let code = code.ok_or_else(|| vm.type_error("Currency code is required with currency style."))?;
    let found = CURRENCIES.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&code));
    found.map(|&(_, symbol, places)| (symbol, places)).ok_or_else(|| unsupported(vm, &format!("Currency {code}")))
}

/// The least and most of one kind of digit, if either is given.
fn digit_range(vm: &mut Vm, options: Options, kind: &str, usual: (usize, usize)) -> Completion<Option<(usize, usize)>> {
    let range = if kind == "Significant" { 1..=21 } else { 0..=100 };
    let least = options.count(vm, &format!("minimum{kind}Digits"), range.clone())?;
    Ok(match (least, options.count(vm, &format!("maximum{kind}Digits"), range)?) {
        (None, None) => None,
        (Some(least), None) => Some((least, usual.1.max(least))),
        (None, Some(most)) => Some((usual.0.min(most), most)),
        (Some(least), Some(most)) if least <= most => Some((least, most)),
        _ => return Err(vm.range_error(&format!("maximum{kind}Digits value is out of range."))),
    })
}

impl Format {
    fn read(vm: &mut Vm, options: Options) -> Completion<Format> {
        options.require_defaults(vm, &FIXED_OPTIONS)?;
        let styles = [("decimal", Style::Decimal), ("percent", Style::Percent), ("currency", Style::Currency)];
        let style = options.choice(vm, "style", &styles)?.unwrap_or(Style::Decimal);
        let (symbol, places) = match style {
            Style::Decimal => ("", (0, 3)),
            Style::Percent => ("", (0, 0)),
            Style::Currency => currency(vm, options).map(|(symbol, places)| (symbol, (places, places)))?,
        };
        let significant = digit_range(vm, options, "Significant", (1, 21))?;
        let (least, most) = match significant {
            Some(range) => range,
            None => digit_range(vm, options, "Fraction", places)?.unwrap_or(places),
        };
        let groupings = [("true", 4), ("false", 4), ("auto", 4), ("always", 4), ("min2", 5)];
        let grouped_from = match options.get(vm, "useGrouping")? {
            Some(wish) if !wish.to_boolean(vm) => usize::MAX,
            _ => options.choice(vm, "useGrouping", &groupings)?.unwrap_or(4),
        };
        Ok(Format {
            symbol,
            is_percent: style == Style::Percent,
            least_whole_digits: options.count(vm, "minimumIntegerDigits", 1..=21)?.unwrap_or(1),
            counts_significant: significant.is_some(),
            least,
            most,
            grouped_from,
        })
    }

    /// Rounds and groups decimal digits, which may have a point among them.
    fn digits(&self, decimal: &str) -> String {
        let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
        let mut point = whole.len() + if self.is_percent { 2 } else { 0 };
        let mut digits = [whole, fraction].concat();
        let counted_from = |digits: &str, point: usize| match self.counts_significant {
            true => digits.find(|digit| digit != '0').unwrap_or(point - 1),
            false => point,
        };
        let pad = |digits: &mut String, length: usize| *digits += &"0".repeat(length.saturating_sub(digits.len()));
        let kept = counted_from(&digits, point) + self.most;
        pad(&mut digits, kept + 1);
        digits.truncate(kept + 1);
        point += usize::from(round_off_last(&mut digits));
        digits.truncate(digits.trim_end_matches('0').len());
        let shown = point.max(counted_from(&digits, point) + self.least);
        pad(&mut digits, shown);

        let (whole, fraction) = digits.split_at(point);
        let whole = format!("{:0>1$}", whole.trim_start_matches('0'), self.least_whole_digits);
        let mut text = String::with_capacity(digits.len() * 4 / 3 + 2);
        for (index, digit) in whole.char_indices() {
            if index > 0 && whole.len() >= self.grouped_from && (whole.len() - index).is_multiple_of(3) {
                text.push(',');
            }
            text.push(digit);
        }
        text + if fraction.is_empty() { "" } else { "." } + fraction
    }
}

/// `magnitude` is decimal digits with no exponent, or else a word to show as it is.
pub(crate) fn format(vm: &mut Vm, call: Call, is_negative: bool, magnitude: &str) -> Completion {
    let options = Options::of(vm, call)?;
    let format = Format::read(vm, options)?;
    let is_finite = magnitude.starts_with(|first: char| first.is_ascii_digit());
    let digits = if is_finite { format.digits(magnitude) } else { magnitude.into() };
    let parts = [if is_negative { "-" } else { "" }, format.symbol, &digits, if format.is_percent { "%" } else { "" }];
    Ok(JsString::from_text(vm, &parts.concat())?.into())
}
