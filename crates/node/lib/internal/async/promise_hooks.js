// <https://nodejs.org/api/v8.html#promise-hooks>. The engine has one callback for each event, which these hooks share.

const engine = binding("engine");
const { invalidType } = require("internal/errors");
const { guard } = require("internal/ticks");

const EVENTS = ["init", "before", "after", "settled"];

/** By event. A list is replaced rather than changed, since a hook may stop another. */
const listeners = { init: [], before: [], after: [], settled: [] };

/** An error in a hook is an uncaught exception, and does not reach the code that made or settled the promise. */
function relayFor(event) {
  const list = listeners[event];
  if (list.length === 0) return undefined;
  return (...args) => list.forEach(({ callback, mayThrow }) => (mayThrow ? callback(...args) : guard(callback, undefined, args)));
}

/**
 * @param {Partial<Record<string, Function>>} callbacks
 * @param {boolean} mayThrow The runtime's own callbacks let a stack overflow through to the program.
 * @returns {() => void} It stops them.
 */
function listen(callbacks, mayThrow) {
  const added = EVENTS.filter((event) => callbacks[event] !== undefined).map((event) => [event, { callback: callbacks[event], mayThrow }]);
  const change = (edit) => {
    for (const [event, listener] of added) listeners[event] = edit(listeners[event], listener);
    engine.setPromiseHooks(...EVENTS.map(relayFor));
  };
  change((list, listener) => [...list, listener]);
  return () => change((list, listener) => list.filter((other) => other !== listener));
}

function checked(event, callback) {
  // An asynchronous hook would make a promise, and so call itself for ever.
  if (typeof callback !== "function" || callback[Symbol.toStringTag]?.startsWith("Async")) throw invalidType(`${event}Hook`, "of type function", callback);
  return callback;
}

const on = (event) => (callback) => listen({ [event]: checked(event, callback) }, false);

function createHook(callbacks = {}) {
  const stops = EVENTS.filter((event) => callbacks[event]).map((event) => [event, checked(event, callbacks[event])]).map(([event, callback]) => on(event)(callback));
  return () => stops.forEach((stop) => stop());
}

module.exports = { listen, promiseHooks: { createHook, onAfter: on("after"), onBefore: on("before"), onInit: on("init"), onSettled: on("settled") } };
