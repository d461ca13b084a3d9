// The objects that tests, suites and hooks are given: <https://nodejs.org/api/test.html#class-testcontext>

const { invalidType, validate } = require("internal/errors");
const { testFailure } = require("internal/test/failure");
const { locationOfCall } = require("internal/test/location");
const { MAX_UINT32, checkTimeout } = require("internal/test/settings");
const { clearTimeout, setTimeout } = require("timers");

/** Reporters show only a reason that is text, and another value may not be fit to send to the runner. */
const reasonFrom = (message) => (typeof message === "string" && message) || true;

/** How many assertions and subtests a test says that it will have. */
class Plan {
  #actual = 0;
  #expected;
  #wait;
  #onReached;

  constructor(count, options) {
    this.#expected = validate.integer(count, "count", 0, MAX_UINT32);
    const { wait = false } = validate.object(options, "options");
    if (typeof wait !== "boolean" && typeof wait !== "number") throw invalidType("options.wait", "one of type boolean or number", wait);
    this.#wait = typeof wait === "number" ? checkTimeout(wait, "options.wait") : wait && Infinity;
  }

  count() {
    if (++this.#actual === this.#expected) this.#onReached?.();
  }

  async check() {
    if (this.#wait !== false && this.#actual < this.#expected) await this.#untilReached();
    if (this.#actual !== this.#expected) throw testFailure(`plan expected ${this.#expected} assertions but received ${this.#actual}`, "testCodeFailure");
  }

  #untilReached() {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(testFailure(`plan timed out after ${this.#wait}ms with ${this.#actual} assertions when expecting ${this.#expected}`, "testTimeoutFailure"));
      const timer = this.#wait === Infinity ? undefined : setTimeout(giveUp, this.#wait);
      this.#onReached = () => resolve(clearTimeout(timer));
    });
  }
}

function waitFor(condition, options) {
  validate.function(condition, "condition");
  const { interval = 50, timeout = 1000 } = validate.object(options, "options");
  checkTimeout(validate.number(interval, "options.interval"), "options.interval");
  checkTimeout(validate.number(timeout, "options.timeout"));
  return new Promise((resolve, reject) => {
    let [retry, lastFailure, isLate] = [undefined, undefined, false];
    const deadline = setTimeout(() => {
      isLate = true;
      clearTimeout(retry);
      reject(new Error("waitFor() timed out", lastFailure));
    }, timeout);
    (async function poll() {
      try {
        resolve(await condition());
        clearTimeout(deadline);
      } catch (cause) {
        lastFailure = { cause };
        if (!isLate) retry = setTimeout(poll, interval);
      }
    })();
  });
}

class SuiteContext {
  #test;

  constructor(test) {
    this.#test = test;
  }

  get signal() {
    return this.#test.signal;
  }

  get name() {
    return this.#test.name;
  }

  get filePath() {
    return this.#test.entryFile ?? this.#test.parent?.context.filePath;
  }

  get fullName() {
    return this.#test.names().join(" > ") || this.name;
  }

  get passed() {
    return this.#test.failure === undefined;
  }

  get attempt() {
    return this.#test.root.reruns?.attempt ?? 0;
  }

  get tags() {
    return this.#test.tags;
  }

  get workerId() {
    return Number(process.env.NODE_TEST_WORKER_ID) || undefined;
  }

  diagnostic(message) {
    this.#test.diagnostics.push(`${message}`);
  }

  /** Unlike a diagnostic, it is reported at once. */
  log(message, data) {
    this.#test.root.emit("test:log", { ...this.#test.identity(), message: validate.string(message, "message"), data });
  }
}

class TestContext extends SuiteContext {
  #test;
  #assert;
  #mock;

  constructor(test) {
    super(test);
    this.#test = test;
  }

  get error() {
    return this.#test.failure ?? null;
  }

  get assert() {
    return (this.#assert ??= require("internal/test/assertions").assertionsFor(this, () => this.#test.plan?.count()));
  }

  get mock() {
    if (this.#mock === undefined) this.#test.cleanUps.push(() => this.#mock.reset());
    return (this.#mock ??= new (require("internal/test/mock/tracker").MockTracker)());
  }

  plan(count, options = {}) {
    if (this.#test.plan !== undefined) throw testFailure("cannot set plan more than once", "testCodeFailure");
    this.#test.plan = new Plan(count, options);
  }

  runOnly(value) {
    this.#test.runsOnlyMarked = Boolean(value) && this.#test.mayUseOnly();
  }

  skip(message) {
    this.#test.skip = reasonFrom(message);
  }

  todo(message) {
    this.#test.todo = reasonFrom(message);
  }

  test(...args) {
    const { Test, declare } = require("internal/test/test");
    this.#test.plan?.count();
    return declare(Test, this.#test, args, undefined, locationOfCall(TestContext.prototype.test));
  }

  before(body, options) {
    this.#test.addHook("before", body, options, locationOfCall(TestContext.prototype.before));
  }

  after(body, options) {
    this.#test.addHook("after", body, options, locationOfCall(TestContext.prototype.after));
  }

  beforeEach(body, options) {
    this.#test.addHook("beforeEach", body, options, locationOfCall(TestContext.prototype.beforeEach));
  }

  afterEach(body, options) {
    this.#test.addHook("afterEach", body, options, locationOfCall(TestContext.prototype.afterEach));
  }

  waitFor(condition, options = {}) {
    return waitFor(condition, options);
  }
}

module.exports = { SuiteContext, TestContext };
