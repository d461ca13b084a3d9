// Async hooks see a worker, and can ask whether it keeps the process alive.

const assert = require("node:assert/strict");
const { createHook, executionAsyncId } = require("node:async_hooks");
const { once } = require("node:events");
const { Worker } = require("node:worker_threads");
const { runCases, turn } = require("./support/cases");

runCases({
  async "a worker is a resource from its start to its exit"() {
    const workers = new Map();
    createHook({ init: (id, type, _, resource) => type === "WORKER" && workers.set(id, resource), destroy: (id) => workers.delete(id) }).enable();
    const worker = new Worker("", { eval: true });
    const [[id, resource]] = workers;
    assert.deepEqual([resource.hasRef(), (worker.unref(), resource.hasRef()), (worker.ref(), resource.hasRef())], [true, false, true]);
    worker.on("exit", () => assert.equal(executionAsyncId(), id));
    await once(worker, "exit");
    await turn();
    await turn();
    assert.equal(workers.size, 0);
  },
});
