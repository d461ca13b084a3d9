// The functions of `Object` that go by shapes, and those of functions.

test("listed keys follow changes to an object", () => {
  for (const size of [3, 300]) {
    const object = Object.fromEntries(Array.from({ length: size }, (_, index) => [`k${index}`, index]));
    Object.keys(object).fill("changed");
    same(Object.keys(object).slice(0, 3), ["k0", "k1", "k2"]);
    delete object.k0;
    Object.defineProperty(object, "k1", { enumerable: false });
    object.k0 = "back";
    object[1] = "index";
    same([Object.keys(object).length, Object.entries(object).at(-1), Object.values(object).slice(0, 2)], [size, ["k0", "back"], ["index", 2]]);
  }
});

test("a setter of the target changes the source of assign", () => {
  const source = { a: 1, b: 2, c: 3, d: 4 }, seen = [];
  const target = { set a(value) { seen.push(value); delete source.b; source.c = 30; source.e = 5; } };
  Object.assign(target, source);
  same([seen, Object.keys(target), target.c], [[1], ["a", "c", "d"], 30]);
});

test("assign assigns", () => {
  const source = JSON.parse('{"__proto__":{"inherited":1},"own":2}');
  const copy = Object.assign({}, source);
  same([Object.keys(copy), copy.inherited], [["own"], 1]);
  throws(() => Object.assign(Object.freeze({}), { a: 1 }), TypeError);
  const symbol = Symbol();
  same(Reflect.ownKeys(Object.assign({}, "ab", null, 5, { [symbol]: 1 })), ["0", "1", symbol]);
  same(Object.keys(Object.assign({}, { a: 1, b: 2 }, { c: 3, a: 4 })), ["a", "b", "c"]);
  Object.defineProperty(Object.prototype, "b", { set() {}, configurable: true });
  same(Object.keys(Object.assign({}, { a: 1, b: 2 })), ["a"]);
  delete Object.prototype.b;
});

test("a descriptor's inherited fields count", () => {
  const define = () => Object.getOwnPropertyDescriptor(Object.defineProperty({}, "x", { value: 1 }), "x");
  same(define(), { value: 1, writable: false, enumerable: false, configurable: false });
  Object.prototype.writable = true;
  same(define().writable, true);
  delete Object.prototype.writable;
});

test("a bound function's name and length", () => {
  function three(a, b, c) {}
  same([three.bind().name, three.bind(null, 1).length, three.bind().bind(null, 1, 2, 3, 4).length], ["bound three", 2, 0]);
  const bound = three.bind();
  Object.defineProperties(three, { name: { value: 5 }, length: { value: Infinity } });
  same([three.bind().name, three.bind(null, 1).length, bound.name, bound.length], ["bound ", Infinity, "bound three", 3]);
  same(Reflect.ownKeys(three.bind().bind()), ["length", "name"]);
  same(three.bind().bind().name, "bound bound ");
});

test("a sloppy function's caller is withheld, and a strict one's refused", () => {
  same((function sloppy() { return [sloppy.caller, sloppy.arguments]; })(), [undefined, undefined]);
  throws(() => (() => {}).caller, TypeError);
  throws(() => (function () { "use strict"; }).arguments, TypeError);
});

test("the parts of a dynamic function cannot escape", () => {
  same(String(new Function("a", "b", "return a + b")), "function anonymous(a,b\n) {\nreturn a + b\n}");
  throws(() => Function("/*", "*/) {"), SyntaxError);
  throws(() => Function("}); (function () {"), SyntaxError);
});

test("a copy of a frozen or sealed object is open, and has only what is enumerable", () => {
  for (const close of [Object.freeze, Object.seal]) {
    const source = close(Object.defineProperty({ b: 1, a: 2, c: 3 }, "hidden", { value: 4 }));
    const [copy, { a, ...rest }] = [{ ...source }, source];
    copy.b = 5;
    same([Object.entries(copy), a, Reflect.ownKeys(rest), delete copy.a], [[["b", 5], ["a", 2], ["c", 3]], 2, ["b", "c"], true]);
  }
});

test("a bound function has the length and name that its target had when it was bound", () => {
  function target(first, second) {}
  const [bound, twice] = [target.bind(null, 1), target.bind(null, 1, 2, 3).bind()];
  Object.defineProperties(target, { name: { value: "later" }, length: { value: 2.5 } });
  same([bound.name, bound.length, twice.name, twice.length], ["bound target", 1, "bound bound target", 0]);
  same([target.bind(null, 1).length, Reflect.ownKeys(target.bind()), "prototype" in target.bind()], [1, ["length", "name"], false]);
  same([delete target.bind().name, Object.isFrozen(Object.freeze(target.bind()))], [true, true]);
  for (const [length, left] of [[-(2 ** 31), 0], [Infinity, Infinity], [NaN, 0], ["3", 0]]) {
    same(Object.defineProperty(target, "length", { value: length }).bind(null, 1).length, left);
  }
});

test("objects of one constructor get another prototype, before and after it has learnt their size", () => {
  function Request(id) {
    this.id = id;
  }
  const extended = { __proto__: Request.prototype, kind: "extended" };
  const all = Array.from({ length: 30 }, (_, id) => Object.setPrototypeOf(new Request(id), extended));
  all.forEach((request, id) => Object.assign(request, { first: id, second: id, third: id }));
  all.forEach((request, id) => same([{ ...request }, request.kind], [{ id, first: id, second: id, third: id }, "extended"]));
});
