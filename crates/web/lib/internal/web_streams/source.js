// The state of a readable stream, whatever its kind. See `common.js`.

const { LazyPromise, attempt, ignore, invalidState, promiseOf, runStep } = require("internal/web_streams/common");
const { Queue } = require("internal/web_streams/queue");

/**
 * @typedef {object} ReadRequest Exactly one of its methods is called, perhaps at once.
 * @property {(chunk: unknown) => void} onChunk
 * @property {(view?: ArrayBufferView) => void} onClose A read into the reader's own buffer gets that back.
 * @property {(error: unknown) => void} onError
 */

const released = () => invalidState("Reader released");

/** A reader's hold on a stream. */
class Lock {
  closed = new LazyPromise();

  /** `source` becomes `null` when the lock is released. */
  constructor(source, bringsBuffers) {
    this.source = source;
    this.bringsBuffers = bringsBuffers;
  }

  release() {
    const { source } = this;
    if (source === null) return;
    this.closed.reject(released);
    source.onRelease();
    source.lock = this.source = null;
    if (source.requests.length > 0) source.failRequests(invalidState("Releasing reader"));
  }
}

/** A subclass has the queue: `queuedSize`, `clearQueue`, `readWhileReadable`, `enqueue` and `requestClose`. */
class Source {
  /** @type {"readable" | "closed" | "errored"} */
  state = "readable";
  storedError = undefined;
  isDisturbed = false;
  /** Whether it takes more chunks. */
  isOpen = true;
  isCloseRequested = false;
  /** @type {Lock | null} */
  lock = null;
  /** Of `ReadRequest`s. */
  requests = new Queue();
  highWaterMark;
  pull;
  #cancel;
  /** Until the start is done, it counts as a pull that is under way. */
  isPulling = true;
  pullsAgain = true;
  #ending = undefined;

  /** @param {{ pull?: (source: Source) => unknown, cancel?: (reason: unknown) => unknown }} algorithms */
  constructor({ pull, cancel }, highWaterMark) {
    this.pull = pull;
    this.#cancel = cancel;
    this.highWaterMark = highWaterMark;
  }

  onPulled = () => {
    this.isPulling = false;
    if (!this.pullsAgain) return;
    this.pullsAgain = false;
    this.pullIfNeeded();
  };

  onPullFailed = (error) => this.fail(error);

  /** `result` is what the underlying source's `start` has returned. */
  start(result = undefined) {
    promiseOf(result).then(this.onPulled, this.onPullFailed);
    return this;
  }

  get desiredSize() {
    return this.state === "readable" ? this.highWaterMark - this.queuedSize : this.state === "closed" ? 0 : null;
  }

  get wantsChunk() {
    return this.isOpen && (this.requests.length > 0 || this.highWaterMark > this.queuedSize);
  }

  /** A promise that settles as a reader's `closed` would, but needs no lock. */
  get ending() {
    if (this.#ending === undefined) this.#announceTo((this.#ending = new LazyPromise()));
    return this.#ending.promise;
  }

  #announceTo(promise) {
    if (this.state === "closed") promise?.resolve();
    else if (this.state === "errored") promise?.reject(() => this.storedError);
  }

  pullIfNeeded() {
    if (this.pull === undefined || !this.wantsChunk) return;
    if (this.isPulling) return void (this.pullsAgain = true);
    this.isPulling = true;
    runStep(this.pull, this, this.onPulled, this.onPullFailed);
  }

  /** For a `pull` that gives `DIRECT`. */
  endPull() {
    this.onPulled();
  }

  acquire(bringsBuffers = false) {
    if (this.lock !== null) throw invalidState("ReadableStream is locked");
    this.#announceTo((this.lock = new Lock(this, bringsBuffers)).closed);
    return this.lock;
  }

  onRelease() {}

  /** @param {ReadRequest} request */
  read(request) {
    this.isDisturbed = true;
    if (this.state === "readable") this.readWhileReadable(request);
    else if (this.state === "closed") request.onClose();
    else request.onError(this.storedError);
  }

  #end(state) {
    this.state = state;
    this.isOpen = false;
    this.pull = this.#cancel = undefined;
    this.#announceTo(this.lock?.closed);
    this.#announceTo(this.#ending);
  }

  /** The subclass calls `close` once its queue is empty. */
  closeWhenDrained() {
    this.isOpen = false;
    this.isCloseRequested = true;
  }

  /** Reads into a reader's own buffers go on waiting, until the underlying source gives those back. */
  close() {
    this.#end("closed");
    if (!this.lock?.bringsBuffers) this.#closeRequests();
  }

  #closeRequests() {
    for (const request of this.requests.takeAll()) request.onClose();
  }

  failRequests(error) {
    for (const request of this.requests.takeAll()) request.onError(error);
  }

  fail(error) {
    if (this.state !== "readable") return;
    this.clearQueue();
    this.storedError = error;
    this.#end("errored");
    this.failRequests(error);
  }

  cancel(reason) {
    this.isDisturbed = true;
    if (this.state !== "readable") return this.state === "closed" ? Promise.resolve() : Promise.reject(this.storedError);
    const cancel = this.#cancel;
    this.close();
    this.#closeRequests();
    this.clearQueue();
    return attempt(cancel, reason).then(ignore);
  }
}

module.exports = { Source };
