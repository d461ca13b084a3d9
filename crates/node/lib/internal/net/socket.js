// `net.Socket`: a stream over a handle. With `fd`, it serves for a pipe too.

const native = binding("net");
const { Buffer } = require("buffer");
const { channel } = require("diagnostics_channel");
const { Duplex } = require("stream");
const { errnoOf } = require("internal/errno");
const { briefSystemError, codedError, invalidType, invalidValue, isFailure, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { Handle, adopt } = require("internal/handle");
const loop = require("internal/loop");
const { BoundSocket, placeOf, removeFile, takeDescriptor } = require("internal/net/bound");
const { Dialer, toDestination } = require("internal/net/dial");
const { checkBlockList, normalize, toAddress, toDuration } = require("internal/net/options");
const { Timeout, restart } = require("internal/schedule");
const resources = require("internal/snapshot/resources");
const { revive } = require("internal/stream/lifecycle");
const { passOnIfFlowing } = require("internal/stream/reading");
const { nextTick, tracking } = require("internal/ticks");

const STATE = Symbol("socket");
const clientChannel = channel("net.client.socket");

const closedError = () => codedError(Error, "ERR_SOCKET_CLOSED", "Socket is closed");

function handleForDescriptor(fd) {
  const [kind = "unknown"] = binding("handle").examine(validate.integer(fd, "fd", 0, 2 ** 31 - 1)) ?? [];
  if (!["tcp", "unix", "pipe"].includes(kind)) throw codedError(TypeError, "ERR_INVALID_FD_TYPE", `Unsupported fd type: ${kind.toUpperCase()}`);
  return adopt(fd);
}

/** The runtime's own modules give a `Handle` as `options.handle`. */
function Socket(options) {
  if (!(this instanceof Socket)) return new Socket(options);
  options = typeof options === "number" ? { fd: options } : (options ?? {});
  for (const name of ["objectMode", "readableObjectMode", "writableObjectMode"]) {
    if (options[name]) throw invalidValue(`options.${name}`, options[name], "is not supported");
  }
  const { handle, onread } = options;
  if (handle != null && !(handle instanceof Handle || handle instanceof BoundSocket)) throw invalidType("options.handle", "an instance of net.BoundSocket", handle);
  validate.number(options.keepAliveInitialDelay ?? 0, "options.keepAliveInitialDelay");
  const state = (this[STATE] = {
    /** Only while it is connected. */
    handle: null,
    /** Only while it is connecting. */
    dialer: null,
    bound: handle instanceof BoundSocket ? new Handle(takeDescriptor(handle)) : undefined,
    /** That of a `BoundSocket` with a path. */
    file: handle instanceof BoundSocket ? placeOf(handle).file : undefined,
    blockList: checkBlockList(options.blockList),
    /** Makes the handle that the socket is to use from the one that has connected. */
    layer: null,
    /** Something else reads from its handle. */
    isLent: false,
    isReferenced: true,
    onRead: (chunk) => receive(this, chunk),
    /** For the `onread` option: the program's callback, its next buffer, and where that comes from. */
    reader: typeof onread?.callback === "function" && onread.buffer ? { ...onread, next: undefined } : null,
    bytesSent: 0,
    timer: null,
    /** The timer while the timeout is off. A server turns that off and on again for each request. */
    spareTimer: null,
    /** How much was unsent when the timer last looked. */
    lastBacklog: 0,
    peer: undefined,
    typeOfService: undefined,
    /** The options to set on its descriptor, once it has one. */
    settings: [],
    /** To run once it is connected, or with an error if it never will be. */
    waiting: [],
    /** Tells a server that it has one connection fewer. It is not a listener, since programs remove all of those. */
    onClosed: null,
  });
  this.connecting = false;
  this.bytesRead = 0;
  this.server = null;
  Duplex.call(this, { ...options, allowHalfOpen: Boolean(options.allowHalfOpen), emitClose: false, autoDestroy: true, decodeStrings: false });
  this.on("end", onEnd);
  if (this.destroyed) return;
  if (options.pauseOnCreate) this.readableFlowing = false;
  if (handle instanceof Handle || options.fd !== undefined) attach(this, handle ?? handleForDescriptor(options.fd));
  if (state.handle !== null || state.bound) resources.opened(this, "socket");
  if (options.noDelay) this.setNoDelay(true);
  if (options.keepAlive) this.setKeepAlive(true, options.keepAliveInitialDelay);
  if (options.typeOfService !== undefined) this.setTypeOfService(options.typeOfService);
  if (state.handle !== null) beginReading(this);
}

function attach(socket, handle) {
  const state = socket[STATE];
  state.handle = handle;
  if (handle instanceof Handle) handle.owner = socket;
  handle.referenced = state.isReferenced;
  for (const apply of state.settings.splice(0)) configure(socket, apply);
}

/** A socket reads ahead, so that it hears of its end even if the program reads nothing. */
function beginReading(socket) {
  if (socket._readableState.reading) socket._read();
  else if (!socket.isPaused() || socket._readableState.readableListening) socket.read(0);
}

function configure(socket, apply) {
  const { handle, settings } = socket[STATE];
  if (handle?.fd >= 0) apply(handle.fd);
  else if (handle === null && !socket.destroyed) settings.push(apply);
  return socket;
}

/** The action comes after any write that is waiting for the connection. */
function whenConnected(socket, action) {
  const { handle, waiting } = socket[STATE];
  if (handle !== null && waiting.length === 0) action(handle.fd);
  else waiting.push((error) => error || action(socket[STATE].handle.fd));
  return socket;
}

function onConnected(socket, handle) {
  const state = socket[STATE];
  state.dialer = null;
  socket.connecting = false;
  state.timer?.refresh();
  attach(socket, handle);
  // The listeners may still pause the socket or destroy it, so reading and the writes that waited come after them.
  try {
    socket.emit("connect");
  } finally {
    while (state.handle === handle && state.waiting.length > 0) state.waiting.shift()();
    if (state.handle === handle) beginReading(socket);
  }
  socket.emit("ready");
}

function prepareOwnBuffer({ reader, handle }) {
  reader.next ??= typeof reader.buffer === "function" ? reader.buffer() : reader.buffer;
  handle.readLimit = reader.next.length;
}

function receiveInOwnBuffer(socket, chunk) {
  const state = socket[STATE];
  const { next, callback } = state.reader;
  next.set(chunk);
  state.reader.next = undefined;
  if (callback.call(socket, chunk.length, next) === false) socket.pause();
  else if (state.handle !== null) prepareOwnBuffer(state);
}

function receive(socket, chunk) {
  const state = socket[STATE];
  if (typeof chunk === "number") return void socket.destroy(briefSystemError(chunk, "read"));
  state.timer?.refresh();
  if (chunk === null) {
    socket.push(null);
    return void socket.read(0);
  }
  socket.bytesRead += chunk.length;
  if (state.reader !== null) return receiveInOwnBuffer(socket, chunk);
  if (socket.push === ownPush && socket._read === ownRead && passOnIfFlowing(socket, socket._readableState, chunk)) return;
  if (!socket.push(chunk) && !socket._readableState.reading) state.handle?.stopReading();
}

/** A socket that may not be half open ends when its peer does. A later write then says that it was the peer's doing. */
function onEnd() {
  if (!this.allowHalfOpen) this.write = writeAfterPeerEnded;
}

function writeAfterPeerEnded(chunk, encoding, callback) {
  if (!this.writableEnded) return Duplex.prototype.write.call(this, chunk, encoding, callback);
  const error = Object.assign(new Error("This socket has been ended by the other party"), { code: "EPIPE" });
  const report = typeof encoding === "function" ? encoding : callback;
  if (typeof report === "function") nextTick(report, error);
  this.destroy(error);
  return false;
}

/** `data` is bytes, or a string for UTF-8. */
function send(socket, data, callback) {
  const state = socket[STATE];
  if (state.handle !== null) transmit(state, data, callback);
  else if (socket.connecting) state.waiting.push((error) => (error ? callback(error) : transmit(state, data, callback)));
  else callback(closedError());
}

function transmit(state, data, callback) {
  state.timer?.refresh();
  state.handle.write(data, (failure) => {
    if (failure === undefined) state.timer?.refresh();
    callback(failure === undefined ? undefined : briefSystemError(failure, "write"));
  });
  state.lastBacklog = state.handle?.backlogSize;
}

/** A large write that is making progress is not idleness. */
function onIdle(socket) {
  const state = socket[STATE];
  if (state.timer === null) return;
  const backlog = state.handle?.backlogSize ?? 0;
  if (backlog === 0 || backlog === state.lastBacklog) return void socket.emit("timeout");
  state.lastBacklog = backlog;
  state.timer.refresh();
}

function closeTimer(state) {
  (state.timer ?? state.spareTimer)?.close();
  state.timer = state.spareTimer = null;
}

function setIdleTimer(socket, state, duration) {
  // Async hooks expect to hear of a timer for each timeout.
  if (tracking.tracker !== undefined) closeTimer(state);
  const known = state.timer ?? state.spareTimer;
  state.spareTimer = duration > 0 ? null : known;
  if (duration === 0) state.timer = null;
  else state.timer = known === null ? new Timeout(onIdle, duration, [socket], false).unref() : restart(known, duration);
}

/** Writes that wait are joined as text only up to this length, past which copying it once more costs more than it saves. */
const LONGEST_JOINED_TEXT = 16 * 1024;

const isUtf8 = (encoding) => encoding === "utf8" || encoding === "utf-8";
/** Whether a chunk is a string whose bytes are the same in its own encoding and in UTF-8, one for each character. */
const isAsciiText = (chunk, encoding) => typeof chunk === "string" && (encoding === "latin1" || isUtf8(encoding)) && Buffer.byteLength(chunk) === chunk.length;
const toBytes = ({ chunk, encoding }) => (typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
const peerOf = ({ [STATE]: state }) => (state.peer ??= state.handle?.fd >= 0 ? toAddress(native.peerAddress(state.handle.fd)) : undefined);

function setReferenced(socket, isReferenced) {
  const state = socket[STATE];
  if (state.handle !== null) state.handle.referenced = isReferenced;
  state.isReferenced = isReferenced;
  return socket;
}

extend(Socket, Duplex, {
  connect(...args) {
    const [options, callback] = normalize(args);
    const [state, destination] = [this[STATE], toDestination(options)];
    if (clientChannel.hasSubscribers) clientChannel.publish({ socket: this });
    if (callback) this.once("connect", callback);
    if (this.destroyed) {
      revive(this);
      delete this.write;
      state.peer = undefined;
      state.bytesSent = this.bytesRead = 0;
    } else if (state.handle !== null || state.dialer !== null) {
      loop.defer(() => this.destroy(briefSystemError(errnoOf(state.handle === null ? "EALREADY" : "EISCONN"), "connect")));
      return this;
    }
    this.connecting = true;
    // TLS that is laid over the socket later checks the certificate against this. Packages read it too.
    this._host = options.path ? null : (options.host ?? null);
    resources.opened(this, "socket");
    state.timer?.refresh();
    const settings = { blockList: checkBlockList(options.blockList) ?? state.blockList, handle: state.bound };
    state.bound = undefined;
    state.dialer = new Dialer(this, destination, settings, (handle) => onConnected(this, state.layer?.(handle) ?? handle));
    state.dialer.start();
    return this;
  },

  _read() {
    const state = this[STATE];
    if (state.handle === null || state.isLent) return;
    if (state.reader !== null) prepareOwnBuffer(state);
    state.handle.startReading(state.onRead);
  },

  pause() {
    // With `onread` there is no buffer to fill, so pausing has to stop the handle.
    if (this[STATE].reader !== null && !this[STATE].isLent) {
      this[STATE].handle?.stopReading();
      this._readableState.reading = false;
    }
    return Duplex.prototype.pause.call(this);
  },

  _write(chunk, encoding, callback) {
    const isAscii = encoding === "latin1" && isAsciiText(chunk, encoding);
    const data = typeof chunk === "string" && !isAscii && !isUtf8(encoding) ? Buffer.from(chunk, encoding) : chunk;
    this[STATE].bytesSent += typeof data === "string" && !isAscii ? Buffer.byteLength(data) : data.length;
    send(this, data, callback);
  },

  _writev(chunks, callback) {
    const joinsAsText = this.writableLength <= LONGEST_JOINED_TEXT && chunks.every(({ chunk, encoding }) => isAsciiText(chunk, encoding));
    const data = joinsAsText ? chunks.reduce((text, { chunk }) => text + chunk, "") : Buffer.concat(chunks.map(toBytes));
    this[STATE].bytesSent += data.length;
    send(this, data, callback);
  },

  _final(callback) {
    const state = this[STATE];
    if (state.handle === null && !this.connecting) return callback();
    return whenConnected(this, () => state.handle.shutDown(() => loop.defer(callback)));
  },

  _destroy(error, callback) {
    const state = this[STATE];
    const [wasOpen, { onClosed }] = [state.handle !== null || state.dialer !== null, state];
    this.connecting = false;
    closeTimer(state);
    state.dialer?.cancel();
    state.bound?.close();
    state.handle?.close();
    state.dialer = state.handle = state.onClosed = null;
    removeFile(state.file);
    state.bound = state.file = undefined;
    resources.closed(this);
    for (const action of state.waiting.splice(0)) {
      nextTick(action, error ?? codedError(Error, "ERR_SOCKET_CLOSED_BEFORE_CONNECTION", "Socket closed before the connection was established"));
    }
    callback(error);
    (wasOpen ? loop.deferClosing : nextTick)(() => this.emit("close", Boolean(error)));
    onClosed?.();
  },

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", () => this.destroy());
  },

  resetAndDestroy() {
    const { handle } = this[STATE];
    if (handle === null && !this.connecting) return this.destroy(closedError());
    if (handle !== null && (handle.fd < 0 || native.localAddress(handle.fd) === undefined)) throw codedError(TypeError, "ERR_INVALID_HANDLE_TYPE", "This handle type cannot be sent");
    return whenConnected(this, (fd) => {
      native.resetOnClose(fd);
      this.destroy();
    });
  },

  setTimeout(milliseconds, callback) {
    if (this.destroyed) return this;
    const [state, duration] = [this[STATE], toDuration(milliseconds, "msecs")];
    if (callback !== undefined) this[duration > 0 ? "once" : "removeListener"]("timeout", validate.function(callback, "callback"));
    this.timeout = milliseconds;
    setIdleTimer(this, state, duration);
    return this;
  },

  setNoDelay(enabled = true) {
    return configure(this, (fd) => native.setNoDelay(fd, Boolean(enabled)));
  },

  setKeepAlive(enable = false, initialDelay = 0, interval = undefined, count = undefined) {
    if (typeof enable === "object" && enable !== null) return this.setKeepAlive(enable.enable, enable.initialDelay, enable.interval, enable.count);
    const toSeconds = (milliseconds) => (milliseconds >= 1000 ? Math.min(Math.floor(milliseconds / 1000), 2 ** 15 - 1) : undefined);
    return configure(this, (fd) => native.setKeepAlive(fd, Boolean(enable), toSeconds(initialDelay), toSeconds(interval), count > 0 ? count | 0 : undefined));
  },

  setTypeOfService(value) {
    if (Number.isNaN(value)) throw invalidType("tos", "of type number", value);
    this[STATE].typeOfService = validate.integer(value, "tos", 0, 255);
    return configure(this, (fd) => native.setTypeOfService(fd, value));
  },

  getTypeOfService() {
    const { handle, typeOfService = 0 } = this[STATE];
    const actual = handle?.fd >= 0 ? native.typeOfService(handle.fd) : typeOfService;
    if (isFailure(actual)) throw briefSystemError(actual, "getTypeOfService");
    return actual;
  },

  ref() {
    return setReferenced(this, true);
  },

  unref() {
    return setReferenced(this, false);
  },

  address() {
    const { handle, dialer, bound } = this[STATE];
    const fd = (handle ?? dialer?.handle ?? bound)?.fd;
    return (fd >= 0 && toAddress(native.localAddress(fd))) || {};
  },

  get pending() {
    return this[STATE].handle === null;
  },

  get readyState() {
    if (this.connecting) return "opening";
    return this.readable ? (this.writable ? "open" : "readOnly") : this.writable ? "writeOnly" : "closed";
  },

  get bufferSize() {
    return this.pending && !this.connecting ? undefined : this.writableLength;
  },

  /** It counts the writes that wait their turn too. */
  get bytesWritten() {
    return this.writableBuffer?.reduce((total, { chunk, encoding }) => total + Buffer.byteLength(chunk, encoding), this[STATE].bytesSent);
  },
});

/** A program that has replaced one of these expects it to be called for each chunk. */
const { push: ownPush, _read: ownRead, write: ownWrite, _write: ownWriteHook } = Socket.prototype;

/** Whether only the peer sees what is written. A stand-in for a socket may expect bytes to stay bytes, and ignore encodings. */
const hasOwnWriting = (socket) => socket.write === ownWrite && socket._write === ownWriteHook;

for (const [suffix, key] of [["Address", "address"], ["Family", "family"], ["Port", "port"]]) {
  const accessor = (get) => ({ get, configurable: true });
  Object.defineProperty(Socket.prototype, `local${suffix}`, accessor(function () { return this.address()[key]; }));
  Object.defineProperty(Socket.prototype, `remote${suffix}`, accessor(function () { return peerOf(this)?.[key]; }));
}

/** `null` if the socket is not connected. */
const handleOf = (socket) => socket[STATE].handle;

/** Stops reading ahead, so that what comes next goes to a child process that has the descriptor too. */
function yieldReading(socket) {
  socket.pause();
  socket[STATE].handle.stopReading();
  socket._readableState.reading = false;
}

/** Closes this process's side quietly, since the connection goes on in another. Gives the function that tells its server. */
function surrender(socket) {
  const state = socket[STATE];
  const { onClosed } = state;
  closeTimer(state);
  state.handle.close();
  state.handle = state.onClosed = null;
  resources.closed(socket);
  return onClosed;
}

/**
 * Writes past the socket's queue if that is empty, and gives whether it could. A failure then goes only to the callback, so that what
 * the peer sent before it went away can still be read.
 */
function writeDirectly(socket, bytes, callback) {
  const state = socket[STATE];
  if (!(socket instanceof Socket) || state.handle === null || socket.writableLength > 0) return false;
  state.bytesSent += bytes.length;
  transmit(state, bytes, callback);
  return true;
}

const whenClosed = (socket, callback) => void (socket[STATE].onClosed = callback);

// For TLS, whose handles are made over others. One over a stream may have no descriptor, and its `fd` is then -1.

const layerOn = (socket, layer) => void (socket[STATE].layer = layer);

function adoptHandle(socket, handle, isNewlyConnected) {
  resources.opened(socket, "socket");
  if (isNewlyConnected) return onConnected(socket, handle);
  attach(socket, handle);
  return beginReading(socket);
}

/** The socket reads no more, and still closes the handle when it is destroyed. */
function lendHandle({ [STATE]: state }) {
  state.isLent = true;
  state.handle.stopReading();
  return state.handle;
}

/** Tells a socket that its lent handle is in use. */
function noteActivity(socket, bytesRead) {
  socket[STATE].timer?.refresh();
  socket.bytesRead += bytesRead;
}

module.exports = { Socket, adoptHandle, handleOf, hasOwnWriting, layerOn, lendHandle, noteActivity, surrender, whenClosed, writeDirectly, yieldReading };
