// Properties whose values are made on first use.

const getters = new WeakSet();

/** Reading it calls `make` once; after that, or after an assignment, it is a plain property. */
function defineLazily(object, key, make, enumerable = true) {
  const set = (value) => Reflect.defineProperty(object, key, { value, writable: true, enumerable, configurable: true });
  const get = () => {
    const value = make();
    set(value);
    return value;
  };
  getters.add(get);
  Object.defineProperty(object, key, { get, set, enumerable, configurable: true });
}

/** A function that gives the result of one call to `make`. */
function once(make) {
  let value;
  return () => (value ??= make());
}

module.exports = { defineLazily, isLazyGetter: (getter) => getters.has(getter), once };
