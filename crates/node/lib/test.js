// <https://nodejs.org/api/test.html>. `internal/test/root.js` opens with the design.

const { defineLazily } = require("internal/lazy");
const { currentParent } = require("internal/test/harness");
const { locationOfCall } = require("internal/test/location");
const { Step } = require("internal/test/step");
const { Suite, Test, declare } = require("internal/test/test");

/** The function that declares a test or a suite, with its shorthands such as `skip`. */
function declarer(Kind) {
  const withOptions = (overrides) => function test(...args) {
    return declare(Kind, currentParent(), args, overrides, locationOfCall(test));
  };
  const shorthands = ["expectFailure", "skip", "todo", "only"].map((option) => [option, withOptions({ [option]: true })]);
  return Object.assign(withOptions(undefined), Object.fromEntries(shorthands));
}

const hookOf = (kind) => function hook(body, options) {
  currentParent().addHook(kind, body, options, locationOfCall(hook));
};

const [test, suite] = [declarer(Test), declarer(Suite)];

module.exports = Object.assign(test, {
  after: hookOf("after"),
  afterEach: hookOf("afterEach"),
  before: hookOf("before"),
  beforeEach: hookOf("beforeEach"),
  describe: suite,
  getTestContext: () => Step.current()?.test.context,
  it: test,
  run: (options) => require("internal/test/run").run(options),
  suite,
  test,
  assert: { register: (name, check) => require("internal/test/assertions").register(name, check) },
});
defineLazily(test, "mock", () => new (require("internal/test/mock/tracker").MockTracker)());
defineLazily(test, "snapshot", () => require("internal/test/snapshots").snapshot);
