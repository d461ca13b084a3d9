// <https://nodejs.org/api/assert.html>

const { AssertionError } = require("internal/assert/error");
const { OPTIONS, raise, sourceOfCall } = require("internal/assert/raise");
const { checks: throwChecks, matches, mismatch } = require("internal/assert/throws");
const { codedError, invalidType, validate } = require("internal/errors");
const { inspect } = require("internal/inspect/inspect");
const { isDeepEqual } = require("internal/util/equality");
const { isRegExp } = require("internal/util/types");

/** Each caller gets a function of its own, to hang the other assertions on. */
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

const framesOf = (stack) => (typeof stack === "string" ? (stack.match(/^ {4}at .*/gm) ?? []) : []);

const checks = {
  ...throwChecks,
  fail: (message) => raise({ operator: "fail", stackStartFn: checks.fail }, [message], () => "Failed"),
  match: (text, pattern, ...custom) => checkMatch(checks.match, true, text, pattern, custom),
  doesNotMatch: (text, pattern, ...custom) => checkMatch(checks.doesNotMatch, false, text, pattern, custom),
  ifError(value) {
    if (value == null) return;
    const shown = typeof value.message === "string" ? value.message || (value.constructor?.name ?? "") : inspect(value);
    const message = `ifError got unwanted exception: ${shown}`;
    const error = new AssertionError({ actual: value, expected: null, operator: "ifError", stackStartFn: checks.ifError, message });
    // Where the unwanted error was made matters as much as where it was found.
    const own = framesOf(error.stack);
    error.stack = [error.stack, ...framesOf(value.stack).filter((frame) => !own.includes(frame))].join("\n");
    throw error;
  },
};

function defineComparison(name, operator, holds) {
  function check(actual, expected, ...custom) {
    if (arguments.length < 2) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
    const options = this?.[OPTIONS];
    if (!holds(actual, expected, options?.skipPrototype)) raise({ actual, expected, operator, stackStartFn: check, diff: options?.diff }, custom);
  }
  checks[name] = Object.defineProperty(check, "name", { value: name });
}

const COMPARISONS = {
  equal: (actual, expected) => actual == expected || Object.is(actual, expected),
  strictEqual: Object.is,
  deepEqual: (actual, expected) => isDeepEqual("loose", actual, expected),
  deepStrictEqual: (actual, expected, skipsPrototypes) => isDeepEqual("strict", actual, expected, skipsPrototypes),
};
for (const [name, holds] of Object.entries(COMPARISONS)) {
  const opposite = `not${name[0].toUpperCase()}${name.slice(1)}`;
  defineComparison(name, name === "equal" ? "==" : name, holds);
  defineComparison(opposite, name === "equal" ? "!=" : opposite, (actual, expected, skipsPrototypes) => !holds(actual, expected, skipsPrototypes));
}
defineComparison("partialDeepStrictEqual", "partialDeepStrictEqual", (actual, expected) => isDeepEqual("partial", actual, expected));

/** What strict mode puts in the place of the loose assertions. */
const STRICT = {
  equal: checks.strictEqual,
  notEqual: checks.notStrictEqual,
  deepEqual: checks.deepStrictEqual,
  notDeepEqual: checks.notDeepStrictEqual,
};

function Assert(options) {
  if (!new.target) throw codedError(TypeError, "ERR_CONSTRUCT_CALL_REQUIRED", "Class constructor Assert cannot be invoked without `new`");
  const { diff = "simple", skipPrototype = false, strict = true } = options ?? {};
  validate.oneOf(diff, "options.diff", ["simple", "full"]);
  Object.defineProperty(this, OPTIONS, { value: { diff, skipPrototype } });
  Object.assign(this, { AssertionError }, strict && STRICT);
}
Object.assign(Assert.prototype, checks, { ok: makeOk() });

const assert = makeOk();
Object.assign(assert, checks, { Assert, AssertionError, ok: assert, strict: makeOk() });
Object.assign(assert.strict, assert, STRICT);

module.exports = assert;
