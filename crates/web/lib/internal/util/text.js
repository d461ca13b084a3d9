// TextEncoder and TextDecoder.

const buffers = binding("buffer");
const native = binding("text");
const { encodeUtf8, withoutByteOrderMark } = require("internal/buffer/bytes");
const { UTF8 } = require("internal/buffer/encodings");
const { codedError, invalidType, validate } = require("internal/coded_errors");
const { isAnyArrayBuffer, isUint8Array } = require("internal/util/types");
const { INSPECT, behindProxy, exposeAsInterface, isObject, showAs } = require("internal/webidl");

const MOST_BYTES_PER_CHARACTER = 4;
const FIRST_NON_ASCII = 0x80;

const checkEncoder = (value) => encoderOf(value) ?? behindProxy(encoderOf, value, "TextEncoder");
const ownDecoder = (value) => decoderOf(value) ?? behindProxy(decoderOf, value, "TextDecoder");
let encoderOf, decoderOf;

class TextEncoder {
  #encoding = "utf-8";

  static {
    encoderOf = (value) => (isObject(value) && #encoding in value ? value : undefined);
  }

  get encoding() {
    return checkEncoder(this).#encoding;
  }

  encode(text = "") {
    checkEncoder(this);
    return encodeUtf8(`${text}`);
  }

  encodeInto(text, target) {
    checkEncoder(this);
    validate.string(text, "src");
    if (!isUint8Array(target)) throw invalidType("dest", "an instance of Uint8Array", target);
    // Each unit takes a byte at least. One more keeps a surrogate pair whole.
    const written = buffers.write(text.slice(0, target.length + 1), UTF8, target, 0, target.length);
    const isAllWritten = written + MOST_BYTES_PER_CHARACTER <= target.length;
    return { read: isAllWritten ? text.length : buffers.decode(target, UTF8, 0, written).length, written };
  }

  [INSPECT]() {
    return { encoding: this.encoding };
  }
}

class TextDecoder {
  #encoding;
  #isFatal;
  #keepsBom;
  /** Only while a stream is within a character, so that a snapshot can hold one that is between them. */
  #decoder;
  /** A stream has passed the place of a byte order mark. */
  #isPastStart = false;

  static {
    decoderOf = (value) => (isObject(value) && #encoding in value ? value : undefined);
  }

  constructor(label = "utf-8", options = undefined) {
    this.#encoding = native.encodingFor(`${label}`)?.toLowerCase();
    if (!this.#encoding) throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    this.#isFatal = Boolean(validate.object(options ?? {}, "options").fatal);
    this.#keepsBom = Boolean(options?.ignoreBOM);
  }

  get encoding() {
    return ownDecoder(this).#encoding;
  }

  get fatal() {
    return ownDecoder(this).#isFatal;
  }

  get ignoreBOM() {
    return ownDecoder(this).#keepsBom;
  }

  decode(input = new Uint8Array(0), options = undefined) {
    return ownDecoder(this).#decode(input, options);
  }

  #decode(input, options) {
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      throw invalidType("input", "an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView", input);
    }
    const isLast = options == null || !validate.object(options, "options").stream;
    const keepsBom = this.#keepsBom || this.#isPastStart;
    if (isLast) this.#isPastStart = false;
    const { byteLength } = input;
    if (this.#decoder === undefined && byteLength === 0) return "";
    // Bytes that end in ASCII leave no part of a character for the next call.
    const isWhole = this.#decoder === undefined && (isLast || (isUint8Array(input) && input[byteLength - 1] < FIRST_NON_ASCII));
    if (isWhole && this.#encoding === "utf-8" && (!this.#isFatal || buffers.isUtf8(input))) {
      this.#isPastStart = !isLast;
      const whole = buffers.decode(input, UTF8, 0, byteLength);
      return keepsBom ? whole : withoutByteOrderMark(whole);
    }
    const text = native.decode((this.#decoder ??= native.newDecoder(this.#encoding, keepsBom)), input, isLast, this.#isFatal);
    this.#isPastStart = !isLast && text !== undefined;
    if (!this.#isPastStart || native.isBetweenCharacters(this.#decoder)) this.#decoder = undefined;
    if (text !== undefined) return text;
    throw codedError(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", `The encoded data was not valid for encoding ${this.#encoding}`);
  }

  [INSPECT](...context) {
    const { encoding, fatal, ignoreBOM } = ownDecoder(this);
    return showAs(this, { encoding, fatal, ignoreBOM }, ...context);
  }
}

[TextEncoder, TextDecoder].forEach(exposeAsInterface);

module.exports = { TextDecoder, TextEncoder };
