// For the programs that test the command itself. Each runs in an empty folder.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

function write(files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(name), { recursive: true });
    fs.writeFileSync(name, text);
  }
}

const run = (args, options, command = process.execPath) => spawnSync(command, args, { encoding: "utf8", ...options });

function succeeded({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  return stdout;
}

function failed({ status, stderr }, wantedStatus, pattern) {
  assert.match(stderr, pattern);
  assert.equal(status, wantedStatus);
}

module.exports = { failed, run, succeeded, write };
