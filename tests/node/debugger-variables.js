// What a debugger sees of scopes and objects, and running its code. Lines count from zero.

const assert = require("node:assert/strict");
const { compile, debug, evaluate, post, properties, valueOf, variables } = require("./support/debugging.js");

async function scopes() {
  const script = compile([
    "let outer = 1, shadowed = 'outer';",
    "class Shop {",
    "  #stock = 7;",
    "  sell(count, unused) {",
    "    let shadowed = 'local', captured = 2;",
    "    const read = () => [outer, captured, this.#stock];",
    "    try { throw 'thrown'; } catch (error) {",
    "      const inner = 3;",
    "      debugger;",
    "      let late = 4;",
    "      return [count, inner, shadowed, late, ...read()];",
    "    }",
    "  }",
    "}",
    "return new Shop().sell(5);",
  ]);
  const result = await debug(({ callFrames: [, caller] }, frame) => {
    const [block, caught, local, ...others] = frame.scopeChain;
    assert.deepEqual([block.type, caught.type, local.type, others.at(-1).type], ["block", "catch", "local", "global"]);
    assert.deepEqual([variables(block), variables(caught)], [{ inner: 3, late: "unavailable" }, { error: "thrown" }]);
    assert.deepEqual({ ...variables(local), read: 0 }, { count: 5, unused: "undefined", shadowed: "local", captured: 2, read: 0 });
    assert.equal(frame.this.className, "Shop");
    assert.equal(evaluate(frame, "[count, inner, shadowed, captured, outer, error, this.#stock].join()"), "5,3,local,2,1,thrown,7");
    assert.match(evaluate(frame, "late"), /^ReferenceError: Cannot access 'late'/);
    assert.match(evaluate(frame, "arguments"), /^ReferenceError: 'arguments' is unavailable/);
    assert.match(evaluate(frame, "super.toString()"), /^ReferenceError: 'super' is unavailable/);
    assert.match(evaluate(frame, "inner = 0"), /^TypeError/);
    assert.equal(evaluate(caller, "shadowed"), "outer");
    assert.equal(evaluate(frame, "var passing = 1; count++; outer = 10; this.#stock--; typeof passing"), "number");
    assert.equal(evaluate(frame, "typeof passing"), "undefined");
    const set = (variableName, value) => post("Debugger.setVariableValue", { callFrameId: frame.callFrameId, scopeNumber: 2, variableName, newValue: { value } });
    set("shadowed", "changed");
    set("captured", 20);
    assert.throws(() => set("missing", 1));
  }, script);
  assert.deepEqual(result, [6, 3, "changed", 4, 10, 20, 6]);
}

/** The caller has been hot since the debugger came, and its code has learned that `factor` is a small integer. */
async function hotCaller() {
  const script = compile([
    "const pause = (n) => { if (n === 5000) debugger; };",
    "let last;",
    "for (let n = 0; n <= 5000; n++) {",
    "  let factor = 2;",
    "  pause(n);",
    "  last = factor + 1;",
    "}",
    "return last;",
  ]);
  assert.equal(await debug(({ callFrames }) => void evaluate(callFrames[1], "factor = 'text'"), script), "text1");
}

/** The frame has been optimized before the debugger comes, and has dropped what it no longer needs. */
async function optimizedFrame() {
  const script = compile([
    "let total = 0, spent = {};",
    "for (let n = 0; n <= 400000; n++) {",
    "  spent = { n };",
    "  total += spent.n % 2;",
    "  if (n === 400000) attach();",
    "}",
    "debugger;",
    "total++;",
    "return total;",
  ], ["attach"]);
  const seen = [];
  await debug((_, frame) => {
    const { total, spent } = variables(frame.scopeChain[0]);
    assert.match(`${evaluate(frame, "spent.n")}`, spent === "unavailable" ? /'spent' is unavailable/ : /^400000$/);
    return seen.push(total) < 3 ? "stepOver" : "resume";
  }, () => script(() => post("Debugger.enable")));
  assert.deepEqual(seen, [200000, 200000, 200001]);
}

