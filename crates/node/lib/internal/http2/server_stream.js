// `ServerHttp2Stream`: a response, asked for or pushed.

const { validate } = require("internal/errors");
const { currentDate } = require("internal/http/headers");
const errors = require("internal/http2/errors");
const { Exchange } = require("internal/http2/exchange");
const { respondWithDescriptor, respondWithFile } = require("internal/http2/files");
const { OutgoingHeaders, REQUEST_PSEUDO, RESPONSE_PSEUDO } = require("internal/http2/headers");
const { Code, Flag } = require("internal/http2/protocol");
const { Http2Stream, STATE, StreamState, channelsOf, requireOpen } = require("internal/http2/stream");
const { Immediate } = require("internal/schedule");
const { nextTick } = require("internal/ticks");

const CHANNELS = channelsOf("server", ["created", "start", "error", "finish", "close"]);
const [OK, SWITCHING_PROTOCOLS, HIGHEST_STATUS] = [200, 101, 599];
const STATUSES_WITHOUT_BODY = [204, 205, 304];
const NO_OPTIONS = Object.freeze({});

class ServerStreamState extends StreamState {
  /** The request's headers. A push takes its defaults from them. */
  request = undefined;
  sentInfoHeaders = undefined;

  constructor(stream, owner, exchange) {
    super(stream, owner, exchange, CHANNELS);
  }

  begin(request, isWhole) {
    this.request = request;
    this.endsAfterHeaders = isWhole;
    if (isWhole) this.stream.push(null);
    if (this.stream.headRequest) this.stream.end();
    this.timing?.note("timeToFirstHeader");
    this.announce("created", request);
    this.announce("start", request);
  }

  beforeWrite() {
    if (this.sentHeaders === undefined && !this.isClosed) this.stream.respond();
  }

  /** Checks a response's headers, and gives them their defaults. */
  prepare(given, { sendDate = true }) {
    requireOpen(this.stream);
    if (this.sentHeaders !== undefined) throw errors.headersSent();
    const headers = new OutgoingHeaders(given);
    const status = headers.object[":status"] | 0 || OK;
    if (status < OK || status > HIGHEST_STATUS) throw errors.invalidStatus(status);
    if (!headers.isList || headers.object[":status"] === undefined) headers.add(":status", status);
    if (sendDate && !headers.has("date")) headers.add("date", currentDate());
    return { headers, status, mayHaveBody: !STATUSES_WITHOUT_BODY.includes(status) };
  }

  sendResponse(headers, isWhole, waitsForTrailers) {
    const { stream, connection, exchange } = this;
    const head = headers.toHead(RESPONSE_PSEUDO, connection.options);
    this.sentHeaders = headers.object;
    exchange.waitsForTrailers = waitsForTrailers && !isWhole;
    if (isWhole) this.endWithHeaders();
    connection.sender.sendHead(exchange, head);
    this.touch();
    if (CHANNELS.finish.hasSubscribers) CHANNELS.finish.publish({ stream, headers: headers.object, flags: isWhole ? Flag.END_STREAM : Flag.NONE });
  }

  /** The response is complete and the request is not. If nobody reads that, the client is told to stop sending it. */
  onAnsweredEarly() {
    new Immediate(() => this.isBeingRead || this.stream.readableFlowing !== null || this.stream.close(), []);
  }
}

function toPushedRequest(given, { request, connection }) {
  const headers = new OutgoingHeaders(given);
  const { object } = headers;
  if (object[":method"] === undefined) headers.add(":method", "GET");
  if (object[":authority"] === undefined && object.host === undefined) headers.add(":authority", request[":authority"] ?? request.host);
  if (object[":scheme"] === undefined) headers.add(":scheme", request[":scheme"]);
  if (object[":path"] === undefined) headers.add(":path", "/");
  return [object, headers.toHead(REQUEST_PSEUDO, connection.options)];
}

class ServerHttp2Stream extends Http2Stream {
  constructor(owner, exchange, options) {
    super(ServerStreamState, owner, exchange, options);
  }

  get pushAllowed() {
    const { isClosed, owner, connection } = this[STATE];
    return !isClosed && !owner.isClosed && connection.remote.enablePush;
  }

  additionalHeaders(given) {
    const state = this[STATE];
    requireOpen(this);
    if (this.headersSent) throw errors.headersAfterRespond();
    const headers = new OutgoingHeaders(given);
    const head = headers.toHead(RESPONSE_PSEUDO, state.connection.options);
    const status = headers.object[":status"] | 0;
    if (status === SWITCHING_PROTOCOLS) throw errors.switchingProtocols();
    if (status < 100 || status >= OK) throw errors.infoStatus(headers.object[":status"]);
    (state.sentInfoHeaders ??= []).push(headers.object);
    state.connection.sender.sendBlock(state.exchange, head, false);
    state.touch();
  }

  pushStream(given, options, callback) {
    const state = this[STATE];
    const { connection } = state;
    if (!this.pushAllowed) throw errors.pushDisabled();
    if (connection.isOwn(this.id)) throw errors.nestedPush();
    if (typeof options === "function") [options, callback] = [undefined, options];
    validate.function(callback, "callback");
    const { endStream } = validate.object(options ?? NO_OPTIONS, "options");
    const [request, head] = toPushedRequest(given, state);
    // The response may be complete already, so that there is nothing to put a promise on.
    if (state.exchange.isClosed || state.exchange.hasSentEnd) return void nextTick(callback, errors.invalidStream());
    const exchange = new Exchange(state.exchange.context);
    if (!connection.addOwn(exchange)) return void nextTick(callback, errors.outOfStreams());
    if (!connection.sender.sendPromise(state.exchange, exchange.id, head)) {
      connection.close(exchange, Code.REFUSED_STREAM);
      return void nextTick(callback, errors.streamError(Code.FRAME_SIZE_ERROR));
    }
    exchange.method = request[":method"];
    exchange.isReserved = exchange.hasReceivedHead = exchange.hasReceivedEnd = true;
    const pushed = new ServerHttp2Stream(state.owner, exchange, options);
    pushed[STATE].begin(request, true);
    if (endStream) pushed.end();
    nextTick(callback, null, pushed, request);
  }

  respond(given, options = NO_OPTIONS) {
    const state = this[STATE];
    const { headers, mayHaveBody } = state.prepare(given, validate.object(options, "options"));
    const isWhole = Boolean(options.endStream) || !mayHaveBody || this.headRequest;
    state.sendResponse(headers, isWhole, Boolean(options.waitForTrailers));
  }

  respondWithFD(fd, headers, options = NO_OPTIONS) {
    respondWithDescriptor(this[STATE], fd, headers, options);
  }

  respondWithFile(path, headers, options = NO_OPTIONS) {
    respondWithFile(this[STATE], path, headers, options);
  }
}

module.exports = { ServerHttp2Stream };
