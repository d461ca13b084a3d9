//! The rules of a `net.BlockList` that has been cloned. Its clones, even in other threads, have the same ones.

use crate::threads::port::Shared;
use glowplug::{Context, Result, Value};
use indexmap::IndexMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

/// From each rule's text to the numbers of the addresses that it covers, oldest first.
type Rules = IndexMap<String, RangeInclusive<u128>>;

glowplug::bindings! {
    pub(super) static TABLE = {
        "create" => |cx| cx.wrap("a block list", Shared(Arc::new(Mutex::new(Rules::new()))))?,
        // An address is given as its number, in decimal.
        "set" => |cx, list: Value, text: String, first: String, last: String| {
            let covered = to_number(cx, &first)?..=to_number(cx, &last)?;
            Shared::with(cx, list, |rules: &mut Rules| drop(rules.insert(text, covered)))?
        },
        "delete" => |cx, list: Value, text: String| Shared::with(cx, list, |rules: &mut Rules| drop(rules.shift_remove(&text)))?,
        "clear" => |cx, list: Value| Shared::with(cx, list, Rules::clear)?,
        "size" => |cx, list: Value| Shared::with(cx, list, |rules: &mut Rules| rules.len())?,
        "texts" => |cx, list: Value| Shared::with(cx, list, |rules: &mut Rules| rules.keys().cloned().collect::<Vec<_>>())?,
        "covers" => |cx, list: Value, address: String| {
            let number = to_number(cx, &address)?;
            Shared::with(cx, list, |rules: &mut Rules| rules.values().any(|covered| covered.contains(&number)))?
        },
    };
}

fn to_number<'s>(cx: &mut Context<'s>, digits: &str) -> Result<'s, u128> {
    digits.parse().map_err(|_| cx.type_error("Expected the number of an address"))
}
