// The options that scripts, functions and modules share: where the source is, who does its `import()`s, and cached data.

const native = binding("realms");
const { codedError, invalidType, validate } = require("internal/errors");

const USE_MAIN_CONTEXT_DEFAULT_LOADER = Symbol("vm_dynamic_import_main_context_default");
const INT32 = [-(2 ** 31), 2 ** 31 - 1];

/** `referrer` gives what the callback is told that the import comes from. */
function importerOf(name, callback, referrer) {
  if (callback === undefined) return undefined;
  if (callback !== USE_MAIN_CONTEXT_DEFAULT_LOADER) {
    validate.function(callback, "options.importModuleDynamically");
    return async (specifier, attributes) => require("internal/vm/modules").namespaceOf(await callback(specifier, referrer(), attributes, "evaluation"));
  }
  // A name that is neither a path nor a URL stands for a file in the working directory.
  const base = require("url").URL.canParse(name) ? name : require("path").resolve(name || "[vm]");
  let load;
  return (specifier, attributes) => {
    load ??= native.compileFunction(Object, [base, 0, 0, undefined], ["specifier", "options"], "return import(specifier, options)");
    return load(specifier, { with: attributes });
  };
}

/** Code that was given no way to load modules must not reach the program's. */
async function refuseImport() {
  throw codedError(TypeError, "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING", "This code cannot call import(): it was compiled without the option importModuleDynamically");
}

/** What the bindings take as a source's origin. A source with no importer of its own has the context's. */
const originIn = (context, [name, lineOffset, columnOffset, importer]) => [name, lineOffset, columnOffset, importer ?? context.importer ?? refuseImport];

/** The part of an origin that is the same in every context. */
function originOf(name, { lineOffset = 0, columnOffset = 0, importModuleDynamically }, referrer) {
  validate.integer(lineOffset, "options.lineOffset", ...INT32);
  validate.integer(columnOffset, "options.columnOffset", ...INT32);
  return [name, lineOffset, columnOffset, importerOf(name, importModuleDynamically, referrer)];
}

/**
 * Cached data names its source and holds no code: the engine trusts bytecode, so a script must not be able to supply any.
 * @type {(source: string) => Buffer}
 */
const cachedDataOf = (source) => require("crypto").createHash("sha256").update(`glowplug ${process.versions.glowplug}\n`).update(source, "utf16le").digest();

/** Whether the `cachedData` option was made for another source. `undefined` if there is none. */
function isRejected({ cachedData }, source) {
  if (cachedData === undefined) return undefined;
  if (!ArrayBuffer.isView(cachedData)) throw invalidType("options.cachedData", "an instance of Buffer, TypedArray, or DataView", cachedData);
  return !cachedDataOf(source).equals(new Uint8Array(cachedData.buffer, cachedData.byteOffset, cachedData.byteLength));
}

/** The properties with which a script or a function answers the options about cached data. */
function cacheReport(options, source) {
  const { produceCachedData = false } = options;
  const cachedDataRejected = isRejected(options, source);
  validate.boolean(produceCachedData, "options.produceCachedData");
  if (cachedDataRejected !== undefined) return { cachedDataRejected };
  return produceCachedData ? { cachedData: cachedDataOf(source), cachedDataProduced: true } : {};
}

/** The value in the last comment such as `//# sourceURL=…`. */
function directive(source, name) {
  const start = source.lastIndexOf(` ${name}=`) - "//#".length;
  return start < 0 ? undefined : /^\/\/[#@] \w+=([^\s"']+)[ \t]*(?:[\r\n]|$)/.exec(source.slice(start))?.[1];
}

module.exports = { USE_MAIN_CONTEXT_DEFAULT_LOADER, cacheReport, cachedDataOf, directive, importerOf, isRejected, originIn, originOf };
