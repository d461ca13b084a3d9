// What readable, writable and transform streams share: <https://streams.spec.whatwg.org/>.
//
// The standard gives each stream a controller and a reader or a writer, all with internal slots. Here one object has all of the
// state and the operations: a `Source` for a readable stream, and a `Sink` for a writable one. The public classes only check
// their arguments and call it. The library's own streams call it directly, and so need no promise for each chunk.
//
// No program can reach those objects. What they use for each chunk is plain rather than `#private`, which costs a look-up until
// the code is optimized.

const { enqueueJob } = binding("jobs");
const { codedError, invalidValue, validate } = require("internal/coded_errors");
const { isObject, toDictionary } = require("internal/webidl");

const RESOLVED = Promise.resolve();
const ignore = () => {};

const invalidState = (message) => codedError(TypeError, "ERR_INVALID_STATE", `Invalid state: ${message}`);
const outOfRange = (name, value) => codedError(RangeError, "ERR_INVALID_ARG_VALUE", invalidValue(name, value).message);

/** Calls one of a stream's algorithms, which may be missing, and gives a promise of its outcome. */
function attempt(algorithm, argument) {
  try {
    const result = algorithm?.(argument);
    return isObject(result) ? Promise.resolve(result) : RESOLVED;
  } catch (error) {
    return Promise.reject(error);
  }
}

/** What one of the library's own algorithms gives in the place of a promise, if it will tell its stream of the outcome directly. */
const DIRECT = Symbol("direct");

/** As `attempt(algorithm, argument).then(onDone, onFailure)`, with no promise for an algorithm that gives none. */
function runStep(algorithm, argument, onDone, onFailure) {
  let result;
  try {
    result = algorithm?.(argument);
  } catch (error) {
    result = Promise.reject(error);
  }
  if (isObject(result)) Promise.resolve(result).then(onDone, onFailure);
  else if (result !== DIRECT) enqueueJob(onDone);
}

/** As `Promise.resolve`, but a promise takes two more jobs. The standard has it so, and a stream's start and end show that. */
const promiseOf = (result) => (isObject(result) ? new Promise((resolve) => resolve(result)) : RESOLVED);

/** A promise that is made only if a program asks for it. Its rejection never counts as unhandled. */
class LazyPromise {
  isPending = true;
  /** Gives the reason, if it is rejected. An error costs much more than the rest of this, so that is made late too. */
  makeReason = undefined;
  resolvers = undefined;

  get promise() {
    if (this.resolvers === undefined) {
      this.resolvers = Promise.withResolvers();
      if (!this.isPending) this.#settle();
    }
    return this.resolvers.promise;
  }

  #settle() {
    if (this.makeReason === undefined) return this.resolvers.resolve();
    this.resolvers.promise.catch(ignore);
    return this.resolvers.reject(this.makeReason());
  }

  /** Stands for a new, pending promise from now on. */
  renew() {
    this.isPending = true;
    this.makeReason = this.resolvers = undefined;
  }

  resolve() {
    if (!this.isPending) return;
    this.isPending = false;
    if (this.resolvers !== undefined) this.#settle();
  }

  /** If it has already settled, a rejected promise takes its place. */
  reject(makeReason) {
    if (!this.isPending) this.resolvers = undefined;
    this.isPending = false;
    this.makeReason = makeReason;
    if (this.resolvers !== undefined) this.#settle();
  }
}

/** A member of an underlying source, sink or transformer. */
const toCallback = (value, name) => (value === undefined ? undefined : validate.function(value, name));

/** `call.call(callback, receiver, …)` is `Reflect.apply` with no list to make, for the callbacks that run for each chunk. */
const { call } = Function.prototype;

/** @returns {{ highWaterMark: number | undefined, size: ((chunk: unknown) => number) | undefined }} */
function toStrategy(given, name) {
  const strategy = toDictionary(given, name);
  const { highWaterMark } = strategy;
  return { highWaterMark: highWaterMark === undefined ? undefined : +highWaterMark, size: toCallback(strategy.size, `${name}.size`) };
}

function highWaterMarkOf({ highWaterMark }, usual) {
  if (highWaterMark !== undefined && !(highWaterMark >= 0)) throw outOfRange("strategy.highWaterMark", highWaterMark);
  return highWaterMark ?? usual;
}

module.exports = {
  DIRECT, LazyPromise, RESOLVED, attempt, call, enqueueJob, highWaterMarkOf, ignore, invalidState, outOfRange, promiseOf, runStep, toCallback,
  toStrategy,
};
