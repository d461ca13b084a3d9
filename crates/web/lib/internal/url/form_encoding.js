// <https://url.spec.whatwg.org/#application/x-www-form-urlencoded>

const native = binding("url");
const { decode, percentDecodeToBytes } = require("internal/buffer/bytes");
const { UTF8 } = require("internal/buffer/encodings");

const [AMPERSAND, EQUALS, PERCENT, PLUS] = Array.from("&=%+", (character) => character.charCodeAt(0));
/** By ASCII code, 1 for a character that needs no escape. Names and values are too short for a pattern to pay. */
const IS_PLAIN = Uint8Array.from({ length: 0x80 }, (_, code) => /[\w*.-]/.test(String.fromCharCode(code)));

function encodePart(text) {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= IS_PLAIN.length || IS_PLAIN[code] === 0) return native.encodeFormPart(text);
  }
  return text;
}

/** Bytes that are not UTF-8 become U+FFFD, and a stray `%` stays. */
function percentDecode(text) {
  if (!text.includes("%")) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    return decode(percentDecodeToBytes(text), UTF8);
  }
}

function decodePart(text, start, end, isEncoded) {
  const part = text.slice(start, end);
  return isEncoded ? percentDecode(part.replaceAll("+", " ")) : part;
}

/** @type {(text: string) => [string, string][]} */
function parseForm(text) {
  const pairs = [];
  // The part that is being read starts at `start`. It is a value once there is a `name`.
  let [name, start, isEncoded] = [undefined, 0, false];
  for (let index = 0; index <= text.length; index++) {
    const code = index < text.length ? text.charCodeAt(index) : AMPERSAND;
    if (code === PERCENT || code === PLUS) isEncoded = true;
    if (code !== AMPERSAND && (code !== EQUALS || name !== undefined)) continue;
    const part = decodePart(text, start, index, isEncoded);
    if (code === AMPERSAND && name !== undefined) pairs.push([name, part]);
    else if (code === AMPERSAND && index > start) pairs.push([part, ""]);
    name = code === EQUALS ? part : undefined;
    start = index + 1;
    isEncoded = false;
  }
  return pairs;
}

/** @type {(pairs: [string, string][]) => string} */
function serializeForm(pairs) {
  let text = "";
  for (const pair of pairs) text += (text === "" ? "" : "&") + encodePart(pair[0]) + "=" + encodePart(pair[1]);
  return text;
}

module.exports = { parseForm, percentDecode, serializeForm };
