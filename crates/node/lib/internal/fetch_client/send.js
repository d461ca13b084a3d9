// The network behind `fetch` in the command: one request over HTTP/1.1, and its response.

const { Buffer } = require("buffer");
const { Connection } = require("internal/fetch_client/connection");
const errors = require("internal/fetch_client/errors");
const { open, routeTo } = require("internal/fetch_client/route");
const { NOT_FIELD_TEXT } = require("internal/http/head");
const { authorizationFor } = require("internal/http/proxy");
const { isUint8Array } = require("internal/util/types");

/** Where versions of the `undici` package keep the agent that `setGlobalDispatcher` has set, the newest first. */
const [NEW_DISPATCHER, OLD_DISPATCHER] = [2, 1].map((version) => Symbol.for(`undici.globalDispatcher.${version}`));
const METHODS_WITH_BODY = ["POST", "PUT", "PATCH", "QUERY", "PROPFIND", "PROPPATCH"];
/** Sending one of these twice does no harm. */
const IDEMPOTENT_METHODS = ["GET", "HEAD", "OPTIONS", "PUT", "DELETE"];
const MANAGED_HEADERS = ["content-length", "connection", "transfer-encoding", "keep-alive", "upgrade", "expect"];
/** Comparing lengths first spares most names the change of case. */
const MANAGED_LENGTHS = Array.from({ length: 32 }, (_, length) => MANAGED_HEADERS.some((name) => name.length === length));
/** Up to this many bytes, copying a body to join it with its framing costs less than another write. */
const MAX_JOINED_SIZE = 16 * 1024;
/** `Headers` has already refused line breaks inside a value. */
const NOT_PLAIN = /[^ -~\t\r\n]/;

const isStream = (content) => content !== null && typeof content !== "string" && !ArrayBuffer.isView(content);
const latin1 = (text) => Buffer.from(text, "latin1");

/** The query keeps a bare `?`. */
function targetOf({ href }) {
  const [start, end] = [href.indexOf("/", href.indexOf("//") + "//".length), href.indexOf("#")];
  return end < 0 ? href.slice(start) : href.slice(start, end);
}

/** A value may have bytes that are not ASCII, but no control character. */
function toUnusualHead(head, headers) {
  const refused = headers.find(([, value]) => NOT_FIELD_TEXT.strict.test(value));
  if (refused !== undefined) throw errors.invalidArgument(`invalid ${refused[0]} header`);
  return latin1(head);
}

class Exchange {
  #route;
  #content;
  #head;
  /** In bytes. It is `undefined` if the body is chunked. */
  #length;
  #keepsAlive = true;
  #isSent = false;
  #isOver = false;
  #connection = null;
  #stopConnecting = undefined;
  /** The source of a body that is a stream, once this has locked it. */
  #source = undefined;
  /** The next chunk of the body has yet to come from the program, so the server's silence is no fault. */
  awaitsProgram = false;

