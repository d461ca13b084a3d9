//! One page with a box for each call. Callees lie below their caller, and a click zooms.

use super::{Author, author_of, busy, label, name_of};
use glowplug::{Activity, Profile};
use html_escape::{encode_double_quoted_attribute, encode_text};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::Path;

/// Narrower boxes are left out, so that a long profile makes no huge page.
const MAX_BOXES_IN_A_ROW: usize = 5000;

struct Frame {
    parent: usize,
    label: String,
    /// Its own samples.
    activities: BTreeMap<Activity, usize>,
    /// With those of its callees.
    samples: usize,
}

fn frame(parent: usize, label: String) -> Frame {
    Frame { parent, label, activities: BTreeMap::new(), samples: 0 }
}

/// Where a node of the profile lands once the runtime's frames are folded.
#[derive(Clone, Copy, Default)]
struct Folded {
    /// The frame that gets its samples.
    own: usize,
    /// The frame below which it puts the program's functions that it calls.
    above_callees: usize,
}

/// A call into the runtime is one frame, with all that it does inside. The program's functions that the runtime calls, such as
/// modules and callbacks, go directly below the program's last frame.
fn fold(profile: &Profile, folder: &Path, frames: &mut Vec<Frame>) -> Vec<Folded> {
    let (mut folded, mut known): (Vec<Folded>, _) = (Vec::new(), HashMap::new());
    for node in &profile.nodes {
        let caller = node.caller.map_or_else(Folded::default, |caller| folded[caller as usize]);
        let place = &profile.functions[node.function as usize];
        let (author, is_in_runtime) = (author_of(place), caller.own != caller.above_callees);
        if is_in_runtime && author != Author::Program {
            folded.push(caller);
            continue;
        }
        let is_outside_program = author == Author::Runtime && caller.own == 0;
        let own =
            *known.entry((caller.above_callees, (!is_outside_program).then_some(node.function))).or_insert_with(|| {
                let text = if is_outside_program { "(runtime)".into() } else { label(place, folder) };
                frames.push(frame(caller.above_callees, text));
                frames.len() - 1
            });
        folded.push(Folded { own, above_callees: if author == Author::Runtime { caller.above_callees } else { own } });
    }
    folded
}

/// The first is the root, and each comes after its parent.
fn frames(profile: &Profile, folder: &Path) -> Vec<Frame> {
    let mut frames = vec![frame(0, "all".into())];
    let folded = fold(profile, folder, &mut frames);
    let mut engine_work = HashMap::new();
    for sample in busy(profile) {
        let mut index = sample.node.map_or(0, |node| folded[node as usize].own);
        if !matches!(
            sample.activity,
            Activity::Interpreter
                | Activity::Baseline
                | Activity::Optimized
                | Activity::WebAssembly
                | Activity::BuiltIn
        ) {
            index = *engine_work.entry((index, sample.activity)).or_insert_with(|| {
                frames.push(frame(index, format!("({})", name_of(sample.activity))));
                frames.len() - 1
            });
        }
        *frames[index].activities.entry(sample.activity).or_default() += 1;
        frames[index].samples += 1;
    }
    for index in (1..frames.len()).rev() {
        let (parent, samples) = (frames[index].parent, frames[index].samples);
        frames[parent].samples += samples;
    }
    frames
}

/// Files are named from `folder`.
pub fn flame_graph(profile: &Profile, folder: &Path) -> String {
    let frames = frames(profile, folder);
    let mut out = format!(
        "<!doctype html>\n<meta charset=utf-8>\n<title>Flame graph</title>\n<style>\n{}</style>\n",
        include_str!("flame_graph.css")
    );
    out.push_str("<h1>Flame graph</h1>\n<p>Callees lie below their callers. Click a box to zoom. Most of a box's own time is in:<br>");
    // Writing to a string cannot fail.
    let _ = super::ACTIVITIES
        .iter()
        .try_for_each(|(activity, name)| write!(out, "<span class={activity:?}>{name}</span> "));
    out.push_str("<span>no time of its own</span>\n");
    out.push_str("<p><input type=search placeholder=Search aria-label=Search> <output></output>\n<main>\n");
    // For each frame: its depth, and where its next callee starts.
    let mut places = vec![(0, 0); frames.len()];
    for (index, frame) in
        frames.iter().enumerate().filter(|(_, frame)| frame.samples > frames[0].samples / MAX_BOXES_IN_A_ROW)
    {
        let (depth, start) = if index == 0 { (0, 0) } else { (places[frame.parent].0 + 1, places[frame.parent].1) };
        places[frame.parent].1 += frame.samples;
        places[index] = (depth, start);
        let class = frame
            .activities
            .iter()
            .max_by_key(|&(_, count)| count)
            .map(|(activity, _)| format!("{activity:?}"))
            .unwrap_or_default();
        let share = 100.0 * frame.samples as f64 / frames[0].samples as f64;
        let title = format!("{}\n{} samples, {share:.1}%", frame.label, frame.samples);
        let (title, label) = (encode_double_quoted_attribute(&title), encode_text(&frame.label));
        let _ = writeln!(
            out,
            r#"<div class="{class}" data-place="{depth} {start} {}" data-share="{share:.1}%" title="{title}">{label}</div>"#,
            frame.samples
        );
    }
    out + "</main>\n<script>\n" + include_str!("flame_graph.js") + "</script>\n"
}
