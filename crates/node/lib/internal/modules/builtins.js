// The `node:` modules: every file of the library outside `internal/`.

const ids = new Set(binding("engine").libraryIds().filter((id) => !id.startsWith("internal/")));

/** A module's exports, by its name with or without `node:`. `undefined` if there is no such module. */
function find(specifier) {
  const id = specifier.startsWith("node:") ? specifier.slice("node:".length) : specifier;
  return ids.has(id) ? require(id) : undefined;
}

module.exports = { find, ids };
