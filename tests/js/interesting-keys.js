// Operations skip these keys while no shape on the chain has them. Each must be found however late it arrives.

const ROUNDS = 300;
const describe = (value) => Object.prototype.toString.call(value);

/** Each way of giving `object`, whose chain is `parent` and then `grandparent`, a property. Gives what now has it. */
const arrivals = {
  own: ({ object }, key, value) => Object.defineProperty(object, key, { value }),
  "on the parent": ({ object, parent }, key, value) => (Object.defineProperty(parent, key, { value }), object),
  "further up": ({ object, grandparent }, key, value) => (Object.defineProperty(grandparent, key, { value }), object),
  "as a getter": ({ object, parent }, key, value) => (Object.defineProperty(parent, key, { get: () => value }), object),
  "by setPrototypeOf": ({ object }, key, value) => Object.setPrototypeOf(object, { [key]: value }),
  "by the parent's setPrototypeOf": ({ object, parent }, key, value) => (Object.setPrototypeOf(parent, { [key]: value }), object),
  "behind a proxy": ({ object }, key, value) => new Proxy(object, { get: (target, name) => (name === key ? value : target[name]) }),
  "behind a proxy on the chain": ({ object, parent }, key, value) => {
    Object.setPrototypeOf(parent, new Proxy({}, { get: (target, name) => (name === key ? value : target[name]) }));
    return object;
  },
  "in a dictionary": ({ object }, key, value) => {
    for (let index = 0; index < 200; index++) object[`key${index}`] = index;
    for (let index = 0; index < 200; index++) delete object[`key${index}`];
    return Object.defineProperty(object, key, { value });
  },
};

function family(object) {
  const grandparent = Object.create(Object.getPrototypeOf(object));
  const parent = Object.create(grandparent);
  return { object: Object.setPrototypeOf(object, parent), parent, grandparent };
}

const operations = [
  [Symbol.toStringTag, "Late", () => ({}), describe, "[object Object]", "[object Late]"],
  [Symbol.toStringTag, "Late", () => [], describe, "[object Array]", "[object Late]"],
  [Symbol.toPrimitive, () => 7, () => ({ valueOf: () => 1 }), (object) => object * 2, 2, 14],
  [Symbol.hasInstance, () => true, () => function () {}, (type) => ({}) instanceof type, false, true],
  ["toJSON", () => "late", () => ({}), (object) => JSON.stringify([object]), "[{}]", '["late"]'],
];

for (const [name, arrive] of Object.entries(arrivals)) {
  for (const [key, value, make, operate, before, after] of operations) {
    test(`${String(key)} ${name}`, () => {
      const objects = family(make());
      for (let round = 0; round < ROUNDS; round++) same(operate(objects.object), before);
      const changed = arrive(objects, key, value);
      for (let round = 0; round < 3; round++) same([name, operate(changed)], [name, after]);
    });
  }

  test(`then ${name}`, async () => {
    const objects = family({});
    for (let round = 0; round < 20; round++) assert((await objects.object) === objects.object);
    const changed = arrive(objects, "then", (resolve) => resolve("late"));
    same([await changed, await Promise.resolve(changed), await new Promise((resolve) => resolve(changed))], ["late", "late", "late"]);
  });
}

test("a tag that leaves again", () => {
  const parent = { [Symbol.toStringTag]: "Brief", other: 1 };
  const object = Object.create(parent);
  for (let round = 0; round < ROUNDS; round++) same(describe(object), "[object Brief]");
  parent[Symbol.toStringTag] = "Changed";
  same(describe(object), "[object Changed]");
  parent[Symbol.toStringTag] = 5;
  same(describe(object), "[object Object]");
  delete parent[Symbol.toStringTag];
  same(describe(object), "[object Object]");
});

test("more tags than are remembered", () => {
  const objects = Array.from({ length: 200 }, (_, index) => ({ [Symbol.toStringTag]: `Tag${index}` }));
  for (let round = 0; round < 2; round++) objects.forEach((object, index) => same(describe(object), `[object Tag${index}]`));
});

test("a tag for primitives, whose getter sees a wrapper", () => {
  for (let round = 0; round < ROUNDS; round++) same([describe(1), describe(""), describe(1n)], ["[object Number]", "[object String]", "[object BigInt]"]);
  String.prototype[Symbol.toStringTag] = "Text";
  Object.defineProperty(Number.prototype, Symbol.toStringTag, {
    get() {
      "use strict";
      return typeof this;
    },
  });
  same([describe(1), describe(""), describe(null)], ["[object object]", "[object Text]", "[object Null]"]);
});

test("a key that is added to a standard prototype is seen by code that is already hot", () => {
  const describe = (value) => Object.prototype.toString.call(value);
  for (let turn = 0; turn < 60; turn++) same([describe([]), describe(turn & 1 ? {} : { turn })], ["[object Array]", "[object Object]"]);
  Array.prototype[Symbol.toStringTag] = "List";
  const described = [describe([]), describe({})];
  delete Array.prototype[Symbol.toStringTag];
  same(described, ["[object List]", "[object Object]"]);
});
