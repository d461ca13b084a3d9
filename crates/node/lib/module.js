// <https://nodejs.org/api/module.html>

const native = binding("modules");
const path = require("path");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { Module, makeRequire, moduleAt } = require("internal/modules/commonjs");
const { compileCacheStatus, ...compileCache } = require("internal/modules/compile_cache");
const { isRelative, resolveImport, settle, splitUrl, urlOfScript } = require("internal/modules/resolve");
const { globalPaths, readGlobalPathsAgain } = require("internal/modules/search_paths");
const { findSourceMap, getSourceMapsSupport, setSourceMapsSupport } = require("internal/source_maps/support");

function createRequire(place) {
  const text = typeof place === "string" ? place : place?.href;
  const file = text?.startsWith("file:") ? splitUrl(text)[0] : text;
  if (typeof file !== "string" || !path.isAbsolute(file)) {
    throw invalidValue("filename", place, "must be a file URL object, file URL string, or absolute path string");
  }
  return makeRequire(moduleAt(file.endsWith("/") ? `${file}noop.js` : file));
}

/** For a package's name, the `package.json` at its root. For a path or a URL, the nearest one. */
function findPackageJSON(given, base = "data:") {
  if (arguments.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "specifier" argument must be specified');
  if (typeof base !== "string" && typeof base?.href !== "string") throw invalidType("base", "of type string or an instance of URL", base);
  const [specifier, parent] = [validate.string(given?.href ?? given, "specifier"), urlOfScript(`${base}`)];
  const isPackage = !isRelative(specifier) && !/^[/#]|^[a-z][a-z\d+.-]*:/i.test(specifier);
  if (isPackage && parent.startsWith("file:") && builtins.idOf(specifier) === undefined) {
    const [from] = splitUrl(parent);
    const folder = settle(native.installedPackage(specifier, path.dirname(`${from}_`), from));
    return settle(native.packageFile(folder));
  }
  let url;
  try {
    url = resolveImport(specifier[0] === "/" ? urlOfScript(specifier) : specifier, parent);
  } catch (error) {
    if (error.code !== "ERR_UNSUPPORTED_DIR_IMPORT") throw error;
    return settle(native.packageFile(path.resolve(splitUrl(error.url)[0])));
  }
  return url.startsWith("file:") ? settle(native.packageFile(path.dirname(splitUrl(url)[0]))) : undefined;
}

module.exports = Object.assign(Module, {
  Module,
  SourceMap: require("internal/source_maps/map").SourceMap,
  _initPaths: readGlobalPathsAgain,
  builtinModules: Object.freeze([...builtins.names()]),
  constants: { compileCacheStatus },
  createRequire,
  findPackageJSON,
  findSourceMap,
  getSourceMapsSupport,
  isBuiltin: (specifier) => typeof specifier === "string" && builtins.idOf(specifier) !== undefined,
  register: (specifier, parentUrl, options) => require("internal/modules/register").register(specifier, parentUrl, options),
  registerHooks: (hooks) => require("internal/modules/hooks").registerHooks(hooks),
  setSourceMapsSupport,
  stripTypeScriptTypes: (code, options) => require("internal/modules/typescript").stripTypeScriptTypes(code, options),
  syncBuiltinESMExports: require("internal/modules/wrapped").syncBuiltinESMExports,
  ...compileCache,
});

Object.defineProperty(Module, "globalPaths", {
  get: globalPaths,
  set(paths) {
    globalPaths().splice(0, Infinity, ...paths);
  },
  enumerable: true,
  configurable: true,
});
