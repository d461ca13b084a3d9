//! The memory of many runtimes, alive at once and one after another.

use crate::engines::Glowplug;
use anyhow::{Context, Result};

const ALIVE: usize = 1000;
const IN_TURN: usize = 100_000;

/// In KiB: the process's resident pages, each counted once, and its page tables.
fn footprint() -> Result<usize> {
    let field = |file: &str, name: &str| -> Result<usize> {
        let text = std::fs::read_to_string(file)?;
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        Ok(value.with_context(|| format!("{file} has no {name}"))?.parse()?)
    };
    Ok(field("/proc/self/smaps_rollup", "Pss:")? + field("/proc/self/status", "VmPTE:")?)
}

pub fn report(engine: &Glowplug) -> Result<()> {
    println!("Memory after each quarter of {IN_TURN} runtimes, made and dropped in turn");
    for _ in 0..4 {
        (0..IN_TURN / 4).try_for_each(|_| engine.serve().map(drop))?;
        println!("  {} KiB", footprint()?);
    }
    let before = footprint()?;
    let runtimes = (0..ALIVE).map(|_| engine.serve()).collect::<Result<Vec<_>>>()?;
    let each = footprint()?.saturating_sub(before) / runtimes.len();
    println!("Memory of an idle runtime that has served a call, among {ALIVE}\n  {each} KiB");
    Ok(())
}
