// A TLS connection in the shape of a `Handle`, so that `net.Socket` can sit on it unchanged.
//
//   TLSSocket <-- plaintext --> TlsHandle <-- records --> a transport: a Handle, or one from transport.js
//
// A chunk that is read goes through the session in one call, however many records it has. A write is encrypted straight to the
// descriptor, and only what that has no room for comes back to wait in the transport.
//
// No plaintext passes in either direction until the owner has judged the peer and called `open`.

const native = binding("tls");
const { asyncContext, setAsyncContext } = binding("engine");
const { Buffer } = require("buffer");
const { errnoOf } = require("internal/errno");
const loop = require("internal/loop");
const { nextTick } = require("internal/ticks");

/** The bits of a session's status, as in `src/bindings/tls.rs`. */
const IS_ESTABLISHED = 1;
const HAS_OUTPUT = 2;
const HAS_PEER_CLOSED = 4;
const HAS_NEWS = 8;
/** A longer string may take several writes, and would be converted again for each. */
const LONGEST_STRING = 64 * 1024;
const ANY_RECORD_SIZE = 2 ** 31 - 1;

const NO_NEWS = [];

const ignore = () => {};

/**
 * @typedef {object} Owner
 * @property {() => void} onWanted There is something to write, and no session yet.
 * @property {(serverName: string | undefined, protocols: ArrayBuffer[]) => void} onHello A server must call `answer`.
 * @property {() => void} onEstablished
 * @property {() => Buffer[]} takeNews It logs keys, and gives the tokens of new sessions.
 * @property {(tokens: Buffer[]) => void} onSessions The peer that they come from has been accepted.
 * @property {() => void} onHangUp The peer has gone during the handshake.
 * @property {(failure: Error | number) => void} onFailure
 */

class TlsHandle {
  #transport;
  /** @type {Owner} */
  #owner;
  #context = asyncContext();
  #onRead = null;
  /** What has yet to go to `#onRead`: chunks, and at last `null` or a negated error number. */
  #received = [];
  #isDeliveryScheduled = false;
  #awaitsHello = false;
  #isEstablished = false;
  #isOpen = false;
  #hasInputEnded = false;
  #isClosed = false;
  /** A write or a shutdown that waits for `open`: `{ run, cancel }`. The socket makes one at a time. */
  #held = null;
  #unencryptedSize = 0;

  session = undefined;
  readLimit = Infinity;
  /** The most plaintext in a record, if that is less than the protocol allows. */
  recordSize = ANY_RECORD_SIZE;

  constructor(transport, owner) {
    this.#transport = transport;
    this.#owner = owner;
    transport.lendsChunks = true;
  }

  get fd() {
    return this.#transport.fd;
  }

  get backlogSize() {
    return this.#transport.backlogSize + this.#unencryptedSize;
  }

  set referenced(isReferenced) {
    this.#transport.referenced = isReferenced;
  }

  start(session, isServer) {
    this.session = session;
    this.#awaitsHello = isServer;
    this.#transport.startReading(this.#receive);
    if (!isServer) this.#flush(ignore);
  }

  answer(context, options) {
    const progress = native.answer(this.session, context, options);
    this.#transport.startReading(this.#receive);
    this.#advance(progress);
  }

  open() {
    this.#isOpen = true;
  }

  #receive = (chunk) => {
    if (chunk !== null && typeof chunk !== "number") return this.#advance(native.receive(this.session, chunk));
    if (!this.#isEstablished) return chunk === null ? this.#owner.onHangUp() : this.#owner.onFailure(chunk);
    this.#endInput(chunk);
    return this.#deliver();
  };

  #endInput(end) {
    if (!this.#hasInputEnded) this.#received.push(end);
    this.#hasInputEnded = true;
    this.#transport.stopReading();
  }

