// One run of compression or decompression, which the streams and the one-call forms share.

const native = binding("zlib");
const { Buffer } = require("buffer");
const { codedError, invalidType, outOfRange, unsupported, validate } = require("internal/errors");
const { isAnyArrayBuffer } = require("internal/util/types");
const { constants } = require("internal/zlib/constants");

const GZIP_FIRST_BYTE = 0x1f;
const DEFAULT_LEVEL = 6;

const zlibError = (message, code) => Object.assign(new Error(message), { errno: constants[code], code });

function toBytes(data, name) {
  if (typeof data === "string" || isAnyArrayBuffer(data)) return Buffer.from(data);
  if (!ArrayBuffer.isView(data)) {
    throw invalidType(name, "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer", data);
  }
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** `NaN` stands for the default, as `undefined` does. */
function toSetting(value, name, fallback, min, max = Infinity) {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (!Number.isFinite(validate.number(value, name))) throw outOfRange(name, "a finite number", value);
  if (value < min || value > max) throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return Math.trunc(value);
}

class Coder {
  #format;
  #settings;
  #chunkSize;
  #rejectsGarbage;
  #native;
  hasEnded = false;
  /** Input has come after the end of the compressed data. */
  hasLeftover = false;
  bytesTaken = 0;

  /** `format` is "raw", "zlib", "gzip", or "either" of the last two. */
  constructor(format, compresses, options) {
    const setting = (name, ...rest) => toSetting(options[name] ?? undefined, `options.${name}`, ...rest);
    setting("memLevel", 8, 1, 9);
    setting("strategy", 0, 0, 4);
    const readsWindowSize = !compresses && format !== "raw" && options.windowBits === 0;
    const windowBits = readsWindowSize ? 15 : setting("windowBits", 15, compresses && format === "gzip" ? 9 : 8, 15);
    this.#rejectsGarbage = validate.boolean(options.rejectGarbageAfterEnd ?? false, "options.rejectGarbageAfterEnd");
    this.level = setting("level", -1, -1, 9);
    this.#format = format;
    this.#chunkSize = setting("chunkSize", constants.Z_DEFAULT_CHUNK, constants.Z_MIN_CHUNK);
    const { dictionary: given } = options;
    if (given !== undefined && !ArrayBuffer.isView(given) && !isAnyArrayBuffer(given)) {
      throw invalidType("options.dictionary", "an instance of Buffer, TypedArray, DataView, or ArrayBuffer", given);
    }
    const dictionary = given && toBytes(given);
    this.#settings = [compresses ? (this.level < 0 ? DEFAULT_LEVEL : this.level) : undefined, windowBits, dictionary];
  }

  /** Whether input that follows the end is more compressed data. A gzip file may have several members, and zeros after the last. */
  #startsMember(input) {
    if (this.#rejectsGarbage) throw codedError(TypeError, "ERR_TRAILING_JUNK_AFTER_STREAM_END", "Trailing junk found after the end of the compressed stream");
    this.hasLeftover ||= this.#format !== "gzip" || input[0] === 0;
    return !this.hasLeftover;
  }

  /** The level is fixed once compression has begun. */
  setLevel(level) {
    if (this.#settings[0] === undefined || level === this.level) return;
    if (this.#native) throw unsupported("changing the level of a running compression");
    this.level = level;
    this.#settings[0] = level < 0 ? DEFAULT_LEVEL : level;
  }

  /** Yields the output for some input. */
  *run(bytes, flush) {
    const compresses = this.#settings[0] !== undefined;
    let input = bytes;
    for (let isFull = flush !== constants.Z_NO_FLUSH && compresses; input.length > 0 || isFull; ) {
      if (this.hasEnded && (compresses || !this.#startsMember(input))) return;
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

module.exports = { Coder, toBytes, toSetting };
