// The methods of a readable stream that are like an array's.

const { codedError, outOfRange, validate } = require("internal/errors");
const errors = require("internal/stream/errors");
const { addAbortSignal } = require("internal/stream/lifecycle");
const { Readable } = require("internal/stream/readable");

const signalOf = (options) => validate.abortSignal(validate.object(options ?? {}, "options").signal, "options.signal");
const chunksOf = (stream, signal) => (signal ? addAbortSignal(signal, stream) : stream);

/** Gives each chunk with the callback's result for it, in order, with up to `options.concurrency` calls under way. */
function resultsOf(stream, callback, options) {
  validate.function(callback, "fn");
  const outer = signalOf(options);
  const concurrency = validate.integer(Math.floor(options?.concurrency ?? 1), "options.concurrency", 1);

  return (async function* () {
    const { AbortController, AbortSignal } = require("internal/events/abort");
    const controller = new AbortController();
    const signal = outer ? AbortSignal.any([outer, controller.signal]) : controller.signal;
    const chunks = chunksOf(stream, outer)[Symbol.asyncIterator]();
    const calls = [];
    let reading;
    let hasEnded = false;
    try {
      while (!hasEnded || calls.length > 0) {
        if (outer?.aborted) throw errors.aborted(outer);
        if (!hasEnded && calls.length < concurrency) (reading ??= chunks.next()).catch(() => {});
        const next = await Promise.race([calls[0], reading].filter(Boolean));
        if (Array.isArray(next)) {
          calls.shift();
          yield next;
          continue;
        }
        reading = undefined;
        hasEnded = next.done;
        if (hasEnded) continue;
        calls.push((async () => [next.value, await callback(next.value, { signal })])());
        // A failure is thrown in its turn.
        calls.at(-1).catch(() => {});
      }
    } finally {
      controller.abort();
      (stream._abandon ?? stream.destroy).call(stream);
    }
  })();
}

function toCount(value) {
  if (Number(value) < 0) throw outOfRange("number", ">= 0", Number(value));
  return Number(value) || 0;
}

const generate = (body) => Readable.from(body());

module.exports = {
  map(callback, options) {
    const results = resultsOf(this, callback, options);
    return generate(async function* () {
      for await (const [, result] of results) yield result;
    });
  },

  filter(callback, options) {
    const results = resultsOf(this, callback, options);
    return generate(async function* () {
      for await (const [chunk, isKept] of results) if (isKept) yield chunk;
    });
  },

  flatMap(callback, options) {
    const results = resultsOf(this, callback, options);
    return generate(async function* () {
      for await (const [, result] of results) yield* result;
    });
  },

  drop(count, options) {
    const chunks = chunksOf(this, signalOf(options));
    let left = toCount(count);
    return generate(async function* () {
      for await (const chunk of chunks) if (left-- <= 0) yield chunk;
    });
  },

  take(count, options) {
    const chunks = chunksOf(this, signalOf(options));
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

  async forEach(callback, options) {
    for (const results = resultsOf(this, callback, options); !(await results.next()).done; );
  },

  async find(callback, options) {
    for await (const [chunk, matches] of resultsOf(this, callback, options)) if (matches) return chunk;
  },

  async some(callback, options) {
    for await (const [, matches] of resultsOf(this, callback, options)) if (matches) return true;
    return false;
  },

  async every(callback, options) {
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
