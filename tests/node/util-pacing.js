// `debounce` and `throttle`. Each wait is either awaited or too long to end.

const assert = require("node:assert/strict");
const { debounce, throttle } = require("node:util");

const FOREVER = 1_000_000;

(async () => {
  const seen = [];
  const note = (value) => (seen.push(value), value);
  const save = debounce(note, 1);
  assert.deepEqual(await Promise.all([save(1), save(2)]), [2, 2]);

  const eager = debounce(note, FOREVER, { leading: true, rejectOnCancel: true });
  const calls = [eager(3), eager(4), eager(5)];
  assert.equal(eager.pendingCount, 1);
  eager.flush();
  assert.deepEqual((await Promise.allSettled(calls)).map((call) => call.value ?? call.reason.name), [3, "AbortError", 5]);
  assert.deepEqual(seen, [2, 3, 5]);

  const controller = new AbortController();
  const limited = throttle(note, 2, FOREVER, { maxPending: 1, signal: controller.signal });
  const limitedCalls = [6, 7, 8, 9].map((value) => limited(value));
  assert.deepEqual([limited.activeCount, limited.pendingCount, limited.hasImmediateCapacity()], [2, 1, false]);
  controller.abort();
  assert.deepEqual((await Promise.allSettled(limitedCalls)).map((call) => call.value ?? call.reason.code), [6, 7, "ABORT_ERR", "ERR_THROTTLED"]);

  for (const options of [{ strict: true }, { concurrency: 1 }]) {
    const queued = throttle(note, 2, 1, options);
    assert.deepEqual(await Promise.all([1, 2, 3, 4, 5].map((value) => queued(value))), [1, 2, 3, 4, 5]);
  }
  console.log("ok");
})();
