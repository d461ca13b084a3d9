// The patterns of `fs.glob` and `path.matchesGlob`.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");

for (const name of [".env", "a.txt", "src/.keep", "src/m.js", "src/x.test/n.js", "out/o.js", "p01", "p02", "pa"]) {
  fs.mkdirSync(path.dirname(name), { recursive: true });
  fs.writeFileSync(name, "");
}
fs.symlinkSync("out", "link");
fs.symlinkSync(".", "out/again");

for (const [pattern, expected, options] of [
  [".*", ".env"],
  ["[.]env", ".env"],
  ["?env", ""],
  ["@(.env|a.txt)", ".env a.txt"],
  ["!(p*|*.txt)", "link out src"],
  ["+(p|@(0|1))", "p01"],
  ["p{01..02}", "p01 p02"],
  ["p{c..a}", "pa"],
  ["{p{a,01},a.txt}", "a.txt p01 pa"],
  ["p[[:digit:]][!1]", "p02"],
  ["*/", "out src"],
  ["src/**", "src src/m.js src/x.test src/x.test/n.js"],
  ["*/*.js", "out/o.js src/m.js"],
  ["link/*.js", "link/o.js"],
  ["*/o.js", "link/o.js out/o.js", { followSymlinks: true }],
  ["**/*.js", "src/m.js src/x.test/n.js", { exclude: ["out/**"] }],
  ["**/*.js", "out/o.js", { exclude: (name) => name === "src" }],
  ["**/*.js", "out/o.js src/m.js", { exclude: (name) => name === "x.test" }],
]) {
  assert.equal(fs.globSync(pattern, options).sort().join(" "), expected, pattern);
}
assert.ok(fs.globSync("out/**/o.js", { followSymlinks: true }).length <= 2, "a cycle of links is not followed round");
assert.throws(() => fs.globSync("*", { exclude: "out" }), { code: "ERR_INVALID_ARG_TYPE" });
if (process.versions.glowplug) assert.throws(() => fs.globSync("{1..200}{1..200}"), /at most 10000 patterns/);

for (const [name, pattern, expected] of [
  ["/a/b/c.js", "/a/**/*.js", true], ["a/.b/c", "a/**/c", false], ["a/b", "a/*/", false], ["a/b/", "a/*", true], ["a", "a/**", false], ["a/b", "*", false],
]) {
  assert.equal(path.posix.matchesGlob(name, pattern), expected, `${name} ${pattern}`);
}
assert.ok(path.win32.matchesGlob("a\\b.js", "a/*.js"));
