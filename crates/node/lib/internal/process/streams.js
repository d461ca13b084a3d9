// Streams over descriptors that other processes share, such as the standard ones.

const { Buffer } = require("buffer");
const { briefSystemError } = require("internal/errors");
const { extend } = require("internal/extend");
const { Handle } = require("internal/handle");
const output = require("internal/process/output");
const { isStandardTerminal } = require("internal/process/stdio");
const { beforeSaving } = require("internal/snapshot/state");
const thread = require("internal/worker/thread");
const { Readable, Writable } = require("stream");

const HANDLE = Symbol("handle");
const AWAITS_DRAIN = Symbol("awaitsDrain");

function InputStream(fd, options) {
  // With no reading ahead, pausing leaves the rest of the input for a child process or for the shell.
  Readable.call(this, { highWaterMark: 0, ...options });
  this.fd = fd;
  this.bytesRead = 0;
  this[HANDLE] = new Handle(fd, true);
  this[HANDLE].owner = this;
}

function receive(stream, chunk) {
  stream[HANDLE].stopReading();
  if (typeof chunk === "number") return void stream.destroy(briefSystemError(chunk, "read"));
  stream.bytesRead += chunk?.length ?? 0;
  stream.push(chunk);
}

extend(InputStream, Readable, {
  _read() {
    const state = this._readableState;
    if (state.wasPaused && !state.readableListening) state.reading = false;
    else this[HANDLE].startReading((chunk) => receive(this, chunk));
  },

  /** Once it is paused, it no longer keeps the process alive. */
  pause() {
    if (!this._readableState.readableListening) {
      this[HANDLE].stopReading();
      this._readableState.reading = false;
    }
    return Readable.prototype.pause.call(this);
  },

  _destroy(error, callback) {
    this[HANDLE].release();
    callback(error);
  },

  ref() {
    this[HANDLE].referenced = true;
    return this;
  },

  unref() {
    this[HANDLE].referenced = false;
    return this;
  },
});

/**
 * It keeps no writes of its own. Each goes straight to `output`, so that it stays in order with the console and the other
 * stream, and is sent at exit. Callbacks and "drain" therefore follow that file's backlog.
 */
function OutputStream(fd) {
  Writable.call(this, { decodeStrings: false });
  this.fd = fd;
  this.bytesWritten = 0;
  this[AWAITS_DRAIN] = false;
}

const toError = (failure) => (failure === undefined ? null : briefSystemError(failure, "write"));

extend(OutputStream, Writable, {
  _write(chunk, encoding, callback) {
    const isForConsole = output.state.isPrinting;
    this.bytesWritten += Buffer.byteLength(chunk, encoding);
    let [hasReturned, error] = [false, null];
    output.send(this.fd, encoding === "utf8" || encoding === "buffer" ? chunk : Buffer.from(chunk, encoding), (failure) => {
      if (failure === undefined) return;
      if (isForConsole && this.listenerCount("error") === 0) output.noteLoss(failure);
      else if (hasReturned) this.destroy(toError(failure));
      else error = toError(failure);
    });
    hasReturned = true;
    callback(error);
  },

  write(chunk, encoding, callback) {
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    const onTaken = typeof callback !== "function" ? undefined : (error) => {
      if (error) callback(error);
      else output.whenSent(this.fd, (failure) => callback(toError(failure)));
    };
    const hasRoom = Writable.prototype.write.call(this, chunk, encoding, onTaken);
    if (output.backlogSize(this.fd) === 0 || output.backlogSize(this.fd) < this.writableHighWaterMark) return hasRoom;
    if (!this[AWAITS_DRAIN]) {
      this[AWAITS_DRAIN] = true;
      output.whenSent(this.fd, () => {
        this[AWAITS_DRAIN] = false;
        this.emit("drain");
      });
    }
    return false;
  },

  _final(callback) {
    output.whenSent(this.fd, () => {
      output.shutDown(this.fd);
      callback();
    });
  },

  get writableLength() {
    return this._writableState.length + output.backlogSize(this.fd);
  },

  get writableNeedDrain() {
    return this[AWAITS_DRAIN] || this._writableState.needDrain;
  },

  /** Output keeps the process alive only until it is sent, which exiting would wait for too. */
  ref() {
    return this;
  },

  unref() {
    return this;
  },
});

/** The standard output and error can be written to even after a `destroy` or a failure. */
function reopen(error, callback) {
  callback(error);
  this._writableState = new Writable.WritableState({ decodeStrings: false }, this);
}

/** Makes the stream what the descriptor now calls for. It gives a function that undoes what it set up outside it. */
function connect(stream, fd, isTerminal) {
  const Type = isTerminal ? require("tty")[fd === 0 ? "ReadStream" : "WriteStream"] : fd === 0 ? InputStream : OutputStream;
  const encoding = stream._readableState?.encoding;
  Type.call(Object.setPrototypeOf(stream, Type.prototype), fd);
  if (fd === 0) {
    if (encoding) stream.setEncoding(encoding);
    return () => stream[HANDLE].release();
  }
  Object.assign(stream, { _isStdio: true, _destroy: reopen, destroySoon: stream.destroy });
  return isTerminal ? require("internal/process/signals").onSignal("SIGWINCH", () => stream._refreshSize()) : undefined;
}

/** A module in a snapshot may keep the stream, so the same object serves the next process. */
function createStream(fd) {
  if (fd === 0 && thread.id !== 0) return thread.createInput();
  const stream = {};
  const disconnect = connect(stream, fd, isStandardTerminal(fd));
  beforeSaving(() => {
    disconnect?.();
    connect(stream, fd, false);
    return () => isStandardTerminal(fd) && connect(stream, fd, true);
  });
  return stream;
}

module.exports = { InputStream, OutputStream, createStream };
