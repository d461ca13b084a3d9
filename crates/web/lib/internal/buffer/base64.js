// `atob` and `btoa`.

const { decode, encode } = require("internal/buffer/bytes");
const { BASE64, LATIN1 } = require("internal/buffer/encodings");
const { requireArguments } = require("internal/webidl");

const invalidCharacter = (message) => new (require("internal/events/exception").DOMException)(message, "InvalidCharacterError");

function btoa(input) {
  requireArguments(arguments.length, "input");
  const text = `${input}`;
  if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter("Invalid character");
  return decode(encode(text, LATIN1), BASE64);
}

/** <https://infra.spec.whatwg.org/#forgiving-base64-decode> */
function decodeBase64(given) {
  let text = given.replace(/[\t\n\f\r ]/g, "");
  if (text.length % 4 === 0 && text.endsWith("=")) text = text.slice(0, text.endsWith("==") ? -2 : -1);
  if (/[^A-Za-z0-9+/]/.test(text)) throw invalidCharacter("Invalid character");
  if (text.length % 4 === 1) throw invalidCharacter("The string to be decoded is not correctly encoded.");
  return encode(text, BASE64);
}

function atob(input) {
  requireArguments(arguments.length, "input");
  return decode(decodeBase64(`${input}`), LATIN1);
}

module.exports = { atob, btoa, decodeBase64 };
