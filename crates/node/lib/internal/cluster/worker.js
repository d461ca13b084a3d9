// `cluster.Worker`, as both the primary and the worker itself see it.

const EventEmitter = require("internal/emitter");
const { extend } = require("internal/extend");

/** The key of an object with the methods `disconnect` and `destroy`, which differ between the two sides. */
const SIDE = Symbol("side");

function Worker(options) {
  if (!(this instanceof Worker)) return new Worker(options);
  EventEmitter.call(this);
  const { state, id, process: child } = options ?? {};
  Object.assign(this, { exitedAfterDisconnect: undefined, state: state || "none", id: id | 0 });
  if (!child) return;
  this.process = child;
  for (const type of ["error", "message"]) child.on(type, (...args) => this.emit(type, ...args));
}

extend(Worker, EventEmitter, {
  send(...args) {
    return this.process.send(...args);
  },

  isConnected() {
    return this.process.connected;
  },

  isDead() {
    return this.process.exitCode != null || this.process.signalCode != null;
  },

  disconnect() {
    this[SIDE].disconnect();
    return this;
  },

  destroy(signal) {
    this[SIDE].destroy(signal);
  },

  kill(signal) {
    this.destroy(signal);
  },
});

module.exports = { SIDE, Worker };
