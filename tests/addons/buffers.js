const assert = require("assert");
const { addon, fails, same } = require("./support");

const tests = [addon.is_arraybuffer, addon.is_shared, addon.is_typedarray, addon.is_dataview, addon.is_buffer];
const kindsOf = (value) => tests.map((test) => Number(test(value))).join("");
same([new ArrayBuffer(1), new SharedArrayBuffer(1), new Int32Array(1), new DataView(new ArrayBuffer(1)), "text"].map(kindsOf), ["10000", "01000", "00101", "00011", "00000"]);

for (const length of [0, 3, 1 << 20]) {
  const expected = Buffer.alloc(length, 7);
  same([Buffer.from(addon.filled(0, length)), Buffer.from(addon.filled(1, length)), addon.filled(2, length)], [expected, expected, expected]);
}
same(addon.create_buffer_copy(), Buffer.from("copy"));
for (const made of [addon.create_external_buffer(), addon.create_external_arraybuffer(), addon.external_shared()]) same(`${Buffer.from(made)}`, "external");
same(kindsOf(addon.external_shared()), "01000");
const borrowed = addon.create_external_arraybuffer();
assert.throws(() => structuredClone(borrowed, { transfer: [borrowed] }), { name: "DataCloneError" });

const buffer = new ArrayBuffer(64);
const [start] = addon.arraybuffer_info(buffer);
const CLASSES = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array, Float16Array];
CLASSES.forEach((Class, type) => {
  const view = addon.create_typedarray(type, 2, buffer, 8);
  same([view.constructor, addon.view_info(view), addon.buffer_info(view)], [Class, [type, 2, start + 8n, buffer, 8], [start + 8n, view.byteLength]]);
});
same(addon.view_info(addon.create_dataview(3, buffer, 5)), [-1, 3, start + 5n, buffer, 5]);
same([addon.buffer_info(addon.buffer_from(buffer, 64, 0)), Buffer.isBuffer(addon.buffer_from(buffer, 1, 2))], [[start + 64n, 0], true]);
fails(addon.create_typedarray(5, 1, buffer, 2), "generic_failure", "ERR_NAPI_INVALID_TYPEDARRAY_ALIGNMENT");
fails(addon.create_typedarray(5, 17, buffer, 0), "generic_failure", "ERR_NAPI_INVALID_TYPEDARRAY_LENGTH");
fails(addon.create_typedarray(99, 1, buffer, 0), "invalid_arg");
fails(addon.create_dataview(60, buffer, 5), "pending_exception", "ERR_NAPI_INVALID_DATAVIEW_ARGS");
fails(addon.buffer_from(buffer, 60, 5), "ok", "ERR_OUT_OF_RANGE");
fails(addon.arraybuffer_info(new Uint8Array(1)), "invalid_arg");
fails(addon.buffer_info(buffer), "invalid_arg");

// An address stays good through collections, growing and waiting.
for (const [store, change] of [
  [new ArrayBuffer(8), gc],
  [new ArrayBuffer(8, { maxByteLength: 1 << 20 }), (store) => store.resize(1 << 20)],
  [new SharedArrayBuffer(8), (store) => Atomics.wait(new Int32Array(store), 0, 0, 1)],
]) {
  const view = new Uint8Array(store, 1);
  const [address] = addon.buffer_info(view);
  change(store);
  addon.poke(address, 9);
  same(view[0], 9);
}

const view = new Uint8Array(buffer, 8);
same([addon.is_detached_arraybuffer(buffer), addon.detach_arraybuffer(buffer), addon.is_detached_arraybuffer(buffer)], [false, undefined, true]);
same([addon.arraybuffer_info(buffer), addon.buffer_info(view)[1]], [[0n, 0], 0]);
fails(addon.detach_arraybuffer(view), "arraybuffer_expected");
