// `util.transferableAbortSignal`. The copy of a signal hears of the original's abort through a pair of ports.

const { defineCloning } = require("internal/clone/clone");
const { invalidType } = require("internal/errors");
const { AbortController, AbortSignal, isSignal } = require("internal/events/abort");
const { onAbort } = require("internal/events/target");
const { MessageChannel } = require("internal/worker/port");

/** Cloning goes by prototype, so a signal that may be transferred gets this one. */
const TRANSFERABLE = Object.create(AbortSignal.prototype);

function transferableAbortSignal(signal) {
  if (!isSignal(signal)) throw invalidType("signal", "an instance of AbortSignal", signal);
  return Object.setPrototypeOf(signal, TRANSFERABLE);
}

function transferableAbortController() {
  const controller = new AbortController();
  transferableAbortSignal(controller.signal);
  return controller;
}

/** By the port that is sent, the one that stays. */
const keptPorts = new WeakMap();

defineCloning({ name: "AbortSignal", prototype: TRANSFERABLE }, {
  file: "internal/util/transferable-signals",
  // The original stays usable, so it can be transferred any number of times.
  check() {},
  describe(signal, parcel) {
    if (signal.aborted) return { reason: signal.reason };
    const { port1, port2 } = new MessageChannel();
    keptPorts.set(port2, port1);
    parcel.move(port2);
    return { port: port2 };
  },
  commit(signal, { port }) {
    const kept = keptPorts.get(port);
    if (kept === undefined) return;
    onAbort(signal, () => {
      try {
        kept.postMessage(signal.reason);
      } catch (error) {
        // A reason that cannot be cloned must still abort the copy.
        kept.postMessage(error);
      }
      kept.close();
    });
  },
  revive({ port, reason }) {
    const controller = transferableAbortController();
    if (port === undefined) controller.abort(reason);
    else port.once("message", (given) => controller.abort(given)).unref();
    return controller.signal;
  },
});

module.exports = { transferableAbortController, transferableAbortSignal };
