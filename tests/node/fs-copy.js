// `copyFile` and `cp`: their options, and what they leave when they fail.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");

fs.writeFileSync("large", Buffer.alloc(2_000_000));
const copy = 'try { require("fs").copyFileSync("large", "half"); } catch (error) { console.log(error.code); }';
const withSmallFiles = 'trap "" XFSZ; ulimit -f 1000 && exec "$0" -e "$1"';
assert.equal(execFileSync("sh", ["-c", withSmallFiles, process.execPath, copy], { encoding: "utf8" }), "EFBIG\n");
assert.ok(!fs.existsSync("half"), "a failed copy leaves no part of a file");

fs.mkdirSync("from/inner", { recursive: true });
fs.writeFileSync("from/a", "new");
fs.symlinkSync("a", "from/link");
fs.utimesSync("from/inner", 1000, 2000);
fs.mkdirSync("taken");
fs.writeFileSync("taken/a", "old");
assert.throws(() => fs.cpSync("from", "taken", { recursive: true, force: false, errorOnExist: true }), { code: "ERR_FS_CP_EEXIST" });
fs.cpSync("from", "taken", { recursive: true, force: false });
assert.deepEqual([fs.readFileSync("taken/a", "utf8"), fs.readlinkSync("taken/link")], ["old", fs.realpathSync("from/a")]);
assert.throws(() => fs.cpSync("from/a", "from/link"), { code: "ERR_FS_CP_EINVAL" });
assert.throws(() => fs.cpSync("from", "to", { dereference: true, verbatimSymlinks: true }), { code: "ERR_INCOMPATIBLE_OPTION_PAIR" });
assert.throws(() => fs.cpSync("from", "to", { recursive: 1 }), { code: "ERR_INVALID_ARG_TYPE" });
assert.throws(() => fs.copyFileSync("from/a", "to", 8), { code: "ERR_OUT_OF_RANGE" });

if (process.platform === "linux") {
  fs.mkdirSync("odd");
  fs.writeFileSync(Buffer.from("odd/\xff", "latin1"), "bytes");
  fs.cpSync("odd", "odd-copy", { recursive: true });
  assert.equal(fs.readFileSync(Buffer.from("odd-copy/\xff", "latin1"), "utf8"), "bytes");
}

fs.promises.cp("from", "dated", { recursive: true, preserveTimestamps: true }).then(() => assert.equal(fs.statSync("dated/inner").mtimeMs, 2_000_000));
