// Ctrl+C for code that is running.
//
// At the prompt the terminal is raw, so Ctrl+C is a key that only the event loop can read. While code runs, the terminal
// is therefore put back in its usual mode, where the key sends SIGINT, and a watchdog stops the code at that signal.
//
// What follows an `await` runs as a promise job. So while an input is awaiting, the running of all jobs is watched too.

const { runJobs } = binding("engine");
const { runWatched } = binding("realms");
const { setRawMode } = binding("tty");
const output = require("internal/process/output");
const { jobs } = require("internal/ticks");
const { Writable } = require("stream");

/** A write that was stopped halfway would hold up all later ones. These streams keep no data, so none is lost. */
function resetOutput() {
  output.state.isPrinting = false;
  for (const stream of [process.stdout, process.stderr]) stream._writableState = new Writable.WritableState({ decodeStrings: false }, stream);
}

/** Calls `work`, unless Ctrl+C stops it. False if it did. `input` is the REPL's stream, which need not be a terminal. */
function runStoppably(input, work) {
  const isTerminal = input.isTTY && input.fd !== undefined;
  if (isTerminal) setRawMode(input.fd, false);
  try {
    const isStopped = runWatched(work, undefined, true)[0] === "interrupted";
    if (isStopped) resetOutput();
    return !isStopped;
  } finally {
    if (isTerminal) setRawMode(input.fd, input.isRaw);
  }
}

/** Has Ctrl+C stop any promise job, until the function that this gives is called. */
function watchJobs(input, onStopped) {
  jobs.run = () => {
    while (!runStoppably(input, runJobs)) onStopped();
  };
  return () => void (jobs.run = runJobs);
}

module.exports = { runStoppably, watchJobs };
