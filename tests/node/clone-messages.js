// A message's objects are written by their layouts, which stored bytes never are.

const assert = require("node:assert/strict");
const v8 = require("node:v8");
const { receiveMessageOnPort } = require("node:worker_threads");

const { port1, port2 } = new MessageChannel();
const send = (value) => (port1.postMessage(value), receiveMessageOnPort(port2).message);
const withKeys = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`key${index}`, index]));

class Point {
  x = 1;
  y = [2];
}
const records = Array.from({ length: 300 }, (_, id) => ({ id, [`k${id % 150}`]: id / 7, "ключ": "знач", tags: [id, -id, undefined, null, 1n], at: new Date(id) }));
const odd = [{}, [], withKeys(40), withKeys(40), withKeys(300), { b: 1, 0: 2 }, JSON.parse('{ "__proto__": 1 }'), Object.assign([1], { extra: 2 }), new Array(3)];
for (const value of [records, odd]) {
  const copy = send(value);
  assert.deepEqual(copy, value);
  assert.deepEqual(copy.map(Object.keys), value.map(Object.keys));
}
assert.deepEqual(send([new Point(), new Point()]), [{ x: 1, y: [2] }, { x: 1, y: [2] }]);

// An object that is met twice is one object, even if that shows only at the end.
const ring = { next: { next: undefined } };
ring.next.next = ring;
const [, first, second, last] = send([records, ring, ring.next, records[7].tags]);
assert.deepEqual([first.next === second, second.next === first, last], [true, true, records[7].tags]);

// A getter may change the object or the array around it.
function changing() {
  const outer = { first: { get spoil() { delete outer.gone; outer.changed = "new"; outer.added = 1; list.pop(); return 0; } }, gone: 1, changed: "old" };
  const list = [outer, { first: 1, gone: 2, changed: 3 }, "dropped"];
  return list;
}
assert.deepEqual(send(changing()), Object.assign([{ first: { spoil: 0 }, changed: "new" }, { first: 1, gone: 2, changed: 3 }], { length: 3 }));

let deep = {};
for (let depth = 0; depth < 1e6; depth++) deep = { deep };
assert.throws(() => send(deep), RangeError);

assert.equal(v8.serialize([{ a: 1 }, { a: 2 }]).toString("hex"), "ff0f41026f22016149027b016f22016149047b01240002");
for (const hex of ["ff0f015f", "ff0f0200", "ff0f0400"]) assert.throws(() => v8.deserialize(Buffer.from(hex, "hex")), /Unable to deserialize/);
