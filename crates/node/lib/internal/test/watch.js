// `--test --watch`: a test file runs again when it or a module that it has loaded changes, and a new one runs when it appears.

const fs = require("fs");
const path = require("path");
const { QUIET_TIME } = require("internal/command/watch");
const { findTestFiles } = require("internal/test/discovery");
const { testFailure } = require("internal/test/failure");
const { clearTimeout, setTimeout } = require("timers");

class TestWatcher {
  #root;
  #runInProcesses;
  #known;
  /** By a module's path: the test files that have loaded it. */
  #dependents = new Map();
  #folders = new Map();
  #stale = new Set();
  #timer;
  #round = Promise.resolve();
  #running = [];

  constructor(root, files, runInProcesses) {
    [this.#root, this.#runInProcesses, this.#known] = [root, runInProcesses, new Set(files)];
    this.#watchFolder(root.settings.cwd);
    this.#round = this.#run(files);
  }

  /** Editors save by replacing a file, so it is the folder that is watched. */
  #watchFolder(folder) {
    if (this.#folders.has(folder) || !fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
    this.#folders.set(folder, fs.watch(folder, (_, name) => this.#noteChange(path.join(folder, name))));
  }

  #noteLoad(test, file) {
    this.#dependents.set(file, (this.#dependents.get(file) ?? new Set()).add(test));
    this.#watchFolder(path.dirname(file));
  }

  #noteChange(file) {
    for (const test of this.#dependents.get(file) ?? []) this.#stale.add(test);
    // It may be a new folder, or one that has been replaced.
    this.#folders.get(file)?.close();
    this.#folders.delete(file);
    if (path.basename(file) !== "node_modules") this.#watchFolder(file);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#runStale(), QUIET_TIME);
  }

  #runStale() {
    const all = findTestFiles(this.#root.settings);
    const isDue = (test) => this.#stale.has(test) || !this.#known.has(test);
    // A round that is under way is cut short, and its files run again.
    const due = all.some(isDue) ? all.filter((test) => isDue(test) || this.#running.includes(test)) : [];
    this.#known = new Set(all);
    this.#stale.clear();
    if (due.length === 0) return;
    this.#root.cancelChildren(testFailure("a file has changed", "testAborted"));
    this.#round = this.#round.then(() => {
      this.#root.startAgain();
      this.#root.emit("test:watch:restarted");
      return this.#run(due);
    });
  }

  async #run(files) {
    this.#running = files;
    for (const test of files) this.#noteLoad(test, path.resolve(this.#root.settings.cwd, test));
    this.#root.summarize(await this.#runInProcesses(this.#root, files, (test, file) => this.#noteLoad(test, file)));
    this.#running = [];
    this.#root.emit("test:watch:drained");
  }

  async stop() {
    clearTimeout(this.#timer);
    await this.#round;
    for (const watcher of this.#folders.values()) watcher.close();
    clearTimeout(this.#timer);
  }
}

/** It ends only when the run's signal is aborted. */
async function watchTests(root, files, runInProcesses) {
  const { signal } = root.settings;
  const watcher = new TestWatcher(root, files, runInProcesses);
  if (!signal?.aborted) await new Promise((resolve) => signal?.addEventListener("abort", resolve));
  await watcher.stop();
}

module.exports = { watchTests };
