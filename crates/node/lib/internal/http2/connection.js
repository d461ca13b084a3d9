// One HTTP/2 connection, for either end. It knows nothing of Node's classes.
//
//   socket <-> link.js -> reader.js -> receiving.js -> notices -> session.js, stream.js <-> the program
//                 ^                         |                            |
//                 `------ writer.js <- sender.js, this file <------------'
//
// A connection has an `Exchange` for each open stream. Both have a *listener*, which hears what has happened through the link's
// notices. Only the compression of headers is in Rust. `guards.js` has the limits on what a peer can make this end do.

const { asyncContext } = binding("engine");
const hpack = binding("hpack");
const { Buffer } = require("buffer");
const errors = require("internal/http2/errors");
const { ReceiveWindow } = require("internal/http2/exchange");
const { Guards } = require("internal/http2/guards");
const { Link } = require("internal/http2/link");
const { Code, Flag, Frame, INITIAL_WINDOW, MAX_STREAM_ID, PREFACE, Violation } = require("internal/http2/protocol");
const { FrameReader } = require("internal/http2/reader");
const { receiveFrame } = require("internal/http2/receiving");
const { Sender } = require("internal/http2/sender");
const { applyEntry, initialSettings, isCustom, pack } = require("internal/http2/settings");
const { FrameWriter } = require("internal/http2/writer");

class Connection {
  context = asyncContext();
  codec = hpack.create();
  link = new Link(this);
  sender = new Sender(this);
  guards = new Guards(this);
  window = new ReceiveWindow(INITIAL_WINDOW);
  /** The open and the reserved streams, by id. */
  exchanges = new Map();
  /** The active streams that this end and the peer have started, and the streams that the peer has only promised. */
  ownCount = 0;
  peerCount = 0;
  reservedCount = 0;
  mostAtOnce = 0;
  /** The highest id that the peer has used, the highest that was accepted, and the highest that will be. */
  lastPeerId = 0;
  lastAcceptedId = 0;
  acceptsUpTo = MAX_STREAM_ID;
  /** The settings in force. This end's own take effect when the peer has acknowledged them. */
  local = initialSettings();
  remote = initialSettings();
  hasRemoteSettings = false;
  /** Oldest first. Each has `entries`, pairs of an id and a value, or a `payload`; and what the listener has put there. */
  unacknowledgedSettings = [];
  unansweredPings = [];
  /** It reads no more frames, and adds none to the output. */
  isClosed = false;

  constructor(isServer, options, listener) {
    this.isServer = isServer;
    this.options = options;
    this.listener = listener;
    this.nextId = isServer ? 2 : 1;
    this.reader = new FrameReader(isServer);
    this.writer = new FrameWriter(options.paddingStrategy);
    if (!isServer) this.writer.raw(Buffer.from(PREFACE));
    this.sizeEncoderTable();
  }

  sizeEncoderTable() {
    hpack.setEncoderTableSize(this.codec, Math.min(this.remote.headerTableSize, this.options.maxDeflateDynamicTableSize));
  }

  /** Gives whether there was a frame. */
  readFrame() {
    if (this.isClosed) return false;
    try {
      if (!this.reader.next()) return false;
      receiveFrame(this, this.reader);
    } catch (error) {
      if (!(error instanceof Violation)) throw error;
      this.terminate(error.code, Buffer.from(error.message));
      this.link.tell(this, "onViolation", error.cause ?? errors.protocol(error.code));
    }
    return true;
  }

  takeOutput() {
    this.guards.noteWrite();
    return this.writer.take();
  }

  /** Any frame that is not part of a message. */
  send(type, flags, streamId, numbers, bytes = undefined) {
    if (this.isClosed) return;
    this.writer.frame(type, flags, streamId, numbers, bytes);
    this.link.wake();
  }

  isOwn(id) {
    return (id % 2 === 0) === this.isServer;
  }

  /** Whether neither end has used the id or a later one. */
  isIdle(id) {
    return this.isOwn(id) ? id >= this.nextId : id > this.lastPeerId;
  }

