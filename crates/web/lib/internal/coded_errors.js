// Errors with Node's codes, and the checks of arguments that throw them.

const inspect = (value, options) => require("internal/inspect/inspect").inspect(value, options);

/** An error whose stack shows its code, as in "TypeError [ERR_INVALID_ARG_TYPE]: …". */
function codedError(Type, code, message, properties) {
  const error = new Type(message);
  Object.defineProperty(error, "name", { value: `${Type.name} [${code}]`, configurable: true });
  Error.captureStackTrace(error, codedError);
  void error.stack;
  delete error.name;
  Object.defineProperty(error, "toString", { value: showWithCode, writable: true, configurable: true });
  return Object.assign(error, { code }, properties);
}

function showWithCode() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** The error for a feature of Node that Glowplug does not have. */
function unsupported(feature) {
  return codedError(Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", `Glowplug does not have ${feature}`);
}

const shorten = (text, most) => (text.length > most + 3 ? `${text.slice(0, most)}...` : text);

function received(value) {
  if (value == null) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  return `type ${typeof value} (${inspect(typeof value === "string" ? shorten(value, 25) : value)})`;
}

const role = (name) => (name.includes(".") ? "property" : "argument");

/** `expected` completes "must be": "of type string", "an instance of Buffer or Uint8Array". */
function invalidType(name, expected, value) {
  const subject = name.endsWith(" argument") ? name : `"${name}" ${role(name)}`;
  return codedError(TypeError, "ERR_INVALID_ARG_TYPE", `The ${subject} must be ${expected}. Received ${received(value)}`);
}

function invalidValue(name, value, reason = "is invalid") {
  return codedError(TypeError, "ERR_INVALID_ARG_VALUE", `The ${role(name)} '${name}' ${reason}. Received ${shorten(inspect(value), 128)}`);
}

function outOfRange(name, range, value) {
  const isLarge = (typeof value === "bigint" || Number.isInteger(value)) && (value > 2 ** 32 || value < -(2 ** 32));
  const shown = isLarge ? inspect(value).replace(/\B(?=(\d{3})+n?$)/g, "_") : inspect(value);
  return codedError(RangeError, "ERR_OUT_OF_RANGE", `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`);
}

class AbortError extends Error {
  constructor(message = "The operation was aborted", options = undefined) {
    super(message, options);
    this.code = "ABORT_ERR";
    this.name = "AbortError";
  }
}

function refuseType(value, name, type) {
  throw invalidType(name, `of type ${type}`, value);
}

/** Each takes a value and its name, and gives the value back or throws. */
const validate = {
  string: (value, name) => (typeof value === "string" ? value : refuseType(value, name, "string")),
  number: (value, name) => (typeof value === "number" ? value : refuseType(value, name, "number")),
  boolean: (value, name) => (typeof value === "boolean" ? value : refuseType(value, name, "boolean")),
  function: (value, name) => (typeof value === "function" ? value : refuseType(value, name, "function")),
  object(value, name) {
    if (typeof value !== "object" || value === null || Array.isArray(value)) throw invalidType(name, "of type object", value);
    return value;
  },
  array(value, name) {
    if (!Array.isArray(value)) throw invalidType(name, "an instance of Array", value);
    return value;
  },
  integer(value, name, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER) {
    if (!Number.isInteger(validate.number(value, name))) throw outOfRange(name, "an integer", value);
    if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
    return value;
  },
  oneOf(value, name, choices) {
    if (!choices.includes(value)) throw invalidValue(name, value, `must be one of: ${choices.map((choice) => inspect(choice)).join(", ")}`);
    return value;
  },
  /** It may be missing. */
  abortSignal(value, name) {
    if (value !== undefined && (typeof value !== "object" || value === null || !("aborted" in value))) {
      throw invalidType(name, "an instance of AbortSignal", value);
    }
    return value;
  },
};

module.exports = { AbortError, codedError, invalidType, invalidValue, outOfRange, received, unsupported, validate };
