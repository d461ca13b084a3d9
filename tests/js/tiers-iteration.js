// Coroutines and iterators, run often enough to reach every tier, and then put through what is rare for them.
const TURNS = 60;

test("a generator is resumed in the middle of nested loops, with its variables", () => {
  function* pairs(limit) {
    let [sum, text] = [0.5, ""];
    for (let row = 0; row < limit; row++) {
      for (let column = 0; column < limit; column++) {
        if (column === row) continue;
        if (column > row) text += yield [row, column];
        sum += column;
      }
      if (row === 1) yield sum;
    }
    return text;
  }
  for (let turn = 0; turn < TURNS; turn++) {
    const [generator, seen] = [pairs(3), []];
    let step;
    while (!(step = generator.next(seen.length)).done) seen.push(step.value);
    same([seen, step.value], [[[0, 1], [0, 2], [1, 2], 5.5], "123"]);
    same(generator.next(), { value: undefined, done: true });
  }
});

test("a hot generator takes `throw` and `return`, and is done once it has thrown", () => {
  const log = [];
  function* guarded(fails) {
    for (let count = 0; ; count++) {
      try {
        if (count === fails) throw new RangeError("inside");
        yield count;
      } catch (error) {
        if (error instanceof RangeError) throw error;
        yield error;
      } finally {
        log.push(count);
      }
    }
  }
  for (let turn = 0; turn < TURNS; turn++) for (const count of guarded(-1)) if (count === 3) break;
  log.length = 0;
  const generator = guarded(-1);
  same([generator.next(), generator.throw("sent"), generator.next(), generator.return(9)].map(({ value }) => value), [0, "sent", 1, 9]);
  same(log, [0, 1]);
  const failing = guarded(2);
  throws(() => {
    for (const count of failing) assert(count < 2);
  }, RangeError);
  same(failing.next().done, true);
});

test("a generator cannot resume itself, or recurse without end", () => {
  let generator;
  function* reentrant(reenters) {
    yield 1;
    if (reenters) generator.next();
  }
  function* nested(depth) {
    if (depth > 0) for (const value of nested(depth - 1)) yield value;
    else yield depth;
  }
  for (let turn = 0; turn < TURNS; turn++) same([...reentrant(false), ...nested(5)], [1, 0]);
  generator = reentrant(true);
  generator.next();
  throws(() => generator.next(), TypeError, "Generator is already running");
  throws(() => nested(Infinity).next(), RangeError);
});

test("a resumed frame has its function and `this` in a stack trace", () => {
  class Walker {
    *walk() {
      for (;;) yield new Error().stack.split("\n")[1].trim().split(" ")[1];
    }
  }
  const generator = new Walker().walk();
  for (let turn = 0; turn < TURNS; turn++) same(generator.next().value, "Walker.walk");
});

test("a generator function's `prototype` can be replaced after it is hot", () => {
  function* empty() {}
  const standard = Object.getPrototypeOf(empty.prototype);
  for (let turn = 0; turn < TURNS; turn++) same(Object.getPrototypeOf(empty()), empty.prototype);
  const other = (empty.prototype = { other: true });
  assert(Object.getPrototypeOf(empty()) === other);
  empty.prototype = null;
  assert(Object.getPrototypeOf(empty()) === standard);
});

test("async functions and generators go on in loops", async () => {
  async function* upTo(limit) {
    for (let count = 0; count < limit; count++) yield count % 2 ? count : Promise.resolve(count);
  }
  async function total(limit) {
    let sum = 0;
    for await (const count of upTo(limit)) {
      try {
        sum += await (count === 3 ? Promise.reject(10) : count);
      } catch (reason) {
        sum += reason;
      }
    }
    return sum;
  }
  for (let turn = 0; turn < TURNS; turn++) same(await total(5), 17);
});

test("one loop steps through each kind of iterator, as it changes", () => {
  function collect(iterable, visit = () => {}) {
    const items = [];
    for (const item of iterable) visit(items.push(item));
    return items;
  }
  const byResults = (...results) => ({ [Symbol.iterator]: () => ({ next: () => results.shift() }) });
  for (let turn = 0; turn < TURNS; turn++) {
    const [map, set, bytes, list] = [new Map([[1, 2], [3, 4], [5, 6]]), new Set("abc"), Uint32Array.of(1, 2 ** 31, 3), [1, 2, 3]];
    same(collect(map), [[1, 2], [3, 4], [5, 6]]);
    same(collect(set.entries()), [["a", "a"], ["b", "b"], ["c", "c"]]);
    same(collect(map.values(), () => map.delete(3)), [2, 6]);
    same(collect(set, (count) => count < 7 && set.add(count)), ["a", "b", "c", 1, 2, 3, 4, 5, 6]);
    same(collect(set, (count) => count === 2 && set.clear()), ["a", "b"]);
    same(collect(bytes), [1, 2 ** 31, 3]);
    same(collect(list.values(), () => (list.length = 2)), [1, 2]);
    same(collect("aé€😀"), ["a", "é", "€", "😀"]);
    same(collect(byResults({ value: 1, done: 0 }, { done: false, value: 2 }, { value: 3, done: "yes" })), [1, 2]);
    throws(() => collect(byResults({ value: 1, done: false }, 5)), TypeError, "Iterator result 5 is not an object");
    throws(() => collect(bytes, () => bytes.buffer.transfer()), TypeError);
    throws(() => collect({ [Symbol.iterator]: () => ({ next: map.keys().next }) }), TypeError);
  }
});

test("an `await` that need not wait still lets each earlier job go first", async () => {
  for (let turn = 0; turn < TURNS; turn++) {
    const log = [];
    await null;
    log.push(await 1, await Promise.resolve(2));
    Promise.resolve().then(() => log.push("first")).then(() => log.push("second"));
    log.push(await 3, await 4, await 5);
    log.push(await Promise.reject(6).catch((reason) => reason), await { then: (resolve) => resolve(7) });
    try {
      await Promise.reject(8);
    } catch (reason) {
      log.push(reason);
    }
    // The arguments of one `push` are added together.
    same(log, [1, 2, "first", "second", 3, 4, 5, 6, 7, 8]);
  }
});

test("an async function that a job calls returns to its caller at its first `await`", async () => {
  async function inner(log) {
    await 0;
    log.push("inner");
  }
  for (let turn = 0; turn < TURNS; turn++) {
    const log = [];
    await null;
    const done = inner(log);
    log.push("outer");
    await done;
    same(log, ["outer", "inner"]);
  }
});
