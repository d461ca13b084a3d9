// The sockets that a primary keeps for its workers. A worker is known here by its `Link`.

const { close, duplicate } = binding("handle");
const { localAddress } = binding("net");
const { SCHED_RR } = require("internal/cluster/link");
const { errnoOf } = require("internal/errno");
const { isFailure } = require("internal/errors");
const { Timeout } = require("internal/schedule");

/** Milliseconds for which a worker that has refused a connection is offered no other. */
const REST_AFTER_REFUSAL = 20;

/** By id. */
const sockets = new Map();
let lastId = 0;

/** Hands connections to workers in turn. Each is offered one at a time, so a worker that is stuck gets no more. */
class Rota {
  #id;
  #members;
  #free = new Set();
  #queue = [];
  /** By worker, the connection that it has not yet taken or refused. */
  #offered = new Map();

  constructor(id, members) {
    [this.#id, this.#members] = [id, members];
  }

  enqueue(fd) {
    this.#queue.push(fd);
    this.review();
  }

  markFree(link) {
    if (!this.#offered.has(link)) this.#free.add(link);
    this.review();
  }

  review() {
    if (this.#members.size === 0) this.#queue.splice(0).forEach((fd) => close(fd));
    for (const link of this.#free) {
      if (this.#queue.length === 0) return;
      this.#free.delete(link);
      if (this.#members.has(link)) this.#offer(link, this.#queue.shift());
    }
  }

  #offer(link, fd) {
    this.#offered.set(link, fd);
    link.ask({ act: "connection", id: this.#id }, fd, ({ isAccepted }) => {
      if (!isAccepted) {
        this.withdraw(link);
        return void new Timeout(() => this.markFree(link), REST_AFTER_REFUSAL, [], false).unref();
      }
      if (this.#offered.delete(link)) close(fd);
      return this.markFree(link);
    });
  }

  /** Gives the connection that a worker was offered to the next. */
  withdraw(link) {
    if (this.#offered.has(link)) this.#queue.unshift(this.#offered.get(link));
    this.#offered.delete(link);
    this.#free.delete(link);
    this.review();
  }

  get isIdle() {
    return this.#offered.size === 0;
  }
}

class SharedSocket {
  id = ++lastId;
  members = new Set();
  rota;
  /** The descriptor, or a negated error number. It is `undefined` until the socket is ready. */
  #outcome;
  #requests = [];
  #close = () => {};

  constructor(key, request, policy) {
    this.key = key;
    if (`${request.addressType}`.startsWith("udp")) this.#bind(request);
    else this.#listen(request, policy);
  }

  #bind({ addressType, address, port, fd, options }) {
    if (fd === undefined) this.#outcome = require("internal/dgram/endpoint").openBound(addressType, address, port, options);
    else this.#outcome = binding("datagrams").isDatagramSocket(fd) ? duplicate(fd) : errnoOf("EINVAL");
    if (isFailure(this.#outcome)) return;
    binding("handle").setNonBlocking(this.#outcome, true);
    this.#close = () => close(this.#outcome);
  }

  #listen({ address, port, fd, options }, policy) {
    const { Server, descriptorOf, divertConnections } = require("internal/net/server");
    const server = new Server();
    if (policy === SCHED_RR) this.rota = new Rota(this.id, this.members);
    const settle = (outcome) => {
      this.#outcome ??= outcome;
      this.#answer();
    };
    server.on("error", (error) => settle(error.errno ?? errnoOf("EINVAL"))).on("listening", () => {
      divertConnections(server, this.rota && ((connection) => this.rota.enqueue(connection)));
      settle(descriptorOf(server));
    });
    this.#close = () => server.close();
    const place = fd !== undefined ? { fd } : port === undefined ? { path: shortestPath(address) } : { host: address, port };
    server.listen({ ...options, ...place });
  }

  join(link, request) {
    this.members.add(link);
    this.#requests.push([link, request]);
    if (this.#outcome !== undefined) this.#answer();
  }

  #answer() {
    for (const [link, request] of this.#requests.splice(0)) {
      if (!this.members.has(link)) continue;
      if (isFailure(this.#outcome)) {
        link.answer(request, { errno: this.#outcome });
        this.remove(link);
      } else {
        link.answer(request, { id: this.id, name: localAddress(this.#outcome), isRoundRobin: this.rota !== undefined }, this.rota ? undefined : this.#outcome);
        this.rota?.markFree(link);
      }
    }
  }

  /** It stays known until no connection is on offer, in case that worker ends without an answer. */
  remove(link) {
    if (this.members.delete(link) && this.members.size === 0) this.#close();
    this.rota?.review();
    if (this.members.size === 0 && (this.rota?.isIdle ?? true)) sockets.delete(this.id);
  }
}

/** A socket's path may have only about a hundred bytes. */
function shortestPath(path) {
  const relative = path.startsWith("\0") ? path : require("path").relative(process.cwd(), path);
  return relative.length < path.length ? relative : path;
}

/** A worker that asks twice for one address, such as any free port, gets two sockets. The others' second requests share its second. */
function share(link, request, policy) {
  const key = JSON.stringify([request.addressType, request.address, request.port, request.fd]);
  const isSuitable = (socket) => socket.key === key && socket.members.size > 0 && !socket.members.has(link);
  const socket = sockets.values().find(isSuitable) ?? new SharedSocket(key, request, policy);
  sockets.set(socket.id, socket);
  socket.join(link, request);
}

const leave = (link, id) => sockets.get(id)?.remove(link);

/** A worker that has gone will not answer, so what it was offered goes to the others. */
function leaveAll(link, hasGone = false) {
  for (const socket of sockets.values()) {
    if (hasGone) socket.rota?.withdraw(link);
    socket.remove(link);
  }
}

module.exports = { leave, leaveAll, share };
