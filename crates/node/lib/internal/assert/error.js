// AssertionError, and the messages that show how two values differ.

const { showsColors } = require("internal/console/color-depth");
const { validate } = require("internal/errors");
const { inspect } = require("internal/inspect/inspect");
const { peekAt } = require("internal/process/stdio");
const { BOTH, ONLY_ACTUAL, diff } = require("internal/util/diff");

const HEADINGS = {
  strictEqual: "Expected values to be strictly equal:",
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  partialDeepStrictEqual: "Expected values to be partially and strictly deep-equal:",
};
/** Of a run of lines that are the same, this many are shown. */
const CONTEXT_LINES = 5;
/** A value that is shown whole is cut to this much, unless the full diff is wanted. */
const [MOST_LINES, MOST_CHARACTERS] = [50, 512];
/** Of a string among a printed error's properties, this many lines are shown. */
const PROPERTY_LINES = 10;

const isReference = (value) => Object(value) === value;
const cut = (text, most) => (text.length > most ? `${text.slice(0, most - 3)}...` : text);

function show(value) {
  // Two errors' stacks always differ, which says nothing.
  const subject = withoutStack(value);
  return inspect(subject, { compact: false, customInspect: false, depth: 1000, maxArrayLength: Infinity, sorted: true, getters: true });
}

/** @param {Error[]} outer The errors that this one is the cause of. */
function withoutStack(error, outer = []) {
  if (!(error instanceof Error) || outer.includes(error)) return error;
  const fields = { ...Object.getOwnPropertyDescriptors(error), stack: { value: "" } };
  for (const key of ["name", "message"]) fields[key] ??= { value: error[key] };
  if (fields.cause && "value" in fields.cause) fields.cause.value = withoutStack(fields.cause.value, [...outer, error]);
  return Object.create(Object.getPrototypeOf(error), fields);
}

function showLines(lines, isFull) {
  return lines.length > MOST_LINES && !isFull ? [...lines.slice(0, MOST_LINES - 4), "..."].join("\n") : lines.join("\n");
}

/** @param {{ custom?: string, diff?: "simple" | "full" }} style `custom` replaces the heading. */
function describeDifference(actual, expected, operator, { custom, diff: extent }) {
  const isFull = extent === "full";
  const [left, right] = [show(actual), show(expected)];
  const [leftLines, rightLines] = [left.split("\n"), right.split("\n")];
  const byReference = operator === "strictEqual" && isReference(actual) && typeof actual === typeof expected && expected !== null;
  const heading = custom || (byReference ? 'Expected "actual" to be reference-equal to "expected":' : HEADINGS[operator]);
  const isOneLine = leftLines.length === 1 && rightLines.length === 1 && !(isReference(actual) && isReference(expected));
  const quotes = [actual, expected].filter((value) => typeof value === "string").length * 2;
  if (isOneLine && left.length + right.length - quotes <= 12 && !(actual === 0 && expected === 0)) {
    return `${heading}\n\n${left} !== ${right}\n`;
  }
  if (left === right) return `${custom || "Values have same structure but are not reference-equal:"}\n\n${showLines(leftLines, isFull)}\n`;

  const [green, red, plain] = showsColors(peekAt(2)) ? ["\x1b[32m", "\x1b[31m", "\x1b[39m"] : ["", "", ""];
  const lines = [];
  let same = [];
  let hasSkipped = false;
  // The last property has no comma, which is no difference.
  for (const [side, line] of diff(leftLines, rightLines, (a, b) => a === b || `${a},` === b || a === `${b},`)) {
    if (side === BOTH) {
      same.push(`  ${line}`);
      continue;
    }
    const skips = !isFull && same.length > CONTEXT_LINES + 2;
    lines.push(...(skips ? [...same.slice(0, CONTEXT_LINES), "...", same.at(-1)] : same));
    lines.push(`${side === ONLY_ACTUAL ? `${green}+` : `${red}-`} ${line}${plain}`);
    [same, hasSkipped] = [[], hasSkipped || skips];
  }
  lines.push(...(isFull ? same : same.slice(0, CONTEXT_LINES)));
  if (isOneLine && quotes === 4 && left.length + right.length <= 80) {
    const column = left.split("").findIndex((unit, index) => unit !== right[index]);
    if (column >= 3) lines.push(`${" ".repeat(column + 2)}^`);
  }
  return `${heading}\n${green}+ actual${plain} ${red}- expected${plain}${hasSkipped ? "\n... Skipped lines" : ""}\n\n${lines.join("\n")}\n`;
}

function describeSameness(actual, operator, isFull) {
  let heading = 'Expected "actual" not to be strictly deep-equal to:';
  if (operator === "notStrictEqual") {
    heading = isReference(actual)
      ? 'Expected "actual" not to be reference-equal to "expected":'
      : 'Expected "actual" to be strictly unequal to:';
  }
  const lines = show(actual).split("\n");
  return lines.length > 1 ? `${heading}\n\n${showLines(lines, isFull)}\n` : `${heading}${lines[0].length > 5 ? "\n\n" : " "}${lines[0]}`;
}

function describe(actual, expected, operator, style) {
  const [{ custom }, isFull] = [style, style.diff === "full"];
  if (Object.hasOwn(HEADINGS, operator)) return describeDifference(actual, expected, operator, style);
  if (custom !== undefined) return custom;
  if (operator === "notStrictEqual" || operator === "notDeepStrictEqual") return describeSameness(actual, operator, isFull);
  const [left, right] = [actual, expected].map((value) => cut(show(value), isFull ? Infinity : MOST_CHARACTERS));
  if (operator === "deepEqual") return `Expected values to be loosely deep-equal:\n\n${left}\n\nshould loosely deep-equal\n\n${right}`;
  if (operator !== "notDeepEqual") return `${left} ${operator} ${right}`;
  if (left === right) return `Expected "actual" not to be loosely deep-equal to:\n\n${left}`;
  return `Expected values not to be loosely deep-equal:\n\n${left}\n\nshould not loosely deep-equal\n\n${right}`;
}

function abridged(value) {
  if (typeof value !== "string") return value;
  const lines = value.split("\n", PROPERTY_LINES + 1);
  if (lines.length > PROPERTY_LINES) return [...lines.slice(0, PROPERTY_LINES), "..."].join("\n");
  return value.length > MOST_CHARACTERS ? `${value.slice(0, MOST_CHARACTERS)}...` : value;
}

class AssertionError extends Error {
  constructor(options) {
    const { message, actual, expected, operator, diff: extent = "simple" } = validate.object(options, "options");
    const stackStartFn = options.stackStartFn ?? options.stackStartFunction ?? new.target;
    super(describe(actual, expected, operator, { custom: message == null ? undefined : String(message), diff: extent }));
    Object.defineProperty(this, "name", { value: "AssertionError [ERR_ASSERTION]", writable: true, configurable: true });
    Error.captureStackTrace(this, stackStartFn);
    void this.stack;
    Object.assign(this, {
      name: "AssertionError",
      generatedMessage: !message,
      code: "ERR_ASSERTION",
      actual,
      expected,
      operator,
      diff: extent,
    });
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message already shows the values in full. */
  [inspect.custom](_depth, options) {
    const { actual, expected } = this;
    Object.assign(this, { actual: abridged(actual), expected: abridged(expected) });
    try {
      return inspect(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}

module.exports = { AssertionError, describeDifference };
