// MessagePort and MessageChannel.

const native = binding("ports");
const { cloneError, defineCloning } = require("internal/clone/clone");
const { codedError } = require("internal/errors");
const { createMessageEvent } = require("internal/events/message");
const { NodeEventTarget } = require("internal/events/node_target");
const { Event, LISTENERS_CHANGED, defineHandler, dispatchValue, listenersOf } = require("internal/events/target");
const loop = require("internal/loop");
const { state: snapshot } = require("internal/snapshot/state");
const { INSPECT, unwrapped } = require("internal/webidl");
const { CLOSED, EMPTY, Link } = require("internal/worker/link");

/** Gives a subclass's private fields to an object that is already made. */
function Adopting(owner) {
  return owner;
}

/** A port's or a broadcast channel's link. In a `WeakMap`, each closed port would stay until a full collection. */
class Linked extends Adopting {
  #link;

  constructor(owner, link) {
    super(owner);
    this.#link = link;
  }

  static find(owner) {
    return Object(owner) === owner && #link in owner ? owner.#link : undefined;
  }
}

const setLink = (owner, link) => void new Linked(owner, link);

function linkOf(owner, className = "MessagePort") {
  const link = Linked.find(owner) ?? Linked.find(unwrapped(owner));
  if (link === undefined) throw codedError(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${className}`);
  return link;
}

const portFor = (end) => (end.port ??= new Port(end));
const portsAmong = (attachments) => Object.freeze(attachments.filter((item) => item.isPort).map(portFor));

/** Has a link's messages dispatched as events of `target`. */
function connect(target, end, onClose) {
  const link = new Link(end, {
    onMessage: (data, attachments) => dispatchValue(target, "message", data, () => createMessageEvent("message", data, portsAmong(attachments))),
    onError: (error) => dispatchValue(target, "messageerror", error, () => createMessageEvent("messageerror", error)),
    onClose,
    owner: target,
  });
  setLink(target, link);
  return link;
}

/** A list of what the iterable gives, or `undefined` if it is not one. */
function listOf(iterable) {
  if (Array.isArray(iterable)) return iterable;
  const iterator = typeof iterable === "object" && typeof iterable?.[Symbol.iterator] === "function" ? iterable[Symbol.iterator]() : undefined;
  return typeof iterator?.next === "function" ? [...Iterator.from(iterator)] : undefined;
}

/** From the second argument of a `postMessage`. */
function transferListOf(given) {
  if (given == null) return undefined;
  const refusal = (name) => codedError(TypeError, "ERR_INVALID_ARG_TYPE", `Optional ${name} argument must be an iterable`);
  if (Object(given) !== given) throw refusal("transferList");
  const list = listOf(given);
  if (list !== undefined || given.transfer === undefined) return list;
  const transfer = listOf(given.transfer);
  if (transfer === undefined) throw refusal("options.transfer");
  return transfer;
}

let isPort;

/** Programs know it as `MessagePort`, but cannot construct it. */
class Port extends NodeEventTarget {
  #link;

  static {
    isPort = (value) => Object(value) === value && #link in value;
  }

  constructor(end) {
    super();
    this.#link = connect(this, end, () => announceClosing(this));
    if (snapshot.isBuilding) require("internal/worker/saving").keepAcrossSnapshot(this.#link);
  }

  postMessage(value, transfer = undefined) {
    if (arguments.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", "Not enough arguments to MessagePort.postMessage");
    const list = transferListOf(transfer);
    if (list?.includes(this)) throw cloneError("Transfer list contains source port");
    if (!linkOf(this).post(value, list)) process.emitWarning("The target port was posted to itself, and the communication channel was lost");
  }

  start() {
    linkOf(this).start();
  }

  close(callback) {
    if (typeof callback === "function") this.once("close", callback);
    linkOf(this).close();
  }

  ref() {
    linkOf(this).referenced = true;
  }

  unref() {
    linkOf(this).referenced = false;
  }

  hasRef() {
    return linkOf(this).referenced;
  }

  /** It runs, and keeps the process alive, for as long as it has listeners for messages. */
  [LISTENERS_CHANGED](type, wasAdded) {
    const [link, count] = [linkOf(this), listenersOf(this).get(type)?.length ?? 0];
    if (type === "close") link.listen();
    if (type !== "message" || count !== (wasAdded ? 1 : 0)) return;
    link.referenced = wasAdded;
    if (wasAdded) link.start();
    else link.stop();
  }

  [INSPECT](_depth, options, inspect) {
    const link = Linked.find(this);
    return link === undefined ? this : `MessagePort ${inspect({ active: !link.isFinished, refed: link.referenced }, options)}`;
  }
}

const announceClosing = (port) => dispatchValue(port, "close", undefined, () => new Event("close"));

function MessagePort() {
  throw codedError(TypeError, "ERR_CONSTRUCT_CALL_INVALID", "Illegal constructor");
}
Object.setPrototypeOf(MessagePort, NodeEventTarget).prototype = Object.assign(Port.prototype, { constructor: MessagePort });
Object.defineProperty(Port.prototype, Symbol.toStringTag, { value: "MessagePort", configurable: true });
for (const type of ["message", "messageerror"]) defineHandler(Port.prototype, type);

defineCloning(MessagePort, {
  file: "internal/worker/port",
  check(port) {
    if (linkOf(port).isClosing) throw cloneError("MessagePort in transfer list is already detached");
  },
  describe: (port, parcel) => parcel.attach(linkOf(port).end),
  commit(port) {
    linkOf(port).release().port = undefined;
    if (listenersOf(port).has("close")) loop.deferClosing(announceClosing, port);
  },
  revive: (index, attachments) => portFor(attachments[index]),
});

function MessageChannel() {
  if (new.target === undefined) throw codedError(TypeError, "ERR_CONSTRUCT_CALL_REQUIRED", "Cannot call constructor without `new`");
  [this.port1, this.port2] = native.createPair().map(portFor);
}
Object.defineProperty(MessageChannel.prototype, Symbol.toStringTag, { value: "MessageChannel", configurable: true });

function requireLink(port) {
  const link = Linked.find(port);
  if (link === undefined) throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", 'The "port" argument must be a MessagePort instance');
  return link;
}

function receiveMessageOnPort(port) {
  const message = requireLink(port).receiveNow();
  return message === EMPTY || message === CLOSED ? undefined : { message };
}

module.exports = { MessageChannel, MessagePort, connect, isPort, linkOf, portFor, receiveMessageOnPort, requireLink, setLink, transferListOf };
