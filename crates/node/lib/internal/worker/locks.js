// `navigator.locks`: <https://w3c.github.io/web-locks/>. All threads share the table, which is in `src/threads/locks.rs`.

const native = binding("ports");
const { codedError, validate } = require("internal/errors");
const { DOMException } = require("internal/events/exception");
const { onAbort } = require("internal/events/target");
const { exposeAsInterface } = require("internal/webidl");
const { oncePerProcess } = require("internal/snapshot/state");
const { Link } = require("internal/worker/link");

const KEY = Symbol("key");

function requireKey(key) {
  if (key !== KEY) throw codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
}

class Lock {
  #name;
  #mode;

  constructor(key, name, mode) {
    requireKey(key);
    [this.#name, this.#mode] = [name, mode];
  }

  get name() {
    return this.#name;
  }

  get mode() {
    return this.#mode;
  }
}

/** By id, this thread's requests: `{ isHeld, onGranted, onStolen }`. */
const requests = new Map();

/** News says only that something has changed. */
function review() {
  const [held, pending] = native.listLocks().map((list) => new Set(list.map(([id]) => id)));
  for (const [id, request] of [...requests]) {
    if (pending.has(id)) continue;
    if (!request.isHeld) request.onGranted();
    request.isHeld = true;
    if (!held.has(id)) request.onStolen();
  }
  news().referenced = requests.values().some(({ isHeld }) => !isHeld);
}

const news = oncePerProcess(() => {
  const link = new Link(native.createReceiver(), { onMessage: review });
  link.start();
  return link;
});

function checkRequest(name, { mode = "exclusive", ifAvailable = false, steal = false, signal }) {
  validate.oneOf(`${mode}`, "options.mode", ["exclusive", "shared"]);
  validate.abortSignal(signal, "options.signal")?.throwIfAborted();
  const complaint =
    (name.startsWith("-") && "Lock name may not start with hyphen") ||
    (ifAvailable && steal && "ifAvailable and steal are mutually exclusive") ||
    (steal && `${mode}` !== "exclusive" && 'mode: "shared" and steal are mutually exclusive') ||
    (signal && (steal || ifAvailable) && "signal cannot be used with steal or ifAvailable");
  if (complaint) throw new DOMException(complaint, "NotSupportedError");
  return { mode: `${mode}`, ifAvailable: Boolean(ifAvailable), steal: Boolean(steal), signal };
}

class LockManager {
  constructor(key) {
    requireKey(key);
  }

  async request(given, options, callback = undefined) {
    if (callback === undefined) [options, callback] = [undefined, options];
    const name = `${given}`;
    validate.function(callback, "callback");
    const { mode, ifAvailable, steal, signal } = checkRequest(name, validate.object(options ?? {}, "options"));
    const id = native.requestLock(news().end, name, mode === "shared", ifAvailable, steal);
    if (id === undefined) return Promise.resolve(null).then(callback);
    const { promise, resolve, reject } = Promise.withResolvers();
    const subscription = signal && onAbort(signal, () => reject(signal.reason));
    function onGranted() {
      subscription?.[Symbol.dispose]();
      Promise.try(callback, new Lock(KEY, name, mode)).then(resolve, reject);
    }
    requests.set(id, { isHeld: false, onGranted: require("async_hooks").AsyncResource.bind(onGranted, "LOCKS"), onStolen: () => reject(new DOMException("The operation was aborted", "AbortError")) });
    news().referenced = true;
    try {
      return await promise;
    } finally {
      requests.delete(id);
      native.releaseLock(id);
      news().referenced = requests.values().some(({ isHeld }) => !isHeld);
    }
  }

  async query() {
    const describe = ([, name, isShared, thread]) => ({ name, mode: isShared ? "shared" : "exclusive", clientId: `node-${process.pid}-${thread}` });
    const [held, pending] = native.listLocks().map((list) => list.map(describe));
    return { held, pending };
  }
}

[Lock, LockManager].forEach(exposeAsInterface);

module.exports = { locks: new LockManager(KEY) };
