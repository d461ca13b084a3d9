const assert = require("node:assert/strict");
const { once } = require("node:events");
const { Readable } = require("node:stream");
const { buffer } = require("node:stream/consumers");
const { promisify } = require("node:util");
const zlib = require("node:zlib");

const large = Buffer.concat([require("node:crypto").randomBytes(150_000), Buffer.alloc(500_000, "text")]);
for (const [pack, unpack] of [["gzip", "gunzip"], ["gzip", "unzip"], ["deflate", "inflate"], ["deflate", "unzip"], ["deflateRaw", "inflateRaw"]]) {
  for (const data of [large, Buffer.alloc(0)]) assert.ok(zlib[`${unpack}Sync`](zlib[`${pack}Sync`](data)).equals(data));
}
assert.equal(zlib.inflateSync(Buffer.from("789ccb48cdc9c90700062c0215", "hex")).toString(), "hello");
assert.equal(zlib.gunzipSync(Buffer.concat([zlib.gzipSync("a"), zlib.gzipSync("b"), Buffer.alloc(5)])).toString(), "ab");
const packed = zlib.gzipSync(large);
assert.throws(() => zlib.gunzipSync(packed.subarray(0, -1)), { code: "Z_BUF_ERROR", message: "unexpected end of file" });
assert.throws(() => zlib.gunzipSync("plain text"), { code: "Z_DATA_ERROR", message: "incorrect header check" });
assert.throws(() => zlib.gunzipSync(packed, { maxOutputLength: 1000 }), { code: "ERR_BUFFER_TOO_LARGE" });
assert.throws(() => zlib.gzipSync("", { level: 10 }), { code: "ERR_OUT_OF_RANGE" });
const dictionary = Buffer.from("hello world");
assert.equal(zlib.inflateSync(zlib.deflateSync("hello world!", { dictionary }), { dictionary }).toString(), "hello world!");
assert.throws(() => zlib.inflateSync(zlib.deflateSync("hello", { dictionary })), { code: "Z_NEED_DICT" });
assert.equal(zlib.crc32("6789", zlib.crc32("12345")), 0xcbf43926);

(async () => {
  assert.ok((await promisify(zlib.gunzip)(packed)).equals(large));
  assert.ok((await buffer(Readable.from([large, large]).pipe(zlib.createGzip()).pipe(zlib.createUnzip()))).equals(Buffer.concat([large, large])));
  await assert.rejects(buffer(zlib.createGunzip().end(packed.subarray(0, 99))), { code: "Z_BUF_ERROR" });

  const deflate = zlib.createDeflate();
  deflate.write("so far");
  await new Promise((resolve) => deflate.flush(resolve));
  const chunks = [];
  for (let chunk; (chunk = deflate.read()); ) chunks.push(chunk);
  assert.equal(zlib.inflateSync(Buffer.concat(chunks), { finishFlush: zlib.constants.Z_SYNC_FLUSH }).toString(), "so far");

  const unread = zlib.createGunzip().end(zlib.gzipSync(Buffer.alloc(5_000_000)));
  await once(unread, "readable");
  assert.ok(unread.readableLength < 200_000, "output waits for its reader");
  console.log("ok");
})();
