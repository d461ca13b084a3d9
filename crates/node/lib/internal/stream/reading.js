// How a readable stream fills its buffer from the source, and empties it to consumers.

const { Buffer, asBuffer } = require("internal/buffer/buffer");
const { codedError, outOfRange } = require("internal/errors");
const errors = require("internal/stream/errors");
const { SideState, fail } = require("internal/stream/lifecycle");
const { nextTick } = require("internal/ticks");
const { StringDecoder } = require("string_decoder");

const MAX_READ_SIZE = 2 ** 30;

class ReadableState extends SideState {
  constructor(options, side) {
    super(options, side);
    this.buffer = [];
    this.pipes = [];
    /** `null` until something consumes it or pauses it. */
    this.flowing = null;
    this.wasPaused = false;
    this.resumeScheduled = false;
    /** `_read` has been called, and has not yet pushed. */
    this.reading = false;
    this.readingMore = false;
    /** A consumer waits to hear of more data. */
    this.needReadable = false;
    this.emittedReadable = false;
    this.readableListening = false;
    this.dataEmitted = false;
    this.endEmitted = false;
    /** The pipes' targets that are full. */
    this.awaitDrainWriters = null;
    this.decoder = options?.encoding ? new StringDecoder(options.encoding) : null;
    this.encoding = this.decoder?.encoding ?? null;
  }

  get pipesCount() {
    return this.pipes.length;
  }
}

const hasRoom = (state) => !state.ended && (state.length < state.highWaterMark || state.length === 0);

function flow(stream) {
  const state = stream._readableState;
  while (state.flowing && stream.read() !== null);
}

function startFlowing(stream, state) {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit("resume");
  flow(stream);
  if (state.flowing && !state.reading) stream.read(0);
}

function emitReadable(stream, state) {
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit("readable");
    state.emittedReadable = false;
  }
  state.needReadable ||= !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream);
}

function scheduleReadable(stream, state) {
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  nextTick(emitReadable, stream, state);
}

function fill(stream, state) {
  for (let before = -1; state.length !== before && !state.ended && !state.reading; ) {
    if (state.length >= state.highWaterMark && !(state.flowing && state.length === 0)) break;
    before = state.length;
    stream.read(0);
  }
  state.readingMore = false;
}

function scheduleFill(stream, state) {
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  nextTick(fill, stream, state);
}

function emitData(stream, state, chunk) {
  state.awaitDrainWriters?.clear();
  state.dataEmitted = true;
  stream.emit("data", chunk);
}

const canSkipBuffer = (stream, state) => state.flowing && state.length === 0 && !state.sync && stream.listenerCount("data") > 0;

/**
 * For a source of Buffers that goes on until it is stopped. If a chunk can go straight to the listeners, the read stays open,
 * which saves the tick that would ask for the next. Gives `false` if the chunk must be pushed.
 */
function passOnIfFlowing(stream, state, chunk) {
  if (!state.reading || state.decoder !== null || state.ended || state.destroyed || state.errored || !canSkipBuffer(stream, state)) return false;
  emitData(stream, state, chunk);
  return true;
}

function accept(stream, state, chunk, atFront) {
  if (canSkipBuffer(stream, state)) {
    emitData(stream, state, chunk);
  } else {
    state.length += state.objectMode ? 1 : chunk.length;
    if (atFront) state.buffer.unshift(chunk);
    else state.buffer.push(chunk);
    if (state.needReadable) scheduleReadable(stream, state);
  }
  scheduleFill(stream, state);
}

function acceptEnd(stream, state) {
  state.reading = false;
  if (state.ended) return false;
  state.ended = true;
  const rest = state.decoder?.end();
  if (rest) {
    state.buffer.push(rest);
    state.length += state.objectMode ? 1 : rest.length;
  }
  if (state.sync) {
    scheduleReadable(stream, state);
  } else {
    state.needReadable = false;
    state.emittedReadable = true;
    emitReadable(stream, state);
  }
  return false;
}

/** A string stays one only if it is in the encoding that consumers want. */
function toChunk(state, value, encoding) {
  if (state.objectMode || value === undefined) return value;
  if (ArrayBuffer.isView(value)) return asBuffer(value);
  if (typeof value !== "string") return null;
  return (encoding || state.defaultEncoding) === state.encoding ? value : Buffer.from(value, encoding || state.defaultEncoding);
}

const isEmpty = (state, chunk) => !state.objectMode && (chunk === undefined || chunk.length === 0);

function refuse(stream, error) {
  fail(stream, error);
  return false;
}

