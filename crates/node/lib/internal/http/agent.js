// `http.Agent`: a pool of connections for each origin. A socket comes back by emitting "free".

const EventEmitter = require("events");
const net = require("net");
const { outOfRange, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { THROUGH_TLS, useProxiesOf } = require("internal/http/proxy");
const { isIP } = require("internal/net/options");
const resources = require("internal/snapshot/resources");
const { queueMicrotask } = require("internal/ticks");

/** Milliseconds. A connection is given up this long before the server says that it will close it. */
const USUAL_KEEP_ALIVE_MARGIN = 1000;
/** On a request that waits, the options for its connection. */
const OPTIONS = Symbol("request options");

function Agent(given) {
  if (!(this instanceof Agent)) return new Agent(given);
  EventEmitter.call(this);
  // A request's path must never be taken for that of a Unix socket.
  const options = (this.options = { __proto__: null, noDelay: true, ...given, path: null });
  this.defaultPort = options.defaultPort || 80;
  this.protocol = options.protocol || "http:";
  this.keepAlive = options.keepAlive || false;
  this.keepAliveMsecs = options.keepAliveMsecs || 1000;
  this.maxSockets = options.maxSockets || Agent.defaultMaxSockets;
  this.maxFreeSockets = options.maxFreeSockets || 256;
  this.maxTotalSockets = options.maxTotalSockets === undefined ? Infinity : validate.number(options.maxTotalSockets, "maxTotalSockets");
  if (!(this.maxTotalSockets >= 1)) throw outOfRange("maxTotalSockets", ">= 1", this.maxTotalSockets);
  this.scheduling = validate.oneOf(options.scheduling || "lifo", "scheduling", ["fifo", "lifo"]);
  const margin = options.agentKeepAliveTimeoutBuffer;
  this.agentKeepAliveTimeoutBuffer = Number.isFinite(margin) && margin >= 0 ? margin : USUAL_KEEP_ALIVE_MARGIN;
  this.totalSocketCount = 0;
  /** Each holds lists, by the origin's name. */
  this.sockets = { __proto__: null };
  this.freeSockets = { __proto__: null };
  this.requests = { __proto__: null };
  if (options.proxyEnv) useProxiesOf(this, validate.object(options.proxyEnv, "options.proxyEnv"));
  this.on("free", onFree);
}
Agent.defaultMaxSockets = Infinity;

const add = (lists, name, item) => (lists[name] ??= []).push(item);
const countOf = (lists, name) => lists[name]?.length ?? 0;
const allIn = (lists) => Object.values(lists).flat();

/** Takes an item from a list, and gives it back if it was there. */
function remove(lists, name, item) {
  const index = lists[name]?.indexOf(item) ?? -1;
  if (index < 0) return undefined;
  lists[name].splice(index, 1);
  if (lists[name].length === 0) delete lists[name];
  return item;
}

/** An idle socket that errs, times out or is sent anything is of no further use. */
function discard(errorOrBytes) {
  this.destroy();
  // One that has timed out stays the agent's until it closes, since subclasses count those closings.
  if (errorOrBytes !== undefined) this.emit("agentRemove");
}
const IDLE_EVENTS = ["error", "timeout", "data"];

/**
 * `node-fetch` takes a socket that has a "data" listener when the response closes for a body that was cut short. So that
 * listener is added after the ticks that close the response, which is still before any more bytes are read.
 */
function watchWhileIdle(agent, name, socket) {
  socket.on("error", discard).on("timeout", discard);
  queueMicrotask(() => agent.freeSockets[name]?.includes(socket) && socket.listenerCount("data", discard) === 0 && socket.on("data", discard));
}

const hasRoomFor = (agent, name) => countOf(agent.sockets, name) < agent.maxSockets;

function open(agent, request, options) {
  agent.createSocket(request, options, (error, socket) => {
    request.onSocket(socket, error);
    if (error) serveNext(agent, agent.getName(options));
  });
}

/** Opens a connection for a request that waits, if there is room. The origin that has just made room comes first. */
function serveNext(agent, preferred) {
  const name = [preferred, ...Object.keys(agent.requests)].find((origin) => origin in agent.requests && hasRoomFor(agent, origin));
  if (name === undefined || agent.totalSocketCount >= agent.maxTotalSockets) return;
  const request = remove(agent.requests, name, agent.requests[name][0]);
  open(agent, request, request[OPTIONS]);
}

function onFree(socket, options) {
  const [name, previous] = [this.getName(options), socket._httpMessage];
  if (!socket.writable) return void socket.destroy();
  const waiting = remove(this.requests, name, this.requests[name]?.[0]);
  if (waiting !== undefined) {
    socket._httpMessage = null;
    socket.setTimeout?.(this.options.timeout ?? 0);
    return void waiting.onSocket(socket);
  }
  // A request for another origin may be waiting for this socket's place in the total.
  const isInTheWay = this.totalSocketCount >= this.maxTotalSockets && Object.keys(this.requests).length > 0;
  const isWanted = this.keepAlive && previous?.shouldKeepAlive && !isInTheWay && countOf(this.freeSockets, name) < this.maxFreeSockets;
  if (!isWanted || !this.keepSocketAlive(socket)) return void socket.destroy();
  socket._httpMessage = null;
  remove(this.sockets, name, socket);
  add(this.freeSockets, name, socket);
  resources.setDiscardable(socket, () => socket.destroy());
  watchWhileIdle(this, name, socket);
}

function enrol(agent, socket, options) {
  const onFreed = () => agent.emit("free", socket, options);
  function forget() {
    socket.removeListener("free", onFreed).removeListener("close", forget).removeListener("agentRemove", forget);
    agent.totalSocketCount--;
    agent.removeSocket(socket, options);
  }
  add(agent.sockets, agent.getName(options), socket);
  agent.totalSocketCount++;
  socket.on("free", onFreed).on("close", forget).on("agentRemove", forget);
}

function takeIdle(agent, name) {
  const isUsable = (socket) => !socket.destroyed && socket.writable;
  const idle = agent.freeSockets[name];
  return remove(agent.freeSockets, name, agent.scheduling === "fifo" ? idle?.find(isUsable) : idle?.findLast(isUsable));
}

/** The name that TLS asks the server for is that of the Host header, unless it is an address. */
function serverNameFor(request, host) {
  const header = request?.getHeader?.("host");
  const name = typeof header === "string" ? header.replace(/^\[(.*)\].*|:.*/, "$1") : host;
  return isIP(name) ? "" : name;
}

function connectionOptions(agent, given, request) {
  const options = { __proto__: null, ...given, ...agent.options };
  if (options.socketPath) options.path = options.socketPath;
  options.servername ??= serverNameFor(request, options.host);
  return options;
}

extend(Agent, EventEmitter, {
  createConnection: (...args) => (args[0]?.[THROUGH_TLS] ? require("tls").connect({ ...args[0], ...args[0][THROUGH_TLS] }) : net.createConnection(...args)),

  /** The agents of proxy packages override this. */
  createSocket(request, given, callback) {
    const options = connectionOptions(this, given, request);
    Object.assign(options, { encoding: null, timeout: request.timeout ?? options.timeout });
    if (this.keepAlive) options.keepAliveInitialDelay = this.keepAliveMsecs;
    let hasOpened = false;
    const onOpened = (error, socket) => {
      if (hasOpened) return;
      hasOpened = true;
      if (error) return callback(error);
      enrol(this, socket, options);
      callback(null, socket);
    };
    const socket = this.createConnection(options, onOpened);
    if (socket) onOpened(null, socket);
  },

  getName({ host, port, localAddress, family, socketPath } = {}) {
    return `${host || "localhost"}:${port || ""}:${localAddress || ""}${family === 4 || family === 6 ? `:${family}` : ""}${socketPath ? `:${socketPath}` : ""}`;
  },

  /** Old packages give a host, a port and a local address in the place of options. */
  addRequest(request, given, port, localAddress) {
    const options = connectionOptions(this, typeof given === "string" ? { host: given, port, localAddress } : given, request);
    const name = this.getName(options);
    const socket = takeIdle(this, name);
    if (socket !== undefined) {
      for (const event of IDLE_EVENTS) socket.removeListener(event, discard);
      resources.setDiscardable(socket, undefined);
      this.reuseSocket(socket, request);
      add(this.sockets, name, socket);
      return void request.onSocket(socket);
    }
    if (hasRoomFor(this, name) && this.totalSocketCount < this.maxTotalSockets) return open(this, request, options);
    request[OPTIONS] = options;
    add(this.requests, name, request);
    // An idle connection to another origin makes way.
    if (hasRoomFor(this, name)) allIn(this.freeSockets).find((idle) => !idle.destroyed)?.destroy();
  },

  removeSocket(socket, options) {
    const name = this.getName(options);
    remove(this.sockets, name, socket);
    remove(this.freeSockets, name, socket);
    serveNext(this, name);
  },

  keepSocketAlive(socket) {
    const [, seconds = Infinity] = /\btimeout=(\d+)/.exec(socket._httpMessage?.res?.headers["keep-alive"]) ?? [];
    const limit = Math.min(this.options.timeout || Infinity, seconds * 1000 - this.agentKeepAliveTimeoutBuffer);
    if (limit <= 0) return false;
    socket.setKeepAlive?.(true, this.keepAliveMsecs);
    socket.setTimeout?.(limit < 2 ** 31 ? limit : 0);
    socket.unref?.();
    return true;
  },

  reuseSocket(socket, request) {
    request.reusedSocket = true;
    if (socket.timeout !== (this.options.timeout ?? 0)) socket.setTimeout?.(this.options.timeout ?? 0);
    socket.ref?.();
  },

  destroy() {
    for (const socket of [this.freeSockets, this.sockets].flatMap(allIn)) socket.destroy();
  },
});

module.exports = Agent;
