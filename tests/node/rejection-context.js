// A listener for unhandled rejections sees the store of the code that failed.

const assert = require("node:assert/strict");
const { AsyncLocalStorage } = require("node:async_hooks");

const requests = new AsyncLocalStorage(), seen = [];
process.on("unhandledRejection", (reason) => seen.push([reason, requests.getStore()]));
requests.run("first", async () => { await 0; throw 1; });
requests.run("second", () => Promise.reject(2));
Promise.reject(3);
process.on("exit", () => assert.deepEqual(seen, [[2, "second"], [3, undefined], [1, "first"]]));
