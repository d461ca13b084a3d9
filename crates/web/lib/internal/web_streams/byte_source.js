// A readable stream of bytes, and its controller. A reader may bring its own buffers, which the underlying source then fills.
//
// A buffer has one owner at a time: each is transferred when it passes between the program and the stream.

const { isPool } = require("internal/buffer/pool");
const { codedError, invalidType } = require("internal/coded_errors");
const { kindOf } = require("internal/util/kinds");
const { invalidState } = require("internal/web_streams/common");
const { Source } = require("internal/web_streams/source");
const { INSPECT, PERMIT, behindProxy, checkPermit, exposeAsInterface, isObject, requireArguments, showAs, toSize } = require("internal/webidl");

const typedArrayName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag).get;
const badAmount = (message) => codedError(RangeError, "ERR_INVALID_ARG_VALUE", message);

/** The view's class, as it was before any subclass. */
const classOf = (view) => libraryScope[typedArrayName.call(view) ?? "DataView"];

function checkView(view, name) {
  if (!ArrayBuffer.isView(view) || kindOf(view.buffer) !== "ArrayBuffer") {
    throw invalidType(name, "an instance of Buffer, TypedArray, or DataView over an ArrayBuffer", view);
  }
  return view;
}

function checkFilledView(view, name) {
  if (checkView(view, name).buffer.byteLength === 0 || view.byteLength === 0) throw invalidState(`${name} ArrayBuffer is zero-length or detached`);
  return view;
}

/** A buffer that waits to be filled. */
class Target {
  filled = 0;

  /** `reader` is "default", "byob", or "none" once that reader has gone. `least` is how many bytes it waits for. */
  constructor(buffer, offset, length, least, View, reader) {
    this.buffer = buffer;
    this.bufferLength = buffer.byteLength;
    this.offset = offset;
    this.length = length;
    this.least = least;
    this.View = View;
    this.elementSize = View.BYTES_PER_ELEMENT ?? 1;
    this.reader = reader;
  }

  get hasPartialElement() {
    return this.filled % this.elementSize !== 0;
  }

  get unfilled() {
    return new Uint8Array(this.buffer, this.offset + this.filled, this.length - this.filled);
  }

  toView() {
    return new this.View(this.buffer, this.offset, this.filled / this.elementSize);
  }
}

class ByteSource extends Source {
  /** @type {Uint8Array[]} */
  #chunks = [];
  /** @type {Target[]} */
  #targets = [];
  #autoAllocatedSize;
  /** The program's view of the first target: `{ request, source, view }`. */
  #offer = null;
  queuedSize = 0;

  constructor(algorithms, highWaterMark, autoAllocatedSize = undefined) {
    super(algorithms, highWaterMark);
    this.#autoAllocatedSize = autoAllocatedSize;
  }

  get hasQueued() {
    return this.queuedSize > 0;
  }

  clearQueue() {
    this.#withdrawOffer();
    this.#targets = [];
    this.#chunks = [];
    this.queuedSize = 0;
  }

  onRelease() {
    this.#targets.splice(1);
    if (this.#targets.length > 0) this.#targets[0].reader = "none";
  }

  /** @returns {{ request: ReadableStreamBYOBRequest, view: Uint8Array } | null} */
  get offer() {
    if (this.#offer === null && this.#targets.length > 0) {
      this.#offer = { request: undefined, source: this, view: this.#targets[0].unfilled };
      this.#offer.request = new ReadableStreamBYOBRequest(PERMIT, this.#offer);
    }
    return this.#offer;
  }

  #withdrawOffer() {
    if (this.#offer !== null) this.#offer.source = this.#offer.view = null;
    this.#offer = null;
  }

  #queue(chunk) {
    this.#chunks.push(chunk);
    this.queuedSize += chunk.length;
  }

