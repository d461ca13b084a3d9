// An emitter may emit a past event while a listener is being added, as the streams in npm do.

const assert = require("node:assert/strict");
const { EventEmitter, once } = require("node:events");
const { runCases } = require("./support/cases");

class Replaying extends EventEmitter {
  on(type, listener) {
    super.on(type, listener);
    if (type === "size") this.emit("size", 7);
    return this;
  }
}

runCases({
  async "once hears it"() {
    assert.deepEqual(await once(new Replaying(), "size"), [7]);
  },
});
