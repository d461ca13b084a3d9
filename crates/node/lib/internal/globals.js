// What the runtime adds to the global object.

const { defineLazily } = require("internal/lazy");

const define = (key, value) => Object.defineProperty(globalThis, key, { value, writable: true, configurable: true });

Object.defineProperty(globalThis, Symbol.toStringTag, { value: "global", configurable: true });
globalThis.global = globalThis;
define("process", require("process"));
define("console", require("console"));
globalThis.queueMicrotask = require("internal/ticks").queueMicrotask;
for (const name of ["process", "console", "queueMicrotask"]) libraryScope[name] = globalThis[name];
for (const name of ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate", "clearImmediate"]) {
  globalThis[name] = require("timers")[name];
}

/** Each file's exports of these names become globals. */
const FROM_FILES = {
  buffer: ["Buffer", "Blob", "File", "atob", "btoa"],
  "internal/clone/clone": ["structuredClone"],
  "internal/crypto/web": ["crypto"],
  "internal/events/abort": ["AbortController", "AbortSignal"],
  "internal/events/exception": ["DOMException"],
  "internal/events/message": ["MessageEvent"],
  "internal/events/target": ["CustomEvent", "Event", "EventTarget"],
  "internal/intl/index": ["Intl"],
  "internal/navigator": ["navigator"],
  "internal/url/search_params": ["URLSearchParams"],
  "internal/url/url": ["URL"],
  "internal/util/text": ["TextDecoder", "TextEncoder"],
  "internal/worker/broadcast": ["BroadcastChannel"],
  "internal/worker/port": ["MessageChannel", "MessagePort"],
  perf_hooks: ["performance", "PerformanceEntry", "PerformanceMark", "PerformanceMeasure", "PerformanceObserver"],
};

for (const [id, names] of Object.entries(FROM_FILES)) {
  for (const name of names) defineLazily(globalThis, name, () => require(id)[name], !/^[A-Z]/.test(name));
}
