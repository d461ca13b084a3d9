// `fs.watch` over the system's notifications.

const native = binding("fs_watch");
const files = binding("fs");
const EventEmitter = require("internal/emitter");
const { check, codedError, invalidType, invalidValue, isFailure, unsupported, validate } = require("internal/errors");
const { checked, encodeName, joinName, throwIfAborted, toOptions, toPath } = require("internal/fs/arguments");
const { UV_DIRENT_DIR } = require("internal/fs/constants");
const { toStats } = require("internal/fs/stats");
const loop = require("internal/loop");
const resources = require("internal/snapshot/resources");
const { oncePerProcess } = require("internal/snapshot/state");
const { isRegExp } = require("internal/util/types");
const { basename } = require("path");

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
  const id = check(native.add(queue(), path), "watch", { path: `${path}`, filename: `${path}` });
  // Deferred work runs in the context of whoever made the queue, not that of this watcher.
  const deliver = require("async_hooks").AsyncLocalStorage.bind(callback);
  subscribers.set(id, (subscribers.get(id) ?? new Set()).add(deliver));
  return () => {
    if (!subscribers.get(id).delete(deliver) || subscribers.get(id).size > 0) return;
    subscribers.delete(id);
    native.remove(queue(), id);
  };
}

/** @returns {(relative: string) => boolean} The test for one member of the `ignore` option. */
function toIgnoreTest(rule, name) {
  if (typeof rule === "function") return rule;
  if (isRegExp(rule)) return (relative) => relative.search(rule) >= 0;
  if (typeof rule !== "string") throw invalidType(name, "one of type string or function or an instance of RegExp", rule);
  if (rule === "") throw invalidValue(name, rule, "must be a non-empty string");
  const matches = require("internal/path/glob").matcherFor(rule);
  // A pattern with no slash applies in every folder.
  return rule.includes("/") ? matches : (relative) => matches(basename(relative));
}

function toWatchOptions(given) {
  const { encoding, ignore, persistent, recursive, signal, throwIfNoEntry } = toOptions(given);
  const rules = Array.isArray(ignore) ? ignore : ignore == null ? [] : [ignore];
  const tests = rules.map((rule, index) => toIgnoreTest(rule, rules === ignore ? `options.ignore[${index}]` : "options.ignore"));
  return {
    encoding,
    signal,
    isIgnored: (relative) => tests.some((test) => test(`${relative}`)),
    persistent: validate.boolean(persistent ?? true, "options.persistent"),
    recursive: validate.boolean(recursive ?? false, "options.recursive"),
    throwIfNoEntry: validate.boolean(throwIfNoEntry ?? true, "options.throwIfNoEntry"),
  };
}

class FSWatcher extends EventEmitter {
  #hold = new loop.Hold(true, () => ({ name: "FSEventWrap", owner: this }));
  /** By the path within the watched folder. */
  #stops = new Map();
  #root;
  #options;

  constructor(root, options) {
    super();
    [this.#root, this.#options] = [root, options];
    try {
      this.#add("", false);
    } catch (error) {
      if (options.throwIfNoEntry || error.code !== "ENOENT") throw error;
      return;
    }
    this.#hold.referenced = options.persistent;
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
    if (this.#options.isIgnored(relative)) return;
    try {
      this.#add(relative, announces);
    } catch (error) {
      if (error.code !== "ENOENT") loop.defer(() => this.emit("error", error));
    }
  }

  #notice(folder, isRename, name) {
    if (!this.#hold.active || (name === undefined && folder !== "")) return;
    const relative = name === undefined ? basename(`${this.#root}`) : joinName(folder, name);
    if (this.#options.isIgnored(relative)) return;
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
  const options = toWatchOptions(given);
  const watcher = new FSWatcher(toPath(path, "filename"), options);
  if (listener) watcher.on("change", listener);
  if (options.signal?.aborted) watcher.close();
  else if (options.signal) {
    const subscription = require("internal/events/target").onAbort(options.signal, () => watcher.close());
    watcher.once("close", () => subscription[Symbol.dispose]());
  }
  return watcher;
}

const DEFAULT_MAX_QUEUE = 2048;

/** `watch` of `fs/promises`. */
async function* watchAsIterable(path, given = {}) {
  const { maxQueue = DEFAULT_MAX_QUEUE, overflow = "ignore", signal } = toOptions(validate.object(given, "options"));
  validate.integer(maxQueue, "options.maxQueue");
  validate.oneOf(overflow, "options.overflow", ["ignore", "error", "throw"]);
  throwIfAborted(signal);
  /** The events that wait for the reader, and what ended the watch. */
  const queued = [];
  let [failure, wake] = [undefined, undefined];
  const watcher = watch(path, given, (eventType, filename) => {
    if (queued.length < maxQueue) queued.push({ __proto__: null, eventType, filename });
    else if (overflow === "ignore") process.emitWarning("fs.watch maxQueue exceeded");
    else failure = codedError(Error, "ERR_FS_WATCH_QUEUE_OVERFLOW", `fs.watch() queued more than ${maxQueue} events`);
    wake?.();
  });
  watcher.on("close", () => wake?.()).on("error", (error) => {
    failure = error;
    wake?.();
  });
  try {
    for (;;) {
      throwIfAborted(signal);
      if (failure) throw failure;
      if (queued.length > 0) yield queued.shift();
      else await new Promise((resolve) => (wake = resolve));
    }
  } finally {
    watcher.close();
  }
}

module.exports = { watch, watchAsIterable };
