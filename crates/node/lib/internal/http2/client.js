// `http2.connect` and `ClientHttp2Session`.

const { asyncContext, setAsyncContext } = binding("engine");
const { AbortError, invalidType, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const { ClientHttp2Stream } = require("internal/http2/client_stream");
const errors = require("internal/http2/errors");
const { Exchange } = require("internal/http2/exchange");
const { OutgoingHeaders, REQUEST_PSEUDO, toObject } = require("internal/http2/headers");
const { toSessionOptions } = require("internal/http2/options");
const { Http2Session, STATE, SessionState } = require("internal/http2/session");
const { STATE: STREAM_STATE } = require("internal/http2/stream");
const { isIP } = require("internal/net/options");
const { oncePerProcess } = require("internal/snapshot/state");
const { nextTick } = require("internal/ticks");
const { URL } = require("internal/url/url");

const METHODS_WITHOUT_BODY = ["GET", "HEAD", "DELETE"];
const DEFAULT_PORTS = { __proto__: null, "http:": 80, "https:": 443 };
const REQUEST_OPTION_TYPES = [["endStream", "boolean"], ["exclusive", "boolean"], ["parent", "number"], ["silent", "boolean"]];
const NO_OPTIONS = Object.freeze({});

const warnOfWeight = oncePerProcess(() => process.emitWarning("Priority signaling has been deprecated as of RFC 9113.", "DeprecationWarning", "DEP0194"));

class ClientSessionState extends SessionState {
  /** The requests that wait for the connection: `[state, head]`. */
  early = [];
  scheme;
  authority;

  onConnected() {
    super.onConnected();
    if (!this.isConnected) return;
    const outer = asyncContext();
    for (const [state, head] of this.early.splice(0)) {
      setAsyncContext(state.exchange.context);
      state.begin(head);
      state.stream.uncork();
    }
    setAsyncContext(outer);
  }

  /** The server has promised a response. */
  onStream(exchange, head, flags) {
    const [stream, headers] = [new ClientHttp2Stream(this, exchange), toObject(head)];
    stream.end();
    stream[STREAM_STATE].announce("created", headers);
    stream[STREAM_STATE].announce("start", headers);
    this.touch();
    this.session.emit("stream", stream, headers, flags, head.fields);
  }

  onAlternative(alternative, origin, streamId) {
    this.touch();
    this.session.emit("altsvc", alternative, origin, streamId);
  }

  onOrigins(origins) {
    const [known, { maxOriginSetSize }] = [this.origins(), this.connection.options];
    if (known === undefined) return;
    for (const origin of origins) known.add(origin);
    if (known.size > maxOriginSetSize) this.session.destroy(errors.tooManyOrigins(maxOriginSetSize));
    else this.session.emit("origin", origins);
  }
}

function completeRequest(headers, { scheme, authority }) {
  const { object } = headers;
  if (object[":method"] === undefined) headers.add(":method", "GET");
  if (object[":method"] === "CONNECT" && object[":protocol"] === undefined) {
    if (object[":authority"] === undefined) throw errors.connectAuthority();
    if (object[":scheme"] !== undefined) throw errors.connectScheme();
    if (object[":path"] !== undefined) throw errors.connectPath();
    return;
  }
  if (object[":authority"] === undefined && object.host === undefined) headers.add(":authority", authority);
  if (object[":scheme"] === undefined) headers.add(":scheme", scheme);
  if (object[":path"] === undefined) headers.add(":path", "/");
}

function checkRequestOptions(options) {
  validate.object(options, "options");
  for (const [name, type] of REQUEST_OPTION_TYPES) if (options[name] !== undefined) validate[type](options[name], `options.${name}`);
  validate.abortSignal(options.signal ?? undefined, "options.signal");
  if (options.weight !== undefined) warnOfWeight();
}

function destroyOnAbort(stream, signal) {
  const abort = () => stream.destroy(new AbortError(undefined, { cause: signal.reason }));
  if (signal.aborted) abort();
  else stream.once("close", onAbort(signal, abort)[Symbol.dispose]);
}

class ClientHttp2Session extends Http2Session {
  constructor(options, socket, scheme, authority) {
    super();
    this[STATE] = Object.assign(new ClientSessionState(this, false, options, socket), { scheme, authority });
    this[STATE].start();
  }

  request(given, options = NO_OPTIONS) {
    const owner = this[STATE];
    owner.touch();
    const headers = new OutgoingHeaders(given);
    completeRequest(headers, owner);
    if (options !== NO_OPTIONS) checkRequestOptions(options);
    const head = headers.toHead(REQUEST_PSEUDO, owner.connection.options);
    const exchange = new Exchange(asyncContext());
    exchange.method = headers.object[":method"];
    const stream = new ClientHttp2Stream(owner, exchange);
    const state = stream[STREAM_STATE];
    state.sentHeaders = headers.object;
    state.announce("created", headers.object);
    if (options.endStream ?? METHODS_WITHOUT_BODY.includes(exchange.method)) state.endWithHeaders();
    else exchange.waitsForTrailers = Boolean(options.waitForTrailers);
    if (options.signal) destroyOnAbort(stream, options.signal);
    if (owner.isDestroyed || owner.isClosed) {
      nextTick((error) => stream.destroy(error), owner.isDestroyed ? errors.invalidSession() : errors.goneAway());
    } else if (owner.isConnected) {
      state.begin(head);
    } else {
      stream.cork();
      owner.early.push([state, head]);
    }
    return stream;
  }
}

/** Through the modules, since programs replace their functions to see or divert every connection. */
function openSocket(protocol, host, port, options) {
  if (protocol === "http:") return require("net").connect({ port, host, ...options });
  if (protocol !== "https:") throw errors.unsupportedProtocol(protocol);
  const ALPNProtocols = options.allowHTTP1 === true ? ["h2", "http/1.1"] : ["h2"];
  return require("tls").connect({ port, host, ...options, ALPNProtocols, servername: options.servername ?? (isIP(host) ? undefined : host) });
}

function connect(target, given, listener) {
  if (typeof given === "function") [given, listener] = [undefined, given];
  const options = { ...validate.object(given ?? NO_OPTIONS, "options") };
  const sessionOptions = toSessionOptions(options, false);
  const url = typeof target === "string" ? new URL(target) : target;
  if (typeof url !== "object" || url === null) throw invalidType("authority", "of type string or an instance of Object or URL", target);
  const protocol = url.protocol || options.protocol || "https:";
  const port = `${url.port || DEFAULT_PORTS[protocol] || DEFAULT_PORTS["https:"]}`;
  const host = (url.hostname || url.host || "localhost").replace(/^\[(.*)\]$/, "$1");
  const socket = typeof options.createConnection === "function" ? options.createConnection(url, options) : openSocket(protocol, host, port, options);
  const authority = `${options.servername || (isIP(host) === 6 ? `[${host}]` : host)}:${port}`;
  const session = new ClientHttp2Session(sessionOptions, socket, protocol.slice(0, -1), authority);
  if (typeof listener === "function") session.once("connect", listener);
  return session;
}

function connectPromised(target, options) {
  return new Promise((resolve, reject) => {
    const session = connect(target, options, () => resolve(session.removeListener("error", reject))).once("error", reject);
  });
}
Object.defineProperty(connect, Symbol.for("nodejs.util.promisify.custom"), { value: Object.defineProperty(connectPromised, "name", { value: "connect" }) });

module.exports = { connect };
