// The entries of the performance timeline, and the ways to look them up.

const { codedError, validate } = require("internal/errors");
const { sinceStart } = require("internal/process/clock");
const { INSPECT, PERMIT, checkPermit, exposeAsInterface, showAs } = require("internal/webidl");

const cloneDetail = (detail) => (detail == null ? null : require("internal/clone/clone").structuredClone(detail));

function requireArgument(count, name) {
  if (count === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", `The "${name}" argument must be specified`);
}

class PerformanceEntry {
  #name;
  #entryType;
  #startTime;
  #duration;

  constructor(permit = undefined, name, entryType, startTime, duration) {
    checkPermit(permit);
    [this.#name, this.#entryType, this.#startTime, this.#duration] = [name, entryType, startTime, duration];
  }

  get name() {
    return this.#name;
  }

  get entryType() {
    return this.#entryType;
  }

  get startTime() {
    return this.#startTime;
  }

  get duration() {
    return this.#duration;
  }

  toJSON() {
    return { name: this.name, entryType: this.entryType, startTime: this.startTime, duration: this.duration };
  }

  [INSPECT](depth, options, inspect) {
    return showAs(this, this.toJSON(), depth, options, inspect);
  }
}

/** An entry with a `detail`. The runtime's own measurements are of this class itself. */
class PerformanceNodeEntry extends PerformanceEntry {
  #detail;

  constructor(permit = undefined, name, entryType, startTime, duration, detail) {
    super(permit, name, entryType, startTime, duration);
    this.#detail = detail;
  }

  get detail() {
    return this.#detail;
  }

  toJSON() {
    return { ...super.toJSON(), detail: this.detail };
  }
}

/** In milliseconds since the start. */
function checkTime(time, name) {
  if (validate.number(time, name) < 0) throw codedError(TypeError, "ERR_PERFORMANCE_INVALID_TIMESTAMP", `${time} is not a valid timestamp`);
  return time;
}

class PerformanceMark extends PerformanceNodeEntry {
  constructor(name, options = undefined) {
    requireArgument(arguments.length, "name");
    const { startTime, detail } = validate.object(options ?? {}, "options");
    super(PERMIT, `${name}`, "mark", checkTime(startTime ?? sinceStart(), "startTime"), 0, cloneDetail(detail));
  }
}

class PerformanceMeasure extends PerformanceNodeEntry {}

const byStartTime = (entries) => entries.toSorted((left, right) => left.startTime - right.startTime);

/** The methods that `performance` and an observer's list share. `entriesOf` gives all the entries of the one that is asked. */
const queriesOver = (entriesOf) => ({
  getEntries() {
    return byStartTime(entriesOf(this));
  },
  getEntriesByName(name, type = undefined) {
    requireArgument(arguments.length, "name");
    return byStartTime(entriesOf(this).filter((entry) => entry.name === `${name}` && (type === undefined || entry.entryType === `${type}`)));
  },
  getEntriesByType(type) {
    requireArgument(arguments.length, "type");
    return byStartTime(entriesOf(this).filter((entry) => entry.entryType === `${type}`));
  },
});

[PerformanceEntry, PerformanceNodeEntry, PerformanceMark, PerformanceMeasure].forEach(exposeAsInterface);

module.exports = { PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformanceNodeEntry, checkTime, cloneDetail, queriesOver, requireArgument };
