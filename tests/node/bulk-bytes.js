// Functions that have a quicker way for long or usual input give the same answers by it.
const assert = require("node:assert");
const zlib = require("node:zlib");

for (const size of [2, 4, 8]) {
  const whole = Buffer.from(Array.from({ length: 82 }, (_, index) => index));
  whole.subarray(1, 81)[`swap${size * 8}`]();
  assert.deepStrictEqual([...whole], [0, ...Array.from({ length: 80 }, (_, index) => 1 + (index ^ (size - 1))), 81]);
}

for (const piece of ["aé世", "😀", "\ud83d", "\ude00\ud83d", "a😀"]) {
  assert.strictEqual(Buffer.byteLength(piece.repeat(5000)), new TextEncoder().encode(piece.repeat(5000)).length);
}

const reads = Array.from({ length: 13 }, (_, room) => new TextEncoder().encodeInto("a世😀", new Uint8Array(room)).read);
assert.deepStrictEqual(reads, [0, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 4, 4]);

// No result shares its bytes with a later one, even if it fills a chunk exactly.
const inputs = [10, zlib.constants.Z_DEFAULT_CHUNK, 10, 40_000, 10].map((length, index) => Buffer.alloc(length, index));
assert.deepStrictEqual(inputs.map((input) => zlib.gunzipSync(zlib.gzipSync(input))), inputs);
assert.ok(zlib.gzipSync("a", { info: true }).engine instanceof zlib.Gzip);

const params = new URLSearchParams("a=1&b=2&a=3&c=4&a=1");
params.delete("a", "1");
assert.strictEqual(`${params}`, "b=2&a=3&c=4");
params.append("b", "5");
params.set("b", "6");
assert.strictEqual(`${params}`, "b=6&a=3&c=4");

assert.deepEqual([Buffer.from("41ŁŁ", "hex"), Buffer.from("QŁQ", "base64")].map(String), ["A", "A"]);
