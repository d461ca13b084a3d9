// `fs.glob`: braces, `*`, `**`, `?`, classes and the `@(a|b)` family.

const path = require("path");
const { validate } = require("internal/errors");
const { toPath } = require("internal/fs/arguments");
const { isFolder, operations: fs } = require("internal/fs/entries");
const { direntOf } = require("internal/fs/stats");

const ANY_DEPTH = Symbol("**");
const MOST_ALTERNATIVES = 10_000;

function expandBraces(pattern) {
  const [done, waiting] = [new Set(), [pattern]];
  for (const text of waiting) {
    const found = /\{(?:(\d+)\.\.(\d+)|([^{}]*,[^{}]*))\}/.exec(text);
    const [, first, last, list] = found ?? [];
    const length = found && !list ? Math.min(last - first + 1, MOST_ALTERNATIVES) : 0;
    const choices = list?.split(",") ?? Array.from({ length }, (_, index) => Number(first) + index);
    if (!found) done.add(text);
    for (const choice of choices) waiting.push(text.slice(0, found.index) + choice + text.slice(found.index + found[0].length));
    if (waiting.length > MOST_ALTERNATIVES) throw new RangeError(`A glob's braces may give at most ${MOST_ALTERNATIVES} patterns`);
  }
  return [...done];
}

function toExpression(glob) {
  return glob.replace(/([!@?*+])\(([^()]*)\)|\[([!^]?)([^\]]+)\]|\*+|[^\w]/gu, (token, kind, choices, negation, members, at) => {
    if (members) return `[${negation && "^"}${members.replace(/[\\[]/g, "\\$&")}]`;
    if (!kind) return token[0] === "*" ? ".*" : token === "?" ? "." : token.replace(/[$()+.[\\\]^{|}]/, "\\$&");
    const group = `(?:${choices.split("|").map(toExpression).join("|")})`;
    return kind === "!" ? `(?!${group}${toExpression(glob.slice(at + token.length))}$).*` : group + (kind === "@" ? "" : kind);
  });
}

/** A name, `ANY_DEPTH`, or a regular expression. */
function toSegment(glob) {
  if (glob === "**") return ANY_DEPTH;
  if (!/[*?[(]/.test(glob)) return glob;
  // A class such as `[z-a]` is no valid expression, so it stands for itself.
  return attempt(RegExp, `^${glob[0] === "." ? "" : "(?!\\.)"}${toExpression(glob)}$`, "su") ?? glob;
}

const compile = (pattern) => expandBraces(pattern).map((text) => text.split(/\/+/).map(toSegment));

function matches(segments, names) {
  if (segments.length === 0) return names.length === 0;
  const [segment, ...rest] = segments;
  if (segment === ANY_DEPTH) return matches(rest, names) || (names.length > 0 && matches(segments, names.slice(1)));
  return names.length > 0 && (typeof segment === "string" ? segment === names[0] : segment.test(names[0])) && matches(rest, names.slice(1));
}

/** Gives `undefined` on failure: what cannot be read matches nothing. */
function attempt(operation, ...args) {
  try {
    return operation(...args);
  } catch {
    return undefined;
  }
}

function glob(patterns, options = {}) {
  const { cwd = ".", exclude, withFileTypes } = validate.object(options, "options");
  const root = path.resolve(`${toPath(cwd, "options.cwd")}`);
  const unwanted = Array.isArray(exclude) ? exclude.flatMap((pattern) => compile(path.resolve(root, pattern))) : [];
  const found = new Map();

  function visit(place, segments) {
    const full = path.resolve(root, place);
    const stats = attempt(fs.lstat, full);
    if (!stats || unwanted.some((pattern) => matches(pattern, full.split("/")))) return;
    const entry = withFileTypes ? direntOf(path.basename(full), stats, path.dirname(full)) : place;
    if (typeof exclude === "function" && place !== "." && exclude(entry)) return;
    if (segments.length === 0) return void found.set(place, entry);
    const [segment, ...rest] = segments;
    if (typeof segment === "string") return void (isFolder(full) && visit(path.join(place, segment), rest));
    if (segment === ANY_DEPTH) visit(place, rest);
    for (const child of attempt(fs.readdir, full, { withFileTypes: true }) ?? []) {
      if (segment === ANY_DEPTH ? child.name[0] === "." : !segment.test(child.name)) continue;
      if (segment === ANY_DEPTH && child.isDirectory()) visit(path.join(place, child.name), segments);
      else if (segment !== ANY_DEPTH || rest.length === 0) visit(path.join(place, child.name), rest);
    }
  }

  for (const pattern of [patterns].flat()) {
    if (validate.string(pattern, "patterns") === "") continue;
    for (const segments of compile(pattern)) visit(segments[0] === "" ? "/" : ".", segments);
  }
  return [...found.values()];
}

module.exports = { glob };
