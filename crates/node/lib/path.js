// <https://nodejs.org/api/path.html>

const { unsupported, validate } = require("internal/errors");
const createPath = require("internal/path/flavour");

const posix = createPath({
  sep: "/",
  delimiter: ":",
  isSeparator: (character) => character === "/",
  lastSeparator: (path, from) => path.lastIndexOf("/", from),
  split: "/",
  rootOf: (path) => (path[0] === "/" ? "/" : ""),
  tidyRoot: (root) => root,
  fold: (name) => name,
  resolveParts(paths) {
    let rest = "";
    for (let index = paths.length - 1; index >= 0; index--) {
      const path = typeof paths[index] === "string" ? paths[index] : validate.string(paths[index], `paths[${index}]`);
      rest = `${path}/${rest}`;
      if (path[0] === "/") return ["/", rest];
    }
    return ["/", `${process.cwd()}/${rest}`];
  },
});

/** A share, a drive or a bare separator. */
const WINDOWS_ROOT = /^(?:[\\/]{2}[^\\/]+[\\/]+[^\\/]+[\\/]?|[a-z]:[\\/]?|[\\/])?/i;
const windowsRootOf = (path) => WINDOWS_ROOT.exec(path)[0];

function tidyWindowsRoot(root) {
  return /^[\\/]{2}/.test(root) ? `\\\\${root.split(/[\\/]+/).filter(Boolean).join("\\")}\\` : root.replace("/", "\\");
}

const win32 = createPath({
  sep: "\\",
  delimiter: ";",
  isSeparator: (character) => character === "/" || character === "\\",
  lastSeparator: (path, from) => Math.max(path.lastIndexOf("/", from), path.lastIndexOf("\\", from)),
  split: /[\\/]/,
  rootOf: windowsRootOf,
  tidyRoot: tidyWindowsRoot,
  fold: (name) => name.toLowerCase(),
  resolveParts(paths) {
    let [device, rest, isRooted] = ["", "", false];
    for (const path of [process.cwd(), ...paths].reverse()) {
      const root = windowsRootOf(validate.string(path, "path"));
      const own = tidyWindowsRoot(root).replace(/\\$/, "");
      if (own !== "" && device !== "" && own.toLowerCase() !== device.toLowerCase()) continue;
      device ||= own;
      if (!isRooted) [rest, isRooted] = [`${path.slice(root.length)}\\${rest}`, tidyWindowsRoot(root).endsWith("\\")];
      if (isRooted && device !== "") break;
    }
    return [`${device}\\`, rest];
  },
});

posix.toNamespacedPath = (path) => path;
win32.toNamespacedPath = (path) => {
  const full = typeof path === "string" && path !== "" ? win32.resolve(path) : "";
  return /^[a-z]:\\/i.test(full) ? `\\\\?\\${full}` : /^\\\\[^?.]/.test(full) ? `\\\\?\\UNC${full.slice(1)}` : full || path;
};
for (const flavour of [posix, win32]) {
  flavour.matchesGlob = () => {
    throw unsupported("path.matchesGlob");
  };
  Object.assign(flavour, { win32, posix });
}

module.exports = posix;
