// Input that goes on after the compressed data has ended.

const assert = require("node:assert/strict");
const { text } = require("node:stream/consumers");
const zlib = require("node:zlib");

const JUNK = { code: "ERR_TRAILING_JUNK_AFTER_STREAM_END" };
const STRICT = { rejectGarbageAfterEnd: true };
const packed = zlib.deflateSync("object one");
const followed = Buffer.concat([packed, Buffer.from("the next record")]);

assert.equal(`${zlib.inflateSync(followed)}`, "object one");
assert.equal(`${zlib.inflateSync(packed, STRICT)}`, "object one");
assert.throws(() => zlib.inflateSync(followed, STRICT), JUNK);
assert.throws(() => zlib.gunzipSync(Buffer.concat([zlib.gzipSync("a"), Buffer.alloc(1)]), STRICT), JUNK);

(async () => {
  const inflater = zlib.createInflate();
  inflater.write(followed);
  assert.equal(await text(inflater), "object one", "it ends although its input has not");
  assert.equal(inflater.bytesWritten, packed.length);
  await assert.rejects(text(zlib.createInflate(STRICT).end(followed)), JUNK);
  console.log("ok");
})();
