// `Http2Stream`: a duplex stream over an exchange.
//
// A stream is *closed* once either end has reset it or both have ended it. It is destroyed when, after that, its data has been read.

const { Buffer } = require("buffer");
const { channel } = require("diagnostics_channel");
const { Duplex } = require("stream");
const { errnoOf } = require("internal/errno");
const { AbortError, briefSystemError, validate } = require("internal/errors");
const errors = require("internal/http2/errors");
const { NO_PSEUDO, OutgoingHeaders, toObject } = require("internal/http2/headers");
const { Code, DEFAULT_WEIGHT, MAX_UINT32 } = require("internal/http2/protocol");
const { setIdleTimer } = require("internal/http2/timeouts");
const { timeStream } = require("internal/http2/timing");
const loop = require("internal/loop");
const { oncePerProcess } = require("internal/snapshot/state");
const { nextTick } = require("internal/ticks");

const STATE = Symbol("http2 stream");

/** The diagnostics channels of one end, by the last words of their names. */
const channelsOf = (end, names) => Object.fromEntries(names.map((name) => [name, channel(`http2.${end}.stream.${name}`)]));

const warnOfPriority = oncePerProcess(() => {
  process.emitWarning("http2Stream.priority is longer supported after priority signalling was deprecated in RFC 9113", "DeprecationWarning", "DEP0194");
});

/** The listener of a stream's exchange. Servers and clients each extend it. */
class StreamState {
  isClosed = false;
  isAborted = false;
  /** The peer or the connection has stopped partway through the body, so the stream must not emit "end". */
  isCutShort = false;
  /** `close` has been called, so nobody is going to start reading it. */
  isDismissed = false;
  /** The exchange is over, and this has been told. */
  hasLeftWire = false;
  rstCode = Code.NO_ERROR;
  isBeingRead = false;
  /** The callback of the write that is under way. */
  afterWrite = null;
  /** Something other than the stream's own writes gives the body. */
  hasOtherSource = false;
  sentHeaders = undefined;
  sentTrailers = undefined;
  maySendTrailers = false;
  endsAfterHeaders = false;
  timer = null;

  /** @param {SessionState} owner */
  constructor(stream, owner, exchange, channels) {
    this.stream = stream;
    this.owner = owner;
    this.connection = owner.connection;
    this.exchange = exchange;
    this.channels = channels;
    this.timing = timeStream(owner, exchange);
    exchange.listener = this;
    owner.streams.add(this);
  }

  /** Lets the last data frame end the stream, with no empty one after it. */
  get isOnLastWrite() {
    const writing = this.stream._writableState;
    return writing.ending && writing.buffered.length === 0 && !this.isAborted && !this.hasOtherSource;
  }

  /** It has all of its data, and the program has yet to read the last of that. */
  get isDraining() {
    const { readableFlowing, readableLength } = this.stream;
    return this.hasLeftWire && this.exchange.hasReceivedEnd && (this.isBeingRead || readableFlowing !== null || (readableLength > 0 && !this.isDismissed));
  }

  /** Nothing more will come from the peer, though the program has not closed the stream. */
  noteLoss(code) {
    const { hasReceivedHead, hasReceivedEnd, bytesRead, expectedLength } = this.exchange;
    this.isCutShort ||= !this.isClosed && !hasReceivedEnd && (bytesRead < expectedLength || (hasReceivedHead && code !== Code.NO_ERROR));
  }

  /** Tells the subscribers of "created" or "start". */
  announce(name, headers) {
    if (this.channels[name].hasSubscribers) this.channels[name].publish({ stream: this.stream, headers });
  }

  touch() {
    this.timer?.refresh();
    this.owner.touch();
  }

  noteDataSent() {
    this.timing?.note("timeToFirstByteSent");
    this.timer?.refresh();
  }

  send(bytes, callback) {
    if (this.stream.destroyed) return void callback(errors.invalidStream());
    // The peer has said that it wants no more, and what it has answered must still be read.
    if (this.hasLeftWire || bytes.length === 0) return void nextTick(callback);
    this.afterWrite = callback;
    if (!this.exchange.isClosed) this.connection.sender.write(this.exchange, bytes);
    this.touch();
  }

