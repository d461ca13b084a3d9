//! The methods and events that there are.

use super::debugger::{self, breakpoints, ignoring, pausing, scripts};
use super::{Answer, Call, done, evaluation, heap_profiler, lifetime, objects, profiler, runtime, workers};
use glowplug::{Context, Onward};
use serde_json::{Value as Json, json};

type Method = fn(&mut Context, &Call) -> Answer;

struct Domain {
    name: &'static str,
    /// Each with its parameters, as `name:type` with spaces between, where a `?` marks one as optional.
    methods: &'static [(&'static str, &'static str, Method)],
    events: &'static [&'static str],
}

static DOMAINS: [Domain; 6] = [
    Domain {
        name: "HeapProfiler",
        methods: &[
            // It has no events but those that a snapshot asks for, so there is nothing to turn on.
            ("enable", "", |_, _| done()),
            ("disable", "", |_, _| done()),
            ("collectGarbage", "", heap_profiler::collect_garbage),
            ("takeHeapSnapshot", "reportProgress?:boolean", heap_profiler::take_snapshot),
        ],
        events: &["addHeapSnapshotChunk", "reportHeapSnapshotProgress"],
    },
    Domain {
        name: "Profiler",
        methods: &[
            ("enable", "", profiler::enable),
            ("disable", "", profiler::disable),
            ("setSamplingInterval", "interval:integer", profiler::set_sampling_interval),
            ("start", "", profiler::start),
            ("stop", "", profiler::stop),
            (
                "startPreciseCoverage",
                "callCount?:boolean detailed?:boolean allowTriggeredUpdates?:boolean",
                profiler::start_precise_coverage,
            ),
            ("stopPreciseCoverage", "", profiler::stop_precise_coverage),
            ("takePreciseCoverage", "", profiler::take_precise_coverage),
            ("getBestEffortCoverage", "", profiler::best_effort_coverage),
        ],
        events: &["consoleProfileStarted", "consoleProfileFinished", "preciseCoverageDeltaUpdate"],
    },
    Domain {
        name: "Runtime",
        methods: &[
            ("enable", "", runtime::enable),
            ("disable", "", runtime::disable),
            (
                "evaluate",
                "expression:string objectGroup?:string includeCommandLineAPI?:boolean silent?:boolean contextId?:integer
                returnByValue?:boolean generatePreview?:boolean awaitPromise?:boolean throwOnSideEffect?:boolean timeout?:number
                disableBreaks?:boolean replMode?:boolean",
                evaluation::evaluate,
            ),
            (
                "callFunctionOn",
                "functionDeclaration:string objectId?:string arguments?:array silent?:boolean returnByValue?:boolean
                generatePreview?:boolean awaitPromise?:boolean executionContextId?:integer objectGroup?:string
                throwOnSideEffect?:boolean",
                evaluation::call_function,
            ),
            ("awaitPromise", "promiseObjectId:string returnByValue?:boolean generatePreview?:boolean", evaluation::await_promise),
            ("compileScript", "expression:string sourceURL:string persistScript:boolean", evaluation::compile_script),
            (
                "getProperties",
                "objectId:string ownProperties?:boolean accessorPropertiesOnly?:boolean generatePreview?:boolean
                nonIndexedPropertiesOnly?:boolean",
                objects::properties,
            ),
            ("releaseObject", "objectId:string", objects::release),
            ("releaseObjectGroup", "objectGroup:string", objects::release_group),
            ("globalLexicalScopeNames", "", runtime::lexical_names),
            ("discardConsoleEntries", "", runtime::discard_console_entries),
            ("getIsolateId", "", runtime::isolate_id),
            ("getHeapUsage", "", runtime::heap_usage),
            ("runIfWaitingForDebugger", "", lifetime::run_if_waiting),
        ],
        events: &["executionContextCreated", "executionContextDestroyed", "consoleAPICalled", "exceptionThrown"],
    },
    Domain {
        name: "Debugger",
        methods: &[
            ("enable", "", debugger::enable),
            ("disable", "", debugger::disable),
            ("getScriptSource", "scriptId:string", scripts::script_source),
            ("searchInContent", "scriptId:string query:string caseSensitive?:boolean isRegex?:boolean", scripts::search),
            ("setBreakpoint", "location:object condition?:string", breakpoints::set),
            (
                "setBreakpointByUrl",
                "lineNumber:integer url?:string urlRegex?:string scriptHash?:string columnNumber?:integer condition?:string",
                breakpoints::set_by_url,
            ),
            ("setInstrumentationBreakpoint", "instrumentation:string", breakpoints::set_for_instrumentation),
            ("removeBreakpoint", "breakpointId:string", breakpoints::remove),
            ("getPossibleBreakpoints", "start:object end?:object restrictToFunction?:boolean", breakpoints::possible),
            ("setBreakpointsActive", "active:boolean", debugger::set_breakpoints_active),
            ("setSkipAllPauses", "skip:boolean", debugger::set_skip_all_pauses),
            ("setPauseOnExceptions", "state:string", debugger::set_pause_on_exceptions),
            ("setAsyncCallStackDepth", "maxDepth:integer", debugger::set_async_depth),
            ("setBlackboxPatterns", "patterns:array skipAnonymous?:boolean", ignoring::set_patterns),
            ("setBlackboxedRanges", "scriptId:string positions:array", ignoring::set_ranges),
            ("pause", "", pausing::pause),
            ("resume", "", |cx, call| pausing::go_on(cx, call, Onward::Continue)),
            ("stepInto", "skipList?:array", |cx, call| pausing::go_on(cx, call, Onward::StepInto)),
            ("stepOver", "skipList?:array", |cx, call| pausing::go_on(cx, call, Onward::StepOver)),
            ("stepOut", "", |cx, call| pausing::go_on(cx, call, Onward::StepOut)),
            ("continueToLocation", "location:object", pausing::continue_to),
            (
                "evaluateOnCallFrame",
                "callFrameId:string expression:string objectGroup?:string includeCommandLineAPI?:boolean silent?:boolean
                returnByValue?:boolean generatePreview?:boolean throwOnSideEffect?:boolean timeout?:number",
                evaluation::evaluate_in_frame,
            ),
            ("setVariableValue", "scopeNumber:integer variableName:string newValue:object callFrameId:string", pausing::set_variable),
        ],
        events: &["scriptParsed", "breakpointResolved", "paused", "resumed"],
    },
    Domain {
        name: "NodeRuntime",
        methods: &[
            ("enable", "", lifetime::enable),
            ("disable", "", lifetime::disable),
            ("notifyWhenWaitingForDisconnect", "enabled:boolean", lifetime::notify_when_waiting),
        ],
        events: &["waitingForDebugger", "waitingForDisconnect"],
    },
    Domain {
        name: "NodeWorker",
        methods: &[
            ("enable", "waitForDebuggerOnStart:boolean", workers::enable),
            ("disable", "", workers::disable),
            ("sendMessageToWorker", "message:string sessionId:string", workers::send_message),
            ("detach", "sessionId:string", workers::detach),
        ],
        events: &["attachedToWorker", "detachedFromWorker", "receivedMessageFromWorker"],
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
    let parameter = |text: &str| {
        let (name, kind) = text.split_once(':').unwrap_or_default();
        json!({ "name": name.trim_end_matches('?'), "type": kind, "optional": name.ends_with('?') })
    };
    let domain = |domain: &Domain| {
        let commands = domain.methods.iter().map(|(name, parameters, _)| json!({ "name": name, "parameters": Vec::from_iter(parameters.split_whitespace().map(parameter)) }));
        let events = domain.events.iter().map(|name| json!({ "name": name }));
        json!({ "domain": domain.name, "commands": Vec::from_iter(commands), "events": Vec::from_iter(events) })
    };
    json!({ "version": { "major": "1", "minor": "3" }, "domains": Vec::from_iter(DOMAINS.iter().map(domain)) })
}
