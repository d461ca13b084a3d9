// `http.Agent`: a pool of connections for each origin. A socket comes back by emitting "free".

const EventEmitter = require("events");
const net = require("net");
const { extend } = require("internal/extend");

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  EventEmitter.call(this);
  this.options = { noDelay: true, ...options };
  this.defaultPort = 80;
  this.protocol = "http:";
  this.keepAlive = Boolean(this.options.keepAlive);
  this.keepAliveMsecs = this.options.keepAliveMsecs ?? 1000;
  this.maxSockets = this.options.maxSockets || Agent.defaultMaxSockets;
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

function serveNext(agent, name) {
  const request = remove(agent.requests, name, agent.requests[name]?.[0]);
  if (request !== undefined) agent.addRequest(request, request[OPTIONS]);
}

function open(agent, name, request, options) {
  let hasOpened = false;
  function onOpened(error, socket) {
    if (hasOpened) return;
    hasOpened = true;
    if (error) return request.onSocket(undefined, error);
    add(agent.sockets, name, socket);
    const forget = () => (remove(agent.sockets, name, socket), remove(agent.freeSockets, name, socket), serveNext(agent, name));
    socket.once("close", forget).once("agentRemove", forget).on("free", () => putBack(agent, name, socket));
    request.onSocket(socket);
  }
  const socket = agent.createConnection({ ...options, ...agent.options, path: options.socketPath, signal: undefined }, onOpened);
  if (socket) onOpened(null, socket);
}

function putBack(agent, name, socket) {
  const isWanted = agent.requests[name] !== undefined || (agent.keepAlive && (agent.freeSockets[name]?.length ?? 0) < agent.maxFreeSockets);
  if (!isWanted || !socket.writable || !agent.keepSocketAlive(socket)) return void socket.destroy();
  remove(agent.sockets, name, socket);
  add(agent.freeSockets, name, socket);
  for (const event of IDLE_EVENTS) socket.on(event, discard);
  agent.emit("free", socket);
  serveNext(agent, name);
}

extend(Agent, EventEmitter, {
  createConnection: (options) => net.connect(options),

  getName({ host = "localhost", port = "", localAddress = "", family, socketPath } = {}) {
    return [host, port, localAddress, ...[family, socketPath].filter(Boolean)].join(":");
  },

  addRequest(request, options) {
    const name = this.getName(options);
    const socket = remove(this.freeSockets, name, this.freeSockets[name]?.findLast((free) => !free.destroyed));
    if (socket !== undefined) {
      for (const event of IDLE_EVENTS) socket.removeListener(event, discard);
      this.reuseSocket(socket, request);
      add(this.sockets, name, socket);
      request.onSocket(socket);
    } else if ((this.sockets[name]?.length ?? 0) < this.maxSockets) {
      open(this, name, request, options);
    } else {
      request[OPTIONS] = options;
      add(this.requests, name, request);
    }
  },

  keepSocketAlive(socket) {
    socket.setKeepAlive(true, this.keepAliveMsecs).setTimeout(this.options.timeout ?? 0).unref();
    return true;
  },

  reuseSocket(socket, request) {
    request.reusedSocket = true;
    socket.ref();
  },

  destroy() {
    for (const socket of [this.sockets, this.freeSockets].flatMap(Object.values).flat()) socket.destroy();
  },
});

module.exports = Agent;
