// The `node:` modules: every file of the library outside `internal/`.

/** Without the prefix, these are packages on npm. */
const NEEDS_PREFIX = /^(?:test|sqlite|sea)(?:\/|$)/;
const ids = new Set(binding("engine").libraryIds().filter((id) => !id.startsWith("internal/")));

/** The id of the module that a specifier names, with or without `node:`. */
function idOf(specifier) {
  const id = specifier.startsWith("node:") ? specifier.slice("node:".length) : specifier;
  return ids.has(id) && (id !== specifier || !NEEDS_PREFIX.test(id)) ? id : undefined;
}

/** A module's exports, by its name with or without `node:`. `undefined` if there is no such module. */
function find(specifier) {
  const id = idOf(specifier);
  return id === undefined ? undefined : require(id);
}

module.exports = { find, idOf, names: () => [...ids].map((id) => (NEEDS_PREFIX.test(id) ? `node:${id}` : id)) };
