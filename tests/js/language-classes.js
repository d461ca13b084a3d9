test("keys, fields and blocks run in their order", () => {
  const log = [];
  const note = (value) => (log.push(value), value);
  class A extends (note("heritage"), Object) {
    [note("key")] = note("field");
    static first = note(A.name);
    [note("method")]() {}
    static { note(this.first + " block"); }
    constructor(parameter = note("parameter")) { super(); note("body"); }
  }
  same(new A().key, "field");
  same(log, ["heritage", "key", "method", "A", "A block", "parameter", "field", "body"]);
});

test("private members", () => {
  const define = () => class {
    #field = this.#method();
    static #count = 0;
    #method() { return 1; }
    get #pair() { return this.#field; }
    set #pair(value) { this.#field = value; }
    static bump(object) { return [++object.#pair, ++this.#count, eval("object.#field")]; }
    static has(object) { return #method in object; }
    static overwrite(object) { object.#method = 1; }
  };
  const [A, B] = [define(), define()];
  same(A.bump(new A()), [2, 1, 2]);
  same([A.has(new A()), A.has(new B())], [true, false]);
  throws(() => A.bump(new B()), TypeError);
  throws(() => A.has(1), TypeError);
  throws(() => A.overwrite(new A()), TypeError, "Private method '#method' is not writable");
});

test("super", () => {
  class Base {
    get who() { return this.name; }
    static kind() { return "base"; }
  }
  class Derived extends Base {
    name = "derived";
    viaField = () => super.who;
    constructor() { (() => eval("super()"))(); }
    static kind() { return super.kind() + "!"; }
    nested() { return { __proto__: { who: "literal" }, [super.who]() { return super.who; } }; }
    assign() { super.added = 1; return Object.hasOwn(this, "added"); }
  }
  const object = new Derived();
  same([object.viaField(), Derived.kind(), object.nested().derived(), object.assign()], ["derived", "base!", "literal", true]);
});

test("what constructors may do", () => {
  const construct = (body) => new (eval(`(class extends Object { constructor() { ${body} } })`))();
  throws(() => construct(""), ReferenceError);
  throws(() => construct("this; super()"), ReferenceError);
  throws(() => construct("super(); super()"), ReferenceError, "Super constructor may only be called once");
  throws(() => construct("super(); try { return 1 } catch {}"), TypeError);
  same(construct("return [1]"), [1]);
  same(typeof construct("try { return } finally { super() }"), "object");
  throws(() => (class Named {})(), TypeError, "Class constructor Named cannot be invoked without 'new'");
  throws(() => class extends 1 {}, TypeError, "Class extends value 1 is not a constructor or null");
});

test("names", () => {
  const symbol = Symbol("s");
  const object = { a: () => {}, [symbol]() {}, 1.5: class {}, get b() { return 1; }, c: class { static name = "own"; } };
  const { byDefault = function () {} } = {};
  const getter = Object.getOwnPropertyDescriptor(object, "b").get;
  same([object.a, object[symbol], object[1.5], getter, object.c, byDefault].map((f) => f.name), ["a", "[s]", "1.5", "get b", "own", "byDefault"]);
  same(String(class A { constructor() {} }), "class A { constructor() {} }");
});

test("literals", () => {
  const { a, [1]: one, ...rest } = { ...{ a: 1, get b() { return 2; } }, ..."xy", a: 3, __proto__: null };
  same([a, one, rest], [3, "y", { 0: "x", b: 2 }]);
  for (const source of [{ a: 1 }, Object.freeze({ a: 1 }), Object.preventExtensions({ a: 1 }), new (class { #hidden; a = 1; })()]) {
    const copy = { ...source, b: 2 };
    copy.a++;
    same([copy, source.a, Object.getPrototypeOf(copy) === Object.prototype], [{ a: 2, b: 2 }, 1, true]);
  }
  const tag = (strings) => strings;
  const site = () => tag`a\n${1}\u`;
  assert(site() === site() && Object.isFrozen(site()));
  same([site(), site().raw], [["a\n", undefined], ["a\\n", "\\u"]]);
});