  get mayOpenStream() {
    return !this.isClosed && this.ownCount < (this.hasRemoteSettings ? this.remote.maxConcurrentStreams : this.options.peerMaxConcurrentStreams);
  }

  add(exchange, id) {
    exchange.id = id;
    exchange.sendWindow = this.remote.initialWindowSize;
    exchange.window = new ReceiveWindow(this.local.initialWindowSize);
    this.exchanges.set(id, exchange);
  }

  /** Gives whether there was an id left for it. */
  addOwn(exchange) {
    if (this.nextId > MAX_STREAM_ID) return false;
    this.add(exchange, this.nextId);
    this.nextId += 2;
    return true;
  }

  activate(exchange) {
    if (this.isOwn(exchange.id)) this.ownCount++;
    else this.peerCount++;
    if (exchange.isReserved && !this.isServer) this.reservedCount--;
    exchange.isReserved = false;
    exchange.isActive = true;
    this.mostAtOnce = Math.max(this.mostAtOnce, this.ownCount + this.peerCount);
  }

  /** The program has read all that the stream has received, or wants more anyway. */
  consume(exchange) {
    const count = exchange.unread;
    if (count === 0) return;
    exchange.unread = 0;
    this.guards.unreadSize -= count;
    this.sender.giveBack(exchange, count);
  }

  /** `isByOwnFrame` makes the news wait until the frame that closes the stream has been written. */
  close(exchange, code, isByOwnFrame = false) {
    if (exchange.isClosed) return;
    exchange.isClosed = true;
    this.exchanges.delete(exchange.id);
    if (exchange.isReserved && !this.isServer) this.reservedCount--;
    else if (exchange.isActive && this.isOwn(exchange.id)) this.ownCount--;
    else if (exchange.isActive) this.peerCount--;
    this.guards.forget(exchange);
    this.sender.forget(exchange);
    if (isByOwnFrame) this.link.tellAfterWrite(exchange, "onClose", code);
    else this.link.tell(exchange, "onClose", code);
  }

  reset(exchange, code) {
    if (this.isClosed) return;
    this.sender.drain(exchange);
    if (exchange.isClosed) return;
    const isKnownToPeer = exchange.isActive || exchange.isReserved;
    if (isKnownToPeer) this.send(Frame.RST_STREAM, Flag.NONE, exchange.id, [code]);
    // A peer that has stopped reading must not delay the news of a failure.
    this.close(exchange, code, isKnownToPeer && code === Code.NO_ERROR);
  }

  sendSettings(request) {
    this.unacknowledgedSettings.push(request);
    // Nothing here depends on the peer's having seen these.
    for (const entry of request.entries) if (isCustom(entry)) applyEntry(this.local, entry);
    this.send(Frame.SETTINGS, Flag.NONE, 0, [], pack(request.entries));
  }

  sendPing(request) {
    this.unansweredPings.push(request);
    this.send(Frame.PING, Flag.NONE, 0, [], request.payload);
  }

  /** A window cannot be taken back, so a smaller one takes effect as the peer uses up the old. */
  resizeWindow(size) {
    const { window } = this;
    const growth = size - window.size;
    window.size = size;
    window.owed += growth;
    if (growth > 0 && window.owed > 0) this.send(Frame.WINDOW_UPDATE, Flag.NONE, 0, [window.repay()]);
  }

  goAway(code, lastId = this.lastAcceptedId, detail = undefined) {
    this.acceptsUpTo = Math.min(this.acceptsUpTo, lastId);
    this.send(Frame.GOAWAY, Flag.NONE, 0, [this.acceptsUpTo, code], detail);
  }

  /** The last frames are what the windows allow of each stream's data, and GOAWAY. */
  terminate(code, detail = undefined) {
    if (this.isClosed) return;
    for (const exchange of this.exchanges.values()) this.sender.drain(exchange);
    this.goAway(code, this.lastAcceptedId, detail);
    this.isClosed = true;
  }
}

module.exports = { Connection };
