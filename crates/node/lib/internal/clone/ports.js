// MessageChannel, MessagePort and MessageEvent, within one thread.

const { TRANSFER, cloneWithTransfer } = require("internal/clone/clone");
const { codedError } = require("internal/errors");
const { Event, EventTarget, listenersOf } = require("internal/events/target");
const loop = require("internal/loop");

class MessageEvent extends Event {
  constructor(type, options = {}) {
    super(type, options);
    const { data = null, origin = "", lastEventId = "", source = null, ports = [] } = options;
    Object.assign(this, { data, origin, lastEventId, source, ports });
  }
}

/** One end of a channel. Transferring a port gives its end to another port. */
class End {
  queue = [];
  hold = new loop.Hold();
  isStarted = false;
  isClosed = false;
  peer = null;
  port = null;

  deliverOne() {
    if (this.isStarted && this.queue.length > 0) this.port.dispatchEvent(new MessageEvent("message", this.queue.shift()));
  }

  close() {
    if (this.isClosed) return;
    this.isClosed = true;
    loop.defer(() => {
      this.hold.active = false;
      this.queue.length = 0;
      this.port.dispatchEvent(new Event("close"));
    });
  }
}

let endOf;

class MessagePort extends EventTarget {
  #end;
  #onmessage = null;
  /** By type, the event listener that stands for each listener that was given to `on`. */
  #adapters = new Map();

  static {
    endOf = (port) => port.#end;
  }

  constructor(end) {
    if (!(end instanceof End)) throw codedError(TypeError, "ERR_CONSTRUCT_CALL_INVALID", "Illegal constructor");
    super();
    this.#end = end;
    end.port ??= this;
  }

  [TRANSFER]() {
    const successor = new MessagePort(this.#end);
    return [successor, () => {
      Object.assign(this.#end, { port: successor, isStarted: false }).hold.active = false;
      this.#end = Object.assign(new End(), { port: this });
      this.#end.close();
    }];
  }

  postMessage(value, transfer) {
    const [data, ports] = cloneWithTransfer(value, (transfer?.[Symbol.iterator] ? transfer : transfer?.transfer) ?? []);
    const { isClosed, peer } = this.#end;
    if (isClosed) return;
    peer.queue.push({ data, ports });
    loop.defer(() => peer.deliverOne());
  }

  start() {
    const end = this.#end;
    if (!end.isStarted) end.queue.forEach(() => loop.defer(() => end.deliverOne()));
    end.isStarted = true;
  }

  close(callback) {
    if (callback) this.once("close", callback);
    this.#end.isStarted = false;
    this.#end.close();
    this.#end.peer?.close();
  }

  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
    if (type !== "message") return;
    if (this.listenerCount(type) === 1) this.ref();
    this.start();
  }

  removeEventListener(type, listener, options) {
    super.removeEventListener(type, listener, options);
    this.#noticeRemoval();
  }

  #noticeRemoval() {
    if (this.listenerCount("message") === 0) this.#end.hold.active = this.#end.isStarted = false;
  }

  dispatchEvent(event) {
    const result = super.dispatchEvent(event);
    if (event.type === "message") this.#noticeRemoval();
    return result;
  }

  #listen(type, listener, once) {
    const adapter = (event) => listener.call(this, type === "message" ? event.data : event);
    this.#adapters.set(type, (this.#adapters.get(type) ?? new WeakMap()).set(listener, adapter));
    this.addEventListener(type, adapter, { once });
    return this;
  }

  on(type, listener) {
    return this.#listen(type, listener, false);
  }

  once(type, listener) {
    return this.#listen(type, listener, true);
  }

  off(type, listener) {
    this.removeEventListener(type, this.#adapters.get(type)?.get(listener));
    return this;
  }

  removeAllListeners(type) {
    if (type === undefined) listenersOf(this).clear();
    else listenersOf(this).delete(type);
    this.#noticeRemoval();
    return this;
  }

  listenerCount(type) {
    return listenersOf(this).get(type)?.length ?? 0;
  }

  get onmessage() {
    return this.#onmessage;
  }

  set onmessage(listener) {
    this.removeEventListener("message", this.#onmessage);
    this.#onmessage = typeof listener === "function" ? listener : null;
    if (this.#onmessage) this.addEventListener("message", listener);
  }

  ref() {
    this.#end.hold.active = !this.#end.isClosed;
  }

  unref() {
    this.#end.hold.active = false;
  }

  hasRef() {
    return this.#end.hold.active;
  }
}

Object.assign(MessagePort.prototype, { addListener: MessagePort.prototype.on, removeListener: MessagePort.prototype.off });
Object.defineProperty(MessagePort.prototype, Symbol.toStringTag, { value: "MessagePort", configurable: true });

class MessageChannel {
  constructor() {
    const [one, other] = [new End(), new End()];
    [one.peer, other.peer] = [other, one];
    [this.port1, this.port2] = [new MessagePort(one), new MessagePort(other)];
  }
}

function receiveMessageOnPort(port) {
  const next = endOf(port).queue.shift();
  return next && { message: next.data };
}

module.exports = { MessageChannel, MessageEvent, MessagePort, receiveMessageOnPort };
