// `Http2ServerResponse`: the writable side of a stream, in the shape of `http.ServerResponse`.

const { Stream } = require("stream");
const { codedError, validate } = require("internal/errors");
const { pairsOf, validateHeaderName } = require("internal/http/fields");
const { toLinks } = require("internal/http/response");
const errors = require("internal/http2/errors");
const { sensitiveHeaders } = require("internal/http2/headers");
const { streamSocketView } = require("internal/http2/socket_views");
const { STATE: STREAM_STATE } = require("internal/http2/stream");
const { oncePerProcess } = require("internal/snapshot/state");
const { nextTick } = require("internal/ticks");

const STATE = Symbol("http2 response");
/** On a stream, for the listeners below. */
const RESPONSE = Symbol("response");
const [CONTINUE, EARLY_HINTS, OK, HIGHEST_STATUS] = [100, 103, 200, 599];

const warningOf = (message) => oncePerProcess(() => process.emitWarning(message, "UnsupportedWarning"));
const warnOfStatusMessage = warningOf("Status message is not supported by HTTP/2 (RFC7540 8.1.2.4)");
const warnOfConnection = warningOf("The provided connection header is not valid, the value will be dropped from the header and will never be in use.");

const keyOf = (name) => validate.string(name, "name").trim().toLowerCase();

/** Gives its key, or `undefined` for the one header that programs written for HTTP/1 set and that is dropped. */
function checkHeader(name, value) {
  const key = keyOf(name);
  if (key[0] === ":") throw errors.pseudoHeaderNotAllowed();
  validateHeaderName(key);
  if (value == null) throw errors.headerValue(key, value);
  return key === "connection" ? void warnOfConnection() : key;
}

function checkStatus(given) {
  const status = given | 0;
  if (status >= CONTINUE && status < OK) throw errors.infoStatusNotAllowed();
  if (status < CONTINUE || status > HIGHEST_STATUS) throw errors.invalidStatus(status);
  return status;
}

function unsentHeaders(response) {
  if (response.headersSent) throw errors.headersSent();
  return response[STATE].headers;
}

/** A name in a list replaces what was set earlier, but may come twice in the list. */
function mergeHeaders(response, given) {
  if (!Array.isArray(given)) {
    for (const name of Object.keys(given)) response.setHeader(name, given[name]);
    if (given[sensitiveHeaders] !== undefined) response[STATE].headers[sensitiveHeaders] = given[sensitiveHeaders];
    return;
  }
  const pairs = pairsOf(given);
  for (const [name] of pairs) delete response[STATE].headers[keyOf(name)];
  for (const [name, value] of pairs) response.appendHeader(name, value);
}

function finish(response) {
  const state = response[STATE];
  if (state.isClosed) return;
  state.isClosed = true;
  response.emit("finish");
  response.emit("close");
}

/** The stream of a HEAD request closes with its headers, while the program still means to write the body and end it. */
function onClose() {
  const response = this[RESPONSE];
  if (!this.headRequest || !this.headersSent || response[STATE].isEnding) finish(response);
}

function onDrain() {
  this[RESPONSE].emit("drain");
}

function onTimeout() {
  this[RESPONSE].emit("timeout");
}

function onWantTrailers() {
  this.sendTrailers(this[RESPONSE][STATE].trailers);
}

class Http2ServerResponse extends Stream {
  constructor(stream, options) {
    super(options);
    this[STATE] = { stream, headers: { __proto__: null }, trailers: undefined, status: OK, sendsDate: true, isEnding: false, isDestroyed: false, isClosed: false };
    this.writable = true;
    this.req = undefined;
    stream[RESPONSE] = this;
    stream.on("drain", onDrain).on("timeout", onTimeout).on("wantTrailers", onWantTrailers).on("close", onClose);
  }

  /** Packages test this for whether the headers have gone. */
  get _header() {
    return this.headersSent;
  }

  get connection() {
    return this.socket;
  }

  get finished() {
    return this[STATE].isEnding;
  }

  get headersSent() {
    return this.stream.headersSent;
  }

  get sendDate() {
    return this[STATE].sendsDate;
  }

  set sendDate(sendsDate) {
    this[STATE].sendsDate = Boolean(sendsDate);
  }

  get socket() {
    return this[STATE].isClosed ? undefined : streamSocketView(this.stream[STREAM_STATE]);
  }

  get statusCode() {
    return this[STATE].status;
  }

  set statusCode(status) {
    this[STATE].status = checkStatus(status);
  }

  get statusMessage() {
    warnOfStatusMessage();
    return "";
  }

  set statusMessage(_) {
    warnOfStatusMessage();
  }

  get stream() {
    return this[STATE].stream;
  }

  get writableEnded() {
    return this[STATE].isEnding;
  }

  getHeader(name) {
    return this[STATE].headers[keyOf(name)];
  }

  getHeaderNames() {
    return Object.keys(this[STATE].headers);
  }

