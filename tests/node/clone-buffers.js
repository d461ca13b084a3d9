// Transferring, cloning and deserializing memory.

const assert = require("node:assert/strict");
const v8 = require("node:v8");

const [bystander, sent] = [Buffer.from("unrelated"), Buffer.from("message")];
assert.equal(bystander.buffer, sent.buffer);
const { port1 } = new MessageChannel();
assert.throws(() => structuredClone(sent, { transfer: [sent.buffer] }), { name: "DataCloneError" });
assert.throws(() => port1.postMessage(sent, [sent.buffer]), { name: "DataCloneError" });
port1.close();
for (const method of ["transfer", "transferToFixedLength"]) assert.throws(() => sent.buffer[method](), TypeError);
assert.equal(`${bystander} ${sent}`, "unrelated message");
assert.throws(() => structuredClone(1, { transfer: 1 }), { code: "ERR_INVALID_ARG_TYPE" });

const file = new File(["abc"], "name", { type: "a/b", lastModified: 3 });
const copy = structuredClone(file);
assert.deepEqual([copy === file, copy.size, copy.name, copy.type, copy.lastModified], [false, 3, "name", "a/b", 3]);

const read = (hex) => v8.deserialize(Buffer.from(hex, "hex"));
assert.deepEqual(read("ff0f420201025642000200"), Uint8Array.of(1, 2));
// Two views of one buffer, in an array.
const [first, second] = read("ff0f410242040102030456420001005e015657020200240002");
assert.deepEqual([first, second, first.buffer === second.buffer], [Uint8Array.of(1), Uint16Array.of(0x0403), true]);
const resizable = v8.deserialize(v8.serialize(new ArrayBuffer(1, { maxByteLength: 4 })));
assert.deepEqual([resizable.byteLength, resizable.maxByteLength], [1, 4]);
assert.throws(() => read("ff634902"), /unsupported version/);
// A view past its buffer's end, a buffer larger than its own limit, and an object as a key.
for (const hex of ["ff0f420201025642010200", "ff0f7e02010000", "ff0f6f6f7b0049027b01"]) assert.throws(() => read(hex), /Unable to deserialize/);

// A memory's buffer cannot be transferred, and the attempt takes nothing else in the list.
if (globalThis.WebAssembly) {
  const [{ buffer }, other, channel] = [new WebAssembly.Memory({ initial: 1 }), new ArrayBuffer(4), new MessageChannel()];
  const refusal = { name: "DataCloneError", message: "Cannot transfer object of unsupported type." };
  assert.throws(() => structuredClone(0, { transfer: [other, buffer] }), refusal);
  assert.throws(() => channel.port1.postMessage(0, [other, buffer]), refusal);
  assert.deepEqual([other.byteLength, buffer.byteLength], [4, 65536]);

  const shared = new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true });
  const [memory, own, view, again] = structuredClone([shared, shared.buffer, new Uint8Array(shared.buffer), shared]);
  assert.deepEqual([memory.buffer === own, view.buffer === own, again === memory], [true, true, true]);
  const [earlier, later] = structuredClone([shared.buffer, shared]);
  assert.equal(later.buffer, earlier);
  // Stored bytes can have no memory.
  assert.throws(() => read("ff0f6d02004200"), /Unable to deserialize/);
}
