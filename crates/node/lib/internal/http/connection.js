// A server's side of one connection.
//
// Each request goes to the program as soon as its head has come, even while earlier ones are unanswered. Only the oldest
// response has the socket; the others queue what is written to them. While too much is queued, no further request is read.

const { asyncContext, setAsyncContext } = binding("engine");
const { now } = binding("process");
const { channel } = require("diagnostics_channel");
const { codedError } = require("internal/errors");
const { STATUS_CODES } = require("internal/http/constants");
const { parseError } = require("internal/http/head");
const { connectionReset, interrupt, receiveBody, receiveEnd, receiveHead, throwingLater } = require("internal/http/incoming");
const { closeAfterWrites, emitClose, notifyDrain } = require("internal/http/outgoing");
const { MessageParser } = require("internal/http/parser");
const { servedSockets } = require("internal/http/response");
const { parserSettings } = require("internal/http/settings");
const { dumpAndClose, markAsOver } = require("internal/http/unread");
const { nextTick, tracking } = require("internal/ticks");

const STATUS_FOR_ERROR = { __proto__: null, HPE_HEADER_OVERFLOW: 431, HPE_CHUNK_EXTENSIONS_OVERFLOW: 413, ERR_HTTP_REQUEST_TIMEOUT: 408 };
/** The most requests of one connection that may wait for their answers. */
const MAX_UNANSWERED = 1024;
const startChannel = channel("http.server.request.start");
const finishChannel = channel("http.server.response.finish");

function refuseEncoding() {
  throw codedError(Error, "ERR_HTTP_SOCKET_ENCODING", "Changing the socket encoding is not allowed per RFC7230 Section 3.");
}

/** Whether the program has shown that it wants a request's body, though it may not have had any yet. */
function isWanted(request) {
  const state = request._readableState;
  return request._consuming || state.dataEmitted || state.flowing === true || state.readableListening || state.pipes.length > 0;
}

class Connection {
  #server;
  #options;
  #parser;
  #listeners;
  #responseOptions;
  /** Each request starts in the connection's async context, never in that of the request before it. */
  #context = asyncContext();
  /** The request whose body is arriving. */
  #request = null;
  /** Oldest first, each with its request. */
  #unanswered = [];
  #queuedSize = 0;
  #served = 0;
  /** When the request that is arriving began, or else `undefined`. The first counts from the connection's start. */
  #startTime = now();
  #hasKeepAliveTimeout = false;
  /** The parser is between messages, and has not been told to go on. */
  #isHeld = false;
  /** The latest request said that it was the last. */
  #expectsNoMore = false;
  #peerHasEnded = false;
  #parseError = null;
  #hasReportedError = false;
  /** For a request that upgrades: `undefined` until the listener has been called, and then the stream that it got. */
  #upgradeStream;

  constructor(server, socket, options, onGone) {
    [this.#server, this.socket, this.#options, this.onGone] = [server, socket, options, onGone];
    const settings = parserSettings(server);
    this.#parser = new MessageParser(true, settings, this);
    this.#responseOptions = {
      uniqueHeaders: options.uniqueHeaders,
      rejectNonStandardBodyWrites: server.rejectNonStandardBodyWrites,
      validation: settings.validation,
      highWaterMark: socket.writableHighWaterMark,
      onQueued: (size) => void (this.#queuedSize += size),
    };
    this.#listeners = Object.entries({
      data: (bytes) => this.#onData(bytes),
      end: () => this.#onPeerEnd(),
      drain: () => this.#onDrain(),
      timeout: () => this.#onIdleTimeout(),
      error: (error) => this.#hasReportedError || this.#report(error),
      close: () => this.#onClose(),
    });
    for (const [event, listener] of this.#listeners) socket.on(event, listener);
    Object.assign(socket, { server, setEncoding: refuseEncoding });
    servedSockets.add(socket);
    if (server.timeout) socket.setTimeout?.(server.timeout);
    this.#parser.expectMessage();
  }

  /** Whether closing it would cut nothing short. */
  get isIdle() {
    return this.#unanswered.length === 0 && !this.#parser.isInMessage;
  }

