// WebAssembly's JavaScript API, and what crosses between the two languages. Each instance is made before any test, so that the
// later tests meet it after a snapshot.
const { CompileError, Exception, Global, Instance, LinkError, Memory, Module, RuntimeError, Table, Tag } = WebAssembly;
const build = (text, imports) => new Instance(new Module(wat(text)), imports).exports;
const often = (action) => {
  for (let turn = 0; turn < 400; turn++) action(turn);
};

const TYPES = ["i32", "i64", "f32", "f64", "externref"];
const MANY = Array.from({ length: 30 }, (_, index) => TYPES[index % TYPES.length]);
let host;
const relay = (name, parameters, results) => `
  (import "js" "host" (func $${name} (param ${parameters.join(" ")}) (result ${results.join(" ")})))
  (func (export "${name}") (param ${parameters.join(" ")}) (result ${results.join(" ")})
    ${parameters.map((_, index) => `local.get ${index}`).join(" ")} call $${name})`;
const relays = [...TYPES.map((type) => [type, [type], [type]]), ["many", MANY, MANY], ["mixed", ["f32", "i32", "f64", "i32"], ["f64"]]];
const through = Object.assign({}, ...relays.map((row) => build(relay(...row), { js: { host: (...values) => host(...values) } })));

const counter = build(`
  (memory (export "memory") 1 3)
  (global $hidden (mut i64) (i64.const 0))
  (global $shown (export "shown") (mut f64) (f64.const 0.5))
  (table (export "table") 3 funcref)
  (elem (i32.const 0) $bump)
  (data $greeting "hello")
  (func $bump (export "bump") (result i64)
    (global.set $hidden (i64.add (global.get $hidden) (i64.const 1)))
    (global.set $shown (f64.add (global.get $shown) (f64.const 1)))
    (global.get $hidden))
  (func (export "at") (param i32) (result i64) (call_indirect (result i64) (local.get 0)))
  (func (export "load") (param i32) (result i32) (i32.load8_u (local.get 0)))
  (func (export "greet") (memory.init $greeting (i32.const 9) (i32.const 0) (i32.const 5)) (data.drop $greeting))
  (func (export "grow") (result i32) (memory.grow (i32.const 1)))`);
const neighbour = build(`
  (import "counter" "table" (table 3 funcref))
  (elem (i32.const 1) $seven)
  (func $seven (result i64) (i64.const 7))`, { counter });
counter.greet();
counter.bump();

const tag = new Tag({ parameters: ["i32", "f64"] });
const catcher = build(`
  (import "js" "tag" (tag $pair (param i32 f64)))
  (import "js" "any" (tag $any (param externref)))
  (import "js" "host" (func $host))
  (func (export "raise") (throw $pair (i32.const 3) (f64.const 0.25)))
  (func (export "trap") unreachable)
  (func (export "standard") (result externref)
    (block $other (result externref) (try_table (catch $any $other) (call $host)) (ref.null extern)))
  (func (export "legacy") (result f64) (local f64)
    try (result f64) call $host f64.const 0 catch $pair local.set 0 f64.convert_i32_s local.get 0 f64.add catch_all f64.const -1 end)
  (func (export "again") try call $host catch_all rethrow 0 end)`, { js: { tag, any: WebAssembly.JSTag, host: () => host() } });

test("a module that needs an absent feature names it", () => {
  throws(() => build("(memory i64 1)"), CompileError, "WebAssembly.Module(): the module needs 64-bit memories and tables (memory64), which Glowplug does not have");
  throws(() => build("(type (struct))"), CompileError, "WebAssembly.Module(): the module needs garbage-collected types (gc), which Glowplug does not have");
});

test("a binary that is cut short or changed anywhere is refused, or else compiles", () => {
  const whole = new Uint8Array(wat(`(memory 1) (data (i32.const 0) "x") (func (export "f") (result i32) (i32.load (i32.const 0)))`));
  for (let end = 0; end < whole.length; end++) {
    for (const bytes of [whole.subarray(0, end), whole.with(end, 0xff)]) {
      if (WebAssembly.validate(bytes)) assert(new Module(bytes) instanceof Module);
      else throws(() => new Module(bytes), CompileError);
    }
  }
});

