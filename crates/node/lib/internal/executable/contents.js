// Choosing what goes into an executable: the entry, what it imports, and the packages that those depend on.

const native = binding("modules");
const fs = require("fs");
const path = require("path");
const { publishedFiles } = require("internal/executable/published");
const builtins = require("internal/modules/builtins");
const { Module, moduleAt } = require("internal/modules/commonjs");
const { parseJson, readText } = require("internal/modules/files");
const { resolveImport, settle, splitUrl, toFileUrl } = require("internal/modules/resolve");

const SCRIPT = /(?:\.[cm]?[jt]s|\/[^./]*)$/;
const PACKAGE_NAME = /^(?:@[^/]+\/)?[^./#][^/]*/;
/** The folder of the installed package that a path is in. */
const INSTALLED = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/;

const statOf = (place) => fs.statSync(place, { throwIfNoEntry: false });

/** Both `require` and `import` are asked, since a package may give each its own file. */
function filesNamedBy(specifier, from) {
  const ways = [() => Module._resolveFilename(specifier, moduleAt(from)), () => splitUrl(resolveImport(specifier, toFileUrl(from)))[0]];
  return ways.flatMap((resolve) => {
    try {
      return [resolve()].filter((file) => file.startsWith("/"));
    } catch {
      // It may be in a branch that never runs. If it does run, the executable will say what is missing.
      return [];
    }
  });
}

/** The folder of the package that a folder is in. A `package.json` such as `{ "type": "module" }` only marks a part of one. */
function packageHolding(folder) {
  const file = settle(native.packageFile(folder));
  if (file === undefined) return undefined;
  const [home, { name, dependencies }] = [path.dirname(file), Object(parseJson(readText(file), file))];
  const isMarker = name === undefined && dependencies === undefined && home !== "/";
  return (isMarker ? packageHolding(path.dirname(home)) : undefined) ?? home;
}

/** All paths are real ones. */
class Contents {
  /** @type {Set<string>} */
  files = new Set();
  /** @type {Map<string, string>} From a link in `node_modules` to the package that it leads to. */
  links = new Map();
  /** @type {Map<string, string>} From a package's folder to its name and version. */
  packages = new Map();
  /** @type {string[]} The dependencies that a package needs and that are not installed. */
  missing = [];
  /** @type {Set<string>} Where the relative specifiers lead. One may be only the start of a name, as in `require("../lib/" + name)`. */
  prefixes = new Set();
  #scanned = new Set();
  #included = new Set();

  /** A file that the program loads. One of its own brings what it imports, and one that is installed brings its package. */
  addModule(file) {
    const installed = INSTALLED.exec(path.dirname(file))?.[0];
    this.files.add(file);
    if (installed !== undefined) return this.addPackage(installed);
    if (this.#scanned.has(file)) return undefined;
    this.#scanned.add(file);
    // It says which files are ES modules.
    const manifest = settle(native.packageFile(path.dirname(file)));
    if (manifest !== undefined) this.files.add(manifest);
    for (const specifier of SCRIPT.test(file) ? native.scanImports(readText(file)) : []) {
      if (builtins.idOf(specifier) !== undefined) continue;
      const name = PACKAGE_NAME.exec(specifier)?.[0];
      if (name !== undefined) this.#addDependency(name, path.dirname(file));
      if (specifier.startsWith(".")) this.prefixes.add(path.join(path.dirname(file), specifier));
      for (const imported of filesNamedBy(specifier, file)) this.addModule(imported);
    }
    return undefined;
  }

  /** A file, or all that is in a folder, with the links on the way to it and what those in it lead to. */
  include(given) {
    let real = "/";
    for (const name of path.resolve(given).split("/")) {
      const place = path.join(real, name);
      real = fs.realpathSync(place);
      if (real !== place) this.links.set(place, real);
    }
    if (this.#included.has(real)) return;
    this.#included.add(real);
    this.#addTree(real, () => false, (link) => this.include(link));
  }

  #addTree(place, skips, onLinkedFolder = () => {}) {
    if (statOf(place).isFile()) return void this.files.add(place);
    for (const entry of fs.readdirSync(place, { withFileTypes: true })) {
      const inner = path.join(place, entry.name);
      if (skips(inner)) continue;
      if (entry.isDirectory() || statOf(inner)?.isFile()) this.#addTree(inner, skips, onLinkedFolder);
      else if (statOf(inner)?.isDirectory()) onLinkedFolder(inner);
    }
    return undefined;
  }

  addPackage(folder) {
    if (this.packages.has(folder)) return;
    const file = path.join(folder, "package.json");
    const manifest = Object(fs.existsSync(file) ? parseJson(readText(file), file) : {});
    const { name, version, dependencies, optionalDependencies, peerDependencies } = manifest;
    this.packages.set(folder, `${name ?? path.basename(folder)}${version === undefined ? "" : `@${version}`}`);
    if (INSTALLED.test(folder)) this.#addTree(folder, (inner) => inner === `${folder}/node_modules`);
    // A folder with no name is not meant as a package, and may hold anything.
    else if (name !== undefined) for (const published of publishedFiles(folder, manifest)) this.files.add(published);
    for (const needed of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies })) {
      const isRequired = Object.hasOwn(Object(dependencies), needed) && !Object.hasOwn(Object(optionalDependencies), needed);
      if (!this.#addDependency(needed, folder) && isRequired) this.missing.push(`${needed}, for ${this.packages.get(folder)}`);
    }
  }

  /** Says whether it is installed. */
  #addDependency(name, from) {
    const found = Module._nodeModulePaths(from).map((folder) => path.join(folder, name)).find((place) => statOf(place)?.isDirectory());
    if (found === undefined) return false;
    const real = fs.realpathSync(found);
    if (real !== found) this.links.set(found, real);
    this.addPackage(real);
    return true;
  }

  /** The folder that holds everything. It is never within `node_modules`, where the packages could not find each other by name. */
  root() {
    let root;
    for (const place of [...this.files, ...this.links.keys()]) {
      root ??= path.dirname(place);
      while (root !== "/" && !place.startsWith(`${root}/`)) root = path.dirname(root);
    }
    return `${root}/`.split("/node_modules/")[0].replace(/\/$/, "") || "/";
  }
}

module.exports = { Contents, packageHolding };
