// From specifiers to files and URLs. The algorithms are in Rust (`src/resolve`); this gives them their settings, and
// throws their errors.

const native = binding("modules");
const path = require("path");
const { codedError } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { recall, remember } = require("internal/modules/known");
const options = require("internal/options");
const { state: snapshot } = require("internal/snapshot/state");

const { toFileUrl } = native;

const TYPE_ERRORS = ["ERR_INVALID_FILE_URL_HOST", "ERR_INVALID_MODULE_SPECIFIER", "ERR_PACKAGE_IMPORT_NOT_DEFINED", "ERR_UNSUPPORTED_RESOLVE_REQUEST"];
const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;
const NONE = [];

const isRelative = (specifier) => specifier[0] === "." && (specifier === "." || specifier === ".." || specifier[1] === "/" || specifier.startsWith("../"));

const unless = (option, condition) => (options.has(option) ? [] : [condition]);
const conditionsFor = (way) => options.derived(() => {
  return ["node", way, ...unless("no-require-module", "module-sync"), ...unless("no-addons", "node-addons"), ...options.allOf("conditions")];
});
const requireConditions = conditionsFor("require");
const importConditions = conditionsFor("import");

/** What Rust takes as `Rules`. */
function rulesFor(specifier, conditions, isMain) {
  const followsLinks = !options.has(isMain ? "preserve-symlinks-main" : "preserve-symlinks");
  return [conditions, followsLinks, specifier[0] === "#" ? builtins.names() : NONE];
}

/** Gives what a native search has found, or throws its error. */
function settle(result) {
  if (typeof result !== "object") return result;
  const [code, message, found] = result;
  if (found !== undefined) {
    process.emitWarning(message, "DeprecationWarning", code);
    return found;
  }
  if (code === "MODULE_NOT_FOUND") throw Object.assign(new Error(message), { code });
  throw codedError(TYPE_ERRORS.includes(code) ? TypeError : Error, code, message, result.url && { url: result.url });
}

/** The file that `require` finds in the first of the absolute folders that has it, or `undefined`. */
function findFile(request, folders, extensions, isMain, conditions = requireConditions()) {
  return settle(native.findFile(request, folders, extensions, rulesFor("", conditions, isMain)));
}

/** What `require` finds by the `imports` of the asking file's package, or by that package's own name. */
function findInOwnPackage(request, folder, importer, conditions = requireConditions()) {
  return settle(native.findInOwnPackage(request, folder, importer, rulesFor(request, conditions, false)));
}

/** The URL of what a script is called: a URL already, a path, or a name such as "[eval]". */
function urlOfScript(name) {
  if (name.startsWith("file:")) return name;
  return name[0] !== "/" && HAS_SCHEME.test(name) ? name : toFileUrl(path.resolve(name));
}

/** The path of a `file:` URL or of a relative one, and its query and fragment. */
function splitUrl(url) {
  // Most are plain, and a start would show the compiling of a regular expression.
  if (url.startsWith("file:///") && !url.includes("%") && !url.includes("?") && !url.includes("#")) return [url.slice("file://".length), ""];
  const [, encoded, suffix] = /^(?:file:(?:\/\/(?:localhost)?(?=\/))?)?([^?#]*)(.*)$/s.exec(url);
  if (/%2f/i.test(encoded)) throw codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
  return [encoded.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent), suffix];
}

/** A snapshot keeps what an import found, and gives that again once the file is gone. */
function withSnapshotMemory(result, specifier, parent) {
  if (!parent.startsWith("file:")) return result;
  const isUrl = isRelative(specifier) || specifier[0] === "/" || specifier.startsWith("file:");
  const [folder, [key, suffix]] = [path.dirname(`${splitUrl(parent)[0]}_`), isUrl ? splitUrl(specifier) : [specifier, ""]];
  if (typeof result === "string") {
    if (result.startsWith("file:")) remember("import", folder, key, splitUrl(result)[0]);
    return result;
  }
  const file = ["ERR_MODULE_NOT_FOUND", "ERR_PACKAGE_IMPORT_NOT_DEFINED"].includes(result[0]) ? recall("import", folder, key) : undefined;
  return file === undefined ? result : toFileUrl(file) + suffix;
}

/**
 * The URL that an import names.
 * @param {string} specifier
 * @param {string | undefined} parentUrl The program's entry has none.
 * @param {string[]} [conditions]
 */
function resolveImport(specifier, parentUrl, conditions = importConditions()) {
  const id = builtins.idOf(specifier);
  if (id !== undefined) return `node:${id}`;
  // The working folder may be gone, so it is asked for only if it is needed.
  const parent = parentUrl ?? (specifier.startsWith("file:") ? specifier : toFileUrl(`${process.cwd()}/`));
  const result = native.resolveImport(specifier, parent, rulesFor(specifier, conditions, parentUrl === undefined));
  return settle((typeof result === "string" ? snapshot.isBuilding : snapshot.isRestored) ? withSnapshotMemory(result, specifier, parent) : result);
}

module.exports = { findFile, findInOwnPackage, importConditions, isRelative, requireConditions, resolveImport, settle, splitUrl, toFileUrl, urlOfScript };
