// `http.Server`.

const net = require("net");
const { validate } = require("internal/errors");
const { extend } = require("internal/extend");
const Connection = require("internal/http/connection");
const { MAX_HEADER_SIZE } = require("internal/http/constants");
const { IncomingMessage } = require("internal/http/incoming");
const ServerResponse = require("internal/http/response");

const STATE = Symbol("http server");
/** In milliseconds. An idle connection outlasts what the client was told by the buffer, so that the two do not race. */
const TIMEOUTS = { headersTimeout: 60_000, requestTimeout: 300_000, keepAliveTimeout: 5000, keepAliveTimeoutBuffer: 1000 };

function Server(options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === "function") [options, listener] = [{}, options];
  options = validate.object(options ?? {}, "options");
  net.Server.call(this, { noDelay: true, ...options, allowHalfOpen: true });
  for (const [name, usual] of Object.entries(TIMEOUTS)) this[name] = validate.integer(options[name] ?? usual, name, 0);
  if (options.headersTimeout === undefined && this.requestTimeout > 0) this.headersTimeout = Math.min(this.headersTimeout, this.requestTimeout);
  this.timeout = 0;
  this.maxRequestsPerSocket = 0;
  this.shouldUpgradeCallback = options.shouldUpgradeCallback ?? (() => this.listenerCount("upgrade") > 0);
  const state = (this[STATE] = {
    connections: new Set(),
    isClosing: false,
    maxHeaderSize: validate.integer(options.maxHeaderSize ?? MAX_HEADER_SIZE, "maxHeaderSize", 1),
    requireHostHeader: options.requireHostHeader ?? true,
    joinDuplicateHeaders: options.joinDuplicateHeaders,
    forResponses: { uniqueHeaders: options.uniqueHeaders, rejectNonStandardBodyWrites: options.rejectNonStandardBodyWrites },
    IncomingMessage: options.IncomingMessage ?? IncomingMessage,
    ServerResponse: options.ServerResponse ?? ServerResponse,
  });
  if (listener !== undefined) this.on("request", listener);
  this.on("listening", () => (state.isClosing = false));
  this.on("connection", (socket) => state.connections.add(new Connection(this, socket, state, (gone) => state.connections.delete(gone))));
}

extend(Server, net.Server, {
  close(callback) {
    this[STATE].isClosing = true;
    this.closeIdleConnections();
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
});

module.exports = Server;
