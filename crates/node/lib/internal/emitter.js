// The EventEmitter class. As in Node, `_events` holds for each event a function or an array of them: libraries look.

const { codedError, outOfRange, validate } = require("internal/errors");

const errorMonitor = Symbol("events.errorMonitor");
const captureRejectionSymbol = Symbol.for("nodejs.rejection");
const capturing = Symbol("kCapture");

/** A plain function, since old code calls it on an object of its own. */
function EventEmitter(options) {
  EventEmitter.init.call(this, options);
}

EventEmitter.init = function init(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)?._events) reset(this);
  this._maxListeners ||= undefined;
  if (options?.captureRejections) this[capturing] = validate.boolean(options.captureRejections, "options.captureRejections");
};

function reset(emitter) {
  emitter._events = { __proto__: null };
  emitter._eventsCount = 0;
}

function checkLimit(limit, name) {
  if (!(validate.number(limit, name) >= 0)) throw outOfRange(name, ">= 0", limit);
  return limit;
}

let defaultMaxListeners = 10;
const listOf = (entry) => (entry === undefined ? [] : typeof entry === "function" ? [entry] : [...entry]);
const unwrap = (listener) => listener.listener ?? listener;
const standsFor = (known, listener) => known === listener || known.listener === listener;

function add(emitter, type, listener, atStart) {
  validate.function(listener, "listener");
  if (emitter._events === undefined) reset(emitter);
  if (emitter._events.newListener !== undefined) emitter.emit("newListener", type, unwrap(listener));
  const events = emitter._events;
  const existing = events[type];
  if (existing === undefined) {
    events[type] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  const list = typeof existing === "function" ? (events[type] = [existing]) : existing;
  if (atStart) list.unshift(listener);
  else list.push(listener);
  const limit = emitter._maxListeners ?? defaultMaxListeners;
  if (limit > 0 && list.length > limit && !list.warned) warnOfLeak(emitter, type, list, limit);
  return emitter;
}

function warnOfLeak(emitter, type, list, limit) {
  list.warned = true;
  const warning = new Error(
    `Possible EventEmitter memory leak detected. ${list.length} ${String(type)} listeners added to ` +
      `[${emitter.constructor?.name}]. MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`,
  );
  process.emitWarning(Object.assign(warning, { name: "MaxListenersExceededWarning", emitter, type, count: list.length }));
}

function onlyOnce(emitter, type, listener) {
  let hasFired = false;
  function wrapper(...args) {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(type, wrapper);
    return Reflect.apply(listener, emitter, args);
  }
  wrapper.listener = validate.function(listener, "listener");
  return wrapper;
}

function call(emitter, listener, type, args) {
  const result = listener.apply(emitter, args);
  if (result == null || !emitter[capturing]) return;
  try {
    result.then?.(undefined, (error) => process.nextTick(passOnRejection, emitter, error, type, args));
  } catch (error) {
    emitter.emit("error", error);
  }
}

/** A listener may change the list, which must otherwise be copied first. */
function callBoth(emitter, first, second, type, args) {
  call(emitter, first, type, args);
  call(emitter, second, type, args);
}

function passOnRejection(emitter, error, type, args) {
  if (typeof emitter[captureRejectionSymbol] === "function") return emitter[captureRejectionSymbol](error, type, ...args);
  // An asynchronous error listener that rejects must not start this again.
  emitter[capturing] = false;
  try {
    emitter.emit("error", error);
  } finally {
    emitter[capturing] = true;
  }
}

function unhandled(error) {
  if (error instanceof Error) return error;
  let shown;
  try {
    shown = require("internal/inspect/inspect").inspect(error);
  } catch {
    shown = Object.prototype.toString.call(error);
  }
  return codedError(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${shown})`, { context: error });
}

Object.assign(EventEmitter.prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,

  setMaxListeners(limit) {
    this._maxListeners = checkLimit(limit, "setMaxListeners");
    return this;
  },

  getMaxListeners() {
    return this._maxListeners ?? defaultMaxListeners;
  },

  emit(type, ...args) {
    if (type === "error" && this._events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
    const entry = this._events?.[type];
    if (entry === undefined) {
      if (type === "error") throw unhandled(args[0]);
      return false;
    }
    if (typeof entry === "function") call(this, entry, type, args);
    else if (entry.length === 2) callBoth(this, entry[0], entry[1], type, args);
    else for (const listener of entry.slice()) call(this, listener, type, args);
    return true;
  },

  addListener(type, listener) {
    return add(this, type, listener, false);
  },

  prependListener(type, listener) {
    return add(this, type, listener, true);
  },

  once(type, listener) {
    this.on(type, onlyOnce(this, type, listener));
    return this;
  },

  prependOnceListener(type, listener) {
    this.prependListener(type, onlyOnce(this, type, listener));
    return this;
  },

  removeListener(type, listener) {
    validate.function(listener, "listener");
    const events = this._events;
    const entry = events?.[type];
    let removed = entry;
    if (typeof entry === "function") {
      if (!standsFor(entry, listener)) return this;
    } else {
      let index = (entry?.length ?? 0) - 1;
      while (index >= 0 && !standsFor(entry[index], listener)) index--;
      if (index < 0) return this;
      removed = entry.splice(index, 1)[0];
      if (entry.length === 1) events[type] = entry[0];
    }
    if (typeof entry === "function" || entry.length === 0) {
      delete events[type];
      this._eventsCount--;
    }
    if (events.removeListener !== undefined) this.emit("removeListener", type, unwrap(removed));
    return this;
  },

  removeAllListeners(...types) {
    if (this._events === undefined) return this;
    // Those who listen for removals hear of all the others first.
    const doomed = types.length > 0 ? [types[0]] : [...this.eventNames().filter((type) => type !== "removeListener"), "removeListener"];
    for (const type of doomed) {
      if (this._events.removeListener !== undefined) {
        for (const listener of listOf(this._events[type]).reverse()) this.removeListener(type, listener);
      } else if (this._events[type] !== undefined) {
        delete this._events[type];
        this._eventsCount--;
      }
    }
    return this;
  },

  listeners(type) {
    return listOf(this._events?.[type]).map(unwrap);
  },

  rawListeners(type) {
    return listOf(this._events?.[type]);
  },

  listenerCount(type, listener) {
    const entry = this._events?.[type];
    if (listener != null) return listOf(entry).filter((known) => standsFor(known, listener)).length;
    return typeof entry === "function" ? 1 : (entry?.length ?? 0);
  },

  eventNames() {
    return this._eventsCount > 0 ? Reflect.ownKeys(this._events) : [];
  },
});
EventEmitter.prototype.on = EventEmitter.prototype.addListener;
EventEmitter.prototype.off = EventEmitter.prototype.removeListener;
Object.defineProperty(EventEmitter.prototype, capturing, { value: false, writable: true });

Object.assign(EventEmitter, { EventEmitter, errorMonitor, captureRejectionSymbol });
Object.defineProperties(EventEmitter, {
  defaultMaxListeners: {
    get: () => defaultMaxListeners,
    set(limit) {
      defaultMaxListeners = checkLimit(limit, "defaultMaxListeners");
    },
    enumerable: true,
  },
  captureRejections: {
    get: () => EventEmitter.prototype[capturing],
    set(captures) {
      EventEmitter.prototype[capturing] = validate.boolean(captures, "EventEmitter.captureRejections");
    },
    enumerable: true,
  },
});

module.exports = EventEmitter;
