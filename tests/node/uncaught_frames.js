// What an uncaught error prints of its stack.

const assert = require("node:assert/strict");
const { run, write } = require("./support/command");

/** The name of each printed frame's function, or else of its file. */
function framesOf(source, ...flags) {
  write({ "main.js": source });
  const { status, stderr } = run([...flags, "main.js"]);
  assert.equal(status, 1);
  return [...stderr.matchAll(/^ +at ((?:async )?)(?:(.*) \(|.*\/([^:]*))/gm)].map(([, manner, name, file]) => manner + (name ?? file));
}

const TOP = "Object.<anonymous>";
assert.deepEqual(framesOf("function f() { null.x; } f()"), ["f", TOP]);
assert.deepEqual(framesOf("[1].forEach(function each() { null.x; })"), ["each", "Array.forEach", TOP]);
assert.deepEqual(framesOf("setTimeout(function later() { null.x; }.bind(null))"), ["later"]);
assert.deepEqual(framesOf("async function inner() { await 0; null.x; } async function outer() { await inner(); } outer()"), ["inner", "async outer"]);
assert.deepEqual(framesOf("throw new Error('outer', { cause: new Error('inner') })"), [TOP, TOP]);

// Of the runtime's frames, the one that the program called stays.
assert.match(framesOf("require('fs').readFileSync('absent')").join(), /^[\w.]*readFileSync,Object.<anonymous>$/);
assert.match(run(["main.js"]).stderr, /main\.js:1:\d+\) \{\n {2}errno/);

assert.ok(framesOf("null.x", "--trace-uncaught").length > 2);
write({ "main.js": "process.on('exit', () => console.log(error.stack)); const error = new Error('x'); throw error" });
assert.match(run(["main.js"]).stdout, /\n {4}at .*node:internal/);