  getHeaders() {
    return { __proto__: null, ...this[STATE].headers };
  }

  hasHeader(name) {
    return keyOf(name) in this[STATE].headers;
  }

  setHeader(name, value) {
    const [headers, key] = [unsentHeaders(this), checkHeader(name, value)];
    if (key !== undefined) headers[key] = value;
    return this;
  }

  appendHeader(name, value) {
    const [headers, key] = [unsentHeaders(this), checkHeader(name, value)];
    if (key !== undefined) headers[key] = key in headers ? [headers[key], value].flat() : value;
    return this;
  }

  removeHeader(name) {
    const key = keyOf(name);
    delete unsentHeaders(this)[key];
    if (key === "date") this.sendDate = false;
  }

  setTrailer(name, value) {
    const key = checkHeader(name, value);
    if (key !== undefined) (this[STATE].trailers ??= { __proto__: null })[key] = value;
  }

  addTrailers(trailers) {
    for (const [name, value] of pairsOf(trailers)) this.setTrailer(name, value);
  }

  writeHead(status, reason, given) {
    const state = this[STATE];
    if (state.stream.closed) return this;
    const headers = unsentHeaders(this);
    if (typeof reason === "string") warnOfStatusMessage();
    else given ??= reason;
    if (typeof given === "object" && given !== null) mergeHeaders(this, given);
    state.status = checkStatus(status);
    const endStream = state.isEnding && state.trailers === undefined;
    state.stream.respond({ __proto__: null, ":status": state.status, ...headers }, { endStream, waitForTrailers: true, sendDate: state.sendsDate });
    return this;
  }

  flushHeaders() {
    if (!this.headersSent) this.writeHead(this.statusCode);
  }

  write(chunk, encoding, callback) {
    const { stream, isClosed, isEnding, isDestroyed } = this[STATE];
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    if (isDestroyed) return false;
    if (isClosed || isEnding) {
      const error = isEnding ? codedError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end") : errors.invalidStream();
      if (typeof callback === "function") nextTick(callback, error);
      if (!isClosed) this.destroy(error);
      return false;
    }
    this.flushHeaders();
    // As with HTTP/1, a body is dropped if the response cannot have one.
    if (!stream.writableEnded || stream.aborted) return stream.write(chunk, encoding, callback);
    if (typeof callback === "function") nextTick(callback);
    return true;
  }

  end(chunk, encoding, callback) {
    const state = this[STATE];
    const { stream } = state;
    if (typeof chunk === "function") [chunk, callback] = [undefined, chunk];
    else if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    const isOver = state.isClosed || state.isEnding;
    if (!isOver && chunk != null) this.write(chunk, encoding);
    state.isEnding = true;
    if (typeof callback === "function") {
      if (isOver) nextTick(callback);
      else (stream.writableEnded ? this : stream).once("finish", callback);
    }
    if (isOver) return this;
    this.flushHeaders();
    if (stream.destroyed) nextTick(finish, this);
    else stream.end();
    return this;
  }

  destroy(error) {
    if (this[STATE].isDestroyed) return;
    this[STATE].isDestroyed = true;
    this.stream.destroy(error);
  }

  cork() {
    this.stream.cork();
  }

  uncork() {
    this.stream.uncork();
  }

  setTimeout(milliseconds, callback) {
    this.stream.setTimeout(milliseconds, callback);
    return this;
  }

  createPushResponse(headers, callback) {
    validate.function(callback, "callback");
    if (this.stream.closed) return void nextTick(callback, errors.invalidStream());
    this.stream.pushStream(headers, (error, pushed) => {
      if (error) return void callback(error);
      // It has no request to take its errors.
      callback(null, new Http2ServerResponse(pushed.on("error", () => {})));
    });
  }

  /** Gives whether it was not too late. */
  writeInformation(status, headers = undefined) {
    if (this.headersSent || this.stream.closed) return false;
    const fields = { __proto__: null, ":status": validate.integer(status, "statusCode") };
    for (const [name, value] of pairsOf(headers ?? {})) {
      const key = checkHeader(name, value);
      if (key !== undefined) fields[key] = key in fields ? [fields[key], value].flat() : value;
    }
    this.stream.additionalHeaders(fields);
    return true;
  }

  writeContinue() {
    return this.writeInformation(CONTINUE);
  }

  writeEarlyHints(hints) {
    const { link, ...others } = validate.object(hints, "hints");
    const links = toLinks(link ?? []);
    return links !== "" && this.writeInformation(EARLY_HINTS, { ...others, link: links });
  }
}

for (const name of ["writableCorked", "writableFinished", "writableHighWaterMark", "writableLength", "writableNeedDrain", "writableObjectMode"]) {
  Object.defineProperty(Http2ServerResponse.prototype, name, { get() { return this.stream[name]; }, configurable: true });
}

module.exports = { Http2ServerResponse };
