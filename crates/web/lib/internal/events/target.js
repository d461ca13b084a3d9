// Event, CustomEvent and EventTarget. There is no tree of targets, so an event is only ever at its target.

const { codedError, invalidType, validate } = require("internal/coded_errors");
const host = require("internal/host");
const { INSPECT, exposeAsInterface, unwrapped } = require("internal/webidl");

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

/** An event's hidden state, or `undefined` for any other value. */
let stateOf;
/** A target's map from each type to its listeners. The arrays are replaced rather than changed, so dispatch needs no copy. */
let listenersOf;

class Event {
  #state;

  static {
    const ownState = (value) => (Object(value) === value && #state in value ? value.#state : undefined);
    stateOf = (value) => ownState(value) ?? ownState(unwrapped(value));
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
      timeStamp: host.sinceStart(),
      target: null,
      currentTarget: null,
      isStopped: false,
      skipsListeners: false,
      isPassive: false,
    };
  }

  get srcElement() {
    return stateOf(this).target;
  }

  get eventPhase() {
    return stateOf(this).currentTarget === null ? PHASES.NONE : PHASES.AT_TARGET;
  }

  get returnValue() {
    return !stateOf(this).defaultPrevented;
  }

  set returnValue(isAllowed) {
    if (!isAllowed) Event.prototype.preventDefault.call(this);
  }

  get cancelBubble() {
    return stateOf(this).isStopped;
  }

  set cancelBubble(stops) {
    if (stops) stateOf(this).isStopped = true;
  }

  composedPath() {
    return stateOf(this).currentTarget === null ? [] : [stateOf(this).currentTarget];
  }

  initEvent(type, bubbles = false, cancelable = false) {
    if (stateOf(this).currentTarget === null) Object.assign(stateOf(this), { type: `${type}`, bubbles: !!bubbles, cancelable: !!cancelable });
  }

  preventDefault() {
    if (stateOf(this).cancelable && !stateOf(this).isPassive) stateOf(this).defaultPrevented = true;
  }

  stopPropagation() {
    stateOf(this).isStopped = true;
  }

  stopImmediatePropagation() {
    stateOf(this).isStopped = stateOf(this).skipsListeners = true;
  }

  [INSPECT](depth, options, inspect) {
    if (depth < 0) return this.constructor.name;
    const { type, defaultPrevented, cancelable, timeStamp } = this;
    return `${this.constructor.name} ${inspect({ type, defaultPrevented, cancelable, timeStamp }, options)}`;
  }
}

for (const key of ["type", "bubbles", "cancelable", "composed", "defaultPrevented", "isTrusted", "timeStamp", "target", "currentTarget"]) {
  Object.defineProperty(Event.prototype, key, { get() { return stateOf(this)?.[key]; }, enumerable: true, configurable: true });
}
for (const [name, value] of Object.entries(PHASES)) {
  for (const holder of [Event, Event.prototype]) Object.defineProperty(holder, name, { value, enumerable: true });
}

class CustomEvent extends Event {
  #detail;

  constructor(...args) {
    super(...args);
    this.#detail = args[1]?.detail ?? null;
  }

  get detail() {
    return unwrapped(this).#detail;
  }
}

function remove(target, type, entry) {
  entry.isRemoved = true;
  entry.subscription?.[Symbol.dispose]();
  const rest = listenersOf(target).get(type)?.filter((other) => other !== entry) ?? [];
  if (rest.length > 0) listenersOf(target).set(type, rest);
  else listenersOf(target).delete(type);
  target[LISTENERS_CHANGED]?.(type, false);
}

const removeAll = (target, type) => listenersOf(target).get(type)?.forEach((entry) => remove(target, type, entry));

function call(target, { listener }, argument) {
  try {
    const result = typeof listener === "function" ? listener.call(target, argument) : listener.handleEvent?.(argument);
    if (typeof result?.then === "function") result.then(undefined, host.raiseLater);
  } catch (error) {
    host.raiseLater(error);
  }
}

/** `value` is for the listeners that take one in the place of the event. */
function dispatch(target, event, value) {
  const state = stateOf(event);
  state.target = state.currentTarget = target;
  for (const entry of listenersOf(target).get(state.type) ?? []) {
    if (entry.isRemoved || (state.skipsListeners && !entry.isUnstoppable)) continue;
    if (entry.once) remove(target, state.type, entry);
    state.isPassive = entry.passive;
    call(target, entry, entry.takesValue ? value : event);
  }
  state.currentTarget = null;
  state.isPassive = state.isStopped = state.skipsListeners = false;
  return !state.defaultPrevented;
}

/** Dispatches an event that comes from the runtime, and that is made only if a listener takes more than its value. */
function dispatchValue(target, type, value, makeEvent) {
  const entries = listenersOf(target).get(type);
  if (entries === undefined) return;
  if (entries.length === 1 && entries[0].takesValue) {
    if (entries[0].once) remove(target, type, entries[0]);
    call(target, entries[0], value);
    return;
  }
  const event = makeEvent();
  stateOf(event).isTrusted = true;
  dispatch(target, event, value);
}

