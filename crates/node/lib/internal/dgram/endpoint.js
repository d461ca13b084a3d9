// A UDP socket's descriptor, and the datagrams that pass through it. It knows nothing of names or events.

const native = binding("datagrams");
const { Buffer } = require("internal/buffer/buffer");
const { errnoOf } = require("internal/errno");
const { isFailure } = require("internal/errors");
const loop = require("internal/loop");
const resources = require("internal/snapshot/resources");
const { oncePerProcess } = require("internal/snapshot/state");

const MAX_DATAGRAM_SIZE = 64 * 1024;
/** After this many, the rest wait for the next turn, so that a flood cannot starve timers. */
const DATAGRAMS_IN_A_ROW = 32;
const readSpace = oncePerProcess(() => Buffer.allocUnsafeSlow(MAX_DATAGRAM_SIZE));

/** Gives a new descriptor that is bound, or a negated error number. */
function openBound(type, address, port, switches) {
  const fd = native.open(type === "udp6");
  if (isFailure(fd)) return fd;
  const names = ["reuseAddr", "reusePort", ...(type === "udp6" ? ["ipv6Only"] : [])].filter((name) => switches[name]);
  const failure = names.map((name) => native.setOption(fd, name, 1)).find(isFailure) ?? native.bind(fd, address, port);
  if (failure !== undefined) binding("handle").close(fd);
  return failure ?? fd;
}

class Endpoint {
  fd = -1;
  hold;
  /** The datagrams that wait for room: `{ bytes, address, port, onSent }`. */
  backlog = [];
  #sendingHold = new loop.Hold();
  #onReceived;
  #isReadScheduled = false;

  /** `onReceived` gets the bytes and the sender, or a negated error number. */
  constructor(owner, onReceived) {
    this.hold = new loop.Hold(true, () => ({ name: "UDPWrap", owner }));
    this.#onReceived = onReceived;
  }

  /** Takes over a bound descriptor. It gives a negated error number if that fails. */
  start(fd) {
    const failure = loop.watch(fd, (isReadable, isWritable) => this.#onReady(isWritable), this.hold);
    if (failure !== undefined) return failure;
    this.fd = fd;
    this.hold.active = true;
    resources.opened(this, "socket");
    return undefined;
  }

  /** An error that a peer has caused makes the socket neither readable nor writable, and a read reports it. */
  #onReady(isWritable) {
    if (isWritable) this.#flush();
    if (!this.#isReadScheduled) this.#read(1);
  }

  /** Each datagram has a callback of its own, so that the next is read even if a listener throws. */
  #read(countInRow) {
    const outcome = this.fd < 0 ? errnoOf("EAGAIN") : native.receive(this.fd, readSpace());
    this.#isReadScheduled = outcome !== errnoOf("EAGAIN");
    if (!this.#isReadScheduled) return;
    if (countInRow < DATAGRAMS_IN_A_ROW) loop.followUp(() => this.#read(countInRow + 1));
    else loop.deferIfAlive(() => this.#read(1));
    if (isFailure(outcome)) this.#onReceived(outcome);
    // As in Node, a message has its `buffer` to itself, which programs hand to a `DataView` or transfer.
    else this.#onReceived(Buffer.from(readSpace().buffer.slice(0, outcome[0])), outcome[1]);
  }

  /** `onSent` may be missing. It is called in a later turn, with the count of bytes or a negated error number. */
  send(bytes, address, port, onSent) {
    if (this.backlog.push({ bytes, address, port, onSent }) === 1) this.#flush();
  }

  #flush() {
    while (this.backlog.length > 0) {
      const { bytes, address, port, onSent } = this.backlog[0];
      const outcome = native.send(this.fd, bytes, address, port);
      if (outcome === errnoOf("EAGAIN")) break;
      this.backlog.shift();
      if (onSent) loop.defer(onSent, outcome);
    }
    this.#sendingHold.active = this.backlog.length > 0;
  }

  close() {
    if (this.fd < 0) return;
    loop.unwatch(this.fd);
    binding("handle").close(this.fd);
    this.fd = -1;
    this.hold.active = this.#sendingHold.active = false;
    resources.closed(this);
    for (const { onSent } of this.backlog.splice(0)) if (onSent) loop.defer(onSent, errnoOf("ECANCELED"));
  }
}

module.exports = { Endpoint, openBound };
