// The table of coverage that the `spec` and `tap` reporters print.

const path = require("path");

const HEADINGS = ["line %", "branch %", "funcs %"];
const LAST_HEADING = "uncovered lines";
const NARROWEST_NAME = "all files".length;
/** Above these percentages a figure is green, or else yellow. */
const [GOOD, FAIR] = [90, 50];

/** Such as "3-4 8". */
function uncoveredLines({ lines }) {
  const stretches = [];
  for (const { line } of lines.filter(({ count }) => count === 0)) {
    if (stretches.at(-1)?.[1] === line - 1) stretches.at(-1)[1] = line;
    else stretches.push([line, line]);
  }
  return stretches.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(" ");
}

/** A row for each file, below one for each of its folders. */
function rowsOf({ files, workingDirectory }) {
  const rows = [];
  let shown = [];
  for (const file of files) {
    const parts = path.relative(workingDirectory, file.path).split("/");
    const firstNew = parts.findIndex((part, depth) => part !== shown[depth]);
    for (let depth = firstNew; depth < parts.length; depth++) rows.push([" ".repeat(depth) + parts[depth], depth === parts.length - 1 ? file : undefined]);
    shown = parts;
  }
  return rows;
}

function coverageTable(summary, prefix, { paint }) {
  const rows = rowsOf(summary).map(([name, file]) => [name, file, file ? uncoveredLines(file) : ""]);
  const nameWidth = rows.reduce((most, [name]) => Math.max(most, name.length), NARROWEST_NAME);
  const lastWidth = rows.reduce((most, row) => Math.max(most, row[2].length), LAST_HEADING.length);
  const row = ([name, counts, uncovered]) => {
    const percents = [counts?.coveredLinePercent, counts?.coveredBranchPercent, counts?.coveredFunctionPercent];
    const cells = percents.map((percent, index) => paint(percent > GOOD ? "green" : percent > FAIR ? "yellow" : "red", (percent?.toFixed(2) ?? "").padStart(HEADINGS[index].length)));
    return [name.padEnd(nameWidth), ...cells, uncovered].join(" | ");
  };
  const heading = ["file".padEnd(nameWidth), ...HEADINGS, LAST_HEADING].join(" | ");
  const rule = "-".repeat(heading.length - LAST_HEADING.length + lastWidth + 1);
  const lines = ["start of coverage report", rule, heading, rule, ...rows.map(row), rule, row(["all files", summary.totals, ""]), rule, "end of coverage report"];
  return lines.map((line) => `${prefix}${line}\n`).join("");
}

module.exports = { coverageTable };