  #onDrained() {
    if (this.queuedSize === 0 && this.isCloseRequested) this.close();
    else this.pullIfNeeded();
  }

  takeQueued() {
    const chunk = this.#chunks.shift();
    this.isDisturbed = true;
    this.queuedSize -= chunk.length;
    this.#onDrained();
    return chunk;
  }

  readWhileReadable(request) {
    if (this.hasQueued) return request.onChunk(this.takeQueued());
    const size = this.#autoAllocatedSize;
    try {
      if (size !== undefined) this.#targets.push(new Target(new ArrayBuffer(size), 0, size, 1, Uint8Array, "default"));
    } catch (error) {
      return request.onError(error);
    }
    this.requests.push(request);
    return this.pullIfNeeded();
  }

  /** `least` counts the view's elements. */
  readInto(view, least, request) {
    this.isDisturbed = true;
    if (this.state === "errored") return request.onError(this.storedError);
    const [{ byteOffset, byteLength }, View] = [view, classOf(view)];
    let target;
    try {
      target = new Target(view.buffer.transferToFixedLength(), byteOffset, byteLength, least * (View.BYTES_PER_ELEMENT ?? 1), View, "byob");
    } catch (error) {
      return request.onError(error);
    }
    const isFirst = this.#targets.length === 0;
    if (isFirst && this.state === "closed") return request.onClose(target.toView());
    if (isFirst && this.hasQueued && this.#fill(target)) {
      this.#onDrained();
      return request.onChunk(target.toView());
    }
    if (isFirst && this.isCloseRequested) return request.onError(this.#failForLackOfBytes());
    this.#targets.push(target);
    this.requests.push(request);
    return isFirst ? this.pullIfNeeded() : undefined;
  }

  #failForLackOfBytes() {
    const error = invalidState("Partial read");
    this.fail(error);
    return error;
  }

  /** Moves queued bytes to the target, and says whether it now has enough. If it has, it ends with a whole element. */
  #fill(target) {
    const most = Math.min(target.length, target.filled + this.queuedSize);
    const whole = most - (most % target.elementSize);
    const isEnough = whole >= target.least;
    for (const goal = isEnough ? whole : most; target.filled < goal; ) {
      const [chunk] = this.#chunks;
      const count = Math.min(goal - target.filled, chunk.length);
      target.unfilled.set(count === chunk.length ? this.#chunks.shift() : chunk.subarray(0, count));
      if (count < chunk.length) this.#chunks[0] = chunk.subarray(count);
      this.queuedSize -= count;
      target.filled += count;
    }
    return isEnough;
  }

  /** Gives the targets that are done. They are committed only afterwards, since that may run the program's code. */
  #fillTargets() {
    const done = [];
    while (this.#targets.length > 0 && this.hasQueued && this.#fill(this.#targets[0])) done.push(this.#targets.shift());
    return done;
  }

  #commit(targets) {
    for (const target of targets) this.requests.shift()?.[this.state === "closed" ? "onClose" : "onChunk"](target.toView());
  }

  /** The first target's reader has gone, so the next reader gets its bytes. */
  #salvageFirstTarget() {
    const { buffer, offset, filled } = this.#targets.shift();
    if (filled > 0) this.#queue(new Uint8Array(buffer, offset, filled).slice());
  }

  /** The chunk's buffer is transferred, unless it is the pool that small Buffers share. */
  enqueue(chunk) {
    if (!this.isOpen) return;
    const { buffer, byteOffset, byteLength } = chunk;
    const isShared = isPool(buffer);
    const bytes = new Uint8Array(isShared ? buffer : buffer.transferToFixedLength(), byteOffset, byteLength);
    this.enqueueOwn(isShared ? bytes.slice() : bytes);
  }

  /** For a plain `Uint8Array` that is not empty, and whose buffer nothing else refers to. */
  enqueueOwn(chunk) {
    if (!this.isOpen) return;
    const first = this.#targets[0];
    if (first !== undefined) {
      if (first.buffer.detached) throw invalidState("Destination ArrayBuffer is detached");
      this.#withdrawOffer();
      first.buffer = first.buffer.transferToFixedLength();
      if (first.reader === "none") this.#salvageFirstTarget();
    }
    if (this.lock?.bringsBuffers) {
      this.#queue(chunk);
      this.#commit(this.#fillTargets());
    } else {
      while (this.requests.length > 0 && this.hasQueued) this.requests.shift().onChunk(this.takeQueued());
      if (this.requests.length === 0) this.#queue(chunk);
      else {
        this.#targets.shift();
        this.requests.shift().onChunk(chunk);
      }
    }
    this.pullIfNeeded();
  }

  requestClose() {
    if (!this.isOpen) return;
    if (this.hasQueued) return this.closeWhenDrained();
    if (this.#targets[0]?.hasPartialElement) throw this.#failForLackOfBytes();
    this.close();
  }

  /** For the library's own streams: closes, and gives back any buffers that readers have brought. */
  finish() {
    if (this.isOpen && !this.hasQueued && this.#targets[0]?.hasPartialElement) return void this.#failForLackOfBytes();
    this.requestClose();
    if (this.state === "closed" && this.#targets.length > 0) this.respond(0);
  }

  #checkCount(count, name) {
    if (this.state === "closed" ? count !== 0 : count === 0) {
      throw codedError(TypeError, "ERR_INVALID_ARG_VALUE", `${name} must ${count === 0 ? "not " : ""}be 0 when the stream is ${this.state}`);
    }
  }

  respond(count) {
    const [target] = this.#targets;
    this.#checkCount(count, "bytesWritten");
    if (target.filled + count > target.length) throw badAmount("bytesWritten is more than the view has room for");
    this.#accept(target, target.buffer, count);
  }

  respondWithNewView(view) {
    const [target] = this.#targets;
    this.#checkCount(view.byteLength, "The view's length");
    if (view.byteOffset !== target.offset + target.filled) throw badAmount("The view does not start where the request's view does");
    if (view.buffer.byteLength !== target.bufferLength) throw badAmount("The view's buffer has another length than the request's");
    if (target.filled + view.byteLength > target.length) throw badAmount("The view is longer than the request's");
    this.#accept(target, view.buffer, view.byteLength);
  }

  #accept(target, buffer, count) {
    target.buffer = buffer.transferToFixedLength();
    this.#withdrawOffer();
    target.filled += count;
    if (this.state === "closed") {
      if (target.reader === "none") this.#targets.shift();
      if (this.lock?.bringsBuffers) this.#commit(this.#targets.splice(0, this.requests.length));
    } else if (target.reader === "none") {
      this.#salvageFirstTarget();
      this.#commit(this.#fillTargets());
    } else if (target.filled >= target.least) {
      this.#targets.shift();
      const spare = target.filled % target.elementSize;
      target.filled -= spare;
      if (spare > 0) this.#queue(target.unfilled.slice(0, spare));
      this.#commit([target, ...this.#fillTargets()]);
    }
    this.pullIfNeeded();
  }
}

