// Timeouts and immediates, and the order in which they are due.

const { contextFor } = binding("engine");
const { now } = binding("process");
const { Hold } = require("internal/loop");
const { beforeSaving } = require("internal/snapshot/state");
const { Work, invoke, tracking } = require("internal/ticks");

const MAX_DELAY = 2 ** 31 - 1;

/**
 * A binary heap of entries, by the time that they are due and then by the order in which they were set. A socket puts its timeout
 * off at each read and write, so that only notes `laterDue` and `laterOrder`, and the entry moves later.
 */
const heap = [];
let sequence = 0;
/** The entry whose callback is running. */
let firing;

const precedes = (left, right) => left.due < right.due || (left.due === right.due && left.order < right.order);

function place(entry, index) {
  heap[index] = entry;
  entry.index = index;
}

function settle(entry, index) {
  for (let parent; index > 0 && precedes(entry, heap[(parent = (index - 1) >> 1)]); index = parent) place(heap[parent], index);
  for (let child; (child = 2 * index + 1) < heap.length; index = child) {
    if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
    if (!precedes(heap[child], entry)) break;
    place(heap[child], index);
  }
  place(entry, index);
}

/** An entry that was put off moves only once its old time has come, so that busy sockets do not stir the heap in each turn. */
function earliest(time) {
  for (let entry; (entry = heap[0])?.laterOrder > entry?.order && entry.due <= time; settle(entry, 0)) {
    entry.due = entry.laterDue;
    entry.order = entry.laterOrder;
  }
  return heap[0];
}

function remove(entry) {
  if (entry.index < 0) return;
  const last = heap.pop();
  if (last !== entry) settle(last, entry.index);
  entry.index = -1;
}

beforeSaving(() => {
  const shift = (by) => heap.forEach((entry) => Object.assign(entry, { due: entry.due + by, laterDue: entry.laterDue + by }));
  shift(-now());
  return heap.length > 0 && (() => shift(now()));
});

const warningsGiven = new Set();

/** An overflow is reported each time, and the other mistakes once. */
function warnOfDelay(delay) {
  const [kind, fault] = delay > 0 ? ["Overflow", "does not fit into a 32-bit signed integer"] : delay < 0 ? ["Negative", "is a negative number"] : ["NaN", "is not a number"];
  if (!warningsGiven.has(kind)) process.emitWarning(`${delay} ${fault}.\nTimeout duration was set to 1.`, `Timeout${kind}Warning`);
  if (kind !== "Overflow") warningsGiven.add(kind);
}

/** The timeouts that have been converted to numbers. */
const byId = new Map();
let fireTimeout, fireImmediate;
/** @type {(timeout: Timeout, delay: number) => Timeout} Makes a timeout that is not closed as if it had just been set with that delay. */
let restart;

const toWholeDelay = (delay) => (delay >= 1 && delay <= MAX_DELAY ? Math.trunc(delay) : 1);

class Timeout {
  #hold = new Hold();
  #entry = { timeout: this, due: 0, order: 0, laterDue: 0, laterOrder: 0, index: -1 };
  #context = contextFor(Work.TIMEOUT);
  #id = ++sequence;
  #activity;

  constructor(callback, delay, args, repeats) {
    delay = delay === undefined ? 1 : delay * 1;
    if (!(delay >= 0 && delay <= MAX_DELAY)) warnOfDelay(delay);
    this._idleTimeout = toWholeDelay(delay);
    this._onTimeout = callback;
    this._timerArgs = args;
    this._repeat = repeats ? this._idleTimeout : null;
    this._destroyed = false;
    this.refresh();
  }

