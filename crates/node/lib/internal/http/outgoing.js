// `http.OutgoingMessage`: what a response and a client's request have in common. Names with an underscore are those of
// Node's that widely used middleware reads.

const { Buffer } = require("buffer");
const { Stream } = require("stream");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { tokensOf } = require("internal/http/parser");

const STATE = Symbol("outgoing");
const TOKEN = /^[\^`|~!#$%&'*+.\w-]+$/;
/** A line break in a value would let the text around it become a header. */
const NOT_FIELD_TEXT = /[^\t\x20-\x7e\x80-\xff]/;

function validateHeaderName(name, label = "Header name") {
  if (typeof name !== "string" || !TOKEN.test(name)) {
    throw codedError(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${name}"]`);
  }
}

function validateText(text, what) {
  if (NOT_FIELD_TEXT.test(text)) throw codedError(TypeError, "ERR_INVALID_CHAR", `Invalid character in ${what}`);
  return text;
}

function validateHeaderValue(name, value) {
  if (value === undefined) throw codedError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  validateText(`${value}`, `header content ["${name}"]`);
}

/** Pairs of a name and a value, from an object, a list of pairs, or a flat list. */
function pairsOf(headers) {
  if (!Array.isArray(headers)) return Object.entries(headers ?? {});
  if (Array.isArray(headers[0])) return headers;
  if (headers.length % 2 !== 0) throw invalidValue("headers", headers);
  return Array.from({ length: headers.length / 2 }, (_, index) => headers.slice(2 * index, 2 * index + 2));
}

/** A flat list of names and strings. They are checked here, since a value may have changed since it was set. */
function fieldsOf(pairs, unique = []) {
  const fields = [];
  for (const [name, value] of pairs) {
    validateHeaderName(name);
    const values = !Array.isArray(value) ? [value] : ["cookie", ...unique].includes(name.toLowerCase()) ? [value.join("; ")] : value;
    for (const item of values) fields.push(name, validateText(`${item}`, `header content ["${name}"]`));
  }
  return fields;
}

const serialize = (fields) => fields.reduce((text, part, index) => text + part + (index % 2 === 0 ? ": " : "\r\n"), "");

function OutgoingMessage(options) {
  Stream.call(this);
  this.socket = null;
  this.writable = true;
  this.destroyed = false;
  this.finished = false;
  this.sendDate = false;
  this.shouldKeepAlive = true;
  this.chunkedEncoding = false;
  this.useChunkedEncodingByDefault = true;
  this._header = null;
  this._headerSent = false;
  this._hasBody = true;
  this._contentLength = null;
  this._closed = false;
  this.strictContentLength = false;
  this[STATE] = {
    /** From each name in lower case to the name as it was given and the value. */
    headers: new Map(),
    /** Defaults that the program has removed. */
    removed: new Set(),
    /** Writes that wait for a socket. */
    queue: [],
    /** Headers whose values share one line. */
    unique: options?.uniqueHeaders?.map(keyOf) ?? [],
    rejectsStrayBody: Boolean(options?.rejectNonStandardBodyWrites),
    bodyLength: 0,
    trailers: "",
    needsDrain: false,
    hasFlushed: false,
    error: null,
  };
}

