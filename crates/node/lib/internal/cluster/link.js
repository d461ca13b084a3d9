// The messages between a cluster's primary and one of its workers.
//
// A worker is a fork. When it wants to listen or to bind, it asks the primary to `share` that address, and the primary makes one
// socket for all who ask. Then one of two things happens:
//
// - *Round robin*: the primary accepts each `connection`, and hands it to the worker that has been free for longest.
// - Otherwise, and always for UDP, each worker gets a descriptor of the socket itself, and the system chooses among them.
//
// A message has an `act`, and may have a descriptor beside it. One that has a `question` number gets a message with that `answer`.

const { BareDescriptor } = require("internal/child/passing");

const COMMAND = "NODE_CLUSTER";
const [SCHED_NONE, SCHED_RR] = [1, 2];

class Link {
  #process;
  #lastQuestion = 0;
  #awaited = new Map();

  /** Each of `handlers` is for an act, and gets the message and any descriptor, which is then its own. */
  constructor(peer, handlers) {
    this.#process = peer;
    peer.on("internalMessage", (message, passed) => {
      if (message.cmd !== COMMAND) return;
      const awaiting = this.#awaited.get(message.answer);
      this.#awaited.delete(message.answer);
      if (awaiting !== undefined) awaiting(message, passed?.fd);
      else if (Object.hasOwn(handlers, message.act)) handlers[message.act](message, passed?.fd);
    });
  }

  /** The descriptor stays the caller's. Nothing is sent to a peer that has gone. */
  tell(message, fd = undefined) {
    const passed = fd === undefined ? undefined : new BareDescriptor(fd, message.question !== undefined);
    if (this.#process.connected) this.#process.send({ ...message, cmd: COMMAND }, passed, () => {});
  }

  /** The descriptor must stay open until the answer has come, or the peer has gone. */
  ask(message, fd, onAnswer) {
    this.#awaited.set(++this.#lastQuestion, onAnswer);
    this.tell({ ...message, question: this.#lastQuestion }, fd);
  }

  answer({ question }, message = {}, fd = undefined) {
    this.tell({ ...message, answer: question }, fd);
  }
}

module.exports = { Link, SCHED_NONE, SCHED_RR };
