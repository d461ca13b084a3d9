// The message channel between a parent and its fork.
//
// A message whose `cmd` starts with "NODE_" is the runtime's own. A socket or a server travels as a descriptor beside a
// "NODE_HANDLE" message, in the form that Node uses, so the other process may be either runtime.

const { close, duplicate } = binding("handle");
const { Buffer } = require("buffer");
const FORMATS = require("internal/child/formats");
const { BareDescriptor, describePassed, revivePassed } = require("internal/child/passing");
const { briefSystemError, check, codedError, invalidType, validate } = require("internal/errors");
const { adopt } = require("internal/handle");
const loop = require("internal/loop");
const resources = require("internal/snapshot/resources");
const { nextTick } = require("internal/ticks");

/** `send` gives `false` once this many bytes wait to be sent. */
const MAX_BACKLOG = 128 * 1024;

class Channel {
  #target;
  #handle;
  #format;
  #isWanted;
  #onClosed;
  /** Messages wait here for a listener, each with its socket or server. */
  #unheard = [];
  /** What the program has asked for, if it has. */
  #isReferenced;
  /** For each connection that the other process now has, the function that tells its server of its end. */
  #sentConnections = new Map();
  #lastKey = 0;

  constructor(target, fd, serialization, isWanted, onClosed) {
    [this.#target, this.#isWanted, this.#onClosed] = [target, isWanted, onClosed];
    this.#format = FORMATS[serialization]((message) => this.#onMessage(message));
    this.#handle = adopt(fd);
    this.#handle.received = [];
    this.reviewHold();
    this.#handle.startReading((chunk) => (chunk === null || typeof chunk === "number" ? this.#close() : this.#format.read(chunk)));
    resources.opened(this, "socket");
  }

  reviewHold(isReferenced = this.#isReferenced) {
    this.#isReferenced = isReferenced;
    this.#handle.referenced = isReferenced ?? this.#isWanted();
  }

  deliverUnheard() {
    this.#unheard.forEach(() => nextTick(() => this.#emitNext()));
  }

  #emitNext() {
    if (this.#unheard.length > 0 && this.#target.listenerCount("message") > 0) this.#target.emit("message", ...this.#unheard.shift());
  }

  #deliver(message, passed) {
    if (typeof message?.cmd === "string" && message.cmd.startsWith("NODE_")) return nextTick(() => this.#target.emit("internalMessage", message, passed));
    this.#unheard.push([message, passed]);
    return nextTick(() => this.#emitNext());
  }

  #onMessage(message) {
    const command = message?.cmd;
    if (command === "NODE_HANDLE") this.#deliver(message.msg, this.#takePassed(message));
    else if (command === "NODE_SOCKET_CLOSED") this.#forgetConnection(message.key);
    else if (command !== "NODE_HANDLE_ACK") this.#deliver(message, undefined);
  }

  #takePassed(envelope) {
    const [fd, { type, key }] = [this.#handle.received.shift(), envelope];
    // Node waits for this before it sends the next.
    if (type !== "descriptor") this.#post({ cmd: "NODE_HANDLE_ACK" });
    if (fd === undefined) return undefined;
    const passed = revivePassed(fd, envelope);
    if (type === "net.Socket" && key !== undefined) require("internal/net/socket").whenClosed(passed, () => this.#post({ cmd: "NODE_SOCKET_CLOSED", key }));
    return passed;
  }

  #forgetConnection(key) {
    this.#sentConnections.get(key)?.();
    this.#sentConnections.delete(key);
  }

  /** Gives the bytes of a message that has a socket or a server, the descriptor to go with them, and whether that is only lent. */
  #wrap(message, passed, keepsOpen) {
    const [original, description] = describePassed(passed);
    if (original === undefined) return [this.#format.write(message)];
    const isGivenUp = description.type === "net.Socket" && !keepsOpen;
    const key = isGivenUp && passed.server ? `${++this.#lastKey}` : undefined;
    const bytes = Buffer.from(this.#format.write({ cmd: "NODE_HANDLE", ...description, msg: message, key }));
    if (passed instanceof BareDescriptor && passed.staysOpen) return [bytes, original, true];
    const fd = check(duplicate(original), "dup");
    const onClosed = isGivenUp ? require("internal/net/socket").surrender(passed) : null;
    if (key !== undefined) this.#sentConnections.set(key, onClosed);
    return [bytes, fd];
  }

  #post(message) {
    if (this.#target.connected) this.send(message, undefined, false, () => {});
  }

  /** Gives whether there is room for more. */
  send(message, passed, keepsOpen, callback) {
    const [data, fd, isLent] = passed ? this.#wrap(message, passed, keepsOpen) : [this.#format.write(message)];
    this.#handle.write(data, (failure) => {
      if (fd !== undefined && !isLent) close(fd);
      // With no callback, a peer that goes while a message is on its way is reported by "disconnect".
      if (callback) nextTick(callback, failure === undefined ? null : briefSystemError(failure, "write"));
    }, fd);
    return this.#handle.backlogSize < MAX_BACKLOG;
  }