  constructor({ method, url, headers, content }, receiver) {
    this.method = method;
    this.receiver = receiver;
    this.#route = routeTo(url);
    this.#content = content;
    const { relay } = this.#route;
    let lines = relay?.auth ? `proxy-authorization: ${authorizationFor(relay)}\r\n` : "";
    for (let index = 0; index < headers.length; index++) {
      const { 0: name, 1: value } = headers[index];
      if (MANAGED_LENGTHS[name.length] && MANAGED_HEADERS.includes(name.toLowerCase())) this.#heed(name.toLowerCase(), value);
      else lines += `${name}: ${value}\r\n`;
    }
    const connection = this.#keepsAlive ? "keep-alive" : "close";
    this.#head = `${method} ${relay ? url.origin : ""}${targetOf(url)} HTTP/1.1\r\nhost: ${url.host}\r\nconnection: ${connection}\r\n${lines}${this.#framing()}\r\n`;
    if (NOT_PLAIN.test(this.#head)) this.#head = toUnusualHead(this.#head, headers);
    this.#use(Connection.takeIdle(this.#route.key));
  }

  #heed(key, value) {
    if (key === "expect") throw errors.notSupported("expect header not supported");
    if (key === "connection") this.#keepsAlive = !/(?:^|,)\s*close\s*(?:,|$)/i.test(value);
    else if (key === "content-length" && /^\d{1,15}$/.test(value)) this.#length = Number(value);
    else throw errors.invalidArgument(`invalid ${key} header`);
  }

  #framing() {
    const content = this.#content;
    if (isStream(content)) return this.#length === undefined ? "transfer-encoding: chunked\r\n" : `content-length: ${this.#length}\r\n`;
    const length = content === null ? 0 : Buffer.byteLength(content);
    if (length > 0 && (this.#length ?? length) !== length) throw errors.lengthMismatch();
    this.#length = length;
    return length > 0 || METHODS_WITH_BODY.includes(this.method) ? `content-length: ${length}\r\n` : "";
  }

  get leavesConnectionFit() {
    return this.#isSent && this.#keepsAlive;
  }

  /** With no connection, it opens one. */
  #use(connection) {
    if (connection === undefined) {
      this.#stopConnecting = open(this.#route, (socket) => this.#use(new Connection(socket, this.#route.key)), (error) => this.onError(error, false));
      return;
    }
    this.#connection = connection;
    connection.begin(this);
    const content = this.#content;
    const head = this.#head;
    if (isStream(content)) this.#write(head, () => this.#sendStream(content));
    else if (content === null) this.#write(head, this.#onSent);
    else if (this.#length > MAX_JOINED_SIZE) this.#write(head, () => this.#write(content, this.#onSent));
    else this.#write(typeof head === "string" && typeof content === "string" ? head + content : Buffer.concat([Buffer.from(head), Buffer.from(content)]), this.#onSent);
  }

  #onSent = () => void (this.#isSent = true);

  /** If a write fails, reading tells why. The server may even have answered, as with 413, before it closed. */
  #write(data, proceed) {
    const connection = this.#connection;
    connection?.handle.write(data, (failure) => {
      if (failure !== undefined || connection !== this.#connection) return;
      connection.noteProgress();
      proceed();
    });
  }

  /** It reads a chunk only when the one before has been written. */
  #sendStream(stream) {
    const source = (this.#source = require("internal/web_streams/readable").sourceOf(stream));
    const isChunked = this.#length === undefined;
    let left = this.#length ?? Infinity;
    const readOn = () => {
      this.awaitsProgram = true;
      if (!this.#isOver) source.read(request);
    };
    const fail = (error) => void Promise.resolve().then(() => this.#connection?.fail(error));
    const request = {
      onChunk: (chunk) => {
        this.awaitsProgram = false;
        if (!isUint8Array(chunk) && typeof chunk !== "string") return fail(new TypeError("Received non-Uint8Array chunk"));
        const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
        if ((left -= bytes.length) < 0) return fail(errors.lengthMismatch());
        // A source that always has a chunk, to a peer that always has room, must not starve the event loop.
        const proceed = () => require("internal/loop").defer(readOn);
        if (bytes.length === 0) return proceed();
        return this.#write(Buffer.concat(isChunked ? [latin1(`${bytes.length.toString(16)}\r\n`), bytes, latin1("\r\n")] : [bytes]), proceed);
      },
      onClose: () => {
        this.awaitsProgram = false;
        if (isChunked) this.#write("0\r\n\r\n", this.#onSent);
        else if (left > 0) fail(errors.lengthMismatch());
        else this.#onSent();
      },
      onError: fail,
    };
    if (source.lock !== null) return fail(new TypeError("The body's stream is locked"));
    source.acquire();
    return readOn();
  }

  #finish(reason) {
    this.#isOver = true;
    this.#connection = null;
    if (!this.#isSent && isStream(this.#content)) (this.#source ?? this.#content).cancel(reason).catch(() => {});
  }

  onEnd() {
    this.#finish();
    this.receiver.onEnd();
  }

  /** A server may close an idle connection just as a request is sent on it. */
  onError(error, wasStale) {
    if (wasStale && !isStream(this.#content) && IDEMPOTENT_METHODS.includes(this.method)) {
      this.#connection = null;
      this.#isSent = false;
      return this.#use(undefined);
    }
    this.#finish(error);
    return this.receiver.onError(error);
  }

  resume() {
    this.#connection?.resume();
  }

  abort(reason) {
    this.#stopConnecting?.();
    this.#connection?.close();
    this.#finish(reason);
  }
}

/** @type {import("internal/fetch/fetch").Send} */
function send(request, receiver) {
  const dispatcher = request.dispatcher ?? globalThis[NEW_DISPATCHER] ?? globalThis[OLD_DISPATCHER];
  return dispatcher === undefined ? new Exchange(request, receiver) : require("internal/fetch_client/dispatcher").dispatch(dispatcher, request, receiver);
}

module.exports = { isStream, send, targetOf };
