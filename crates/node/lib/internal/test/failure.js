// The error that a reporter gets for a test that did not pass. Its `cause` is what was thrown, or a sentence.

const { inspect } = require("internal/inspect/inspect");

/** With these kinds the cause is the program's own error, which says more than its wrapper. */
const THROWN_KINDS = ["testCodeFailure", "hookFailed", "uncaughtException", "unhandledRejection"];
/** These count as cancelled, and not as failed. */
const CANCELLING_KINDS = ["cancelledByParent", "testAborted", "testTimeoutFailure"];

function messageOf(cause) {
  try {
    const message = cause?.message ?? cause;
    return typeof message === "string" ? message : inspect(message);
  } catch {
    return "a value that cannot be shown";
  }
}

function testFailure(cause, failureType, message = messageOf(cause)) {
  const error = new Error(message);
  error.stack = `Error [ERR_TEST_FAILURE]: ${message}`;
  return Object.assign(error, { code: "ERR_TEST_FAILURE", failureType, cause });
}

const isTestFailure = (error) => Error.isError(error) && error.code === "ERR_TEST_FAILURE" && "failureType" in error;
const asTestFailure = (error) => (isTestFailure(error) ? error : testFailure(error, "testCodeFailure"));

module.exports = {
  asTestFailure,
  hasThrownCause: (error) => isTestFailure(error) && THROWN_KINDS.includes(error.failureType),
  isCancellation: (error) => CANCELLING_KINDS.includes(error?.failureType),
  isTestFailure,
  testFailure,
};
