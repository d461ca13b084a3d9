// A wait times out although nothing else wakes the event loop.

const assert = require("node:assert/strict");

const cells = new Int32Array(new SharedArrayBuffer(4));
const keepAlive = setTimeout(() => assert.fail("the wait did not time out"), 60_000);

// This one must not keep the process alive.
Atomics.waitAsync(cells, 0, 0, 1e9);
Atomics.waitAsync(cells, 0, 0, 20).value.then((outcome) => {
  assert.equal(outcome, "timed-out");
  clearTimeout(keepAlive);
});
