// Values that differ only where their properties do not show it, and the `Assert` class.

const assert = require("node:assert/strict");
const { isDeepStrictEqual, isPartialDeepStrictEqual } = require("node:util");

function ring(size) {
  const links = Array.from({ length: size }, () => ({}));
  links.forEach((link, index) => (link.next = links[(index + 1) % size]));
  return links[0];
}

for (const [make, one, other] of [
  [(text) => new Blob([text]), "a", "longer"],
  [(name) => new File([], name, { lastModified: 1 }), "a", "b"],
  [(reason) => AbortSignal.abort(reason), 1, 2],
  [(type) => new Event(type), "open", "close"],
  [(detail) => new CustomEvent("a", { detail }), 1, 2],
  [(label) => new TextDecoder(label), "utf-8", "latin1"],
  [(href) => new URL(href), "http://a", "http://b"],
]) {
  assert.ok(!isDeepStrictEqual(make(one), make(other)), `${make}`);
  assert.ok(!isPartialDeepStrictEqual([make(one)], [make(other)]), `${make}`);
  assert.ok(isDeepStrictEqual(make(one), make(one)), `${make}`);
}
assert.deepEqual([isDeepStrictEqual(ring(1), ring(2)), isDeepStrictEqual(ring(2), ring(2))], [false, true]);

new assert.Assert({ skipPrototype: true }).deepStrictEqual(Object.create(null), {});
new assert.Assert({ strict: false }).equal(1, "1");
assert.throws(() => new assert.Assert().equal(1, "1"), { operator: "strictEqual" });
const long = "a".repeat(1000);
assert.throws(() => new assert.Assert({ diff: "full", strict: false }).deepEqual(long, ""), (error) => error.message.includes(long));
assert.throws(() => assert.deepEqual(new Error("a", { cause: new Error("x") }), new Error("a", { cause: new Error("y") })), /\+ {3}\[cause\]: \[Error: x\]/);
assert.throws(() => assert.doesNotThrow(() => assert.fail(), { code: "X" }), { code: "ERR_INVALID_ARG_TYPE" });

// Arrays differ by their holes and their named properties too.
for (const other of [Object.assign([1, undefined], { extra: 1 }), Object.assign([1], { length: 2 })]) {
  assert.notDeepStrictEqual([1, undefined], other);
  assert.notDeepStrictEqual(other, [1, undefined]);
}
assert.deepStrictEqual(new Proxy([1, [2]], {}), [1, [2]]);
assert.notDeepStrictEqual({ a: undefined, b: 1 }, { b: 1, c: undefined });

const { SocketAddress } = require("node:net");
assert.notDeepStrictEqual(new SocketAddress({ port: 1 }), new SocketAddress({ port: 2 }));
