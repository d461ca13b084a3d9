// <https://streams.spec.whatwg.org/#readable-stream-pipe-to>. A pipe is its own read request and write request, so it makes no
// object for a chunk.

const { onAbort } = require("internal/events/target");
const { RESOLVED, enqueueJob, ignore, invalidState } = require("internal/web_streams/common");

const NO_CHUNK = Symbol("noChunk");

class Pipe {
  source;
  sink;
  #options;
  #readLock;
  writeLock;
  #subscription;
  #outcome = Promise.withResolvers();
  isReading = false;
  isPumping = false;
  isShuttingDown = false;
  /** It has been read, and waits to be written. */
  chunk = NO_CHUNK;
  /** How many chunks have been read, and not yet written in full. */
  unwrittenCount = 0;
  onAllWritten = undefined;

  constructor(source, sink, options) {
    this.source = source;
    this.sink = sink;
    this.#options = options;
    this.#readLock = source.acquire();
    this.writeLock = sink.acquire();
    source.isDisturbed = true;
  }

  start() {
    const [source, sink, { signal }] = [this.source, this.sink, this.#options];
    if (signal?.aborted) this.#onAborted();
    else if (signal !== undefined) this.#subscription = onAbort(signal, () => this.#onAborted());
    // The standard gives the order in which these count.
    if (source.state === "errored") this.#onSourceFailed(source.storedError);
    if (sink.state === "errored") this.#onSinkFailed(sink.storedError);
    if (source.state === "closed") this.#onSourceClosed();
    if (sink.isClosing || sink.state === "closed") this.#onSinkFailed(invalidState("Destination WritableStream is closed"));
    this.#readLock.closed.promise.then(() => this.#onSourceClosed(), (error) => this.#onSourceFailed(error));
    this.writeLock.closed.promise.catch((error) => this.#onSinkFailed(error));
    RESOLVED.then((this.writeLock.onRoom = this.pump));
    return this.#outcome.promise;
  }

  pump = () => {
    if (this.isPumping) return;
    this.isPumping = true;
    while (this.chunk !== NO_CHUNK || this.wantsChunk) {
      if (this.chunk !== NO_CHUNK) this.write();
      else {
        this.isReading = true;
        this.source.read(this);
      }
    }
    this.isPumping = false;
  };

  get wantsChunk() {
    return !this.isReading && !this.isShuttingDown && this.sink.isOpen && !this.sink.isFull;
  }

  write() {
    const chunk = this.chunk;
    this.chunk = NO_CHUNK;
    this.isReading = false;
    if (this.writeLock.sink !== null) this.sink.write(chunk, this);
  }

  /** The write waits until the source's `enqueue` has returned. */
  onChunk(chunk) {
    this.chunk = chunk;
    this.unwrittenCount++;
    if (!this.isPumping) enqueueJob(this.pump);
  }

  // The locks' promises tell of the end and of failures.
  onClose() {}
  onError() {}

  resolve() {
    if (--this.unwrittenCount === 0) this.onAllWritten?.();
  }

  reject() {
    this.resolve();
  }

  #onAborted() {
    const [source, sink, { preventAbort, preventCancel, signal: { reason } }] = [this.source, this.sink, this.#options];
    const stopBoth = () => Promise.all([
      !preventAbort && sink.state === "writable" && sink.abort(reason),
      !preventCancel && source.state === "readable" && source.cancel(reason),
    ]);
    this.#shutDown(stopBoth, true, reason);
  }

  #onSourceFailed(error) {
    this.#shutDown(!this.#options.preventAbort && (() => this.sink.abort(error)), true, error);
  }

  #onSinkFailed(error) {
    this.#shutDown(!this.#options.preventCancel && (() => this.source.cancel(error)), true, error);
  }

  #onSourceClosed() {
    const sink = this.sink;
    const close = () => (sink.state === "errored" ? Promise.reject(sink.storedError) : sink.isClosing || sink.state === "closed" ? RESOLVED : sink.close());
    this.#shutDown(!this.#options.preventClose && close, false);
  }

  /** `action` comes after all that has been read is written, and its failure replaces `error`. */
  #shutDown(action, hasFailed, error = undefined) {
    if (this.isShuttingDown) return;
    this.isShuttingDown = true;
    const finish = () => this.#finish(hasFailed, error);
    const act = () => (action ? action().then(finish, (failure) => this.#finish(true, failure)) : finish());
    if (!this.sink.isOpen) return void act();
    const actIfWritten = () => {
      this.onAllWritten = this.unwrittenCount === 0 ? ignore : () => RESOLVED.then(actIfWritten);
      if (this.unwrittenCount === 0) act();
    };
    RESOLVED.then(actIfWritten);
  }

  #finish(hasFailed, error) {
    this.writeLock.release();
    this.#readLock.release();
    this.#subscription?.[Symbol.dispose]();
    if (hasFailed) this.#outcome.reject(error);
    else this.#outcome.resolve();
  }
}

/** Neither stream may be locked. */
const pipe = (source, sink, options = {}) => new Pipe(source, sink, options).start();

module.exports = { pipe };
