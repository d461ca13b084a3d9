// From specifiers to files.

const native = binding("modules");
const path = require("path");
const { codedError } = require("internal/errors");
const options = require("internal/options");

// These run at every start, where compiling a regular expression would show.
const NAMES_OF_FOLDERS = ["", ".", ".."];
const isPath = (specifier) => specifier !== "" && NAMES_OF_FOLDERS.includes(specifier.split("/", 1)[0]);
const mustBeFolder = (specifier) => NAMES_OF_FOLDERS.includes(specifier.slice(specifier.lastIndexOf("/") + 1));
const followsLinks = () => !options.has("preserve-symlinks");
const isFile = (file) => native.isFolder(file) === false;
const realPath = (file) => (followsLinks() ? native.realPath(file) : file);

/** A path, the specifier of a built-in module, or `undefined`. `extensions` is empty for `import`. */
function search(folder, specifier, extensions, requester) {
  const conditions = ["node", extensions.length > 0 ? "require" : "import", "module-sync", ...options.allOf("conditions")];
  const found = native.resolve(folder, specifier, conditions, extensions, followsLinks());
  if (typeof found === "string") return found;
  const [code, message] = found;
  if (code === "BUILTIN" || code === "NOT_FOUND") return code === "BUILTIN" ? message : undefined;
  throw codedError(Error, code, requester ? `${message} (while resolving '${specifier}' from ${requester})` : message);
}

/** The file that `require` finds from a folder. */
function findForRequire(folder, specifier, extensions, requester) {
  // The resolver takes `?` and `#` for parts of a URL, so a path is first tried as it is.
  if (isPath(specifier) && !mustBeFolder(specifier)) {
    const base = path.resolve(folder, specifier);
    const extension = ["", ...extensions].find((ending) => isFile(base + ending));
    if (extension !== undefined) return realPath(base + extension);
  }
  const found = search(folder, specifier, extensions, requester);
  return found?.startsWith("/") && /.[?#]/.test(specifier) && !isFile(found) ? undefined : found;
}

const ESCAPED_IN_PATH = /[^\w!$&'()*+,./:;=@-]+/gu;

function toFileUrl(file) {
  return `file://${file.toWellFormed().replace(ESCAPED_IN_PATH, (text) => encodeURIComponent(text).replaceAll("~", "%7E"))}`;
}

/** The path of a `file:` URL or of a relative one, and its query and fragment. */
function splitUrl(url) {
  const [, encoded, suffix] = /^(?:file:(?:\/\/(?:localhost)?(?=\/))?)?([^?#]*)(.*)$/s.exec(url);
  if (/%2f|%5c/i.test(encoded)) {
    throw codedError(TypeError, "ERR_INVALID_MODULE_SPECIFIER", `Invalid module "${url}" must not include encoded "/" or "\\" characters`);
  }
  return [encoded.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent), suffix];
}

module.exports = { findForRequire, isPath, realPath, search, splitUrl, toFileUrl };
