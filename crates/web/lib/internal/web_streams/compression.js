// <https://compression.spec.whatwg.org/>

const { encodeUtf8, viewOf } = require("internal/buffer/bytes");
const { codedError, invalidType } = require("internal/coded_errors");
const { kindOf } = require("internal/util/kinds");
const { Codec } = require("internal/web_streams/codec");
const { Transformer } = require("internal/web_streams/transform");
const { INSPECT, exposeAsInterface, showAs, toEnum, unwrapped } = require("internal/webidl");

const FORMATS = { deflate: "zlib", "deflate-raw": "raw", gzip: "gzip", brotli: "brotli" };
/** As in Node, and unlike a browser, a program may write a little before it starts to read. */
const OUTPUT_STRATEGY = { highWaterMark: 1024 * 1024, size: (chunk) => chunk.length };

function toInput(chunk) {
  if (chunk === null) throw codedError(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
  // Node takes text too.
  const bytes = typeof chunk === "string" ? encodeUtf8(chunk) : viewOf(chunk);
  if (kindOf(bytes?.buffer) !== "ArrayBuffer") throw invalidType("chunk", "an instance of ArrayBuffer or ArrayBufferView", chunk);
  return bytes;
}

function coding(format, compresses) {
  const codec = new Codec(FORMATS[toEnum(format, "format", Object.keys(FORMATS))], compresses);

  async function run(isLast) {
    while (transformer.source.isOpen && (isLast ? !codec.hasEnded : codec.hasWork)) {
      const output = await codec.stepAnywhere(isLast).catch((cause) => {
        throw Object.assign(new TypeError(cause.message, { cause }), { code: cause.code });
      });
      if (output.length > 0 && transformer.source.isOpen) transformer.enqueue(output);
      if (codec.hasWork && !isLast) await transformer.room;
    }
  }

  const transformer = new Transformer({
    async transform(chunk) {
      // It is copied, since the program may change it while the work waits for a reader.
      codec.input = toInput(chunk).slice();
      await run(false);
      if (!codec.hasEnded || codec.input.length === 0) return;
      throw codedError(TypeError, "ERR_TRAILING_JUNK_AFTER_STREAM_END", "Trailing junk found after the end of the compressed stream");
    },
    async flush() {
      if (compresses) return run(true);
      codec.close();
      if (!codec.hasEnded) throw Object.assign(new TypeError("unexpected end of file"), { code: "Z_BUF_ERROR" });
    },
    cancel: () => codec.close(),
  }, undefined, undefined, OUTPUT_STRATEGY);
  return transformer;
}

function defineStream(name, compresses) {
  class Stream {
    #transformer;

    constructor(format) {
      this.#transformer = coding(format, compresses);
    }

    get readable() {
      return unwrapped(this).#transformer.readable;
    }

    get writable() {
      return unwrapped(this).#transformer.writable;
    }

    [INSPECT](...context) {
      return showAs(this, { readable: this.readable, writable: this.writable }, ...context);
    }
  }
  exposeAsInterface(Object.defineProperty(Stream, "name", { value: name }));
  return Stream;
}

module.exports = { CompressionStream: defineStream("CompressionStream", true), DecompressionStream: defineStream("DecompressionStream", false) };
