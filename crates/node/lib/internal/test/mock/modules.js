// `mock.module`: <https://nodejs.org/api/test.html#mockmodulespecifier-options>
//
// A hook sends each `import` of a mocked module to a URL of its own, whose source is made up. `require` is caught at
// `Module._load`, so that it gives the mock's own value and not a namespace.

const { codedError, invalidValue, validate } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { Module } = require("internal/modules/commonjs");
const esm = require("internal/modules/esm");
const { urlOfScript } = require("internal/modules/resolve");
const { callSitesBelow } = require("internal/util/call-sites");

const SCHEME = "node-test-mock:";
/** How a made-up module reaches its values. */
const REGISTRY = Symbol.for("glowplug.test.moduleMocks");
const FRAMES_TO_CALLER = 4;

/** By the real module's URL. */
const mocks = new Map();
/** By the made-up URL: the values that it exports. */
const instances = new Map();
let isInstalled = false;

const invalidState = (message) => codedError(Error, "ERR_INVALID_STATE", `Invalid state: ${message}`);

/** What `require` gives: the default export with the named ones on it. */
function commonJsValue({ named, hasDefault, defaultExport }) {
  const value = hasDefault ? defaultExport : {};
  if (Object.keys(named).length === 0) return value;
  if (Object(value) !== value) throw invalidState("Cannot create mock because named exports cannot be applied to the provided default export.");
  return Object.defineProperties(value, Object.getOwnPropertyDescriptors(named));
}

function urlOfInstance(mock, url) {
  if (mock.cache && mock.instanceUrl !== undefined) return mock.instanceUrl;
  const values = { __proto__: null, ...mock.named };
  if (!mock.isEsModule) values.default = requiredValue(mock);
  else if (mock.hasDefault) values.default = mock.defaultExport;
  mock.instanceUrl = `${SCHEME}${instances.size}/${url}`;
  instances.set(mock.instanceUrl, values);
  return mock.instanceUrl;
}

const requiredValue = (mock) => (mock.cache ? (mock.required ??= commonJsValue(mock)) : commonJsValue(mock));

function sourceOf(url) {
  const exports = Object.keys(instances.get(url)).map((name, index) => `const _${index} = values[${JSON.stringify(name)}]; export { _${index} as ${JSON.stringify(name)} };`);
  return `const values = process[Symbol.for("${REGISTRY.description}")].get(${JSON.stringify(url)}); ${exports.join(" ")}`;
}

function urlOfRequest(request, parent) {
  const id = builtins.idOf(request);
  try {
    return id === undefined ? urlOfScript(Module._resolveFilename(request, parent)) : `node:${id}`;
  } catch {
    // The real loader says what is wrong.
    return undefined;
  }
}

function install() {
  isInstalled = true;
  Object.defineProperty(process, REGISTRY, { value: instances });
  require("internal/modules/hooks").registerHooks({
    resolve(specifier, context, next) {
      const found = next(specifier, context);
      const mock = context.importAttributes === undefined ? undefined : mocks.get(found.url);
      return mock === undefined ? found : { url: urlOfInstance(mock, found.url), format: "module" };
    },
    load: (url, context, next) => (instances.has(url) ? { format: "module", source: sourceOf(url), shortCircuit: true } : next(url, context)),
  });
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const mock = mocks.size > 0 && parent ? mocks.get(urlOfRequest(request, parent)) : undefined;
    return mock === undefined ? Reflect.apply(load, this, [request, parent, ...rest]) : requiredValue(mock);
  };
}

function exportsFrom(given) {
  for (const old of ["namedExports", "defaultExport"]) {
    if ("exports" in given && old in given) throw invalidValue("options.exports", given.exports, `cannot be used with 'options.${old}'`);
  }
  const key = "exports" in given ? "exports" : "namedExports";
  const source = given[key] === undefined ? {} : validate.object(given[key], `options.${key}`);
  const named = Object.keys(source).filter((name) => name !== "default").map((name) => [name, Object.getOwnPropertyDescriptor(source, name)]);
  return { named: Object.defineProperties({}, Object.fromEntries(named)), hasDefault: "default" in source || "defaultExport" in given, defaultExport: source.default ?? given.defaultExport };
}

class MockModuleContext {
  #url;
  #mock;

  constructor(url, mock) {
    [this.#url, this.#mock] = [url, mock];
    mocks.set(url, mock);
  }

  restore() {
    if (mocks.get(this.#url) === this.#mock) mocks.delete(this.#url);
  }
}

function mockModule(specifier, given = {}) {
  const request = validate.string(specifier?.href ?? specifier, "specifier");
  const { cache = false } = validate.object(given, "options");
  const mock = { cache: validate.boolean(cache, "options.cache"), ...exportsFrom(given) };
  const caller = callSitesBelow(mockModule, FRAMES_TO_CALLER).map((site) => site.getFileName()).find((name) => name && !name.startsWith("node:"));
  const resolved = esm.resolve(request, caller ?? "");
  if (instances.has(resolved)) throw invalidState(`Cannot mock '${request}'. The module is already mocked.`);
  if (!isInstalled) install();
  const { formatOf, read } = require("internal/modules/formats");
  mock.isEsModule = (formatOf(resolved) ?? read(resolved).format).startsWith("module");
  return new MockModuleContext(resolved, mock);
}

module.exports = { mockModule };
