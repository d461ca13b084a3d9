// Building and restoring application snapshots, through the command.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { failed, run, succeeded, write } = require("./support/command.js");

const PRELUDE = "const snapshot = require('v8').startupSnapshot, main = snapshot.setDeserializeMainFunction;\n";

function build(source, options) {
  write({ "entry.js": PRELUDE + source });
  return run(["--snapshot-blob", "app.blob", "--build-snapshot", "entry.js"], options);
}

const restore = (args = [], options) => run(["--snapshot-blob", path.resolve("app.blob"), ...args], options);

// Node's interface.
const built = build(`
  snapshot.addSerializeCallback(console.log, "serialize");
  snapshot.addDeserializeCallback(console.log, "deserialize");
  main((data) => console.log(data, snapshot.isBuildingSnapshot(), process.argv.slice(1)), "main");
  process.once("exit", (code) => console.log("exit", code));
  try { main(() => {}); } catch ({ code }) { console.log(code, snapshot.isBuildingSnapshot()); }`);
assert.equal(succeeded(built), "ERR_DUPLICATE_STARTUP_SNAPSHOT_MAIN_FUNCTION true\nserialize\nexit 0\n");
assert.match(built.stderr, /wrote .*app\.blob: [\d.]+ MiB, 1 module, \d+ functions in bytecode/);
assert.equal(succeeded(restore(["a", "--b"])), "deserialize\nmain false [ 'a', '--b' ]\nexit 0\n");

// With no main function, a script runs on the restored heap.
write({ "later.js": "console.log(kept, require.main === module, process.argv.slice(2))" });
succeeded(build("globalThis.kept = 'kept'"));
assert.equal(succeeded(restore(["later.js", "x"])), "kept true [ 'x' ]\n");

// The process is the new one, and the file has nothing of the old.
const secret = "only-the-builder-knows";
succeeded(
  build(
    `const { env, argv, stdin, stdout } = process, fs = require("fs");
    process.cwd(), process.pid, performance.timeOrigin, Math.random(), new Date().getHours();
    Buffer.from(env.SECRET), /builder/.test(env.SECRET), require("child_process").spawnSync("true");
    globalThis.small = Buffer.from("small");
    stdin.setEncoding("utf8").resume();
    process.on("SIGUSR2", () => { stdout.write("signalled\\n"); clearTimeout(waiting); });
    setTimeout(() => console.log("too late"), 60000).unref();
    let waiting;
    main(() => {
      console.log(env.SECRET, argv.slice(1), process.cwd(), process.pid, new Date(0).getHours(), performance.timeOrigin > env.SINCE);
      console.error(Math.random());
      waiting = setTimeout(() => {}, 30000);
      stdin.on("data", console.log).on("end", () => process.kill(process.pid, "SIGUSR2"));
    });`,
    { env: { ...process.env, SECRET: secret, TZ: "UTC" }, input: secret },
  ),
);
assert.ok(!fs.readFileSync("app.blob").includes(secret));
const fresh = [0, 1].map(() => restore(["x"], { cwd: "/", env: { SECRET: "new", TZ: "JST-9", SINCE: Date.now() - 1 }, input: "typed" }));
assert.equal(succeeded(fresh[0]), `new [ 'x' ] / ${fresh[0].pid} 9 true\ntyped\nsignalled\n`);
assert.notEqual(fresh[0].stderr, fresh[1].stderr);

