// A TLS socket's handshake: starting it, a server's choices, and the judging of the peer. It is the owner of a `TlsHandle`.

const native = binding("tls");
const certificates = binding("certificates");
const { Buffer } = require("buffer");
const { namesOf, toLegacyChain } = require("internal/crypto/certificate-text");
const { briefSystemError, codedError } = require("internal/errors");
const runtimeOptions = require("internal/options");
const { Timeout } = require("internal/schedule");
const { oncePerProcess } = require("internal/snapshot/state");
const { contextOf } = require("internal/tls/context");
const { TlsHandle } = require("internal/tls/handle");
const { checkServerIdentity, reasonAgainst } = require("internal/tls/identity");
const { namesIn } = require("internal/tls/protocols");

/** Milliseconds. Node has it only for servers. */
const USUAL_TIMEOUT = 120_000;
const MAX_TIMEOUT = 2 ** 31 - 1;
const SYSTEM_ROOT_CODES = ["DEPTH_ZERO_SELF_SIGNED_CERT", "UNABLE_TO_VERIFY_LEAF_SIGNATURE", "UNABLE_TO_GET_ISSUER_CERT"];
const SYSTEM_ROOT_HINT = "; if the root CA is installed locally, try running Node.js with --use-system-ca";

const connectionReset = (message, details) => Object.assign(new Error(message), { code: "ECONNRESET" }, details);

const warnOfKeyLog = oncePerProcess(() => {
  process.emitWarning("Using --tls-keylog makes TLS connections insecure by writing secret key material to a file");
});

function logKeys(lines) {
  const file = runtimeOptions.valueOf("tls-keylog");
  if (file === undefined) return;
  warnOfKeyLog();
  try {
    require("fs").appendFileSync(file, lines.join(""), { mode: 0o600 });
  } catch (error) {
    process.emitWarning(`Failed to write TLS keylog: ${error.message}`);
  }
}

class Handshake {
  #socket;
  #timer = null;
  #offeredSession;
  /** The context that the socket was made with. A server may then choose another as `context`. */
  #baseContext;
  handle = null;
  /** Whether to start as soon as there is a transport. A client that the program made by hand waits for its first write. */
  isWanted;
  /** For a client from `tls.connect`: `{ host, check }`, the name that the server must have and the function that decides. */
  expected = undefined;
  /** What the two sides have agreed on, once they have. */
  details = undefined;
  /** The peer's certificate and its issuers, in DER. */
  path = [];
  /** Why the chain is not to be trusted, or `null`. */
  chainError = null;
  savedSession;
  recordSize = undefined;

  constructor(socket, options, context) {
    this.#socket = socket;
    this.#baseContext = this.context = context;
    this.options = options;
    this.isWanted = this.isServer = Boolean(options.isServer);
    this.savedSession = options.session;
    this.protocols = namesIn(options.ALPNProtocols);
  }

  /** Gives the handle for the socket. */
  attach(transport) {
    this.handle = new TlsHandle(transport, this);
    if (this.recordSize !== undefined) this.handle.recordSize = this.recordSize;
    this.details = undefined;
    return this.handle;
  }

  onWanted() {
    this.isWanted = true;
    if (this.handle === null || this.handle.session !== undefined || this.#socket.destroyed) return;
    const milliseconds = this.options.handshakeTimeout || USUAL_TIMEOUT;
    const expire = () => this.onFailure(codedError(Error, "ERR_TLS_HANDSHAKE_TIMEOUT", "TLS handshake timeout"));
    if (milliseconds > 0) this.#timer = new Timeout(expire, Math.min(milliseconds, MAX_TIMEOUT), [], false).unref();
    this.#offeredSession = ArrayBuffer.isView(this.savedSession) ? this.savedSession : undefined;
    let session;
    try {
      session = this.isServer ? native.server() : native.client(this.context.toNative(), this.options.servername || undefined, this.protocols, this.#offeredSession);
    } catch (error) {
      return this.onFailure(error);
    }
    this.handle.start(session, this.isServer);
    // The first use reads files of authorities, which may as well happen while the server works on its answer.
    if (!this.isServer) this.context.policy(true);
  }

  stopTimer() {
    this.#timer?.close();
    this.#timer = null;
  }

  /** Calls a function of the program's that calls back once, with an error or a result. */
  #ask(question, proceed) {
    let hasAnswered = false;
    question((error, answer) => {
      if (hasAnswered) return void this.#socket.destroy(codedError(Error, "ERR_MULTIPLE_CALLBACK", "Callback called multiple times"));
      hasAnswered = true;
      if (error) this.#socket.destroy(error);
      else if (!this.#socket.destroyed) proceed(answer);
    });
  }

  onHello(serverName, offered) {
    const { SNICallback: chooseContext } = this.options;
    this.#socket.servername = serverName ?? false;
    if (!chooseContext || serverName === undefined) return this.#staple(offered);
    return this.#ask((callback) => chooseContext.call(this.#socket, serverName, callback), (chosen) => {
      if (chosen && contextOf(chosen) === undefined) return void this.#socket.destroy(new Error("Invalid SNI context"));
      if (chosen) this.context = contextOf(chosen);
      this.#staple(offered);
    });
  }

