// ES modules: the hooks that the engine calls. A module's name is its URL. Anything that is not an ES module gets a
// made-up one around it, so that it runs at its place in the order of evaluation.

const native = binding("modules");
const path = require("path");
const { codedError, isFailure, unsupported } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { Module } = require("internal/modules/commonjs");
const { compileCommonJs, declaredFormat, readText, withoutByteOrderMark } = require("internal/modules/files");
const { recall, remember } = require("internal/modules/known");
const { isPath, realPath, search, splitUrl, toFileUrl } = require("internal/modules/resolve");
const { beforeSaving } = require("internal/snapshot/state");

/** By URL: sources that are not read from a file, and the functions that give wrapped modules their exports. */
const givenSources = new Map();
const wrapped = new Map();
let mainUrl;

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;

function resolveFile(file, suffix, from, mustExist) {
  const isFolder = native.isFolder(file);
  const found = isFolder === false ? realPath(file) : recall("import", "/", file);
  if (found !== undefined) {
    remember("import", "/", file, found);
    return toFileUrl(found) + suffix;
  }
  if (!mustExist) return toFileUrl(file) + suffix;
  const details = { url: toFileUrl(file) + suffix };
  if (isFailure(isFolder)) throw codedError(Error, "ERR_MODULE_NOT_FOUND", `Cannot find module '${file}' imported from ${from}`, details);
  throw codedError(Error, "ERR_UNSUPPORTED_DIR_IMPORT", `Directory import '${file}' is not supported resolving ES modules imported from ${from}`, details);
}

/** The referrer may also be a script's path, or a name such as "[eval]". */
function resolve(specifier, referrer, mustExist = true) {
  if (builtins.idOf(specifier) !== undefined) return `node:${builtins.idOf(specifier)}`;
  if (referrer.startsWith("data:") && !HAS_SCHEME.test(specifier)) {
    throw codedError(TypeError, "ERR_UNSUPPORTED_RESOLVE_REQUEST", `Cannot resolve '${specifier}' from a data: URL, which is in no folder`);
  }
  const from = referrer.startsWith("file:") ? splitUrl(referrer)[0] : referrer.startsWith("/") ? referrer : path.resolve("[eval]");
  const folder = from.endsWith("/") ? from : path.dirname(from);
  if (isPath(specifier) || specifier.startsWith("file:")) {
    const [file, suffix] = splitUrl(specifier);
    return resolveFile(path.resolve(folder, file) + (file.length > 1 && file.endsWith("/") ? "/" : ""), suffix, from, mustExist);
  }
  if (HAS_SCHEME.test(specifier)) return specifier;
  const found = search(folder, specifier, [], from) ?? recall("import", folder, specifier);
  if (found === undefined) throw codedError(Error, "ERR_MODULE_NOT_FOUND", `Cannot find package '${specifier}' imported from ${from}`);
  remember("import", folder, specifier, found);
  return found.startsWith("/") ? toFileUrl(found) : found;
}

function exportOf(exports, name) {
  try {
    return Object.hasOwn(Object(exports), name) ? exports[name] : undefined;
  } catch {
    // A getter that throws must not stop the imports of other names.
    return undefined;
  }
}

/** Marks source that is no part of the program. */
const madeUp = (source) => Object(source);

/** What is imported by name, such as `pid`, must be the new process's after a restore. */
function followProcess(names, [process, ...values], assign) {
  const assignPrimitives = (read) => assign([process, ...values.map((value, index) => (Object(value) === value ? value : read(names[index])))]);
  values = values.map((value) => (Object(value) === value ? value : undefined));
  beforeSaving(() => {
    assignPrimitives(() => undefined);
    return () => assignPrimitives((name) => exportOf(process, name));
  });
}

function wrap(url, names, load, defaultNames = ["default"]) {
  const own = [...names].filter((name) => !defaultNames.includes(name) && name.isWellFormed());
  wrapped.set(url, (assign) => {
    const exports = load();
    const values = [exports, ...own.map((name) => exportOf(exports, name))];
    assign(values);
    if (url === "node:process") followProcess(own, values, assign);
  });
  const exported = [...defaultNames.map((name) => [0, name]), ...own.map((name, index) => [index + 1, name])];
  const variables = Array.from({ length: own.length + 1 }, (_, index) => `_${index}`);
  return madeUp(`let ${variables}; import.meta.load((values) => ([${variables}] = values)); export { ${exported.map(([index, name]) => `_${index} as ${JSON.stringify(name)}`)} };`);
}

