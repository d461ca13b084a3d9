// The Writable class.

const { Buffer, asBuffer } = require("internal/buffer/buffer");
const { codedError } = require("internal/errors");
const { extend } = require("internal/extend");
const { Stream } = require("internal/stream/base");
const errors = require("internal/stream/errors");
const {
  SideState,
  callHook,
  defineMembers,
  destroy,
  exposeState,
  fail,
  lifecycleMembers,
  recordError,
  setUp,
} = require("internal/stream/lifecycle");
const { webAdaptersFor } = require("internal/stream/web_kinds");
const { nextTick } = require("internal/ticks");

class WritableState extends SideState {
  constructor(options, stream, side) {
    super(options, side);
    this.decodeStrings = options?.decodeStrings !== false;
    /** The writes that wait their turn. */
    this.buffered = [];
    this.corked = 0;
    this.bufferProcessing = false;
    /** Whether a write is under way, with its size and its callback. */
    this.writing = false;
    this.writelen = 0;
    this.writecb = undefined;
    this.onwrite = (error) => onWritten(stream, this, error);
    /** Writes whose callbacks have not run. */
    this.pendingcb = 0;
    /** The callbacks of writes that completed at once. They share one tick. */
    this.completed = null;
    this.needDrain = false;
    this.ending = false;
    this.finalCalled = false;
    this.prefinished = false;
    this.finishScheduled = false;
    this.finished = false;
    this.endCallbacks = [];
  }

  getBuffer() {
    return [...this.buffered];
  }

  get bufferedRequestCount() {
    return this.buffered.length;
  }
}

const sizeOf = (state, chunk) => (state.objectMode ? 1 : chunk.length);

function beginWrite(state, size, callback) {
  state.writelen = size;
  state.writecb = callback;
  state.writing = state.sync = true;
}

function writeOne(stream, state, chunk, encoding, callback) {
  beginWrite(state, sizeOf(state, chunk), callback);
  stream._write(chunk, encoding, state.onwrite);
  state.sync = false;
}

function writeAll(stream, state) {
  const batch = state.buffered.splice(0);
  batch.allBuffers = batch.every((entry) => entry.encoding === "buffer");
  const callbacks = batch.map((entry) => entry.callback);
  state.pendingcb -= batch.length - 1;
  beginWrite(state, state.length, (error) => callbacks.forEach((callback) => callback?.(error)));
  stream._writev(batch, state.onwrite);
  state.sync = false;
}

const isHeldUp = (state) => state.writing || state.corked > 0 || state.errored || state.destroyed || !state.constructed;

function writeBuffered(stream, state) {
  if (state.bufferProcessing) return;
  state.bufferProcessing = true;
  try {
    while (state.buffered.length > 0 && !isHeldUp(state)) {
      if (state.buffered.length > 1 && stream._writev) {
        writeAll(stream, state);
      } else {
        const { chunk, encoding, callback } = state.buffered.shift();
        writeOne(stream, state, chunk, encoding, callback);
      }
    }
  } finally {
    state.bufferProcessing = false;
  }
}

/** Tells the writes and the calls of `end` that can no longer succeed. */
function abandonBuffered(state) {
  if (state.writing) return;
  for (const { chunk, callback } of state.buffered.splice(0)) {
    state.length -= sizeOf(state, chunk);
    callback?.(state.errored ?? errors.destroyed("write"));
  }
  for (const callback of state.endCallbacks.splice(0)) callback(state.errored ?? errors.destroyed("end"));
}

function afterFailure(stream, state, error, callback) {
  state.pendingcb--;
  callback?.(error);
  abandonBuffered(state);
  fail(stream, error);
}

function afterWrites(stream, state, callbacks) {
  if (state.completed === callbacks) state.completed = null;
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  for (const callback of callbacks) {
    state.pendingcb--;
    callback?.(state.errored ?? null);
  }
  if (state.destroyed) abandonBuffered(state);
  tryToFinish(stream, state, false);
}

