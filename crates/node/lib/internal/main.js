// The life of a process, from its command line to its end.

const loop = require("internal/loop");
const { reportUnsettledEntry, runEntry } = require("internal/modules/entry");
const options = require("internal/options");
const clock = require("internal/process/clock");
const { addons, emitExit, exitNow } = require("internal/process/exit");
const { beforeSaving, enterProcess, state } = require("internal/snapshot/state");
const { invoke } = require("internal/ticks");
const process = require("process");

function start([name, execArguments, given, programArguments]) {
  clock.start();
  options.setOptions(given);
  process.argv0 = name;
  process.execPath = binding("process").executable() ?? name;
  // In a snapshot, a module may already have these two.
  process.execArgv.push(...execArguments);
  process.argv.push(process.execPath, ...programArguments);
  if (state.isRestored) enterProcess();
}

beforeSaving(() => {
  options.setOptions([]);
  process.argv0 = "";
  process.argv.length = process.execArgv.length = 0;
});

function runUntilIdle(entry) {
  invoke(entry);
  do {
    loop.run();
    invoke(() => process.emit("beforeExit", process.exitCode ?? 0));
  } while (loop.isAlive());
  reportUnsettledEntry();
}

function resume() {
  const { deserialize, main } = require("internal/snapshot/callbacks").callbacks;
  for (const [callback, data] of deserialize) callback(data);
  if (main === undefined) runEntry();
  else runEntry(() => main[0].call(undefined, main[1]));
}

function exit(status) {
  invoke(emitExit);
  addons.shutDown?.();
  exitNow(status ?? process.exitCode ?? 0);
}

/** What the options ask for before anything else. */
function followOptions() {
  if (options.hasAny("env-file", "env-file-if-exists")) require("internal/command/env_files").loadEnvFiles();
  if (options.has("watched-by")) require("internal/command/watch").reportLoadedFiles();
  if (options.has("run")) require("internal/command/run_script").runScript(options.valueOf("run"));
  require("internal/command/settings").applySettings();
  if (options.has("experimental-test-coverage") && !options.has("test") && !process.env.NODE_TEST_CONTEXT) require("internal/test/coverage").startCounting();
}

/** A watcher follows none of the other options: it hands them to the program that it runs. */
function runWatcher() {
  runUntilIdle(require("internal/command/watch").watch);
  exit();
}

/** It returns only from building a snapshot. */
function run(invocation) {
  start(invocation);
  const { hasVariable, keepDescriptorsFromChildren, prepare } = binding("process");
  prepare();
  if (options.hasAny("watch", "watch-path") && !options.has("test")) return runWatcher();
  if (options.all().length > 0) followOptions();
  // This comes after the options, one of which may start the process again with the descriptors that it has.
  keepDescriptorsFromChildren();
  if (options.hasAny("coverage", "cpu-prof", "prof") || hasVariable("NODE_V8_COVERAGE") || hasVariable("GLOWPLUG_COVERAGE")) require("internal/reports").startReports();
  if (options.hasAny("inspect", "inspect-wait", "inspect-brk")) require("internal/inspector").startInspector();
  if (options.has("build-executable")) return (runUntilIdle(require("internal/executable/build").build), exit());
  if (options.hasAny("build-snapshot", "build-snapshot-config")) {
    return require("internal/snapshot/build").build(() => runUntilIdle(runEntry));
  }
  if (binding("child").hasChannel()) invoke(require("internal/child/channel").connectToParent);
  runUntilIdle(options.has("test") ? require("internal/test/run").runCommand : state.isRestored ? resume : runEntry);
  return exit();
}

/** It ends with the termination of the worker's scripts. */
function runWorker(controlEnd, threadId) {
  const inside = require("internal/worker/inside");
  const { argv0, execArgv, execPath, options: given, hasReports } = inside.enter(controlEnd, threadId);
  options.setOptions(given);
  Object.assign(process, { argv0, execPath }).execArgv.push(...execArgv);
  process.argv.push(execPath);
  if (given.length > 0) require("internal/command/settings").applySettings();
  if (hasReports || options.hasAny("cpu-prof", "prof")) require("internal/reports").startReports();
  runUntilIdle(inside.runEntry);
  exit();
}

/** The builder's `exit` listeners run once the file is written, so that the snapshot still has them. */
function leaveBuild(invocation) {
  start(invocation);
  if (options.all().length > 0) require("internal/command/settings").applySettings();
  return (status) => {
    process.exitCode = status;
    exit(status);
  };
}

/**
 * Runs an empty program before the boot snapshot is written. The functions that every start calls then have feedback,
 * which puts them side by side in the image.
 */
function rehearse() {
  const { Module } = require("internal/modules/commonjs");
  const { packageTypes } = require("internal/modules/files");
  // No package.json of the building machine has a say.
  packageTypes.set("/dev", "commonjs");
  // A function gets feedback on its second call.
  for (let round = 0; round < 2; round++) {
    start(["", [], [], ["/dev/null"]]);
    runUntilIdle(runEntry);
    Object.assign(process, { execPath: "", mainModule: undefined });
    Object.assign(Module, { _cache: { __proto__: null }, _pathCache: { __proto__: null } });
    process.argv.length = 0;
  }
  packageTypes.clear();
  options.setOptions([]);
  clock.reset();
}

module.exports = { leaveBuild, rehearse, run, runWorker };
