// What async hooks observe. An *activity* is anything that will call the program back: a tick, a timer, a socket, a promise
// or an `AsyncResource`. It starts, is entered and left around each callback, and finishes.
//
// The runtime makes no activities until `startTracking` has filled in `tracking.tracker`. Whatever schedules a callback tests
// that, and has the tracker wrap the callback. So the code that runs callbacks knows nothing of hooks, and work that was
// scheduled before tracking started is never reported.

const hooks = require("internal/async/hooks");
const { guard, queueUntrackedTick, tracking } = require("internal/ticks");
const { state: uncaught } = require("internal/uncaught");

const TOP_LEVEL_ID = 1;
let lastId = TOP_LEVEL_ID;

/** The activities that have been entered, the innermost last. */
const entered = [{ id: TOP_LEVEL_ID, triggerId: 0, resource: {} }];
const running = () => entered.at(-1);

/** @type {[id: number, isPromise: boolean][]} */
const finished = [];

function reportFinished() {
  for (const [id, isPromise] of finished.splice(0)) hooks.tell("destroy", isPromise, id);
}

/** Hooks hear of it in a tick, so that `destroy` comes after the `after` of an activity that finishes in its own callback. */
function queueFinished(entry) {
  if (hooks.isHeard("destroy") && finished.push(entry) === 1) queueUntrackedTick(reportFinished);
}

/** @type {FinalizationRegistry | undefined} */
let collected;

class Activity {
  id = ++lastId;
  #isPromise;
  #isFinished = false;

  constructor(resource, triggerId = running().id, isPromise = false) {
    this.resource = resource;
    this.triggerId = triggerId;
    this.#isPromise = isPromise;
  }

  announce(type) {
    hooks.tell("init", this.#isPromise, this.id, type, this.triggerId, this.resource);
    return this;
  }

  enter() {
    entered.push(this);
    hooks.tell("before", this.#isPromise, this.id);
  }

  /** Also leaves those inside it, which an exception has passed through. */
  leave() {
    const depth = entered.lastIndexOf(this);
    while (depth > 0 && entered.length > depth) {
      try {
        hooks.tell("after", running().#isPromise, running().id);
      } finally {
        entered.pop();
      }
    }
  }

  /** For a callback of the event loop. If it throws, the activity stays entered until the program's handlers have run. */
  call(callback, receiver, args) {
    this.enter();
    const result = Reflect.apply(callback, receiver, args);
    this.leave();
    return result;
  }

  /** For a callback that has a caller, who may catch what it throws. */
  callNested(callback, receiver, args) {
    try {
      this.enter();
      return Reflect.apply(callback, receiver, args);
    } finally {
      this.leave();
    }
  }

  finish() {
    if (this.#isFinished) return;
    this.#isFinished = true;
    collected?.unregister(this);
    queueFinished([this.id, this.#isPromise]);
  }

  finishWhenCollected() {
    if (hooks.isHeard("destroy")) (collected ??= new FinalizationRegistry(queueFinished)).register(this.resource, [this.id, this.#isPromise], this);
  }
}

const start = (type, resource = {}) => new Activity(resource).announce(type);

/** Gives a function to schedule in place of a callback that is called one time. */
function once(type, callback) {
  const activity = start(type);
  return (...args) => {
    try {
      activity.call(callback, undefined, args);
    } finally {
      activity.finish();
    }
  };
}

/** The engine leaves a job's async context before its exception is seen, and with it the job's domain. So the job reports its own. */
function job(callback) {
  const tracked = once("Microtask", callback);
  return () => void guard(tracked, undefined, []);
}

/** For a descriptor that the loop watches. Tools that look for what keeps a process alive ask the resource's `hasRef`. */
function handle(hold) {
  const type = hold?.describe?.().name.replace("Socket", "").toUpperCase() ?? "IOHANDLE";
  return start(type, { hasRef: () => Boolean(hold?.active && hold.referenced) });
}

function startTracking() {
  tracking.tracker ??= { handle, job, once, start };
  uncaught.afterHandling ??= () => entered[1]?.leave();
}

module.exports = { Activity, running, startTracking };
