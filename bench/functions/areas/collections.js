"use strict";
const { calls, drain, list, numbers, pairs } = require("../inputs.js");

exports.sized = (n) => {
  const [a, entries, objects] = [numbers(n), pairs(n), list(n, () => ({}))];
  const scope = { a, drain, objects, map: new Map(entries), set: new Set(a), twin: new Set(a),
    weakMap: new WeakMap(objects.map((key) => [key, 1])), weakSet: new WeakSet(objects) };
  const { map, set, weakMap, weakSet } = scope;
  return {
    Map: { groupBy: () => Map.groupBy(a, (x) => x & 7) },
    "Map.prototype": {
      constructor: () => new Map(entries),
      "constructor from a map": () => new Map(map),
      ...calls("get has set getOrInsert getOrInsertComputed", "map.NAME('key3', drain)", scope),
      ...calls("keys values entries", "drain(map.NAME())", scope),
      delete: (i) => map.set(i, i).delete(i),
      clear: (i) => new Map().set(i, i).clear(),
      forEach: () => map.forEach((x) => x),
    },
    "Set.prototype": {
      constructor: () => new Set(a),
      "constructor from a set": () => new Set(set),
      ...calls("add has", "set.NAME(i & 7)", scope),
      ...calls("values entries", "drain(set.NAME())", scope),
      ...calls("union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom", "set.NAME(twin)", scope),
      delete: (i) => set.add(~i).delete(~i),
      clear: (i) => new Set().add(i).clear(),
      forEach: () => set.forEach((x) => x),
    },
    "WeakMap.prototype": {
      ...calls("get has set getOrInsert getOrInsertComputed", "weakMap.NAME(objects[i & 7], drain)", scope),
      delete: () => weakMap.set(a, 1).delete(a),
    },
    "WeakSet.prototype": {
      constructor: () => new WeakSet(objects),
      ...calls("add has", "weakSet.NAME(objects[i & 7])", scope),
      delete: () => weakSet.add(a).delete(a),
    },
    Iterator: { from: () => drain(Iterator.from(a)), concat: () => drain(Iterator.concat(a, a)),
      zip: () => drain(Iterator.zip([a, a])), zipKeyed: () => drain(Iterator.zipKeyed({ left: a, right: a })) },
    "Iterator.prototype": {
      ...calls("map filter", "drain(a.values().NAME((x) => x & 1))", scope),
      ...calls("find some forEach reduce", "a.values().NAME((x) => x < 0)", scope),
      ...calls("take drop", "drain(a.values().NAME(a.length / 2))", scope),
      every: () => a.values().every((x) => x >= 0),
      flatMap: () => drain(entries.values().flatMap((x) => x)),
      ...calls("chunks windows", "drain(a.values().NAME(4))", scope),
      includes: () => a.values().includes(-1),
      toArray: () => a.values().toArray(),
    },
    Promise: calls("all allSettled any race", "Promise.NAME(a)", scope),
  };
};

exports.fixed = () => {
  const [target, promise, registry] = [{}, Promise.resolve(1), new FinalizationRegistry(() => {})];
  const reference = new WeakRef(target);
  return {
    Promise: {
      resolve: (i) => Promise.resolve(i),
      reject: (i) => Promise.reject(i).catch((x) => x),
      try: (i) => Promise.try(() => i),
      withResolvers: () => Promise.withResolvers(),
    },
    "Promise.prototype": {
      constructor: (i) => new Promise((resolve) => resolve(i)),
      ...calls("then catch finally", "promise.NAME((x) => x)", { promise }),
    },
    "WeakRef.prototype": { constructor: () => new WeakRef(target), deref: () => reference.deref() },
    "FinalizationRegistry.prototype": calls("register unregister", "(registry.register(target, i, target), registry.unregister(target))", { registry, target }),
    "DisposableStack.prototype": {
      ...calls("defer move dispose", "new DisposableStack().NAME(() => i)"),
      adopt: (i) => new DisposableStack().adopt(i, () => i),
      use: () => new DisposableStack().use({ [Symbol.dispose]() {} }),
    },
  };
};
