// `Http2Server` and `Http2SecureServer`.

const EventEmitter = require("events");
const net = require("net");
const tls = require("tls");
const { validate } = require("internal/errors");
const { STATUS_CODES } = require("internal/http/constants");
const http1 = require("internal/http/server");
const { toSessionOptions } = require("internal/http2/options");
const { Http2ServerRequest } = require("internal/http2/request");
const { Http2ServerResponse } = require("internal/http2/response");
const { ServerHttp2Session, packOrigins } = require("internal/http2/server_session");
const { toEntries } = require("internal/http2/settings");
const { Timeout } = require("internal/schedule");

/** The program's options, and over them what its sessions get. */
const OPTIONS = Symbol("options");
const SESSIONS = Symbol("sessions");
const REJECTION = EventEmitter.captureRejectionSymbol;
const [METHOD_NOT_ALLOWED, EXPECTATION_FAILED, SERVER_ERROR] = [405, 417, 500];
const USUAL_UNKNOWN_PROTOCOL_TIMEOUT = 10_000;
const NEEDS_HTTP2 = "HTTP/1.0 403 Forbidden\r\nContent-Type: text/plain\r\n\r\n"
  + "Missing ALPN Protocol, expected `h2` to be available.\nThis server speaks only HTTP/2, unless it is given `allowHTTP1`.\n";

function toServerOptions(given = {}) {
  const { Http2ServerRequest: Request, Http2ServerResponse: Response, unknownProtocolTimeout, origins } = validate.object(given, "options");
  if (origins !== undefined) packOrigins(validate.array(origins, "options.origins"));
  return {
    ...given,
    ...toSessionOptions(given, true),
    Http2ServerRequest: Request ?? Http2ServerRequest,
    Http2ServerResponse: Response ?? Http2ServerResponse,
    unknownProtocolTimeout: validate.integer(unknownProtocolTimeout ?? USUAL_UNKNOWN_PROTOCOL_TIMEOUT, "options.unknownProtocolTimeout", 0, 2 ** 31 - 1),
  };
}

/** The compatibility API: a stream as a request and a response like those of HTTP/1. */
function emitRequest(stream, headers, flags, rawHeaders) {
  const options = this[OPTIONS];
  const request = new options.Http2ServerRequest(stream, headers, undefined, rawHeaders);
  const response = new options.Http2ServerResponse(stream);
  response.req = request;
  if (headers[":method"] === "CONNECT") return void (this.emit("connect", request, response) || response.writeHead(METHOD_NOT_ALLOWED).end());
  if (headers.expect !== undefined) {
    if (headers.expect.toLowerCase() !== "100-continue") return void (this.emit("checkExpectation", request, response) || response.writeHead(EXPECTATION_FAILED).end());
    if (this.emit("checkContinue", request, response)) return;
    response.writeContinue();
  }
  this.emit("request", request, response);
}

function watchForRequestListener(event) {
  if (event === "request") this.removeListener("newListener", watchForRequestListener).on("stream", emitRequest);
}

function serveHttp1(server, socket) {
  const { allowHTTP1, unknownProtocolTimeout } = server[OPTIONS];
  if (allowHTTP1 === true && server instanceof tls.Server) return void http1.serve.call(server, socket);
  if (server.emit("unknownProtocol", socket)) return;
  const timer = new Timeout(() => socket.destroy(), unknownProtocolTimeout, [], false).unref();
  socket.on("error", () => socket.destroy()).once("close", () => timer.close()).resume().end(NEEDS_HTTP2);
}

function serve(socket) {
  if (socket.alpnProtocol === false || socket.alpnProtocol === "http/1.1") return void serveHttp1(this, socket);
  const options = this[OPTIONS];
  const session = new ServerHttp2Session(options, socket, this);
  this[SESSIONS].add(session);
  session.on("stream", (stream, headers, flags, rawHeaders) => void this.emit("stream", stream, headers, flags, rawHeaders));
  session.on("error", (error) => void this.emit("sessionError", error, session));
  session.on("close", () => void this[SESSIONS].delete(session));
  if (this.timeout) session.setTimeout(this.timeout).on("timeout", () => void (this.emit("timeout", session) || session.destroy()));
  if (options.origins !== undefined) session.origin(...options.origins);
  this.emit("session", session);
}

function setUp(server, options, listener) {
  server[OPTIONS] = options;
  server[SESSIONS] = new Set();
  server.timeout = 0;
  server.on("newListener", watchForRequestListener);
  if (typeof listener === "function") server.on("request", listener);
}

/** What the handler had set may say too much. */
function answerWithFailure(response) {
  for (const name of response.getHeaderNames()) response.removeHeader(name);
  response.statusCode = SERVER_ERROR;
  response.end(STATUS_CODES[SERVER_ERROR]);
}

/** The members that both kinds of server have. */
const withHttp2 = (Server) => class extends Server {
  close(callback) {
    super.close(callback);
    for (const session of this[SESSIONS]) session.close();
    return this;
  }

  setTimeout(milliseconds, callback) {
    if (callback !== undefined) this.on("timeout", validate.function(callback, "callback"));
    this.timeout = milliseconds;
    return this;
  }

  /** The sessions that are open keep theirs. */
  updateSettings(settings) {
    toEntries(validate.object(settings, "settings"));
    this[OPTIONS].settings = { ...this[OPTIONS].settings, ...settings };
  }

  [REJECTION](error, event, first, second) {
    if (event === "stream") {
      if (first.headersSent || first.closed) first.destroy(error);
      else first.respond({ ":status": SERVER_ERROR }, { endStream: true });
    } else if (event === "request") {
      if (second.headersSent || second.writableEnded) second.destroy();
      else answerWithFailure(second);
    } else {
      super[REJECTION](error, event, first, second);
    }
  }
};

class Http2Server extends withHttp2(net.Server) {
  constructor(options, listener) {
    super(options, serve);
    setUp(this, options, listener);
  }
}

class Http2SecureServer extends withHttp2(tls.Server) {
  constructor(options, listener) {
    const protocols = options.ALPNCallback ? undefined : { ALPNProtocols: options.allowHTTP1 === true ? ["h2", "http/1.1"] : ["h2"] };
    super({ noDelay: true, ...options, ...protocols }, serve);
    if (options.allowHTTP1 === true) {
      const { Http1IncomingMessage: IncomingMessage, Http1ServerResponse: ServerResponse, http1Options = {} } = options;
      http1.setUp(this, { IncomingMessage, ServerResponse, ...options, ...validate.object(http1Options, "options.http1Options") });
    }
    setUp(this, options, listener);
    this.on("tlsClientError", (error, socket) => void (this.emit("clientError", error, socket) || socket.destroy()));
  }

  close(callback) {
    if (this[OPTIONS].allowHTTP1 === true) http1.stopServing(this);
    return super.close(callback);
  }

  /** These two are for the connections that use HTTP/1. */
  closeAllConnections() {
    if (this[OPTIONS].allowHTTP1 === true) http1.METHODS.closeAllConnections.call(this);
  }

  closeIdleConnections() {
    if (this[OPTIONS].allowHTTP1 === true) http1.METHODS.closeIdleConnections.call(this);
  }
}

function createServer(options, listener) {
  if (typeof options === "function") [options, listener] = [undefined, options];
  return new Http2Server(toServerOptions(options), listener);
}

const createSecureServer = (options, listener) => new Http2SecureServer(toServerOptions(options), listener);

const performServerHandshake = (socket, options) => new ServerHttp2Session(toServerOptions(options), socket, undefined);

module.exports = { createSecureServer, createServer, performServerHandshake };
