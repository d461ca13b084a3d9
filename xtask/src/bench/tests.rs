//! The loop of writing and testing: starting a TypeScript file, and running a project's tests with coverage.

use super::Bench;
use super::engines::{Engine, medians, race};
use super::table::Table;
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;

const TEST_FILES: usize = 100;

const MODULE: &str = "export interface Item { price: number; count?: number }
export function total(items: readonly Item[], discount: number = 0): number {
  if (discount < 0) throw new RangeError('negative discount');
  return items.reduce((sum: number, item: Item) => sum + item.price * (item.count ?? 1), 0) - discount;
}
";

const TESTS: &str = "import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { total, type Item } from './MODULE';
const items: Item[] = [{ price: 2, count: 3 }, { price: 4 }];
describe('total', () => {
  it('adds up', () => assert.equal(total(items), 10));
  it('takes off a discount', () => assert.equal(total(items, 1), 9));
  it('refuses a negative one', () => assert.throws(() => total(items, -1), RangeError));
});
";

fn write_project(folder: &Path) -> Result<()> {
    fs::create_dir(folder)?;
    fs::write(folder.join("package.json"), r#"{ "type": "module" }"#)?;
    for number in 0..TEST_FILES {
        let module = format!("cart{number}.ts");
        fs::write(folder.join(&module), MODULE)?;
        fs::write(folder.join(format!("cart{number}.test.ts")), TESTS.replace("MODULE", &module))?;
    }
    Ok(())
}

pub fn all(bench: &Bench) -> Result<()> {
    let project = bench.scratch.path().join("project");
    write_project(&project)?;
    let node = bench.peers.iter().find(|peer| peer.name == "Node");
    let engines: Vec<&Engine> = [&bench.glowplug].into_iter().chain(node).collect();
    let mut table = Table::new("Writing and testing, in ms", engines.iter().copied());
    for (name, source) in
        [("line.js", "const a = 1; console.log(a);"), ("line.ts", "const a: number = 1; console.log(a);")]
    {
        let file = bench.scratch.path().join(name);
        fs::write(&file, source)?;
        table.add(name, race(&Vec::from_iter(engines.iter().map(|engine| engine.with(&file))), 20 * bench.runs)?);
    }
    let with_coverage = |engine: &&Engine| {
        let option = if engine.name == "Node" { "--experimental-test-coverage" } else { "--coverage" };
        engine.with("--test").with(option).with(project.join("*.test.ts"))
    };
    let times = medians(&Vec::from_iter(engines.iter().map(with_coverage)), bench.runs, |run| {
        let is_whole = run.stdout.contains(&format!("pass {}", 3 * TEST_FILES)) && run.stdout.contains("cart0.ts");
        ensure!(is_whole, "it did not run and cover every test: {:.500}", run.stdout);
        Ok(vec![run.milliseconds])
    })?;
    table.add(&format!("{TEST_FILES} test files, with coverage"), times.concat());
    Ok(())
}
