// <https://url.spec.whatwg.org/#application/x-www-form-urlencoded>

const native = binding("url");
const { decode, percentDecodeToBytes } = require("internal/buffer/bytes");
const { UTF8 } = require("internal/buffer/encodings");

const NEEDS_ESCAPES = /[^\w*.-]/;

const encodePart = (text) => (NEEDS_ESCAPES.test(text) ? native.encodeFormPart(text) : text);

/** Bytes that are not UTF-8 become U+FFFD, and a stray `%` stays. */
function percentDecode(text) {
  if (!text.includes("%")) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    return decode(percentDecodeToBytes(text), UTF8);
  }
}

const asItIs = (text) => text;

/** @type {(text: string) => [string, string][]} */
function parseForm(text) {
  const pairs = [];
  const decodePart = text.includes("%") ? percentDecode : asItIs;
  for (const pair of text.replaceAll("+", " ").split("&")) {
    const at = pair.indexOf("=");
    if (at >= 0) pairs.push([decodePart(pair.slice(0, at)), decodePart(pair.slice(at + 1))]);
    else if (pair !== "") pairs.push([decodePart(pair), ""]);
  }
  return pairs;
}

/** @type {(pairs: [string, string][]) => string} */
function serializeForm(pairs) {
  let text = "";
  for (const pair of pairs) text += `${text === "" ? "" : "&"}${encodePart(pair[0])}=${encodePart(pair[1])}`;
  return text;
}

module.exports = { parseForm, percentDecode, serializeForm };
