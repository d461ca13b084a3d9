// Contexts: realms whose global variables are the properties of a given object.

const native = binding("realms");
const { invalidType, validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const options = require("internal/options");
const { mirror } = require("internal/vm/mirror");
const { importerOf } = require("internal/vm/source");

const DONT_CONTEXTIFY = Symbol("vm_context_no_contextify");

/** @typedef {{ realm: Function, global: object, ownsJobs: boolean, moduleCount: number, importer?: Function }} Context `realm` is any of its functions. */

/** @type {WeakMap<object, Context>} By the contextified object. */
const contexts = new WeakMap();
/** @type {Context} */
const MAIN = { realm: Object, global: globalThis, ownsJobs: false, moduleCount: 0 };

function isContext(object) {
  if (Object(object) !== object) throw invalidType("object", "of type object", object);
  return contexts.has(object);
}

/** @returns {Context} */
function contextOf(object, name = "contextifiedObject") {
  if (Object(object) !== object) throw invalidType(name, "of type object", object);
  if (!contexts.has(object)) throw invalidType(name, "an vm.Context", object);
  return contexts.get(object);
}

/** `prefix` is how the names of the options start, for messages. */
function checkOptions({ name, origin, codeGeneration = {}, microtaskMode }, prefix = "") {
  const label = (key) => `options.${prefix === "" ? key : prefix + key[0].toUpperCase() + key.slice(1)}`;
  if (name !== undefined) validate.string(name, label("name"));
  if (origin !== undefined) validate.string(origin, label("origin"));
  const { strings = true, wasm = true } = validate.object(codeGeneration, label("codeGeneration"));
  return {
    allowsWasm: validate.boolean(wasm, `${label("codeGeneration")}.wasm`),
    allowsEval: validate.boolean(strings, `${label("codeGeneration")}.strings`),
    ownsJobs: validate.oneOf(microtaskMode, "options.microtaskMode", ["afterEvaluate", undefined]) !== undefined,
  };
}

function contextify(sandbox, { allowsEval, allowsWasm, ownsJobs }, importer = undefined) {
  if (sandbox !== DONT_CONTEXTIFY && isContext(sandbox)) return sandbox;
  const builtIns = native.create();
  const context = { realm: builtIns.Object, global: builtIns, ownsJobs, moduleCount: 0, importer };
  native.allowEval(context.realm, allowsEval);
  native.allowWasm(context.realm, allowsWasm);
  if (ownsJobs) native.keepJobsApart(context.realm);
  if (options.has("expose-gc")) builtIns.gc = binding("engine").collectGarbage;
  if (options.has("disable-proto")) require("internal/command/settings").disableProto(builtIns.Object.prototype, options.valueOf("disable-proto"));
  // As in Node, a context has a console that prints nothing.
  defineLazily(builtIns, "console", () => Object.fromEntries(Object.keys(require("console")).map((name) => [name, () => {}])), false);
  if (sandbox === DONT_CONTEXTIFY) sandbox = builtIns;
  else native.replaceGlobal(context.realm, (builtIns.globalThis = context.global = mirror(builtIns, sandbox)), sandbox);
  contexts.set(sandbox, context);
  return sandbox;
}

function createContext(sandbox = {}, given = {}) {
  if (sandbox !== DONT_CONTEXTIFY && isContext(sandbox)) return sandbox;
  const checked = checkOptions(validate.object(given, "options"));
  const contextified = contextify(sandbox, checked, importerOf("", given.importModuleDynamically, () => contextified));
  return contextified;
}

/** For `runInNewContext`, whose options have other names. */
function contextForRun(sandbox = {}, { contextName: name, contextOrigin: origin, contextCodeGeneration: codeGeneration, microtaskMode }) {
  return contextify(sandbox, checkOptions({ name, origin, codeGeneration, microtaskMode }, "context"));
}

module.exports = { DONT_CONTEXTIFY, MAIN, contextForRun, contextOf, createContext, isContext };
