// <https://nodejs.org/api/cluster.html>. `internal/cluster/link.js` has the design.

const { SCHED_NONE, SCHED_RR } = require("internal/cluster/link");
const { primaryMembers } = require("internal/cluster/primary");
const { Worker } = require("internal/cluster/worker");
const EventEmitter = require("internal/emitter");
const { defineLazily } = require("internal/lazy");

// A process that is started as a worker changes this object before its program runs: see `internal/cluster/inside.js`.
const cluster = Object.assign(new EventEmitter(), { isWorker: false, isMaster: true, isPrimary: true, Worker, SCHED_NONE, SCHED_RR });
Object.assign(cluster, primaryMembers(cluster));
defineLazily(cluster, "schedulingPolicy", () => (process.env.NODE_CLUSTER_SCHED_POLICY === "none" ? SCHED_NONE : SCHED_RR));

module.exports = cluster;
