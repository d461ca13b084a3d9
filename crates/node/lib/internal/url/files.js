// Between paths and `file:` URLs.

const path = require("path");
const { codedError, invalidType, unsupported, validate } = require("internal/errors");
const { toFileUrl } = require("internal/modules/resolve");
const { URL } = require("internal/url/url");

function pathToFileURL(file, options) {
  if (options?.windows) throw unsupported("file URLs for Windows");
  const resolved = path.resolve(validate.string(file, "path"));
  return new URL(toFileUrl(file.endsWith("/") && resolved !== "/" ? `${resolved}/` : resolved));
}

function fileURLToPath(given, options) {
  if (options?.windows) throw unsupported("file URLs for Windows");
  const url = typeof given === "string" ? new URL(given) : given;
  if (!url?.href || !url.protocol) throw invalidType("path", "of type string or an instance of URL", given);
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (url.hostname) {
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", `File URL host must be "localhost" or empty on ${process.platform}`);
  }
  if (/%2f/i.test(url.pathname)) {
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters", { input: url });
  }
  return decodeURIComponent(url.pathname);
}

module.exports = { fileURLToPath, pathToFileURL };
