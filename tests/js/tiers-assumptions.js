// What optimized code takes to be constant must be seen to change, also by code that is running.

const indirect = eval;

/** `source` declares `x`, `read` and `change`. `x` is 1 before the change and 2 after. */
function checkVariable(source) {
  const outcome = indirect(`(function (p) {
    ${source}
    function watch(read, change) {
      let sum = 0;
      for (let turn = 0; turn < 40; turn++) sum += read();
      change();
      return [sum, read()];
    }
  })`)(1);
  same([source, outcome], [source, [40, 2]]);
}

test("a captured variable is constant only if nothing can assign to it again", () => {
  const assignments = ["x = 2", "x++", "x += 1", "x &&= 2", "[x] = [2]", "({ x } = { x: 2 })", "({ x = 2 } = {})", "for (x of [2]);", "for ([x] of [[2]]);",
    "eval('x = 2')", "with ({}) x = 2", "(x) = 2", "(() => () => (x = 2))()()", "(class { static y = (x = 2); })"];
  for (const declaration of ["var x = 1", "let x = 1", "var { x } = { x: 1 }"]) {
    for (const assignment of assignments) checkVariable(`${declaration}; return watch(() => x, () => { ${assignment} });`);
  }
  checkVariable("const list = arguments; return watch(() => p, () => (list[0] = 2));");
  const twice = ["var x = 1; yield; var x = 2", "var [x] = [1]; yield; var { x } = { x: 2 }", "for (var x of [1, 2]) yield", "for (var [x] of [[1], [2]]) yield",
    "for (const n of [1, 2]) { var x = n; yield; }", "for (const n of [1, 2]) { var { x } = { x: n }; yield; }", "var n = 0; do { for (var x = ++n; false; ); yield; } while (n < 2)",
    "var n = 0; while (n < 2) try { var x = ++n; } finally { yield; }", "var x = 1; yield; eval('var x = 2')"];
  for (const body of twice) {
    checkVariable(`let read; const steps = (function* () { read = () => x; ${body}; })(); steps.next(); return watch(read, () => steps.next());`);
  }
  checkVariable("let read; const steps = (function* (x) { read = () => x; yield; var x = 2; })(1); steps.next(); return watch(read, () => steps.next());");
  checkVariable("let read; const steps = (function* () { read = () => x(); { function x() { return 1; } } yield; { function x() { return 2; } } })(); steps.next(); return watch(read, () => steps.next());");
});

