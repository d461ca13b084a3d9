// `fs.Utf8Stream`: a writer for logs, which gathers small writes and rides out a busy pipe.
//
// What is written waits in one queue of bytes. `#advance` takes the next step whenever the stream is neither opening nor
// writing: a reopening, the next batch, or else whatever was waiting for the queue to empty.

const { Buffer } = require("buffer");
const EventEmitter = require("internal/emitter");
const { codedError, invalidType, invalidValue, outOfRange, validate } = require("internal/errors");
const { MAX_UINT32, toDescriptor, toPath } = require("internal/fs/arguments");
const { pauseSync } = require("internal/fs/forms");
const { isUint8Array } = require("internal/util/types");
const { dirname } = require("path");
const timers = require("timers");

const DEFAULT_MAX_WRITE = 16 * 1024;
/** `write` asks the caller to wait once this much is queued, unless `minLength` is more. */
const HIGH_WATER_MARK = 16 * 1024;
const BUSY_DELAY = 100;
const LAST_STANDARD_DESCRIPTOR = 2;

const invalidState = (reason) => codedError(Error, "ERR_INVALID_STATE", `Invalid state: ${reason}`);

function toSettings(options) {
  const { contentMode = "utf8", fs = {}, mode, retryEAGAIN = () => true } = validate.object(options, "options");
  const settings = {
    contentMode: validate.oneOf(contentMode, "options.contentMode", ["buffer", "utf8"]),
    fs: { __proto__: require("fs"), ...validate.object(fs, "options.fs") },
    mode,
    retryEAGAIN: validate.function(retryEAGAIN, "options.retryEAGAIN"),
  };
  for (const [name, fallback] of Object.entries({ append: true, fsync: false, mkdir: false, sync: false })) {
    settings[name] = validate.boolean(options[name] ?? fallback, `options.${name}`);
  }
  for (const [name, fallback] of Object.entries({ maxLength: 0, maxWrite: DEFAULT_MAX_WRITE, minLength: 0, periodicFlush: 0 })) {
    settings[name] = validate.integer(options[name] || fallback, `options.${name}`, 0, MAX_UINT32);
  }
  if (settings.minLength >= settings.maxWrite) throw outOfRange("minLength", `smaller than maxWrite (${settings.maxWrite})`, settings.minLength);
  return settings;
}

class Utf8Stream extends EventEmitter {
  #settings;
  #fd = -1;
  #file;
  #timer;
  /** @type {Uint8Array[]} */
  #queue = [];
  /** The bytes that are queued or being written. */
  #length = 0;
  /** The callbacks of `flush` that wait for the queue to empty. */
  #flushes = [];
  #isBusy = false;
  #mustReopen = false;
  #isEnding = false;
  #isDestroyed = false;
  #willDrain = false;

