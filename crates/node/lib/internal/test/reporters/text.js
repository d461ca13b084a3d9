// What the reporters for people share.

const { showsColors } = require("internal/console/color-depth");
const { inspect } = require("internal/inspect/inspect");

const COLORS = { red: 31, green: 32, yellow: 33, blue: 34, gray: 90 };

/** `terminal` is the stream that is written to, if that is standard output or standard error. */
function styleFor(terminal) {
  const hasColors = Boolean(terminal) && showsColors(terminal);
  return {
    hasColors,
    paint: (color, text) => (hasColors ? `\x1b[${COLORS[color]}m${text}\x1b[39m` : text),
    columns: () => (terminal?.isTTY ? process.stdout.columns : undefined),
  };
}

const indent = (nesting) => "  ".repeat(nesting);
const reasonOr = (given, word) => (typeof given === "string" ? given : word);

/** One line for a test that has ended. */
function describeOutcome({ type, data }, { paint }) {
  const { name, skip, todo, expectFailure, details } = data;
  const hasFailed = type === "test:fail";
  const [color, symbol] = skip ? ["gray", "﹣"] : !hasFailed ? ["green", "✔"] : todo ? ["yellow", "⚠"] : ["red", "✖"];
  const note = skip ? reasonOr(skip, "SKIP") : todo ? reasonOr(todo, "TODO") : expectFailure && "EXPECTED FAILURE";
  const duration = details.duration_ms ? ` ${paint("gray", `(${details.duration_ms}ms)`)}` : "";
  const attempt = details.passed_on_attempt === undefined ? "" : ` (passed on attempt ${details.passed_on_attempt})`;
  return `${paint(color, `${symbol} ${name}`)}${duration}${note ? ` # ${note}` : ""}${attempt}`;
}

function describeFailure(event, style) {
  const { error } = event.data.details;
  const shown = inspect(error?.code === "ERR_TEST_FAILURE" ? error.cause : error, { colors: style.hasColors, breakLength: Infinity });
  return `${describeOutcome(event, style)}\n${require("internal/inspect/frames").withoutRuntimeFrames(shown).replace(/^/gm, "  ")}\n`;
}

module.exports = { describeFailure, describeOutcome, indent, styleFor };
