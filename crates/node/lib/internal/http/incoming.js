// `http.IncomingMessage`.

const { Readable } = require("stream");
const { extend } = require("internal/extend");

/** Of these, only the first counts. */
const SINGLE = new Set(`age authorization content-length content-type etag expires from host if-modified-since
  if-unmodified-since last-modified location max-forwards proxy-authorization referer retry-after server user-agent`.split(/\s+/));

function distinct(fields) {
  const values = { __proto__: null };
  for (let index = 0; index < fields.length; index += 2) (values[fields[index].toLowerCase()] ??= []).push(fields[index + 1]);
  return values;
}

function joined(fields, joinsAll) {
  const headers = {};
  for (let index = 0; index < fields.length; index += 2) {
    const [name, value] = [fields[index].toLowerCase(), fields[index + 1]];
    if (name === "set-cookie") (headers[name] ??= []).push(value);
    else if (!Object.hasOwn(headers, name)) headers[name] = value;
    else if (joinsAll || !SINGLE.has(name)) headers[name] += (name === "cookie" ? "; " : ", ") + value;
  }
  return headers;
}

function IncomingMessage(socket) {
  Readable.call(this, { highWaterMark: socket?.readableHighWaterMark });
  this.socket = socket;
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

  setTimeout(milliseconds, callback) {
    if (callback) this.on("timeout", callback);
    this.socket.setTimeout(milliseconds);
    return this;
  },

  _read() {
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
      if (!this._sparesSocket) this.socket?.destroy();
    }
    // A peer that hangs up must not end a program that does not listen for it.
    process.nextTick(callback, this.listenerCount("error") > 0 ? error : null);
  },

  /** Throws away the rest of a body that nobody will read. */
  _dump() {
    this._dumped = true;
    this.removeAllListeners("data");
    this.resume();
  },
});

function receiveHead(message, { minorVersion, fields }, joinsDuplicates) {
  message.httpVersionMajor = 1;
  message.httpVersionMinor = minorVersion;
  message.httpVersion = `1.${minorVersion}`;
  message.rawHeaders = fields;
  message.headers = joined(fields, joinsDuplicates);
  return message;
}

/** Runs a program's listeners. The parser must finish its step even if they throw, or the connection would hang. */
function throwingLater(action) {
  try {
    action();
  } catch (error) {
    process.nextTick(() => {
      throw error;
    });
  }
}

function receiveBody(message, bytes) {
  if (!message._dumped && !message.destroyed) throwingLater(() => message.push(bytes) || message.socket.pause());
}

function receiveEnd(message, trailers) {
  message.complete = true;
  if (trailers.length > 0) Object.assign(message, { rawTrailers: trailers, trailers: joined(trailers) });
  message.push(null);
  message.socket.resume();
}

const connectionReset = (message) => Object.assign(new Error(message), { code: "ECONNRESET" });

module.exports = { IncomingMessage, connectionReset, receiveBody, receiveEnd, receiveHead, throwingLater };
