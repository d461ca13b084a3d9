// A client's side of one request and its response, for as long as they have a socket.

const { asyncContext, setAsyncContext } = binding("engine");
const { channel } = require("diagnostics_channel");
const { IncomingMessage, connectionReset, receiveBody, receiveEnd, receiveHead, throwingLater } = require("internal/http/incoming");
const { closeAfterWrites, emitClose, notifyDrain } = require("internal/http/outgoing");
const { MessageParser } = require("internal/http/parser");
const { parserSettings } = require("internal/http/settings");
const { nextTick } = require("internal/ticks");

const errorChannel = channel("http.client.request.error");
const responseChannel = channel("http.client.response.finish");

function emitError(request, error) {
  if (errorChannel.hasSubscribers) errorChannel.publish({ request, error });
  request.emit("error", error);
}

function ignore() {}

class Exchange {
  #request;
  #socket;
  #parser;
  #listeners;
  #response = null;
  #canReuse = false;
  #hasFailed = false;
  /** A request hears of a timeout once, unless it sets another. */
  awaitsTimeout = true;

  /** A pooled socket calls back in the async context of whichever request opened it, so the request's own is `context`. `activity` is the same for async hooks. */
  constructor(request, socket, context, activity) {
    [this.#request, this.#socket] = [request, socket];
    this.#parser = new MessageParser(false, parserSettings(request), this);
    const inContext = (listener) => (value) => {
      const outer = asyncContext();
      setAsyncContext(context);
      try {
        if (activity === undefined) listener(value);
        else activity.callNested(listener, undefined, [value]);
      } finally {
        setAsyncContext(outer);
      }
    };
    this.#listeners = Object.entries({
      data: (bytes) => this.#onData(bytes),
      end: () => this.#onPeerEnd(),
      drain: () => notifyDrain(request),
      timeout: () => this.#onTimeout(),
      error: (error) => this.#onSocketError(error),
      close: () => this.#onClose(),
    }).map(([event, listener]) => [event, inContext(listener)]);
    for (const [event, listener] of this.#listeners) socket.on(event, listener);
    this.#parser.expectMessage();
  }

  #release() {
    for (const [event, listener] of this.#listeners) this.#socket.removeListener(event, listener);
    this.#socket._httpMessage = null;
  }

  #onData(bytes) {
    this.#parser.feed(bytes);
    // Whatever follows the response would be taken for the answer to the next request.
    if (this.#response?.complete && this.#parser.pendingLength > 0) this.#socket.destroy();
  }

  #onTimeout() {
    const awaitedTimeout = this.awaitsTimeout;
    this.awaitsTimeout = false;
    if (awaitedTimeout) this.#request.emit("timeout");
    this.#response?.emit("timeout");
  }

  onHead(head) {
    const [request, socket, [statusCode, statusMessage]] = [this.#request, this.#socket, head.line];
    const response = receiveHead(new IncomingMessage(socket), head, request);
    Object.assign(response, { statusCode, statusMessage, req: request });
    response.upgrade = request.method === "CONNECT" || (statusCode === 101 && head.wantsUpgrade);
    if (response.upgrade) return (this.#handOver(response), "stop");
    if (statusCode >= 100 && statusCode < 200 && statusCode !== 101) return (throwingLater(() => this.#inform(response)), "none");
    const hasBody = request.method !== "HEAD" && statusCode >= 200 && statusCode !== 204 && statusCode !== 304;
    this.#response = request.res = response;
    if (!head.keepsAlive || (hasBody && head.framing === Infinity)) request.shouldKeepAlive = false;
    this.#canReuse = request.shouldKeepAlive;
    if (responseChannel.hasSubscribers) responseChannel.publish({ request, response });
    response.on("end", () => this.#onConsumed());
    throwingLater(() => (!request.aborted && request.emit("response", response)) || response._dump());
    return hasBody ? undefined : "none";
  }

  #inform({ statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders }) {
    if (statusCode === 100) this.#request.emit("continue");
    this.#request.emit("information", { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders });
  }

  #handOver(response) {
    const [request, socket] = [this.#request, this.#socket];
    const event = request.method === "CONNECT" ? "connect" : "upgrade";
    this.#response = request.res = response;
    receiveEnd(response, []);
    if (request.listenerCount(event) === 0) return void socket.destroy();
    this.#release();
    socket.readableFlowing = null;
    socket.emit("agentRemove");
    request.destroyed = true;
    throwingLater(() => request.emit(event, response, socket, this.#parser.takePending()));
    return emitClose(request);
  }

  onBody(bytes) {
    receiveBody(this.#response, bytes);
  }

  onEnd(trailers) {
    if (this.#response === null) return this.#parser.expectMessage();
    receiveEnd(this.#response, trailers);
    return this.#socket.resume();
  }

  #onConsumed() {
    const [request, socket] = [this.#request, this.#socket];
    // `node-fetch` takes a listener that is still there for a body that was cut short.
    socket.removeListener("data", this.#listeners.find(([event]) => event === "data")[1]);
    if (socket.destroyed) return;
    if (!this.#canReuse) return void (socket.writable && closeAfterWrites(socket));
    if (!request.writableFinished) return this.#awaitRequestEnd();
    this.#release();
    // Neither message may disturb the socket once another request has it.
    request.destroyed = true;
    this.#response.socket = null;
    socket.on("error", ignore);
    // The program's own "end" listeners come first, since they may still destroy the socket.
    nextTick(() => {
      emitClose(request);
      socket._httpMessage = request;
      if (socket.emit("free") && !socket.destroyed) socket.removeListener("error", ignore);
    });
  }

  /** A server that sends more after its response, while the request is still being written, loses its connection. */
  #awaitRequestEnd() {
    const { bytesRead } = this.#socket;
    this.#request.once("finish", () => {
      this.#canReuse = this.#socket.bytesRead === bytesRead;
      this.#onConsumed();
    });
  }

  #fail(error) {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    emitError(this.#request, error);
  }

  onError(error) {
    this.#socket.destroy();
    this.#fail(error);
  }

  #onSocketError(error) {
    this.#parser.stop();
    this.#socket.destroy();
    this.#fail(error);
  }

  #onPeerEnd() {
    this.#parser.finish();
    this.#socket.destroy();
    if (this.#response === null) this.#fail(connectionReset("socket hang up"));
  }

  #onClose() {
    this.#request.destroyed = true;
    this.#parser.stop();
    if (this.#response === null) this.#fail(connectionReset("socket hang up"));
    else if (!this.#response.complete) this.#response.destroy(connectionReset("aborted"));
    emitClose(this.#request);
  }
}

module.exports = { Exchange, emitError, ignore };
