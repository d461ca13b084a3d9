// Fits the parts of a printed object onto lines. The widths and thresholds are those that give Node's output.

const { stripEscapes, widthOf } = require("internal/inspect/style");

const MAX_COLUMNS = 15;
const MOST_WITHOUT_COLUMNS = 6;

/**
 * @typedef {object} Group
 * @property {string} head What stands before the parts, with the opening bracket.
 * @property {string} close
 * @property {string[]} parts
 * @property {number} levels How deeply the last object inside it lies below it.
 * @property {boolean} [hasTitle] The head is a description and a space, as for a function, rather than a name.
 * @property {boolean} [isList] Its parts may be set in columns.
 * @property {boolean} [isCut] Its last part says how many more there are.
 * @property {boolean} [isNumeric] Columns are aligned to the right.
 */

/**
 * @param {Group} group
 * @param {number} indent
 * @param {{ breakLength: number, compact: number | boolean }} options
 * @returns {string[] | undefined} The rows, if the parts are short and alike enough for columns.
 */
function rowsOf({ parts, isCut, isNumeric }, indent, { breakLength, compact }) {
  const cells = isCut ? parts.slice(0, -1) : parts;
  const widths = cells.map(widthOf);
  const total = widths.reduce((sum, width) => sum + width + 2, 0);
  const widest = widths.reduce((most, width) => Math.max(most, width)) + 2;
  if (widest * 3 + indent >= breakLength || (total / widest <= 5 && widest > 8)) return undefined;

  // Aims at a square block, for characters 2.5 times as high as they are wide.
  const typical = Math.max(widest - 3 - Math.sqrt(widest - total / parts.length), 1);
  const square = Math.round(Math.sqrt(2.5 * typical * cells.length) / typical);
  const columns = Math.min(square, Math.floor((breakLength - indent) / widest), compact * 4, MAX_COLUMNS);
  if (columns <= 1) return undefined;

  const columnWidths = new Array(columns).fill(0);
  widths.forEach((width, index) => (columnWidths[index % columns] = Math.max(columnWidths[index % columns], width)));
  const rows = [];
  cells.forEach((cell, index) => {
    const column = index % columns;
    const padding = " ".repeat(columnWidths[column] - widths[index]);
    const endsRow = column === columns - 1 || index === cells.length - 1;
    if (column === 0) rows.push("");
    rows[rows.length - 1] += (isNumeric ? padding : "") + cell + (endsRow ? "" : isNumeric ? ", " : ", " + padding);
  });
  return rows.concat(parts.slice(cells.length));
}

/**
 * @param {Group} group
 * @param {number} indent
 * @param {{ breakLength: number, compact: number | boolean }} options
 * @returns {string}
 */
function layOut(group, indent, options) {
  const { head, close, parts } = group;
  if (options.compact === true) return layOutTightly(group, indent, options);
  const rows = options.compact >= 1 && group.isList && parts.length > MOST_WITHOUT_COLUMNS ? rowsOf(group, indent, options) : undefined;
  if (!rows && group.levels < options.compact) {
    const line = `${head} ${parts.join(", ")} ${close}`;
    const slack = group.hasTitle ? 8 : 9;
    if (indent + stripEscapes(line).length + slack <= options.breakLength && !line.includes("\n")) return line;
  }
  const newline = "\n" + " ".repeat(indent);
  // Unlike `join`, adding does not copy the parts' text again at each level of nesting.
  const body = (rows ?? parts).reduce((text, part, index) => text + (index > 0 ? `,${newline}  ` : "") + part, "");
  return `${head}${newline}  ` + body + newline + close;
}

/** The old style of `compact: true`, in which brackets share lines with the parts, and a title is inside them. */
function layOutTightly({ head, hasTitle, close, parts }, indent, { breakLength }) {
  const open = hasTitle ? `${head.at(-1)} ${head.slice(0, -2)}` : head;
  const length = parts.reduce((sum, part) => sum + stripEscapes(part).length + 1, 0);
  if (length <= breakLength && !open.includes("\n")) return `${open} ${parts.join(", ")} ${close}`;
  const newline = `\n${" ".repeat(indent + 2)}`;
  return `${open}${open.length === 1 ? " " : newline}${parts.join(`,${newline}`)} ${close}`;
}

module.exports = { MOST_WITHOUT_COLUMNS, layOut };
