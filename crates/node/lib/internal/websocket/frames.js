// A client's side of WebSocket's framing: RFC 6455, section 5, and the compression of RFC 7692.

const { Buffer, isUtf8 } = require("buffer");

const OPCODES = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
const CLOSE_CODES = { protocolError: 1002, none: 1005, abnormal: 1006, invalidData: 1007, tooLarge: 1009 };
/** The bits of a frame's first byte, and of its second. */
const [IS_FINAL, IS_COMPRESSED, RESERVED, OPCODE, IS_CONTROL] = [0x80, 0x40, 0x30, 0x0f, 0x08];
const [IS_MASKED, LENGTH] = [0x80, 0x7f];
/** In the place of a length: it is in the next two bytes, or the next eight. */
const [MAX_SHORT_LENGTH, IN_TWO_BYTES, IN_EIGHT_BYTES] = [125, 126, 127];
const MASK_SIZE = 4;
/** The most bytes in a message, after any decompression. */
const MAX_MESSAGE_SIZE = 128 * 1024 * 1024;
/** The end of a flushed block, which a sender leaves off. */
const FLUSH_MARK = Uint8Array.of(0, 0, 0xff, 0xff);

const violation = (message, closeCode = CLOSE_CODES.protocolError) => Object.assign(new Error(message), { closeCode });
const tooLarge = () => violation(`A message may have at most ${MAX_MESSAGE_SIZE} bytes`, CLOSE_CODES.tooLarge);
const headSizeFor = (length) => (length === IN_EIGHT_BYTES ? 10 : length === IN_TWO_BYTES ? 4 : 2);

/** @type {(opcode: number, payload: Uint8Array) => Buffer} */
function toFrame(opcode, payload) {
  const length = payload.length <= MAX_SHORT_LENGTH ? payload.length : payload.length <= 0xffff ? IN_TWO_BYTES : IN_EIGHT_BYTES;
  const maskStart = headSizeFor(length);
  const start = maskStart + MASK_SIZE;
  const frame = Buffer.allocUnsafe(start + payload.length);
  frame[0] = IS_FINAL | opcode;
  frame[1] = IS_MASKED | length;
  if (length === IN_TWO_BYTES) frame.writeUInt16BE(payload.length, 2);
  if (length === IN_EIGHT_BYTES) frame.writeBigUInt64BE(BigInt(payload.length), 2);
  binding("crypto").fillRandom(frame.subarray(maskStart, maskStart + MASK_SIZE));
  for (let index = 0; index < payload.length; index++) frame[start + index] = payload[index] ^ frame[maskStart + (index & (MASK_SIZE - 1))];
  return frame;
}

function toText(bytes) {
  if (!isUtf8(bytes)) throw violation("Received invalid UTF-8 in text frame.", CLOSE_CODES.invalidData);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

/** Copies a piece to the end of a message. Keeping the pieces would take far more memory than a message of tiny fragments counts for. */
function append(message, piece) {
  const size = message.size + piece.length;
  if (size > MAX_MESSAGE_SIZE) throw tooLarge();
  if (size > message.bytes.length) {
    const larger = new Uint8Array(Math.min(Math.max(size, 2 * message.size), MAX_MESSAGE_SIZE));
    larger.set(message.bytes);
    message.bytes = larger;
  }
  message.bytes.set(piece, message.size);
  message.size = size;
}

/** Finds the messages in what a server sends. */
class FrameReader {
  #onMessage;
  #mayBeCompressed;
  #codec = undefined;
  /** What has come of a frame's head. */
  #pending = Buffer.alloc(0);
  /** The frame whose payload is being read, and the message that it belongs to. A control frame is a message by itself. */
  #frame = undefined;
  #message = undefined;

  /** `onMessage(opcode, bytes)` gets bytes of its own. */
  constructor(mayBeCompressed, onMessage) {
    this.#mayBeCompressed = mayBeCompressed;
    this.#onMessage = onMessage;
  }

  /** It throws an error with a `closeCode` if the server breaks the protocol. */
  feed(chunk) {
    let bytes = this.#pending.length === 0 ? chunk : Buffer.concat([this.#pending, chunk]);
    for (;;) {
      if (this.#frame === undefined) {
        const headSize = headSizeFor(bytes[1] & LENGTH);
        if (bytes.length < headSize) return void (this.#pending = bytes);
        this.#frame = this.#readHead(bytes);
        bytes = bytes.subarray(headSize);
      }
      const { message, isFinal } = this.#frame;
      const count = Math.min(this.#frame.remaining, bytes.length);
      this.#add(message, bytes.subarray(0, count));
      bytes = bytes.subarray(count);
      if ((this.#frame.remaining -= count) > 0) return void (this.#pending = bytes);
      this.#frame = undefined;
      if (isFinal) this.#deliver(message);
    }
  }

  #readHead(bytes) {
    const [first, second] = bytes;
    const [opcode, isFinal, isCompressed, short] = [first & OPCODE, (first & IS_FINAL) !== 0, (first & IS_COMPRESSED) !== 0, second & LENGTH];
    const remaining = short === IN_TWO_BYTES ? bytes.readUInt16BE(2) : short === IN_EIGHT_BYTES ? Number(bytes.readBigUInt64BE(2)) : short;
    const [isControl, continues] = [(opcode & IS_CONTROL) !== 0, opcode === OPCODES.continuation];
    if (second & IS_MASKED) throw violation("A server's frame cannot be masked");
    if (!Object.values(OPCODES).includes(opcode)) throw violation("Invalid opcode received");
    if (first & RESERVED || (isCompressed && (isControl || continues || !this.#mayBeCompressed))) throw violation("A frame has a reserved bit set");
    if (isControl && (!isFinal || remaining > MAX_SHORT_LENGTH)) throw violation("A control frame is too large, or is fragmented");
    if (!isControl && continues !== (this.#message !== undefined)) throw violation("The fragments of a message are out of order");
    if (remaining > MAX_MESSAGE_SIZE) throw tooLarge();
    const message = continues ? this.#message : { opcode, isCompressed, bytes: new Uint8Array(0), size: 0 };
    if (!isControl) this.#message = isFinal ? undefined : message;
    return { message, isFinal, remaining };
  }

  #add(message, bytes) {
    if (!message.isCompressed) return append(message, bytes);
    const codec = (this.#codec ??= new (require("internal/web_streams/codec").Codec)("raw", false));
    for (codec.input = bytes; codec.hasWork; ) append(message, codec.step());
  }

  #deliver(message) {
    if (message.isCompressed) {
      this.#add(message, FLUSH_MARK);
      // After a final block, the next message starts a new stream.
      if (this.#codec.hasEnded) this.#codec = undefined;
    }
    const { opcode, bytes, size } = message;
    this.#onMessage(opcode, size === bytes.length ? bytes : bytes.slice(0, size));
  }
}

module.exports = { CLOSE_CODES, FrameReader, OPCODES, toFrame, toText, violation };
