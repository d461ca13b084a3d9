// Maps and sets that change while they are read, and weak references.

test("forEach keeps its place as the table grows, shrinks and is cleared", () => {
  const map = new Map([[0, "a"]]), seen = [];
  map.forEach((value, key) => {
    seen.push(key);
    if (key < 200) map.set(key + 1, value).delete(key);
    if (key === 200) map.clear(), map.set(1000, "b");
  });
  same(seen, [...Array(201).keys(), 1000]);
});

test("a cache that evicts its oldest key, with an iterator left open", () => {
  const cache = new Set(Array(50).keys()), open = cache.values();
  open.next();
  for (let key = 50; key < 1000; key++) {
    same(cache.keys().next().value, key - 50);
    cache.delete(key - 50);
    cache.add(key);
    if (key % 300 === 0) same(open.next().value, key - 49);
  }
  same([...open], [...cache]);
});

test("an iterator that sleeps through many moves and a clear", () => {
  const set = new Set([0, 1]), [sleeper, other] = [set.values(), set.values()];
  sleeper.next(), other.next();
  for (let key = 2; key < 500; key++) set.add(key);
  for (let key = 0; key < 498; key++) set.delete(key);
  same([...sleeper], [498, 499]);
  set.clear();
  for (let key = 0; key < 20; key++) set.add(key);
  same([...other], [...Array(20).keys()]);
});

test("a copy is independent, and an iterator that is done stays done", () => {
  const set = new Set(["a", "b", -0, NaN]), iterator = set.values();
  set.delete("a");
  const copy = new Set(set);
  copy.add("c").delete("b");
  same([[...iterator], [...copy]], [["b", 0, NaN], [0, NaN, "c"]]);
  set.add("late");
  same(iterator.next().done, true);
});

test("a source's own iterator and a subclass's adder are used", () => {
  const source = Object.assign(new Map([[1, 2]]), { [Symbol.iterator]: () => [[3, 4]].values() });
  same([...new Map(source)], [[3, 4]]);
  class Doubled extends Set { add(value) { return super.add(2 * value); } }
  same([...new Doubled(new Set([1, 2]))], [2, 4]);
});

// A stale word on the native stack may keep a few of these alive.
const COUNT = 100, MOST_SURVIVORS = 10;

test("a registry is told of dead targets, unless they were unregistered", () => {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve)), held = [], token = {}, alive = {};
  const registry = new FinalizationRegistry((value) => held.push(value) === COUNT - MOST_SURVIVORS && finish());
  globalThis.kept = [registry, alive];
  for (let index = 0; index < COUNT; index++) {
    registry.register({}, "dead", alive);
    registry.register({}, "unregistered", token);
  }
  registry.register(alive, "alive");
  same([registry.unregister(token), registry.unregister(token)], [true, false]);
  const references = Array.from({ length: COUNT }, () => new WeakRef({}));
  gc();
  assert(references.every((reference) => reference.deref()), "targets stay alive until the jobs have run");
  return finished.then(() => {
    assert(held.every((value) => value === "dead"));
    gc();
    assert(references.filter((reference) => reference.deref()).length <= MOST_SURVIVORS);
  });
});

test("iterators that sleep for any time agree with a plain list, whichever keys are deleted", () => {
  let seed = 7;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const [set, cursors] = [new Set(), []];
  let live = [];
  for (let key = 0; key < 3000; key++) {
    set.add(key);
    live.push(key);
    for (let left = below(live.length > 12 ? 3 : 2); left > 0; left--) set.delete(live.splice(below(40) === 0 ? below(live.length) : 0, 1)[0]);
    if (below(700) === 0) live = set.clear() ?? [];
    if (below(30) === 0) cursors.push({ iterator: set.values(), last: -1 });
    const cursor = cursors.length > 0 && below(4) === 0 ? cursors[below(cursors.length)] : undefined;
    if (cursor) same(cursor.iterator.next().value, (cursor.last = live.find((other) => other > cursor.last)));
  }
});
