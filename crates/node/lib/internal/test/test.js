// A test and a suite: their options, their life and the events that tell of it.

const { AsyncLocalStorage } = require("async_hooks");
const { codedError, invalidValue, validate } = require("internal/errors");
const clock = require("internal/process/clock");
const { SuiteContext, TestContext } = require("internal/test/context");
const { testFailure } = require("internal/test/failure");
const { checkTags, passesFilters } = require("internal/test/filters");
const { Group } = require("internal/test/group");
const { checkConcurrency, checkTimeout } = require("internal/test/settings");
const { Step, callWithContext } = require("internal/test/step");

/** @typedef {{ line: number, column: number, file: string }} Location */

/** An option such as `skip` is `true`, a reason, or `undefined` when it is off. */
const directive = (given) => (typeof given === "string" && given !== "" ? given : given ? true : undefined);

/** @returns {{ label: string | true, match?: unknown } | undefined} */
function expectationFrom(given) {
  if (!given) return undefined;
  if (typeof given !== "object" && typeof given !== "function") return { label: directive(given) };
  if (Object.getPrototypeOf(given) !== Object.prototype) return { label: true, match: given };
  const keys = Object.keys(given);
  if (keys.length === 0) throw invalidValue("options.expectFailure", given, "must not be an empty object");
  return keys.every((key) => key === "label" || key === "match") ? { label: directive(given.label) ?? true, match: given.match } : { label: true, match: given };
}

class Test extends Group {
  type = "test";
  /** @type {Error | undefined} */
  failure;
  hasEnded = false;
  diagnostics = [];
  /** Functions that run when it has ended, such as the one that restores its mocks. */
  cleanUps = [];
  #ended = Promise.withResolvers();
  /** It runs in the async context that declared it, and not in that of the test before it. */
  #inOwnContext = AsyncLocalStorage.snapshot();
  #isAnnounced = false;
  #controller;
  #context;
  #startTime;

  /** @param {Location | undefined} location */
  constructor(parent, name, given, body, location) {
    super();
    const { root } = parent;
    Object.assign(this, { parent, root, name, body, location, id: ++root.lastId, nesting: parent.nesting + 1 });
    this.concurrency = checkConcurrency(given.concurrency, () => Infinity) ?? (parent === root ? 1 : parent.concurrency);
    this.timeout = checkTimeout(given.timeout) ?? parent.timeout;
    this.outerSignal = validate.abortSignal(given.signal, "options.signal");
    this.tags = given.tags === undefined ? parent.tags : Object.freeze([...new Set([...parent.tags, ...checkTags(given.tags)])]);
    this.skip = directive(given.skip);
    this.todo = directive(given.todo === "" || given.todo) ?? (parent.todo && true);
    this.expectation = expectationFrom(given.expectFailure === "" || given.expectFailure) ?? parent.expectation;
    this.earlierPass = root.reruns?.earlierPassOf(this);
    if (given.plan !== undefined) this.context.plan(given.plan);
    if (given.only && this.mayUseOnly()) {
      for (let marked = this; marked !== root; marked = marked.parent) marked.isMarked = marked.parent.runsOnlyMarked = true;
    }
  }

  get context() {
    return (this.#context ??= this.type === "suite" ? new SuiteContext(this) : new TestContext(this));
  }

  get signal() {
    this.#controller ??= new (require("internal/events/abort").AbortController)();
    if (this.hasEnded) this.#controller.abort();
    return this.#controller.signal;
  }

  /** It never rejects. */
  get ended() {
    return this.#ended.promise;
  }

  mayUseOnly() {
    if (this.root.settings.forbidOnly) throw codedError(Error, "ERR_INVALID_STATE", "Invalid state: 'only' and 'runOnly' are forbidden by --test-forbid-only");
    if (!this.root.followsOnly) this.diagnostics.push("'only' and 'runOnly' require the --test-only command-line option.");
    return this.root.followsOnly;
  }

  isSelected() {
    return (this.isMarked || !this.parent.runsOnlyMarked) && this.passesFilters();
  }

  passesFilters() {
    return passesFilters(this, this.root.settings);
  }

  /** Leaves it out of the run and of the reports. */
  omit() {
    this.hasEnded = true;
    this.#ended.resolve();
  }

  /** @returns {Promise<void>} */
  adopt(child) {
    if (this.hasEnded) return this.root.adoptLate(child);
    this.enqueue([child]);
    return child.ended;
  }

  fail(failure) {
    this.failure ??= failure;
  }

  start() {
    this.#inOwnContext(() => this.#live());
  }

  async #live() {
    this.emitQueued("test:dequeue");
    this.#startTime = clock.sinceStart();
    if (this.earlierPass !== undefined) await this.root.reruns.replay(this);
    else if (this.skip === undefined) await this.execute();
    this.end();
  }

