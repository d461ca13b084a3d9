// `atob` and `btoa`.

const { base64ToBinary, binaryToBase64 } = binding("buffer");
const { encode } = require("internal/buffer/bytes");
const { LATIN1 } = require("internal/buffer/encodings");
const { requireArguments } = require("internal/webidl");

const invalidCharacter = (message) => new (require("internal/events/exception").DOMException)(message, "InvalidCharacterError");

function btoa(input) {
  requireArguments(arguments.length, "input");
  const digits = binaryToBase64(`${input}`);
  if (digits === undefined) throw invalidCharacter("Invalid character");
  return digits;
}

/** <https://infra.spec.whatwg.org/#forgiving-base64-decode> */
function toBinaryString(given) {
  // Most texts have no spaces and are padded in full, and so need no second look.
  const binary = given.length % 4 === 0 ? base64ToBinary(given) : undefined;
  if (binary !== undefined) return binary;
  let text = given.replace(/[\t\n\f\r ]/g, "");
  if (text.length % 4 === 0 && text.endsWith("=")) text = text.slice(0, text.endsWith("==") ? -2 : -1);
  if (/[^A-Za-z0-9+/]/.test(text)) throw invalidCharacter("Invalid character");
  if (text.length % 4 === 1) throw invalidCharacter("The string to be decoded is not correctly encoded.");
  return base64ToBinary(text);
}

const decodeBase64 = (text) => encode(toBinaryString(text), LATIN1);

function atob(input) {
  requireArguments(arguments.length, "input");
  return toBinaryString(`${input}`);
}

module.exports = { atob, btoa, decodeBase64 };
