// The three ways in which a program reads a stream: two kinds of reader, and an async iterator.

const { invalidType, invalidValue, outOfRange } = require("internal/coded_errors");
const { ByteSource, checkFilledView } = require("internal/web_streams/byte_source");
const { invalidState } = require("internal/web_streams/common");
const { INSPECT, behindProxy, exposeAsInterface, isObject, showAs, toDictionary, toSize, unwrapped } = require("internal/webidl");

const unattached = () => invalidState("The reader is not attached to a stream");

function acquire(stream, bringsBuffers) {
  const source = require("internal/web_streams/readable").sourceOf(unwrapped(stream));
  if (source === undefined) throw invalidType("stream", "an instance of ReadableStream", stream);
  if (bringsBuffers && source.lock === null && !(source instanceof ByteSource)) throw invalidValue("stream", stream, "must be a byte stream");
  return source.acquire(bringsBuffers);
}

/** A read request that settles a promise. */
class PromisedRead {
  #resolve;
  #reject;
  promise = new Promise((resolve, reject) => {
    this.#resolve = resolve;
    this.#reject = reject;
  });

  onChunk(value) {
    this.#resolve({ value, done: false });
  }

  onClose(value) {
    this.#resolve({ value, done: true });
  }

  onError(error) {
    this.#reject(error);
  }
}

/** The members that give a promise reject it, where others would throw. */
function closedOf(lockOf, reader) {
  try {
    return lockOf(reader).closed.promise;
  } catch (error) {
    return Promise.reject(error);
  }
}

function cancelThrough(lockOf, reader, reason) {
  try {
    return lockOf(reader).source?.cancel(reason) ?? Promise.reject(unattached());
  } catch (error) {
    return Promise.reject(error);
  }
}

const describe = ({ source, closed }, stream, countName) => ({ stream: source ? stream : undefined, [countName]: source?.requests.length ?? 0, close: closed.promise });

let defaultLockOf, byobLockOf;
const ownDefault = (value) => defaultLockOf(value) ?? behindProxy(defaultLockOf, value, "ReadableStreamDefaultReader");
const ownByob = (value) => byobLockOf(value) ?? behindProxy(byobLockOf, value, "ReadableStreamBYOBReader");

class ReadableStreamDefaultReader {
  #lock;
  #stream;

  static {
    defaultLockOf = (value) => (isObject(value) && #lock in value ? value.#lock : undefined);
  }

  constructor(stream) {
    this.#lock = acquire(stream, false);
    this.#stream = stream;
  }

  read() {
    try {
      const { source } = ownDefault(this);
      if (source === null) throw unattached();
      if (source.hasQueued) return Promise.resolve({ value: source.takeQueued(), done: false });
      const request = new PromisedRead();
      source.read(request);
      return request.promise;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  releaseLock() {
    ownDefault(this).release();
  }

  get closed() {
    return closedOf(ownDefault, this);
  }

  cancel(reason = undefined) {
    return cancelThrough(ownDefault, this, reason);
  }

  [INSPECT](...context) {
    return showAs(this, describe(this.#lock, this.#stream, "readRequests"), ...context);
  }
}

class ReadableStreamBYOBReader {
  #lock;
  #stream;

  static {
    byobLockOf = (value) => (isObject(value) && #lock in value ? value.#lock : undefined);
  }

  constructor(stream) {
    this.#lock = acquire(stream, true);
    this.#stream = stream;
  }

  read(view, options = undefined) {
    try {
      const lock = ownByob(this);
      const { min = 1 } = toDictionary(options, "options");
      const [least, most] = [toSize(min, "options.min"), checkFilledView(view, "view").byteLength / (view.BYTES_PER_ELEMENT ?? 1)];
      if (least === 0) throw invalidValue("options.min", least, "must be greater than 0");
      if (least > most) throw outOfRange("options.min", `<= ${most}`, least);
      if (lock.source === null) throw unattached();
      const request = new PromisedRead();
      lock.source.readInto(view, least, request);
      return request.promise;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  releaseLock() {
    ownByob(this).release();
  }

  get closed() {
    return closedOf(ownByob, this);
  }

  cancel(reason = undefined) {
    return cancelThrough(ownByob, this, reason);
  }

  [INSPECT](...context) {
    return showAs(this, describe(this.#lock, this.#stream, "readIntoRequests"), ...context);
  }
}

[ReadableStreamDefaultReader, ReadableStreamBYOBReader].forEach(exposeAsInterface);

/** An iterator lets go of its stream at the end. */
class IteratedRead extends PromisedRead {
  #lock;

  constructor(lock) {
    super();
    this.#lock = lock;
  }

  onClose() {
    this.#lock.release();
    super.onClose();
  }

  onError(error) {
    this.#lock.release();
    super.onError(error);
  }
}

class StreamIterator {
  #lock;
  #preventsCancel;
  /** The promise of the latest call, and how many calls wait for earlier ones. Each starts only when the one before has settled. */
  #latest = undefined;
  #waitingCount = 0;

  constructor(source, preventsCancel) {
    this.#lock = source.acquire();
    this.#preventsCancel = preventsCancel;
  }

  #inTurn(step, value) {
    if (this.#waitingCount === 0 && !(this.#lock.source?.requests.length > 0)) return (this.#latest = step.call(this, value));
    const proceed = () => step.call(this, value);
    const settled = () => void this.#waitingCount--;
    this.#waitingCount++;
    this.#latest = this.#latest.then(proceed, proceed);
    return this.#latest.finally(settled);
  }

  #next() {
    const { source } = this.#lock;
    if (source === null) return Promise.resolve({ value: undefined, done: true });
    if (source.hasQueued) return Promise.resolve({ value: source.takeQueued(), done: false });
    const request = new IteratedRead(this.#lock);
    source.read(request);
    // The standard takes one more job here, in which the source may be pulled again.
    return request.promise.then();
  }

  async #return(value) {
    const cancelled = this.#preventsCancel ? undefined : this.#lock.source?.cancel(value);
    this.#lock.release();
    await cancelled;
    return { value, done: true };
  }

  static #refusal() {
    return Promise.reject(new TypeError('Value of "this" must be an iterator of a ReadableStream'));
  }

  next() {
    return isObject(this) && #lock in this ? this.#inTurn(this.#next) : StreamIterator.#refusal();
  }

  return(value) {
    if (!(isObject(this) && #lock in this)) return StreamIterator.#refusal();
    const result = this.#inTurn(this.#return, value);
    // Cancelling may take a while, and all later calls wait for it.
    this.#waitingCount++;
    return result;
  }
}

const AsyncIteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}).prototype);
delete StreamIterator.prototype.constructor;
Object.defineProperties(Object.setPrototypeOf(StreamIterator.prototype, AsyncIteratorPrototype), {
  next: { enumerable: true },
  return: { enumerable: true },
  [Symbol.toStringTag]: { value: "ReadableStream AsyncIterator", configurable: true },
});

module.exports = { ReadableStreamBYOBReader, ReadableStreamDefaultReader, StreamIterator };
