// `http.ClientRequest`.

const { AsyncLocalStorage } = require("async_hooks");
const { Buffer } = require("buffer");
const net = require("net");
const { AbortError, codedError, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { MAX_HEADER_SIZE } = require("internal/http/constants");
const { IncomingMessage, connectionReset, receiveBody, receiveEnd, receiveHead, throwingLater } = require("internal/http/incoming");
const outgoing = require("internal/http/outgoing");
const { MessageParser } = require("internal/http/parser");

const USUALLY_WITHOUT_BODY = ["GET", "HEAD", "DELETE", "OPTIONS", "TRACE", "CONNECT"];
const SETTINGS = Symbol("request settings");
/** Milliseconds. A connection is given up this long before the server says that it will close it. */
const KEEP_ALIVE_MARGIN = 1000;

function optionsFrom(input, options) {
  const { URL, urlToHttpOptions } = require("url");
  if (typeof input === "string") input = new URL(input);
  return { ...(input instanceof URL ? urlToHttpOptions(input) : input), ...options };
}

function chooseAgent({ agent, createConnection }) {
  const http = require("http");
  return agent === false ? new http.Agent() : (agent ?? (createConnection ? undefined : http.globalAgent));
}

function ClientRequest(input, given, callback) {
  if (typeof given === "function") [given, callback] = [undefined, given];
  const options = optionsFrom(input, given);
  outgoing.OutgoingMessage.call(this, options);
  const agent = (this.agent = chooseAgent(options));
  const [expected, defaultPort] = [agent?.protocol ?? "http:", options.defaultPort ?? agent?.defaultPort ?? 80];
  this.protocol = options.protocol || expected;
  if (this.protocol !== expected) throw codedError(TypeError, "ERR_INVALID_PROTOCOL", `Protocol "${this.protocol}" not supported. Expected "${expected}"`);
  this.host = validate.string(options.hostname || options.host || "localhost", "options.host");
  this.path = options.path || "/";
  this.method = validate.string(options.method || "GET", "options.method").toUpperCase();
  requestLine(this);
  this.useChunkedEncodingByDefault = !USUALLY_WITHOUT_BODY.includes(this.method);
  this.shouldKeepAlive = agent !== undefined && (agent.keepAlive || Number.isFinite(agent.maxSockets));
  Object.assign(this, { res: null, aborted: false, reusedSocket: false });
  this[SETTINGS] = {
    maxHeaderSize: options.maxHeaderSize ?? MAX_HEADER_SIZE,
    joinDuplicateHeaders: options.joinDuplicateHeaders,
    /** A pooled socket calls back in the async context of whichever request opened it. */
    inContext: AsyncLocalStorage.snapshot(),
  };

  const port = options.port || defaultPort;
  outgoing.mergeHeaders(this, options.headers);
  if (options.setHost !== false && !this.hasHeader("host")) {
    this.setHeader("Host", (net.isIPv6(this.host) ? `[${this.host}]` : this.host) + (Number(port) === defaultPort ? "" : `:${port}`));
  }
  if (options.auth && !this.hasHeader("authorization")) this.setHeader("Authorization", `Basic ${Buffer.from(options.auth).toString("base64")}`);
  if (callback) this.once("response", callback);
  if (options.timeout !== undefined) this.setTimeout(options.timeout);
  if (options.signal) abortWith(this, validate.abortSignal(options.signal, "options.signal"));
  if (this.hasHeader("expect")) this.flushHeaders();

  const destination = { ...options, host: this.host, port, signal: undefined };
  if (agent !== undefined) return void agent.addRequest(this, destination);
  const socket = options.createConnection({ ...destination, path: options.socketPath }, (error, made) => socket || this.onSocket(made, error));
  if (socket) this.onSocket(socket);
}

/** It is checked each time, since a program may change the path after making the request. */
function requestLine({ method, path }) {
  outgoing.validateHeaderName(method, "Method");
  if (/[^\x21-\xff]/.test(path)) throw codedError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
  return `${method} ${path} HTTP/1.1`;
}

function abortWith(request, signal) {
  const abort = () => request.destroy(new AbortError(undefined, { cause: signal.reason }));
  if (signal.aborted) return void abort();
  signal.addEventListener("abort", abort, { once: true });
  request.once("close", () => signal.removeEventListener("abort", abort));
}

/** One request and its response, for as long as they have the socket. */
class Exchange {
  #request;
  #socket;
  #parser;
  #listeners;
  #response = null;
  #canReuse = false;
  #hasFailed = false;

  constructor(request, socket) {
    [this.#request, this.#socket] = [request, socket];
    this.#parser = new MessageParser(false, request[SETTINGS].maxHeaderSize, this);
    this.#listeners = Object.entries({
      data: (bytes) => this.#parser.feed(bytes),
      end: () => (this.#parser.finish(), socket.destroy()),
      drain: () => outgoing.notifyDrain(request),
      timeout: () => (this.#response?.emit("timeout"), request.emit("timeout")),
      error: (error) => this.onError(error),
      close: () => this.#onClose(),
    }).map(([event, listener]) => [event, (value) => request[SETTINGS].inContext(listener, value)]);
    for (const [event, listener] of this.#listeners) socket.on(event, listener);
    this.#parser.expectMessage();
  }

  #release() {
    for (const [event, listener] of this.#listeners) this.#socket.removeListener(event, listener);
    this.#socket._httpMessage = null;
  }

  onHead(head) {
    const [request, [statusCode, statusMessage]] = [this.#request, head.line];
    const response = receiveHead(new IncomingMessage(this.#socket), head, request[SETTINGS].joinDuplicateHeaders);
    Object.assign(response, { statusCode, statusMessage, req: request });
    response.upgrade = request.method === "CONNECT" || (statusCode === 101 && head.wantsUpgrade);
    if (response.upgrade) return (this.#handOver(response), "stop");
    if (statusCode < 200 && statusCode !== 101) {
      if (statusCode === 100) request.emit("continue");
      const { httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders } = response;
      request.emit("information", { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders });
      return "none";
    }
    const hasBody = request.method !== "HEAD" && statusCode !== 204 && statusCode !== 304;
    this.#response = request.res = response;
    const [, idleSeconds = Infinity] = /\btimeout=(\d+)/.exec(response.headers["keep-alive"]) ?? [];
    this.#socket._idleLimit = idleSeconds * 1000 - KEEP_ALIVE_MARGIN;
    this.#canReuse = head.keepsAlive && this.#socket._idleLimit > 0 && request.shouldKeepAlive && !(hasBody && head.endsWithConnection);
    response.once("end", () => this.#onConsumed());
    throwingLater(() => request.emit("response", response) || response._dump());
    return hasBody ? undefined : "none";
  }

  #handOver(response) {
    const [request, socket] = [this.#request, this.#socket];
    this.#release();
    socket.readableFlowing = null;
    socket.setTimeout?.(0);
    response.complete = true;
    socket.emit("agentRemove");
    if (!request.emit(request.method === "CONNECT" ? "connect" : "upgrade", response, socket, this.#parser.takePending())) socket.destroy();
    outgoing.emitClose(request);
  }

  onBody(bytes) {
    receiveBody(this.#response, bytes);
  }

  onEnd(trailers) {
    if (this.#response === null) this.#parser.expectMessage();
    else receiveEnd(this.#response, trailers);
  }

  #onConsumed() {
    const [request, socket] = [this.#request, this.#socket];
    if (!this.#canReuse || this.#parser.pendingLength > 0) return void outgoing.closeAfterWrites(socket);
    if (socket.destroyed) return;
    if (!request.writableFinished) return void request.once("finish", () => this.#onConsumed());
    this.#release();
    request.destroyed = true;
    if (!socket.emit("free")) socket.destroy();
    process.nextTick(outgoing.emitClose, request);
  }

  onError(error) {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    this.#socket.destroy();
    this.#request.emit("error", error);
  }

  #onClose() {
    if (this.#response === null) this.onError(connectionReset("socket hang up"));
    else if (!this.#response.complete) this.#response.destroy(connectionReset("aborted"));
    outgoing.emitClose(this.#request);
  }
}

const onSocketMade = (method) =>
  function (...args) {
    if (this.socket) this.socket[method](...args);
    else this.once("socket", (socket) => socket[method](...args));
  };

extend(ClientRequest, outgoing.OutgoingMessage, {
  onSocket(socket, error) {
    if (error) return process.nextTick(() => (this.emit("error", error), outgoing.emitClose(this)));
    // The socket is listened to at once, so that no early error goes unheard.
    new Exchange(this, socket);
    process.nextTick(this[SETTINGS].inContext, outgoing.attachSocket, this, socket);
  },

  _implicitHeader() {
    outgoing.requireUnsent(this, "render");
    // A body must be framed even if the method seldom has one, or the server would take it for the next request.
    if (this._contentLength === null && this.method !== "CONNECT" && !this.hasHeader("upgrade")) this.useChunkedEncodingByDefault = true;
    outgoing.storeHead(this, requestLine(this), 0);
  },

  abort() {
    if (!this.aborted) process.nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  },

  setNoDelay: onSocketMade("setNoDelay"),
  setSocketKeepAlive: onSocketMade("setKeepAlive"),
});

module.exports = ClientRequest;
