// <https://nodejs.org/api/assert.html>

const { AssertionError, describeDifference } = require("internal/assert/error");
const { codedError, invalidType, invalidValue, received } = require("internal/errors");
const format = require("internal/inspect/format");
const { inspect } = require("internal/inspect/inspect");
const { callSitesBelow } = require("internal/util/call-sites");
const { isDeepEqual } = require("internal/util/equality");
const { isRegExp } = require("internal/util/types");

/** `custom` is the caller's last arguments: an error, a function that makes a message, or a message and values for it. */
function raise(details, custom, generate = () => undefined) {
  let [message] = custom;
  if (message instanceof Error || Error.isError(message)) throw message;
  if (typeof message === "function") message = message(details.actual, details.expected);
  else if (typeof message === "string" && custom.length > 1) message = format(...custom);
  throw Object.assign(new AssertionError({ ...details, message: message ?? generate() }), { generatedMessage: message == null });
}

/** The text of the call that is running `callee`, as far as its first line goes. */
function sourceOfCall(callee) {
  const [site] = callSitesBelow(callee, 1);
  let line;
  try {
    const file = site.getFileName();
    const source = require("fs").readFileSync(file.startsWith("file:") ? require("url").fileURLToPath(file) : file, "utf8");
    line = source.replace(/^\ufeff/, "").split(/\r\n?|\n/, site.getLineNumber()).at(-1);
  } catch {
    // The caller is not in a file.
    return undefined;
  }
  let start = site.getColumnNumber() - 1;
  while (start > 0 && /[\w$.]/.test(line[start - 1])) start--;
  let depth = 0;
  for (const { 0: token, index } of line.slice(start).matchAll(/(["'`])(?:\\.|(?!\1).)*\1|[()]/g)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth === 0) return line.slice(start, start + index + 1);
  }
  return line.slice(start);
}

function makeOk() {
  return function ok(...args) {
    if (args[0]) return;
    raise({ actual: args[0], expected: true, operator: "==", stackStartFn: ok }, args.slice(1), () => {
      if (args.length === 0) return "No value argument passed to `assert.ok()`";
      const source = sourceOfCall(ok);
      return source && `The expression evaluated to a falsy value:\n\n  ${source}\n`;
    });
  };
}

const assert = makeOk();

function defineComparison(name, operator, holds) {
  function check(actual, expected, ...custom) {
    if (arguments.length < 2) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
    if (!holds(actual, expected)) raise({ actual, expected, operator, stackStartFn: check }, custom);
  }
  assert[name] = Object.defineProperty(check, "name", { value: name });
}

const COMPARISONS = {
  equal: (actual, expected) => actual == expected || Object.is(actual, expected),
  strictEqual: Object.is,
  deepEqual: (actual, expected) => isDeepEqual("loose", actual, expected),
  deepStrictEqual: (actual, expected) => isDeepEqual("strict", actual, expected),
};
for (const [name, holds] of Object.entries(COMPARISONS)) {
  const opposite = `not${name[0].toUpperCase()}${name.slice(1)}`;
  defineComparison(name, name === "equal" ? "==" : name, holds);
  defineComparison(opposite, name === "equal" ? "!=" : opposite, (actual, expected) => !holds(actual, expected));
}
defineComparison("partialDeepStrictEqual", "partialDeepStrictEqual", (actual, expected) => isDeepEqual("partial", actual, expected));

const mismatch = (pattern, text) => `The input did not match the regular expression ${pattern}. Input:\n\n${inspect(text)}\n`;
const matches = (pattern, text) => RegExp.prototype.exec.call(pattern, text) !== null;

function checkMatch(stackStartFn, isWanted, actual, expected, custom) {
  if (!isRegExp(expected)) throw invalidType("regexp", "an instance of RegExp", expected);
  if (typeof actual === "string" && matches(expected, actual) === isWanted) return;
  raise({ actual, expected, operator: stackStartFn.name, stackStartFn }, custom, () => {
    if (typeof actual !== "string") return `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`;
    return isWanted
      ? mismatch(expected, actual)
      : `The input was expected to not match the regular expression ${expected}. Input:\n\n${inspect(actual)}\n`;
  });
}

/** Its name is what a difference between an error and a pattern shows. */
class Comparison {}

function differenceInFields(error, expected) {
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  if (keys.length === 0) throw invalidValue("error", expected, "may not be an empty object");
  if (typeof error !== "object" || error === null) return describeDifference(error, expected, "deepStrictEqual");
  const [found, wanted] = [new Comparison(), new Comparison()];
  for (const key of keys) {
    if (key in error) found[key] = error[key];
    const fitsPattern = typeof error[key] === "string" && isRegExp(expected[key]) && matches(expected[key], error[key]);
    wanted[key] = fitsPattern ? error[key] : expected[key];
  }
  return isDeepEqual("strict", found, wanted) ? undefined : describeDifference(found, wanted, "deepStrictEqual");
}

/** Why an error is not the expected one, or `undefined` if it is. */
function objectionTo(error, expected) {
  if (isRegExp(expected)) return matches(expected, String(error)) ? undefined : mismatch(expected, String(error));
  if (typeof expected !== "function") return differenceInFields(error, expected);
  if (expected.prototype !== undefined && error instanceof expected) return undefined;
  if (expected === Error || Object.prototype.isPrototypeOf.call(Error, expected)) {
    const start = `The error is expected to be an instance of "${expected.name}". Received`;
    if (!(error instanceof Error)) return `${start} "${inspect(error, { depth: -1 })}"`;
    return `${start} "${error.constructor?.name ?? error.name}"${error.message ? `\n\nError message:\n\n${error.message}` : ""}`;
  }
  const verdict = expected.call({}, error);
  if (verdict === true) return undefined;
  const caught = error instanceof Error ? `\n\nCaught error:\n\n${error}` : "";
  return `The ${expected.name ? `"${expected.name}" ` : ""}validation function is expected to return "true". Received ${inspect(verdict)}${caught}`;
}

/** Gives `{ error }` if it throws. */
function attempt(body) {
  if (typeof body !== "function") throw invalidType("fn", "of type function", body);
  try {
    body();
  } catch (error) {
    return { error };
  }
}

async function attemptAsync(body) {
  const promise = typeof body === "function" ? body() : body;
  if (typeof promise?.then === "function") return promise.then(() => undefined, (error) => ({ error }));
  if (typeof body !== "function") throw invalidType("promiseFn", "of type function or an instance of Promise", body);
  const message = `Expected instance of Promise to be returned from the "promiseFn" function but got ${received(promise)}.`;
  throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
}

function expectFailure(stackStartFn, noun, failure, expected, message) {
  if (typeof expected === "string" && message === undefined) {
    if (failure && (failure.error?.message ?? failure.error) === expected) {
      const subject = `${typeof failure.error === "string" ? "error" : "error message"} "${expected}"`;
      throw codedError(
        TypeError,
        "ERR_AMBIGUOUS_ARGUMENT",
        `The "error/message" argument is ambiguous. The ${subject} is identical to the message.`,
      );
    }
    [expected, message] = [undefined, expected];
  }
  if (expected != null && Object(expected) !== expected) {
    throw invalidType("error", "of type function or an instance of Error, RegExp, or Object", expected);
  }
  const details = { actual: failure?.error, expected, operator: stackStartFn.name, stackStartFn };
  if (!failure) raise(details, [`Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`]);
  const objection = expected == null ? undefined : objectionTo(failure.error, expected);
  if (objection !== undefined) raise(details, [message], () => objection);
}

function expectSuccess(stackStartFn, noun, failure, expected, message) {
  if (!failure) return;
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (expected && objectionTo(failure.error, expected) !== undefined) throw failure.error;
  const text = `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${failure.error?.message}"`;
  raise({ actual: failure.error, expected, operator: stackStartFn.name, stackStartFn }, [text]);
}

const checks = {
  fail: (...custom) => raise({ operator: "fail", stackStartFn: checks.fail }, custom, () => "Failed"),
  match: (text, pattern, ...custom) => checkMatch(checks.match, true, text, pattern, custom),
  doesNotMatch: (text, pattern, ...custom) => checkMatch(checks.doesNotMatch, false, text, pattern, custom),
  throws: (body, expected, message) => expectFailure(checks.throws, "exception", attempt(body), expected, message),
  doesNotThrow: (body, expected, message) => expectSuccess(checks.doesNotThrow, "exception", attempt(body), expected, message),
  rejects: async (body, expected, message) => expectFailure(checks.rejects, "rejection", await attemptAsync(body), expected, message),
  doesNotReject: async (body, expected, message) => expectSuccess(checks.doesNotReject, "rejection", await attemptAsync(body), expected, message),
  ifError(value) {
    if (value == null) return;
    const shown = typeof value.message === "string" ? value.message || value.constructor?.name : inspect(value);
    raise({ actual: value, expected: null, operator: "ifError", stackStartFn: checks.ifError }, [`ifError got unwanted exception: ${shown}`]);
  },
};

Object.assign(assert, checks, { AssertionError, ok: assert, strict: makeOk() });
Object.assign(assert.strict, assert, {
  equal: assert.strictEqual,
  notEqual: assert.notStrictEqual,
  deepEqual: assert.deepStrictEqual,
  notDeepEqual: assert.notDeepStrictEqual,
});

module.exports = assert;
