// The methods that work in bulk must give what working one element at a time gives.

const TYPES = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float16Array, Float32Array, Float64Array];
const NUMBERS = [0, -0, 1, -1, 0.5, 1.5, 2.5, -129, 255.5, 65536, 2 ** 31, -(2 ** 31) - 1, 2 ** 32 + 5, 2 ** 63, 2 ** 64 + 4096, -1e300, NaN, Infinity];
const mixed = Array.from({ length: 150 }, (_, index) => (index < 70 ? index - 35 : NUMBERS[index % NUMBERS.length]));

function oneByOne(Type, source) {
  const target = new Type(source.length);
  for (let index = 0; index < source.length; index++) target[index] = source[index];
  return [...target];
}

test("converting to a typed array", () => {
  for (const To of TYPES) {
    for (const source of [mixed, [...mixed, "7", , 3], ...TYPES.map((From) => new From(mixed))]) {
      const target = new To(source.length + 3);
      target.set(source, 3);
      same([...target], [0, 0, 0, ...oneByOne(To, source)]);
    }
  }
});

test("a typed array's with and searches", () => {
  same([...Float64Array.of(1, 2).with(-1, 0.5)], [1, 0.5]);
  same([...BigInt64Array.of(1n, 2n).with(0, -3n)], [-3n, 2n]);
  const bytes = Int8Array.of(1, -1, 2, -1);
  same([bytes.indexOf(-1), bytes.lastIndexOf(-1), bytes.indexOf(-1, 2), bytes.indexOf(255)], [1, 3, 3, -1]);
});

test("copies of arrays have no holes", () => {
  same([1, 2, 3].toSpliced(1, 1, "a", "b"), [1, "a", "b", 3]);
  same([1, 2, 3].toSpliced(0), []);
  same([1, 2, 3].toReversed(), [3, 2, 1]);
  same([1, 2, 3].with(-1, 0), [1, 2, 0]);
  for (const copy of [[1, , 3].toReversed(), [1, , 3].with(0, 0), [1, , 3].toSpliced(0, 1, 0)]) same(Object.keys(copy), ["0", "1", "2"]);
  const shrinking = [1, 2, 3];
  same(shrinking.with({ valueOf: () => (shrinking.pop(), 0) }, 9), [9, 2, undefined]);
});

test("base64 and hexadecimal stop where the room or the digits do", () => {
  const target = new Uint8Array(7);
  same(target.setFromBase64("AQIDBAUGBwgJCgsM"), { read: 8, written: 6 });
  same([...Uint8Array.fromBase64("AQID BAUG Bw==")], [1, 2, 3, 4, 5, 6, 7]);
  throws(() => Uint8Array.fromBase64("AQ==AQID"), SyntaxError);
  throws(() => Uint8Array.fromBase64("-_-_AQID"), SyntaxError);
  throws(() => Uint8Array.fromHex("0x01"), SyntaxError);
  throws(() => target.setFromHex("ffzz"), SyntaxError);
  same([...target], [255, 2, 3, 4, 5, 6, 0]);
});

test("surrogates at the edge of a block", () => {
  for (let length = 60; length < 68; length++) {
    const start = "Я".repeat(length);
    same([`${start}😀${start}`.isWellFormed(), `${start}\ud83d${start}`.isWellFormed()], [true, false]);
    same(`${start}\ud83d𐐀É`.toLowerCase(), `${"я".repeat(length)}\ud83d𐐨é`);
  }
  same("ÿµß".toUpperCase(), "ŸΜSS");
});
