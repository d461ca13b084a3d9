// A server's side of one connection. Requests are answered one at a time; those that a client sends ahead wait.

const { AsyncLocalStorage } = require("async_hooks");
const { codedError } = require("internal/errors");
const { METHODS, STATUS_CODES } = require("internal/http/constants");
const { connectionReset, receiveBody, receiveEnd, receiveHead, throwingLater } = require("internal/http/incoming");
const { closeAfterWrites, emitClose, notifyDrain } = require("internal/http/outgoing");
const { MessageParser, parseError } = require("internal/http/parser");
const { Timeout } = require("internal/schedule");

const STATUS_FOR_ERROR = { HPE_HEADER_OVERFLOW: 431, ERR_HTTP_REQUEST_TIMEOUT: 408 };

class Connection {
  #server;
  #options;
  #parser;
  #listeners;
  #request = null;
  #response = null;
  #served = 0;
  #hasFailed = false;
  #peerHasEnded = false;
  /** Bounds the time for the next request's head, or for all of the present one. */
  #deadline = null;
  #isWaiting = false;
  /** Each request starts in the connection's async context, never in that of the request before it. */
  #inContext = AsyncLocalStorage.snapshot();

  constructor(server, socket, options, onGone) {
    [this.#server, this.socket, this.#options, this.onGone] = [server, socket, options, onGone];
    this.#parser = new MessageParser(true, options.maxHeaderSize, this);
    this.#listeners = Object.entries({
      data: (bytes) => this.#onData(bytes),
      end: () => this.#onPeerEnd(),
      drain: () => this.#response && notifyDrain(this.#response),
      timeout: () => this.#onIdleTimeout(),
      error: (error) => this.onError(error),
      close: () => this.#onClose(),
    });
    for (const [event, listener] of this.#listeners) socket.on(event, listener);
    if (server.timeout) socket.setTimeout(server.timeout);
    this.#limitRequest(server.headersTimeout);
    this.#parser.expectMessage();
  }

  get isIdle() {
    return this.#request === null && this.#parser.pendingLength === 0;
  }

  #setDeadline(milliseconds, action) {
    this.#deadline?.close();
    this.#deadline = milliseconds > 0 ? new Timeout(action, milliseconds, [], false).unref() : null;
  }

  #limitRequest(milliseconds) {
    this.#isWaiting = false;
    this.#setDeadline(milliseconds, () => this.onError(codedError(Error, "ERR_HTTP_REQUEST_TIMEOUT", "Request timeout")));
  }

  #onData(bytes) {
    if (this.#hasFailed) return;
    if (this.#isWaiting) this.#limitRequest(this.#server.headersTimeout);
    this.#parser.feed(bytes);
    this.#limitReadAhead();
  }

  #limitReadAhead() {
    if (this.#request?.complete && this.#parser.pendingLength > this.#options.maxHeaderSize) this.socket.pause();
  }

  onHead(head) {
    const [server, { socket }, [method, url]] = [this.#server, this, head.line];
    if (!METHODS.includes(method)) return (this.onError(parseError("HPE_INVALID_METHOD", "Invalid method encountered")), "stop");
    const request = Object.assign(receiveHead(new this.#options.IncomingMessage(socket), head, this.#options.joinDuplicateHeaders), { method, url });
    request.upgrade = method === "CONNECT" || (head.wantsUpgrade && Boolean(server.shouldUpgradeCallback(request)));
    if (request.upgrade) return (this.#handOver(request), "stop");

    const response = new this.#options.ServerResponse(request, this.#options.forResponses);
    [this.#request, this.#response] = [request, response];
    this.#limitRequest(server.requestTimeout);
    response.shouldKeepAlive = head.keepsAlive && ++this.#served !== server.maxRequestsPerSocket;
    response._keepAliveTimeout = server.keepAliveTimeout;
    response.assignSocket(socket);
    response.on("finish", () => this.#onAnswered(response));
    this.#inContext(throwingLater, () => this.#dispatch(request, response));
    return undefined;
  }

  #dispatch(request, response) {
    const server = this.#server;
    const { host, expect } = request.httpVersionMinor === 0 ? { host: "" } : request.headers;
    if (host === undefined && this.#options.requireHostHeader) return void response.writeHead(400, { Connection: "close" }).end();
    if (expect !== undefined && expect.toLowerCase() !== "100-continue") {
      return void (server.emit("checkExpectation", request, response) || response.writeHead(417).end());
    }
    response._expectsContinue = expect !== undefined;
    if (expect !== undefined && server.listenerCount("checkContinue") > 0) return void server.emit("checkContinue", request, response);
    if (expect !== undefined) response.writeContinue();
    server.emit("request", request, response);
  }

  #handOver(request) {
    const { socket } = this;
    this.#release();
    for (const [event, listener] of this.#listeners) socket.removeListener(event, listener);
    socket.readableFlowing = null;
    request.complete = true;
    request.push(null);
    if (!this.#server.emit(request.method === "CONNECT" ? "connect" : "upgrade", request, socket, this.#parser.takePending())) socket.destroy();
  }

  onBody(bytes) {
    receiveBody(this.#request, bytes);
  }

  onEnd(trailers) {
    this.#setDeadline(0);
    receiveEnd(this.#request, trailers);
    if (this.#response === null) this.#next();
  }

  #onAnswered(response) {
    if (this.#response !== response) return;
    this.#response = null;
    if (!this.#request._consuming) this.#request._dump();
    response.detachSocket(this.socket);
    process.nextTick(emitClose, response);
    if (!response.shouldKeepAlive) {
      this.#hasFailed = true;
      closeAfterWrites(this.socket);
    } else if (this.#request.complete) {
      this.#next();
    }
  }

  #next() {
    if (this.#hasFailed) return;
    this.#request = null;
    const { keepAliveTimeout, keepAliveTimeoutBuffer, headersTimeout } = this.#server;
    if (this.#parser.pendingLength > 0) {
      this.#limitRequest(headersTimeout);
    } else {
      this.#isWaiting = true;
      this.#setDeadline(keepAliveTimeout && keepAliveTimeout + keepAliveTimeoutBuffer, () => this.socket.destroy());
    }
    this.socket.resume();
    this.#parser.expectMessage();
    this.#limitReadAhead();
    if (this.#request === null && (this.#peerHasEnded || (this.isIdle && this.#options.isClosing))) closeAfterWrites(this.socket);
  }

  #onPeerEnd() {
    this.#peerHasEnded = true;
    // A client that has stopped sending has usually gone, and the program should hear so.
    if (this.#request?.complete === false) this.socket.destroy();
    else if (!this.#response?.finished) closeAfterWrites(this.socket);
  }

  #onIdleTimeout() {
    const parties = [this.#request?.complete === false ? this.#request : null, this.#response, this.#server];
    if (!parties.map((party) => party?.emit("timeout", this.socket)).includes(true)) this.socket.destroy();
  }

  onError(error) {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    if (this.#server.emit("clientError", error, this.socket)) return;
    const status = STATUS_FOR_ERROR[error.code] ?? 400;
    if (this.socket.writable && !this.#response?._headerSent) this.socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    this.socket.destroy();
  }

  #release() {
    this.#setDeadline(0);
    this.onGone(this);
  }

  #onClose() {
    this.#release();
    if (this.#response !== null || this.#request?.complete === false) this.#request.destroy(connectionReset("aborted"));
    if (this.#response !== null) emitClose(this.#response);
  }
}

module.exports = Connection;
