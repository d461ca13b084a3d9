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
  const binary = base64ToBinary(given);
  if (binary !== undefined) return binary;
  let text = given.replace(/[\t\n\f\r ]/g, "");
  if (text.length % 4 === 0) text = text.replace(/==?$/, "");
  throw invalidCharacter(/[^A-Za-z0-9+/]/.test(text) ? "Invalid character" : "The string to be decoded is not correctly encoded.");
}

const decodeBase64 = (text) => encode(toBinaryString(text), LATIN1);

function atob(input) {
  requireArguments(arguments.length, "input");
  return toBinaryString(`${input}`);
}

module.exports = { atob, btoa, decodeBase64 };