function checkType(url, isJson, wantsJson) {
  if (isJson && !wantsJson) throw codedError(TypeError, "ERR_IMPORT_ATTRIBUTE_MISSING", `Module "${url}" needs an import attribute of "type: json"`);
  if (!isJson && wantsJson) throw codedError(TypeError, "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", `Module "${url}" is not of type "json"`);
}

function loadData(url, wantsJson) {
  const [, type, body] = /^data:([^,]*),([^#]*)/s.exec(url) ?? [];
  if (!/^(?:(?:text|application)\/javascript|application\/json)\b/.test(type)) {
    throw codedError(RangeError, "ERR_UNKNOWN_MODULE_FORMAT", `Unknown module format: ${type} for URL ${url}`);
  }
  const text = type.endsWith(";base64") ? require("buffer").Buffer.from(decodeURIComponent(body), "base64").toString() : decodeURIComponent(body);
  checkType(url, type.startsWith("application/json"), wantsJson);
  return wantsJson ? wrap(url, [], () => JSON.parse(text)) : text;
}

function loadFile(url, wantsJson) {
  const [file] = splitUrl(url);
  const extension = path.extname(file);
  const loadCommonJs = () => Module._load(file, undefined, url === mainUrl);
  checkType(url, extension === ".json", wantsJson);
  if (wantsJson) return wrap(url, [], loadCommonJs);
  if (/^\.[cm]?ts$/.test(extension)) throw Object.assign(unsupported(`TypeScript support, which ${file} needs`), { code: "ERR_UNKNOWN_FILE_EXTENSION" });
  if (!["", ".js", ".mjs", ".cjs"].includes(extension)) {
    throw codedError(TypeError, "ERR_UNKNOWN_FILE_EXTENSION", `Unknown file extension "${extension}" for ${file}`);
  }
  if (file in Module._cache && isFailure(native.isFolder(file))) {
    return wrap(url, Object.keys(Object(Module._cache[file].exports)), loadCommonJs, ["default", "module.exports"]);
  }
  const [source, format] = [readText(file), declaredFormat(file)];
  if (format !== "commonjs" && compileCommonJs(source, file, format) === undefined) return source;
  return wrap(url, require("internal/modules/export_names")(file, source), loadCommonJs, ["default", "module.exports"]);
}

function load(url, wantsJson) {
  if (givenSources.has(url)) return givenSources.get(url);
  if (url.startsWith("file:")) return loadFile(url, wantsJson);
  if (url.startsWith("data:")) return loadData(url, wantsJson);
  if (!url.startsWith("node:")) {
    const message = `Only URLs with a scheme in: file, data, and node are supported by the default ESM loader. Received protocol '${url.split(":")[0]}:'`;
    throw codedError(Error, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message);
  }
  const exports = Module._load(url);
  return wrap(url, Object.keys(exports), () => exports);
}

function initializeMeta(url, meta) {
  if (wrapped.has(url)) return void (meta.load = wrapped.get(url));
  if (url.startsWith("file:")) Object.assign(meta, { dirname: path.dirname(splitUrl(url)[0]), filename: splitUrl(url)[0] });
  Object.assign(meta, { main: url === mainUrl, resolve: (specifier) => resolve(String(specifier), url, false), url });
}

/** Gives the promise of the module's evaluation, and its namespace. */
function importNow(url, source) {
  if (source !== undefined) givenSources.set(url, typeof source === "string" ? withoutByteOrderMark(source) : source);
  try {
    return native.importNow(url);
  } finally {
    givenSources.delete(url);
  }
}

/** `require` of a file that has turned out to be an ES module. */
function requireModule(module, filename, source) {
  const url = toFileUrl(filename);
  const [evaluation, namespace] = importNow(url, source);
  const [state, reason] = binding("inspect").contents(evaluation);
  if (state === "rejected") throw reason;
  if (state === "pending") {
    const message = `require() cannot be used on ${filename}, since it is waiting: for a top-level await, or in a cycle with this module. Use import() instead.`;
    throw codedError(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
  }
  if ("module.exports" in namespace) module.exports = namespace["module.exports"];
  else if (!("default" in namespace) || "__esModule" in namespace) module.exports = namespace;
  else {
    // Compiled code looks for this mark before it takes `default` for the default export.
    const quoted = JSON.stringify(url);
    module.exports = importNow(`node:facade/${url}`, madeUp(`export * from ${quoted}; export { default } from ${quoted}; export const __esModule = true;`))[1];
  }
}

module.exports = { importNow, initializeMeta, load, requireModule, resolve, setMain: (url) => (mainUrl = url) };
