// Runs a connection over a socket or any other duplex stream.
//
// The protocol's code never calls the program. It leaves *notices*, and one callback of the event loop works through them:
//
//   deliver each notice -> read the next frame -> ... -> fill the output -> write it -> deliver what waited for that write
//
// So the protocol's state is whole whenever the program runs, and ticks and promise jobs run between any two frames, as in Node.
// All that one chunk of requests causes goes out in one write.

const { Buffer } = require("buffer");
const { recycle } = require("internal/http2/writer");
const loop = require("internal/loop");
const { writeDirectly } = require("internal/net/socket");
const { Timeout } = require("internal/schedule");
const { invoke } = require("internal/ticks");

/** After this many writes, the rest waits for the next turn, so that a fast peer cannot starve timers. */
const WRITES_IN_A_ROW = 8;
/** Milliseconds for the last bytes to go out; and after a graceful close, for the peer to read them and close its side. */
const ABRUPT_LINGER = 1000;
const GRACEFUL_LINGER = 30_000;

class Link {
  #connection;
  #socket = null;
  /** Each is `{ target, method, args }`, for the listener of a connection or an exchange. Those before `#next` have been delivered. */
  #notices = [];
  #next = 0;
  /** The notices that wait until what is in the writer has been written. */
  #afterWrite = [];
  #isAwake = false;
  #isWriting = false;
  /** The news of the socket's end, which waits for the frames that came before it. */
  #lastNotice = null;
  #onFlushed = null;

  hasEnded = false;
  bytesRead = 0;
  bytesWritten = 0;

  constructor(connection) {
    this.#connection = connection;
  }

  /** The socket is connected. */
  attach(socket) {
    this.#socket = socket;
    socket.on("data", (chunk) => {
      if (this.#connection.isClosed) return;
      this.bytesRead += chunk.length;
      this.#connection.reader.add(Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk));
      this.wake();
    });
    socket.resume();
    this.wake();
  }

  /** The socket has ended, closed or failed. Only the first news of that counts. */
  noteEnd(error) {
    if (!this.hasEnded) this.#lastNotice = { target: this.#connection, method: "onSocketEnd", args: [error] };
    this.hasEnded = true;
    this.wake();
  }

  tell(target, method, ...args) {
    this.#notices.push({ target, method, args });
    this.wake();
  }

  /** A program that hears of a finished write may exit, so it must not hear too soon. */
  tellAfterWrite(target, method, ...args) {
    this.#afterWrite.push({ target, method, args });
    this.wake();
  }

  wake() {
    if (this.#isAwake) return;
    this.#isAwake = true;
    loop.defer(Link.#run, this);
  }

  static #run(link) {
    let isIdle;
    try {
      isIdle = link.#work();
    } finally {
      link.#isAwake = false;
    }
    if (!isIdle) link.wake();
  }

  /** Gives whether there is nothing left to do. */
  #work() {
    const connection = this.#connection;
    for (let writes = 0; ; ) {
      if (this.#deliverOne() || connection.readFrame()) continue;
      if (this.#socket !== null && !this.#isWriting) {
        connection.sender.fill();
        if (this.#notices.length > 0) continue;
        if (connection.writer.size > 0 || this.#afterWrite.length > 0) {
          if (writes++ === WRITES_IN_A_ROW) return false;
          invoke(this.#write, connection.context, this);
          continue;
        }
        this.#onFlushed?.();
        this.#onFlushed = null;
      }
      if (this.#lastNotice === null) return true;
      this.#notices.push(this.#lastNotice);
      this.#lastNotice = null;
    }
  }

  #deliverOne() {
    if (this.#next === this.#notices.length) {
      if (this.#next > 0) this.#notices.length = this.#next = 0;
      return false;
    }
    const { target: { listener, context }, method, args } = this.#notices[this.#next++];
    if (listener !== null) invoke(listener[method], context, listener, args);
    return true;
  }

  #write() {
    const socket = this.#socket;
    const notices = this.#afterWrite;
    this.#afterWrite = [];
    if (this.#connection.writer.size === 0) return void this.#onWritten(notices);
    const bytes = this.#connection.takeOutput();
    this.bytesWritten += bytes.length;
    this.#isWriting = true;
    const onDone = (error) => {
      // What the peer sent before it went away can still be read, and usually says why.
      if (error) return void this.#closeWithin(ABRUPT_LINGER);
      recycle(bytes);
      this.#isWriting = false;
      this.#onWritten(notices);
    };
    if (socket.destroyed || socket.writableEnded) this.#closeWithin(ABRUPT_LINGER);
    else if (!writeDirectly(socket, bytes, onDone)) socket.write(Buffer.from(bytes), (error) => loop.defer(onDone, error));
  }

  #onWritten(notices) {
    for (const notice of notices) this.#notices.push(notice);
    this.#connection.listener?.touch();
    this.wake();
  }

  #closeWithin(milliseconds) {
    const socket = this.#socket;
    if (socket.destroyed) return;
    const timer = new Timeout(() => socket.destroy(), milliseconds, [], false).unref();
    socket.once("close", () => timer.close());
  }

  /** Sends what is left, and closes the socket. Closing it while the peer still writes could lose what the peer has not yet read. */
  finish(waitsForPeer) {
    const socket = this.#socket;
    this.#closeWithin(waitsForPeer ? GRACEFUL_LINGER : ABRUPT_LINGER);
    this.#onFlushed = () => socket.destroyed || socket.end(() => waitsForPeer || loop.defer(() => socket.destroy()));
    this.wake();
  }
}

module.exports = { Link };
