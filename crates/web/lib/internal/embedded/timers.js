// An embedder's timers, which are numbers as in a browser.
//
// They need no event loop. One `Atomics.waitAsync` sleeps until the first is due, and the engine waits for that on any executor.
// Each callback then runs in a turn of its own, so that promise jobs and the host's futures come between any two.

const { nextTurn, now } = binding("host");
const { validate } = require("internal/coded_errors");
const { raiseLater } = require("internal/host");

const MAX_DELAY = 2 ** 31 - 1;

/** @typedef {{ id: number, due: number, delay: number, repeats: boolean, callback: Function, args: unknown[] }} Timer */

/** @type {Map<number, Timer>} */
const byId = new Map();
/** @type {Timer[]} The first that is due is the last. A cleared timer stays until it gets there, or until most are such. */
let waiting = [];
let lastId = 0;
let alarm;
let isRunning = false;

const isPending = (timer) => byId.has(timer.id);
const wake = () => alarm && Atomics.notify(alarm, 0);

function firstDue() {
  while (waiting.length > 0 && !isPending(waiting.at(-1))) waiting.pop();
  return waiting.at(-1);
}

function insert(timer) {
  timer.due = now() + timer.delay;
  let [low, high] = [0, waiting.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (waiting[middle].due > timer.due) low = middle + 1;
    else high = middle;
  }
  waiting.splice(low, 0, timer);
}

function takeTurn() {
  const timer = firstDue();
  isRunning = timer !== undefined;
  if (!isRunning) return;
  const remaining = timer.due - now();
  if (remaining > 0) {
    alarm ??= new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    return void Promise.resolve(Atomics.waitAsync(alarm, 0, 0, remaining).value).then(nextTurn).then(takeTurn);
  }
  // All is made ready first, since a limit may stop the callback.
  waiting.pop();
  if (timer.repeats) insert(timer);
  else byId.delete(timer.id);
  nextTurn().then(takeTurn);
  try {
    Reflect.apply(timer.callback, globalThis, timer.args);
  } catch (error) {
    raiseLater(error);
  }
}

function start(callback, given, args, repeats) {
  validate.function(callback, "callback");
  const timer = { id: ++lastId, due: 0, delay: Math.min(Math.max(Math.trunc(given) || 0, repeats ? 1 : 0), MAX_DELAY), repeats, callback, args };
  byId.set(timer.id, timer);
  insert(timer);
  if (!isRunning) nextTurn().then(takeTurn);
  else if (waiting.at(-1) === timer) wake();
  isRunning = true;
  return timer.id;
}

function clear(id) {
  if (!byId.delete(Number(id))) return;
  if (waiting.length > 2 * byId.size) waiting = waiting.filter(isPending);
  if (byId.size === 0) wake();
}

module.exports = {
  setTimeout: (callback, delay = 0, ...args) => start(callback, delay, args, false),
  setInterval: (callback, delay = 0, ...args) => start(callback, delay, args, true),
  clearTimeout: (id = 0) => clear(id),
  clearInterval: (id = 0) => clear(id),
  queueMicrotask(callback) {
    validate.function(callback, "callback");
    Promise.resolve().then(() => void callback());
  },
};
