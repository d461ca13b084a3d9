const assert = require("node:assert/strict");
const { isAscii, isUtf8, transcode } = require("node:buffer");
const { StringDecoder } = require("node:string_decoder");

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const TEXT = "aé世😀";

for (const [encoding, text, bytes] of [
  ["utf8", TEXT, "61c3a9e4b896f09f9880"],
  ["UCS-2", TEXT, "6100e900164e3dd800de"],
  ["latin1", "aé", "61e9"],
  ["base64", "+/8=", "fbff"],
  ["base64url", "-_8", "fbff"],
  ["hex", "00ff", "00ff"],
]) {
  assert.equal(hex(Buffer.from(text, encoding)), bytes);
  assert.equal(Buffer.byteLength(text, encoding), bytes.length / 2);
  assert.equal(Buffer.from(bytes, "hex").toString(encoding), text);
  const decoder = new StringDecoder(encoding);
  assert.equal([...Buffer.from(bytes, "hex")].map((byte) => decoder.write(Buffer.of(byte))).join("") + decoder.end(), text);
}
assert.equal(Buffer.from(" Y W\r\nJj=ZA", "base64").toString(), "abc");
assert.equal(hex(Buffer.from("abzcd", "hex")), "ab");
assert.equal(hex(Buffer.from("\ud800")), "efbfbd");
assert.equal(Buffer.from("efbbbf61ffe4b8", "hex").toString(), "\ufeffa\ufffd\ufffd");
assert.equal(Buffer.from(TEXT.repeat(5000)).toString(), TEXT.repeat(5000));
assert.equal(new StringDecoder().end(Buffer.of(0xe4, 0xb8)), "\ufffd");
assert.throws(() => Buffer.from("a", "nope"), { code: "ERR_UNKNOWN_ENCODING" });
assert.throws(() => Buffer.from(1), { code: "ERR_INVALID_ARG_TYPE" });
assert.throws(() => Buffer.alloc(-1), { code: "ERR_OUT_OF_RANGE" });

Buffer.allocUnsafe(100).fill(7);
assert.ok(Buffer.alloc(100).every((byte) => byte === 0));
assert.equal(Buffer.alloc(100).buffer.byteLength, 100);
assert.equal(Buffer.alloc(7, "abc").toString(), "abcabca");
assert.equal(Buffer.alloc(4).write("aé世"), 3);
assert.equal(Buffer.concat([Buffer.from("ab"), Uint8Array.of(99)], 4).toString(), "abc\0");
assert.deepEqual(Buffer.from(JSON.parse(JSON.stringify(Buffer.of(1, 2)))), Buffer.of(1, 2));
assert.ok(Buffer.isBuffer(Buffer.of(1).map((byte) => byte + 1)));

const word = Buffer.from("abcabc");
word.slice(-1)[0] = 100;
assert.deepEqual([word.indexOf("bc"), word.indexOf("b", 2), word.lastIndexOf("ab"), word.lastIndexOf(97, -4), word.indexOf("x")], [1, 4, 3, 0, -1]);
assert.equal(word.copy(word, 1, 0, 3), 3);
assert.equal(word.toString(), "aabcbd");
const long = Buffer.alloc(2048, 1);
assert.deepEqual([long.compare(long), long.compare(long.subarray(1)), Buffer.compare(long, Buffer.from(long).fill(2, 2047))], [0, 1, -1]);

const numbers = Buffer.alloc(8);
for (const [type, value] of [["Int8", -2], ["UInt16BE", 65534], ["Int32LE", -5], ["Uint32BE", 2 ** 32 - 1], ["DoubleBE", 0.1], ["BigInt64LE", -3n]]) {
  numbers[`write${type}`](value);
  assert.equal(numbers[`read${type}`](), value);
}
assert.equal(numbers.writeIntBE(-(2 ** 40) - 1, 1, 6), 7);
assert.equal(hex(numbers.subarray(1, 7)), "feffffffffff");
assert.equal(numbers.readIntBE(1, 6), -(2 ** 40) - 1);
assert.equal(hex(Buffer.of(1, 2, 3, 4).swap32()), "04030201");
assert.throws(() => numbers.readInt32LE(5), { message: 'The value of "offset" is out of range. It must be >= 0 and <= 4. Received 5' });
assert.throws(() => numbers.writeUInt8(256), { code: "ERR_OUT_OF_RANGE" });

assert.deepEqual([isUtf8(Buffer.from(TEXT)), isUtf8(Buffer.of(255)), isAscii(Buffer.from(TEXT))], [true, false, false]);
assert.equal(transcode(Buffer.from("é世"), "utf8", "latin1").toString("latin1"), "é?");
assert.equal(atob(btoa("é")), "é");
assert.deepEqual(["", "YQ", "YR==", "Y Q=\n=", "YWI=", "€YWJj".slice(1)].map((text) => atob(text)), ["", "a", "a", "a", "ab", "abc"]);
for (const text of ["YQ=", "Y===", "YQ=a", "YWJj====", "YW-_", "YWJ\u0161"]) assert.throws(() => atob(text), { name: "InvalidCharacterError" }, text);
assert.throws(() => btoa("\u0161"), { name: "InvalidCharacterError" });
assert.throws(() => atob("a"), { name: "InvalidCharacterError", code: 5 });

assert.deepEqual(new TextEncoder().encodeInto(TEXT, new Uint8Array(9)), { read: 3, written: 6 });
assert.equal(new TextDecoder().decode(Buffer.from("\ufeffa")), "a");
assert.equal(new TextDecoder("shift_jis").decode(Buffer.of(0x82, 0xa0)), "あ");
const streaming = new TextDecoder();
assert.equal(streaming.decode(Buffer.of(0xc3), { stream: true }) + streaming.decode(Buffer.of(0xa9)), "é");
assert.throws(() => new TextDecoder("utf-8", { fatal: true }).decode(Buffer.of(255)), { code: "ERR_ENCODING_INVALID_ENCODED_DATA" });

const file = new File(["ab", new Blob([Buffer.from("cd")])], "a.txt", { type: "Text/Plain" });
assert.deepEqual([file.size, file.type, file.name], [4, "text/plain", "a.txt"]);
file.slice(1, -1).text().then(console.log);
