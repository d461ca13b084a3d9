// The `node:` modules: every file of the library outside `internal/`.

const plugged = require("internal/modules/plugged");

/** Without the prefix, these are packages on npm. */
const NEEDS_PREFIX = /^(?:test|sqlite|sea)(?:\/|$)/;
const ids = new Set(binding("library").ids().filter((id) => !id.startsWith("internal/")));

/** The id of the module that a specifier names, with or without `node:`. */
function idOf(specifier) {
  const id = specifier.startsWith("node:") ? specifier.slice("node:".length) : specifier;
  if (id === "sqlite" && require("internal/options").has("no-experimental-sqlite")) return undefined;
  return ids.has(id) && (id !== specifier || !NEEDS_PREFIX.test(id)) ? id : undefined;
}

/** A module's exports, by its name with or without `node:`. `undefined` if there is no such module. */
function find(specifier) {
  const id = idOf(specifier);
  if (id === "fs") plugged.readIfPatched ??= watchForPatch(require(id));
  if (id === "punycode") warnOfPunycode();
  return id === undefined ? undefined : require(id);
}

function warnOfPunycode() {
  require("internal/process/warnings").warnOfPendingDeprecation("DEP0040", "The `punycode` module is deprecated. Please use a userland alternative instead.");
}

/** Tools serve modules from memory or an archive by replacing `fs.readFileSync`, which they cannot do before they have `fs`. */
function watchForPatch(fs) {
  const original = fs.readFileSync;
  return (file) => (fs.readFileSync === original ? undefined : `${fs.readFileSync(file, "utf8")}`);
}

const names = [...ids].map((id) => (NEEDS_PREFIX.test(id) ? `node:${id}` : id));

module.exports = { find, idOf, names: () => names };
