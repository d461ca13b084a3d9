// The coverage alone, as the tracefile that `genhtml` and coverage services read.

const path = require("path");

function record(file, folder) {
  const names = file.functions.map(({ name }, index) => name.replace(/\p{Cc}/gu, "_") || `anonymous_${index}`);
  return [
    `SF:${path.relative(folder, file.path)}`,
    ...file.functions.map(({ line }, index) => `FN:${line},${names[index]}`),
    ...file.functions.map(({ count }, index) => `FNDA:${count},${names[index]}`),
    `FNF:${file.totalFunctionCount}\nFNH:${file.coveredFunctionCount}`,
    ...file.branches.map(({ line, count }, index) => `BRDA:${line},${index},0,${count}`),
    `BRF:${file.totalBranchCount}\nBRH:${file.coveredBranchCount}`,
    ...file.lines.map(({ line, count }) => `DA:${line},${count}`),
    `LH:${file.coveredLineCount}\nLF:${file.totalLineCount}\nend_of_record\n`,
  ].join("\n");
}

function format({ type, data }) {
  return type === "test:coverage" ? `TN:\n${data.summary.files.map((file) => record(file, data.summary.workingDirectory)).join("")}` : undefined;
}

module.exports = { createFormatter: () => format };
