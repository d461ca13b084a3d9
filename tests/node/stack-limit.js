// The runtime's own frames do not use up `Error.stackTraceLimit`.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { write } = require("./support/command.js");

const framesOf = (action) => {
  try {
    return action();
  } catch ({ stack }) {
    return stack.split("\n").filter((line) => line.startsWith("    at "));
  }
};

Error.stackTraceLimit = 3;
const frames = framesOf(function reader() { fs.readFileSync("absent"); });
assert.equal(frames.length, 3);
assert.match(frames.join("\n"), /readFileSync.*\n.*reader.*\n.*framesOf/);

Error.stackTraceLimit = 10;
write({ "a.js": "require('./b.js')", "b.js": "require('./c.js')", "c.js": "throw new Error()" });
const loading = framesOf(() => require(fs.realpathSync("a.js")));
assert.ok(loading.length <= 10);
assert.match(loading.join("\n"), /\/c\.js[^]*\/b\.js[^]*\/a\.js[^]*stack-limit\.js/);
