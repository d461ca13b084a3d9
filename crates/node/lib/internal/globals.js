// What the runtime adds to the global object.

const { defineFetch, defineFromFiles } = require("internal/web_globals");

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

defineFetch();
defineFromFiles({
  buffer: ["Buffer"],
  "internal/navigator": ["navigator"],
  "internal/websocket/events": ["CloseEvent", "ErrorEvent"],
  "internal/websocket/socket": ["WebSocket"],
  "internal/worker/broadcast": ["BroadcastChannel"],
  "internal/worker/port": ["MessageChannel", "MessagePort"],
  perf_hooks: [
    "performance", "Performance", "PerformanceEntry", "PerformanceMark", "PerformanceMeasure", "PerformanceObserver", "PerformanceObserverEntryList",
    "PerformanceResourceTiming",
  ],
});
