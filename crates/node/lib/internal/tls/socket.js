// `tls.TLSSocket` and `tls.connect`.

const native = binding("tls");
const { Buffer } = require("buffer");
const { toLegacyChain, toLegacyObject } = require("internal/crypto/certificate-text");
const { codedError, invalidType, invalidValue, unsupported, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { isIP, normalize } = require("internal/net/options");
const { Socket, adoptHandle, layerOn } = require("internal/net/socket");
const { oncePerProcess } = require("internal/snapshot/state");
const { nextTick } = require("internal/ticks");
const { GROUPS, SUITES, versionName } = require("internal/tls/algorithms");
const { contextOf, createSecureContext } = require("internal/tls/context");
const { Handshake } = require("internal/tls/handshake");
const { LentHandle, transportOver } = require("internal/tls/transport");

const HANDSHAKE = Symbol("handshake");
const [MIN_RECORD_SIZE, MAX_RECORD_SIZE] = [512, 16384];

function checkOptions(options) {
  if (options.ALPNCallback && options.ALPNProtocols) {
    throw codedError(TypeError, "ERR_TLS_ALPN_CALLBACK_WITH_PROTOCOLS", "The ALPNCallback and ALPNProtocols TLS options are mutually exclusive");
  }
  for (const name of ["ALPNCallback", "SNICallback", "pskCallback"]) if (options[name]) validate.function(options[name], `options.${name}`);
  if (options.pskCallback) throw unsupported("TLS with pre-shared keys (pskCallback)");
  if (validate.boolean(options.enableTrace ?? false, "options.enableTrace")) throw unsupported("tracing of TLS (enableTrace)");
}

function TLSSocket(stream, given) {
  if (!(this instanceof TLSSocket)) return new TLSSocket(stream, given);
  const options = { __proto__: null, ...given };
  if (stream != null && typeof stream.write !== "function") throw invalidType("socket", "an instance of net.Socket or stream.Duplex", stream);
  checkOptions(options);
  // Through the module, since the packages that add authorities for a whole process replace this function.
  const context = contextOf(options.secureContext || require("tls").createSecureContext(options));
  if (context === undefined) throw codedError(TypeError, "ERR_TLS_INVALID_CONTEXT", "context must be a SecureContext");
  const handshake = (this[HANDSHAKE] = new Handshake(this, options, context));
  Object.assign(this, { encrypted: true, authorized: false, authorizationError: null, secureConnecting: true, servername: null, alpnProtocol: null });
  const { highWaterMark, signal, onread, pauseOnCreate, noDelay, keepAlive, keepAliveInitialDelay, blockList } = options;
  const allowHalfOpen = stream ? stream.allowHalfOpen : options.allowHalfOpen;
  Socket.call(this, { allowHalfOpen, highWaterMark, signal, onread, pauseOnCreate, noDelay, keepAlive, keepAliveInitialDelay, blockList });
  this.server = options.server;
  if (stream) return void layOver(this, stream);
  layerOn(this, (handle) => handshake.attach(handle));
  this.on("connect", () => handshake.onWanted());
}

function layOver(socket, stream) {
  const handshake = socket[HANDSHAKE];
  if (socket.destroyed) return void stream.destroy();
  stream.on("error", (error) => socket.destroy(error));
  const onClose = () => (socket.secureConnecting && handshake.isWanted ? handshake.onHangUp() : socket.destroy());
  function attach(isNewlyConnected) {
    if (socket.destroyed) return;
    const transport = transportOver(stream);
    // Any other stream may close with data that is still to be read.
    if (!(transport instanceof LentHandle)) stream.removeListener("close", onClose);
    adoptHandle(socket, handshake.attach(transport), isNewlyConnected);
    if (handshake.isWanted) handshake.onWanted();
  }
  // `http2-wrapper`, which `got` loads, reads the first of these at once.
  Object.defineProperty(socket, "_handle", { value: { _parentWrap: stream }, writable: true, configurable: true });
  Object.defineProperty(socket, "_parent", { value: stream, writable: true, configurable: true });
  stream.on("close", onClose);
  if (stream.destroyed) return void nextTick(onClose);
  if (!(stream instanceof Socket && stream.pending)) return attach(false);
  socket.connecting = true;
  socket.once("close", () => stream.destroy());
  stream.once("connect", () => attach(true));
}

function establishedSession({ [HANDSHAKE]: handshake, destroyed }) {
  if (handshake.details !== undefined && !destroyed) return handshake.handle.session;
  throw codedError(Error, "ERR_TLS_INVALID_STATE", "TLS socket connection must be securely established");
}

const ownChain = (socket) => socket[HANDSHAKE].context.identities[0]?.[0] ?? [];
const toX509Chain = (chain) => require("internal/crypto/x509").fromChain(chain);

extend(TLSSocket, Socket, {
  _destroy(error, callback) {
    this[HANDSHAKE].stopTimer();
    Socket.prototype._destroy.call(this, error, callback);
  },

  /** These two are undocumented. The `mysql` package starts its handshakes and checks their outcome so. */
  _start() {
    this[HANDSHAKE].onWanted();
  },

  get ssl() {
    return this.destroyed ? null : { verifyError: () => this[HANDSHAKE].chainError };
  },

  setServername(name) {
    validate.string(name, "name");
    if (this[HANDSHAKE].isServer) throw codedError(Error, "ERR_TLS_SNI_FROM_SERVER", "Cannot issue SNI from a TLS server-side socket");
    this[HANDSHAKE].options.servername = name;
  },

  setSession(session) {
    this[HANDSHAKE].savedSession = session;
  },

  getSession() {
    return this.destroyed ? null : this[HANDSHAKE].savedSession;
  },

  isSessionReused() {
    return this.destroyed ? null : (this[HANDSHAKE].details?.isResumed ?? false);
  },

  setKeyCert(context) {
    this[HANDSHAKE].context = contextOf(context) ?? createSecureContext(context).context;
  },

  setMaxSendFragment(size) {
    if (validate.integer(size, "size", -(2 ** 31), 2 ** 31 - 1) < MIN_RECORD_SIZE || size > MAX_RECORD_SIZE) return false;
    this[HANDSHAKE].recordSize = size;
    if (this[HANDSHAKE].handle !== null) this[HANDSHAKE].handle.recordSize = size;
    return true;
  },

  getProtocol() {
    const { details, context } = this[HANDSHAKE];
    return this.destroyed ? null : (versionName(details?.version ?? context.algorithms.versions[0]) ?? "unknown");
  },

  getCipher() {
    const suite = SUITES.find(({ number }) => number === this[HANDSHAKE].details?.cipherSuite);
    return this.destroyed ? null : suite && { name: suite.name, standardName: suite.standardName, version: suite.version };
  },

  getEphemeralKeyInfo() {
    const { details, isServer } = this[HANDSHAKE];
    const group = GROUPS.find(({ number }) => number === details?.group);
    return isServer || this.destroyed ? null : group ? { type: "ECDH", name: group.names[0], size: group.size } : {};
  },

  getPeerCertificate(detailed) {
    const { path } = this[HANDSHAKE];
    if (this.destroyed) return null;
    return path.length === 0 ? {} : detailed ? toLegacyChain(path) : toLegacyObject(path[0]);
  },

  getCertificate() {
    return this.destroyed ? null : ownChain(this).length === 0 ? {} : toLegacyObject(ownChain(this)[0]);
  },

  getPeerX509Certificate() {
    return toX509Chain(this[HANDSHAKE].path);
  },

  getX509Certificate() {
    return toX509Chain(ownChain(this).slice(0, 1));
  },

  exportKeyingMaterial(length, label, context) {
    validate.integer(length, "length", 1, 2 ** 16 - 1);
    validate.string(label, "label");
    if (context !== undefined && !ArrayBuffer.isView(context)) throw invalidType("context", "an instance of Buffer, TypedArray, or DataView", context);
    return Buffer.from(native.exportKeyingMaterial(establishedSession(this), length, label, context));
  },

  /** A peer's request to renegotiate is always refused. */
  disableRenegotiation() {},

  renegotiate(options, callback) {
    validate.object(options, "options");
    if (callback !== undefined) validate.function(callback, "callback");
    if (this.destroyed) return undefined;
    if (callback === undefined) throw unsupported("TLS renegotiation");
    nextTick(callback, unsupported("TLS renegotiation"));
    return false;
  },

  enableTrace() {
    throw unsupported("tracing of TLS (enableTrace)");
  },
});

const warnOfInsecurity = oncePerProcess(() => {
  process.emitWarning("Setting the NODE_TLS_REJECT_UNAUTHORIZED environment variable to '0' makes TLS connections and HTTPS requests insecure by disabling certificate verification.");
});

function isVerifyingByDefault() {
  if (process.env.NODE_TLS_REJECT_UNAUTHORIZED !== "0") return true;
  warnOfInsecurity();
  return false;
}

function connect(...args) {
  const [first, callback] = normalize(args);
  const more = args.slice(1, 3).find((argument) => typeof argument === "object" && argument !== null);
  const { DEFAULT_CIPHERS: ciphers, checkServerIdentity } = require("tls");
  const usual = { rejectUnauthorized: isVerifyingByDefault(), checkServerIdentity, ciphers, minDHSize: 1024 };
  const options = { __proto__: null, ...usual, ...first, ...more, isServer: false };
  options.rejectUnauthorized = options.rejectUnauthorized !== false;
  validate.function(options.checkServerIdentity, "options.checkServerIdentity");
  // No key exchange here has a size below any minimum.
  validate.integer(options.minDHSize, "options.minDHSize", 1);
  if (options.servername && isIP(validate.string(options.servername, "options.servername"))) {
    throw invalidValue("options.servername", options.servername, "Setting the TLS ServerName to an IP address is not permitted.");
  }
  const socket = new TLSSocket(options.socket, options);
  const host = options.servername || options.host || options.socket?._host || "localhost";
  socket[HANDSHAKE].expected = { host, check: options.checkServerIdentity };
  if (callback) socket.once("secureConnect", callback);
  socket.on("secure", () => socket.emit("secureConnect"));
  if (options.socket) socket[HANDSHAKE].onWanted();
  else if (!socket.destroyed) (options.timeout ? socket.setTimeout(options.timeout) : socket).connect(options);
  return socket;
}

module.exports = { TLSSocket, checkOptions, connect };
