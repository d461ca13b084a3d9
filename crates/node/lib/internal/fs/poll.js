// `fs.watchFile`, which polls.

const files = binding("fs");
const EventEmitter = require("internal/emitter");
const { isFailure, validate } = require("internal/errors");
const { toOptions, toPath } = require("internal/fs/arguments");
const { toStats } = require("internal/fs/stats");
const loop = require("internal/loop");
const resources = require("internal/snapshot/resources");
const { state } = require("internal/snapshot/state");
const { resolve } = require("path");
const timers = require("timers");

/** A missing file has these. */
const NO_FIELDS = new Array(19).fill(0);
/** Reading a file changes its time of access, which is no change to report. */
const fingerprint = (fields) => fields.toSpliced(11, 2).join();

class StatWatcher extends EventEmitter {
  #timer;

  constructor(path, { bigint, interval = 5007, persistent = true }) {
    super();
    const look = () => [files.stat(path)].map((fields) => (isFailure(fields) ? NO_FIELDS : fields))[0];
    let last = look();
    const report = (now, before) => this.emit("change", toStats(now, bigint), toStats(before, bigint));
    if (last === NO_FIELDS) loop.defer(report, last, last);
    this.#timer = timers.setInterval(() => {
      const before = last;
      last = look();
      if (fingerprint(last) !== fingerprint(before)) report(last, before);
    }, validate.integer(interval, "interval", 0, 2 ** 32 - 1));
    if (!persistent || state.isBuilding) this.unref();
    resources.opened(this, "file watcher", path);
  }

  stop() {
    if (this.#timer === undefined) return;
    resources.closed(this);
    timers.clearInterval(this.#timer);
    this.#timer = undefined;
    process.nextTick(() => this.emit("stop"));
  }

  ref() {
    this.#timer?.ref();
    return this;
  }

  unref() {
    this.#timer?.unref();
    return this;
  }
}

const polled = new Map();

function watchFile(given, options, listener = options) {
  const path = resolve(`${toPath(given)}`);
  validate.function(listener, "listener");
  if (!polled.has(path)) polled.set(path, new StatWatcher(path, toOptions(options)));
  return polled.get(path).on("change", listener);
}

function unwatchFile(given, listener) {
  const path = resolve(`${toPath(given)}`);
  const watcher = typeof listener === "function" ? polled.get(path)?.off("change", listener) : polled.get(path)?.removeAllListeners("change");
  if (watcher?.listenerCount("change") !== 0) return;
  watcher.stop();
  polled.delete(path);
}

module.exports = { unwatchFile, watchFile };