test("imports are checked", () => {
  throws(() => build(`(import "a" "b" (func))`), TypeError);
  throws(() => build(`(import "a" "b" (func))`, { a: {} }), LinkError, `WebAssembly.Instance(): Import #0 "a" "b": function import requires a callable`);
  throws(() => build(`(import "a" "bump" (func))`, { a: counter }), LinkError);
  throws(() => build(`(import "a" "b" (memory 2))`, { a: { b: new Memory({ initial: 1 }) } }), LinkError);
  throws(() => build(`(import "a" "b" (global (mut i32)))`, { a: { b: 1 } }), LinkError);
});

test("instantiating is asynchronous, and so are its failures", async () => {
  let starts = 0;
  const pending = WebAssembly.instantiate(wat(`(import "js" "start" (func)) (start 0)`), { js: { start: () => starts++ } });
  same(starts, 0);
  const { module, instance } = await pending;
  same([starts, instance instanceof Instance, Module.imports(module)], [1, true, [{ module: "js", name: "start", kind: "function" }]]);
  assert((await WebAssembly.compile(new Uint8Array(3)).catch((error) => error)) instanceof CompileError);
});

test("values are converted on each way in and out", () => {
  host = (value) => value;
  const object = {};
  often((turn) => {
    same([turn, -1, 2 ** 32 + 5, 1.9, "7", undefined].map((value) => through.i32(value)), [turn, -1, 5, 1, 7, 0]);
    same([turn, 0.1, -0, NaN, null].map((value) => through.f32(value)), [turn, Math.fround(0.1), -0, NaN, 0]);
    same([turn, 0.1, -0, NaN, 2 ** 31].map((value) => through.f64(value)), [turn, 0.1, -0, NaN, 2 ** 31]);
    same([through.i64(2n ** 63n), through.externref(object), through.i32()], [-(2n ** 63n), object, 0]);
  });
  throws(() => through.i64(1), TypeError);
  host = () => ({ valueOf: () => 2.5 });
  often(() => same([through.i32(0), through.f32(0), through.f64(0)], [2, 2.5, 2.5]));
  host = (...values) => values.reduce((sum, value) => 10 * sum + value);
  often(() => same(through.mixed(1, 2, 3, 4), 1234));
});

test("64-bit integers keep their bits both ways", () => {
  const edges = [0n, 1n, -1n, 2n ** 32n, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 64n, -(2n ** 64n) - 5n, 2n ** 200n + 7n];
  host = (value) => value;
  often(() => same(edges.map((value) => through.i64(value)), edges.map((value) => BigInt.asIntN(64, value))));
  host = (value) => `${value}`;
  often(() => same([through.i64(-3n), through.i64(true)], [-3n, 1n]));
  host = Number;
  often(() => throws(() => through.i64(1n), TypeError));
});

test("several results, and values past the registers, go both ways from compiled code", () => {
  const SAMPLES = { i32: (n) => -n - 1, i64: (n) => BigInt(n - 3) << 40n, f32: (n) => n + 0.5, f64: (n) => n + 0.1, externref: (n) => ({ n }) };
  const lists = [["i32", "f64"], ["i64", "i64", "f32"], ["externref", "i64"], MANY.slice(0, 24), [...Array(9).fill("f32"), ...Array(7).fill("i64"), "f64"]];
  for (const types of lists) {
    const { echo } = build(relay("echo", types, types), { js: { host: (...values) => values } });
    const call = Function("echo", "values", `return echo(${types.map((_, index) => `values[${index}]`)})`);
    often((turn) => {
      const values = types.map((type, index) => SAMPLES[type](turn + index));
      same(call(echo, values), values);
    });
  }
  const { short } = build(relay("short", [], ["i32", "i32"]), { js: { host: () => [1] } });
  often(() => throws(() => short(), TypeError));
});

