// `http.ClientRequest`.

const { asyncContext, setAsyncContext } = binding("engine");
const { Buffer } = require("buffer");
const { channel } = require("diagnostics_channel");
const { AbortError, codedError, invalidType, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const { extend } = require("internal/extend");
const { Exchange, emitError, ignore } = require("internal/http/exchange");
const { pairsOf, validateHeaderName } = require("internal/http/fields");
const { HEADERS, requireUnsent, storeHead } = require("internal/http/headers");
const { connectionReset } = require("internal/http/incoming");
const { OutgoingMessage, attachSocket, emitClose, recordFailure } = require("internal/http/outgoing");
const { route } = require("internal/http/proxy");
const { checkSettings, parserSettings } = require("internal/http/settings");
const { toDuration } = require("internal/net/options");
const { nextTick, tracking } = require("internal/ticks");

const USUALLY_WITHOUT_BODY = ["GET", "HEAD", "DELETE", "OPTIONS", "TRACE", "CONNECT"];
// Mocking packages make requests without the constructor, so the methods must do without these.
const PATH = Symbol("path");
const ACTIVITY = Symbol("activity");
const CONTEXT = Symbol("context");
const EXCHANGE = Symbol("exchange");
const creationChannel = channel("http.client.request.created");
const startChannel = channel("http.client.request.start");

/** They have no prototype, so that nothing on `Object.prototype` can choose where a request goes. */
function optionsFrom(input, options) {
  if (typeof input === "string") input = new (require("url").URL)(input);
  const isUrl = Boolean(input?.href && input.protocol && input.auth === undefined && input.path === undefined);
  return { __proto__: null, ...(isUrl ? require("url").urlToHttpOptions(input) : input), ...options };
}

function chooseAgent({ agent, createConnection, _defaultAgent: usual = require("http").globalAgent }) {
  if (agent === false) return new usual.constructor();
  if (agent == null) return typeof createConnection === "function" ? undefined : usual;
  if (typeof agent.addRequest !== "function") throw invalidType("options.agent", "one of Agent-like Object, undefined, or false", agent);
  return agent;
}

function hostOf(options) {
  for (const name of ["hostname", "host"]) {
    if (options[name] != null && typeof options[name] !== "string") throw invalidType(`options.${name}`, "of type string or one of undefined or null", options[name]);
    if (options[name]) return options[name];
  }
  return "localhost";
}

function checkPath(path) {
  if (/[^\x21-\xff]/.test(path)) throw codedError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
  return path;
}

/** It is checked again here, since a program may change the method after making the request. */
function requestLine({ method, path }) {
  validateHeaderName(method, "Method");
  return `${method} ${checkPath(`${path}`)} HTTP/1.1\r\n`;
}

function setInitialHeaders(request, { headers, auth, setHost, setDefaultHeaders = true }, authority) {
  if (!setDefaultHeaders) request[HEADERS].removed = ["connection", "content-length", "transfer-encoding"];
  if (Array.isArray(headers)) return;
  for (const [name, value] of Object.entries(headers ?? {})) request.setHeader(name, value);
  if (Array.isArray(request.getHeader("host"))) throw invalidType("options.headers.host", "of type string", request.getHeader("host"));
  if ((setHost === undefined ? setDefaultHeaders : setHost) && !request.getHeader("host")) request.setHeader("Host", authority);
  if (auth && !request.getHeader("authorization")) request.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);
}

