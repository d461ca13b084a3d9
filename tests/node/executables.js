// --build-executable: one file of an unmodified tool.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { failed, run, succeeded, write } = require("./support/command.js");
const { FILLER } = require("./support/hot.js");

const SECRET = "only-the-builder-may-know-this";
const manifest = (name, rest) => JSON.stringify({ name, version: "1.0.0", ...rest });

write({
  "project/package.json": manifest("tool", { type: "module", dependencies: { linked: "1", absent: "1" }, optionalDependencies: { optional: "1" } }),
  "project/.gitignore": "\ufeff# Not for npm\r\n/notes\r\n*.log\r\n!kept.log\r\nbuilt/\r\n",
  "project/.env": `TOKEN=${SECRET}`,
  "project/data/.env.local": `TOKEN=${SECRET}`,
  "project/notes/plan.txt": SECRET,
  "project/data/run.log": SECRET,
  "project/data/kept.log": "kept",
  "project/built/imported.js": "export default 'imported';",
  "project/built/trained.js": `${FILLER}export default 'trained';`,
  "project/built/named.txt": "named",
  "project/built/stray.js": `// ${SECRET}`,
  "project/child.cjs": "process.send(`${require('linked').name} ${process.argv[2]} ${process.env.GLOWPLUG_AS_RUNTIME}`)",
  "project/worker.js": "import { parentPort } from 'node:worker_threads'; import late from 'linked/late.js'; parentPort.postMessage(late);",
  "project/bin/tool.js": `
    import fs from "node:fs";
    import { execFileSync, fork } from "node:child_process";
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    import imported from "../built/imported.js";
    import linked from "linked";
    // import "../built/stray.js";
    const at = (name) => new URL("../" + name, import.meta.url), attempt = (work) => { try { return work(); } catch ({ code }) { return code; } };
    const trained = (await import(at("built/trained.js"))).default;
    if (process.argv[2] === "--version") process.exit(process.env.TOKEN.length);
    console.log(imported, trained, linked.name, linked.nested, process.argv.slice(2), process.env.TOKEN, fs.readFileSync("input.txt", "utf8"));
    console.log(fs.readdirSync(at("data")), await fs.promises.readFile(at("data/kept.log"), "utf8"), fs.statSync(at("built/named.txt")).size);
    console.log(fs.lstatSync(at("node_modules/linked")).isSymbolicLink(), fs.realpathSync(at("node_modules/linked/late.js")).endsWith("/store/node_modules/linked/late.js"));
    console.log(attempt(() => fs.writeFileSync(at("data/kept.log"), "")), attempt(() => fs.mkdirSync(at("new"))), attempt(() => fs.readFileSync(at(".env"))));
    fs.cpSync(at("data"), "copied", { recursive: true });
    console.log((await once(fork(at("child.cjs"), ["forked"]), "message"))[0], ...(await once(new Worker(at("worker.js")), "message")));
    console.log(execFileSync(linked.program, { encoding: "utf8" }).trim());`,
  "project/node_modules/store/node_modules/linked/package.json": manifest("linked", { dependencies: { nested: "1" } }),
  "project/node_modules/store/node_modules/linked/index.js": "module.exports = { name: require('./package.json').name, nested: require('nested'), program: __dirname + '/program' };",
  "project/node_modules/store/node_modules/linked/late.js": "module.exports = 'late';",
  "project/node_modules/store/node_modules/linked/program": "#!/bin/sh\necho unpacked\n",
  "project/node_modules/store/node_modules/nested/index.js": "module.exports = 'nested';",
  "project/node_modules/unrelated/index.js": `// ${SECRET}`,
  "elsewhere/input.txt": "input",
});
fs.symlinkSync("store/node_modules/linked", "project/node_modules/linked");
fs.chmodSync("project/node_modules/linked/program", 0o755);

const TOOL = path.resolve("tool");
const build = (...args) => run(args, { cwd: "project", env: { ...process.env, TOKEN: SECRET } });
failed(build("--build-executable", TOOL), 9, /needs the file/);
failed(build("--build-executable", TOOL, "bin/tool.js", "--version"), 9, /put -- before --version/);
failed(build("--build-executable", TOOL, "missing.js"), 1, /cannot find missing.js/);
failed(build("--build-executable", "worker.js", "bin/tool.js"), 1, /worker.js is one of its inputs/);

const built = build("--executable-include=built/named.txt", "--build-executable", TOOL, "bin/tool.js", "--", "--version");
succeeded(built);
assert.match(built.stderr, /the training ended with the status 30\b.*\n.*wrote .*tool: [\d.]+ MiB, 13 files, [\d.]+ MiB of compiled code\n/);
assert.deepEqual(built.stderr.split("\n").slice(2), [
  "  own files: bin/tool.js, built/imported.js, built/named.txt, built/trained.js, child.cjs, data/kept.log, package.json, worker.js",
  "  2 packages: linked@1.0.0, nested",
  "  not installed, and left out: absent, for tool@1.0.0",
  "",
]);
const bytes = fs.readFileSync(TOOL);
assert.ok(!bytes.includes(SECRET) && !bytes.includes(process.cwd()));

