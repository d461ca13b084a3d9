// The test runner: <https://nodejs.org/api/test.html>
//
// A run is a tree with a `Root` on top. Below it are the tests and suites that this process declares (`test.js`), or one
// `FileTest` for each file that runs in a process of its own (`file.js`). All that happens becomes an *event*, which the
// root counts and hands to its listeners. A listener is a reporter (`reporting.js`), the stream that `run` returns, or,
// in a file's process, the writer that sends the event to the runner (`wire.js`).
//
//     glowplug --test          Root -- FileTest <---- events on standard output ----.
//                                \                                                  |
//     glowplug a.test.js          `--> reporters          Root -- Suite -- Test ----'

const path = require("path");
const options = require("internal/options");
const clock = require("internal/process/clock");
const { TestContext } = require("internal/test/context");
const { isCancellation, testFailure } = require("internal/test/failure");
const { Group } = require("internal/test/group");
const { isChild } = require("internal/test/settings");

const noCounts = () => ({ tests: 0, failed: 0, passed: 0, cancelled: 0, skipped: 0, todo: 0, topLevel: 0, suites: 0 });

class Root extends Group {
  root = this;
  name = "<root>";
  id = 0;
  lastId = 0;
  nesting = -1;
  hasStarted = true;
  /** @type {((event: { type: string, data: object }) => void)[]} */
  listeners = [];
  diagnostics = [];
  cleanUps = [];
  counts = noCounts();
  isSuccess = true;
  /** @type {Promise<unknown> | undefined} No test starts before it settles. */
  gate;
  /** It is called whenever all the tests that are known have ended. */
  onDrained = () => {};
  #declared = [];
  #startTime = clock.sinceStart();
  #context;
  #controller;

  /** `followsOnly` says whether the option `only` has any effect. */
  constructor(settings, followsOnly) {
    super();
    Object.assign(this, { settings, followsOnly, timeout: settings.timeout, runsOnlyMarked: settings.only });
    if (settings.rerunFile !== undefined) this.reruns = new (require("internal/test/reruns").Reruns)(settings.rerunFile, settings.cwd);
  }

