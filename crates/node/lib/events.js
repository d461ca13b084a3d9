// <https://nodejs.org/api/events.html>

const EventEmitter = require("internal/emitter");
const { AbortError, invalidType, outOfRange, validate } = require("internal/errors");
const { limitOf, limits, listenersOf, onAbort } = require("internal/events/target");
const { defineLazily } = require("internal/lazy");
const { queueMicrotask } = require("internal/ticks");

const notAnEmitter = (value, name = "emitter") => invalidType(name, "an instance of EventEmitter or EventTarget", value);

/** Listens to an emitter or a target, and gives a function that stops. */
function listen(source, type, listener, method = "on") {
  if (typeof source?.on === "function") {
    // A wrapper of an emitter may have only some of its methods, and its `once` may do what its `on` does not.
    (source[method] ?? source.on).call(source, type, listener);
    return () => source.removeListener?.(type, listener);
  }
  if (typeof source?.addEventListener !== "function") throw invalidType("emitter", "an instance of EventEmitter", source);
  source.addEventListener(type, listener);
  return () => source.removeEventListener(type, listener);
}

/**
 * Listens for an event, and for an error or an abort instead. It adds the functions that stop each to `stops`, which the listeners
 * may need at once: a Minipass stream emits a past event while a listener is being added.
 */
function subscribe(stops, source, type, options, onEvent, onFailure, method = "on") {
  const signal = validate.abortSignal(validate.object(options, "options").signal, "options.signal");
  const aborted = () => new AbortError(undefined, { cause: signal.reason });
  if (signal?.aborted) throw aborted();
  stops.push(listen(source, type, onEvent, method));
  if (type !== "error" && typeof source.on === "function") stops.push(listen(source, "error", onFailure, method));
  if (signal) stops.push(onAbort(signal, () => onFailure(aborted()))[Symbol.dispose]);
}

function once(source, type, options = {}) {
  return new Promise((resolve, reject) => {
    const stops = [];
    const settle = (how, value) => (stops.forEach((stop) => stop()), how(value));
    subscribe(stops, source, type, options, (...args) => settle(resolve, args), (error) => settle(reject, error), "once");
  });
}

function on(source, type, options = {}) {
  const high = validate.integer(options?.highWaterMark ?? Number.MAX_SAFE_INTEGER, "options.highWaterMark", 1);
  const low = validate.integer(options?.lowWaterMark ?? 1, "options.lowWaterMark", 1);
  const [events, readers, stops] = [[], [], []];
  let [isPaused, isDone, failure] = [false, false, undefined];

  function receive(...args) {
    if (readers.length > 0) return readers.shift().resolve({ value: args, done: false });
    if (events.push(args) > high && !isPaused) {
      isPaused = true;
      source.pause();
    }
  }

  function close() {
    isDone = true;
    for (const stop of stops.splice(0)) stop();
    for (const reader of readers.splice(0)) reader.resolve({ value: undefined, done: true });
  }

  function fail(error) {
    if (readers.length > 0) readers.shift().reject(error);
    else failure = { error };
    close();
  }

  subscribe(stops, source, type, options, receive, fail);
  for (const name of options.close ?? []) stops.push(listen(source, name, close));
  return {
    next() {
      if (events.length > 0) {
        const value = events.shift();
        if (isPaused && !isDone && events.length < low) {
          isPaused = false;
          source.resume();
        }
        return Promise.resolve({ value, done: false });
      }
      const last = failure;
      failure = undefined;
      if (last) return Promise.reject(last.error);
      return isDone ? Promise.resolve({ value: undefined, done: true }) : new Promise((resolve, reject) => readers.push({ resolve, reject }));
    },
    async return() {
      close();
      return { value: undefined, done: true };
    },
    throw(error) {
      if (!(error instanceof Error)) throw invalidType("EventEmitter.AsyncIterator", "an instance of Error", error);
      fail(error);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

function getEventListeners(source, type) {
  if (typeof source?.listeners === "function") return source.listeners(type);
  if (!listenersOf(source)) throw notAnEmitter(source);
  return (listenersOf(source).get(type) ?? []).map((entry) => entry.listener);
}

function setMaxListeners(limit = EventEmitter.defaultMaxListeners, ...sources) {
  if (!(validate.number(limit, "setMaxListeners") >= 0)) throw outOfRange("setMaxListeners", ">= 0", limit);
  if (sources.length === 0) EventEmitter.defaultMaxListeners = limit;
  for (const source of sources) {
    if (listenersOf(source)) limits.set(source, limit);
    else if (typeof source?.setMaxListeners === "function") source.setMaxListeners(limit);
    else throw notAnEmitter(source, "eventTargets");
  }
}

function getMaxListeners(source) {
  if (typeof source?.getMaxListeners === "function") return source.getMaxListeners();
  if (!listenersOf(source)) throw notAnEmitter(source);
  return limitOf(source);
}

function addAbortListener(signal, listener) {
  validate.abortSignal(signal ?? null, "signal");
  validate.function(listener, "listener");
  if (!signal.aborted) return onAbort(signal, listener);
  queueMicrotask(listener);
  return { [Symbol.dispose]() {} };
}

function defineAsyncEmitter() {
  const { AsyncResource } = require("async_hooks");
  return class EventEmitterAsyncResource extends EventEmitter {
    #resource;

    constructor(options = undefined) {
      const { name = new.target === EventEmitterAsyncResource ? undefined : new.target.name } =
        typeof options === "string" ? { name: options } : (options ?? {});
      super(options);
      this.#resource = Object.assign(new AsyncResource(validate.string(name, "options.name"), options), { eventEmitter: this });
    }

    emit(...args) {
      return this.#resource.runInAsyncScope(super.emit, this, ...args);
    }

    emitDestroy() {
      this.#resource.emitDestroy();
    }

    get asyncId() {
      return this.#resource.asyncId();
    }

    get triggerAsyncId() {
      return this.#resource.triggerAsyncId();
    }

    get asyncResource() {
      return this.#resource;
    }
  };
}

const listenerCount = (source, type) => (typeof source?.listenerCount === "function" ? source.listenerCount(type) : getEventListeners(source, type).length);

Object.assign(EventEmitter, {
  addAbortListener,
  getEventListeners,
  getMaxListeners,
  listenerCount,
  on,
  once,
  setMaxListeners,
  usingDomains: false,
});
defineLazily(EventEmitter, "EventEmitterAsyncResource", defineAsyncEmitter);

module.exports = EventEmitter;
