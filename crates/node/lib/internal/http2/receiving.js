// What each frame from the peer does to a connection. A fault in one stream resets that stream, and any other throws a `Violation`.

const hpack = binding("hpack");
const { Buffer } = require("buffer");
const { Exchange } = require("internal/http2/exchange");
const { areTrailers, checkRequest, checkResponse } = require("internal/http2/messages");
const { Code, Flag, Frame, MAX_UINT32, MAX_WINDOW, PING_SIZE, PRIORITY_SIZE, Violation } = require("internal/http2/protocol");
const { USUAL_MAX_BLOCK_SIZE } = require("internal/http2/reader");
const { ENTRY_SIZE, Id, applyEntry, faultIn, unpack } = require("internal/http2/settings");

/** Why a block gives no fields, as in `src/bindings/hpack.rs`. */
const CORRUPT = 1;
const TOO_LARGE = 2;
/** Data that is less than this share of the chunk that it came in is copied, so that it does not keep all of that in memory. */
const SMALLEST_SHARE = 16;

function demand(holds, detail, code = Code.PROTOCOL_ERROR) {
  if (!holds) throw new Violation(code, detail);
}

const demandSize = (holds) => demand(holds, "a frame has the wrong size", Code.FRAME_SIZE_ERROR);
const demandNoStream = (frame) => demand(frame.streamId === 0, "a frame for the connection names a stream");

/** `undefined` for a stream that has closed. Frames for it may still be on their way, and are dropped. */
function exchangeOf(connection, { streamId }) {
  const exchange = connection.exchanges.get(streamId);
  demand(exchange === undefined ? streamId !== 0 && !connection.isIdle(streamId) : exchange.isActive || exchange.isReserved, "a frame names no open stream");
  return exchange;
}

function refuse(connection, id, code) {
  connection.guards.countReply();
  connection.send(Frame.RST_STREAM, Flag.NONE, id, [code]);
}

/** These count, since a peer could otherwise have this end cancel its requests for it. */
function failStream(connection, exchange, code) {
  connection.guards.countInvalidFrame();
  refuse(connection, exchange.id, code);
  connection.close(exchange, code);
}

/** Gives `{ fields, sensitive }`, or the code that the stream is to be reset with. Every block must be decoded, wanted or not. */
function decode({ codec, options, local }, block) {
  const fields = hpack.decode(codec, block, options.maxHeaderListPairs, local.maxHeaderListSize, !options.strictFieldWhitespaceValidation);
  demand(fields !== CORRUPT, "a header block cannot be decoded", Code.COMPRESSION_ERROR);
  if (typeof fields === "number") return fields === TOO_LARGE ? Code.ENHANCE_YOUR_CALM : Code.PROTOCOL_ERROR;
  return { sensitive: fields.pop() ?? [], fields };
}

const isCutShort = ({ expectedLength, bytesRead }) => expectedLength !== undefined && bytesRead !== expectedLength;

function endInput(connection, exchange) {
  exchange.hasReceivedEnd = true;
  if (exchange.hasSentEnd) connection.close(exchange, Code.NO_ERROR);
}

/** A limit that the peer has not yet acknowledged still holds, since a stream can always be refused. */
function latestSetting({ unacknowledgedSettings }, id, acknowledged) {
  let value = acknowledged;
  for (const { entries } of unacknowledgedSettings) value = entries.find((entry) => entry[0] === id)?.[1] ?? value;
  return value;
}

/** Gives the exchange for a stream that the peer starts or promises, unless it is turned away. */
function accept(connection, id, head, request) {
  const { guards } = connection;
  if (id > connection.acceptsUpTo) return void refuse(connection, id, Code.REFUSED_STREAM);
  if (request === undefined && head !== Code.ENHANCE_YOUR_CALM) {
    guards.countInvalidFrame();
    return void refuse(connection, id, Code.PROTOCOL_ERROR);
  }
  const exchange = new Exchange(connection.context);
  if (request === undefined || !guards.admit(exchange, head.fields)) {
    guards.countRejection();
    return void refuse(connection, id, Code.ENHANCE_YOUR_CALM);
  }
  exchange.method = request.method;
  connection.lastAcceptedId = id;
  connection.add(exchange, id);
  return exchange;
}

