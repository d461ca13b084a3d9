const assert = require("node:assert/strict");
const domain = require("node:domain");
const EventEmitter = require("node:events");
const fs = require("node:fs");
const { runCases } = require("./support/cases");
const { failed, run } = require("./support/command");

const fail = () => {
  throw new Error("failed");
};

/** The error that a new domain gets. `work` runs in a callback of its own, so that the test itself stays outside. */
const caught = (work) => new Promise((resolve) => setImmediate(() => {
  const own = domain.create().on("error", resolve);
  own.run(work, own);
}));

runCases({
  async "a domain gets what its callbacks throw"() {
    for (const schedule of [(callback) => callback(), process.nextTick, setImmediate, setTimeout, (callback) => fs.stat(".", callback)]) {
      const error = await caught(() => schedule(fail));
      assert.deepEqual([error.message, error.domainThrown, error.domain instanceof domain.Domain], ["failed", true, true]);
      assert.ok(!process.domain);
    }
    assert.equal((await caught(() => Promise.resolve().then(fail))).message, "failed");
  },

  async "an emitter belongs to the domain that made it or added it"() {
    let emitter;
    const error = caught(() => (emitter = new EventEmitter()));
    setImmediate(() => emitter.emit("error", new Error("emitted")));
    assert.deepEqual([(await error).domainEmitter === emitter, (await error).domainThrown], [true, false]);
    const [own, member] = [domain.create(), new EventEmitter()];
    own.add(member);
    let active;
    member.on("event", () => (active = process.domain)).emit("event");
    assert.equal(active, own);
    own.remove(member);
    assert.throws(() => member.emit("error", new Error("alone")), /alone/);
  },

  async "a handler's own error goes to the domain around it"() {
    const error = await caught(() => domain.create().on("error", () => assert.fail("second")).run(fail));
    assert.equal(error.message, "second");
  },

  async "intercept takes the first argument"() {
    let value;
    const error = await caught((own) => {
      own.intercept((given) => (value = given))(null, 7);
      own.intercept(assert.fail)(new Error("first"));
    });
    assert.deepEqual([value, error.message], [7, "first"]);
  },

  "a later callback has only the domain that scheduled it"() {
    const source = "domain.create().on('error', () => {}).run(() => domain.create().run(() => setTimeout(() => { throw new Error('escaped'); })))";
    failed(run(["-e", source]), 1, /escaped/);
  },
});
