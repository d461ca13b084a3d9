// CommonJS modules. Tools patch the members of `Module` that start with an underscore, so each step goes through one,
// with the arguments that Node gives it.

const path = require("path");
const { codedError, invalidValue, validate } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { compileCommonJs, declaredFormat, parseJson, readModule } = require("internal/modules/files");
const { recall, remember } = require("internal/modules/known");
const plugged = require("internal/modules/plugged");
const { findFile, findInOwnPackage, isRelative, urlOfScript } = require("internal/modules/resolve");
const { globalPaths, nodeModulePaths } = require("internal/modules/search_paths");
const options = require("internal/options");
const { state: snapshot } = require("internal/snapshot/state");

const PARENT = Symbol("parent");
/** A program can make a ring of parents. */
const LONGEST_REQUIRE_STACK = 1000;
const WRAPPER = ["(function (exports, require, module, __filename, __dirname) { ", "\n});"];

function Module(id = "", parent = undefined) {
  this.id = id;
  this.path = dirname(id);
  this.exports = {};
  this.filename = null;
  this.loaded = false;
  this.children = [];
  this.paths = [];
  Object.defineProperty(this, PARENT, { value: parent, writable: true });
  parent?.children?.push(this);
}

/** The ES modules that `require` is running. They have no exports to give until they finish. */
const evaluating = new Set();
/** By the asking folder and the request. As in Node, an entry counts only while its module is in the cache. */
const shortcuts = new Map();
/** @type {Map<string, { source: string, format?: string, body?: Function }>} What was read before its module was made. */
const prepared = new Map();
let isPreloading = false;

/** `path.dirname`, with a short way for a file's usual name, since loading a module asks several times. */
function dirname(file) {
  const slash = typeof file === "string" ? file.lastIndexOf("/") : -1;
  return slash > 1 && slash < file.length - 1 ? file.slice(0, slash) : path.dirname(file);
}

const folderOf = (parent) => (parent?.filename ? dirname(parent.filename) : ".");
const absolute = (folder) => (folder[0] === "/" ? folder : path.resolve(folder));
const parentOf = (module) => (PARENT in module ? module[PARENT] : module.parent);

