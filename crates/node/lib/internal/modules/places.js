// The places of errors in modules that never ran, and so are in no stack.

/** A long line is cut to this many characters on each side of the error. */
const EXCERPT_REACH = 80;

const placed = new WeakSet();

/** In the form of the engine's excerpts. The line and the column count from one. */
function excerptAt(name, source, line, column) {
  const text = (source.split(/\r\n|[\n\r\u2028\u2029]/, line)[line - 1] ?? "").replace(/[^\P{Cc}\t]/gu, "\ufffd");
  const before = text.slice(Math.max(0, column - 1 - EXCERPT_REACH), column - 1);
  return `${name}:${line}:${column}\n${before}${text.slice(column - 1, column - 1 + EXCERPT_REACH)}\n${before.replace(/[^\t]/gu, " ")}^\n\n`;
}

/**
 * Starts a syntax error's stack with its place, as Node does, so that whoever catches and prints it shows that too.
 * @param {SyntaxError} error
 * @param {string | undefined} excerpt The engine's, if it has one.
 */
function withPlace(error, excerpt) {
  if (placed.has(error) || excerpt === undefined || excerpt.startsWith("node:")) return error;
  Reflect.set(error, "stack", excerpt + error.stack);
  placed.add(error);
  return error;
}

module.exports = { excerptAt, withPlace };
