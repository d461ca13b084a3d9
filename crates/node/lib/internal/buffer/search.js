// Finding bytes in a Buffer.

const native = binding("buffer");
const { UTF16, encodingOf, findEncoding } = require("internal/buffer/encodings");
const { invalidType } = require("internal/errors");
const { isUint8Array } = require("internal/util/types");

const { indexOf, lastIndexOf } = Uint8Array.prototype;
const clamp = (value, max) => (value > 0 ? (value < max ? value : max) : 0);

/** In UTF-16 a match starts at an even place, and an odd byte at the needle's end does not count. */
function findWide(bytes, needle, start, backwards) {
  const units = new Uint8Array(needle.buffer ?? needle, needle.byteOffset, needle.byteLength - (needle.byteLength % 2));
  if (units.length === 0) return undefined;
  let found = native.find(bytes, units, start - (start % 2), backwards);
  while (found % 2 === 1) found = native.find(bytes, units, found + (backwards ? -1 : 1), backwards);
  return found;
}

/**
 * Takes the arguments of `indexOf`, where an encoding may stand in the place of `offset` or `end`.
 * @param {boolean} backwards
 * @returns {number}
 */
function search(whole, value, offset, end, encoding, backwards) {
  if (!ArrayBuffer.isView(whole)) throw invalidType("buffer", "an instance of Buffer, TypedArray, or DataView", whole);
  if (typeof offset === "string") [offset, end, encoding] = [undefined, undefined, offset];
  else if (typeof end === "string") [end, encoding] = [undefined, end];
  const bytes = end == null ? whole : new Uint8Array(whole.buffer, whole.byteOffset, clamp(Math.trunc(end), whole.length));
  let start = Number.isNaN(+offset) ? (backwards ? whole.length : 0) : Math.trunc(offset);
  if (start < 0) start += whole.length;
  let needle = value;
  if (typeof value === "string") needle = native.encode(value, encodingOf(encoding));
  else if (typeof value !== "number" && !isUint8Array(value)) {
    throw invalidType("value", "one of type number or string or an instance of Buffer or Uint8Array", value);
  }
  if (backwards && start < 0) return needle.byteLength === 0 ? 0 : -1;
  start = clamp(start, bytes.length);
  if (typeof value === "number") return (backwards ? lastIndexOf : indexOf).call(bytes, value & 255, start);
  const isWide = encoding !== undefined && needle.byteLength > 0 && findEncoding(encoding) === UTF16;
  return (isWide ? findWide : native.find)(bytes, needle, start, backwards) ?? -1;
}

module.exports = { search };
