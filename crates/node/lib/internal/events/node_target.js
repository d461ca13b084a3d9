// <https://nodejs.org/api/events.html#class-nodeeventtarget>: an `EventTarget` with the methods of an emitter.

const { validate } = require("internal/errors");
const { CustomEvent, EventTarget, TAKES_VALUE, dispatchValue, limitOf, limits, listenersOf, removeAll } = require("internal/events/target");

class NodeEventTarget extends EventTarget {
  on(type, listener) {
    this.addEventListener(type, listener, { [TAKES_VALUE]: true });
    return this;
  }

  once(type, listener) {
    this.addEventListener(type, listener, { [TAKES_VALUE]: true, once: true });
    return this;
  }

  off(type, listener, options = undefined) {
    this.removeEventListener(type, listener, options);
    return this;
  }

  removeAllListeners(type) {
    for (const each of type === undefined ? this.eventNames() : [`${type}`]) removeAll(this, each);
    return this;
  }

  emit(type, detail) {
    const hasListeners = this.listenerCount(validate.string(type, "type")) > 0;
    dispatchValue(this, type, detail, () => new CustomEvent(type, { detail }));
    return hasListeners;
  }

  eventNames() {
    return [...listenersOf(this).keys()];
  }

  listenerCount(type) {
    return listenersOf(this).get(`${type}`)?.length ?? 0;
  }

  getMaxListeners() {
    return limitOf(this);
  }

  setMaxListeners(count) {
    limits.set(this, validate.integer(count === Infinity ? 0 : count, "n", 0));
  }
}

for (const [alias, name] of [["addListener", "on"], ["removeListener", "off"]]) {
  Object.defineProperty(NodeEventTarget.prototype, alias, Object.getOwnPropertyDescriptor(NodeEventTarget.prototype, name));
}

module.exports = { NodeEventTarget };
