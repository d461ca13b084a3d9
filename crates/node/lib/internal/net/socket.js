// `net.Socket`: a stream over a descriptor that never blocks. With `fd`, it serves for a pipe too.

const native = binding("net");
const { Buffer } = require("buffer");
const { Duplex } = require("stream");
const { errnoOf } = require("internal/errno");
const { briefSystemError, check, codedError, isFailure, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const loop = require("internal/loop");
const { normalize, refuseAbsent, toAddress, toPort } = require("internal/net/options");
const { Timeout } = require("internal/schedule");
const resources = require("internal/snapshot/resources");
const { oncePerProcess } = require("internal/snapshot/state");
const { revive } = require("internal/stream/lifecycle");

const STATE = Symbol("socket");
/** Reading stops after this many chunks, so that one fast peer cannot starve the rest of the loop. */
const READS_PER_TURN = 32;
const readBuffer = oncePerProcess(() => Buffer.allocUnsafeSlow(64 * 1024));

function Socket(options = {}) {
  if (!(this instanceof Socket)) return new Socket(options);
  refuseAbsent(options);
  Duplex.call(this, { ...options, allowHalfOpen: Boolean(options.allowHalfOpen), emitClose: false, objectMode: false });
  this.connecting = false;
  this.bytesRead = 0;
  this.bytesWritten = 0;
  this.server = null;
  this._onClosed = null;
  this[STATE] = {
    fd: -1,
    hold: new loop.Hold(),
    isPaused: Boolean(options.pauseOnCreate),
    hasEnded: options.readable === false,
    /** The write that is under way: its bytes, how many have gone, and its callback. */
    write: null,
    timer: null,
    peer: undefined,
    /** Counts calls of `connect`, so that a slow lookup can tell that it is no longer wanted. */
    attempt: 0,
    /** To run once it is connected. */
    waiting: [],
    place: undefined,
  };
  if (options.noDelay) this.setNoDelay(true);
  if (options.keepAlive) this.setKeepAlive(true, options.keepAliveInitialDelay);
  if (options.fd !== undefined) {
    check(native.setNonBlocking(options.fd), "open");
    attach(this, options.fd);
    becomeConnected(this);
  }
}

/** An idle socket keeps the process alive only while it is reading. */
function updateHold(socket) {
  const state = socket[STATE];
  state.hold.active = state.fd >= 0 && (socket.connecting || state.write !== null || !(state.hasEnded || state.isPaused));
}

/** Readiness is told only once, so reading must go on after a listener that throws. */
function keepingOnReading(socket, action) {
  let hasReturned = false;
  try {
    action(socket);
    hasReturned = true;
  } finally {
    if (!hasReturned) loop.defer(readAvailable, socket);
  }
}

function attach(socket, fd, onConnectable) {
  socket[STATE].fd = fd;
  resources.opened(socket, "socket", undefined, socket[STATE].place);
  function onReady(isReadable, isWritable) {
    if (socket.connecting && isWritable) onConnectable();
    if (socket.connecting || socket[STATE].fd !== fd) return;
    if (isWritable && socket[STATE].write !== null) continueWriting(socket);
    if (isReadable) readChunks(socket);
  }
  const failure = loop.watch(fd, (isReadable, isWritable) => keepingOnReading(socket, () => onReady(isReadable, isWritable)));
  if (isFailure(failure)) socket.destroy(briefSystemError(failure, "watch"));
  updateHold(socket);
}

function detach(socket) {
  const state = socket[STATE];
  if (state.fd < 0) return;
  loop.unwatch(state.fd);
  // The standard streams' numbers must not be given to other files.
  if (state.fd > 2) native.close(state.fd);
  state.fd = -1;
  resources.closed(socket);
  updateHold(socket);
}

function becomeConnected(socket) {
  socket.connecting = false;
  updateHold(socket);
  for (const action of socket[STATE].waiting.splice(0)) action();
}

function whenConnected(socket, action) {
  if (socket[STATE].fd >= 0 && !socket.connecting) action();
  else socket[STATE].waiting.push(action);
  return socket;
}

const readAvailable = (socket) => keepingOnReading(socket, readChunks);

function readChunks(socket) {
  const state = socket[STATE];
  for (let turn = 0; state.fd >= 0 && !socket.connecting && !state.isPaused && !state.hasEnded; turn++) {
    if (turn === READS_PER_TURN) return loop.defer(readAvailable, socket);
    const count = native.read(state.fd, readBuffer());
    if (count < 0) return count === errnoOf("EAGAIN") ? undefined : socket.destroy(briefSystemError(count, "read"));
    state.timer?.refresh();
    socket.bytesRead += count;
    if (count === 0) {
      state.hasEnded = true;
      socket.push(null);
      socket.read(0);
    } else if (!socket.push(Buffer.from(readBuffer().subarray(0, count)))) {
      state.isPaused = true;
    }
    updateHold(socket);
  }
}

function continueWriting(socket) {
  const state = socket[STATE];
  const { write } = state;
  let error;
  while (write.done < write.bytes.length && error === undefined) {
    const count = native.write(state.fd, write.bytes, write.done);
    if (count >= 0) write.done += count;
    else if (count === errnoOf("EAGAIN")) return updateHold(socket);
    else error = briefSystemError(count, "write");
    state.timer?.refresh();
  }
  state.write = null;
  updateHold(socket);
  write.callback(error);
}

/** Tries each address in turn. */
function connectTo(socket, addresses, port, options, errors = []) {
  const address = addresses[errors.length];
  const anyLocal = options.localPort ? (native.ipVersion(address) === 4 ? "0.0.0.0" : "::") : undefined;
  const fd = native.connect(address, port, options.localAddress ?? anyLocal, options.localPort ?? 0);

  function fail(errno) {
    detach(socket);
    errors.push(port === undefined ? briefSystemError(errno, "connect", address, { address }) : briefSystemError(errno, "connect", `${address}:${port}`, { address, port }));
    if (socket.destroyed) return;
    if (errors.length < addresses.length) connectTo(socket, addresses, port, options, errors);
    else socket.destroy(errors.length === 1 ? errors[0] : Object.assign(new AggregateError(errors), { code: errors[0].code }));
  }

  if (isFailure(fd)) return loop.defer(fail, fd);
  attach(socket, fd, () => {
    const failure = native.takeError(fd);
    if (isFailure(failure)) return fail(failure);
    becomeConnected(socket);
    socket.emit("connect");
    socket.emit("ready");
  });
}

const peerOf = (socket) => (socket[STATE].peer ??= socket.pending ? undefined : toAddress(native.peerAddress(socket[STATE].fd)));

extend(Socket, Duplex, {
  connect(...args) {
    const [options, callback] = normalize(args);
    const port = options.path ? undefined : toPort(options.port, "Port");
    refuseAbsent(options);
    this[STATE].place = resources.callerPlace();
    if (callback) this.once("connect", callback);
    if (this.destroyed) {
      revive(this);
      Object.assign(this[STATE], { hasEnded: false, isPaused: false, peer: undefined });
    }
    const attempt = ++this[STATE].attempt;
    this.connecting = true;
    if (options.path) {
      connectTo(this, [validate.string(options.path, "options.path")], undefined, options);
      return this;
    }
    const host = validate.string(options.host || "localhost", "options.host");
    const lookup = native.ipVersion(host) === 0 && options.lookup ? options.lookup : require("dns").lookup;
    lookup(host, { family: options.family ?? 0, all: true }, (error, found, family) => {
      if (this.destroyed || attempt !== this[STATE].attempt) return;
      const entries = Array.isArray(found) ? found : [{ address: found, family }];
      if (native.ipVersion(host) === 0) this.emit("lookup", error, entries[0].address, entries[0].family, host);
      if (error) this.destroy(error);
      else if (!this.destroyed) connectTo(this, entries.map((entry) => entry.address), port, options);
    });
    return this;
  },

  _read() {
    if (!this[STATE].isPaused) return;
    this[STATE].isPaused = false;
    updateHold(this);
    loop.defer(readAvailable, this);
  },

  _write(bytes, _encoding, callback) {
    const state = this[STATE];
    if (state.fd < 0 && !this.connecting) return callback(codedError(Error, "ERR_SOCKET_CLOSED", "Socket is closed"));
    this.bytesWritten += bytes.length;
    state.write = { bytes, done: 0, callback };
    whenConnected(this, () => continueWriting(this));
  },

  _writev(chunks, callback) {
    this._write(Buffer.concat(chunks.map((entry) => entry.chunk)), "buffer", callback);
  },

  _final(callback) {
    if (this[STATE].fd < 0 && !this.connecting) return callback();
    // A pipe cannot be shut down, but one that only writes is closed next.
    whenConnected(this, () => (native.shutdown(this[STATE].fd), callback()));
  },

  _destroy(error, callback) {
    const state = this[STATE];
    const { write } = state;
    this.connecting = false;
    state.write = null;
    state.waiting.length = 0;
    state.timer?.close();
    detach(this);
    write?.callback(error ?? briefSystemError(errnoOf("ECANCELED"), "write"));
    callback(error);
    const onClosed = this._onClosed;
    this._onClosed = null;
    loop.defer(() => (onClosed?.(), this.emit("close", Boolean(error))));
  },

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", () => this.destroy());
  },

  resetAndDestroy() {
    return whenConnected(this, () => (native.resetOnClose(this[STATE].fd), this.destroy()));
  },

  setTimeout(milliseconds, callback) {
    const state = this[STATE];
    this.timeout = validate.number(milliseconds, "msecs");
    state.timer?.close();
    state.timer = milliseconds > 0 && !this.destroyed ? new Timeout(() => this.emit("timeout"), Math.min(milliseconds, 2 ** 31 - 1), [], false).unref() : null;
    if (callback !== undefined) this[milliseconds > 0 ? "once" : "removeListener"]("timeout", callback);
    return this;
  },

  setNoDelay(enabled = true) {
    return whenConnected(this, () => native.setNoDelay(this[STATE].fd, Boolean(enabled)));
  },

  setKeepAlive(enabled = false, delay = 0) {
    return whenConnected(this, () => native.setKeepAlive(this[STATE].fd, Boolean(enabled), Math.max(0, (delay / 1000) | 0)));
  },

  ref() {
    this[STATE].hold.referenced = true;
    return this;
  },

  unref() {
    this[STATE].hold.referenced = false;
    return this;
  },

  address() {
    return (this[STATE].fd >= 0 && toAddress(native.localAddress(this[STATE].fd))) || {};
  },

  /** Gives the descriptor for a child process. If the child is to read it, this socket no longer does. */
  _lend(isForReading) {
    this[STATE].hasEnded ||= isForReading;
    if (isForReading) this.push(null);
    updateHold(this);
    return this[STATE].fd;
  },

  get pending() {
    return this[STATE].fd < 0 || this.connecting;
  },

  get readyState() {
    if (this.connecting) return "opening";
    return this.readable ? (this.writable ? "open" : "readOnly") : this.writable ? "writeOnly" : "closed";
  },

  get bufferSize() {
    return this.writableLength;
  },
});

for (const [suffix, key] of [["Address", "address"], ["Family", "family"], ["Port", "port"]]) {
  const accessor = (get) => ({ get, configurable: true });
  Object.defineProperty(Socket.prototype, `local${suffix}`, accessor(function () { return this.address()[key]; }));
  Object.defineProperty(Socket.prototype, `remote${suffix}`, accessor(function () { return peerOf(this)?.[key]; }));
}

module.exports = Socket;
