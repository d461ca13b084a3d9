//! The rules of a `net.BlockList` that has been cloned. Its clones, even in other threads, have the same ones.

use crate::threads::port::Shared;
use glowplug::{Context, Result, Value};
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

struct Rule {
    /// Later rules have larger ones.
    serial: u64,
    /// The numbers of the addresses.
    covered: RangeInclusive<u128>,
}

#[derive(Default)]
struct Rules {
    by_text: HashMap<String, Rule>,
    last_serial: u64,
}

impl Rules {
    fn add(&mut self, text: String, covered: RangeInclusive<u128>) {
        self.last_serial += 1;
        self.by_text.entry(text).or_insert(Rule { serial: self.last_serial, covered });
    }

    /// Oldest first.
    fn texts(&mut self) -> Vec<String> {
        let mut all = Vec::from_iter(&self.by_text);
        all.sort_by_key(|(_, rule)| rule.serial);
        all.into_iter().map(|(text, _)| text.clone()).collect()
    }
}

glowplug::bindings! {
    pub(super) static TABLE = {
        "create" => |cx| cx.wrap("a block list", Shared(Arc::new(Mutex::new(Rules::default()))))?,
        // An address is given as its number, in decimal.
        "set" => |cx, list: Value, text: String, first: String, last: String| {
            let covered = to_number(cx, &first)?..=to_number(cx, &last)?;
            Shared::with(cx, list, |rules: &mut Rules| rules.add(text, covered))?
        },
        "delete" => |cx, list: Value, text: String| Shared::with(cx, list, |rules: &mut Rules| _ = rules.by_text.remove(&text))?,
        "clear" => |cx, list: Value| Shared::with(cx, list, |rules: &mut Rules| rules.by_text.clear())?,
        "size" => |cx, list: Value| Shared::with(cx, list, |rules: &mut Rules| rules.by_text.len())?,
        "texts" => |cx, list: Value| Shared::with(cx, list, Rules::texts)?,
        "covers" => |cx, list: Value, address: String| {
            let number = to_number(cx, &address)?;
            Shared::with(cx, list, |rules: &mut Rules| rules.by_text.values().any(|rule| rule.covered.contains(&number)))?
        },
    };
}

fn to_number<'s>(cx: &mut Context<'s>, digits: &str) -> Result<'s, u128> {
    digits.parse().map_err(|_| cx.type_error("Expected the number of an address"))
}
