// The hooks that are enabled, and how each is told of an event. `activities.js` decides when.

const options = require("internal/options");

const EVENTS = ["init", "before", "after", "destroy", "promiseResolve"];

/** @typedef {{ receiver: object, tracksPromises: boolean } & Partial<Record<string, Function>>} Hook It has a callback for some of `EVENTS`. */

/** @type {Hook[]} Replaced rather than changed, since a hook may enable or disable another. */
let enabled = [];

function setEnabled(hook, isEnabled) {
  if (enabled.includes(hook) !== isEnabled) enabled = isEnabled ? [...enabled, hook] : enabled.filter((other) => other !== hook);
}

const isStackOverflow = (error) => error instanceof RangeError && error.message === "Maximum call stack size exceeded";

/** As Node documents, nothing may catch a hook's error: the hooks after it have missed an event, so their records are wrong. */
function die(error) {
  process._rawDebug(typeof error?.stack === "string" ? error.stack : `Error: ${String(error)}`);
  if (options.has("abort-on-uncaught-exception")) process.abort();
  process.exit(1);
}

function tell(event, isPromise, ...args) {
  for (const hook of enabled) {
    if (hook[event] === undefined || (isPromise && !hook.tracksPromises)) continue;
    try {
      Reflect.apply(hook[event], hook.receiver, args);
    } catch (error) {
      // The program has used up the stack, and the hook was only the last to need it.
      if (isStackOverflow(error)) throw error;
      die(error);
    }
  }
}

module.exports = {
  EVENTS,
  setEnabled,
  tell,
  isAnyEnabled: () => enabled.length > 0,
  isHeard: (event) => enabled.some((hook) => hook[event] !== undefined),
  arePromisesTracked: () => enabled.some((hook) => hook.tracksPromises),
};
