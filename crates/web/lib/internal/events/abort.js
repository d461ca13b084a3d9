// AbortController and AbortSignal.

const { invalidType, validate } = require("internal/coded_errors");
const { DOMException } = require("internal/events/exception");
const { EventTarget, fire, listenersOf } = require("internal/events/target");
const { INSPECT, PERMIT, checkPermit, exposeAsInterface, refuseThis, unwrapped } = require("internal/webidl");

const NO_SIGNALS = Object.freeze([]);

let abort, isSignal;
/** The signal that a method was called on, which may be behind a proxy. */
let signalOf;

class AbortSignal extends EventTarget {
  #isAborted = false;
  #reason;
  #handler = null;
  #callHandler;
  /** Weak references to the signals that `any` made from this one, so that a long-lived signal does not keep them all. Most have none. */
  #followers = null;
  /** The followers that have listeners, which must live to hear. */
  #kept = null;
  #sources = NO_SIGNALS;
  #weakSelf;
  #pruneAt = 64;

  static {
    isSignal = (value) => Object(value) === value && #isAborted in value;
    signalOf = (receiver) => {
      const signal = isSignal(receiver) ? receiver : unwrapped(receiver);
      return isSignal(signal) ? signal : refuseThis("AbortSignal");
    };
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.#isAborted) return;
      const affected = signal.#followers === null ? [signal] : [signal, ...[...signal.#followers].map((follower) => follower.deref()).filter(Boolean)];
      for (const each of affected) {
        [each.#isAborted, each.#reason] = [true, reason];
        for (const source of each.#sources) {
          source.#followers.delete(each.#weakSelf);
          source.#kept.delete(each);
        }
        each.#sources = NO_SIGNALS;
      }
      for (const each of affected) fire(each, "abort");
    };
  }

  constructor(permit = undefined) {
    checkPermit(permit);
    super();
  }

  get aborted() {
    return signalOf(this).#isAborted;
  }

  get reason() {
    return signalOf(this).#reason;
  }

  get onabort() {
    return signalOf(this).#handler;
  }

  set onabort(handler) {
    const signal = signalOf(this);
    signal.#handler = typeof handler === "function" ? handler : null;
    signal.#callHandler ??= (event) => signal.#handler?.call(signal, event);
    signal[signal.#handler ? "addEventListener" : "removeEventListener"]("abort", signal.#callHandler);
  }

  addEventListener(...args) {
    super.addEventListener(...args);
    const signal = signalOf(this);
    for (const source of signal.#sources) source.#kept.add(signal);
  }

  removeEventListener(...args) {
    super.removeEventListener(...args);
    const signal = signalOf(this);
    if (listenersOf(signal).size === 0) for (const source of signal.#sources) source.#kept.delete(signal);
  }

  throwIfAborted() {
    const signal = signalOf(this);
    if (signal.#isAborted) throw signal.#reason;
  }

  [INSPECT](depth, options, inspect) {
    return depth < 0 ? "[AbortSignal]" : `AbortSignal ${inspect({ aborted: this.aborted }, options)}`;
  }

  #lead(follower) {
    this.#followers ??= new Set();
    this.#kept ??= new Set();
    if (this.#followers.size >= this.#pruneAt) {
      for (const known of this.#followers) if (known.deref() === undefined) this.#followers.delete(known);
      this.#pruneAt = this.#followers.size * 2 + 64;
    }
    this.#followers.add(follower.#weakSelf);
  }

  static abort(reason = undefined) {
    const signal = new AbortSignal(PERMIT);
    abort(signal, reason);
    return signal;
  }

  static timeout(delay) {
    validate.integer(delay, "delay", 0, 2 ** 32 - 1);
    const signal = new AbortSignal(PERMIT);
    const expire = () => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    require("internal/host").setBackgroundTimeout(expire, delay);
    return signal;
  }

  static any(signals) {
    if (typeof signals?.[Symbol.iterator] !== "function") throw invalidType("signals", "an instance of Array", signals);
    const given = [...signals].map(unwrapped);
    given.forEach((signal, index) => {
      if (!(signal instanceof AbortSignal)) throw invalidType(`signals[${index}]`, "an instance of AbortSignal", signal);
    });
    const aborted = given.find((signal) => signal.#isAborted);
    if (aborted) return AbortSignal.abort(aborted.#reason);
    const follower = new AbortSignal(PERMIT);
    follower.#weakSelf = new WeakRef(follower);
    follower.#sources = given.flatMap((signal) => (signal.#weakSelf ? signal.#sources : [signal]));
    for (const source of follower.#sources) source.#lead(follower);
    return follower;
  }
}

class AbortController {
  #signal = new AbortSignal(PERMIT);

  get signal() {
    return this.#signal;
  }

  abort(reason = undefined) {
    abort(this.#signal, reason);
  }

  [INSPECT](depth, options, inspect) {
    return depth < 0 ? "[AbortController]" : `AbortController ${inspect({ signal: this.signal }, options)}`;
  }
}

[AbortSignal, AbortController].forEach(exposeAsInterface);

/** A new signal that aborts when the given one does. That may be `null`, or of another implementation. */
function follow(given) {
  if (isSignal(unwrapped(given))) return AbortSignal.any([given]);
  const signal = new AbortSignal(PERMIT);
  if (given?.aborted) abort(signal, given.reason);
  else given?.addEventListener("abort", () => abort(signal, given.reason), { once: true });
  return signal;
}

module.exports = { AbortController, AbortSignal, follow, isSignal };
