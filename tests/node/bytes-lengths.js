// The bindings take short, middling and long runs of bytes in different ways. These lengths lie around each change.

const assert = require("node:assert/strict");
const { isAscii } = require("node:buffer");
const { randomBytes, randomFillSync, timingSafeEqual } = require("node:crypto");

for (const length of [1, 7, 8, 9, 127, 128, 129, 255, 256, 257, 1024, 1025, 4223, 4224, 4225, 8321]) {
  const plain = Buffer.alloc(length, "a");
  assert.equal(plain.toString(), "a".repeat(length));
  assert.deepEqual([plain.compare(Buffer.from(plain)), plain.compare(plain.subarray(1)), plain.subarray(1).compare(plain)], [0, 1, -1]);
  assert.ok(isAscii(plain) && timingSafeEqual(plain, Buffer.from(plain)));
  assert.equal(Buffer.byteLength("é".repeat(length)), 2 * length);
  for (const at of [0, length >> 1, length - 1]) {
    const text = `${"a".repeat(at)}é${"a".repeat(length - at - 1)}`;
    const marked = Buffer.from(text, "latin1");
    assert.deepEqual([marked[at], marked.length, marked.latin1Slice()], [0xe9, length, text]);
    assert.deepEqual([Buffer.byteLength(text), Buffer.from(text).toString()], [length + 1, text]);
    assert.deepEqual([plain.compare(marked), isAscii(marked), timingSafeEqual(plain, marked)], [-1, false, false]);
    assert.equal(Buffer.concat([plain, marked]).indexOf(marked), length);
  }
}

for (const count of [1, 32, 33]) {
  for (const to of [0, 1, 2, 3, 40]) {
    const bytes = Buffer.from(Array.from({ length: 80 }, (_, index) => index));
    const expected = Buffer.from(bytes).copyWithin(to, 2, 2 + count);
    assert.equal(bytes.subarray(1).copy(bytes, to, 1, 1 + count), count);
    assert.deepEqual(bytes, expected);
  }
}

// A stream's text is the same wherever it is cut, and only its first byte order mark is dropped.
const marked = Buffer.concat([Buffer.from("\ufeffa\ufeffb€c"), Buffer.of(0xe2, 0x64)]);
for (let first = 0; first <= marked.length; first++) {
  for (let second = first; second <= marked.length; second++) {
    const decoder = new TextDecoder();
    const parts = [marked.subarray(0, first), marked.subarray(first, second), marked.subarray(second)];
    assert.equal(parts.map((part) => decoder.decode(part, { stream: true })).join("") + decoder.decode(), "a\ufeffb€c\ufffdd");
    assert.equal(decoder.decode(marked.subarray(0, 4)), "a");
  }
}

// No block of random bytes comes twice, within a call or between two, and nothing outside the range changes.
const BLOCK = 16;
const starts = new Set();
for (const length of [512, 528, 528, 2 ** 20 + 528]) {
  const padded = randomFillSync(Buffer.alloc(length + 2), 1, length);
  assert.deepEqual([padded[0], padded.at(-1)], [0, 0]);
  for (const bytes of [padded.subarray(1, -1), randomBytes(length)]) {
    for (const start of new Set([0, BLOCK, length - BLOCK, length - 528].filter((start) => start >= 0))) {
      const block = bytes.toString("hex", start, start + BLOCK);
      assert.ok(!starts.has(block) && /[^0]/.test(block));
      starts.add(block);
    }
  }
}
