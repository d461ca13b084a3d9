// `http.OutgoingMessage`: what a response and a client's request have in common. Names with an underscore are those of
// Node's that widely used middleware reads.

const { Buffer } = require("buffer");
const { Stream, getDefaultHighWaterMark } = require("stream");
const { decode } = require("internal/buffer/bytes");
const { LATIN1 } = require("internal/buffer/encodings");
const { codedError, invalidType } = require("internal/errors");
const { extend } = require("internal/extend");
const { HEADERS, createHeaders, headerMethods } = require("internal/http/headers");
const { hasOwnWriting } = require("internal/net/socket");
const errors = require("internal/stream/errors");
const { nextTick } = require("internal/ticks");

const STATE = Symbol("outgoing");
/** Up to this many bytes are quicker to add to the text before them than to write by themselves. */
const LONGEST_JOINED_BODY = 2048;

const isAscii = (text) => Buffer.byteLength(text) === text.length;
const isUtf8Text = (data, encoding) => typeof data === "string" && (encoding == null || encoding === "utf8" || encoding === "utf-8");

function OutgoingMessage(options) {
  Stream.call(this);
  this.socket = null;
  this.writable = true;
  this.destroyed = false;
  this.finished = false;
  this.sendDate = false;
  this.shouldKeepAlive = true;
  this.maxRequestsOnConnectionReached = false;
  this.chunkedEncoding = false;
  this.useChunkedEncodingByDefault = true;
  this.strictContentLength = false;
  /** The size of the writes that wait for a socket. */
  this.outputSize = 0;
  this._header = null;
  this._headerSent = false;
  this._hasBody = true;
  this._contentLength = null;
  /** Whether the connection ends after this message. */
  this._last = false;
  this._closed = false;
  this._keepAliveTimeout = 0;
  this._maxRequestsPerSocket = 0;
  this[HEADERS] = createHeaders(options);
  this[STATE] = {
    /** The arguments of `transmit` for each write that waits for a socket. */
    queue: null,
    /** Tells a server how much more is queued, or how much less. */
    onQueued: options?.onQueued,
    highWaterMark: options?.highWaterMark ?? getDefaultHighWaterMark(false),
    rejectsStrayBody: Boolean(options?.rejectNonStandardBodyWrites),
    bodyLength: 0,
    corkCount: 0,
    needsDrain: false,
    hasFlushed: false,
    error: null,
  };
}

/**
 * Writes a piece of the body between two Latin-1 texts. The head is read only now, since proxy agents rewrite it while a
 * request waits for its socket.
 */
function transmit(message, hasHead, before, data, encoding, after, callback) {
  const { socket } = message;
  if (socket.destroyed || socket.writable === false) {
    if (callback) nextTick(callback, message[STATE].error ?? errors.destroyed("write"));
    return false;
  }
  if (hasHead) before = message._header + before;
  if (data.length === 0) return socket.write(before + after, "latin1", callback);
  const joinsBytes = typeof data !== "string" && data.length <= LONGEST_JOINED_BODY && before !== "" && hasOwnWriting(socket);
  if (joinsBytes) return socket.write(before + decode(data, LATIN1) + after, "latin1", callback);
  if (typeof data === "string" && encoding === "latin1") return socket.write(before + data + after, "latin1", callback);
  if (isUtf8Text(data, encoding) && isAscii(before) && isAscii(after)) return socket.write(before + data + after, "utf8", callback);
  socket.cork();
  if (before !== "") socket.write(before, "latin1");
  let hasRoom = socket.write(data, encoding, after === "" ? callback : undefined);
  if (after !== "") hasRoom = socket.write(after, "latin1", callback);
  socket.uncork();
  return hasRoom;
}

function changeQueued(message, size) {
  message.outputSize += size;
  message[STATE].onQueued?.(size);
}

function sendOrQueue(message, hasHead, before, data, encoding, after, callback) {
  const state = message[STATE];
  if (message.socket && state.queue === null) return transmit(message, hasHead, before, data, encoding, after, callback);
  (state.queue ??= []).push([hasHead, before, data, encoding, after, callback]);
  changeQueued(message, (hasHead ? (message._header?.length ?? 0) : 0) + before.length + data.length + after.length);
  return message.outputSize < state.highWaterMark;
}

