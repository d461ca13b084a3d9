// <https://nodejs.org/api/timers.html#timers-promises-api>

const { AbortError, codedError, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const { Immediate, Timeout } = require("internal/schedule");

function checkOptions(options, delay = 0) {
  validate.number(delay, "delay");
  const { signal, ref = true } = validate.object(options, "options");
  validate.abortSignal(signal, "options.signal");
  validate.boolean(ref, "options.ref");
  if (signal?.aborted) throw new AbortError(undefined, { cause: signal.reason });
  return { signal, ref };
}

/** Resolves with `value` when the timer that `start` makes has fired. */
function waitFor(start, value, options, delay) {
  return new Promise((resolve, reject) => {
    const { signal, ref } = checkOptions(options, delay);
    const timer = start(() => {
      subscription?.[Symbol.dispose]();
      resolve(value);
    });
    const subscription = signal && onAbort(signal, () => {
      timer[Symbol.dispose]();
      reject(new AbortError(undefined, { cause: signal.reason }));
    });
    if (!ref) timer.unref();
  });
}

const setTimeout = (delay, value, options = {}) => waitFor((fire) => new Timeout(fire, delay, [], false), value, options, delay);
const setImmediate = (value, options = {}) => waitFor((fire) => new Immediate(fire, []), value, options);

async function* setInterval(delay, value, options = {}) {
  const { signal, ref } = checkOptions(options, delay);
  let [missed, wake] = [0, undefined];
  const timer = new Timeout(() => (missed++, wake?.()), delay, [], true);
  if (!ref) timer.unref();
  const subscription = signal && onAbort(signal, () => wake?.());
  try {
    while (!signal?.aborted) {
      if (missed === 0) await new Promise((resolve) => (wake = resolve));
      for (; missed > 0; missed--) yield value;
    }
    throw new AbortError(undefined, { cause: signal.reason });
  } finally {
    timer.close();
    subscription?.[Symbol.dispose]();
  }
}

class Scheduler {
  constructor() {
    throw codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
  }

  wait(delay, options) {
    return setTimeout(delay, undefined, options);
  }

  yield() {
    return setImmediate();
  }
}

const scheduler = Object.create(Scheduler.prototype);

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
