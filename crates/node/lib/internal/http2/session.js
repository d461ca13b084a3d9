// `Http2Session`: what clients and servers share.

const hpack = binding("hpack");
const { now } = binding("process");
const { AsyncResource } = require("async_hooks");
const { Buffer } = require("buffer");
const EventEmitter = require("events");
const { codedError, invalidType, outOfRange, validate } = require("internal/errors");
const { Connection } = require("internal/http2/connection");
const errors = require("internal/http2/errors");
const { BASE_FRAME_SIZE, Code, MAX_STREAM_ID, MAX_UINT32, MAX_WINDOW, PING_SIZE } = require("internal/http2/protocol");
const { toEntries } = require("internal/http2/settings");
const { sessionSocketView } = require("internal/http2/socket_views");
const { setIdleTimer } = require("internal/http2/timeouts");
const { timeSession } = require("internal/http2/timing");
const { Immediate } = require("internal/schedule");
const { nextTick } = require("internal/ticks");

const STATE = Symbol("http2 session");
const SessionType = { SERVER: 0, CLIENT: 1 };
/** A GOAWAY frame starts with a stream's id and a code. */
const MAX_GOAWAY_DETAIL = BASE_FRAME_SIZE - 8;

const boundSockets = new WeakSet();

/** A frame that the peer is to answer. The callback runs in the async context of this call. */
const toRequest = (type, content, callback) => ({ ...content, callback, resource: callback && new AsyncResource(type), sentAt: now() });

function answer({ callback, resource }, ...outcome) {
  resource?.runInAsyncScope(callback, undefined, ...outcome);
  resource?.emitDestroy();
}

