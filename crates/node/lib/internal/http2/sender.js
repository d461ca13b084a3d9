// Sending the streams' headers and data, within the peer's windows and its limit on streams.
//
// Headers go into the output at once. Data waits in its exchange until the socket can take more, and the streams then take turns,
// a frame at a time.

const hpack = binding("hpack");
const { Buffer } = require("buffer");
const { BASE_FRAME_SIZE, Code, Flag, Frame, INITIAL_WINDOW } = require("internal/http2/protocol");

/** Data stops going into the output at this size. */
const BYTES_PER_WRITE = 256 * 1024;
/** The most that HPACK adds to a field, and to a block. */
const MOST_OVERHEAD = 12;
const NO_BYTES = new Uint8Array(0);

/** @typedef {{ fields: string[], sensitive: string[] }} Head */

class Sender {
  #connection;
  /** The exchanges that have something to send, and those of them that need the connection's window to open. */
  #ready = [];
  #stalled = new Set();
  /** The exchanges whose headers wait for the number of streams to fall, in order. */
  #waiting = new Set();
  /** The exchanges whose windows are due to be given back. */
  #repayable = new Set();

  window = INITIAL_WINDOW;
  unsentSize = 0;

  constructor(connection) {
    this.#connection = connection;
  }

  get queueLength() {
    return this.#ready.length + this.#stalled.size + this.#waiting.size;
  }

  /** It is judged before it is encoded, since encoding changes the table that both ends keep. */
  #fits(exchange, type, { fields }) {
    let size = MOST_OVERHEAD * (1 + fields.length / 2);
    for (const text of fields) size += text.length;
    if (size <= this.#connection.options.maxSendHeaderBlockLength) return true;
    this.#connection.link.tell(exchange, "onFrameError", type, Code.FRAME_SIZE_ERROR);
    return false;
  }