test("a signature whose modules have gone gives way to another", () => {
  for (let count = 0; count < 12; count++) {
    const types = Array.from({ length: 1 + (count % 6) }, () => (count < 6 ? "f64" : "i32"));
    const { sum } = build(relay("sum", types, ["f32"]), { js: { host: (...values) => values.reduce((one, other) => one + other) } });
    often(() => same(sum(1, 1, 1, 1, 1, 1), types.length));
    gc();
  }
  same(counter.at(1), 7n);
});

test("no NaN can pass for another value", () => {
  const { forge } = build(`(func (export "forge") (result f64) (f64.reinterpret_i64 (i64.const -1)))`);
  often(() => same(forge(), NaN));
});

test("more values than registers go both ways, and their references are kept", () => {
  host = (...values) => (gc(), values);
  const make = () => MANY.map((type, index) => (type === "i64" ? BigInt(index) : type === "externref" ? { index } : index));
  same(through.many(...make()), make());
});

test("an instance keeps its state", () => {
  same([counter.bump(), counter.at(0), counter.at(1), counter.shown.value, counter.load(10)], [2n, 3n, 7n, 3.5, 101]);
  counter.shown.value = 10;
  same([counter.bump(), counter.shown.value, Object.keys(neighbour)], [4n, 11, []]);
  throws(counter.greet, RuntimeError, "memory access out of bounds");
  throws(() => counter.at(2), RuntimeError, "null function or function signature mismatch");
  throws(() => counter.at(3), RuntimeError, "table index is out of bounds");
});

test("growing a memory detaches its buffer alone", () => {
  const [before, other] = [new Uint8Array(counter.memory.buffer), new Uint8Array(4)];
  throws(() => counter.load(65536), RuntimeError, "memory access out of bounds");
  same([counter.grow(), before.length, other.length, counter.load(65536), counter.memory.grow(1), counter.grow()], [1, 0, 4, 0, 2, -1]);
  new Uint8Array(counter.memory.buffer)[3 * 65536 - 1] = 9;
  same([counter.load(3 * 65536 - 1), counter.load(9)], [9, 104]);
  throws(() => counter.load(-1), RuntimeError);
  throws(() => counter.memory.grow(1), RangeError);
  throws(() => counter.memory.buffer.transfer(), TypeError);
});

test("a shared memory's earlier buffers go on showing it", () => {
  const memory = new Memory({ initial: 1, maximum: 2, shared: true });
  const { add } = build(`(import "js" "memory" (memory 1 2 shared))
    (func (export "add") (param i32) (result i32) (i32.atomic.rmw.add (local.get 0) (i32.const 5)))`, { js: { memory } });
  const early = new Int32Array(memory.buffer);
  same([memory.grow(1), add(4), add(65536), early[1], early.byteLength, memory.buffer.byteLength], [1, 0, 0, 5, 65536, 131072]);
  throws(() => add(1), RuntimeError, "operation does not support unaligned accesses");
});

test("a shared memory that no instance has yet keeps its buffers too", () => {
  const memory = new Memory({ initial: 1, maximum: 2, shared: true });
  const early = new Uint8Array(memory.buffer);
  memory.grow(1);
  early[3] = 4;
  same([early.length, new Uint8Array(memory.buffer)[3]], [65536, 4]);
});

test("a function has one object, however it is reached", () => {
  same([counter.table.get(0), counter.table.get(1) === counter.table.get(1), counter.bump.name], [counter.bump, true, "0"]);
  const table = new Table({ element: "anyfunc", initial: 1 });
  same([table.grow(2, counter.load), table.get(0), table.get(2), new Global({ value: "anyfunc" }, counter.at).value], [1, null, counter.load, counter.at]);
  throws(() => table.set(0, () => {}), TypeError);
});

