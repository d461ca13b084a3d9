// `Http2ServerRequest`: the readable side of a stream, in the shape of `http.IncomingMessage`.

const { Readable } = require("stream");
const { invalidValue, validate } = require("internal/errors");
const { streamSocketView } = require("internal/http2/socket_views");
const { STATE: STREAM_STATE } = require("internal/http2/stream");
const { nextTick } = require("internal/ticks");

const STATE = Symbol("http2 request");
/** On a stream, for the listeners below. */
const REQUEST = Symbol("request");

function onData(chunk) {
  if (!this[REQUEST].push(chunk)) this.pause();
}

function onTrailers(trailers, flags, rawTrailers) {
  const request = this[REQUEST];
  Object.assign(request.trailers, trailers);
  request.rawTrailers.push(...rawTrailers);
}

const isWhole = (stream) => stream[STREAM_STATE].exchange.hasReceivedEnd;

function onEnd() {
  if (isWhole(this)) this[REQUEST].push(null);
}

function onAborted() {
  this[REQUEST][STATE].isAborted = true;
  this[REQUEST].emit("aborted");
}

function onTimeout() {
  this[REQUEST].emit("timeout");
}

function onClose() {
  const request = this[REQUEST];
  // As with HTTP/1, a body that was cut short does not end, and only a program that listens hears of an error.
  if (!isWhole(this)) return void request.destroy(request.listenerCount("error") > 0 ? Object.assign(new Error("aborted"), { code: "ECONNRESET" }) : undefined);
  // The stream may have been paused with data in it.
  while (this.readableLength > 0) request.push(this.read());
  request.push(null);
  if (!request[STATE].isFed && request.readableFlowing === null) request.resume();
  // An iterator or a pipeline that is still at work would take "close" for a failure.
  if (request.readableLength > 0 && request.listenerCount("end") > 0) request.once("end", () => nextTick(() => request.emit("close")));
  else request.emit("close");
}

/** As with HTTP/1, a program that does not listen to the stream hears of its failure only as "aborted". */
function ignoreError() {}

class Http2ServerRequest extends Readable {
  constructor(stream, headers, options, rawHeaders) {
    super({ autoDestroy: false, ...options });
    this[STATE] = { stream, headers, rawHeaders, trailers: undefined, rawTrailers: undefined, isAborted: false, isFed: false };
    stream[REQUEST] = this;
    stream.on("trailers", onTrailers).on("end", onEnd).on("error", ignoreError).on("aborted", onAborted).on("timeout", onTimeout).on("close", onClose);
  }

  get aborted() {
    return this[STATE].isAborted;
  }

  get authority() {
    return this.headers[":authority"] ?? this.headers.host;
  }

  get complete() {
    return this.aborted || this.readableEnded || this.stream.destroyed;
  }

  get connection() {
    return this.socket;
  }

  get headers() {
    return this[STATE].headers;
  }

  get httpVersion() {
    return "2.0";
  }

  get httpVersionMajor() {
    return 2;
  }

  get httpVersionMinor() {
    return 0;
  }

  get method() {
    return this.headers[":method"];
  }

  set method(method) {
    if (validate.string(method, "method").trim() === "") throw invalidValue("method", method);
    this.headers[":method"] = method;
  }

  get rawHeaders() {
    return this[STATE].rawHeaders;
  }

  get rawTrailers() {
    return (this[STATE].rawTrailers ??= []);
  }

  get scheme() {
    return this.headers[":scheme"];
  }

  get socket() {
    return streamSocketView(this.stream[STREAM_STATE]);
  }

  get stream() {
    return this[STATE].stream;
  }

  get trailers() {
    return (this[STATE].trailers ??= {});
  }

  get url() {
    return this.headers[":path"];
  }

  set url(url) {
    this.headers[":path"] = url;
  }

  _read() {
    const state = this[STATE];
    if (!state.isFed) state.stream.on("data", onData);
    state.isFed = true;
    state.stream.resume();
  }

  setTimeout(milliseconds, callback) {
    this.stream.setTimeout(milliseconds, callback);
    return this;
  }
}

module.exports = { Http2ServerRequest };
