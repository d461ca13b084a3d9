// <https://nodejs.org/api/buffer.html>

const native = binding("buffer");
const { Buffer, MAX_LENGTH, MAX_STRING_LENGTH, checkInput, settings } = require("internal/buffer/buffer");
const { codedError, invalidType, outOfRange, unsupported, validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const { isUint8Array } = require("internal/util/types");

function onlyArgument(args) {
  if (args.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "input" argument must be specified');
  return `${args[0]}`;
}

const invalidCharacter = (message) => new (require("internal/events/exception").DOMException)(message, "InvalidCharacterError");

function btoa(...args) {
  const text = onlyArgument(args);
  if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter("Invalid character");
  return Buffer.from(text, "latin1").toString("base64");
}

function atob(...args) {
  let text = onlyArgument(args).replace(/[\t\n\f\r ]/g, "");
  if (text.length % 4 === 0 && text.endsWith("=")) text = text.slice(0, text.endsWith("==") ? -2 : -1);
  if (/[^A-Za-z0-9+/]/.test(text)) throw invalidCharacter("Invalid character");
  if (text.length % 4 === 1) throw invalidCharacter("The string to be decoded is not correctly encoded.");
  return Buffer.from(text, "base64").toString("latin1");
}

/** What each of the narrow encodings cannot hold. */
const UNENCODABLE = { ascii: /\P{ASCII}/gu, latin1: /[\u0100-\u{10ffff}]/gu, binary: /[\u0100-\u{10ffff}]/gu };

function transcode(source, from, to) {
  if (!isUint8Array(source)) throw invalidType("source", "an instance of Buffer or Uint8Array", source);
  if (![from, to].every((name) => Buffer.isEncoding(name) && !/base64|hex/i.test(name))) {
    throw codedError(Error, "U_ILLEGAL_ARGUMENT_ERROR", "Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]");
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
  resolveObjectURL() {
    throw unsupported("object URLs");
  },
  get INSPECT_MAX_BYTES() {
    return settings.inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(count) {
    if (!(validate.number(count, "INSPECT_MAX_BYTES") >= 0)) throw outOfRange("INSPECT_MAX_BYTES", ">= 0", count);
    settings.inspectMaxBytes = count;
  },
};
for (const name of ["Blob", "File"]) defineLazily(module.exports, name, () => require("internal/buffer/blob")[name]);
