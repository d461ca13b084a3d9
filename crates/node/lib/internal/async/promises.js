// Makes an activity of each promise, while an async hook wants that.

const { Activity } = require("internal/async/activities");
const hooks = require("internal/async/hooks");
const promiseHooks = require("internal/async/promise_hooks");

/** @type {WeakMap<Promise<unknown>, Activity>} */
const activities = new WeakMap();

function add(promise, triggerId) {
  const activity = new Activity(promise, triggerId, true);
  activities.set(promise, activity);
  return activity;
}

/** A promise that is older than the hooks gets an id when it is first met, and no `init`. */
const activityOf = (promise) => activities.get(promise) ?? add(promise);

/** The promise whose reaction is running, if hooks heard of its start. */
let reacting;
let stopListening;
let isWanted = false;

const CALLBACKS = {
  init: (promise, parent) => add(promise, parent && activityOf(parent).id).announce("PROMISE").finishWhenCollected(),
  before: (promise) => (reacting = activityOf(promise)).enter(),
  after(promise) {
    activities.get(promise)?.leave();
    reacting = undefined;
    review();
  },
  settled: (promise) => hooks.tell("promiseResolve", true, activityOf(promise).id),
};

/** A reaction that has been entered must be left, so the last hook's going takes effect only after it. */
function review() {
  if (isWanted) stopListening ??= promiseHooks.listen(CALLBACKS, true);
  else if (reacting === undefined) stopListening = void stopListening?.();
}

function trackPromises(isOn) {
  isWanted = isOn;
  review();
}

module.exports = { trackPromises };
