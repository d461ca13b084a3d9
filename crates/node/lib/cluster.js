// <https://nodejs.org/api/cluster.html>. Every process is a primary with no workers.

const { absent } = require("internal/absent");
const EventEmitter = require("internal/emitter");

module.exports = Object.assign(new EventEmitter(), {
  ...absent("clusters", "Worker", EventEmitter),
  ...absent("clusters", "disconnect fork setupMaster setupPrimary"),
  SCHED_NONE: 1,
  SCHED_RR: 2,
  isMaster: true,
  isPrimary: true,
  isWorker: false,
  schedulingPolicy: 2,
  settings: {},
  workers: {},
});
