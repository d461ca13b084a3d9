// What a worker has thrown, on its way to the parent. A plain clone would lose an error's name, code and other properties.

const { structuredClone } = require("internal/clone/clone");

const TYPES = [AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, Error];

function isCloneable(value) {
  try {
    structuredClone(value);
    return true;
  } catch {
    return false;
  }
}

/** Its own properties and those that its classes give it, each with whether it is enumerable. */
function propertiesOf(error, outer) {
  const properties = new Map();
  for (let holder = error; holder !== null && holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
    if (TYPES.some((Type) => Type.prototype === holder)) break;
    for (const key of Object.getOwnPropertyNames(holder)) {
      try {
        const value = error[key];
        if (typeof value === "function" || properties.has(key) || outer.includes(value)) continue;
        properties.set(key, [packError(value, outer), Object.getOwnPropertyDescriptor(holder, key).enumerable]);
      } catch {
        // A property whose getter throws is left out.
      }
    }
  }
  return properties;
}

/** `outer` has the errors that this one is a property of. */
function packError(value, outer = []) {
  if (Error.isError(value)) {
    const properties = propertiesOf(value, [...outer, value]);
    return { type: TYPES.findIndex((Type) => value instanceof Type || properties.get("name")?.[0].value === Type.name), properties };
  }
  if (typeof value === "symbol") return { symbol: value.description ?? "" };
  return { value: isCloneable(value) ? value : require("internal/inspect/inspect").inspect(value) };
}

function unpackError({ type, properties, symbol, value }) {
  if (properties === undefined) return symbol === undefined ? value : Symbol.for(symbol);
  const error = Object.setPrototypeOf(new Error(), TYPES.at(type).prototype);
  delete error.stack;
  for (const [key, [packed, enumerable]] of properties) {
    Object.defineProperty(error, key, { value: unpackError(packed), enumerable, writable: true, configurable: true });
  }
  return error;
}

module.exports = { packError, unpackError };