  #encode({ fields, sensitive }) {
    return new Uint8Array(hpack.encode(this.#connection.codec, fields, sensitive));
  }

  /** Any headers of a stream that the peer knows of. Gives whether they could be sent. */
  sendBlock(exchange, head, endsStream) {
    if (exchange.isClosed || !this.#fits(exchange, Frame.HEADERS, head)) return false;
    this.#connection.writer.headerBlock(Frame.HEADERS, endsStream ? Flag.END_STREAM : Flag.NONE, exchange.id, this.#encode(head));
    if (endsStream) this.#noteEndSent(exchange);
    this.#connection.link.wake();
    return true;
  }

  /** The headers of a request, or of a final response. */
  sendHead(exchange, head) {
    if (exchange.isClosed) return;
    if (exchange.isActive) return void this.#start(exchange, head);
    exchange.waitingHead = head;
    this.#waiting.add(exchange);
    if (this.#waiting.size === 1) this.startWaiting();
    this.#connection.link.wake();
  }

  startWaiting() {
    const connection = this.#connection;
    if (this.#waiting.size === 0) return;
    for (const exchange of this.#waiting) {
      if (!connection.mayOpenStream) break;
      this.#waiting.delete(exchange);
      const head = exchange.waitingHead;
      exchange.waitingHead = null;
      if (!exchange.isReserved && !this.#fits(exchange, Frame.HEADERS, head)) {
        connection.close(exchange, Code.REFUSED_STREAM);
      } else {
        connection.activate(exchange);
        this.#start(exchange, head);
      }
    }
  }

  #start(exchange, head) {
    const isWhole = exchange.isEnding && exchange.unsent === null && !exchange.waitsForTrailers;
    exchange.hasSentHead = this.sendBlock(exchange, head, isWhole);
    this.schedule(exchange);
  }

  /** Gives whether it could be sent. */
  sendPromise(parent, promisedId, head) {
    if (parent.isClosed || !this.#fits(parent, Frame.PUSH_PROMISE, head)) return false;
    const id = Buffer.allocUnsafe(4);
    id.writeUInt32BE(promisedId);
    this.#connection.writer.headerBlock(Frame.PUSH_PROMISE, Flag.NONE, parent.id, Buffer.concat([id, this.#encode(head)]));
    this.#connection.link.wake();
    return true;
  }

  sendTrailers(exchange, head) {
    if (exchange.isClosed) return;
    if (head.fields.length > 0) return void this.sendBlock(exchange, head, true);
    this.#connection.writer.frame(Frame.DATA, Flag.END_STREAM, exchange.id, []);
    this.#noteEndSent(exchange);
  }

  /** There is one write at a time. The listener hears `onWritten` when it is done. */
  write(exchange, bytes) {
    exchange.unsent = bytes;
    this.unsentSize += bytes.length;
    this.schedule(exchange);
  }

  end(exchange) {
    exchange.isEnding = true;
    this.schedule(exchange);
  }

  schedule(exchange) {
    if (exchange.isQueued || !hasWork(exchange)) return;
    exchange.isQueued = true;
    this.#ready.push(exchange);
    this.#connection.link.wake();
  }

  widen(increment) {
    this.window += increment;
    if (this.#stalled.size === 0) return;
    this.#ready = [...this.#stalled, ...this.#ready];
    this.#stalled.clear();
  }

  /** The peer may send this much more on the stream. It is told with the next write. */
  giveBack(exchange, count) {
    exchange.window.owed += count;
    if (!exchange.window.isDue) return;
    this.#repayable.add(exchange);
    this.#connection.link.wake();
  }

  /** The exchange has closed. */
  forget(exchange) {
    this.unsentSize -= exchange.unsent?.length ?? 0;
    exchange.unsent = null;
    if (exchange.isQueued) this.#stalled.delete(exchange);
    if (exchange.waitingHead !== null) this.#waiting.delete(exchange);
  }

  /** Sends what the windows allow of one stream, ahead of a frame that ends it. */
  drain(exchange) {
    while (hasWork(exchange) && this.#sendData(exchange));
  }

  fill() {
    const { writer, window, isClosed } = this.#connection;
    if (isClosed) return;
    if (window.isDue) writer.frame(Frame.WINDOW_UPDATE, Flag.NONE, 0, [window.repay()]);
    if (this.#repayable.size > 0) this.#repayStreams();
    this.startWaiting();
    while (this.#ready.length > 0 && writer.size < BYTES_PER_WRITE) {
      const exchange = this.#ready.shift();
      exchange.isQueued = false;
      if (!hasWork(exchange)) continue;
      if (this.#sendData(exchange)) {
        this.schedule(exchange);
      } else if (exchange.sendWindow > 0) {
        exchange.isQueued = true;
        this.#stalled.add(exchange);
      }
    }
  }

  #repayStreams() {
    for (const { id, window, isClosed, hasReceivedEnd } of this.#repayable) {
      if (window.isDue && !isClosed && !hasReceivedEnd) this.#connection.writer.frame(Frame.WINDOW_UPDATE, Flag.NONE, id, [window.repay()]);
    }
    this.#repayable.clear();
  }

  /** Sends one frame, and gives whether the windows allowed that. */
  #sendData(exchange) {
    const { link, writer } = this.#connection;
    const unsent = exchange.unsent ?? NO_BYTES;
    const room = Math.max(0, Math.min(BASE_FRAME_SIZE, exchange.sendWindow, this.window));
    if (room === 0 && unsent.length > 0) return false;
    const isAll = unsent.length <= room;
    const piece = isAll ? unsent : unsent.subarray(0, room);
    if (isAll && exchange.unsent !== null) link.tellAfterWrite(exchange, "onWritten");
    exchange.unsent = isAll ? null : unsent.subarray(room);
    exchange.hasSentBody = isAll && (exchange.isEnding || exchange.listener?.isOnLastWrite === true);
    const endsStream = exchange.hasSentBody && !exchange.waitsForTrailers;
    if (piece.length > 0 || endsStream) {
      const length = writer.padded(Frame.DATA, endsStream ? Flag.END_STREAM : Flag.NONE, exchange.id, piece, room);
      exchange.sendWindow -= length;
      this.window -= length;
      this.unsentSize -= piece.length;
      exchange.bytesWritten += piece.length;
      exchange.listener?.noteDataSent();
    }
    if (endsStream) this.#noteEndSent(exchange);
    else if (exchange.hasSentBody) link.tell(exchange, "onWantTrailers");
    return true;
  }

  #noteEndSent(exchange) {
    exchange.hasSentBody = exchange.hasSentEnd = true;
    if (exchange.hasReceivedEnd) this.#connection.close(exchange, Code.NO_ERROR, true);
    else if (this.#connection.isServer) this.#connection.link.tellAfterWrite(exchange, "onAnsweredEarly");
  }
}

const hasWork = (exchange) => exchange.hasSentHead && !exchange.hasSentBody && !exchange.isClosed && (exchange.unsent !== null || exchange.isEnding);

module.exports = { Sender };
