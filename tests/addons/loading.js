const assert = require("assert");
const { spawnSync } = require("child_process");
const fs = require("fs");
const { constants } = require("os");
const path = require("path");
const { pathToFileURL } = require("url");
const { addon, fileOf, inChild, same } = require("./support");

same(addon.about(), [Number(process.versions.napi), parseInt(process.versions.node), pathToFileURL(fileOf("addon")).href]);
assert.equal(require(path.resolve("addon")), addon);

// Each load has data of its own, though a static constructor runs only the first time.
for (const name of ["addon", "old"]) {
  const [first, second] = [{ exports: {} }, { exports: {} }];
  process.dlopen(first, fileOf(name));
  process.dlopen(second, fileOf(name), constants.dlopen.RTLD_NOW);
  first.exports.set_instance_data("first");
  same([first.exports.instance_data(), second.exports.instance_data()], ["first", undefined]);
}

const refuses = (name, message) => assert.throws(() => require(fileOf(name)), { code: "ERR_DLOPEN_FAILED", message });
refuses("needs-v8", /needs-v8\.node needs the C\+\+ API of V8/);
refuses("needs-libuv", /does not have: uv_tcp_init\./);
refuses("too-new", /needs Node-API 99/);
refuses("no-addon", /did not self-register/);
fs.writeFileSync("text.node", "This is no library. ".repeat(10));
refuses("text", /text\.node/);
fs.writeFileSync("half.node", fs.readFileSync(fileOf("addon")).subarray(0, 10000));
refuses("half", /half\.node is cut short/);
assert.throws(() => process.dlopen({ exports: {} }, fileOf("missing")), { code: "ERR_DLOPEN_FAILED", message: /missing\.node/ });
assert.throws(() => process.dlopen({ exports: {} }), { code: "ERR_MISSING_ARGS" });

const run = (...args) => spawnSync(process.execPath, args, { encoding: "utf8" });
assert.match(inChild(() => {}, { flags: ["--no-addons"] }).stderr, /ERR_DLOPEN_DISABLED/);
same(run("--input-type=module", "-e", "import addon from './addon.node'; console.log(addon.type_of(1))").stdout, "3\n");

const readVariables = `process.env.EARLY = "early"; delete process.env.PATH; const { variable } = require("./addon.node");
  Object.assign(process.env, { LATE: "late\\0cut", "A=B": "ignored" }); ["EARLY", "PATH", "LATE", "A"].map(variable).join()`;
same(run("-p", readVariables).stdout, "early,,late,\n");

fs.mkdirSync("node_modules/both", { recursive: true });
fs.writeFileSync("node_modules/both/package.json", JSON.stringify({ exports: { "node-addons": "./native.js", default: "./plain.js" } }));
for (const name of ["native", "plain"]) fs.writeFileSync(`node_modules/both/${name}.js`, `module.exports = "${name}"`);
same([run("-p", "require('both')").stdout, run("--no-addons", "-p", "require('both')").stdout], ["native\n", "plain\n"]);

// A package that falls back on JavaScript must not be saved that way without a word.
fs.writeFileSync("eager.js", "try { require('./addon.node'); } catch {}");
const refused = run("--snapshot-blob", "eager.blob", "--build-snapshot", "eager.js");
same([refused.status, refused.stderr.includes(`the native addon ${fileOf("addon")}`), fs.existsSync("eager.blob")], [1, true, false]);
fs.writeFileSync("late.js", "require('v8').startupSnapshot.setDeserializeMainFunction(() => require('./addon.node').queue_work(console.log));");
same([run("--snapshot-blob", "late.blob", "--build-snapshot", "late.js").status, run("--snapshot-blob", "late.blob").stdout], [0, "0\n"]);
