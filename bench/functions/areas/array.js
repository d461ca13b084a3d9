"use strict";
const { calls, drain, list, numbers, words } = require("../inputs.js");

exports.sized = (n) => {
  const [a, scratch, strings, nested] = [numbers(n), numbers(n), words(n), list(n, (i) => [i, i])];
  const set = new Set(a);
  return {
    Array: {
      from: () => Array.from(a),
      "from a set": () => Array.from(set),
      "from a length": () => Array.from({ length: n }, (_, i) => i),
      fromAsync: () => Array.fromAsync(a),
      of: () => Array.of(...a),
      isArray: () => Array.isArray(a),
    },
    "Array.prototype": {
      ...calls("find findIndex findLast findLastIndex some forEach map", "a.NAME((x) => x < 0)", { a }),
      ...calls("every filter", "a.NAME((x) => x >= 0)", { a }),
      ...calls("reduce reduceRight", "a.NAME((sum, x) => sum + x, 0)", { a }),
      ...calls("includes indexOf lastIndexOf", "a.NAME(-1)", { a }),
      ...calls("join toString toLocaleString slice toReversed toSorted", "a.NAME()", { a }),
      ...calls("keys values entries", "drain(a.NAME())", { a, drain }),
      at: (i) => a.at(i & 7),
      concat: () => a.concat(a),
      copyWithin: () => scratch.copyWithin(0, 1),
      fill: (i) => scratch.fill(i),
      flat: () => nested.flat(),
      flatMap: () => nested.flatMap((x) => x),
      "indexOf a string": () => strings.indexOf("absent"),
      "join strings": () => strings.join(", "),
      push: (i) => (scratch.push(i), scratch.pop()),
      pop: () => { const copy = a.slice(); while (copy.length > 0) copy.pop(); return copy; },
      shift: () => { const copy = a.slice(); while (copy.length > 0) copy.shift(); return copy; },
      unshift: (i) => (scratch.unshift(i), scratch.pop()),
      reverse: () => scratch.reverse(),
      sort: () => a.slice().sort((x, y) => x - y),
      "sort strings": () => strings.slice().sort(),
      splice: (i) => (scratch.splice(1, 0, i), scratch.splice(1, 1)),
      toSpliced: () => a.toSpliced(1, 2, 3),
      with: (i) => a.with(1, i),
    },
  };
};