function receiveRequest(connection, { streamId, flags }, head) {
  const { local } = connection;
  const isWhole = (flags & Flag.END_STREAM) !== 0;
  connection.lastPeerId = streamId;
  if (connection.peerCount >= latestSetting(connection, Id.maxConcurrentStreams, local.maxConcurrentStreams)) {
    connection.guards.countInvalidFrame();
    return void refuse(connection, streamId, Code.REFUSED_STREAM);
  }
  const request = typeof head === "number" ? undefined : checkRequest(head.fields, latestSetting(connection, Id.enableConnectProtocol, local.enableConnectProtocol));
  const exchange = accept(connection, streamId, head, isWhole && request?.length > 0 ? undefined : request);
  if (exchange === undefined) return;
  connection.activate(exchange);
  exchange.expectedLength = request.length;
  exchange.hasReceivedHead = true;
  exchange.hasReceivedEnd = isWhole;
  connection.link.tell(connection, "onStream", exchange, head, flags);
}

function receiveResponse(connection, exchange, flags, head) {
  const isWhole = (flags & Flag.END_STREAM) !== 0;
  const response = checkResponse(head.fields, exchange.method);
  if (response === undefined || (isWhole && (response.status < 200 || response.length > 0))) return void failStream(connection, exchange, Code.PROTOCOL_ERROR);
  if (response.status < 200) return void connection.link.tell(exchange, "onInformation", head, flags);
  if (exchange.isReserved) connection.activate(exchange);
  exchange.hasReceivedHead = true;
  exchange.expectedLength = response.length;
  connection.link.tell(exchange, "onResponse", head, flags);
  if (isWhole) endInput(connection, exchange);
}

function receiveHeaders(connection, frame) {
  const { streamId, flags } = frame;
  const head = decode(connection, frame.payload());
  if (connection.isServer && !connection.isOwn(streamId) && streamId > connection.lastPeerId) return void receiveRequest(connection, frame, head);
  const exchange = exchangeOf(connection, frame);
  if (exchange === undefined) return;
  if (exchange.hasReceivedEnd) return void failStream(connection, exchange, Code.STREAM_CLOSED);
  if (typeof head === "number") return void failStream(connection, exchange, head);
  if (!exchange.hasReceivedHead) return void receiveResponse(connection, exchange, flags, head);
  if (!(flags & Flag.END_STREAM) || !areTrailers(head.fields) || isCutShort(exchange)) return void failStream(connection, exchange, Code.PROTOCOL_ERROR);
  connection.link.tell(exchange, "onTrailers", head, flags);
  endInput(connection, exchange);
}

function receivePromise(connection, frame) {
  demand(!connection.isServer && connection.local.enablePush && connection.isOwn(frame.streamId), "a push is not allowed");
  demandSize(frame.size >= 4);
  const [id, head, parent] = [frame.uint31(0), decode(connection, frame.payload(4)), exchangeOf(connection, frame)];
  demand(!connection.isOwn(id) && id > connection.lastPeerId, "a push has a wrong id");
  connection.lastPeerId = id;
  if (parent === undefined || connection.reservedCount >= connection.options.maxReservedRemoteStreams) return void refuse(connection, id, Code.CANCEL);
  const request = typeof head === "number" ? undefined : checkRequest(head.fields, false);
  // A tunnel cannot be pushed. Its response would escape the check of `content-length`.
  const exchange = accept(connection, id, head, request?.method === "CONNECT" ? undefined : request);
  if (exchange === undefined) return;
  connection.reservedCount++;
  exchange.isReserved = exchange.hasSentBody = exchange.hasSentEnd = true;
  connection.link.tell(connection, "onStream", exchange, head, frame.flags);
}

/** The code for a stream that may not have this data, which has been counted. */
function faultInData(connection, exchange, frame) {
  if (exchange.hasReceivedEnd) return Code.STREAM_CLOSED;
  if (!exchange.window.admit(frame.length)) return Code.FLOW_CONTROL_ERROR;
  const hasWrongLength = frame.flags & Flag.END_STREAM ? isCutShort(exchange) : exchange.bytesRead > exchange.expectedLength;
  if (!exchange.hasReceivedHead || hasWrongLength) return Code.PROTOCOL_ERROR;
  return connection.guards.hasTooMuchUnread ? Code.ENHANCE_YOUR_CALM : undefined;
}

