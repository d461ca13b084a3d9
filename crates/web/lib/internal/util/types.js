// What the engine made a value as, whatever its prototype or realm.

const { kindOf } = require("internal/util/kinds");

const typedArrayName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag).get;

/** An asynchronous generator function has the tags of both of its sorts. */
function hasTag(value, wanted) {
  const tag = typeof value === "function" && kindOf(value) === "Function" ? value[Symbol.toStringTag] : undefined;
  return tag === wanted || tag === "AsyncGeneratorFunction";
}

const types = {
  isAnyArrayBuffer: (value) => kindOf(value).endsWith("ArrayBuffer"),
  isArrayBufferView: ArrayBuffer.isView,
  isBoxedPrimitive: (value) => kindOf(value).endsWith("Object"),
  isAsyncFunction: (value) => hasTag(value, "AsyncFunction"),
  isGeneratorFunction: (value) => hasTag(value, "GeneratorFunction"),
  isExternal: (value) => require("internal/host").externalAddress(value) !== undefined,
};

const RENAMED = { ArgumentsObject: "Arguments", GeneratorObject: "Generator", ModuleNamespaceObject: "Namespace", NativeError: "Error" };
const KINDS = `ArrayBuffer SharedArrayBuffer DataView TypedArray BigIntObject BooleanObject NumberObject StringObject SymbolObject
  Date RegExp Map MapIterator Set SetIterator WeakMap WeakSet Promise Proxy`.split(/\s+/);
for (const name of [...KINDS, ...Object.keys(RENAMED)]) {
  const kind = RENAMED[name] ?? name;
  types[`is${name}`] = (value) => kindOf(value) === kind;
}
for (const element of "Uint8 Uint8Clamped Uint16 Uint32 Int8 Int16 Int32 Float16 Float32 Float64 BigInt64 BigUint64".split(" ")) {
  const name = `${element}Array`;
  types[`is${name}`] = (value) => typedArrayName.call(value) === name;
}

module.exports = types;