let sourceOf, offerOf;
const own = (value) => sourceOf(value) ?? behindProxy(sourceOf, value, "ReadableByteStreamController");
const ownOffer = (value) => offerOf(value) ?? behindProxy(offerOf, value, "ReadableStreamBYOBRequest");

function checkOpen(source) {
  if (!source.isOpen) throw invalidState(source.isCloseRequested ? "Controller is already closed" : "ReadableStream is already closed");
  return source;
}

class ReadableByteStreamController {
  #source;

  static {
    sourceOf = (value) => (isObject(value) && #source in value ? value.#source : undefined);
  }

  constructor(permit = undefined, source = undefined) {
    checkPermit(permit);
    this.#source = source;
  }

  get byobRequest() {
    return own(this).offer?.request ?? null;
  }

  get desiredSize() {
    return own(this).desiredSize;
  }

  close() {
    checkOpen(own(this)).requestClose();
  }

  enqueue(chunk) {
    const source = own(this);
    checkFilledView(chunk, "chunk");
    checkOpen(source).enqueue(chunk);
  }

  error(error = undefined) {
    own(this).fail(error);
  }

  [INSPECT](...context) {
    return showAs(this, {}, ...context);
  }
}

/** Gives the offer's stream. */
function checkAnswerable({ source }, view) {
  if (source === null) throw invalidState("This BYOB request has been invalidated");
  if (view.buffer.detached) throw invalidState("Viewed ArrayBuffer is detached");
  return source;
}

class ReadableStreamBYOBRequest {
  #offer;

  static {
    offerOf = (value) => (isObject(value) && #offer in value ? value.#offer : undefined);
  }

  constructor(permit = undefined, offer = undefined) {
    checkPermit(permit);
    this.#offer = offer;
  }

  get view() {
    return ownOffer(this).view;
  }

  respond(bytesWritten) {
    const offer = ownOffer(this);
    requireArguments(arguments.length, "bytesWritten");
    const count = toSize(bytesWritten, "bytesWritten");
    checkAnswerable(offer, offer.view).respond(count);
  }

  respondWithNewView(view) {
    checkAnswerable(ownOffer(this), checkView(view, "view")).respondWithNewView(view);
  }

  [INSPECT](...context) {
    return showAs(this, { view: this.view }, ...context);
  }
}

[ReadableByteStreamController, ReadableStreamBYOBRequest].forEach(exposeAsInterface);

module.exports = { ByteSource, ReadableByteStreamController, ReadableStreamBYOBRequest, checkFilledView };
