// The state of a writable stream. See `common.js`.
//
// A failure takes two steps. The stream is "erroring" until the underlying sink has finished what it is doing, and then "errored".

const { LazyPromise, attempt, invalidState, promiseOf, runStep } = require("internal/web_streams/common");
const { Queue, SizedQueue } = require("internal/web_streams/queue");

/** @typedef {{ resolve: () => void, reject: (error: unknown) => void }} Request */

/** In the queue, after the last chunk. */
const CLOSE = Symbol("close");
const released = () => invalidState("Writer has been released");
const closedAlready = () => invalidState("WritableStream is closed");

/** A writer's hold on a stream. */
class Lock {
  ready = new LazyPromise();
  closed = new LazyPromise();
  /** For a pipe, in the place of `ready`: called when the stream has room again. */
  onRoom = undefined;

  /** `sink` becomes `null` when the lock is released. */
  constructor(sink) {
    this.sink = sink;
  }

  release() {
    if (this.sink === null) return;
    let error;
    const makeError = () => (error ??= released());
    this.ready.reject(makeError);
    this.closed.reject(makeError);
    this.sink = this.sink.lock = null;
  }
}

class Sink {
  /** @type {"writable" | "erroring" | "errored" | "closed"} */
  state = "writable";
  storedError = undefined;
  /** @type {Lock | null} */
  lock = null;
  /** Whether it takes more chunks: it is "writable", and has not been asked to close. */
  isOpen = true;
  isFull;
  algorithms;
  highWaterMark;
  sizeOf;
  queue = new SizedQueue();
  isStarted = false;
  /** A `Request` for each chunk that the underlying sink has not got yet. */
  writes = new Queue();
  closeRequest = undefined;
  /** The request that the underlying sink is at work on. */
  inFlight = undefined;
  #pendingAbort = undefined;
  #aborter = undefined;
  #ending = undefined;

  /** @param {{ write?: (chunk: unknown) => unknown, close?: () => unknown, abort?: (reason: unknown) => unknown }} algorithms */
  constructor(algorithms, highWaterMark, size = undefined) {
    this.algorithms = algorithms;
    this.highWaterMark = highWaterMark;
    this.sizeOf = size;
    this.isFull = highWaterMark === 0;
  }

  /** `result` is what the underlying sink's `start` has returned. */
  start(result = undefined) {
    promiseOf(result).then(() => {
      this.isStarted = true;
      this.advance();
    }, (error) => {
      this.isStarted = true;
      this.#onRejection(error);
    });
    return this;
  }

  get desiredSize() {
    return this.state === "writable" ? this.highWaterMark - this.queue.totalSize : this.state === "closed" ? 0 : null;
  }

  get isClosing() {
    return this.closeRequest !== undefined;
  }

