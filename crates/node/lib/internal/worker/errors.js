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
function propertiesOf(error, packed) {
  const properties = new Map();
  for (let holder = error; holder !== null && holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
    if (TYPES.some((Type) => Type.prototype === holder)) break;
    for (const key of Object.getOwnPropertyNames(holder)) {
      try {
        const value = error[key];
        if (typeof value === "function" || properties.has(key)) continue;
        properties.set(key, [packError(value, packed), Object.getOwnPropertyDescriptor(holder, key).enumerable]);
      } catch {
        // A property whose getter throws is left out.
      }
    }
  }
  return properties;
}

/** `packed` has the errors that have been met, so one that is shared or in a cycle is packed once. */
function packError(value, packed = new Map()) {
  if (packed.has(value)) return packed.get(value);
  if (Error.isError(value)) {
    const record = {};
    packed.set(value, record);
    record.properties = propertiesOf(value, packed);
    record.type = TYPES.findIndex((Type) => value instanceof Type || record.properties.get("name")?.[0].value === Type.name);
    return record;
  }
  if (typeof value === "symbol") return { symbol: value.description ?? "" };
  return { value: isCloneable(value) ? value : require("internal/inspect/inspect").inspect(value) };
}

function unpackError(record, unpacked = new Map()) {
  const { type, properties, symbol, value } = record;
  if (unpacked.has(record)) return unpacked.get(record);
  if (properties === undefined) return symbol === undefined ? value : Symbol.for(symbol);
  const error = Object.setPrototypeOf(new Error(), TYPES.at(type).prototype);
  unpacked.set(record, error);
  delete error.stack;
  for (const [key, [packed, enumerable]] of properties) {
    Object.defineProperty(error, key, { value: unpackError(packed, unpacked), enumerable, writable: true, configurable: true });
  }
  return error;
}

module.exports = { packError, unpackError };
