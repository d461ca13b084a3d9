// `http.Agent`: a pool of connections for each origin. A socket comes back by emitting "free".

const EventEmitter = require("events");
const net = require("net");
const { extend } = require("internal/extend");
const resources = require("internal/snapshot/resources");

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  EventEmitter.call(this);
  this.options = { noDelay: true, ...options };
  this.defaultPort = 80;
  this.protocol = "http:";
  this.keepAlive = Boolean(this.options.keepAlive);
  this.keepAliveMsecs = this.options.keepAliveMsecs ?? 1000;
  this.maxSockets = this.options.maxSockets || Agent.defaultMaxSockets;
  this.maxTotalSockets = this.options.maxTotalSockets || Infinity;
  this.maxFreeSockets = this.options.maxFreeSockets || 256;
  /** Each holds lists, by the origin's name. */
  this.sockets = { __proto__: null };
  this.freeSockets = { __proto__: null };
  this.requests = { __proto__: null };
}
Agent.defaultMaxSockets = Infinity;

const OPTIONS = Symbol("request options");
const add = (lists, name, item) => (lists[name] ??= []).push(item);

/** Takes an item from a list, and gives it back if it was there. */
function remove(lists, name, item) {
  const index = lists[name]?.indexOf(item) ?? -1;
  if (index < 0) return undefined;
  lists[name].splice(index, 1);
  if (lists[name].length === 0) delete lists[name];
  return item;
}

/** An idle socket that errs, times out or is sent anything is of no further use. */
function discard() {
  this.destroy();
}
const IDLE_EVENTS = ["error", "timeout", "data", "end"];

const allIn = (lists) => Object.values(lists).flat();

function hasRoom(agent, name) {
  if (agent.maxTotalSockets < Infinity && allIn(agent.sockets).length >= agent.maxTotalSockets) return false;
  return (agent.sockets[name]?.length ?? 0) < agent.maxSockets;
}

/** The origin that has just made room comes first. */
function serveNext(agent, preferred) {
  const name = [preferred, ...Object.keys(agent.requests)].find((origin) => origin in agent.requests && hasRoom(agent, origin));
  if (name === undefined) return;
  const request = remove(agent.requests, name, agent.requests[name][0]);
  agent.addRequest(request, request[OPTIONS]);
}

function open(agent, name, request, options) {
  if (agent.maxTotalSockets < Infinity) {
    const idle = allIn(agent.freeSockets).filter((socket) => !socket.destroyed);
    if (allIn(agent.sockets).length + idle.length >= agent.maxTotalSockets) idle[0]?.destroy();
  }
  agent.createSocket(request, options, (error, socket) => {
    request.onSocket(socket, error);
    if (error) serveNext(agent, name);
  });
}

function putBack(agent, name, socket) {
  const isWanted = agent.requests[name] !== undefined || (agent.keepAlive && (agent.freeSockets[name]?.length ?? 0) < agent.maxFreeSockets);
  if (!isWanted || !socket.writable || !agent.keepSocketAlive(socket)) return void socket.destroy();
  remove(agent.sockets, name, socket);
  add(agent.freeSockets, name, socket);
  resources.setDiscardable(socket, () => socket.destroy());
  for (const event of IDLE_EVENTS) socket.on(event, discard);
  agent.emit("free", socket);
  serveNext(agent, name);
}

extend(Agent, EventEmitter, {
  createConnection: (options) => net.connect(options),

  /** The agents of proxy packages override this. */
  createSocket(_request, options, callback) {
    const name = this.getName(options);
    let hasOpened = false;
    const onOpened = (error, socket) => {
      if (hasOpened) return;
      hasOpened = true;
      if (error) return callback(error);
      add(this.sockets, name, socket);
      const forget = () => (remove(this.sockets, name, socket), remove(this.freeSockets, name, socket), serveNext(this, name));
      socket.once("close", forget).once("agentRemove", forget).on("free", () => putBack(this, name, socket));
      callback(null, socket);
    };
    const socket = this.createConnection({ ...options, ...this.options, path: options.socketPath, signal: undefined }, onOpened);
    if (socket) onOpened(null, socket);
  },

  getName({ host = "localhost", port = "", localAddress = "", family, socketPath } = {}) {
    return [host, port, localAddress, ...[family, socketPath].filter(Boolean)].join(":");
  },

  addRequest(request, options) {
    const name = this.getName(options);
    const find = this.options.scheduling === "fifo" ? "find" : "findLast";
    const socket = remove(this.freeSockets, name, this.freeSockets[name]?.[find]((free) => !free.destroyed));
    if (socket !== undefined) {
      for (const event of IDLE_EVENTS) socket.removeListener(event, discard);
      resources.setDiscardable(socket, undefined);
      this.reuseSocket(socket, request);
      add(this.sockets, name, socket);
      request.onSocket(socket);
    } else if (hasRoom(this, name)) {
      open(this, name, request, options);
    } else {
      request[OPTIONS] = options;
      add(this.requests, name, request);
    }
  },

  keepSocketAlive(socket) {
    const limit = Math.min(this.options.timeout || Infinity, socket._idleLimit ?? Infinity);
    socket.setKeepAlive(true, this.keepAliveMsecs).setTimeout(limit < Infinity ? limit : 0).unref();
    return true;
  },

  reuseSocket(socket, request) {
    request.reusedSocket = true;
    socket.setTimeout(this.options.timeout ?? 0).ref();
  },

  destroy() {
    for (const socket of [this.sockets, this.freeSockets].flatMap(allIn)) socket.destroy();
  },
});

module.exports = Agent;
