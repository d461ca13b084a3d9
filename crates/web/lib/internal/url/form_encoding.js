// <https://url.spec.whatwg.org/#application/x-www-form-urlencoded>

const { decode, percentDecodeToBytes } = require("internal/buffer/bytes");
const { UTF8 } = require("internal/buffer/encodings");

const percent = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;

function encodePart(text) {
  if (!/[^\w*.-]/.test(text)) return text;
  return encodeURIComponent(text).replace(/[!'()~]|%20/g, (found) => (found === "%20" ? "+" : percent(found)));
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

/** @type {(text: string) => [string, string][]} */
function parseForm(text) {
  const pairs = [];
  for (const pair of text.replaceAll("+", " ").split("&")) {
    const at = pair.indexOf("=");
    if (at >= 0) pairs.push([percentDecode(pair.slice(0, at)), percentDecode(pair.slice(at + 1))]);
    else if (pair !== "") pairs.push([percentDecode(pair), ""]);
  }
  return pairs;
}

/** @type {(pairs: [string, string][]) => string} */
const serializeForm = (pairs) => pairs.map((pair) => `${encodePart(pair[0])}=${encodePart(pair[1])}`).join("&");

module.exports = { parseForm, percentDecode, serializeForm };
