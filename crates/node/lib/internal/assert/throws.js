// The assertions about whether something throws or rejects.

const { describeDifference } = require("internal/assert/error");
const { OPTIONS, isError, raise } = require("internal/assert/raise");
const { codedError, invalidType, invalidValue, received } = require("internal/errors");
const { inspect } = require("internal/inspect/inspect");
const { isDeepEqual } = require("internal/util/equality");
const { isPromise, isRegExp } = require("internal/util/types");

const mismatch = (pattern, text) => `The input did not match the regular expression ${pattern}. Input:\n\n${inspect(text)}\n`;
const matches = (pattern, text) => RegExp.prototype.exec.call(pattern, text) !== null;
const isErrorClass = (type) => type === Error || Object.prototype.isPrototypeOf.call(Error, type);

/** Its name is what a difference between an error and a pattern shows. */
class Comparison {}

function differenceInFields(error, expected, message, diff) {
  if (typeof error !== "object" || error === null) return describeDifference(error, expected, "deepStrictEqual", { custom: message, diff });
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  if (keys.length === 0) throw invalidValue("error", expected, "may not be an empty object");
  const [found, wanted] = [new Comparison(), new Comparison()];
  for (const key of keys) {
    if (key in error) found[key] = error[key];
    const fitsPattern = typeof error[key] === "string" && isRegExp(expected[key]) && matches(expected[key], error[key]);
    wanted[key] = fitsPattern ? error[key] : expected[key];
  }
  return isDeepEqual("strict", found, wanted) ? undefined : (message ?? describeDifference(found, wanted, "deepStrictEqual", { diff }));
}

function wrongClass(error, expected) {
  const start = `The error is expected to be an instance of "${expected.name}". Received`;
  if (!isError(error)) return `${start} "${inspect(error, { depth: -1 })}"`;
  const name = error.constructor?.name || error.name;
  const found = name === expected.name ? "an error with identical name but a different prototype." : `"${name}"`;
  return `${start} ${found}${error.message ? `\n\nError message:\n\n${error.message}` : ""}`;
}

/** Why an error is not what a pattern, a class or a function expects, or `undefined` if it is. */
function objectionTo(error, expected) {
  if (isRegExp(expected)) return matches(expected, String(error)) ? undefined : mismatch(expected, String(error));
  if (expected.prototype !== undefined && error instanceof expected) return undefined;
  if (isErrorClass(expected)) return wrongClass(error, expected);
  const verdict = expected.call({}, error);
  if (verdict === true) return undefined;
  const caught = isError(error) ? `\n\nCaught error:\n\n${error}` : "";
  return `The ${expected.name ? `"${expected.name}" ` : ""}validation function is expected to return "true". Received ${inspect(verdict)}${caught}`;
}

/** @returns {{ error: unknown } | undefined} */
function attempt(body) {
  if (typeof body !== "function") throw invalidType("fn", "of type function", body);
  try {
    body();
  } catch (error) {
    return { error };
  }
}

const isPromiseLike = (value) => isPromise(value) || (typeof value === "object" && typeof value?.then === "function" && typeof value.catch === "function");

async function attemptAsync(body) {
  const promise = typeof body === "function" ? body() : body;
  if (!isPromiseLike(promise)) {
    if (typeof body !== "function") throw invalidType("promiseFn", "of type function or an instance of Promise", body);
    const message = `Expected instance of Promise to be returned from the "promiseFn" function but got ${received(promise)}.`;
    throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
  }
  try {
    await promise;
  } catch (error) {
    return { error };
  }
}

function checkUnambiguous({ error }, message) {
  if ((error?.message ?? error) !== message) return;
  const subject = `${typeof error === "string" ? "error" : "error message"} "${message}"`;
  throw codedError(TypeError, "ERR_AMBIGUOUS_ARGUMENT", `The "error/message" argument is ambiguous. The ${subject} is identical to the message.`);
}

function expectFailure(owner, stackStartFn, noun, failure, expected, message) {
  if (typeof expected === "string" && message === undefined) {
    if (failure) checkUnambiguous(failure, expected);
    [expected, message] = [undefined, expected];
  }
  if (expected != null && Object(expected) !== expected) {
    throw invalidType("error", "of type function or an instance of Error, RegExp, or Object", expected);
  }
  const details = { actual: failure?.error, expected, operator: stackStartFn.name, stackStartFn, diff: owner?.[OPTIONS]?.diff };
  if (!failure) raise(details, [`Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`]);
  if (expected == null) return;
  const isFields = typeof expected === "object" && !isRegExp(expected);
  const text = typeof message === "string" ? message : undefined;
  const objection = isFields ? differenceInFields(failure.error, expected, text, details.diff) : objectionTo(failure.error, expected);
  if (objection !== undefined) raise(details, [isFields && text ? objection : message], () => objection);
}

function expectSuccess(owner, stackStartFn, noun, failure, expected, message) {
  if (!failure) return;
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (expected && typeof expected !== "function" && !isRegExp(expected)) throw invalidType("expected", "of type function or an instance of RegExp", expected);
  if (expected && objectionTo(failure.error, expected) !== undefined) throw failure.error;
  const text = `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${failure.error?.message}"`;
  raise({ actual: failure.error, expected, operator: stackStartFn.name, stackStartFn, diff: owner?.[OPTIONS]?.diff }, [text]);
}

const checks = {
  throws(body, expected, message) {
    expectFailure(this, checks.throws, "exception", attempt(body), expected, message);
  },
  doesNotThrow(body, expected, message) {
    expectSuccess(this, checks.doesNotThrow, "exception", attempt(body), expected, message);
  },
  async rejects(body, expected, message) {
    expectFailure(this, checks.rejects, "rejection", await attemptAsync(body), expected, message);
  },
  async doesNotReject(body, expected, message) {
    expectSuccess(this, checks.doesNotReject, "rejection", await attemptAsync(body), expected, message);
  },
};

module.exports = { checks, matches, mismatch };
