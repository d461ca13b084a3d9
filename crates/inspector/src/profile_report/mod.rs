//! The report of `--prof`: where the time went, as text and as a flame graph.

mod flame_graph;
mod originals;

pub use flame_graph::flame_graph;
pub use originals::follow_source_maps;

use glowplug::{Activity, Place, Profile, ProfileSample};
use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Write};
use std::path::Path;

const LISTED_FUNCTIONS: usize = 15;
/// A caller is listed if it accounts for one in this many of a built-in's samples.
const NOTABLE_CALLER: usize = 5;
const LISTED_MISSES: usize = 10;
/// A site misses this often while it learns the shapes that it will then serve.
const USUAL_MISSES: u64 = 8;

const ACTIVITIES: [(Activity, &str); 10] = [
    (Activity::Interpreter, "interpreter"),
    (Activity::Baseline, "baseline code"),
    (Activity::Optimized, "optimized code"),
    (Activity::WebAssembly, "WebAssembly"),
    (Activity::CacheMiss, "cache misses"),
    (Activity::BuiltIn, "built-ins"),
    (Activity::RegExp, "regular expressions"),
    (Activity::Compiling, "parsing and compiling"),
    (Activity::Collecting, "garbage collection"),
    (Activity::Host, "system calls and bindings"),
];

fn name_of(activity: Activity) -> &'static str {
    ACTIVITIES.iter().find(|known| known.0 == activity).map_or("idle", |known| known.1)
}

fn busy(profile: &Profile) -> impl Iterator<Item = &ProfileSample> {
    profile.samples.iter().filter(|sample| sample.activity != Activity::Idle)
}

/// Who wrote a function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Author {
    Program,
    /// The standard library.
    Engine,
    /// The `node:` modules, with the module loader and the event loop.
    Runtime,
}

fn author_of(place: &Place) -> Author {
    match &place.script {
        None => Author::Engine,
        Some(script) if script.name.starts_with("node:") => Author::Runtime,
        Some(_) => Author::Program,
    }
}

/// The program's functions that most of a function's own samples were under, each with how many.
fn main_callers(profile: &Profile, function: u32, total: usize) -> Vec<(usize, u32)> {
    let mut counts: HashMap<u32, usize> = HashMap::new();
    for sample in own_work(profile) {
        let nodes = std::iter::successors(sample.node, |&node| profile.nodes[node as usize].caller);
        let mut stack = nodes.map(|node| profile.nodes[node as usize].function);
        if stack.next() == Some(function)
            && let Some(caller) =
                stack.find(|&caller| author_of(&profile.functions[caller as usize]) == Author::Program)
        {
            *counts.entry(caller).or_default() += 1;
        }
    }
    let notable = counts.into_iter().filter(|(_, count)| count * NOTABLE_CALLER >= total);
    let mut callers: Vec<_> = notable.map(|(caller, count)| (count, caller)).collect();
    callers.sort_unstable_by(|left, right| right.cmp(left));
    callers
}

/// Compiling and collecting are not the doing of the function that happens to be running.
fn own_work(profile: &Profile) -> impl Iterator<Item = &ProfileSample> {
    busy(profile).filter(|sample| !matches!(sample.activity, Activity::Compiling | Activity::Collecting))
}

/// A name is the program's to choose, and must not reach the terminal as a command.
fn label(place: &Place, folder: &Path) -> String {
    let name = if place.function.is_empty() { "(anonymous)" } else { &place.function };
    let text = match &place.script {
        Some(script) => {
            let file = Path::new(script.name.strip_prefix("file://").unwrap_or(&script.name));
            format!("{name}  {}:{}:{}", file.strip_prefix(folder).unwrap_or(file).display(), place.line, place.column)
        }
        None => name.into(),
    };
    text.replace(char::is_control, "\u{fffd}")
}

fn write_summary(out: &mut String, profile: &Profile, folder: &Path) -> fmt::Result {
    let total = busy(profile).count();
    let share = |count: usize| 100.0 * count as f64 / total.max(1) as f64;
    let idle = profile.samples.len() - total;
    writeln!(
        out,
        "Profile: {total} samples in {:.0} ms, and {idle} more while idle\n",
        profile.duration.as_secs_f64() * 1000.0
    )?;
    for (activity, name) in ACTIVITIES {
        writeln!(out, "  {:5.1}%  {name}", share(busy(profile).filter(|sample| sample.activity == activity).count()))?;
    }

    let mut own: HashMap<u32, BTreeMap<Activity, usize>> = HashMap::new();
    for sample in own_work(profile) {
        let function = sample.node.map(|node| profile.nodes[node as usize].function);
        function
            .into_iter()
            .for_each(|function| *own.entry(function).or_default().entry(sample.activity).or_default() += 1);
    }
    let mut top: Vec<(usize, u32)> = own.iter().map(|(&function, counts)| (counts.values().sum(), function)).collect();
    top.sort_unstable_by(|left, right| right.cmp(left));
    writeln!(out, "\nTop functions, by their own time, with where most of it went")?;
    for (count, function) in top.into_iter().take(LISTED_FUNCTIONS) {
        let main = own[&function].iter().max_by_key(|&(_, count)| count).map_or("", |(&activity, _)| name_of(activity));
        let place = &profile.functions[function as usize];
        writeln!(out, "  {:5.1}%  {main:<25}  {}", share(count), label(place, folder))?;
        if author_of(place) != Author::Program {
            for (count, caller) in main_callers(profile, function, count) {
                let caller = label(&profile.functions[caller as usize], folder);
                writeln!(out, "{:37}{:5.1}% from {caller}", "", share(count))?;
            }
        }
    }

    writeln!(out, "\nProperty accesses that missed their inline caches most")?;
    let frequent: Vec<_> = profile.misses.iter().filter(|miss| miss.1 > USUAL_MISSES).take(LISTED_MISSES).collect();
    for (place, count, property) in &frequent {
        writeln!(out, "  {count:>9}  .{} in {}", property.escape_debug(), label(place, folder))?;
    }
    if frequent.is_empty() { writeln!(out, "  none") } else { Ok(()) }
}

/// Files are named from `folder`.
pub fn summary(profile: &Profile, folder: &Path) -> String {
    let mut out = String::new();
    // Writing to a string cannot fail.
    let _ = write_summary(&mut out, profile, folder);
    out
}