function notFound(request, parent) {
  const requireStack = [];
  for (let link = parent; link && requireStack.length < LONGEST_REQUIRE_STACK; link = parentOf(link)) requireStack.push(link.filename || link.id);
  const stack = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join("\n- ")}` : "";
  return Object.assign(new Error(`Cannot find module '${request}'${stack}`), { code: "MODULE_NOT_FOUND", requireStack });
}

/** The folders that the `paths` option of `require.resolve` stands for. */
function foldersFrom(starts, request) {
  if (!Array.isArray(starts)) throw invalidValue("options.paths", starts);
  starts.forEach((start, index) => validate.string(start, `paths[${index}]`));
  if (isRelative(request)) return starts;
  return [...new Set(starts.flatMap((start) => Module._resolveLookupPaths(request, { paths: Module._nodeModulePaths(start) }) ?? []))];
}

const wrap = (source) => Module.wrapper[0] + source + Module.wrapper[1];

Object.assign(Module, {
  _cache: { __proto__: null },
  _pathCache: { __proto__: null },
  _nodeModulePaths: nodeModulePaths,
  wrap,
  wrapper: [...WRAPPER],

  _extensions: {
    __proto__: null,
    ".js"(module, filename) {
      const { source, format } = prepared.get(filename) ?? { source: readModule(filename), format: declaredFormat(filename) };
      if (format === "json") module.exports = parseJson(source, filename);
      else module._compile(source, filename, format);
    },
    ".json"(module, filename) {
      const { source, format = "json" } = prepared.get(filename) ?? { source: readModule(filename) };
      if (format === "json") module.exports = parseJson(source, filename);
      else module._compile(source, filename, format);
    },
    ".node"(module, filename) {
      return require("process").dlopen(module, filename);
    },
  },

  _resolveLookupPaths(request, parent) {
    if (builtins.idOf(request) !== undefined) return null;
    return isRelative(request) ? [folderOf(parent)] : (parent?.paths ?? []).concat(globalPaths());
  },

  /** `paths` are folders that hold packages, or for a relative request the folders that it is relative to. */
  _findPath(request, paths, isMain, conditions) {
    const folders = request[0] === "/" ? ["/"] : (paths ?? []).map(absolute);
    const key = `${request}\0${folders.join("\0")}`;
    const search = () => findFile(request, folders, Object.keys(Module._extensions), isMain, conditions);
    if (conditions !== undefined) return search() ?? false;
    const found = Module._pathCache[key] ?? search();
    return found === undefined ? false : (Module._pathCache[key] = found);
  },

  _resolveFilename(request, parent, isMain, options) {
    if (builtins.idOf(request) !== undefined) return request;
    const paths = options?.paths;
    const conditions = options?.conditions && [...options.conditions];
    const isAbsolute = request[0] === "/";
    const folders = paths !== undefined ? foldersFrom(paths, request) : isAbsolute ? [] : Module._resolveLookupPaths(request, parent);
    const mayBeOwn = parent?.filename && !isAbsolute && !isRelative(request);
    const own = mayBeOwn && findInOwnPackage(request, absolute(folderOf(parent)), parent.filename, conditions);
    const found = own || Module._findPath(request, folders, isMain, conditions);
    if (!found && !snapshot.isRestored) throw notFound(request, parent);
    return snapshot.isBuilding || !found ? withSnapshotMemory(found, request, parent, paths) : found;
  },

  _load(request, parent, isMain) {
    const shortcut = parent && `${parent.path}\0${request}`;
    const isPrepared = !parent && prepared.has(request);
    let filename = isPrepared ? request : shortcuts.get(shortcut);
    let hooked;
    if (!isPrepared && (filename === undefined || Module._cache[filename] === undefined)) {
      hooked = plugged.hooks?.resolveForRequire(request, parent, isMain);
      filename = hooked?.filename ?? Module._resolveFilename(checkPrefix(request), parent, isMain);
    }
    const cached = Module._cache[filename];
    if (cached !== undefined) {
      if (evaluating.has(cached)) throw codedError(Error, "ERR_REQUIRE_CYCLE_MODULE", `Cannot require() ES Module ${filename} in a cycle. (from ${parent?.filename})`);
      if (parent?.children && !parent.children.includes(cached)) parent.children.push(cached);
      if (parent?.path) shortcuts.set(shortcut, filename);
      return cached.exports;
    }
    const content = hooked?.load();
    if (content === undefined && !isPrepared && builtins.idOf(filename) !== undefined) return builtins.find(filename);

    const module = (Module._cache[filename] = new Module(filename, parent));
    if (isMain) process.mainModule = Object.assign(module, { id: "." });
    if (parent?.path) shortcuts.set(shortcut, filename);
    if (content !== undefined) prepared.set(filename, content);
    let hasLoaded = false;
    try {
      module.load(filename);
      hasLoaded = true;
    } finally {
      prepared.delete(filename);
      if (!hasLoaded) forget(module, filename);
    }
    return module.exports;
  },

  _preloadModules(requests) {
    if (!Array.isArray(requests) || requests.length === 0) return;
    const parent = moduleAt(inWorkingFolder("[preload]"));
    isPreloading = true;
    try {
      for (const request of requests) parent.require(request);
    } finally {
      isPreloading = false;
    }
  },
});

function checkPrefix(request) {
  if (request.startsWith("node:") && builtins.idOf(request) === undefined) {
    throw codedError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${request}`);
  }
  return request;
}

/** A snapshot keeps what a request found, and gives that again once the file is gone. */
function withSnapshotMemory(found, request, parent, starts = [folderOf(parent)]) {
  for (const start of starts) {
    if (found) remember("require", path.resolve(start), request, found);
    else found = recall("require", path.resolve(start), request, Object.keys(Module._extensions));
  }
  if (!found) throw notFound(request, parent);
  return found;
}

function forget(module, filename) {
  delete Module._cache[filename];
  const siblings = parentOf(module)?.children;
  const index = siblings?.indexOf(module) ?? -1;
  if (index >= 0) siblings.splice(index, 1);
}

function requireEsModule(module, filename, source) {
  const from = parentOf(module)?.filename;
  if (options.has("no-require-module")) {
    const message = `require() of ES Module ${filename}${from ? ` from ${from}` : ""} not supported. Use a dynamic import() which is available in all CommonJS modules.`;
    throw codedError(Error, "ERR_REQUIRE_ESM", message);
  }
  const traced = options.valueOf("trace-require-module");
  if (traced === "all" || (traced !== undefined && !(from ?? filename).includes("/node_modules/"))) {
    process.emitWarning(`CommonJS module ${from} is loading ES Module ${filename} using require().`, "ExperimentalWarning");
  }
  evaluating.add(module);
  try {
    require("internal/modules/esm").requireModule(module, filename, source);
  } finally {
    evaluating.delete(module);
  }
}

