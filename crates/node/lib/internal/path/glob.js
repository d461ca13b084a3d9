// Glob patterns: braces, `*`, `**`, `?`, classes and the `@(a|b)` family.
//
// Braces are expanded first, as a shell does. Each result is split into segments, one for each name of a path. As in
// Node, a backslash is a separator and escapes nothing.

/** @typedef {string | RegExp | typeof ANY_DEPTH} Segment */

const ANY_DEPTH = Symbol("**");
const MOST_ALTERNATIVES = 10_000;
/** Stands before each wildcard: only a dot in the pattern matches the dot that starts a hidden name. */
const NOT_HIDDEN = "(?!^\\.)";
const NAMED_CLASSES = {
  __proto__: null,
  alnum: "\\p{L}\\p{Nl}\\p{Nd}", alpha: "\\p{L}\\p{Nl}", ascii: "\\x00-\\x7f", blank: "\\p{Zs}\\t", cntrl: "\\p{Cc}", digit: "\\p{Nd}",
  graph: "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}", lower: "\\p{Ll}", print: "\\P{C}", punct: "\\p{P}", space: "\\p{Z}\\t\\r\\n\\v\\f", upper: "\\p{Lu}",
  word: "\\p{L}\\p{Nl}\\p{Nd}\\p{Pc}", xdigit: "A-Fa-f0-9",
};

const tooManyAlternatives = () => new RangeError(`A glob's braces may give at most ${MOST_ALTERNATIVES} patterns`);

/**
 * Splits what lies between the bracket at `start` and its partner.
 * @returns {{ parts: string[], end: number } | undefined} Nothing if it is never closed.
 */
function splitGroup(text, start, [open, separator, close]) {
  const parts = [];
  for (let at = start + 1, from = at, depth = 0; at < text.length; at++) {
    if (depth === 0 && (text[at] === separator || text[at] === close)) {
      parts.push(text.slice(from, at));
      from = at + 1;
      if (text[at] === close) return { parts, end: from };
    } else if (text[at] === open) depth++;
    else if (text[at] === close) depth--;
  }
}

/** @returns {string[] | undefined} The members of a range such as `01..10..3` or `a..f`. */
function expandRange(text) {
  const found = /^(?:(-?\d+)\.\.(-?\d+)|([a-z])\.\.([a-z]))(?:\.\.-?(\d+))?$/i.exec(text);
  if (!found) return undefined;
  const [, firstNumber, lastNumber, firstLetter, lastLetter, stride] = found;
  const [first, last] = firstLetter ? [firstLetter.charCodeAt(0), lastLetter.charCodeAt(0)] : [Number(firstNumber), Number(lastNumber)];
  const step = (Number(stride) || 1) * (last < first ? -1 : 1);
  const length = Math.floor((last - first) / step) + 1;
  if (!(length <= MOST_ALTERNATIVES)) throw tooManyAlternatives();
  const isPadded = !firstLetter && [firstNumber, lastNumber].some((bound) => /^-?0\d/.test(bound));
  const width = isPadded ? Math.max(firstNumber.length, lastNumber.length) : 0;
  const digits = (number) => (number < 0 ? `-${`${-number}`.padStart(width - 1, "0")}` : `${number}`.padStart(width, "0"));
  return Array.from({ length }, (_, index) => (firstLetter ? String.fromCharCode : digits)(first + index * step));
}

/** @returns {string[] | undefined} What the first braces that offer a choice stand for. */
function expandFirstBraces(text) {
  for (let start = text.indexOf("{"); start >= 0; start = text.indexOf("{", start + 1)) {
    const group = splitGroup(text, start, "{,}");
    const choices = group && (group.parts.length > 1 ? group.parts : expandRange(group.parts[0]));
    if (choices) return choices.map((choice) => text.slice(0, start) + choice + text.slice(group.end));
  }
}

/** @returns {string[]} */
function expandBraces(pattern) {
  const [done, waiting] = [new Set(), [pattern]];
  let count = 1;
  for (const text of waiting) {
    const choices = expandFirstBraces(text);
    if (!choices) done.add(text);
    else if ((count += choices.length - 1) > MOST_ALTERNATIVES) throw tooManyAlternatives();
    else waiting.push(...choices);
  }
  return [...done];
}

const literal = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;

