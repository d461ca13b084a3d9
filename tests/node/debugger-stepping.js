// Breakpoints, steps and exceptions. Lines count from zero.

const assert = require("node:assert/strict");
const { breakAt, compile, debug, evaluate, post } = require("./support/debugging.js");

/** The lines at which a script pauses, if each pause takes the next command, and the last is repeated until the script has ended. */
async function linesOf(script, commands, ...args) {
  const lines = [];
  await debug((_, { location, functionLocation }) => {
    const { scriptSource } = post("Debugger.getScriptSource", functionLocation);
    if (scriptSource.includes("require(")) return "resume";
    lines.push(location.lineNumber);
    return commands.length > 1 ? commands.shift() : commands[0];
  }, () => script(...args));
  return lines;
}

async function steps() {
  const calls = compile([
    "function twice(n) {",
    "  const sum = n + n;",
    "  return sum;",
    "}",
    "debugger;",
    "let a = twice(1);",
    "a = twice(a);",
    "return a;",
  ]);
  assert.deepEqual(await linesOf(calls, ["stepOver"]), [4, 5, 6, 7]);
  assert.deepEqual(await linesOf(calls, ["stepInto"]), [4, 5, 1, 2, 6, 1, 2, 7]);
  assert.deepEqual(await linesOf(calls, ["stepOver", "stepInto", "stepOut", "resume"]), [4, 5, 1, 6]);

  const loops = compile([
    "debugger;",
    "for (let i = 0;",
    "  i < 3;",
    "  i++) {",
    "  if (i === 0)",
    "    continue;",
    "  break;",
    "}",
    "var unset;",
    "return;",
  ]);
  assert.deepEqual(await linesOf(loops, ["stepOver"]), [0, 1, 2, 4, 5, 3, 2, 4, 6, 9]);

  const thrown = compile([
    "function fail() {",
    "  debugger;",
    "  throw 1;",
    "}",
    "try { fail(); } catch {",
    "  Math.abs(1);",
    "}",
  ]);
  assert.deepEqual(await linesOf(thrown, ["stepOver", "stepOver", "resume"]), [1, 2, 5]);

  const awaiting = compile([
    "async function inner() {",
    "  debugger;",
    "  await new Promise((done) => setTimeout(done, 1));",
    "  return 1;",
    "}",
    "async function outer() {",
    "  const other = Promise.resolve().then(() => 2);",
    "  await inner();",
    "  return other;",
    "}",
    "return outer();",
  ]);
  assert.deepEqual(await linesOf(awaiting, ["stepOver", "stepOver", "stepOver", "stepOver", "resume"]), [1, 2, 3, 3, 8]);
  assert.deepEqual(await linesOf(awaiting, ["stepOver", "stepOver", "stepOut", "resume"]), [1, 2, 3, 8]);
}

async function ignoring() {
  const library = compile(["return (callback) => {", "  debugger;", "  return callback();", "};"]);
  const user = compile(["debugger;", "call(() => {", "  return 1;", "});"], ["call"]);
  post("Debugger.setBlackboxPatterns", { patterns: [`^${library.url}$`] });
  assert.deepEqual(await linesOf(user, ["stepInto", "stepInto", "resume"], library()), [0, 1, 2]);
  post("Debugger.setBlackboxPatterns", { patterns: [] });
  assert.deepEqual(await linesOf(user, ["stepInto", "stepInto", "resume"], library()), [0, 1, 1]);
  assert.throws(() => post("Debugger.setBlackboxPatterns", { patterns: ["("] }), /Pattern parser error/);
}

