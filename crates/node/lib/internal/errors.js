// The errors of system calls, and with them all of `internal/coded_errors.js`.

/** `errno` is negative. `details` may have a `path` and a `dest`, which the message shows. */
function systemError(errno, syscall, details = {}) {
  const [code, description] = require("internal/errno").describe(errno);
  const { path, dest } = details;
  const paths = `${path === undefined ? "" : ` '${path}'`}${dest === undefined ? "" : `${path === undefined ? "" : " ->"} '${dest}'`}`;
  const error = Reflect.construct(Error, [`${code}: ${description}, ${syscall ?? ""}${paths}`.trimEnd()], systemError);
  return Object.assign(error, { errno, code, syscall }, details);
}

/** The other form that Node gives a failed call: "connect ECONNREFUSED 127.0.0.1:80". */
function briefSystemError(errno, syscall, suffix = "", details = {}) {
  const [code] = require("internal/errno").describe(errno);
  const error = Reflect.construct(Error, [`${syscall} ${code} ${suffix}`.trimEnd()], briefSystemError);
  return Object.assign(error, { errno, code, syscall }, details);
}

// Each stands as its errors' constructor, which leaves it out of their stacks. `captureStackTrace` would walk the stack again.
systemError.prototype = briefSystemError.prototype = Error.prototype;

/** Whether a binding's result is a negated error number. */
const isFailure = (result) => typeof result === "number" && result < 0;

/** Gives a binding's result, or throws for its failure. */
function check(result, syscall, details) {
  if (isFailure(result)) throw systemError(result, syscall, details);
  return result;
}

module.exports = { ...require("internal/coded_errors"), briefSystemError, check, isFailure, systemError };
