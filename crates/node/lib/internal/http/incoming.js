// `http.IncomingMessage`.

const { Readable } = require("stream");
const { extend } = require("internal/extend");
const { keyOf } = require("internal/fetch/field_names");
const { nextTick } = require("internal/ticks");

/** The controller of the message's `signal`, or `true` if it was interrupted before anyone asked for that. */
const INTERRUPTION = Symbol("interruption");
/** How many fields are kept if `maxHeadersCount` is not set. */
const USUAL_MAX_FIELDS = 1000;

/** Of these, only the first counts. */
const SINGLE = new Set(`age authorization content-length content-type etag expires from host if-modified-since
  if-unmodified-since last-modified location max-forwards proxy-authorization referer retry-after server user-agent`.split(/\s+/));

function distinct(fields) {
  const values = { __proto__: null };
  for (let index = 0; index < fields.length; index += 2) (values[keyOf(fields[index])] ??= []).push(fields[index + 1]);
  return values;
}

function joined(fields, joinsAll) {
  const headers = {};
  for (let index = 0; index < fields.length; index += 2) {
    const name = keyOf(fields[index]);
    const value = fields[index + 1];
    if (name === "set-cookie") (headers[name] ??= []).push(value);
    else if (headers[name] === undefined || !Object.hasOwn(headers, name)) headers[name] = value;
    else if (joinsAll || !SINGLE.has(name)) headers[name] += (name === "cookie" ? "; " : ", ") + value;
  }
  return headers;
}

function IncomingMessage(socket) {
  Readable.call(this, { highWaterMark: socket?.readableHighWaterMark });
  // Reading ahead would call `_read`, which must mean that the program wants the body.
  this._readableState.readingMore = true;
  this.socket = this.client = socket;
  this.httpVersionMajor = null;
  this.httpVersionMinor = null;
  this.httpVersion = null;
  this.complete = false;
  this.aborted = false;
  this.upgrade = null;
  this.rawHeaders = [];
  this.headers = {};
  this.rawTrailers = [];
  this.trailers = {};
  this.url = "";
  this.method = null;
  this.statusCode = null;
  this.statusMessage = null;
  this._consuming = false;
  this._dumped = false;
  this._sparesSocket = false;
  this[INTERRUPTION] = undefined;
}

extend(IncomingMessage, Readable, {
  get connection() {
    return this.socket;
  },

  set connection(socket) {
    this.socket = socket;
  },

  get headersDistinct() {
    return distinct(this.rawHeaders);
  },

  get trailersDistinct() {
    return distinct(this.rawTrailers);
  },

  get signal() {
    if (typeof this[INTERRUPTION] !== "object") {
      const controller = new (require("internal/events/abort").AbortController)();
      if (this[INTERRUPTION]) controller.abort();
      this[INTERRUPTION] = controller;
    }
    return this[INTERRUPTION].signal;
  },

  setTimeout(milliseconds, callback) {
    if (callback) this.on("timeout", callback);
    this.socket.setTimeout(milliseconds);
    return this;
  },

  _read() {
    if (!this._consuming) this._readableState.readingMore = false;
    this._consuming = true;
    if (!this.complete && this.socket?.readable) this.socket.resume();
  },

  /** A loop or a pipeline has given up on the body. A server must still be able to say why. */
  _abandon(error) {
    this._sparesSocket = this.method !== null;
    this.destroy(error);
    if (this._sparesSocket && !this.complete) this.socket?.resume();
  },

  _destroy(error, callback) {
    if (!this.complete || !this.readableEnded) {
      this.aborted = true;
      this.emit("aborted");
      interrupt(this);
      if (!this._sparesSocket) this.socket?.destroy?.(error ?? undefined);
    }
    // A peer that hangs up must not end a program that does not listen for it.
    nextTick(() => callback(this.listenerCount("error") > 0 ? error : null));
  },

  /** Throws away the rest of a body that nobody will read. */
  _dump() {
    if (this._dumped) return;
    this._dumped = true;
    this.removeAllListeners("data");
    this.resume();
  },
});

/** Aborts the message's `signal`. */
function interrupt(message) {
  if (typeof message[INTERRUPTION] === "object") message[INTERRUPTION].abort();
  else message[INTERRUPTION] = true;
}

/** `owner` is the server or the request, which has the options. */
function receiveHead(message, { major, minor, fields }, owner) {
  const most = owner.maxHeadersCount ?? USUAL_MAX_FIELDS;
  if (most > 0 && fields.length > 2 * most) fields.length = 2 * most;
  message.httpVersionMajor = major;
  message.httpVersionMinor = minor;
  message.httpVersion = major === 1 && minor === 1 ? "1.1" : `${major}.${minor}`;
  message.rawHeaders = fields;
  message.headers = joined(fields, owner.joinDuplicateHeaders);
  return message;
}

/** Runs a program's listeners. The parser must finish its step even if they throw, or the connection would hang. */
function throwingLater(action) {
  try {
    action();
  } catch (error) {
    nextTick(() => {
      throw error;
    });
  }
}

function receiveBody(message, bytes) {
  if (!message._dumped && !message.destroyed) throwingLater(() => message.push(bytes) || message._readableState.reading || message.socket.pause());
}

function receiveEnd(message, trailers) {
  message.complete = true;
  if (trailers.length > 0) Object.assign(message, { rawTrailers: trailers, trailers: joined(trailers) });
  throwingLater(() => message.push(null));
}

const connectionReset = (message) => Object.assign(new Error(message), { code: "ECONNRESET" });

module.exports = { IncomingMessage, connectionReset, interrupt, receiveBody, receiveEnd, receiveHead, throwingLater };
