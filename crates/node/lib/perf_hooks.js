// <https://nodejs.org/api/perf_hooks.html>

const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { DOMException } = require("internal/events/exception");
const { EventTarget, defineHandler, fire } = require("internal/events/target");
const { PerformanceEntry, PerformanceMark, PerformanceMeasure, checkTime, cloneDetail, queriesOver, requireArgument } = require("internal/performance/entries");
const { createHistogram, monitorEventLoopDelay } = require("internal/performance/histogram");
const { eventLoopUtilization, nodeTiming } = require("internal/performance/loop");
const { PerformanceObserver, PerformanceObserverEntryList, publish, startMeasuring, timeline } = require("internal/performance/observers");
const { PerformanceResourceTiming, addResource, setBufferSize } = require("internal/performance/resources");
const { sinceStart, startTime } = require("internal/process/clock");
const { PERMIT, checkPermit } = require("internal/webidl");

/** They can be used as marks, and so no mark may have such a name. */
const MILESTONES = ["nodeStart", "v8Start", "environment", "loopStart", "loopExit", "bootstrapComplete"];
const BUFFER_FULL = "resourcetimingbufferfull";

/** The kinds and flags of Node's `gc` entries. There are no such entries here, but monitors build their tables of labels from these. */
const GC_CONSTANTS = {
  NODE_PERFORMANCE_GC_MAJOR: 4,
  NODE_PERFORMANCE_GC_MINOR: 1,
  NODE_PERFORMANCE_GC_MINOR_MARK_SWEEP: 2,
  NODE_PERFORMANCE_GC_INCREMENTAL: 8,
  NODE_PERFORMANCE_GC_WEAKCB: 16,
  NODE_PERFORMANCE_GC_FLAGS_NO: 0,
  NODE_PERFORMANCE_GC_FLAGS_CONSTRUCT_RETAINED: 2,
  NODE_PERFORMANCE_GC_FLAGS_FORCED: 4,
  NODE_PERFORMANCE_GC_FLAGS_SYNCHRONOUS_PHANTOM_PROCESSING: 8,
  NODE_PERFORMANCE_GC_FLAGS_ALL_AVAILABLE_GARBAGE: 16,
  NODE_PERFORMANCE_GC_FLAGS_ALL_EXTERNAL_MEMORY: 32,
  NODE_PERFORMANCE_GC_FLAGS_SCHEDULE_IDLE: 64,
};

/** The time of the latest mark of each name. */
const marks = new Map();

function timeOf(mark) {
  if (mark === undefined) return undefined;
  if (typeof mark === "number") return checkTime(mark, "mark");
  if (MILESTONES.includes(mark)) return nodeTiming[mark];
  if (!marks.has(`${mark}`)) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return marks.get(`${mark}`);
}

function checkMarkName(name) {
  if (MILESTONES.includes(name)) throw invalidValue("name", name);
  return name;
}

/** Gives the start and the end. */
function spanOf(startOrOptions, endMark) {
  const options = typeof startOrOptions === "object" ? (startOrOptions ?? {}) : { start: startOrOptions };
  const refuse = (reason) => codedError(TypeError, "ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS", reason);
  if (options === startOrOptions && endMark !== undefined && (options.start ?? options.end) !== undefined) throw refuse("endMark must not be specified");
  const [start, end, { duration }] = [timeOf(options.start), timeOf(endMark ?? options.end), options];
  if (![start, end, duration].includes(undefined)) throw refuse("Must not have options.start, options.end, and options.duration specified");
  const last = end ?? (start === undefined || duration === undefined ? sinceStart() : start + duration);
  return [start ?? (duration === undefined ? 0 : last - duration), last];
}

function record(entry) {
  timeline[entry.entryType].push(entry);
  return publish(entry);
}

function clear(type, given) {
  const name = given === undefined ? given : `${given}`;
  timeline[type] = name === undefined ? [] : timeline[type].filter((entry) => entry.name !== name);
}

/** A histogram gets nanoseconds. */
const NANOSECONDS_PER_MILLISECOND = 1e6;

function timerify(work, options = {}) {
  validate.function(work, "fn");
  const { histogram } = validate.object(options, "options");
  if (histogram !== undefined && typeof histogram?.recordDelta !== "function") throw invalidType("options.histogram", "an instance of RecordableHistogram", histogram);
  function timed(...args) {
    const [start, finish] = [sinceStart(), startMeasuring("function", work.name)];
    function report() {
      histogram?.record(Math.max(1, Math.ceil((sinceStart() - start) * NANOSECONDS_PER_MILLISECOND)));
      // The arguments are also the entry's elements.
      if (finish !== undefined) Object.assign(finish(args), args);
    }
    const result = new.target ? new work(...args) : work.apply(this, args);
    return typeof result?.finally === "function" ? result.finally(report) : (report(), result);
  }
  return Object.defineProperties(timed, { name: { value: `timerified ${work.name}` }, length: { value: work.length } });
}

class Performance extends EventTarget {
  constructor(permit = undefined) {
    checkPermit(permit);
    super();
  }

  get timeOrigin() {
    return startTime();
  }

  get nodeTiming() {
    return nodeTiming;
  }

  now() {
    return sinceStart();
  }

  mark(name, options = undefined) {
    requireArgument(arguments.length, "name");
    const mark = new PerformanceMark(checkMarkName(name), options);
    marks.set(mark.name, mark.startTime);
    return record(mark);
  }

  measure(name, startOrOptions = undefined, endMark = undefined) {
    requireArgument(arguments.length, "name");
    validate.string(name, "name");
    const [start, end] = spanOf(startOrOptions, endMark);
    return record(new PerformanceMeasure(PERMIT, name, "measure", start, end - start, cloneDetail(startOrOptions?.detail)));
  }

  markResourceTiming(timing, url, initiatorType, _global, cacheMode, _bodyInfo, responseStatus, deliveryType = "") {
    return addResource(url, { timing, initiatorType, cacheMode, responseStatus, deliveryType }, () => fire(performance, BUFFER_FULL));
  }

  clearMarks(name = undefined) {
    if (name === undefined) marks.clear();
    else marks.delete(checkMarkName(`${name}`));
    clear("mark", name);
  }

  clearMeasures(name = undefined) {
    clear("measure", name);
  }

  clearResourceTimings(name = undefined) {
    clear("resource", name);
  }

  setResourceTimingBufferSize(size) {
    requireArgument(arguments.length, "maxSize");
    setBufferSize(size);
  }

  toJSON() {
    return { nodeTiming, timeOrigin: this.timeOrigin, eventLoopUtilization: eventLoopUtilization() };
  }
}

Object.assign(Performance.prototype, queriesOver(() => Object.values(timeline).flat()), { timerify, eventLoopUtilization });
defineHandler(Performance.prototype, BUFFER_FULL);
Object.defineProperty(Performance.prototype, Symbol.toStringTag, { value: "Performance", configurable: true });

const performance = new Performance(PERMIT);

module.exports = {
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  PerformanceResourceTiming,
  constants: GC_CONSTANTS,
  createHistogram,
  eventLoopUtilization,
  monitorEventLoopDelay,
  performance,
  timerify,
};
