// <https://nodejs.org/api/path.html>

const { validate } = require("internal/errors");
const createPath = require("internal/path/flavour");

const posix = createPath({
  sep: "/",
  delimiter: ":",
  isSeparator: (character) => character === "/",
  lastSeparator: (path, from) => path.lastIndexOf("/", from),
  rootOf: (path) => (path[0] === "/" ? "/" : ""),
  functions: require("internal/path/posix"),
});

const win32 = createPath({
  sep: "\\",
  delimiter: ";",
  lastSeparator: (path, from) => Math.max(path.lastIndexOf("/", from), path.lastIndexOf("\\", from)),
  ...require("internal/path/win32"),
});

for (const flavour of [posix, win32]) {
  flavour.matchesGlob = (path, pattern) => {
    const names = validate.string(path, "path").replaceAll(flavour.sep, "/");
    return require("internal/path/glob").matcherFor(validate.string(pattern, "pattern"))(names);
  };
  Object.assign(flavour, { win32, posix, _makeLong: flavour.toNamespacedPath });
}

module.exports = posix;
