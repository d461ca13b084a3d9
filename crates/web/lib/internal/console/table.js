// The text of `console.table`.

const { inspect } = require("internal/inspect/inspect");
const { widthOf } = require("internal/inspect/style");
const { isMap, isMapIterator, isSet, isSetIterator } = require("internal/util/types");

/** @param {[heading: string, cells: string[]][]} columns The first has a cell in every row. */
function draw(columns) {
  const widths = columns.map(([heading, cells]) => cells.reduce((most, cell) => Math.max(most, widthOf(cell)), widthOf(heading)));
  const rule = (left, middle, right) => left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const row = (cells) => `│ ${cells.map((cell, index) => cell + " ".repeat(widths[index] - widthOf(cell))).join(" │ ")} │`;
  const rows = columns[0][1].map((_, index) => row(columns.map(([, cells]) => cells[index] ?? "")));
  return [rule(..."┌┬┐"), row(columns.map(([heading]) => heading)), rule(..."├┼┤"), ...rows, rule(..."└┴┘")].join("\n");
}

function table(data, wanted, options) {
  function show(value) {
    const isLarge = typeof value === "object" && value !== null && !Array.isArray(value) && Object.keys(value).length > 2;
    return inspect(value, { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Infinity, ...options });
  }
  if (isMap(data) || isSet(data) || isMapIterator(data) || isSetIterator(data)) {
    // An iterator is looked into without being used up.
    const [items, areEntries] = isMap(data) || isSet(data) ? [[...data], isMap(data)] : binding("inspect").contents(data);
    const hasKeys = areEntries && !isSetIterator(data);
    const values = items.map((item) => show(areEntries ? item[1] : item));
    const keys = hasKeys ? [["Key", items.map(([key]) => show(key))]] : [];
    return draw([["(iteration index)", values.map((_, index) => show(index))], ...keys, ["Values", values]]);
  }
  const [names, columns, primitives] = [Object.keys(data), { __proto__: null }, []];
  for (const key of wanted ?? []) columns[key] = [];
  names.forEach((name, index) => {
    const row = data[name];
    if (Object(row) !== row) primitives[index] = show(row);
    else for (const key of wanted ?? Object.keys(row)) if (Object.hasOwn(row, key)) (columns[key] ??= [])[index] = show(row[key]);
  });
  return draw([["(index)", names], ...Object.entries(columns), ...(primitives.length > 0 && !wanted ? [["Values", primitives]] : [])]);
}

module.exports = { table };
