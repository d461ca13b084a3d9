//! The methods and events that there are.

use super::{Answer, Call, debugger, profiler, remote, runtime};
use glowplug::Context;
use serde_json::{Value as Json, json};

type Method = fn(&mut Context, &Call) -> Answer;

struct Domain {
    name: &'static str,
    /// Each with its parameters, as `name: type`, where a `?` marks one as optional.
    methods: &'static [(&'static str, &'static [&'static str], Method)],
    events: &'static [&'static str],
}

static DOMAINS: [Domain; 4] = [
    Domain {
        name: "Profiler",
        methods: &[
            ("enable", &[], profiler::enable),
            ("disable", &[], profiler::disable),
            ("setSamplingInterval", &["interval: integer"], profiler::set_sampling_interval),
            ("start", &[], profiler::start),
            ("stop", &[], profiler::stop),
            (
                "startPreciseCoverage",
                &["callCount?: boolean", "detailed?: boolean", "allowTriggeredUpdates?: boolean"],
                profiler::start_precise_coverage,
            ),
            ("stopPreciseCoverage", &[], profiler::stop_precise_coverage),
            ("takePreciseCoverage", &[], profiler::take_precise_coverage),
            ("getBestEffortCoverage", &[], profiler::best_effort_coverage),
        ],
        events: &["consoleProfileStarted", "consoleProfileFinished", "preciseCoverageDeltaUpdate"],
    },
    Domain {
        name: "Runtime",
        methods: &[
            ("enable", &[], runtime::enable),
            ("disable", &[], runtime::disable),
            (
                "evaluate",
                &["expression: string", "returnByValue?: boolean", "awaitPromise?: boolean"],
                runtime::evaluate,
            ),
            ("runIfWaitingForDebugger", &[], remote::run_if_waiting),
        ],
        events: &["executionContextCreated", "executionContextDestroyed", "consoleAPICalled"],
    },
    Domain {
        name: "Debugger",
        methods: &[
            ("enable", &[], debugger::enable),
            ("disable", &[], debugger::disable),
            ("getScriptSource", &["scriptId: string"], debugger::script_source),
        ],
        events: &["scriptParsed"],
    },
    Domain {
        name: "NodeRuntime",
        methods: &[("notifyWhenWaitingForDisconnect", &["enabled: boolean"], remote::notify_when_waiting)],
        events: &["waitingForDisconnect"],
    },
];

pub(super) fn find(name: &str) -> Option<Method> {
    let (domain, method) = name.split_once('.')?;
    DOMAINS
        .iter()
        .find(|known| known.name == domain)?
        .methods
        .iter()
        .find(|known| known.0 == method)
        .map(|known| known.2)
}

/// For `/json/protocol`, from which clients make their interfaces.
pub(crate) fn description() -> Json {
    let parameter = |text: &&str| {
        let (name, kind) = text.split_once(": ").unwrap_or_default();
        json!({ "name": name.trim_end_matches('?'), "type": kind, "optional": name.ends_with('?') })
    };
    let domain = |domain: &Domain| {
        let commands = domain.methods.iter().map(|(name, parameters, _)| json!({ "name": name, "parameters": Vec::from_iter(parameters.iter().map(parameter)) }));
        let events = domain.events.iter().map(|name| json!({ "name": name }));
        json!({ "domain": domain.name, "commands": Vec::from_iter(commands), "events": Vec::from_iter(events) })
    };
    json!({ "version": { "major": "1", "minor": "3" }, "domains": Vec::from_iter(DOMAINS.iter().map(domain)) })
}
