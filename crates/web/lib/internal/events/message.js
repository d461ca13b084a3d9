// MessageEvent.

const { codedError } = require("internal/coded_errors");
const { Event } = require("internal/events/target");
const { exposeAsInterface, unwrapped } = require("internal/webidl");

function checkPort(port, name) {
  if (require("internal/host").isPort(port)) return port;
  const shown = require("internal/inspect/inspect").inspect(port);
  throw new TypeError(`MessageEvent constructor: Expected eventInitDict.${name} ("${shown}") to be an instance of MessagePort.`);
}

function toPorts(ports) {
  if (typeof ports?.[Symbol.iterator] !== "function") {
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", `MessageEvent constructor: eventInitDict.ports (${String(ports)}) is not iterable.`);
  }
  return Object.freeze(Array.from(ports, (port, index) => checkPort(port, `ports[${index}]`)));
}

const NO_PORTS = Object.freeze([]);

/** An event of the runtime's, whose data may also be `undefined`. */
let createMessageEvent;

class MessageEvent extends Event {
  #fields;

  static {
    createMessageEvent = (type, data, ports = NO_PORTS, origin = "") => {
      const event = new MessageEvent(type);
      event.#fields.origin = origin;
      event.#fields.data = data;
      event.#fields.ports = ports;
      return event;
    };
  }

  constructor(type, options = undefined) {
    super(...arguments);
    const { data = null, origin = "", lastEventId = "", source = null, ports } = options ?? {};
    this.#fields = {
      data,
      origin: `${origin}`.toWellFormed(),
      lastEventId: `${lastEventId}`,
      source: source === null ? null : checkPort(source, "source"),
      ports: ports === undefined ? NO_PORTS : toPorts(ports),
    };
  }

  get data() {
    return unwrapped(this).#fields.data;
  }

  get origin() {
    return unwrapped(this).#fields.origin;
  }

  get lastEventId() {
    return unwrapped(this).#fields.lastEventId;
  }

  get source() {
    return unwrapped(this).#fields.source;
  }

  get ports() {
    return unwrapped(this).#fields.ports;
  }

  initMessageEvent(type, bubbles = false, cancelable = false, ...[data, origin, lastEventId, source, ports]) {
    this.initEvent(type, bubbles, cancelable);
    this.#fields = new MessageEvent(type, { data, origin, lastEventId, source, ports }).#fields;
  }
}
exposeAsInterface(MessageEvent);

module.exports = { MessageEvent, createMessageEvent };
