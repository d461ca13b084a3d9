// `fs.glob`: walks only those folders that a pattern can reach.

const native = binding("fs");
const path = require("path");
const { invalidType, isFailure, validate } = require("internal/errors");
const { encodeName, toPath } = require("internal/fs/arguments");
const { UV_DIRENT_DIR, UV_DIRENT_LINK } = require("internal/fs/constants");
const { isFolder } = require("internal/fs/entries");
const { pacer } = require("internal/fs/forms");
const { Dirent, typeOf } = require("internal/fs/stats");
const { ANY_DEPTH, compile, fits, matcherFor } = require("internal/path/glob");

function toPatterns(given, name) {
  return Array.isArray(given) ? given.map((pattern, index) => validate.string(pattern, `${name}[${index}]`)) : [validate.string(given, name)];
}

/** What cannot be read matches nothing. A *place* is a path as it is reported: relative, unless the pattern is absolute. */
class Search {
  /** @type {Map<string, string | Dirent>} */
  found = new Map();
  /** The real paths of the folders that `**` is inside, while it follows links. */
  #entered = new Set();
  /** Where the search starts: as it was given, and as an absolute path. */
  #folder;
  #root;
  #isUnwanted;
  #isUnwantedName;
  #followsLinks;
  #givesDirents;
  #shouldYield;

  constructor({ cwd, exclude, followSymlinks, withFileTypes }, isAsync) {
    this.#shouldYield = pacer(isAsync);
    this.#folder = `${toPath(cwd ?? process.cwd(), "options.cwd")}`;
    this.#root = path.resolve(this.#folder);
    this.#followsLinks = validate.boolean(followSymlinks ?? false, "options.followSymlinks");
    this.#givesDirents = withFileTypes;
    if (typeof exclude === "function") {
      this.#isUnwanted = (place, type) => place !== "." && exclude(this.#entry(place, type));
      // As in Node, it is also asked about each bare name that `**` passes, so that it can keep `node_modules` out at any depth.
      if (!withFileTypes) this.#isUnwantedName = exclude;
    } else if (Array.isArray(exclude)) {
      // A relative pattern meets the relative path, so that the root's own name is never read as a pattern.
      const tests = toPatterns(exclude, "options.exclude").map((pattern) => [pattern, matcherFor(path.normalize(pattern))]);
      this.#isUnwanted = (place, type, goesOn) => tests.some(([pattern, matches]) => {
        const name = path.isAbsolute(pattern) ? this.#fullPath(place) : path.relative(this.#root, this.#fullPath(place));
        // `folder/**` keeps the search out of the folder, but does not match its name.
        return name !== "" && matches(type === UV_DIRENT_DIR && (goesOn || pattern.endsWith("/")) ? `${name}/` : name);
      });
    } else if (exclude != null) {
      throw invalidType("options.exclude", "of type function or string[]", exclude);
    }
  }

  #fullPath(place) {
    return path.resolve(this.#root, place);
  }

  #entry(place, type) {
    if (!this.#givesDirents) return place;
    const full = path.isAbsolute(place) ? place : path.join(this.#folder, place);
    return new Dirent(path.basename(full), type, path.dirname(full));
  }

  /** @returns {[name: string, type: number][]} */
  #children(place) {
    const listing = native.readdir(this.#fullPath(place));
    return isFailure(listing) ? [] : listing[0].map((name, index) => [encodeName(name), listing[1][index]]);
  }

  /** Goes on from a place that may not exist. */
  *lookUp(place, segments, isNamed = true) {
    const fields = native.lstat(this.#fullPath(place));
    if (!isFailure(fields)) yield* this.#visit(place, typeOf(fields), segments, isNamed);
  }

  *#visit(place, type, segments, isNamed = false) {
    if (!this.#isUnwanted?.(place, type, segments.length > 0)) yield* this.#match(place, type, segments, isNamed);
  }

  /** @param {boolean} isNamed The pattern spells out this name. By default, a link that a wildcard finds is not followed. */
  *#match(place, type, segments, isNamed, followsAnyDepth = false) {
    if (segments.length === 0) return void this.found.set(place, this.#entry(place, type));
    if (this.#shouldYield()) yield;
    const [segment, ...rest] = segments;
    const canEnter = type === UV_DIRENT_DIR || (type === UV_DIRENT_LINK && (isNamed || this.#followsLinks) && isFolder(this.#fullPath(place)));
    if (!canEnter) {
      if (isNamed && segment === ANY_DEPTH && rest.length === 0) yield* this.#match(place, type, rest, isNamed);
    } else if (segment === ANY_DEPTH) {
      yield* this.#match(place, type, rest, isNamed, true);
      yield* this.#descend(place, segments);
    } else if (segment === "" || segment === ".") {
      yield* this.#match(place, type, rest, isNamed);
    } else if (typeof segment === "string") {
      yield* this.lookUp(path.join(place, segment), rest, !followsAnyDepth);
    } else {
      for (const [name, childType] of this.#children(place)) if (fits(segment, name)) yield* this.#visit(path.join(place, name), childType, rest);
    }
  }

  /** Lets the `**` that starts `segments` pass over each name in a folder. */
  *#descend(place, segments) {
    const real = this.#followsLinks ? native.realpath(this.#fullPath(place)) : undefined;
    if (this.#entered.has(real)) return;
    if (real !== undefined) this.#entered.add(real);
    for (const [name, type] of this.#children(place)) {
      if (!fits(ANY_DEPTH, name) || this.#isUnwantedName?.(name)) continue;
      const child = path.join(place, name);
      if (type === UV_DIRENT_DIR || (type === UV_DIRENT_LINK && this.#followsLinks && isFolder(this.#fullPath(child)))) yield* this.#visit(child, type, segments);
      else if (segments.length === 1) yield* this.#visit(child, type, []);
    }
    this.#entered.delete(real);
  }
}

/** @returns {Generator<undefined, (string | Dirent)[]>} */
function* glob(isAsync, patterns, options = {}) {
  const search = new Search(validate.object(options, "options"), isAsync);
  for (const pattern of toPatterns(patterns, "patterns")) {
    for (const segments of compile(pattern)) {
      const isEmpty = segments.length === 1 && segments[0] === "";
      if (!isEmpty) yield* search.lookUp(segments[0] === "" ? "/" : ".", segments);
    }
  }
  return [...search.found.values()];
}

module.exports = { glob };
