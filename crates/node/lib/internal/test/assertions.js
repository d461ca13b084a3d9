// `context.assert`: the functions of `node:assert` and a few more, each of which counts towards the test's plan.

const assert = require("assert");
const { raise, sourceOfCall } = require("internal/assert/raise");
const { invalidType, validate } = require("internal/errors");
const { callsOf } = require("internal/test/mock/functions");
const { assertFileSnapshot, assertSnapshot } = require("internal/test/snapshots");

const FROM_ASSERT = `deepEqual deepStrictEqual doesNotMatch doesNotReject doesNotThrow equal fail ifError match notDeepEqual
  notDeepStrictEqual notEqual notStrictEqual partialDeepStrictEqual rejects strictEqual throws`.split(/\s+/);

function callsOfMock(mock) {
  const calls = callsOf(mock);
  if (calls === undefined) throw invalidType("fn", "mock function", mock);
  return calls;
}

function expectCalls(holds, operator, actual, expected, expectation, custom = []) {
  if (!holds) raise({ actual, expected, operator }, custom, () => `Expected mock function to have been called${expectation}`);
}

function expectArguments(calls, position, expected, operator) {
  const count = calls.length;
  expectCalls(count >= position, operator, count, position, ` at least ${position} times, but it was called ${count} times`);
  const actual = calls[position - 1].arguments;
  if (require("util").isDeepStrictEqual(actual, expected)) return;
  const difference = new assert.AssertionError({ actual, expected, operator: "deepStrictEqual" }).message.replace(/^.*/, "");
  raise({ actual, expected, operator }, [], () => `Expected call ${position} of mock function to have been called with:${difference}`);
}

/** Each is called with the context as `this`. */
const assertions = new Map([
  ...FROM_ASSERT.map((name) => [name, assert[name]]),
  ...Object.entries({
    called(mock, ...custom) {
      const count = callsOfMock(mock).length;
      expectCalls(count > 0, "called", count, 1, "", custom);
    },
    callCount(mock, times, ...custom) {
      const count = callsOfMock(mock).length;
      expectCalls(count === validate.integer(times, "times", 0), "callCount", count, times, ` ${times} times, but it was called ${count} times`, custom);
    },
    lastCalledWith(mock, ...expected) {
      const calls = callsOfMock(mock);
      expectArguments(calls, calls.length || 1, expected, "lastCalledWith");
    },
    nthCalledWith(mock, position, ...expected) {
      expectArguments(callsOfMock(mock), validate.integer(position, "n", 1), expected, "nthCalledWith");
    },
    snapshot: assertSnapshot,
    fileSnapshot: assertFileSnapshot,
  }),
]);

function assertionsFor(context, count) {
  // It is not a call of `assert.ok`, since the message quotes the caller's source.
  function ok(...args) {
    count();
    if (args[0]) return;
    if (args.length === 0) assert.ok();
    raise({ actual: args[0], expected: true, operator: "==", stackStartFn: ok }, args.slice(1), () => {
      const source = sourceOfCall(ok);
      return source && `The expression evaluated to a falsy value:\n\n  ${source}\n`;
    });
  }
  const all = { __proto__: null, ok };
  for (const [name, check] of assertions) {
    all[name] = (...args) => {
      count();
      return Reflect.apply(check, context, args);
    };
  }
  return all;
}

function register(name, check) {
  assertions.set(validate.string(name, "name"), validate.function(check, "fn"));
}

module.exports = { assertionsFor, register };
