// `rm` removes what its path names, and nothing behind it.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const fsp = require("node:fs/promises");
const { promisify } = require("node:util");

const ALL = { recursive: true, force: true };

(async () => {
  fs.mkdirSync("real/inner", { recursive: true });
  fs.symlinkSync("real", "link");
  for (const remove of [fsp.rm, promisify(fs.rm)]) {
    for (const path of ["link/", "link//", Buffer.from("link/")]) await remove(path, ALL);
    for (const path of ["real/.", "real/./", "link/."]) await assert.rejects(remove(path, ALL), { code: "EINVAL" });
  }
  // Node's own `rmSync` empties the folder before it fails, and no form of its refuses `..`.
  if (process.versions.glowplug) {
    assert.throws(() => fs.rmSync("link/", ALL), { code: "ENOTDIR" });
    for (const path of ["real/.", "real/inner/.."]) assert.throws(() => fs.rmSync(path, ALL), { code: "EINVAL" });
    assert.throws(() => fs.rmdirSync("link/", { recursive: true }), { code: "ENOTDIR" });
    fs.mkdirSync("old/inner", { recursive: true });
    fs.rmdirSync("old", { recursive: true });
    assert.ok(!fs.existsSync("old"));
  }
  assert.deepEqual(fs.readdirSync("real"), ["inner"]);

  assert.throws(() => fs.rmSync("real", { recursive: true, maxRetries: -1 }), { code: "ERR_OUT_OF_RANGE" });
  assert.throws(() => fs.rmSync("real", { recursive: "yes" }), { code: "ERR_INVALID_ARG_TYPE" });
  await fsp.rm("link", ALL);
  assert.deepEqual(fs.readdirSync("."), ["real"]);
  await fsp.rm("real/", { recursive: true, maxRetries: 2, retryDelay: 1 });
  assert.deepEqual(fs.readdirSync("."), []);
})();
