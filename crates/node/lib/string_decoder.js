// <https://nodejs.org/api/string_decoder.html>

const { Buffer, asBuffer } = require("internal/buffer/buffer");
const { NAMES, encodingOf } = require("internal/buffer/encodings");
const { invalidType } = require("internal/errors");

/** The bytes of a character that has not all arrived, or `null`. */
const PENDING = Symbol("pending");

const utf8Size = (lead) => (lead >= 0xf8 ? 1 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1);

/** By encoding: how many bytes at the end must wait for more. */
const INCOMPLETE = {
  utf8(bytes) {
    for (let count = 1; count <= 3 && count <= bytes.length; count++) {
      const byte = bytes[bytes.length - count];
      if ((byte & 0xc0) !== 0x80) return utf8Size(byte) > count ? count : 0;
    }
    return 0;
  },
  utf16le(bytes) {
    const odd = bytes.length % 2;
    const endsInLeadSurrogate = (bytes[bytes.length - odd - 1] & 0xfc) === 0xd8;
    return endsInLeadSurrogate ? odd + 2 : odd;
  },
  base64: (bytes) => bytes.length % 3,
  base64url: (bytes) => bytes.length % 3,
};

function StringDecoder(encoding) {
  this.encoding = NAMES[encodingOf(encoding)];
  this[PENDING] = null;
}

Object.assign(StringDecoder.prototype, {
  write(chunk) {
    if (typeof chunk === "string") return chunk;
    if (!ArrayBuffer.isView(chunk)) throw invalidType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
    const bytes = this[PENDING] === null ? asBuffer(chunk) : Buffer.concat([this[PENDING], asBuffer(chunk)]);
    const end = bytes.length - (INCOMPLETE[this.encoding]?.(bytes) ?? 0);
    this[PENDING] = end < bytes.length ? Buffer.from(bytes.subarray(end)) : null;
    return bytes.toString(this.encoding, 0, end);
  },

  end(chunk) {
    const text = (chunk === undefined ? "" : this.write(chunk)) + (this[PENDING]?.toString(this.encoding) ?? "");
    this[PENDING] = null;
    return text;
  },
});

module.exports = { StringDecoder };
