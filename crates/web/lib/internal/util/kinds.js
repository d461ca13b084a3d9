const native = binding("inspect");

/** By number. */
const names = [];
/** The runtime's own proxies, which stand for objects that are not proxies in Node. */
const disguised = new WeakSet();

/** @type {(value: unknown) => string} What the engine made a value as, such as "Map". It is empty for a primitive. */
function kindOf(value) {
  const kind = (names[native.kindNumber(value)] ??= native.kindOf(value));
  return kind === "Proxy" && disguised.has(value) ? "Ordinary" : kind;
}

/** @type {(target: object, traps: ProxyHandler<object>) => object} A proxy that `kindOf` takes for an ordinary object. */
function disguisedProxy(target, traps) {
  // eslint-disable-next-line no-restricted-syntax -- The caller may add traps later.
  const proxy = new Proxy(target, Object.setPrototypeOf(traps, null));
  binding("cloning").markAsPlain(proxy);
  disguised.add(proxy);
  return proxy;
}

module.exports = { disguisedProxy, kindOf };
