// The dense paths of the array methods, held to the general ones, and what must defeat them.

let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const entries = (array) => [array.length, ...Object.entries(array)];

test("each method does to a plain array what it does to one behind a proxy", () => {
  const position = () => random(90) - 30;
  const items = () => Array.from({ length: random(5) }, () => ({ id: random(100) }));
  const calls = {
    push: items, unshift: items, pop: () => [], shift: () => [], reverse: () => [], join: () => ["|"], flat: () => [],
    splice: () => [position(), random(4), ...items()],
    toSpliced: () => [position(), random(4), ...items()],
    slice: () => [position(), position()],
    fill: () => [random(5), position(), position()],
    copyWithin: () => [position(), position(), position()],
    concat: () => [[1, , 2], 3, items()],
    indexOf: () => [random(5), position()],
    lastIndexOf: () => [random(5), position()],
    includes: () => [[undefined, NaN, 2][random(3)], position()],
    map: () => [(value, index) => index],
    filter: () => [(value, index) => index % 3],
  };
  const names = Object.keys(calls);
  const plain = Array.from({ length: 50 }, (_, index) => index % 7), hidden = [...plain], proxy = new Proxy(hidden, {});
  for (let round = 0; round < 600; round++) {
    const name = names[random(names.length)], list = calls[name]();
    const [fast, slow] = [plain, proxy].map((array) => array[name](...list)).map((result) => (Array.isArray(result) ? entries(result) : result));
    same([name, fast, entries(plain)], [name, slow, entries(hidden)]);
    if (round % 9 === 0) for (const array of [plain, hidden]) delete array[round % 40];
  }
});

test("an argument that shortens the array", () => {
  const shrinking = (array, value) => ({ valueOf: () => ((array.length = 1), value) });
  let array = [1, 2, 3, 4];
  same(entries(array.slice(shrinking(array, 0))), [4, ["0", 1]]);
  array = [1, 2, 3, 4];
  same(array.includes(undefined, shrinking(array, 0)), true);
  array = [1, 2, 3, 4];
  same(entries(array.fill(9, shrinking(array, 2))), [4, ["0", 1], ["2", 9], ["3", 9]]);
  array = [1, 2, 3, 4];
  same([entries(array.splice(shrinking(array, 0), 2)), entries(array)], [[2, ["0", 1]], [2]]);
});

test("a few elements in a long array", () => {
  const array = [];
  array[4e9] = "b";
  array[7] = "c";
  array[2e9] = "a";
  same([array.indexOf("b"), array.lastIndexOf("c"), array.includes("z"), array.includes(undefined)], [4e9, 7, false, true]);
  same(Object.keys(array.slice(1e9)), ["1000000000", "3000000000"]);
  same(Object.keys([0].concat(array)), ["0", "8", "2000000001", "4000000001"]);
  const moved = array.slice();
  moved.shift();
  moved.splice(3, 0, "x", "y");
  moved.copyWithin(2e9 + 1, 0, 1e9);
  same(Object.entries(moved).join(" "), "3,x 4,y 8,c 2000000004,x 2000000005,y 2000000009,c 4000000001,b");
  same(entries(array.sort()), [4e9 + 1, ["0", "a"], ["1", "b"], ["2", "c"]]);
});

test("sorting is stable at every length", () => {
  for (const length of [0, 1, 2, 3, 15, 16, 63, 64, 65, 500]) {
    for (const keyOf of [() => random(9), (index) => -index, (index) => index >> 2, (index) => -(index >> 2)]) {
      const items = Array.from({ length }, (_, index) => ({ key: keyOf(index), index }));
      const sorted = items.toSorted((left, right) => left.key - right.key);
      same(new Set(sorted).size, length);
      assert(sorted.every((item, at) => at === 0 || (sorted[at - 1].key - item.key || sorted[at - 1].index - item.index) < 0));
    }
  }
  same(entries([10, undefined, , 9, "1", 1].sort()), [6, ["0", "1"], ["1", 1], ["2", 10], ["3", 9], ["4", undefined]]);
});

