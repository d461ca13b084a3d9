// Functions that wrap other functions.

const { codedError, validate } = require("internal/errors");
const { nextTick } = require("internal/ticks");

const CUSTOM = Symbol.for("nodejs.util.promisify.custom");

function promisify(original) {
  const custom = validate.function(original, "original")[CUSTOM];
  if (custom) return Object.defineProperty(validate.function(custom, "util.promisify.custom"), CUSTOM, { value: custom, configurable: true });
  function promisified(...args) {
    return new Promise((resolve, reject) => original.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value))));
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  Object.defineProperty(promisified, CUSTOM, { value: promisified, configurable: true });
  return Object.defineProperties(promisified, descriptorsOf(original));
}
promisify.custom = CUSTOM;

/** What a wrapper takes over from a function. */
function descriptorsOf(original) {
  const descriptors = Object.getOwnPropertyDescriptors(original);
  for (const key of ["prototype", "arguments", "caller"]) delete descriptors[key];
  return descriptors;
}

function callbackify(original) {
  function callbackified(...args) {
    const callback = validate.function(args.pop(), "last argument").bind(this);
    const asError = (reason) => reason || codedError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value", { reason });
    original.apply(this, args).then((value) => nextTick(callback, null, value), (reason) => nextTick(callback, asError(reason)));
  }
  const descriptors = descriptorsOf(validate.function(original, "original"));
  return Object.defineProperties(callbackified, {
    ...descriptors,
    length: { value: original.length + 1 },
    name: { value: `${original.name}Callbackified` },
  });
}

const warnedCodes = new Set();

function deprecate(original, message, code, { modifyPrototype = true } = {}) {
  if (code !== undefined) validate.string(code, "code");
  let hasWarned = false;
  function deprecated(...args) {
    if (!hasWarned && !warnedCodes.has(code) && !process.noDeprecation) {
      hasWarned = true;
      if (code !== undefined) warnedCodes.add(code);
      process.emitWarning(message, "DeprecationWarning", code, deprecated);
    }
    return new.target ? Reflect.construct(original, args, new.target) : Reflect.apply(original, this, args);
  }
  if (!modifyPrototype) return deprecated;
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.defineProperty(Object.setPrototypeOf(deprecated, original), "length", { value: original.length });
}

module.exports = { callbackify, deprecate, promisify };
