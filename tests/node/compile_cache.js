// The automatic cache changes nothing but speed.

const assert = require("node:assert/strict");
const { execFile } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { promisify } = require("node:util");
const { run, succeeded, write } = require("./support/command.js");
const { FILLER } = require("./support/hot.js");

const SECRET = "only-this-run-may-know-this";
const FOLDER = path.resolve("caches/glowplug");
const ENV = { XDG_CACHE_HOME: path.resolve("caches"), SECRET };
// With it a run waits for its build, however slow the machine is.
write({ "flush.cjs": "process.on('exit', () => require('module').flushCompileCache())" });

function output(args, env = ENV) {
  const result = run(["-r", "./flush.cjs", ...args], { env });
  assert.equal(result.stderr, "");
  return succeeded(result).trim();
}

const filesEnding = (ending, folder = FOLDER) => (fs.existsSync(folder) ? fs.readdirSync(folder) : []).filter((name) => name.endsWith(ending)).map((name) => path.join(folder, name));
const state = (folder) => filesEnding("", folder).map((file) => `${file} ${fs.statSync(file).ino} ${fs.statSync(file).size}`).join();
const settle = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);

/** Runs it until a run adds nothing to the cache, which shows that the run compiled next to nothing. */
function expectHot(args, expected, env = ENV, folder = FOLDER) {
  for (let runs = 0, before; before !== state(folder); runs++) {
    assert.ok(runs < 8, `${args} never gets hot`);
    before = state(folder);
    assert.equal(output(args, env), expected);
  }
}

function clear() {
  assert.match(succeeded(run(["--clear-compile-cache"], { env: ENV })), /^Removed [\d.]+ MiB from .*caches.glowplug\n$/);
  assert.deepEqual(filesEnding(""), []);
}

// A tiny script leaves nothing, and neither does any with the cache off.
write({ "tiny.js": "console.log(1)", "large.js": `${FILLER}console.log(filler7(6))` });
assert.equal(output(["tiny.js"]), "1");
assert.equal(output(["--no-compile-cache", "large.js"]), "42");
assert.equal(output(["large.js"], { ...ENV, NODE_DISABLE_COMPILE_CACHE: "1" }), "42");
assert.ok(!fs.existsSync("caches"));

// Each kind of module, and a worker's, is compiled ahead. The program still runs from its first line.
const helper = (word) => `${FILLER}class Box { #word = "${word}"; get word() { return ((tag) => tag\`\${this.#word}\`)((_, word) => word); } }
exports.makeBox = () => new Box(); exports.rare = () => 2n ** 70n;`;
write({
  "helper.cjs": helper("one"),
  "typed.ts": `${FILLER}export const double = (count: number): number => 2 * count;`,
  "marked.mjs": `\ufeff${FILLER}export default /(?<letter>é)/.exec("é€").groups.letter;`,
  "worker.cjs": `${FILLER}require("worker_threads").parentPort.postMessage(filler3(3));`,
  "main.mjs": `${FILLER}import { makeBox, rare } from "./helper.cjs"; import { double } from "./typed.ts"; import letter from "./marked.mjs";
    import { Worker } from "node:worker_threads";
    let word; const seen = { [process.env.SECRET]: new RegExp(process.env.SECRET).test("") };
    for (let turn = 0; turn < 9000; turn++) word = makeBox().word;
    const line = /main.mjs:(\\d+)/.exec(new Error().stack)[1];
    new Worker("./worker.cjs").on("message", (nine) => console.log(word, double(nine), letter, line, process.argv[2] && rare()));`,
});
settle();
expectHot(["main.mjs"], "one 18 é 1005 undefined");
const [image, ...others] = filesEnding(".image");
assert.deepEqual(others, []);
for (const file of [FOLDER, ...filesEnding("")]) assert.equal(fs.statSync(file).mode & 0o077, 0);
for (const file of filesEnding("")) assert.ok(!fs.readFileSync(file).includes(SECRET));
assert.equal(output(["main.mjs", "x"]), "one 18 é 1005 1180591620717411303424n");
for (const flag of ["--jitless", "--eager-tiers", "--gc-stress=500"]) assert.equal(output([flag, "main.mjs"]), "one 18 é 1005 undefined");

