// The names that `import` can take from a CommonJS file. `src/export_names` finds those of one source.

const native = binding("modules");
const path = require("path");
const { Module, moduleAt } = require("internal/modules/commonjs");
const { readModule } = require("internal/modules/files");

/** A file with an extension that a program handles itself is not JavaScript as it stands. */
function isScript(file) {
  const extension = path.extname(file);
  return file[0] === "/" && (extension === ".js" || extension === ".cjs" || !Module._extensions[extension]);
}

/** The file that a re-export names, and its source. */
function readReexported(specifier, from, seen) {
  try {
    const file = Module._resolveFilename(specifier, moduleAt(from));
    return isScript(file) && !seen.has(file) ? [file, readModule(file)] : undefined;
  } catch {
    // It may be in a branch that never runs. If it does run, `require` will say what is missing.
    return undefined;
  }
}

/**
 * Includes the names of the files that it exports again.
 * @returns {Set<string>}
 */
function exportNames(filename, source) {
  const [names, sources] = [new Set(), new Map([[filename, source]])];
  for (const [file, text] of sources) {
    const [own, reexports] = native.scanExports(text, file);
    for (const name of own) names.add(name);
    for (const specifier of reexports) {
      const found = readReexported(specifier, file, sources);
      if (found !== undefined) sources.set(...found);
    }
  }
  return names;
}

module.exports = exportNames;
