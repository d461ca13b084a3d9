// What the protocol knows of one stream: a request and its response.

const { StreamPhase } = require("internal/http2/protocol");

/** How much the peer may send, on a stream or on the whole connection. */
class ReceiveWindow {
  constructor(size) {
    this.size = size;
    /** What the peer has been told that it may still send. */
    this.available = size;
    /** What has been used up here, and not yet given back. */
    this.owed = 0;
  }

  /** Giving it back in halves keeps the peer busy with few frames. */
  get isDue() {
    return this.owed > 0 && 2 * this.owed >= this.size;
  }

  /** Gives whether the peer was within its allowance. */
  admit(count) {
    this.available -= count;
    return count === 0 || this.available >= 0;
  }

  /** Gives the increment for a WINDOW_UPDATE frame. */
  repay() {
    const { owed } = this;
    this.available += owed;
    this.owed = 0;
    return owed;
  }
}

class Exchange {
  /** A request has none until the connection is made. */
  id = undefined;
  /** What the notices about this stream go to, and the async context that they go in. */
  listener = null;
  context;
  method = undefined;
  /** The bytes that it counts for against the session's memory, apart from its data. */
  cost = 0;
  /** It has been promised, and its response has not started. */
  isReserved = false;
  /** It counts against the limit on concurrent streams. */
  isActive = false;
  isClosed = false;

  sendWindow = 0;
  /** Headers that wait for the number of streams to fall. */
  waitingHead = null;
  hasSentHead = false;
  /** What is left of the write that is under way. */
  unsent = null;
  /** No write will follow that one. */
  isEnding = false;
  waitsForTrailers = false;
  hasSentBody = false;
  hasSentEnd = false;
  /** It is in one of the sender's queues. */
  isQueued = false;
  bytesWritten = 0;

  /** @type {ReceiveWindow} */
  window = null;
  hasReceivedHead = false;
  hasReceivedEnd = false;
  /** What `content-length` has promised, if anything. */
  expectedLength = undefined;
  bytesRead = 0;
  /** Received bytes that the program has not asked to go past. */
  unread = 0;

  constructor(context) {
    this.context = context;
  }

  phase(isServer) {
    if (this.isClosed) return StreamPhase.CLOSED;
    if (this.isReserved) return isServer ? StreamPhase.RESERVED_LOCAL : StreamPhase.RESERVED_REMOTE;
    if (!this.isActive) return StreamPhase.IDLE;
    return this.hasSentEnd ? StreamPhase.HALF_CLOSED_LOCAL : this.hasReceivedEnd ? StreamPhase.HALF_CLOSED_REMOTE : StreamPhase.OPEN;
  }
}

module.exports = { Exchange, ReceiveWindow };
