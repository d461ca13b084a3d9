// Searching a part of a Buffer, and measuring one without decoding it.

const assert = require("node:assert/strict");
const { isLatin1 } = require("node:buffer");

const bytes = Buffer.from("abcabc");
for (const needle of ["c", 99, Buffer.from("c")]) {
  assert.deepEqual([bytes.indexOf(needle, 0, 2), bytes.indexOf(needle, -4, 3), bytes.lastIndexOf(needle, 5, 5)], [-1, 2, 2]);
  assert.equal(bytes.includes(needle, 3, 5), false);
}
assert.deepEqual([bytes.indexOf("bc", 0, 2), bytes.indexOf("63", 3, "hex"), bytes.indexOf("63", 0, 2, "hex"), bytes.indexOf("63", "hex")], [-1, 5, -1, 2]);
assert.equal(Buffer.from("\u6100\u0000a", "utf16le").indexOf("a", "utf16le"), 4);

const text = Buffer.concat([Buffer.from("é😀"), Buffer.of(0xff)]);
for (const encoding of ["utf8", "utf16le", "latin1", "base64", "base64url", "hex"]) {
  assert.equal(Buffer.stringLength(text, encoding), text.toString(encoding).length, encoding);
}
assert.deepEqual([isLatin1("é"), isLatin1("€")], [true, false]);
assert.throws(() => Buffer.allocUnsafe(8, 3), { code: "ERR_INVALID_ARG_VALUE" });
assert.equal(new Blob(["abcd"]).slice(1.5).size, 2);
