// A worker's side of a cluster.

const { close } = binding("handle");
const cluster = require("cluster");
const { Link } = require("internal/cluster/link");
const role = require("internal/cluster/role");
const { SIDE, Worker } = require("internal/cluster/worker");
const { errnoOf } = require("internal/errno");
const { toAddress } = require("internal/net/options");

const PRIMARY_MEMBERS = ["workers", "settings", "setupPrimary", "setupMaster", "fork", "disconnect"];

/** By the primary's id for each shared socket: the server or the UDP socket that uses it, and what `share` gave that. */
const users = new Map();
let link;

/**
 * Asks the primary for a socket. `request` has an `addressType`, the `options` for binding, and an `address` with any `port`, or
 * else one of the primary's descriptors as `fd`.
 *
 * Unless `isWanted` has become false meanwhile, `callback` gets an object with an `errno`, or else with `leave`, which the owner
 * must call when it closes. That has the socket's `fd`, or under round robin only its `address`. The owner must then set
 * `wantsConnection` and `takeConnection` on it.
 */
function share(owner, request, isWanted, callback) {
  link.ask({ ...request, act: "share" }, undefined, ({ errno, id, name, isRoundRobin }, fd) => {
    const leave = () => {
      users.delete(id);
      link.tell({ act: "leave", id });
    };
    // The system drops a descriptor for which this process has no number left.
    if (errno === undefined && !isRoundRobin && fd === undefined) errno = errnoOf("EMFILE");
    const isDropped = !isWanted() || cluster.worker.exitedAfterDisconnect;
    if (isDropped && fd !== undefined) close(fd);
    if ((isDropped || errno !== undefined) && id !== undefined) leave();
    if (isDropped) return undefined;
    if (errno !== undefined) return callback({ errno });
    const shared = { fd, leave, address: toAddress(name ?? undefined) };
    users.set(id, { owner, shared });
    owner.prependOnceListener("listening", () => {
      cluster.worker.state = "listening";
      const { addressType, address = null, port = -1 } = request;
      link.tell({ act: "listening", addressType, address, port: shared.address?.port ?? port, fd: request.fd });
    });
    return callback(shared);
  });
}

/** The answer goes first, in case a listener throws or ends the process. */
function onConnection(message, fd) {
  const shared = users.get(message.id)?.shared;
  const isAccepted = fd !== undefined && shared !== undefined && shared.wantsConnection();
  link.answer(message, { isAccepted });
  if (isAccepted) shared.takeConnection(fd);
  else if (fd !== undefined) close(fd);
}

const disconnectIfConnected = () => process.connected && process.disconnect();

/** Calls back when all shared servers have ended their connections. */
function closeShared(callback) {
  const owners = Array.from(users.values(), ({ owner }) => owner);
  let left = owners.length;
  for (const owner of owners) owner.close(() => --left === 0 && callback());
  if (owners.length === 0) callback();
}

function becomeWorker(id) {
  const worker = new Worker({ id, process, state: "online" });
  const isLeaving = () => worker.state === "disconnecting" || worker.state === "destroying";
  const tellAndDisconnect = () => link.ask({ act: "leaving" }, undefined, disconnectIfConnected);
  worker[SIDE] = {
    disconnect() {
      if (isLeaving()) return;
      Object.assign(worker, { state: "disconnecting", exitedAfterDisconnect: true });
      closeShared(tellAndDisconnect);
    },
    destroy() {
      if (worker.state === "destroying") return;
      Object.assign(worker, { state: "destroying", exitedAfterDisconnect: true });
      if (!process.connected) process.exit(0);
      process.once("disconnect", () => process.exit(0));
      tellAndDisconnect();
    },
  };
  link = new Link(process, {
    connection: onConnection,
    disconnect() {
      worker.exitedAfterDisconnect = true;
      closeShared(disconnectIfConnected);
    },
  });

  for (const name of PRIMARY_MEMBERS) delete cluster[name];
  Object.assign(cluster, { isWorker: true, isMaster: false, isPrimary: false, worker });
  role.worker = { share };
  process.once("disconnect", () => {
    worker.emit("disconnect");
    // A worker must not outlive a primary that has crashed.
    if (!worker.exitedAfterDisconnect) process.exit(0);
  });
  link.tell({ act: "online" });
}

module.exports = { becomeWorker };
