// The default reporter: a tree of the tests, and then the failures in full.

const path = require("path");
const { describeFailure, describeOutcome, indent, styleFor } = require("internal/test/reporters/text");

const LEVEL_COLORS = { __proto__: null, warn: "yellow", error: "red" };

function createFormatter(terminal) {
  const style = styleFor(terminal);
  /** The tests that have started. One gets a heading only when it turns out to have children. */
  const unshown = [];
  const failures = [];

  function outcome(event) {
    const { nesting, details } = event.data;
    if (event.type === "test:fail" && details.error?.failureType !== "subtestsFailed") failures.push(event);
    const headings = unshown.splice(0).filter((test) => test.nesting < nesting).map((test) => `${indent(test.nesting)}▶ ${test.name}\n`);
    return `${headings.join("")}${indent(nesting)}${describeOutcome(event, style)}\n`;
  }

  function listFailures() {
    if (failures.length === 0) return "";
    const placeOf = ({ file, line, column }) => (file ? `test at ${path.relative("", file)}:${line}:${column}\n` : "");
    return `\n${style.paint("red", "✖ failing tests:")}\n${failures.splice(0).map((event) => `\n${placeOf(event.data)}${describeFailure(event, style)}`).join("")}`;
  }

  return (event) => {
    const { type, data } = event;
    switch (type) {
      case "test:start":
        return void unshown.push(data);
      case "test:pass":
      case "test:fail":
        return outcome(event);
      case "test:stdout":
      case "test:stderr":
        return data.message;
      case "test:log":
      case "test:diagnostic":
        return `${style.paint(LEVEL_COLORS[data.level] ?? "blue", `${indent(data.nesting)}ℹ ${data.message}`)}\n`;
      case "test:coverage":
        return require("internal/test/reporters/coverage_table").coverageTable(data.summary, "ℹ ", style);
      case "test:summary":
        return data.file === undefined ? listFailures() : undefined;
      case "test:interrupted":
        return `\n${style.paint("yellow", "Interrupted while running:")}\n\n${data.tests.map((test) => `⚠ ${test.name}\n`).join("")}\n`;
      case "test:watch:restarted":
        return `\nRestarted at ${new Date().toLocaleString()}\n`;
      case "end":
        return listFailures();
      default:
        return undefined;
    }
  };
}

module.exports = { createFormatter };
