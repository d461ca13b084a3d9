// `inspect` shows what weak collections and iterators hold.

const assert = require("node:assert/strict");
const { inspect } = require("node:util");

const [first, second] = [{ a: 1 }, { b: 2 }];
const [map, set] = [new WeakMap([[second, 2], [first, "one"]]), new WeakSet([second, first])];
assert.equal(inspect(map), "WeakMap { <items unknown> }");
assert.equal(inspect(map, { showHidden: true }), "WeakMap { { a: 1 } => 'one', { b: 2 } => 2 }");
assert.equal(inspect(set, { showHidden: true }), "WeakSet { { a: 1 }, { b: 2 } }");
assert.equal(inspect(set, { showHidden: true, maxArrayLength: 0 }), "WeakSet { ... 2 more items }");
assert.deepEqual([map.has(first), set.has(second)], [true, true]);

const names = new URLSearchParams("a=1&b=2&c=3").keys();
names.next();
assert.equal(inspect(names), "URLSearchParams Iterator { 'b', 'c' }");
assert.deepEqual([...names], ["b", "c"]);