  /** `rustls` does not say whether the client wants the certificate's status, and sends it only if so. */
  #staple(offered) {
    const [{ server }, [[own, sent] = []] = []] = [this.options, this.context.identities[0]];
    if (own === undefined || !(server?.listenerCount("OCSPRequest") > 0)) return this.#answer(offered, undefined);
    const issuer = sent ?? this.context.authorities.find((candidate) => certificates.namesAsIssuer(own, candidate));
    const [ownBytes, issuerBytes] = [own, issuer].map((der) => (der ? Buffer.from(der.slice(0)) : null));
    return this.#ask((callback) => server.emit("OCSPRequest", ownBytes, issuerBytes, callback), (response) => this.#answer(offered, response || undefined));
  }

  /** Gives the protocols that the server takes, or `undefined` if the socket has been destroyed. */
  #chooseProtocols(offered) {
    const { ALPNCallback: choose } = this.options;
    if (!choose || offered.length === 0) return this.protocols;
    const protocols = offered.map((name) => Buffer.from(name).toString("latin1"));
    let chosen;
    try {
      chosen = choose.call(this.#socket, { servername: this.#socket.servername, protocols: [...protocols] });
      if (chosen !== undefined && !protocols.includes(chosen)) {
        const message = `ALPN callback returned a value (${chosen}) that did not match any of the client's offered protocols (${protocols.join(", ")})`;
        throw codedError(TypeError, "ERR_TLS_ALPN_CALLBACK_INVALID_RESULT", message);
      }
    } catch (error) {
      return void this.#socket.destroy(error);
    }
    // No client can offer an empty name, so that refuses them all.
    return [chosen === undefined ? "" : offered[protocols.indexOf(chosen)]];
  }

  #answer(offered, ocspResponse) {
    const protocols = this.#chooseProtocols(offered);
    if (this.#socket.destroyed) return;
    const [base, { requestCert, rejectUnauthorized }] = [this.#baseContext, this.options];
    this.handle.answer(this.context.toNative(base), {
      protocols,
      ocspResponse,
      requestsCertificate: Boolean(requestCert),
      requiresCertificate: Boolean(requestCert && rejectUnauthorized),
      authorities: requestCert ? this.context.authorities : [],
      prefersOwnOrder: base.prefersOwnOrder,
      tickets: base.issuesTickets ? [base.getTicketKeys(), base.sessionScope, base.sessionSeconds] : undefined,
    });
  }

  #verifyChain() {
    const [path, refusal] = native.verifyPeer(this.handle.session, this.context.policy(!this.isServer));
    const [code, message] = refusal ?? [];
    const hint = SYSTEM_ROOT_CODES.includes(code) && !runtimeOptions.has("use-system-ca") ? SYSTEM_ROOT_HINT : "";
    this.path = path;
    this.chainError = refusal ? Object.assign(new Error(message + hint), { code }) : null;
  }

  /** The usual check needs only the names, which are much quicker to make than all that describes a certificate. */
  #checkName() {
    const { host, check } = this.expected ?? { host: this.options.servername, check: checkServerIdentity };
    if (this.isServer || host === undefined) return undefined;
    try {
      if (check === checkServerIdentity && reasonAgainst(`${host}`, namesOf(this.path[0])) === undefined) return undefined;
      return check(host, toLegacyChain(this.path));
    } catch (error) {
      return error ?? new Error("checkServerIdentity has thrown");
    }
  }

  onEstablished() {
    const [socket, { requestCert, rejectUnauthorized, requestOCSP }] = [this.#socket, this.options];
    this.stopTimer();
    const { protocol, ocspResponse } = (this.details = native.details(this.handle.session));
    socket.alpnProtocol = protocol ? Buffer.from(protocol).toString("latin1") : false;
    if (!this.isServer) socket.servername = this.options.servername || false;
    const isJudged = !this.isServer || requestCert;
    if (isJudged) this.#verifyChain();
    const objection = isJudged && (this.chainError ?? this.#checkName());
    socket.authorized = Boolean(isJudged) && !objection;
    if (objection) socket.authorizationError = objection.code || objection.message;
    if (requestOCSP) socket.emit("OCSPResponse", ocspResponse ? Buffer.from(ocspResponse) : null);
    if (socket.destroyed) return;
    if (objection && rejectUnauthorized) return void socket.destroy(this.isServer && this.options.server ? undefined : objection);
    this.handle.open();
    socket.secureConnecting = false;
    // A socket that starts paused must still hear of its end.
    if (this.options.pauseOnCreate) socket.read(0);
    socket.emit("secure");
  }

  takeNews() {
    const [keyLog, sessions] = native.takeNews(this.handle.session, native.details(this.handle.session)?.isResumed ? this.#offeredSession : undefined);
    const tokens = sessions.map((token) => Buffer.from(token));
    this.savedSession = tokens.at(-1) ?? this.savedSession;
    if (keyLog.length > 0) logKeys(keyLog);
    const { server } = this.options;
    for (const line of this.#socket.listenerCount("keylog") > 0 || server?.listenerCount("keylog") > 0 ? keyLog : []) {
      this.#socket.emit("keylog", Buffer.from(line));
      server?.emit("keylog", Buffer.from(line), this.#socket);
    }
    return tokens;
  }

  onSessions(tokens) {
    for (const token of tokens) this.#socket.emit("session", token);
  }

  onHangUp() {
    if (this.isServer) return void this.#socket.destroy();
    const { path, host, port, localAddress } = this.options;
    this.#socket.destroy(connectionReset("Client network socket disconnected before secure TLS connection was established", { path, host, port, localAddress }));
  }

  onFailure(failure) {
    if (typeof failure === "number") return void this.#socket.destroy(briefSystemError(failure, "read"));
    if (failure.code?.startsWith("ERR_SSL_")) Object.assign(failure, { library: "SSL routines", reason: failure.message.match(/^(?:SSL routines::)?([^:]*)/)[1] });
    this.#socket.destroy(failure);
  }
}

module.exports = { Handshake, connectionReset };
