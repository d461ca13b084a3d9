// `tls.Server`.

const EventEmitter = require("events");
const { codedError, invalidType, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { Server: NetServer } = require("internal/net/server");
const { contextOf, createSecureContext } = require("internal/tls/context");
const { connectionReset } = require("internal/tls/handshake");
const { convertALPNProtocols } = require("internal/tls/protocols");
const { TLSSocket, checkOptions } = require("internal/tls/socket");
const { extraAuthorities } = require("internal/tls/trust");

const STATE = Symbol("tls server");

function Server(options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === "function") [options, listener] = [{}, options];
  options ??= {};
  if (typeof options !== "object") throw invalidType("options", "of type object", options);
  checkOptions(options);
  // A server should hear of a wrong `NODE_EXTRA_CA_CERTS` when it starts.
  if (!options.ca) extraAuthorities();
  this.requestCert = options.requestCert === true;
  this.rejectUnauthorized = options.rejectUnauthorized !== false;
  this.ALPNCallback = options.ALPNCallback;
  convertALPNProtocols(options.ALPNProtocols, this);
  const state = (this[STATE] = {
    secureContext: undefined,
    /** Each is a pattern of host names, and their context. */
    named: [],
    handshakeTimeout: validate.number(options.handshakeTimeout || 0, "options.handshakeTimeout"),
    SNICallback: options.SNICallback ?? ((name, callback) => callback(null, state.named.findLast(([pattern]) => pattern.test(name))?.[1])),
  });
  this.setSecureContext(options);
  NetServer.call(this, options, secure);
  if (listener) this.on("secureConnection", listener);
}

/** Until the handshake is done the program does not have the socket, so its failures go to the server. */
function secure(stream) {
  const { secureContext, handshakeTimeout, SNICallback } = this[STATE];
  const { requestCert, rejectUnauthorized, ALPNProtocols, ALPNCallback, highWaterMark, pauseOnConnect: pauseOnCreate } = this;
  const options = { secureContext, handshakeTimeout, SNICallback, requestCert, rejectUnauthorized, ALPNProtocols, ALPNCallback, highWaterMark, pauseOnCreate };
  const socket = new TLSSocket(stream, { ...options, isServer: true, server: this });
  const onError = (error) => {
    socket.removeListener("close", onClose);
    this.emit("tlsClientError", error, socket);
  };
  const onClose = () => onError(connectionReset("socket hang up"));
  socket.on("error", onError).on("close", onClose).once("secure", () => {
    socket.removeListener("error", onError).removeListener("close", onClose);
    this.emit("secureConnection", socket);
  });
}

extend(Server, NetServer, {
  setSecureContext(options) {
    const { honorCipherOrder = true } = validate.object(options, "options");
    this[STATE].secureContext = createSecureContext({ ...options, honorCipherOrder });
  },

  addContext(hostname, context) {
    if (!hostname) throw codedError(Error, "ERR_TLS_REQUIRED_SERVER_NAME", '"servername" is required parameter for Server.addContext');
    const pattern = new RegExp(`^${hostname.split("*").map(RegExp.escape).join("[^.]*")}$`, "i");
    this[STATE].named.push([pattern, contextOf(context) ?? createSecureContext(context)]);
  },

  getTicketKeys() {
    return this[STATE].secureContext.context.getTicketKeys();
  },

  setTicketKeys(keys) {
    this[STATE].secureContext.context.setTicketKeys(keys, "keys");
  },

  [EventEmitter.captureRejectionSymbol](error, event, socket) {
    if (event === "secureConnection") socket.destroy(error);
    else NetServer.prototype[EventEmitter.captureRejectionSymbol].call(this, error, event, socket);
  },
});

module.exports = { Server };
