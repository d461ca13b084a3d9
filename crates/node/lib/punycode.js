// <https://nodejs.org/api/punycode.html>, which follows <https://www.rfc-editor.org/rfc/rfc3492>. The names of the numbers are the RFC's.

const [BASE, T_MIN, T_MAX, SKEW, DAMP, INITIAL_BIAS, INITIAL_N] = [36, 1, 26, 38, 700, 72, 0x80];
const MAX_INT = 2 ** 31 - 1;
const DIGITS = "abcdefghijklmnopqrstuvwxyz0123456789";
const PREFIX = "xn--";
/** The full stop, and its ideographic, full-width and half-width forms. */
const LABEL_SEPARATOR = /[.\u3002\uff0e\uff61]/;

const toCodePoints = (text) => Array.from(text, (character) => character.codePointAt(0));
const fromCodePoints = (codePoints) => Array.from(codePoints, (codePoint) => String.fromCodePoint(codePoint)).join("");
const isBasic = (codePoint) => codePoint < INITIAL_N;

/** A digit below this is the last of its number. `place` counts from zero. */
const threshold = (place, bias) => Math.min(Math.max((place + 1) * BASE - bias, T_MIN), T_MAX);

function bounded(number) {
  if (number > MAX_INT) throw new RangeError("Overflow: input needs wider integers to process");
  return number;
}

function nextBias(delta, length, isFirst) {
  let scaled = Math.floor(delta / (isFirst ? DAMP : 2));
  scaled += Math.floor(scaled / length);
  let places = 0;
  for (; scaled > ((BASE - T_MIN) * T_MAX) / 2; places++) scaled = Math.floor(scaled / (BASE - T_MIN));
  return places * BASE + Math.floor(((BASE - T_MIN + 1) * scaled) / (scaled + SKEW));
}

function writeNumber(number, bias) {
  let text = "";
  for (let place = 0, limit; number >= (limit = threshold(place, bias)); place++) {
    text += DIGITS[limit + ((number - limit) % (BASE - limit))];
    number = Math.floor((number - limit) / (BASE - limit));
  }
  return text + DIGITS[number];
}

/** Gives the number that starts at `start`, and where the next one starts. */
function readNumber(text, start, bias) {
  for (let place = 0, number = 0, weight = 1; ; place++) {
    const character = text[start + place] ?? "";
    if (!/^[a-z\d]$/i.test(character)) throw new RangeError("Invalid input");
    const [digit, limit] = [DIGITS.indexOf(character.toLowerCase()), threshold(place, bias)];
    number = bounded(number + digit * weight);
    if (digit < limit) return [number, start + place + 1];
    weight = bounded(weight * (BASE - limit));
  }
}

function encode(text) {
  const codePoints = toCodePoints(text);
  const basic = codePoints.filter(isBasic);
  let encoded = basic.length > 0 ? `${fromCodePoints(basic)}-` : "";
  let [done, delta, bias, next] = [basic.length, 0, INITIAL_BIAS, INITIAL_N];
  for (const inserted of new Set(codePoints.filter((codePoint) => !isBasic(codePoint)).sort((left, right) => left - right))) {
    delta += (inserted - next) * (done + 1);
    for (const codePoint of codePoints) {
      if (codePoint < inserted) delta++;
      if (codePoint !== inserted) continue;
      encoded += writeNumber(bounded(delta), bias);
      bias = nextBias(delta, done + 1, done === basic.length);
      [delta, done] = [0, done + 1];
    }
    [delta, next] = [delta + 1, inserted + 1];
  }
  return encoded;
}

function decode(text) {
  const basicLength = Math.max(text.lastIndexOf("-"), 0);
  const codePoints = toCodePoints(text.slice(0, basicLength));
  if (!codePoints.every(isBasic)) throw new RangeError("Illegal input >= 0x80 (not a basic code point)");
  let [position, bias, codePoint] = [0, INITIAL_BIAS, INITIAL_N];
  for (let start = basicLength > 0 ? basicLength + 1 : 0, delta; start < text.length; ) {
    [delta, start] = readNumber(text, start, bias);
    const length = codePoints.length + 1;
    bias = nextBias(delta, length, position === 0);
    codePoint = bounded(codePoint + Math.floor((position + delta) / length));
    position = (position + delta) % length;
    codePoints.splice(position++, 0, codePoint);
  }
  return fromCodePoints(codePoints);
}

/** In an email address, only what follows the "@" is a domain. */
function convertLabels(address, convert) {
  const domainStart = address.indexOf("@") + 1;
  return address.slice(0, domainStart) + address.slice(domainStart).split(LABEL_SEPARATOR).map(convert).join(".");
}

module.exports = {
  /** The release of Punycode.js that Node has. */
  version: "2.1.0",
  ucs2: { decode: toCodePoints, encode: fromCodePoints },
  decode,
  encode,
  toASCII: (address) => convertLabels(address, (label) => (toCodePoints(label).every(isBasic) ? label : PREFIX + encode(label))),
  toUnicode: (address) => convertLabels(address, (label) => (label.startsWith(PREFIX) ? decode(label.slice(PREFIX.length).toLowerCase()) : label)),
};
