// The Readable class.

const { invalidType, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { Stream } = require("internal/stream/base");
const errors = require("internal/stream/errors");
const { destroyStream, finished } = require("internal/stream/finished");
const { defineMembers, destroy, exposeState, fail, lifecycleMembers, setUp } = require("internal/stream/lifecycle");
const { pipe, unpipe } = require("internal/stream/pipe");
const { ReadableState, push, read, scheduleFill, scheduleReadable, startFlowing, unshift } = require("internal/stream/reading");
const { webAdaptersFor } = require("internal/stream/web_kinds");
const { nextTick } = require("internal/ticks");
const { StringDecoder } = require("string_decoder");

function beginReading(stream) {
  if (stream._readableState.needReadable) scheduleFill(stream, stream._readableState);
}

function takeReadingMethods(stream, { read }) {
  if (typeof read === "function") stream._read = read;
}

function Readable(options) {
  if (!(this instanceof Readable)) return new Readable(options);
  Stream.call(this, options);
  this._readableState = new ReadableState(options);
  setUp(this, options, takeReadingMethods, beginReading);
}
extend(Readable, Stream, {});

/** When the last "readable" listener has gone, "data" listeners take over. */
function reviewMode(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.resumeScheduled && !state.wasPaused) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

async function* chunksOf(stream, destroysOnReturn) {
  let wake;
  /** `null` once it has ended well. */
  let outcome;
  const onReadable = () => wake?.();
  stream.on("readable", onReadable);
  const stopWatching = finished(stream, { writable: false }, (error) => {
    outcome = error ?? null;
    wake?.();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (outcome === null) return;
      else if (outcome !== undefined) throw outcome;
      else await new Promise((resolve) => (wake = resolve));
    }
  } finally {
    if ((outcome || destroysOnReturn) && (outcome === undefined || stream._readableState.autoDestroy)) {
      destroyStream(stream);
    } else {
      stream.removeListener("readable", onReadable);
      stopWatching();
    }
  }
}

function on(type, listener) {
  Stream.prototype.on.call(this, type, listener);
  const state = this._readableState;
  if (type === "data") {
    state.readableListening = this.listenerCount("readable") > 0;
    if (state.flowing !== false) this.resume();
  } else if (type === "readable" && !state.endEmitted && !state.readableListening) {
    state.readableListening = state.needReadable = true;
    state.flowing = state.emittedReadable = false;
    if (state.length > 0) scheduleReadable(this, state);
    else if (!state.reading) nextTick(() => this.read(0));
  }
  return this;
}

function off(type, listener) {
  Stream.prototype.removeListener.call(this, type, listener);
  if (type === "readable") nextTick(reviewMode, this);
  return this;
}

defineMembers(Readable.prototype, lifecycleMembers, {
  on,
  addListener: on,
  off,
  removeListener: off,

  removeAllListeners(...types) {
    Stream.prototype.removeAllListeners.apply(this, types);
    if (types[0] === "readable" || types[0] === undefined) nextTick(reviewMode, this);
    return this;
  },

  _read() {
    throw errors.notImplemented("_read");
  },

  read(size) {
    return read(this, this._readableState, size);
  },

  push(chunk, encoding) {
    return push(this, this._readableState, chunk, encoding);
  },

  unshift(chunk, encoding) {
    return unshift(this, this._readableState, chunk, encoding);
  },

  pipe(target, options) {
    return pipe(this, target, options);
  },

  unpipe(target) {
    return unpipe(this, target);
  },

  destroy(error, callback) {
    return destroy(this, error, callback);
  },

  setEncoding(encoding) {
    const state = this._readableState;
    state.decoder = new StringDecoder(encoding);
    state.encoding = state.decoder.encoding;
    if (state.objectMode) return this;
    const text = state.buffer.map((chunk) => state.decoder.write(chunk)).join("") + (state.ended ? state.decoder.end() : "");
    state.buffer = text === "" ? [] : [text];
    state.length = text.length;
    return this;
  },

  resume() {
    const state = this._readableState;
    if (state.destroyed) return this;
    state.wasPaused = false;
    if (state.flowing) return this;
    state.flowing = !state.readableListening;
    if (!state.resumeScheduled) nextTick(startFlowing, this, state);
    state.resumeScheduled = true;
    return this;
  },

  pause() {
    const state = this._readableState;
    if (state.destroyed) return this;
    state.wasPaused = true;
    if (state.flowing === false) return this;
    state.flowing = false;
    this.emit("pause");
    return this;
  },

  isPaused() {
    return this._readableState.wasPaused || this._readableState.flowing === false;
  },

  wrap(source) {
    let isPaused = false;
    source.on("data", (chunk) => {
      if (this.push(chunk) || !source.pause) return;
      isPaused = true;
      source.pause();
    });
    source.on("end", () => this.push(null));
    source.on("error", (error) => fail(this, error));
    source.on("close", () => this._readableState.ended || this.destroy());
    this._read = () => {
      if (!isPaused) return;
      isPaused = false;
      source.resume?.();
    };
    for (const key of Object.keys(source)) {
      if (this[key] === undefined && typeof source[key] === "function") this[key] = source[key].bind(source);
    }
    return this;
  },

  iterator(options = {}) {
    const destroysOnReturn = validate.object(options, "options").destroyOnReturn !== false;
    const stream = typeof this.read === "function" ? this : Readable.wrap(this, { objectMode: true });
    return Object.assign(chunksOf(stream, destroysOnReturn), { stream });
  },

  [Symbol.asyncIterator]() {
    return Readable.prototype.iterator.call(this);
  },

  get readable() {
    const state = this._readableState;
    return Boolean(state) && state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted;
  },

  set readable(value) {
    if (this._readableState) this._readableState.readable = Boolean(value);
  },

  get readableFlowing() {
    return this._readableState?.flowing;
  },

  set readableFlowing(value) {
    if (this._readableState) this._readableState.flowing = value;
  },
});

exposeState(Readable.prototype, "_readableState", {
  readableAborted: (state) => state.readable !== false && Boolean(state.destroyed || state.errored) && !state.endEmitted,
  readableBuffer: (state) => state.buffer,
  readableDidRead: (state) => state.dataEmitted,
  readableEncoding: (state) => state.encoding,
  readableEnded: (state) => state.endEmitted,
  readableHighWaterMark: (state) => state.highWaterMark,
  readableLength: (state) => state.length,
  readableObjectMode: (state) => state.objectMode,
});

/** Makes a stream of the class `Type` that reads from an iterable. */
function fromIterable(Type, iterable, options) {
  const source = typeof iterable === "string" || iterable instanceof require("buffer").Buffer ? [iterable] : iterable;
  const isAsync = typeof source?.[Symbol.asyncIterator] === "function";
  if (!isAsync && typeof source?.[Symbol.iterator] !== "function") throw invalidType("iterable", "an instance of Iterable", iterable);
  const iterator = source[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Type({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  async function pull() {
    isPulling = true;
    try {
      for (let wantsMore = true; wantsMore; ) {
        const { value, done } = isAsync ? await iterator.next() : iterator.next();
        if (done) return void stream.push(null);
        const chunk = !isAsync && typeof value?.then === "function" ? await value : value;
        if (chunk === null) throw errors.nullChunk();
        wantsMore = stream.push(chunk);
      }
      isPulling = false;
    } catch (error) {
      stream.destroy(error);
    }
  }

  async function close(error) {
    const thrown = error && typeof iterator.throw === "function" ? await iterator.throw(error) : undefined;
    await thrown?.value;
    if (!thrown?.done) await (await iterator.return?.())?.value;
  }

  stream._read = () => isPulling || pull();
  stream._destroy = (error, callback) => close(error).then(() => nextTick(callback, error), (failure) => nextTick(callback, failure || error));
  return stream;
}

Object.assign(Readable, {
  ReadableState,
  from: (iterable, options) => fromIterable(Readable, iterable, options),
  wrap: (source, options) => {
    const destroy = (error, callback) => (destroyStream(source, error), callback(error));
    return new Readable({ objectMode: source.readableObjectMode ?? source.objectMode ?? true, ...options, destroy }).wrap(source);
  },
  ...webAdaptersFor("Readable"),
});

module.exports = { Readable, beginReading, fromIterable, takeReadingMethods };
