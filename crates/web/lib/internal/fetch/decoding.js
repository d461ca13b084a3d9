// Undoes a response's `Content-Encoding`, between the network and an `Incoming`. It passes back-pressure on in both its roles: as the
// receiver of what is before it, and as the flow of what is after it.

const host = require("internal/host");
const { Codec } = require("internal/web_streams/codec");

const FORMATS = { __proto__: null, gzip: "gzip", "x-gzip": "gzip", deflate: "zlib", br: "brotli", zstd: "zstd" };
/** Each layer multiplies what a small body can expand to. */
const MAX_LAYERS = 5;
/** After this much output a decoder lets the event loop turn, so that timers, and with them an abort, are not starved. */
const BYTES_PER_TURN = 4 * 1024 * 1024;
/**
 * An inner layer may take in twice what it gives out, and this much more. Otherwise the outer ones could expand a short body
 * to terabytes of padding, which no limit on the result would ever see.
 */
const MAX_PADDING = 16 * 1024 * 1024;
/** What follows the end of the data is ignored, unless it starts with this and so is more of the same. */
const FIRST_BYTES = { __proto__: null, gzip: 0x1f, zstd: 0x28 };
/** The low bits of a zlib header's first byte. Some servers mean raw data by "deflate", and that cannot start so. */
const [METHOD_BITS, DEFLATE_METHOD] = [0x0f, 8];

class Decoder {
  #format;
  #next;
  /** @type {{ onFailure: (error: unknown) => void, onTurn: () => void }} */
  #owner;
  #codec = undefined;
  #queue = [];
  #hasInputEnded = false;
  #isPaused = false;
  #isDone = false;
  /** The output since the event loop last turned for this decoder. */
  #recentSize = 0;
  #allowedInput = MAX_PADDING;
  flow;

  constructor(format, next, owner) {
    this.#format = format;
    this.#next = next;
    this.#owner = owner;
    next.flow = this;
  }

  get #mustWait() {
    return this.#isPaused || this.#isDone || this.#recentSize >= BYTES_PER_TURN;
  }

  /** Gives the codec more input, and says whether there was any. */
  #refill() {
    const old = this.#codec;
    const input = old?.hasEnded && old.input.length > 0 ? old.input : this.#queue.shift();
    if (input === undefined) return false;
    if (old?.hasEnded && input[0] !== FIRST_BYTES[this.#format]) {
      this.#format = undefined;
      old.input = input.subarray(0, 0);
      return true;
    }
    const isRaw = this.#format === "zlib" && (input[0] & METHOD_BITS) !== DEFLATE_METHOD;
    if (old === undefined || old.hasEnded) this.#codec = new Codec(isRaw ? "raw" : this.#format, false);
    this.#codec.input = input;
    return true;
  }

  #run() {
    try {
      while (!this.#mustWait && (this.#codec?.hasWork || this.#refill())) {
        const output = this.#codec.hasWork ? this.#codec.step() : undefined;
        if (output?.length > 0) this.#passOn(output);
      }
    } catch (error) {
      return this.#owner.onFailure(error);
    }
    // As in Node and in browsers, compressed data that merely stops short is no error: HTTP has its own check of length.
    if (this.#mustWait || !this.#hasInputEnded) return;
    this.#finish();
    this.#next.onEnd();
  }

  #passOn(output) {
    this.#allowedInput += 2 * output.length;
    if ((this.#recentSize += output.length) >= BYTES_PER_TURN) host.defer(() => this.#startTurn());
    this.#isPaused = !this.#next.onData(output);
  }

  #startTurn() {
    this.#recentSize = 0;
    this.#owner.onTurn();
    this.#goOn();
  }

  #goOn() {
    this.#run();
    if (!this.#mustWait) this.flow.resume();
  }

  #finish() {
    this.#isDone = true;
    this.#codec?.close();
  }

  onData(chunk) {
    if (this.flow instanceof Decoder && (this.#allowedInput -= chunk.length) < 0) {
      throw new RangeError(`A content-encoding within another has more than ${MAX_PADDING} bytes of padding`);
    }
    this.#queue.push(chunk);
    this.#run();
    return !this.#mustWait;
  }

  onEnd() {
    this.#hasInputEnded = true;
    this.#run();
  }

  resume() {
    if (!this.#isPaused) return;
    this.#isPaused = false;
    this.#goOn();
  }

  abort(reason) {
    this.#finish();
    this.flow.abort(reason);
  }
}

/** Gives what the network's chunks should go to. With a coding that is not known, that is `incoming` itself. */
function decodersFor(contentEncoding, incoming, onFailure) {
  const formats = contentEncoding.toLowerCase().split(",").map((coding) => FORMATS[coding.trim()]);
  if (formats.length > MAX_LAYERS) throw new Error(`too many content-encodings in response: ${formats.length}, maximum allowed is ${MAX_LAYERS}`);
  // The request stops listening to its signal when the network is done, and decoding may go on for long after that.
  const owner = { onFailure, onTurn: () => incoming.cancelIfAborted() };
  return formats.includes(undefined) ? incoming : formats.reduce((next, format) => new Decoder(format, next, owner), incoming);
}

module.exports = { decodersFor };
