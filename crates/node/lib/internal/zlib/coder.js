// One run of compression or decompression, which the streams and the one-call forms share.

const native = binding("zlib");
const { Buffer } = require("buffer");
const { invalidType, validate } = require("internal/errors");
const { isAnyArrayBuffer } = require("internal/util/types");
const { constants } = require("internal/zlib/constants");

const GZIP_FIRST_BYTE = 0x1f;

const zlibError = (message, code) => Object.assign(new Error(message), { errno: constants[code], code });

function toBytes(data, name) {
  if (typeof data === "string" || isAnyArrayBuffer(data)) return Buffer.from(data);
  if (!ArrayBuffer.isView(data)) {
    throw invalidType(name, "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer", data);
  }
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

class Coder {
  #format;
  #settings;
  #chunkSize;
  #native;
  hasEnded = false;
  bytesTaken = 0;

  /** `format` is "raw", "zlib", "gzip", or "either" of the last two. */
  constructor(format, compresses, options) {
    const setting = (name, fallback, min, max) => {
      return validate.integer(Number.isNaN(options[name]) ? fallback : (options[name] ?? fallback), `options.${name}`, min, max);
    };
    setting("memLevel", 8, 1, 9);
    setting("strategy", 0, 0, 4);
    const windowBits = options.windowBits === 0 && !compresses ? 15 : setting("windowBits", 15, 8, 15);
    this.level = setting("level", -1, -1, 9);
    this.#format = format;
    this.#chunkSize = setting("chunkSize", constants.Z_DEFAULT_CHUNK, constants.Z_MIN_CHUNK);
    const dictionary = options.dictionary && toBytes(options.dictionary, "options.dictionary");
    this.#settings = [compresses ? (this.level < 0 ? 6 : this.level) : undefined, windowBits, dictionary];
  }

  /** Yields the output for some input. */
  *run(bytes, flush) {
    const compresses = this.#settings[0] !== undefined;
    let input = bytes;
    for (let isFull = flush !== constants.Z_NO_FLUSH && compresses; input.length > 0 || isFull; ) {
      // A gzip file may have several members, and zeros after the last.
      if (this.hasEnded && (compresses || this.#format !== "gzip" || !input[0])) return;
      if (this.#format === "either") this.#format = input[0] === GZIP_FIRST_BYTE ? "gzip" : "zlib";
      this.#native ??= native.open(this.#format, ...this.#settings);
      const output = Buffer.allocUnsafeSlow(this.#chunkSize);
      const progress = native.step(this.#native, input, output, flush === constants.Z_BLOCK ? constants.Z_PARTIAL_FLUSH : flush);
      if (typeof progress === "string") throw zlibError(progress, progress.endsWith("dictionary") ? "Z_NEED_DICT" : "Z_DATA_ERROR");
      const [taken, written, hasEnded] = progress;
      [input, isFull] = [input.subarray(taken), written === output.length];
      this.bytesTaken += taken;
      this.hasEnded = hasEnded;
      if (hasEnded) this.close();
      if (written > 0) yield isFull ? output : Buffer.from(output.subarray(0, written));
    }
    if (flush === constants.Z_FINISH && !this.hasEnded) throw zlibError("unexpected end of file", "Z_BUF_ERROR");
  }

  close() {
    if (this.#native) native.close(this.#native);
    this.#native = undefined;
  }
}

module.exports = { Coder, toBytes };
