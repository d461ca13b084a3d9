// ES modules: the functions that the engine calls to load one. A module's name is its URL.

const native = binding("modules");
const path = require("path");
const { codedError, validate } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { Module, loadPrepared } = require("internal/modules/commonjs");
const { parseJson, withoutByteOrderMark } = require("internal/modules/files");
const { read, withoutTypes } = require("internal/modules/formats");
const plugged = require("internal/modules/plugged");
const { resolveImport, splitUrl, urlOfScript } = require("internal/modules/resolve");
const { loaderOf, madeUp, wrap } = require("internal/modules/wrapped");
const options = require("internal/options");
const { state: uncaught } = require("internal/uncaught");

const FACADE = "node:facade/";

/** By URL: sources that are not read from a file. */
const givenSources = new Map();
/** Those of the program's ES modules. The rest are made up, to wrap other formats. */
const programUrls = new Set();
let mainUrl;

/** The referrer is a module's URL, a script's path or a name such as "[eval]". The program's entry has none. */
function resolve(specifier, referrer, attributes) {
  if (referrer?.startsWith(FACADE)) return specifier;
  const parentUrl = referrer === undefined ? undefined : urlOfScript(referrer || "[eval]");
  if (plugged.hooks !== undefined) return plugged.hooks.resolveForImport(specifier, parentUrl, attributes);
  const url = resolveEvenIfGone(specifier, parentUrl);
  if (attributes !== undefined) checkAttributes(url, attributes);
  return url;
}

/** A module that has been loaded can be imported again after its file is deleted. */
function resolveEvenIfGone(specifier, parentUrl) {
  try {
    return resolveImport(specifier, parentUrl);
  } catch (error) {
    if (error.code === "ERR_MODULE_NOT_FOUND" && programUrls.has(error.url)) return error.url;
    throw error;
  }
}

/** Only hooks can give a meaning to anything but `type: "json"`. */
function checkAttributes(url, attributes) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "type" && value === "json") continue;
    // Data of a format that cannot be loaded at all, such as CSS, is refused for that.
    if (url.startsWith("data:")) read(url);
    throw codedError(TypeError, "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED", `Import attribute "${key}" with value "${value}" is not supported in ${url}`);
  }
}

function checkType(url, isJson, wantsJson) {
  if (isJson && !wantsJson) throw codedError(TypeError, "ERR_IMPORT_ATTRIBUTE_MISSING", `Module "${url}" needs an import attribute of "type: json"`);
  if (!isJson && wantsJson) throw codedError(TypeError, "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", `Module "${url}" is not of type "json"`);
}

function noteSource(url, source) {
  programUrls.add(url);
  plugged.onCompile?.(url, source);
  return source;
}

function wrapOther(url, content) {
  const { format, source } = content;
  if (format === "builtin") return wrap(url, Object.keys(builtins.find(url)), () => builtins.find(url));
  if (format === "wasm") return require("internal/modules/wasm")(url, source);
  const [filename, suffix] = url.startsWith("file:") ? splitUrl(url) : [url, ""];
  const load = () => loadPrepared(filename, content, url === mainUrl);
  // JSON is shared with `require`, unless a query asks for a copy of its own.
  if (format === "json") return wrap(url, [], source !== undefined && (suffix !== "" || filename === url) ? () => parseJson(source, filename) : load);
  if (format === "addon") return wrap(url, [], load, ["default", "module.exports"]);
  const names = source === undefined ? Object.keys(Object(Module._cache[filename].exports)) : require("internal/modules/export_names")(filename, source);
  return wrap(url, names, load, ["default", "module.exports"]);
}

function load(url, wantsJson) {
  if (givenSources.has(url)) return givenSources.get(url);
  const content = withoutTypes(plugged.hooks === undefined ? read(url) : plugged.hooks.loadForImport(url), url);
  // A hook may turn JSON into a script, or anything into JSON.
  if (plugged.hooks === undefined) checkType(url, content.format === "json", wantsJson);
  return content.format === "module" ? noteSource(url, withoutByteOrderMark(content.source)) : wrapOther(url, content);
}

function resolveForMeta(specifier, parentUrl) {
  try {
    return resolve(`${specifier}`, parentUrl);
  } catch (error) {
    // The URL is the answer even if no file is there.
    if (error?.url !== undefined && ["ERR_MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT"].includes(error.code)) return error.url;
    throw error;
  }
}

function initializeMeta(url, meta) {
  // A hook may have one URL loaded both as JSON and as a script.
  if (loaderOf(url) !== undefined) meta.load = loaderOf(url);
  if (!programUrls.has(url)) return;
  if (url.startsWith("file:")) {
    const [filename] = splitUrl(url);
    Object.assign(meta, { dirname: path.dirname(filename), filename });
  }
  const resolve = (specifier, parent = url) => {
    return resolveForMeta(specifier, options.has("experimental-import-meta-resolve") ? validate.string(parent?.href ?? parent, "parentURL") : url);
  };
  Object.assign(meta, { main: url === mainUrl, resolve, url });
}

/** For the error that loading or linking has just thrown. */
function placeFailure(error) {
  const excerpt = binding("engine").lastThrowExcerpt();
  return error instanceof SyntaxError ? require("internal/modules/places").withPlace(error, excerpt) : error;
}

/** For what an ES module has thrown. Tools look for these words to learn that a file was meant as CommonJS. */
function explainScope(error) {
  const name = error instanceof ReferenceError && /^(require|module|exports|__filename|__dirname) is not defined$/.exec(error.message)?.[1];
  if (!name) return error;
  const { message, stack } = error;
  const explained = `${message} in ES module scope${name === "require" ? ", you can use import instead" : ""}`;
  Reflect.set(error, "message", explained);
  if (typeof stack === "string") Reflect.set(error, "stack", stack.replace(message, explained));
  return error;
}

/** Gives the promise of the module's evaluation, and its namespace. `check` may throw before any of it has run. */
function importNow(url, source, check = undefined) {
  if (source !== undefined) givenSources.set(url, typeof source === "string" ? noteSource(url, withoutByteOrderMark(source)) : source);
  try {
    check?.();
    return native.importNow(url);
  } catch (error) {
    throw placeFailure(error);
  } finally {
    givenSources.delete(url);
  }
}

/** `require` of a file that has turned out to be an ES module. */
function requireModule(module, filename, source) {
  const url = urlOfScript(filename);
  const [evaluation, namespace] = importNow(url, source, () => {
    if (!native.isGraphAsync(url)) return;
    const message = `require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  Requiring ${filename}`;
    throw codedError(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
  });
  const [state, reason] = binding("inspect").contents(evaluation);
  if (state === "rejected") {
    uncaught.rethrown = [reason, binding("engine").lastThrowExcerpt()];
    throw explainScope(reason);
  }
  if (state === "pending") throw codedError(Error, "ERR_REQUIRE_CYCLE_MODULE", `Cannot require() ES Module ${filename} in a cycle.`);
  if ("module.exports" in namespace) module.exports = namespace["module.exports"];
  else if (!("default" in namespace) || "__esModule" in namespace) module.exports = namespace;
  else {
    // Compiled code looks for this mark before it takes `default` for the default export.
    const quoted = JSON.stringify(url);
    module.exports = importNow(FACADE + url, madeUp(`export * from ${quoted}; export { default } from ${quoted}; export const __esModule = true;`))[1];
  }
}

module.exports = { checkAttributes, checkType, explainScope, importNow, initializeMeta, load, placeFailure, requireModule, resolve, setMain: (url) => (mainUrl = url) };
