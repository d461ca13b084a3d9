// The compile cache changes nothing but speed.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const PADDING = `// ${"-".repeat(2000)}\n`;

function writeProgram(word) {
  const helper = `class Box { #word = "${word}"; get word() { return ((tag) => tag\`\${this.#word}\`)((_, word) => word); } }`;
  fs.writeFileSync("helper.cjs", `${PADDING}${helper} exports.makeBox = () => new Box(); exports.other = () => 2n ** 70n;`);
  const main = "let word; for (let turn = 0; turn < 9000; turn++) word = makeBox().word; console.log(word, process.argv[2] && other());";
  fs.writeFileSync("main.mjs", `${PADDING}import { makeBox, other } from "./helper.cjs"; ${main}`);
}

function run(args, env = { NODE_COMPILE_CACHE: "cache" }) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: "utf8" });
  assert.deepEqual([status, stderr], [0, ""]);
  return stdout.trim();
}

writeProgram("one");
assert.equal(run(["main.mjs"]), "one undefined");
const folder = path.join("cache", fs.readdirSync("cache")[0]);
// A run with no boot snapshot caches the files of the runtime too.
const own = fs.readdirSync(folder).map((name) => path.join(folder, name)).filter((file) => fs.readFileSync(file).includes("makeBox"));
const identities = () => own.map((file) => fs.statSync(file).ino);
assert.equal(own.length, 2);
for (const file of [folder, ...own]) assert.equal(fs.statSync(file).mode & 0o077, 0);

// A run that needs nothing new writes nothing, and one that does adds it.
const before = identities();
assert.equal(run(["main.mjs"]), "one undefined");
assert.deepEqual(identities(), before);
assert.equal(run(["main.mjs", "x"]), "one 1180591620717411303424n");
assert.notDeepEqual(identities(), before);

const names = fs.readdirSync(folder);
writeProgram("two");
assert.equal(run(["main.mjs"]), "two undefined");
assert.deepEqual(fs.readdirSync(folder), names);

for (const damage of [() => "", (bytes) => bytes.subarray(0, 40), (bytes) => bytes.toString("latin1").replaceAll("two", "owt"), (bytes) => bytes.fill(255, 16, 24)]) {
  for (const file of own) fs.writeFileSync(file, damage(fs.readFileSync(file)), "latin1");
  assert.equal(run(["main.mjs"]), "two undefined");
}

const enable = (argument, env = {}) => JSON.parse(run(["-p", `JSON.stringify([require("module").enableCompileCache(${argument}), require("module").getCompileCacheDir()])`], env));
assert.deepEqual(enable("'cache'"), [{ status: 1, directory: path.resolve("cache") }, path.resolve(folder)]);
assert.equal(enable("", { TMPDIR: "temporary" })[0].directory, path.resolve("temporary/node-compile-cache"));
assert.equal(enable("{ directory: 'other' }", { NODE_COMPILE_CACHE: "cache" })[0].status, 2);
assert.equal(enable("", { NODE_DISABLE_COMPILE_CACHE: "1" })[0].status, 3);
assert.equal(enable("'main.mjs/cache'")[0].status, 0);
assert.equal(run(["main.mjs"], { NODE_COMPILE_CACHE: "main.mjs/cache" }), "two undefined");

fs.chmodSync(folder, 0o777);
assert.match(enable("'cache'")[0].message, /not private/);