function copyOf(view, name) {
  if (!ArrayBuffer.isView(view)) throw invalidType(name, "an instance of Buffer, TypedArray, or DataView", view);
  return Buffer.from(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
}

/** The listener of a session's connection. Servers and clients each extend it. */
class SessionState {
  /** The `StreamState` of each stream that has not been destroyed. */
  streams = new Set();
  isConnected = false;
  isClosed = false;
  isDestroyed = false;
  destroyCode = Code.NO_ERROR;
  /** What the peer's GOAWAY has said: `{ code, lastId }`. */
  farewell = undefined;
  timer = null;
  isEncrypted = undefined;
  alpnProtocol = undefined;
  socketView = undefined;
  /** The program's copies of the settings, made when it first asks for them. */
  localSettings = undefined;
  remoteSettings = undefined;
  #origins = undefined;

  constructor(session, isServer, options, socket) {
    this.session = session;
    this.socket = socket;
    this.connection = new Connection(isServer, options, this);
    this.timing = timeSession(this.connection);
  }

  /** The code that streams get when they go down with the session. */
  get failureCode() {
    return this.farewell?.code || this.destroyCode;
  }

  start() {
    const { socket, connection: { link, options } } = this;
    if (boundSockets.has(socket)) throw errors.socketBound();
    boundSockets.add(socket);
    this.sendSettings(toEntries(options.settings), undefined);
    socket.on("error", (error) => link.noteEnd(error)).on("end", () => link.noteEnd()).on("close", () => link.noteEnd());
    if (socket.destroyed) link.noteEnd();
    else if (socket.secureConnecting) socket.once("secure", () => this.onConnected());
    else if (socket.connecting) socket.once("connect", () => this.onConnected());
    else this.onConnected();
  }

  onConnected() {
    const { session, socket } = this;
    if (this.isDestroyed || socket.destroyed) return;
    this.isConnected = true;
    this.isEncrypted = socket.encrypted === true;
    this.alpnProtocol = this.isEncrypted ? socket.alpnProtocol : "h2c";
    socket.setNoDelay?.();
    this.connection.link.attach(socket);
    this.touch();
    nextTick(() => this.isDestroyed || this.announceConnection(session, socket));
  }

  announceConnection(session, socket) {
    session.emit("connect", session, socket);
  }

  touch() {
    this.timer?.refresh();
  }

  /** The origins that the session may be used for. Only one over TLS has any. */
  origins() {
    if (!this.isEncrypted || this.isDestroyed) return undefined;
    const { servername, remoteAddress, remoteFamily, remotePort } = this.socket;
    const host = servername || (remoteFamily === "IPv6" ? `[${remoteAddress}]` : remoteAddress);
    return (this.#origins ??= new Set([`https://${host}${remotePort === undefined || remotePort === 443 ? "" : `:${remotePort}`}`]));
  }

  sendSettings(entries, callback) {
    this.connection.sendSettings(toRequest("HTTP2SETTINGS", { entries }, callback));
  }

  release(stream) {
    this.streams.delete(stream);
    // The frames that came with the stream's last one are still to be read.
    if (this.isClosed && !this.isDestroyed && this.streams.size === 0) new Immediate(() => this.destroyIfDone(), []);
  }

  destroyIfDone() {
    if (this.isClosed && this.streams.size === 0) this.session.destroy();
  }

  destroy(error, code) {
    const { connection } = this;
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    this.destroyCode = code;
    this.timer?.close();
    this.timer = connection.listener = null;
    connection.terminate(code);
    for (const { stream } of this.streams) stream.destroy(stream.pending ? errors.canceled(error) : error);
    for (const request of connection.unansweredPings.splice(0)) nextTick(answer, request, errors.pingCanceled());
    this.timing?.finish();
    this.#closeSocket(error);
  }

  #closeSocket(error) {
    const { session, socket } = this;
    this.socket = undefined;
    function announce() {
      try {
        if (error) session.emit("error", error);
      } finally {
        session.emit("close");
      }
    }
    if (!this.isConnected || this.connection.link.hasEnded) socket.destroy();
    if (socket.destroyed) return void nextTick(announce);
    socket.once("close", announce);
    this.connection.link.finish(this.isClosed && !error);
  }

  onViolation(error) {
    this.session.destroy(error);
  }

  onSocketEnd(given) {
    // A peer that has said goodbye may close before it has read everything.
    const error = given?.code === "ECONNRESET" && this.farewell !== undefined ? undefined : given;
    // A response that has come whole is not lost with its connection.
    for (const state of this.streams) if (state.isDraining) this.streams.delete(state);
    if (error) return void this.session.destroy(error);
    this.connection.isClosed = true;
    for (const state of this.streams) {
      state.noteLoss(Code.CANCEL);
      state.stream.close(Code.CANCEL);
    }
    this.isClosed = true;
    this.destroy(this.isConnected ? undefined : codedError(Error, "ERR_SOCKET_CLOSED", "Socket is closed"), Code.NO_ERROR);
  }

  onGoAway(code, lastId, detail) {
    const { session } = this;
    this.farewell = { code, lastId };
    session.emit("goaway", code, lastId, detail);
    if (code === Code.NO_ERROR) session.close();
    else session.destroy(errors.sessionError(code), Code.NO_ERROR);
  }

  onLocalSettings(request) {
    const { session } = this;
    this.localSettings = undefined;
    this.touch();
    const settings = session.localSettings;
    session.emit("localSettings", settings);
    answer(request, null, settings, now() - request.sentAt);
  }

  onRemoteSettings() {
    this.remoteSettings = undefined;
    this.touch();
    this.session.emit("remoteSettings", this.session.remoteSettings);
  }

  onPing(payload) {
    this.touch();
    this.session.emit("ping", payload);
  }

  onPong(request, payload) {
    const duration = now() - request.sentAt;
    this.timing?.notePing(duration);
    answer(request, null, duration, payload);
  }
}

/** Gives the session's state, unless it has been destroyed. */
function liveState(session) {
  const state = session[STATE];
  if (state.isDestroyed) throw errors.invalidSession();
  state.touch();
  return state;
}

const isLive = ({ isConnected, isDestroyed }) => isConnected && !isDestroyed;

class Http2Session extends EventEmitter {
  get alpnProtocol() {
    return this[STATE].alpnProtocol;
  }

  get closed() {
    return this[STATE].isClosed;
  }

  get connecting() {
    return !this[STATE].isConnected;
  }

  get destroyed() {
    return this[STATE].isDestroyed;
  }

  get encrypted() {
    return this[STATE].isEncrypted;
  }

  get goawayCode() {
    return this[STATE].farewell?.code ?? Code.NO_ERROR;
  }

  get goawayLastStreamID() {
    return this[STATE].farewell?.lastId ?? 0;
  }

  get localSettings() {
    const state = this[STATE];
    return state.localSettings ?? (isLive(state) ? (state.localSettings = { ...state.connection.local }) : {});
  }

  get remoteSettings() {
    const state = this[STATE];
    return state.remoteSettings ?? (isLive(state) ? (state.remoteSettings = { ...state.connection.remote }) : {});
  }

  get originSet() {
    const origins = this[STATE].origins();
    return origins && [...origins];
  }

  get pendingSettingsAck() {
    return this[STATE].connection.unacknowledgedSettings.length > 0;
  }

  get socket() {
    return this.destroyed ? undefined : (this[STATE].socketView ??= sessionSocketView(this[STATE]));
  }

  get state() {
    if (!isLive(this[STATE])) return {};
    const { codec, lastAcceptedId, nextId, sender, window } = this[STATE].connection;
    const [deflateDynamicTableSize, inflateDynamicTableSize] = hpack.tableUsage(codec);
    return {
      effectiveLocalWindowSize: window.size,
      effectiveRecvDataLength: Math.max(0, window.owed),
      nextStreamID: nextId,
      localWindowSize: window.available,
      lastProcStreamID: lastAcceptedId,
      remoteWindowSize: sender.window,
      outboundQueueSize: sender.queueLength,
      deflateDynamicTableSize,
      inflateDynamicTableSize,
    };
  }

  get type() {
    return this[STATE].connection.isServer ? SessionType.SERVER : SessionType.CLIENT;
  }

  close(callback) {
    const state = this[STATE];
    if (state.isClosed || state.isDestroyed) return;
    state.isClosed = true;
    if (typeof callback === "function") this.once("close", callback);
    // Destroying it sends the same frame.
    if (state.streams.size > 0) state.connection.goAway(Code.NO_ERROR);
    state.destroyIfDone();
  }

  destroy(error = undefined, code = undefined) {
    if (typeof error === "number") [error, code] = [error === Code.NO_ERROR ? undefined : errors.sessionError(error), error];
    this[STATE].destroy(error ?? undefined, code === undefined ? (error ? Code.INTERNAL_ERROR : Code.NO_ERROR) : code >>> 0);
  }

  goaway(code = Code.NO_ERROR, lastStreamID = 0, opaqueData = undefined) {
    const { connection } = liveState(this);
    const detail = opaqueData === undefined ? undefined : copyOf(opaqueData, "opaqueData");
    if (detail?.length > MAX_GOAWAY_DETAIL) throw outOfRange("opaqueData.byteLength", `<= ${MAX_GOAWAY_DETAIL}`, detail.length);
    validate.number(code, "code");
    validate.number(lastStreamID, "lastStreamID");
    connection.goAway(code >>> 0, lastStreamID >= 1 ? Math.min(Math.floor(lastStreamID), MAX_STREAM_ID) : undefined, detail);
  }

  ping(given, callback) {
    const { connection, isConnected, isClosed } = liveState(this);
    if (typeof given === "function") [given, callback] = [undefined, given];
    const payload = given ? copyOf(given, "payload") : Buffer.alloc(PING_SIZE);
    if (payload.length !== PING_SIZE) throw errors.pingLength();
    const request = toRequest("HTTP2PING", { payload }, validate.function(callback, "callback"));
    if (!given) payload.writeDoubleBE(request.sentAt);
    const maySend = isConnected && !isClosed && connection.unansweredPings.length < connection.options.maxOutstandingPings;
    if (maySend) connection.sendPing(request);
    else nextTick(answer, request, errors.pingCanceled());
    return maySend;
  }

  setLocalWindowSize(windowSize) {
    liveState(this).connection.resizeWindow(validate.integer(windowSize, "windowSize", 0, MAX_WINDOW));
  }

  /** An id that is not this end's, or that is too low to be used, is passed over. */
  setNextStreamID(id) {
    const { connection } = liveState(this);
    if (!(validate.number(id, "id") > 0 && id <= MAX_UINT32)) throw outOfRange("id", `> 0 and <= ${MAX_UINT32}`, id);
    if (Number.isInteger(id) && connection.isOwn(id)) connection.nextId = Math.max(connection.nextId, id);
  }

  settings(settings, callback) {
    const state = liveState(this);
    const { unacknowledgedSettings, options } = state.connection;
    const entries = toEntries(settings);
    if (callback) validate.function(callback, "callback");
    if (unacknowledgedSettings.length >= options.maxOutstandingSettings) this.destroy(errors.tooManyPendingSettings());
    else state.sendSettings(entries, callback || undefined);
  }

  setTimeout(milliseconds, callback) {
    if (!this.destroyed) setIdleTimer(this, this[STATE], milliseconds, callback);
    return this;
  }

  ref() {
    this[STATE].socket?.ref?.();
  }

  unref() {
    this[STATE].socket?.unref?.();
  }

  [EventEmitter.captureRejectionSymbol](error, event, stream) {
    (event === "stream" ? stream : this).destroy(error);
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0) return "[Http2Session]";
    const { type, closed, destroyed, state, localSettings, remoteSettings } = this;
    return `Http2Session ${inspect({ type, closed, destroyed, state, localSettings, remoteSettings }, options)}`;
  }
}

module.exports = { Http2Session, STATE, SessionState, SessionType, liveState };
