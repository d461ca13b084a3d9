// The WebSocket client: <https://websockets.spec.whatwg.org/>.

const { Buffer } = require("buffer");
const { blobOver, contentsOf } = require("internal/buffer/blob");
const { encodeUtf8, percentDecodeToBytes, viewOf } = require("internal/buffer/bytes");
const { DOMException } = require("internal/events/exception");
const { createMessageEvent } = require("internal/events/message");
const { EventTarget, defineHandler, dispatchValue, fire } = require("internal/events/target");
const { TOKEN, toHeaderList } = require("internal/fetch/headers");
const loop = require("internal/loop");
const { Timeout } = require("internal/schedule");
const { parseUrl } = require("internal/url/url");
const { exposeAsInterface, isObject, requireArguments, toSequence, unwrapped } = require("internal/webidl");
const { CloseEvent, ErrorEvent } = require("internal/websocket/events");
const { CLOSE_CODES, FrameReader, OPCODES, toFrame, toText, violation } = require("internal/websocket/frames");
const { shakeHands } = require("internal/websocket/handshake");

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const { CONNECTING, OPEN, CLOSING, CLOSED } = STATES;
const NORMAL_CLOSURE = 1000;
const MAX_REASON_SIZE = 123;
const MAX_UNSENT_PONGS = 1000;
/** In milliseconds: how long a server may take to finish closing. */
const CLOSE_TIMEOUT = 30_000;

const syntaxError = (message) => new DOMException(message, "SyntaxError");
const isProgramsCode = (code) => code >= 3000 && code <= 4999;
const isServersCode = (code) => isProgramsCode(code) || (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014);

function toSocketUrl(given) {
  const url = parseUrl(`${given}`);
  if (url === null) throw syntaxError(`Invalid URL: ${given}`);
  url.protocol = url.protocol.replace(/^http/, "ws");
  if (url.protocol !== "ws:" && url.protocol !== "wss:") throw syntaxError(`Expected a ws: or wss: protocol, got ${url.protocol}`);
  if (url.href.includes("#")) throw syntaxError("A WebSocket's URL cannot have a fragment");
  return url;
}

/** As in Node, an object may take the place of the protocols. */
function toSettings(given, { username, password }) {
  const { protocols: names = [], headers = {}, dispatcher } = isObject(given) && !(Symbol.iterator in given) ? given : { protocols: given };
  const protocols = isObject(names) ? toSequence(names, "protocols", (name) => `${name}`) : [`${names}`];
  if (!protocols.every((name) => TOKEN.test(name)) || new Set(protocols.map((name) => name.toLowerCase())).size < protocols.length) {
    throw syntaxError("Invalid Sec-WebSocket-Protocol value");
  }
  const headerList = toHeaderList(headers ?? {});
  if ((username || password) && !headerList.has("authorization")) {
    headerList.set("authorization", `Basic ${Buffer.from(percentDecodeToBytes(`${username}:${password}`)).toString("base64")}`);
  }
  return { protocols, headerList, dispatcher };
}

class WebSocket extends EventTarget {
  #url;
  #state = CONNECTING;
  #choices = { protocol: "", extensions: "" };
  #binaryType = "blob";
  #bufferedAmount = 0;
  #socket = undefined;
  #stopConnecting;
  #closeTimer = undefined;
  /** The code and the reason of the server's Close frame. */
  #farewell = undefined;
  #isReferenced = true;
  #unsentPongs = 0;
  /** The payload of a ping that waits for those to be sent. */
  #latestPing = undefined;

