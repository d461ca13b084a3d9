// The event loop. A turn runs due timers, then ready descriptors and deferred work, then immediates, then news of closings.

const native = binding("event_loop");
const { asyncContext, contextFor } = binding("engine");
const { check } = require("internal/errors");
const { beforeSaving, state: snapshot } = require("internal/snapshot/state");
const { Work, invoke, tracking } = require("internal/ticks");

let holdCount = 0;
let eventCount = 0;
let turnCount = 0;

const MAX_POOL_SIZE = 1024;
let hasPoolSize = false;
beforeSaving(() => void (hasPoolSize = false));

/** The holds that can describe themselves, and keep the process alive. */
const namedHolds = new Set();

/** Keeps the process alive while it is both active and referenced. */
class Hold {
  #isActive = false;
  #isReferenced = true;
  #isPassive;

  /**
   * @param {boolean} isPassive It waits only for what others may never do, so it does not keep the build of a snapshot going.
   * @param {() => { name: string, owner?: object }} [describe] Gives Node's name for it, and the program's object that it is for.
   */
  constructor(isPassive = false, describe = undefined) {
    this.#isPassive = isPassive;
    this.describe = describe;
  }

  #change(isActive, isReferenced) {
    const change = (isActive && isReferenced) - (this.#isActive && this.#isReferenced);
    if (change !== 0 && !(this.#isPassive && snapshot.isBuilding)) {
      holdCount += change;
      if (this.describe !== undefined) namedHolds[change > 0 ? "add" : "delete"](this);
    }
    this.#isActive = isActive;
    this.#isReferenced = isReferenced;
  }

  get active() {
    return this.#isActive;
  }

  set active(isActive) {
    this.#change(isActive, this.#isReferenced);
  }

  get referenced() {
    return this.#isReferenced;
  }

  set referenced(isReferenced) {
    this.#change(this.#isActive, isReferenced);
  }
}

/** Lets async hooks hear of a callback that is called once. */
const tracked = (callback) => tracking.tracker?.once("IOREQUEST", callback) ?? callback;

/** By descriptor and by task: a callback and its async context. A descriptor may also have an activity for async hooks. */
const watchers = new Map();
const tasks = new Map();
let deferred = [];
/** How many of the deferred calls do not keep the process alive. */
let optionalCount = 0;
const followUps = [];
const closings = [];

/** The bits that the binding gives for a ready descriptor. */
const READABLE = 1;
const WRITABLE = 2;
const PEER_CLOSED = 4;
/** It stands among the ready descriptors when a port has a message. */
const BELL = -1;
let onBell;

/**
 * Calls `onReady(isReadable, isWritable, hasPeerClosed)` when the descriptor becomes so: it must then be used until it
 * would block. This keeps nothing alive; a `Hold` does that, and async hooks learn from `hold` what the descriptor is.
 * It gives a negated error number for a file that cannot be watched.
 */
function watch(fd, onReady, hold = undefined) {
  const failure = native.watch(fd);
  if (failure !== undefined) return failure;
  const activity = tracking.tracker?.handle(hold);
  watchers.set(fd, [activity === undefined ? onReady : (...args) => activity.call(onReady, undefined, args), asyncContext(), activity]);
  return undefined;
}

/** `callback` is called outside any of the program's, and must `invoke` those itself. */
const watchBell = (callback) => void (onBell = callback);

/** Must come before the descriptor is closed. */
function unwatch(fd) {
  watchers.get(fd)?.[2]?.finish();
  if (watchers.delete(fd)) native.unwatch(fd);
}

beforeSaving(() => [...watchers.keys()].forEach(unwatch));

/** Calls back in the next turn's I/O phase, as the end of an asynchronous operation does. */
function defer(callback, ...args) {
  deferred.push([tracked(callback), contextFor(Work.IO), undefined, args]);
}

/** As `defer`, but only if something else keeps the process alive until then. */
function deferIfAlive(callback, ...args) {
  optionalCount++;
  defer(callback, ...args);
}

/** From a callback of the I/O phase: calls back right after it and the ticks that it queues. */
function followUp(callback, ...args) {
  followUps.push([tracked(callback), undefined, undefined, args]);
}

function runFollowUps() {
  while (followUps.length > 0) invoke(...followUps.shift());
}

/** Calls back at the end of this turn, which is when a program hears that a socket has closed. */
function deferClosing(callback, ...args) {
  closings.push([tracked(callback), asyncContext(), undefined, args]);
}

/** As in Node, whose libuv reads it at the first task. So a program may set it, if it does so early. */
function heedPoolSize() {
  hasPoolSize = true;
  const given = require("process").env.UV_THREADPOOL_SIZE;
  if (given !== undefined) native.setMaxThreads(Math.min(Math.max(parseInt(given, 10) || 1, 1), MAX_POOL_SIZE));
}

/** Calls back with the result of a task that a binding has spawned: see `src/bindings/tasks.rs`. */
function whenFinished(task, callback) {
  if (!hasPoolSize) heedPoolSize();
  tasks.set(task, [tracked(callback), contextFor(Work.IO)]);
}

function poll(timeout) {
  if (watchers.size === 0 && tasks.size === 0 && onBell === undefined && timeout === 0) return;
  const ready = check(native.wait(timeout, watchers.size > 0), "poll");
  eventCount += ready.length;
  // The wait also ends when `Atomics.waitAsync` times out, which is a job.
  if (ready.length === 0) invoke(() => {});
  // A callback may close a descriptor whose number is then used again, so the watchers are looked up first.
  const listeners = [];
  for (let index = 0; index < ready.length; index += 2) listeners.push(watchers.get(ready[index]));
  for (let index = 0; index < ready.length; index += 2) {
    if (ready[index] === BELL) onBell?.();
    const watcher = listeners[index >> 1];
    if (watcher === undefined || watchers.get(ready[index]) !== watcher) continue;
    const bits = ready[index + 1];
    invoke(watcher[0], watcher[1], undefined, [(bits & READABLE) !== 0, (bits & WRITABLE) !== 0, (bits & PEER_CLOSED) !== 0]);
    runFollowUps();
  }
  // A callback may start a task that finishes at once. The count keeps a chain of those from starving the timers.
  for (let left = tasks.size, finished; left > 0 && (finished = native.takeFinishedTask()); left--) {
    const [callback, context] = tasks.get(finished[0]);
    tasks.delete(finished[0]);
    invoke(callback, context, undefined, [finished[1]]);
  }
}

const isAlive = () => holdCount > 0 || deferred.length > optionalCount || closings.length > 0 || tasks.size > 0;

/** Returns when nothing keeps the process alive. */
function run() {
  if (!isAlive()) return;
  const schedule = require("internal/schedule");
  native.startClock();
  schedule.runTimers(true);
  while (isAlive()) {
    turnCount++;
    poll(deferred.length > 0 || closings.length > 0 ? 0 : schedule.timeToWait());
    const due = deferred;
    deferred = [];
    optionalCount = 0;
    for (const entry of due) {
      invoke(...entry);
      runFollowUps();
    }
    schedule.runImmediates();
    if (closings.length > 0) for (const entry of closings.splice(0)) invoke(...entry);
    schedule.runTimers(false);
  }
}

module.exports = {
  Hold, defer, deferClosing, deferIfAlive, followUp, isAlive, run, unwatch, watch, watchBell, whenFinished,
  prepare: native.prepare,
  sizePool: () => hasPoolSize || heedPoolSize(),
  eventCount: () => eventCount,
  turnCount: () => turnCount,
  describeHolds: () => Array.from(namedHolds, (hold) => hold.describe()),
  hasTasks: () => tasks.size > 0,
};
