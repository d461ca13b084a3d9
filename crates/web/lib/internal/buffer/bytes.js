// Plain `Uint8Array`s, and text in them.

const native = binding("buffer");
const { LATIN1, UTF8 } = require("internal/buffer/encodings");
const { kindOf } = require("internal/util/kinds");

const BYTE_ORDER_MARK = 0xfeff;

/** @type {(text: string, encoding: number) => Uint8Array} */
const encode = (text, encoding) => new Uint8Array(native.encode(text, encoding));
/** @type {(bytes: ArrayBufferView | ArrayBuffer, encoding: number) => string} */
const decode = (bytes, encoding) => native.decode(bytes, encoding, 0, bytes.byteLength);

const withoutByteOrderMark = (text) => (text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text);
const decodeUtf8 = (bytes) => withoutByteOrderMark(decode(bytes, UTF8));

/** The bytes of a view or a buffer, with no copy. Gives `undefined` for any other value. */
function viewOf(value) {
  if (ArrayBuffer.isView(value)) return value.buffer.detached ? new Uint8Array(0) : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (!kindOf(value).endsWith("ArrayBuffer")) return undefined;
  return new Uint8Array(value.detached ? 0 : value);
}

/** @type {(pieces: Uint8Array[]) => Uint8Array} The result has a new buffer to itself. */
function concat(pieces) {
  const all = new Uint8Array(pieces.reduce((total, piece) => total + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    all.set(piece, offset);
    offset += piece.length;
  }
  return all;
}

/** For bytes that nothing else will use: a plain array of them whose buffer shows no others. It copies only if it must. */
const isolate = (bytes) => new Uint8Array(bytes.length === bytes.buffer.byteLength ? bytes.buffer : bytes);

/** A `%` that two hexadecimal digits do not follow stays as it is. */
function percentDecodeToBytes(text) {
  const binary = decode(encode(text, UTF8), LATIN1);
  return encode(binary.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16))), LATIN1);
}

module.exports = { concat, decode, decodeUtf8, encode, encodeUtf8: (text) => encode(text, UTF8), isolate, percentDecodeToBytes, viewOf, withoutByteOrderMark };