// With a list of files, and with no package, only what is listed or imported goes in.
write({
  "listed/package.json": manifest("listed", { files: ["lib", "*.txt", "!*.test.js"] }),
  ...Object.fromEntries(["main.js", "README.md", "lib/a.js", "lib/a.test.js", "lib/.env", "top.txt", "other/deep.txt"].map((name) => [`listed/${name}`, ""])),
  "bare/main.js": "console.log(require('./data.json').word, __filename)",
  "bare/data.json": '{ "word": "bare" }',
  "bare/secrets.json": "",
});
assert.match(run(["--build-executable", "small", "listed/main.js"]).stderr, /no compiled code.*\n {2}own files: README.md, lib\/a.js, main.js, package.json, top.txt\n$/);
assert.match(run(["--build-executable", "small", "bare/main.js"]).stderr, /own files: data.json, main.js\n$/);

// A workspace's ignored files stay out, even if training loads them. A marker, a link or a missing version loses nothing.
write({
  "space/package.json": '{ "workspaces": ["tool"] }',
  "space/.gitignore": "secrets.json\ntool.config.js\n",
  "space/shared/deep/linked.txt": "linked",
  "space/assets/plain.txt": "plain",
  "space/tool/package.json": '{ "name": "unversioned" }',
  "space/tool/secrets.json": SECRET,
  "space/tool/tool.config.js": `// ${SECRET}`,
  "space/tool/data.txt": "data",
  "space/tool/esm/package.json": '{ "type": "module" }',
  "space/tool/esm/main.js": `import fs from "node:fs"; import path from "node:path"; import { fork } from "node:child_process";
    if (process.argv[2]) await import(path.resolve(process.argv[2])).then(() => process.exit());
    const read = (name) => fs.readFileSync(path.relative(process.cwd(), path.join(import.meta.dirname, "..", name)), "utf8");
    console.log(read("data.txt"), read("assets/plain.txt"), read("assets/inner/linked.txt"));
    try { fork(import.meta.filename, { cwd: import.meta.dirname }); } catch ({ message }) { console.log(message); }`,
  "loose/bin/main.js": "console.log(require('../lib/' + 'late.js')); if (!process.argv[2]) new (require('worker_threads').Worker)(__dirname + '/start.mjs'); else require(process.argv[2]);",
  "loose/bin/start.mjs": "import { Worker } from 'node:worker_threads'; new Worker(new URL('work.mjs', import.meta.url));",
  "loose/bin/work.mjs": "console.log('worked')",
  "loose/lib/late.js": "module.exports = 'late'; require.resolve('../bin/start.mjs');",
  "loose/input.js": `// ${SECRET}`,
});
fs.symlinkSync("../assets", "space/tool/assets");
fs.symlinkSync("../shared/deep", "space/assets/inner");
fs.symlinkSync(".", "space/assets/cycle");
const spaced = run(["--executable-include=assets", "--build-executable", "../../spaced", "esm/main.js", "--", "tool.config.js"], { cwd: "space/tool" });
assert.match(spaced.stderr, /loaded in training, and left out.*: tool\/tool.config.js\n$/);
succeeded(run(["--build-executable", "loosely", "loose/bin/main.js", "--", path.resolve("loose/input.js")]));
for (const folder of ["space", "loose"]) fs.rmSync(folder, { recursive: true });
assert.match(succeeded(run([], {}, "./spaced")), /^data plain linked\n.*options.cwd.* is inside the executable/);
assert.equal(succeeded(run([], {}, "./loosely")), "late\nworked\n");
for (const file of ["spaced", "loosely"]) assert.ok(!fs.readFileSync(file).includes(SECRET), file);

for (const folder of ["project", "bare"]) fs.rmSync(folder, { recursive: true });
assert.equal(succeeded(run([], {}, "./small")), "bare /__glowplug__/main.js\n");

const EXPECTED = `imported trained linked nested [ '--help', '-e' ] new input
[ 'kept.log' ] kept 5
true true
EROFS EROFS ENOENT
linked forked undefined late
unpacked
`;
const runTool = () => succeeded(run(["--help", "-e"], { cwd: "elsewhere", env: { ...process.env, TOKEN: "new" } }, TOOL));
assert.equal(runTool(), EXPECTED);
assert.equal(fs.readFileSync("elsewhere/copied/kept.log", "utf8"), "kept");

// An earlier build that lies in the package's folder stays out of the next.
fs.copyFileSync(TOOL, "listed/lib/earlier");
const rebuilt = run(["--build-executable", "relisted", "listed/main.js"]);
assert.match(rebuilt.stderr, /own files: .*main\.js/);
assert.doesNotMatch(rebuilt.stderr, /earlier/);

// Under emulation, the system's `strip` does not know this kind of file.
if (succeeded(run(["-m"], {}, "uname")).trim() === require("node:os").machine()) {
  succeeded(run([TOOL], {}, "strip"));
  assert.equal(runTool(), EXPECTED);
}
fs.truncateSync(TOOL, fs.statSync(TOOL).size - 100_000);
failed(run([], {}, TOOL), 14, /it has been truncated/);