test("text sorts by code units, however long the common start", () => {
  const units = ["", "\0", "a", "þ", "ÿ", "Ā", "\uffff", "abcdefg"];
  const texts = Array.from({ length: 400 }, () => Array.from({ length: 4 }, () => units[random(units.length)]).join(""));
  same(texts.toSorted(), texts.toSorted((left, right) => (left < right ? -1 : +(left > right))));
});

test("a comparator that throws or empties the array loses nothing", () => {
  const array = Array.from({ length: 200 }, (_, index) => ({ index: 200 - index })), before = [...array];
  let calls = 0;
  throws(() => array.sort(() => (++calls < 300 ? random(3) - 1 : null.x)), TypeError);
  same(array, before);
  array.sort((left, right) => ((array.length = 0), left.index - right.index));
  same(array, before.reverse());
});

test("a cycle joins as nothing", () => {
  const outer = [1], inner = [2, outer];
  outer.push(inner, inner);
  same(outer.join("-"), "1-2,-2,");
});

test("the methods written in JavaScript look native", () => {
  same(String(Array.prototype.map), "function map() { [native code] }");
  throws(() => new Array.prototype.map(), TypeError);
  throws(() => [].some("f"), TypeError, 'string "f" is not a function');
  throws(() => Array.prototype.every.call(null), TypeError, "Array.prototype.every called on null or undefined");
});

test("a species", () => {
  class Stack extends Array {}
  for (const result of [Stack.of(1, 2).map(String), Stack.of(1, 2).filter(Boolean), Stack.from("ab").slice()]) {
    assert(result instanceof Stack && result.length === 2);
  }
  const array = [1];
  array.constructor = Stack;
  assert(array.map(String) instanceof Stack && array.concat() instanceof Stack);
});

// This one comes last, since it ends the engine's trust in the prototypes.
test("a setter that a callback puts on the prototype takes no part in the result", () => {
  const results = [(f) => [5, 6, 7].map(f), (f) => [5, 6, 7].filter(f), (f) => Array.from([5, 6, 7], f)].map((method) => {
    const result = method((value, index) => {
      if (index === 1) Object.defineProperty(Array.prototype, 2, { get: () => "inherited", set() {}, configurable: true });
      return value;
    });
    const shown = `${Object.hasOwn(result, 2)} ${result} ${[0, 1, ,].indexOf("inherited")} ${[0, 1, ,].pop()}`;
    delete Array.prototype[2];
    return shown;
  });
  same(results, Array(3).fill("true 5,6,7 2 inherited"));
});

test("a search finds a number in either of its forms, and a string by its contents, wherever it lies", () => {
  const whole = Math.sqrt(49);
  for (const at of [0, 15, 16, 17, 47, 48, 49]) {
    for (const [stored, wanted] of [[7, whole], [whole, 7], [-0, 0], [0, -0], [0.25, 0.25], ["ab" + at, `ab${at}`], [`€${at}`.slice(1), `${at}`]]) {
      const array = Array.from({ length: 50 }, (_, index) => (index === at ? stored : [index + 100, index + 0.5, `xb${at}`, NaN][index % 4]));
      same([array.indexOf(wanted), array.lastIndexOf(wanted), array.includes(wanted, at + 1), array.indexOf(NaN)], [at, at, false, -1]);
    }
  }
});

test("spreading copies, fills holes, and uses an iterator up", () => {
  const source = [1, 2, 3];
  const change = (...given) => [source.push(4), given.push(5), given];
  same(change(...source), [4, 4, [1, 2, 3, 5]]);
  same(Object.keys(Array.of(...new Array(2))), ["0", "1"]);
  const map = new Map([[1, "a"], [2, "b"], [3, "c"]]);
  map.delete(2);
  const [keys, begun] = [map.keys(), map.values()];
  begun.next();
  same([[0, ...keys], [...keys], [...map.values()], [...begun], [...new Set("aba")]], [[0, 1, 3], [], ["a", "c"], ["c"], ["a", "b"]]);
  map.set(4, "d");
  same(keys.next().done, true);
});
