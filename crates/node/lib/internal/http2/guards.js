// The limits on what a peer can make a connection keep or do. Each method that counts throws a `Violation` past its limit.

const { now } = binding("process");
const errors = require("internal/http2/errors");
const { Code, Violation } = require("internal/http2/protocol");

/** `maxSessionMemory` is in these. */
const MEGABYTE = 1e6;
/** What a stream counts for before its headers and data. */
const STREAM_COST = 512;
/** Request bodies that the program has not read may take this many times `maxSessionMemory`. */
const UNREAD_ALLOWANCE = 10;
/** The frames that may be owed to a peer that keeps asking for them and does not read. */
const MAX_UNSENT_REPLIES = 10_000;
const MANY_STREAMS = 100;

const flood = (detail, cause) => new Violation(Code.ENHANCE_YOUR_CALM, detail, cause);

class Guards {
  #connection;
  #streamsSize = 0;
  #invalidFrames = 0;
  #rejectionsInRow = 0;
  #unsentReplies = 0;
  /** The resets that have not yet been forgiven, as of `#lastReset`. */
  #resetDebt = 0;
  #lastReset = 0;
  unreadSize = 0;

  constructor(connection) {
    this.#connection = connection;
  }

  get maxMemory() {
    return this.#connection.options.maxSessionMemory * MEGABYTE;
  }

  /** Counts a stream that the peer starts, if there is room for it. */
  admit(exchange, fields) {
    const { sender, writer } = this.#connection;
    let cost = STREAM_COST;
    for (const text of fields) cost += text.length;
    if (this.#streamsSize + sender.unsentSize + writer.size + cost > this.maxMemory) return false;
    this.#streamsSize += exchange.cost = cost;
    this.#rejectionsInRow = 0;
    return true;
  }

  forget(exchange) {
    this.#streamsSize -= exchange.cost;
    this.unreadSize -= exchange.unread;
    exchange.unread = 0;
  }

  /** A client chooses how many responses it asks for, so only a server has this limit. */
  get hasTooMuchUnread() {
    const { isServer, local } = this.#connection;
    return isServer && this.unreadSize > UNREAD_ALLOWANCE * this.maxMemory + local.initialWindowSize;
  }

  countInvalidFrame() {
    if (this.#invalidFrames++ > this.#connection.options.maxSessionInvalidFrames) throw flood("too many invalid frames", errors.tooManyInvalidFrames());
  }

  countRejection() {
    if (++this.#rejectionsInRow > this.#connection.options.maxSessionRejectedStreams) throw flood("too many rejected streams");
  }

  countReply() {
    if (++this.#unsentReplies > MAX_UNSENT_REPLIES) throw flood("too many unread replies");
  }

  noteWrite() {
    this.#unsentReplies = 0;
  }

  /** A small frame that takes a walk through all the streams is as costly as a reset, when there are many. */
  countWalk() {
    if (this.#connection.exchanges.size > MANY_STREAMS) this.countReset();
  }

  /** A client that cancels each request at once would start any amount of work, whatever the limit on streams. */
  countReset() {
    const [{ streamResetBurst, streamResetRate }, time] = [this.#connection.options, now()];
    this.#resetDebt = Math.max(0, this.#resetDebt - (streamResetRate * (time - this.#lastReset)) / 1000) + 1;
    this.#lastReset = time;
    if (this.#resetDebt > streamResetBurst) throw flood("too many resets");
  }
}

module.exports = { Guards };
