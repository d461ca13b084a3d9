// A character for each test, and then the failures in full.

const { describeFailure, styleFor } = require("internal/test/reporters/text");

const NARROWEST_LINE = 20;

function createFormatter(terminal) {
  const style = styleFor(terminal);
  const [failures, problems] = [[], []];
  let column = 0;
  return (event) => {
    const { type, data } = event;
    if (type === "test:diagnostic" && data.level === "error") problems.push(`${style.paint("red", data.message)}\n`);
    if (type === "end") {
      const heading = failures.length > 0 ? `\n${style.paint("red", "Failed tests:")}\n\n` : "";
      return `\n${heading}${failures.map((failure) => describeFailure(failure, style)).join("")}${problems.join("")}`;
    }
    if (type !== "test:pass" && type !== "test:fail") return undefined;
    if (type === "test:fail") failures.push(event);
    column = (column + 1) % Math.max(style.columns() ?? 0, NARROWEST_LINE);
    return `${type === "test:pass" ? style.paint("green", ".") : style.paint("red", "X")}${column === 0 ? "\n" : ""}`;
  };
}

module.exports = { createFormatter };
