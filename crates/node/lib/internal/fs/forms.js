// The three forms of an operation: synchronous, with a callback, and with a promise.
//
// An operation is a plain function, which never waits, or else a generator function whose first argument says whether it
// may. That one yields a task's id, a promise, or nothing to let the event loop turn.

const { validate } = require("internal/errors");
const loop = require("internal/loop");

const isGenerator = (operation) => operation[Symbol.toStringTag] === "GeneratorFunction";
const isMisuse = (error) => /^ERR_(?:INVALID_|OUT_OF_RANGE|UNKNOWN_ENCODING|INCOMPATIBLE_OPTION)/.test(error?.code);
const named = (name, form) => Object.defineProperty(form, "name", { value: name });

/** Calls `done(error, value)` in a later turn. Bad arguments are thrown at once. */
function start(operation, args, done) {
  let steps;
  function advance(method, input, isFirst) {
    let step;
    try {
      step = steps ? steps[method](input) : { done: true, value: operation(...args) };
    } catch (error) {
      if (isFirst && isMisuse(error)) throw error;
      return loop.defer(done, error);
    }
    if (step.done) return step.value === undefined ? loop.defer(done, null) : loop.defer(done, null, step.value);
    const resume = (value) => advance("next", value, false);
    if (step.value === undefined) loop.defer(resume);
    else if (typeof step.value === "number") loop.whenFinished(step.value, resume);
    else step.value.then(resume, (error) => advance("throw", error, false));
  }
  if (isGenerator(operation)) steps = operation(true, ...args);
  advance("next", undefined, true);
}

function syncForm(name, operation) {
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

module.exports = { callbackForm, named, pauseSync, promiseForm, start, syncForm };
