//! The library's public functions, one by one, beside the peers that have them. The cases are in `bench/functions`.

use super::engines::Engine;
use super::table::Table;
use super::{Bench, folder};
use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::BTreeMap;

/// A case is shown if its time, or its growth from the small input to the large, is this many times the peers'.
const TOLERATED_RATIO: f64 = 2.0;

/// For each case, the nanoseconds of a call at each of its sizes.
type Times = BTreeMap<String, Vec<f64>>;

/// A case at one size. A peer that lacks the function has no figure.
struct Comparison {
    label: String,
    own: f64,
    peers: Vec<Option<f64>>,
}

impl Comparison {
    /// Glowplug's figure over the one that `choose` picks from the peers'.
    fn ratio(&self, choose: fn(f64, f64) -> f64) -> Option<f64> {
        Some(self.own / self.peers.iter().flatten().copied().reduce(choose)?)
    }
}

fn areas() -> Result<Vec<String>> {
    let files = std::fs::read_dir(folder().join("functions/areas"))?;
    let mut names = files.map(|file| Ok(file?.file_name().display().to_string())).collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

fn run_script<'a>(engine: &Engine, words: impl IntoIterator<Item = &'a str>) -> Result<Value> {
    let command = words.into_iter().fold(engine.with(folder().join("functions/run.js")), |all, word| all.with(word));
    serde_json::from_str(&command.run()?.stdout).context(engine.name)
}

/// Each engine's best times. They take turns, with a process for each area. Prints the cases that throw.
fn measure(bench: &Bench, engines: &[&Engine]) -> Result<Vec<Times>> {
    let mut all = vec![Times::new(); engines.len()];
    for area in areas()? {
        for round in 0..bench.runs {
            for (engine, best) in engines.iter().zip(&mut all) {
                let mut report = run_script(engine, [&area].into_iter().chain(&bench.cases).map(String::as_str))?;
                for (case, times) in serde_json::from_value::<Times>(report["times"].take())? {
                    let fastest = best.entry(case).or_insert_with(|| times.clone());
                    fastest.iter_mut().zip(times).for_each(|(fastest, time)| *fastest = fastest.min(time));
                }
                if round == 0 {
                    for (case, error) in report["failures"].as_object().into_iter().flatten() {
                        println!("{} fails `{case}`: {error}", engine.name);
                    }
                }
            }
        }
    }
    Ok(all)
}

/// Gives each case at each size, and how many times longer each case's large input takes than its small one.
fn compare(own: &Times, peers: &[Times]) -> (Vec<Comparison>, Vec<Comparison>) {
    let (mut times, mut growths) = (Vec::new(), Vec::new());
    for (case, sizes) in own {
        let comparison = |suffix: &str, figure: fn(&[f64]) -> f64| Comparison {
            label: format!("`{case}`{suffix}"),
            own: figure(sizes),
            peers: peers.iter().map(|peer| peer.get(case).map(|sizes| figure(sizes))).collect(),
        };
        if sizes.len() == 1 {
            times.push(comparison("", |sizes| sizes[0]));
        } else {
            times.extend([comparison(", small", |sizes| sizes[0]), comparison(", large", |sizes| sizes[1])]);
            growths.push(comparison("", |sizes| sizes[1] / sizes[0]));
        }
    }
    (times, growths)
}

/// Prints the comparisons that are past the tolerated ratio, the worst first. Gives how many they are.
fn print_outliers(title: &str, engines: &[&Engine], all: &[Comparison], choose: fn(f64, f64) -> f64) -> usize {
    let with_ratios = all.iter().filter_map(|comparison| Some((comparison.ratio(choose)?, comparison)));
    let mut outliers = Vec::from_iter(with_ratios.filter(|&(ratio, _)| ratio > TOLERATED_RATIO));
    outliers.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    let mut table = Table::new(title, engines.iter().copied());
    for (ratio, Comparison { label, own, peers }) in &outliers {
        let figures = [*own].into_iter().chain(peers.iter().map(|figure| figure.unwrap_or(f64::NAN)));
        table.add(&format!("{label} ({ratio:.1}×)"), figures.collect());
    }
    outliers.len()
}

fn print_mean(beside: &str, ratios: impl Iterator<Item = f64>) {
    let logarithms = Vec::from_iter(ratios.map(f64::ln));
    if !logarithms.is_empty() {
        let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        println!("Glowplug over {beside}: {mean:.3}, the geometric mean of {} timings", logarithms.len());
    }
}

pub fn all(bench: &Bench) -> Result<()> {
    let engines = Vec::from_iter(bench.runtimes());
    let figures = measure(bench, &engines)?;
    anyhow::ensure!(!figures[0].is_empty(), "no case has a name that contains {}", bench.cases.join(" or "));
    let (times, growths) = compare(&figures[0], &figures[1..]);
    let slow = print_outliers("Over twice the better peer's time, in ns", &engines, &times, f64::min);
    print_outliers("Large over small, where that is over twice every peer's", &engines, &growths, f64::max);

    println!("\n{slow} of {} timings are over twice the better peer's", times.len());
    for (index, peer) in engines[1..].iter().enumerate() {
        print_mean(peer.name, times.iter().filter_map(|time| Some(time.own / time.peers[index]?)));
    }
    print_mean("the better peer", times.iter().filter_map(|time| time.ratio(f64::min)));
    let uncovered: Vec<String> = serde_json::from_value(run_script(&bench.glowplug, ["--uncovered"])?)?;
    println!("\n{} functions have no case: {}", uncovered.len(), uncovered.join(", "));
    Ok(())
}
