// Typed arrays' paths over raw bytes, held to what arrays do.

const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float16Array, Float32Array, Float64Array];
const values = [3, -0, NaN, -1, 0, 255, -Infinity, 0.5, 2 ** 31, -129, Infinity, 65536.5, -NaN, 3];

test("a typed array that is sorted in pieces", () => {
  const count = 600000, list = new Int32Array(count).fill(1);
  for (let index = 0; index < count; index += 1000) list[index] = ((index * 7) % count) - count;
  list.sort();
  for (let index = 0; index < 600; index++) same(list[index], index * 1000 - count);
  same([list[600], list.at(-1)], [1, 1]);
});

test("sorting and searching", () => {
  const order = (left, right) => (left !== left) - (right !== right) || (left === right ? Object.is(right, -0) - Object.is(left, -0) : left < right ? -1 : left > right ? 1 : 0);
  for (const Type of types) {
    const view = new Type(values), array = [...view];
    same([...view.toSorted()], array.toSorted(order));
    for (const wanted of [...values, "3", undefined, 3n]) {
      for (const method of ["indexOf", "lastIndexOf", "includes"]) same(view[method](wanted), array[method](wanted));
    }
  }
  same([...new BigInt64Array([1n, -(2n ** 63n), 0n]).sort()], [-(2n ** 63n), 0n, 1n]);
  same(new BigUint64Array([2n ** 64n - 1n]).indexOf(-1n), -1);
});

test("copying between types, within one buffer too", () => {
  for (const From of types) {
    for (const To of types) {
      const expected = [...new To([...new From(values)])];
      same([...new To(new From(values))], expected);
      const buffer = new ArrayBuffer(256), source = new From(buffer, 0, values.length), target = new To(buffer, 8, values.length);
      source.set(values);
      target.set(source);
      same([...target], expected);
    }
  }
});

test("a long array of integers with something else in it", () => {
  for (const odd of [0, 63, 64, 150]) {
    const source = Array.from({ length: 200 }, (_, index) => index * 700 - 3), target = new Int16Array(203);
    source[odd] = { valueOf: () => ((source[199] = 9), 1.5) };
    target.set(source, 3);
    same([...target], [0, 0, 0, ...source.map((value) => (value << 16) >> 16)]);
  }
});

test("a transferred buffer keeps its bytes, and its old views lose them", () => {
  const old = new Uint8Array([1, 2, 3]), moved = new Uint8Array(old.buffer.transfer());
  gc();
  same([old.length, old[0], [...moved], [...new Uint8Array(moved.buffer.transfer(5))]], [0, undefined, [1, 2, 3], [1, 2, 3, 0, 0]]);
  const resizable = new ArrayBuffer(4, { maxByteLength: 8 });
  new Uint8Array(resizable).fill(7);
  const shorter = resizable.transfer(2);
  shorter.resize(4);
  same([...new Uint8Array(shorter)], [7, 7, 0, 0]);
});

test("a data view's byte order", () => {
  const view = new DataView(new ArrayBuffer(9), 1);
  view.setInt16(0, -2);
  view.setFloat32(4, 1.5, true);
  same([new Uint8Array(view.buffer).toHex(), view.getUint16(0, true), view.getBigInt64(0)], ["00fffe00000000c03f", 0xfeff, -562949953372097n]);
  throws(() => view.getInt32(5), RangeError, "Offset is outside the bounds of the DataView");
});

test("base64 goes there and back", () => {
  for (let length = 0; length < 8; length++) {
    const bytes = Uint8Array.from({ length }, (_, index) => 251 + index * 37);
    same([...Uint8Array.fromBase64(bytes.toBase64(), { lastChunkHandling: "strict" })], [...bytes]);
    same([...Uint8Array.fromBase64(bytes.toBase64({ alphabet: "base64url", omitPadding: true }), { alphabet: "base64url" })], [...bytes]);
  }
});

test("waiters wake in order", async () => {
  const cells = new Int32Array(new SharedArrayBuffer(8)), woken = [];
  for (const [name, index] of [["first", 0], ["other", 1], ["second", 0]]) Atomics.waitAsync(cells, index, 0).value.then((how) => woken.push(`${name} ${how}`));
  same([Atomics.notify(cells, 0, 1), Atomics.notify(cells, 0), Atomics.notify(cells, 0)], [1, 1, 0]);
  await null;
  same(woken, ["first ok", "second ok"]);
});

/** A buffer of the first size is a cell, and one of the second is mapped. */
const SIZES = [64, 400000];

test("running code sees its own buffer change, and no other's change concerns it", () => {
  for (const size of SIZES) {
    const outcomes = Function(`
      const buffer = new ArrayBuffer(${size}, { maxByteLength: ${2 * size} }), tracking = new Int32Array(buffer), fixed = new Int32Array(buffer, 8, 4);
      tracking.fill(1);
      function look(change) {
        let sum = 0;
        for (let turn = 0; turn < 60; turn++) {
          if (turn === 40) change();
          sum += (tracking[3] ?? 100) + (fixed[3] ?? 1000);
        }
        return [sum, tracking.length];
      }
      const changes = [() => new ArrayBuffer(8).transfer(), () => buffer.resize(16), () => buffer.resize(${size} + 8), () => buffer.transfer()];
      return changes.map(look)`)();
    same(outcomes, [[120, size / 4], [80 + 20 * 1001, 4], [40 * 1001 + 20, size / 4 + 2], [40 + 20 * 1100, 0]]);
  }
});

test("what a buffer drops by shrinking comes back as zeros", () => {
  for (const size of SIZES) {
    const bytes = new Uint8Array(new ArrayBuffer(size, { maxByteLength: size })).fill(1);
    bytes.buffer.resize(5);
    bytes.buffer.resize(size);
    same([bytes.lastIndexOf(1), bytes.length], [4, size]);
  }
});

test("a buffer's maximum length costs nothing until it is used", () => {
  const bytes = new Uint8Array(new ArrayBuffer(0, { maxByteLength: 2 ** 32 }));
  bytes.buffer.resize(3);
  same([...bytes], [0, 0, 0]);
  throws(() => bytes.buffer.resize(2 ** 32), RangeError, "Array buffer allocation failed");
  same(bytes.length, 3);
});

test("a view keeps its bytes alive", () => {
  const views = SIZES.map((size) => new Uint8Array(size).fill(6).subarray(size - 2));
  gc();
  for (const size of SIZES) new Uint8Array(size).fill(1);
  same(views.map(String), ["6,6", "6,6"]);
});

test("a buffer that gets a dead one's memory starts as zeros", () => {
  for (let turn = 0; turn < 24; turn++) {
    const length = 2 ** 20 - 30_000 * (turn % 5), bytes = new Uint8Array(length);
    same([bytes.indexOf(1), bytes.length], [-1, length]);
    bytes.fill(1);
  }
});

test("a loop over typed arrays takes plain ones later", () => {
  const sum = (list) => { let total = 0; for (let index = 0; index < list.length; index++) total += list[index]; return total; };
  for (let turn = 0; turn < 300; turn++) same(sum(turn > 150 && turn % 2 ? [1, 2, 3, 4] : Uint8Array.of(1, 2, 7)), 10);
});
