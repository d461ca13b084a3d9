//! The measurements beside other engines.

use super::engines::{Engine, medians, printed_numbers, race};
use super::programs::{OCTANE, library_names};
use super::table::Table;
use super::{Bench, chart};
use anyhow::Result;
use std::path::Path;

pub const HELLO: &str = "console.log('hello');";
const LOADED: &str = "require('v8').startupSnapshot.setDeserializeMainFunction(() => say(typeof job));";
pub const TRAINED: &str = "report(1);\nrequire('v8').startupSnapshot.setDeserializeMainFunction(() => report(0));";

impl Bench {
    fn all_on(&self, program: &Path) -> Vec<Engine> {
        self.engines().map(|engine| engine.with(program)).collect()
    }

    pub fn libraries(&self) -> Result<Vec<String>> {
        Ok(library_names()?.into_iter().filter(|name| self.wants(name)).collect())
    }

    /// Has `builder` make a snapshot of the entry, and gives `runner` starting from that.
    pub fn restored(&self, builder: &Engine, runner: &Engine, entry: &Path) -> Result<Engine> {
        let blob = self.scratch.path().join(format!("{}.blob", runner.name));
        builder.with("--snapshot-blob").with(&blob).with("--build-snapshot").with(entry).run()?;
        Ok(runner.with("--snapshot-blob").with(blob))
    }
}

pub fn start(bench: &Bench) -> Result<()> {
    let mut table = Table::new("Start, in ms", bench.engines());
    table.add("Printing a line", race(&bench.all_on(&bench.program("hello", HELLO)?), 20 * bench.runs)?);
    table.conclude();
    Ok(())
}

pub fn libraries(bench: &Bench) -> Result<()> {
    let (mut times, mut peaks) = (Table::new("Cold, in ms", bench.engines()), Vec::new());
    for name in bench.libraries()? {
        let engines = bench.all_on(&bench.library(&name, "report(0);")?);
        times.add(&name, race(&engines, bench.runs)?);
        peaks.extend(engines.iter().map(Engine::peak_mebibytes).collect::<Option<_>>().map(|row| (name, row)));
    }
    times.conclude();
    if !peaks.is_empty() {
        let mut memory = Table::new("Peak memory, in MiB", bench.engines());
        peaks.into_iter().for_each(|(name, row)| memory.add(&name, row));
        memory.conclude();
    }
    Ok(bench.chart.as_ref().map_or(Ok(()), |path| std::fs::write(path, chart::draw(&times)))?)
}

pub fn snapshots(bench: &Bench) -> Result<()> {
    let engines = || bench.engines().filter(|engine| ["Glowplug", "Node"].contains(&engine.name));
    for (title, ending) in
        [("Starting from a snapshot, in ms", LOADED), ("The job from a trained snapshot, in ms", TRAINED)]
    {
        let mut table = Table::new(title, engines());
        for name in bench.libraries()? {
            let entry = bench.library(&name, ending)?;
            let mut restored = vec![bench.restored(&bench.glowplug, &bench.glowplug, &entry)?];
            restored.extend(engines().skip(1).filter_map(|peer| bench.restored(peer, peer, &entry).ok()));
            if restored.len() == table.columns.len() {
                table.add(&name, race(&restored, bench.runs)?);
            } else {
                println!("| {name} | | Cannot build its snapshot |");
            }
        }
        table.conclude();
    }
    Ok(())
}

pub fn octane(bench: &Bench) -> Result<()> {
    let mut table = Table::new("Octane, in millions over its score", bench.engines());
    for name in OCTANE.into_iter().filter(|name| bench.wants(name)) {
        let scores = medians(&bench.all_on(&bench.octane(name)?), bench.runs, printed_numbers)?;
        table.add(name, scores.concat().into_iter().map(|score| 1e6 / score).collect());
    }
    table.conclude();
    Ok(())
}