// An edit is seen, though it keeps the file's size and time. One small miss does not bring a build.
const { atime, mtime } = fs.statSync("helper.cjs");
const inode = fs.statSync(image).ino;
write({ "helper.cjs": helper("two") });
fs.utimesSync("helper.cjs", atime, mtime);
for (let runs = 0; runs < 2; runs++) assert.equal(output(["main.mjs"]), "two 18 é 1005 undefined");
assert.equal(fs.statSync(image).ino, inode);
// Enough of them do.
for (let runs = 0; fs.statSync(image).ino === inode; runs++) assert.ok(runs < 20 && output(["main.mjs"]) === "two 18 é 1005 undefined");

// Damage anywhere is found, even if it keeps the file's size and time.
const DAMAGE = [() => "", (bytes) => bytes.subarray(0, bytes.length >> 1), (bytes) => bytes.fill(0), (bytes) => Buffer.from(bytes.toString("latin1").replaceAll("two", "owt"), "latin1")];
for (const damage of DAMAGE) {
  for (const ending of [".image", ".journal"]) {
    for (const file of filesEnding(ending)) {
      const before = fs.statSync(file);
      fs.writeFileSync(file, damage(fs.readFileSync(file)));
      fs.utimesSync(file, before.atime, before.mtime);
    }
    expectHot(["main.mjs"], "two 18 é 1005 undefined");
  }
}

// A script that is compiled in each of several contexts has their objects, and its own closures and templates in each.
write({
  "shared.js": `${FILLER}let count = 0; const tag = (strings) => strings, template = () => tag\`a\`;
    return { next: () => ++count, literal: () => ({ a: [1], b: /b/ }), template, Object, Array, RegExp, Function };`,
  "contexts.js": `const vm = require("vm"), fs = require("fs"), filename = require.resolve("./shared.js"), source = fs.readFileSync(filename, "utf8");
    const load = (parsingContext, text = source) => vm.compileFunction(text, [], { filename, parsingContext })();
    const all = [load(vm.createContext()), load(), load(), load(vm.createContext())];
    const isOwn = ({ literal, template, Object, Array, RegExp, Function }) =>
      literal() instanceof Object && literal().a instanceof Array && literal().b instanceof RegExp && literal instanceof Function && template() instanceof Array && template() === template();
    console.log(all.map(({ next }) => next() + next()).join(), all.every(isOwn), new Set(all.map(({ template }) => template())).size);`,
  "made_up.js": `console.log(require("vm").runInThisContext(require("fs").readFileSync("large.js", "utf8") + ";'" + process.env.SECRET + "'.length", require.resolve("./large.js")))`,
});
settle();
// A run that starts hot finds out only then that a script is compiled twice in the main context.
expectHot(["contexts.js"], "3,3,3,3 true 4");
// Source that is not its file's may have a run's data in it.
expectHot(["made_up.js"], `42\n${SECRET.length}`);
for (const file of filesEnding("")) assert.ok(!fs.readFileSync(file).includes(SECRET));
// So may a module's query.
write({ "queried.mjs": `${FILLER}export default 3;`, "asks.mjs": `${FILLER}for (const sign of "?#") console.log((await import("./queried.mjs" + sign + process.env.SECRET)).default);` });
settle();
expectHot(["asks.mjs"], "3\n3");
for (const file of filesEnding("")) assert.ok(!fs.readFileSync(file).includes(SECRET));

// An image takes none of the room that a heap's limit gives, in the main thread or a worker.
write({
  "bulky.js": `module.exports = 1; // ${"x".repeat(24 << 20)}`,
  "limited.js": `if (process.argv[2]) require("./bulky.js");
    const work = "console.log(Array.from({ length: 50000 }, (_, index) => ({ index })).length)";
    new (require("worker_threads").Worker)(work, { eval: true, resourceLimits: { maxOldGenerationSizeMb: 16 } }).on("exit", () => eval(work));`,
});
settle();
expectHot(["limited.js", "load"], "50000\n50000");
assert.ok(filesEnding(".image").some((file) => fs.statSync(file).size > 24 << 20));
assert.equal(output(["--max-old-space-size=20", "limited.js"]), "50000\n50000");

