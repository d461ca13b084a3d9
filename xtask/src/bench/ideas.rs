//! What each of the engine's ideas is worth, by turning it off.

use super::Bench;
use super::engines::{Engine, Run, medians, printed_numbers, race};
use super::peers::{HELLO, TRAINED};
use super::programs::read;
use super::table::Table;
use anyhow::Result;

const RENDERS: &str = "for (const id of ['1', '2', '3']) {
  const started = performance.now();
  render(id, 0);
  say(performance.now() - started);
}";

pub fn all(bench: &Bench) -> Result<()> {
    [tiers, shapes, interesting_keys, boot_snapshot, saved_code].into_iter().try_for_each(|part| part(bench))
}

/// Adds a row for each figure that the engines give.
fn add_rows(table: &mut Table, labels: &[impl AsRef<str>], columns: &[Vec<f64>]) {
    for (index, label) in labels.iter().enumerate() {
        table.add(label.as_ref(), columns.iter().map(|column| column[index]).collect());
    }
}

/// The first list in the summary of `--prof`.
fn shares(run: &Run) -> Vec<(f64, String)> {
    let share =
        |line: &str| line.split_once('%').and_then(|(share, of)| Some((share.trim().parse().ok()?, of.trim().into())));
    run.stderr.lines().skip_while(|line| share(line).is_none()).map_while(share).collect()
}

fn tiers(bench: &Bench) -> Result<()> {
    let program = bench.library("weex-list", RENDERS)?;
    let tiers = [("Interpreter", "interpreter"), ("With baseline", "baseline"), ("With the optimizer", "optimizer")]
        .map(|(name, tier)| bench.glowplug.named(name).with(format!("--max-tier={tier}")));
    let mut table = Table::new("The Weex list", &tiers);
    let times = medians(&tiers.each_ref().map(|tier| tier.with(&program)), 3 * bench.runs, printed_numbers)?;
    add_rows(&mut table, &["First render, in ms", "Second", "Third"], &times);
    let mut labels = Vec::new();
    let profiled = tiers.map(|tier| tier.with("--prof").with("--cpu-prof-interval=200").with(&program));
    let columns = medians(&profiled, bench.runs, |run| {
        let figures;
        (figures, labels) = shares(&run).into_iter().map(|(share, of)| (share, format!("% in {of}"))).unzip();
        Ok(figures)
    })?;
    add_rows(&mut table, &labels, &columns);
    Ok(())
}

fn shapes(bench: &Bench) -> Result<()> {
    let baseline = bench.glowplug.named("As immediates").with("--max-tier=baseline");
    let engines = [baseline.clone(), baseline.named("From cache data").with("--no-inline-shapes")];
    let mut table = Table::new("Shapes in baseline code, in ms", &engines);
    for name in bench.libraries()? {
        let program = bench.library(&name, "report(0);")?;
        table.add(&name, race(&engines.each_ref().map(|engine| engine.with(&program)), bench.runs)?);
    }
    table.conclude();
    Ok(())
}

fn interesting_keys(bench: &Bench) -> Result<()> {
    // This sets the bit for every chain, and changes no result.
    const SET_THE_BIT: &str = "Object.prototype[Symbol.toStringTag] = undefined;\n";
    let source = read("to-string.js")?;
    let engines = [
        bench.glowplug.named("With the bits").with(bench.program("bits", &source)?),
        bench.glowplug.named("Plain lookup").with(bench.program("lookup", &format!("{SET_THE_BIT}{source}"))?),
    ];
    let mut table = Table::new("`Object.prototype.toString`, in ns", &engines);
    add_rows(&mut table, &["Arrays", "Mixed values"], &medians(&engines, bench.runs, printed_numbers)?);
    table.conclude();
    Ok(())
}

fn boot_snapshot(bench: &Bench) -> Result<()> {
    let hello = bench.program("hello", HELLO)?;
    let from_source = bench.glowplug.named("From source").with("--no-boot-snapshot");
    let engines = [bench.glowplug.named("Boot snapshot"), from_source].map(|engine| engine.with(&hello));
    let mut table = Table::new("Start, in ms", &engines);
    table.add("Printing a line", race(&engines, 20 * bench.runs)?);
    table.conclude();
    Ok(())
}

fn saved_code(bench: &Bench) -> Result<()> {
    let runners: [Engine; 2] = ["With machine code", "Without"].map(|name| bench.glowplug.named(name));
    let mut table = Table::new("The job from a trained snapshot, in ms", &runners);
    for name in bench.libraries()? {
        let entry = bench.library(&name, TRAINED)?;
        let with = bench.restored(&bench.glowplug, &runners[0], &entry)?;
        let without = bench.restored(&bench.glowplug.with("--jitless"), &runners[1], &entry)?;
        table.add(&name, race(&[with, without], bench.runs)?);
    }
    table.conclude();
    Ok(())
}
