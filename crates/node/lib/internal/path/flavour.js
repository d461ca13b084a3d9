// The functions of `node:path`, for either kind of path. The kinds differ in their separators and their roots.

const { validate } = require("internal/errors");

/**
 * @param {object} kind `rootOf(path)` gives the root as it is written, and `tidyRoot(root)` its normal form. `split`
 *   finds the separators, `fold` makes names comparable, and `resolveParts(paths)` gives a tidy root and the rest.
 *   `anchorOf(path)` gives the part that `..` cannot undo. Any `keepRelative(given, normal)` guards a path that had no root.
 */
function createPath({ sep, delimiter, isSeparator, lastSeparator, split, rootOf, anchorOf = rootOf, tidyRoot, fold, resolveParts, keepRelative }) {
  /** Drops `.`, and `..` with what it undoes. */
  function simplify(rest, isRooted) {
    const names = [];
    for (const name of rest.split(split)) {
      if (name === "" || name === ".") continue;
      if (name !== "..") names.push(name);
      else if (names.length > 0 && names.at(-1) !== "..") names.pop();
      else if (!isRooted) names.push(name);
    }
    return names.join(sep);
  }

  const isAbsolute = (path) => {
    const root = rootOf(validate.string(path, "path"));
    return isSeparator(root[0]) || isSeparator(root.at(-1));
  };

  function normalize(path) {
    const [isRooted, root] = [isAbsolute(path), anchorOf(path)];
    const rest = simplify(path.slice(root.length), isRooted) || (isRooted ? "" : ".");
    const normal = tidyRoot(root) + rest + (rest !== "" && isSeparator(path.at(-1)) ? sep : "");
    return keepRelative && root === "" ? keepRelative(path, normal) : normal;
  }

  function resolve(...paths) {
    const [root, rest] = resolveParts(paths);
    return root + simplify(rest, root !== "") || ".";
  }

  /** Where the last name starts and ends, leaving out the root and any separators after it. */
  function lastName(path) {
    const floor = rootOf(validate.string(path, "path")).length;
    let end = path.length;
    while (end > floor && isSeparator(path[end - 1])) end--;
    return { start: end > floor ? Math.max(lastSeparator(path, end - 1) + 1, floor) : end, end, floor };
  }

  function basename(path, suffix) {
    const { start, end } = lastName(path);
    const name = path.slice(start, end);
    if (suffix === undefined || validate.string(suffix, "suffix") === "") return name;
    if (path === suffix) return "";
    return name.endsWith(suffix) && name !== suffix ? name.slice(0, -suffix.length) : name;
  }

  function extname(path) {
    const name = basename(path);
    const dot = name.lastIndexOf(".");
    return dot <= 0 || name === ".." ? "" : name.slice(dot);
  }

  function folderOf(path) {
    const { start, floor } = lastName(path);
    return path.slice(0, Math.max(start - 1, floor));
  }

  return {
    resolve,
    normalize,
    isAbsolute,
    join(...paths) {
      const [first = "", ...rest] = paths.filter((path) => validate.string(path, "path") !== "");
      // Joining must not make a root that was not there, such as the two separators that start a share's name.
      const isBare = rest.length > 0 && first.split(split).every((name) => name === "");
      return normalize(isBare ? `${sep}.${sep}${rest.join(sep)}` : [first, ...rest].join(sep));
    },
    relative(from, to) {
      const [source, target] = [resolve(validate.string(from, "from")), resolve(validate.string(to, "to"))];
      const [up, down] = [source, target].map((path) => path.split(sep).filter(Boolean));
      let shared = 0;
      while (shared < up.length && shared < down.length && fold(up[shared]) === fold(down[shared])) shared++;
      // There is no way from one drive or server to another.
      if (shared === 0 && (rootOf(source) !== sep || rootOf(target) !== sep)) return target;
      return [...up.slice(shared).fill(".."), ...down.slice(shared)].join(sep);
    },
    dirname(path) {
      const folder = folderOf(path);
      // POSIX leaves a path that starts with exactly two slashes as it is.
      return folder === "/" && sep === "/" && path[1] === "/" && path.length > 2 && path[2] !== "/" ? "//" : folder || ".";
    },
    basename,
    extname,
    format(parts) {
      const { root = "", dir, base, name, ext } = validate.object(parts, "pathObject");
      const file = base || `${name || ""}${ext && ext[0] !== "." ? "." : ""}${ext || ""}`;
      return !dir || dir === root ? root + file : dir + sep + file;
    },
    parse(path) {
      const [base, ext] = [basename(path), extname(path)];
      return { root: rootOf(path), dir: folderOf(path), base, ext, name: base.slice(0, base.length - ext.length) };
    },
    sep,
    delimiter,
  };
}

module.exports = createPath;
