// What tools expect of a program that is called `node`.

const assert = require("node:assert/strict");
const { ChildProcess, execFile, execSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { run, succeeded, write } = require("./support/command.js");

// Through a link, it serves scripts and `#!` lines, and gives Node's version.
write({ "bin/tool": "#!/usr/bin/env node\nconsole.log(process.execPath)", "package.json": '{ "scripts": { "which": "node -p process.execPath" } }' });
fs.chmodSync("bin/tool", 0o755);
fs.symlinkSync(process.execPath, "bin/node");
const env = { ...process.env, PATH: `${path.resolve("bin")}:${process.env.PATH}` };
assert.equal(succeeded(run([], { env }, "tool")), `${process.execPath}\n`);
assert.equal(succeeded(run(["--run", "which"], { env }, "node")), `${process.execPath}\n`);
for (const command of ["node", "bin/node"]) assert.equal(succeeded(run(["--version"], { env }, command)), `${process.version}\n`);

// The engine's options are listed in the form that task runners parse.
assert.match(succeeded(run(["--v8-options"])), /\nOptions:\n(?:.*\n)* {2}--jitless /);

// A coverage tool can add to the environment of every child.
for (const owner of [process.binding("spawn_sync"), ChildProcess.prototype]) {
  const { spawn } = owner;
  owner.spawn = function (options) {
    options.envPairs = [...options.envPairs, `ADDED=${options.args.at(-1)}`];
    return spawn.call(this, options);
  };
}
assert.equal(execSync("printenv ADDED", { encoding: "utf8" }), "printenv ADDED\n");
execFile("printenv", ["ADDED"], (error, output) => assert.deepEqual([error, output], [null, "ADDED\n"]));
