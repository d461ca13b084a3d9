// Compression or decompression with the usual settings, a piece of output at a time. So a little input that expands to a great
// deal takes no more memory than its reader allows.

const native = binding("zlib");
const host = require("internal/host");

const EMPTY = new Uint8Array(0);
const OUTPUT_SIZE = 64 * 1024;
const [WINDOW_BITS, LEVEL, MEMORY_LEVEL, STRATEGY] = [15, 6, 8, 0];
/** Each library's numbers for its kinds of flush. */
const [NO_FLUSH, FINISH_DEFLATE, FINISH_OTHERS] = [0, 4, 2];
/** Less than this takes about a millisecond to deflate, which is quicker than handing it to another thread. */
const LARGE_INPUT = 32 * 1024;

/** All steps on this thread write here first. */
let scratch;

class Codec {
  #format;
  #compresses;
  #stream = undefined;
  /** The last step has filled its output, and may have more. */
  #isFull = false;
  /** What has yet to be taken. After the end of the compressed data, it is what follows that. */
  input = EMPTY;
  hasEnded = false;

  /** @param {"raw" | "zlib" | "gzip" | "brotli" | "zstd"} format */
  constructor(format, compresses) {
    this.#format = format;
    this.#compresses = compresses;
  }

  get #isDeflate() {
    return this.#format !== "brotli" && this.#format !== "zstd";
  }

  /** Whether another step can give output without more input. */
  get hasWork() {
    return !this.hasEnded && (this.input.length > 0 || this.#isFull);
  }

  #open() {
    if (!this.#isDeflate) return native.openWithParameters(this.#format, this.#compresses, []);
    return native.open(this.#format, WINDOW_BITS, undefined, this.#compresses ? LEVEL : undefined, MEMORY_LEVEL, STRATEGY);
  }

  #flushFor(isLast) {
    return !isLast ? NO_FLUSH : this.#isDeflate ? FINISH_DEFLATE : FINISH_OTHERS;
  }

  #advance(taken, hasEnded, isFull, failure) {
    this.input = this.input.subarray(taken);
    this.hasEnded = hasEnded;
    this.#isFull = isFull;
    if (hasEnded || failure) this.close();
    if (failure) throw Object.assign(new Error(failure[0]), { errno: failure[2], code: failure[1] });
  }

  /** Gives some output, which may be empty. `isLast` has a compressor end its data. */
  step(isLast = false) {
    scratch ??= new Uint8Array(OUTPUT_SIZE);
    const [taken, written, hasEnded, failure] = native.step((this.#stream ??= this.#open()), this.input, scratch, this.#flushFor(isLast));
    this.#advance(taken, hasEnded, written === OUTPUT_SIZE, failure);
    return scratch.slice(0, written);
  }

  /** As `step`, and on another thread if it would take long and the host has one. Brotli is slow for any input. */
  async stepAnywhere(isLast) {
    const isSlow = this.#compresses && (this.input.length >= LARGE_INPUT || this.#format === "brotli");
    const task = isSlow && host.compressInTask((this.#stream ??= this.#open()), this.input, OUTPUT_SIZE, this.#flushFor(isLast));
    if (!task) return this.step(isLast);
    const [taken, output, hasEnded, isFull, failure] = await task;
    this.#advance(taken, hasEnded, isFull, failure);
    return new Uint8Array(output);
  }

  close() {
    if (this.#stream !== undefined) native.close(this.#stream);
    this.#stream = undefined;
  }
}

module.exports = { Codec };
