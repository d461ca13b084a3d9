// The global object of a context, which mirrors its sandbox.
//
// It is a proxy over two objects. The *sandbox* is asked first and takes every change. The realm's own global object, here
// `builtIns`, has the standard globals, and is the proxy's target.
//
// A proxy may call a property non-configurable only if its target agrees. So `builtIns` also holds:
// - each variable and function that a script declares, though the sandbox's property for it stays configurable;
// - a copy of each non-configurable property of the sandbox, which is brought up to date whenever it is described.
//
// The engine does the plainest reads and assignments itself (`vm/src/execution/ic/sandbox.rs`), so `read` and `assign` must agree with it.

const { disguisedProxy } = require("internal/util/kinds");

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

/** This is how the engine defines a script's `var` or function. */
const isDeclaration = ({ writable, enumerable, configurable }) => writable && enumerable && configurable === false;

/** Whether `key` is in the sandbox. What all objects inherit does not count, since the context has its own of those. */
function isInSandbox(sandbox, key) {
  if (!(key in Object.prototype)) return key in sandbox;
  for (let link = sandbox; link !== null && link !== Object.prototype; link = Object.getPrototypeOf(link)) {
    if (Object.hasOwn(link, key)) return true;
  }
  return false;
}

/** @type {(builtIns: object, sandbox: object) => object} */
function mirror(builtIns, sandbox) {
  /** Scripts know the sandbox only as their global object. */
  const seenInside = (value) => (value === sandbox ? global : value);

  /** Whether the key's value is the sandbox's. It never is for one that cannot change, such as `undefined`. */
  function isMirrored(key) {
    const held = getOwnPropertyDescriptor(builtIns, key);
    return (held?.configurable !== false || held.writable !== false) && isInSandbox(sandbox, key);
  }

  function read(key, receiver) {
    if (!isMirrored(key) && key in builtIns) return Reflect.get(builtIns, key, receiver);
    return seenInside(sandbox[key]);
  }

  function assign(key, value) {
    const held = getOwnPropertyDescriptor(builtIns, key);
    const isShared = isMirrored(key);
    if (!isShared && held?.writable === false) return false;
    // The global object's prototypes may have a setter for it.
    if (!isShared && held === undefined && key in builtIns) return Reflect.set(builtIns, key, value, global);
    // A sandbox that takes no new properties leaves them to the realm.
    if (!Reflect.set(sandbox, key, value)) return !isShared && Reflect.set(builtIns, key, value);
    // A declared variable outlives the sandbox's property.
    if (held?.configurable === false && held.writable) builtIns[key] = value;
    return true;
  }

  /** @returns {PropertyDescriptor | undefined} */
  function describe(key) {
    const given = getOwnPropertyDescriptor(sandbox, key);
    if (given === undefined) return getOwnPropertyDescriptor(builtIns, key);
    if ("value" in given) given.value = seenInside(given.value);
    if (!given.configurable && defineProperty(builtIns, key, given)) return given;
    const held = getOwnPropertyDescriptor(builtIns, key);
    if (held?.configurable !== false) return given;
    if (held.writable && "value" in given) builtIns[key] = held.value = given.value;
    return held;
  }

  /** A variable reaches the sandbox when it is first assigned, and a function at once. */
  function declare(key, descriptor) {
    if (!defineProperty(builtIns, key, descriptor)) return false;
    if (descriptor.value !== undefined) assign(key, descriptor.value);
    return true;
  }

  function define(key, descriptor) {
    const current = describe(key);
    if (isDeclaration(descriptor)) return declare(key, descriptor);
    if (current?.configurable === false && !defineProperty(builtIns, key, descriptor)) return false;
    if (!Object.hasOwn(sandbox, key)) {
      if (!Object.isExtensible(sandbox)) return defineProperty(builtIns, key, descriptor);
      if (current?.configurable === false && !current.writable) return true;
      // What the descriptor leaves out stays as it was.
      if (current !== undefined) defineProperty(sandbox, key, { ...current, configurable: true });
    }
    if (!defineProperty(sandbox, key, descriptor)) return false;
    describe(key);
    return true;
  }

  const global = disguisedProxy(builtIns, {
    has: (_, key) => key in builtIns || isInSandbox(sandbox, key),
    get: (_, key, receiver) => read(key, receiver),
    // An object that only inherits from the global one gets the property itself.
    set: (_, key, value, receiver) => (receiver === global ? assign(key, value) : Reflect.set(isMirrored(key) ? sandbox : builtIns, key, value, receiver)),
    getOwnPropertyDescriptor: (_, key) => describe(key),
    defineProperty: (_, key, descriptor) => define(key, descriptor),
    deleteProperty: (_, key) => describe(key)?.configurable !== false && deleteProperty(sandbox, key) && deleteProperty(builtIns, key),
    ownKeys: () => [...new Set([...ownKeys(builtIns), ...ownKeys(sandbox)])],
    // The sandbox could still grow.
    preventExtensions: () => false,
  });
  return global;
}

module.exports = { mirror };
