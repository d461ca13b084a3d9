// Running test files: `run` of `node:test`, and the command `--test`.

const path = require("path");
const { validate } = require("internal/errors");
const { findTestFiles } = require("internal/test/discovery");
const { testFailure } = require("internal/test/failure");
const { FileTest } = require("internal/test/file");
const { attach, conclude } = require("internal/test/harness");
const { Root, importModule } = require("internal/test/root");
const { isChild, settingsFrom, settingsOfCommandLine } = require("internal/test/settings");
const { Test } = require("internal/test/test");

const coverageModule = () => require("internal/test/coverage");

async function runInProcesses(root, files, onLoad) {
  const { settings } = root;
  const coverage = settings.coverage && coverageModule().coverageOfChildren(settings);
  const [variables, workers] = [coverage?.variables, []];
  root.concurrency = settings.concurrency;
  root.enqueue(files.map((file) => new FileTest(root, file, { variables, workers, onLoad: onLoad && ((loaded) => onLoad(file, loaded)) })));
  await root.whenIdle();
  return coverage;
}

async function runInThisProcess(root, files, loadFirst) {
  const { settings } = root;
  const coverage = settings.coverage && coverageModule().coverageOfThisProcess(settings);
  const loaded = Promise.withResolvers();
  let isLoading = true;
  root.gate = loaded.promise;
  process.env.NODE_TEST_WORKER_ID = "1";
  const finished = attach(root, () => isLoading);
  settings.signal?.addEventListener("abort", () => root.cancelChildren(testFailure(settings.signal.reason, "testAborted")));
  await loadFirst?.();
  for (const name of files) {
    const [file, lastId] = [path.resolve(settings.cwd, name), root.lastId];
    const standIn = (body) => root.adopt(Object.assign(new Test(root, name, {}, body, { line: 1, column: 1, file }), { isSelected: () => true }));
    root.entryFile = file;
    try {
      // A file that awaits one of its tests cannot finish loading before that has run.
      const loading = importModule(require("url").pathToFileURL(file).href, settings.cwd);
      const hurry = require("timers").setImmediate(loaded.resolve);
      await loading.finally(() => require("timers").clearImmediate(hurry));
      if (root.lastId === lastId) standIn(() => {});
    } catch (error) {
      standIn(() => Promise.reject(error));
    }
  }
  isLoading = false;
  loaded.resolve();
  root.onDrained();
  await finished;
  return coverage;
}

async function runFiles(root, files, loadFirst) {
  const { settings } = root;
  const tearDown = await root.setUpGlobally();
  if (settings.watch) {
    await require("internal/test/watch").watchTests(root, files, runInProcesses);
    return void (await tearDown?.());
  }
  const coverage = await (settings.isolation === "none" ? runInThisProcess(root, files, loadFirst) : runInProcesses(root, files));
  await tearDown?.();
  root.summarize(coverage);
}

const rootFor = (settings) => new Root(settings, settings.only || settings.isolation === "none");

/** @returns {import("stream").Readable} A stream of events, each of which it also emits by its type. */
function run(options = {}) {
  const settings = settingsFrom(validate.object(options, "options"));
  const [root, stream] = [rootFor(settings), require("internal/test/reporting").createEventStream()];
  root.listeners.push((event) => stream.deliver(event));
  // A file that runs all the files would otherwise start itself for ever.
  const isRecursive = isChild() && settings.isolation === "process";
  if (isRecursive) process.emitWarning("node:test run() is being called recursively within a test file. skipping running files.");
  const files = isRecursive ? [] : findTestFiles(settings);
  (async () => {
    await settings.setup?.(stream);
    await runFiles(root, files);
  })().then(() => stream.push(null), (error) => stream.destroy(error));
  return stream;
}

/** The files' processes are ended, and the teardown and the reports still happen. The same signal again ends it at once. */
function abortOnSignals(root) {
  const interruption = new (require("internal/events/abort").AbortController)();
  const interrupt = () => {
    const tests = root.started.filter((test) => !test.hasEnded).map((test) => test.identity());
    if (tests.length > 0) root.emit("test:interrupted", { tests });
    root.settings.forceExit = true;
    interruption.abort();
  };
  root.settings.signal = interruption.signal;
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, interrupt);
}

function startCommand() {
  const settings = settingsOfCommandLine();
  const [root, files] = [rootFor(settings), findTestFiles(settings)];
  const missing = settings.globPatterns.filter((pattern) => !/[*?[{(]/.test(pattern) && !require("fs").existsSync(pattern));
  if (missing.length > 0) {
    require("internal/process/stdio").print(2, `Could not find '${missing.join(", ")}'\n`);
    return process.exit(1);
  }
  const closeReporters = require("internal/test/reporting").attachReporters(root);
  if (settings.isolation === "process" || settings.watch) abortOnSignals(root);
  const loadFirst = () => new Promise((resolve) => require("internal/modules/entry").runEntry(resolve));
  runFiles(root, files, loadFirst).then(() => conclude(root, closeReporters));
}

/** Each file's process loads the modules of `--require` and `--import`. The runner needs the first kind too, for reporters. */
function runCommand() {
  const options = require("internal/options");
  if (options.valueOf("test-isolation") !== "none") require("module")._preloadModules(options.allOf("require"));
  try {
    startCommand();
  } catch (error) {
    if (!/^ERR_(?:INVALID_ARG|OUT_OF_RANGE)/.test(error.code)) throw error;
    require("internal/command/refuse").refuse(`${error.message} (${error.code})`, 1);
  }
}

module.exports = { run, runCommand };