function push(stream, state, value, encoding) {
  if (value === null) return acceptEnd(stream, state);
  let chunk = toChunk(state, value, encoding);
  if (chunk === null) return refuse(stream, errors.invalidChunk(value));
  if (!isEmpty(state, chunk)) {
    if (state.ended) return refuse(stream, codedError(Error, "ERR_STREAM_PUSH_AFTER_EOF", "stream.push() after EOF"));
    if (state.destroyed || state.errored) return false;
    if (state.decoder !== null) chunk = state.decoder.write(chunk);
  }
  state.reading = false;
  if (isEmpty(state, chunk)) scheduleFill(stream, state);
  else accept(stream, state, chunk, false);
  return hasRoom(state);
}

function unshift(stream, state, value, encoding) {
  if (value === null) return acceptEnd(stream, state);
  const chunk = toChunk(state, value, encoding);
  if (chunk === null) return refuse(stream, errors.invalidChunk(value));
  if (isEmpty(state, chunk)) return hasRoom(state);
  if (state.endEmitted) return refuse(stream, codedError(Error, "ERR_STREAM_UNSHIFT_AFTER_END_EVENT", "stream.unshift() after end event"));
  if (state.destroyed || state.errored) return false;
  accept(stream, state, state.encoding && !state.objectMode ? chunk.toString(state.encoding) : chunk, true);
  return hasRoom(state);
}

/** How much a read of `size` can have now. With no size it gets one chunk, or all of the text if it is not flowing. */
function available(state, size) {
  if (size <= 0 || state.length === 0) return 0;
  if (state.objectMode) return 1;
  if (size === undefined) return state.flowing || state.decoder === null ? state.buffer[0].length : state.length;
  return size <= state.length ? size : state.ended ? state.length : 0;
}

function take(state, count) {
  const { buffer } = state;
  state.length -= count;
  if (state.objectMode || buffer[0].length === count) return buffer.shift();
  const parts = [];
  for (let missing = count; missing > 0; missing -= parts.at(-1).length) {
    const first = buffer[0];
    if (first.length > missing) buffer[0] = first.slice(missing);
    parts.push(first.length > missing ? first.slice(0, missing) : buffer.shift());
  }
  return parts.length === 1 ? parts[0] : state.decoder !== null ? parts.join("") : Buffer.concat(parts, count);
}

function emitEnd(stream, state) {
  // `unshift` may have put something back.
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit("end");
  const writing = stream._writableState;
  if (stream.writable && stream.allowHalfOpen === false) {
    nextTick(() => stream.writable && stream.end());
  } else if (state.autoDestroy && (!writing || (writing.autoDestroy && (writing.finished || writing.writable === false)))) {
    stream.destroy();
  }
}

function askSource(stream, state) {
  state.reading = state.sync = true;
  if (state.length === 0) state.needReadable = true;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    fail(stream, error);
  }
  state.sync = false;
}

function read(stream, state, requested) {
  let size = requested === undefined || Number.isInteger(requested) ? requested : parseInt(requested, 10);
  if (Number.isNaN(size)) size = undefined;
  if (size > state.highWaterMark) {
    if (size > MAX_READ_SIZE) throw outOfRange("size", "<= 1GiB", size);
    state.highWaterMark = 2 ** Math.ceil(Math.log2(size));
  }
  if (size !== 0) state.emittedReadable = false;

  const isFull = state.length > 0 && state.length >= state.highWaterMark;
  if (size === 0 && state.needReadable && (isFull || (state.ended && state.length > 0))) {
    scheduleReadable(stream, state);
    return null;
  }
  if (state.ended && state.length === 0) {
    if (!state.endEmitted) nextTick(emitEnd, stream, state);
    return null;
  }

  const canAsk = !(state.ended || state.reading || state.destroyed || state.errored) && state.constructed;
  if (canAsk && (state.needReadable || state.length === 0 || state.length - available(state, size) < state.highWaterMark)) {
    askSource(stream, state);
  }
  const count = available(state, size);
  const chunk = count > 0 ? take(state, count) : null;
  if (count === 0 && !state.ended && state.length <= state.highWaterMark) state.needReadable = true;
  if (state.length === 0) {
    if (!state.ended) state.needReadable = true;
    else if (count !== size && !state.endEmitted) nextTick(emitEnd, stream, state);
  }
  if (count > 0 && !state.errorEmitted && !state.closeEmitted) emitData(stream, state, chunk);
  return chunk;
}

module.exports = { ReadableState, passOnIfFlowing, push, read, scheduleFill, scheduleReadable, startFlowing, unshift };
