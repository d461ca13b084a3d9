// One run of compression or decompression, which the streams and the one-call forms share.

const native = binding("zlib");
const { Buffer, kMaxLength } = require("buffer");
const { codedError, invalidType, isFailure, outOfRange, systemError, unsupported, validate } = require("internal/errors");
const { state: snapshot } = require("internal/snapshot/state");
const { isAnyArrayBuffer } = require("internal/util/types");
const { constants } = require("internal/zlib/constants");
const { readParameters, readPledgedSize, refusalOf } = require("internal/zlib/parameters");

const GZIP_FIRST_BYTE = 0x1f;
const DEFAULT_LEVEL = 6;
/**
 * An asynchronous run becomes a task once its input and its output so far reach this many bytes. Less takes about a
 * millisecond at most, and is quicker to do than to hand over.
 */
const LARGE_COMPRESSION = 32 * 1024;
/** At its usual quality, Brotli is some fifty times slower. */
const LARGE_BROTLI_COMPRESSION = 256;
const LARGE_DECOMPRESSION = 256 * 1024;

const zlibError = (message, code) => Object.assign(new Error(message), { errno: constants[code], code });

/** Of the code of an error of Zstandard, the binding has only the prefix. */
function stepError([message, given, errno]) {
  const code = given.endsWith("_") ? Object.keys(constants).find((name) => name.startsWith(given) && constants[name] === errno) : given;
  return Object.assign(new Error(message), { errno, code });
}

const isDeflate = (format) => format !== "brotli" && format !== "zstd";

/** A format's numbers for the kinds of flush. `full` is what `flush()` does unless it is told. */
function flushesOf(format) {
  if (isDeflate(format)) return { full: constants.Z_FULL_FLUSH, finish: constants.Z_FINISH, greatest: constants.Z_BLOCK };
  if (format === "zstd") return { full: constants.ZSTD_e_flush, finish: constants.ZSTD_e_end, greatest: constants.ZSTD_e_end };
  return { full: constants.BROTLI_OPERATION_FLUSH, finish: constants.BROTLI_OPERATION_FINISH, greatest: constants.BROTLI_OPERATION_EMIT_METADATA };
}

const toLevel = (level) => (level === constants.Z_DEFAULT_COMPRESSION ? DEFAULT_LEVEL : level);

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

/** A frame that is to be skipped may have any four low bits in its first byte. */
function mayStartFrame(input) {
  const startsWith = (magic, mask) => magic.every((byte, index) => index >= input.length || (input[index] & (index === 0 ? mask : 0xff)) === byte);
  return startsWith([0x28, 0xb5, 0x2f, 0xfd], 0xff) || startsWith([0x50, 0x2a, 0x4d, 0x18], 0xf0);
}

/** A chunk that the latest step did not fill. Its output was copied out, and making another costs more than a small step does. */
let spareChunk;

class Coder {
  #format;
  #compresses;
  #windowBits;
  #dictionary;
  #memoryLevel;
  #chunkSize;
  #rejectsGarbage;
  /** These two are for Brotli and Zstandard. */
  #parameters;
  #pledgedSize;
  #native;
  hasEnded = false;
  /** Input has come after the end of the compressed data. */
  hasLeftover = false;
  bytesTaken = 0;

