// `createHook`, and the ids of what is running.

const assert = require("node:assert/strict");
const { AsyncLocalStorage, AsyncResource, createHook, executionAsyncId, executionAsyncResource, triggerAsyncId } = require("node:async_hooks");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const { listen, runCases, text, turn } = require("./support/cases");
const { failed, run } = require("./support/command");

/** The events of the first resource of a type that `schedule` makes. It is given a function that notes a step. */
async function lifeOf(wantedType, schedule) {
  const events = [];
  let wanted;
  const note = (event) => (id) => id === wanted && events.push(event);
  const init = (id, type) => type === wantedType && note("init")((wanted ??= id) && id);
  const hook = createHook({ init, before: note("before"), after: note("after"), destroy: note("destroy") }).enable();
  schedule((step) => note(step)(executionAsyncId()));
  while (events.at(-1) !== "destroy") await turn();
  hook.disable();
  return events.join(" ");
}

runCases({
  async "each kind of callback is announced, entered, left and destroyed"() {
    const schedulers = { TickObject: process.nextTick, Timeout: setTimeout, Immediate: setImmediate, Microtask: queueMicrotask };
    for (const [type, schedule] of Object.entries(schedulers)) {
      assert.equal(await lifeOf(type, (step) => schedule(() => step("run"))), "init before run after destroy", type);
    }
    assert.equal(await lifeOf("Timeout", () => clearTimeout(setTimeout(assert.fail))), "init destroy");
    assert.equal(await lifeOf("Timeout", (step) => {
      let count = 0;
      const interval = setInterval(() => (step("run"), ++count === 2 && clearInterval(interval)));
    }), "init before run after before run after destroy");
  },

  async "a callback that throws is left only after the process's handler"() {
    assert.equal(await lifeOf("Immediate", (step) => {
      process.once("uncaughtException", () => step("handler"));
      setImmediate(assert.fail);
    }), "init before handler after destroy");
  },

  async "a resource knows what triggered it"() {
    const outer = new AsyncResource("Outer");
    const [trigger, id] = await new Promise((resolve) => outer.runInAsyncScope(setImmediate, null, () => resolve([triggerAsyncId(), executionAsyncId()])));
    assert.ok(trigger === outer.asyncId() && id > trigger);
    assert.equal(await lifeOf("Own", (step) => {
      const own = new AsyncResource("Own");
      assert.throws(() => own.runInAsyncScope(() => (step("run"), assert.fail())));
      own.emitDestroy();
    }), "init before run after destroy");
  },

  async "state on resources follows files, and requests that share a connection"() {
    const STATE = Symbol("state");
    const hook = createHook({ init: (_id, _type, _trigger, resource) => (resource[STATE] = executionAsyncResource()[STATE]) }).enable();
    const address = await listen(http.createServer((request, response) => {
      const inherited = executionAsyncResource()[STATE];
      executionAsyncResource()[STATE] = request.url;
      fs.stat(".", () => response.end(`${inherited} ${executionAsyncResource()[STATE]}`));
    }));
    const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
    const ask = (path) => new Promise((resolve) => setImmediate(() => {
      executionAsyncResource()[STATE] = `client${path}`;
      http.get({ ...address, agent, path }, (response) => {
        const state = executionAsyncResource()[STATE];
        resolve(text(response).then((body) => `${state} ${body}`));
      });
    }));
    assert.deepEqual(await Promise.all(["/a", "/b"].map(ask)), ["client/a undefined /a", "client/b undefined /b"]);
    agent.destroy();
    hook.disable();
  },

  async "a server says whether it keeps the process alive"() {
    let resource;
    const hook = createHook({ init: (_id, type, _trigger, given) => type === "TCPSERVERWRAP" && (resource = given) }).enable();
    const server = net.createServer();
    await once(server.listen(0), "listening");
    hook.disable();
    assert.deepEqual([resource.hasRef(), server.unref() && resource.hasRef()], [true, false]);
    server.close();
  },

  "nothing catches a hook's error"() {
    const source = "process.on('uncaughtException', () => {}); async_hooks.createHook({ init() { throw new Error('in a hook'); } }).enable(); setTimeout(() => {})";
    failed(run(["-e", source]), 1, /Error: in a hook/);
  },

  async "a storage leaves nothing behind, and keeps what another has entered"() {
    const [outer, other] = [new AsyncLocalStorage({ defaultValue: {} }), new AsyncLocalStorage()];
    outer.run(1, () => other.enterWith(2));
    assert.deepEqual([outer.getStore(), other.getStore()], [{}, 2]);
    class Marker {}
    for (let count = 0; count < 1000; count++) new AsyncLocalStorage({ defaultValue: new Marker() }).run(1, () => {});
    // The stack is scanned conservatively, so a few may stay.
    assert(require("node:v8").queryObjects(Marker) < 100);
  },
});
