// `fs.ReadStream` and `fs.WriteStream`. They go through the public `fs`, which programs patch.

const { Buffer } = require("buffer");
const { codedError, outOfRange, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { toDescriptor, toOptions, toPath } = require("internal/fs/arguments");
const { FileHandle, streamed } = require("internal/fs/handle");
const resources = require("internal/snapshot/resources");
const { Readable, Writable, finished } = require("stream");

const STATE = Symbol("file");
/** A write that makes no progress is tried this many more times. */
const MAX_STALLS = 5;

/** A `FileHandle` in the form of the `fs` option. Its own methods are used, so that closing it waits for them. */
function callbacksFor(handle) {
  const settle = (promise, callback, key) => promise.then((result) => callback(null, result?.[key]), callback);
  return {
    read: (_fd, bytes, offset, length, position, callback) => settle(handle.read(bytes, offset, length, position), callback, "bytesRead"),
    write: (_fd, bytes, offset, length, position, callback) => settle(handle.write(bytes, offset, length, position), callback, "bytesWritten"),
    fsync: (_fd, callback) => (handle.fd === -1 ? callback() : settle(handle.sync(), callback)),
    close: (_fd, callback) => settle(handle.close(), callback),
  };
}

/** Gives the options for the base class. */
function prepare(stream, path, given, defaultFlags) {
  const options = {};
  const source = toOptions(given);
  for (const key in source) options[key] = source[key];
  const handle = options.fd instanceof FileHandle ? options.fd : null;
  if (handle && options.fs) throw codedError(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The FileHandle with fs method is not implemented");
  const fs = handle ? callbacksFor(handle) : (options.fs ?? require("fs"));
  const [flush, autoDestroy] = [validate.boolean(options.flush ?? false, "options.flush"), options.autoClose ?? true];
  for (const [name, isNeeded] of [["open", options.fd == null], ["close", autoDestroy], ["fsync", flush]]) {
    if (isNeeded) validate.function(fs[name], `options.fs.${name}`);
  }
  /** `isBusy` is set during a read or write, which closing must wait for. */
  stream[STATE] = { fs, flush, isBusy: false, whenIdle: null, place: resources.callerPlace() };
  stream.fd = options.fd == null ? null : toDescriptor(handle?.fd ?? options.fd);
  if (stream.fd === null) Object.assign(stream, { path: toPath(path), flags: options.flags ?? defaultFlags, mode: options.mode ?? 0o666 });
  stream.start = stream.pos = options.start === undefined ? undefined : validate.integer(options.start, "start", 0);
  if (handle) {
    const stop = () => stream.destroy();
    handle.once("close", stop);
    streamed.add(handle);
    stream[STATE].release = () => (streamed.delete(handle), handle.off("close", stop));
  }
  return { ...options, autoDestroy };
}

/** Calls a function of `fs` with the stream's descriptor. */
function use(stream, name, args, callback) {
  const state = stream[STATE];
  state.isBusy = true;
  state.fs[name](stream.fd, ...args, (error, count) => {
    state.isBusy = false;
    callback(error, count);
    state.whenIdle?.();
  });
}

function closeFile(stream, error, callback) {
  const { fs, flush, release } = stream[STATE];
  if (stream.fd === null) return callback(error);
  release?.();
  const close = (earlier) => {
    fs.close(stream.fd, (failure) => callback(failure ?? earlier ?? error));
    stream.fd = null;
  };
  if (flush) fs.fsync(stream.fd, close);
  else close();
}

function stateOf(stream) {
  const state = stream._readableState ?? stream._writableState;
  if (state === undefined) throw codedError(TypeError, "ERR_INVALID_THIS", 'Value of "this" must be of type ReadStream or WriteStream');
  return state;
}

const shared = {
  _construct(callback) {
    if (this.fd !== null) return callback();
    if (this.open === shared.open) return openFile(this, callback);
    // A subclass in the old style opens the file itself, and emits "open" or "error".
    const { emit } = this;
    const settle = (error) => ((this.emit = emit), callback(error));
    this.emit = (type, ...args) => {
      if (type === "open" || type === "error") settle(type === "error" ? args[0] : undefined);
      return type === "error" || emit.call(this, type, ...args);
    };
    this.open();
  },

  open() {},

  _destroy(error, callback) {
    if (this[STATE].isBusy) this[STATE].whenIdle = () => closeFile(this, error, callback);
    else closeFile(this, error, callback);
  },

  get pending() {
    return this.fd === null;
  },

  get autoClose() {
    return stateOf(this).autoDestroy;
  },

  set autoClose(closes) {
    stateOf(this).autoDestroy = closes;
  },
};

function openFile(stream, callback) {
  stream[STATE].fs.open(stream.path, stream.flags, stream.mode, (error, fd) => {
    if (error) return callback(error);
    stream.fd = fd;
    resources.opened(fd, "file", stream.path, stream[STATE].place);
    callback();
    stream.emit("open", fd);
    stream.emit("ready");
  });
}

function ReadStream(path, given) {
  if (!(this instanceof ReadStream)) return new ReadStream(path, given);
  const options = prepare(this, path, given, "r");
  this.end = (options.end ?? Infinity) === Infinity ? Infinity : validate.integer(options.end, "end", 0);
  if (this.start > this.end) throw outOfRange("start", `<= "end" (here: ${this.end})`, this.start);
  validate.function(this[STATE].fs.read, "options.fs.read");
  this.bytesRead = 0;
  Readable.call(this, { ...options, highWaterMark: options.highWaterMark ?? 64 * 1024 });
}

extend(ReadStream, Readable, shared);
extend(ReadStream, Readable, {
  _read(size) {
    const length = Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1);
    if (length <= 0) return void this.push(null);
    const space = Buffer.allocUnsafeSlow(length);
    use(this, "read", [space, 0, length, this.pos], (error, count) => {
      if (this.destroyed) return;
      if (error) return this.autoClose ? this.destroy(error) : this.emit("error", error);
      if (this.pos !== undefined) this.pos += count;
      this.bytesRead += count;
      this.push(count === 0 ? null : count === length ? space : Buffer.from(space.buffer.slice(0, count)));
    });
  },

  close(callback) {
    if (callback) finished(this, callback);
    this.destroy();
  },
});

function WriteStream(path, given) {
  if (!(this instanceof WriteStream)) return new WriteStream(path, given);
  const options = prepare(this, path, given, "w");
  const { write, writev } = this[STATE].fs;
  if (write || !writev) validate.function(write, "options.fs.write");
  if (writev) validate.function(writev, "options.fs.writev");
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true });
  if (options.encoding) this.setDefaultEncoding(options.encoding);
}

