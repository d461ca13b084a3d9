// The Test Anything Protocol: <https://testanything.org/tap-version-13-specification.html>

const { inspect } = require("internal/inspect/inspect");
const { hasThrownCause } = require("internal/test/failure");

const ESCAPES = { "\b": "\\b", "\f": "\\f", "\t": "\\t", "\n": "\\n", "\r": "\\r", "\v": "\\v", "\\": "\\\\", "#": "\\#" };

const escape = (text) => `${text}`.replace(/[\b\f\t\n\r\v\\#]/g, (character) => ESCAPES[character]);
const indent = (nesting) => "    ".repeat(nesting);
const inset = (lines) => lines.map((line) => `  ${line}`);

/** The lines of YAML for one key. `outer` has the objects that enclose the value. */
function field(key, value, outer = []) {
  if (value === undefined) return [];
  if (typeof value === "string" && value.includes("\n")) return [`${key}: |-`, ...inset(value.split("\n"))];
  if (typeof value !== "object" || value === null) return [`${key}: ${value === null ? "~" : inspect(value, { breakLength: Infinity, maxStringLength: Infinity })}`];
  if (outer.includes(value)) return [`${key}: <Circular>`];
  if (require("util/types").isDate(value)) return [`${key}: ${inspect(value)}`];
  const inner = [...outer, value];
  return [`${key}:`, ...inset(Error.isError(value) ? errorFields(value, inner) : Object.entries(value).flatMap(([name, item]) => field(name, item, inner)))];
}

function errorFields(error, outer) {
  const shown = hasThrownCause(error) && Object(error.cause) === error.cause ? error.cause : error;
  const { failureType, exitCode, signal } = error;
  const message = hasThrownCause(error) && typeof error.cause === "string" ? error.cause : shown.message ?? error.message;
  const frames = typeof shown.stack === "string" ? shown.stack.split("\n").filter((line) => /^ {4}at /.test(line)).map((line) => line.slice("    at ".length)) : [];
  const comparison = "expected" in shown && "actual" in shown ? { expected: shown.expected, actual: shown.actual, operator: shown.operator } : undefined;
  const fields = { failureType, exitCode, signal, error: message, code: shown.code ?? error.code, name: shown.name === "Error" ? undefined : shown.name, ...comparison };
  return [...Object.entries(fields).flatMap(([key, value]) => field(key, value, outer)), ...(frames.length > 0 ? ["stack: |-", ...inset(frames)] : [])];
}

function outcome(hasPassed, { name, nesting, testNumber, details, skip, todo, expectFailure, file, line, column }) {
  const [word, reason] = skip ? ["SKIP", skip] : todo ? ["TODO", todo] : expectFailure ? ["EXPECTED FAILURE", expectFailure] : [];
  const directive = word === undefined ? "" : ` # ${word}${typeof reason === "string" ? ` ${escape(reason)}` : ""}`;
  const fields = [...field("duration_ms", details.duration_ms), ...field("type", details.type)];
  if (!hasPassed) fields.push(...field("location", file && `${file}:${line}:${column}`), ...errorFields(details.error, []));
  const lines = [`${hasPassed ? "ok" : "not ok"} ${testNumber} - ${escape(name)}${directive}`, ...inset(["---", ...fields, "..."])];
  return lines.map((text) => `${indent(nesting)}${text}\n`).join("");
}

function format({ type, data }) {
  switch (type) {
    case "test:start":
      return `${indent(data.nesting)}# Subtest: ${escape(data.name)}\n`;
    case "test:pass":
    case "test:fail":
      return outcome(type === "test:pass", data);
    case "test:plan":
      return `${indent(data.nesting)}1..${data.count}\n`;
    case "test:stdout":
    case "test:stderr":
      return data.message.split(/\r?\n/).filter(Boolean).map((line) => `# ${escape(line)}\n`).join("");
    case "test:log":
    case "test:diagnostic":
      return `${indent(data.nesting)}# ${escape(data.message)}\n`;
    case "test:interrupted":
      return data.tests.map((test) => `# Interrupted while running: ${escape(test.name)}\n`).join("");
    case "test:coverage":
      return require("internal/test/reporters/coverage_table").coverageTable(data.summary, "# ", require("internal/test/reporters/text").styleFor(undefined));
    default:
      return "";
  }
}

function createFormatter() {
  const header = ["TAP version 13\n"];
  return (event) => (header.pop() ?? "") + format(event);
}

module.exports = { createFormatter };
