"use strict";
const { calls, numbers, pairs, records } = require("../inputs.js");

exports.fixed = () => {
  const scope = { o: { a: 1, b: 2 }, f: (x, y) => x + y, symbol: Symbol.for("a"), error: new Error("a"), Point: class {} };
  const { o, f, symbol, error } = scope;
  return {
    Object: {
      ...calls("getPrototypeOf isExtensible isFrozen isSealed", "Object.NAME(o)", scope),
      ...calls("hasOwn getOwnPropertyDescriptor is", "Object.NAME(o, 'a')", scope),
      ...calls("freeze seal preventExtensions", "Object.NAME({ a: i, b: i })"),
      create: () => Object.create(o),
      defineProperty: (i) => Object.defineProperty({}, "a", { value: i }),
      setPrototypeOf: () => Object.setPrototypeOf({}, o),
    },
    "Object.prototype": calls("hasOwnProperty isPrototypeOf propertyIsEnumerable toString toLocaleString valueOf", "o.NAME('a')", scope),
    Reflect: {
      ...calls("get has getOwnPropertyDescriptor getPrototypeOf isExtensible", "Reflect.NAME(o, 'a')", scope),
      ...calls("deleteProperty preventExtensions", "Reflect.NAME({ a: i }, 'a')"),
      apply: (i) => Reflect.apply(f, null, [i, 1]),
      construct: () => Reflect.construct(scope.Point, []),
      defineProperty: (i) => Reflect.defineProperty({}, "a", { value: i }),
      set: (i) => Reflect.set(o, "a", i),
      setPrototypeOf: () => Reflect.setPrototypeOf({}, o),
    },
    "Function.prototype": {
      constructor: (i) => new Function("x", `return x + ${i}`),
      apply: (i) => f.apply(null, [i, 1]),
      bind: (i) => f.bind(null, i),
      call: (i) => f.call(null, i, 1),
      toString: () => f.toString(),
    },
    Proxy: { revocable: () => Proxy.revocable(o, { get: () => 1 }).proxy.a },
    Symbol: { for: () => Symbol.for("a"), keyFor: () => Symbol.keyFor(symbol) },
    "Symbol.prototype": { constructor: () => Symbol("a"), ...calls("toString valueOf", "symbol.NAME()", scope) },
    "Boolean.prototype": calls("toString valueOf", "(i > 1).NAME()"),
    Error: { captureStackTrace: () => Error.captureStackTrace({}), isError: () => Error.isError(error) },
    "Error.prototype": { stack: () => new Error("a").stack, toString: () => error.toString() },
    globalThis: {
      ...calls("Error EvalError RangeError ReferenceError SyntaxError TypeError URIError DOMException", "new NAME('a')"),
      AggregateError: () => new AggregateError([error], "a"),
      SuppressedError: () => new SuppressedError(error, error),
      eval: (i) => (0, eval)(`1 + ${i}`),
    },
  };
};

exports.sized = (n) => {
  const [entries, a, data] = [pairs(n), numbers(n), records(n)];
  const o = Object.fromEntries(entries);
  const [descriptors, json] = [Object.getOwnPropertyDescriptors(o), JSON.stringify(data)];
  return {
    Object: {
      ...calls("keys values entries getOwnPropertyNames getOwnPropertySymbols getOwnPropertyDescriptors", "Object.NAME(o)", { o }),
      "keys of an array": () => Object.keys(a),
      "freeze an array": () => Object.freeze(a.slice()),
      assign: () => Object.assign({}, o),
      defineProperties: () => Object.defineProperties({}, descriptors),
      fromEntries: () => Object.fromEntries(entries),
      groupBy: () => Object.groupBy(a, (x) => (x & 1 ? "odd" : "even")),
    },
    Reflect: { ownKeys: () => Reflect.ownKeys(o) },
    JSON: {
      parse: () => JSON.parse(json),
      "parse with a reviver": () => JSON.parse(json, (_, value) => value),
      stringify: () => JSON.stringify(data),
      "stringify with indentation": () => JSON.stringify(data, null, 2),
      "stringify with a replacer": () => JSON.stringify(data, (_, value) => value),
      rawJSON: () => JSON.rawJSON("123"),
      isRawJSON: () => JSON.isRawJSON(o),
    },
    globalThis: { structuredClone: () => structuredClone(data) },
  };
};
