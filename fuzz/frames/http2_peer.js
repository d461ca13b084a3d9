// What an HTTP/2 peer might send: mostly sound frames for the streams that are open, with odd values and odd orders among them.

const Frame = { DATA: 0, HEADERS: 1, PRIORITY: 2, RST_STREAM: 3, SETTINGS: 4, PUSH_PROMISE: 5, PING: 6, GOAWAY: 7, WINDOW_UPDATE: 8, CONTINUATION: 9, ALTSVC: 10, ORIGIN: 12 };
const Flag = { NONE: 0, END_STREAM: 1, ACK: 1, END_HEADERS: 4, PADDED: 8, PRIORITY: 32 };
const PREFACE = Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
const HEAD_SIZE = 9;
const [HEADER_TABLE_SIZE, MAX_CONCURRENT_STREAMS, INITIAL_WINDOW_SIZE] = [1, 3, 4];
/** The first byte of a field that is spelled out: HPACK then adds it to its table, leaves it out, or marks it as sensitive. */
const LITERAL_KINDS = [0x40, 0x00, 0x10];
const USUAL_NUMBERS = [1, 2, 8, 100, 2 ** 14, 2 ** 16 - 1];
const EXTREME_NUMBERS = [0, 2 ** 24, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
const USUAL_FIELDS = [["a", "b"], ["cookie", "c=d"], ["set-cookie", "e=f"], ["__proto__", "g"], ["te", "trailers"], ["expect", "100-continue"], ["content-length", "5"]];
const ODD_FIELDS = [[":path", "/again"], ["Upper", "case"], ["", "empty"], ["line", "a\r\nb"], ["space", " a"], ["connection", "close"], ["content-length", "-1"], ["host", "a/b"]];

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function frame(type, flags, id, ...parts) {
  const payload = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([uint32(payload.length * 256 + type), Buffer.of(flags), uint32(id), payload]);
}

/** For a text of less than 127 bytes. */
const counted = (text) => [text.length, ...Buffer.from(text)];

class Peer {
  #random;
  #isServer;
  /** The streams that it may send data on, and those that wait for its response. */
  #open = [];
  #unanswered;
  #lastId;

  /** `requestIds` are the streams that the other end has started, if this peer is the server. */
  constructor(random, requestIds = undefined) {
    this.#random = random;
    this.#isServer = requestIds !== undefined;
    this.#unanswered = [...(requestIds ?? [])];
    this.#lastId = this.#isServer ? 0 : -1;
  }

  /** @returns {Buffer[]} */
  converse() {
    const start = [frame(Frame.SETTINGS, Flag.NONE, 0), frame(Frame.SETTINGS, Flag.ACK, 0), ...this.#startMessage()];
    return [...start, ...this.#random.some(25, () => this.#next()).flat()];
  }

  #number() {
    return this.#random.pick(this.#random.oneIn(12) ? EXTREME_NUMBERS : USUAL_NUMBERS);
  }

  #anyId() {
    return this.#random.oneIn(30) ? this.#random.below(12) : (this.#random.pick([...this.#open, ...this.#unanswered]) ?? 1);
  }

  #padded(type, flags, id, ...parts) {
    if (!this.#random.oneIn(4)) return frame(type, flags, id, ...parts);
    const padding = Buffer.alloc(this.#random.pick([0, 1, 255]));
    return frame(type, flags | Flag.PADDED, id, [padding.length], ...parts, padding);
  }

  #headers(type, flags, id, pseudoFields, prefix = []) {
    const random = this.#random;
    const fields = [...pseudoFields, ...random.some(3, () => random.pick(random.oneIn(10) ? ODD_FIELDS : USUAL_FIELDS))];
    const block = Buffer.from(fields.flatMap(([name, value]) => [random.pick(LITERAL_KINDS), ...counted(name), ...counted(value)]));
    const [first, ...rest] = random.split(block, 3);
    const endIf = (isLast) => (isLast ? Flag.END_HEADERS : Flag.NONE);
    const continuations = rest.map((piece, index) => frame(Frame.CONTINUATION, endIf(index === rest.length - 1), id, piece));
    return [this.#padded(type, flags | endIf(rest.length === 0), id, prefix, first), ...continuations];
  }

  #requestFields() {
    const method = this.#random.pick(["GET", "POST", "POST", "HEAD", "CONNECT"]);
    return [[":method", method], [":authority", "here"], ...(method === "CONNECT" ? [] : [[":scheme", "http"], [":path", "/"]])];
  }

  #startMessage() {
    const random = this.#random;
    const id = this.#isServer ? (this.#unanswered.shift() ?? this.#anyId()) : (this.#lastId += 2);
    const [isWhole, hasPriority] = [random.oneIn(3), random.oneIn(5)];
    if (!isWhole) this.#open.push(id);
    const fields = this.#isServer ? [[":status", random.pick(["200", "200", "200", "204", "421", "100"])]] : this.#requestFields();
    const flags = (isWhole ? Flag.END_STREAM : Flag.NONE) | (hasPriority ? Flag.PRIORITY : Flag.NONE);
    return this.#headers(Frame.HEADERS, flags, id, fields, hasPriority ? random.bytes(5) : []);
  }

  #promise() {
    const parent = this.#anyId();
    this.#unanswered.push((this.#lastId += 2));
    return this.#headers(Frame.PUSH_PROMISE, Flag.NONE, parent, this.#requestFields(), uint32(this.#lastId));
  }

  #next() {
    const random = this.#random;
    const body = () => Buffer.alloc(random.pick([0, 1, 5, 5, 300, 16_000]), "x");
    const closingId = () => this.#open.shift() ?? this.#anyId();
    const setting = () => [0, random.oneIn(8) ? random.below(12) : random.pick([HEADER_TABLE_SIZE, MAX_CONCURRENT_STREAMS, INITIAL_WINDOW_SIZE]), ...uint32(this.#number())];
    const usual = [
      () => this.#startMessage(),
      () => (this.#isServer ? this.#promise() : this.#startMessage()),
      () => this.#padded(Frame.DATA, Flag.NONE, random.pick(this.#open) ?? 1, body()),
      () => this.#padded(Frame.DATA, Flag.END_STREAM, closingId(), body()),
      () => this.#headers(Frame.HEADERS, Flag.END_STREAM, closingId(), []),
      () => frame(Frame.WINDOW_UPDATE, Flag.NONE, random.oneIn(2) ? 0 : this.#anyId(), uint32(this.#number())),
      () => frame(Frame.SETTINGS, Flag.NONE, 0, ...random.some(3, setting)),
    ];
    const rare = [
      () => frame(Frame.RST_STREAM, Flag.NONE, closingId(), uint32(random.pick([0, 0, 2, 8, 99]))),
      () => frame(Frame.PING, random.oneIn(8) ? Flag.ACK : Flag.NONE, 0, random.bytes(8)),
      () => frame(Frame.PRIORITY, Flag.NONE, this.#anyId(), random.bytes(5)),
      () => frame(Frame.GOAWAY, Flag.NONE, 0, uint32(random.below(8)), uint32(random.pick([0, 0, 2])), random.bytes(random.below(3))),
      () => frame(random.pick([Frame.ALTSVC, Frame.ORIGIN]), Flag.NONE, random.below(2), [0, ...counted(random.pick(["", "https://here"]))], random.bytes(random.below(3))),
      () => frame(random.below(16), random.below(256), this.#anyId(), random.bytes(random.below(10))),
    ];
    return random.pick(random.oneIn(5) ? rare : usual)();
  }
}

/** Changes what a frame says and keeps its length right, so that the frames after it are still read. */
function damageFrame(random, bytes) {
  const [type, flags, id] = [bytes[3], bytes[4], bytes.readUInt32BE(5)];
  const payload = bytes.subarray(HEAD_SIZE);
  return random.oneIn(3) ? frame(type, flags ^ (1 << random.below(6)), id, payload) : frame(type, flags, id, random.damage(payload));
}

module.exports = { HEAD_SIZE, PREFACE, Peer, damageFrame };
