// The pattern for one part of a URL: <https://urlpattern.spec.whatwg.org/#parsing-patterns>.

const { invalidPattern, nameAt, tokenize } = require("internal/url/pattern_tokens");

/**
 * @typedef {object} Part Fixed text, or a group.
 * @property {string} [text] Only for fixed text.
 * @property {string} [name] A group that is not named has a number.
 * @property {string} [regExp]
 * @property {string} [prefix]
 * @property {string} [suffix]
 * @property {"" | "?" | "*" | "+"} modifier
 */

const ANYTHING = ".*";

const escapeRegExp = (text) => text.replace(/[.+*?^${}()[\]|/\\]/g, "\\$&");
const escapePattern = (text) => text.replace(/[+*?:{}()\\]/g, "\\$&");
const continuesName = (text) => nameAt(`a${text}`, 0).length > 1;
const isNumbered = (part) => /^\d/.test(part.name);

class Parser {
  #tokens;
  #index = 0;
  #encode;
  #syntax;
  #pendingText = "";
  #groupCount = 0;
  #names = new Set();
  /** @type {Part[]} */
  parts = [];

  constructor(pattern, encode, syntax) {
    this.#tokens = tokenize(pattern, false);
    this.#encode = (text) => text && encode(text);
    this.#syntax = syntax;
    while (this.#index < this.#tokens.length) this.#parsePart();
  }

  #take(type) {
    return this.#tokens[this.#index].type === type ? this.#tokens[this.#index++].value : undefined;
  }

  #expect(type) {
    if (this.#take(type) === undefined) throw invalidPattern(`"${this.#tokens[this.#index].value}" is out of place, or a brace is not closed`);
  }

  #takeText() {
    let text = "";
    for (let next; (next = this.#take("character") ?? this.#take("escaped")) !== undefined; ) text += next;
    return text;
  }

  /** Gives `undefined` if no group starts here. */
  #takeGroup() {
    const name = this.#take("name");
    const regExp = this.#take("regexp") ?? (name === undefined ? this.#take("asterisk") && ANYTHING : this.#syntax.segment);
    return regExp && { name, regExp };
  }

  #parsePart() {
    const character = this.#take("character");
    const group = this.#takeGroup();
    const text = group ? undefined : (character ?? this.#take("escaped"));
    if (group) {
      const isPrefix = character === this.#syntax.prefix;
      this.#pendingText += isPrefix ? "" : (character ?? "");
      this.#add(isPrefix ? character : "", group, "");
    } else if (text !== undefined) {
      this.#pendingText += text;
    } else if (this.#take("open")) {
      const inside = [this.#takeText(), this.#takeGroup(), this.#takeText()];
      this.#expect("close");
      this.#add(...inside);
    } else {
      this.#flushText();
      this.#expect("end");
    }
  }

  #flushText() {
    if (this.#pendingText !== "") this.parts.push({ text: this.#encode(this.#pendingText), modifier: "" });
    this.#pendingText = "";
  }

  #add(prefix, group, suffix) {
    const modifier = this.#take("modifier") ?? this.#take("asterisk") ?? "";
    if (!group && modifier === "") return void (this.#pendingText += prefix);
    this.#flushText();
    if (!group) return void (prefix && this.parts.push({ text: this.#encode(prefix), modifier }));
    const { name = `${this.#groupCount++}`, regExp } = group;
    if (this.#names.has(name)) throw invalidPattern(`two groups are named "${name}"`);
    this.#names.add(name);
    this.parts.push({ name, regExp, prefix: this.#encode(prefix), suffix: this.#encode(suffix), modifier });
  }
}

function toRegExpSource({ text, regExp, prefix, suffix, modifier }) {
  if (text !== undefined) return modifier === "" ? escapeRegExp(text) : `(?:${escapeRegExp(text)})${modifier}`;
  const [before, after, repeats] = [escapeRegExp(prefix), escapeRegExp(suffix), modifier === "*" || modifier === "+"];
  if (before + after === "") return repeats ? `((?:${regExp})${modifier})` : `(${regExp})${modifier}`;
  if (!repeats) return `(?:${before}(${regExp})${after})${modifier}`;
  return `(?:${before}((?:${regExp})(?:${after}${before}(?:${regExp}))*)${after})${modifier === "*" ? "?" : ""}`;
}

/** Whether a group would be read differently without braces, because of what is in it or beside it. */
function needsBraces(part, previous, next, syntax) {
  if (part.suffix !== "" || (part.prefix !== "" && part.prefix !== syntax.prefix)) return true;
  if (part.prefix === "" && syntax.prefix !== "" && previous?.text?.endsWith(syntax.prefix)) return true;
  const endsInName = !isNumbered(part) && part.regExp === syntax.segment && part.modifier === "";
  if (!endsInName || next === undefined || next.prefix || next.suffix) return false;
  return next.text === undefined ? isNumbered(next) : continuesName(next.text);
}

/** The part as a pattern's one right spelling has it. */
function toPatternText(part, previous, next, syntax) {
  const { text, name, regExp, prefix, suffix, modifier } = part;
  if (text !== undefined) return modifier === "" ? escapePattern(text) : `{${escapePattern(text)}}${modifier}`;
  const hasBraces = needsBraces(part, previous, next, syntax);
  // Straight after a group, an asterisk would be its modifier.
  const mayBeAsterisk = previous === undefined || previous.text !== undefined || previous.modifier !== "" || hasBraces || prefix !== "";
  let group = regExp === ANYTHING && mayBeAsterisk ? "*" : `(${regExp})`;
  if (!isNumbered(part)) group = `:${name}${regExp !== syntax.segment ? `(${regExp})` : continuesName(suffix) ? "\\" : ""}`;
  const inside = escapePattern(prefix) + group + escapePattern(suffix);
  return `${hasBraces ? `{${inside}}` : inside}${modifier}`;
}

class Component {
  #regExp;
  #names;

  /**
   * @param {(text: string) => string} encode Gives fixed text as a URL would have it.
   * @param {{ delimiter?: string, prefix?: string, ignoresCase?: boolean }} options A named group stops at the delimiter, and an
   *   optional one takes the prefix before it along.
   */
  constructor(pattern, encode, { delimiter = "", prefix = "", ignoresCase = false } = {}) {
    const syntax = { prefix, segment: `[^${escapeRegExp(delimiter)}]+?` };
    const { parts } = new Parser(pattern, encode, syntax);
    const groups = parts.filter((part) => part.text === undefined);
    try {
      this.#regExp = new RegExp(`^${parts.map(toRegExpSource).join("")}$`, ignoresCase ? "vi" : "v");
    } catch (error) {
      throw invalidPattern(error.message);
    }
    this.#names = groups.map((group) => group.name);
    this.hasRegExpGroups = groups.some(({ regExp }) => regExp !== ANYTHING && regExp !== syntax.segment);
    this.pattern = parts.map((part, index) => toPatternText(part, parts[index - 1], parts[index + 1], syntax)).join("");
  }

  test(input) {
    return this.#regExp.test(input);
  }

  /** @returns {{ groups: Record<string, string | undefined>, input: string } | null} */
  exec(input) {
    const match = this.#regExp.exec(input);
    return match && { groups: Object.fromEntries(this.#names.map((name, index) => [name, match[index + 1]])), input };
  }
}

module.exports = { Component, escapePattern };
