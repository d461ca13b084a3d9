// Ctrl+C for code that is running.
//
// At the prompt the terminal is raw, so Ctrl+C is a key that only the event loop can read. While code runs, the terminal
// is therefore put back in its usual mode, where the key sends SIGINT, and a watchdog stops the code at that signal.
//
// An input runs as promise jobs: one for its start, and one after each `await`. So what is watched is the running of jobs.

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

/**
 * Has Ctrl+C stop any promise job, until the function that this gives is called.
 * @param {import("tty").ReadStream} terminal
 * @param {() => void} onStopped
 * @returns {() => void}
 */
function watchJobs(terminal, onStopped) {
  jobs.run = () => {
    setRawMode(terminal.fd, false);
    try {
      while (runWatched(runJobs, undefined, true)[0] === "interrupted") {
        resetOutput();
        onStopped();
      }
    } finally {
      setRawMode(terminal.fd, terminal.isRaw);
    }
  };
  return () => void (jobs.run = runJobs);
}

module.exports = { watchJobs };
