//! <https://chromedevtools.github.io/devtools-protocol/v8/Profiler/>

use super::{Answer, Call, Failure, answer, done, inspector, notify, sessions_where};
use crate::formats::{Coverage, CpuProfile, monotonic_time};
use glowplug::{Context, CoverageMode, Profiling};
use serde_json::{Value as Json, json};
use std::time::Duration;

const DEFAULT_INTERVAL: Duration = Duration::from_millis(1);

struct ConsoleProfile {
    id: String,
    title: String,
    profiling: Profiling,
}

#[derive(Default)]
pub(super) struct State {
    is_enabled: bool,
    interval: Option<Duration>,
    profiling: Option<Profiling>,
    console_profiles: Vec<ConsoleProfile>,
    console_profile_count: u32,
    coverage: Option<CoverageMode>,
}

fn enabled<'c>(cx: &'c mut Context, call: &Call) -> Result<&'c mut State, Failure> {
    Some(&mut call.state(cx)?.profiler)
        .filter(|state| state.is_enabled)
        .ok_or_else(|| Failure::new("Profiler is not enabled"))
}

pub(super) fn enable(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.profiler.is_enabled = true;
    done()
}

pub(super) fn disable(cx: &mut Context, call: &Call) -> Answer {
    end_coverage(cx, call)?;
    let State { profiling, console_profiles, .. } = std::mem::take(&mut call.state(cx)?.profiler);
    profiling
        .into_iter()
        .chain(console_profiles.into_iter().map(|profile| profile.profiling))
        .for_each(|profiling| _ = cx.stop_profile(profiling));
    done()
}

pub(super) fn set_sampling_interval(cx: &mut Context, call: &Call) -> Answer {
    let microseconds = call.parameters["interval"].as_i64().ok_or_else(Failure::invalid_parameters)?;
    let state = &mut call.state(cx)?.profiler;
    if state.profiling.is_some() {
        return Err(Failure::new("Cannot change sampling interval when profiling."));
    }
    state.interval = (microseconds > 0).then(|| Duration::from_micros(microseconds.unsigned_abs()));
    done()
}

fn begin(cx: &mut Context, call: &Call) -> Result<Profiling, Failure> {
    let interval = enabled(cx, call)?.interval.unwrap_or(DEFAULT_INTERVAL);
    cx.start_profile(interval).map_err(|error| Failure::new(error.to_string()))
}

pub(super) fn start(cx: &mut Context, call: &Call) -> Answer {
    if enabled(cx, call)?.profiling.is_none() {
        let profiling = begin(cx, call)?;
        enabled(cx, call)?.profiling = Some(profiling);
    }
    done()
}

pub(super) fn stop(cx: &mut Context, call: &Call) -> Answer {
    #[derive(serde::Serialize)]
    struct Stopped {
        profile: CpuProfile,
    }
    let profiling =
        call.state(cx)?.profiler.profiling.take().ok_or_else(|| Failure::new("No recording profiles found"))?;
    answer(Stopped { profile: CpuProfile::of(&cx.stop_profile(profiling)) })
}

pub(super) fn start_precise_coverage(cx: &mut Context, call: &Call) -> Answer {
    let mode = CoverageMode { counts: call.flag("callCount")?, blocks: call.flag("detailed")? };
    if enabled(cx, call)?.coverage.is_none() {
        cx.start_counting(false).map_err(|_| Failure::new("The heap is full"))?;
        inspector(cx).coverage_users += 1;
    }
    enabled(cx, call)?.coverage = Some(mode);
    if inspector(cx).coverage_users == 1 {
        cx.reset_coverage();
    }
    answer(json!({ "timestamp": monotonic_time().as_secs_f64() }))
}

fn end_coverage(cx: &mut Context, call: &Call) -> Answer {
    if call.state(cx)?.profiler.coverage.take().is_some() {
        inspector(cx).coverage_users -= 1;
        cx.stop_counting();
    }
    done()
}

pub(super) fn stop_precise_coverage(cx: &mut Context, call: &Call) -> Answer {
    enabled(cx, call)?;
    end_coverage(cx, call)
}

pub(super) fn take_precise_coverage(cx: &mut Context, call: &Call) -> Answer {
    let mode =
        call.state(cx)?.profiler.coverage.ok_or_else(|| Failure::new("Precise coverage has not been started."))?;
    answer(Coverage::of(cx.take_coverage(mode), true))
}

pub(super) fn best_effort_coverage(cx: &mut Context, _: &Call) -> Answer {
    answer(Coverage::of(cx.best_effort_coverage(), false))
}

fn caller_location(cx: &mut Context) -> Json {
    super::debugger::location(&cx.call_stack(1).pop().unwrap_or_default())
}

/// `console.profile`
pub fn start_console_profile(cx: &mut Context, title: &str) {
    for session in sessions_where(cx, |session| session.profiler.is_enabled) {
        let call = Call { session, id: 0, parameters: &Json::Null };
        let (Ok(profiling), Ok(state)) = (begin(cx, &call), enabled(cx, &call)) else { continue };
        state.console_profile_count += 1;
        let id = state.console_profile_count.to_string();
        state.console_profiles.push(ConsoleProfile { id: id.clone(), title: title.into(), profiling });
        let started = json!({ "id": id, "location": caller_location(cx), "title": title });
        notify(cx, session, "Profiler.consoleProfileStarted", started);
    }
}

/// `console.profileEnd`. With no title it ends the newest.
pub fn end_console_profile(cx: &mut Context, title: &str) {
    for session in sessions_where(cx, |session| session.profiler.is_enabled) {
        let Ok(state) = enabled(cx, &Call { session, id: 0, parameters: &Json::Null }) else { continue };
        let Some(index) = state.console_profiles.iter().rposition(|profile| title.is_empty() || profile.title == title)
        else {
            continue;
        };
        let ConsoleProfile { id, title, profiling } = state.console_profiles.remove(index);
        let profile = CpuProfile::of(&cx.stop_profile(profiling));
        let finished = json!({ "id": id, "location": caller_location(cx), "profile": profile, "title": title });
        notify(cx, session, "Profiler.consoleProfileFinished", finished);
    }
}
