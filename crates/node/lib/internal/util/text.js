// TextEncoder and TextDecoder.

const buffers = binding("buffer");
const native = binding("text");
const { UTF8 } = require("internal/buffer/encodings");
const { codedError, invalidType, validate } = require("internal/errors");
const { isAnyArrayBuffer, isUint8Array } = require("internal/util/types");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return new Uint8Array(buffers.encode(`${text}`, UTF8));
  }

  encodeInto(text, target) {
    validate.string(text, "src");
    if (!isUint8Array(target)) throw invalidType("dest", "an instance of Uint8Array", target);
    // Each unit takes a byte at least. One more keeps a surrogate pair whole.
    const written = buffers.write(text.slice(0, target.length + 1), UTF8, target, 0, target.length);
    return { read: buffers.decode(target, UTF8, 0, written).length, written };
  }

  [INSPECT]() {
    return { encoding: this.encoding };
  }
}

class TextDecoder {
  #encoding;
  #isFatal;
  #keepsBom;
  /** Only while a stream is under way. */
  #decoder;

  constructor(label = "utf-8", options = undefined) {
    this.#encoding = native.encodingFor(`${label}`)?.toLowerCase();
    if (!this.#encoding) throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    this.#isFatal = Boolean(validate.object(options ?? {}, "options").fatal);
    this.#keepsBom = Boolean(options?.ignoreBOM);
  }

  get encoding() {
    return this.#encoding;
  }

  get fatal() {
    return this.#isFatal;
  }

  get ignoreBOM() {
    return this.#keepsBom;
  }

  decode(input = new Uint8Array(0), options = undefined) {
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      throw invalidType("input", "an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView", input);
    }
    const isLast = options == null || !validate.object(options, "options").stream;
    if (isLast && this.#decoder === undefined && this.#encoding === "utf-8" && (!this.#isFatal || buffers.isUtf8(input))) {
      const text = buffers.decode(input, UTF8, 0, input.byteLength);
      return !this.#keepsBom && text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
    }
    const text = native.decode((this.#decoder ??= native.newDecoder(this.#encoding, this.#keepsBom)), input, isLast, this.#isFatal);
    if (isLast || text === undefined) this.#decoder = undefined;
    if (text !== undefined) return text;
    throw codedError(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", `The encoded data was not valid for encoding ${this.#encoding}`);
  }

  [INSPECT](_depth, options, inspect) {
    return `TextDecoder ${inspect({ encoding: this.encoding, fatal: this.fatal, ignoreBOM: this.ignoreBOM }, options)}`;
  }
}

for (const type of [TextEncoder, TextDecoder]) {
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name, configurable: true });
}

module.exports = { TextDecoder, TextEncoder };
