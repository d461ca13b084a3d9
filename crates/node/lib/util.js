// <https://nodejs.org/api/util.html>

const { showsColors } = require("internal/console/color-depth");
const errno = require("internal/errno");
const { invalidType, outOfRange, unsupported, validate } = require("internal/errors");
const format = require("internal/inspect/format");
const { inspect } = require("internal/inspect/inspect");
const { stripEscapes } = require("internal/inspect/style");
const { defineLazily } = require("internal/lazy");
const { peekAt, print } = require("internal/process/stdio");
const { oncePerProcess } = require("internal/snapshot/state");
const { callSitesBelow } = require("internal/util/call-sites");
const types = require("util/types");
const { callbackify, deprecate, promisify } = require("internal/util/wrappers");

const [DEFAULT_FRAME_COUNT, MAX_FRAME_COUNT] = [10, 200];
/** A shell reports a command that a signal ended as this plus the signal's number. */
const KILLED_BY_SIGNAL = 128;

function inherits(constructor, parent) {
  if (constructor == null) throw invalidType("ctor", "of type function", constructor);
  if (parent == null) throw invalidType("superCtor", "of type function", parent);
  if (parent.prototype === undefined) throw invalidType("superCtor.prototype", "of type object", undefined);
  Object.defineProperty(constructor, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(constructor.prototype, parent.prototype);
}

function debuglog(section, callback) {
  const name = section.toUpperCase();
  const isEnabled = oncePerProcess(() => {
    const patterns = (process.env.NODE_DEBUG ?? "").split(",").filter(Boolean);
    return patterns.some((pattern) => new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`, "i").test(name));
  });
  function log(...values) {
    const notify = callback;
    callback = undefined;
    notify?.(log);
    if (isEnabled()) print(2, `${name} ${process.pid}: ${format.formatWithOptions({ colors: showsColors(peekAt(2)) }, ...values)}\n`);
  }
  return Object.defineProperty(log, "enabled", { get: isEnabled, enumerable: true, configurable: true });
}

function codesFor(name) {
  if (!/^#(?:[\da-f]{3}){1,2}$/i.test(name)) {
    return inspect.colors[name] ?? validate.oneOf(name, "format", Object.getOwnPropertyNames(inspect.colors));
  }
  const channels = name.slice(1).match(name.length === 4 ? /./g : /../g).map((digits) => parseInt(digits.padEnd(2, digits), 16));
  return [`38;2;${channels.join(";")}`, 39];
}

function styleText(names, text, { validateStream = true, stream } = {}) {
  validate.string(text, "text");
  if (validateStream && stream !== undefined && typeof (stream?.write ?? stream?.read) !== "function") {
    throw invalidType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
  }
  const styles = (Array.isArray(names) ? names : [names]).filter((name) => name !== "none").map(codesFor);
  if (validate.boolean(validateStream, "options.validateStream") && !showsColors(stream ?? peekAt(1))) return text;
  // Where styled text inside turns this style off, it is turned on again. Bold and dim share their way off.
  return styles.reduceRight((inner, [on, off]) => {
    const resume = (found, index) => (index + found.length === inner.length ? found : `${off === 22 ? found : ""}\x1b[${on}m`);
    return `\x1b[${on}m${inner.includes("\x1b") ? inner.replaceAll(`\x1b[${off}m`, resume) : inner}\x1b[${off}m`;
  }, text);
}

function describeErrno(number) {
  if (!Number.isSafeInteger(validate.number(number, "err")) || number >= 0) throw outOfRange("err", "a negative integer", number);
  return errno.table().get(number) ?? errno.OTHER_ERRORS.get(number) ?? Array(2).fill(`Unknown system error ${number}`);
}

function getCallSites(count = DEFAULT_FRAME_COUNT, options = undefined) {
  if (typeof count === "object" && options === undefined) [count, options] = [DEFAULT_FRAME_COUNT, validate.object(count, "options")];
  const { sourceMap = process.sourceMapsEnabled } = validate.object(options === undefined ? {} : options, "options");
  const entryAt = validate.boolean(sourceMap, "options.sourceMap") ? require("internal/source_maps/support").entryAt : () => undefined;
  return callSitesBelow(getCallSites, validate.integer(count, "frameCount", 1, MAX_FRAME_COUNT)).map((site) => {
    const place = [site.getFileName() ?? "", site.getLineNumber(), site.getColumnNumber()];
    const entry = entryAt(...place);
    const [scriptName, lineNumber, column] = entry ? [entry.originalSource, entry.originalLine + 1, entry.originalColumn + 1] : place;
    return { __proto__: null, functionName: entry?.name ?? site.getFunctionName() ?? "", scriptName, lineNumber, columnNumber: column, column };
  });
}

function convertProcessSignalToExitCode(name) {
  const { signals } = require("os").constants;
  return KILLED_BY_SIGNAL + signals[validate.oneOf(name, "signalCode", Object.keys(signals))];
}

function markPromiseAsHandled(promise) {
  if (!types.isPromise(promise)) throw invalidType("promise", "an instance of Promise", promise);
  Promise.prototype.then.call(promise, undefined, () => {});
}

function diff(actual, expected) {
  if (actual === expected) return [];
  for (const [name, value] of Object.entries({ actual, expected })) {
    if (Array.isArray(value)) value.forEach((item, index) => validate.string(item, `${name}[${index}]`));
    else validate.string(value, name);
  }
  return require("internal/util/diff").diff(actual, expected);
}

const isDeepEqual = (...args) => require("internal/util/equality").isDeepEqual(...args);

/** Takes away the listener of an `aborted` whose resource has been collected, so that a long-lived signal does not gather them. */
const abortListeners = new FinalizationRegistry((subscription) => subscription[Symbol.dispose]());

function whenAborted(signal, resource) {
  return new Promise((resolve) => {
    const subscription = require("internal/events/target").onAbort(signal, () => {
      abortListeners.unregister(subscription);
      if (resource.deref() !== undefined) resolve();
    });
    abortListeners.register(resource.deref(), subscription, subscription);
  });
}

/** It must not await, since its frame would keep the resource alive. */
async function aborted(signal, resource) {
  validate.abortSignal(signal ?? null, "signal");
  if (Object(resource) !== resource) throw invalidType("resource", "of type object", resource);
  return signal.aborted ? undefined : whenAborted(signal, new WeakRef(resource));
}

module.exports = {
  aborted, callbackify, convertProcessSignalToExitCode, debuglog, deprecate, diff, format, getCallSites, inherits, inspect, markPromiseAsHandled,
  promisify, styleText, types,
  debug: debuglog,
  formatWithOptions: (options, ...values) => format.formatWithOptions(validate.object(options, "inspectOptions"), ...values),
  stripVTControlCharacters: (text) => stripEscapes(validate.string(text, "str")),
  toUSVString: (text) => `${text}`.toWellFormed(),
  getSystemErrorName: (number) => describeErrno(number)[0],
  getSystemErrorMessage: (number) => describeErrno(number)[1],
  getSystemErrorMap: () => new Map([...errno.table(), ...errno.OTHER_ERRORS]),
  isDeepStrictEqual: (left, right, options) => isDeepEqual("strict", left, right, Boolean(options?.skipPrototype ?? options)),
  isPartialDeepStrictEqual: (left, right) => isDeepEqual("partial", left, right),
  setTraceSigInt() {
    throw unsupported("util.setTraceSigInt");
  },
  isArray: Array.isArray,
  _extend: (target, source) => (typeof source === "object" ? Object.assign(target, source) : target),
};

const LOADED_ON_USE = {
  parseArgs: "parse-args", parseEnv: "parse-env", TextDecoder: "text", TextEncoder: "text", MIMEParams: "mime", MIMEType: "mime",
  debounce: "pacing", throttle: "pacing", transferableAbortController: "transferable-signals", transferableAbortSignal: "transferable-signals",
};
for (const [name, file] of Object.entries(LOADED_ON_USE)) defineLazily(module.exports, name, () => require(`internal/util/${file}`)[name]);
