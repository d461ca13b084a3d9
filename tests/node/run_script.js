// `--run`.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { failed, run, succeeded, write } = require("./support/command.js");

write({
  "package.json": JSON.stringify({ scripts: { show: "show", where: "pwd; echo $NODE_RUN_SCRIPT_NAME $NODE_RUN_PACKAGE_JSON_PATH", fails: "exit 1" } }),
  "node_modules/.bin/show": '#!/bin/sh\nprintf "[%s]" "$@"',
  "sub/keep": "",
  "broken/package.json": "{",
});
fs.chmodSync("node_modules/.bin/show", 0o755);

assert.equal(succeeded(run(["--run", "show", "--", "a b", "it's", "$HOME; `x`", "", "--flag"])), "[a b][it's][$HOME; `x`][][--flag]");
assert.equal(succeeded(run(["--run=where"], { cwd: "sub" })), `${process.cwd()}\nwhere ${path.resolve("package.json")}\n`);
assert.equal(run(["--run", "fails"]).status, 1);
failed(run(["--run", "toString"]), 1, /Missing script: "toString"[^]*fails: exit 1/);
failed(run(["--run", "show"], { cwd: "broken" }), 1, /broken\/package.json/);