  /** Messages that are on their way are sent first. */
  disconnect() {
    this.#target.connected = false;
    if (this.#handle.backlogSize === 0) this.#close();
    else this.#handle.write("", () => this.#close());
  }

  #close() {
    if (this.#handle.fd < 0) return;
    Object.assign(this.#target, { connected: false, channel: null });
    this.#handle.received.splice(0).forEach((fd) => close(fd));
    this.#handle.close();
    resources.closed(this);
    for (const key of this.#sentConnections.keys()) this.#forgetConnection(key);
    nextTick(() => this.#target.emit("disconnect"));
    loop.deferClosing(this.#onClosed);
  }
}

function checkMessage(message) {
  if (message === undefined) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "message" argument must be specified');
  if (!["string", "object", "number", "boolean"].includes(typeof message)) {
    throw invalidType("message", "one of type string, object, number, or boolean", message);
  }
}

/** Gives `target` its `send`, `disconnect`, `connected` and `channel`. `isWanted` says whether an idle channel keeps the process alive. */
function openChannel(target, fd, serialization, isWanted, onClosed) {
  const channel = new Channel(target, fd, serialization, isWanted, onClosed);
  target.on("removeListener", () => channel.reviewHold()).on("newListener", (type) => {
    if (type === "message") channel.deliverUnheard();
    if (type === "message" || type === "disconnect") nextTick(() => channel.reviewHold());
  });

  Object.assign(target, {
    connected: true,
    channel: { fd, ref: () => channel.reviewHold(true), unref: () => channel.reviewHold(false) },

    send(message, passed, options, callback) {
      if (typeof passed === "function") [passed, options, callback] = [undefined, undefined, passed];
      else if (typeof options === "function") [options, callback] = [undefined, options];
      if (options !== undefined) validate.object(options, "options");
      if (typeof callback !== "function") callback = undefined;
      if (target.connected) {
        checkMessage(message);
        return channel.send(message, passed, options?.keepOpen, callback);
      }
      nextTick(callback ?? ((error) => target.emit("error", error)), codedError(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed"));
      return false;
    },

    disconnect() {
      if (target.connected) channel.disconnect();
      else target.emit("error", codedError(Error, "ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"));
    },
  });
}

function connectToParent() {
  const { NODE_CHANNEL_FD: fd, NODE_CHANNEL_SERIALIZATION_MODE: serialization } = process.env;
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  binding("child").closeOnExec(Number(fd));
  const hasListeners = () => process.listenerCount("message") + process.listenerCount("disconnect") > 0;
  openChannel(process, Number(fd), serialization === "advanced" ? "advanced" : "json", hasListeners, () => {});
  if (!Object.hasOwn(process.env, "NODE_UNIQUE_ID")) return;
  const workerId = Number(process.env.NODE_UNIQUE_ID);
  delete process.env.NODE_UNIQUE_ID;
  require("internal/cluster/inside").becomeWorker(workerId);
}

module.exports = { connectToParent, openChannel };
