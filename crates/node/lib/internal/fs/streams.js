// `fs.ReadStream` and `fs.WriteStream`. They go through the public `fs`, which programs patch.

const { Buffer } = require("buffer");
const { codedError, outOfRange, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { toDescriptor, toOptions, toPath } = require("internal/fs/arguments");
const resources = require("internal/snapshot/resources");
const { Readable, Writable, finished } = require("stream");

const STATE = Symbol("file");

/** Gives the options for the base class. */
function prepare(stream, path, given, defaultFlags) {
  const options = {};
  const source = toOptions(given);
  for (const key in source) options[key] = source[key];
  const handle = typeof options.fd === "object" ? options.fd : null;
  /** `isBusy` is set during a read or write, which closing must wait for. */
  stream[STATE] = { fs: options.fs ?? require("fs"), handle, flush: options.flush, isBusy: false, whenIdle: null, place: resources.callerPlace() };
  stream.fd = options.fd == null ? null : toDescriptor(handle?.fd ?? options.fd);
  if (stream.fd === null) Object.assign(stream, { path: toPath(path), flags: options.flags ?? defaultFlags, mode: options.mode ?? 0o666 });
  stream.start = stream.pos = options.start === undefined ? undefined : validate.integer(options.start, "start", 0);
  handle?.once("close", () => stream.destroy());
  return { ...options, autoDestroy: options.autoClose ?? true };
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
  const { fs, handle, flush } = stream[STATE];
  const { fd } = stream;
  if (fd === null) return callback(error);
  stream.fd = null;
  const close = (earlier) => {
    const done = (failure) => callback(failure ?? earlier ?? error);
    if (handle) handle.close().then(done, done);
    else fs.close(fd, done);
  };
  if (flush) fs.fsync(fd, close);
  else close();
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
    return (this._readableState ?? this._writableState)?.autoDestroy;
  },

  set autoClose(closes) {
    (this._readableState ?? this._writableState).autoDestroy = closes;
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
      this.push(count === 0 ? null : count === length ? space : Buffer.from(space.subarray(0, count)));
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
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true });
  if (options.encoding) this.setDefaultEncoding(options.encoding);
}

extend(WriteStream, Writable, shared);
extend(WriteStream, Writable, {
  _write(bytes, _encoding, callback) {
    use(this, "write", [bytes, 0, bytes.length, this.pos], (error, count) => {
      if (error) return callback(error);
      if (this.pos !== undefined) this.pos += count;
      this.bytesWritten += count;
      if (count === bytes.length) return callback();
      if (this.destroyed) return callback(codedError(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed"));
      WriteStream.prototype._write.call(this, bytes.subarray(count), "buffer", callback);
    });
  },

  _writev(chunks, callback) {
    this._write(Buffer.concat(chunks.map((entry) => entry.chunk)), "buffer", callback);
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
