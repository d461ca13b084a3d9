// What `node:v8` and `node:vm` say of the engine, and may change in it.

const assert = require("node:assert/strict");
const v8 = require("node:v8");
const vm = require("node:vm");

assert.equal(vm.runInNewContext("typeof gc"), "undefined");
v8.setFlagsFromString("--expose_gc");
assert.equal(vm.runInNewContext("typeof gc"), "function");
v8.setFlagsFromString("--no-expose-gc");
assert.equal(vm.runInNewContext("typeof gc"), "undefined");
if (process.versions.glowplug) assert.throws(() => v8.setFlagsFromString("--no-lazy"), { code: "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", message: /--no-lazy/ });

assert.deepEqual(["é", "€"].map(v8.isStringOneByteRepresentation), [true, false]);

const profile = v8.startCpuProfile();
assert.equal(JSON.parse(profile.stop()).nodes[0].callFrame.functionName, "(root)");
assert.equal(profile.stop(), undefined);

vm.measureMemory({ execution: "eager" }).then(({ total }) => assert.ok(total.jsMemoryEstimate > 0));