/** A method that a target may have. It gets the type, and whether a listener was added. */
const LISTENERS_CHANGED = Symbol("listenersChanged");
/** An option of `addEventListener`: the listener is called as an emitter's would be. */
const TAKES_VALUE = Symbol("takesValue");
/** An option of `addEventListener`: the listener runs even after `stopImmediatePropagation`. */
const UNSTOPPABLE = Symbol("unstoppable");
const capturesOf = (options) => Boolean(typeof options === "boolean" ? options : options?.capture);

/** Calls `listener` once, whatever other listeners do. */
function onAbort(signal, listener) {
  signal.addEventListener("abort", listener, { once: true, [UNSTOPPABLE]: true });
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}

/** The limits that `events.setMaxListeners` has set, and the targets that have been warned of passing theirs. */
const limits = new WeakMap();
const warned = new WeakSet();

/** A signal has no limit unless it is given one, since any number of operations may share it. */
const limitOf = (target) => limits.get(target) ?? ("aborted" in target ? 0 : host.defaultMaxListeners());

function checkCount(target, type, count) {
  const limit = limitOf(target);
  if (limit === 0 || count <= limit || warned.has(target)) return;
  warned.add(target);
  const warning = new Error(
    `Possible EventTarget memory leak detected. ${count} ${type} listeners added to ${require("internal/inspect/inspect").inspect(target, { depth: -1 })}. ` +
      `MaxListeners is ${limit}. Use events.setMaxListeners() to increase limit`,
  );
  host.warn(Object.assign(warning, { name: "MaxListenersExceededWarning", target, type, count }));
}

function warnOfNoListener(target, type, listener) {
  const warning = new Error(`addEventListener called with ${listener} which has no effect.`);
  host.warn(Object.assign(warning, { name: "AddEventListenerArgumentTypeWarning", target, type }));
}

const missing = (names) => codedError(TypeError, "ERR_MISSING_ARGS", `The ${names} must be specified`);

class EventTarget {
  #listeners = new Map();

  static {
    const ownListeners = (value) => (Object(value) === value && #listeners in value ? value.#listeners : undefined);
    listenersOf = (value) => ownListeners(value) ?? ownListeners(unwrapped(value));
  }

  addEventListener(type, listener, options = undefined) {
    if (arguments.length < 2) throw missing('"type" and "listener" arguments');
    if (options != null && typeof options !== "boolean" && typeof options !== "function") validate.object(options, "options");
    const { once, passive, signal, [UNSTOPPABLE]: isUnstoppable, [TAKES_VALUE]: takesValue } = options ?? {};
    validate.abortSignal(signal, "options.signal");
    if (listener == null) return warnOfNoListener(this, type, listener);
    if (signal?.aborted) return;
    if (Object(listener) !== listener) throw invalidType("listener", "an instance of EventListener", listener);
    const [name, capture] = [`${type}`, capturesOf(options)];
    const known = listenersOf(this).get(name) ?? [];
    if (known.some((entry) => entry.listener === listener && entry.capture === capture)) return;
    const entry = { listener, capture, once, passive, isUnstoppable, takesValue, isRemoved: false, subscription: undefined };
    if (signal) entry.subscription = onAbort(signal, () => remove(this, name, entry));
    listenersOf(this).set(name, [...known, entry]);
    if (known.length > 0) checkCount(this, name, known.length + 1);
    this[LISTENERS_CHANGED]?.(name, true);
  }

  removeEventListener(type, listener, options = undefined) {
    if (arguments.length < 2) throw missing('"type" and "listener" arguments');
    const entry = listenersOf(this).get(`${type}`)?.find((known) => known.listener === listener && known.capture === capturesOf(options));
    if (entry) remove(this, `${type}`, entry);
  }

  dispatchEvent(event) {
    if (arguments.length === 0) throw missing('"event" argument');
    const state = stateOf(event);
    if (state === undefined) throw invalidType("event", "an instance of Event", event);
    if (state.currentTarget !== null) throw codedError(Error, "ERR_EVENT_RECURSION", `The event "${state.type}" is already being dispatched`);
    return dispatch(this, event, event);
  }
}

[Event, CustomEvent, EventTarget].forEach(exposeAsInterface);

const fire = (target, type) => dispatchValue(target, type, undefined, () => new Event(type));

/** Defines an attribute such as `onmessage`. Its listener keeps its place for as long as the attribute has a function. */
function defineHandler(prototype, type) {
  const handlers = new WeakMap();
  function listener(event) {
    return handlers.get(unwrapped(this)).call(this, event);
  }
  Object.defineProperty(prototype, `on${type}`, {
    get() {
      return handlers.get(unwrapped(this)) ?? null;
    },
    set(handler) {
      const isFunction = typeof handler === "function";
      handlers.set(unwrapped(this), isFunction ? handler : null);
      EventTarget.prototype[isFunction ? "addEventListener" : "removeEventListener"].call(this, type, listener);
    },
    enumerable: true,
    configurable: true,
  });
}

module.exports = {
  CustomEvent, Event, EventTarget, LISTENERS_CHANGED, TAKES_VALUE, defineHandler, dispatchValue, fire, limitOf, limits,
  listenersOf, onAbort, removeAll,
};
