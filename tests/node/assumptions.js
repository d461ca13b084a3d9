// Optimized code is discarded only by a change to what it has itself assumed.

const assert = require("node:assert/strict");
const { run, succeeded } = require("./support/command.js");

function isDiscardedBy(change) {
  const program = `
    const bytes = new Uint8Array(8), list = [1, 2];
    function subject() { const [first, second] = list; return bytes[first] + bytes[second]; }
    // A native caller cannot inline it.
    JSON.parse(JSON.stringify(Array(200).fill(0)), subject);
    console.error("the change");
    ${change}`;
  const outcome = run(["--eager-tiers", "--trace-tiers", "-e", program]);
  succeeded(outcome);
  const [before, after] = outcome.stderr.split("the change");
  assert.match(before, /\[subject .*optimized for calls/);
  return /\[subject .*discarded/.test(after);
}

assert.equal(isDiscardedBy("bytes.buffer.transfer()"), true);
assert.equal(isDiscardedBy("new ArrayBuffer(8).transfer(); new ArrayBuffer(1, { maxByteLength: 2 }).resize(2)"), false);
assert.equal(isDiscardedBy("const { values } = Array.prototype; Array.prototype[Symbol.iterator] = function () { return values.call(this); }"), true);
assert.equal(isDiscardedBy("Promise.resolve = Promise.resolve.bind(Promise)"), false);