/** The connection's window is given back at once, so that a stream that nobody reads does not hold up the others. */
function receiveData(connection, frame) {
  const { size, length } = frame;
  const isLast = (frame.flags & Flag.END_STREAM) !== 0;
  const exchange = exchangeOf(connection, frame);
  demand(connection.window.admit(length), "more data than the window allows", Code.FLOW_CONTROL_ERROR);
  connection.window.owed += length;
  if (size === 0 && !isLast) connection.guards.countInvalidFrame();
  if (exchange === undefined) return;
  exchange.bytesRead += size;
  const fault = faultInData(connection, exchange, frame);
  if (fault !== undefined) return void failStream(connection, exchange, fault);
  if (length > size) connection.sender.giveBack(exchange, length - size);
  exchange.unread += size;
  connection.guards.unreadSize += size;
  if (size > 0) connection.link.tell(exchange, "onData", size * SMALLEST_SHARE < frame.bytes.length ? Buffer.from(frame.payload()) : frame.payload());
  if (!isLast) return;
  connection.link.tell(exchange, "onEnd");
  endInput(connection, exchange);
}

function receiveReset(connection, frame) {
  demandSize(frame.size === 4);
  const exchange = exchangeOf(connection, frame);
  if (exchange === undefined) return;
  if (connection.isServer && !connection.isOwn(exchange.id)) connection.guards.countReset();
  connection.close(exchange, frame.uint32(0));
}

function widenStream(connection, exchange, increment) {
  exchange.sendWindow += increment;
  connection.sender.schedule(exchange);
  return exchange.sendWindow <= MAX_WINDOW;
}

function receiveWindowUpdate(connection, frame) {
  demandSize(frame.size === 4);
  const increment = frame.uint31(0);
  demand(increment > 0, "a window grows by nothing");
  if (frame.streamId === 0) {
    connection.sender.widen(increment);
    return void demand(connection.sender.window <= MAX_WINDOW, "the window is too large", Code.FLOW_CONTROL_ERROR);
  }
  const exchange = exchangeOf(connection, frame);
  if (exchange !== undefined && !widenStream(connection, exchange, increment)) failStream(connection, exchange, Code.FLOW_CONTROL_ERROR);
}

function receiveAcknowledgement(connection) {
  const { local, reader, sender } = connection;
  const request = connection.unacknowledgedSettings.shift();
  demand(request !== undefined, "settings that were never sent are acknowledged");
  const before = local.initialWindowSize;
  for (const entry of request.entries) applyEntry(local, entry);
  hpack.setDecoderTableSize(connection.codec, local.headerTableSize);
  reader.maxFrameSize = local.maxFrameSize;
  const longestList = local.maxHeaderListSize === MAX_UINT32 ? 0 : local.maxHeaderListSize;
  reader.maxBlockSize = Math.max(USUAL_MAX_BLOCK_SIZE, Math.min(longestList, connection.guards.maxMemory));
  for (const exchange of connection.exchanges.values()) {
    exchange.window.size = local.initialWindowSize;
    exchange.window.available += local.initialWindowSize - before;
    sender.giveBack(exchange, 0);
  }
  connection.link.tell(connection, "onLocalSettings", request);
}

function receiveSettings(connection, frame) {
  const { remote, options } = connection;
  demandNoStream(frame);
  demandSize(frame.flags & Flag.ACK ? frame.size === 0 : frame.size % ENTRY_SIZE === 0);
  if (frame.flags & Flag.ACK) return void receiveAcknowledgement(connection);
  demand(frame.size <= options.maxSettings * ENTRY_SIZE, "too many settings", Code.ENHANCE_YOUR_CALM);
  const before = remote.initialWindowSize;
  for (const entry of unpack(frame.payload())) {
    const [id, value] = entry;
    const fault = faultIn(entry);
    demand(fault === undefined, "a setting is out of range", fault);
    demand(!(id === Id.enableConnectProtocol && value === 0 && remote.enableConnectProtocol), "extended CONNECT is withdrawn");
    applyEntry(remote, entry, options.remoteCustomSettings);
    if (id === Id.headerTableSize) connection.sizeEncoderTable();
  }
  if (remote.initialWindowSize !== before) {
    connection.guards.countWalk();
    for (const exchange of connection.exchanges.values()) {
      demand(widenStream(connection, exchange, remote.initialWindowSize - before), "a window is too large", Code.FLOW_CONTROL_ERROR);
    }
  }
  connection.hasRemoteSettings = true;
  connection.guards.countReply();
  connection.send(Frame.SETTINGS, Flag.ACK, 0, []);
  connection.link.tell(connection, "onRemoteSettings");
}

