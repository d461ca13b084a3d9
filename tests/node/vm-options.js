// Time limits, Ctrl+C, job queues, offsets and the other options of node:vm.

const assert = require("node:assert/strict");
const vm = require("node:vm");
const { run, succeeded } = require("./support/command.js");

const timedOut = (milliseconds) => ({ code: "ERR_SCRIPT_EXECUTION_TIMEOUT", message: `Script execution timed out after ${milliseconds}ms` });
const LONG = 600_000;

const trace = [];
assert.throws(() => vm.runInNewContext("try { for (;;); } finally { trace.push('finally') }", { trace }, { timeout: 5 }), timedOut(5));
assert.throws(() => vm.runInThisContext("/(a+)+b/.test('a'.repeat(99))", { timeout: 5 }), timedOut(5));
assert.deepEqual(trace, []);
assert.equal(vm.runInThisContext("6 * 7", { timeout: LONG }), 42);
assert.throws(() => vm.runInThisContext("throw new RangeError('own')", { timeout: LONG }), RangeError);

// Each limit stops its own script, and no more.
const inner = (timeout) => vm.runInThisContext("for (;;);", { timeout });
assert.equal(vm.runInNewContext("try { inner(5) } catch (error) { error.code }", { inner }, { timeout: LONG }), "ERR_SCRIPT_EXECUTION_TIMEOUT");
assert.throws(() => vm.runInNewContext("for (;;) try { inner(LONG) } catch {}", { inner, LONG }, { timeout: 7 }), timedOut(7));
assert.throws(() => vm.runInNewContext("for (;;) try { inner(1) } catch {}", { inner }, { timeout: 20 }), timedOut(20));

const interrupted = run(["-e", `
  try { require("node:vm").runInThisContext("process.kill(process.pid, 'SIGINT'); for (;;);", { breakOnSigint: true }); }
  catch (error) { console.log(error.code); }
  process.on("SIGINT", () => { console.log("heard"); process.exit(0); });
  process.kill(process.pid, "SIGINT");
  setTimeout(() => {}, ${LONG});`]);
succeeded(interrupted);
assert.equal(interrupted.stdout, "ERR_SCRIPT_EXECUTION_INTERRUPTED\nheard\n");

const apart = vm.createContext({}, { microtaskMode: "afterEvaluate" });
vm.runInContext("var count = 0; (async () => { await 0; count++; await 0; count++; })()", apart);
assert.equal(apart.count, 2);
assert.throws(() => vm.runInContext("Promise.resolve().then(() => { for (;;); })", apart, { timeout: 5 }), timedOut(5));

const strict = vm.createContext({}, { codeGeneration: { strings: false } });
for (const code of ["eval('1')", "(0, eval)('1')", "Function('')", "(async () => {}).constructor('')"]) {
  assert.throws(() => vm.runInContext(code, strict), { name: "EvalError" });
}
assert.equal(vm.runInContext("eval(1) + 1", strict), 2);

assert.match(run(["--disallow-code-generation-from-strings", "-e", "new Function('')"]).stderr, /^EvalError/m);

const placeOf = (code, options) => /page\.js:\d+:\d+/.exec(vm.runInThisContext(code, { filename: "page.js", ...options }))[0];
assert.equal(placeOf("new Error().stack", { lineOffset: 10, columnOffset: 4 }), "page.js:11:5");
assert.equal(placeOf("\n\n new Error().stack", { lineOffset: -1, columnOffset: 4 }), "page.js:2:2");
assert.throws(() => new vm.Script("\nlet 1", { filename: "bad.js", lineOffset: 5 }), (error) => error.stack.startsWith("bad.js:7\nlet 1\n"));
assert.throws(() => vm.runInThisContext("null.key", { displayErrors: false }), (error) => error.stack.startsWith("TypeError"));
assert.equal(`${vm.compileFunction("return a", ["a"], { lineOffset: 2 })}`, "function (a) {\nreturn a\n}");
assert.equal(vm.compileFunction("return a + b + c", ["a"], { contextExtensions: [{ b: 2, c: 0 }, { c: 4 }] })(1), 7);
assert.throws(() => vm.compileFunction("}, function () {", [], { contextExtensions: [{}] }), SyntaxError);

const cachedData = new vm.Script("1 + 1").createCachedData();
assert.equal(new vm.Script("1 + 1", { cachedData }).cachedDataRejected, false);
assert.equal(new vm.Script("1 + 1 + 1", { cachedData }).cachedDataRejected, true);
assert.equal(new vm.Script("1 + 1 + 1", { cachedData }).runInThisContext(), 3);
assert.equal(new vm.Script("1\n//# sourceMappingURL=a.map\n").sourceMapURL, "a.map");

Error.prepareStackTrace = (error) => `mapped ${error.message}`;
assert.equal(vm.runInNewContext("new Error('here').stack"), "mapped here");
assert.equal(vm.runInNewContext("Error.prepareStackTrace = () => 'its own'; new Error().stack"), "its own");
delete Error.prepareStackTrace;

assert.equal(vm.SourceTextModule, undefined);
