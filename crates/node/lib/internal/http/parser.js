// Finds where each message on a connection starts and ends. It is strict, since two readers that disagree about that
// let one request hide inside another.

const native = binding("http");
const { Buffer } = require("buffer");

const EMPTY = new Uint8Array(0);

function parseError(code, reason) {
  return Object.assign(new Error(`Parse Error: ${reason}`), { code, reason });
}

/** The values of a field, from a list of names and values. */
function valuesOf(fields, name) {
  return fields.filter((_, index) => index % 2 === 1 && fields[index - 1].length === name.length && fields[index - 1].toLowerCase() === name);
}

/** The members of a field that is a list, in lower case. */
function tokensOf(fields, name) {
  return valuesOf(fields, name).flatMap((value) => value.toLowerCase().split(",")).map((token) => token.trim());
}

function hasBareLineFeed(bytes) {
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) if (bytes[at - 1] !== 13) return true;
  return false;
}

class MessageParser {
  #pending = EMPTY;
  /** Takes some of the pending bytes, and says whether to go on. `null` between messages and after an error. */
  #step = null;
  #remaining = 0;
  #isRunning = false;

  /**
   * @param {object} handler `onHead(head)` may return "none" for a message with no body, or "stop" to have the rest
   *   left to `takePending`. It also has `onBody(bytes)`, `onEnd(trailers)` and `onError(error)`.
   */
  constructor(isForRequests, maxHeaderSize, handler) {
    Object.assign(this, { isForRequests, maxHeaderSize, handler });
  }

  get pendingLength() {
    return this.#pending.length;
  }

  /** Nothing is parsed after a message's end until this is called again. */
  expectMessage() {
    this.#step = this.#head;
    this.#run();
  }

  /** @param {Buffer} bytes */
  feed(bytes) {
    this.#pending = this.#pending.length === 0 ? bytes : Buffer.concat([this.#pending, bytes]);
    this.#run();
  }

  /** The peer has sent all that it will. That ends a body which has no other framing. */
  finish() {
    if (this.#step === this.#body && this.#remaining === Infinity) this.#end([]);
  }

  takePending() {
    return Buffer.from(this.#take(this.#pending.length));
  }

  #run() {
    if (this.#isRunning) return;
    this.#isRunning = true;
    try {
      while (this.#step !== null && this.#pending.length > 0 && this.#step() !== false);
    } finally {
      this.#isRunning = false;
    }
  }

  #take(count) {
    const taken = this.#pending.subarray(0, count);
    this.#pending = this.#pending.subarray(count);
    return taken;
  }

  #fail(code, reason) {
    [this.#step, this.#pending] = [null, EMPTY];
    this.handler.onError(parseError(code, reason));
    return false;
  }

  /** The result of one of the bindings, whose bytes are then taken, or `false`. */
  #parse(parse, code) {
    const found = parse(this.#pending.subarray(0, this.maxHeaderSize));
    if (typeof found === "string") return this.#fail(code, found);
    if (found === undefined) return this.#pending.length >= this.maxHeaderSize && this.#fail("HPE_HEADER_OVERFLOW", "Header overflow");
    if (hasBareLineFeed(this.#take(found[0]))) return this.#fail("HPE_CR_EXPECTED", "A line must end with CRLF");
    return found;
  }

  #head() {
    const found = this.#parse(this.isForRequests ? native.parseRequest : native.parseResponse, "HPE_INVALID_HEADER_TOKEN");
    if (!found) return false;
    const [, minorVersion, fields, ...line] = found;
    const [lengths, codings, connection] = [valuesOf(fields, "content-length"), tokensOf(fields, "transfer-encoding"), tokensOf(fields, "connection")];
    const isChunked = codings.length > 0 && codings.indexOf("chunked") === codings.length - 1;
    if (lengths.length > 1 || lengths.some((length) => !/^\d{1,15}$/.test(length))) return this.#fail("HPE_INVALID_CONTENT_LENGTH", "Invalid Content-Length");
    if (codings.length > 0 && (lengths.length > 0 || (this.isForRequests && (!isChunked || minorVersion === 0)))) {
      return this.#fail("HPE_INVALID_TRANSFER_ENCODING", "Invalid Transfer-Encoding");
    }
    const length = lengths.length > 0 ? Number(lengths[0]) : this.isForRequests ? 0 : Infinity;
    const keepsAlive = minorVersion === 0 ? connection.includes("keep-alive") : !connection.includes("close");
    const wantsUpgrade = connection.includes("upgrade") && valuesOf(fields, "upgrade").length > 0;
    // The handler may throw, and the body must then still be read as a body.
    this.#remaining = isChunked ? 0 : length;
    this.#step = isChunked ? this.#chunkSize : this.#body;
    const verdict = this.handler.onHead({ minorVersion, fields, line, keepsAlive, wantsUpgrade, endsWithConnection: !isChunked && length === Infinity });
    if (verdict === "stop") this.#step = null;
    else if (verdict === "none" || (length === 0 && !isChunked)) this.#end([]);
    return true;
  }

  /** Passes on what there is of the remaining bytes, and says whether that was all. */
  #passOn(next) {
    const bytes = this.#take(Math.min(this.#remaining, this.#pending.length));
    this.#remaining -= bytes.length;
    if (this.#remaining === 0) this.#step = next;
    if (bytes.length > 0) this.handler.onBody(bytes);
    return this.#remaining === 0;
  }

  #body() {
    if (this.#passOn(this.#body)) this.#end([]);
  }

  #chunkSize() {
    if (!/[\da-f]/i.test(String.fromCharCode(this.#pending[0]))) return this.#fail("HPE_INVALID_CHUNK_SIZE", "Invalid chunk size");
    const line = this.#pending;
    const found = this.#parse(native.parseChunkSize, "HPE_INVALID_CHUNK_SIZE");
    if (!found) return false;
    if (line.indexOf(10) !== found[0] - 1 || !Number.isSafeInteger(found[1])) return this.#fail("HPE_INVALID_CHUNK_SIZE", "Invalid chunk size");
    this.#remaining = found[1];
    this.#step = found[1] === 0 ? this.#trailers : this.#chunk;
    return true;
  }

  #chunk() {
    this.#passOn(this.#chunkEnd);
  }

  #chunkEnd() {
    if (this.#pending.length < 2) return false;
    const [first, second] = this.#take(2);
    this.#step = this.#chunkSize;
    return (first === 13 && second === 10) || this.#fail("HPE_STRICT", "Expected CRLF after chunk data");
  }

  #trailers() {
    const found = this.#parse(native.parseTrailers, "HPE_INVALID_HEADER_TOKEN");
    if (found) this.#end(found[1]);
    return Boolean(found);
  }

  #end(trailers) {
    this.#step = null;
    this.handler.onEnd(trailers);
  }
}

module.exports = { MessageParser, parseError, tokensOf };
