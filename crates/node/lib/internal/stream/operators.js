// The methods of a readable stream that are like an array's.

const { codedError, outOfRange, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const errors = require("internal/stream/errors");
const { addAbortSignal } = require("internal/stream/lifecycle");
const { Readable } = require("internal/stream/readable");

const signalOf = (options) => validate.abortSignal(validate.object(options ?? {}, "options").signal, "options.signal");
const chunksOf = (stream, signal) => (signal ? addAbortSignal(signal, stream) : stream);

function ignore() {}

/** Calls a function for a stream's chunks, several at a time, and gives the results in the chunks' order. */
class Calls {
  #controller = new (require("internal/events/abort").AbortController)();
  /** A promise for each call whose result has not been taken; at last one for `undefined`, or for the stream's failure. */
  #results = [];
  #runningCount = 0;
  #wakeStarter = ignore;
  #wakeTaker = ignore;

  /** Finished results count against `backlog` alone, so that one slow call does not keep later ones from starting. */
  constructor(callback, concurrency, backlog) {
    Object.assign(this, { callback, concurrency, backlog });
  }

  #add(result) {
    // A failure is thrown in its turn.
    result.catch(ignore);
    this.#results.push(result);
    this.#wakeTaker();
  }

  async #call(chunk) {
    this.#runningCount++;
    const result = await this.callback.call(undefined, chunk, { signal: this.#controller.signal });
    // After a failure its place is not given up, since no later result will be wanted.
    this.#runningCount--;
    this.#wakeStarter();
    return [chunk, result];
  }

  async #startAll(stream) {
    const { signal } = this.#controller;
    for await (const chunk of stream) {
      if (signal.aborted) return;
      this.#add(this.#call(chunk));
      while (!signal.aborted && (this.#runningCount >= this.concurrency || this.#results.length >= this.concurrency + this.backlog)) {
        await new Promise((resolve) => (this.#wakeStarter = resolve));
      }
    }
  }

  /** Gives the oldest result in an object, or `undefined` if it is woken to look again. */
  #awaitOldest() {
    return new Promise((resolve, reject) => {
      this.#wakeTaker = resolve;
      this.#results[0]?.then((result) => resolve({ result }), reject);
    });
  }

  async *run(stream, signal) {
    const subscription = signal && onAbort(signal, () => (this.#controller.abort(signal.reason), this.#wakeTaker()));
    try {
      if (signal?.aborted) throw errors.aborted(signal);
      const all = this.#startAll(stream);
      all.then(() => this.#add(all), () => this.#add(all));
      for (;;) {
        const oldest = await this.#awaitOldest();
        if (signal?.aborted) throw errors.aborted(signal);
        if (oldest === undefined) continue;
        if (oldest.result === undefined) return;
        yield oldest.result;
        this.#results.shift();
        this.#wakeStarter();
      }
    } finally {
      subscription?.[Symbol.dispose]();
      this.#controller.abort();
      this.#wakeStarter();
      (stream._abandon ?? stream.destroy).call(stream);
    }
  }
}

/** Gives each chunk with the callback's result for it. */
function resultsOf(stream, callback, options) {
  validate.function(callback, "fn");
  const signal = signalOf(options);
  const concurrency = validate.integer(Math.floor(options?.concurrency ?? 1), "options.concurrency", 1);
  const backlog = validate.integer(Math.floor(options?.highWaterMark ?? concurrency - 1), "options.highWaterMark", 0);
  return new Calls(callback, concurrency, backlog).run(stream, signal);
}

/** The signal is looked at for each chunk too, since the stream may already have had its last. */
async function* until(signal, stream) {
  for await (const chunk of chunksOf(stream, signal)) {
    if (signal?.aborted) throw errors.aborted(signal);
    yield chunk;
  }
}

function toCount(value) {
  if (Number(value) < 0) throw outOfRange("number", ">= 0", Number(value));
  return Number(value) || 0;
}

const generate = (body) => Readable.from(body());

module.exports = {
  map(callback, options = undefined) {
    const results = resultsOf(this, callback, options);
    return generate(async function* () {
      for await (const [, result] of results) yield result;
    });
  },

  filter(callback, options = undefined) {
    const results = resultsOf(this, callback, options);
    return generate(async function* () {
      for await (const [chunk, isKept] of results) if (isKept) yield chunk;
    });
  },

  flatMap(callback, options = undefined) {
    const results = resultsOf(this, callback, options);
    return generate(async function* () {
      for await (const [, result] of results) yield* result;
    });
  },

  drop(count, options = undefined) {
    const chunks = until(signalOf(options), this);
    let left = toCount(count);
    return generate(async function* () {
      for await (const chunk of chunks) if (left-- <= 0) yield chunk;
    });
  },

  take(count, options = undefined) {
    const chunks = until(signalOf(options), this);
    let left = toCount(count);
    return generate(async function* () {
      for await (const chunk of chunks) {
        if (left-- > 0) yield chunk;
        if (left <= 0) return;
      }
    });
  },

  compose(stream, options) {
    return chunksOf(require("internal/stream/compose").compose(this, stream), signalOf(options));
  },

  async toArray(options) {
    return Array.fromAsync(chunksOf(this, signalOf(options)));
  },

  async forEach(callback, options = undefined) {
    for (const results = resultsOf(this, callback, options); !(await results.next()).done; );
  },

  async find(callback, options = undefined) {
    for await (const [chunk, matches] of resultsOf(this, callback, options)) if (matches) return chunk;
  },

  async some(callback, options = undefined) {
    for await (const [, matches] of resultsOf(this, callback, options)) if (matches) return true;
    return false;
  },

  async every(callback, options = undefined) {
    for await (const [, matches] of resultsOf(this, callback, options)) if (!matches) return false;
    return true;
  },

  async reduce(callback, ...rest) {
    validate.function(callback, "reducer");
    const signal = signalOf(rest[1]);
    let [total, hasTotal] = [rest[0], rest.length > 0];
    for await (const chunk of chunksOf(this, signal)) [total, hasTotal] = [hasTotal ? await callback(total, chunk, { signal }) : chunk, true];
    if (!hasTotal) throw codedError(TypeError, "ERR_MISSING_ARGS", "Reduce of an empty stream requires an initial value");
    return total;
  },
};
