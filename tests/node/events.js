const assert = require("node:assert/strict");
const { AsyncLocalStorage, AsyncResource } = require("node:async_hooks");
const events = require("node:events");
const { setTimeout: sleep } = require("node:timers/promises");

function targets() {
  const [target, heard, controller] = [new EventTarget(), [], new AbortController()];
  target.addEventListener("a", (event) => heard.push(`once ${event.detail}`), { once: true });
  target.addEventListener("a", { handleEvent: (event) => (heard.push("object"), event.preventDefault()) }, { signal: controller.signal });
  assert.equal(events.getEventListeners(target, "a").length, 2);
  assert.equal(target.dispatchEvent(new CustomEvent("a", { detail: 1, cancelable: true })), false);
  controller.abort();
  assert.equal(target.dispatchEvent(new Event("a")), true);
  assert.deepEqual(heard, ["once 1", "object"]);
  assert.throws(() => controller.signal.throwIfAborted(), { name: "AbortError", code: DOMException.ABORT_ERR });
}

async function signals() {
  const controller = new AbortController();
  const either = AbortSignal.any([AbortSignal.any([controller.signal]), new AbortController().signal]);
  const heard = [];
  either.onabort = (event) => (heard.push(either.reason), event.stopImmediatePropagation());
  events.addAbortListener(either, () => heard.push("still"));
  controller.abort("why");
  assert.deepEqual(heard, ["why", "still"]);
  await assert.rejects(sleep(60_000, 0, { signal: AbortSignal.timeout(1) }), (error) => error.cause.name === "TimeoutError");
}

async function waiting() {
  const emitter = new events();
  process.nextTick(() => emitter.emit("a", 1, 2));
  assert.deepEqual(await events.once(emitter, "a"), [1, 2]);
  process.nextTick(() => emitter.emit("error", new Error("failed")));
  await assert.rejects(events.once(emitter, "a"), /failed/);
  const all = events.on(emitter, "a", { close: ["done"] });
  for (const args of [["a", 1], ["a", 2], ["done"], ["a", 3]]) emitter.emit(...args);
  assert.deepEqual(await Array.fromAsync(all), [[1], [2]]);
  assert.deepEqual(emitter.eventNames(), []);
}

async function contexts() {
  const storage = new AsyncLocalStorage();
  const later = async (delay) => (await sleep(delay), new Promise((resolve) => process.nextTick(() => resolve(storage.getStore()))));
  assert.deepEqual(await Promise.all([storage.run("a", later, 2), storage.run("b", later, 1), later(1)]), ["a", "b", undefined]);
  assert.equal(storage.run("bound", () => AsyncResource.bind(() => storage.getStore()))(), "bound");
  const emitter = storage.run("made", () => new events.EventEmitterAsyncResource({ name: "test" }));
  const stores = [];
  emitter.on("a", () => stores.push(storage.getStore())).emit("a");
  assert.deepEqual([...stores, storage.getStore()], ["made", undefined]);
}

/** Tinypool's workers are such. */
async function wrappers() {
  const inner = new (require("events"))();
  const exit = require("events").once({ on() {}, once: (type, listener) => inner.once(type, listener) }, "exit");
  inner.emit("exit", 1);
  assert.deepEqual(await exit, [1]);
}

(async () => {
  for (const test of [targets, signals, waiting, contexts, wrappers]) await test();
  console.log("done");
})();
