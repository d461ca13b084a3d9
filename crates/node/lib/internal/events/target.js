// Event, CustomEvent and EventTarget. There is no tree of targets, so an event is only ever at its target.

const { codedError, invalidType, validate } = require("internal/errors");
const { nextTick } = require("internal/ticks");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

/** An event's hidden state, or `undefined` for any other value. */
let stateOf;
/** A target's map from each type to its listeners. The arrays are replaced rather than changed, so dispatch needs no copy. */
let listenersOf;

class Event {
  #state;

  static {
    stateOf = (value) => (Object(value) === value && #state in value ? value.#state : undefined);
  }

  constructor(type, options = undefined) {
    if (arguments.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "type" argument must be specified');
    const { bubbles, cancelable, composed } = validate.object(options ?? {}, "options");
    this.#state = {
      type: `${type}`,
      bubbles: Boolean(bubbles),
      cancelable: Boolean(cancelable),
      composed: Boolean(composed),
      defaultPrevented: false,
      isTrusted: false,
      timeStamp: require("internal/process/clock").sinceStart(),
      target: null,
      currentTarget: null,
      isStopped: false,
      skipsListeners: false,
      isPassive: false,
    };
  }

  get srcElement() {
    return this.#state.target;
  }

  get eventPhase() {
    return this.#state.currentTarget === null ? PHASES.NONE : PHASES.AT_TARGET;
  }

  get returnValue() {
    return !this.#state.defaultPrevented;
  }

  get cancelBubble() {
    return this.#state.isStopped;
  }

  set cancelBubble(stops) {
    if (stops) this.#state.isStopped = true;
  }

  composedPath() {
    return this.#state.currentTarget === null ? [] : [this.#state.currentTarget];
  }

  initEvent(type, bubbles = false, cancelable = false) {
    if (this.#state.currentTarget === null) Object.assign(this.#state, { type: `${type}`, bubbles: !!bubbles, cancelable: !!cancelable });
  }

  preventDefault() {
    if (this.#state.cancelable && !this.#state.isPassive) this.#state.defaultPrevented = true;
  }

  stopPropagation() {
    this.#state.isStopped = true;
  }

  stopImmediatePropagation() {
    this.#state.isStopped = this.#state.skipsListeners = true;
  }

  [INSPECT](_depth, options, inspect) {
    const { type, defaultPrevented, cancelable, timeStamp } = this;
    return `${this.constructor.name} ${inspect({ type, defaultPrevented, cancelable, timeStamp }, options)}`;
  }
}

for (const key of ["type", "bubbles", "cancelable", "composed", "defaultPrevented", "isTrusted", "timeStamp", "target", "currentTarget"]) {
  Object.defineProperty(Event.prototype, key, { get() { return stateOf(this)?.[key]; }, enumerable: true, configurable: true });
}
Object.assign(Event, PHASES);
Object.assign(Event.prototype, PHASES);

class CustomEvent extends Event {
  #detail;

  constructor(...args) {
    super(...args);
    this.#detail = args[1]?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

function raiseLater(error) {
  nextTick(() => {
    throw error;
  });
}

function remove(target, type, entry) {
  entry.isRemoved = true;
  entry.subscription?.[Symbol.dispose]();
  const rest = listenersOf(target).get(type)?.filter((other) => other !== entry) ?? [];
  if (rest.length > 0) listenersOf(target).set(type, rest);
  else listenersOf(target).delete(type);
}

function dispatch(target, event) {
  const state = stateOf(event);
  state.target = state.currentTarget = target;
  for (const entry of listenersOf(target).get(state.type) ?? []) {
    if (entry.isRemoved || (state.skipsListeners && !entry.isUnstoppable)) continue;
    if (entry.once) remove(target, state.type, entry);
    state.isPassive = entry.passive;
    try {
      const result = typeof entry.listener === "function" ? entry.listener.call(target, event) : entry.listener.handleEvent?.(event);
      if (typeof result?.then === "function") result.then(undefined, raiseLater);
    } catch (error) {
      raiseLater(error);
    }
  }
  state.currentTarget = null;
  state.isPassive = false;
  return !state.defaultPrevented;
}

/** An option of `addEventListener`: the listener runs even after `stopImmediatePropagation`. */
const UNSTOPPABLE = Symbol("unstoppable");
const capturesOf = (options) => Boolean(typeof options === "boolean" ? options : options?.capture);

/** Calls `listener` once, whatever other listeners do. */
function onAbort(signal, listener) {
  signal.addEventListener("abort", listener, { once: true, [UNSTOPPABLE]: true });
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}

class EventTarget {
  #listeners = new Map();

  static {
    listenersOf = (value) => (Object(value) === value && #listeners in value ? value.#listeners : undefined);
  }

  addEventListener(type, listener, options = undefined) {
    if (arguments.length < 2) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "type" and "listener" arguments must be specified');
    const { once, passive, signal, [UNSTOPPABLE]: isUnstoppable } = options ?? {};
    validate.abortSignal(signal, "options.signal");
    if (listener == null || signal?.aborted) return;
    if (Object(listener) !== listener) throw invalidType("listener", "an instance of EventListener", listener);
    const [name, capture] = [`${type}`, capturesOf(options)];
    const known = this.#listeners.get(name) ?? [];
    if (known.some((entry) => entry.listener === listener && entry.capture === capture)) return;
    const entry = { listener, capture, once, passive, isUnstoppable, isRemoved: false, subscription: undefined };
    if (signal) entry.subscription = onAbort(signal, () => remove(this, name, entry));
    this.#listeners.set(name, [...known, entry]);
  }

  removeEventListener(type, listener, options = undefined) {
    const entry = this.#listeners.get(`${type}`)?.find((known) => known.listener === listener && known.capture === capturesOf(options));
    if (entry) remove(this, `${type}`, entry);
  }

  dispatchEvent(event) {
    const state = stateOf(event);
    if (state === undefined) throw invalidType("event", "an instance of Event", event);
    if (state.currentTarget !== null) throw codedError(Error, "ERR_EVENT_RECURSION", `The event "${state.type}" is already being dispatched`);
    return dispatch(this, event);
  }
}

for (const type of [Event, CustomEvent, EventTarget]) {
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name, configurable: true });
}

/** Dispatches an event that comes from the runtime. */
function fire(target, type) {
  const event = new Event(type);
  stateOf(event).isTrusted = true;
  dispatch(target, event);
}

module.exports = { CustomEvent, Event, EventTarget, fire, listenersOf, onAbort };
