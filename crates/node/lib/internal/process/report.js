// `process.report`: <https://nodejs.org/api/report.html>. It has the sections that mean something without V8 and libuv.

const native = binding("process");
const { codedError, unsupported, validate } = require("internal/errors");
const { onSignal, toSignalNumber } = require("internal/process/signals");

const REPORT_VERSION = 5;
const STANDARD_STREAMS = { __proto__: null, stdout: 1, stderr: 2 };
/** The rows of `/proc/self/limits` that a report has, and its names for them. */
const LIMITS = {
  "core file size": "core_file_size_blocks", "data size": "data_seg_size_bytes", "file size": "file_size_blocks",
  "locked memory": "max_locked_memory_bytes", "resident set": "max_memory_size_bytes", "open files": "open_files",
  "stack size": "stack_size_bytes", "cpu time": "cpu_time_seconds", processes: "max_user_processes", "address space": "virtual_memory_bytes",
};

const settings = {
  directory: "", filename: "", compact: false, excludeNetwork: false, excludeEnv: false, signal: "SIGUSR2",
  reportOnFatalError: false, reportOnSignal: false, reportOnUncaughtException: false,
};
let stopListening;
let writtenCount = 0;

/** Nothing, on a system that has no `/proc`. */
function readOwn(name) {
  const text = binding("modules").readText(`/proc/self/${name}`);
  return typeof text === "string" ? text : "";
}

function describeProcess(event, trigger, filename) {
  const [os, now] = [require("os"), new Date()];
  const interfaces = () => Object.entries(os.networkInterfaces()).flatMap(([name, addresses]) => addresses.map((address) => ({ name, ...address })));
  return {
    reportVersion: REPORT_VERSION, event, trigger, filename,
    dumpEventTime: now.toISOString().replace(/\.\d+/, ""), dumpEventTimeStamp: `${now.getTime()}`,
    processId: process.pid, threadId: 0, cwd: process.cwd(), commandLine: native.arguments(),
    nodejsVersion: process.version, glibcVersionRuntime: native.glibcVersion(), wordSize: 64, arch: process.arch, platform: process.platform,
    componentVersions: process.versions, release: process.release,
    osName: os.type(), osRelease: os.release(), osVersion: os.version(), osMachine: os.machine(),
    cpus: os.cpus().map(({ model, speed, times }) => ({ model, speed, ...times })),
    networkInterfaces: settings.excludeNetwork ? undefined : interfaces(),
    host: os.hostname(),
  };
}

function describeError(error) {
  const [message, ...frames] = (typeof error?.stack === "string" ? error.stack : "No stack.").split("\n");
  const properties = Object.entries(Object(error) === error ? error : {}).map(([key, value]) => [key, require("internal/inspect/format")(value)]);
  return { message, stack: frames.map((frame) => frame.trim()), errorProperties: Object.fromEntries(properties) };
}

function describeUsage() {
  const [os, usage] = [require("os"), process.resourceUsage()];
  const [userCpuSeconds, kernelCpuSeconds] = [usage.userCPUTime / 1e6, usage.systemCPUTime / 1e6];
  const percent = (seconds) => (100 * seconds) / process.uptime();
  return {
    free_memory: os.freemem(), total_memory: os.totalmem(), rss: process.memoryUsage.rss(),
    constrained_memory: process.constrainedMemory() || undefined, available_memory: process.availableMemory(),
    userCpuSeconds, kernelCpuSeconds, cpuConsumptionPercent: percent(userCpuSeconds + kernelCpuSeconds),
    userCpuConsumptionPercent: percent(userCpuSeconds), kernelCpuConsumptionPercent: percent(kernelCpuSeconds),
    maxRss: usage.maxRSS * 1024,
    pageFaults: { IORequired: usage.majorPageFault, IONotRequired: usage.minorPageFault },
    fsActivity: { reads: usage.fsRead, writes: usage.fsWrite },
  };
}

function describeLimits() {
  const toLimit = (text) => (text === "unlimited" ? text : Number(text));
  const rows = [...readOwn("limits").matchAll(/^Max (.+?)\s+(\d+|unlimited)\s+(\d+|unlimited)/gm)].filter(([, name]) => name in LIMITS);
  return Object.fromEntries(rows.map(([, name, soft, hard]) => [LIMITS[name], { soft: toLimit(soft), hard: toLimit(hard) }]));
}

function toJson(event, trigger, filename, error) {
  const heap = require("v8").getHeapStatistics();
  const report = {
    header: describeProcess(event, trigger, filename),
    javascriptStack: describeError(error),
    javascriptHeap: { totalMemory: heap.total_heap_size, availableMemory: heap.total_available_size, usedMemory: heap.used_heap_size, memoryLimit: heap.heap_size_limit },
    resourceUsage: describeUsage(),
    workers: [],
    environmentVariables: settings.excludeEnv ? undefined : { ...process.env },
    userLimits: describeLimits(),
    sharedObjects: [...new Set(readOwn("maps").match(/\/.*\.so(?:\.\d+)*$/gm))],
  };
  return `${JSON.stringify(report, undefined, settings.compact ? 0 : 2)}\n`;
}

/** Gives the file's name. As in Node, a failure is told of, and gives an empty one. */
function write(event, trigger, error, given = undefined) {
  const name = given || settings.filename || require("internal/reports").defaultName("report", "json", ++writtenCount);
  const json = toJson(event, trigger, name, error);
  try {
    if (name in STANDARD_STREAMS) native.writeAll(STANDARD_STREAMS[name], json);
    // The environment may hold secrets.
    else require("fs").writeFileSync(require("path").resolve(settings.directory, name), json, { mode: 0o600 });
  } catch (failure) {
    native.writeAll(2, `glowplug: cannot write the report: ${failure.message}\n`);
    return "";
  }
  if (!(name in STANDARD_STREAMS)) native.writeAll(2, `glowplug: wrote the report ${name}\n`);
  return name;
}

const givenOrHere = (error) => (error === undefined ? codedError(Error, "ERR_SYNTHETIC", "JavaScript Callstack") : validate.object(error, "err"));

const report = {
  getReport: (error) => JSON.parse(toJson("JavaScript API", "GetReport", null, givenOrHere(error))),
  writeReport(file, error) {
    if (typeof file === "object" && file !== null) [file, error] = [undefined, file];
    return write("JavaScript API", "API", givenOrHere(error), file === undefined ? undefined : validate.string(file, "file"));
  },
};

function change(key, value) {
  validate[typeof settings[key]](value, key);
  if (key === "signal") toSignalNumber(value);
  if (key === "reportOnFatalError" && value) throw unsupported("reports on fatal errors");
  settings[key] = value;
  if (key === "reportOnUncaughtException") require("internal/uncaught").state.writeReport = value ? (error) => write("Exception", "Exception", error) : undefined;
  if (key !== "signal" && key !== "reportOnSignal") return;
  stopListening?.();
  stopListening = settings.reportOnSignal ? onSignal(settings.signal, (name) => write(name, "Signal")) : undefined;
}

for (const key of Object.keys(settings)) {
  Object.defineProperty(report, key, { get: () => settings[key], set: change.bind(undefined, key), enumerable: true, configurable: true });
}

module.exports = report;
