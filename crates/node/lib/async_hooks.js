// <https://nodejs.org/api/async_hooks.html>. The design is in `internal/async/activities.js`.

const { running, startTracking } = require("internal/async/activities");
const hooks = require("internal/async/hooks");
const { trackPromises } = require("internal/async/promises");
const { AsyncResource } = require("internal/async/resource");
const { AsyncLocalStorage } = require("internal/async/storage");
const { codedError, invalidValue, validate } = require("internal/errors");

class AsyncHook {
  #hook = { receiver: this };

  constructor(callbacks) {
    for (const event of hooks.EVENTS) {
      const callback = (this.#hook[event] = callbacks[event]);
      if (callback !== undefined && typeof callback !== "function") throw codedError(TypeError, "ERR_ASYNC_CALLBACK", `hook.${event} must be a function`);
    }
    const { trackPromises: tracksPromises = true } = callbacks;
    this.#hook.tracksPromises = validate.boolean(tracksPromises, "trackPromises");
    if (!tracksPromises && callbacks.promiseResolve) throw invalidValue("trackPromises", false, "must not be false when promiseResolve is enabled");
  }

  #setEnabled(isEnabled) {
    hooks.setEnabled(this.#hook, isEnabled);
    trackPromises(hooks.arePromisesTracked());
    return this;
  }

  enable() {
    startTracking();
    return this.#setEnabled(true);
  }

  disable() {
    return this.#setEnabled(false);
  }
}

/** A program that asks which activity is running needs the later ones told apart, even if it has no hook. */
function current() {
  startTracking();
  return running();
}

/** The types that the runtime gives its activities of input and output, and promises. */
const PROVIDERS = [
  "NONE", "HTTPCLIENTREQUEST", "HTTPINCOMINGMESSAGE", "IOHANDLE", "IOREQUEST", "PIPEWRAP", "PROCESSWRAP", "PROMISE", "TCPSERVERWRAP", "TCPWRAP", "TTYWRAP",
];

module.exports = {
  AsyncLocalStorage,
  AsyncResource,
  asyncWrapProviders: Object.freeze({ __proto__: null, ...Object.fromEntries(PROVIDERS.map((type, index) => [type, index])) }),
  createHook: (callbacks) => new AsyncHook(callbacks),
  executionAsyncId: () => current().id,
  triggerAsyncId: () => current().triggerId,
  executionAsyncResource: () => current().resource,
};
