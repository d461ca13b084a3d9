// What `structuredClone` and `v8.serialize` agree on: which values can be copied, and as what.

const native = binding("inspect");

/** `process.env` is a proxy here, and a plain object to programs. */
function kindOf(value) {
  const kind = native.kindOf(value);
  return kind === "Proxy" && value === process.env ? "Ordinary" : kind;
}

const ERRORS = { __proto__: null, Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const BOXES = { __proto__: null, BooleanObject: Boolean, NumberObject: Number, StringObject: String, BigIntObject: BigInt };
const VIEWS = {
  __proto__: null, Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array,
  DataView, BigInt64Array, BigUint64Array, Float16Array,
};

const unbox = (value, kind) => BOXES[kind].prototype.valueOf.call(value);
const viewType = (view) => VIEWS[view[Symbol.toStringTag]];
const refusalOf = (value) => `${typeof value === "object" ? `#<${value.constructor?.name ?? "Object"}>` : String(value)} could not be cloned.`;

/** The type of an error, and the properties that a copy has. */
function errorParts(error) {
  const parts = { stack: typeof error.stack === "string" ? error.stack : undefined };
  if (Object.hasOwn(error, "message")) parts.message = `${error.message}`;
  if (Object.hasOwn(error, "cause")) parts.cause = error.cause;
  return [ERRORS[error.name] ?? Error, parts];
}

/** Defines rather than assigns, since the key may be `__proto__`. */
const put = (object, key, value, enumerable = true) => {
  if (enumerable && !(key in object)) object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
};

module.exports = { BOXES, ERRORS, VIEWS, errorParts, kindOf, put, refusalOf, unbox, viewType };
