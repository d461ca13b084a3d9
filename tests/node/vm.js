const assert = require("node:assert/strict");
const vm = require("node:vm");

const sandbox = vm.createContext({ given: 1 });
vm.runInContext("var declared = given + 1; assigned = 3; function read() { return given; } let hidden = 4;", sandbox);
assert.deepEqual(Object.keys(sandbox).sort(), ["assigned", "declared", "given", "read"]);
sandbox.given = 10;
assert.deepEqual([sandbox.declared, sandbox.read(), vm.runInContext("hidden + this.given + globalThis.assigned", sandbox)], [2, 10, 17]);
assert.equal(vm.runInContext("typeof process + typeof require + typeof undefined", sandbox), "undefined".repeat(3));
assert.equal(vm.runInContext("for (var turn = 0; turn < 2000; ) turn++; delete assigned", sandbox), true);
assert.deepEqual([sandbox.turn, "assigned" in sandbox], [2000, false]);

const foreign = vm.runInNewContext("[]");
assert.ok(Array.isArray(foreign) && !(foreign instanceof Array));
const counter = new vm.Script("count += 1");
assert.deepEqual([counter.runInNewContext({ count: 1 }), counter.runInNewContext({ count: 5 })], [2, 6]);
assert.equal(vm.runInThisContext("process"), process);
assert.equal(vm.compileFunction("return a * b", ["a", "b"])(6, 7), 42);
assert.throws(() => vm.runInThisContext("null.x", { filename: "named.js", lineOffset: 4 }), { stack: /named\.js:5/ });
assert.throws(() => new vm.Script("}"), SyntaxError);
assert.throws(() => vm.runInContext("1", {}), { code: "ERR_INVALID_ARG_TYPE" });

// Node aborts on this.
if (process.versions.glowplug) assert.throws(() => vm.compileFunction("", ["a) {} (function ("]), { code: "ERR_INVALID_ARG_VALUE" });
