//! Asking for the reports that are written when the process ends. Paths are absolute.

use crate::reports::{self, CoverageReport, Reports};
use glowplug::{Context, Result};
use glowplug_inspector::coverage_report::Selection;
use std::io;
use std::time::Duration;

glowplug::bindings! {
    pub(super) static TABLE = {
        // It comes before the others.
        "prepare" => |cx, base: String| {
            cx.state::<Reports>().base = base.into();
            let is_main = crate::threads::Thread::of(cx).id == crate::threads::MAIN_THREAD;
            let prepared = if is_main { super::signals::finish_reports_on_signals(cx) } else { Ok(()) };
            or_throw(cx, prepared)?
        },
        "startV8Coverage" => |cx, folder: String| {
            cx.start_counting(false)?;
            cx.reset_coverage();
            cx.state::<Reports>().v8_coverage = Some(folder.into());
        },
        "takeV8Coverage" => |cx| cx.state::<Reports>().v8_coverage.clone().map(|folder| reports::write_v8_coverage(cx, &folder)),
        "stopV8Coverage" => |cx| cx.state::<Reports>().v8_coverage.take().map(|_| cx.stop_counting()),
        // Gives the folder for the counts of child processes.
        "startCoverage" => |cx, folder: String, selection: (Vec<String>, Vec<String>, bool), threshold: f64, is_output_taken: bool| {
            let (include, exclude, with_node_modules) = selection;
            let selection = Selection { include, exclude, with_node_modules };
            let from_children = or_throw(cx, tempfile::Builder::new().prefix("glowplug-coverage-").permissions(private()).tempdir())?;
            let path = from_children.path().to_string_lossy().into_owned();
            cx.start_counting(true)?;
            cx.state::<Reports>().coverage = Some(CoverageReport { folder: folder.into(), selection, threshold, is_output_taken, from_children });
            path
        },
        "startCoverageForParent" => |cx, folder: String, with_node_modules: bool| {
            cx.start_counting(true)?;
            cx.state::<Reports>().for_parent = Some((folder.into(), with_node_modules));
        },
        "startProfile" => |cx, file: String, microseconds: u64, is_summary: bool| {
            let started = cx.start_profile(Duration::from_micros(microseconds));
            let wanted = Some((or_throw(cx, started)?, file.into()));
            let reports = cx.state::<Reports>();
            *if is_summary { &mut reports.summary } else { &mut reports.cpu_profile } = wanted;
        },
    };
}

fn private() -> std::fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}

fn or_throw<'s, T>(cx: &mut Context<'s>, outcome: io::Result<T>) -> Result<'s, T> {
    outcome.map_err(|error| cx.type_error(&error.to_string()))
}
