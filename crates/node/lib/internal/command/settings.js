// The options that change something as the program starts. Each gives a function that changes it back, since a
// snapshot must not keep the options of its build.

const { refuse } = require("internal/command/refuse");
const { codedError } = require("internal/errors");
const options = require("internal/options");
const { beforeSaving } = require("internal/snapshot/state");

/** With no descriptor, it deletes the property. */
function redefine(object, key, descriptor) {
  const put = (wanted) => (wanted === undefined ? Reflect.deleteProperty(object, key) : Reflect.defineProperty(object, key, wanted));
  const old = Object.getOwnPropertyDescriptor(object, key);
  put(descriptor);
  return () => put(old);
}

const define = (object, key, value) => redefine(object, key, { value, writable: true, enumerable: true, configurable: true });

/** For a property that has a setter. */
function assign(object, key, value) {
  const old = object[key];
  object[key] = value;
  return () => (object[key] = old);
}

function refuseProto() {
  throw codedError(Error, "ERR_PROTO_ACCESS", "The `Object.prototype.__proto__` accessor has been disabled");
}

const disableProto = (prototype, mode) => redefine(prototype, "__proto__", mode === "throw" ? { get: refuseProto, set: refuseProto, configurable: true } : undefined);

const reportSetting = (key) => (value = true) => assign(process.report, key, value);

/** @type {Record<string, (value?: string) => () => void>} */
const EFFECTS = {
  "diagnostic-dir": (folder) => assign(process.report, "directory", options.valueOf("report-dir") ?? folder),
  "disable-proto": (mode) => disableProto(Object.prototype, mode),
  "disallow-code-generation-from-strings"() {
    binding("realms").allowEval(Object, false);
    return () => binding("realms").allowEval(Object, true);
  },
  "dns-result-order"(order) {
    const { getDefaultResultOrder, setDefaultResultOrder } = require("dns");
    const old = getDefaultResultOrder();
    setDefaultResultOrder(order);
    return () => setDefaultResultOrder(old);
  },
  "enable-source-maps"() {
    process.setSourceMapsEnabled(true);
    return () => process.setSourceMapsEnabled(false);
  },
  "expose-gc": () => define(globalThis, "gc", binding("engine").collectGarbage),
  "heapsnapshot-signal"(signal) {
    require("internal/errors").validate.oneOf(signal, "--heapsnapshot-signal", Object.keys(require("os").constants.signals));
    const write = () => require("v8").writeHeapSnapshot();
    process.on(signal, write);
    return () => process.off(signal, write);
  },
  "no-deprecation": () => define(process, "noDeprecation", true),
  "no-experimental-global-navigator": () => redefine(globalThis, "navigator", undefined),
  "no-experimental-websocket": () => ["WebSocket", "CloseEvent"].forEach((name) => redefine(globalThis, name, undefined)),
  "no-require-module": () => define(process.features, "require_module", false),
  "report-compact": reportSetting("compact"),
  "report-dir": reportSetting("directory"),
  "report-exclude-env": reportSetting("excludeEnv"),
  "report-exclude-network": reportSetting("excludeNetwork"),
  "report-filename": reportSetting("filename"),
  "report-signal": reportSetting("signal"),
  "report-on-signal": reportSetting("reportOnSignal"),
  "report-uncaught-exception": reportSetting("reportOnUncaughtException"),
  "stack-trace-limit": (count) => assign(Error, "stackTraceLimit", Number(count)),
  "throw-deprecation": () => define(process, "throwDeprecation", true),
  title: (title) => assign(process, "title", title),
  "trace-deprecation": () => define(process, "traceDeprecation", true),
  "trace-warnings": () => define(process, "traceProcessWarnings", true),
};

const undoers = [];
beforeSaving(() => {
  while (undoers.length > 0) undoers.pop()();
});

function applySettings() {
  for (const [option, value] of options.all()) {
    if (!Object.hasOwn(EFFECTS, option)) continue;
    try {
      undoers.push(EFFECTS[option](value));
    } catch (error) {
      refuse(`--${option}: ${error.message}`);
    }
  }
}

module.exports = { applySettings, disableProto };
