// <https://nodejs.org/api/timers.html#timers-promises-api>

const { AbortError, validate } = require("internal/errors");
const { Immediate, Timeout } = require("internal/schedule");

function checkOptions(options) {
  const { signal, ref = true } = validate.object(options, "options");
  validate.abortSignal(signal, "options.signal");
  validate.boolean(ref, "options.ref");
  if (signal?.aborted) throw new AbortError(undefined, { cause: signal.reason });
  return { signal, ref };
}

/** Resolves with `value` when the timer that `start` makes has fired. */
function waitFor(start, value, options) {
  return new Promise((resolve, reject) => {
    const { signal, ref } = checkOptions(options);
    const timer = start(() => {
      signal?.removeEventListener("abort", onAbort);
      resolve(value);
    });
    function onAbort() {
      timer[Symbol.dispose]();
      reject(new AbortError(undefined, { cause: signal.reason }));
    }
    if (!ref) timer.unref();
    signal?.addEventListener("abort", onAbort, { once: true });
  });
}

const setTimeout = (delay, value, options = {}) => waitFor((fire) => new Timeout(fire, delay, [], false), value, options);
const setImmediate = (value, options = {}) => waitFor((fire) => new Immediate(fire, []), value, options);

async function* setInterval(delay, value, options = {}) {
  const { signal, ref } = checkOptions(options);
  let [missed, wake] = [0, undefined];
  const onAbort = () => wake?.();
  const timer = new Timeout(() => (missed++, wake?.()), delay, [], true);
  if (!ref) timer.unref();
  signal?.addEventListener("abort", onAbort, { once: true });
  try {
    while (!signal?.aborted) {
      if (missed === 0) await new Promise((resolve) => (wake = resolve));
      for (; missed > 0; missed--) yield value;
    }
    throw new AbortError(undefined, { cause: signal.reason });
  } finally {
    timer.close();
    signal?.removeEventListener("abort", onAbort);
  }
}

const scheduler = { wait: (delay, options) => setTimeout(delay, undefined, options), yield: () => setImmediate() };

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
