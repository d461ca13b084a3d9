// The event loop. A turn runs due timers, then deferred work and ready descriptors, then immediates.

const native = binding("event_loop");
const { asyncContext } = binding("engine");
const { check } = require("internal/errors");
const { beforeSaving, state: snapshot } = require("internal/snapshot/state");
const { invoke } = require("internal/ticks");

let holdCount = 0;
let eventCount = 0;

/** Keeps the process alive while it is both active and referenced. */
class Hold {
  #isActive = false;
  #isReferenced = true;
  #isPassive;

  /** A passive one waits only for what others may never do, so it does not keep the build of a snapshot going. */
  constructor(isPassive = false) {
    this.#isPassive = isPassive;
  }

  #change(isActive, isReferenced) {
    if (!(this.#isPassive && snapshot.isBuilding)) holdCount += (isActive && isReferenced) - (this.#isActive && this.#isReferenced);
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

/** By descriptor and by task: a callback and its async context. */
const watchers = new Map();
const tasks = new Map();
let deferred = [];

/**
 * Calls `onReady(isReadable, isWritable)` when the descriptor becomes so: it must then be used until it would block.
 * This keeps nothing alive; a `Hold` does that. It gives a negated error number for a file that cannot be watched.
 */
function watch(fd, onReady) {
  const failure = native.watch(fd);
  if (failure === undefined) watchers.set(fd, [onReady, asyncContext()]);
  return failure;
}

/** Must come before the descriptor is closed. */
function unwatch(fd) {
  if (watchers.delete(fd)) native.unwatch(fd);
}

beforeSaving(() => [...watchers.keys()].forEach(unwatch));

/** Calls back in the next turn's I/O phase, as the end of an asynchronous operation does. */
function defer(callback, ...args) {
  deferred.push([callback, asyncContext(), undefined, args]);
}

/** Calls back with the result of a task that a binding has spawned. */
function whenFinished(task, callback) {
  tasks.set(task, [callback, asyncContext()]);
}

function poll(timeout) {
  if (watchers.size === 0 && tasks.size === 0 && timeout === 0) return;
  const ready = check(native.wait(timeout), "poll");
  eventCount += ready.length;
  // The wait also ends when `Atomics.waitAsync` times out, which is a job.
  if (ready.length === 0) invoke(() => {});
  // A callback may close a descriptor whose number is then used again, so the watchers are looked up first.
  const listeners = ready.map((fd, index) => (index % 2 === 0 ? watchers.get(fd) : undefined));
  for (let index = 0; index < ready.length; index += 2) {
    const watcher = listeners[index];
    if (watcher === undefined || watchers.get(ready[index]) !== watcher) continue;
    invoke(watcher[0], watcher[1], undefined, [(ready[index + 1] & 1) !== 0, (ready[index + 1] & 2) !== 0]);
  }
  for (let finished; tasks.size > 0 && (finished = native.takeFinishedTask()); ) {
    const [callback, context] = tasks.get(finished[0]);
    tasks.delete(finished[0]);
    invoke(callback, context, undefined, [finished[1]]);
  }
}

const isAlive = () => holdCount > 0 || deferred.length > 0 || tasks.size > 0;

/** Returns when nothing keeps the process alive. */
function run() {
  if (!isAlive()) return;
  const schedule = require("internal/schedule");
  schedule.runTimers(true);
  while (isAlive()) {
    poll(deferred.length > 0 ? 0 : schedule.timeToWait());
    const due = deferred;
    deferred = [];
    for (const entry of due) invoke(...entry);
    schedule.runImmediates();
    schedule.runTimers(false);
  }
}

module.exports = { Hold, defer, eventCount: () => eventCount, hasTasks: () => tasks.size > 0, isAlive, run, unwatch, watch, whenFinished };
