// Reading modules' files, and what the nearest package.json says of them.

const native = binding("modules");
const path = require("path");
const { check, codedError, isFailure } = require("internal/errors");

const withoutByteOrderMark = (text) => (text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);

function checkEncoding(text, file) {
  // Neither byte of UTF-16's byte order mark is valid in UTF-8.
  if (text.startsWith("\ufffd\ufffd") && text.slice(2, 6).includes("\0")) {
    throw codedError(SyntaxError, "ERR_ENCODING_INVALID_ENCODED_DATA", `${file} is saved as UTF-16. Save it as UTF-8`);
  }
  return text;
}

/** As in Node, CommonJS keeps a byte order mark, which counts in the offsets of coverage. */
const readScript = (file) => checkEncoding(check(native.readText(file), "open", { path: file }), file);
const readText = (file) => withoutByteOrderMark(readScript(file));

/** By folder. */
const packageTypes = new Map();

function readPackageType(folder, requester) {
  if (path.basename(folder) === "node_modules") return undefined;
  const file = path.join(folder, "package.json");
  const text = native.readText(file);
  if (isFailure(text)) return folder === "/" ? undefined : packageType(path.dirname(folder), requester);
  try {
    return JSON.parse(withoutByteOrderMark(checkEncoding(text, file)))?.type;
  } catch (error) {
    throw codedError(Error, "ERR_INVALID_PACKAGE_CONFIG", `Invalid package config ${file} while loading ${requester}: ${error.message}`);
  }
}

function packageType(folder, requester) {
  if (!packageTypes.has(folder)) packageTypes.set(folder, readPackageType(folder, requester));
  return packageTypes.get(folder);
}

/** "module" or "commonjs"; `undefined` if only the file's syntax can say. */
function declaredFormat(file) {
  const extension = path.extname(file);
  if (extension === ".mjs" || extension === ".cjs") return extension === ".mjs" ? "module" : "commonjs";
  const type = extension === ".js" || extension === "" ? packageType(path.dirname(file), file) : undefined;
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
    if (format !== undefined || !(error instanceof SyntaxError)) throw error;
    // A file that imports or exports is meant as a module, even if it has an error further on.
    if (/\b(?:import|export)\b/.test(error.message) || parsesAsModule(source, name)) return undefined;
    // Failing again makes this the place that the error's report shows.
    return compile();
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

module.exports = { compileCommonJs, compileUnlessModule, declaredFormat, packageTypes, readScript, readText, withoutByteOrderMark };
