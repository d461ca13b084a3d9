// Hooks hear of each promise, of the one that it continues, and of the jobs that run for it.

const assert = require("node:assert/strict");
const { createHook, executionAsyncId, triggerAsyncId } = require("node:async_hooks");
const { promiseHooks } = require("node:v8");

const pause = () => new Promise((resolve) => setImmediate(resolve));

async function eventsOf(work) {
  const [events, numbers] = [[], new Map()];
  const note = (event) => (promise) => numbers.has(promise) && events.push(`${event} ${numbers.get(promise)}`);
  const init = (promise, parent) => events.push(`init ${numbers.set(promise, numbers.size).get(promise)}${parent ? ` of ${numbers.get(parent)}` : ""}`);
  return new Promise((resolve) => {
    setImmediate(() => {
      const stop = promiseHooks.createHook({ init, before: note("before"), after: note("after"), settled: note("settled") });
      work();
      setImmediate(() => {
        stop();
        resolve(events.join(", "));
      });
    });
  });
}

async function main() {
  assert.equal(await eventsOf(() => Promise.resolve().then(() => {})), "init 0, settled 0, init 1 of 0, before 1, settled 1, after 1");
  assert.equal(await eventsOf(() => Promise.reject(0).catch(() => {})), "init 0, settled 0, init 1 of 0, before 1, settled 1, after 1");
  assert.match(await eventsOf(async () => void (await 0)), /^init 0, init 1 of 0, settled 1, init 2 of 1, before 2, settled 0, (settled 2, )?after 2$/);
  assert.match(await eventsOf(() => Promise.all([Promise.resolve()])), /init 2 of 0, before 2/);
  assert.equal((await eventsOf(() => new Promise((resolve) => resolve(Promise.resolve())))).match(/settled 0/g).length, 1);

  const hook = createHook({ init() {} }).enable();
  await pause();
  const outer = executionAsyncId();
  await Promise.resolve().then(() => assert.ok(executionAsyncId() > outer && triggerAsyncId() > outer));
  hook.disable();
}

process.exitCode = 1;
main().then(() => (process.exitCode = 0));
