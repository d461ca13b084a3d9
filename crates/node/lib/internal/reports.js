// Starts the coverage and the profiles that the command line and the environment ask for.

const native = binding("reports");
const path = require("path");
const options = require("internal/options");
const { exitNow } = require("internal/process/exit");
const { print } = require("internal/process/stdio");
const thread = require("internal/worker/thread");

const state = { isOn: false };

/** In microseconds. */
const DEFAULT_INTERVAL = 1000;

/** Under `--coverage`, it tells children whether `node_modules` is wanted and where to leave their counts. */
const FOR_CHILDREN = "GLOWPLUG_COVERAGE";

/** As in Node: `CPU.date.time.pid.thread.number.extension`. */
function defaultName(prefix, extension, number = 1) {
  const now = new Date();
  const digits = (...parts) => parts.map((part) => `${part}`.padStart(2, "0")).join("");
  const [date, time] = [digits(now.getFullYear(), now.getMonth() + 1, now.getDate()), digits(now.getHours(), now.getMinutes(), now.getSeconds())];
  return `${prefix}.${date}.${time}.${process.pid}.${thread.id}.${`${number}`.padStart(3, "0")}.${extension}`;
}

/** Whether a test reporter writes to standard output in a format that a table would spoil. */
function isOutputTaken() {
  const places = options.allOf("test-reporter-destination");
  return options.allOf("test-reporter").some((name, index) => name !== "spec" && name !== "dot" && (places[index] ?? "stdout") === "stdout");
}

function startCoverage() {
  const { env } = process;
  if (env.NODE_V8_COVERAGE) native.startV8Coverage((env.NODE_V8_COVERAGE = path.resolve(env.NODE_V8_COVERAGE)));
  // A child may inherit the option too, through `fork` or NODE_OPTIONS.
  if (env[FOR_CHILDREN]) return native.startCoverageForParent(env[FOR_CHILDREN].slice(1), env[FOR_CHILDREN][0] === "1");
  if (!options.has("coverage")) return;
  const [folder, withNodeModules] = [path.resolve(options.valueOf("coverage-dir") ?? "coverage"), options.has("coverage-node-modules")];
  const selection = [options.allOf("coverage-include"), options.allOf("coverage-exclude"), withNodeModules];
  env[FOR_CHILDREN] = Number(withNodeModules) + native.startCoverage(folder, selection, Number(options.valueOf("coverage-threshold") ?? 0), isOutputTaken());
}

function startProfiles() {
  const interval = Number(options.valueOf("cpu-prof-interval") ?? DEFAULT_INTERVAL);
  const ofThread = thread.id === 0 ? "" : `-${thread.id}`;
  if (options.has("cpu-prof")) {
    const name = options.valueOf("cpu-prof-name")?.replaceAll("${pid}", process.pid).replace(/(?=(\.\w+)?$)/, ofThread) ?? defaultName("CPU", "cpuprofile");
    native.startProfile(path.resolve(options.valueOf("cpu-prof-dir") ?? options.valueOf("diagnostic-dir") ?? "", name), interval, false);
  }
  if (options.has("prof")) native.startProfile(path.resolve(`flamegraph-${process.pid}${ofThread}.html`), interval, true);
}

function startReports() {
  try {
    state.isOn = true;
    native.prepare(process.cwd());
    startCoverage();
    startProfiles();
  } catch (error) {
    print(2, `glowplug: cannot start coverage or a profile: ${error.message}\n`);
    exitNow(1);
  }
}

module.exports = { INHERITED_VARIABLES: ["NODE_V8_COVERAGE", FOR_CHILDREN], defaultName, startReports, state };
