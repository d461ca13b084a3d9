// The connections of `fetch`, and the pool of those that are idle. A socket makes each one and closes it. In between, its
// handle is used directly, so a request costs no stream and no event.

const { now } = binding("process");
const { briefSystemError } = require("internal/errors");
const { fieldOf } = require("internal/fetch/header_list");
const errors = require("internal/fetch_client/errors");
const { MessageParser } = require("internal/http/parser");
const { defaultMaxHeaderSize } = require("internal/http/settings");
const { lendHandle } = require("internal/net/socket");
const { Timeout } = require("internal/schedule");
const resources = require("internal/snapshot/resources");
const { beforeSaving } = require("internal/snapshot/state");

const SECOND = 1000;
/** In seconds: how long a server may send nothing, while a response's head or more of its body is awaited. */
const PATIENCE = 300;
/** In seconds: how long an idle connection is kept, unless the server says how long it will keep it. */
const USUAL_IDLE_TIME = 4;
const MAX_IDLE_TIME = 600;
/** A request that was sent just as the server's time ran out would be lost. */
const IDLE_MARGIN = 2;

/** @type {Map<string, Connection[]>} By the route's key. */
const idle = new Map();
/** One timer counts down for all of these, so that a request needs none. */
const living = new Set();
let clock;

beforeSaving(() => living.forEach((connection) => connection.close()));

/** From the value of a response's `Keep-Alive`. */
function idleTimeOf(terms) {
  const seconds = /timeout=(\d+)/.exec(terms ?? "")?.[1];
  return seconds === undefined ? USUAL_IDLE_TIME : Math.min(seconds - IDLE_MARGIN, MAX_IDLE_TIME);
}

class Connection {
  #socket;
  #key;
  #parser;
  /** The `Exchange` that is using it, or `null`. */
  #exchange = null;
  /** The final head of the current response, once that has come. */
  #head = null;
  #isPaused = false;
  #secondsLeft = PATIENCE;
  #idleUntil = 0;
  /** The latest `Keep-Alive` and its meaning. A server repeats it in each response. */
  #idleTerms = undefined;
  #idleTime = USUAL_IDLE_TIME;
  handle;
  /** Whether it has served an earlier request, and has received nothing for this one. */
  mayBeStale = false;

  constructor(socket, key) {
    this.#socket = socket;
    this.#key = key;
    this.#parser = new MessageParser(false, { maxHeaderSize: defaultMaxHeaderSize(), validation: "strict" }, this);
    socket.on("error", (error) => this.fail(error)).on("close", () => this.fail(errors.socket()));
    this.handle = lendHandle(socket);
    this.handle.startReading(this.#onRead);
    living.add(this);
    clock ??= new Timeout(() => living.forEach((connection) => connection.#countDown()), SECOND, [], true).unref();
  }

  /** The one that was used last is the least likely to have been closed. */
  static takeIdle(key) {
    const connection = idle.get(key)?.pop();
    if (connection === undefined || now() < connection.#idleUntil) return connection;
    connection.close();
    return Connection.takeIdle(key);
  }

  begin(exchange) {
    this.#exchange = exchange;
    this.#head = null;
    this.noteProgress();
    this.handle.referenced = true;
    resources.setDiscardable(this.#socket, undefined);
    this.#parser.expectMessage();
  }

  noteProgress() {
    this.#secondsLeft = PATIENCE;
  }

  #countDown() {
    if (this.#isPaused || this.#exchange?.awaitsProgram || --this.#secondsLeft > 0) return;
    this.mayBeStale = false;
    this.fail(this.#exchange && (this.#head === null ? errors.headersTimeout() : errors.bodyTimeout()));
  }

  #onRead = (chunk) => {
    if (this.#exchange === null) return this.close();
    if (typeof chunk === "number") return this.fail(briefSystemError(chunk, "read"));
    if (chunk !== null) {
      this.mayBeStale = false;
      return this.#parser.feed(chunk);
    }
    this.#parser.finish();
    return this.fail(this.#exchange && errors.socket());
  };

  onHead(head) {
    const { 0: status, 1: statusText } = head.line;
    if (status === 101) this.fail(errors.socket("bad upgrade"));
    if (status < 200) return "none";
    this.#head = head;
    this.noteProgress();
    const hasBody = this.#exchange.method !== "HEAD" && status !== 204 && status !== 304;
    if (hasBody && head.framing === Infinity) head.keepsAlive = false;
    this.#exchange.receiver.onHead(status, statusText, head.fields);
    return hasBody ? undefined : "none";
  }

  onBody(bytes) {
    this.noteProgress();
    if (this.#exchange.receiver.onData(bytes) || this.#exchange === null) return;
    this.#isPaused = true;
    this.handle.stopReading();
  }

  resume() {
    if (!this.#isPaused) return;
    this.#isPaused = false;
    this.handle.startReading(this.#onRead);
  }

  onEnd() {
    const [exchange, head] = [this.#exchange, this.#head];
    if (exchange === null) return;
    if (head === null) return void this.#parser.expectMessage();
    const isClean = head.keepsAlive && exchange.leavesConnectionFit && this.#parser.pendingLength === 0;
    const seconds = isClean ? this.#idleTimeAfter(head) : 0;
    if (seconds > 0) this.#rest(seconds);
    else this.close();
    exchange.onEnd();
  }

  #idleTimeAfter({ fields }) {
    const terms = fieldOf(fields, "keep-alive");
    if (terms !== this.#idleTerms) this.#idleTime = idleTimeOf((this.#idleTerms = terms));
    return this.#idleTime;
  }

  onError(error) {
    if (error.code === "HPE_HEADER_OVERFLOW") return this.fail(errors.headersOverflow());
    const message = `Response does not match the HTTP/1.1 protocol (${error.reason})`;
    return this.fail(Object.assign(new Error(message), { name: "HTTPParserError", code: error.code }));
  }

  /** It goes on reading, so as to hear if the server closes it. */
  #rest(seconds) {
    this.#exchange = this.#head = null;
    this.#secondsLeft = seconds;
    this.#idleUntil = now() + seconds * SECOND;
    this.mayBeStale = true;
    this.resume();
    this.handle.referenced = false;
    resources.setDiscardable(this.#socket, this.#discard);
    if (!idle.get(this.#key)?.push(this)) idle.set(this.#key, [this]);
  }

  #discard = () => this.close();

  fail(error) {
    const exchange = this.#exchange;
    this.close();
    exchange?.onError(error, this.mayBeStale);
  }

  close() {
    if (!living.delete(this)) return;
    const others = this.#exchange === null ? idle.get(this.#key)?.filter((other) => other !== this) : undefined;
    if (others?.length > 0) idle.set(this.#key, others);
    else if (others !== undefined) idle.delete(this.#key);
    this.#exchange = null;
    this.#parser.stop();
    this.#socket.destroy();
    if (living.size > 0) return;
    clock.close();
    clock = undefined;
  }
}

module.exports = { Connection };
