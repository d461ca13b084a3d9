// When an addon's timer, check, idle and poll handles are due. See `libuv/watchers.rs` of the `napi` crate, which calls these.

const { runWatcher } = binding("addons");
const loop = require("internal/loop");
const { Immediate, MAX_DELAY, Timeout, cancelImmediate } = require("internal/schedule");

/** @type {Map<number, Watcher>} */
const started = new Map();

/** Each arranges its next run before it calls back, since the callback may throw or stop it. */
class Watcher {
  hold = new loop.Hold();
  /** Takes back what has been arranged. */
  cancel = () => {};

  constructor(id, isReferenced) {
    this.hold.referenced = isReferenced;
    this.hold.active = true;
    started.set(id, this);
  }
}

function startTimer(id, isReferenced, delay, period) {
  const watcher = new Watcher(id, isReferenced);
  function wait(time) {
    const timeout = new Timeout(time > MAX_DELAY ? () => wait(time - MAX_DELAY) : run, Math.min(time, MAX_DELAY), [], false).unref();
    watcher.cancel = () => timeout.close();
  }
  function run() {
    if (period > 0) wait(period);
    runWatcher(id);
  }
  wait(delay);
}

/** It runs in each turn, and lets the loop sleep between them. So does an immediate that is not referenced. */
function startCheck(id, isReferenced) {
  const watcher = new Watcher(id, isReferenced);
  function wait() {
    const immediate = new Immediate(() => (wait(), runWatcher(id)), []).unref();
    watcher.cancel = () => cancelImmediate(immediate);
  }
  wait();
}

/** It runs in each turn, and keeps the loop from sleeping. */
function startIdle(id, isReferenced) {
  const { hold } = new Watcher(id, isReferenced);
  loop.deferIfAlive(function run() {
    if (!hold.active) return;
    loop.deferIfAlive(run);
    runWatcher(id);
  });
}

/** libuv calls back for as long as a descriptor is ready, but the loop tells only when it becomes so. So each call is followed by a look. */
function startPoll(id, isReferenced, fd) {
  let [willLook, isReady] = [false, false];
  function look() {
    willLook = false;
    if (watcher.hold.active && isReady) run();
  }
  function run() {
    if (!willLook) loop.deferIfAlive(look);
    willLook = isReady = true;
    isReady = runWatcher(id);
  }
  const failure = loop.watch(fd, run);
  if (failure !== undefined) return failure;
  const watcher = new Watcher(id, isReferenced);
  watcher.cancel = () => loop.unwatch(fd);
  return undefined;
}

function stopWatcher(id) {
  const { hold, cancel } = started.get(id);
  started.delete(id);
  hold.active = false;
  cancel();
}

function referenceWatcher(id, isReferenced) {
  started.get(id).hold.referenced = isReferenced;
}

module.exports = { referenceWatcher, startCheck, startIdle, startPoll, startTimer, stopWatcher };