function onWritten(stream, state, error) {
  if (!state.writing) return fail(stream, errors.calledTwice());
  const { sync, writecb: callback } = state;
  state.writing = false;
  state.writecb = undefined;
  state.length -= state.writelen;
  state.writelen = 0;
  if (error) {
    recordError(stream, error);
    return sync ? nextTick(afterFailure, stream, state, error, callback) : afterFailure(stream, state, error, callback);
  }
  if (state.buffered.length > 0) writeBuffered(stream, state);
  if (!sync) return afterWrites(stream, state, [callback]);
  if (state.completed === null) nextTick(afterWrites, stream, state, (state.completed = [callback]));
  // A loop of writes with no callbacks must not grow the list.
  else if (callback === undefined) state.pendingcb--;
  else state.completed.push(callback);
}

const canFinish = (state) =>
  state.ending && state.constructed && state.length === 0 && state.buffered.length === 0 && !state.writing &&
  !(state.finished || state.destroyed || state.errored || state.closeEmitted);

function finish(stream, state) {
  state.finished = true;
  for (const callback of state.endCallbacks.splice(0)) callback(null);
  stream.emit("finish");
  const reading = stream._readableState;
  if (state.autoDestroy && (!reading || (reading.autoDestroy && (reading.endEmitted || reading.readable === false)))) stream.destroy();
}

function afterFinal(stream, state, error) {
  if (error) {
    for (const callback of state.endCallbacks.splice(0)) callback(error);
    fail(stream, error, state.sync);
  } else if (canFinish(state)) {
    state.prefinished = state.finishScheduled = true;
    stream.emit("prefinish");
    nextTick(finish, stream, state);
  }
}

function tryToFinish(stream, state, mustWait) {
  if (!canFinish(state)) return;
  if (!state.finalCalled) {
    state.finalCalled = true;
    if (typeof stream._final === "function") {
      state.sync = true;
      callHook(stream, "_final", (error) => afterFinal(stream, state, error));
      state.sync = false;
    } else {
      state.prefinished = true;
      stream.emit("prefinish");
    }
  }
  if (!state.prefinished || state.finishScheduled || state.pendingcb > 0) return;
  state.finishScheduled = true;
  if (mustWait) nextTick(() => canFinish(state) && finish(stream, state));
  else if (canFinish(state)) finish(stream, state);
}

/** Gives whether there is room for more, or the error if the stream takes no more. */
function write(stream, state, chunk, encoding, callback) {
  if (chunk === null) throw errors.nullChunk();
  if (!state.objectMode) {
    if (!encoding) encoding = state.defaultEncoding;
    else if (encoding !== "buffer" && !Buffer.isEncoding(encoding)) throw errors.unknownEncoding(encoding);
    if (typeof chunk !== "string" && !ArrayBuffer.isView(chunk)) throw errors.invalidChunk(chunk);
    if (typeof chunk !== "string" || state.decodeStrings) {
      chunk = typeof chunk === "string" ? Buffer.from(chunk, encoding) : asBuffer(chunk);
      encoding = "buffer";
    }
  }
  if (state.ending || state.destroyed) {
    const error = state.ending ? codedError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end") : errors.destroyed("write");
    if (callback) nextTick(callback, error);
    fail(stream, error, true);
    return error;
  }
  state.pendingcb++;
  state.length += sizeOf(state, chunk);
  if (isHeldUp(state) || state.buffered.length > 0) state.buffered.push({ chunk, encoding, callback });
  else writeOne(stream, state, chunk, encoding, callback);
  const hasRoom = state.length < state.highWaterMark || state.length === 0;
  if (!hasRoom) state.needDrain = true;
  return hasRoom && !state.errored && !state.destroyed;
}

function beginWriting(stream) {
  writeBuffered(stream, stream._writableState);
  tryToFinish(stream, stream._writableState, false);
}

