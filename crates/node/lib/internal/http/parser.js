// Finds where each message on a connection starts and ends. It is strict, since two readers that disagree about that
// let one request hide inside another.

const native = binding("http");
const { Buffer } = require("buffer");
const { keyOf } = require("internal/fetch/field_names");
const { CARRIAGE_RETURN, LINE_FEED, parseError, readHead, readTrailers } = require("internal/http/head");

const EMPTY = Buffer.alloc(0);
/** The most bytes in the line that gives a chunk's size, which only extensions make long. */
const MAX_CHUNK_LINE = 16 * 1024;

/** The members of a field's value that is a list, in lower case. */
const tokensOf = (value) => (value.includes(",") ? value.toLowerCase().split(",").map((token) => token.trim()) : [value.toLowerCase().trim()]);
/** `list` is `undefined` until a field has come. */
function joined(list, more) {
  if (list === undefined) return more;
  list.push(...more);
  return list;
}

/** Adds to a head what its fields say of the connection, and gives those that frame the body. */
function interpret(head) {
  const { fields } = head;
  let lengths, codings, connection;
  let hasUpgrade = false;
  for (let index = 0; index < fields.length; index += 2) {
    const name = fields[index];
    const { length } = name;
    // Comparing lengths first spares most names the look-up.
    if (length === 14 && keyOf(name) === "content-length") lengths = joined(lengths, [fields[index + 1]]);
    else if (length === 17 && keyOf(name) === "transfer-encoding") codings = joined(codings, tokensOf(fields[index + 1]));
    else if (length === 10 && keyOf(name) === "connection") connection = joined(connection, tokensOf(fields[index + 1]));
    else if (length === 7 && keyOf(name) === "upgrade") hasUpgrade = true;
  }
  head.keepsAlive = head.major === 1 && head.minor === 1 ? !connection?.includes("close") : Boolean(connection?.includes("keep-alive"));
  head.wantsUpgrade = hasUpgrade && Boolean(connection?.includes("upgrade"));
  return { lengths, codings };
}

class MessageParser {
  #isForRequests;
  #settings;
  #handler;
  #pending = EMPTY;
  /** Takes some of the pending bytes, and gives `false` if it needs more. `null` between messages and after an error. */
  #step = null;
  #remaining = 0;
  #isRunning = false;
  /** The latest bytes, which an error shows. */
  #packet = EMPTY;

  /**
   * @param {{ maxHeaderSize: number, validation: "strict" | "relaxed" | "insecure" }} settings
   * @param {object} handler `onHead(head)` may return "none" for a message with no body, or "stop" to have the rest
   *   left to `takePending`. It also has `onBody(bytes)`, `onEnd(trailers)` and `onError(error)`.
   */
  constructor(isForRequests, settings, handler) {
    [this.#isForRequests, this.#settings, this.#handler] = [isForRequests, settings, handler];
  }

  get pendingLength() {
    return this.#pending.length;
  }

  /** Whether it has part of a message. */
  get isInMessage() {
    return this.#step === this.#head ? this.#pending.length > 0 : this.#step !== null;
  }

  /** Nothing is parsed after a message's end until this is called again. */
  expectMessage() {
    this.#step = this.#head;
    this.#run();
  }

  /** @param {Buffer} bytes */
  feed(bytes) {
    this.#packet = bytes;
    this.#pending = this.#pending.length === 0 ? bytes : Buffer.concat([this.#pending, bytes]);
    this.#run();
  }

  /** The peer has sent all that it will. That ends a body which has no other framing. */
  finish() {
    if (this.#step === this.#body && this.#remaining === Infinity) this.#end([]);
  }

  stop() {
    this.#step = null;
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
      if (this.#pending.length === 0) this.#packet = EMPTY;
    }
  }

  #take(count) {
    const all = this.#pending;
    this.#skip(count);
    return count === all.length ? all : all.subarray(0, count);
  }

  #skip(count) {
    this.#pending = count === this.#pending.length ? EMPTY : this.#pending.subarray(count);
  }

