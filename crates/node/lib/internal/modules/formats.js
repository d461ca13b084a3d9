// What `import` finds at a URL: its format and its source.

const native = binding("modules");
const path = require("path");
const { codedError } = require("internal/errors");
const { Module, checkPrefix } = require("internal/modules/commonjs");
const { compileCommonJs, declaredFormat, isTypeScriptExtension, readModule } = require("internal/modules/files");
const { splitUrl } = require("internal/modules/resolve");

/** @typedef {{ format: string, source?: string | Uint8Array, body?: Function, plain?: Content }} Content `body` is CommonJS that is already compiled, and `plain` is TypeScript without its types. */

const SCRIPT_EXTENSIONS = ["", ".js", ".mjs", ".cjs"];

const mediaTypeOf = (url) => /^data:([^,]*),/.exec(url)?.[1];

function formatOfFile(file) {
  const extension = path.extname(file);
  if (extension === ".json") return "json";
  if (extension === ".node") return "addon";
  if (extension === ".wasm") return "wasm";
  return SCRIPT_EXTENSIONS.includes(extension) || isTypeScriptExtension(extension) ? declaredFormat(file) : undefined;
}

const withoutGuess = (format) => (format === "typescript" ? undefined : format);

/** The format as far as the URL tells it, without reading the source. */
function formatOf(url) {
  if (url.startsWith("node:")) return "builtin";
  if (url.startsWith("file:")) return withoutGuess(formatOfFile(splitUrl(url)[0]));
  if (/^\s*(?:text|application)\/javascript\s*(?:;|$)/i.test(mediaTypeOf(url))) return "module";
  if (/^application\/wasm(?:;|$)/.test(mediaTypeOf(url))) return "wasm";
  return /^application\/json(?:;|$)/.test(mediaTypeOf(url)) ? "json" : undefined;
}

/** @returns {Content} */
function readData(url, format) {
  const type = mediaTypeOf(url);
  if (type === undefined) throw codedError(TypeError, "ERR_INVALID_URL", "Invalid URL", { input: url });
  if (format == null) throw codedError(RangeError, "ERR_UNKNOWN_MODULE_FORMAT", `Unknown module format: ${type.split(";")[0]} for URL ${url}`);
  // A percent sign that starts no escape stands for itself.
  const text = require("querystring").unescape(url.slice(url.indexOf(",") + 1).split("#", 1)[0]);
  if (format === "wasm") return { format, source: require("buffer").Buffer.from(text, type.endsWith(";base64") ? "base64" : "latin1") };
  return { format, source: type.endsWith(";base64") ? require("buffer").Buffer.from(text, "base64").toString() : text };
}

/** @returns {Content} */
function detectFormat(source, name) {
  const body = compileCommonJs(source, name, undefined);
  return { format: body === undefined ? "module" : "commonjs", source, body };
}

/** @returns {Content} The same module as JavaScript. */
function withoutTypes(content, url) {
  if (content.plain !== undefined || !content.format.endsWith("typescript")) return content.plain ?? content;
  const { PLAIN_FORMATS, stripModule } = require("internal/modules/typescript");
  const name = url.startsWith("file:") ? splitUrl(url)[0] : url;
  const [format, source] = [PLAIN_FORMATS[content.format], stripModule(content.source, name)];
  return format === undefined ? detectFormat(source, name) : { format, source };
}

/** @returns {Content} */
function readFile(file, given) {
  const format = given ?? formatOfFile(file);
  const extension = path.extname(file);
  if (format === undefined && !SCRIPT_EXTENSIONS.includes(extension)) {
    throw codedError(TypeError, "ERR_UNKNOWN_FILE_EXTENSION", `Unknown file extension "${extension}" for ${file}`);
  }
  if (format === "addon") return { format };
  if (format === "wasm") return { format, source: require("fs").readFileSync(file) };
  // A snapshot has modules whose files are gone.
  if (file in Module._cache && !native.isFile(file)) return { format: format === "json" ? "json" : "commonjs" };
  const source = readModule(file);
  if (format !== "typescript") return format === undefined ? detectFormat(source, file) : { format, source };
  const plain = withoutTypes({ format, source }, file);
  return { format: `${plain.format}-typescript`, source, plain };
}

/**
 * @param {string} url
 * @param {string} [format] What a hook has said that it is.
 * @returns {Content}
 */
function read(url, format) {
  if (url.startsWith("file:")) return readFile(splitUrl(url)[0], format);
  if (url.startsWith("data:")) return readData(url, format ?? formatOf(url));
  if (checkPrefix(url).startsWith("node:")) return { format: "builtin" };
  const message = `Only URLs with a scheme in: file, data, and node are supported by the default ESM loader. Received protocol '${url.split(":")[0]}:'`;
  throw codedError(Error, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message);
}

module.exports = { detectFormat, formatOf, read, withoutTypes };