test("a running loop sees what its callee changes", () => {
  const cases = [
    ["globalThis.watched = 1", "watched", "watched = 2"],
    ["globalThis.watched2 = 1", "watched2", "Object.defineProperty(globalThis, 'watched2', { get: () => 2 })"],
    ["class A { m() { return 1; } } const a = new A()", "a.m()", "A.prototype.m = () => 2"],
    ["class A { m() { return 1; } } class B extends A {} const b = new B()", "b.m()", "B.prototype.m = () => 2"],
    ["class A { m() { return 1; } } class B extends A { m() { return super.m(); } } const b = new B()", "b.m()", "Object.setPrototypeOf(B.prototype, { m: () => 2 })"],
    ["const base = { n: 1 }, a = Object.create(base)", "a.n", "Object.assign(base, { n: 2 })"],
    ["const base = { n: 1 }, a = Object.create(base), put = (n) => (base.n = n); put(1), put(1), put(1)", "a.n", "put(2)"],
    ["const base = { get n() { return 1; } }, a = Object.create(base)", "a.n", "Object.defineProperty(base, 'n', { get: () => 2 })"],
    ["function F() {} F.prototype.n = 1", "new F().n", "F.prototype = { n: 2 }"],
    ["function F() {} const f = new F()", "f instanceof F ? 1 : 2", "F.prototype = {}"],
    ["class A {} class B extends A {}", "new B() instanceof A ? 1 : 2", "Object.setPrototypeOf(B.prototype, null)"],
    ["class A {} class B {}", "new B() instanceof A ? 2 : 1", "Object.setPrototypeOf(B.prototype, new A())"],
    ["class A {} class B {}", "new B() instanceof A ? 2 : 1", "Object.setPrototypeOf(B.prototype, new Proxy({}, { getPrototypeOf: () => A.prototype }))"],
    ["class A {}", "Object.prototype.toString.call(new A()).length === 15 ? 1 : 2", "A.prototype[Symbol.toStringTag] = 'A'"],
    ...["A.prototype.valueOf = () => 2", "B.prototype.valueOf = () => 2", "B.prototype[Symbol.toPrimitive] = () => 2", "n = '2'", "n = new Number(2)"].map((change) =>
      ["let n = 1; class A { constructor() { this.n = n; } valueOf() { return this.n; } toString() { return '2'; } } class B extends A {}", "new B() * 1", change]),
    ["let n = 'a'; class A { constructor() { this.n = n; } toString() { return this.n; } }", "`${new A()}`.length", "n = 10"],
    ["const map = new Map([['a', 1]])", "map.get('a')", "map.set('a', 2)"],
    ["const set = new Set([0.5, 7])", "set.has(0.5) && set.has(7) ? 1 : 2", "set.delete(7)"],
    ["const view = Uint8Array.of(1)", "view[0] ?? 2", "view.buffer.transfer()"],
    ["const list = [, 0]", "list[0] ?? 1", "Object.setPrototypeOf(list, [2])"],
    ["const a = {}", "Object.prototype.toString.call(a) === '[object Object]' ? 1 : 2", "a[Symbol.toStringTag] = 'A'"],
  ];
  for (const [setup, read, change] of cases) {
    const sum = indirect(`(function () {
      ${setup};
      const step = new Function("turn", "change", "if (turn === 300000) change();"), change = () => { ${change} };
      const run = () => { let sum = 0; for (let turn = 0; turn < 300010; turn++) { step(turn, change); sum += ${read}; } return sum; };
      return run();
    })()`);
    same([change, sum], [change, 300020]);
  }
});

test("an exit makes the objects that the code had done without", () => {
  function Pair(first, second) {
    this.first = first;
    this.second = second;
  }
  const gather = function (...rest) { return [arguments, rest]; };
  const sum = (a, b) => {
    const pair = new Pair({ a }, [a, 1.5]), same = pair, get = () => b, lists = gather(a, b);
    const total = a + b;
    return same === pair ? `${total} ${pair.first.a} ${pair.second[1]} ${get()} ${lists[0].length} ${lists[1][1]}` : "";
  };
  for (let turn = 0; turn < 50000; turn++) sum(turn, 1);
  same(sum("x", "y"), "xy x 1.5 y 2 y");
});

test("a stack trace has the functions that were inlined", () => {
  const holder = { get value() { return inner(this.fails); }, fails: false };
  function inner(fails) { return fails ? fails.a.b : 1; }
  function outer(object) { return object.value; }
  function attempt(object) {
    try {
      return outer(object);
    } catch (error) {
      return error.stack.match(/at [\w. ]+/g).slice(0, 4).map((line) => line.trim().split(/[ .]/).pop());
    }
  }
  for (let turn = 0; turn < 50000; turn++) attempt(holder);
  holder.fails = true;
  for (let turn = 0; turn < 50; turn++) same(attempt(holder), ["inner", "value", "outer", "attempt"]);
});

test("an exit from an inlined call keeps its registers, also where a later `finally` will use their slots", () => {
  function inner(first, second, holder) {
    second += first;
    const type = typeof second;
    return [holder.value, type, second];
  }
  function outer(holder) {
    const result = inner(1, 2, holder);
    try {
      try {
        if (!result) return 0;
      } finally {
        holder.done = true;
      }
    } finally {
      holder.done = true;
    }
    return result;
  }
  for (let turn = 0; turn < 20; turn++) inner(1, 2, { value: 1, done: false });
  for (let turn = 0; turn < 50000; turn++) Reflect.apply(outer, null, [{ value: 1, done: false }]);
  same(outer({ done: false, value: 2 }), [2, "number", 3]);
});
