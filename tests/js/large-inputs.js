// Inputs large enough to take the paths that keep work in proportion.

const times = (count, item) => Array.from({ length: count }, (_, index) => item(index));

test("the gaps of sparse arrays are stepped over", () => {
  const LAST = 2 ** 32 - 2;
  const sparse = () => Object.assign([], { 1: "a", 5000: ["b"], [2 ** 31 - 1]: "c", [LAST]: "d" });
  same([sparse().join(""), sparse().flat()], ["abcd", ["a", "b", "c", "d"]]);
  same(Object.keys(sparse().reverse()).map(Number), [0, 2 ** 31 - 1, LAST - 5000, LAST - 1]);
  const changing = sparse();
  changing[5000] = { toString: () => ((changing[6000] = "late"), "b") };
  same(changing.join(""), "ablatecd");
});

test("a string that is read between additions", () => {
  for (const piece of ["ab", "é€"]) {
    let text = piece.repeat(600);
    const versions = times(400, (index) => {
      text += index === 300 ? "世" : String(index % 10);
      same(text.at(-1), index === 300 ? "世" : String(index % 10));
      if (index % 7 === 0) same((text + "fork").slice(-5), text.at(-1) + "fork");
      return text;
    });
    versions.forEach((version, index) => same(version, text.slice(0, 1201 + index)));
    same(text.slice(1198, 1212), `${piece}012345678901`);
  }
});

test("weak keys that keep each other alive in no order", () => {
  const [COUNT, maps] = [2003, times(7, () => new WeakMap())];
  const first = (() => {
    const keys = times(COUNT + 1, (index) => (index % 2 ? {} : Symbol()));
    for (const index of times(COUNT, (step) => (step * 787) % COUNT)) maps[index % 7].set(keys[index], keys[index + 1]);
    return keys[0];
  })();
  gc();
  let length = 0;
  for (let key = first; (key = maps[length % 7].get(key)); ) length++;
  same(length, COUNT);
});

test("for-in hides keys along a long chain", () => {
  let object = { hidden: 1, last: 1 };
  for (let index = 0; index < 40; index++) {
    object = Object.create(object, index === 3 ? { hidden: {} } : { [`k${index % 30}`]: { enumerable: true } });
  }
  const keys = [];
  for (const key in object) keys.push(key);
  same([keys.length, new Set(keys).size, keys.at(-1)], [31, 31, "last"]);
});

test("a long chain of conditionals", () => {
  const choose = new Function("a", `return ${times(20_000, (index) => `a === ${index} ? ${-index - 1} : `).join("")}0`);
  same([choose(0), choose(19_999), choose(-1)], [-1, -20_000, 0]);
  same(eval("0 ? 1 : 0 ? 2 : (0 ? 3 : 0) ? 4 : (x) => x ? 5 : 6")(0), 6);
  throws(() => eval("0 ? 1 : () => {} ? 2 : 3"), SyntaxError);
});

test("many handlers in one function", () => {
  const block = (index) => `try { try { if (a === ${index}) throw 1; } finally { n++; } } catch { return n; }`;
  const run = new Function("a", `let n = 0; ${times(500, block).join("")} throw n;`);
  for (let index = 0; index < 500; index += 3) same(run(index), index + 1);
});

test("names that were chosen to collide", () => {
  const slot = (name) => {
    const head = [...name].reduceRight((all, letter) => (all << 8n) | BigInt(letter.charCodeAt(0)), 0n);
    const product = (head ^ 0x243f6a8885a308d3n) * 0x9e3779b97f4a7c15n;
    return Number(((product ^ (product >> 64n)) >> 24n) & 2047n);
  };
  const names = times(6000, (index) => `v${index.toString(36)}_`).filter((name) => slot(name) < 128);
  assert(names.length > 300);
  const declarations = names.map((name, index) => `${name} = ${index}`);
  const read = new Function(`let ${declarations}; return function () { return [${names}, typeof missing]; }`)();
  same(read(), [...names.keys(), "undefined"]);
});

test("BigInts that are worked on in pieces", () => {
  const [large, small, PRIME] = [3n ** 1_400_000n, 7n ** 800_000n + 1n, 1_000_000_007n];
  const product = large * small;
  same(product % PRIME, ((large % PRIME) * (small % PRIME)) % PRIME);
  assert((product - 1n) / small === large - 1n && (-product - 5n) % small === -5n);
  const digits = `9${"0".repeat(400_000)}${"12345".repeat(50_000)}`;
  assert(String(BigInt(digits)) === digits);
  same((1n << (2n ** 25n)) >> (2n ** 25n - 1n), 2n);
  for (const tooLarge of [() => 1n << (2n ** 30n), () => 3n ** 700_000_000n]) throws(tooLarge, RangeError);
});
