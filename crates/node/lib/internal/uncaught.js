// Exceptions and rejections that nothing has handled.

const { codedError } = require("internal/errors");
const options = require("internal/options");
const thread = require("internal/worker/thread");

/** As in Node, for an error in an `uncaughtException` handler. */
const HANDLER_FAILED_STATUS = 7;

const state = {
  captureCallback: null,
  /** They are asked, the newest first, when there is no other capture callback. One that gives `true` has handled it. */
  addedCaptureCallbacks: [],
  /** @type {(() => void) | undefined} Async hooks hear that a callback is over only after the handlers of its exception. */
  afterHandling: undefined,
  /** @type {((error: unknown) => void) | undefined} */
  writeReport: undefined,
  /** @type {[error: unknown, excerpt: string | undefined] | undefined} What the runtime last threw again, and its first place. */
  rethrown: undefined,
};

function describe(error) {
  try {
    const whole = require("internal/inspect/format")(error);
    const text = typeof error === "string" || options.has("trace-uncaught") ? whole : require("internal/inspect/frames").withoutRuntimeFrames(whole);
    // An error whose stack has no frames is shown in brackets.
    return Error.isError(error) ? text.replace(/^\[(.*)\]$/s, "$1") : `Uncaught ${text}`;
  } catch {
    return Error.isError(error) ? "Uncaught error, which cannot be shown" : "Uncaught value, which cannot be shown";
  }
}

function report(error, given) {
  if (require("internal/inspector").state.isInUse) binding("inspector").reportUncaught(error);
  if (thread.reportError !== undefined) return thread.reportError(error);
  const excerpt = state.rethrown !== undefined && state.rethrown[0] === error && given?.startsWith("node:") ? state.rethrown[1] : given;
  // The runtime's own source says nothing to a user.
  const isOwn = excerpt !== undefined && !excerpt.startsWith("node:");
  let place = isOwn ? excerpt : "";
  try {
    if (isOwn && process.sourceMapsEnabled) place = require("internal/source_maps/support").originalExcerpt(excerpt);
  } catch {
    // The source map cannot be used, so the place is shown as it is.
  }
  const thrownAt = isOwn && options.has("trace-uncaught") ? `Thrown at:\n    at ${place.split("\n", 1)[0]}\n` : "";
  // It must come after any output that still waits for its reader.
  return require("internal/process/output").send(2, `${place}${describe(error)}\n${thrownAt}`, () => {});
}

/** Returns only if the program has a handler. `excerpt` shows where the error was thrown. */
function handleUncaught(error, excerpt, origin = "uncaughtException") {
  const { exitNow, emitExit } = require("internal/process/exit");
  const process = require("process");
  try {
    process.emit("uncaughtExceptionMonitor", error, origin);
    if (state.captureCallback !== null) return void state.captureCallback(error);
    if (state.addedCaptureCallbacks.findLast((callback) => callback(error) === true)) return;
    if (!options.has("abort-on-uncaught-exception") && process.emit("uncaughtException", error, origin)) return;
    state.writeReport?.(error);
  } catch (second) {
    report(second, binding("engine").lastThrowExcerpt());
    if (options.has("abort-on-uncaught-exception")) binding("process").abort();
    exitNow(thread.id === 0 ? HANDLER_FAILED_STATUS : 1);
  }
  if (options.has("abort-on-uncaught-exception")) {
    report(error, excerpt);
    binding("process").abort();
  }
  process.exitCode = 1;
  try {
    emitExit();
  } catch {
    // The first error is the one to show.
  }
  report(error, excerpt);
  exitNow(process.exitCode ?? 1);
}

const hasStack = (reason) => Object(reason) === reason && Object.hasOwn(reason, "stack");
const showReason = (reason) => (typeof reason === "string" ? reason : require("internal/inspect/inspect").inspect(reason));

function asError(reason) {
  if (hasStack(reason)) return reason;
  const error = codedError(Error, "ERR_UNHANDLED_REJECTION", `A promise was rejected with the reason "${showReason(reason)}", and nothing handled it.`);
  return Object.defineProperty(error, "name", { value: "UnhandledPromiseRejection", writable: true, configurable: true });
}

/** As in Node, one warning has the reason and a second says what it is. */
function warnOfRejection(process, reason) {
  const type = "UnhandledPromiseRejectionWarning";
  const warning = Object.assign(new Error(hasStack(reason) ? describe(reason) : showReason(reason)), { name: type });
  if (hasStack(reason)) warning.stack = reason.stack;
  process.emitWarning(warning);
  process.emitWarning("Unhandled promise rejection. With --unhandled-rejections=throw, it would have ended the process.", type);
}

function handleRejection(promise, reason, isHandledLate) {
  const process = require("process");
  if (isHandledLate) {
    if (!process.emit("rejectionHandled", promise)) process.emitWarning("Promise rejection was handled asynchronously", "PromiseRejectionHandledWarning");
    return;
  }
  const mode = options.valueOf("unhandled-rejections") ?? "throw";
  const raise = () => handleUncaught(asError(reason), binding("engine").originExcerpt(reason), "unhandledRejection");
  if (mode === "strict") raise();
  const wasHeard = process.emit("unhandledRejection", reason, promise);
  if (mode === "none" || (wasHeard && mode !== "warn")) return;
  if (mode === "throw") return raise();
  warnOfRejection(process, reason);
  if (mode === "warn-with-error-code") process.exitCode = 1;
}

module.exports = { handleRejection, handleUncaught, state };
