// `--env-file` and `process.loadEnvFile`.

const assert = require("node:assert/strict");
const { fork } = require("node:child_process");
const { failed, run, succeeded, write } = require("./support/command.js");

write({
  ".env": "A=first\r\nB=first # a comment\r\nC='first'\r\n",
  "second.env": "B=second",
  "options.env": "NODE_OPTIONS=--title=configured\n",
  "child.js": "process.send([process.title, process.execArgv], () => process.disconnect());",
});
const SHOW = ["-p", "[process.env.A, process.env.B, process.env.C].join()"];

assert.equal(succeeded(run(["--env-file=.env", "--env-file", "second.env", ...SHOW], { env: { C: "real" } })), "first,second,real\n");
failed(run(["--env-file=absent", ...SHOW]), 9, /absent: not found/);
failed(run(["--env-file-if-exists=absent", ...SHOW]), 0, /^absent not found. Continuing without it.\n$/);

process.env.A = "kept";
process.loadEnvFile();
assert.deepEqual([process.env.A, process.env.B], ["kept", "first"]);
assert.throws(() => process.loadEnvFile("absent"), { code: "ENOENT" });

if (process.versions.glowplug) {
  write({ "marked.env": "\ufeffA=marked", "wide.env": Buffer.from("\ufeffA=wide", "utf16le") });
  assert.equal(succeeded(run(["--env-file=marked.env", ...SHOW], { env: {} })), "marked,,\n");
  failed(run(["--env-file=wide.env", ...SHOW]), 9, /wide.env is saved as UTF-16/);
}

// A file's NODE_OPTIONS apply to the process that reads it, which keeps its channel to its parent.
fork("child.js", { execArgv: ["--env-file=options.env"], env: {} }).on("message", (message) => {
  assert.deepEqual(message, ["configured", ["--env-file=options.env"]]);
  console.log("done");
});