/** Sends a piece of the body, framed, with the head before it if that has not gone yet. */
function send(message, data, encoding, length, ending, callback) {
  const hasHead = !message._headerSent && message._header !== null;
  message._headerSent = true;
  if (length === 0 || !message._hasBody) return sendOrQueue(message, hasHead, "", "", undefined, ending, callback);
  // Text with a byte for each character is ASCII, and so can join any head.
  if (length === data.length && isUtf8Text(data, encoding)) encoding = "latin1";
  if (!message.chunkedEncoding) return sendOrQueue(message, hasHead, "", data, encoding, ending, callback);
  return sendOrQueue(message, hasHead, `${length.toString(16)}\r\n`, data, encoding, `\r\n${ending}`, callback);
}

/** Sends Latin-1 text that comes before the head, such as "100 Continue". */
const sendInterim = (message, text, callback) => sendOrQueue(message, false, text, "", undefined, "", callback);

/** Gives the message its socket, and sends what has waited for that. */
function attachSocket(message, socket) {
  const state = message[STATE];
  message.socket = socket;
  socket._httpMessage = message;
  for (let count = 0; count < state.corkCount; count++) socket.cork();
  message.emit("socket", socket);
  const { queue } = state;
  if (queue === null) return;
  state.queue = null;
  socket.cork();
  for (const write of queue) transmit(message, ...write);
  socket.uncork();
  changeQueued(message, -message.outputSize);
  if (message.finished) message.emit("prefinish");
  else if (!socket.writableNeedDrain) notifyDrain(message);
}

function notifyDrain(message) {
  if (!message[STATE].needsDrain || message.finished) return;
  message[STATE].needsDrain = false;
  message.emit("drain");
}

function emitClose(message) {
  if (message._closed) return;
  const state = message[STATE];
  message.destroyed = message._closed = true;
  for (const write of state.queue?.splice(0) ?? []) if (write.at(-1)) nextTick(write.at(-1), state.error ?? errors.destroyed("write"));
  message.emit("close");
}

/** Marks the message as destroyed. */
function recordFailure(message, error) {
  message.destroyed = true;
  message[STATE].error = error;
}

function byteLengthOf(chunk, encoding) {
  if (typeof chunk === "string") return Buffer.byteLength(chunk, encoding ?? undefined);
  if (chunk === null) throw errors.nullChunk();
  if (!(chunk instanceof Uint8Array)) throw invalidType("chunk", "of type string or an instance of Buffer or Uint8Array", chunk);
  return chunk.length;
}

/** Counts bytes of the body, and refuses them if the program has asked for that. */
function admit(message, count, isLast) {
  const state = message[STATE];
  const length = state.bodyLength + count;
  if (!message._hasBody && state.rejectsStrayBody && (count > 0 || !isLast)) {
    throw codedError(Error, "ERR_HTTP_BODY_NOT_ALLOWED", "Adding content for this request method or response status is not allowed.");
  }
  const promised = message.strictContentLength && message._hasBody && !message.chunkedEncoding ? message[HEADERS].promisedLength : NaN;
  if (length > promised || (isLast && length < promised)) {
    const text = `Response body's content-length of ${length} byte(s) does not match the content-length of ${promised} byte(s) set in header`;
    throw codedError(Error, "ERR_HTTP_CONTENT_LENGTH_MISMATCH", text);
  }
  state.bodyLength = length;
}

/** Any duplex may stand in for a socket, so this uses only what they all have. */
function closeAfterWrites(socket) {
  if (typeof socket.destroySoon === "function") socket.destroySoon();
  else socket.end();
}

function refuseWrite(message, callback) {
  const error = message.finished ? codedError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end") : errors.destroyed("write");
  const isHeard = !message.destroyed;
  nextTick(() => {
    if (typeof callback === "function") callback(error);
    if (isHeard && !message._closed) message.emit("error", error);
  });
  return false;
}

/** A request must frame a body even if its method seldom has one, or the server would take that for the next request. */
function fixHead(message, bodyLength) {
  if (message.req === undefined && bodyLength > 0 && message.method !== "CONNECT" && !message.hasHeader("upgrade")) message.useChunkedEncodingByDefault = true;
  message._implicitHeader();
}

