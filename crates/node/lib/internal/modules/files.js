// Reading modules' files, and telling CommonJS from ES modules.

const native = binding("modules");
const path = require("path");
const { check, codedError } = require("internal/errors");
const plugged = require("internal/modules/plugged");
const { settle } = require("internal/modules/resolve");
const options = require("internal/options");

const withoutByteOrderMark = (text) => (text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);

function checkEncoding(text, file) {
  // Neither byte of UTF-16's byte order mark is valid in UTF-8.
  if (text.startsWith("\ufffd\ufffd") && text.includes("\0")) {
    throw codedError(SyntaxError, "ERR_ENCODING_INVALID_ENCODED_DATA", `${file} is saved as UTF-16. Save it as UTF-8`);
  }
  return text;
}

const readFile = (file) => check(native.readText(file), "open", { path: file });

/** For files of settings. */
const readText = (file) => withoutByteOrderMark(checkEncoding(readFile(file), file));

/** As in Node, CommonJS keeps a byte order mark, which counts in the offsets of coverage. */
function readModule(file) {
  plugged.onRead?.(file);
  return checkEncoding(plugged.readIfPatched?.(file) ?? readFile(file), file);
}

function parseJson(text, name) {
  try {
    return JSON.parse(withoutByteOrderMark(text));
  } catch (error) {
    throw new SyntaxError(`${name}: ${error.message}`, { cause: error });
  }
}

/** By folder. A snapshot keeps them, for when the packages are gone. */
const packageTypes = new Map();

function packageType(folder, file) {
  if (!packageTypes.has(folder)) packageTypes.set(folder, settle(native.packageType(folder[0] === "/" ? folder : path.resolve(folder), file)));
  return packageTypes.get(folder);
}

function typeScriptFormat(file, extension) {
  if (extension !== ".ts") return extension === ".mts" ? "module-typescript" : "commonjs-typescript";
  const type = packageType(path.dirname(file), file);
  return type === "module" ? "module-typescript" : type === "commonjs" ? "commonjs-typescript" : "typescript";
}

const isTypeScriptExtension = (extension) => (extension === ".ts" || extension === ".mts" || extension === ".cts") && !options.has("no-strip-types");

/** "module", "commonjs" or a format of TypeScript; `undefined` if only the file's syntax can say. */
function declaredFormat(file) {
  const extension = file.endsWith(".js") ? ".js" : file.endsWith(".ts") ? ".ts" : path.extname(file);
  if (extension === ".mjs" || extension === ".cjs") return extension === ".mjs" ? "module" : "commonjs";
  if (extension !== ".js" && extension !== "") return isTypeScriptExtension(extension) ? typeScriptFormat(file, extension) : undefined;
  const type = packageType(path.dirname(file), file);
  return type === "module" || type === "commonjs" ? type : undefined;
}

const WRAPPER_PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];

/** The function that runs a CommonJS file, or `undefined` if the source is an ES module. */
function compileCommonJs(source, name, format) {
  return compileUnlessModule(() => binding("engine").compileFunction(name, WRAPPER_PARAMETERS, source), source, name, format);
}

function compileUnlessModule(compile, source, name, format) {
  if (format === "module") return undefined;
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const excerpt = binding("engine").lastThrowExcerpt();
    // A file that imports or exports is meant as a module, even if it has an error further on.
    const mayBeModule = format === undefined && !options.has("no-experimental-detect-module");
    if (mayBeModule && (/\b(?:import|export)\b/.test(error.message) || parsesAsModule(source, name))) return undefined;
    throw require("internal/modules/places").withPlace(error, excerpt);
  }
}

function parsesAsModule(source, name) {
  try {
    native.checkSyntax(name, withoutByteOrderMark(source));
    return true;
  } catch {
    return false;
  }
}

module.exports = { compileCommonJs, compileUnlessModule, declaredFormat, isTypeScriptExtension, packageTypes, parseJson, parsesAsModule, readModule, readText, withoutByteOrderMark };