  /** `format` is "raw", "zlib", "gzip", "either" of the last two, "brotli" or "zstd". */
  constructor(format, compresses, options) {
    const setting = (name, fallback, min, max) => (options[name] == null ? fallback : toSetting(options[name], `options.${name}`, fallback, min, max));
    this.#compresses = compresses;
    this.#rejectsGarbage = validate.boolean(options.rejectGarbageAfterEnd ?? false, "options.rejectGarbageAfterEnd");
    this.#format = format;
    this.#chunkSize = setting("chunkSize", constants.Z_DEFAULT_CHUNK, constants.Z_MIN_CHUNK);
    const { dictionary: given } = options;
    if (given !== undefined && !ArrayBuffer.isView(given) && !isAnyArrayBuffer(given)) {
      throw invalidType("options.dictionary", "an instance of Buffer, TypedArray, DataView, or ArrayBuffer", given);
    }
    this.#dictionary = given && toBytes(given);
    if (!isDeflate(format)) {
      this.#parameters = readParameters(format, compresses, options);
      this.#pledgedSize = format === "zstd" ? readPledgedSize(options) : undefined;
      // The library judges the values, and allocates little until it has input.
      if (this.#parameters.length > 0) native.close(this.#open());
      return;
    }
    this.#memoryLevel = setting("memLevel", 8, 1, 9);
    this.strategy = setting("strategy", 0, 0, 4);
    const readsWindowSize = !compresses && format !== "raw" && options.windowBits === 0;
    this.#windowBits = readsWindowSize ? 15 : setting("windowBits", 15, compresses && format === "gzip" ? 9 : 8, 15);
    this.level = toLevel(setting("level", -1, -1, 9));
  }

  /** `size` is that of all the input, if it is known. A frame of Zstandard then records it, which some decoders need. */
  #open(size = undefined) {
    const [format, compresses] = [this.#format, this.#compresses];
    if (isDeflate(format)) return native.open(format, this.#windowBits, this.#dictionary, compresses ? this.level : undefined, this.#memoryLevel, this.strategy);
    const stream = native.openWithParameters(format, compresses, this.#parameters, this.#dictionary, this.#pledgedSize ?? size);
    if (stream === undefined) throw refusalOf(format);
    // The library forgets the pledge if its first step is also its last.
    if (this.#pledgedSize !== undefined && compresses) native.step(stream, new Uint8Array(), new Uint8Array(), constants.ZSTD_e_continue);
    return stream;
  }

  /**
   * Whether input that follows the end is more compressed data. A gzip file may have several members, and zeros after the last.
   * Zstandard may have several frames.
   */
  #startsMember(input) {
    if (this.#rejectsGarbage) throw codedError(TypeError, "ERR_TRAILING_JUNK_AFTER_STREAM_END", "Trailing junk found after the end of the compressed stream");
    this.hasLeftover ||= this.#format === "zstd" ? !mayStartFrame(input) : this.#format !== "gzip" || input[0] === 0;
    return !this.hasLeftover;
  }

  /** Once compression has begun, the library can change the level only by going back to the default strategy. */
  checkTuning(level, strategy) {
    const isChange = toLevel(level) !== this.level || strategy !== this.strategy;
    if (this.#compresses && isChange && strategy !== constants.Z_DEFAULT_STRATEGY) {
      throw unsupported("zlib's params() with a strategy other than Z_DEFAULT_STRATEGY once compression has begun");
    }
  }

  /** If compression has begun, a flush and `checkTuning` must come first. */
  tune(given, strategy) {
    const level = toLevel(given);
    if (!this.#compresses || (level === this.level && strategy === this.strategy)) return;
    if (this.#native && !(strategy === constants.Z_DEFAULT_STRATEGY && native.setLevel(this.#native, level))) {
      throw zlibError("Failed to set parameters", "Z_STREAM_ERROR");
    }
    [this.level, this.strategy] = [level, strategy];
  }

  get hasBegun() {
    return this.#native !== undefined;
  }

  /** Does one chunk's worth at once, and gives what the task of `#stepInTask` does. */
  #step(input, flush) {
    const output = spareChunk?.length === this.#chunkSize ? spareChunk : Buffer.allocUnsafeSlow(this.#chunkSize);
    spareChunk = undefined;
    const [taken, written, hasEnded, failure] = native.step(this.#native, input, output, flush);
    if (failure) throw stepError(failure);
    const isFull = written === output.length;
    // In a snapshot, it would hold the bytes of dead buffers.
    if (!isFull && output.length === constants.Z_DEFAULT_CHUNK && !snapshot.isBuilding) spareChunk = output;
    return [taken, isFull ? output : Buffer.from(output.subarray(0, written)), hasEnded, isFull];
  }

  *#stepInTask(input, flush) {
    const joinsMembers = this.#format === "gzip" && !this.#compresses && !this.#rejectsGarbage;
    const task = binding("zlib_tasks").step(this.#native, input, Math.min(this.#chunkSize, kMaxLength), flush, joinsMembers ? this.#windowBits : undefined);
    // With no thread to be had, a stall is better than a failure.
    if (isFailure(task)) return this.#step(input, flush);
    const result = yield task;
    if (isFailure(result)) throw systemError(result, "zlib");
    return result.with(1, Buffer.from(result[1]));
  }

  /** Yields the output for some input, in chunks. An asynchronous run may also yield a task's id, and must get its result back. */
  *run(bytes, flush, isAsync = false) {
    const [isBrotli, isLast] = [this.#format === "brotli", flush === flushesOf(this.#format).finish];
    const large = this.#compresses ? (isBrotli ? LARGE_BROTLI_COMPRESSION : LARGE_COMPRESSION) : LARGE_DECOMPRESSION;
    // Brotli saves its input up, and may compress all of it at any step.
    let [input, size] = [bytes, bytes.length + (isBrotli && this.#compresses ? this.bytesTaken : 0)];
    // Deflate ignores a flush that follows another, unless a write has come between. An empty one counts, and `ws` relies on that.
    const needsStep = this.#compresses && (flush !== constants.Z_NO_FLUSH || (this.hasBegun && isDeflate(this.#format)));
    for (let mayHaveOutput = needsStep; input.length > 0 || mayHaveOutput; ) {
      if (this.hasEnded && (this.#compresses || !this.#startsMember(input))) return;
      if (this.#format === "either") this.#format = input[0] === GZIP_FIRST_BYTE ? "gzip" : "zlib";
      this.#native ??= this.#open(isLast ? input.length : undefined);
      const [taken, output, hasEnded, isFull, failure] = isAsync && size >= large ? yield* this.#stepInTask(input, flush) : this.#step(input, flush);
      [input, mayHaveOutput] = [input.subarray(taken), isFull && !hasEnded];
      size += output.length;
      this.bytesTaken += taken;
      this.hasEnded = hasEnded;
      if (hasEnded) this.close();
      for (let start = 0; start < output.length; start += this.#chunkSize) {
        yield output.length <= this.#chunkSize ? output : output.subarray(start, start + this.#chunkSize);
      }
      if (failure) throw stepError(failure);
    }
    if (isLast && !this.hasEnded) throw zlibError("unexpected end of file", "Z_BUF_ERROR");
  }

  close() {
    if (this.#native) native.close(this.#native);
    this.#native = undefined;
  }
}

module.exports = { Coder, flushesOf, toBytes, toSetting };
