// The functions of `node:path` that take a path apart. They serve both kinds of path, which differ in their separators and roots.

const { validate } = require("internal/errors");

/** @param {object} kind `rootOf(path)` gives the root as it is written, and `functions` are the kind's own. */
function createPath({ sep, delimiter, isSeparator, lastSeparator, rootOf, functions }) {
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

  function extensionOf(name) {
    const dot = name.lastIndexOf(".");
    return dot <= 0 || name === ".." ? "" : name.slice(dot);
  }

  function folderOf(path) {
    const { start, floor } = lastName(path);
    return path.slice(0, Math.max(start - 1, floor));
  }

  return {
    ...functions,
    dirname(path) {
      const folder = folderOf(path);
      // POSIX leaves a path that starts with exactly two slashes as it is.
      return folder === "/" && sep === "/" && path[1] === "/" && path.length > 2 && path[2] !== "/" ? "//" : folder || ".";
    },
    basename,
    extname: (path) => extensionOf(basename(path)),
    format(parts) {
      const { root = "", dir, base, name, ext } = validate.object(parts, "pathObject");
      const file = base || `${name || ""}${ext && ext[0] !== "." ? "." : ""}${ext || ""}`;
      return !dir || dir === root ? root + file : dir + sep + file;
    },
    parse(path) {
      const { start, end, floor } = lastName(path);
      const base = path.slice(start, end);
      const ext = extensionOf(base);
      return { root: path.slice(0, floor), dir: path.slice(0, Math.max(start - 1, floor)), base, ext, name: base.slice(0, base.length - ext.length) };
    },
    sep,
    delimiter,
  };
}

module.exports = createPath;