function ClientRequest(input, given, callback) {
  if (typeof input === "function") [input, callback] = [undefined, input];
  if (typeof given === "function") [given, callback] = [undefined, given];
  const options = optionsFrom(input, given);
  const settings = checkSettings(options);
  OutgoingMessage.call(this, { uniqueHeaders: options.uniqueHeaders, highWaterMark: options.highWaterMark, validation: parserSettings(settings).validation });
  this[CONTEXT] = asyncContext();
  this[ACTIVITY] = tracking.tracker?.start("HTTPCLIENTREQUEST", { req: this });
  if (this[ACTIVITY] !== undefined) this.once("close", () => this[ACTIVITY].finish());
  this[EXCHANGE] = null;
  const agent = (this.agent = chooseAgent(options));
  const [expected, defaultPort] = [agent?.protocol || options._defaultAgent?.protocol || "http:", options.defaultPort || agent?.defaultPort];
  this.path = options.path || "/";
  this.protocol = options.protocol || options._defaultAgent?.protocol || "http:";
  if (this.protocol !== expected) throw codedError(TypeError, "ERR_INVALID_PROTOCOL", `Protocol "${this.protocol}" not supported. Expected "${expected}"`);
  this.host = hostOf(options);
  this.method = validate.string(options.method ?? "", "options.method") || "GET";
  validateHeaderName(this.method, "Method");
  this.method = this.method.toUpperCase();
  this.useChunkedEncodingByDefault = !USUALLY_WITHOUT_BODY.includes(this.method);
  this.shouldKeepAlive = agent !== undefined && Boolean(agent.keepAlive || Number.isFinite(agent.maxSockets));
  if (options.timeout !== undefined) this.timeout = toDuration(options.timeout, "timeout");
  Object.assign(this, settings, { res: null, aborted: false, reusedSocket: false, maxHeadersCount: null, socketPath: options.socketPath });

  const port = options.port || defaultPort || 80;
  const authority = (/^[^[].*:.*:|^::/.test(this.host) ? `[${this.host}]` : this.host) + (Number(port) === defaultPort ? "" : `:${port}`);
  setInitialHeaders(this, options, authority);
  if (callback) this.once("response", callback);
  if (options.signal) abortWith(this, validate.abortSignal(options.signal, "options.signal"));
  const destination = { __proto__: null, ...options, host: this.host, port, signal: undefined };
  if (this.protocol === "http:") route(agent, this, destination, authority);
  if (Array.isArray(options.headers)) storeHead(this, requestLine(this), pairsOf(options.headers));
  if (this._header ? /^expect:/im.test(this._header) : this.hasHeader("expect")) this.flushHeaders();

  if (agent !== undefined) agent.addRequest(this, destination);
  else connectAlone(this, { ...destination, path: options.socketPath });
  if (creationChannel.hasSubscribers) creationChannel.publish({ request: this });
  if (startChannel.hasSubscribers) this.once("prefinish", () => startChannel.publish({ request: this }));
}

/** The program's `createConnection` may give the socket, or call back with it, or do both. */
function connectAlone(request, options) {
  let hasAnswered = false;
  const onCreated = (error, socket) => {
    if (!hasAnswered) request.onSocket(socket, error);
    hasAnswered = true;
  };
  try {
    const socket = options.createConnection(options, onCreated);
    if (socket) onCreated(null, socket);
  } catch (error) {
    onCreated(error);
  }
}

function abortWith(request, signal) {
  const abort = () => request.destroy(new AbortError(undefined, { cause: signal.reason }));
  if (signal.aborted) abort();
  else request.once("close", onAbort(signal, abort)[Symbol.dispose]);
}

/** Ends a request that never used a socket. One that it was given is still good for another. */
function giveUp(request, socket, failure) {
  const error = failure || request.errored || (request.aborted ? undefined : connectionReset("socket hang up"));
  if (socket && (failure || !request.agent || socket.destroyed || !socket.emit("free"))) socket.on("error", ignore).destroy();
  request.destroyed = true;
  try {
    if (error) emitError(request, error);
  } finally {
    emitClose(request);
  }
}

function begin(request, socket, earlyError) {
  setAsyncContext(request[CONTEXT]);
  if (earlyError || request.destroyed || socket.closed) return giveUp(request, socket, earlyError || socket?.errored);
  request[EXCHANGE] = new Exchange(request, socket, request[CONTEXT], request[ACTIVITY]);
  if (request.timeout !== undefined && socket.timeout !== request.timeout) socket.setTimeout?.(request.timeout);
  return attachSocket(request, socket);
}

/** Calls `action` with the request's socket, once it has one and that has connected. */
function whenConnected(request, action) {
  const { socket } = request;
  if (!socket) request.once("socket", () => whenConnected(request, action));
  else if (socket.connecting) socket.once("connect", () => action(socket));
  else action(socket);
}

extend(ClientRequest, OutgoingMessage, {
  get path() {
    return this[PATH];
  },

  set path(path) {
    this[PATH] = checkPath(`${path}`);
  },

  onSocket(socket, error) {
    // The socket is listened to at once, so that no early error goes unheard.
    const onError = (early) => (error ||= early);
    socket?.on("error", onError);
    nextTick(() => {
      socket?.removeListener("error", onError);
      begin(this, socket, error);
    });
  },

  _implicitHeader() {
    requireUnsent(this, "render");
    storeHead(this, requestLine(this));
  },

  destroy(error) {
    if (this.destroyed) return this;
    recordFailure(this, error);
    this.res?._dump();
    this.socket?.destroy(error);
    return this;
  },

  abort() {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  },

  setTimeout(milliseconds, callback) {
    if (this.res?.readableEnded) return this;
    const duration = toDuration(milliseconds, "msecs");
    if (callback) this.once("timeout", callback);
    whenConnected(this, (socket) => {
      if (this[EXCHANGE]) this[EXCHANGE].awaitsTimeout = true;
      socket.setTimeout(duration);
    });
    return this;
  },

  clearTimeout(callback) {
    this.setTimeout(0, callback);
  },

  setNoDelay(isEnabled) {
    whenConnected(this, (socket) => socket.setNoDelay(isEnabled));
  },

  setSocketKeepAlive(isEnabled, initialDelay) {
    whenConnected(this, (socket) => socket.setKeepAlive(isEnabled, initialDelay));
  },
});

module.exports = ClientRequest;
