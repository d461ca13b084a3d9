//! JetStream 3's JavaScript programs, each in a process of its own under the suite's driver.

use super::engines::{Engine, medians};
use super::table::Table;
use super::{Bench, folder};
use anyhow::{Context, Result};
use std::env;
use std::path::PathBuf;

fn checkout() -> Option<PathBuf> {
    let usual = || Some(env::home_dir()?.join(".cache/jetstream"));
    env::var_os("JETSTREAM_DIR")
        .map(PathBuf::from)
        .or_else(usual)
        .filter(|path| path.join("JetStreamDriver.js").exists())
}

pub fn all(bench: &Bench) -> Result<()> {
    let Some(checkout) = checkout() else {
        println!(
            "\nJetStream was not run: there is no checkout of WebKit/JetStream in JETSTREAM_DIR or ~/.cache/jetstream"
        );
        return Ok(());
    };
    let shell = |engine: &Engine| engine.with(folder().join("jetstream.js")).in_folder(&checkout);
    let mut table = Table::new("JetStream, in thousands over its score", bench.runtimes());
    for name in shell(&bench.glowplug).run()?.stdout.lines() {
        let engines = Vec::from_iter(bench.runtimes().map(|engine| shell(engine).with(name)));
        let scores = medians(&engines, bench.runs, |run| {
            Ok(vec![1e3 / run.stdout.lines().last().context("it printed no score")?.parse::<f64>()?])
        });
        match scores {
            Ok(scores) => table.add(name, scores.concat()),
            Err(error) => println!("| {name} | It fails on {error} |"),
        }
    }
    table.conclude();
    Ok(())
}
