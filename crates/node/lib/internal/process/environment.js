// `process.env`: a copy of the environment, from which children and workers get theirs.

const { setTimeZone } = binding("engine");
const { defineCloning } = require("internal/clone/clone");
const { codedError } = require("internal/errors");
const { beforeSaving } = require("internal/snapshot/state");
const { disguisedProxy } = require("internal/util/kinds");
const thread = require("internal/worker/thread");

const NOT_TEXT =
  "Assigning any value other than a string, number, or boolean to a process.env property is deprecated. " +
  "Please make sure to convert the value to a string before setting process.env with it.";

/** For `SHARE_ENV`: variables that are outside the heap. Each thread keeps a copy, and renews it when their version changes. */
class SharedVariables {
  version = 0;

  constructor(handle) {
    this.handle = handle;
  }
}

defineCloning(SharedVariables, {
  file: "internal/process/environment",
  describe: ({ handle }, parcel) => parcel.attach(handle),
  revive: (index, attachments) => new SharedVariables(attachments[index]),
});

/** `undefined` until the program asks for `process.env`. */
let variables;
/** @type {SharedVariables | undefined} */
let shared;
/** Whether changes reach the environment that C code reads. */
let isExposed = false;

const store = (name, value) => Object.defineProperty(variables, name, { value, writable: true, enumerable: true, configurable: true });

function replaceAll(entries) {
  for (const name of Object.keys(variables)) delete variables[name];
  for (const [name, value] of entries) store(name, value);
}

/** With no value, it deletes the variable. */
function change(name, value) {
  if (shared !== undefined) binding("workers").writeVariable(shared.handle, name, value);
  else if (value === undefined) delete variables[name];
  else store(name, value);
  if (isExposed) binding("addons").setVariable(name, value);
  if (name === "TZ") setTimeZone(value);
  return true;
}

function set(_, name, value) {
  if (!["string", "number", "boolean"].includes(typeof value)) require("internal/process/warnings").warnOfPendingDeprecation("DEP0104", NOT_TEXT);
  // No environment can hold a variable that has no name.
  return name === "" || change(`${name}`, `${value}`);
}

const handler = {
  set,
  defineProperty(_, name, descriptor) {
    if (descriptor.writable && descriptor.enumerable && descriptor.configurable) return set(_, name, descriptor.value);
    const isAccessor = "get" in descriptor || "set" in descriptor;
    const rule = isAccessor ? "does not accept an accessor(getter/setter) descriptor" : "only accepts a configurable, writable, and enumerable data descriptor";
    throw codedError(TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", `'process.env' ${rule}`);
  },
  deleteProperty: (_, name) => typeof name === "symbol" || change(name, undefined),
};

function renew() {
  const news = shared && binding("workers").readVariables(shared.handle, shared.version);
  if (news === undefined) return;
  shared.version = news[0];
  replaceAll(news[1]);
}

function startSharing(sharedVariables) {
  shared = sharedVariables;
  for (const trap of ["get", "getOwnPropertyDescriptor", "has", "ownKeys"]) handler[trap] = (...args) => (renew(), Reflect[trap](...args));
}

/** For a snapshot's build, which must know what is kept of each variable. */
function watchReads() {
  const read = (name, value) => (typeof name === "string" ? require("internal/snapshot/frozen").noteRead(`env.${name}`, value) : value);
  handler.get = (target, name) => (renew(), read(name, target[name]));
  handler.getOwnPropertyDescriptor = (target, name) => {
    renew();
    const descriptor = Reflect.getOwnPropertyDescriptor(target, name);
    return descriptor && { ...descriptor, value: read(name, descriptor.value) };
  };
}

beforeSaving(() => {
  if (shared === undefined) for (const trap of ["get", "getOwnPropertyDescriptor"]) delete handler[trap];
});

function createEnvironment() {
  variables = {};
  const fill = () => replaceAll(thread.variables ?? binding("process").environment());
  if (thread.variables instanceof SharedVariables) startSharing(thread.variables);
  else fill();
  beforeSaving(() => (replaceAll([]), fill));
  return disguisedProxy(variables, handler);
}

/** For a worker's own copy. `undefined` stands for what the process started with. */
function current() {
  if (variables === undefined && !(thread.variables instanceof SharedVariables)) return thread.variables;
  void process.env;
  renew();
  return Object.entries(variables);
}

function share() {
  void process.env;
  if (shared === undefined) startSharing(new SharedVariables(binding("workers").shareVariables(Object.entries(variables))));
  return shared;
}

/** Has native addons see the main thread's `process.env`, as it is now and as it changes. */
function exposeToAddons() {
  if (thread.id !== 0) return;
  isExposed = true;
  if (variables === undefined) return;
  const [wanted, real] = [new Map(current()), new Map(binding("process").environment())];
  for (const name of new Set([...wanted.keys(), ...real.keys()])) {
    if (wanted.get(name) !== real.get(name)) binding("addons").setVariable(name, wanted.get(name));
  }
}

module.exports = { createEnvironment, current, exposeToAddons, share, watchReads, hasBeenRead: () => variables !== undefined, timeZone: () => variables?.TZ };
