// <https://nodejs.org/api/vm.html>

const native = binding("realms");
const { invalidType, invalidValue, unsupported, validate } = require("internal/errors");

const constants = Object.freeze({
  __proto__: null,
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol("vm_dynamic_import_main_context_default"),
  DONT_CONTEXTIFY: Symbol("vm_context_no_contextify"),
});

/** From each contextified object to a function of its realm, and that realm's global object. */
const contexts = new WeakMap();
const MAIN = { realm: Object, global: globalThis };

/** A global object whose variables are the sandbox's properties. The realm's built-ins show where it lacks them. */
function mirror(builtIns, sandbox) {
  const isOwn = (key) => Object.hasOwn(sandbox, key) && !isConstant(key);
  // A proxy must agree with its target about what cannot change, such as `undefined`.
  const isConstant = (key) => {
    const known = Reflect.getOwnPropertyDescriptor(builtIns, key);
    return known?.configurable === false && !known.writable;
  };
  const supplies = (key) => isOwn(key) || (key in sandbox && !(key in builtIns));
  const global = new Proxy(builtIns, {
    has: (_, key) => key in sandbox || key in builtIns,
    get(_, key) {
      const value = supplies(key) ? sandbox[key] : Reflect.get(builtIns, key, global);
      return value === sandbox ? global : value;
    },
    set: (_, key, value) => !isConstant(key) && Reflect.set(sandbox, key, value),
    defineProperty: (_, key, descriptor) =>
      Reflect.defineProperty(builtIns, key, descriptor) &&
      Reflect.defineProperty(sandbox, key, descriptor.writable ? { ...descriptor, configurable: true } : descriptor),
    deleteProperty: (_, key) => Reflect.deleteProperty(builtIns, key) && Reflect.deleteProperty(sandbox, key),
    getOwnPropertyDescriptor(_, key) {
      const known = Reflect.getOwnPropertyDescriptor(builtIns, key);
      if (!isOwn(key)) return known;
      return known?.configurable === false ? { ...known, value: sandbox[key] } : { ...Reflect.getOwnPropertyDescriptor(sandbox, key), configurable: true };
    },
    ownKeys: () => [...new Set([...Reflect.ownKeys(builtIns), ...Reflect.ownKeys(sandbox)])],
  });
  return global;
}

function isContext(object) {
  if (Object(object) !== object) throw invalidType("object", "of type object", object);
  return contexts.has(object);
}

function createContext(sandbox = {}, options = {}) {
  const { codeGeneration, microtaskMode } = validate.object(options, "options");
  if (codeGeneration?.strings === false) throw unsupported("the codeGeneration option of node:vm");
  if (microtaskMode !== undefined) throw unsupported("the microtaskMode option of node:vm");
  if (sandbox !== constants.DONT_CONTEXTIFY && isContext(sandbox)) return sandbox;
  const builtIns = native.create();
  const context = { realm: builtIns.Object, global: builtIns };
  // As in Node, a context has a console that prints nothing.
  const silent = Object.fromEntries(Object.keys(require("console")).map((name) => [name, () => {}]));
  Object.defineProperty(builtIns, "console", { value: silent, writable: true, configurable: true });
  if (sandbox === constants.DONT_CONTEXTIFY) sandbox = builtIns;
  else native.replaceGlobal(context.realm, (builtIns.globalThis = context.global = mirror(builtIns, sandbox)));
  contexts.set(sandbox, context);
  return sandbox;
}

function contextOf(object, name = "contextifiedObject") {
  if (!isContext(object)) throw invalidType(name, "an vm.Context", object);
  return contexts.get(object);
}

const optionsOf = (options = {}) => (typeof options === "string" ? { filename: options } : validate.object(options, "options"));

/** Positive offsets are made of blank text. */
function offset(code, { lineOffset = 0, columnOffset = 0 }) {
  const padding = "\n".repeat(Math.max(0, lineOffset)) + " ".repeat(Math.max(0, columnOffset));
  return padding === "" ? code : padding + code.replace(/^#!/, "//");
}

class Script {
  #name;
  #source;
  /** By realm. */
  #compiled = new WeakMap();

  constructor(code, given) {
    const options = optionsOf(given);
    this.#name = validate.string(options.filename ?? "evalmachine.<anonymous>", "options.filename");
    this.#source = offset(`${code}`, options);
    this.#compile(MAIN.realm);
    if (options.cachedData !== undefined) this.cachedDataRejected = true;
    if (options.produceCachedData) this.cachedDataProduced = false;
  }

  #compile(realm) {
    if (!this.#compiled.has(realm)) this.#compiled.set(realm, native.compileScript(realm, this.#name, this.#source));
    return this.#compiled.get(realm);
  }

  #run({ realm, global }, options) {
    if (optionsOf(options).timeout !== undefined) throw unsupported("the timeout option of node:vm");
    return Reflect.apply(this.#compile(realm), global, []);
  }

  runInThisContext(options) {
    return this.#run(MAIN, options);
  }

  runInContext(sandbox, options) {
    return this.#run(contextOf(sandbox), options);
  }

  runInNewContext(sandbox, options) {
    const { contextCodeGeneration: codeGeneration, microtaskMode } = optionsOf(options);
    return this.runInContext(createContext(sandbox, { codeGeneration, microtaskMode }), options);
  }

  createCachedData() {
    throw unsupported("cached data for node:vm");
  }
}

function compileFunction(code, parameters = [], options = {}) {
  for (const name of validate.array(parameters, "params")) {
    if (!/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(validate.string(name, "params"))) throw invalidValue("params", name, "must hold only names");
  }
  if (options.contextExtensions?.length > 0) throw unsupported("the contextExtensions option of node:vm");
  const { realm } = options.parsingContext === undefined ? MAIN : contextOf(options.parsingContext, "options.parsingContext");
  return native.compileFunction(realm, options.filename ?? "", parameters, offset(validate.string(code, "code"), options));
}

module.exports = {
  Script,
  compileFunction,
  constants,
  createContext,
  createScript: (code, options) => new Script(code, options),
  isContext,
  runInContext: (code, sandbox, options) => new Script(code, options).runInContext(sandbox, options),
  runInNewContext: (code, sandbox, options) => new Script(code, options).runInNewContext(sandbox, options),
  runInThisContext: (code, options) => new Script(code, options).runInThisContext(options),
};