  #advance([status, plain, error]) {
    if (plain !== undefined) this.#received.push(Buffer.from(plain));
    const isNewlyEstablished = (status & IS_ESTABLISHED) !== 0 && !this.#isEstablished;
    if (error !== undefined && !isNewlyEstablished) return this.#fail(error);
    if (status & HAS_PEER_CLOSED) this.#endInput(null);
    const sessions = status & HAS_NEWS ? this.#owner.takeNews() : NO_NEWS;
    try {
      // The last of the handshake is not yet sent, so a server that fails the check never sees a TLS 1.3 client's certificate.
      if (isNewlyEstablished && !this.#isClosed) this.#establish();
    } finally {
      if (status & HAS_OUTPUT) this.#flush(ignore);
    }
    if (error !== undefined) return this.#fail(error);
    if (sessions.length > 0 && this.#isOpen) this.#owner.onSessions(sessions);
    if (this.#awaitsHello) return this.#lookForHello();
    return status & HAS_PEER_CLOSED && !this.#isEstablished ? this.#owner.onHangUp() : this.#deliver();
  }

  /** What came before the failure is delivered, and the alert sent. */
  #fail(error) {
    this.#flush(ignore);
    this.#transport.stopReading();
    this.#hasInputEnded = true;
    this.#deliver();
    this.#owner.onFailure(error);
  }

  #establish() {
    this.#isEstablished = true;
    try {
      this.#owner.onEstablished();
    } finally {
      // A listener may have inspected the peer and destroyed the socket.
      const held = this.#isOpen ? this.#held : null;
      if (held !== null) {
        this.#held = null;
        held.run();
      }
      this.#scheduleDelivery();
    }
  }

  #lookForHello() {
    const hello = native.hello(this.session);
    if (hello === undefined) return;
    this.#awaitsHello = false;
    this.#transport.stopReading();
    this.#owner.onHello(...hello);
  }

  #deliver() {
    if (!this.#isOpen) return;
    setAsyncContext(this.#context);
    while (this.#onRead !== null && this.#received.length > 0) {
      const [chunk, onRead] = [this.#received.shift(), this.#onRead];
      if (chunk?.length > this.readLimit) this.#received.unshift(chunk.subarray(0, this.readLimit), chunk.subarray(this.readLimit));
      else onRead(chunk);
    }
    if (this.#onRead === null) this.#transport.stopReading();
    else if (!this.#hasInputEnded) this.#transport.startReading(this.#receive);
  }

  #scheduleDelivery() {
    if (this.#isDeliveryScheduled || this.#received.length === 0) return;
    this.#isDeliveryScheduled = true;
    loop.defer(() => {
      this.#isDeliveryScheduled = false;
      this.#deliver();
    });
  }

  startReading(onRead) {
    if (this.#onRead !== null) return;
    this.#onRead = onRead;
    if (!this.#isOpen) return;
    if (this.#received.length > 0) this.#scheduleDelivery();
    else if (!this.#hasInputEnded) this.#transport.startReading(this.#receive);
  }

  /** The handshake goes on reading. */
  stopReading() {
    this.#onRead = null;
    if (this.#isOpen) this.#transport.stopReading();
  }

  #flush(callback) {
    this.#send("", 0, callback);
  }

  #send(data, start, callback) {
    if (this.#isClosed) return callback(errnoOf("ECANCELED"));
    const transport = this.#transport;
    const [left, output] = native.send(this.session, data, start, this.recordSize, transport.isFree ? transport.fd : undefined);
    if (data !== "") this.#unencryptedSize = left;
    if (output === undefined) return callback(undefined);
    return transport.write(Buffer.from(output), (failure) => {
      if (failure !== undefined || left === 0) callback(failure);
      else this.#send(data, data.length - left, callback);
    });
  }

  #hold(run, cancel) {
    this.#held = { run, cancel };
    if (this.session === undefined) this.#owner.onWanted();
  }

  /** As in Node, it never calls back at once. The small writes that follow in this tick then share a record. */
  write(data, callback) {
    if (!this.#isOpen) return this.#hold(() => this.write(data, callback), callback);
    const sendable = typeof data === "string" && data.length > LONGEST_STRING ? Buffer.from(data) : data;
    return this.#send(sendable, 0, (failure) => nextTick(callback, failure));
  }

  shutDown(callback) {
    if (!this.#isOpen) return this.#hold(() => this.shutDown(callback), ignore);
    native.close(this.session);
    return this.#flush((failure) => (failure === undefined && !this.#isClosed ? this.#transport.shutDown(callback) : callback()));
  }

  close() {
    this.#isClosed = true;
    this.#isOpen = false;
    this.#onRead = null;
    this.#received = [];
    if (this.#held !== null) nextTick(this.#held.cancel, errnoOf("ECANCELED"));
    this.#held = null;
    this.#transport.close();
  }
}

module.exports = { TlsHandle };