  get #hasEnded() {
    return this.state === "closed" || this.state === "errored";
  }

  get aborter() {
    return (this.#aborter ??= new (require("internal/events/abort").AbortController)());
  }

  /** A promise that settles as a writer's `closed` would, but needs no lock. */
  get ending() {
    if (this.#ending === undefined) this.#announceTo((this.#ending = new LazyPromise()));
    return this.#ending.promise;
  }

  #announceTo(promise) {
    if (this.state === "closed") promise?.resolve();
    else if (this.state === "errored") promise?.reject(() => this.storedError);
  }

  #announceEnd() {
    this.#announceTo(this.lock?.closed);
    this.#announceTo(this.#ending);
  }

  acquire() {
    if (this.lock !== null) throw invalidState("WritableStream is locked");
    const [lock, error] = [(this.lock = new Lock(this)), this.storedError];
    if (this.state === "erroring" || this.state === "errored") lock.ready.reject(() => error);
    else if (!(this.isOpen && this.isFull)) lock.ready.resolve();
    this.#announceTo(lock.closed);
    return lock;
  }

  reviewRoom() {
    const isFull = this.queue.totalSize >= this.highWaterMark;
    if (!this.isOpen || isFull === this.isFull) return;
    this.isFull = isFull;
    if (isFull) this.lock?.ready.renew();
    else this.lock?.ready.resolve();
  }

  #measure(chunk, measure) {
    try {
      return +measure(chunk);
    } catch (error) {
      this.fail(error);
      return 1;
    }
  }

  /** @param {Request} request */
  write(chunk, request) {
    const { lock } = this;
    const size = this.sizeOf === undefined ? 1 : this.#measure(chunk, this.sizeOf);
    if (lock !== this.lock) return request.reject(released());
    if (!this.isOpen) return request.reject(this.state !== "errored" && (this.isClosing || this.state === "closed") ? closedAlready() : this.storedError);
    this.writes.push(request);
    try {
      this.queue.push(chunk, size);
    } catch (error) {
      return this.fail(error);
    }
    this.reviewRoom();
    return this.advance();
  }

  close() {
    if (this.#hasEnded || this.isClosing) return Promise.reject(closedAlready());
    const { promise } = (this.closeRequest = Promise.withResolvers());
    this.isOpen = false;
    if (this.state === "writable") this.lock?.ready.resolve();
    this.queue.push(CLOSE, 0);
    this.advance();
    return promise;
  }

  abort(reason) {
    if (!this.#hasEnded) this.aborter.abort(reason);
    // A listener of the signal may have ended the stream.
    if (this.#hasEnded) return Promise.resolve();
    if (this.#pendingAbort !== undefined) return this.#pendingAbort.promise;
    const wasErroring = this.state === "erroring";
    const { promise } = (this.#pendingAbort = { ...Promise.withResolvers(), reason, wasErroring });
    this.fail(reason);
    return promise;
  }

  fail(error) {
    if (this.state !== "writable") return;
    this.state = "erroring";
    this.isOpen = false;
    this.storedError = error;
    this.lock?.ready.reject(() => error);
    this.advance();
  }

  advance() {
    if (!this.isStarted || this.inFlight !== undefined) return;
    if (this.state === "erroring") return void this.#finishErroring();
    if (this.queue.isEmpty) return;
    const chunk = this.queue.first;
    if (chunk === CLOSE) {
      this.inFlight = this.closeRequest;
      this.queue.shift();
      attempt(this.#takeAlgorithms().close).then(() => this.#onClosed(), (error) => this.#onCloseFailed(error));
    } else {
      this.inFlight = this.writes.shift();
      runStep(this.algorithms.write, chunk, this.onWritten, this.onWriteFailed);
    }
  }

  /** The underlying sink gets no call after its last, and may then be collected. */
  #takeAlgorithms() {
    const algorithms = this.algorithms;
    this.algorithms = this.sizeOf = undefined;
    return algorithms;
  }

  takeInFlight() {
    const request = this.inFlight;
    this.inFlight = undefined;
    return request;
  }

  /** A `write` that gives `DIRECT` calls one of these two, in a later job. */
  onWritten = () => {
    this.takeInFlight().resolve();
    this.queue.shift();
    this.reviewRoom();
    this.advance();
    if (!this.isFull) this.lock?.onRoom?.();
  };

  onWriteFailed = (error) => {
    this.takeInFlight().reject(error);
    this.#onRejection(error);
  };

  #onRejection(error) {
    if (this.state === "writable") this.fail(error);
    else this.#finishErroring();
  }

  #onClosed() {
    this.takeInFlight().resolve();
    this.#pendingAbort?.resolve();
    this.storedError = this.#pendingAbort = this.closeRequest = undefined;
    this.state = "closed";
    this.#announceEnd();
  }

  #onCloseFailed(error) {
    this.takeInFlight().reject(error);
    this.#pendingAbort?.reject(error);
    this.#pendingAbort = this.closeRequest = undefined;
    this.#onRejection(error);
  }

  #finishErroring() {
    const [algorithms, abort] = [this.#takeAlgorithms(), this.#pendingAbort];
    this.state = "errored";
    this.queue.clear();
    this.#pendingAbort = undefined;
    for (const request of this.writes.takeAll()) request.reject(this.storedError);
    const conclude = (settleAbort, outcome) => {
      settleAbort?.(outcome);
      this.closeRequest?.reject(this.storedError);
      this.closeRequest = undefined;
      this.#announceEnd();
    };
    if (abort === undefined || abort.wasErroring) conclude(abort?.reject, this.storedError);
    else attempt(algorithms.abort, abort.reason).then(() => conclude(abort.resolve), (error) => conclude(abort.reject, error));
  }
}

module.exports = { Sink };
