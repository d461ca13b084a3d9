// <https://nodejs.org/api/process.html>

const native = binding("process");
const EventEmitter = require("internal/emitter");
const { briefSystemError, check, codedError, invalidType, invalidValue, isFailure, outOfRange, unsupported, validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const options = require("internal/options");
const { emitExit, exitNow } = require("internal/process/exit");
const { relaySignals, toSignalNumber } = require("internal/process/signals");
const { streamFor } = require("internal/process/stdio");
const { emitWarning, printWarning, warnOfPendingDeprecation } = require("internal/process/warnings");
const clock = require("internal/process/clock");
const { beforeSaving, state: snapshot } = require("internal/snapshot/state");
const { state: uncaught } = require("internal/uncaught");
const thread = require("internal/worker/thread");

/** The release of Node whose documentation this runtime follows. */
const NODE_VERSION = "26.0.0";
/** What that release has, by which an addon's loader chooses among its binaries. */
const [MODULES_VERSION, LIBUV_VERSION] = ["147", "1.52.1"];
/** Packages look for it to learn whether there is cryptography. This one has the defaults and errors that Glowplug follows. */
const OPENSSL_VERSION = "3.2.0";
/** Packages look for `icu` to learn whether there is `Intl`. These are the releases that ICU4X's data was made from. */
const LOCALE_VERSIONS = { icu: "78.1", cldr: "48.2", unicode: "17.0", tz: binding("engine").timeZonesVersion() };
const DEFAULT_TITLE = "glowplug";
const [FIRST_UNPRIVILEGED_PORT, LAST_PORT] = [1024, 65535];

const constructor = function process() {};
Object.setPrototypeOf(constructor.prototype, EventEmitter.prototype);
const process = (module.exports = new constructor());
EventEmitter.call(process);

let exitCode;
let workingDirectory;
let debugPort;
let title = DEFAULT_TITLE;

const sourceMaps = () => require("internal/source_maps/support");

function hrtime(earlier) {
  const time = native.now();
  const [seconds, nanoseconds] = [Math.floor(time / 1000), Math.floor((time % 1000) * 1e6)];
  if (earlier === undefined) return [seconds, nanoseconds];
  if (validate.array(earlier, "time").length !== 2) throw outOfRange("time", "2", earlier.length);
  const borrow = nanoseconds < earlier[1] ? 1 : 0;
  return [seconds - earlier[0] - borrow, nanoseconds - earlier[1] + borrow * 1e9];
}
hrtime.bigint = () => BigInt(Math.floor(native.now() * 1e6));

function memoryUsage() {
  const { heapTotal, heapUsed, external, arrayBuffers } = require("internal/memory").measureMemory();
  return { rss: memoryUsage.rss(), heapTotal, heapUsed, external, arrayBuffers };
}
memoryUsage.rss = () => native.residentPages() * native.pageSize() || native.usage()[2] * 1024;

function traceExit() {
  const frames = require("internal/util/call-sites").callSitesBelow(traceExit, Error.stackTraceLimit).map((site) => `    at ${site}\n`);
  native.writeAll(2, `(glowplug:${process.pid}) WARNING: Exited the environment with code ${process.exitCode ?? 0}\n${frames.join("")}`);
}

Object.assign(process, {
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, glowplug: native.version(), modules: MODULES_VERSION, napi: `${binding("addons").version()}`, sqlite: binding("sqlite").version(), uv: LIBUV_VERSION, openssl: OPENSSL_VERSION, ...LOCALE_VERSIONS },
  release: { name: "node" },
  features: {
    inspector: true, debug: false, uv: false, ipv6: true, tls_alpn: true, tls_sni: true, tls_ocsp: true, tls: true,
    cached_builtins: true, require_module: true,
    get typescript() {
      return !require("internal/options").has("no-strip-types") && "strip";
    },
  },
  config: Object.freeze({
    target_defaults: Object.freeze({}),
    // Packages read the last to learn whether there is `Intl`.
    variables: Object.freeze({ napi_build_version: `${binding("addons").version()}`, node_module_version: Number(MODULES_VERSION), v8_enable_i18n_support: 1 }),
  }),
  argv: [],
  argv0: "",
  execArgv: [],
  _exiting: false,
  domain: null,
  nextTick: require("internal/ticks").nextTick,
  emitWarning,
  hrtime,
  memoryUsage,

  exit(code) {
    if (code !== undefined) process.exitCode = code;
    emitExit();
    if (options.has("trace-exit")) traceExit();
    process.reallyExit(process.exitCode ?? 0);
  },
  reallyExit: exitNow,
  abort: () => native.abort(),

  // A worker cannot know when the main thread changes it.
  cwd() {
    workingDirectory = (thread.id === 0 && workingDirectory) || check(native.cwd(), "uv_cwd");
    return snapshot.isBuilding ? require("internal/snapshot/frozen").noteRead("cwd", workingDirectory) : workingDirectory;
  },
  chdir(directory) {
    const result = native.chdir(validate.string(directory, "directory"));
    if (isFailure(result)) check(result, "chdir", { path: process.cwd(), dest: directory });
    workingDirectory = undefined;
  },

  umask(mask) {
    if (typeof mask === "string" && !/^[0-7]+$/.test(mask)) throw invalidValue("mask", mask, "must be a 32-bit unsigned integer or an octal string");
    if (mask !== undefined) return native.umask(validate.integer(typeof mask === "string" ? parseInt(mask, 8) : mask, "mask", 0, 2 ** 32 - 1));
    const current = native.umask(0o077);
    native.umask(current);
    return current;
  },

  kill(pid, signal) {
    if (pid != (pid | 0)) throw invalidType("pid", "of type number", pid);
    const result = binding("signals").send(Number(pid), toSignalNumber(signal ?? "SIGTERM"));
    if (isFailure(result)) throw briefSystemError(result, "kill");
    return true;
  },

  ...require("internal/process/credentials"),
  ...require("internal/process/usage"),
  uptime: () => clock.sinceStart() / 1000,
  execve: (file, args, env) => require("internal/process/execute").execve(file, args, env),
  loadEnvFile: (file) => require("internal/command/env_files").loadEnvFile(file),
  setSourceMapsEnabled: (enabled) => sourceMaps().setSourceMapsSupport(enabled, { nodeModules: enabled }),
  ref: (holder) => void (holder?.[Symbol.for("nodejs.ref")] ?? holder?.ref)?.call?.(holder),
  unref: (holder) => void (holder?.[Symbol.for("nodejs.unref")] ?? holder?.unref)?.call?.(holder),
  /** Neither of these two is documented, but old packages call them. */
  openStdin: () => streamFor(0).resume(),
  _rawDebug: (...values) => void native.writeAll(2, `${require("util").format(...values)}\n`),

  setUncaughtExceptionCaptureCallback(callback) {
    if (callback !== null && typeof callback !== "function") throw invalidType("fn", "of type function or null", callback);
    if (callback !== null && uncaught.captureCallback !== null) {
      throw codedError(Error, "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET", "`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active");
    }
    uncaught.captureCallback = callback;
  },
  addUncaughtExceptionCaptureCallback: (callback) => void uncaught.addedCaptureCallbacks.push(validate.function(callback, "fn")),
  hasUncaughtExceptionCaptureCallback: () => uncaught.captureCallback !== null,
  getActiveResourcesInfo: () => require("internal/process/active").activeNames(),
  _getActiveHandles: () => require("internal/process/active").activeHandles(),
  _getActiveRequests: () => require("internal/process/active").activeRequests(),
  getBuiltinModule: (id) => require("internal/modules/builtins").find(validate.string(id, "id")),
  dlopen: (...args) => require("internal/addons").dlopen(...args),
  /** Old packages read the system's constants and the names of the built-in modules from it, or wrap `spawnSync`. The rest is Node's own insides. */
  binding(name) {
    warnOfPendingDeprecation("DEP0111", "process.binding() is deprecated. Please use public APIs instead.");
    if (name === "constants") return { os: require("os").constants, fs: require("fs").constants, zlib: require("zlib").constants };
    if (name === "spawn_sync") return require("internal/child/sync").patchable;
    if (name !== "natives") throw unsupported(`process.binding("${name}")`);
    return Object.fromEntries(require("internal/modules/builtins").names().map((id) => [id, undefined]));
  },
});

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: "process", writable: true },
  exitCode: {
    get: () => exitCode,
    set(code) {
      const number = typeof code === "string" && code !== "" && !Number.isNaN(Number(code)) ? Number(code) : code;
      exitCode = number == null ? undefined : validate.integer(number, "code");
    },
    enumerable: true,
  },
  title: {
    get: () => title,
    set(text) {
      title = `${text}`;
      native.setTitle(title);
    },
    enumerable: true,
    configurable: true,
  },
  debugPort: {
    get: () => debugPort ?? require("internal/inspector").defaultAddress().port,
    set(port) {
      const number = port | 0;
      if (number !== 0 && (number < FIRST_UNPRIVILEGED_PORT || number > LAST_PORT)) throw new RangeError(`process.debugPort must be 0 or in range ${FIRST_UNPRIVILEGED_PORT} to ${LAST_PORT}`);
      debugPort = number;
    },
    enumerable: true,
    configurable: true,
  },
  sourceMapsEnabled: { get: () => sourceMaps().getSourceMapsSupport().enabled, enumerable: true, configurable: true },
  ppid: { get: () => native.ppid(), enumerable: true, configurable: true },
});
["stdin", "stdout", "stderr"].forEach((name, fd) => {
  Object.defineProperty(process, name, { get: () => streamFor(fd), enumerable: true, configurable: true });
});
defineLazily(process, "env", () => require("internal/process/environment").createEnvironment());
defineLazily(process, "allowedNodeEnvironmentFlags", () => require("internal/process/allowed_flags"));
defineLazily(process, "finalization", () => require("internal/process/finalization"));
defineLazily(process, "report", () => require("internal/process/report"));

function forgetProcess() {
  exitCode = workingDirectory = debugPort = undefined;
  defineLazily(process, "pid", () => native.pid());
  process.execPath = "";
  defineLazily(process, "platform", () => ({ macos: "darwin" })[native.target()[0]] ?? native.target()[0]);
  defineLazily(process, "arch", () => ({ x86_64: "x64", aarch64: "arm64" })[native.target()[1]] ?? native.target()[1]);
}
forgetProcess();
beforeSaving(() => {
  forgetProcess();
  return title !== DEFAULT_TITLE && (() => native.setTitle(title));
});

relaySignals(process);
process.on("warning", printWarning);
