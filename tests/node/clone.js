const assert = require("node:assert/strict");
const { once } = require("node:events");
const v8 = require("node:v8");
const { isMainThread, receiveMessageOnPort } = require("node:worker_threads");

const sample = {
  plain: [undefined, null, true, -0, -7, 2 ** 31, 1.5, -(2n ** 70n), 0n, "é", "\ud800€"],
  objects: [new Date(5), /a/dgv, new Map([[[1], new Set([2])]]), Object(1), Object("s"), new Float64Array([1]), new ArrayBuffer(3)],
  sparse: Object.assign([], { 4: 1, name: 2 }),
  error: new RangeError("bad", { cause: { why: 1 } }),
  ["__proto__"]: { own: true },
};
sample.self = sample;
for (const copy of [structuredClone(sample), v8.deserialize(v8.serialize(sample))]) {
  assert.deepEqual(copy, sample);
  assert.ok(copy !== sample && copy.self === copy && copy.error.stack === sample.error.stack);
}
assert.equal(v8.serialize({ a: [1, Buffer.from("x")] }).subarray(2).toString("hex"), "6f220161410249025c0a01782400027b01");
assert.throws(() => v8.deserialize(v8.serialize(sample).subarray(0, 30)), /Unable to deserialize/);
for (const value of [() => {}, Symbol(), new WeakMap(), Promise.resolve()]) assert.throws(() => structuredClone({ value }), { name: "DataCloneError" });

const bytes = Uint8Array.of(1, 2);
assert.throws(() => structuredClone([bytes, () => {}], { transfer: [bytes.buffer] }), { name: "DataCloneError" });
assert.deepEqual([structuredClone(bytes, { transfer: [bytes.buffer] })[1], bytes.length], [2, 0]);
assert.ok(isMainThread && !v8.startupSnapshot.isBuildingSnapshot() && v8.getHeapStatistics().used_heap_size > 0);

(async () => {
  const [outer, inner] = [new MessageChannel(), new MessageChannel()];
  outer.port1.postMessage(1);
  assert.deepEqual([receiveMessageOnPort(outer.port2), receiveMessageOnPort(outer.port2)], [{ message: 1 }, undefined]);
  inner.port1.postMessage("early");
  outer.port1.postMessage({ port: inner.port2 }, [inner.port2]);
  const [{ port }] = await once(outer.port2, "message");
  assert.equal((await new Promise((resolve) => (port.onmessage = resolve))).data, "early");
  inner.port1.close();
  await once(port, "close");
  console.log("ok");
})();

// Plain data is copied directly, and all else through bytes. Both must keep the graph, and share nothing that can change.
for (const extra of [1, new Date(0)]) {
  const { deepStrictEqual, notStrictEqual, strictEqual } = require("assert");
  const leaf = Object.freeze({ a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: "ten" });
  const holey = Object.assign(new Array(3), { 0: leaf, 2: -0 });
  const graph = { holey, again: holey, leaf: { ...leaf }, extra };
  graph.self = graph;
  const copy = structuredClone(graph);
  deepStrictEqual(copy, graph);
  strictEqual(copy.self, copy);
  strictEqual(copy.again, copy.holey);
  notStrictEqual(copy.holey[0], leaf);
  strictEqual(Object.isFrozen(copy.holey[0]), false);
  delete graph.holey[0];
  deepStrictEqual(structuredClone(graph), graph);
}

// Damaged bytes give a value or an error, whatever the damage.
{
  const { deserialize, serialize } = require("v8");
  const bytes = serialize([{ a: 1n, é: "€" }, new Map([[/x/g, new Set([new Date(0)])]]), new Uint8Array(2), new ArrayBuffer(2, { maxByteLength: 4 }), Object.assign(new Error("e", { cause: 1.5 }), { stack: "s" })]);
  let refused = 0;
  for (let at = 0; at < bytes.length; at++) {
    for (const byte of [0, 1, 0x56, 0x5e, 0x7f, 0xff]) {
      try {
        deserialize(bytes.with(at, byte));
      } catch (error) {
        refused += /^Unable to deserialize/.test(error.message) ? 1 : NaN;
      }
    }
  }
  require("assert")(refused > bytes.length);
}
