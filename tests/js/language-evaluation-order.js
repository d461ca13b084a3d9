// Variables are used in place in their registers, so these check that no later operand or throw disturbs one.
const fail = () => {
  throw new RangeError("fail");
};

test("an operand keeps the value it had", () => {
  let a = 1;
  same(a + (a = 10) + a, 21);
  same(a++ + a++ * a, 142);
  a += (a = 1);
  same(a, 13);
  same(a < (a = 20), true);
  same(a === ([a] = [5], a), false);
  a = a++;
  same(a, 5);
  same([a, (a = 6), a], [5, 6, 6]);
});

test("a member keeps its object and key", () => {
  const first = {};
  let [object, key] = [first, "a"];
  object[key] = ((object = {}), (key = "b"));
  same([first, object], [{ a: "b" }, {}]);
  let [list, index] = [[0, 0], 0];
  list[index] = ++index;
  list[index] += index++;
  same(list, [1, 1]);
});

test("a variable is not written before its value is complete", () => {
  let x = "old";
  for (const kind of [0, 1, 2, 3, 4]) {
    try {
      if (kind === 0) x = 0 || fail();
      if (kind === 1) x = [...[1], fail()];
      if (kind === 2) x = { [1]: 1, b: fail() };
      if (kind === 3) x = 1 + 2 * kind + fail();
      [x = fail()] = [];
    } catch {
      same(x, "old");
    }
  }
  x = null ?? x;
  x = x === "old";
  x = { ...null, x };
  same(x, { x: true });
});

test("a pattern keeps its source", () => {
  let a = { a: 1, b: 2 };
  let b;
  ({ a, b } = a);
  same([a, b], [1, 2]);
  var c = { c: 3, d: 4 };
  var { c, d } = c;
  same([c, d], [3, 4]);
});

test("a key is converted once, after the object is checked", () => {
  let conversions = 0;
  const [key, object] = [{ toString: () => (conversions++, "k") }, { k: 1 }];
  object[key]++;
  object[key] *= 2;
  object[key] &&= object.k + 1;
  throws(() => null[key]++, TypeError);
  same([object.k, conversions], [5, 3]);
});

test("a switch keeps its subject, and takes only numbers through its table", () => {
  let subject = 1;
  switch (subject) {
    case (subject = 2):
      assert(false);
  }
  const pick = (value) => {
    switch (value) {
      case -1: return "minus";
      case 0: return "zero";
      default: value = "other";
      case 1: return value;
      case 3: case 0: return "three";
      case 2147483647: return "large";
    }
  };
  same([-1, -0, 1, 2, 1.5 * 2, 2 ** 31 - 1, "1", 0.5, NaN].map(pick), ["minus", "zero", 1, "other", "three", "large", "other", "other", "other"]);
});

test("optional chains stop early and keep their receiver", () => {
  const object = { self() { return this; }, none: null };
  same([object.none?.a.b(fail()), object.none?.[fail()], object.missing?.(fail())], [undefined, undefined, undefined]);
  assert((object?.self)() === object && object.self?.() === object);
  throws(() => (object.none?.a).b, TypeError);
  same([delete object.none?.a, delete object?.none, "none" in object], [true, true, false]);
});

test("long lists", () => {
  const numbers = Array.from({ length: 3000 }, (_, index) => index);
  same(eval(`((...all) => all)(${numbers})`), numbers);
  same(eval(`\`${numbers.map((number) => `\${${number}},`).join("")}\``), numbers + ",");
  same(Object.values(eval(`({${numbers.map((number) => `k${number}: ${number}`)}})`)), numbers);
  same(Function(`${numbers.map((number) => `let v${number} = ${number};`).join("")} return [v0, v2999]`)(), [0, 2999]);
});
