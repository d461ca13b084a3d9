// A readable stream of any values, and its controller.

const { invalidState } = require("internal/web_streams/common");
const { SizedQueue } = require("internal/web_streams/queue");
const { Source } = require("internal/web_streams/source");
const { INSPECT, behindProxy, checkPermit, exposeAsInterface, isObject, showAs } = require("internal/webidl");

class ValueSource extends Source {
  queue = new SizedQueue();
  sizeOf;

  /** With no `size` function, each chunk counts as one. */
  constructor(algorithms, highWaterMark, size = undefined) {
    super(algorithms, highWaterMark);
    this.sizeOf = size;
  }

  get queuedSize() {
    return this.queue.totalSize;
  }

  get hasQueued() {
    return !this.queue.isEmpty;
  }

  clearQueue() {
    this.queue.clear();
  }

  takeQueued() {
    const chunk = this.queue.shift();
    this.isDisturbed = true;
    if (this.isCloseRequested && this.queue.isEmpty) this.close();
    else this.pullIfNeeded();
    return chunk;
  }

  readWhileReadable(request) {
    if (!this.queue.isEmpty) return request.onChunk(this.takeQueued());
    this.requests.push(request);
    return this.pullIfNeeded();
  }

  /** If the chunk's size is refused, it fails the stream and throws. */
  enqueue(chunk) {
    if (!this.isOpen) return;
    if (this.requests.length > 0) this.requests.shift().onChunk(chunk);
    else if (this.sizeOf === undefined) this.queue.push(chunk, 1);
    else this.#enqueueMeasured(chunk, this.sizeOf);
    this.pullIfNeeded();
  }

  #enqueueMeasured(chunk, measure) {
    try {
      const size = measure(chunk);
      // The program's function may have ended the stream.
      if (this.state === "readable" || !(size >= 0 && size < Infinity)) this.queue.push(chunk, size);
    } catch (error) {
      this.fail(error);
      throw error;
    }
  }

  requestClose() {
    if (!this.isOpen) return;
    this.closeWhenDrained();
    if (this.queue.isEmpty) this.close();
  }
}

let sourceOf;
const own = (value) => sourceOf(value) ?? behindProxy(sourceOf, value, "ReadableStreamDefaultController");

function checkOpen(source) {
  if (!source.isOpen) throw invalidState("Controller is already closed");
  return source;
}

class ReadableStreamDefaultController {
  #source;

  static {
    sourceOf = (value) => (isObject(value) && #source in value ? value.#source : undefined);
  }

  constructor(permit = undefined, source = undefined) {
    checkPermit(permit);
    this.#source = source;
  }

  get desiredSize() {
    return own(this).desiredSize;
  }

  close() {
    checkOpen(own(this)).requestClose();
  }

  enqueue(chunk = undefined) {
    checkOpen(own(this)).enqueue(chunk);
  }

  error(error = undefined) {
    own(this).fail(error);
  }

  [INSPECT](...context) {
    return showAs(this, {}, ...context);
  }
}
exposeAsInterface(ReadableStreamDefaultController);

module.exports = { ReadableStreamDefaultController, ValueSource };
