// `http.Server`.

const { now } = binding("process");
const net = require("net");
const { outOfRange, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const Connection = require("internal/http/connection");
const { STATUS_CODES } = require("internal/http/constants");
const { IncomingMessage } = require("internal/http/incoming");
const { ServerResponse } = require("internal/http/response");
const { checkSettings } = require("internal/http/settings");
const { Timeout } = require("internal/schedule");

const STATE = Symbol("http server");
const REJECTION = Symbol.for("nodejs.rejection");
/** In milliseconds. An idle connection outlasts what the client was told by the buffer, so that the two do not race. */
const TIMEOUTS = { requestTimeout: 300_000, headersTimeout: 60_000, keepAliveTimeout: 5000, keepAliveTimeoutBuffer: 1000, connectionsCheckingInterval: 30_000 };

function hasUpgradeListener() {
  return this.listenerCount("upgrade") > 0;
}

function Server(options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === "function") [options, listener] = [{}, options];
  options = validate.object(options ?? {}, "options");
  const { noDelay = true, keepAlive, keepAliveInitialDelay, highWaterMark, blockList } = options;
  net.Server.call(this, { noDelay, keepAlive, keepAliveInitialDelay, highWaterMark, blockList, allowHalfOpen: true });
  setUp(this, options, listener);
  this.on("connection", serve);
}

/** The part of the constructor that `https.Server` shares. */
function setUp(server, options, listener) {
  Object.assign(server, checkSettings(options));
  for (const [name, usual] of Object.entries(TIMEOUTS)) server[name] = options[name] === undefined ? usual : validate.integer(options[name], name, 0);
  if (options.headersTimeout === undefined) server.headersTimeout = Math.min(server.headersTimeout, server.requestTimeout);
  if (server.requestTimeout > 0 && server.headersTimeout > server.requestTimeout) throw outOfRange("headersTimeout", "<= requestTimeout", server.headersTimeout);
  const flag = (name, usual) => validate.boolean(options[name] ?? usual, `options.${name}`);
  server.requireHostHeader = flag("requireHostHeader", true);
  server.rejectNonStandardBodyWrites = flag("rejectNonStandardBodyWrites", false);
  server.shouldUpgradeCallback = validate.function(options.shouldUpgradeCallback ?? hasUpgradeListener, "options.shouldUpgradeCallback");
  server.httpAllowHalfOpen = false;
  server.timeout = 0;
  server.maxHeadersCount = null;
  server.maxRequestsPerSocket = 0;
  const state = (server[STATE] = {
    connections: new Set(),
    /** Checks the connections' deadlines, while there are any. */
    timer: null,
    isClosing: false,
    uniqueHeaders: options.uniqueHeaders,
    optimizeEmptyRequests: flag("optimizeEmptyRequests", false),
    IncomingMessage: options.IncomingMessage ?? IncomingMessage,
    ServerResponse: options.ServerResponse ?? ServerResponse,
  });
  if (listener) server.on("request", listener);
  server.on("listening", () => (state.isClosing = false));
}

function serve(socket) {
  const state = this[STATE];
  state.connections.add(new Connection(this, socket, state, (gone) => state.connections.delete(gone)));
  if (state.timer === null) scheduleCheck(this);
}

/** One timer serves all connections, so that a request sets none. A short limit is checked often enough to mean something. */
function scheduleCheck(server) {
  const delay = Math.min(server.connectionsCheckingInterval, server.headersTimeout || Infinity, server.requestTimeout || Infinity, 2 ** 31 - 1);
  server[STATE].timer = new Timeout(checkDeadlines, delay, [server], false).unref();
}

function checkDeadlines(server) {
  const [state, time] = [server[STATE], now()];
  if (state.connections.size > 0) scheduleCheck(server);
  else state.timer = null;
  for (const connection of state.connections) connection.checkDeadline(time);
}

/** Each connection closes once it has nothing left to answer. */
function stopServing(server) {
  server[STATE].isClosing = true;
  server.closeIdleConnections();
}

const METHODS = {
  close(callback) {
    stopServing(this);
    return net.Server.prototype.close.call(this, callback);
  },

  closeAllConnections() {
    for (const connection of this[STATE].connections) connection.socket.destroy();
  },

  closeIdleConnections() {
    for (const connection of this[STATE].connections) if (connection.isIdle) connection.socket.destroy();
  },

  setTimeout(milliseconds, callback) {
    this.timeout = milliseconds;
    if (callback) this.on("timeout", callback);
    return this;
  },

  [REJECTION](error, event, ...args) {
    if (event !== "request") return net.Server.prototype[REJECTION].call(this, error, event, ...args);
    const [, response] = args;
    if (response.headersSent || response.writableEnded) return response.destroy();
    // What the handler had set may say too much.
    for (const name of response.getHeaderNames()) response.removeHeader(name);
    response.statusCode = 500;
    return response.end(STATUS_CODES[500]);
  },
};

extend(Server, net.Server, METHODS);

module.exports = { METHODS, Server, serve, setUp, stopServing };
