// How a context's global object mirrors its sandbox.

const assert = require("node:assert/strict");
const vm = require("node:vm");

function open(sandbox = {}) {
  vm.createContext(sandbox);
  const run = (code) => vm.runInContext(code, sandbox);
  return { sandbox, run, describe: (key) => ({ ...run(`Object.getOwnPropertyDescriptor(this, "${key}")`) }) };
}

{
  const { sandbox, run } = open({ replaced: 1 });
  run("var unset, set = 1; function replaced() { return 2; }");
  assert.deepEqual([Object.keys(sandbox), sandbox.replaced(), run("'unset' in this")], [["replaced", "set"], 2, true]);
  run("function replaced() { return 3; }");
  assert.equal(sandbox.replaced(), 3);
  assert.ok(delete sandbox.set);
  assert.equal(run("set"), 1);
}

{
  const sandbox = Object.defineProperties({}, { fixed: { value: 1 }, open: { value: 1, writable: true } });
  const { run, describe } = open(Object.defineProperty(sandbox, "window", { value: sandbox }));
  assert.deepEqual(describe("fixed"), Object.getOwnPropertyDescriptor(sandbox, "fixed"));
  assert.equal(run("fixed = 2; `${fixed} ${delete fixed}`"), "1 false");
  assert.throws(() => run("'use strict'; fixed = 2"), { name: "TypeError" });
  assert.throws(() => run("let fixed"), { name: "SyntaxError" });
  assert.equal(describe("open").value, 1);
  Object.defineProperty(sandbox, "open", { value: 7, writable: false });
  assert.deepEqual([run("open"), describe("open").writable], [7, false]);
  assert.ok(run("Object.keys(this); window === this"));
}

{
  const seen = [];
  const { sandbox, run, describe } = open({ get hooked() { return "got"; }, set hooked(value) { seen.push(typeof value); } });
  assert.equal(run("var hooked = 1; hooked"), "got");
  assert.equal(run("function hooked() {} hooked"), "got");
  assert.deepEqual(seen, ["number", "function"]);
  run("Object.defineProperty(this, 'made', { get: () => 5 }); Object.defineProperty(this, 'slot', { value: 1, writable: true }); slot++");
  assert.deepEqual([sandbox.made, describe("made").configurable], [5, false]);
  assert.deepEqual(Object.getOwnPropertyDescriptor(sandbox, "slot"), { value: 2, writable: true, enumerable: false, configurable: false });
}

{
  const { sandbox, run } = open({ given: 1, [Symbol.for("outer")]: 2 });
  run("Object.defineProperty(this, 'given', { enumerable: false }); given++; this[Symbol.for('inner')] = this[Symbol.for('outer')]");
  assert.deepEqual([sandbox.given, Object.keys(sandbox), sandbox[Symbol.for("inner")]], [2, [], 2]);
  assert.equal(run("Object.create(this).mine = 1; typeof mine"), "undefined");
  assert.throws(() => run("Object.freeze(this)"), { name: "TypeError" });
  assert.equal(run("later = 3; undefined = 4; `${later} ${undefined}`"), "3 undefined");
}

{
  class Window {
    get name() { return "inherited"; }
  }
  assert.equal(open(new Window()).run("var name; `${name} ${constructor.name}`"), "inherited Window");
  assert.equal(open(Object.freeze({ a: 1 })).run("var b = 2; c = 3; function d() { return 4; } a = 0; `${[a, b, c, d()]}`"), "1,2,3,4");
}

// A variable that is read often still follows each change to the sandbox, from either side.
{
  const sandbox = vm.createContext({ count: 1 });
  const read = vm.runInContext("var declared = 0; () => { let seen; for (let i = 0; i < 2000; i++) seen = [count, typeof late, typeof Math, declared++, NaN]; return seen.join(); }", sandbox);
  assert.equal(read(), "1,undefined,object,1999,NaN");
  Object.assign(sandbox, { count: 2, late: sandbox, Math: 0, declared: 0 });
  assert.equal(read(), "2,object,number,1999,NaN");
  assert.equal(vm.runInContext("late === globalThis && globalThis.late === globalThis", sandbox), true);
  assert.equal(require("node:util").types.isProxy(vm.runInContext("this", sandbox)), false);
  for (const key of ["late", "Math", "declared"]) delete sandbox[key];
  Object.defineProperty(sandbox, "count", { get: () => 3 });
  assert.match(read(), /^3,undefined,object,/);
  delete sandbox.count;
  assert.throws(read, { name: "ReferenceError" });
}
