//! Coverage and profiles in the protocol's JSON, which files use too.

use crate::source_maps;
use glowplug::{Activity, Context, CoverageMode, Place, Profile, ScriptCoverage, ScriptInfo};
use glowplug_url::Url;
use serde::Serialize;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

pub(crate) fn url_of(script: &ScriptInfo) -> String {
    Url::from_file_path(&script.name).map_or_else(|| script.name.clone(), |url| url.to_string())
}

pub(crate) fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// The clock of profiles and coverage, which `process.hrtime` and the system's traces also use.
pub(crate) fn monotonic_time() -> Duration {
    Duration::try_from(rustix::time::clock_gettime(rustix::time::ClockId::Monotonic)).unwrap_or_default()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    start_offset: u32,
    end_offset: u32,
    count: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Function {
    function_name: String,
    ranges: Vec<Range>,
    is_block_coverage: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Script {
    script_id: String,
    url: String,
    functions: Vec<Function>,
}

#[derive(Serialize)]
pub(crate) struct Coverage {
    result: Vec<Script>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timestamp: Option<f64>,
    #[serde(rename = "source-map-cache", skip_serializing_if = "Map::is_empty")]
    source_maps: Map<String, Value>,
}

impl Coverage {
    pub(crate) fn of(scripts: Vec<ScriptCoverage>, is_precise: bool) -> Coverage {
        let function = |function: glowplug::FunctionCoverage| Function {
            function_name: function.name,
            ranges: function
                .ranges
                .iter()
                .map(|range| Range { start_offset: range.start, end_offset: range.end, count: range.count })
                .collect(),
            is_block_coverage: function.has_blocks,
        };
        let script = |ScriptCoverage { script, functions }| Script {
            script_id: script.id.to_string(),
            url: url_of(&script),
            functions: functions.into_iter().map(function).collect(),
        };
        let timestamp = is_precise.then(|| monotonic_time().as_secs_f64());
        Coverage { result: scripts.into_iter().map(script).collect(), timestamp, source_maps: Map::new() }
    }
}

/// Takes the coverage, as what `NODE_V8_COVERAGE` asks for.
pub fn coverage_file(cx: &mut Context) -> serde_json::Result<Vec<u8>> {
    let scripts = cx.take_coverage(CoverageMode { counts: true, blocks: true });
    let source_maps = source_maps::cache(cx, scripts.iter().map(|covered| &covered.script));
    serde_json::to_vec(&Coverage { source_maps, ..Coverage::of(scripts, true) })
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallFrame {
    function_name: String,
    script_id: String,
    url: String,
    line_number: i64,
    column_number: i64,
}

impl CallFrame {
    pub(crate) fn of(place: &Place) -> CallFrame {
        CallFrame {
            function_name: place.function.clone(),
            script_id: place.script.as_ref().map_or(0, |script| script.id).to_string(),
            url: place.script.as_ref().map(url_of).unwrap_or_default(),
            line_number: i64::from(place.line) - 1,
            column_number: i64::from(place.column) - 1,
        }
    }

    fn named(name: &str) -> CallFrame {
        CallFrame::of(&Place { function: name.into(), ..Place::default() })
    }
}

#[derive(Serialize)]
struct LineTicks {
    line: u32,
    ticks: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: usize,
    call_frame: CallFrame,
    hit_count: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    position_ticks: Vec<LineTicks>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CpuProfile {
    nodes: Vec<Node>,
    start_time: u128,
    end_time: u128,
    samples: Vec<usize>,
    time_deltas: Vec<u128>,
}

/// What tells a node from its siblings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Function(u32),
    Named(&'static str),
}

const ROOT: usize = 0;

/// Only the nodes that samples reach. As in V8, a built-in's time is its caller's.
struct Tree<'a> {
    profile: &'a Profile,
    nodes: Vec<Node>,
    children: HashMap<(usize, Callee), usize>,
    /// For each of the profile's own nodes that has been reached.
    placed: HashMap<u32, usize>,
}

impl Tree<'_> {
    fn add(&mut self, call_frame: CallFrame) -> usize {
        self.nodes.push(Node {
            id: self.nodes.len() + 1,
            call_frame,
            hit_count: 0,
            children: Vec::new(),
            position_ticks: Vec::new(),
        });
        self.nodes.len() - 1
    }

    fn child(&mut self, parent: usize, callee: Callee) -> usize {
        if let Some(&known) = self.children.get(&(parent, callee)) {
            return known;
        }
        let child = self.add(match callee {
            Callee::Function(function) => CallFrame::of(&self.profile.functions[function as usize]),
            Callee::Named(name) => CallFrame::named(name),
        });
        self.nodes[parent].children.push(child + 1);
        self.children.insert((parent, callee), child);
        child
    }

    fn place(&mut self, node: Option<u32>) -> usize {
        let calls = &self.profile.nodes;
        let path = std::iter::successors(node, |&node| calls[node as usize].caller);
        let new: Vec<u32> = path.clone().take_while(|node| !self.placed.contains_key(node)).collect();
        let mut parent = path.clone().nth(new.len()).map_or(ROOT, |known| self.placed[&known]);
        for node in new.into_iter().rev() {
            let function = calls[node as usize].function;
            if self.profile.functions[function as usize].script.is_some() {
                parent = self.child(parent, Callee::Function(function));
            }
            self.placed.insert(node, parent);
        }
        parent
    }
}

impl CpuProfile {
    pub(crate) fn of(profile: &Profile) -> CpuProfile {
        let mut tree = Tree { profile, nodes: Vec::new(), children: HashMap::new(), placed: HashMap::new() };
        tree.add(CallFrame::named("(root)"));
        let (mut samples, mut time_deltas, mut lines, mut before) = (Vec::new(), Vec::new(), BTreeMap::new(), 0);
        for sample in &profile.samples {
            let node = match sample.activity {
                Activity::Idle => tree.child(ROOT, Callee::Named("(idle)")),
                Activity::Collecting => tree.child(ROOT, Callee::Named("(garbage collector)")),
                _ => match tree.place(sample.node) {
                    ROOT => tree.child(ROOT, Callee::Named("(program)")),
                    node => {
                        let line = if sample.line > 0 {
                            sample.line
                        } else {
                            (tree.nodes[node].call_frame.line_number + 1) as u32
                        };
                        *lines.entry((node, line)).or_insert(0) += 1;
                        node
                    }
                },
            };
            tree.nodes[node].hit_count += 1;
            samples.push(node + 1);
            time_deltas
                .push(sample.time.as_micros().saturating_sub(std::mem::replace(&mut before, sample.time.as_micros())));
        }
        lines
            .into_iter()
            .for_each(|((node, line), ticks)| tree.nodes[node].position_ticks.push(LineTicks { line, ticks }));
        let start_time = monotonic_time().saturating_sub(profile.start.elapsed()).as_micros();
        CpuProfile {
            nodes: tree.nodes,
            start_time,
            end_time: start_time + profile.duration.as_micros(),
            samples,
            time_deltas,
        }
    }
}

/// The contents of a `.cpuprofile`.
pub fn cpu_profile_file(profile: &Profile) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&CpuProfile::of(profile))
}