  static {
    for (const name of ["append", "contentMode", "fsync", "maxLength", "minLength", "mkdir", "mode", "periodicFlush", "sync"]) {
      Object.defineProperty(this.prototype, name, { get() { return this.#settings[name]; }, configurable: true });
    }
  }

  constructor(options = {}) {
    super();
    this.#settings = toSettings(options);
    const target = options.fd ?? options.dest;
    if (typeof target === "number") {
      this.#fd = toDescriptor(target);
      process.nextTick(() => this.emit("ready"));
    } else {
      this.#file = toPath(target, "options.dest");
      this.#open();
    }
    if (this.periodicFlush > 0) this.#timer = timers.setInterval(() => this.flush(), this.periodicFlush).unref();
  }

  get fd() {
    return this.#fd;
  }

  get file() {
    return this.#file;
  }

  get writing() {
    return this.#isBusy;
  }

  /** Calls a function of `fs` in the form that the stream was set to use. */
  #call(name, args, callback) {
    const { fs, sync } = this.#settings;
    if (!sync) return fs[name](...args, callback);
    let result;
    try {
      result = fs[`${name}Sync`](...args);
    } catch (error) {
      return callback(error);
    }
    callback(null, result);
  }

  /** The old file stays in use if the new one cannot be opened. */
  #open() {
    const { append, fs, mkdir, mode, sync } = this.#settings;
    const isReopening = this.#fd !== -1;
    const opened = (error, fd) => {
      this.#isBusy = false;
      if (error && sync && isReopening) process.nextTick(() => this.emit("error", error));
      if (error && sync) throw error;
      if (error) {
        this.emit("error", error);
        if (!isReopening) return this.destroy();
      } else {
        if (isReopening) fs.close(this.#fd, (failure) => failure && this.emit("error", failure));
        this.#fd = fd;
        process.nextTick(() => this.emit("ready"));
      }
      this.#advance(isReopening);
    };
    const open = (error) => (error ? opened(error) : this.#call("open", [this.#file, append ? "a" : "w", mode], opened));
    [this.#isBusy, this.#mustReopen] = [true, false];
    if (mkdir) this.#call("mkdir", [dirname(`${this.#file}`), { recursive: true }], open);
    else open();
  }

  /** Takes up to `maxWrite` bytes, in whole writes so that lines from several processes do not mix. */
  #takeBatch() {
    let [count, size] = [1, this.#queue[0].length];
    while (count < this.#queue.length && (size += this.#queue[count].length) <= this.#settings.maxWrite) count++;
    return count === 1 ? this.#queue.shift() : Buffer.concat(this.#queue.splice(0, count));
  }

  /** Puts back what was not written. */
  #account(batch, count) {
    this.#length -= count;
    if (count < batch.length) this.#queue.unshift(batch.subarray(count));
  }

  #shouldRetry(error, batch) {
    return ["EAGAIN", "EBUSY"].includes(error.code) && this.#settings.retryEAGAIN(error, batch.length, this.#length - batch.length);
  }

  #writeBatch() {
    const batch = this.#takeBatch();
    const resume = () => {
      this.#isBusy = false;
      this.#advance(true);
    };
    this.#isBusy = true;
    this.#settings.fs.write(this.#fd, batch, (error, count) => {
      this.#account(batch, error ? 0 : count);
      if (error && this.#shouldRetry(error, batch)) return timers.setTimeout(resume, BUSY_DELAY);
      try {
        if (error) throw error;
        if (this.fsync) this.#settings.fs.fsyncSync(this.#fd);
      } catch (failure) {
        this.#isBusy = false;
        return this.#fail(failure);
      }
      this.emit("write", count);
      resume();
    });
  }

  #writeAllSync(announces) {
    const { fs, fsync } = this.#settings;
    while (this.#queue.length > 0) {
      const batch = this.#takeBatch();
      let count = 0;
      try {
        count = fs.writeSync(this.#fd, batch) ?? batch.length;
      } catch (error) {
        if (!this.#shouldRetry(error, batch)) throw error;
        pauseSync(BUSY_DELAY);
      } finally {
        this.#account(batch, count);
      }
      if (fsync) fs.fsyncSync(this.#fd);
      if (announces && count > 0) this.emit("write", count);
    }
  }

  /** The bytes stay queued, for the next write to try again. */
  #fail(error) {
    const flushes = this.#flushes.splice(0);
    for (const callback of flushes) callback(error);
    if (this.#isDestroyed) this.#close();
    if (flushes.length === 0 || this.listenerCount("error") > 0) this.emit("error", error);
  }

  /** @param {boolean} owesDrain The stream was busy, so a writer may be waiting. */
  #advance(owesDrain = false) {
    if (this.#isBusy) return;
    if (this.#isDestroyed) return this.#close();
    if (this.#mustReopen) return this.#open();
    const isDue = this.#length > 0 && (this.#length >= this.minLength || this.#isEnding || this.#flushes.length > 0);
    if (isDue && !this.sync) return this.#writeBatch();
    try {
      if (isDue) this.#writeAllSync(true);
    } catch (error) {
      return this.#fail(error);
    }
    const flushes = this.#flushes.splice(0);
    if (flushes.length > 0) this.#syncToDisk((error) => flushes.forEach((callback) => callback(error)));
    else if (this.#isEnding) return this.destroy();
    if (isDue || owesDrain || flushes.length > 0) this.#drainSoon();
  }

  #drainSoon() {
    if (this.#willDrain) return;
    this.#willDrain = true;
    process.nextTick(() => {
      this.#willDrain = false;
      this.emit("drain");
    });
  }

  #syncToDisk(callback) {
    if (this.fsync) return process.nextTick(() => (callback(), this.#advance()));
    this.#isBusy = true;
    this.#settings.fs.fsync(this.#fd, (error) => {
      this.#isBusy = false;
      // Pipes and terminals have nothing to sync.
      callback(["EINVAL", "EBADF"].includes(error?.code) ? undefined : error);
      this.#advance();
    });
  }

  #close() {
    const fd = this.#fd;
    const closed = (error) => {
      if (error) return this.emit("error", error);
      if (this.#isEnding && this.#length === 0) this.emit("finish");
      this.emit("close");
    };
    // Nothing follows, so the stream stays busy.
    [this.#isBusy, this.#fd] = [true, -1];
    for (const callback of this.#flushes.splice(0)) callback(this.#length > 0 ? invalidState("Utf8Stream is destroyed") : undefined);
    const { fs } = this.#settings;
    if (fd <= LAST_STANDARD_DESCRIPTOR) process.nextTick(closed);
    else if (this.fsync) fs.close(fd, closed);
    // As in Node, a file that cannot be synced is closed all the same.
    else fs.fsync(fd, () => fs.close(fd, closed));
  }

  #checkAlive() {
    if (this.#isDestroyed) throw invalidState("Utf8Stream is destroyed");
  }

  /** @returns {boolean} Whether there is room for more. */
  write(data) {
    this.#checkAlive();
    if (this.contentMode === "buffer" && !isUint8Array(data)) throw invalidType("data", "an instance of Buffer", data);
    const bytes = Buffer.from(this.contentMode === "utf8" ? validate.string(data, "data") : data);
    if (this.maxLength > 0 && this.#length + bytes.length > this.maxLength) {
      this.emit("drop", data);
    } else if (bytes.length > 0) {
      this.#queue.push(bytes);
      this.#length += bytes.length;
      this.#advance();
    }
    return this.#length < Math.max(this.minLength, HIGH_WATER_MARK);
  }

  flush(callback = () => {}) {
    validate.function(callback, "cb");
    if (this.#isDestroyed) return callback(invalidState("Utf8Stream is destroyed"));
    // With no least length, nothing is ever held back.
    if (this.minLength === 0) return callback();
    this.#flushes.push(callback);
    this.#advance();
  }

  flushSync() {
    this.#checkAlive();
    if (this.#fd === -1) throw invalidState("Invalid file descriptor");
    this.#writeAllSync(false);
  }

  reopen(file = this.#file) {
    this.#checkAlive();
    if (this.#file === undefined) throw invalidValue("file", file, "cannot replace a descriptor that the stream was given");
    [this.#file, this.#mustReopen] = [toPath(file, "file"), true];
    this.#advance();
  }

  end() {
    this.#checkAlive();
    this.#isEnding = true;
    this.#advance();
  }

  destroy() {
    if (this.#isDestroyed) return;
    this.#isDestroyed = true;
    timers.clearInterval(this.#timer);
    this.#advance();
  }

  [Symbol.dispose]() {
    this.destroy();
  }
}

module.exports = { Utf8Stream };