  /** Ends the writable side for a message whose headers are all of it. */
  endWithHeaders() {
    this.exchange.isEnding = true;
    this.stream.end();
  }

  /** Whatever has not been written by now is abandoned, so the peer is not told that the body is complete. */
  markClosed(code) {
    const { stream } = this;
    this.isClosed = true;
    this.rstCode = code;
    if (this.timer !== null) stream.setTimeout(0).removeAllListeners("timeout");
    if (!stream._writableState.ending) {
      this.isAborted = true;
      stream.emit("aborted");
      stream.end();
      // A destroyed stream ignores `end`, and a late write is to hear that it has ended.
      stream._writableState.ending = true;
    }
    if (this.channels.close.hasSubscribers) this.channels.close.publish({ stream });
  }

  reset(code) {
    if (this.stream.destroyed) return;
    if (!this.stream.pending) return void this.connection.reset(this.exchange, code);
    this.stream.push(null);
    this.stream.once("ready", () => this.reset(code));
  }

  onData(chunk) {
    this.timing?.note("timeToFirstByte");
    this.touch();
    this.stream.push(chunk);
  }

  onEnd() {
    this.stream.push(null);
    this.stream.read(0);
  }

  onTrailers(head, flags) {
    this.touch();
    this.stream.emit("trailers", toObject(head), flags, head.fields);
    this.onEnd();
  }

  onWritten() {
    const callback = this.afterWrite;
    this.afterWrite = null;
    callback?.();
  }

  onWantTrailers() {
    if (this.exchange.isClosed) return;
    this.maySendTrailers = true;
    if (!this.stream.emit("wantTrailers")) this.stream.sendTrailers({});
  }

  /** As in Node, the session takes no more streams after this. */
  onFrameError(type, code) {
    const { stream, owner, exchange } = this;
    stream.emit("frameError", type, code, exchange.id);
    if (!exchange.isClosed && !this.isClosed) this.markClosed(code);
    this.reset(code);
    owner.session.close();
  }

  onClose(code) {
    const { stream } = this;
    this.hasLeftWire = true;
    this.noteLoss(code);
    if (!this.isClosed) this.markClosed(code);
    if (code !== Code.NO_ERROR || this.isCutShort) return void stream.destroy();
    this.onWritten();
    if (!stream.readable) return void stream.destroy();
    stream.on("end", destroyWhenFinished).push(null);
    // A server that has answered without looking at the body never will.
    if (this.connection.isServer && !this.isBeingRead && stream.readableFlowing === null) stream.resume();
    else stream.read(0);
  }

  /** Gives the error that the stream is to emit. */
  tearDown(error) {
    const { stream, owner, exchange } = this;
    const codeForError = error instanceof AbortError ? Code.CANCEL : Code.INTERNAL_ERROR;
    const code = error ? owner.failureCode || codeForError : this.isClosed ? this.rstCode : owner.failureCode;
    if (!this.isClosed) this.markClosed(code);
    if (exchange.id !== undefined) this.connection.reset(exchange, this.rstCode);
    exchange.listener = null;
    if (!this.isCutShort) stream.push(null);
    if (this.afterWrite !== null) loop.defer(this.afterWrite, briefSystemError(errnoOf("ECANCELED"), "write"));
    this.afterWrite = null;
    this.timing?.finish();
    owner.release(this);
    const failure = error ?? (code === Code.NO_ERROR || code === Code.CANCEL ? null : errors.streamError(code));
    if (failure && this.channels.error.hasSubscribers) this.channels.error.publish({ stream, error: failure });
    return failure;
  }
}

function destroyWhenFinished() {
  if (this.writableFinished) this.destroy();
  else this.once("finish", () => this.destroy());
}

const toBytes = ({ chunk, encoding }) => (typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);

function requireOpen(stream) {
  if (stream.destroyed || stream.closed) throw errors.invalidStream();
}

class Http2Stream extends Duplex {
  constructor(State, owner, exchange, options = undefined) {
    super({ ...options, allowHalfOpen: true, autoDestroy: false, decodeStrings: false, signal: undefined });
    this[STATE] = new State(this, owner, exchange);
    // Reading ahead would give the peer more room before the program has asked for anything.
    this._readableState.readingMore = true;
  }

