// <https://nodejs.org/api/perf_hooks.html#class-histogram>

const native = binding("histogram");
const { defineCloning } = require("internal/clone/clone");
const { codedError, invalidType, outOfRange, validate } = require("internal/errors");

const LARGEST = 2n ** 63n - 1n;
const DEFAULT_FIGURES = 3;
/** In milliseconds. */
const DEFAULT_RESOLUTION = 10;
/** A loop's delay is recorded in nanoseconds, to the nearest this many. */
const DELAY_UNIT = 1000;

/** Only the runtime has this, and so only it can make histograms. */
const KEY = Symbol("key");
let handleOf;

class Histogram {
  #handle;

  static {
    handleOf = (histogram) => {
      if (Object(histogram) !== histogram || !(#handle in histogram)) throw codedError(TypeError, "ERR_INVALID_THIS", 'Value of "this" must be of type Histogram');
      return histogram.#handle;
    };
  }

  constructor(key, handle) {
    if (key !== KEY) throw codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    this.#handle = handle;
  }

  get mean() {
    return native.mean(handleOf(this));
  }

  get stddev() {
    return native.stddev(handleOf(this));
  }

  percentile(percentile) {
    return Number(this.percentileBigInt(percentile));
  }

  percentileBigInt(percentile) {
    const handle = handleOf(this);
    if (!(validate.number(percentile, "percentile") > 0 && percentile <= 100)) throw outOfRange("percentile", "> 0 && <= 100", percentile);
    return BigInt(native.percentile(handle, percentile));
  }

  get percentiles() {
    return new Map(native.percentiles(handleOf(this)).map(([percent, value]) => [percent, Number(value)]));
  }

  get percentilesBigInt() {
    return new Map(native.percentiles(handleOf(this)).map(([percent, value]) => [percent, BigInt(value)]));
  }

  reset() {
    native.reset(handleOf(this));
  }

  toJSON() {
    const { count, min, max, mean, exceeds, stddev, percentiles } = this;
    return { count, min, max, mean, exceeds, stddev, percentiles: Object.fromEntries(percentiles) };
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0) return `[${this.constructor.name}]`;
    const { min, max, mean, exceeds, stddev, count, percentiles } = this;
    return `Histogram ${inspect({ min, max, mean, exceeds, stddev, count, percentiles }, { ...options, depth: depth && depth - 1 })}`;
  }
}

for (const figure of ["count", "exceeds", "max", "min"]) {
  for (const [key, Type] of [[figure, Number], [`${figure}BigInt`, BigInt]]) {
    Object.defineProperty(Histogram.prototype, key, { get() { return Type(native[figure](handleOf(this))); }, configurable: true });
  }
}

function checkValue(value, name, least) {
  if (typeof value !== "bigint") return validate.integer(value, name, Number(least));
  if (value < least || value > LARGEST) throw outOfRange(name, `>= ${least} && <= ${LARGEST}`, value);
  return value;
}

class RecordableHistogram extends Histogram {
  record(value) {
    native.record(handleOf(this), checkValue(value, "val", 1));
  }

  recordDelta() {
    native.recordDelta(handleOf(this), false);
  }

  add(other) {
    if (!(other instanceof RecordableHistogram)) throw invalidType("other", "an instance of RecordableHistogram", other);
    native.add(handleOf(this), handleOf(other));
  }
}

class ELDHistogram extends Histogram {
  #resolution;
  #timer;

  constructor(key, resolution) {
    super(key, key === KEY && native.create(DELAY_UNIT, LARGEST, DEFAULT_FIGURES));
    this.#resolution = resolution;
  }

  enable() {
    if (this.#timer !== undefined) return false;
    let isFirst = true;
    this.#timer = require("timers").setInterval(() => {
      native.recordDelta(handleOf(this), isFirst);
      isFirst = false;
    }, this.#resolution).unref();
    return true;
  }

  disable() {
    if (this.#timer === undefined) return false;
    require("timers").clearInterval(this.#timer);
    this.#timer = undefined;
    return true;
  }

  [Symbol.dispose]() {
    this.disable();
  }
}

for (const Type of [Histogram, RecordableHistogram]) {
  defineCloning(Type, {
    file: "internal/performance/histogram",
    describe: (histogram, parcel) => parcel.attach(handleOf(histogram)),
    revive: (index, attachments) => new Type(KEY, attachments[index]),
  });
}

function createHistogram(options = {}) {
  const { lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = DEFAULT_FIGURES } = validate.object(options, "options");
  checkValue(highest, "options.highest", 2n * BigInt(checkValue(lowest, "options.lowest", 1)));
  return new RecordableHistogram(KEY, native.create(lowest, highest, validate.integer(figures, "options.figures", 1, 5)));
}

function monitorEventLoopDelay(options = {}) {
  const { resolution = DEFAULT_RESOLUTION } = validate.object(options, "options");
  return new ELDHistogram(KEY, validate.integer(resolution, "options.resolution", 1));
}

module.exports = { createHistogram, monitorEventLoopDelay };
