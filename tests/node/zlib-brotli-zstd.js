// Brotli and Zstandard.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const { promisify } = require("node:util");
const zlib = require("node:zlib");
const { runCases } = require("./support/cases");

const { BROTLI_PARAM_QUALITY, ZSTD_c_checksumFlag } = zlib.constants;
const data = Buffer.from(Array.from({ length: 30000 }, (_, index) => `${index * index} `).join(""));
/** With what Node 26 makes of "hello hello hello hello". */
const FORMATS = [
  { name: "brotli", Name: "Brotli", params: { [BROTLI_PARAM_QUALITY]: 4 }, sample: "1b1600f88d946ede445586966c206f214f1ce038" },
  { name: "zstd", Name: "Zstd", params: { [ZSTD_c_checksumFlag]: 1 }, sample: "28b52ffd20176500003068656c6c6f200100994b11" },
];

const cases = {};
for (const { name, Name, params, sample } of FORMATS) {
  const [compress, decompress] = [zlib[`${name}CompressSync`], zlib[`${name}DecompressSync`]];
  Object.assign(cases, {
    async [`${name} round-trips in every form`]() {
      assert.equal(`${decompress(Buffer.from(sample, "hex"))}`, "hello hello hello hello");
      for (const input of [data, Buffer.alloc(0)]) {
        assert(decompress(compress(input, { params })).equals(input));
        assert((await promisify(zlib[`${name}Decompress`])(await promisify(zlib[`${name}Compress`])(input, { params }))).equals(input));
        const stream = zlib[`create${Name}Compress`]({ params }).end(input).pipe(zlib[`create${Name}Decompress`]());
        assert(Buffer.concat(await stream.toArray()).equals(input));
      }
      const [piece, dictionary] = [data.subarray(500, 2000), data.subarray(0, 4000)];
      assert(compress(piece, { dictionary }).length < 100);
      assert(decompress(compress(piece, { dictionary }), { dictionary }).equals(piece));
    },

    async [`${name} gives what was flushed`]() {
      const [packer, unpacker] = [zlib[`create${Name}Compress`](), zlib[`create${Name}Decompress`]()];
      packer.pipe(unpacker);
      packer.write("so far");
      packer.flush();
      assert.equal(`${await once(unpacker, "data")}`, "so far");
    },

    [`${name} refuses bad input`]() {
      const packed = compress(data, { params });
      assert.throws(() => decompress(packed.subarray(0, -9)), { code: "Z_BUF_ERROR" });
      assert.throws(() => decompress(packed, { maxOutputLength: 1000 }), { code: "ERR_BUFFER_TOO_LARGE" });
      assert.throws(() => decompress("not compressed at all"), { code: /^(ERR__ERROR_FORMAT_|ZSTD_error_prefix_unknown)/ });
      assert.throws(() => compress("", { params: { 9999: 1 } }), { code: `ERR_${name.toUpperCase()}_INVALID_PARAM` });
    },
  });
}
cases["frames of Zstandard are joined"] = () => assert.equal(`${zlib.zstdDecompressSync(Buffer.concat(["a", "b"].map((part) => zlib.zstdCompressSync(part))))}`, "ab");
cases["a pledged size must be kept"] = () => assert.rejects(zlib.createZstdCompress({ pledgedSrcSize: 1 }).end("").toArray(), { code: "ZSTD_error_srcSize_wrong" });
runCases(cases);
