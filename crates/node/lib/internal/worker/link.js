// A port's end, tied to the event loop. Ports, broadcast channels, workers and locks are made of these. See `src/threads`.

const native = binding("ports");
const { asyncContext } = binding("engine");
const { Parcel, reviverFor } = require("internal/clone/clone");
const loop = require("internal/loop");
const { invoke } = require("internal/ticks");
const thread = require("internal/worker/thread");

/** After this many messages in a row the loop gets a turn, so that an endless exchange cannot starve timers. */
const MESSAGES_IN_A_ROW = 1000;

/** What `receive` gives when there is no message: for now, or for good. */
const EMPTY = Symbol("empty");
const CLOSED = Symbol("closed");

/** By id: the links whose bell can ring. That keeps them alive. */
const listening = new Map();
let lastId = 0;

/** The engine refuses a large allocation with one of these. The error may be of another realm. */
const isOutOfMemory = (error) => error?.name === "RangeError" && ["Array buffer allocation failed", "Out of memory"].includes(error.message);

/** As in Node, the oldest link is served first. */
function answerBell() {
  for (const id of native.takeRung()) listening.get(id)?.deliver(MESSAGES_IN_A_ROW);
}

/**
 * @typedef {object} Receiver
 * @property {(value: any, attachments: object[]) => void} onMessage
 * @property {(error: unknown) => void} [onError] For a message that cannot be read.
 * @property {() => void} [onClose]
 * @property {object} [owner] The program's port that it is for.
 */

class Link {
  /** `undefined` once it has closed or been transferred. */
  end;
  isClosing = false;
  /** Makes the function that revives host objects. Messages are made in that function's realm. */
  reviverFor = reviverFor;
  #id = ++lastId;
  #isStarted = false;
  #hold = new loop.Hold(true, () => ({ name: "MessagePort", owner: this.#receiver.owner }));
  #context = asyncContext();
  #receiver;

  /** @param {Receiver} receiver */
  constructor(end, receiver) {
    this.end = end;
    this.#receiver = receiver;
  }

  get referenced() {
    return this.#hold.active;
  }

  set referenced(isReferenced) {
    this.#hold.active = isReferenced && this.end !== undefined;
    if (isReferenced) this.listen();
  }

  /** From now on it hears of its peer's closing. The bell rings at once if something is waiting. */
  listen() {
    if (this.end === undefined) return;
    native.listen(this.end, this.#id);
    listening.set(this.#id, this);
    loop.watchBell(answerBell);
  }

  start() {
    this.#isStarted = true;
    this.listen();
  }

  stop() {
    this.#isStarted = false;
  }

  /** False if the message holds the very port that it is for. A closed link sends nothing, but still checks and transfers. */
  post(value, transfer = undefined) {
    const parcel = new Parcel(transfer);
    return native.post(this.end ?? native.createReceiver(), value, parcel.writing, parcel.attachments, parcel.seal) !== false;
  }

  /** Gives the next message, `EMPTY` or `CLOSED`. */
  receive(attachments = []) {
    try {
      return this.end === undefined ? CLOSED : native.receive(this.end, this.reviverFor(attachments), attachments, EMPTY, CLOSED);
    } catch (error) {
      if (isOutOfMemory(error)) thread.endOutOfMemory?.();
      throw error;
    }
  }

  /** For a caller that does not wait for the loop. */
  receiveNow() {
    const next = this.receive();
    // The bell must ring again for what follows.
    if (listening.has(this.#id)) this.listen();
    return next;
  }

  /** Hands up to `count` messages to the receiver, each in a callback of its own. */
  deliver(count, call = invoke) {
    for (let left = count; this.#isStarted; left--) {
      if (left === 0) return this.listen();
      const attachments = [];
      let next;
      try {
        next = this.receive(attachments);
      } catch (error) {
        call(() => {
          // Few programs listen for `messageerror`, so the message would be lost unnoticed.
          if (isOutOfMemory(error)) throw error;
          this.#receiver.onError?.(error);
        }, this.#context);
        continue;
      }
      if (next === EMPTY) return undefined;
      if (next === CLOSED) return this.close();
      call(this.#receiver.onMessage, this.#context, this.#receiver, [next, attachments]);
    }
    return this.isFinished ? this.close() : undefined;
  }

  get isFinished() {
    return this.end === undefined || native.isFinished(this.end);
  }

  /** The peer hears of it at once, and the receiver at the end of the loop's turn. */
  close() {
    if (this.isClosing) return;
    native.hangUp(this.end);
    this.isClosing = true;
    loop.deferClosing(() => {
      native.close(this.release());
      this.#receiver.onClose?.();
    });
  }

  /** Gives the end up, for another link to have. */
  release() {
    const { end } = this;
    listening.delete(this.#id);
    this.end = undefined;
    this.isClosing = true;
    this.#isStarted = this.#hold.active = false;
    return end;
  }
}

/** Delivers what waits for any link, in the midst of a call that blocks. Jobs and ticks must wait until that returns. */
function deliverWhileBlocked() {
  for (const link of [...listening.values()]) link.deliver(MESSAGES_IN_A_ROW, (callback, _, receiver, args = []) => callback.apply(receiver, args));
}

module.exports = { CLOSED, EMPTY, Link, deliverWhileBlocked };
