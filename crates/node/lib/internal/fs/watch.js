// `fs.watch` over the system's notifications, and `fs.watchFile` by polling.

const native = binding("fs_watch");
const files = binding("fs");
const EventEmitter = require("internal/emitter");
const { isFailure, unsupported, validate } = require("internal/errors");
const { checked, encodeName, joinName, toOptions, toPath } = require("internal/fs/arguments");
const { UV_DIRENT_DIR } = require("internal/fs/constants");
const { toStats } = require("internal/fs/stats");
const loop = require("internal/loop");
const resources = require("internal/snapshot/resources");
const { state } = require("internal/snapshot/state");
const { oncePerProcess } = require("internal/snapshot/state");
const { basename, resolve } = require("path");
const timers = require("timers");

/** The callbacks of each watch, by its id. Users may have few queues, so all watchers share one. */
const subscribers = new Map();
const queue = oncePerProcess(() => {
  const fd = checked(native.open(), "watch");
  loop.watch(fd, () => {
    for (const [id, isRename, name] of native.take(fd)) for (const deliver of subscribers.get(id) ?? []) loop.defer(deliver, isRename, name);
  });
  return fd;
});

/** Gives a function that ends the subscription. */
function subscribe(path, callback) {
  const id = checked(native.add(queue(), path), "watch", path);
  // Deferred work runs in the context of whoever made the queue, not that of this watcher.
  const deliver = require("async_hooks").AsyncLocalStorage.bind(callback);
  subscribers.set(id, (subscribers.get(id) ?? new Set()).add(deliver));
  return () => {
    if (!subscribers.get(id).delete(deliver) || subscribers.get(id).size > 0) return;
    subscribers.delete(id);
    native.remove(queue(), id);
  };
}

class FSWatcher extends EventEmitter {
  #hold = new loop.Hold(true);
  /** By the path within the watched folder. */
  #stops = new Map();
  #root;
  #options;

  constructor(root, options) {
    super();
    [this.#root, this.#options] = [root, options];
    this.#add("", false);
    this.#hold.referenced = options.persistent ?? true;
    this.#hold.active = true;
    resources.opened(this, "file watcher", root);
  }

  #add(relative, announces) {
    const path = relative === "" ? this.#root : joinName(this.#root, relative);
    this.#stops.set(`${relative}`, subscribe(path, (isRename, name) => this.#notice(relative, isRename, name)));
    const listing = this.#options.recursive ? files.readdir(path) : -1;
    if (isFailure(listing)) return;
    listing[0].forEach((name, index) => {
      // What was put in a new folder before it was watched has had no event.
      if (announces) this.#notice(relative, true, name);
      else if (listing[1][index] === UV_DIRENT_DIR) this.#addInner(joinName(relative, name), false);
    });
  }

  #addInner(relative, announces) {
    try {
      this.#add(relative, announces);
    } catch (error) {
      if (error.code !== "ENOENT") loop.defer(() => this.emit("error", error));
    }
  }

  #notice(folder, isRename, name) {
    if (!this.#hold.active || (name === undefined && folder !== "")) return;
    const relative = name === undefined ? basename(`${this.#root}`) : joinName(folder, name);
    this.emit("change", isRename ? "rename" : "change", encodeName(relative, this.#options.encoding));
    if (!this.#options.recursive || !isRename || name === undefined || !this.#hold.active) return;
    for (const [inner, stop] of this.#stops.has(`${relative}`) ? this.#stops : []) {
      if (`${inner}/`.startsWith(`${relative}/`)) (stop(), this.#stops.delete(inner));
    }
    const fields = files.lstat(joinName(this.#root, relative));
    if (!isFailure(fields) && toStats(fields).isDirectory()) this.#addInner(relative, true);
  }

  close() {
    if (!this.#hold.active) return;
    this.#hold.active = false;
    resources.closed(this);
    for (const stop of this.#stops.values()) stop();
    process.nextTick(() => this.emit("close"));
  }

  ref() {
    this.#hold.referenced = true;
    return this;
  }

  unref() {
    this.#hold.referenced = false;
    return this;
  }
}

function watch(path, given, listener = typeof given === "function" ? given : undefined) {
  if (!native.open) throw unsupported("fs.watch on this system");
  const options = toOptions(given);
  const watcher = new FSWatcher(toPath(path, "filename"), options);
  if (listener) watcher.on("change", listener);
  if (options.signal?.aborted) watcher.close();
  options.signal?.addEventListener("abort", () => watcher.close(), { once: true });
  return watcher;
}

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
    resources.closed(this);
    timers.clearInterval(this.#timer);
    process.nextTick(() => this.emit("stop"));
  }

  ref() {
    this.#timer.ref();
    return this;
  }

  unref() {
    this.#timer.unref();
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

module.exports = { unwatchFile, watch, watchFile };
