// A test file that runs in a process of its own. Its events are held back until those of the files before it are out.

const path = require("path");
const { testFailure } = require("internal/test/failure");
const { Step } = require("internal/test/step");
const { Test } = require("internal/test/test");
const { readEvents, readLines } = require("internal/test/wire");

/** The options that are the runner's own, or that it hands on from its settings. */
const RUNNER_SWITCHES = /^--(?:test|test-only|test-forbid-only|test-force-exit|test-randomize|test-coverage-include-all|experimental-test-coverage|watch|watch-preserve-output|inspect(?:-brk|-wait)?(?=$|=))(?:=|$)/;
const RUNNER_VALUES = /^--(?:test-(?!update-snapshots)[a-z-]+|experimental-test-(?:isolation|tag-filter)|watch-kill-signal|eval|print)(?:=|$)|^-(?:e|p|pe)$/;
/** These events say what is happening now, so they are never held back. */
const IMMEDIATE_EVENTS = ["test:enqueue", "test:dequeue", "test:complete", "test:log"];
const WATCHER_DESCRIPTOR = 3;

function inheritedOptions() {
  const [given, kept] = [[...process.execArgv], []];
  while (given.length > 0) {
    const argument = given.shift();
    const name = argument.replace(/^--[^=]+/, (long) => long.replaceAll("_", "-"));
    if (RUNNER_SWITCHES.test(name)) continue;
    if (!RUNNER_VALUES.test(name)) kept.push(argument);
    else if (!name.includes("=")) given.shift();
  }
  return kept;
}

function inspectorOptions({ inspectPort }, workerId) {
  const inherited = process.execArgv.findLast((argument) => /^--inspect(?:-brk|-wait)?(?:=|$)/.test(argument))?.split("=")[0];
  if (inherited === undefined && inspectPort === undefined) return [];
  const port = (typeof inspectPort === "function" ? inspectPort() : inspectPort) ?? process.debugPort + workerId;
  return [`${inherited ?? "--inspect"}=${port}`];
}

function optionsFor(settings, workerId) {
  const when = (holds, option) => (holds ? [option] : []);
  return [
    ...inheritedOptions(),
    ...inspectorOptions(settings, workerId),
    ...settings.namePatterns.map((pattern) => `--test-name-pattern=${pattern}`),
    ...settings.skipPatterns.map((pattern) => `--test-skip-pattern=${pattern}`),
    ...settings.tagExpressions.map((expression) => `--experimental-test-tag-filter=${expression}`),
    ...when(settings.only, "--test-only"),
    ...when(settings.forbidOnly, "--test-forbid-only"),
    ...when(settings.forceExit, "--test-force-exit"),
    ...when(settings.timeout !== Infinity, `--test-timeout=${Math.ceil(settings.timeout)}`),
    ...when(settings.seed !== undefined, `--test-random-seed=${settings.seed}`),
    ...when(settings.rerunFile !== undefined, `--test-rerun-failures=${settings.rerunFile}`),
    ...settings.execArgv,
  ];
}

class FileTest extends Test {
  #held = [];
  #hasTests = false;
  #hasFailedTests = false;
  #hasSummary = false;

  /**
   * @param {{ variables: object, workers: boolean[], onLoad?: (file: string) => void }} launch `workers` says which ids
   * are taken. `onLoad` is told of each module that the process loads.
   */
  constructor(root, name, launch) {
    super(root, name, {}, undefined, { line: 1, column: 1, file: path.resolve(root.settings.cwd, name) });
    Object.assign(this, { launch, earlierPass: undefined, rerunKey: undefined });
  }

  isSelected() {
    return true;
  }

  async execute() {
    const { workers } = this.launch;
    const slot = workers.includes(false) ? workers.indexOf(false) : workers.length;
    workers[slot] = true;
    this.fail(await this.runStep(new Step(this), () => this.#runProcess(slot + 1), { signal: this.root.settings.signal }));
    workers[slot] = false;
  }

  async #runProcess(workerId) {
    const { settings } = this.root;
    const { variables, onLoad } = this.launch;
    const { file } = this.location;
    const env = { ...(settings.env ?? process.env), ...variables, NODE_TEST_CONTEXT: "child-v8", NODE_TEST_WORKER_ID: workerId };
    const stdio = ["ignore", "pipe", "pipe"];
    if (onLoad !== undefined) [stdio[WATCHER_DESCRIPTOR], env.GLOWPLUG_WATCHER] = ["pipe", WATCHER_DESCRIPTOR];
    const child = require("child_process").spawn(process.execPath, [...optionsFor(settings, workerId), file, ...settings.argv], { cwd: settings.cwd, env, stdio });
    this.cleanUps.push(() => child.kill(require("internal/options").valueOf("watch-kill-signal")?.toUpperCase()));
    readEvents(child.stdout, (event) => this.#receive(event), (message) => this.#receive({ type: "test:stdout", data: { file: this.name, message } }));
    readLines(child.stderr, (message) => this.#receive({ type: "test:stderr", data: { file: this.name, message } }));
    if (onLoad !== undefined) require("internal/command/watch").readLoadedFiles(child.stdio[WATCHER_DESCRIPTOR], onLoad);
    const [exitCode, signal] = await require("events").once(child, "close");
    if (exitCode === 0) return;
    const isExplained = this.#hasFailedTests && this.#hasSummary;
    throw Object.assign(testFailure("test failed", isExplained ? "subtestsFailed" : "testCodeFailure"), { exitCode, signal });
  }

  #receive({ type, data }) {
    if (this.hasEnded) return;
    data.entryFile = this.location.file;
    if (type === "test:pass" || type === "test:fail") this.#hasTests = true;
    if (type === "test:fail" && !data.todo) this.#hasFailedTests = true;
    if (type === "test:summary") this.#hasSummary = true;
    if (IMMEDIATE_EVENTS.includes(type)) return this.root.emit(type, data);
    this.#held.push([type, data]);
    this.root.flush();
  }

  flush() {
    for (const [type, data] of this.#held.splice(0)) this.root.emit(type, data);
  }

  /** The file is shown as a test only if its own tests do not tell the whole story. */
  report() {
    const isTold = this.failure === undefined ? this.#hasTests : this.failure.failureType === "subtestsFailed";
    if (!isTold) super.report();
  }
}

module.exports = { FileTest };
