//! The options that Node 26 documents and Glowplug does not act on. One is accepted only if the program then runs as
//! it asks, and otherwise it is refused by name.
//!
//! Each list is names with spaces between them. A name that ends with `=` takes a value.

/// These tune V8 or Node's insides, or do nothing in Node either. So it does not matter whether they are on or off.
const TUNING: &str = "async-context-frame debug-arraybuffer-allocations
    enable-etw-stack-walking es-module-specifier-resolution= experimental-specifier-resolution= force-async-hooks-checks
    http-parser= interpreted-frames-native-stack max-semi-space-size= napi-modules node-memory-debug node-snapshot
    stack-size= use-largepages= v8-pool-size= verify-base-objects worker-snapshot extra-info-on-fatal-exception";

/// Node has these on by default. Glowplug lacks what they switch, which is as if they were off, and says so to a
/// program that uses it.
const ON_IN_NODE: &str = "experimental-ffi experimental-wasi-unstable-preview1 experimental-webstorage webstorage";

/// These ask for what is so in any case, and cannot be turned off.
const ALREADY_SO: &str = "disable-sigusr1 experimental-abortcontroller experimental-addon-modules experimental-fetch
    experimental-global-customevent experimental-global-webcrypto experimental-json-modules experimental-modules
    experimental-repl-await experimental-report experimental-top-level-await experimental-wasm-modules experimental-worker force-context-aware
    zero-fill-buffers";

/// Each list with the reason. All of these are off by default, so turning one off is accepted.
const REFUSED: &[(&str, &str)] = &[
    (
        "Glowplug has no permission model, and the program would run with every right",
        "permission permission-audit allow-addons allow-child-process allow-ffi allow-fs-read= allow-fs-vfs
        allow-fs-write= allow-inspector allow-net allow-openssl-store allow-wasi allow-worker",
    ),
    ("Glowplug cannot enforce it", "frozen-intrinsics process-timeout="),
    (
        "Glowplug has no benchmark runner",
        "bench bench-isolation= bench-name-pattern= bench-reporter= bench-reporter-destination= bench-samples=
        bench-warmup= experimental-bench",
    ),
    (
        "Glowplug does not use OpenSSL",
        "enable-fips enable-fips-indicator-events force-fips openssl-config= openssl-legacy-provider
        openssl-shared-config secure-heap= secure-heap-min= trace-tls",
    ),
    (
        "Glowplug does not profile allocations, and takes heap snapshots only on request",
        "heap-prof heap-prof-dir= heap-prof-interval= heap-prof-name= heap-snapshot-on-oom
        heapsnapshot-near-heap-limit= track-heap-objects",
    ),
    (
        "Glowplug does not trace that",
        "experimental-print-required-tla report-on-fatalerror report-on-process-timeout trace-env trace-env-js-stack
        trace-env-native-stack trace-event-categories= trace-event-file-pattern= trace-events-enabled trace-promises
        trace-sigint trace-sync-io",
    ),
    (
        "Glowplug's inspector does not have it",
        "experimental-inspector-network-resource experimental-network-inspection experimental-storage-inspection
        experimental-worker-inspection inspect-publish-uid=",
    ),
    ("use --build-snapshot with --executable", "build-sea= experimental-sea-config="),
    ("use --perf-basic-prof", "perf-prof perf-prof-unwinding-info"),
    ("--prof writes its summary itself", "prof-process"),
    ("use NODE_OPTIONS or --env-file", "config-file= experimental-config-file= experimental-default-config-file"),
    ("Glowplug does not use V8 or its data", "icu-data-dir= security-revert="),
    (
        "Glowplug does not have that feature",
        "experimental-dtls experimental-eventsource experimental-import-text experimental-package-map= experimental-quic
        experimental-shadow-realm experimental-stream-iter experimental-strip-private-modules
        experimental-transform-types experimental-vfs experimental-web-worker
        harmony-shadow-realm localstorage-file= vfs-load=",
    ),
];

pub enum Verdict {
    Accepted { takes_value: bool },
    Refused { reason: &'static str },
}

/// Node has each switch both with `no-` and without.
pub fn opposite_of(name: &str) -> String {
    name.strip_prefix("no-").map_or_else(|| format!("no-{name}"), String::from)
}

/// `None` if Node has no such option.
pub fn verdict_on(name: &str) -> Option<Verdict> {
    let (is_negated, positive) = name.strip_prefix("no-").map_or((false, name), |positive| (true, positive));
    // If the list has the option: whether it takes a value.
    let look_in = |list: &str| {
        let entry = list.split_ascii_whitespace().find(|entry| entry.trim_end_matches('=') == positive)?;
        Some(entry.ends_with('=')).filter(|&takes_value| !(is_negated && takes_value))
    };
    let accepted = |takes_value| Verdict::Accepted { takes_value };
    if let Some(takes_value) = look_in(TUNING).or_else(|| look_in(ON_IN_NODE)) {
        return Some(accepted(takes_value));
    }
    if let Some(takes_value) = look_in(ALREADY_SO) {
        return Some(if is_negated { Verdict::Refused { reason: "it is always on" } } else { accepted(takes_value) });
    }
    let &(reason, _) = REFUSED.iter().find(|(_, list)| look_in(list).is_some())?;
    Some(if is_negated { accepted(false) } else { Verdict::Refused { reason } })
}

/// Every spelling that is accepted.
pub fn accepted() -> impl Iterator<Item = String> {
    fn names(list: &'static str) -> impl Iterator<Item = &'static str> {
        list.split_ascii_whitespace().map(|entry| entry.trim_end_matches('='))
    }
    fn turned_off(list: &'static str) -> impl Iterator<Item = String> {
        list.split_ascii_whitespace().filter(|entry| !entry.ends_with('=')).map(opposite_of)
    }
    let turned_on = [TUNING, ON_IN_NODE, ALREADY_SO].into_iter().flat_map(names).map(String::from);
    turned_on.chain([TUNING, ON_IN_NODE].into_iter().chain(REFUSED.iter().map(|&(_, list)| list)).flat_map(turned_off))
}