  async execute() {
    if (this.parent.prepared !== undefined) this.fail(await this.parent.prepared);
    if (this.failure !== undefined) return;
    const before = this.parent.hooksForEach("beforeEach");
    if (before.length > 0) this.fail(await this.runHooks(before));
    if (this.failure === undefined) {
      this.hasStarted = true;
      if (this.hooks.before.length > 0) this.prepared = this.runHooks(this.hooks.before);
      this.fail(this.#judge(await this.runBody(() => this.#callBody())));
    }
    this.fail(await this.runHooks([...this.parent.hooksForEach("afterEach"), ...this.hooks.after]));
  }

  async #callBody() {
    await callWithContext(this.body, this.context);
    while (!this.isIdle) await this.whenIdle();
    const failure = await this.prepared;
    if (failure !== undefined) throw failure;
    await this.plan?.check();
  }

  /** Children that outlast it are cancelled. */
  async runBody(work, timeout = this.timeout) {
    const failure = await this.runStep(new Step(this), work, { timeout, signal: this.outerSignal });
    if (failure?.failureType === "testTimeoutFailure" || failure?.failureType === "testAborted") this.#controller?.abort(failure.cause);
    this.cancelChildren();
    return failure ?? this.#failureOfChildren();
  }

  #failureOfChildren() {
    const count = this.started.filter((child) => child.failure !== undefined && child.todo === undefined).length;
    return count === 0 ? undefined : testFailure(`${count} subtest${count > 1 ? "s" : ""} failed`, "subtestsFailed");
  }

  /** Turns the outcome round if a failure is expected. */
  #judge(failure) {
    if (this.expectation === undefined || this.skip !== undefined) return failure;
    if (failure === undefined) return testFailure("test was expected to fail but passed", "expectedFailure");
    if (this.expectation.match === undefined) return undefined;
    try {
      return require("assert").throws(() => {
        throw failure.cause;
      }, this.expectation.match);
    } catch (mismatch) {
      return testFailure(mismatch, "testCodeFailure");
    }
  }

  cancel(failure) {
    if (this.hasEnded) return;
    this.fail(failure);
    for (const step of this.steps) step.end(failure);
    this.end();
  }

  end() {
    if (this.hasEnded) return;
    this.cancelChildren();
    this.duration = this.earlierPass?.duration_ms ?? (this.#startTime === undefined ? 0 : Number((clock.sinceStart() - this.#startTime).toFixed(6)));
    for (const cleanUp of this.cleanUps.splice(0)) {
      try {
        cleanUp();
      } catch (error) {
        this.fail(testFailure(error, "testCodeFailure"));
      }
    }
    this.hasEnded = true;
    this.#controller?.abort();
    const outcome = this.outcome();
    outcome.details.passed = this.failure === undefined;
    this.root.emit("test:complete", outcome);
    this.#ended.resolve();
    this.parent.noteEndOfChild();
  }

  /** What every event about it has. */
  identity() {
    return { name: this.name, nesting: this.nesting, testId: this.id, parentId: this.parent.id, tags: this.tags, ...this.location };
  }

  emitQueued(type) {
    this.root.emit(type, { ...this.identity(), type: this.type });
  }

  outcome() {
    const details = { duration_ms: this.duration, type: this.type };
    const data = { ...this.identity(), testNumber: this.number, details };
    if (this.failure !== undefined) details.error = this.failure;
    if (this.type === "test" && this.nesting > 0) data.classname = details.classname = this.parent.names().join(".");
    if (this.root.reruns !== undefined) [details.attempt, data.rerunKey] = [this.root.reruns.attempt, this.rerunKey];
    if (this.earlierPass !== undefined) details.passed_on_attempt = this.earlierPass.passed_on_attempt;
    if (this.skip !== undefined) data.skip = this.skip;
    else if (this.todo !== undefined) data.todo = this.todo;
    else if (this.expectation !== undefined) data.expectFailure = this.expectation.label;
    return data;
  }

  announce() {
    if (this.#isAnnounced) return;
    this.#isAnnounced = true;
    if (this.parent !== this.root) this.parent.announce();
    this.root.emit("test:start", this.identity());
  }

  report() {
    const { root, nesting, location } = this;
    this.announce();
    if (this.started.length > 0) root.emit("test:plan", { nesting: nesting + 1, count: this.started.length, ...location });
    root.emit(this.failure === undefined ? "test:pass" : "test:fail", this.outcome());
    for (const message of this.diagnostics) root.emit("test:diagnostic", { nesting, message, level: "info", ...location });
  }
}

/** Its function runs at once, and only declares its children. They run when its turn comes. */
class Suite extends Test {
  type = "suite";
  #declared = [];
  #isBuilt = false;

  /** @returns {Promise<void>} It settles when the suites inside are built too. */
  build() {
    const declare = () => Reflect.apply(this.body, this.context, [this.context]);
    return (this.built = (async () => {
      if (this.skip === undefined && this.earlierPass === undefined) this.fail(await this.runStep(new Step(this), declare));
      for (const child of this.#declared) await child.built;
      this.#isBuilt = true;
    })());
  }

  /** The promise is not that of the child's end, for which an `await` in the suite's function would wait for ever. */
  adopt(child) {
    if (this.hasStarted || this.hasEnded) return super.adopt(child);
    this.#declared.push(child);
    return Promise.resolve();
  }

  passesFilters() {
    return !this.#isBuilt || this.failure !== undefined || this.#declared.some((child) => child.isSelected()) || (this.#declared.length === 0 && super.passesFilters());
  }

  async execute() {
    await this.built;
    if (this.failure === undefined) this.fail(await this.parent.prepared);
    if (this.failure !== undefined) return;
    this.fail(await this.runHooks(this.hooks.before));
    if (this.failure === undefined) {
      this.hasStarted = true;
      // The run's own limit is for each test, and not for a whole suite of them.
      this.fail(await this.runBody(() => this.#runChildren(), this.timeout === this.root.timeout ? Infinity : this.timeout));
    }
    this.fail(await this.runHooks(this.hooks.after));
  }

  async #runChildren() {
    this.enqueue(this.#declared.splice(0));
    while (!this.isIdle) await this.whenIdle();
  }

  cancelChildren(failure) {
    const unstarted = this.#declared.splice(0);
    if (unstarted.length > 0) {
      this.concurrency = 0;
      this.enqueue(unstarted);
    }
    super.cancelChildren(failure);
  }
}

/** Takes the arguments of `test` or `suite`, each of which may be left out. */
function declare(Kind, parent, args, overrides, location) {
  const name = typeof args[0] === "function" || (typeof args[0] === "object" && args[0] !== null) ? undefined : args.shift();
  const given = typeof args[0] === "function" ? args[1] : args.shift();
  const options = { ...(typeof given === "object" ? given : undefined), ...overrides };
  const body = [args[0], options.fn].find((candidate) => typeof candidate === "function");
  const shownName = [name, options.name, body?.name].find((candidate) => typeof candidate === "string" && candidate !== "") ?? "<anonymous>";
  const child = new Kind(parent, shownName, options, body ?? (() => {}), location);
  child.build?.();
  return parent.adopt(child);
}

module.exports = { Suite, Test, declare };
