// `PerformanceObserver`, and how entries reach one.

const { codedError, invalidValue, validate } = require("internal/errors");
const loop = require("internal/loop");
const { PerformanceNodeEntry, queriesOver } = require("internal/performance/entries");
const { sinceStart } = require("internal/process/clock");
const { PERMIT, checkPermit, exposeAsInterface } = require("internal/webidl");

const ENTRY_TYPES = Object.freeze(["dns", "function", "http", "http2", "mark", "measure", "net", "resource"]);

/** The entries that stay until the program clears them, by type. The other types only go to observers. */
const timeline = { __proto__: null, mark: [], measure: [], resource: [] };

/** @type {Map<PerformanceObserver, { types: Set<string>, take(entry: object): void }>} */
const observers = new Map();

const isObserved = (type) => observers.size > 0 && observers.values().some(({ types }) => types.has(type));

function publish(entry) {
  for (const { types, take } of observers.values()) if (types.has(entry.entryType)) take(entry);
  return entry;
}

/**
 * For the runtime's modules, at the start of an operation.
 * @returns {((detail: object) => object) | undefined} To call at its end. `undefined` if nobody observes the type.
 */
function startMeasuring(type, name) {
  if (!isObserved(type)) return undefined;
  const start = sinceStart();
  return (detail) => publish(new PerformanceNodeEntry(PERMIT, name, type, start, sinceStart() - start, detail));
}

class PerformanceObserverEntryList {
  #entries;

  constructor(permit = undefined, entries) {
    checkPermit(permit);
    this.#entries = entries;
  }

  static {
    Object.assign(this.prototype, queriesOver((list) => list.#entries));
  }
}

class PerformanceObserver {
  #callback;
  #records = [];

  static get supportedEntryTypes() {
    return ENTRY_TYPES;
  }

  constructor(callback) {
    this.#callback = validate.function(callback, "callback");
  }

  observe(options = {}) {
    const { buffered, entryTypes, type } = validate.object(options, "options");
    if (entryTypes === undefined && type === undefined) {
      throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "options.entryTypes" and "options.type" arguments must be specified');
    }
    if (entryTypes != null && type != null) throw invalidValue("options.entryTypes", entryTypes, "can not set with options.type together");
    const types = entryTypes === undefined ? [...(observers.get(this)?.types ?? []), type] : validate.array(entryTypes, "options.entryTypes");
    observers.set(this, { types: new Set(types), take: (entry) => this.#take(entry) });
    require("internal/performance/network").followObservers();
    if (buffered) for (const entry of timeline[type] ?? []) this.#take(entry);
  }

  #take(entry) {
    if (this.#records.push(entry) > 1) return;
    loop.defer(() => {
      const records = this.takeRecords();
      if (records.length > 0) this.#callback(new PerformanceObserverEntryList(PERMIT, records), this);
    });
  }

  takeRecords() {
    return this.#records.splice(0);
  }

  disconnect() {
    observers.delete(this);
    require("internal/performance/network").followObservers();
    this.#records = [];
  }
}

[PerformanceObserver, PerformanceObserverEntryList].forEach(exposeAsInterface);

module.exports = { PerformanceObserver, PerformanceObserverEntryList, isObserved, publish, startMeasuring, timeline };
