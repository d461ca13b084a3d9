// What runs between any two callbacks: ticks, promise jobs and news of rejections.

const engine = binding("engine");
const { enqueueJob } = binding("jobs");
const { validate } = require("internal/errors");
const { handleRejection, handleUncaught, state: uncaught } = require("internal/uncaught");

/** For `engine.contextFor`, whose result is only good for `invoke`. */
const Work = { TICK: 0, TIMEOUT: 1, IMMEDIATE: 2, IO: 3 };

/**
 * A callback, its arguments and its async context for each tick, from `next` to `end`. The list keeps its length when it has
 * been run, since it would otherwise have to grow again after each callback of the loop.
 */
let queue = [];
let next = 0;
let end = 0;
/** A list that is longer than this is not kept. */
const LONG_QUEUE = 3000;
/** It is required late, since it requires this file. */
let process;

/** The REPL replaces `run` with one that Ctrl+C can stop. */
const jobs = { run: engine.runJobs };

/** It has a `tracker` only once async hooks or domains are in use: see `internal/async/activities.js`. */
const tracking = { tracker: undefined };

function enqueue(callback, args, context) {
  const at = end;
  queue[at] = callback;
  queue[at + 1] = args;
  queue[at + 2] = context;
  end = at + 3;
}

function nextTick(callback, ...args) {
  validate.function(callback, "callback");
  enqueue(tracking.tracker?.once("TickObject", callback) ?? callback, args, engine.contextFor(Work.TICK));
}

const queueUntrackedTick = (callback) => enqueue(callback, NO_ARGUMENTS, undefined);

/** Whether any tick has yet to start. */
const hasTicks = () => next < end;

function queueMicrotask(callback) {
  validate.function(callback, "callback");
  enqueueJob(tracking.tracker?.job(callback) ?? callback);
}

function runTicks() {
  // After the "exit" event nothing more is run.
  if ((process ??= require("process"))._exiting) [queue, next, end] = [[], 0, 0];
  while (next < end) {
    // A chain of ticks that never lets the queue empty must not keep all of the old ones.
    if (next > LONG_QUEUE && next > end / 2) [queue, next, end] = [queue.slice(next, end), 0, end - next];
    const at = next;
    const [callback, args] = [queue[at], queue[at + 1]];
    engine.enterContext(queue[at + 2]);
    queue[at] = queue[at + 1] = queue[at + 2] = undefined;
    next = at + 3;
    // Spreading is a call into the engine, and most ticks have few arguments.
    switch (args.length) {
      case 0: callback(); break;
      case 1: callback(args[0]); break;
      case 2: callback(args[0], args[1]); break;
      case 3: callback(args[0], args[1], args[2]); break;
      default: callback(...args);
    }
  }
  next = end = 0;
  if (queue.length > LONG_QUEUE) queue = [];
  engine.enterContext(undefined);
}

function reportRejections() {
  const first = engine.takeRejection();
  if (first === undefined) return false;
  const all = [];
  for (let news = first; news; news = engine.takeRejection()) all.push(news);
  for (const [context, ...news] of all) {
    engine.setAsyncContext(context);
    guard(handleRejection, undefined, news);
    engine.setAsyncContext(undefined);
  }
  return true;
}

function runQueues() {
  do {
    if (end > 0) runTicks();
    jobs.run();
  } while (end > 0 || reportRejections());
}

/** Calls a function, and hands what it throws to the process. False if it threw. */
function guard(callback, receiver, args) {
  try {
    // Unlike `Reflect.apply`, this stays in machine code.
    Function.prototype.apply.call(callback, receiver, args);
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

module.exports = { Work, guard, hasTicks, invoke, jobs, nextTick, queueMicrotask, queueUntrackedTick, tracking };
