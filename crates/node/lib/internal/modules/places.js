// The places of errors in modules that never ran, and so are in no stack.
//
// The engine tells where the last throw was, and no more. That is lost once `import()` has turned the error into a
// rejection, and an import that cannot be linked has no place to begin with. Those are looked for in the sources.

const engine = binding("engine");
const native = binding("modules");
const { sources } = require("internal/modules/esm");

/** A long line is cut to this many characters on each side of the error. */
const EXCERPT_REACH = 80;
const UNLINKED = /^The requested module '(.*)' (?:does not provide an export named|contains conflicting star exports for name) '(.*)'$/s;

const placed = new WeakSet();

/** In the form of the engine's excerpts. The line and the column count from one. */
function excerptAt(name, source, line, column) {
  const text = (source.split(/\r\n|[\n\r\u2028\u2029]/, line)[line - 1] ?? "").replace(/[^\P{Cc}\t]/gu, "\ufffd");
  const before = text.slice(Math.max(0, column - 1 - EXCERPT_REACH), column - 1);
  return `${name}:${line}:${column}\n${before}${text.slice(column - 1, column - 1 + EXCERPT_REACH)}\n${before.replace(/[^\t]/gu, " ")}^\n\n`;
}

/** The offset at which a source takes the name from the specifier. */
function findImport(source, specifier, name) {
  const [quotedSpecifier, quotedName] = [specifier, name].map(RegExp.escape);
  const asDefault = name === "default" ? String.raw`|(?<=\bimport\s+)[^\s{*]` : "";
  const binding = new RegExp(String.raw`(?<=[{,](?:\s|//.*\n)*)["']?${quotedName}["']?(?![\w$])${asDefault}`);
  for (const { index: end } of source.matchAll(new RegExp(String.raw`\bfrom\s*["']${quotedSpecifier}["']`, "g"))) {
    const start = source.slice(0, end).matchAll(/\b(?:import|export)\b/g).reduce((_, found) => found.index, 0);
    const offset = source.slice(start, end).search(binding);
    if (offset >= 0) return start + offset;
  }
  return undefined;
}

function placeOfImport(url, source, [, specifier, name]) {
  const offset = findImport(source, specifier, name);
  if (offset === undefined) return undefined;
  const lines = source.slice(0, offset).split(/\r\n|[\n\r\u2028\u2029]/);
  return excerptAt(url, source, lines.length, lines.at(-1).length + 1);
}

function placeOfSyntaxError(url, source, message) {
  try {
    return native.checkSyntax(url, source);
  } catch (error) {
    return error.message === message ? engine.lastThrowExcerpt() : undefined;
  }
}

/** The newest modules are the likeliest. */
function search({ message }) {
  const unlinked = UNLINKED.exec(message);
  for (const [url, source] of [...sources].reverse()) {
    const excerpt = unlinked ? placeOfImport(url, source, unlinked) : placeOfSyntaxError(url, source, message);
    if (excerpt !== undefined) return excerpt;
  }
  return undefined;
}

/**
 * Starts a syntax error's stack with its place, as Node does, so that whoever catches and prints it shows that too.
 * @param {SyntaxError} error
 * @param {string | undefined} excerpt The engine's, if it has one.
 */
function withPlace(error, excerpt) {
  if (placed.has(error)) return error;
  const place = excerpt === undefined || excerpt.startsWith("node:") ? search(error) : excerpt;
  if (place !== undefined) error.stack = place + error.stack;
  placed.add(error);
  return error;
}

module.exports = { excerptAt, withPlace };