// An ES module entry, as one file that needs none of its sources.
write({
  "app/node_modules/pkg/index.js": "console.log('loading'); exports.count = 0;",
  "app/lib/helper.mjs": "export const help = await Promise.resolve('help');",
  "app/lib/late.cjs": "module.exports = () => require('pkg');",
  "app/main.mjs": `
    import { startupSnapshot } from "node:v8";
    import { createRequire } from "node:module";
    import pkg from "pkg";
    import "./lib/helper.mjs";
    const require = createRequire(import.meta.url), late = require("./lib/late.cjs");
    require("pkg");
    startupSnapshot.setDeserializeMainFunction(async () => {
      console.log(late() === pkg, (await import("pkg")).default === pkg, (await import("./lib/helper.mjs")).help, process.argv.slice(2));
    });`,
});
assert.equal(succeeded(run(["--build-snapshot", "app/main.mjs", "--executable", "tool"])), "loading\n");
fs.rmSync("app", { recursive: true });
assert.equal(succeeded(run(["--help", "-e"], {}, "./tool")), "true true help [ '--help', '-e' ]\n");
fs.truncateSync("tool", fs.statSync("tool").size - 100_000);
failed(run([], {}, "./tool"), 14, /it has been truncated/);

// What ran is compiled, and runs with or without that code.
const WARM = `
  const sum = (text) => text.match(/\\d+/g).reduce((total, digits) => total + Number(digits), 0);
  const fail = () => new Error("made while building"), error = fail();
  for (let turn = 0; turn < 300; turn++) sum("1 2 " + turn);
  main(() => console.log(sum("40 and 2"), sum("٠ 1"), /entry.js:(\\d+)/.exec(error.stack)[1]));`;
assert.match(build(WARM).stderr, process.arch === "x64" ? /[1-9]\d* functions and [1-9]\d* patterns? in machine code/ : /machine code/);
for (const flags of [[], ["--jitless"], ["--max-tier=interpreter"], ["--gc-stress"], ["--verify-snapshot"]]) assert.equal(succeeded(restore(flags)), "42 1 4\n");
const warmSize = fs.statSync("app.blob").size;
write({ "config.json": `\ufeff{ "builder": "entry.js",\r\n "withoutCodeCache": true }`, "bad.json": "{}" });
assert.match(run(["--snapshot-blob", "app.blob", "--build-snapshot-config", "config.json"]).stderr, /0 functions and 0 patterns in machine code/);
assert.ok(fs.statSync("app.blob").size < warmSize);
assert.equal(succeeded(restore()), "42 1 4\n");

// A build that fails says why, and leaves the old file.
const old = fs.readFileSync("app.blob");
for (const [source, pattern] of [
  ["require('fs').openSync('entry.js')", /a file \(entry.js\), opened at .*entry.js:2:/],
  ["require('fs').promises.open('entry.js')", /a file \(entry.js\), opened at .*entry.js:2:/],
  ["require('fs').createWriteStream('log')", /a file \(log\), opened at .*entry.js:2:/],
  ["require('http').createServer().listen(0, '127.0.0.1')", /a server, opened at .*entry.js:2:/],
  ["const server = require('net').createServer((peer) => peer.unref()).listen('socket', () =>\nrequire('net').connect('socket').unref())", /a socket, opened at .*entry.js:3:/],
  ["require('child_process').spawn('sleep', ['2'], { stdio: 'ignore' }).unref()", /a child process \(sleep\), opened at .*entry.js:2:/],
  ["require('fs').watch('.')", /a file watcher \(.\), opened at .*entry.js:2:/],
  ["globalThis.hash = require('crypto').createHash('md5').update('a').update('b')", /a crypto hash .* is still in use/],
  ["throw new Error('broken')", /Error: broken/],
  ["process.exit(0)", /no snapshot was written/],
  ["process.exitCode = 1", /no snapshot was written/],
]) {
  failed(build(source), 1, pattern);
}
failed(run(["--snapshot-blob", "entry.js", "--build-snapshot", "entry.js"]), 1, /entry.js is one of its inputs/);
failed(run(["--snapshot-blob", "no/such.blob", "--build-snapshot", "entry.js"]), 1, /cannot write .*no\/such.blob/);
failed(run(["--build-snapshot-config", "bad.json"]), 1, /"builder" in bad.json/);
failed(run(["--build-snapshot"]), 9, /needs the file/);
write({ "entry.js": "" });
failed(run(["--executable", "tool", "--build-snapshot", "entry.js"]), 1, /needs a call to .*setDeserializeMainFunction/);
failed(run(["-c", 'trap "" XFSZ; ulimit -f 64; exec "$0" --snapshot-blob app.blob --build-snapshot entry.js', process.execPath], {}, "sh"), 1, /cannot write the snapshot/);
assert.ok(fs.readFileSync("app.blob").equals(old));
assert.deepEqual(fs.readdirSync(".").filter((name) => name.startsWith(".")), []);