function classExpression(isNegated, members) {
  // `[*]` is how a pattern spells one plain character.
  if (!isNegated && [...members].length === 1) return literal(members);
  const inner = members.replace(/\[:(\w+):\]|(.)-(.)|./gsu, (member, name, low, high) => {
    if (name) return NAMED_CLASSES[name] ?? "";
    if (!low) return literal(member);
    return low.codePointAt(0) <= high.codePointAt(0) ? `${literal(low)}-${literal(high)}` : "";
  });
  return `${NOT_HIDDEN}[${isNegated ? "^" : ""}${inner}]`;
}

/**
 * Goes from right to left, since `!(a)` has to know what follows it.
 * @param {string} after The expression for the rest of the name, when `glob` is a choice within a group.
 */
function toExpression(glob, after = "") {
  /** @type {((rest: string) => string)[]} */
  const pieces = [];
  const token = /[!@?*+](?=\()|\[([!^]?)(\]?(?:\[:\w+:\]|[^\]])*)\]|\*(?:\*(?!\())*|./suy;
  for (let found; (found = token.exec(glob)); ) {
    const [text, negation, members] = found;
    const group = /^[!@?*+]$/.test(text) && glob[token.lastIndex] === "(" ? splitGroup(glob, token.lastIndex, "(|)") : undefined;
    if (group) {
      token.lastIndex = group.end;
      pieces.push((rest) => {
        const choices = `(?:${group.parts.map((part) => toExpression(part, rest)).join("|")})`;
        return text === "!" ? `${NOT_HIDDEN}(?!${choices}${rest}$).*` : choices + (text === "@" ? "" : text);
      });
    } else if (members) pieces.push(() => classExpression(negation !== "", members));
    else if (text[0] === "*") pieces.push(() => `${NOT_HIDDEN}.*`);
    else pieces.push(() => (text === "?" ? `${NOT_HIDDEN}.` : [...text].map(literal).join("")));
  }
  return pieces.reduceRight((rest, piece) => piece(rest + after) + rest, "");
}

/** @returns {Segment} */
function toSegment(glob) {
  if (glob === "**") return ANY_DEPTH;
  return /[*?[(]/.test(glob) ? new RegExp(`^(?!\\.{0,2}$)${toExpression(glob)}$`, "su") : glob;
}

/** Drops each `.` in the middle, and each `..` with the plain name before it. A first or last name may be empty. */
function splitNames(text) {
  const names = [];
  text.split(/\/+/).forEach((name, index, all) => {
    if (name === "." && index > 0 && index < all.length - 1) return;
    if (name === "**" && names.at(-1) === "**") return;
    if (name === ".." && names.length > 0 && !["", ".", "..", "**"].includes(names.at(-1))) names.pop();
    else names.push(name);
  });
  return names;
}

/** @returns {Segment[][]} The segments of each alternative. */
const compile = (pattern) => expandBraces(pattern.replaceAll("\\", "/")).map((text) => splitNames(text).map(toSegment));

/** @type {(segment: Segment, name: string) => boolean} For `**`, whether it may pass over the name. */
function fits(segment, name) {
  if (segment === ANY_DEPTH) return name[0] !== ".";
  return typeof segment === "string" ? segment === name : segment.test(name);
}

/** Follows every way through the segments at once, so that many `**` do not multiply the work. */
function matchesNames(segments, names) {
  const withSkips = (places) => {
    // A last `**` stands for at least one name.
    for (const place of places) if (segments[place] === ANY_DEPTH && place < segments.length - 1) places.add(place + 1);
    return places;
  };
  let places = withSkips(new Set([0]));
  for (const [index, name] of names.entries()) {
    // A slash may end the path.
    if (name === "" && index === names.length - 1 && names[index - 1] !== "" && places.has(segments.length)) return true;
    const next = new Set();
    for (const place of places) {
      if (place === segments.length || !fits(segments[place], name)) continue;
      next.add(place + 1);
      if (segments[place] === ANY_DEPTH) next.add(place);
    }
    places = withSkips(next);
  }
  return places.has(segments.length);
}

/** A program usually tries one pattern on many paths. */
let latest = { pattern: undefined, alternatives: [] };

/** @returns {(path: string) => boolean} */
function matcherFor(pattern) {
  if (pattern !== latest.pattern) latest = { pattern, alternatives: compile(pattern) };
  const { alternatives } = latest;
  return (path) => {
    const names = splitNames(path);
    return alternatives.some((segments) => matchesNames(segments, names));
  };
}

module.exports = { ANY_DEPTH, compile, fits, matcherFor };
