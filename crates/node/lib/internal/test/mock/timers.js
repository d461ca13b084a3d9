// A clock that moves only when a test says so: <https://nodejs.org/api/test.html#class-mocktimers>

const { AbortError, codedError, invalidValue, validate } = require("internal/errors");
const timers = require("timers");
const promises = require("timers/promises");

const APIS = ["setTimeout", "setInterval", "setImmediate", "Date", "scheduler.wait", "AbortSignal.timeout"];
const LONGEST_DELAY = 2 ** 31 - 1;
/** It puts an immediate before every timeout that is due. */
const IMMEDIATE_DELAY = -1;

const invalidState = (message) => codedError(Error, "ERR_INVALID_STATE", `Invalid state: ${message}`);

function checkTime(time) {
  if (!(validate.number(time, "time") >= 0)) throw invalidValue("time", time, "must be a positive integer");
  return time;
}

/** It has the methods of a real one. */
class Timeout {
  #clock;

  constructor(clock, id, callback, delay, repeats, args) {
    this.#clock = clock;
    Object.assign(this, { id, callback, delay, repeats, args, runAt: 0 });
  }

  hasRef() {
    return true;
  }

  ref() {
    return this;
  }

  unref() {
    return this;
  }

  refresh() {
    return this.#clock.schedule(this);
  }

  close() {
    this.#clock.cancel(this);
    return this;
  }

  [Symbol.dispose]() {
    this.close();
  }

  [Symbol.toPrimitive]() {
    return this.id;
  }
}

class Clock {
  /** The timers that wait, with the next one last. */
  queue = [];
  #lastId = 0;

  constructor(now) {
    this.now = now;
  }

