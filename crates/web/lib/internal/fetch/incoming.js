// The body of a response as it arrives. It is read either whole, or through a stream that is made only on request.

const { isolate } = require("internal/buffer/bytes");

/** The network is asked to pause while this many bytes wait for a reader. */
const HIGH_WATER_MARK = 128 * 1024;
/** The most bytes in a body that is read whole. A few compressed ones could otherwise take all memory. */
const MAX_WHOLE_SIZE = 2 ** 30;

const tooLarge = () => new RangeError(`A body that is read whole may have at most ${MAX_WHOLE_SIZE} bytes. Read a larger one as a stream`);

class Incoming {
  /** @type {Uint8Array[]} */
  #chunks = [];
  #size = 0;
  #signal;
  /** @type {{ error: unknown } | undefined} */
  #failure = undefined;
  /** For a whole read: the promise's resolvers. */
  #collector = undefined;
  /** For a stream: its source, and whether that has asked for a chunk. */
  #source = undefined;
  #isWanted = false;
  hasEnded = false;
  /** @type {import("internal/fetch/fetch").Flow} */
  flow;

  /** `signal` may be `null`. Until the end, the owner passes its abort on to `onError`. */
  constructor(signal) {
    this.#signal = signal;
  }

  get hasReader() {
    return this.#collector !== undefined || this.#source !== undefined;
  }

  onData(chunk) {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#isWanted) this.#supply();
    if (this.#collector === undefined) return this.#size < HIGH_WATER_MARK;
    if (this.#size > MAX_WHOLE_SIZE) this.cancel(tooLarge());
    return this.#failure === undefined;
  }

  onEnd() {
    this.hasEnded = true;
    if (this.#collector !== undefined) this.#collector.resolve(this.#takeChunks());
    if (this.#chunks.length === 0) this.#source?.finish();
  }

  #takeChunks() {
    const chunks = this.#chunks;
    this.#chunks = [];
    return chunks;
  }

  onError(error) {
    this.#failure ??= { error };
    this.#chunks = [];
    this.#collector?.reject(error);
    this.#source?.fail(error);
  }

  cancel(reason) {
    if (!this.hasEnded) this.flow.abort(reason);
    this.onError(reason);
  }

  cancelIfAborted() {
    if (this.#signal?.aborted) this.cancel(this.#signal.reason);
  }

  /** An abort after the end still spoils what is unread. */
  #isSound() {
    if (this.#failure === undefined && this.#signal?.aborted) this.#failure = { error: this.#signal.reason };
    if (this.#failure !== undefined) this.onError(this.#failure.error);
    return this.#failure === undefined;
  }

  /** @returns {Promise<Uint8Array[]>} */
  collect() {
    if (this.hasEnded && this.#isSound()) return Promise.resolve(this.#takeChunks());
    this.#collector = Promise.withResolvers();
    if (this.#isSound()) this.flow.resume();
    return this.#collector.promise;
  }

  #supply() {
    const chunk = this.#chunks.shift();
    this.#isWanted = chunk === undefined;
    if (chunk === undefined) return this.flow.resume();
    this.#size -= chunk.length;
    this.#source.enqueueOwn(isolate(chunk));
    return this.hasEnded && this.onEnd();
  }

  toStream() {
    const { createByteStream, sourceOf } = require("internal/web_streams/readable");
    const stream = createByteStream({ pull: () => void (this.#isSound() && this.#supply()), cancel: (reason) => this.cancel(reason) });
    this.#source = sourceOf(stream);
    if (this.#isSound() && this.hasEnded) this.onEnd();
    return stream;
  }
}

module.exports = { Incoming, MAX_WHOLE_SIZE, tooLarge };
