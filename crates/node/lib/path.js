// <https://nodejs.org/api/path.html>

const { validate } = require("internal/errors");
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
    const folder = process.cwd();
    // A program may have replaced `cwd`.
    return folder[0] === "/" ? ["/", `${folder}/${rest}`] : ["", `${folder}/${rest}`];
  },
});

/** A share, a drive or a bare separator. */
const WINDOWS_ROOT = /^(?:[\\/]{2}[^\\/]+[\\/]+[^\\/]+[\\/]?|[a-z]:[\\/]?|[\\/])?/i;
const windowsRootOf = (path) => WINDOWS_ROOT.exec(path)[0];
/** A device's path is written like a share's, but `..` can undo the device's name. */
const windowsAnchorOf = (path) => /^[\\/]{2}[.?][\\/](?=[\\/]*[^\\/])/.exec(path)?.[0] ?? windowsRootOf(path);

function tidyWindowsRoot(root) {
  return /^[\\/]{2}/.test(root) ? `\\\\${root.split(/[\\/]+/).filter(Boolean).join("\\")}\\` : root.replace("/", "\\");
}

const DEVICE_NAME = /^(?:CON|PRN|AUX|NUL|(?:COM|LPT)[1-9¹²³]):/i;

/** A name with a colon could be read as a drive or a device, which would take a relative path out of its folder. */
function keepRelative(given, normal) {
  return DEVICE_NAME.test(given) || /^[a-z]:/i.test(normal) || /.:$|:[\\/]/s.test(given) ? `.\\${normal}` : normal;
}

const win32 = createPath({
  sep: "\\",
  delimiter: ";",
  isSeparator: (character) => character === "/" || character === "\\",
  lastSeparator: (path, from) => Math.max(path.lastIndexOf("/", from), path.lastIndexOf("\\", from)),
  split: /[\\/]/,
  rootOf: windowsRootOf,
  anchorOf: windowsAnchorOf,
  tidyRoot: tidyWindowsRoot,
  fold: (name) => name.toLowerCase(),
  keepRelative,
  resolveParts(paths) {
    let [device, rest, isRooted] = ["", "", false];
    for (const path of [process.cwd(), ...paths].reverse()) {
      const root = windowsAnchorOf(validate.string(path, "path"));
      const own = tidyWindowsRoot(root).replace(/\\$/, "");
      if (own !== "" && device !== "" && own.toLowerCase() !== device.toLowerCase()) continue;
      device ||= own;
      if (!isRooted) [rest, isRooted] = [`${path.slice(root.length)}\\${rest}`, tidyWindowsRoot(root).endsWith("\\")];
      if (isRooted && device !== "") break;
    }
    return [`${device}\\`, rest];
  },
});

const joinAndNormalize = win32.join;
/** As in Node, a path with a device's name in it is not normalized: the system does not read `..` after one as usual. */
win32.join = function join(...paths) {
  const normal = joinAndNormalize(...paths);
  const joined = paths.filter(Boolean).join("\\");
  return joined.split("\\").some((name) => DEVICE_NAME.test(name)) ? joined.replaceAll("/", "\\") : normal;
};

posix.toNamespacedPath = (path) => path;
win32.toNamespacedPath = (path) => {
  const full = typeof path === "string" && path !== "" ? win32.resolve(path) : "";
  return /^[a-z]:\\/i.test(full) ? `\\\\?\\${full}` : /^\\\\[^?.]/.test(full) ? `\\\\?\\UNC${full.slice(1)}` : full || path;
};
for (const flavour of [posix, win32]) {
  flavour.matchesGlob = (path, pattern) => {
    const names = validate.string(path, "path").replaceAll(flavour.sep, "/");
    return require("internal/path/glob").matcherFor(validate.string(pattern, "pattern"))(names);
  };
  Object.assign(flavour, { win32, posix, _makeLong: flavour.toNamespacedPath });
}

module.exports = posix;