  constructor(url, protocols = undefined) {
    requireArguments(arguments.length, "url");
    super();
    this.#url = toSocketUrl(url);
    const settings = toSettings(protocols, this.#url);
    const bare = Object.assign(parseUrl(this.#url.href), { username: "", password: "" });
    this.#stopConnecting = shakeHands(bare, settings, (socket, choices) => this.#onOpen(socket, choices), (error) => this.#end(error));
  }

  #onOpen(socket, choices) {
    if (this.#state !== CONNECTING) return void socket.destroy();
    const reader = new FrameReader(choices.extensions !== "", (opcode, bytes) => this.#onMessage(opcode, bytes));
    [this.#socket, this.#choices, this.#state] = [socket, choices, OPEN];
    socket.on("data", (chunk) => {
      try {
        if (this.#farewell === undefined) reader.feed(chunk);
      } catch (error) {
        if (this.#farewell !== undefined) return;
        this.#sendClose(error.closeCode ?? CLOSE_CODES.invalidData);
        this.#end(error);
      }
    });
    socket.on("end", () => socket.end()).on("close", () => this.#end(new Error("The connection closed without a Close frame")));
    if (!this.#isReferenced) socket.unref();
    fire(this, "open");
    socket.resume();
  }

  #onMessage(opcode, bytes) {
    if (this.#farewell !== undefined) return;
    if (opcode === OPCODES.close) return this.#onFarewell(bytes);
    if (this.#state !== OPEN || opcode === OPCODES.pong) return;
    if (opcode === OPCODES.ping) return this.#answerPing(bytes);
    const data = opcode === OPCODES.text ? toText(bytes) : this.#binaryType === "blob" ? blobOver(bytes, "") : bytes.buffer;
    // Each message has a callback of the loop to itself, so the jobs that one listener queues run before the next message.
    this.#announce("message", () => createMessageEvent("message", data, undefined, this.#url.origin));
  }

  /** A server that pings without reading must not fill the memory with answers. RFC 6455 allows answering only its latest ping. */
  #answerPing(payload) {
    this.#latestPing = this.#unsentPongs === MAX_UNSENT_PONGS ? payload : undefined;
    if (this.#latestPing !== undefined) return;
    this.#unsentPongs++;
    this.#socket.write(toFrame(OPCODES.pong, payload), () => {
      this.#unsentPongs--;
      if (this.#latestPing !== undefined && this.#socket.writable) this.#answerPing(this.#latestPing);
    });
  }

  #announce(type, makeEvent) {
    loop.defer(dispatchValue, this, type, undefined, makeEvent);
  }

  #onFarewell(bytes) {
    const code = bytes.length === 0 ? CLOSE_CODES.none : (bytes[0] << 8) | bytes[1];
    if (bytes.length === 1 || (bytes.length > 0 && !isServersCode(code))) throw violation("Received an invalid Close frame");
    this.#farewell = { code, reason: toText(bytes.subarray(2)) };
    this.#sendClose(code);
    this.#socket.end();
  }

  #sendClose(code, reason = []) {
    if (this.#closeTimer !== undefined) return;
    this.#closeTimer = new Timeout(() => this.#end(new Error("The server did not finish closing")), CLOSE_TIMEOUT, [], false).unref();
    this.#socket.write(toFrame(OPCODES.close, Uint8Array.from(code === CLOSE_CODES.none ? [] : [code >> 8, code, ...reason])));
    loop.defer(() => this.#state === OPEN && (this.#state = CLOSING));
  }

  /** `cause` counts only if the server has sent no Close frame. */
  #end(cause) {
    if (this.#stopConnecting === undefined) return;
    this.#stopConnecting();
    this.#stopConnecting = undefined;
    this.#closeTimer?.close();
    this.#socket?.destroy();
    const { code = CLOSE_CODES.abnormal, reason = "" } = this.#farewell ?? {};
    const wasClean = this.#farewell !== undefined;
    loop.defer(() => (this.#state = CLOSED));
    if (!wasClean) this.#announce("error", () => new ErrorEvent("error", { error: new TypeError(cause.message, { cause }), message: cause.message }));
    this.#announce("close", () => new CloseEvent("close", { wasClean, code, reason }));
  }

  close(givenCode = undefined, givenReason = undefined) {
    const self = unwrapped(this);
    const [code, reason] = [givenCode === undefined ? undefined : Math.round(givenCode), encodeUtf8(givenReason === undefined ? "" : `${givenReason}`)];
    if (code !== undefined && code !== NORMAL_CLOSURE && !isProgramsCode(code)) throw new DOMException("invalid code", "InvalidAccessError");
    if (reason.length > MAX_REASON_SIZE) throw syntaxError(`Reason must be less than ${MAX_REASON_SIZE} bytes; received ${reason.length}`);
    if (self.#state === CONNECTING) self.#end(new Error("Connection was closed before it was established."));
    else if (self.#state === OPEN && self.#stopConnecting !== undefined) self.#sendClose(code ?? (reason.length > 0 ? NORMAL_CLOSURE : CLOSE_CODES.none), reason);
    self.#state = Math.max(self.#state, CLOSING);
  }

  send(data) {
    const self = unwrapped(this);
    requireArguments(arguments.length, "data");
    if (self.#state === CONNECTING) throw new DOMException("Sent before connected.", "InvalidStateError");
    const binary = contentsOf(data)?.bytes ?? viewOf(data);
    const bytes = binary ?? encodeUtf8(`${data}`);
    const { length } = bytes;
    self.#bufferedAmount += length;
    if (self.#state !== OPEN || self.#closeTimer !== undefined || !self.#socket.writable) return;
    self.#socket.write(toFrame(binary ? OPCODES.binary : OPCODES.text, bytes), (error) => error || (self.#bufferedAmount -= length));
  }

  get readyState() {
    return unwrapped(this).#state;
  }

  get bufferedAmount() {
    return unwrapped(this).#bufferedAmount;
  }

  get url() {
    return unwrapped(this).#url.href;
  }

  get extensions() {
    return unwrapped(this).#choices.extensions;
  }

  get protocol() {
    return unwrapped(this).#choices.protocol;
  }

  get binaryType() {
    return unwrapped(this).#binaryType;
  }

  set binaryType(type) {
    if (type === "blob" || type === "arraybuffer") unwrapped(this).#binaryType = type;
  }

  [Symbol.for("nodejs.ref")]() {
    this.#isReferenced = true;
    this.#socket?.ref();
  }

  [Symbol.for("nodejs.unref")]() {
    this.#isReferenced = false;
    this.#socket?.unref();
  }
}

for (const type of ["open", "error", "close", "message"]) defineHandler(WebSocket.prototype, type);
for (const [name, value] of Object.entries(STATES)) {
  for (const holder of [WebSocket, WebSocket.prototype]) Object.defineProperty(holder, name, { value, enumerable: true });
}
exposeAsInterface(WebSocket);
require("internal/clone/clone").forbidCloning(WebSocket);

module.exports = { WebSocket };
