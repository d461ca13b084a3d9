// <https://nodejs.org/api/module.html>

const path = require("path");
const { invalidValue, unsupported } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { Module, makeRequire, moduleAt } = require("internal/modules/commonjs");
const { compileCacheStatus, ...compileCache } = require("internal/modules/compile_cache");
const { splitUrl } = require("internal/modules/resolve");

function createRequire(place) {
  const text = typeof place === "string" ? place : place?.href;
  const file = text?.startsWith("file:") ? splitUrl(text)[0] : text;
  if (typeof file !== "string" || !path.isAbsolute(file)) {
    throw invalidValue("filename", place, "must be a file URL object, file URL string, or absolute path string");
  }
  return makeRequire(moduleAt(file.endsWith("/") ? `${file}noop.js` : file));
}

module.exports = Object.assign(Module, {
  Module,
  builtinModules: Object.freeze(builtins.names()),
  constants: { compileCacheStatus },
  createRequire,
  globalPaths: [],
  isBuiltin: (specifier) => typeof specifier === "string" && builtins.idOf(specifier) !== undefined,
  runMain: (main = process.argv[1]) => Module._load(main, null, true),
  wrap: (source) => Module.wrapper[0] + source + Module.wrapper[1],
  wrapper: ["(function (exports, require, module, __filename, __dirname) { ", "\n});"],
  ...compileCache,
  // Node's documentation has this report, and not throw, when there is no source map.
  findSourceMap: () => undefined,
});

for (const name of ["SourceMap", "findPackageJSON", "register", "registerHooks", "stripTypeScriptTypes", "syncBuiltinESMExports"]) {
  Module[name] = function absent() {
    throw unsupported(`module.${name}`);
  };
}
