//! The coverage and the profiles that are written when the process ends, however it does. No script runs for that.

use glowplug::{Context, Profiling};
use glowplug_inspector::coverage_report::{self, Selection, Summary, Tally};
use glowplug_inspector::profile_report;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, process};
use tempfile::TempDir;

/// For `--coverage`.
pub(crate) struct CoverageReport {
    pub(crate) folder: PathBuf,
    pub(crate) selection: Selection,
    /// The least percentage of lines.
    pub(crate) threshold: f64,
    /// Standard output has a report for another program to read, so the table goes to standard error.
    pub(crate) is_output_taken: bool,
    /// Where child processes leave their counts.
    pub(crate) from_children: TempDir,
}

#[derive(Default)]
pub(crate) struct Reports {
    /// Files are named from here, whatever the program makes the working folder.
    pub(crate) base: PathBuf,
    /// For `NODE_V8_COVERAGE`.
    pub(crate) v8_coverage: Option<PathBuf>,
    pub(crate) coverage: Option<CoverageReport>,
    /// In a child of a process that has `--coverage`: where to leave the counts, and whether `node_modules` is wanted.
    pub(crate) for_parent: Option<(PathBuf, bool)>,
    pub(crate) cpu_profile: Option<(Profiling, PathBuf)>,
    /// For `--prof`, with the flame graph's file.
    pub(crate) summary: Option<(Profiling, PathBuf)>,
}

fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// A report that cannot be written is told of, and changes nothing else.
fn attempt(place: &Path, work: impl FnOnce() -> io::Result<()>) -> bool {
    work().inspect_err(|error| tell(&format!("glowplug: cannot write {}: {error}", place.display()))).is_ok()
}

fn write(file: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    fs::write(file, contents)
}

/// Takes the coverage, and writes it under a new name of Node's form.
pub(crate) fn write_v8_coverage(cx: &mut Context, folder: &Path) {
    let thread = crate::threads::Thread::of(cx).id;
    attempt(folder, || {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let mut names = (now..).map(|time| folder.join(format!("coverage-{}-{time}-{thread}.json", process::id())));
        write(&names.find(|file| !file.exists()).unwrap_or_default(), glowplug_inspector::coverage_file(cx)?)
    });
}

fn why_none_is_selected(selection: &Selection) -> &'static str {
    match (selection.include.is_empty(), selection.exclude.is_empty()) {
        (true, true) => "only test files and packages were loaded, which are left out by default",
        (true, false) => "--coverage-exclude leaves out every file that was loaded",
        (false, true) => "--coverage-include matches no file that was loaded (test files are left out by default)",
        (false, false) => "no file that was loaded matches --coverage-include and not --coverage-exclude",
    }
}

/// Says whether all is well.
fn report_coverage(cx: &mut Context, report: &CoverageReport, base: &Path) -> bool {
    let mut counts = coverage_report::collect(cx, base, report.selection.with_node_modules);
    for file in fs::read_dir(&report.from_children).into_iter().flatten().flatten() {
        // One that does not parse is from a child that is still writing it.
        counts.extend(
            fs::read(file.path()).ok().and_then(|bytes| coverage_report::decode(&bytes).ok()).unwrap_or_default(),
        );
    }
    let has_loaded_files = !counts.is_empty();
    let files = coverage_report::summarize(counts, &report.selection, base);
    let is_written = attempt(&report.folder, || {
        write(&report.folder.join("lcov.info"), coverage_report::lcov(&files, base))?;
        write(&report.folder.join("index.html"), coverage_report::html(&files, base))
    });
    let lines: Tally = files.iter().map(Summary::line_tally).sum();
    if files.is_empty() {
        let cause = if has_loaded_files {
            why_none_is_selected(&report.selection)
        } else {
            "no file of the project was loaded"
        };
        tell(&format!("glowplug: there is no coverage, since {cause}"));
        return is_written && report.threshold == 0.0;
    }
    let table = format!("\n{}", coverage_report::table(&files, base));
    let _ = if report.is_output_taken { write!(io::stderr(), "{table}") } else { write!(io::stdout(), "{table}") };
    let is_enough = 100.0 * lines.covered as f64 >= report.threshold * lines.total as f64;
    if !is_enough {
        tell(&format!(
            "glowplug: {:.1}% of lines are covered, which is below the threshold of {}%",
            lines.percent(),
            report.threshold
        ));
    }
    is_written && is_enough
}

/// Writes each report, unless that has been done, and gives the status that the process should then have.
pub(crate) fn finish(cx: &mut Context, status: i32) -> i32 {
    match std::mem::take(cx.state()) {
        Reports { v8_coverage: None, coverage: None, for_parent: None, cpu_profile: None, summary: None, .. } => status,
        reports => write_all(cx, reports, status),
    }
}

#[cold]
#[inline(never)]
fn write_all(cx: &mut Context, reports: Reports, status: i32) -> i32 {
    let Reports { base, v8_coverage, coverage, for_parent, cpu_profile, summary } = reports;
    // Each worker writes its own reports as it ends.
    crate::threads::worker::stop_children(cx);
    let [cpu_profile, summary] =
        [cpu_profile, summary].map(|wanted| wanted.map(|(profiling, file)| (cx.stop_profile(profiling), file)));
    if let Some((profile, file)) = cpu_profile {
        attempt(&file, || write(&file, glowplug_inspector::cpu_profile_file(&profile)?));
    }
    if let Some((mut profile, file)) = summary {
        profile_report::follow_source_maps(cx, &mut profile);
        tell(&format!("\n{}", profile_report::summary(&profile, &base)));
        if attempt(&file, || write(&file, profile_report::flame_graph(&profile, &base))) {
            tell(&format!("Flame graph: {}", file.display()));
        }
    }
    v8_coverage.into_iter().for_each(|folder| write_v8_coverage(cx, &folder));
    // The parent may have ended first, and taken its folder with it.
    if let Some((folder, with_node_modules)) = for_parent.filter(|(folder, _)| folder.is_dir()) {
        attempt(&folder, || {
            let (mut file, _) = tempfile::NamedTempFile::new_in(&folder)?.keep()?;
            file.write_all(&coverage_report::encode(&coverage_report::collect(cx, &base, with_node_modules))?)
        });
    }
    let is_well = coverage.is_none_or(|report| report_coverage(cx, &report, &base));
    if status == 0 && !is_well { 1 } else { status }
}