  start(callback, delay, repeats, args) {
    const wait = delay > LONGEST_DELAY ? 1 : Math.max(Number(delay) || 0, 0);
    return this.schedule(new Timeout(this, ++this.#lastId, callback, wait, repeats, args));
  }

  startImmediate(callback, args) {
    return this.schedule(new Timeout(this, ++this.#lastId, callback, IMMEDIATE_DELAY, false, args));
  }

  schedule(timer, runAt = this.now + timer.delay) {
    this.cancel(timer);
    timer.runAt = runAt;
    this.queue.splice(this.queue.findLastIndex((other) => (other.runAt - runAt || other.id - timer.id) > 0) + 1, 0, timer);
    return timer;
  }

  cancel(timer) {
    const index = this.queue.findLastIndex((other) => other === timer || other.id === timer);
    if (index >= 0) this.queue.splice(index, 1);
  }

  advance(time) {
    this.now += time;
    while (this.queue.at(-1)?.runAt <= this.now) {
      const timer = this.queue.pop();
      // An interval of zero would never let the time move on.
      if (timer.repeats) this.schedule(timer, timer.runAt + Math.max(timer.delay, 1));
      Reflect.apply(timer.callback, undefined, timer.args);
    }
  }

  /** For the functions of `timers/promises`. */
  wait(start, value, { signal } = {}) {
    return new Promise((resolve, reject) => {
      const abort = () => reject(new AbortError(undefined, { cause: signal.reason }));
      if (validate.abortSignal(signal, "options.signal")?.aborted) return abort();
      const onAbort = () => abort(timer.close());
      const timer = start(() => {
        signal?.removeEventListener("abort", onAbort);
        resolve(value);
      });
      return signal?.addEventListener("abort", onAbort);
    });
  }

  async *repeat(delay, value, { signal } = {}) {
    validate.abortSignal(signal, "options.signal");
    let [missed, wake] = [0, undefined];
    const [timer, onAbort] = [this.start(() => (missed++, wake?.()), delay, true, []), () => wake?.()];
    signal?.addEventListener("abort", onAbort);
    try {
      while (!signal?.aborted) {
        if (missed === 0) await new Promise((resolve) => (wake = resolve));
        for (; missed > 0; missed--) yield value;
      }
      throw new AbortError(undefined, { cause: signal.reason });
    } finally {
      timer.close();
      signal?.removeEventListener("abort", onAbort);
    }
  }
}

function mockDate(clock) {
  function MockDate(...args) {
    return new.target === undefined ? `${new Date(clock.now)}` : Reflect.construct(Date, args.length > 0 ? args : [clock.now], new.target);
  }
  const { parse, UTC, prototype } = Date;
  Object.assign(MockDate, { now: () => clock.now, parse, UTC, prototype, toString: () => Function.prototype.toString.call(Date) });
  return Object.defineProperties(MockDate, { isMock: { value: true, enumerable: true }, name: { value: "Date" }, length: { value: Date.length } });
}

/** For each API, its replacements: an object, a key and a value. */
function replacementsFor(clock) {
  const clear = (timer) => clock.cancel(timer);
  const everywhere = (key, value) => [[globalThis, key, value], [timers, key, value]];
  const sleep = (delay, value, options) => clock.wait((fire) => clock.start(fire, delay, false, []), value, options);
  const pause = (value, options) => clock.wait((fire) => clock.startImmediate(fire, []), value, options);
  const promisifying = (schedule, promised) => Object.assign(schedule, { [Symbol.for("nodejs.util.promisify.custom")]: promised });
  function timeoutSignal(delay) {
    const controller = new globalThis.AbortController();
    const expire = () => controller.abort(new globalThis.DOMException("The operation was aborted due to timeout", "TimeoutError"));
    clock.start(expire, validate.integer(delay, "delay", 0, 2 ** 32 - 1), false, []);
    return controller.signal;
  }
  return {
    "setTimeout": [...everywhere("setTimeout", promisifying((callback, delay, ...args) => clock.start(callback, delay, false, args), sleep)), ...everywhere("clearTimeout", clear), [promises, "setTimeout", sleep]],
    "setInterval": [...everywhere("setInterval", (callback, delay, ...args) => clock.start(callback, delay, true, args)), ...everywhere("clearInterval", clear), [promises, "setInterval", (...args) => clock.repeat(...args)]],
    "setImmediate": [...everywhere("setImmediate", promisifying((callback, ...args) => clock.startImmediate(callback, args), pause)), ...everywhere("clearImmediate", clear), [promises, "setImmediate", pause]],
    "Date": [[globalThis, "Date", mockDate(clock)]],
    "scheduler.wait": [[promises.scheduler, "wait", (delay, options) => sleep(delay, undefined, options)]],
    "AbortSignal.timeout": [[globalThis.AbortSignal, "timeout", timeoutSignal]],
  };
}

class MockTimers {
  /** @type {Clock | undefined} */
  #clock;
  #undoings = [];

  #enabledClock() {
    if (this.#clock === undefined) throw invalidState("You should enable MockTimers first by calling the .enable function");
    return this.#clock;
  }

  enable(options = {}) {
    if (this.#clock !== undefined) throw invalidState("MockTimers is already enabled!");
    const { apis = APIS, now = 0 } = validate.object(options, "options");
    const start = require("util/types").isDate(now) ? now.getTime() : validate.number(now, "now");
    for (const api of validate.array(apis, "options.apis")) {
      if (!APIS.includes(validate.string(api, "options.apis"))) throw invalidValue("options.apis", api, `option ${api} is not supported`);
    }
    if (apis.includes("Date") && globalThis.Date.isMock) throw invalidState("Date is already being mocked!");
    this.#clock = new Clock(start === now || Number.isNaN(start) ? checkTime(start) : start);
    const replacements = replacementsFor(this.#clock);
    for (const [object, key, value] of apis.flatMap((api) => replacements[api])) {
      const descriptor = Object.getOwnPropertyDescriptor(object, key);
      this.#undoings.unshift(() => (descriptor === undefined ? delete object[key] : Object.defineProperty(object, key, descriptor)));
      Object.defineProperty(object, key, { value, writable: true, configurable: true, enumerable: descriptor?.enumerable });
    }
  }

  tick(time = 1) {
    this.#enabledClock().advance(checkTime(time));
  }

  setTime(time = 0) {
    checkTime(time);
    this.#enabledClock().now = time;
  }

  runAll() {
    const clock = this.#enabledClock();
    if (clock.queue.length > 0) clock.advance(Math.max(clock.queue[0].runAt - clock.now, 0));
  }

  reset() {
    for (const undo of this.#undoings.splice(0)) undo();
    this.#clock?.queue.splice(0);
    this.#clock = undefined;
  }

  [Symbol.dispose]() {
    this.reset();
  }
}

module.exports = { MockTimers };
