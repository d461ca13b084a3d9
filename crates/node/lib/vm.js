// <https://nodejs.org/api/vm.html>

const native = binding("realms");
const { invalidType, invalidValue, unsupported, validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const { DONT_CONTEXTIFY, MAIN, contextForRun, contextOf, createContext, isContext } = require("internal/vm/context");
const { checkRunOptions, run, showingPlace } = require("internal/vm/running");
const { USE_MAIN_CONTEXT_DEFAULT_LOADER, cacheReport, cachedDataOf, directive, originIn, originOf } = require("internal/vm/source");

const optionsOf = (options = {}) => (typeof options === "string" ? { filename: options } : validate.object(options, "options"));

/** The context that the next script is first compiled for. Compiling it for the main one as well would double the work. */
let firstContext = MAIN;

class Script {
  #origin;
  #source;
  /** By realm. */
  #compiled = new WeakMap();

  constructor(code, given) {
    const context = firstContext;
    firstContext = MAIN;
    const options = optionsOf(given);
    const { filename = "evalmachine.<anonymous>" } = options;
    this.#source = `${code}`;
    this.#origin = originOf(validate.string(filename, "options.filename"), options, () => this);
    const report = cacheReport(options, this.#source);
    this.#compile(context);
    Object.assign(this, report, { sourceURL: directive(this.#source, "sourceURL"), sourceMapURL: directive(this.#source, "sourceMappingURL") });
  }

  #compile(context) {
    const { realm } = context;
    if (!this.#compiled.has(realm)) this.#compiled.set(realm, showingPlace(() => native.compileScript(realm, originIn(context, this.#origin), this.#source)));
    return this.#compiled.get(realm);
  }

  #run(context, options) {
    const checked = checkRunOptions(options);
    return run(context, this.#compile(context).bind(context.global), checked);
  }

  runInThisContext(options) {
    return this.#run(MAIN, options);
  }

  runInContext(sandbox, options) {
    return this.#run(contextOf(sandbox), options);
  }

  runInNewContext(sandbox, options = {}) {
    return this.runInContext(contextForRun(sandbox, validate.object(options, "options")), options);
  }

  createCachedData() {
    return cachedDataOf(this.#source);
  }
}

function runInContext(code, sandbox, given) {
  const options = optionsOf(given);
  firstContext = contextOf(sandbox);
  return new Script(code, options).runInContext(sandbox, options);
}

function runInNewContext(code, sandbox, given) {
  const options = optionsOf(given);
  return runInContext(code, contextForRun(sandbox, options), options);
}

function runInThisContext(code, given) {
  const options = optionsOf(given);
  return new Script(code, options).runInThisContext(options);
}

/** The function inside a `with` statement for each of the objects. Its body is known to be whole, so it cannot reach outside. */
function compileWithin(extensions, realm, [name, lineOffset, , importer], parameters, body) {
  const scopes = extensions.map((_, index) => `with (this[${index}]) `).join("");
  const source = `${scopes}return function (${parameters.join(", ")}) {\n${body}\n}`;
  return native.compileFunction(realm, [name, lineOffset - 1, 0, importer], [], source).call(extensions);
}

function compileFunction(code, parameters = [], options = {}) {
  validate.string(code, "code");
  validate.array(parameters, "params").forEach((name, index) => {
    if (!/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(validate.string(name, `params[${index}]`))) throw invalidValue("params", name, "must hold only names");
  });
  const { filename = "", parsingContext, contextExtensions = [] } = validate.object(options, "options");
  if (parsingContext !== undefined && (Object(parsingContext) !== parsingContext || !isContext(parsingContext))) {
    throw invalidType("options.parsingContext", "an instance of Context", parsingContext);
  }
  const context = parsingContext === undefined ? MAIN : contextOf(parsingContext);
  const { realm } = context;
  const origin = originIn(context, originOf(validate.string(filename, "options.filename"), options, () => compiled));
  const report = cacheReport(options, code);
  const extensions = validate.array(contextExtensions, "options.contextExtensions").map((object, index) => validate.object(object, `options.contextExtensions[${index}]`));
  const plain = showingPlace(() => native.compileFunction(realm, origin, parameters, code));
  const compiled = extensions.length === 0 ? plain : compileWithin(extensions, realm, origin, parameters, code);
  return Object.assign(compiled, report);
}

/** All contexts share one heap, whose cells do not say whose they are. So there is only a total. */
function measureMemory(options = {}) {
  const { mode = "summary", execution = "default" } = validate.object(options, "options");
  validate.oneOf(mode, "options.mode", ["summary", "detailed"]);
  validate.oneOf(execution, "options.execution", ["default", "eager"]);
  if (mode === "detailed") return Promise.reject(unsupported("the memory of each context (measureMemory)"));
  binding("engine").collectGarbage();
  const { heapUsed } = require("internal/memory").measureMemory();
  return Promise.resolve({ total: { jsMemoryEstimate: heapUsed, jsMemoryRange: [heapUsed, heapUsed] } });
}

module.exports = {
  Script,
  compileFunction,
  constants: Object.freeze({ __proto__: null, USE_MAIN_CONTEXT_DEFAULT_LOADER, DONT_CONTEXTIFY }),
  createContext,
  createScript: (code, options) => new Script(code, options),
  isContext,
  measureMemory,
  runInContext,
  runInNewContext,
  runInThisContext,
};

// Test runners load modules in another way if these are there. So, as in Node, that takes an option.
for (const name of ["Module", "SourceTextModule", "SyntheticModule"]) {
  const get = () => (require("internal/options").has("experimental-vm-modules") ? require("internal/vm/modules")[name] : undefined);
  const set = (value) => defineLazily(module.exports, name, () => value);
  Object.defineProperty(module.exports, name, { get, set, enumerable: true, configurable: true });
}