/** The longest ending of the name that has a handler. */
function handlerFor(filename) {
  const name = filename.slice(filename.lastIndexOf("/") + 1);
  for (let dot = name.indexOf(".", 1); dot >= 0; dot = name.indexOf(".", dot + 1)) {
    if (Module._extensions[name.slice(dot)]) return name.slice(dot);
  }
  return ".js";
}

/** The function that runs the source, or `undefined` if it is an ES module. */
function compile(source, filename, format) {
  plugged.onCompile?.(filename, source);
  if (format !== "module" && (Module.wrap !== wrap || Module.wrapper[0] !== WRAPPER[0] || Module.wrapper[1] !== WRAPPER[1])) {
    return binding("engine").compileScript(filename, Module.wrap(source.replace(/^\ufeff?#!/, "//"))).call(globalThis);
  }
  const ready = prepared.get(filename);
  return (ready?.source === source && ready.body) || compileCommonJs(source, filename, format);
}

function makeRequire(module) {
  const require = (id) => module.require(id);
  require.resolve = (request, options) => {
    validate.string(request, "request");
    return plugged.hooks?.resolveForRequire(request, module, false, options).filename ?? Module._resolveFilename(request, module, false, options);
  };
  require.resolve.paths = (request) => Module._resolveLookupPaths(validate.string(request, "request"), module);
  require.main = process.mainModule;
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require;
}

Object.assign(Module.prototype, {
  load(filename) {
    this.filename = filename;
    this.paths = Module._nodeModulePaths(dirname(filename));
    Module._extensions[handlerFor(filename)](this, filename);
    this.loaded = true;
  },

  require(id) {
    if (validate.string(id, "id") === "") throw invalidValue("id", id, "must be a non-empty string");
    if (plugged.requireTracer === undefined) return Module._load(id, this, false);
    return plugged.requireTracer.traceSync(Module._load, { __proto__: null, parentFilename: this.filename, id }, Module, id, this, false);
  },

  _compile(source, filename, format) {
    if (format?.endsWith?.("typescript")) {
      const { PLAIN_FORMATS, stripModule } = require("internal/modules/typescript");
      source = stripModule(source, filename);
      format = PLAIN_FORMATS[format];
    }
    const body = compile(source, filename, format);
    if (body !== undefined) return body.call(this.exports, this.exports, makeRequire(this), this, filename, dirname(filename));
    if (this !== process.mainModule) return requireEsModule(this, filename, source);
    process.mainModule = undefined;
    forget(this, filename);
    return require("internal/modules/entry").runMainModule(urlOfScript(filename), source);
  },
});

function warnOfParent() {
  const message = "module.parent is deprecated due to accuracy issues. Please use require.main to find program entry point instead.";
  require("internal/process/warnings").warnOfPendingDeprecation("DEP0144", message);
}

Object.defineProperties(Module.prototype, {
  isPreloading: { get: () => isPreloading, configurable: true },
  parent: {
    get() {
      warnOfParent();
      return this[PARENT];
    },
    set(parent) {
      warnOfParent();
      this[PARENT] = parent;
    },
    configurable: true,
  },
});

/** The path for code that has no file, such as "[eval]". If the working folder is gone, the executable's stands in. */
function inWorkingFolder(name) {
  try {
    return path.resolve(name);
  } catch {
    return path.join(path.dirname(process.execPath), name);
  }
}

/** A module that has no file of its own, from which others can be required. */
function moduleAt(filename, id = filename) {
  return Object.assign(new Module(id), { filename, path: path.dirname(filename), paths: Module._nodeModulePaths(path.dirname(filename)) });
}

/** For `import`, which has already resolved and read the file. */
function loadPrepared(filename, content, isMain) {
  if (content.source !== undefined) prepared.set(filename, content);
  try {
    return Module._load(filename, isMain ? null : undefined, isMain);
  } finally {
    prepared.delete(filename);
  }
}

module.exports = { Module, checkPrefix, inWorkingFolder, loadPrepared, makeRequire, moduleAt };
