// <https://nodejs.org/api/vm.html#class-vmmodule>

const native = binding("realms");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { MAIN, contextOf } = require("internal/vm/context");
const { checkRunOptions, run, showingPlace } = require("internal/vm/running");
const { cachedDataOf, isRejected, originIn, originOf } = require("internal/vm/source");

/**
 * @typedef {object} State
 * @property {object} record The engine's module.
 * @property {object[]} requests
 * @property {State[] | undefined} dependencies One for each request, once they are known.
 * @property {Promise<void> | undefined} linking While a linker is being asked for them.
 * @property {[unknown] | undefined} failure Why `link` failed.
 */

/** @type {WeakMap<Module, State>} */
const states = new WeakMap();

function stateOf(module, Type = Module) {
  if (!states.has(module) || !(module instanceof Type)) throw codedError(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${Type.name}`);
  return states.get(module);
}

const notAModule = () => codedError(Error, "ERR_VM_MODULE_NOT_MODULE", "Provided module is not an instance of Module");
const wrongStatus = (rule) => codedError(Error, "ERR_VM_MODULE_STATUS", `Module status must ${rule}`);

/** The status, and the error if that is "errored". */
function progressOf({ record, linking, failure }) {
  if (failure !== undefined) return ["errored", failure[0]];
  const progress = native.status(record);
  return progress[0] === "unlinked" && linking !== undefined ? ["linking"] : progress;
}

const statusOf = (state) => progressOf(state)[0];

/** The module, and all that it is known to depend on. */
function graphOf(state) {
  const graph = new Set([state]);
  for (const { dependencies = [] } of graph) dependencies.forEach((dependency) => graph.add(dependency));
  return [...graph];
}

function dependencyOf(state, module) {
  if (!states.has(module)) throw notAModule();
  const dependency = states.get(module);
  if (dependency.context !== state.context) throw codedError(Error, "ERR_VM_MODULE_DIFFERENT_CONTEXT", "Linked modules must use the same context");
  return dependency;
}

function setDependencies(state, dependencies) {
  native.link(state.record, dependencies.map(({ record }) => record));
  state.dependencies = dependencies;
}

async function askLinker(state, linker) {
  const ask = async ({ specifier, attributes }) => {
    const dependency = dependencyOf(state, await linker(specifier, state.module, { attributes, assert: attributes }));
    const [status, cause] = progressOf(dependency);
    if (status !== "errored") return dependency;
    throw codedError(Error, "ERR_VM_MODULE_LINK_FAILURE", `request for '${specifier}' resolved to an errored module`, { cause });
  };
  try {
    setDependencies(state, await Promise.all(state.requests.map(ask)));
  } catch (error) {
    state.failure = [error];
    throw error;
  }
}

/** Each module's linker is asked once, whoever comes to it first. No module waits for another's graph, so cycles end. */
async function linkGraph(state, linker, visited = new Set()) {
  if (visited.has(state)) return;
  visited.add(state);
  if (state.dependencies === undefined) {
    if (state.linking === undefined) {
      // The status must be "linking" by the time that the linker runs.
      const { promise, resolve } = Promise.withResolvers();
      state.linking = promise;
      resolve(askLinker(state, linker));
    }
    await state.linking;
  }
  if (native.status(state.record)[0] === "unlinked") await Promise.all(state.dependencies.map((next) => linkGraph(next, linker, visited)));
}

function instantiate(state) {
  const incomplete = graphOf(state).find(({ dependencies, requests }) => dependencies === undefined && requests.length > 0);
  if (incomplete !== undefined) {
    const message = `request for '${incomplete.requests[0].specifier}' can not be resolved on module '${incomplete.identifier}' that is not linked`;
    throw codedError(Error, "ERR_VM_MODULE_LINK_FAILURE", message);
  }
  native.instantiate(state.context.realm, state.record);
}

/** Gives a new module its state, but for the record. */
function begin(module, { context: sandbox, identifier }) {
  const context = sandbox === undefined ? MAIN : contextOf(sandbox, "options.context");
  if (identifier !== undefined) validate.string(identifier, "identifier");
  identifier ??= `vm:module(${context.moduleCount++})`;
  const state = { module, sandbox, context, identifier, record: undefined, requests: [], dependencies: undefined, linking: undefined, failure: undefined };
  states.set(module, state);
  return state;
}

class Module {
  constructor() {
    if (new.target === Module) throw new TypeError("Module is not a constructor");
  }

  get identifier() {
    return stateOf(this).identifier;
  }

  get context() {
    return stateOf(this).sandbox;
  }

  get namespace() {
    const { record } = stateOf(this);
    if (native.status(record)[0] === "unlinked") throw wrongStatus("not be unlinked or linking");
    return native.namespace(record);
  }

  get status() {
    return statusOf(stateOf(this));
  }

  get error() {
    const [status, error] = progressOf(stateOf(this));
    if (status !== "errored") throw wrongStatus("be errored");
    return error;
  }

  async link(linker) {
    const state = stateOf(this);
    validate.function(linker, "linker");
    if (statusOf(state) === "linked") throw codedError(Error, "ERR_VM_MODULE_ALREADY_LINKED", "Module has already been linked");
    if (statusOf(state) !== "unlinked") throw wrongStatus("be unlinked");
    try {
      await linkGraph(state, linker);
    } catch (error) {
      state.failure = [error];
      throw error;
    }
    instantiate(state);
  }

  evaluate(options) {
    try {
      const state = stateOf(this);
      const checked = { ...checkRunOptions(options), displayErrors: false };
      if (!["linked", "evaluated", "errored"].includes(native.status(state.record)[0])) throw wrongStatus("be one of linked, evaluated, or errored");
      const evaluation = run(state.context, () => native.evaluate(state.context.realm, state.record), checked);
      // Awaiting the context's own promise would queue a job there, which nothing would run.
      return state.context.ownsJobs ? new Promise((resolve, reject) => Promise.prototype.then.call(evaluation, resolve, reject)) : evaluation;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    const { identifier, sandbox: context } = stateOf(this);
    return depth < 0 ? `[${this.constructor.name}]` : `${this.constructor.name} ${inspect({ status: this.status, identifier, context }, options)}`;
  }
}

const bare = (properties) => Object.freeze({ __proto__: null, ...properties });

class SourceTextModule extends Module {
  constructor(source, options = {}) {
    super();
    validate.string(source, "sourceText");
    const { initializeImportMeta = () => {} } = validate.object(options, "options");
    validate.function(initializeImportMeta, "options.initializeImportMeta");
    if (isRejected(options, source)) throw codedError(Error, "ERR_VM_MODULE_CACHED_DATA_REJECTED", "cachedData buffer was rejected");
    const state = begin(this, options);
    const origin = originIn(state.context, originOf(state.identifier, options, () => this));
    const [record, requests, hasTopLevelAwait] = showingPlace(() => native.parseModule(state.context.realm, origin, source, (meta) => initializeImportMeta(meta, this)));
    const describe = ([specifier, attributes]) => bare({ specifier, attributes: bare(Object.fromEntries(attributes)), phase: "evaluation" });
    Object.assign(state, { record, source, hasTopLevelAwait, requests: Object.freeze(requests.map(describe)) });
  }

  linkRequests(modules) {
    const state = stateOf(this, SourceTextModule);
    if (statusOf(state) !== "unlinked") throw wrongStatus("be unlinked");
    const dependencies = Array.from(validate.array(modules, "modules"), (module) => dependencyOf(state, module));
    if (dependencies.length !== state.requests.length) {
      throw codedError(TypeError, "ERR_MODULE_LINK_MISMATCH", `Modules to be linked are not matching the requests: there are ${state.requests.length} of those`);
    }
    setDependencies(state, dependencies);
  }

  instantiate() {
    const state = stateOf(this, SourceTextModule);
    if (statusOf(state) !== "unlinked") throw wrongStatus("be unlinked");
    if (state.dependencies === undefined && state.requests.length === 0) throw codedError(Error, "ERR_VM_MODULE_LINK_FAILURE", "module is not linked");
    instantiate(state);
  }

  get dependencySpecifiers() {
    const state = stateOf(this, SourceTextModule);
    return (state.specifiers ??= Object.freeze(state.requests.map(({ specifier }) => specifier)));
  }

  get moduleRequests() {
    return stateOf(this, SourceTextModule).requests;
  }

  hasAsyncGraph() {
    const state = stateOf(this, SourceTextModule);
    if (native.status(state.record)[0] === "unlinked") throw wrongStatus("be instantiated");
    return graphOf(state).some(({ hasTopLevelAwait }) => hasTopLevelAwait);
  }

  hasTopLevelAwait() {
    return stateOf(this, SourceTextModule).hasTopLevelAwait;
  }

  createCachedData() {
    const state = stateOf(this, SourceTextModule);
    if (["unlinked", "linking", "linked"].includes(statusOf(state))) return cachedDataOf(state.source);
    throw codedError(Error, "ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA", "Cached data cannot be created for a module which has been evaluated");
  }
}

class SyntheticModule extends Module {
  constructor(exportNames, evaluateCallback, options = {}) {
    super();
    if (!Array.isArray(exportNames) || exportNames.some((name) => typeof name !== "string")) throw invalidType("exportNames", "an Array of unique strings", exportNames);
    const seen = new Set();
    const repeated = exportNames.find((name) => seen.size === seen.add(name).size);
    if (repeated !== undefined) throw invalidValue(`exportNames.${repeated}`, repeated, "is duplicated");
    validate.function(evaluateCallback, "evaluateCallback");
    const state = begin(this, validate.object(options, "options"));
    state.record = native.syntheticModule(state.identifier, exportNames, () => Reflect.apply(evaluateCallback, this, []));
    state.dependencies = [];
  }

  /** It is linked from the start. */
  link() {}

  setExport(name, value) {
    const { record } = stateOf(this, SyntheticModule);
    if (!native.setExport(record, validate.string(name, "name"), value)) throw new ReferenceError(`Export '${name}' is not defined in module`);
  }
}

/** What an `import()` gives, for the result of `importModuleDynamically`. */
function namespaceOf(result) {
  if (require("util/types").isModuleNamespaceObject(result)) return result;
  if (!states.has(result)) throw notAModule();
  if (result.status === "errored") throw result.error;
  return result.namespace;
}

module.exports = { Module, SourceTextModule, SyntheticModule, namespaceOf };
