// Coverage and profiles take in workers, and channels survive a snapshot.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { failed, run, succeeded, write } = require("./support/command");

write({
  "main.js": `
    const { Worker, isMainThread, parentPort } = require("worker_threads");
    if (isMainThread) new Worker(__filename).on("message", () => process.exit());
    else {
      setImmediate(() => { parentPort.postMessage(0); for (;;); });
    }`,
  "channels.js": `
    const [outer, inner] = [new MessageChannel(), new MessageChannel()];
    inner.port1.postMessage("inner");
    outer.port1.postMessage(inner.port2, [inner.port2]);
    require("v8").startupSnapshot.setDeserializeMainFunction(() => {
      inner.port1.once("message", console.log);
      outer.port2.once("message", (port) => port.once("message", (text) => port.postMessage(text + "!")));
    });`,
  "starts.js": `new (require("worker_threads").Worker)("", { eval: true });`,
});

succeeded(run(["--coverage", "main.js"]));
assert.match(fs.readFileSync("coverage/lcov.info", "utf8"), /^FNDA:1,\(anonymous\)\(2\)$/m);

succeeded(run(["--cpu-prof", "--cpu-prof-dir=profiles", "main.js"], { env: { NODE_V8_COVERAGE: "counts" } }));
assert.deepEqual(fs.readdirSync("profiles").map((name) => name.split(".")[4]).sort(), ["0", "1"]);
assert.deepEqual(fs.readdirSync("counts").map((name) => name.slice(-6)).sort(), ["0.json", "1.json"]);

succeeded(run(["--snapshot-blob", "channels.blob", "--build-snapshot", "channels.js"]));
assert.equal(succeeded(run(["--snapshot-blob", "channels.blob"])), "inner!\n");
failed(run(["--snapshot-blob", "starts.blob", "--build-snapshot", "starts.js"]), 1, /Creating a Worker is not supported/);
