// The modules that were found while a snapshot was built. After the restore they are found even if their files are gone.

const path = require("path");
const { state } = require("internal/snapshot/state");

/** For `require` and for `import`: by absolute path or package specifier, the folders that asked and what they got. */
const known = { require: new Map(), import: new Map() };
const files = new Set();

const keyOf = (folder, specifier) => (/^(?:\/|\.\.?(?:\/|$))/.test(specifier) ? path.resolve(folder, specifier) : specifier);

function remember(way, folder, specifier, file) {
  if (!state.isBuilding || !file.startsWith("/")) return;
  const key = keyOf(folder, specifier);
  known[way].set(key, (known[way].get(key) ?? new Map()).set(folder, file));
  files.add(file);
}

/** For when the file system has no answer. */
function recall(way, folder, specifier, extensions = []) {
  if (!state.isRestored) return undefined;
  const key = keyOf(folder, specifier);
  const answers = known[way].get(key) ?? new Map();
  if (key.startsWith("/")) return answers.values().next().value ?? ["", ...extensions].map((ending) => key + ending).find((file) => files.has(file));
  const name = /^(?:@[^/]+\/)?[^/]*/.exec(key)[0];
  for (let above = folder; !answers.has(folder); above = path.dirname(above)) {
    const file = answers.values().find((answer) => answer.startsWith(path.join(above, "node_modules", name, "/")));
    if (file !== undefined || above === "/") return file;
  }
  return answers.get(folder);
}

module.exports = { loadedCount: () => files.size, recall, remember };
