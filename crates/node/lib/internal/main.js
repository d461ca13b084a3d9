// The life of a process, from its command line to its end.

const loop = require("internal/loop");
const { reportUnsettledEntry, runEntry } = require("internal/modules/entry");
const options = require("internal/options");
const clock = require("internal/process/clock");
const { emitExit } = require("internal/process/exit");
const { invoke } = require("internal/ticks");
const process = require("process");

/** The options that only set a property of the process. */
const PROCESS_FLAGS = { "no-deprecation": "noDeprecation", "throw-deprecation": "throwDeprecation", "trace-deprecation": "traceDeprecation" };

function run([name, execArguments, given, programArguments]) {
  clock.start();
  options.setOptions(given);
  process.argv0 = name;
  process.execArgv = execArguments;
  process.argv = [process.execPath, ...programArguments];
  for (const [option] of given) {
    if (Object.hasOwn(PROCESS_FLAGS, option)) process[PROCESS_FLAGS[option]] = true;
    if (option === "expose-gc") globalThis.gc = binding("engine").collectGarbage;
  }

  if (binding("child").hasChannel()) invoke(require("internal/child/channel").connectToParent);
  invoke(runEntry);
  do {
    loop.run();
    invoke(() => process.emit("beforeExit", process.exitCode ?? 0));
  } while (loop.isAlive());
  reportUnsettledEntry();
  invoke(emitExit);
  process.reallyExit(process.exitCode ?? 0);
}

module.exports = { run };
