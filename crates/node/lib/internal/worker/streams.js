// A worker's standard streams, which go through its parent.
//
// Output is posted as soon as it is written, so none is lost when the worker ends. Back-pressure is only advice: past a window of
// unanswered bytes, `write` gives false, and the worker asks the parent to say when it has caught up.

const { Buffer } = require("internal/buffer/buffer");
const loop = require("internal/loop");

const WINDOW = 64 * 1024;

/** A view of a larger buffer would take all of that buffer with it. */
const toMessage = (data) => (typeof data === "string" ? data : new Uint8Array(data));
const toChunk = (data) => (typeof data === "string" ? Buffer.from(data) : Buffer.from(data.buffer));

/** In a worker, it takes the place of the handle that `internal/process/output` writes to. */
class OutputToParent {
  #send;
  #unanswered = 0;
  /** For each question: how much it covers, and its callback. */
  #asked = [];
  #hold = new loop.Hold();

  /** @param {(kind: string, data?: unknown) => void} send */
  constructor(send) {
    this.#send = send;
  }

  get backlogSize() {
    return this.#unanswered > WINDOW ? this.#unanswered : 0;
  }

  /** As with a handle, an empty write is called back when all before it have gone. */
  write(data, callback) {
    if (data.length > 0 || this.backlogSize === 0) {
      this.#unanswered += data.length;
      this.#send("output", toMessage(data));
      return callback(undefined);
    }
    if (this.#asked.length === 0) this.#ask();
    this.#asked.push(callback);
    return undefined;
  }

  #ask() {
    this.#hold.active = true;
    this.#send("awaitsRoom", this.#unanswered);
  }

  onRoom(count) {
    this.#unanswered -= count;
    this.#hold.active = false;
    for (const callback of this.#asked.splice(0)) callback(undefined);
  }

  /** Nothing waits on this side. */
  flush() {}

  shutDown() {
    this.#send("output", null);
  }
}

/** Any number of workers may be piped to one stream, which is no leak to warn of. */
function pipeQuietly(source, destination) {
  const limit = destination.getMaxListeners();
  destination.setMaxListeners(0);
  source.pipe(destination, { end: false });
  destination.setMaxListeners(limit);
}

/** In the parent. */
class OutputFromWorker {
  #fd;
  #isCaptured;
  #stream;
  #hasEnded = false;
  #onRoom = [];

  constructor(fd, isCaptured) {
    this.#fd = fd;
    this.#isCaptured = isCaptured;
  }

  /** It is made only if the program wants it. */
  get stream() {
    if (this.#stream !== undefined) return this.#stream;
    this.#stream = new (require("stream").Readable)({ read: () => this.#onRoom.splice(0).forEach((callback) => callback()) });
    if (!this.#isCaptured) pipeQuietly(this.#stream, require("internal/process/stdio").streamFor(this.#fd));
    if (this.#hasEnded) this.#stream.push(null);
    return this.#stream;
  }

  /** `null` ends it. */
  take(data) {
    if (this.#hasEnded) return;
    if (data === null) {
      this.#hasEnded = true;
      this.#stream?.push(null);
    } else if (this.#isCaptured || this.#stream !== undefined) this.stream.push(toChunk(data));
    else require("internal/process/stdio").print(this.#fd, data);
  }

  whenRoom(callback) {
    if (this.#stream?.readableLength >= this.#stream?.readableHighWaterMark) this.#onRoom.push(callback);
    else require("internal/process/output").whenSent(this.#fd, callback);
  }
}

/** `worker.stdin`. Each write is complete when the worker wants more. */
function createInputToWorker(send) {
  let pending;
  const stream = new (require("stream").Writable)({
    write(chunk, _encoding, callback) {
      pending = callback;
      send("input", toMessage(chunk));
    },
    final(callback) {
      send("input", null);
      callback();
    },
  });
  return { stream, onWanted: () => [pending, (pending = undefined)][0]?.() };
}

/** A worker's `process.stdin`. Input that comes before the stream is asked for waits in it. */
function createInputFromParent(send, isOpen) {
  const hold = new loop.Hold();
  let hasTaken = false;
  const stream = new (require("stream").Readable)({
    read() {
      hold.active = true;
      if (hasTaken) send("wantsInput");
      hasTaken = false;
    },
  });
  function take(data) {
    hold.active = false;
    hasTaken = true;
    stream.push(data && toChunk(data));
  }
  if (!isOpen) take(null);
  return { stream, take };
}

module.exports = { OutputFromWorker, OutputToParent, createInputFromParent, createInputToWorker };
