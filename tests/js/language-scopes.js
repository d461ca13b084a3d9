/* global self, added */

const tooEarly = (action, name) => throws(action, ReferenceError, `Cannot access '${name}' before initialization`);

test("dead zones", () => {
  tooEarly(() => { x; let x; }, "x");
  tooEarly(() => { let x = x + 1; }, "x");
  tooEarly(() => { x = 1; const x = 2; }, "x");
  tooEarly(() => { typeof x; class x {} }, "x");
  tooEarly(() => { let { a = b, b } = {}; }, "b");
  tooEarly((a = b, b) => {}, "b");
  tooEarly(() => { for (const x of [x]); }, "x");
  tooEarly(() => { switch (1) { case 0: let x = 1; x++; case 1: x; } }, "x");
  tooEarly(() => { for (const turn of [0, 1]) switch (turn) { case 0: let x = 1; case 1: x; } }, "x");
  tooEarly(() => class A extends A {}, "A");
});

test("a hoisted function checks what it reads, however deep and however late its source is", () => {
  tooEarly(() => { read(); let x = 1; function read() { return x; } }, "x");
  tooEarly(() => { read(); let x = 1; function read() { const own = 1; return (() => () => own + x)()(); } }, "x");
  tooEarly(() => { read(); let x = 1; function read() { return eval("() => x")(); } }, "x");
});

test("constants", () => {
  throws(() => { const x = 1; x++; }, TypeError, "Assignment to constant variable.");
  same((function name() { name = 1; return typeof name; })(), "function");
  throws(function name() { "use strict"; name = 1; }, TypeError);
});

test("each turn of a loop has its own variables", () => {
  const readers = [];
  for (let i = 0, first = () => i; i < 2; readers.push(() => i), i++) readers.push(first, () => i);
  for (const key in { a: 1, b: 2 }) readers.push(() => key);
  same(readers.map((read) => read()), [0, 0, 1, 0, 1, 2, "a", "b"]);
});

test("parameters and arguments", () => {
  same((function (a, a) { return a; })(1, 2), 2);
  same((function (a, b) { a = 3; arguments[1] = 4; return [arguments[0], b]; })(1, 2), [3, 4]);
  same((function (a) { "use strict"; a = 3; return arguments[0]; })(1), 1);
  same((function (a, read = () => a) { var a; const first = a; a = 2; return [first, a, read()]; })(1), [1, 2, 1]);
  same((function () { return (() => arguments.length)(); })(1, 2, 3), 3);
});

test("functions in blocks are also variables", () => {
  same(typeof hoisted, "undefined");
  { function hoisted() {} }
  same(typeof hoisted, "function");
  let shadowed = 1;
  { function shadowed() {} }
  same(shadowed, 1);
});

test("with", () => {
  let [a, hidden] = [1, "outer"];
  const object = { a: 2, hidden: "inner", self() { return this; }, [Symbol.unscopables]: { hidden: true } };
  with (object) {
    var read = () => a;
    a++;
    same([a, hidden, self() === object, typeof missing], [3, "outer", true, "undefined"]);
    delete a;
  }
  same([read(), a], [1, 1]);
});

test("eval", () => {
  const outer = "outer";
  (function (parameter) {
    const read = () => outer;
    eval("var outer = 'own', parameter = 2; function added() { return this; }");
    same([read(), parameter, arguments[0], added() === globalThis], ["own", 2, 2, true]);
    assert(delete outer);
    same(read(), "outer");
    eval("'use strict'; var kept = 1");
    same(typeof kept, "undefined");
    throws(() => { let clash; { eval("var clash"); } }, SyntaxError, "Identifier 'clash' has already been declared");
  })(1);
  same((0, eval)("typeof outer"), "undefined");
  same(["1; var a", "1; if (0);", "do { 2; continue; } while (0)", "try { 3 } finally { 4 }"].map(eval), [1, undefined, 2, 3]);
});