// What has been closed, or is only in a pool, is no obstacle.
succeeded(
  build(`
    const http = require("http"), server = http.createServer((request, response) => response.end("hello"));
    const fetch = (then) => server.listen(0, "127.0.0.1", () => http.get({ host: "127.0.0.1", port: server.address().port }, (response) => {
      response.on("data", (data) => then(String(data))).on("end", () => server.close());
    }));
    fetch(() => require("fs").watch(".").close());
    main(() => fetch(console.log));`),
);
assert.equal(succeeded(restore()), "hello\n");

// A file that cannot be used.
const flipped = (at) => old.map((byte, index) => (index === at ? byte ^ 1 : byte));
for (const [bytes, flags, cause] of [
  ["", [], "not a Glowplug snapshot"],
  [old.subarray(0, 70000), [], "truncated"],
  [flipped(8), [], "another build"],
  [flipped(20), [], "damaged"],
  [flipped(old.length - 1), ["--verify-snapshot"], "damaged"],
]) {
  fs.writeFileSync("bad.blob", bytes);
  failed(run(["--snapshot-blob", "bad.blob", ...flags]), 14, new RegExp(`bad.blob: .*${cause}.*\nBuild it again`));
}
failed(run(["--snapshot-blob", "missing.blob"]), 14, /missing.blob: No such file/);

// A process goes on from a file that has been replaced.
succeeded(build("const text = 'old'.repeat(1e5).split(''); main(() => process.stdin.on('data', () => console.log(text.at(-1))) && console.log('ready'));"));
const child = spawn(process.execPath, ["--snapshot-blob", "app.blob"]);
let output = "";
child.stdout.once("data", () => {
  succeeded(build(""));
  child.stdin.end("go");
});
child.stdout.on("data", (data) => (output += data));
child.on("close", (status) => assert.deepEqual([status, output], [0, "ready\nd\n"]));

// Named imports and pools of random bytes follow the process, and a preload comes first.
write({
  "named.mjs": `import { pid } from "node:process";
    import { startupSnapshot } from "node:v8";
    const pool = crypto.getRandomValues(new Uint32Array(4)), changed = crypto.getRandomValues(new Uint32Array(4)).fill(7);
    startupSnapshot.setDeserializeMainFunction(() => (console.log(pid === process.pid, changed.join()), console.error(pool.join())));`,
  "first.js": "console.log('first', typeof process.send)",
});
succeeded(run(["--snapshot-keep=random", "--snapshot-blob", "app.blob", "--build-snapshot", "named.mjs"]));
const [one, other] = [0, 1].map(() => run(["-r", "./first.js", "--snapshot-blob", "app.blob"]));
assert.equal(succeeded(one), "first undefined\ntrue 7,7,7,7\n");
assert.notEqual(one.stderr, other.stderr);

assert.equal(succeeded(build("require('child_process').fork('first.js')")), "first function\n");
failed(build("require('fs').watchFile('first.js', () => {})"), 1, /file watcher .*entry.js:2:/);

// The runtime's own dead objects keep nothing in the file.
succeeded(build("require('child_process').spawn('true', { stdio: 'ignore' }).kept = { ...process.env }", { env: { ...process.env, NAME_OF_A_SECRET: "1" } }));
assert.ok(!fs.readFileSync("app.blob").includes("NAME_OF_A_SECRET"));
