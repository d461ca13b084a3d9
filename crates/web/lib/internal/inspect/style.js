// Terminal colours, and the width of text that has them.

const { widthOf: plainWidth } = binding("inspect");
const { DEFAULT_PALETTE, highlight } = require("internal/inspect/regexp");

/** The codes that turn each on and off. */
const colors = {
  __proto__: null,
  reset: [0, 0], bold: [1, 22], dim: [2, 22], italic: [3, 23], underline: [4, 24], blink: [5, 25], inverse: [7, 27], hidden: [8, 28],
  strikethrough: [9, 29], doubleunderline: [21, 24], framed: [51, 54], overlined: [53, 55],
};
["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"].forEach((name, index) => {
  const background = (color) => `bg${color[0].toUpperCase()}${color.slice(1)}`;
  const bright = index === 0 ? "gray" : `${name}Bright`;
  Object.assign(colors, { [name]: [30 + index, 39], [background(name)]: [40 + index, 49] });
  Object.assign(colors, { [bright]: [90 + index, 39], [background(bright)]: [100 + index, 49] });
});

const ALIASES = {
  gray: ["grey", "blackBright"], bgGray: ["bgGrey", "bgBlackBright"], dim: ["faint"], hidden: ["conceal"], doubleunderline: ["doubleUnderline"],
  strikethrough: ["crossedout", "strikeThrough", "crossedOut"], inverse: ["swapColors", "swapcolors"],
};
for (const [name, aliases] of Object.entries(ALIASES)) {
  for (const alias of aliases) Object.defineProperty(colors, alias, { value: colors[name], writable: true, configurable: true });
}

function highlightRegExp(literal) {
  return highlight(literal, highlightRegExp.colors, colors);
}

const styles = {
  __proto__: null,
  special: "cyan", number: "yellow", bigint: "yellow", boolean: "yellow", undefined: "grey", null: "bold", string: "green", symbol: "green",
  date: "magenta", module: "underline",
  regexp: Object.assign(highlightRegExp, { colors: [...DEFAULT_PALETTE] }),
};

/** Control strings such as links, control sequences, and the short escapes of ECMA-48. */
// eslint-disable-next-line no-control-regex
const ESCAPE_SEQUENCE = /\x1b\][^\x07\x1b\x9c]*(?:\x07|\x9c|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g;

const stripEscapes = (text) => (text.includes("\x1b") || text.includes("\x9b") ? text.replace(ESCAPE_SEQUENCE, "") : text);

/** In columns. */
const widthOf = (text) => (/^[ -~]*$/.test(text) ? text.length : plainWidth(stripEscapes(text).replace(/\p{Cc}/gu, "")));

module.exports = { colors, stripEscapes, styles, widthOf };
