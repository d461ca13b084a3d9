// A timeout that is put off takes its place among the others by when it was last refreshed.

const assert = require("node:assert/strict");

const order = [];
const [first, second, third] = ["first", "second", "third"].map((name) => setTimeout(() => order.push(name), 5));
first.refresh();
second.refresh();
first.refresh();
setTimeout(() => order.push("last"), 5);
clearTimeout(setTimeout(() => order.push("never"), 5).refresh());
assert.equal(third.hasRef(), true);

process.on("exit", () => assert.deepEqual(order, ["third", "second", "first", "last"]));
