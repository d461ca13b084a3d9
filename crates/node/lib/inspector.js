// <https://nodejs.org/api/inspector.html>

const native = binding("inspector");
const EventEmitter = require("internal/emitter");
const { codedError, validate } = require("internal/errors");
const { listen, prepareForSessions } = require("internal/inspector");
const { queueMicrotask } = require("internal/ticks");
const resources = require("internal/snapshot/resources");

const { parse, stringify } = JSON;

const LOOPBACK = /^(localhost|127\.[\d.]+|\[?::1\]?)$/i;
const PUBLIC_WARNING = "The inspector is listening on an address that other machines may reach. Whoever can connect to it can run any code in this process.";

/** By the number of each connected session. */
const receivers = new Map();
const receive = (number, message) => receivers.get(number)?.(parse(message));

class Session extends EventEmitter {
  #number;
  #lastId = 0;
  #callbacks = new Map();

  connect() {
    this.#connect(false, (message) => this.#receive(message));
  }

  connectToMainThread() {
    if (require("internal/worker/thread").id === 0) throw codedError(Error, "ERR_INSPECTOR_NOT_WORKER", "Current thread is not a worker");
    // Its messages come between any two instructions, where no listener of the program's may run.
    this.#connect(true, (message) => queueMicrotask(() => this.#receive(message)));
  }

  #connect(isToMainThread, onMessage) {
    if (this.#number !== undefined) throw codedError(Error, "ERR_INSPECTOR_ALREADY_CONNECTED", "The inspector session is already connected");
    this.#number = native.connect(receive, isToMainThread);
    receivers.set(this.#number, onMessage);
    resources.opened(this, "connected inspector session");
    prepareForSessions();
  }

  #receive(message) {
    const callback = this.#callbacks.get(message.id);
    this.#callbacks.delete(message.id);
    try {
      if (message.method !== undefined) {
        this.emit(message.method, message);
        this.emit("inspectorNotification", message);
      } else if (message.error) {
        callback?.(codedError(Error, "ERR_INSPECTOR_COMMAND", `Inspector error ${message.error.code}: ${message.error.message}`));
      } else {
        callback?.(null, message.result);
      }
    } catch (error) {
      process.emitWarning(error);
    }
  }

  post(method, params, callback) {
    validate.string(method, "method");
    if (!callback && typeof params === "function") [params, callback] = [undefined, params];
    if (params) validate.object(params, "params");
    if (callback) validate.function(callback, "callback");
    if (this.#number === undefined) throw codedError(Error, "ERR_INSPECTOR_NOT_CONNECTED", "Session is not connected");
    const id = ++this.#lastId;
    this.#callbacks.set(id, callback);
    native.post(this.#number, stringify({ id, method, params }));
  }

  disconnect() {
    if (this.#number === undefined) return;
    native.disconnect(this.#number);
    receivers.delete(this.#number);
    resources.closed(this);
    this.#number = undefined;
    for (const callback of this.#callbacks.values()) if (callback) process.nextTick(callback, codedError(Error, "ERR_INSPECTOR_CLOSED", "Session was closed"));
    this.#callbacks.clear();
  }
}

function open(port, host, waits) {
  if (native.url() !== undefined) {
    throw codedError(Error, "ERR_INSPECTOR_ALREADY_ACTIVATED", "Inspector is already activated. Close it with inspector.close() before activating it again.");
  }
  if (port != null) validate.integer(port, "port", 0, 65535);
  if (host && !LOOPBACK.test(validate.string(host, "host"))) process.emitWarning(PUBLIC_WARNING, "SecurityWarning");
  if (listen(port ?? undefined, host || undefined) && waits) native.waitForDebugger();
  return { __proto__: null, [Symbol.dispose]: () => native.close() };
}

function waitForDebugger() {
  if (native.url() === undefined) throw codedError(Error, "ERR_INSPECTOR_NOT_ACTIVE", "Inspector is not active");
  native.waitForDebugger();
}

const reporter = (kind) => (...values) => native.reportConsoleCall(kind, values);

module.exports = {
  Session,
  open,
  close: () => native.close(),
  url: () => native.url(),
  waitForDebugger,
  console: {
    ...Object.fromEntries(["log", "info", "debug", "error", "dir", "dirxml", "table", "trace", "clear"].map((kind) => [kind, reporter(kind)])),
    warn: reporter("warning"),
    group: reporter("startGroup"),
    groupCollapsed: reporter("startGroupCollapsed"),
    groupEnd: reporter("endGroup"),
    profile: (title = "") => native.startConsoleProfile(`${title}`),
    profileEnd: (title = "") => native.endConsoleProfile(`${title}`),
  },
};