function requireUnsent(message, verb) {
  if (message._header) throw codedError(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${verb} headers after they are sent to the client`);
}

/** Fixes the head, and with it how the body is framed and whether the connection is kept. */
function storeHead(message, firstLine, keepAliveSeconds) {
  const { headers, removed, unique } = message[STATE];
  const fields = fieldsOf(headers.values(), unique);
  const lacks = (name) => !headers.has(name) && !removed.has(name);
  const framing = [];
  if (headers.has("transfer-encoding")) {
    message.chunkedEncoding = message._hasBody && tokensOf(fields, "transfer-encoding").includes("chunked");
    if (message._hasBody && !message.chunkedEncoding) message.shouldKeepAlive = false;
  } else if (message._hasBody && !headers.has("content-length")) {
    if (message._contentLength !== null && lacks("content-length") && !headers.has("trailer")) {
      if (message.useChunkedEncodingByDefault || message._contentLength > 0) framing.push("Content-Length", message._contentLength);
      else if (message.req !== undefined) message.shouldKeepAlive = false;
    } else if (message.useChunkedEncodingByDefault && lacks("transfer-encoding")) {
      framing.push("Transfer-Encoding", "chunked");
      message.chunkedEncoding = true;
    } else if (message.req !== undefined) {
      // Only the end of the connection can then mark the end of a response.
      message.shouldKeepAlive = false;
    }
  }
  if (message.sendDate && lacks("date")) fields.push("Date", new Date().toUTCString());
  if (headers.has("connection") && tokensOf(fields, "connection").includes("close")) message.shouldKeepAlive = false;
  if (lacks("connection")) {
    fields.push("Connection", message.shouldKeepAlive ? "keep-alive" : "close");
    if (message.shouldKeepAlive && keepAliveSeconds > 0 && lacks("keep-alive")) fields.push("Keep-Alive", `timeout=${keepAliveSeconds}`);
  }
  message._header = `${firstLine}\r\n${serialize([...fields, ...framing])}\r\n`;
}

/** Sends bytes, or Latin-1 text, with the head before them if that has not gone yet. */
function send(message, parts, callback) {
  const { socket, [STATE]: state } = message;
  if (!message._headerSent) parts.unshift(message._header);
  message._headerSent = true;
  if (socket === null) return state.queue.push([parts, callback]) < 0;
  if (socket.destroyed || !socket.writable) {
    if (callback) process.nextTick(callback, codedError(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed"));
    return false;
  }
  socket.cork();
  const hasRoom = parts.reduce((_, part, index) => socket.write(part, "latin1", index === parts.length - 1 ? callback : undefined), true);
  socket.uncork();
  return hasRoom;
}

function attachSocket(message, socket) {
  message.socket = socket;
  socket._httpMessage = message;
  message.emit("socket", socket);
  for (const [parts, callback] of message[STATE].queue.splice(0)) send(message, parts, callback);
  if (!socket.writableNeedDrain) notifyDrain(message);
}

function notifyDrain(message) {
  if (!message[STATE].needsDrain || message.finished) return;
  message[STATE].needsDrain = false;
  message.emit("drain");
}

function emitClose(message) {
  if (message._closed) return;
  message.destroyed = message._closed = true;
  message.emit("close");
}

function toBytes(chunk, encoding) {
  if (typeof chunk === "string") return Buffer.from(chunk, encoding ?? undefined);
  if (chunk === null) throw codedError(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
  if (!(chunk instanceof Uint8Array)) throw invalidType("chunk", "of type string or an instance of Buffer or Uint8Array", chunk);
  return chunk;
}

function frame(message, bytes) {
  if (!message._hasBody || bytes.length === 0) return [""];
  return message.chunkedEncoding ? [`${bytes.length.toString(16)}\r\n`, bytes, "\r\n"] : [bytes];
}

/** Counts bytes of the body, and refuses them if the program has asked for that. */
function admit(message, bytes, isLast) {
  const state = message[STATE];
  const length = state.bodyLength + bytes.length;
  if (!message._hasBody && state.rejectsStrayBody && length > 0) {
    throw codedError(Error, "ERR_HTTP_BODY_NOT_ALLOWED", "Adding content for this request method or response status is not allowed.");
  }
  const promised = message.strictContentLength && message._hasBody ? Number(message.getHeader("content-length")) : NaN;
  if (length > promised || (isLast && length < promised)) {
    throw codedError(Error, "ERR_HTTP_CONTENT_LENGTH_MISMATCH", `The body has ${length} bytes, but its Content-Length is ${promised}`);
  }
  state.bodyLength = length;
}

/** Any duplex may stand in for a socket, so this uses only what they all have. */
function closeAfterWrites(socket) {
  socket.end(() => socket.destroy());
}

function refuseLateWrite(message, callback) {
  const error = codedError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end");
  const isHeard = !message.destroyed;
  process.nextTick(() => (callback?.(error), isHeard && !message._closed && message.emit("error", error)));
  return false;
}

const keyOf = (name) => validate.string(name, "name").toLowerCase();

extend(OutgoingMessage, Stream, {
  setHeader(name, value) {
    requireUnsent(this, "set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this[STATE].headers.set(name.toLowerCase(), [name, value]);
    return this;
  },

  appendHeader(name, value) {
    validateHeaderValue(name, value);
    const known = this[STATE].headers.get(keyOf(name));
    return known ? this.setHeader(known[0], [known[1], value].flat()) : this.setHeader(name, value);
  },

  setHeaders(headers) {
    const cookies = [];
    for (const [name, value] of headers) {
      if (name.toLowerCase() === "set-cookie") this.setHeader(name, (cookies.push(value), cookies.flat()));
      else this.setHeader(name, value);
    }
    return this;
  },

  getHeader(name) {
    return this[STATE].headers.get(keyOf(name))?.[1];
  },

  getHeaders() {
    const headers = { __proto__: null };
    for (const [key, [, value]] of this[STATE].headers) headers[key] = value;
    return headers;
  },

  getHeaderNames() {
    return [...this[STATE].headers.keys()];
  },

  getRawHeaderNames() {
    return [...this[STATE].headers.values()].map(([name]) => name);
  },

  hasHeader(name) {
    return this[STATE].headers.has(keyOf(name));
  },

  removeHeader(name) {
    requireUnsent(this, "remove");
    this[STATE].headers.delete(keyOf(name));
    this[STATE].removed.add(keyOf(name));
  },

  addTrailers(headers) {
    this[STATE].trailers = serialize(fieldsOf(pairsOf(headers)));
  },

  flushHeaders() {
    if (!this._header) this._implicitHeader();
    send(this, [""]);
  },

  write(chunk, encoding, callback) {
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    const bytes = toBytes(chunk, encoding);
    if (this.finished) return refuseLateWrite(this, callback);
    if (!this._header) this._implicitHeader();
    admit(this, bytes, false);
    const hasRoom = send(this, frame(this, bytes), callback);
    this[STATE].needsDrain ||= !hasRoom;
    return hasRoom;
  },

  end(chunk, encoding, callback) {
    if (typeof chunk === "function") [chunk, callback] = [undefined, chunk];
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    const bytes = chunk ? toBytes(chunk, encoding) : new Uint8Array(0);
    if (this.finished) {
      if (chunk) refuseLateWrite(this, callback);
      else if (this.writableFinished && callback) process.nextTick(callback, codedError(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished"));
      else if (callback) this.once("finish", callback);
      return this;
    }
    if (!this._header) {
      this._contentLength = bytes.length;
      this._implicitHeader();
    }
    admit(this, bytes, true);
    if (callback) this.once("finish", callback);
    this.finished = true;
    send(this, [...frame(this, bytes), this.chunkedEncoding ? `0\r\n${this[STATE].trailers}\r\n` : ""], (error) => {
      this[STATE].hasFlushed = !error;
      if (!error) this.emit("finish");
    });
    while (this.socket?.writableCorked > 0) this.socket.uncork();
    this.emit("prefinish");
    return this;
  },

  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this[STATE].error = error ?? null;
    if (this.socket) this.socket.destroy(error);
    else this.once("socket", (socket) => socket.destroy(error));
    return this;
  },

  setTimeout(milliseconds, callback) {
    if (callback) this.on("timeout", callback);
    if (this.socket) this.socket.setTimeout(milliseconds);
    else this.once("socket", (socket) => socket.setTimeout(milliseconds));
    return this;
  },

  cork() {
    this.socket?.cork();
  },

  uncork() {
    this.socket?.uncork();
  },

  pipe() {
    this.emit("error", codedError(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable"));
  },
});

const GETTERS = {
  connection: (message) => message.socket,
  headersSent: (message) => Boolean(message._header),
  closed: (message) => message._closed,
  errored: (message) => message[STATE].error,
  writableEnded: (message) => message.finished,
  writableFinished: (message) => message[STATE].hasFlushed,
  writableNeedDrain: (message) => message[STATE].needsDrain && !message.finished && !message.destroyed,
  writableLength: (message) => message.socket?.writableLength ?? 0,
  writableCorked: (message) => message.socket?.writableCorked ?? 0,
  writableHighWaterMark: (message) => message.socket?.writableHighWaterMark ?? 64 * 1024,
  writableObjectMode: () => false,
};
for (const [name, read] of Object.entries(GETTERS)) {
  Object.defineProperty(OutgoingMessage.prototype, name, { get() { return read(this); }, configurable: true });
}

/** Sets headers that were given all at once: they replace earlier ones, but a name may come twice among them. */
function mergeHeaders(message, headers) {
  const pairs = pairsOf(headers);
  for (const [name] of pairs) message[STATE].headers.delete(keyOf(name));
  for (const [name, value] of pairs) message.appendHeader(name, value);
}

module.exports = {
  OutgoingMessage, attachSocket, closeAfterWrites, emitClose, fieldsOf, mergeHeaders, notifyDrain, pairsOf, requireUnsent,
  serialize, storeHead, validateHeaderName, validateHeaderValue, validateText,
};
