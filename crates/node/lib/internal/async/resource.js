// <https://nodejs.org/api/async_context.html#class-asyncresource>

const { asyncContext, setAsyncContext } = binding("engine");
const { Activity, running } = require("internal/async/activities");
const hooks = require("internal/async/hooks");
const { codedError, validate } = require("internal/errors");

class AsyncResource {
  #context = asyncContext();
  #activity;

  constructor(type, options = undefined) {
    validate.string(type, "type");
    const triggerId = (typeof options === "number" ? options : options?.triggerAsyncId) ?? running().id;
    if (!Number.isSafeInteger(triggerId) || triggerId < -1) throw codedError(RangeError, "ERR_INVALID_ASYNC_ID", `Invalid triggerAsyncId value: ${triggerId}`);
    this.#activity = new Activity(this, triggerId);
    if (!hooks.isAnyEnabled()) return;
    if (type === "") throw codedError(TypeError, "ERR_ASYNC_TYPE", 'Invalid name for async "type": ');
    this.#activity.announce(type);
    if (!options?.requireManualDestroy) this.#activity.finishWhenCollected();
  }

  runInAsyncScope(callback, receiver, ...args) {
    const outer = asyncContext();
    setAsyncContext(this.#context);
    try {
      return this.#activity.callNested(callback, receiver, args);
    } finally {
      setAsyncContext(outer);
    }
  }

  bind(callback, receiver) {
    const resource = this;
    function bound(...args) {
      return resource.runInAsyncScope(callback, receiver === undefined ? this : receiver, ...args);
    }
    return Object.defineProperty(bound, "length", { value: validate.function(callback, "fn").length });
  }

  emitDestroy() {
    this.#activity.finish();
    return this;
  }

  asyncId() {
    return this.#activity.id;
  }

  triggerAsyncId() {
    return this.#activity.triggerId;
  }

  static bind(callback, type, receiver) {
    return new AsyncResource(type || callback?.name || "bound-anonymous-fn").bind(callback, receiver);
  }
}

module.exports = { AsyncResource };
