// Loading native addons, and the part of Node-API that is best said in JavaScript. The rest is the `napi` crate.

const native = binding("addons");
const { Buffer } = require("internal/buffer/buffer");
const { markAsUntransferable } = require("internal/clone/clone");
const { check, codedError, validate } = require("internal/errors");
const loop = require("internal/loop");
const options = require("internal/options");
const { state: snapshot } = require("internal/snapshot/state");
const { invoke } = require("internal/ticks");
const { handleUncaught } = require("internal/uncaught");
const { kindOf } = require("internal/util/kinds");

/** The bits of `napi_key_filter`. */
const [ONLY_WRITABLE, ONLY_ENUMERABLE, ONLY_CONFIGURABLE, SKIP_STRINGS, SKIP_SYMBOLS] = [1, 2, 4, 8, 16];
const MAX_ARRAY_INDEX = 2 ** 32 - 2;

/** @type {InstanceType<typeof loop.Hold> | undefined} It is made with the first addon. */
let hold;

function passes(filter, key, { writable = true, enumerable, configurable }) {
  const failed = (writable ? 0 : ONLY_WRITABLE) | (enumerable ? 0 : ONLY_ENUMERABLE) | (configurable ? 0 : ONLY_CONFIGURABLE);
  return (filter & (failed | (typeof key === "symbol" ? SKIP_SYMBOLS : SKIP_STRINGS))) === 0;
}

const isArrayIndex = (key) => typeof key === "string" && `${key >>> 0}` === key && key <= MAX_ARRAY_INDEX;

/** A key that an object has hides the same key of its prototypes, even if the filter leaves it out. */
function keysOf(object, isOwnOnly, filter, keepsNumbers) {
  const [keys, seen] = [[], new Set()];
  for (let holder = object; holder !== null; holder = isOwnOnly ? null : Object.getPrototypeOf(holder)) {
    for (const key of Reflect.ownKeys(holder)) {
      if (seen.has(key)) continue;
      seen.add(key);
      const descriptor = Reflect.getOwnPropertyDescriptor(holder, key);
      if (descriptor !== undefined && passes(filter, key, descriptor)) keys.push(keepsNumbers && isArrayIndex(key) ? Number(key) : key);
    }
  }
  return keys;
}

/** Gives a class's prototype the property of each holder. They come before its `constructor`. */
function addMembers(prototype, holders) {
  const [members, own] = [{ __proto__: null }, Object.getOwnPropertyDescriptor(prototype, "constructor")];
  for (const holder of holders) Object.assign(members, Object.getOwnPropertyDescriptors(holder));
  members.constructor ??= own;
  delete prototype.constructor;
  Object.defineProperties(prototype, members);
}

/** For an exception that the callback of a thread-safe function has left pending, in an addon from before version 10. */
function excuse(error) {
  if (options.has("force-node-api-uncaught-exceptions-policy")) throw error;
  const message = "An exception in a Node-API callback was ignored. With --force-node-api-uncaught-exceptions-policy it is an uncaught exception.";
  require("process").emitWarning(message, "DeprecationWarning", "DEP0168");
}

function runMessages() {
  for (let left = native.countMessages(); left > 0; left--) invoke(native.runNextMessage);
}

/** What the `napi` crate calls and constructs, by name. */
const library = {
  ...require("internal/addon_watchers"),
  addMembers, excuse, keysOf, markAsUntransferable, runMessages,
  ArrayBuffer, SharedArrayBuffer, DataView, Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array,
  Float16Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array, Symbol,
  Buffer: Buffer[Symbol.species],
  symbolFor: Symbol.for,
  create: Object.create,
  freeze: Object.freeze,
  seal: Object.seal,
  // As in Node, no trap runs.
  getPrototypeOf: (object) => (kindOf(object) === "Proxy" ? null : Object.getPrototypeOf(object)),
  setPrototypeOf: Object.setPrototypeOf,
  newExternal() {
    const external = { __proto__: null };
    binding("cloning").markAsHost(external);
    return Object.preventExtensions(external);
  },
  newDate: (time) => new Date(time),
  timeOf: (date) => Date.prototype.getTime.call(date),
  withResolvers: () => Promise.withResolvers(),
  reportUncaught: (error) => handleUncaught(error, undefined),
  holdLoop(isHeld) {
    loop.sizePool();
    hold.active = isHeld;
  },
};

function setUp() {
  check(loop.prepare(), "dlopen");
  const fd = check(native.setUp(library, require("process").versions.node.split(".").map(Number)), "dlopen");
  hold = new loop.Hold();
  require("internal/process/exit").addons.shutDown = native.shutDown;
  require("internal/process/environment").exposeToAddons();
  check(loop.watch(fd, runMessages), "dlopen");
}

/** `process.dlopen` */
function dlopen(module, filename, flags = require("os").constants.dlopen.RTLD_LAZY) {
  if (options.has("no-addons")) throw codedError(Error, "ERR_DLOPEN_DISABLED", "Cannot load native addon because loading addons is disabled.");
  if (arguments.length < 2) throw codedError(TypeError, "ERR_MISSING_ARGS", "process.dlopen needs at least 2 arguments");
  validate.integer(flags, "flags", -(2 ** 31), 2 ** 31 - 1);
  const [path, exports] = [`${filename}`, validate.object(module, "module").exports];
  if (exports == null) throw new TypeError("The module has no exports for the addon to fill in");
  if (snapshot.isBuilding) require("internal/snapshot/build").fail(`it would hold the native addon ${path}\nLoad that after the restore.`);
  if (hold === undefined) setUp();
  const result = native.load(path, require("url").pathToFileURL(path).href, flags, Object(exports));
  if (result !== exports) module.exports = result;
}

module.exports = { dlopen };
