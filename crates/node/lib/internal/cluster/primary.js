// The primary's side of a cluster: starting workers, and following their lives.

const { Link, SCHED_NONE, SCHED_RR } = require("internal/cluster/link");
const { leave, leaveAll, share } = require("internal/cluster/sharing");
const { SIDE, Worker } = require("internal/cluster/worker");
const { validate } = require("internal/errors");
const { nextTick } = require("internal/ticks");

const INSPECTOR_OPTION = /(?:^|\s)--(?:inspect(?:-brk|-wait|-port)?|debug-port)\b/;
const FIRST_UNPRIVILEGED_PORT = 1024;
const LAST_PORT = 65535;

let lastId = 0;
/** It is fixed by the first `setupPrimary` or `fork`. */
let policy;
/** The workers that have not yet both ended and disconnected. */
const living = new Set();
/** They are called when no worker is left. */
const awaitingLast = [];

function setupPrimary(cluster, options) {
  const defaults = { args: process.argv.slice(2), exec: process.argv[1], execArgv: process.execArgv, silent: false };
  const settings = (cluster.settings = { ...defaults, ...cluster.settings, ...options });
  policy ??= validate.oneOf(cluster.schedulingPolicy, "cluster.schedulingPolicy", [SCHED_NONE, SCHED_RR]);
  nextTick(() => cluster.emit("setup", settings));
}

/** Workers that are being inspected each need a port of their own. */
function withInspectorPort({ execArgv, inspectPort }, id) {
  if (inspectPort === undefined && !INSPECTOR_OPTION.test(`${execArgv.join(" ")} ${process.env.NODE_OPTIONS ?? ""}`)) return execArgv;
  const next = process.debugPort + id;
  const usual = next > LAST_PORT ? next - LAST_PORT + FIRST_UNPRIVILEGED_PORT - 1 : next;
  const port = typeof inspectPort === "function" ? inspectPort() : inspectPort === undefined ? usual : inspectPort;
  return [...execArgv, `--inspect-port=${require("internal/net/options").toPort(port, "Port")}`];
}

function startProcess(settings, id, variables) {
  const { exec, args, cwd, serialization, silent, stdio, uid, gid, windowsHide } = settings;
  const [env, execArgv] = [{ ...process.env, ...variables, NODE_UNIQUE_ID: `${id}` }, withInspectorPort(settings, id)];
  return require("child_process").fork(exec, args, { cwd, env, execArgv, serialization, silent, stdio, uid, gid, windowsHide });
}

function follow(cluster, worker) {
  function announce(state, type, ...details) {
    worker.state = state;
    worker.emit(type, ...details);
    cluster.emit(type, worker, ...details);
  }

  function forgetIfGone() {
    worker.exitedAfterDisconnect = Boolean(worker.exitedAfterDisconnect);
    if (!worker.isDead() || worker.isConnected()) return;
    delete cluster.workers[worker.id];
    living.delete(worker);
    if (living.size === 0) awaitingLast.splice(0).forEach((callback) => nextTick(callback));
  }

  const link = new Link(worker.process, {
    online: () => announce("online", "online"),
    listening: ({ addressType, address, port, fd }) => announce("listening", "listening", { addressType, address, port, fd }),
    share: (request) => worker.exitedAfterDisconnect || share(link, request, policy),
    leave: ({ id }) => leave(link, id),
    leaving(message) {
      worker.exitedAfterDisconnect = true;
      link.answer(message);
    },
  });

  worker[SIDE] = {
    disconnect() {
      worker.exitedAfterDisconnect = true;
      link.tell({ act: "disconnect" });
      leaveAll(link);
      // As in Node, a worker that has been told to go no longer counts among them.
      delete cluster.workers[worker.id];
    },
    destroy: (signal) => worker.process.kill(signal || "SIGTERM"),
  };
  worker.on("message", (...args) => cluster.emit("message", worker, ...args));
  worker.process.once("exit", (code, signal) => {
    forgetIfGone();
    announce("dead", "exit", code, signal);
  });
  worker.process.once("disconnect", () => {
    leaveAll(link, true);
    forgetIfGone();
    announce("disconnected", "disconnect");
  });
}

/** What the module has only in a primary. */
function primaryMembers(cluster) {
  const setup = (options) => setupPrimary(cluster, options);
  return {
    workers: {},
    settings: {},
    setupPrimary: setup,
    setupMaster: setup,

    fork(env) {
      setup();
      const id = ++lastId;
      const worker = new Worker({ id, process: startProcess(cluster.settings, id, env) });
      follow(cluster, worker);
      cluster.workers[id] = worker;
      living.add(worker);
      nextTick(() => cluster.emit("fork", worker));
      return worker;
    },

    disconnect(callback) {
      for (const worker of Object.values(cluster.workers)) if (worker.isConnected()) worker.disconnect();
      if (typeof callback !== "function") return;
      if (living.size === 0) nextTick(callback);
      else awaitingLast.push(callback);
    },
  };
}

module.exports = { primaryMembers };