  /** The error's place is made to count from the start of the latest bytes. */
  #fail(error) {
    error.bytesParsed = Math.max(0, error.bytesParsed + this.#packet.length - this.#pending.length);
    error.rawPacket = this.#packet;
    [this.#step, this.#pending] = [null, EMPTY];
    this.#handler.onError(error);
    return false;
  }

  /** Gives what `read` finds within the limit on headers, or else `false`. */
  #readFields(read) {
    const [pending, { maxHeaderSize }] = [this.#pending, this.#settings];
    let found;
    try {
      found = read(pending.length > maxHeaderSize ? pending.subarray(0, maxHeaderSize) : pending);
    } catch (error) {
      return this.#fail(error);
    }
    return found ?? (pending.length >= maxHeaderSize && this.#fail(parseError("HPE_HEADER_OVERFLOW", "Header overflow", pending.length)));
  }

  #readHead = (bytes) => readHead(bytes, this.#isForRequests, this.#settings.validation);

  /** Gives the body's length, "chunked", or an error. */
  #framingOf(head) {
    const { lengths, codings } = interpret(head);
    const isLenient = this.#settings.validation === "insecure";
    if (lengths?.length > 1) return parseError("HPE_UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length", head.length);
    if (lengths && !/^\d{1,15}$/.test(lengths[0])) return parseError("HPE_INVALID_CONTENT_LENGTH", "Invalid character in Content-Length", head.length);
    if (codings === undefined) return lengths ? Number(lengths[0]) : this.#isForRequests ? 0 : Infinity;
    const refuse = (reason) => parseError("HPE_INVALID_TRANSFER_ENCODING", reason, head.length);
    if (lengths && !isLenient) return refuse("Transfer-Encoding can't be present with Content-Length");
    const isChunked = codings.at(-1) === "chunked";
    if (!this.#isForRequests || isLenient) return isChunked ? "chunked" : Infinity;
    const isUnambiguous = isChunked && codings.indexOf("chunked") === codings.length - 1 && head.major === 1 && head.minor === 1;
    return isUnambiguous ? "chunked" : refuse("Request has invalid `Transfer-Encoding`");
  }

  #head() {
    // Empty lines before a message are no part of it.
    const pending = this.#pending;
    let blank = 0;
    while (pending[blank] === CARRIAGE_RETURN || pending[blank] === LINE_FEED) blank++;
    if (blank > 0) return void this.#skip(blank);
    const head = this.#readFields(this.#readHead);
    if (!head) return false;
    const framing = this.#framingOf(head);
    if (typeof framing === "object") return this.#fail(framing);
    this.#skip(head.length);
    head.framing = framing;
    // The handler may throw, and the body must then still be read as a body.
    this.#remaining = framing === "chunked" ? 0 : framing;
    const step = (this.#step = framing === "chunked" ? this.#chunkSize : this.#body);
    const verdict = this.#handler.onHead(head);
    if (verdict === "stop") this.#step = null;
    else if (this.#step === step && (verdict === "none" || framing === 0)) this.#end([]);
    return true;
  }

  /** Passes on what there is of the remaining bytes, and says whether that was all. */
  #passOn(next) {
    const bytes = this.#take(Math.min(this.#remaining, this.#pending.length));
    this.#remaining -= bytes.length;
    if (this.#remaining === 0) this.#step = next;
    this.#handler.onBody(bytes);
    return this.#remaining === 0;
  }

  #body() {
    if (this.#passOn(this.#body)) this.#end([]);
  }

  #chunkSize() {
    const pending = this.#pending;
    const found = /[\da-f]/i.test(String.fromCharCode(pending[0])) ? native.parseChunkSize(pending.subarray(0, MAX_CHUNK_LINE)) : "no digit";
    if (found === undefined) {
      return pending.length >= MAX_CHUNK_LINE && this.#fail(parseError("HPE_CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow"));
    }
    if (typeof found === "string" || pending.indexOf(LINE_FEED) !== found[0] - 1 || !Number.isSafeInteger(found[1])) {
      return this.#fail(parseError("HPE_INVALID_CHUNK_SIZE", "Invalid character in chunk size"));
    }
    this.#skip(found[0]);
    this.#remaining = found[1];
    this.#step = found[1] === 0 ? this.#trailers : this.#chunk;
    return true;
  }

  #chunk() {
    this.#passOn(this.#chunkEnd);
  }

  #chunkEnd() {
    const pending = this.#pending;
    if (pending.length < 2) return false;
    if (pending[0] !== CARRIAGE_RETURN || pending[1] !== LINE_FEED) return this.#fail(parseError("HPE_STRICT", "Expected LF after chunk data"));
    this.#skip(2);
    this.#step = this.#chunkSize;
    return true;
  }

  #trailers() {
    const found = this.#readFields((bytes) => readTrailers(bytes, this.#settings.validation));
    if (!found) return false;
    this.#skip(found.length);
    return this.#end(found.fields);
  }

  #end(trailers) {
    this.#step = null;
    this.#handler.onEnd(trailers);
  }
}

module.exports = { MessageParser };