  #start(from) {
    const entry = this.#entry;
    entry.laterDue = from + this._idleTimeout;
    entry.laterOrder = ++sequence;
    if (entry.index < 0 || !(entry.laterDue >= entry.due)) {
      entry.due = entry.laterDue;
      entry.order = entry.laterOrder;
      settle(entry, entry.index < 0 ? heap.push(entry) - 1 : entry.index);
    }
    this.#hold.active = true;
    this._destroyed = false;
    if (tracking.tracker !== undefined) this.#activity ??= tracking.tracker.start("Timeout", this);
  }

  #finish() {
    this.#hold.active = false;
    this._destroyed = true;
    byId.delete(this.#id);
    this.#activity = this.#activity?.finish();
  }

  static {
    fireTimeout = (timeout) => invoke(timeout.#fire, timeout.#context, timeout);
    restart = (timeout, delay) => {
      timeout._idleTimeout = toWholeDelay(delay);
      timeout.#context = contextFor(Work.TIMEOUT);
      return timeout.refresh();
    };
  }

  #fire() {
    const started = now();
    try {
      if (this.#activity === undefined) Reflect.apply(this._onTimeout, this, this._timerArgs);
      else this.#activity.call(this._onTimeout, this, this._timerArgs);
    } finally {
      if (this._repeat !== null && this._onTimeout !== null) this.#start(started);
      else if (this.#entry.index < 0) this.#finish();
    }
  }

  refresh() {
    if (this._onTimeout !== null) this.#start(now());
    return this;
  }

  close() {
    remove(this.#entry);
    this._onTimeout = null;
    this.#finish();
    return this;
  }

  ref() {
    this.#hold.referenced = true;
    return this;
  }

  unref() {
    this.#hold.referenced = false;
    return this;
  }

  hasRef() {
    return this.#hold.referenced;
  }

  [Symbol.toPrimitive]() {
    if (!this._destroyed) byId.set(this.#id, this);
    return this.#id;
  }

  [Symbol.dispose]() {
    this.close();
  }
}

let immediates = [];
let cancelImmediate;

class Immediate {
  #hold = new Hold();
  #context = contextFor(Work.IMMEDIATE);
  #activity;

  constructor(callback, args) {
    this._onImmediate = callback;
    this._argv = args;
    this._destroyed = false;
    this.#hold.active = true;
    immediates.push(this);
    this.#activity = tracking.tracker?.start("Immediate", this);
  }

  static {
    cancelImmediate = (immediate) => {
      immediate.#hold.active = false;
      immediate._destroyed = true;
      immediate._onImmediate = null;
      immediate.#activity?.finish();
    };
    fireImmediate = (immediate) => {
      const callback = immediate._onImmediate;
      cancelImmediate(immediate);
      if (callback === null) return;
      const activity = immediate.#activity;
      if (activity === undefined) invoke(callback, immediate.#context, immediate, immediate._argv);
      else invoke(activity.call, immediate.#context, activity, [callback, immediate, immediate._argv]);
    };
  }

  ref() {
    this.#hold.referenced = true;
    return this;
  }

  unref() {
    this.#hold.referenced = false;
    return this;
  }

  hasRef() {
    return this.#hold.referenced && !this._destroyed;
  }

  [Symbol.dispose]() {
    cancelImmediate(this);
  }
}

/**
 * Programs expect a timeout of one millisecond from the main script to come before an immediate. In Node it does,
 * because starting the loop takes that long; `isFirstTurn` keeps that order without the wait.
 */
function runTimers(isFirstTurn) {
  const [time, last] = [heap.length > 0 ? now() : 0, sequence];
  for (let entry; (entry = earliest(isFirstTurn ? Infinity : time)) !== undefined && entry.order <= last; ) {
    if (entry.due > time && !(isFirstTurn && entry.timeout._idleTimeout === 1)) break;
    remove(entry);
    firing = entry;
    fireTimeout(entry.timeout);
  }
  firing = undefined;
}

function runImmediates() {
  if (immediates.length === 0) return;
  const due = immediates;
  immediates = [];
  due.forEach(fireImmediate);
}

/** In milliseconds; `undefined` if nothing is scheduled. */
function timeToWait() {
  if (immediates.some((immediate) => immediate.hasRef())) return 0;
  return heap.length > 0 ? Math.max(0, heap[0].due - now()) : undefined;
}

const hasReferencedTimers = () => heap.some((entry) => entry.timeout.hasRef());

/** For `process.getActiveResourcesInfo`. */
function activeTimerNames() {
  const timeouts = (firing?.index < 0 ? [...heap, firing] : heap).filter(({ timeout }) => timeout.hasRef() && !timeout._destroyed);
  return [...timeouts.map(() => "Timeout"), ...immediates.filter((immediate) => immediate.hasRef()).map(() => "Immediate")];
}

module.exports = { Immediate, MAX_DELAY, Timeout, activeTimerNames, cancelImmediate, hasReferencedTimers, restart, runImmediates, runTimers, timeToWait, timeoutWithId: (id) => byId.get(Number(id)) };
