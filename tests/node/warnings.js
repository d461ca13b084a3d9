// The warnings about timers and listeners that are probably mistakes.

const assert = require("node:assert/strict");
const { setMaxListeners } = require("node:events");
const { runCases, turn } = require("./support/cases");

process.removeAllListeners("warning");

async function warningsOf(action) {
  const names = [];
  const note = ({ name }) => names.push(name);
  process.on("warning", note);
  action();
  await turn();
  process.removeListener("warning", note);
  return names;
}

const addListeners = (target, count) => Array.from({ length: count }, () => target.addEventListener("a", () => {}));

runCases({
  async "each kind of wrong delay"() {
    const names = await warningsOf(() => [undefined, 0, NaN, NaN, -1, -1, 2 ** 31].forEach((delay) => clearTimeout(setTimeout(() => {}, delay))));
    assert.deepEqual(names, ["TimeoutNaNWarning", "TimeoutNegativeWarning", "TimeoutOverflowWarning"]);
  },

  async "too many listeners on a target"() {
    assert.deepEqual(await warningsOf(() => addListeners(new EventTarget(), 12)), ["MaxListenersExceededWarning"]);
    const [roomy, { signal }] = [new EventTarget(), new AbortController()];
    setMaxListeners(12, roomy);
    assert.deepEqual(await warningsOf(() => [roomy, signal].forEach((target) => addListeners(target, 12))), []);
  },

  async "a listener that is null"() {
    assert.deepEqual(await warningsOf(() => new EventTarget().addEventListener("a", null)), ["AddEventListenerArgumentTypeWarning"]);
  },
});
