// `net.Server`.

const native = binding("net");
const { channel, tracingChannel } = require("diagnostics_channel");
const EventEmitter = require("events");
const role = require("internal/cluster/role");
const { errnoOf } = require("internal/errno");
const { briefSystemError, codedError, invalidValue, isFailure, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const { extend } = require("internal/extend");
const { Handle } = require("internal/handle");
const loop = require("internal/loop");
const { BoundSocket, addressError, fileAt, placeOf, removeFile, takeDescriptor } = require("internal/net/bound");
const { checkBlockList, normalize, toAddress, toPort } = require("internal/net/options");
const { Socket, handleOf, whenClosed } = require("internal/net/socket");
const { Timeout } = require("internal/schedule");
const resources = require("internal/snapshot/resources");
const { nextTick } = require("internal/ticks");

const STATE = Symbol("server");
const DEFAULT_BACKLOG = 511;
/** Milliseconds before accepting again, when the process has run out of descriptors or memory. */
const RETRY_DELAY = 50;
const acceptChannel = channel("net.server.socket");
const listenChannels = tracingChannel("net.server.listen");

const close = (fd) => binding("handle").close(fd);

function Server(options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  EventEmitter.call(this);
  if (typeof options === "function") [options, listener] = [{}, options];
  options = validate.object(options ?? {}, "options");
  if (typeof listener === "function") this.on("connection", listener);
  this.allowHalfOpen = Boolean(options.allowHalfOpen);
  this.pauseOnConnect = Boolean(options.pauseOnConnect);
  this.noDelay = Boolean(options.noDelay);
  this.keepAlive = Boolean(options.keepAlive);
  this.highWaterMark = validate.number(options.highWaterMark ?? -1, "options.highWaterMark") < 0 ? undefined : options.highWaterMark;
  this.blockList = checkBlockList(options.blockList);
  this[STATE] = {
    fd: -1,
    path: undefined,
    /** The socket's file, if this server made it and must remove it. */
    file: undefined,
    keepAliveInitialDelay: validate.number(options.keepAliveInitialDelay ?? 0, "options.keepAliveInitialDelay"),
    hold: new loop.Hold(true, () => ({ name: this[STATE].path === undefined ? "TCPServerWrap" : "PipeWrap", owner: this })),
    connections: 0,
    isAcceptScheduled: false,
    /** Counts calls of `listen` and `close`, so that a slow lookup can tell that it is no longer wanted. */
    attempt: 0,
    place: undefined,
    /** In a cluster's worker, what the primary has given it. Under round robin it then listens with no descriptor. */
    shared: undefined,
    /** In a cluster's primary, the function that gets the descriptor of each connection. */
    divert: undefined,
  };
}

function drop(server, fd) {
  const [local, remote] = [native.localAddress(fd), native.peerAddress(fd)].map(toAddress);
  close(fd);
  if (local === undefined) return void server.emit("drop");
  server.emit("drop", {
    __proto__: null,
    localAddress: local.address, localPort: local.port, localFamily: local.family,
    remoteAddress: remote?.address, remotePort: remote?.port, remoteFamily: remote?.family,
  });
}

function isBlocked({ blockList }, fd) {
  const peer = blockList && toAddress(native.peerAddress(fd));
  return Boolean(peer) && blockList.check(peer.address, peer.family);
}

const isFull = (server) => server.maxConnections != null && server[STATE].connections >= server.maxConnections;

function admit(server, fd) {
  const state = server[STATE];
  if (state.divert !== undefined) return state.divert(fd);
  if (isFull(server)) return drop(server, fd);
  if (isBlocked(server, fd)) return close(fd);
  const { allowHalfOpen, pauseOnConnect: pauseOnCreate, noDelay, keepAlive, highWaterMark } = server;
  const { keepAliveInitialDelay } = state;
  const socket = new Socket({ handle: Handle.ofSocket(fd), allowHalfOpen, pauseOnCreate, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
  resources.opened(socket, "socket", "accepted by a server", state.place);
  socket.server = server;
  state.connections++;
  whenClosed(socket, () => {
    state.connections--;
    closeIfDrained(server);
  });
  server.emit("connection", socket);
  return acceptChannel.hasSubscribers && acceptChannel.publish({ socket });
}

/** Accepts one connection. The next has a callback of its own, so that it is accepted even if a listener throws. */
function accept(server) {
  const state = server[STATE];
  state.isAcceptScheduled = false;
  if (state.fd < 0) return;
  const fd = native.accept(state.fd);
  if (fd === errnoOf("EAGAIN")) return;
  state.isAcceptScheduled = true;
  if (isFailure(fd) && fd !== errnoOf("ECONNABORTED")) {
    new Timeout(accept, RETRY_DELAY, [server], false).unref();
    if (fd !== errnoOf("EMFILE") && fd !== errnoOf("ENFILE")) server.emit("error", briefSystemError(fd, "accept"));
    return;
  }
  loop.defer(accept, server);
  if (!isFailure(fd)) admit(server, fd);
}

function closeIfDrained(server) {
  if (!server.listening && server[STATE].connections === 0) nextTick(() => server.emit("close"));
}

function failToListen(server, error) {
  listenChannels.error.publish({ server, error });
  nextTick(() => server.emit("error", error));
}

/** Gives a negated error number if it fails. */
function listenOn(server, fd, backlog) {
  const state = server[STATE];
  const failure = native.listen(fd, backlog) ?? loop.watch(fd, () => state.isAcceptScheduled || accept(server), state.hold);
  if (failure !== undefined) return failure;
  state.fd = fd;
  return startListening(server);
}

function startListening(server) {
  const [state, { attempt }] = [server[STATE], server[STATE]];
  state.hold.active = true;
  resources.opened(server, "server", undefined, state.place);
  listenChannels.asyncEnd.publish({ server });
  nextTick(() => state.attempt === attempt && server.emit("listening"));
}

const sharesWithCluster = (options) => role.worker !== undefined && !options.exclusive && !options.reusePort;

/** In a cluster's worker. `fd`, if it is given, is one of the primary's. */
function listenThroughPrimary(server, address, port, { backlog, ipv6Only, readableAll, writableAll }, fd = undefined) {
  const [state, { attempt }] = [server[STATE], server[STATE]];
  const path = port === undefined ? address : undefined;
  const request = {
    addressType: path === undefined ? native.ipVersion(address ?? "") || 4 : -1,
    address: path === undefined || path.startsWith("\0") ? address : require("path").resolve(path),
    port, fd, options: { backlog, ipv6Only, readableAll, writableAll },
  };
  role.worker.share(server, request, () => state.attempt === attempt, (shared) => {
    const failure = shared.errno ?? (shared.fd === undefined ? startListening(server) : listenOn(server, shared.fd, backlog));
    if (failure !== undefined) {
      if (shared.fd !== undefined) close(shared.fd);
      shared.leave?.();
      return failToListen(server, briefSystemError(failure, "bind", `${address ?? null}${port ? `:${port}` : ""}`, { address: address ?? null, port }));
    }
    Object.assign(shared, { wantsConnection: () => server.dropMaxConnection || !isFull(server), takeConnection: (connection) => admit(server, connection) });
    return Object.assign(state, { shared, path });
  });
}

/** For a cluster's primary: `divert` gets each connection's descriptor. Without that, the server leaves accepting to others. */
function divertConnections(server, divert) {
  server[STATE].divert = divert;
  if (divert === undefined) loop.unwatch(server[STATE].fd);
}

/** With no address, it listens on all of them. With no port, the address is a path. */
function bindAndListen(server, address, port, options) {
  if (sharesWithCluster(options)) return listenThroughPrimary(server, address, port, options);
  const { backlog, ipv6Only, reusePort, readableAll, writableAll } = options;
  const bind = (host) => native.bind((address = host), port, Boolean(ipv6Only), Boolean(reusePort));
  const wantsAny = address === undefined;
  let fd = bind(address ?? "::");
  if (wantsAny && isFailure(fd) && fd !== errnoOf("EADDRINUSE")) fd = bind("0.0.0.0");
  const failure = isFailure(fd) ? fd : listenOn(server, fd, backlog);
  if (failure !== undefined) {
    if (!isFailure(fd)) close(fd);
    // As in Node, a folder that is missing counts as one that may not be written to.
    return failToListen(server, addressError(failure === errnoOf("ENOENT") ? errnoOf("EACCES") : failure, "listen", address, port));
  }
  if (port !== undefined) return undefined;
  const state = server[STATE];
  state.path = address;
  state.file = fileAt(address);
  const sharing = (readableAll ? 0o444 : 0) | (writableAll ? 0o222 : 0);
  return sharing !== 0 && require("fs").chmodSync(state.file, require("fs").statSync(state.file).mode | sharing);
}

/** `undefined` unless the value is a server that listens, or a socket that is connected. */
function descriptorOf(value) {
  if (value instanceof Server) return value[STATE].fd >= 0 ? value[STATE].fd : undefined;
  return value instanceof Socket ? handleOf(value)?.fd : undefined;
}

/** The descriptor that the options of `listen` name, if they do. The server then owns it. */
function givenDescriptor(options) {
  const source = options.handle ?? options;
  if (source instanceof BoundSocket) return takeDescriptor(source);
  if (descriptorOf(source) !== undefined) return binding("handle").duplicate(descriptorOf(source));
  return Number.isInteger(source.fd) && source.fd >= 0 ? source.fd : undefined;
}

function closeOnAbort(server, signal) {
  if (validate.abortSignal(signal, "options.signal")?.aborted) nextTick(() => server.close());
  else if (signal) server.once("close", onAbort(signal, () => server.close())[Symbol.dispose]);
}

extend(Server, EventEmitter, {
  listen(...args) {
    const [[given, callback], state] = [normalize(args), this[STATE]];
    if (this.listening) throw codedError(Error, "ERR_SERVER_ALREADY_LISTEN", "Listen method has been called more than once without closing.");
    listenChannels.asyncStart.publish({ server: this, options: given });
    const backlog = Number(given.backlog) || args.slice(1, 3).map(Number).find((number) => number > 0) || DEFAULT_BACKLOG;
    const options = { ...given, backlog: Math.max(0, Math.min(backlog, 2 ** 31 - 1)) | 0 };
    const fd = givenDescriptor(given);
    const hasPort = typeof given.port === "number" || typeof given.port === "string" || ("port" in given && given.port == null && !given.path);
    const port = hasPort ? toPort(given.port ?? 0, "options.port") : undefined;
    if (fd === undefined && !hasPort) {
      if (!("port" in given || "path" in given)) throw invalidValue("options", given, 'must have the property "port" or "path"');
      if (typeof given.path !== "string" || given.path === "") throw invalidValue("options", given);
      if (given.path.startsWith("\0") && (given.readableAll || given.writableAll)) {
        throw invalidValue("options", given, "can not set readableAll or writableAll to true when path is abstract unix socket");
      }
    }
    closeOnAbort(this, given.signal);
    const attempt = ++state.attempt;
    Object.assign(state, { place: resources.callerPlace(), path: undefined, file: undefined });
    if ((given.handle ?? given) instanceof BoundSocket) Object.assign(state, placeOf(given.handle ?? given));
    if (callback) this.once("listening", callback);
    if (typeof given.fd === "number" && fd === given.fd && sharesWithCluster(options)) {
      listenThroughPrimary(this, undefined, undefined, options, fd);
    } else if (fd !== undefined) {
      const failure = isFailure(fd) ? fd : listenOn(this, fd, options.backlog);
      if (failure !== undefined) failToListen(this, addressError(failure === errnoOf("ENOTSOCK") ? errnoOf("EINVAL") : failure, "listen"));
    } else if (!hasPort || !given.host) {
      bindAndListen(this, hasPort ? undefined : given.path, port, options);
    } else {
      require("dns").lookup(given.host, (error, address) => {
        if (attempt !== state.attempt) return;
        if (error) this.emit("error", error);
        else bindAndListen(this, address, port, options);
      });
    }
    return this;
  },

  close(callback) {
    const state = this[STATE];
    if (typeof callback === "function") {
      const outcome = this.listening ? [] : [codedError(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")];
      this.once("close", () => callback.apply(this, outcome));
    }
    state.attempt++;
    if (this.listening) {
      loop.unwatch(state.fd);
      if (state.fd >= 0) close(state.fd);
      state.shared?.leave();
      state.shared = undefined;
      removeFile(state.file);
      state.fd = -1;
      state.hold.active = false;
      resources.closed(this);
      // As in Node, closing takes a turn of the loop. So a server that `beforeExit` has opened brings that event again.
      loop.deferClosing(() => {});
    }
    closeIfDrained(this);
    return this;
  },

  address() {
    const { fd, path, shared } = this[STATE];
    return path ?? (fd < 0 ? (shared?.address ?? null) : (toAddress(native.localAddress(fd)) ?? null));
  },

  getConnections(callback) {
    nextTick(callback, null, this[STATE].connections);
    return this;
  },

  ref() {
    this[STATE].hold.referenced = true;
    return this;
  },

  unref() {
    this[STATE].hold.referenced = false;
    return this;
  },

  get listening() {
    return this[STATE].fd >= 0 || this[STATE].shared !== undefined;
  },

  [EventEmitter.captureRejectionSymbol](error, event, socket) {
    if (event === "connection") socket.destroy(error);
    else this.emit("error", error);
  },

  async [Symbol.asyncDispose]() {
    if (this.listening) await new Promise((resolve) => this.close(resolve));
  },
});

module.exports = { Server, descriptorOf, divertConnections };
