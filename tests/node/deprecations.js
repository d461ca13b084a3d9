// A deprecated function warns once, and only when the program's own code calls it.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

const SOURCE = 'for (let turn = 0; turn < 2; turn++) { new Buffer(1); require("url").parse("/"); }';
fs.mkdirSync("node_modules");
for (const [file, codes] of [["own.js", ["DEP0005", "DEP0169"]], ["node_modules/theirs.js", null]]) {
  fs.writeFileSync(file, SOURCE);
  assert.deepEqual(spawnSync(process.execPath, [file], { encoding: "utf8" }).stderr.match(/DEP\d+/g), codes);
}
