// Streams over descriptors that other processes share, such as the standard ones. None is ever made non-blocking.

const { readIfReady } = binding("tty");
const { Buffer } = require("buffer");
const { errnoOf } = require("internal/errno");
const { briefSystemError, isFailure } = require("internal/errors");
const { extend } = require("internal/extend");
const loop = require("internal/loop");
const { beforeSaving, oncePerProcess } = require("internal/snapshot/state");
const { Readable, Writable } = require("stream");

const STATE = Symbol("input");
const WRITE = Symbol("write");
const readBuffer = oncePerProcess(() => Buffer.allocUnsafeSlow(64 * 1024));

function InputStream(fd, options) {
  // With no reading ahead, pausing leaves the rest of the input for a child process or for the shell.
  Readable.call(this, { highWaterMark: 0, ...options });
  this.fd = fd;
  this[STATE] = { hold: new loop.Hold(), isWatched: false };
}

function stopReading(stream) {
  const state = stream[STATE];
  state.hold.active = false;
  if (state.isWatched) loop.unwatch(stream.fd);
  state.isWatched = false;
}

function readOnce(stream) {
  const state = stream[STATE];
  if (!state.hold.active) return;
  const count = readIfReady(stream.fd, readBuffer());
  if (count === errnoOf("EAGAIN") || count === errnoOf("EINTR")) {
    const failure = state.isWatched ? undefined : loop.watch(stream.fd, (isReadable) => isReadable && readOnce(stream));
    if (isFailure(failure)) return stream.destroy(briefSystemError(failure, "read"));
    state.isWatched = true;
    return;
  }
  stopReading(stream);
  if (count < 0) return stream.destroy(briefSystemError(count, "read"));
  stream.push(count === 0 ? null : Buffer.from(readBuffer().subarray(0, count)));
}

extend(InputStream, Readable, {
  _read() {
    const state = this._readableState;
    if (state.wasPaused && !state.readableListening) return void (state.reading = false);
    this[STATE].hold.active = true;
    loop.defer(readOnce, this);
  },

  /** Once it is paused, it no longer keeps the process alive. */
  pause() {
    if (!this._readableState.readableListening) {
      stopReading(this);
      this._readableState.reading = false;
    }
    return Readable.prototype.pause.call(this);
  },

  _destroy(error, callback) {
    stopReading(this);
    callback(error);
  },

  ref() {
    this[STATE].hold.referenced = true;
    return this;
  },

  unref() {
    this[STATE].hold.referenced = false;
    return this;
  },
});

/** `write(fd, data)` writes all of it at once, or gives a negated error number. */
function OutputStream(fd, write) {
  Writable.call(this, { decodeStrings: false });
  this.fd = fd;
  this[WRITE] = write;
}

extend(OutputStream, Writable, {
  _write(chunk, encoding, callback) {
    const failure = this[WRITE](this.fd, encoding === "utf8" || encoding === "buffer" ? chunk : Buffer.from(chunk, encoding));
    callback(isFailure(failure) ? briefSystemError(failure, "write") : undefined);
  },
});

/** The standard output and error can be written to even after an `end`, a `destroy` or a failure. */
function reopen(error, callback) {
  callback(error);
  this._writableState = new Writable.WritableState({ decodeStrings: false }, this);
}

/** Makes the stream what the descriptor now calls for. It gives a function that undoes what it set up outside it. */
function connect(stream, fd, write, isTerminal) {
  const Type = isTerminal ? require("tty")[fd === 0 ? "ReadStream" : "WriteStream"] : fd === 0 ? InputStream : OutputStream;
  const encoding = stream._readableState?.encoding;
  Type.call(Object.setPrototypeOf(stream, Type.prototype), fd);
  if (fd === 0) {
    if (encoding) stream.setEncoding(encoding);
    return () => stopReading(stream);
  }
  Object.assign(stream, { [WRITE]: write, _isStdio: true, _destroy: reopen, destroySoon: stream.destroy });
  return isTerminal ? require("internal/process/signals").onSignal("SIGWINCH", () => stream._refreshSize()) : undefined;
}

/** A module in a snapshot may keep the stream, so the same object serves the next process. */
function createStream(fd, write) {
  const { isTerminal } = binding("process");
  const stream = {};
  const disconnect = connect(stream, fd, write, isTerminal(fd));
  beforeSaving(() => {
    disconnect?.();
    for (const key of ["isTTY", "isRaw", "columns", "rows"]) delete stream[key];
    connect(stream, fd, write, false);
    return () => isTerminal(fd) && connect(stream, fd, write, true);
  });
  return stream;
}

module.exports = { InputStream, OutputStream, createStream };
