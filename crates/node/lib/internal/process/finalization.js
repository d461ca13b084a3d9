// `process.finalization`: callbacks at the end of the process, for objects that are still alive then.

const { validate } = require("internal/errors");

/** @type {Record<"exit" | "beforeExit", Set<{ target: WeakRef<object>, callback: Function }>>} */
const entries = { exit: new Set(), beforeExit: new Set() };
const listeners = { exit: () => finalize("exit"), beforeExit: () => finalize("beforeExit") };
const collected = new FinalizationRegistry(([event, entry]) => drop(event, entry));

function drop(event, entry) {
  if (entries[event].delete(entry) && entries[event].size === 0) process.removeListener(event, listeners[event]);
}

function finalize(event) {
  for (const entry of [...entries[event]]) {
    const target = entries[event].has(entry) ? entry.target.deref() : undefined;
    drop(event, entry);
    if (target !== undefined) entry.callback.call(undefined, target, event);
  }
}

function register(event, target, callback) {
  if (typeof target !== "function") validate.object(target, "obj");
  const entry = { target: new WeakRef(target), callback: validate.function(callback, "callback") };
  if (entries[event].add(entry).size === 1) process.on(event, listeners[event]);
  collected.register(target, [event, entry]);
}

module.exports = {
  register: (target, callback) => register("exit", target, callback),
  registerBeforeExit: (target, callback) => register("beforeExit", target, callback),
  unregister(target) {
    for (const [event, all] of Object.entries(entries)) for (const entry of all) if (entry.target.deref() === target) drop(event, entry);
  },
};
