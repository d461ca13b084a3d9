// <https://urlpattern.spec.whatwg.org/#tokenizing>

const { codedError } = require("internal/coded_errors");

const NAME = /[$_\p{ID_Start}][$\u200c\u200d\p{ID_Continue}]*/uy;
const SIGNS = { __proto__: null, "*": "asterisk", "+": "modifier", "?": "modifier", "{": "open", "}": "close" };

/** @typedef {{ type: string, index: number, value: string }} Token */

const invalidPattern = (reason) => codedError(TypeError, "ERR_INVALID_URL_PATTERN", `Failed to construct URLPattern: ${reason}`);

/** The name of a group that starts at `index`, or `undefined`. */
function nameAt(text, index) {
  NAME.lastIndex = index;
  return NAME.exec(text)?.[0];
}

/** What is inside the parentheses that open before `start`, if that is ASCII and has no capturing group. */
function regExpAt(text, start) {
  if (text[start] === "?") return undefined;
  for (let [index, depth] = [start, 1]; index < text.length; index++) {
    const character = text[index];
    if (character === "\\") index++;
    if (!(text.charCodeAt(index) < 0x80) || (character === "(" && text[index + 1] !== "?")) return undefined;
    if (character === "(") depth++;
    if (character === ")" && --depth === 0) return text.slice(start, index) || undefined;
  }
  return undefined;
}

const characterAt = (text, index) => (index < text.length ? String.fromCodePoint(text.codePointAt(index)) : undefined);

/** Gives a token's type, its value, and how many other characters it has. The value is `undefined` if it is malformed. */
function scan(text, index) {
  const character = characterAt(text, index);
  if (character === "\\") return ["escaped", characterAt(text, index + 1), 1];
  if (character === ":") return ["name", nameAt(text, index + 1), 1];
  if (character === "(") return ["regexp", regExpAt(text, index + 1), 2];
  return [SIGNS[character] ?? "character", character, 0];
}

/** @returns {Token[]} If it is lenient, the first character of a malformed token becomes an "invalid" one. */
function tokenize(text, isLenient) {
  const tokens = [];
  for (let index = 0; index < text.length; ) {
    const [type, value, extra] = scan(text, index);
    if (value === undefined && !isLenient) throw invalidPattern(`"${text}" is malformed at ${index}`);
    tokens.push(value === undefined ? { type: "invalid", index, value: text[index] } : { type, index, value });
    index += value === undefined ? 1 : value.length + extra;
  }
  return [...tokens, { type: "end", index: text.length, value: "" }];
}

module.exports = { invalidPattern, nameAt, tokenize };
