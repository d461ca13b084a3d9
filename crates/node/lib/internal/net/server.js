// `net.Server`.

const native = binding("net");
const EventEmitter = require("events");
const { errnoOf, describe } = require("internal/errno");
const { briefSystemError, codedError, invalidValue, isFailure, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const loop = require("internal/loop");
const { normalize, refuseAbsent, toAddress, toPort } = require("internal/net/options");
const Socket = require("internal/net/socket");
const { Timeout } = require("internal/schedule");
const resources = require("internal/snapshot/resources");

const STATE = Symbol("server");
const DEFAULT_BACKLOG = 511;
/** Milliseconds before accepting again, when the process has run out of descriptors or memory. */
const RETRY_DELAY = 50;

function Server(options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  EventEmitter.call(this);
  if (typeof options === "function") [options, listener] = [{}, options];
  refuseAbsent(options);
  if (listener !== undefined) this.on("connection", listener);
  /** `attempt` counts calls of `listen` and `close`, so that a slow lookup can tell that it is no longer wanted. */
  this[STATE] = { options: validate.object(options ?? {}, "options"), fd: -1, path: undefined, hold: new loop.Hold(true), connections: 0, attempt: 0, place: undefined };
}

function acceptAll(server) {
  const state = server[STATE];
  if (state.fd < 0) return;
  const fd = native.accept(state.fd);
  if (fd === errnoOf("EAGAIN")) return;
  if (isFailure(fd) && fd !== errnoOf("ECONNABORTED")) {
    new Timeout(acceptAll, RETRY_DELAY, [server], false).unref();
    if (fd !== errnoOf("EMFILE") && fd !== errnoOf("ENFILE")) server.emit("error", briefSystemError(fd, "accept"));
    return;
  }
  // The next is accepted even if a listener throws for this one.
  loop.defer(acceptAll, server);
  if (isFailure(fd)) return;
  if (state.connections >= server.maxConnections) {
    native.close(fd);
    return void server.emit("drop");
  }
  const { allowHalfOpen, pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark } = state.options;
  const socket = new Socket({ fd, allowHalfOpen, pauseOnCreate: pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
  resources.opened(socket, "socket", "accepted by a server", state.place);
  socket.server = server;
  state.connections++;
  // Not a listener, since programs remove all of those.
  socket._onClosed = () => (state.connections--, closeIfDrained(server));
  server.emit("connection", socket);
}

function closeIfDrained(server) {
  if (server[STATE].fd < 0 && server[STATE].connections === 0) process.nextTick(() => server.emit("close"));
}

/** With no address, it listens on all of them. */
function open(server, address, port, options) {
  const state = server[STATE];
  const listen = (host) => native.listen((address = host), port, options.backlog, Boolean(options.ipv6Only));
  const wantsAny = address === undefined;
  let fd = listen(address ?? "::");
  if (wantsAny && isFailure(fd) && fd !== errnoOf("EADDRINUSE")) fd = listen("0.0.0.0");
  if (isFailure(fd)) {
    const error = briefSystemError(fd, "listen", "", { address, port: port ?? -1 });
    error.message += `: ${describe(fd)[1]} ${address}${port ? `:${port}` : ""}`;
    return process.nextTick(() => server.emit("error", error));
  }
  Object.assign(state, { fd, path: port === undefined ? address : undefined });
  // The working folder may have changed by the time that the file is removed.
  state.file = port === undefined && !address.startsWith("\0") ? require("path").resolve(address) : undefined;
  const sharing = (options.readableAll ? 0o444 : 0) | (options.writableAll ? 0o222 : 0);
  if (state.file !== undefined && sharing !== 0) require("fs").chmodSync(state.file, require("fs").statSync(state.file).mode | sharing);
  state.hold.active = true;
  resources.opened(server, "server", undefined, state.place);
  loop.watch(fd, () => acceptAll(server));
  process.nextTick(() => state.fd === fd && server.emit("listening"));
}

extend(Server, EventEmitter, {
  listen(...args) {
    const [given, callback] = normalize(args);
    const options = { backlog: args.slice(1).find((argument) => typeof argument === "number"), ...given };
    refuseAbsent(options);
    options.backlog = validate.integer(Number(options.backlog || DEFAULT_BACKLOG), "options.backlog", 0, 2 ** 31 - 1);
    if (this.listening) throw codedError(Error, "ERR_SERVER_ALREADY_LISTEN", "Listen method has been called more than once without closing.");
    if (!("port" in options) && !options.path) throw invalidValue("options", given, 'must have the property "port" or "path"');
    const port = options.port == null && options.path ? undefined : toPort(options.port ?? 0, "options.port");
    const attempt = ++this[STATE].attempt;
    this[STATE].place = resources.callerPlace();
    if (callback) this.once("listening", callback);
    validate.abortSignal(options.signal, "options.signal")?.addEventListener("abort", () => this.close(), { once: true });
    if (options.signal?.aborted) return this.close();
    if (port === undefined || !options.host) {
      open(this, port === undefined ? options.path : undefined, port, options);
      return this;
    }
    require("dns").lookup(options.host, (error, address) => {
      if (attempt !== this[STATE].attempt) return;
      if (error) this.emit("error", error);
      else open(this, address, port, options);
    });
    return this;
  },

  close(callback) {
    const state = this[STATE];
    const outcome = this.listening ? [] : [codedError(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")];
    if (typeof callback === "function") this.once("close", () => callback(...outcome));
    state.attempt++;
    if (this.listening) {
      loop.unwatch(state.fd);
      native.close(state.fd);
      if (state.file !== undefined) require("fs").rmSync(state.file, { force: true });
      state.fd = -1;
      state.hold.active = false;
      resources.closed(this);
    }
    closeIfDrained(this);
    return this;
  },

  address() {
    return this.listening ? (this[STATE].path ?? toAddress(native.localAddress(this[STATE].fd))) : null;
  },

  getConnections(callback) {
    process.nextTick(callback, null, this[STATE].connections);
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
    return this[STATE].fd >= 0;
  },

  async [Symbol.asyncDispose]() {
    if (this.listening) await new Promise((resolve) => this.close(resolve));
  },
});

module.exports = Server;
