// `dgram.Socket`. Binding takes a look-up, and in a cluster an answer from the primary. What is asked of the socket meanwhile waits.

const native = binding("datagrams");
const { localAddress, peerAddress } = binding("net");
const { channel } = require("diagnostics_channel");
const role = require("internal/cluster/role");
const { alreadyConnected, readSendArguments, toPeerPort } = require("internal/dgram/arguments");
const { Endpoint, openBound } = require("internal/dgram/endpoint");
const { bufferSize, settingMethods, throwIfFailed } = require("internal/dgram/settings");
const EventEmitter = require("internal/emitter");
const { errnoOf } = require("internal/errno");
const { briefSystemError, codedError, invalidType, invalidValue, isFailure, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const { extend } = require("internal/extend");
const { isIP, toAddress, toPort } = require("internal/net/options");
const { nextTick } = require("internal/ticks");

const STATE = Symbol("socket");
/** How far binding or connecting has got. */
const Progress = { NONE: 0, STARTED: 1, DONE: 2 };
const KINDS = { __proto__: null, udp4: { family: 4, any: "0.0.0.0", loopback: "127.0.0.1" }, udp6: { family: 6, any: "::", loopback: "::1" } };
const creationChannel = channel("udp.socket");

const notConnected = () => codedError(Error, "ERR_SOCKET_DGRAM_NOT_CONNECTED", "Not connected");
const alreadyBound = () => codedError(Error, "ERR_SOCKET_ALREADY_BOUND", "Socket is already bound");
const blocked = (ip) => codedError(Error, "ERR_IP_BLOCKED", `IP(${ip}) is blocked by net.BlockList`);

function addressError(errno, syscall, address, port) {
  return briefSystemError(errno, syscall, port ? `${address}:${port}` : (address ?? ""), port ? { address, port } : { address });
}

function readOptions(options) {
  const { lookup, recvBufferSize, sendBufferSize, receiveBlockList, sendBlockList, reuseAddr, reusePort, ipv6Only } = options;
  if (lookup !== undefined) validate.function(lookup, "lookup");
  for (const [name, size] of Object.entries({ recvBufferSize, sendBufferSize })) if (size) validate.integer(size, `options.${name}`, 0, 2 ** 32 - 1);
  for (const [name, list] of Object.entries({ receiveBlockList, sendBlockList })) {
    if (list && !require("internal/net/addresses").BlockList.isBlockList(list)) throw invalidType(`options.${name}`, "an instance of net.BlockList", list);
  }
  const switches = { reuseAddr: Boolean(reuseAddr), reusePort: Boolean(reusePort), ipv6Only: Boolean(ipv6Only) };
  return { lookup, recvBufferSize, sendBufferSize, receiveBlockList, sendBlockList, switches };
}

function Socket(typeOrOptions, listener) {
  EventEmitter.call(this);
  const options = typeof typeOrOptions === "object" && typeOrOptions !== null ? typeOrOptions : { type: typeOrOptions };
  if (typeof options.type !== "string" || !(options.type in KINDS)) {
    throw codedError(TypeError, "ERR_SOCKET_BAD_TYPE", "Bad socket type specified. Valid types are: udp4, udp6");
  }
  this.type = options.type;
  this[STATE] = {
    ...readOptions(options),
    ...KINDS[options.type],
    endpoint: new Endpoint(this, (bytes, sender) => receive(this, bytes, sender)),
    binding: Progress.NONE,
    connecting: Progress.NONE,
    isClosed: false,
    /** What waits for the binding: each gets its error, if it fails. */
    waiting: [],
    /** For a socket that a cluster shares, tells the primary that this worker has left it. */
    leaveCluster: undefined,
  };
  if (typeof listener === "function") this.on("message", listener);
  const signal = validate.abortSignal(options.signal, "options.signal");
  if (signal?.aborted) this.close();
  else if (signal) this.once("close", onAbort(signal, () => this[STATE].isClosed || this.close())[Symbol.dispose]);
  if (creationChannel.hasSubscribers) creationChannel.publish({ socket: this });
}

function running(socket) {
  if (socket[STATE].isClosed) throw codedError(Error, "ERR_SOCKET_DGRAM_NOT_RUNNING", "Not running");
  return socket[STATE];
}

const isBlockedBy = (list, ip) => Boolean(list?.check(ip.split("%")[0], `ipv${isIP(ip)}`));

function receive(socket, bytes, sender) {
  if (isFailure(bytes)) return void socket.emit("error", briefSystemError(bytes, "recvmsg"));
  const [address, family, port] = sender;
  if (!isBlockedBy(socket[STATE].receiveBlockList, address)) socket.emit("message", bytes, { address, family, port, size: bytes.length });
}

/** It does not call back once the socket is closed. */
function lookUp(state, host, callback) {
  (state.lookup ?? require("dns").lookup)(host, state.family, (error, ip) => state.isClosed || callback(error, ip));
}

/** Takes over a bound descriptor, or else closes it. It gives back a negated error number, and gives one if it fails. */
function adopt(state, fd) {
  if (isFailure(fd)) return fd;
  const failure = state.endpoint.start(fd);
  if (failure !== undefined) return (binding("handle").close(fd), failure);
  state.binding = Progress.DONE;
  if (state.recvBufferSize) bufferSize(fd, "recv", state.recvBufferSize);
  if (state.sendBufferSize) bufferSize(fd, "send", state.sendBufferSize);
  return undefined;
}

function endBinding(socket, error) {
  const state = socket[STATE];
  const waiting = state.waiting.splice(0);
  if (error) state.binding = Progress.NONE;
  try {
    socket.emit(...(error ? ["error", error] : ["listening"]));
  } finally {
    for (const resume of waiting) if (!state.isClosed) resume(error);
  }
}

/** `place` has an `address` and a `port`, or an `fd`. */
function bindTo(socket, place, isExclusive) {
  const state = socket[STATE];
  function finish(fd, leaveCluster = undefined) {
    const failure = adopt(state, fd);
    if (failure === undefined) state.leaveCluster = leaveCluster;
    else leaveCluster?.();
    endBinding(socket, failure && (place.fd === undefined ? addressError(failure, "bind", place.address, place.port) : briefSystemError(failure, "open")));
  }
  if (role.worker === undefined || isExclusive || state.switches.reusePort) return finish(place.fd ?? openBound(socket.type, place.address, place.port, state.switches));
  const onShared = ({ errno, fd, leave }) => finish(errno ?? fd, leave);
  return role.worker.share(socket, { ...place, addressType: socket.type, options: state.switches }, () => !state.isClosed, onShared);
}

function bindDescriptor(socket, fd, isExclusive) {
  if (role.worker === undefined || isExclusive) {
    if (!native.isDatagramSocket(fd)) {
      socket[STATE].binding = Progress.NONE;
      throw codedError(TypeError, "ERR_INVALID_FD_TYPE", `Unsupported fd type: ${binding("handle").examine(fd)?.[0].toUpperCase() ?? "UNKNOWN"}`);
    }
    binding("handle").setNonBlocking(fd, true);
  }
  bindTo(socket, { fd }, isExclusive);
}

/** Calls back when the socket is bound, or with the error if that fails. */
function whenBound(socket, resume) {
  const state = running(socket);
  if (state.binding === Progress.DONE && state.waiting.length === 0) return resume();
  state.waiting.push(resume);
  return state.binding === Progress.NONE && socket.bind({ port: 0, exclusive: true });
}

function checkNumeric(address, name) {
  if (isIP(validate.string(address, name)) === 0) throw invalidValue(name, address, "must be a numeric IP address");
  return address;
}

/** Gives the error, if it fails. */
function connectTo(state, ip, port, shownAddress) {
  const isBlocked = isBlockedBy(state.sendBlockList, ip);
  const failure = isBlocked ? undefined : native.connect(state.endpoint.fd, ip, port);
  const error = isBlocked ? blocked(ip) : failure && addressError(failure, "connect", shownAddress, port);
  state.connecting = error ? Progress.NONE : Progress.DONE;
  return error;
}

function transmit(socket, { bytes, port, address, callback }) {
  const state = socket[STATE];
  const onSent = callback && ((outcome) => (isFailure(outcome) ? callback(addressError(outcome, "send", address, port)) : callback(null, outcome)));
  if (port === undefined) return state.endpoint.send(bytes, undefined, undefined, onSent);
  return lookUp(state, address || state.loopback, (error, ip) => {
    error ||= isBlockedBy(state.sendBlockList, ip) && blocked(ip);
    if (error) nextTick(callback ?? (() => socket.emit("error", error)), error);
    else state.endpoint.send(bytes, ip, port, onSent);
  });
}

function descriptorOf(socket, bindsFirst = false) {
  if (bindsFirst && running(socket).binding === Progress.NONE) socket.bindSync();
  return running(socket).endpoint.fd;
}

extend(Socket, EventEmitter, {
  bind(...args) {
    const state = running(this);
    if (state.binding !== Progress.NONE) throw alreadyBound();
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    const { port, address, exclusive, fd } = typeof args[0] === "object" && args[0] !== null ? args[0] : { port: args[0], address: args[1] };
    const hasDescriptor = Number.isInteger(fd) && fd > 0;
    const portNumber = hasDescriptor ? undefined : toPort(port || 0, "Port");
    state.binding = Progress.STARTED;
    if (callback) {
      const forget = () => this.off(EventEmitter.errorMonitor, forget).off("listening", onListening);
      const onListening = () => callback.call(forget());
      this.on(EventEmitter.errorMonitor, forget).on("listening", onListening);
    }
    if (hasDescriptor) bindDescriptor(this, fd, exclusive);
    else lookUp(state, address || state.any, (error, ip) => (error ? endBinding(this, error) : bindTo(this, { address: ip, port: portNumber }, exclusive)));
    return this;
  },

  bindSync(options = {}) {
    const state = running(this);
    const { address = state.any, port = 0 } = validate.object(options, "options");
    if (state.binding !== Progress.NONE) throw alreadyBound();
    const failure = adopt(state, openBound(this.type, checkNumeric(address, "options.address"), toPort(port, "options.port"), state.switches));
    if (failure !== undefined) throw addressError(failure, "bind", address, port);
    nextTick(() => state.isClosed || this.emit("listening"));
    return this.address();
  },

  connect(port, address, callback) {
    const portNumber = toPeerPort(port);
    if (typeof address === "function") [address, callback] = [undefined, address];
    if (address !== undefined) validate.string(address, "address");
    const state = running(this);
    if (state.connecting !== Progress.NONE) throw alreadyConnected();
    state.connecting = Progress.STARTED;
    if (callback) this.once("connect", callback);
    const fail = (error) => {
      state.connecting = Progress.NONE;
      if (callback) this.off("connect", callback);
      nextTick(callback ?? (() => this.emit("error", error)), error);
    };
    whenBound(this, (bindError) => {
      if (bindError) return callback ? fail(bindError) : void (state.connecting = Progress.NONE);
      return lookUp(state, address || state.loopback, (error, ip) => {
        error ||= connectTo(state, ip, portNumber, address || ip);
        return error ? fail(error) : nextTick(() => this.emit("connect"));
      });
    });
  },

  connectSync(port, address = undefined) {
    const [state, portNumber] = [running(this), toPeerPort(port)];
    const ip = checkNumeric(address ?? state.loopback, "address");
    if (state.connecting !== Progress.NONE) throw alreadyConnected();
    if (state.binding !== Progress.DONE) this.bindSync();
    const error = connectTo(state, ip, portNumber, ip);
    if (error) throw error;
    nextTick(() => state.isClosed || this.emit("connect"));
  },

  disconnect() {
    const state = running(this);
    if (state.connecting !== Progress.DONE) throw notConnected();
    throwIfFailed(native.disconnect(state.endpoint.fd), "connect");
    state.connecting = Progress.NONE;
  },

  send(...args) {
    const datagram = readSendArguments(this[STATE].connecting === Progress.DONE, args);
    whenBound(this, (error) => (error ? datagram.callback?.(error) : transmit(this, datagram)));
  },

  sendto(buffer, offset, length, port, address, callback) {
    for (const [name, value] of Object.entries({ offset, length, port })) validate.number(value, name);
    this.send(buffer, offset, length, port, validate.string(address, "address"), callback);
  },

  close(callback) {
    const state = running(this);
    if (typeof callback === "function") this.once("close", callback);
    if (state.waiting.length > 0) return (state.waiting.push(() => this.close()), this);
    state.isClosed = true;
    state.endpoint.close();
    state.leaveCluster?.();
    nextTick(() => this.emit("close"));
    return this;
  },

  async [Symbol.asyncDispose]() {
    if (!this[STATE].isClosed) await new Promise((resolve) => this.close(resolve));
  },

  address() {
    const fd = descriptorOf(this);
    if (fd < 0) throw briefSystemError(errnoOf("EBADF"), "getsockname");
    return toAddress(localAddress(fd));
  },

  remoteAddress() {
    if (running(this).connecting !== Progress.DONE) throw notConnected();
    return toAddress(peerAddress(descriptorOf(this)));
  },

  ...settingMethods(descriptorOf),

  getSendQueueSize() {
    return this[STATE].endpoint.backlog.reduce((total, { bytes }) => total + bytes.length, 0);
  },

  getSendQueueCount() {
    return this[STATE].endpoint.backlog.length;
  },

  ref() {
    this[STATE].endpoint.hold.referenced = true;
    return this;
  },

  unref() {
    this[STATE].endpoint.hold.referenced = false;
    return this;
  },
});

/** `undefined` unless the socket is bound. */
const boundDescriptorOf = (socket) => (socket[STATE].endpoint.fd < 0 ? undefined : socket[STATE].endpoint.fd);

module.exports = { Socket, boundDescriptorOf };
