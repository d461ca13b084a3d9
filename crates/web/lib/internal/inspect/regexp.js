// Colours the parts of a regular expression. Each level of nesting moves every kind of part one colour on.

const DEFAULT_PALETTE = ["green", "red", "yellow", "cyan", "magenta"];
/** For each kind of part, its place in the palette outside any group. */
const [SLASH, BRACKET, PLAIN, NUMBER, OPERATOR] = DEFAULT_PALETTE.keys();
const TOKEN = /(\\[pPku])([{<])([^}>]*)([}>])|\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[^])|\((?:\?(?:[:=!]|<[=!]|<([^>]*)>))?|\{(\d+)(,?)(\d*)\}|[^]/gu;

/** @returns {[text: string, colour: number][]} */
function partsOf(source) {
  const parts = [];
  let [depth, isInClass] = [0, false];
  const add = (kind, ...texts) => parts.push(...texts.filter(Boolean).map((text) => [text, kind + depth]));
  for (const { 0: token, 1: escape, 2: open, 3: inner, 4: close, 5: name, 6: least, 7: comma, 8: most, index } of source.matchAll(TOKEN)) {
    if (escape) {
      add(BRACKET, escape + open);
      add(PLAIN, inner);
      add(BRACKET, close);
    } else if (isInClass) {
      const isRange = token === "-" && !["[", "^"].includes(source[index - 1]) && source[index + 1] !== "]";
      isInClass = token !== "]";
      add(isRange ? NUMBER : isInClass ? PLAIN : BRACKET, ...(token[0] === "\\" ? [token] : token));
    } else if (token[0] === "(") {
      add(BRACKET, "(", name ? "?<" : token.slice(1));
      add(PLAIN, name);
      add(BRACKET, name && ">");
      depth++;
    } else if (token === ")" || token === "[") {
      if (token === ")") depth--;
      else isInClass = true;
      add(BRACKET, token);
    } else if (least) {
      add(BRACKET, "{");
      add(NUMBER, least);
      add(PLAIN, comma);
      add(NUMBER, most);
      add(BRACKET, "}");
    } else {
      add(token === "." ? NUMBER : "^$|*+?,".includes(token) ? OPERATOR : PLAIN, token);
    }
  }
  return parts;
}

/**
 * @param {string} literal As `/a/g`.
 * @param {string[] | undefined} names The program's own palette.
 * @param {Record<string, [on: number, off: number]>} colors
 */
function highlight(literal, names, colors) {
  const known = Array.isArray(names) ? names.filter((name) => colors[name]) : [];
  const palette = (known.length > 0 ? known : DEFAULT_PALETTE).map((name) => colors[name]);
  const [start, end] = [literal.indexOf("/"), literal.lastIndexOf("/")];
  const parts = [["/", SLASH], ...partsOf(literal.slice(start + 1, end)), ["/", SLASH], [literal.slice(end + 1), BRACKET]];
  return literal.slice(0, start) + parts.map(([text, place]) => {
    const [on, off] = palette.at(place % palette.length);
    return text && `\x1b[${on}m${text}\x1b[${off}m`;
  }).join("");
}

module.exports = { DEFAULT_PALETTE, highlight };
