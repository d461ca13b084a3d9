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

function joined(fields) {
  const headers = {};
  for (let index = 0; index < fields.length; index += 2) {
    const [name, value] = [fields[index].toLowerCase(), fields[index + 1]];
    if (name === "set-cookie") (headers[name] ??= []).push(value);
    else if (!Object.hasOwn(headers, name)) headers[name] = value;
    else if (!SINGLE.has(name)) headers[name] += (name === "cookie" ? "; " : ", ") + value;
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

  _destroy(error, callback) {
    if (!this.complete) {
      this.aborted = true;
      this.emit("aborted");
      this.socket?.destroy();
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

function receiveHead(message, { minorVersion, fields }) {
  message.httpVersionMajor = 1;
  message.httpVersionMinor = minorVersion;
  message.httpVersion = `1.${minorVersion}`;
  message.rawHeaders = fields;
  message.headers = joined(fields);
  return message;
}

function receiveBody(message, bytes) {
  if (!message._dumped && !message.destroyed && !message.push(bytes)) message.socket.pause();
}

function receiveEnd(message, trailers) {
  message.complete = true;
  if (trailers.length > 0) Object.assign(message, { rawTrailers: trailers, trailers: joined(trailers) });
  message.push(null);
  message.socket.resume();
}

const connectionReset = (message) => Object.assign(new Error(message), { code: "ECONNRESET" });

module.exports = { IncomingMessage, connectionReset, receiveBody, receiveEnd, receiveHead };
