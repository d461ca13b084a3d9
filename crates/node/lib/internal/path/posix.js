// Joining, normalizing and resolving POSIX paths. Tools do that for every file, so a path is scanned rather than split into
// names, and one that is already tidy is given back as it is.

const { validate } = require("internal/errors");

const SLASH = 0x2f;
const DOT = 0x2e;

/** Drops `.`, empty names, and `..` with what it undoes. The result has no slash at either end. */
function simplify(path, isRooted) {
  // The tidy names from `runStart` to `runEnd` have yet to be added to `tidy`.
  let tidy = "";
  let runStart = 0;
  let runEnd = 0;
  let undoable = 0;
  for (let start = 0, end; start < path.length; start = end + 1) {
    // Most names are too short for a call of `indexOf` to pay.
    for (end = start; end < path.length && path.charCodeAt(end) !== SLASH; ) end++;
    const length = end - start;
    const isDots = length <= 2 && path.charCodeAt(start) === DOT && path.charCodeAt(end - 1) === DOT;
    const isParent = isDots && length === 2;
    if (isParent && undoable > 0) {
      undoable--;
      if (runEnd > runStart) runEnd = Math.max(runStart, path.lastIndexOf("/", runEnd - 1));
      else tidy = tidy.slice(0, Math.max(0, tidy.lastIndexOf("/")));
    } else if (length > 0 && (!isDots || (isParent && !isRooted))) {
      if (!isDots) undoable++;
      if (runEnd === runStart || runEnd + 1 !== start) {
        tidy = withRun(tidy, path, runStart, runEnd);
        runStart = start;
      }
      runEnd = end;
    }
  }
  return withRun(tidy, path, runStart, runEnd);
}

function withRun(tidy, path, start, end) {
  if (start === end) return tidy;
  return tidy === "" ? path.slice(start, end) : `${tidy}/${path.slice(start, end)}`;
}

const isAbsolute = (path) => validate.string(path, "path").charCodeAt(0) === SLASH;

function normalize(path) {
  const isRooted = isAbsolute(path);
  const names = simplify(path, isRooted);
  const ending = path.charCodeAt(path.length - 1) === SLASH ? "/" : "";
  if (names === "") return isRooted ? "/" : `.${ending}`;
  // Simplifying only ever takes characters away.
  if (names.length + ending.length + Number(isRooted) === path.length) return path;
  return (isRooted ? "/" : "") + names + ending;
}

function join(...paths) {
  let joined = "";
  for (let index = 0; index < paths.length; index++) {
    const path = validate.string(paths[index], "path");
    if (path !== "") joined = joined === "" ? path : `${joined}/${path}`;
  }
  return normalize(joined);
}

function resolve(...paths) {
  let joined = "";
  let isRooted = false;
  for (let index = paths.length - 1; index >= -1 && !isRooted; index--) {
    const path = index < 0 ? process.cwd() : paths[index];
    if (typeof path !== "string") validate.string(path, `paths[${index}]`);
    if (path !== "") joined = joined === "" ? path : `${path}/${joined}`;
    isRooted = path.charCodeAt(0) === SLASH;
  }
  // It is not rooted only if a program has replaced `cwd`.
  const names = simplify(joined, isRooted);
  if (!isRooted) return names || ".";
  return names.length + 1 === joined.length ? joined : `/${names}`;
}

function relative(from, to) {
  const source = asFolder(resolve(validate.string(from, "from")));
  const target = asFolder(resolve(validate.string(to, "to")));
  let shared = 0;
  for (let index = 0; index < source.length && source.charCodeAt(index) === target.charCodeAt(index); index++) {
    if (source.charCodeAt(index) === SLASH) shared = index + 1;
  }
  let way = "";
  for (let index = shared; index < source.length; index++) if (source.charCodeAt(index) === SLASH) way += "../";
  return (way + target.slice(shared)).slice(0, -1);
}

const asFolder = (path) => (path === "/" ? path : `${path}/`);

module.exports = { resolve, normalize, isAbsolute, join, relative, toNamespacedPath: (path) => path };
