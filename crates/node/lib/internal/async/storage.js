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

  /** Gives a function that leaves the store again. */
  #enter(store) {
    const [outerContext, outerStore] = [asyncContext(), this.getStore()];
    this.enterWith(store);
    const entered = asyncContext();
    // Going back to the old map leaves no key behind. But a storage that has been entered meanwhile must keep its store.
    return () => (asyncContext() === entered ? setAsyncContext(outerContext) : this.enterWith(outerStore));
  }

  withScope(store) {
    let leave = this.#enter(store);
    function dispose() {
      leave?.();
      leave = undefined;
    }
    return { dispose, [Symbol.dispose]: dispose };
  }

  run(store, callback, ...args) {
    const leave = this.#enter(store);
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      leave();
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
