// CommonJS modules. Tools patch the members of `Module` that start with an underscore, so each step goes through one.

const path = require("path");
const { codedError, invalidValue, unsupported, validate } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { compileCommonJs, declaredFormat, readScript, readText } = require("internal/modules/files");
const { recall, remember } = require("internal/modules/known");
const { findForRequire, isPath, toFileUrl } = require("internal/modules/resolve");

function Module(id = "", parent = undefined) {
  this.id = id;
  this.path = path.dirname(id);
  this.exports = {};
  this.filename = null;
  this.loaded = false;
  this.children = [];
  this.paths = [];
  Object.defineProperty(this, "parent", { value: parent, writable: true, configurable: true });
  parent?.children?.push(this);
}

/** The ES modules that `require` is running. They have no exports to give until they finish. */
const evaluating = new Set();

const folderOf = (parent) => (parent?.filename ? path.dirname(parent.filename) : process.cwd());

function notFound(request, parent) {
  const requireStack = [];
  for (let link = parent; link && requireStack.length < 1000; link = link.parent) requireStack.push(link.filename || link.id);
  const stack = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join("\n- ")}` : "";
  return Object.assign(new Error(`Cannot find module '${request}'${stack}`), { code: "MODULE_NOT_FOUND", requireStack });
}

function find(folder, request, parent) {
  const key = `${request}\0${folder}`;
  const found = Module._pathCache[key] ?? findForRequire(folder, request, Object.keys(Module._extensions), parent?.filename);
  if (found === undefined) return recall("require", folder, request, Object.keys(Module._extensions));
  remember("require", folder, request, found);
  return (Module._pathCache[key] = found);
}

Object.assign(Module, {
  _cache: { __proto__: null },
  _pathCache: { __proto__: null },

  _extensions: {
    __proto__: null,
    ".js"(module, filename) {
      module._compile(readScript(filename), filename, declaredFormat(filename));
    },
    ".json"(module, filename) {
      const text = readText(filename);
      try {
        module.exports = JSON.parse(text);
      } catch (error) {
        throw new SyntaxError(`${filename}: ${error.message}`, { cause: error });
      }
    },
    ".node"(module, filename) {
      throw unsupported(`native addons, such as ${filename}`);
    },
  },

  _nodeModulePaths(from) {
    const paths = [];
    for (let folder = path.resolve(from); folder !== "/"; folder = path.dirname(folder)) {
      if (!folder.endsWith("/node_modules")) paths.push(`${folder}/node_modules`);
    }
    return [...paths, "/node_modules"];
  },

  _resolveLookupPaths(request, parent) {
    if (builtins.idOf(request) !== undefined) return null;
    return isPath(request) ? [folderOf(parent)] : [...(parent?.paths ?? [])];
  },

  /** `paths` are folders that hold packages, or for a relative request the folders that it is relative to. */
  _findPath(request, paths) {
    for (const folder of path.isAbsolute(request) ? ["/"] : (paths ?? [])) {
      const holdsPackages = !isPath(request) && path.basename(folder) === "node_modules";
      const found = holdsPackages ? find(path.dirname(path.resolve(folder)), request) : find(path.resolve(folder), isPath(request) ? request : `./${request}`);
      if (found !== undefined) return found;
    }
    return false;
  },

  _resolveFilename(request, parent, _isMain, options) {
    if (builtins.idOf(request) !== undefined) return request;
    const given = options?.paths === undefined ? undefined : validate.array(options.paths, "options.paths");
    const folders = request.startsWith("/") ? ["/"] : (given?.map((from) => path.resolve(from)) ?? [folderOf(parent)]);
    for (const folder of folders) {
      const found = find(folder, request, parent);
      if (found !== undefined) return found;
    }
    // A program may have added to its module's `paths`.
    const usual = Module._nodeModulePaths(folderOf(parent));
    const added = isPath(request) || options?.paths ? [] : (parent?.paths ?? []).filter((folder) => !usual.includes(folder));
    const found = added.length > 0 && Module._findPath(request, added);
    if (!found) throw notFound(request, parent);
    return found;
  },

  _load(request, parent, isMain) {
    if (request.startsWith("node:") && builtins.idOf(request) === undefined) {
      throw codedError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${request}`);
    }
    const filename = Module._resolveFilename(request, parent, isMain);
    const cached = Module._cache[filename];
    if (cached !== undefined) {
      if (evaluating.has(cached)) throw codedError(Error, "ERR_REQUIRE_CYCLE_MODULE", `Cannot require() ES Module ${filename} in a cycle. (from ${parent?.filename})`);
      if (parent?.children && !parent.children.includes(cached)) parent.children.push(cached);
      return cached.exports;
    }
    if (builtins.idOf(filename) !== undefined) return builtins.find(filename);

    const module = (Module._cache[filename] = new Module(filename, parent));
    if (isMain) process.mainModule = Object.assign(module, { id: "." });
    let hasLoaded = false;
    try {
      module.load(filename);
      hasLoaded = true;
    } finally {
      if (!hasLoaded) forget(module, filename);
    }
    return module.exports;
  },
});

function forget(module, filename) {
  delete Module._cache[filename];
  const index = module.parent?.children?.indexOf(module) ?? -1;
  if (index >= 0) module.parent.children.splice(index, 1);
}

function requireEsModule(module, filename, source) {
  evaluating.add(module);
  try {
    require("internal/modules/esm").requireModule(module, filename, source);
  } finally {
    evaluating.delete(module);
  }
}

/** The longest ending of the name that has a handler. */
function handlerFor(filename) {
  const name = path.basename(filename);
  for (let dot = name.indexOf(".", 1); dot >= 0; dot = name.indexOf(".", dot + 1)) {
    if (Module._extensions[name.slice(dot)]) return name.slice(dot);
  }
  return ".js";
}

function makeRequire(module) {
  const require = (id) => module.require(id);
  require.resolve = (request, options) => Module._resolveFilename(validate.string(request, "request"), module, false, options);
  require.resolve.paths = (request) => Module._resolveLookupPaths(validate.string(request, "request"), module);
  return Object.assign(require, { main: process.mainModule, extensions: Module._extensions, cache: Module._cache });
}

Object.assign(Module.prototype, {
  load(filename) {
    this.filename = filename;
    this.paths = Module._nodeModulePaths(path.dirname(filename));
    Module._extensions[handlerFor(filename)](this, filename);
    this.loaded = true;
  },

  require(id) {
    if (validate.string(id, "id") === "") throw invalidValue("id", id, "must be a non-empty string");
    return Module._load(id, this, false);
  },

  _compile(source, filename, format) {
    const body = compileCommonJs(source, filename, format);
    if (body !== undefined) return body.call(this.exports, this.exports, makeRequire(this), this, filename, path.dirname(filename));
    if (this !== process.mainModule) return requireEsModule(this, filename, source);
    process.mainModule = undefined;
    forget(this, filename);
    return require("internal/modules/entry").runMainModule(toFileUrl(filename), source);
  },
});

/** A module that has no file of its own, from which others can be required. */
function moduleAt(filename, id = filename) {
  return Object.assign(new Module(id), { filename, path: path.dirname(filename), paths: Module._nodeModulePaths(path.dirname(filename)) });
}

module.exports = { Module, makeRequire, moduleAt };
