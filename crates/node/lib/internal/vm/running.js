// Running compiled code under the options `timeout`, `breakOnSigint` and `displayErrors`.

const native = binding("realms");
const { codedError, validate } = require("internal/errors");

const MAX_TIMEOUT = 2 ** 32 - 1;

/** The errors whose stacks already start with their source line. */
const placed = new WeakSet();

/** Runs `work`. The stack of an error from it gets the line that threw, since nothing else may have that source. */
function showingPlace(work) {
  try {
    return work();
  } catch (error) {
    const excerpt = binding("engine").lastThrowExcerpt();
    if (Error.isError(error) && !placed.has(error) && excerpt !== undefined && !excerpt.startsWith("node:")) addPlace(error, excerpt);
    throw error;
  }
}

function addPlace(error, excerpt) {
  placed.add(error);
  try {
    if (typeof error.stack === "string") error.stack = excerpt.replace(/:\d+\n/, "\n") + error.stack;
  } catch {
    // It is frozen, or has a getter that throws, and so stays as it is.
  }
}

/** @returns {{ timeout?: number, breakOnSigint: boolean, displayErrors: boolean }} */
function checkRunOptions(options = {}) {
  const { timeout, breakOnSigint = false, displayErrors = true } = validate.object(options, "options");
  return {
    timeout: timeout === undefined ? timeout : validate.integer(timeout, "options.timeout", 1, MAX_TIMEOUT),
    displayErrors: validate.boolean(displayErrors, "options.displayErrors"),
    breakOnSigint: validate.boolean(breakOnSigint, "options.breakOnSigint"),
  };
}

/** Calls `work`, and then the context's jobs if it has its own. The options are from `checkRunOptions`. */
function run({ realm, ownsJobs }, work, { timeout, breakOnSigint, displayErrors }) {
  const whole = () => {
    const result = displayErrors ? showingPlace(work) : work();
    if (ownsJobs) native.runOwnJobs(realm);
    return result;
  };
  if (timeout === undefined && !breakOnSigint) return whole();
  const [ending, result] = native.runWatched(whole, timeout, breakOnSigint);
  if (ending === "timed out") throw codedError(Error, "ERR_SCRIPT_EXECUTION_TIMEOUT", `Script execution timed out after ${timeout}ms`);
  if (ending === "interrupted") throw codedError(Error, "ERR_SCRIPT_EXECUTION_INTERRUPTED", "Script execution was interrupted by `SIGINT`");
  return result;
}

module.exports = { checkRunOptions, run, showingPlace };
