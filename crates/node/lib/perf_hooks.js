// <https://nodejs.org/api/perf_hooks.html>

const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { DOMException } = require("internal/events/exception");
const { EventTarget } = require("internal/events/target");
const loop = require("internal/loop");
const { createHistogram, monitorEventLoopDelay } = require("internal/performance/histogram");
const { eventLoopUtilization, nodeTiming } = require("internal/performance/loop");
const { sinceStart, startTime } = require("internal/process/clock");

const cloneDetail = (detail) => (detail == null ? null : require("internal/clone/clone").structuredClone(detail));

class PerformanceEntry {
  constructor(name, entryType, startTime, duration, detail) {
    Object.assign(this, { name, entryType, startTime, duration, detail });
  }

  toJSON() {
    return { ...this };
  }
}

class PerformanceMark extends PerformanceEntry {
  constructor(name, options) {
    super(`${name}`, "mark", validate.number(options?.startTime ?? sinceStart(), "startTime"), 0, cloneDetail(options?.detail));
  }
}

class PerformanceMeasure extends PerformanceEntry {}

function select(entries, name, type) {
  const chosen = entries.filter((entry) => (name === undefined || entry.name === `${name}`) && (type === undefined || entry.entryType === type));
  return chosen.sort((left, right) => left.startTime - right.startTime);
}

const queriesOf = (entries) => ({
  getEntries: () => select(entries()),
  getEntriesByName: (name, type) => select(entries(), name, type),
  getEntriesByType: (type) => select(entries(), undefined, type),
});

let timeline = [];
/** The time of the latest mark of each name. */
const marks = new Map();
/** Each observer's function that takes an entry. */
const observers = new Map();

function publish(entry) {
  if (entry.entryType !== "function") timeline.push(entry);
  for (const take of observers.values()) take(entry);
  return entry;
}

class PerformanceObserver {
  static supportedEntryTypes = Object.freeze(["function", "mark", "measure"]);
  #callback;
  #types = [];
  #records = [];

  constructor(callback) {
    this.#callback = validate.function(callback, "callback");
  }

  observe({ buffered, entryTypes, type } = {}) {
    if (entryTypes === undefined && type === undefined) {
      throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "options.entryTypes" and "options.type" arguments must be specified');
    }
    this.#types = entryTypes === undefined ? [...this.#types, type] : [...validate.array(entryTypes, "options.entryTypes")];
    observers.set(this, (entry) => this.#take(entry));
    if (buffered && type) for (const entry of select(timeline, undefined, type)) this.#take(entry);
  }

  #take(entry) {
    if (!this.#types.includes(entry.entryType) || this.#records.push(entry) > 1) return;
    loop.defer(() => {
      const records = this.takeRecords();
      if (records.length > 0) this.#callback(queriesOf(() => records), this);
    });
  }

  takeRecords() {
    return this.#records.splice(0);
  }

  disconnect() {
    observers.delete(this);
    [this.#types, this.#records] = [[], []];
  }
}

function timeOf(mark) {
  if (mark === undefined || typeof mark === "number") return mark;
  if (!marks.has(`${mark}`)) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return marks.get(`${mark}`);
}

function clear(type, name) {
  timeline = timeline.filter((entry) => entry.entryType !== type || (name !== undefined && entry.name !== `${name}`));
}

/** A histogram gets nanoseconds. */
const NANOSECONDS_PER_MILLISECOND = 1e6;

function timerify(work, options = {}) {
  validate.function(work, "fn");
  const { histogram } = validate.object(options, "options");
  if (histogram !== undefined && typeof histogram?.recordDelta !== "function") throw invalidType("options.histogram", "an instance of RecordableHistogram", histogram);
  return Object.defineProperty(function (...args) {
    const start = sinceStart();
    function report() {
      const duration = sinceStart() - start;
      histogram?.record(Math.max(1, Math.ceil(duration * NANOSECONDS_PER_MILLISECOND)));
      publish(new PerformanceEntry(work.name, "function", start, duration, args));
    }
    const result = new.target ? new work(...args) : work.apply(this, args);
    return typeof result?.finally === "function" ? result.finally(report) : (report(), result);
  }, "name", { value: `timerified ${work.name}` });
}

class Performance extends EventTarget {
  get timeOrigin() {
    return startTime();
  }

  get nodeTiming() {
    return nodeTiming;
  }

  now() {
    return sinceStart();
  }

  mark(name, options) {
    const mark = new PerformanceMark(name, options);
    marks.set(mark.name, mark.startTime);
    return publish(mark);
  }

  measure(name, startOrOptions, endMark) {
    const options = typeof startOrOptions === "object" ? (startOrOptions ?? {}) : { start: startOrOptions };
    const [start, end, { duration }] = [timeOf(options.start), timeOf(endMark ?? options.end), options];
    if (![start, end, duration].includes(undefined)) throw invalidValue("options", options, "must not have all of start, end and duration");
    const last = end ?? (start === undefined || duration === undefined ? sinceStart() : start + duration);
    const first = start ?? (duration === undefined ? 0 : last - duration);
    return publish(new PerformanceMeasure(validate.string(name, "name"), "measure", first, last - first, cloneDetail(options.detail)));
  }

  clearMarks(name) {
    if (name === undefined) marks.clear();
    else marks.delete(`${name}`);
    clear("mark", name);
  }

  clearMeasures(name) {
    clear("measure", name);
  }

  toJSON() {
    return { nodeTiming, timeOrigin: this.timeOrigin, eventLoopUtilization: eventLoopUtilization() };
  }
}

Object.assign(Performance.prototype, queriesOf(() => timeline), { timerify, eventLoopUtilization });
Object.defineProperty(Performance.prototype, Symbol.toStringTag, { value: "Performance", configurable: true });

module.exports = {
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  constants: {},
  createHistogram,
  eventLoopUtilization,
  monitorEventLoopDelay,
  performance: new Performance(),
  timerify,
};
