const assert = require("node:assert/strict");
const { posix, win32 } = require("node:path");

for (const [flavour, method, args, expected] of [
  [posix, "normalize", ["/a/./b/../../../c//"], "/c/"],
  [posix, "normalize", ["a/../../b"], "../b"],
  [posix, "join", ["", "a", "/b", ".."], "a"],
  [posix, "join", [], "."],
  [posix, "resolve", ["x", "/a", "b", "../c/"], "/a/c"],
  [posix, "resolve", ["x"], `${process.cwd()}/x`],
  [posix, "relative", ["/a/bc", "/a/b/d"], "../b/d"],
  [posix, "dirname", ["/a//b//"], "/a/"],
  [posix, "basename", ["/a/b.tar.gz/", ".gz"], "b.tar"],
  [posix, "extname", [".profile"], ""],
  [posix, "parse", ["/a/b.c"], { root: "/", dir: "/a", base: "b.c", ext: ".c", name: "b" }],
  [posix, "format", [{ root: "/", name: "b", ext: "c" }], "/b.c"],
  [win32, "normalize", ["C:/a//b/.."], "C:\\a"],
  [win32, "join", ["/", "/server", "share"], "\\server\\share"],
  [win32, "resolve", ["C:\\a", "D:\\b", "\\c"], "D:\\c"],
  [win32, "relative", ["C:\\A\\b", "c:\\a\\c"], "..\\c"],
  [win32, "dirname", ["\\\\server\\share\\file"], "\\\\server\\share\\"],
  [win32, "isAbsolute", ["C:a"], false],
]) {
  assert.deepEqual(flavour[method](...args), expected, `${method}(${args})`);
}
assert.throws(() => posix.join("a", 1), { code: "ERR_INVALID_ARG_TYPE" });
