// The settings of compression take effect, and work that is done in tasks gives what the synchronous forms give.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const { buffer } = require("node:stream/consumers");
const { promisify } = require("node:util");
const zlib = require("node:zlib");
const { runCases, turn } = require("./support/cases");

const { Z_DEFAULT_STRATEGY, Z_FILTERED, Z_FIXED, Z_HUFFMAN_ONLY, Z_RLE } = zlib.constants;
const text = Buffer.from(Array.from({ length: 200_000 }, (_, index) => `line ${(index * index) % 9973}\n`).join(""));
const sample = text.subarray(0, 100_000);
const [gzip, gunzip, inflate] = [zlib.gzip, zlib.gunzip, zlib.inflate].map(promisify);

runCases({
  "each strategy and memory level gives other bytes for the same data"() {
    const settings = [{}, { memLevel: 1 }, ...[Z_HUFFMAN_ONLY, Z_RLE, Z_FIXED].map((strategy) => ({ strategy })), { level: 9 }, { level: 9, strategy: Z_FILTERED }];
    const data = Buffer.concat([sample, Buffer.alloc(1000)]);
    const results = settings.map((options) => zlib.deflateRawSync(data, options));
    for (const packed of results) assert.ok(zlib.inflateRawSync(packed).equals(data));
    assert.equal(new Set(results.map((packed) => packed.toString("hex"))).size, settings.length);
  },

  async "params changes the level between two writes"() {
    for (const from of [0, 1, 2, 6, 9]) {
      for (const to of [0, 1, 2, 6, 9]) {
        const stream = zlib.createDeflate({ level: from });
        stream.write(sample);
        stream.params(to, Z_DEFAULT_STRATEGY, () => {});
        const packed = await buffer(stream.end(sample));
        assert.ok(zlib.inflateSync(packed).equals(Buffer.concat([sample, sample])));
        const storedCount = (from === 0) + (to === 0);
        assert.equal(Math.floor(packed.length / sample.length), storedCount, `${from} to ${to}`);
      }
    }
  },

  async "params takes any strategy at first, and refuses one later"() {
    const stream = zlib.createDeflateRaw();
    stream.params(6, Z_HUFFMAN_ONLY, () => {});
    stream.write(Buffer.alloc(80_000));
    assert.throws(() => stream.params(6, Z_RLE), { code: "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", message: /strategy/ });
    assert.ok((await buffer(stream.end())).length >= 80_000 / 8, "each byte takes at least a bit");
  },

  async "tasks give the same bytes"() {
    for (const options of [{}, { level: 0 }, { level: 1 }, { chunkSize: 1000 }, { strategy: Z_RLE, memLevel: 2 }]) {
      const packed = await gzip(text, options);
      assert.ok(packed.equals(zlib.gzipSync(text, options)), JSON.stringify(options));
      assert.ok((await gunzip(packed, options)).equals(text));
    }
    const dictionary = sample.subarray(0, 500);
    assert.ok((await inflate(zlib.deflateSync(text, { dictionary, level: 0 }), { dictionary })).equals(text));
  },

  async "tasks read each member of a gzip file, and stop at padding"() {
    const members = Array(20_000).fill(zlib.gzipSync("member"));
    assert.equal(`${await gunzip(Buffer.concat([...members, Buffer.alloc(9)]))}`, "member".repeat(members.length));
    await assert.rejects(gunzip(Buffer.concat(members), { rejectGarbageAfterEnd: true }), { code: "ERR_TRAILING_JUNK_AFTER_STREAM_END" });
  },

  async "tasks report bad input"() {
    const packed = zlib.gzipSync(text);
    await assert.rejects(gunzip(packed.subarray(0, -1)), { code: "Z_BUF_ERROR" });
    await assert.rejects(gunzip(packed, { maxOutputLength: text.length - 1 }), { code: "ERR_BUFFER_TOO_LARGE" });
    packed[packed.length - 6] ^= 1;
    await assert.rejects(gunzip(packed), { code: "Z_DATA_ERROR", message: "incorrect data check" });
  },

  async "a stream can be destroyed during a task"() {
    const stream = zlib.createGzip().end(text);
    await turn();
    stream.destroy().on("data", assert.fail);
    await once(stream, "close");
  },
});

// An empty write makes the next flush count.
{
  const deflate = zlib.createDeflateRaw();
  deflate.write("a");
  deflate.flush(zlib.constants.Z_SYNC_FLUSH, () => {
    deflate.read();
    deflate.write("");
    deflate.flush(zlib.constants.Z_SYNC_FLUSH, () => assert.deepStrictEqual([...deflate.read()], [0, 0, 0, 0xff, 0xff]));
  });
}
