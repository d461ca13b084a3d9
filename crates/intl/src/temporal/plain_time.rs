//! <https://tc39.es/proposal-temporal/#sec-temporal-plaintime-objects>

use super::plain_date_time::own_date_time;
use super::prelude::*;

type This = PlainTime;

pub(crate) static CLASS: Class = Class::temporal(
    Intrinsic::PlainTimePrototype,
    2,
    natives! {
        "PlainTime", 0, statics: [compare!(),], getters: [time],
        method!("add", 1, |vm, call, this| this.add(&Duration::argument(vm, call, 0)?)),
        method!("subtract", 1, |vm, call, this| this.subtract(&Duration::argument(vm, call, 0)?)),
        difference!("until", until),
        difference!("since", since),
        equals!(),
        method!("with", 1, |vm, call, this| {
            let fields = Fields::read_changes(vm, call.arg(0), &Calendar::ISO, Wanted::Time)?;
            let overflow = overflow(vm, call.arg(1))?;
            this.with(fields.time(overflow), Some(overflow))
        }),
        method!("round", 1, |vm, call, this| this.round(round_to(vm, call.arg(0))?)),
        method!("toString", 0, |vm, call, this| {
            let options = Options::new(vm, call.arg(0))?;
            this.to_ixdtf_string(text_options(vm, options)?)
        }),
        method!("toJSON", 0, |vm, _, this| this.to_ixdtf_string(Default::default())),
        to_locale_string!(),
    },
);

fn construct(vm: &mut Vm, call: Call) -> Completion<This> {
    time_arguments(vm, call, 0)?.or_throw(vm)
}

impl Storable for This {
    fn class() -> &'static Class {
        &CLASS
    }

    fn store(&self) -> Stored {
        Stored::plain(self.epoch_ns_for_utc().0, &Calendar::ISO)
    }

    fn load(stored: Stored) -> TemporalResult<This> {
        stored.time()
    }

    fn from_item(vm: &mut Vm, item: Value, options: Value) -> Completion<This> {
        let time = match This::recognize(vm, item)?.or(own_date_time(vm, item)?.map(|own| own.to_plain_time())) {
            Some(time) => time,
            None if item.is_object() => {
                let fields = Fields::read(vm, item, &Calendar::ISO, Wanted::Time)?.require_some(vm)?;
                let overflow = overflow(vm, options)?;
                return This::from_partial(fields.time(overflow), Some(overflow)).or_throw(vm);
            }
            None => This::from_utf8(string(vm, item, "time")?.as_bytes()).or_throw(vm)?,
        };
        overflow(vm, options).map(|_| time)
    }
}
