//! The counts behind the histograms of `node:perf_hooks`. A clone of one, even in another thread, has the same counts.

use crate::threads::port::Shared;
use glowplug::Value;
use std::sync::{Arc, Mutex};
use std::time::Instant;

glowplug::bindings! {
    pub(super) static TABLE = {
        "create" => |cx, lowest: u64, highest: u64, figures: u8| {
            // It starts small, and grows to the largest value that it gets.
            let counts = hdrhistogram::Histogram::new_with_bounds(lowest, lowest.saturating_mul(2), figures);
            let mut counts = counts.map_err(|_| cx.type_error("The histogram's bounds are too large"))?;
            counts.auto(true);
            cx.wrap("a histogram", Shared(Arc::new(Mutex::new(Histogram { counts, highest, exceeds: 0, last_time: None }))))?
        },
        "record" => |cx, histogram: Value, value: u64| Shared::with(cx, histogram, |histogram: &mut Histogram| histogram.record(value))?,
        // Records the nanoseconds since the last call, unless this starts afresh.
        "recordDelta" => |cx, histogram: Value, is_fresh: bool| Shared::with(cx, histogram, |histogram: &mut Histogram| {
            let now = Instant::now();
            if let Some(last) = histogram.last_time.replace(now).filter(|_| !is_fresh) {
                histogram.record((now - last).as_nanos() as u64);
            }
        })?,
        "add" => |cx, histogram: Value, other: Value| {
            let (counts, exceeds) = Shared::with(cx, other, |other: &mut Histogram| (other.counts.clone(), other.exceeds))?;
            Shared::with(cx, histogram, |histogram: &mut Histogram| {
                histogram.exceeds += exceeds;
                counts.iter_recorded().for_each(|step| histogram.record_times(counts.lowest_equivalent(step.value_iterated_to()), step.count_at_value()));
            })?
        },
        "reset" => |cx, histogram: Value| Shared::with(cx, histogram, |histogram: &mut Histogram| {
            histogram.counts.reset();
            (histogram.exceeds, histogram.last_time) = (0, None);
        })?,
        "count" => |cx, histogram: Value| Shared::with(cx, histogram, |histogram: &mut Histogram| histogram.counts.len())?,
        "exceeds" => |cx, histogram: Value| Shared::with(cx, histogram, |histogram: &mut Histogram| histogram.exceeds)?,
        "min" => |cx, histogram: Value| Shared::with(cx, histogram, |Histogram { counts, .. }| if counts.is_empty() { i64::MAX as u64 } else { counts.min() })?,
        "max" => |cx, histogram: Value| Shared::with(cx, histogram, |histogram: &mut Histogram| histogram.counts.max())?,
        "mean" => |cx, histogram: Value| Shared::with(cx, histogram, |Histogram { counts, .. }| if counts.is_empty() { f64::NAN } else { counts.mean() })?,
        "stddev" => |cx, histogram: Value| Shared::with(cx, histogram, |Histogram { counts, .. }| if counts.is_empty() { f64::NAN } else { counts.stdev() })?,
        "percentile" => |cx, histogram: Value, percent: f64| Shared::with(cx, histogram, |histogram: &mut Histogram| histogram.counts.value_at_percentile(percent))?,
        // Each step halves the distance to 100.
        "percentiles" => |cx, histogram: Value| Shared::with(cx, histogram, |Histogram { counts, .. }| {
            let steps = counts.iter_quantiles(1).map(|step| (100.0 * step.quantile_iterated_to(), counts.lowest_equivalent(step.value_iterated_to())));
            if counts.is_empty() { vec![(100.0, 0)] } else { steps.collect() }
        })?,
    };
}

struct Histogram {
    counts: hdrhistogram::Histogram<u64>,
    highest: u64,
    /// How many values were too high to record.
    exceeds: u64,
    last_time: Option<Instant>,
}

impl Histogram {
    fn record(&mut self, value: u64) {
        self.record_times(value, 1);
    }

    fn record_times(&mut self, value: u64, times: u64) {
        if value > self.highest || self.counts.record_n(value, times).is_err() {
            self.exceeds += times;
        }
    }
}