function receivePing(connection, frame) {
  demandNoStream(frame);
  demandSize(frame.size === PING_SIZE);
  // Programs compare whole buffers, so it has one to itself.
  const payload = Buffer.alloc(PING_SIZE, frame.payload());
  if (frame.flags & Flag.ACK) {
    const pings = connection.unansweredPings;
    demand(pings.length > 0, "a ping that was never sent is answered");
    const [request] = pings.splice(Math.max(0, pings.findIndex((sent) => payload.equals(sent.payload))), 1);
    return void connection.link.tell(connection, "onPong", request, payload);
  }
  connection.guards.countReply();
  connection.send(Frame.PING, Flag.ACK, 0, [], payload);
  connection.link.tell(connection, "onPing", payload);
}

/** The peer has not begun the streams past the id that it names, so they can be tried again elsewhere. */
function receiveGoAway(connection, frame) {
  demandNoStream(frame);
  demandSize(frame.size >= 8);
  const lastId = frame.uint31(0);
  connection.guards.countWalk();
  connection.link.tell(connection, "onGoAway", frame.uint32(4), lastId, frame.size > 8 ? Buffer.from(frame.payload(8)) : undefined);
  for (const exchange of connection.exchanges.values()) {
    const isUnseen = exchange.id > lastId || !(exchange.isActive || exchange.isReserved);
    if (connection.isOwn(exchange.id) && isUnseen) connection.close(exchange, Code.REFUSED_STREAM);
  }
}

/** Splits off a string that has its length before it. Gives `undefined` if it is cut short. */
function readCounted(bytes) {
  const end = bytes.length < 2 ? Infinity : 2 + bytes.readUInt16BE(0);
  return end > bytes.length ? undefined : { text: bytes.toString("latin1", 2, end), rest: bytes.subarray(end) };
}

/** <https://www.rfc-editor.org/rfc/rfc7838#section-4>: it names either an origin or a stream. */
function receiveAlternative(connection, frame) {
  const { streamId } = frame;
  const origin = readCounted(frame.payload());
  if (connection.isServer || origin === undefined || (origin.text === "") === (streamId === 0)) return;
  if (streamId === 0 || connection.exchanges.has(streamId)) connection.link.tell(connection, "onAlternative", origin.rest.toString("latin1"), origin.text, streamId);
}

/** <https://www.rfc-editor.org/rfc/rfc8336> */
function receiveOrigins(connection, frame) {
  if (connection.isServer || frame.streamId !== 0) return;
  const origins = [];
  for (let rest = frame.payload(); rest.length > 0; ) {
    const origin = readCounted(rest);
    if (origin === undefined) return;
    if (origin.text !== "") origins.push(origin.text);
    rest = origin.rest;
  }
  connection.link.tell(connection, "onOrigins", origins);
}

/** @param {FrameReader} frame */
function receiveFrame(connection, frame) {
  switch (frame.type) {
    case Frame.DATA: return receiveData(connection, frame);
    case Frame.HEADERS: return receiveHeaders(connection, frame);
    case Frame.PRIORITY: return demand(frame.size === PRIORITY_SIZE && frame.streamId !== 0, "a priority is malformed");
    case Frame.RST_STREAM: return receiveReset(connection, frame);
    case Frame.SETTINGS: return receiveSettings(connection, frame);
    case Frame.PUSH_PROMISE: return receivePromise(connection, frame);
    case Frame.PING: return receivePing(connection, frame);
    case Frame.GOAWAY: return receiveGoAway(connection, frame);
    case Frame.WINDOW_UPDATE: return receiveWindowUpdate(connection, frame);
    case Frame.ALTSVC: return receiveAlternative(connection, frame);
    case Frame.ORIGIN: return receiveOrigins(connection, frame);
    // Other types belong to extensions.
    default: return undefined;
  }
}

module.exports = { receiveFrame };