/** @param {Buffer[]} chunks */
function writeAll(stream, chunks, callback, stalls = 0) {
  const { write, writev } = stream[STATE].fs;
  const join = () => (chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
  const bytes = writev && (chunks.length > 1 || !write) ? undefined : join();
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  use(stream, bytes ? "write" : "writev", bytes ? [bytes, 0, length, stream.pos] : [chunks, stream.pos], (error, written) => {
    if (error && error.code !== "EAGAIN") return callback(error);
    const count = error ? 0 : written;
    if (stream.pos !== undefined) stream.pos += count;
    stream.bytesWritten += count;
    if (count === length) return callback();
    if (stream.destroyed) return callback(codedError(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed"));
    if (count === 0 && stalls === MAX_STALLS) return callback(error ?? codedError(Error, "ERR_SYSTEM_ERROR", "write failed"));
    writeAll(stream, [(bytes ?? join()).subarray(count)], callback, count === 0 ? stalls + 1 : 0);
  });
}

extend(WriteStream, Writable, shared);
extend(WriteStream, Writable, {
  _write(bytes, _encoding, callback) {
    writeAll(this, [bytes], callback);
  },

  _writev(chunks, callback) {
    writeAll(this, chunks.map((entry) => entry.chunk), callback);
  },

  close(callback) {
    if (callback && this.closed) return process.nextTick(callback);
    if (callback) this.once("close", callback);
    if (!this.autoClose) this.once("finish", () => this.destroy());
    this.end();
  },

  destroySoon: Writable.prototype.end,
});

module.exports = { ReadStream, WriteStream };
