// Ports and workers that have ended go with the next young collection, and so never pile up in the heap.
const assert = require("node:assert");
const { once } = require("node:events");
const { MessageChannel, Worker } = require("node:worker_threads");

/** Makes garbage until a collection has come, and gives what that has left. */
function survivingBytes() {
  for (let last = 0, garbage; ; ) {
    for (let count = 0; count < 20; count++) garbage = new Array(100).fill(garbage?.length);
    const { heapUsed } = process.memoryUsage();
    if (heapUsed < last) return heapUsed;
    last = heapUsed;
  }
}

async function bytesLeftByEach(count, use) {
  for (let turn = 0; turn < 20; turn++) await use();
  const before = survivingBytes();
  for (let turn = 0; turn < count; turn++) await use();
  return (survivingBytes() - before) / count;
}

process.exitCode = 1;
(async () => {
  const byChannel = await bytesLeftByEach(5000, () => new MessageChannel());
  assert.ok(byChannel < 100, `${byChannel} bytes for each channel`);
  const byWorker = await bytesLeftByEach(300, () => once(new Worker("", { eval: true }), "exit"));
  assert.ok(byWorker < 500, `${byWorker} bytes for each worker`);
  process.exitCode = 0;
})();