function takeWritingMethods(stream, { write, writev, final }) {
  if (typeof write === "function") stream._write = write;
  if (typeof writev === "function") stream._writev = writev;
  if (typeof final === "function") stream._final = final;
}

function Writable(options) {
  if (!(this instanceof Writable)) return new Writable(options);
  Stream.call(this, options);
  this._writableState = new WritableState(options, this);
  setUp(this, options, takeWritingMethods, beginWriting);
}
extend(Writable, Stream, {});
Object.assign(Writable, { WritableState, ...webAdaptersFor("Writable") });

// A duplex inherits only from Readable, but counts as both.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(object) {
    return Function.prototype[Symbol.hasInstance].call(this, object) || (this === Writable && object?._writableState instanceof WritableState);
  },
});

const writingMembers = {
  _writev: null,

  _write(chunk, encoding, callback) {
    if (!this._writev) throw errors.notImplemented("_write");
    this._writev([{ chunk, encoding }], callback);
  },

  write(chunk, encoding, callback) {
    if (typeof encoding === "function") return write(this, this._writableState, chunk, undefined, encoding) === true;
    return write(this, this._writableState, chunk, encoding, typeof callback === "function" ? callback : undefined) === true;
  },

  end(chunk, encoding, callback) {
    const state = this._writableState;
    if (typeof chunk === "function") [chunk, callback] = [undefined, chunk];
    else if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    let error = chunk == null ? undefined : write(this, state, chunk, encoding, undefined);
    if (typeof error === "boolean") error = undefined;
    if (state.corked > 0) {
      state.corked = 1;
      this.uncork();
    }
    if (!error && !state.ending && !state.errored && !state.destroyed) {
      state.ending = true;
      tryToFinish(this, state, true);
      state.ended = true;
    } else if (typeof callback === "function") {
      if (state.finished) error ??= codedError(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished");
      else if (state.destroyed) error ??= errors.destroyed("end");
    }
    if (typeof callback !== "function") return this;
    if (error ?? state.errored) nextTick(callback, error ?? state.errored);
    else state.endCallbacks.push(callback);
    return this;
  },

  cork() {
    this._writableState.corked++;
  },

  uncork() {
    const state = this._writableState;
    if (state.corked > 0 && --state.corked === 0) writeBuffered(this, state);
  },

  setDefaultEncoding(encoding) {
    if (!Buffer.isEncoding(encoding)) throw errors.unknownEncoding(encoding);
    this._writableState.defaultEncoding = encoding.toLowerCase();
    return this;
  },

  destroy(error, callback) {
    const state = this._writableState;
    if (state && !state.destroyed && state.buffered.length + state.endCallbacks.length > 0) nextTick(abandonBuffered, state);
    return destroy(this, error, callback);
  },

  get writable() {
    const state = this._writableState;
    return Boolean(state) && state.writable !== false && !(state.destroyed || state.errored || state.ending || state.ended);
  },

  set writable(value) {
    if (this._writableState) this._writableState.writable = Boolean(value);
  },
};

exposeState(writingMembers, "_writableState", {
  writableAborted: (state) => state.writable !== false && Boolean(state.destroyed || state.errored) && !state.finished,
  writableBuffer: (state) => state.getBuffer(),
  writableCorked: (state) => state.corked,
  writableEnded: (state) => state.ending,
  writableFinished: (state) => state.finished,
  writableHighWaterMark: (state) => state.highWaterMark,
  writableLength: (state) => state.length,
  writableNeedDrain: (state) => state.needDrain && !state.destroyed && !state.ending,
  writableObjectMode: (state) => state.objectMode,
});

defineMembers(Writable.prototype, lifecycleMembers, writingMembers, {
  pipe() {
    fail(this, codedError(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable"));
  },
});

module.exports = { Writable, WritableState, beginWriting, takeWritingMethods, writingMembers };
