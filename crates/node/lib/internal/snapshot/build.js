// Running a program to build a snapshot. The caller of `main.js` writes the file.

const fs = require("fs");
const path = require("path");
const loop = require("internal/loop");
const { readText } = require("internal/modules/files");
const { loadedCount } = require("internal/modules/known");
const options = require("internal/options");
const { atExit, emitExit } = require("internal/process/exit");
const { print } = require("internal/process/stdio");
const { Timeout, hasReferencedTimers } = require("internal/schedule");
const { callbacks } = require("internal/snapshot/callbacks");
const { stopNoting } = require("internal/snapshot/frozen");
const { stillOpen } = require("internal/snapshot/resources");
const { leaveProcess, state } = require("internal/snapshot/state");
const { invoke } = require("internal/ticks");

/** How long a build waits when nothing happens and it has only sockets to wait for. */
const PATIENCE_SECONDS = 10;

let hasExplained = false;

function fail(reason) {
  hasExplained = true;
  print(2, `glowplug: cannot build the snapshot: ${reason}\n`);
  process.exitCode = 1;
  invoke(emitExit);
  process.reallyExit(1);
}

function readConfiguration(file) {
  let configuration;
  try {
    configuration = JSON.parse(readText(file));
  } catch (error) {
    fail(`cannot read the configuration ${file}: ${error.message}`);
  }
  const { builder, withoutCodeCache = false } = configuration ?? {};
  if (typeof builder !== "string" || builder === "") fail(`"builder" in ${file} must be the name of the file to run`);
  if (typeof withoutCodeCache !== "boolean") fail(`"withoutCodeCache" in ${file} must be true or false`);
  return { builder, withoutCodeCache };
}

/** Finds before a long run what would fail after it. */
function checkOutput(output, inputs) {
  const identify = (file) => fs.statSync(file, { bigint: true, throwIfNoEntry: false });
  let old;
  try {
    old = identify(output);
    fs.accessSync(old && !old.isFile() ? output : path.dirname(old ? fs.realpathSync(output) : output), fs.constants.W_OK);
  } catch (error) {
    fail(`cannot write ${output}: ${error.message}`);
  }
  if (old?.isDirectory()) fail(`${output} is a folder`);
  const isOld = (input) => fs.existsSync(input) && identify(input).ino === old?.ino && identify(input).dev === old.dev;
  if (inputs.some(isOld)) fail(`${output} is one of its inputs, and would be lost`);
}

const describe = (resources) => {
  return resources.map(({ kind, detail, place }) => `\n  a ${kind}${detail ? ` (${detail})` : ""}${place ? `, opened at ${place}` : ""}`).join("");
};

function refuseOpenResources() {
  const open = stillOpen();
  if (open.length === 0) return;
  const remedy = `Close ${open.length > 1 ? "them" : "it"} before the build ends, or open ${open.length > 1 ? "them" : "it"} after the restore.`;
  fail(`something is still open:${describe(open)}\n${remedy}`);
}

/** A socket that stays silent would keep the build waiting for ever. A child may only be slow. */
function watchForStalls() {
  let [seconds, eventCount, totalSeconds] = [0, 0, 0];
  const check = () => {
    if (++totalSeconds === PATIENCE_SECONDS && hasReferencedTimers()) print(2, "glowplug: the build goes on until its timers have fired, or are cleared or unref'ed\n");
    seconds = eventCount === loop.eventCount() && !hasReferencedTimers() && !loop.hasTasks() ? seconds + 1 : 0;
    eventCount = loop.eventCount();
    if (seconds !== PATIENCE_SECONDS) return;
    const children = stillOpen().filter(({ kind }) => kind === "child process");
    if (children.length > 0) print(2, `glowplug: the build is waiting for:${describe(children)}\n`);
    else if (stillOpen().some(({ kind }) => kind === "socket")) refuseOpenResources();
  };
  return new Timeout(check, 1000, [], true).unref();
}

function explainExit() {
  if (!state.isBuilding || hasExplained) return;
  print(2, "glowplug: no snapshot was written, since the program ended before its work did\n");
  hasExplained = true;
}

/** `runProgram` runs `process.argv[1]` until nothing is left to do. This gives what the file needs. */
function build(runProgram) {
  const file = options.valueOf("build-snapshot-config");
  const { builder, withoutCodeCache } = file === undefined ? {} : readConfiguration(file);
  if (builder !== undefined) process.argv.splice(1, 0, builder);
  const output = path.resolve(options.valueOf("executable") ?? options.valueOf("snapshot-blob") ?? "snapshot.blob");
  checkOutput(output, [process.argv[1], file ?? "", process.execPath]);

  state.isBuilding = true;
  require("internal/process/environment").watchReads();
  atExit(explainExit);
  const watchdog = watchForStalls();
  runProgram();
  while (callbacks.serialize.length > 0) {
    const [callback, data] = callbacks.serialize.shift();
    invoke(callback, undefined, undefined, [data]);
    loop.run();
  }
  for (const { discard } of stillOpen()) if (discard) invoke(discard);
  loop.run();
  watchdog.close();
  refuseOpenResources();
  if (process.exitCode) {
    hasExplained = true;
    print(2, `glowplug: no snapshot was written, since the program ended with the status ${process.exitCode}\n`);
    process.exit();
  }
  if (options.has("executable") && !callbacks.main) fail("an executable needs a call to v8.startupSnapshot.setDeserializeMainFunction");
  checkOutput(output, Object.keys(require("module")._cache));
  stopNoting();
  leaveProcess();
  return { output, isWarm: !withoutCodeCache, moduleCount: loadedCount() };
}

module.exports = { build, fail };
