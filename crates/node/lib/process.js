// <https://nodejs.org/api/process.html>

const native = binding("process");
const EventEmitter = require("internal/emitter");
const { briefSystemError, check, codedError, invalidType, invalidValue, isFailure, outOfRange, unsupported, validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const { emitExit, exitNow } = require("internal/process/exit");
const { relaySignals, toSignalNumber } = require("internal/process/signals");
const { streamFor } = require("internal/process/stdio");
const { emitWarning, printWarning } = require("internal/process/warnings");
const clock = require("internal/process/clock");
const { beforeSaving } = require("internal/snapshot/state");
const { state: uncaught } = require("internal/uncaught");

/** The release of Node whose documentation this runtime follows. */
const NODE_VERSION = "26.0.0";

const constructor = function process() {};
Object.setPrototypeOf(constructor.prototype, EventEmitter.prototype);
const process = (module.exports = new constructor());
EventEmitter.call(process);

let exitCode;
let workingDirectory;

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

Object.assign(process, {
  title: "glowplug",
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, glowplug: native.version() },
  release: { name: "node" },
  features: { inspector: true, debug: false, ipv6: true, tls: false, require_module: true, typescript: false },
  config: { target_defaults: {}, variables: {} },
  argv: [],
  argv0: "",
  execArgv: [],
  _exiting: false,
  nextTick: require("internal/ticks").nextTick,
  emitWarning,
  hrtime,
  memoryUsage,

  exit(code) {
    if (code !== undefined) process.exitCode = code;
    emitExit();
    process.reallyExit(process.exitCode ?? 0);
  },
  get debugPort() {
    return require("internal/inspector").defaultAddress().port;
  },
  reallyExit: exitNow,
  abort: () => native.abort(),

  cwd: () => (workingDirectory ??= check(native.cwd(), "uv_cwd")),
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

  kill(pid, signal = "SIGTERM") {
    if (pid != (pid | 0)) throw invalidType("pid", "of type number", pid);
    const result = binding("signals").send(Number(pid), toSignalNumber(signal));
    if (isFailure(result)) throw briefSystemError(result, "kill");
    return true;
  },

  getuid: () => native.userIds()[0],
  geteuid: () => native.userIds()[1],
  getgid: () => native.groupIds()[0],
  getegid: () => native.groupIds()[1],
  uptime: () => clock.sinceStart() / 1000,
  cpuUsage(earlier = { user: 0, system: 0 }) {
    const [user, system] = native.usage();
    return { user: user - validate.number(earlier.user, "prevValue.user"), system: system - validate.number(earlier.system, "prevValue.system") };
  },
  resourceUsage() {
    const [userCPUTime, systemCPUTime, maxRSS] = native.usage();
    return { userCPUTime, systemCPUTime, maxRSS };
  },

  setUncaughtExceptionCaptureCallback(callback) {
    if (callback !== null && uncaught.captureCallback !== null) {
      throw codedError(Error, "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET", "A capture callback is already active");
    }
    uncaught.captureCallback = callback === null ? null : validate.function(callback, "fn");
  },
  hasUncaughtExceptionCaptureCallback: () => uncaught.captureCallback !== null,
  getBuiltinModule: (id) => require("internal/modules/builtins").find(validate.string(id, "id")),
  dlopen() {
    throw unsupported("native addons");
  },
  /** Old packages read the names of the built-in modules from it. The rest is Node's own insides. */
  binding(name) {
    if (name !== "natives") throw unsupported(`process.binding("${name}")`);
    return Object.fromEntries([...require("internal/modules/builtins").names()].map((id) => [id, undefined]));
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
  ppid: { get: () => native.ppid(), enumerable: true, configurable: true },
});
["stdin", "stdout", "stderr"].forEach((name, fd) => {
  Object.defineProperty(process, name, { get: () => streamFor(fd), enumerable: true, configurable: true });
});
defineLazily(process, "env", () => require("internal/process/environment").createEnvironment());

function forgetProcess() {
  exitCode = workingDirectory = undefined;
  defineLazily(process, "pid", () => native.pid());
  process.execPath = "";
  defineLazily(process, "platform", () => ({ macos: "darwin" })[native.target()[0]] ?? native.target()[0]);
  defineLazily(process, "arch", () => ({ x86_64: "x64", aarch64: "arm64" })[native.target()[1]] ?? native.target()[1]);
}
forgetProcess();
beforeSaving(forgetProcess);

relaySignals(process);
process.on("warning", printWarning);
