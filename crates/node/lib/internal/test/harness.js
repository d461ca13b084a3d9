// Ties the tests that a process declares to that process: to its uncaught errors, its exit code and its end.

const path = require("path");
const { inspect } = require("internal/inspect/inspect");
const { beforeSaving } = require("internal/snapshot/state");
const { isTestFailure, testFailure } = require("internal/test/failure");
const { Root } = require("internal/test/root");
const { isChild, settingsOfCommandLine } = require("internal/test/settings");
const { Step } = require("internal/test/step");
const { setImmediate } = require("timers");

/** @type {Root | undefined} Where a test goes that is declared outside any other. */
let current;

beforeSaving(() => {
  current = undefined;
});

function describeStray(root, error, step, kind) {
  const shown = Error.isError(error) ? `${error}` : inspect(error);
  const outcome = `triggered an ${kind} event`;
  if (step === undefined) {
    return `Error: A resource generated asynchronous activity after the test ended. This activity created the error "${shown}" which ${outcome}, caught by the test runner.`;
  }
  const { test, hookKind, location } = step;
  const subject = hookKind === undefined ? `Test "${test.name}"` : `Test hook "${hookKind}"`;
  const place = location === undefined ? "" : ` at ${path.relative(root.settings.cwd, location.file)}:${location.line}:${location.column}`;
  return `Error: ${subject}${place} generated asynchronous activity after the test ended. This activity created the error "${shown}" and would have caused the test to fail, but instead ${outcome}.`;
}

/** An error that nothing catches fails the test that it came from. Gives the function that ends this. */
function catchStrayErrors(root) {
  const removers = ["uncaughtException", "unhandledRejection"].map((kind) => {
    const listener = (error) => {
      const step = Step.current();
      if (step?.isOver === false) return step.end(isTestFailure(error) ? error : testFailure(error, kind));
      // An error at the top level of a file means that some of its tests were never declared.
      if (step === undefined && root.started.length === 0) return crash(error);
      root.diagnostics.push(describeStray(root, error, step, kind));
      root.isSuccess = false;
      process.exitCode = 1;
    };
    process.on(kind, listener);
    return () => process.off(kind, listener);
  });
  const stop = () => removers.forEach((remove) => remove());
  function crash(error) {
    stop();
    require("internal/uncaught").handleUncaught(error, binding("engine").lastThrowExcerpt());
  }
  return stop;
}

/**
 * Makes `root` the home of this process's tests.
 * @returns {Promise<void>} It settles when no more can come: the event loop is empty, or an exit is forced.
 */
function attach(root, isLoading = () => false) {
  const { promise, resolve } = Promise.withResolvers();
  const stopCatching = catchStrayErrors(root);
  const pending = testFailure("Promise resolution is still pending but the event loop has already resolved", "cancelledByParent");
  let [afterHooks, isFinishing] = [Promise.resolve(), false];
  const runAfterHooks = () => (afterHooks = afterHooks.then(() => root.runAfterHooks()));
  async function finish() {
    // A hook that waits for nothing is stopped, and a later turn of the loop goes on from there.
    for (const step of root.steps) step.end(pending);
    setImmediate(() => {});
    if (isFinishing) return;
    isFinishing = true;
    root.cancelChildren(pending);
    await runAfterHooks();
    process.off("beforeExit", finish);
    stopCatching();
    resolve();
  }
  // The hooks cannot wait for the loop to be empty, since they may be what closes a server.
  root.onDrained = () => setImmediate(async () => {
    if (!root.isDrained || isLoading() || isFinishing) return;
    if (root.hooks.after.length > 0) await runAfterHooks();
    if (root.settings.forceExit && root.isDrained) await afterHooks.then(finish);
  });
  process.on("beforeExit", finish);
  current = root;
  return promise;
}

/** Has the process end, once the reporters are done, as the run's outcome says. */
async function conclude(root, closeReporters) {
  if (!root.isSuccess) process.exitCode = 1;
  await closeReporters();
  if (root.settings.forceExit) process.exit();
}

/** For a file that is run as a program, by its user or by the runner. */
function startOwnRun() {
  const settings = settingsOfCommandLine();
  const root = new Root(settings, settings.only || !isChild());
  Object.assign(root, { entryFile: process.argv[1], isReportingToRunner: isChild() });
  const closeReporters = isChild() ? require("internal/test/wire").sendEventsOf(root) : require("internal/test/reporting").attachReporters(root);
  const coverage = settings.coverage && require("internal/test/coverage").coverageOfThisProcess(settings);
  if (settings.globalSetupPath !== undefined) root.gate = root.setUpGlobally();
  attach(root, require("internal/modules/entry").isEntryPending).then(async () => {
    await (await root.gate)?.();
    root.summarize(coverage);
    await conclude(root, closeReporters);
  });
  require("internal/modules/entry").onEntrySettled(() => root.onDrained());
  // A program that exits by itself must not hide a failure that has come before.
  process.on("exit", () => {
    if (!root.isSuccess) process.exitCode ||= 1;
  });
  return root;
}

/** The test or suite whose code is running, or else the root. */
const currentParent = () => Step.current()?.test ?? current ?? startOwnRun();

module.exports = { attach, conclude, currentParent };