  get context() {
    return (this.#context ??= new TestContext(this));
  }

  get signal() {
    return (this.#controller ??= new (require("internal/events/abort").AbortController)()).signal;
  }

  get isDrained() {
    return this.isIdle && this.#declared.length === 0;
  }

  identity() {
    return { name: this.name, nesting: 0, testId: this.id };
  }

  emit(type, data) {
    if (type === "test:pass" || type === "test:fail") this.#count(type, data);
    for (const listener of this.listeners) listener({ __proto__: null, type, data });
  }

  #count(type, data) {
    const { counts } = this;
    const { nesting, details, skip, todo } = data;
    if (nesting === 0) data.testNumber = ++counts.topLevel;
    if (type === "test:fail" && !todo) this.isSuccess = false;
    this.reruns?.note(type, data);
    if (details.type === "suite") return void counts.suites++;
    counts.tests++;
    counts[skip ? "skipped" : todo ? "todo" : type === "test:pass" ? "passed" : isCancellation(details.error) ? "cancelled" : "failed"]++;
  }

  /** Tests wait until the code that declares them has returned, since a later one may have `only`. */
  adopt(child) {
    child.entryFile = this.entryFile;
    if (this.#declared.push(child) === 1) this.#release();
    return child.ended;
  }

  async #release() {
    await this.gate;
    for (const child of this.#declared) if (child.built !== undefined) await child.built;
    this.enqueue(this.#declared.splice(0));
    if (this.isDrained) this.onDrained();
  }

  /** For a test whose parent has already ended. */
  adoptLate(child) {
    Object.assign(child, { parent: this, nesting: 0, isSelected: () => true });
    child.fail(testFailure("test could not be started because its parent finished", "parentAlreadyFinished"));
    return this.adopt(child);
  }

  noteEndOfChild() {
    super.noteEndOfChild();
    if (this.isDrained) this.onDrained();
  }

  cancelChildren(failure) {
    const { concurrency } = this;
    this.concurrency = 0;
    this.enqueue(this.#declared.splice(0));
    super.cancelChildren(failure);
    this.concurrency = concurrency;
  }

  /** Runs the `after` hooks that have not run yet. */
  async runAfterHooks() {
    const hooks = this.hooks.after.splice(0);
    const failure = (await this.prepared) ?? undefined;
    // With no test to fail in its place, the failure of a `before` hook would be lost.
    if (failure !== undefined && this.started.length === 0) this.reportFailure(failure);
    const laterFailure = await this.runHooks(hooks);
    if (laterFailure !== undefined) this.reportFailure(laterFailure, hooks[0].location);
  }

  /** For a failure that belongs to no test. */
  reportFailure(error, location) {
    const identity = { name: location?.file ?? this.entryFile ?? this.name, nesting: 0, testId: ++this.lastId, parentId: this.id, tags: [], ...location };
    this.emit("test:start", identity);
    this.emit("test:fail", { ...identity, details: { duration_ms: 0, type: "test", error } });
  }

  /** Emits the totals, and starts them again for a further round of watching. */
  summarize(coverage) {
    const { counts, settings } = this;
    const say = (message, level = "info") => this.emit("test:diagnostic", { nesting: 0, message, level });
    const duration = Number((clock.sinceStart() - this.#startTime).toFixed(6));
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    if (options.has("test-update-snapshots")) require("internal/test/snapshots").writeSnapshotFiles(this.#isPartial());
    if (!this.isReportingToRunner) this.emit("test:plan", { nesting: 0, count: counts.topLevel });
    for (const message of this.diagnostics.splice(0)) say(message);
    if (!this.isReportingToRunner) {
      if (settings.seed !== undefined) say(`Randomized test order seed: ${settings.seed}`);
      const { tests, suites, passed: pass, failed: fail, cancelled, skipped, todo } = counts;
      for (const [name, count] of Object.entries({ tests, suites, pass, fail, cancelled, skipped, todo, duration_ms: duration })) say(`${name} ${count}`);
      this.reruns?.save();
    }
    if (coverage !== undefined) {
      const { summary, problems } = coverage.report();
      for (const problem of problems) say(problem, "error");
      this.isSuccess &&= problems.length === 0;
      if (summary !== undefined) this.emit("test:coverage", { nesting: 0, summary });
    }
    this.emit("test:summary", { success: this.isSuccess, counts, duration_ms: duration, file: this.isReportingToRunner ? this.entryFile : undefined });
  }

  #isPartial() {
    const { namePatterns, skipPatterns, tagFilters } = this.settings;
    return this.runsOnlyMarked || this.reruns !== undefined || namePatterns.length + skipPatterns.length + tagFilters.length > 0;
  }

  startAgain() {
    Object.assign(this, { counts: noCounts(), isSuccess: true });
    this.#startTime = clock.sinceStart();
  }

  /** Runs the module of `--test-global-setup`, and gives the function that tears down. */
  async setUpGlobally() {
    const { cwd, globalSetupPath } = this.settings;
    if (globalSetupPath === undefined || isChild()) return undefined;
    const loaded = await importModule(require("url").pathToFileURL(path.resolve(cwd, globalSetupPath)).href, cwd);
    const [setUp, tearDown] = ["globalSetup", "globalTeardown"].map((name) => {
      const hook = loaded[name] ?? loaded.default?.[name];
      return hook && require("internal/errors").validate.function(hook, `globalSetupModule.${name}`);
    });
    await setUp?.();
    return tearDown;
  }
}

/** Imports as a module in `folder` would. */
async function importModule(specifier, folder) {
  const esm = require("internal/modules/esm");
  const [evaluation, namespace] = esm.importNow(esm.resolve(specifier, path.join(folder, "[test]")));
  await evaluation;
  return namespace;
}

module.exports = { Root, importModule };
