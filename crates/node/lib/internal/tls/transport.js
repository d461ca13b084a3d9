// What carries a TLS connection that is laid over a socket or a stream that the program already has. Each of these has the
// members of a `Handle` that `TlsHandle` uses.

const { Buffer } = require("buffer");
const { errnoOf } = require("internal/errno");
const { Handle } = require("internal/handle");
const loop = require("internal/loop");
const { Socket, handleOf, lendHandle, noteActivity } = require("internal/net/socket");

/** A plain socket's own handle. The socket stays its owner, and sees no more of the bytes. */
class LentHandle {
  #socket;
  #handle;
  #onRead = null;
  /** What the socket had already read, in order. */
  #early = [];

  constructor(socket) {
    this.#socket = socket;
    this.#handle = lendHandle(socket);
    this.#handle.lendsChunks = true;
    for (let chunk; socket.readableLength > 0 && (chunk = socket.read()) !== null; ) this.#early.push(Buffer.from(chunk));
  }

  get fd() {
    return this.#handle.fd;
  }

  get isFree() {
    noteActivity(this.#socket, 0);
    return this.#handle.isFree;
  }

  get backlogSize() {
    return this.#handle.backlogSize;
  }

  set referenced(isReferenced) {
    this.#handle.referenced = isReferenced;
  }

  #receive = (chunk) => {
    noteActivity(this.#socket, chunk?.length ?? 0);
    this.#onRead(chunk);
  };

  startReading(onRead) {
    this.#onRead = onRead;
    if (this.fd < 0) return;
    if (this.#early.length === 0) return void this.#handle.startReading(this.#receive);
    loop.defer(() => {
      while (this.#onRead !== null && this.#early.length > 0) this.#onRead(this.#early.shift());
      if (this.#onRead !== null) this.startReading(this.#onRead);
    });
  }

  stopReading() {
    this.#onRead = null;
    this.#handle.stopReading();
  }

  write(bytes, callback) {
    if (this.fd < 0) callback(errnoOf("EBADF"));
    else this.#handle.write(bytes, callback);
  }

  shutDown(callback) {
    if (this.fd < 0) callback();
    else this.#handle.shutDown(callback);
  }

  close() {
    this.#onRead = null;
    this.#socket.destroy();
  }
}

/** Any duplex stream. */
class StreamTransport {
  #stream;
  #onRead = null;
  /** Chunks, and at last `null`. A stream may give one within a write, and that must not re-enter the session's code. */
  #arrived = [];
  #isScheduled = false;
  isFree = false;
  backlogSize = 0;

  constructor(stream) {
    this.#stream = stream;
    const arrive = (chunk) => {
      this.#arrived.push(typeof chunk === "string" ? errnoOf("EINVAL") : chunk);
      this.#schedule();
    };
    stream.on("data", arrive).on("end", () => arrive(null)).on("close", () => arrive(null));
  }

  /** That of the socket beneath, if there is one, for its addresses and options. */
  get fd() {
    return (this.#stream instanceof Socket ? handleOf(this.#stream)?.fd : undefined) ?? -1;
  }

  set referenced(isReferenced) {
    this.#stream[isReferenced ? "ref" : "unref"]?.();
  }

  #schedule() {
    if (this.#onRead === null) return void this.#stream.pause();
    if (this.#isScheduled || this.#arrived.length === 0) return;
    this.#isScheduled = true;
    // Until the turn comes, the stream would hand over all that it can get.
    this.#stream.pause();
    loop.defer(() => {
      this.#isScheduled = false;
      while (this.#onRead !== null && this.#arrived.length > 0) this.#onRead(this.#arrived.shift());
      if (this.#onRead !== null) this.#stream.resume();
    });
  }

  startReading(onRead) {
    if (this.#onRead !== null) return;
    this.#onRead = onRead;
    if (this.#arrived.length === 0) this.#stream.resume();
    else this.#schedule();
  }

  stopReading() {
    this.#onRead = null;
  }

  write(bytes, callback) {
    if (this.#stream.destroyed || this.#stream.writableEnded) return void callback(errnoOf("EPIPE"));
    this.#stream.write(bytes, (error) => callback(error ? (error.errno < 0 ? error.errno : errnoOf("EPIPE")) : undefined));
  }

  shutDown(callback) {
    this.#stream.end();
    callback();
  }

  close() {
    this.#onRead = null;
    this.#stream.destroy();
  }
}

/** A socket's handle is taken only if none of the socket's own writes could come after those of TLS. */
function transportOver(stream) {
  const isPlain = stream instanceof Socket && handleOf(stream) instanceof Handle && stream.writableLength === 0 && !stream._readableState.ended;
  return isPlain ? new LentHandle(stream) : new StreamTransport(stream);
}

module.exports = { LentHandle, transportOver };
