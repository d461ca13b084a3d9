// What the root, a suite and a test have in common: hooks, and a queue of children.
//
// A child waits in `#waiting` until there is room for it, and then moves to `started`. Children may end in any order,
// but they are reported in the order of `started`: `flush` reports from its front for as long as those have ended.

const { validate } = require("internal/errors");
const { testFailure } = require("internal/test/failure");
const { checkTimeout } = require("internal/test/settings");
const { Step, callWithContext } = require("internal/test/step");

class Group {
  /** @type {Group | undefined} */
  parent;
  concurrency = 1;
  timeout = Infinity;
  tags = Object.freeze([]);
  /** The children that have left the queue. */
  started = [];
  /** Whether children without `only` are left out. */
  runsOnlyMarked = false;
  hasStarted = false;
  hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  /** @type {Promise<Error | undefined> | undefined} For the `before` hooks that have been started. */
  prepared;
  /** The steps that are running on its behalf. */
  steps = new Set();
  #waiting = [];
  #firstWaiting = 0;
  #activeCount = 0;
  #reportedCount = 0;
  #random;
  #isDispatching = false;
  #idle;

  /** Its own name, after those of its ancestors. */
  names() {
    return this.parent === undefined ? [] : [...this.parent.names(), this.name];
  }

  addHook(kind, body, given, location) {
    const { timeout, signal } = given ?? {};
    const limits = { timeout: checkTimeout(timeout) ?? Infinity, signal: validate.abortSignal(signal, "options.signal") };
    const hook = { kind, body: validate.function(body, "fn"), limits, location };
    if (kind !== "before" || !this.hasStarted) return void this.hooks[kind].push(hook);
    // As in Node, it starts at once, so the code that follows it sees what it has set up.
    this.prepared = Promise.all([this.prepared, this.runHooks([hook])]).then((failures) => failures.find(Boolean));
  }

  async runStep(step, work, limits) {
    this.steps.add(step);
    const failure = await step.run(work, limits);
    this.steps.delete(step);
    return failure;
  }

  /** Gives the first failure. Hooks that clean up all run in any case. */
  async runHooks(hooks) {
    let first;
    for (const { kind, body, limits, location } of hooks) {
      const failure = await this.runStep(new Step(this, kind, location), () => callWithContext(body, this.context), limits);
      first ??= failure && testFailure(failure.cause, "hookFailed", `failed running ${kind} hook`);
      if (first !== undefined && kind.startsWith("before")) break;
    }
    return first;
  }

  /** The hooks to run around each test below it. Outer ones enclose inner ones. */
  hooksForEach(kind) {
    const outer = this.parent?.hooksForEach(kind) ?? [];
    return kind === "beforeEach" ? [...outer, ...this.hooks[kind]] : [...this.hooks[kind], ...outer];
  }

  get isIdle() {
    return this.#activeCount === 0 && this.#firstWaiting === this.#waiting.length;
  }

  whenIdle() {
    return this.isIdle ? undefined : (this.#idle ??= Promise.withResolvers()).promise;
  }

  enqueue(children) {
    for (const child of children) {
      if (!child.isSelected()) {
        child.omit();
        continue;
      }
      child.emitQueued("test:enqueue");
      this.#waiting.push(child);
    }
    this.#dispatch();
  }

  #takeNext() {
    const [waiting, first, { seed }] = [this.#waiting, this.#firstWaiting++, this.root.settings];
    if (seed !== undefined) {
      this.#random ??= require("internal/test/random").randomSequence(seed);
      const chosen = first + Math.floor(this.#random() * (waiting.length - first));
      [waiting[first], waiting[chosen]] = [waiting[chosen], waiting[first]];
    }
    this.#activeCount++;
    waiting[first].number = this.started.push(waiting[first]);
    return waiting[first];
  }

  #dispatch() {
    if (this.#isDispatching) return;
    this.#isDispatching = true;
    while (this.#firstWaiting < this.#waiting.length && this.#activeCount < this.concurrency) this.#takeNext().start();
    this.#isDispatching = false;
    if (!this.isIdle) return;
    this.#idle?.resolve();
    this.#idle = undefined;
  }

  noteEndOfChild() {
    this.#activeCount--;
    this.root.flush();
    this.#dispatch();
  }

  cancelChildren(failure = testFailure("test did not finish before its parent and was cancelled", "cancelledByParent")) {
    while (this.#firstWaiting < this.#waiting.length) this.#takeNext();
    for (const child of this.started.slice(this.#reportedCount)) child.cancel(failure);
  }

  flush() {
    for (let child; (child = this.started[this.#reportedCount]); this.#reportedCount++) {
      child.flush();
      if (!child.hasEnded) return;
      child.report();
    }
  }
}

module.exports = { Group };
