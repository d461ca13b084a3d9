// This checks `assert` itself, so it prints what it finds rather than relying on it.
const assert = require("node:assert");

function messageOf(check) {
  try {
    check();
  } catch (error) {
    return error instanceof assert.AssertionError ? error.message : `threw ${error}`;
  }
  return "passed";
}

function ring(size) {
  const links = Array.from({ length: size }, () => ({ value: 1 }));
  links.forEach((link, index) => (link.next = links[(index + 1) % size]));
  return links[0];
}

const PAIRS = {
  coerced: [{ a: 1 }, { a: "1" }],
  zeros: [[0], [-0]],
  nan: [[NaN], [NaN]],
  holes: [new Array(1), [undefined]],
  prototypes: [Object.create(null), {}],
  more: [{ a: 1, b: [1, 2, 3] }, { b: [1, 3] }],
  symbols: [{}, { [Symbol.iterator]: 1 }],
  sets: [new Set([{ a: 1 }, { a: 2 }]), new Set([{ a: 2 }, { a: 1 }])],
  repeats: [new Set([{ a: 1 }, { a: 2 }]), new Set([{ a: 1 }, { a: 1 }])],
  maps: [new Map([[{}, 1], ["k", [2]]]), new Map([["k", [3]], [{}, 1]])],
  dates: [new Date(1), new Date(2)],
  errors: [new Error("a", { cause: 1 }), new Error("a", { cause: 2 })],
  boxes: [Object(1), Object(2)],
  bytes: [Buffer.from("a"), Uint8Array.of(97)],
  cycles: [ring(2), ring(2)],
};
for (const [name, pair] of Object.entries(PAIRS)) {
  const methods = ["deepEqual", "deepStrictEqual", "partialDeepStrictEqual"];
  console.log(name, ...methods.map((method) => messageOf(() => assert[method](...pair)) === "passed"));
}

const raise = () => {
  throw Object.assign(new TypeError("bad"), { code: "E" });
};
const count = [...Array(20).keys()];
for (const check of [
  () => assert.ok(count.includes(")")),
  () => assert.equal(1, 2),
  () => assert.strictEqual(1, 2),
  () => assert.strictEqual("hello world", "hello wurld"),
  () => assert.deepStrictEqual({ a: 1, b: [1, 2] }, { a: 1, b: [1, 3], c: 1 }),
  () => assert.deepStrictEqual(count, count.with(12, 0), "mine"),
  () => assert.deepStrictEqual([new Error("a")].map(String), ["b"]),
  () => assert.notStrictEqual(1, 1),
  () => assert.match("a", /b/),
  () => assert.throws(() => {}),
  () => assert.throws(raise, { message: /bad/, code: "F" }),
  () => assert.throws(raise, RangeError),
  () => assert.throws(raise, /bad/),
  () => assert.doesNotThrow(raise, RangeError),
  () => assert.strict.equal(1, "1", new RangeError("own")),
]) console.log(`- ${messageOf(check)}`);

assert.rejects(async () => {}).catch((error) => console.log(error.code, error.message));