async function breakpoints(hot) {
  const seen = [];
  const { breakpointId, locations } = breakAt(hot.script, 1, { condition: "n % 1000 === 999" });
  assert.deepEqual(locations.map(({ lineNumber }) => lineNumber), [2]);
  await debug(({ hitBreakpoints }, frame) => void seen.push([evaluate(frame, "n"), ...hitBreakpoints]), () => hot.sum(3000));
  assert.deepEqual(seen, [999, 1999, 2999].map((n) => [n, breakpointId]));
  post("Debugger.setBreakpointsActive", { active: false });
  await debug(assert.fail, () => hot.sum(3000));
  post("Debugger.setBreakpointsActive", { active: true });
  post("Debugger.removeBreakpoint", { breakpointId });
  await debug(assert.fail, () => hot.sum(3000));

  // The caller is in baseline code when the step comes back to it.
  const { breakpointId: late } = breakAt(hot.script, 2, { condition: "n === 20000" });
  assert.deepEqual(await linesOf(hot.sum, ["stepOut", "stepOver", "resume"], 20002), [2, 6, 6]);
  post("Debugger.removeBreakpoint", { breakpointId: late });

  // One after a function's last statement.
  const closing = compile(["return function () {", "  return 1;", "};"]);
  breakAt(closing, 2);
  assert.deepEqual(await linesOf(closing(), ["resume"]), [1]);

  // One that waits for its script.
  post("Debugger.setBreakpointByUrl", { urlRegex: "^later\\.js$", lineNumber: 1 });
  assert.deepEqual(await linesOf(() => require("node:vm").runInNewContext("1;\n2;\n//# sourceURL=later.js"), ["resume"]), [1]);
}

async function exceptions() {
  const script = compile([
    "try { JSON.parse('{'); } catch {}",
    "const rejected = (async () => { await 0; null.x; })();",
    "const caught = (async () => { try { await (async () => { await 0; throw 3; })(); } catch {} })();",
    "const handled = Promise.resolve().then(() => { throw 4; }).catch(() => {});",
    "const direct = Promise.reject(5);",
    "queueMicrotask(() => direct.catch(() => {}));",
    "return new Promise((done) => setTimeout(done, 1, rejected));",
  ]);
  const ignore = () => {};
  async function pauses(state) {
    const seen = [];
    process.on("unhandledRejection", ignore);
    post("Debugger.setPauseOnExceptions", { state });
    await debug(({ data }, { location }) => void seen.push([location.lineNumber, data.uncaught]), () => script().catch(ignore));
    post("Debugger.setPauseOnExceptions", { state: "none" });
    process.off("unhandledRejection", ignore);
    return seen;
  }
  assert.deepEqual(await pauses("all"), [[0, false], [4, true], [1, true], [2, false], [3, false]]);
  assert.deepEqual(await pauses("uncaught"), [[4, true], [1, true]]);
}

async function asyncStacks() {
  const script = compile([
    "return new Promise(function first(done) {",
    "  setTimeout(function second() {",
    "    Promise.resolve().then(function third() { debugger; done(); });",
    "  });",
    "});",
  ]);
  const chain = (trace) => (trace ? [[trace.description, trace.callFrames[0].functionName], ...chain(trace.parent)] : []);
  let seen;
  post("Debugger.setAsyncCallStackDepth", { maxDepth: 2 });
  const storage = new (require("node:async_hooks").AsyncLocalStorage)();
  await debug(({ asyncStackTrace }) => void (seen = [storage.getStore(), ...chain(asyncStackTrace)]), () => storage.run("kept", script));
  assert.deepEqual(seen, ["kept", ["Promise.then", "second"], ["Timeout", "first"]]);
  post("Debugger.setAsyncCallStackDepth", { maxDepth: 0 });
}

async function main() {
  const script = compile([
    "function square(n) {",
    "",
    "  return n * n;",
    "}",
    "return function sum(count) {",
    "  let total = 0;",
    "  for (let n = 0; n < count; n++) total += square(n);",
    "  return total;",
    "};",
  ]);
  const sum = script();
  for (let round = 0; round < 300; round++) sum(1000);
  post("Debugger.enable");
  await breakpoints({ script, sum });
  await steps();
  await ignoring();
  await exceptions();
  await asyncStacks();
  post("Debugger.disable");
  await debug(assert.fail, compile(["debugger;"]));
}

process.exitCode = 1;
main().then(() => (process.exitCode = 0));