function objects() {
  const remote = (expression, options) => post("Runtime.evaluate", { expression, objectGroup: "test", ...options }).result;
  const internal = (object, name) => properties(object).internalProperties.find((row) => row.name === `[[${name}]]`).value;
  const rows = (list) => list.map(({ name, value, get }) => `${name}=${valueOf(value ?? get)}`);

  const sample = remote("new (class Sample { #hidden = 1; list = [1, , 3]; [Symbol('key')] = 2n; get lazy() { globalThis.touched = 1; } })", { generatePreview: true });
  assert.deepEqual(sample.preview.properties.slice(0, 2), [{ name: "list", type: "object", subtype: "array", value: "Array(3)" }, { name: "Symbol(key)", type: "bigint", value: "2n" }]);
  assert.deepEqual([rows(properties(sample).result), rows(properties(sample).privateProperties)], [["list=Array(3)", "Symbol(key)=2n"], ["#hidden=1"]]);
  assert.match(rows(properties(sample, { ownProperties: false, accessorPropertiesOnly: true }).result)[0], /^lazy=get lazy/);

  const map = remote("new Map([['a', { b: 1 }]])", { generatePreview: true });
  assert.deepEqual([map.description, map.preview.entries[0].key.description, map.preview.entries[0].value.properties[0].name], ["Map(1)", "a", "b"]);
  const [entry] = properties(internal(map, "Entries")).result;
  assert.deepEqual([entry.value.description, ...rows(properties(entry.value).result)], ['{"a" => Object}', "key=a", "value=Object"]);

  const proxy = remote("new Proxy({ a: 1 }, new Proxy({}, { get() { globalThis.touched = 1; } }))", { generatePreview: true });
  assert.deepEqual([proxy.subtype, rows(properties(internal(proxy, "Target")).result)], ["proxy", ["a=1"]]);
  process.env.SHOWN = "yes";
  const environment = remote("process.env");
  assert.deepEqual([environment.subtype, rows(properties(environment).result).at(-1)], [undefined, "SHOWN=yes"]);
  for (const object of [environment, remote("new Error()")]) assert.equal(properties(object).privateProperties, undefined);
  assert.equal(post("Debugger.setBreakpointByUrl", { url: "absent.js", lineNumber: 3 }).breakpointId, "1:3:0:absent.js");
  assert.equal(internal(remote("Promise.resolve(4)"), "PromiseResult").value, 4);
  const closure = remote("{ const kept = 8; () => kept }");
  assert.deepEqual(rows(properties(properties(internal(closure, "Scopes")).result[0].value).result), ["kept=8"]);
  assert.equal(internal(closure, "FunctionLocation").value.lineNumber, 0);
  assert.equal(remote("new Uint8Array(1e6)", { generatePreview: true }).preview.overflow, true);

  const functionDeclaration = "function (factor, other) { return { length: this.list.length * factor, size: other.size }; }";
  const called = post("Runtime.callFunctionOn", { objectId: sample.objectId, functionDeclaration, arguments: [{ value: 2 }, { objectId: map.objectId }], returnByValue: true });
  assert.deepEqual(called.result.value, { length: 6, size: 1 });

  remote("globalThis.guarded = { list: [1], get plain() { return this.list; }, get counted() { return globalThis.touched = 1; } }");
  assert.equal(remote("guarded.plain.length + 1", { throwOnSideEffect: true }).value, 2);
  for (const expression of ["guarded.list.pop()", "guarded.counted", "touched = 1", "delete guarded.list", "try { guarded.counted } catch {}"]) {
    assert.match(remote(expression, { throwOnSideEffect: true }).description, /^EvalError/);
  }
  assert.deepEqual([globalThis.touched, globalThis.guarded.list], [undefined, [1]]);

  assert.equal(remote("require('node:path').sep", { includeCommandLineAPI: true }).value, "/");
  assert.equal(remote("typeof require").value, "undefined");
  assert.throws(() => remote("for (;;);", { timeout: 5 }), /Execution was terminated/);
  post("Runtime.releaseObjectGroup", { objectGroup: "test" });
  assert.throws(() => properties(sample), /Could not find object/);
}

async function main() {
  await optimizedFrame();
  await scopes();
  await hotCaller();
  objects();
}

process.exitCode = 1;
main().then(() => (process.exitCode = 0));
