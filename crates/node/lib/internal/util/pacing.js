// `util.debounce` and `util.throttle`. Each call of what they give has a promise for the result of the call that it leads to.

const { AbortError, codedError, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const timers = require("timers");

const MAX_DELAY = 2 ** 31 - 1;
const now = () => binding("process").now();
const abortError = (cause) => new AbortError(undefined, cause === undefined ? undefined : { cause });

/** The calls that wait, and the one timer that they wait for. */
class Backlog {
  /** @type {(PromiseWithResolvers<unknown> & { args: unknown[] })[]} */
  calls = [];
  #timer;
  #isReferenced = true;

  add(args) {
    this.calls.push({ ...Promise.withResolvers(), args });
    return this.calls.at(-1).promise;
  }

  get isWaiting() {
    return this.#timer !== undefined;
  }

  wait(delay, callback) {
    this.stopWaiting();
    this.#timer = timers.setTimeout(() => {
      this.#timer = undefined;
      callback();
    }, delay);
    this.setReferenced(this.#isReferenced);
  }

  stopWaiting() {
    timers.clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  setReferenced(isReferenced) {
    this.#isReferenced = isReferenced;
    this.#timer?.[isReferenced ? "ref" : "unref"]();
  }

  cancel(reason) {
    this.stopWaiting();
    for (const call of this.calls.splice(0)) call.reject(abortError(reason));
  }
}

/** Gives the function that programs call, with the members that both kinds have and those of `members`. */
function expose(original, backlog, signal, onCall, members) {
  if (validate.abortSignal(signal, "options.signal")?.aborted) throw abortError(signal.reason);
  const paced = (...args) => (signal?.aborted ? Promise.reject(abortError(signal.reason)) : onCall(args));
  const shared = {
    cancel: (reason) => backlog.cancel(reason),
    ref: () => (backlog.setReferenced(true), paced),
    unref: () => (backlog.setReferenced(false), paced),
    get pending() {
      return backlog.calls.at(-1)?.promise ?? null;
    },
    get pendingCount() {
      return backlog.calls.length;
    },
  };
  if (signal) onAbort(signal, () => backlog.cancel(signal.reason));
  return Object.defineProperties(paced, {
    name: { value: original.name },
    length: { value: original.length },
    ...Object.getOwnPropertyDescriptors(shared),
    ...Object.getOwnPropertyDescriptors(members),
  });
}

function debounce(original, wait, options = {}) {
  validate.function(original, "fn");
  validate.integer(wait, "wait", 0, MAX_DELAY);
  const { leading = false, rejectOnCancel = false, signal } = validate.object(options, "options");
  validate.boolean(leading, "options.leading");
  validate.boolean(rejectOnCancel, "options.rejectOnCancel");
  const backlog = new Backlog();
  const invoke = async (args) => original.apply(debounced, args);

  function flush() {
    if (backlog.calls.length === 0) return;
    backlog.stopWaiting();
    const calls = backlog.calls.splice(0);
    const result = invoke(calls.at(-1).args);
    for (const call of calls) call.resolve(result);
  }

  function onCall(args) {
    const isLeading = leading && !backlog.isWaiting;
    if (rejectOnCancel) backlog.cancel();
    backlog.wait(wait, flush);
    return isLeading ? invoke(args) : backlog.add(args);
  }

  const debounced = expose(original, backlog, signal, onCall, { flush });
  return debounced;
}

const toBound = (value, name, least) => (value === Infinity ? value : validate.integer(value, name, least));

function throttle(original, limit, interval, options = {}) {
  validate.function(original, "fn");
  validate.integer(limit, "limit", 1);
  validate.integer(interval, "interval", 0, MAX_DELAY);
  const { concurrency = Infinity, maxPending = Infinity, overflow = "queue", signal, strict = false } = validate.object(options, "options");
  toBound(concurrency, "options.concurrency", 1);
  toBound(maxPending, "options.maxPending", 0);
  validate.oneOf(overflow, "options.overflow", ["queue", "drop"]);
  validate.boolean(strict, "options.strict");
  const backlog = new Backlog();
  /** When each call that still counts against the limit began. */
  const starts = [];
  let activeCount = 0;

  function hasCapacity() {
    // A fixed window ends for all its calls at once, and a rolling one for each in turn.
    while (starts.length > 0 && now() - starts[0] >= interval) starts.splice(0, strict ? 1 : starts.length);
    return starts.length < limit && activeCount < concurrency;
  }

  async function invoke(args) {
    starts.push(now());
    activeCount++;
    try {
      return await (async () => original.apply(throttled, args))();
    } finally {
      activeCount--;
      advance();
    }
  }

  function advance() {
    while (backlog.calls.length > 0 && hasCapacity()) {
      const call = backlog.calls.shift();
      call.resolve(invoke(call.args));
    }
    if (backlog.calls.length === 0) backlog.stopWaiting();
    else if (starts.length >= limit && !backlog.isWaiting) backlog.wait(Math.max(1, Math.ceil(starts[0] + interval - now())), advance);
  }

  const hasImmediateCapacity = () => !signal?.aborted && backlog.calls.length === 0 && hasCapacity();

  function onCall(args) {
    if (hasImmediateCapacity()) return invoke(args);
    if (overflow === "drop" || backlog.calls.length >= maxPending) {
      const refusal = Promise.reject(codedError(Error, "ERR_THROTTLED", "The call was throttled"));
      // A caller that drops calls need not watch for that.
      refusal.catch(() => {});
      return refusal;
    }
    const promise = backlog.add(args);
    advance();
    return promise;
  }

  const throttled = expose(original, backlog, signal, onCall, {
    hasImmediateCapacity,
    cancel(reason) {
      starts.length = 0;
      backlog.cancel(reason);
    },
    get activeCount() {
      return activeCount;
    },
  });
  return throttled;
}

module.exports = { debounce, throttle };