// WebAssembly's machine code is kept from a module's second run on, and is used only for the very same function.
const leb = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...leb(number >> 7)]);
const sized = (bytes) => [...leb(bytes.length), ...bytes];
function moduleGiving(answer) {
  const [i32, nop, i32Const, end] = [0x7f, 1, 0x41, 0x0b];
  const sections = { 1: [1, 0x60, 0, 1, i32], 3: [1, 0], 7: [1, ...sized([..."f"].map((letter) => letter.charCodeAt(0))), 0, 0], 10: [1, ...sized([0, ...Array(40_000).fill(nop), i32Const, answer, end])] };
  return Buffer.from([0, ...Buffer.from("asm"), 1, 0, 0, 0, ...Object.entries(sections).flatMap(([id, bytes]) => [Number(id), ...sized(bytes)]), 0, ...sized([0, ...Buffer.from(SECRET)])]);
}
write({ "wasm.js": "console.log(new WebAssembly.Instance(new WebAssembly.Module(require('fs').readFileSync('answer.wasm'))).exports.f())", "answer.wasm": moduleGiving(7) });
const codeSizes = () => filesEnding(".wasm-code").map((file) => fs.statSync(file).size);
assert.deepEqual([output(["--no-compile-cache", "wasm.js"]), codeSizes()], ["7", []]);
assert.deepEqual([output(["wasm.js"]), codeSizes()], ["7", [0]]);
expectHot(["wasm.js"], "7");
const [codeFile] = filesEnding(".wasm-code");
assert.ok(codeSizes()[0] > 0 && !fs.readFileSync(codeFile).includes(SECRET));
write({ "answer.wasm": moduleGiving(8) });
expectHot(["wasm.js"], "8");
assert.deepEqual(filesEnding(".wasm-code"), [codeFile]);
for (const damage of [...DAMAGE, (bytes) => bytes.fill(0xff), (bytes) => bytes.fill(0xcc, bytes.length - 40)]) {
  fs.writeFileSync(codeFile, damage(fs.readFileSync(codeFile)));
  expectHot(["wasm.js"], "8");
}

// A folder that others can reach is neither read nor written, and one that cannot be made is no fault.
fs.chmodSync(FOLDER, 0o770);
const untouched = state();
assert.equal(output(["large.js"]), "42");
assert.equal(state(), untouched);
fs.chmodSync(FOLDER, 0o700);
assert.equal(output(["large.js"], { XDG_CACHE_HOME: path.resolve("tiny.js") }), "42");

// What was used longest ago makes room, and files that are not the cache's stay.
clear();
const [old, foreign] = ["0123456789abcdef.image", "notes.txt"].map((name) => path.join(FOLDER, name));
write({ [foreign]: "" });
const chunk = Buffer.alloc(2 ** 24, 1);
for (let written = 0; written < 2 ** 29; written += chunk.length) fs.appendFileSync(old, chunk);
fs.utimesSync(old, 1, 1);
expectHot(["large.js"], "42");
assert.deepEqual([fs.existsSync(old), fs.existsSync(foreign), filesEnding(".image").length], [false, true, 1]);
fs.rmSync(foreign);

// Node's ways of turning the cache on choose its folder.
clear();
const own = (parent) => path.resolve(parent, `glowplug-${process.geteuid()}`);
expectHot(["large.js"], "42", { NODE_COMPILE_CACHE: "by-variable" }, own("by-variable"));
write({ "chooses.js": "require('module').enableCompileCache('by-call'); require('./large.js')" });
expectHot(["chooses.js"], "42", ENV, own("by-call"));
assert.deepEqual([own("by-variable"), own("by-call"), FOLDER].map((folder) => filesEnding(".image", folder).length), [1, 1, 0]);

const enable = (argument, env = ENV) => JSON.parse(output(["-p", `JSON.stringify([module.constructor.enableCompileCache(${argument}), module.constructor.getCompileCacheDir()])`], env));
assert.deepEqual(enable("'chosen'"), [{ status: 1, directory: path.resolve("chosen") }, own("chosen")]);
assert.deepEqual(enable(""), [{ status: 1, directory: FOLDER }, FOLDER]);
assert.equal(enable("{ directory: 'other' }", { NODE_COMPILE_CACHE: "chosen" })[0].status, 2);
assert.equal(enable("", { ...ENV, NODE_DISABLE_COMPILE_CACHE: "1" })[0].status, 3);
assert.equal(enable("'main.mjs/cache'")[0].status, 0);
fs.chmodSync(own("chosen"), 0o777);
assert.match(enable("'chosen'")[0].message, /not private/);

// Many runs at once.
clear();
const runThrice = async () => {
  for (let runs = 0; runs < 3; runs++) assert.equal((await promisify(execFile)(process.execPath, ["large.js"], { env: ENV })).stdout, "42\n");
};
Promise.all(Array.from({ length: 6 }, runThrice)).then(() => expectHot(["large.js"], "42"));
