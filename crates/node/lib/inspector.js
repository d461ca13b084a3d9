// <https://nodejs.org/api/inspector.html>

const native = binding("inspector");
const EventEmitter = require("internal/emitter");
const { codedError, validate } = require("internal/errors");
const { listen, state } = require("internal/inspector");
const resources = require("internal/snapshot/resources");

const { parse, stringify } = JSON;

/** By the number of each connected session. */
const receivers = new Map();
const receive = (number, message) => receivers.get(number)?.(parse(message));

class Session extends EventEmitter {
  #number;
  #lastId = 0;
  #callbacks = new Map();

  connect() {
    if (this.#number !== undefined) throw codedError(Error, "ERR_INSPECTOR_ALREADY_CONNECTED", "The inspector session is already connected");
    this.#number = native.connect(receive);
    receivers.set(this.#number, (message) => this.#receive(message));
    resources.opened(this, "connected inspector session");
    state.isInUse = true;
  }

  connectToMainThread() {
    if (require("internal/worker/thread").id !== 0) throw require("internal/errors").unsupported("inspector sessions between threads");
    throw codedError(Error, "ERR_INSPECTOR_NOT_WORKER", "Current thread is not a worker");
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
  if (listen(port == null ? undefined : validate.integer(port, "port", 0, 65535), host == null ? undefined : validate.string(host, "host")) && waits) native.waitForDebugger();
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