  get aborted() {
    return this[STATE].isAborted;
  }

  get bufferSize() {
    return this.writableLength;
  }

  get closed() {
    return this[STATE].isClosed;
  }

  get endAfterHeaders() {
    return this[STATE].endsAfterHeaders;
  }

  get headersSent() {
    return this[STATE].sentHeaders !== undefined;
  }

  get headRequest() {
    return this[STATE].exchange.method === "HEAD";
  }

  get id() {
    return this[STATE].exchange.id;
  }

  get pending() {
    return this[STATE].exchange.id === undefined;
  }

  get rstCode() {
    return this[STATE].rstCode;
  }

  get sentHeaders() {
    return this[STATE].sentHeaders;
  }

  get sentInfoHeaders() {
    return this[STATE].sentInfoHeaders;
  }

  get sentTrailers() {
    return this[STATE].sentTrailers;
  }

  get session() {
    return this.destroyed ? undefined : this[STATE].owner.session;
  }

  get state() {
    const { exchange, connection } = this[STATE];
    if (this.destroyed || this.pending) return {};
    return {
      state: exchange.phase(connection.isServer),
      weight: DEFAULT_WEIGHT,
      sumDependencyWeight: 0,
      localClose: Number(exchange.hasSentEnd),
      remoteClose: Number(exchange.hasReceivedEnd),
      localWindowSize: exchange.window.available,
    };
  }

  _read() {
    const state = this[STATE];
    if (!state.isBeingRead) this._readableState.readingMore = false;
    state.isBeingRead = true;
    state.connection.consume(state.exchange);
  }

  _write(chunk, encoding, callback) {
    this[STATE].beforeWrite(chunk, encoding);
    this[STATE].send(typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk, callback);
  }

  _writev(chunks, callback) {
    this[STATE].beforeWrite(chunks, "");
    this[STATE].send(Buffer.concat(chunks.map(toBytes)), callback);
  }

  _final(callback) {
    const state = this[STATE];
    if (this.pending) return void this.once("ready", () => this._final(callback));
    if (!state.isAborted && !state.hasOtherSource) state.connection.sender.end(state.exchange);
    if (state.channels.bodySent?.hasSubscribers) state.channels.bodySent.publish({ stream: this });
    callback();
  }

  _destroy(error, callback) {
    callback(this[STATE].tearDown(error));
  }

  close(code = Code.NO_ERROR, callback = undefined) {
    const state = this[STATE];
    validate.integer(code, "code", 0, MAX_UINT32);
    if (callback !== undefined) validate.function(callback, "callback");
    state.isDismissed = true;
    if (state.isClosed) return;
    if (callback !== undefined) this.once("close", callback);
    const isStillSending = code === Code.NO_ERROR && this.writableEnded && !this.writableFinished;
    state.markClosed(code);
    if (isStillSending) this.once("finish", () => state.reset(code));
    else state.reset(code);
  }

  priority() {
    warnOfPriority();
    if (this.destroyed) throw errors.invalidStream();
  }

  sendTrailers(given) {
    const state = this[STATE];
    if (this.destroyed || state.hasLeftWire) throw errors.invalidStream();
    if (state.sentTrailers !== undefined) throw errors.trailersSent();
    if (!state.maySendTrailers) throw errors.trailersNotReady();
    const headers = new OutgoingHeaders(given);
    const head = headers.toHead(NO_PSEUDO, state.connection.options);
    state.sentTrailers = headers.object;
    state.connection.sender.sendTrailers(state.exchange, head);
    state.touch();
  }

  setTimeout(milliseconds, callback) {
    if (!this.destroyed) setIdleTimer(this, this[STATE], milliseconds, callback);
    return this;
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0) return "[Http2Stream]";
    const { id = "<pending>", closed, destroyed, state, _readableState: readableState, _writableState: writableState } = this;
    return `Http2Stream ${inspect({ id, closed, destroyed, state, readableState, writableState }, options)}`;
  }
}

module.exports = { Http2Stream, STATE, StreamState, channelsOf, requireOpen };
