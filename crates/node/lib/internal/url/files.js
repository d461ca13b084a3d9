// Between paths and `file:` URLs.

const path = require("path");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { toFileUrl } = require("internal/modules/resolve");
const { state: snapshot } = require("internal/snapshot/state");
const { URL } = require("internal/url/url");

function windowsPathToUrl(file) {
  const share = /^\\\\(?:\?\\UNC\\)?(?!\?\\)([^\\]*)(\\.*)?$/s.exec(file);
  if (share && (!share[1] || !share[2])) throw invalidValue("path", file, share[1] ? "Missing UNC resource path" : "Empty UNC servername");
  const resolved = (share?.[2] ?? path.win32.resolve(file).replace(/^\\\\\?\\/, "")).replaceAll("\\", "/");
  const slash = /[\\/]$/.test(file) && !resolved.endsWith("/") ? "/" : "";
  const url = new URL(toFileUrl(resolved.replace(/^\/?/, "/") + slash));
  return share ? new URL(`file://${share[1]}${url.pathname}`) : url;
}

/** @returns {URL} */
function pathToFileURL(file, options) {
  validate.string(file, "path");
  if (options?.windows) return windowsPathToUrl(file);
  const resolved = path.resolve(file);
  const url = new URL(toFileUrl(file.endsWith("/") && resolved !== "/" ? `${resolved}/` : resolved));
  if (snapshot.isBuilding) require("internal/snapshot/frozen").noteResolved(file, url.href);
  return url;
}

const invalidPath = (reason, input) => codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", `File URL path ${reason}`, { input });

function toCheckedUrl(given) {
  const url = typeof given === "string" ? new URL(given) : given;
  if (!url?.href || !url.protocol) throw invalidType("path", "of type string or an instance of URL", given);
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  return url;
}

/** The path, still percent-encoded. */
function encodedPathOf(url, isWindows) {
  if (!isWindows) {
    if (!url.hostname) return url.pathname;
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", `File URL host must be "localhost" or empty on ${process.platform}`);
  }
  const names = url.pathname.replaceAll("/", "\\");
  if (url.hostname) return `\\\\${binding("url").domainToUnicode(url.hostname)}${names}`;
  if (!/^\\[a-z](?::|%3a)/i.test(names)) throw invalidPath("must be absolute", url);
  return names.slice(1);
}

/** @returns {string} */
function fileURLToPath(given, options) {
  const [url, isWindows] = [toCheckedUrl(given), options?.windows];
  const encoded = encodedPathOf(url, isWindows);
  if ((isWindows ? /%2f|%5c/i : /%2f/i).test(encoded)) throw invalidPath(`must not include encoded ${isWindows ? "\\ or /" : "/"} characters`, url);
  return decodeURIComponent(encoded);
}

/** @returns {Buffer} For a path that need not be UTF-8. */
function fileURLToPathBuffer(given, options) {
  const { Buffer } = require("buffer");
  const bytes = Buffer.from(encodedPathOf(toCheckedUrl(given), options?.windows)).toString("latin1");
  return Buffer.from(bytes.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16))), "latin1");
}

module.exports = { fileURLToPath, fileURLToPathBuffer, pathToFileURL };
