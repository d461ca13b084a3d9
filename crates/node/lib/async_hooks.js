// <https://nodejs.org/api/async_context.html>
//
// The engine's async context is `undefined`, or a map from each storage to its store. A map never changes once it is set.

const { asyncContext, setAsyncContext } = binding("engine");
const { codedError, unsupported, validate } = require("internal/errors");

function runIn(context, callback, receiver, args) {
  const outer = asyncContext();
  setAsyncContext(context);
  try {
    return Reflect.apply(callback, receiver, args);
  } finally {
    setAsyncContext(outer);
  }
}

class AsyncLocalStorage {
  #defaultValue;
  #name;
  /** Its key in contexts. `disable` changes it, which hides every store that was set before. */
  #key = {};

  constructor(options = {}) {
    this.#defaultValue = validate.object(options, "options").defaultValue;
    this.#name = `${options.name ?? ""}`;
  }

  get name() {
    return this.#name;
  }

  getStore() {
    const context = asyncContext();
    return context?.has(this.#key) ? context.get(this.#key) : this.#defaultValue;
  }

  enterWith(store) {
    setAsyncContext(new Map(asyncContext()).set(this.#key, store));
  }

  /** Only this storage is put back afterwards: another one may have been entered meanwhile. */
  withScope(store) {
    const outer = this.getStore();
    let isOpen = true;
    const dispose = () => {
      if (isOpen) this.enterWith(outer);
      isOpen = false;
    };
    this.enterWith(store);
    return { dispose, [Symbol.dispose]: dispose };
  }

  run(store, callback, ...args) {
    const scope = this.withScope(store);
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      scope.dispose();
    }
  }

  exit(callback, ...args) {
    return this.run(undefined, callback, ...args);
  }

  disable() {
    this.#key = {};
  }

  static bind(callback) {
    return AsyncResource.bind(callback);
  }

  static snapshot() {
    const context = asyncContext();
    return (callback, ...args) => runIn(context, callback, undefined, args);
  }
}

/** Only an `AsyncResource` has an id. Everything else runs as the top level does. */
const TOP_LEVEL = { id: 1, triggerId: 0, resource: {} };
let running = TOP_LEVEL;
let lastId = TOP_LEVEL.id;

class AsyncResource {
  #context = asyncContext();
  #identity;

  constructor(type, options = undefined) {
    validate.string(type, "type");
    const triggerId = (typeof options === "number" ? options : options?.triggerAsyncId) ?? running.id;
    if (!Number.isSafeInteger(triggerId) || triggerId < -1) throw codedError(RangeError, "ERR_INVALID_ASYNC_ID", `Invalid triggerAsyncId value: ${triggerId}`);
    this.#identity = { id: ++lastId, triggerId, resource: this };
  }

  runInAsyncScope(callback, receiver, ...args) {
    const outer = running;
    running = this.#identity;
    try {
      return runIn(this.#context, callback, receiver, args);
    } finally {
      running = outer;
    }
  }

  bind(callback, receiver) {
    const resource = this;
    function bound(...args) {
      return resource.runInAsyncScope(callback, receiver === undefined ? this : receiver, ...args);
    }
    return Object.defineProperty(bound, "length", { value: validate.function(callback, "fn").length });
  }

  /** It only tells hooks, and there can be none. */
  emitDestroy() {
    return this;
  }

  asyncId() {
    return this.#identity.id;
  }

  triggerAsyncId() {
    return this.#identity.triggerId;
  }

  static bind(callback, type, receiver) {
    return new AsyncResource(type || callback?.name || "bound-anonymous-fn").bind(callback, receiver);
  }
}

/** Packages make a hook as they load, and enable it only if asked to. */
function createHook(callbacks) {
  for (const name of ["init", "before", "after", "destroy", "promiseResolve"]) {
    if (callbacks[name] !== undefined && typeof callbacks[name] !== "function") throw codedError(TypeError, "ERR_ASYNC_CALLBACK", `hook.${name} must be a function`);
  }
  return {
    enable() {
      throw unsupported("async_hooks.createHook");
    },
    disable() {
      return this;
    },
  };
}

module.exports = {
  AsyncLocalStorage,
  AsyncResource,
  createHook,
  executionAsyncId: () => running.id,
  triggerAsyncId: () => running.triggerId,
  executionAsyncResource: () => running.resource,
};