  /** Ends the connection if a request is taking too long to arrive. */
  checkDeadline(time) {
    const { headersTimeout, requestTimeout } = this.#server;
    const limit = Math.min((this.#request === null && headersTimeout) || Infinity, requestTimeout || Infinity);
    if (!(time - this.#startTime > limit)) return;
    this.#startTime = undefined;
    this.#report(codedError(Error, "ERR_HTTP_REQUEST_TIMEOUT", "Request timeout"));
  }

  #onData(bytes) {
    if (this.#parseError !== null) return this.#report(Object.assign(this.#parseError, { rawPacket: bytes }));
    // Even empty lines start the clock, or a trickle of them could hold the connection for ever.
    if (this.#unanswered.length === 0) this.#startTime ??= now();
    this.#parser.feed(bytes);
    return this.#afterParsing();
  }

  #afterParsing() {
    if (this.#request?.upgrade && this.#upgradeStream === undefined) this.#upgradeEarly();
    if (this.#isHeld && this.#parser.pendingLength > 0) this.socket.pause();
    if (this.#startTime === undefined && this.#parser.isInMessage && !this.#hasReportedError) this.#beginRequest();
  }

  #beginRequest() {
    this.#startTime ??= now();
    if (this.#hasKeepAliveTimeout) this.socket.setTimeout(this.#server.timeout || 0);
    this.#hasKeepAliveTimeout = false;
  }

  onHead(head) {
    const [server, { socket }] = [this.#server, this];
    if (socket.destroyed) return "stop";
    this.#beginRequest();
    const request = receiveHead(new this.#options.IncomingMessage(socket), head, server);
    request.method = head.line[0];
    request.url = head.line[1];
    this.#request = request;
    this.#expectsNoMore = !head.keepsAlive;
    request.upgrade = request.method === "CONNECT" || head.wantsUpgrade;
    // If the callback throws, the request is an ordinary one.
    if (request.upgrade && request.method !== "CONNECT") {
      request.upgrade = false;
      throwingLater(() => (request.upgrade = Boolean(server.shouldUpgradeCallback(request))));
    }
    if (request.upgrade) return request.method === "CONNECT" ? "none" : undefined;

    const response = new this.#options.ServerResponse(request, this.#responseOptions);
    response.shouldKeepAlive = head.keepsAlive;
    response._keepAliveTimeout = server.keepAliveTimeout;
    response._maxRequestsPerSocket = server.maxRequestsPerSocket;
    if (this.#options.optimizeEmptyRequests && head.framing === 0 && request.headers["content-length"] === undefined) skipBody(request);
    const outer = asyncContext();
    setAsyncContext(this.#context);
    if (startChannel.hasSubscribers) startChannel.publish({ request, response, socket, server });
    if (this.#unanswered.push([request, response]) === 1) response.assignSocket(socket);
    response.on("finish", () => this.#onAnswered(request, response));
    const activity = tracking.tracker?.start("HTTPINCOMINGMESSAGE", { socket });
    if (activity !== undefined) response.once("close", () => activity.finish());
    throwingLater(() => (activity === undefined ? this.#dispatch(request, response) : activity.callNested(this.#dispatch, this, [request, response])));
    setAsyncContext(outer);
    return undefined;
  }

  #dispatch(request, response) {
    const server = this.#server;
    if (request.httpVersion !== "1.1") return void server.emit("request", request, response);
    const { host, expect } = request.headers;
    if (host === undefined && server.requireHostHeader) return void response.writeHead(400, { Connection: "close" }).end();
    if (server.maxRequestsPerSocket > 0) {
      response.maxRequestsOnConnectionReached = ++this.#served >= server.maxRequestsPerSocket;
      if (this.#served > server.maxRequestsPerSocket) {
        server.emit("dropRequest", request, this.socket);
        return void response.writeHead(503).end();
      }
    }
    if (expect !== undefined) {
      if (!/\b100-continue\b/i.test(expect)) return void (server.emit("checkExpectation", request, response) || response.writeHead(417).end());
      response._expectsContinue = true;
      if (server.listenerCount("checkContinue") > 0) return void server.emit("checkContinue", request, response);
      response.writeContinue();
    }
    server.emit("request", request, response);
  }

  onBody(bytes) {
    receiveBody(this.#request, bytes);
  }

  onEnd(trailers) {
    const request = this.#request;
    this.#request = null;
    this.#startTime = undefined;
    receiveEnd(request, trailers);
    if (request.upgrade) return this.#handOver(request);
    this.#isHeld = true;
    this.#goOn();
    return this.#unanswered.length === 0 && this.#becomeIdle();
  }

  /** Reads the next request, unless the client is too far ahead of its answers. */
  #goOn() {
    const { socket } = this;
    const isBackedUp = socket.writableNeedDrain || this.#queuedSize >= socket.writableHighWaterMark || this.#unanswered.length >= MAX_UNANSWERED;
    const mustWait = this.#unanswered.length > 0 && (isBackedUp || this.#expectsNoMore);
    if (!this.#isHeld) return;
    // Even a held connection reads, so that it hears of a client that goes. It pauses when there is more to parse.
    if (!mustWait || this.#parser.pendingLength === 0) socket.resume();
    if (mustWait || socket.writableEnded) return;
    this.#isHeld = false;
    this.#parser.expectMessage();
  }

  /** As `#goOn`, from outside the parser. */
  #catchUp() {
    if (!this.#isHeld) return;
    this.#goOn();
    this.#afterParsing();
    if (this.#peerHasEnded) this.#onPeerEnd();
  }

  #emitUpgrade(request, stream, head) {
    throwingLater(() => this.#server.emit(request.method === "CONNECT" ? "connect" : "upgrade", request, stream, head) || stream.destroy());
  }

  /** The listener must not wait for a body, which the client may hold back until it has an answer. */
  #upgradeEarly() {
    this.#upgradeStream = new (require("internal/http/upgrade"))(this.socket, this.#request);
    this.#emitUpgrade(this.#request, this.#upgradeStream, require("buffer").Buffer.alloc(0));
  }

  #handOver(request) {
    const { socket } = this;
    this.onGone(this);
    for (const [event, listener] of this.#listeners) socket.removeListener(event, listener);
    delete socket.setEncoding;
    servedSockets.delete(socket);
    if (this.#upgradeStream !== undefined) return this.#upgradeStream.takeOver(this.#parser.takePending());
    socket.readableFlowing = null;
    // A pause for the body's sake is over.
    socket._readableState.wasPaused = false;
    return this.#emitUpgrade(request, socket, this.#parser.takePending());
  }

  #onAnswered(request, response) {
    const { socket } = this;
    if (this.#unanswered[0]?.[1] !== response) return;
    if (finishChannel.hasSubscribers) finishChannel.publish({ request, response, socket, server: this.#server });
    this.#unanswered.shift();
    response.detachSocket(socket);
    if (isWanted(request)) nextTick(emitClose, response);
    else dumpAndClose(request, response);
    if (response._last) return closeAfterWrites(socket);
    this.#unanswered[0]?.[1].assignSocket(socket);
    // A later request may have upgraded the connection.
    if (!servedSockets.has(socket)) return;
    this.#catchUp();
    if (this.#unanswered.length === 0) this.#becomeIdle();
  }

  #becomeIdle() {
    const [{ socket }, { keepAliveTimeout, keepAliveTimeoutBuffer }] = [this, this.#server];
    if (this.#request === null && this.#parser.isInMessage) return;
    if (this.#options.isClosing && this.#request === null) return closeAfterWrites(socket);
    if (!(keepAliveTimeout > 0) || this.#hasKeepAliveTimeout || socket.setTimeout === undefined) return;
    this.#hasKeepAliveTimeout = true;
    socket.setTimeout(keepAliveTimeout + (keepAliveTimeoutBuffer >= 0 ? keepAliveTimeoutBuffer : 0));
  }

  #onDrain() {
    this.#catchUp();
    if (this.#unanswered.length > 0) notifyDrain(this.#unanswered[0][1]);
  }

  #onPeerEnd() {
    this.#peerHasEnded = true;
    // The requests that came before the end must first reach the program.
    if (this.#isHeld && this.#parser.pendingLength > 0 && !this.#expectsNoMore) return;
    this.#peerHasEnded = false;
    this.#parser.finish();
    if (this.#parser.isInMessage) return this.onError(parseError("HPE_INVALID_EOF_STATE", "Invalid EOF state"));
    // A client that has stopped sending has usually gone, and the program should hear so.
    if (this.#server.httpAllowHalfOpen && this.#unanswered.length > 0) this.#unanswered.at(-1)[1]._last = true;
    else this.socket.end();
  }

  #onIdleTimeout() {
    const parties = [this.#request, this.#unanswered[0]?.[1], this.#server];
    if (!parties.map((party) => party?.emit("timeout", this.socket)).includes(true)) this.socket.destroy();
  }

  onError(error) {
    this.#parseError = error;
    this.#parser.stop();
    this.#report(error);
  }

  #report(error) {
    const { socket } = this;
    this.#hasReportedError = true;
    if (this.#server.emit("clientError", error, socket)) return;
    const status = STATUS_FOR_ERROR[error.code] ?? 400;
    if (socket.writable && !this.#unanswered[0]?.[1]._headerSent) socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    while (socket.writableCorked > 0) socket.uncork();
    socket.destroy(error);
  }

  #onClose() {
    const unanswered = this.#unanswered.splice(0);
    this.onGone(this);
    this.#parser.stop();
    for (const [request] of unanswered) {
      request.destroy(connectionReset("aborted"));
      interrupt(request);
    }
    this.#request?.destroy(connectionReset("aborted"));
    for (const [, response] of unanswered) emitClose(response);
  }
}

/** Makes a request that can have no body a stream that is already over, which spares its events. */
function skipBody(request) {
  request._dumped = true;
  markAsOver(request);
}

module.exports = Connection;
