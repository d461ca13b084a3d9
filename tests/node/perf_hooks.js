const assert = require("node:assert/strict");
const hooks = require("node:perf_hooks");

assert.equal(hooks.performance, performance);
assert.ok(performance.now() <= performance.now() && performance.timeOrigin > 1e12);
assert.ok(navigator.hardwareConcurrency >= 1 && navigator.userAgent.startsWith("Node.js/"));

new PerformanceObserver((list, observer) => {
  assert.deepEqual(list.getEntries().map((entry) => entry.name), ["span", "double"]);
  observer.disconnect();
  console.log("ok");
}).observe({ entryTypes: ["measure", "function"] });

performance.mark("to", { startTime: 0.75 });
performance.mark("from", { startTime: 0.25, detail: { a: 1 } });
assert.equal(performance.measure("span", "from", "to").duration, 0.5);
assert.deepEqual(performance.getEntriesByType("mark").map((entry) => entry.detail), [{ a: 1 }, null]);
performance.clearMarks("from");
assert.throws(() => performance.measure("gone", "from"), { name: "SyntaxError" });
assert.equal(performance.timerify(function double(number) { return 2 * number; })(2), 4);
