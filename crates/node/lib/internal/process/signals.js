// Signals as events of the process.

const native = binding("signals");
const { briefSystemError, codedError, isFailure } = require("internal/errors");
const { once } = require("internal/lazy");
const loop = require("internal/loop");
const { beforeSaving } = require("internal/snapshot/state");

/** From names such as "SIGINT" to numbers. */
const signalNumbers = once(() => {
  const numbers = { __proto__: null, ...Object.fromEntries(native.all()) };
  // These second names come last, so that a search by number finds the usual one.
  return Object.assign(numbers, { SIGIOT: numbers.SIGABRT }, process.platform === "linux" && { SIGPOLL: numbers.SIGIO });
});

/** A signal's number, from its name or its number. */
function toSignalNumber(signal) {
  const number = typeof signal === "number" ? signal : signalNumbers()[signal];
  if (!Number.isInteger(number)) throw codedError(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${String(signal)}`);
  return number;
}

/** By number. */
const listening = new Map();

function listen(signal) {
  const { name, number, callbacks } = signal;
  signal.fd = native.listen(number);
  if (isFailure(signal.fd)) throw briefSystemError(signal.fd, "uv_signal_start");
  loop.watch(signal.fd, () => {
    for (let count = native.take(number); count > 0; count--) for (const listener of [...callbacks]) listener(name, number);
  });
}

function stopListening({ fd, number }) {
  loop.unwatch(fd);
  native.restoreDefault(number);
}

beforeSaving(() => {
  listening.forEach(stopListening);
  return listening.size > 0 && (() => listening.forEach(listen));
});

/** Gives a function that stops listening. It keeps nothing alive. */
function onSignal(name, callback) {
  const number = toSignalNumber(name);
  if (!listening.has(number)) {
    const signal = { name, number, fd: -1, callbacks: new Set() };
    listen(signal);
    listening.set(number, signal);
  }
  const signal = listening.get(number);
  signal.callbacks.add(callback);
  return () => {
    if (!signal.callbacks.delete(callback) || signal.callbacks.size > 0) return;
    listening.delete(number);
    stopListening(signal);
  };
}

/** Has the process listen for a signal for as long as it has listeners for the event of that name. */
function relaySignals(process) {
  const stops = new Map();
  // Signals go only to the main thread.
  const isSignal = (type) => require("internal/worker/thread").id === 0 && typeof type === "string" && type.startsWith("SIG") && type in signalNumbers();
  process.on("newListener", (type) => {
    if (isSignal(type) && !stops.has(type)) stops.set(type, onSignal(type, (name, number) => process.emit(name, name, number)));
  });
  process.on("removeListener", (type) => {
    if (!stops.has(type) || process.listenerCount(type) > 0) return;
    stops.get(type)();
    stops.delete(type);
  });
}

module.exports = { onSignal, relaySignals, signalNumbers, toSignalNumber };
