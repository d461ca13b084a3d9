const assert = require("node:assert/strict");
const { once } = require("node:events");
const { transferableAbortController, transferableAbortSignal } = require("node:util");
const { runCases } = require("./support/cases");

runCases({
  async "a copy follows its original"() {
    const controller = transferableAbortController();
    const { port1, port2 } = new MessageChannel();
    port1.postMessage(controller.signal, [controller.signal]);
    const [copy] = await once(port2, "message");
    assert.deepEqual([copy instanceof AbortSignal, copy.aborted], [true, false]);
    port2.ref();
    controller.abort("why");
    await once(copy, "abort");
    assert.equal(copy.reason, "why");
    port2.close();
  },

  "one that has aborted carries its reason"() {
    const signal = transferableAbortSignal(AbortSignal.abort(7));
    assert.equal(structuredClone(signal, { transfer: [signal] }).reason, 7);
  },
});