const uncork = (socket) => socket.uncork();

extend(OutgoingMessage, Stream, {
  ...headerMethods,

  _implicitHeader() {
    throw errors.notImplemented("_implicitHeader");
  },

  flushHeaders() {
    if (!this._header) this._implicitHeader();
    send(this, "", undefined, 0, "", undefined);
  },

  write(chunk, encoding, callback) {
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    if (typeof callback !== "function") callback = undefined;
    const length = byteLengthOf(chunk, encoding);
    if (this.finished || this.destroyed) return refuseWrite(this, callback);
    if (!this._header) fixHead(this, length);
    admit(this, length, false);
    if (!this._hasBody) {
      if (callback) nextTick(callback);
      return true;
    }
    // The writes of one tick leave together.
    if (this.socket?.writableCorked === 0) {
      this.socket.cork();
      nextTick(uncork, this.socket);
    }
    const hasRoom = send(this, chunk, encoding, length, "", callback);
    this[STATE].needsDrain ||= !hasRoom;
    return hasRoom;
  },

  end(chunk, encoding, callback) {
    if (typeof chunk === "function") [chunk, callback] = [undefined, chunk];
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    if (typeof callback !== "function") callback = undefined;
    const [state, length] = [this[STATE], chunk ? byteLengthOf(chunk, encoding) : 0];
    if (this.finished) {
      if (chunk) refuseWrite(this, callback);
      else if (state.hasFlushed) callback?.(codedError(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished"));
      else if (callback) this.once("finish", callback);
      return this;
    }
    if (!this._header) {
      this._contentLength = length;
      fixHead(this, length);
    }
    admit(this, length, true);
    if (callback) this.once("finish", callback);
    this.finished = true;
    send(this, chunk, encoding, length, this.chunkedEncoding && this._hasBody ? `0\r\n${this[HEADERS].trailers}\r\n` : "", (error) => {
      state.hasFlushed = !error;
      if (!error) this.emit("finish");
    });
    state.corkCount = 0;
    while (this.socket?.writableCorked > 0) this.socket.uncork();
    if (this.socket && state.queue === null) this.emit("prefinish");
    return this;
  },

  destroy(error) {
    if (this.destroyed) return this;
    recordFailure(this, error);
    if (this.socket) this.socket.destroy(error);
    else if (this.req !== undefined) this.once("socket", (socket) => socket.destroy(error));
    else nextTick(emitClose, this);
    return this;
  },

  setTimeout(milliseconds, callback) {
    if (callback) this.on("timeout", callback);
    if (this.socket) this.socket.setTimeout(milliseconds);
    else this.once("socket", (socket) => socket.setTimeout(milliseconds));
    return this;
  },

  cork() {
    this[STATE].corkCount++;
    this.socket?.cork();
  },

  uncork() {
    if (this[STATE].corkCount === 0) return;
    this[STATE].corkCount--;
    this.socket?.uncork();
  },

  pipe() {
    this.emit("error", codedError(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable"));
  },

  get connection() {
    return this.socket;
  },

  set connection(socket) {
    this.socket = socket;
  },

  [Symbol.for("nodejs.rejection")](error) {
    this.destroy(error);
  },
});

const GETTERS = {
  headersSent: (message) => Boolean(message._header),
  closed: (message) => message._closed,
  errored: (message) => message[STATE].error,
  writableEnded: (message) => message.finished,
  writableFinished: (message) => message[STATE].hasFlushed,
  writableNeedDrain: (message) => message[STATE].needsDrain && !message.finished && !message.destroyed,
  writableLength: (message) => message.outputSize + (message.socket?.writableLength ?? 0),
  writableCorked: (message) => message[STATE].corkCount,
  writableHighWaterMark: (message) => message.socket?.writableHighWaterMark ?? message[STATE].highWaterMark,
  writableObjectMode: () => false,
};
for (const [name, read] of Object.entries(GETTERS)) {
  Object.defineProperty(OutgoingMessage.prototype, name, { get() { return read(this); }, configurable: true });
}

module.exports = { OutgoingMessage, attachSocket, closeAfterWrites, emitClose, notifyDrain, recordFailure, sendInterim };
