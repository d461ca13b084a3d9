// A child is found and set up alike, whether or not starting it takes a fork.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { write } = require("./support/command.js");

write({ "locked/tool": "#!/bin/sh\necho locked", "first/tool": "#!/bin/sh\necho first", "second/tool": "#!/bin/sh\necho second", "first/bare": "echo bare" });
for (const file of ["first/tool", "second/tool", "first/bare"]) fs.chmodSync(file, 0o755);
fs.mkdirSync("folders/tool", { recursive: true });
const searching = (...folders) => ({ PATH: folders.map((folder) => path.resolve(folder)).join(":") });

for (const stdio of ["pipe", ["pipe", "pipe", "pipe", "pipe"]]) {
  const outcome = (file, options, ...args) => {
    const { stdout, error } = spawnSync(file, args, { stdio, encoding: "utf8", ...options });
    return error?.code ?? stdout.trim();
  };
  assert.equal(outcome("tool", { env: searching("absent", "locked", "first", "second") }), "first");
  assert.equal(outcome("tool", { env: searching("folders", "second") }), "second");
  assert.equal(outcome("tool", { env: searching("locked") }), "EACCES");
  assert.equal(outcome("tool", { env: searching("absent") }), "ENOENT");
  assert.equal(outcome("tool", { env: { PATH: `.:${path.resolve("first")}` }, cwd: "second" }), "second");
  assert.equal(outcome("./tool", { cwd: "second" }), "second");
  assert.equal(outcome("bare", { env: searching("first") }), "bare");
  assert.equal(outcome("sh", { argv0: "named" }, "-c", "echo $0"), "named");
  assert.equal(outcome("sh", { cwd: "absent" }), "ENOENT");
  assert.equal(spawnSync("sh", ["-c", "kill -PIPE $$"], { stdio }).signal, "SIGPIPE");
}

// A signal that this process was told to ignore is not ignored by its children.
const code = 'console.log(require("child_process").spawnSync("sh", ["-c", "kill -HUP $$"]).signal)';
assert.equal(`${spawnSync("sh", ["-c", 'trap "" HUP; exec "$0" -e "$1"', process.execPath, code]).stdout}`, "SIGHUP\n");
assert.equal(spawnSync("sleep", ["9"], { timeout: 1, killSignal: "SIGIOT" }).signal, "SIGABRT");
