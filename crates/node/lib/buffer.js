// <https://nodejs.org/api/buffer.html>

const native = binding("buffer");
const { atob, btoa } = require("internal/buffer/base64");
const { Buffer, MAX_LENGTH, MAX_STRING_LENGTH, checkInput, settings } = require("internal/buffer/buffer");
const { invalidType, outOfRange, validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const { isUint8Array } = require("internal/util/types");

/** What each of the narrow encodings cannot hold. */
const UNENCODABLE = { ascii: /\P{ASCII}/gu, latin1: /[\u0100-\u{10ffff}]/gu, binary: /[\u0100-\u{10ffff}]/gu };

function transcode(source, from, to) {
  if (!isUint8Array(source)) throw invalidType("source", "an instance of Buffer or Uint8Array", source);
  if (![from, to].every((name) => Buffer.isEncoding(name) && !/base64|hex/i.test(name))) {
    throw Object.assign(new Error("Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]"), { code: "U_ILLEGAL_ARGUMENT_ERROR", errno: 1 });
  }
  const [text, unencodable] = [Buffer.prototype.toString.call(source, from), UNENCODABLE[to.toLowerCase()]];
  return Buffer.from(unencodable ? text.replace(unencodable, "?") : text, to);
}

module.exports = {
  Buffer,
  atob,
  btoa,
  transcode,
  isUtf8: (input) => native.isUtf8(checkInput(input)),
  isAscii: (input) => native.isAscii(checkInput(input)),
  isLatin1: (input) => !/[\u0100-\uffff]/.test(validate.string(input, "input")),
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  constants: Object.freeze({ MAX_LENGTH, MAX_STRING_LENGTH }),
  resolveObjectURL: (url) => require("internal/url/object_urls").resolveObjectUrl(`${url}`),
  get INSPECT_MAX_BYTES() {
    return settings.inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(count) {
    if (!(validate.number(count, "INSPECT_MAX_BYTES") >= 0)) throw outOfRange("INSPECT_MAX_BYTES", ">= 0", count);
    settings.inspectMaxBytes = count;
  },
};
for (const name of ["Blob", "File"]) defineLazily(module.exports, name, () => require("internal/buffer/blob")[name]);
