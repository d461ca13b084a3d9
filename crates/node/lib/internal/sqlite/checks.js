// The errors of `node:sqlite`, and the checks of its arguments. Node words both otherwise than in its other modules.

const native = binding("sqlite");
const { codedError } = require("internal/errors");
const { isUint8Array } = require("internal/util/types");

const Code = { OK: 0, ERROR: 1, ABORT: 4, BUSY: 5, LOCKED: 6, MISUSE: 21, DONE: 101 };

const invalidState = (message) => codedError(Error, "ERR_INVALID_STATE", message);
const wrongType = (message) => codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
const wrongValue = (message) => codedError(TypeError, "ERR_INVALID_ARG_VALUE", message);

function sqliteError(errcode, message = undefined) {
  const errstr = native.describe(errcode);
  const error = new Error(message ?? errstr);
  Error.captureStackTrace(error, sqliteError);
  return Object.assign(error, { code: "ERR_SQLITE_ERROR", errcode, errstr });
}

/** Gives the result of a binding that leaves no message with its connection, or throws for its failure. */
function checkCode(result) {
  if (typeof result === "number" && result < 0) throw sqliteError(-result);
  return result;
}

const checker = (kind, isRight) => (value, name) => {
  if (!isRight(value)) throw wrongType(`The "${name}" argument must be ${kind}.`);
  return value;
};

/** Each takes a value and its name, and gives the value back or throws. */
const expect = {
  array: checker("an array", Array.isArray),
  boolean: checker("a boolean", (value) => typeof value === "boolean"),
  bytes: checker("a Uint8Array", isUint8Array),
  function: checker("a function", (value) => typeof value === "function"),
  integer: checker("an integer", (value) => typeof value === "number" && value === (value | 0)),
  object: checker("an object", (value) => Object(value) === value),
  /** SQLite would take a null character for the end, and silently drop the rest. */
  string(value, name) {
    if (typeof value !== "string") throw wrongType(`The "${name}" argument must be a string.`);
    if (value.includes("\0")) throw wrongValue(`The "${name}" argument must not contain null bytes.`);
    return value;
  },
};

/**
 * Gives the defaults, with each that the options set replaced. A default's type is the one that its option must have. For an option
 * with no default, `kinds` names its check.
 */
function readOptions(options = {}, defaults = {}, kinds = {}) {
  expect.object(options, "options");
  const settings = { __proto__: null, ...defaults };
  for (const name of Object.keys({ ...defaults, ...kinds })) {
    const [value, kind] = [options[name], kinds[name] ?? typeof defaults[name]];
    if (value !== undefined) settings[name] = expect[kind === "number" ? "integer" : kind](value, `options.${name}`);
  }
  return settings;
}

/** A URL stays one, since SQLite reads settings from its query. */
function toLocation(path) {
  const isUrl = typeof path?.href === "string";
  const location = isUrl ? path.href : path;
  if (!(typeof location === "string" ? !location.includes("\0") : isUint8Array(location) && !location.includes(0))) {
    throw wrongType('The "path" argument must be a string, Uint8Array, or URL without null bytes.');
  }
  if (isUrl && !location.startsWith("file:")) throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file:");
  return isUint8Array(location) ? Uint8Array.from(location) : location;
}

/** What the module passes to the constructors that programs may not call. */
const PRIVATE = Symbol("private");

function checkConstruction(key) {
  if (key !== PRIVATE) throw codedError(Error, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
}

module.exports = { Code, PRIVATE, checkCode, checkConstruction, expect, invalidState, readOptions, sqliteError, toLocation, wrongType, wrongValue };
