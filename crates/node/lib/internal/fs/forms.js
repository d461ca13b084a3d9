// The three forms of an operation: synchronous, with a callback, and with a promise.
//
// An operation is a plain function, which never waits, or else a generator function whose first argument says whether it
// may. That one yields a task's id, a promise, or nothing to let the event loop turn. If it has a `sync`
// property, that is its synchronous form: the most used ones would otherwise spend most of their time on generators.

const { now } = binding("process");
const { validate } = require("internal/errors");
const loop = require("internal/loop");

const isGenerator = (operation) => operation[Symbol.toStringTag] === "GeneratorFunction";
const isMisuse = (error) => /^ERR_(?:INVALID_|OUT_OF_RANGE|UNKNOWN_ENCODING|INCOMPATIBLE_OPTION)/.test(error?.code);
const named = (name, form) => Object.defineProperty(form, "name", { value: name });

/** How long a walk over many files may keep the event loop waiting, in milliseconds. */
const TIME_SLICE = 2;

/** For a long operation. It gives a function that says when to yield, which is never if the operation may not wait. */
function pacer(isAsync) {
  let sliceStart;
  return () => {
    if (!isAsync) return false;
    sliceStart ??= now();
    if (now() - sliceStart < TIME_SLICE) return false;
    sliceStart = undefined;
    return true;
  };
}

/** The asynchronous operations that have yet to call back. */
let pendingCount = 0;

function callBack(done, ...outcome) {
  pendingCount--;
  done(...outcome);
}

/** Calls `done(error, value)` in a later turn. Bad arguments are thrown at once. */
function start(operation, args, done) {
  let steps;
  function advance(method, input, isFirst) {
    let step;
    try {
      step = steps ? steps[method](input) : { done: true, value: operation(...args) };
    } catch (error) {
      if (isFirst && isMisuse(error)) throw error;
      return loop.defer(callBack, done, error);
    }
    if (step.done) return step.value === undefined ? loop.defer(callBack, done, null) : loop.defer(callBack, done, null, step.value);
    const resume = (value) => advance("next", value, false);
    if (step.value === undefined) loop.defer(resume);
    else if (typeof step.value === "number") loop.whenFinished(step.value, resume);
    else step.value.then(resume, (error) => advance("throw", error, false));
  }
  if (isGenerator(operation)) steps = operation(true, ...args);
  advance("next", undefined, true);
  pendingCount++;
}

function syncForm(name, operation) {
  if (operation.sync) return named(`${name}Sync`, operation.sync);
  return named(`${name}Sync`, isGenerator(operation) ? (...args) => operation(false, ...args).next().value : (...args) => operation(...args));
}

function callbackForm(name, operation) {
  const role = name === "opendir" ? "callback" : "cb";
  return named(name, (...args) => {
    while (args.length > 0 && args.at(-1) === undefined) args.pop();
    // A mistake in an earlier argument is reported before a missing callback.
    if (typeof args.at(-1) !== "function") operation.checkArguments?.(...args);
    const callback = validate.function(typeof args.at(-1) === "function" ? args.pop() : undefined, role);
    start(operation, args, callback);
  });
}

function promiseForm(name, operation) {
  return named(name, (...args) => new Promise((resolve, reject) => start(operation, args, (error, value) => (error ? reject(error) : resolve(value)))));
}

/** For a synchronous form that must wait before it tries again. */
const pauseSync = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)), 0, 0, milliseconds);

module.exports = { callbackForm, named, pacer, pauseSync, promiseForm, start, syncForm, pendingCount: () => pendingCount };
