// `stream.pipeline`.

const { codedError, invalidType, received, validate } = require("internal/errors");
const { AbortController } = require("internal/events/abort");
const { onAbort } = require("internal/events/target");
const { isStandardOutput } = require("internal/stream/base");
const { PassThrough } = require("internal/stream/duplex");
const errors = require("internal/stream/errors");
const { destroyStream, finished, hasEnded, hasReadableSide, isReadable, isStream } = require("internal/stream/finished");
const { Readable } = require("internal/stream/readable");
const { asNodeStream, isWebPair } = require("internal/stream/web_kinds");
const { nextTick } = require("internal/ticks");

const isIterable = (value) => typeof (value?.[Symbol.asyncIterator] ?? value?.[Symbol.iterator]) === "function";
const asIterable = (source) => (isIterable(source) ? source : Readable.prototype[Symbol.asyncIterator].call(source));
const isSecondary = (error) => error.code === "ERR_STREAM_PREMATURE_CLOSE" || error.name === "AbortError";

function invalidResult(expected, name, value) {
  const message = `Expected ${expected} to be returned from the "${name}" function but got ${received(value).replace(/^an /, "")}.`;
  return codedError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
}

/** Writes an iterable's items to a stream, waiting whenever it is full. */
async function pump(iterable, target, ends) {
  let wake, failure;
  const onDrain = () => wake?.();
  const stopWatching = finished(target, { readable: false }, (error) => {
    failure = error ?? errors.prematureClose();
    wake?.();
  });
  target.on("drain", onDrain);
  try {
    for await (const chunk of iterable) {
      if (!failure && target.write(chunk) === false && !failure) await new Promise((resolve) => (wake = resolve));
      if (failure) throw failure;
    }
    if (ends) target.end();
  } finally {
    stopWatching();
    target.removeListener("drain", onDrain);
  }
}

/** Counts the parts of a pipeline that are still at work, and stops them all when one fails. */
class Run {
  #pending = 0;
  #error;
  #isOver = false;
  #unfinished = new Set();
  #controller = new AbortController();
  #callback;
  value;
  cleanUps = [];

  constructor(callback) {
    this.#callback = callback;
  }

  get signal() {
    return this.#controller.signal;
  }

  fail(error) {
    if (this.#isOver) return;
    // Stopping one part makes its neighbours fail too, and their errors say less.
    if (this.#error === undefined || (isSecondary(this.#error) && !isSecondary(error))) this.#error = error;
    for (const stream of this.#unfinished) destroyStream(stream, this.#error);
    this.#controller.abort();
  }

  /** Gives the function to call when a new part is done. */
  expect() {
    this.#pending++;
    return (error) => {
      if (error) this.fail(error);
      if (--this.#pending > 0) return;
      this.#isOver = true;
      for (const cleanUp of this.cleanUps) cleanUp(this.#error);
      this.#controller.abort();
      nextTick(this.#callback, this.#error, this.value);
    };
  }

  follow(promise) {
    const done = this.expect();
    promise.then(() => done(), (error) => done(error || errors.aborted()));
  }

  /** `isAwaited` is false for a stream that a function reads: the function may stop early, and its result is what counts. */
  watch(stream, sides, isAwaited) {
    const done = isAwaited ? this.expect() : (error) => error && !isSecondary(error) && this.fail(error);
    this.#unfinished.add(stream);
    return finished(stream, sides, (error) => {
      if (!error) this.#unfinished.delete(stream);
      done(error);
    });
  }
}

function connect(run, source, target, ends) {
  if (!isStream(source)) return run.follow(pump(source, target, ends));
  if (target.destroyed || target.closed) throw codedError(Error, "ERR_STREAM_UNABLE_TO_PIPE", "Cannot pipe to a closed or destroyed stream");
  source.pipe(target, { end: false });
  // If something else ends the target, nothing would ever read the rest.
  if (ends) target.once("finish", () => source._readableState && !hasEnded(source) && run.fail(errors.prematureClose()));
  if (ends && hasEnded(source)) nextTick(() => target.end());
  else if (ends) source.once("end", () => target.end());
}

/** The stream that stands for a last function's result. */
function sinkFor(run, result) {
  const sink = new PassThrough({ objectMode: true });
  if (typeof result?.then === "function") {
    run.follow(Promise.resolve(result).then((value) => void sink.end((run.value = value) ?? undefined)));
  } else if (isIterable(result)) {
    run.follow(pump(result, sink, true));
  } else {
    throw invalidResult("AsyncIterable or Promise", "destination", result);
  }
  const stopWatching = run.watch(sink, { readable: false }, false);
  // The sink is the caller's, and so are its later errors.
  run.cleanUps.push((error) => !error && stopWatching());
  return sink;
}

function runPipeline(given, callback, { signal, end = true } = {}) {
  const listed = given.length === 1 && Array.isArray(given[0]) ? given[0] : given;
  if (listed.length < 2) throw errors.missingStreams();
  const stages = listed.map((stage, index) => asNodeStream(index === 0 && isWebPair(stage) ? stage.readable : index === listed.length - 1 && isWebPair(stage) ? stage.writable : stage));
  const run = new Run(callback);
  let previous;
  validate.abortSignal(signal, "options.signal");
  stages.forEach((stage, index) => {
    const [isFirst, isLast] = [index === 0, index === stages.length - 1];
    if (typeof stage === "function") {
      const result = isFirst ? stage({ signal: run.signal }) : stage(asIterable(previous), { signal: run.signal });
      if (!isLast && !isIterable(result)) {
        throw isFirst
          ? invalidResult("Iterable, AsyncIterable or Stream", "source", result)
          : invalidResult("AsyncIterable", `transform[${index - 1}]`, result);
      }
      previous = isLast ? sinkFor(run, result) : result;
      if (!isLast && isStream(result)) run.watch(result, { writable: false }, typeof stages[index + 1] !== "function");
    } else if (isStream(stage)) {
      const ends = !isStandardOutput(stage) && (end !== false || !isLast);
      if (!isFirst) connect(run, previous, stage, ends);
      if (isFirst || ends) {
        const stop = run.watch(
          stage,
          { readable: !isLast && hasReadableSide(stage), writable: !isFirst },
          typeof stages[index + 1] !== "function",
        );
        // The last stream's output is the caller's, and so are its later errors.
        if (isLast) run.cleanUps.push((error) => !error && isReadable(stage) && stop());
      } else {
        const onError = (error) => run.fail(error);
        stage.on("error", onError);
        run.cleanUps.push(() => stage.removeListener("error", onError));
      }
      previous = stage;
    } else if (isFirst && isIterable(stage)) {
      previous = stage;
    } else {
      throw invalidType("body", "of type function or an instance of Blob, Stream, Iterable, AsyncIterable, or Promise", stage);
    }
  });
  if (signal?.aborted) nextTick(() => run.fail(errors.aborted(signal)));
  else if (signal) run.cleanUps.push(onAbort(signal, () => run.fail(errors.aborted(signal)))[Symbol.dispose]);
  if (typeof listed.at(-1) === "function" || listed.at(-1) === stages.at(-1)) return previous;
  // The program goes on using its web stream.
  if (end === false) run.cleanUps.push(() => require("internal/stream/web_adapters").release(previous));
  return listed.at(-1);
}

function pipeline(...stages) {
  const callback = validate.function(stages.pop(), "streams[stream.length - 1]");
  return runPipeline(stages, callback);
}

module.exports = { invalidResult, isIterable, pipeline, runPipeline };
