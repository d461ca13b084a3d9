// <https://nodejs.org/api/async_context.html#class-asynclocalstorage>
//
// The engine's async context is `undefined`, or a map from each storage to its store. A map never changes once it is set.

const { asyncContext, setAsyncContext } = binding("engine");
const { AsyncResource } = require("internal/async/resource");
const { validate } = require("internal/errors");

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

module.exports = { AsyncLocalStorage };
