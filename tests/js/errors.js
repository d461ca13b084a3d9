// Errors' stacks, as V8 has them.

/** The part of each frame's line before its place. */
const callers = (error) => error.stack.split("\n").slice(1).map((line) => line.replace(/^ {4}at | ?\(.*|\S*:\d+:\d+$/g, ""));

test("how frames are named", () => {
  class Widget {
    static make() { return new Widget(); }
    constructor() { this.error = this.draw(); }
    draw() { return [1].map(() => this.size)[0]; }
    get size() { return ({ alias: function original() { return new Error("here"); } }).alias(); }
  }
  const { error } = Widget.make();
  same(callers(error).slice(0, 7), ["Object.original [as alias]", "get size", "", "Array.map", "Widget.draw", "new Widget", "Widget.make"]);
  assert(/^Error: here\n.*errors\.js:11:64\)\n/.test(error.stack), error.stack);
});

test("the library's helpers and a subclass's constructor are left out", () => {
  class Failure extends Error { constructor() { super("failed"); } }
  same(callers((function thrower() { return new Failure(); })())[0], "thrower");
  try {
    [].forEach(1);
  } catch (error) {
    same(callers(error)[0], "Array.forEach");
  }
});

test("a stack is formatted once, when it is first read", () => {
  const error = new TypeError("first");
  error.message = "second";
  assert(error.stack.startsWith("TypeError: second\n"));
  error.message = "third";
  assert(Object.create(error).stack.startsWith("TypeError: second\n"));
  error.stack = 5;
  same([error.stack, Object.keys(error), Reflect.ownKeys(error)], [5, [], ["stack", "message"]]);
});

test("captureStackTrace", () => {
  const object = { name: "Plain", message: "object" };
  function inner() { Error.captureStackTrace(object, inner); }
  (function outer() { inner(); })();
  same([object.stack.split("\n")[0], callers(object)[0]], ["Plain: object", "outer"]);
  Error.captureStackTrace(object, function notRunning() {});
  same(object.stack, "Plain: object");
  throws(() => Error.captureStackTrace(Object.freeze({})), TypeError);
});

test("stackTraceLimit", () => {
  const deep = (depth) => (depth === 0 ? new Error() : deep(depth - 1));
  same(callers(deep(30)).length, 10);
  for (const [limit, stack] of [[0, "Error"], [-1, "Error"], ["3", undefined]]) {
    Error.stackTraceLimit = limit;
    same(deep(30).stack, stack);
  }
  Error.stackTraceLimit = Infinity;
  assert(callers(deep(30)).length > 30);
  Error.stackTraceLimit = 10;
});

test("prepareStackTrace", () => {
  let nested;
  Error.prepareStackTrace = (error, sites) => ((nested = new Error("nested").stack), sites);
  const receiver = { method() { return new Error(); } };
  const [site] = receiver.method().stack;
  Error.prepareStackTrace = () => { throw new RangeError(); };
  throws(() => new Error().stack, RangeError);
  delete Error.prepareStackTrace;
  assert(nested.startsWith("Error: nested\n") && site.getFileName().endsWith("errors.js"));
  same(
    [site.getFunctionName(), site.getMethodName(), site.getTypeName(), site.getLineNumber(), site.getColumnNumber(), site.isToplevel(), site.isConstructor()],
    ["method", "method", "Object", 63, 40, false, false],
  );
  assert(site.getThis() === receiver && site.getFunction() === receiver.method);
  assert(String(site).startsWith("Object.method ("));
});

test("a function is named after the property that it is assigned to", () => {
  function Module() {}
  Module._load = function () { return new Error(); };
  Module.prototype.run = function () { return new Error(); };
  Module.named = function named() { return new Error(); };
  const tools = { inner: {} };
  tools.inner.make = () => new Error();
  const errors = [Module._load(), (0, Module.prototype.run)(), Module.named(), tools.inner.make()];
  same(errors.map((error) => callers(error)[0]), ["Module._load", "Module.run", "Module.named", "tools.inner.make"]);
});

test("a failed import has no frame of the engine's own", async () => {
  const error = await import("./missing.mjs").catch((reason) => reason);
  same(callers(error), []);
});

test("a trace goes on through the functions that await", async () => {
  async function inner() { await 0; return new Error(); }
  async function* source() { yield await inner().then((error) => error); }
  const task = { async middle() { for await (const error of source()) return error; } };
  async function outer() { return await task.middle(); }
  same(callers(await outer()).slice(0, 4), ["inner", "async source", "async Object.middle", "async outer"]);
});