test("a function that loses its place in a table runs to its end", () => {
  const erase = () => (counter.table.set(2, null), gc());
  (() => void build(`(import "js" "table" (table 3 funcref)) (import "js" "erase" (func $erase)) (memory 1) (elem (i32.const 2) $own)
    (func $own (result i64) (i64.store (i32.const 0) (i64.const 42)) (call $erase) (i64.load (i32.const 0)))`, { js: { table: counter.table, erase } }))();
  same(counter.at(2), 42n);
});

test("it does so while many others are overwritten too, and after a tail call out of it", () => {
  function churn() {
    for (let count = 0; count < 70; count++) {
      counter.table.set(2, build(`(func (export "f") (param ${"f32 ".repeat(count + 1)}))`).f);
      if (count % 10 === 0) gc();
    }
    counter.table.set(2, null);
    return 5n;
  }
  const place = (body) => void build(`(import "js" "table" (table 3 funcref)) (import "js" "churn" (func $churn (param f32 i32 f32) (result i64)))
    (memory 1) (elem (i32.const 2) $own) (func $own (result i64) ${body})`, { js: { table: counter.table, churn } });
  const zeros = "(f32.const 0) (i32.const 0) (f32.const 0)";
  place(`(i64.store (i32.const 0) (i64.const 42)) (i64.add (call $churn ${zeros}) (i64.load (i32.const 0)))`);
  same(counter.at(2), 47n);
  place(`(return_call $churn ${zeros})`);
  same(counter.at(2), 5n);
});

test("exceptions cross both ways, and traps are never caught", () => {
  const thrownBy = (action) => {
    try {
      action();
    } catch (error) {
      return error;
    }
  };
  const raised = thrownBy(catcher.raise);
  same([raised instanceof Exception, raised.is(tag), raised.getArg(tag, 0), raised.getArg(tag, 1)], [true, true, 3, 0.25]);
  for (const value of ["text", null, undefined, new Error("plain")]) {
    host = () => {
      throw value;
    };
    same([catcher.standard(), catcher.legacy(), thrownBy(catcher.again)], [value, -1, value]);
  }
  host = catcher.raise;
  often(() => same(catcher.legacy(), 3.25));
  host = catcher.trap;
  throws(catcher.legacy, RuntimeError, "unreachable");
});

test("deep recursion is a RangeError, whatever the frames' size", () => {
  for (const locals of [0, 40000]) {
    const { down } = build(`(func $down (export "down") (local ${"i64 ".repeat(locals)}) (call $down) (call $down))`);
    throws(down, RangeError, "Maximum call stack size exceeded");
  }
  host = (depth) => through.i32(depth + 1);
  throws(() => through.i32(0), RangeError);
});

test("tail calls use no stack, and long loops keep their locals", () => {
  const { count, sum } = build(`
    (func $count (export "count") (param i32 f64) (result f64)
      (if (result f64) (local.get 0)
        (then (return_call $count (i32.sub (local.get 0) (i32.const 1)) (f64.add (local.get 1) (f64.const 0.5))))
        (else (local.get 1))))
    (func (export "sum") (param i32 externref) (result f32 i64 externref) (local f32 i64)
      (loop (local.set 2 (f32.add (local.get 2) (f32.const 1)))
        (local.set 3 (i64.add (local.get 3) (i64.extend_i32_u (local.get 0))))
        (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
      (local.get 2) (local.get 3) (local.get 1))`);
  same([count(200000, 0), sum(1000000, "kept")], [100000, [1000000, 500000500000n, "kept"]]);
});

test("stack traces have functions by name", () => {
  const { outer } = build(`(module $demo (memory 1) (func $inner (drop (i32.load (i32.const -1)))) (func (export "outer") (call $inner) (call $inner)))`);
  try {
    outer();
  } catch ({ stack }) {
    const lines = stack.split("\n").slice(0, 3).map((line) => line.replace(/-\w{8}:/, ":").replace(/0x\w+/, "0x"));
    return same(lines, ["RuntimeError: memory access out of bounds", "    at inner (wasm://wasm/demo:wasm-function[0]:0x)", "    at wasm://wasm/demo:wasm-function[1]:0x"]);
  }
  assert(false);
});
