// What runs between any two callbacks: ticks, promise jobs and news of rejections.

const engine = binding("engine");
const { enqueueJob } = binding("jobs");
const { validate } = require("internal/errors");
const { handleRejection, handleUncaught, state: uncaught } = require("internal/uncaught");

/** For `engine.contextFor`, whose result is only good for `invoke`. */
const Work = { TICK: 0, TIMEOUT: 1, IMMEDIATE: 2, IO: 3 };

/** A callback, its arguments and its async context for each tick. Those before `next` have run. */
let queue = [];
let next = 0;
/** It is required late, since it requires this file. */
let process;

/** The REPL replaces `run` with one that Ctrl+C can stop. */
const jobs = { run: engine.runJobs };

/** It has a `tracker` only once async hooks or domains are in use: see `internal/async/activities.js`. */
const tracking = { tracker: undefined };

function nextTick(callback, ...args) {
  validate.function(callback, "callback");
  queue.push(tracking.tracker?.once("TickObject", callback) ?? callback, args, engine.contextFor(Work.TICK));
}

const queueUntrackedTick = (callback) => void queue.push(callback, NO_ARGUMENTS, undefined);

function queueMicrotask(callback) {
  validate.function(callback, "callback");
  enqueueJob(tracking.tracker?.job(callback) ?? callback);
}

function runTicks() {
  // After the "exit" event nothing more is run.
  if ((process ??= require("process"))._exiting) next = queue.length;
  while (next < queue.length) {
    // A chain of ticks that never lets the queue empty must not keep all of the old ones.
    if (next > 3000 && next > queue.length / 2) [queue, next] = [queue.slice(next), 0];
    const callback = queue[next++];
    const args = queue[next++];
    engine.enterContext(queue[next++]);
    // Spreading is a call into the engine, and most ticks have nothing to spread.
    if (args.length === 0) callback();
    else callback(...args);
  }
  queue.length = next = 0;
  engine.enterContext(undefined);
}

function reportRejections() {
  const all = [];
  for (let news; (news = engine.takeRejection()); ) all.push(news);
  for (const [context, ...news] of all) {
    engine.setAsyncContext(context);
    guard(handleRejection, undefined, news);
    engine.setAsyncContext(undefined);
  }
  return all.length > 0;
}

function runQueues() {
  do {
    if (queue.length > 0) runTicks();
    jobs.run();
  } while (queue.length > 0 || reportRejections());
}

/** Calls a function, and hands what it throws to the process. False if it threw. */
function guard(callback, receiver, args) {
  try {
    Reflect.apply(callback, receiver, args);
    return true;
  } catch (error) {
    handleUncaught(error, engine.lastThrowExcerpt());
    uncaught.afterHandling?.();
    return false;
  }
}

const NO_ARGUMENTS = [];

/** How the event loop calls into a program: in an async context, and followed by all that it has queued. */
function invoke(callback, context = undefined, receiver = undefined, args = NO_ARGUMENTS) {
  engine.enterContext(context);
  guard(callback, receiver, args);
  engine.enterContext(undefined);
  while (!guard(runQueues, undefined, NO_ARGUMENTS));
}

module.exports = { Work, guard, invoke, jobs, nextTick, queueMicrotask, queueUntrackedTick, tracking };
